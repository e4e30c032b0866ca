//! The `-XX:` flags as a running VM reports them, and the few that can be changed.
//!
//! Libraries ask for HotSpot's flags in order to learn the layout of objects and the limits of memory. So each that the
//! release knows has a value: what was given, or what is true of grimsey, or else off, zero or empty.

use std::ffi::OsStr;
use std::sync::LazyLock;

use foldhash::HashMap;
use grimsey_options::{FlagValue, Flags};
use grimsey_runtime::sync::Mutex;
use grimsey_runtime::{Options, vm};

use crate::bind::jdk;

/// The last four only tune HotSpot's collectors, and have no effect, as on the command line.
pub(super) const WRITABLE: [&str; 9] = [
    "HeapDumpGzipLevel",
    "HeapDumpOnOutOfMemoryError",
    "HeapDumpPath",
    "PrintClassHistogram",
    "PrintConcurrentLocks",
    "G1PeriodicGCInterval",
    "MaxHeapFreeRatio",
    "MinHeapFreeRatio",
    "SoftMaxHeapSize",
];
const DEFAULTS: &str = "+BackgroundCompilation +BytecodeVerificationRemote +ClassUnloading +CompactStrings \
    +CreateCoredumpOnCrash +DoEscapeAnalysis +EnableDynamicAgentLoading +Inline +MaxFDLimit +PrintWarnings \
    +ShowCodeDetailsInExceptionMessages +StackTraceInThrowable +TieredCompilation +UseCompiler +UseContainerSupport \
    +UseInterpreter +UseOnStackReplacement +UsePerfData +VMContinuations ActiveProcessorCount=-1 AutoBoxCacheMax=128 \
    CICompilerCount=1 ContendedPaddingWidth=128 MaxHeapFreeRatio=70 MinHeapFreeRatio=40 MaxRAMPercentage=25 \
    TieredStopAtLevel=4";
/// These hold whatever was given.
const FIXED: &str =
    "+UseCompressedClassPointers +UseCompressedOops -UseCompactObjectHeaders +UseTLAB ObjectAlignmentInBytes=8";

/// Constants of `VMOption.Origin`.
pub(super) const BY_BEAN: &str = "MANAGEMENT";
pub(super) const BY_TOOL: &str = "ATTACH_ON_DEMAND";

/// The new values, and who has set each.
static CHANGED: LazyLock<Mutex<(Flags, HashMap<String, &str>)>> = LazyLock::new(Mutex::default);

pub(super) fn given() -> &'static Flags {
    &jdk().config.behavior.flags
}

pub(super) fn release() -> u16 {
    jdk().config.installation.release()
}

/// Adds the sizes that have been worked out.
pub fn with_sizes(given: &Flags, options: &Options) -> Flags {
    let mut all = given.clone();
    for (name, value) in [
        ("InitialHeapSize", options.initial_heap),
        ("MaxHeapSize", options.max_heap),
        ("MaxDirectMemorySize", given.number("MaxDirectMemorySize").unwrap_or(0) as usize),
        ("ReservedCodeCacheSize", options.code_cache_size),
        ("ThreadStackSize", options.stack_size >> 10),
    ] {
        all.set_number(name, value as u64);
    }
    all
}

fn without_defaults() -> Flags {
    let mut all = with_sizes(given(), &vm().options);
    all.extend(&CHANGED.lock().0);
    all
}

/// Leaves out those that the release lacks.
fn parse(spellings: &str, release: u16) -> Flags {
    let mut flags = Flags::default();
    for flag in spellings.split_whitespace() {
        let _ = flags.set(OsStr::new(flag), release);
    }
    flags
}

/// As they are at the start.
pub fn with_defaults(given: &Flags, options: &Options, release: u16) -> Flags {
    let mut all = parse(DEFAULTS, release);
    all.set_number("MaxMetaspaceSize", u64::MAX);
    all.set_number("MaxJavaStackTraceDepth", options.max_trace_depth as u64);
    all.extend(&with_sizes(given, options));
    all.extend(&parse(FIXED, release));
    // Programs ask in order to learn whether a monitor pins a virtual thread, which it does in mode 1.
    all.extend(&parse(if release < 24 { "LockingMode=1" } else { "LockingMode=2" }, release));
    all
}

pub(super) fn current() -> Flags {
    let mut all = with_defaults(given(), &vm().options, release());
    all.extend(&CHANGED.lock().0);
    all
}

/// The constant of `VMOption.Origin` that says where a flag has its value from.
pub(super) fn origin(name: &str) -> &'static str {
    if let Some(origin) = CHANGED.lock().1.get(name) {
        return origin;
    }
    match name {
        _ if given().has(name) => "VM_CREATION",
        "InitialHeapSize" | "MaxHeapSize" | "UseCompressedOops" => "ERGONOMIC",
        _ => "DEFAULT",
    }
}

pub(super) fn spelling(name: &str) -> Option<String> {
    current().spelling(name, release())
}

pub(super) fn listing(has_defaults: bool) -> String {
    if has_defaults {
        return current().to_table(given(), release());
    }
    without_defaults().spellings().map(|flag| format!("-XX:{flag} ")).chain(["\n".into()]).collect()
}

pub(super) fn change(name: &str, value: &str, origin: &'static str) -> Result<(), String> {
    let old = given().value(name, release()).ok_or_else(|| format!("flag '{name}' does not exist"))?;
    let spelled = match (old, &*value.to_ascii_lowercase()) {
        _ if !WRITABLE.contains(&name) => return Err(format!("flag '{name}' cannot be changed")),
        (FlagValue::Switch(_), "1" | "true") => format!("+{name}"),
        (FlagValue::Switch(_), "0" | "false") => format!("-{name}"),
        (FlagValue::Switch(_), _) => return Err(format!("flag '{name}' is true or false")),
        _ if name == "HeapDumpGzipLevel" && !matches!(value.parse(), Ok(0..=9u8)) => {
            return Err(format!("flag '{name}' is from 0 to 9"));
        }
        _ => format!("{name}={value}"),
    };
    let (values, origins) = &mut *CHANGED.lock();
    values.set(OsStr::new(&spelled), release()).map_err(|mistake| mistake.to_string())?;
    origins.insert(name.into(), origin);
    Ok(())
}
