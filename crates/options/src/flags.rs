//! `-XX:` flags. A flag takes effect, or asks for something that grimsey lacks, or else only tunes HotSpot.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;

use crate::flag_history::{Kind, is_among, kind_of};
use crate::words::{after, name_and_value};
use crate::{Mistake, Result, mistake, parse_size};

/// What grimsey lacks, and the flags that ask for it by being on, or by having a value.
const LACKING: [(&str, &str); 11] = [
    ("heap dumps around collections", "HeapDumpBeforeFullGC HeapDumpAfterFullGC"),
    ("flight recording", "StartFlightRecording"),
    ("native memory tracking", "NativeMemoryTracking PrintNMTStatistics"),
    ("checks of JNI calls", "CheckJNICalls"),
    ("class data archives", "AOTCacheOutput ArchiveClassesAtExit DumpLoadedClassList PrintSharedArchiveAndExit"),
    ("way to save performance counters", "PerfDataSaveToFile PerfDataSaveFile DumpPerfMapAtExit"),
    ("DTrace probes", "DTraceAllocProbes DTraceMethodProbes DTraceMonitorProbes ExtendedDTraceProbes"),
    ("JVMCI", "EnableJVMCI UseGraalJIT"),
    (
        "such report",
        "CITime LogCompilation LogVMOutput PrintAssembly PrintCodeCache PrintCodeCacheOnCompilation PrintCompilation \
         PrintCodeHeapAnalytics PrintConcurrentLocks PrintFlagsRanges PrintInlining PrintInterpreter PrintIntrinsics \
         PrintMetaspaceStatisticsAtExit PrintMethodData PrintNMethods PrintOptoAssembly PrintStringTableStatistics \
         PrintStubCode PrintTieredEvents PrintTouchedMethodsAtExit SafepointTimeout LogClassLoadingCauseFor \
         PrintCompilerMemoryStatisticsAtExit PrintMemoryMapAtExit PrintVMInfoAtExit TraceDeoptimization",
    ),
    (
        "such way to stop",
        "AbortVMOnException AbortVMOnSafepointTimeout AbortVMOnVMOperationTimeout DiagnoseSyncOnValueBasedClasses \
         PauseAtExit PauseAtStartup SelfDestructTimer ShowMessageBoxOnError",
    ),
    (
        "such mode",
        "AllocateHeapAt AllowParallelDefineClass AlwaysLockClassLoader CriticalJNINatives IgnoreEmptyClassPaths \
         PreserveAllAnnotations RelaxAccessControlCheck ShowHiddenFrames WhiteBoxAPI",
    ),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Switch(bool),
    Number(u64),
    Negative(u64),
    Fraction(f64),
    Text(OsString),
    /// What followed `-XX:`, for a flag that the release no longer has.
    Obsolete(OsString),
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&match self {
            Value::Switch(is_on) => is_on.to_string(),
            Value::Number(number) => number.to_string(),
            Value::Negative(number) => format!("-{number}"),
            Value::Fraction(fraction) => format!("{fraction:.6}"),
            Value::Text(text) | Value::Obsolete(text) => text.to_string_lossy().into_owned(),
        })
    }
}

/// The flags that have been given, by any spelling.
#[derive(Clone, Debug, Default)]
pub struct Flags(BTreeMap<String, Value>);

/// What flags change in the running VM, besides its sizes.
#[derive(Clone, Debug)]
pub struct Behavior {
    pub processors: Option<u32>,
    pub heeds_container: bool,
    pub raises_file_limit: bool,
    pub handles_shutdown_signals: bool,
    pub allows_explicit_gc: bool,
    pub unloads_classes: bool,
    pub max_metaspace: Option<u64>,
    pub explains_null_pointers: bool,
    pub exits_on_out_of_memory: bool,
    pub crashes_on_out_of_memory: bool,
    /// Shell commands, with `;` or a line break between them. `%p` is the id of the process.
    pub on_out_of_memory: Option<OsString>,
    pub on_error: Option<OsString>,
    pub error_file: Option<OsString>,
    pub dumps_core: bool,
    pub reports_on_stderr: bool,
    pub allows_preview: bool,
    /// All of them, for monitors, and for what is rarely asked.
    pub flags: Flags,
}

impl Default for Behavior {
    fn default() -> Behavior {
        Flags::default().behavior()
    }
}

impl Flags {
    /// Takes what follows `-XX:`, as the HotSpot of `release` does.
    pub fn set(&mut self, flag: &OsStr, release: u16) -> Result<()> {
        let switch = after(flag, "+").map(|name| (name, true)).or(after(flag, "-").map(|name| (name, false)));
        let (name, text) = switch.map_or(name_and_value(flag), |(name, _)| (name, None));
        let name = name.to_string_lossy();
        // The flight recorder has a syntax of its own.
        if let Some(name) = ["StartFlightRecording", "FlightRecorderOptions"].iter().find(|it| name.starts_with(*it)) {
            self.0.insert((*name).into(), Value::Text(flag.into()));
            return Ok(());
        }
        let (name, replaces) = name.strip_suffix(':').map_or((&*name, false), |name| (name, true));
        let number = text.and_then(OsStr::to_str).unwrap_or_default();
        let Some(kind) = kind_of(name, release) else {
            return Err(Mistake::UnknownFlag(switch.map_or(flag, |switch| switch.0).to_string_lossy().into_owned()));
        };
        let (value, form) = match kind {
            Kind::Switch => (switch.map(|(_, is_on)| Value::Switch(is_on)), "a + or - before its name"),
            Kind::Unsigned => (parse_size(number).map(Value::Number), "=NUMBER"),
            Kind::Signed => {
                let negative = number.strip_prefix('-').and_then(parse_size).map(Value::Negative);
                (negative.or(parse_size(number).map(Value::Number)), "=NUMBER")
            }
            Kind::Fraction => {
                let limit = if name.ends_with("RAMPercentage") { 100.0 } else { f64::MAX };
                let fraction = number.parse().ok().or(parse_size(number).map(|whole| whole as f64));
                (fraction.filter(|it| (0.0..=limit).contains(it)).map(Value::Fraction), "=NUMBER, in its range")
            }
            Kind::Text if name == "AOTMode" => {
                let mode = text.filter(|_| is_among("off record create auto on", number));
                (mode.map(|mode| Value::Text(mode.into())), "=off, record, create, auto or on")
            }
            Kind::Text => {
                // Commands add up.
                if let (Some(Value::Text(earlier)), Some(text)) = (self.0.get_mut(name), text)
                    && name.starts_with("On")
                    && !replaces
                {
                    earlier.extend([OsStr::new("\n"), text]);
                    return Ok(());
                }
                (text.map(|text| Value::Text(text.into())), "=TEXT")
            }
            Kind::Obsolete => (Some(Value::Obsolete(flag.into())), ""),
        };
        let Some(value) = value else {
            return mistake(format!("Improperly specified VM option '{}': it needs {form}", flag.display()));
        };
        let name = match name {
            "DefaultMaxRAMFraction" => "MaxRAMFraction",
            "CreateMinidumpOnCrash" => "CreateCoredumpOnCrash",
            _ => name,
        };
        self.0.insert(name.into(), value);
        Ok(())
    }

    pub fn set_number(&mut self, name: &str, number: u64) {
        self.0.insert(name.into(), Value::Number(number));
    }

    pub fn set_switch(&mut self, name: &str, is_on: bool) {
        self.0.insert(name.into(), Value::Switch(is_on));
    }

    /// One that is not set is off, zero or empty. `None` if the HotSpot of `release` has no such flag.
    pub fn value(&self, name: &str, release: u16) -> Option<Value> {
        let unset = match kind_of(name, release)? {
            Kind::Switch => Value::Switch(false),
            Kind::Signed | Kind::Unsigned => Value::Number(0),
            Kind::Fraction => Value::Fraction(0.0),
            Kind::Text => Value::Text(OsString::new()),
            Kind::Obsolete => return None,
        };
        Some(self.0.get(name).cloned().unwrap_or(unset))
    }

    /// As it would follow `-XX:`.
    pub fn spelling(&self, name: &str, release: u16) -> Option<String> {
        Some(spelled(name, &self.value(name, release)?))
    }

    /// Those of `other` take the place of these.
    pub fn extend(&mut self, other: &Flags) {
        self.0.extend(other.0.clone());
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn is_on(&self, name: &str, default: bool) -> bool {
        self.0.get(name).map_or(default, |value| *value == Value::Switch(true))
    }

    /// `None` for a negative one too.
    pub fn number(&self, name: &str) -> Option<u64> {
        if let Some(Value::Number(number)) = self.0.get(name) { Some(*number) } else { None }
    }

    pub(crate) fn fraction(&self, name: &str) -> Option<f64> {
        if let Some(Value::Fraction(fraction)) = self.0.get(name) { Some(*fraction) } else { None }
    }

    pub fn text(&self, name: &str) -> Option<&OsStr> {
        if let Some(Value::Text(text)) = self.0.get(name) { Some(&**text).filter(|it| !it.is_empty()) } else { None }
    }

    pub(crate) fn behavior(&self) -> Behavior {
        let processors = self.number("ActiveProcessorCount").filter(|&count| count > 0);
        Behavior {
            processors: processors.map(|count| count.min(i32::MAX as u64) as u32),
            heeds_container: self.is_on("UseContainerSupport", true),
            raises_file_limit: self.is_on("MaxFDLimit", true),
            handles_shutdown_signals: !self.is_on("ReduceSignalUsage", false),
            allows_explicit_gc: !self.is_on("DisableExplicitGC", false),
            unloads_classes: self.is_on("ClassUnloading", true),
            max_metaspace: self.number("MaxMetaspaceSize"),
            explains_null_pointers: self.is_on("ShowCodeDetailsInExceptionMessages", true),
            exits_on_out_of_memory: self.is_on("ExitOnOutOfMemoryError", false),
            crashes_on_out_of_memory: self.is_on("CrashOnOutOfMemoryError", false),
            on_out_of_memory: self.text("OnOutOfMemoryError").map(Into::into),
            on_error: self.text("OnError").map(Into::into),
            error_file: self.text("ErrorFile").map(Into::into),
            dumps_core: self.is_on("CreateCoredumpOnCrash", true),
            reports_on_stderr: self.is_on("DisplayVMOutputToStderr", false),
            allows_preview: false,
            flags: self.clone(),
        }
    }

    /// A warning for each flag that asks for what grimsey lacks.
    pub(crate) fn warnings(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(|(name, value)| {
            let lack = match (&**name, value) {
                (_, Value::Obsolete(_)) => {
                    return Some(format!(
                        "-XX:{} is ignored: this release of the JDK has dropped it",
                        spelled(name, value)
                    ));
                }
                ("AOTMode", Value::Text(mode)) if mode == "record" => "class data archives",
                ("BytecodeVerificationRemote", Value::Switch(false)) => "way to turn verification off",
                ("RegisterFinalizersAtInit", Value::Switch(false)) => "such mode",
                ("hashCode", _) if *value != Value::Number(5) => "other identity hashes",
                (_, Value::Switch(false) | Value::Number(0)) => return None,
                (_, Value::Text(text)) if text.is_empty() || text == "off" => return None,
                _ => LACKING.iter().find(|lacking| is_among(lacking.1, name))?.0,
            };
            Some(format!("-XX:{} is ignored: grimsey has no {lack}", spelled(name, value)))
        })
    }

    /// Each as it would follow `-XX:`.
    pub fn spellings(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(name, value)| spelled(name, value))
    }

    /// As `-XX:+PrintFlagsFinal` prints them. Those that are not among the `given` ones have been worked out.
    pub fn to_table(&self, given: &Flags, release: u16) -> String {
        let rows = self.0.iter().map(|(name, value)| {
            let kind = match value {
                Value::Switch(_) => "bool",
                Value::Fraction(_) => "double",
                Value::Text(_) | Value::Obsolete(_) => "ccstr",
                _ if kind_of(name, release) == Some(Kind::Signed) => "intx",
                _ if name.ends_with("Size") => "size_t",
                _ => "uintx",
            };
            let origin = if given.0.contains_key(name) {
                "command line"
            } else if name.ends_with("HeapSize") {
                "ergonomic"
            } else {
                "default"
            };
            format!("{kind:>9} {name:<40} = {value:<30} {:>20} {{{origin}}}\n", "{product}")
        });
        format!("[Global flags]\n{}", rows.collect::<String>())
    }
}

fn spelled(name: &str, value: &Value) -> String {
    match value {
        Value::Switch(is_on) => format!("{}{name}", if *is_on { '+' } else { '-' }),
        Value::Text(whole) if name.contains("FlightRecord") => whole.display().to_string(),
        Value::Obsolete(whole) => whole.display().to_string(),
        _ => format!("{name}={value}"),
    }
}
