//! The VM's stage: what each of its options means.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use crate::sources::FLAGS_FILE;
use crate::words::{after, name_and_value};
use crate::{Behavior, Flags, Host, Result, Sources, mistake, parse_size};

/// The options that the JDK takes as properties. One that may be repeated has a number after the last dot.
const MODULE_PROPERTIES: [(&str, &str); 9] = [
    ("--add-opens", "jdk.module.addopens."),
    ("--add-exports", "jdk.module.addexports."),
    ("--add-modules", "jdk.module.addmods."),
    ("--add-reads", "jdk.module.addreads."),
    ("--patch-module", "jdk.module.patch."),
    ("--enable-native-access", "jdk.module.enable.native.access."),
    ("--limit-modules", "jdk.module.limitmods"),
    ("--upgrade-module-path", "jdk.module.upgrade.path"),
    ("--module-path", "jdk.module.path"),
];
/// The options that give a flag a size, with how many bytes its unit has.
const SIZES: [(&str, &[&str], u64); 5] = [
    ("-Xmx", &["MaxHeapSize"], 1),
    ("-Xms", &["InitialHeapSize", "MinHeapSize"], 1),
    ("-Xmn", &["NewSize", "MaxNewSize"], 1),
    ("-Xss", &["ThreadStackSize"], 1024),
    ("-Xmaxjitcodesize", &["ReservedCodeCacheSize"], 1),
];
const BOOT_PATH: &str = "jdk.boot.class.path.append";
const ILLEGAL_NATIVE_ACCESS: &str = "jdk.module.illegal.native.access";
/// Options that change nothing here, and that `java` refuses from JDK 25 on.
const DROPPED_BY_25: [&str; 5] = ["-Xfuture", "-Xnoagent", "-checksource", "-cs", "-noasyncgc"];

/// What `-ea`, `-da`, `-esa` and `-dsa` have asked for. Names have dots. Later entries win.
#[derive(Clone, Debug, Default)]
pub struct Assertions {
    pub in_user_classes: bool,
    pub in_system_classes: bool,
    pub classes: Vec<(String, bool)>,
    pub packages: Vec<(String, bool)>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct ClassPathOption {
    pub text: OsString,
    /// `-cp` has them, and `-Djava.class.path` has not.
    pub has_wildcards: bool,
}

#[derive(Debug, Default)]
pub struct Settings {
    /// Of the JDK, whose `java` these are the options of.
    pub release: u16,
    pub class_path: Option<ClassPathOption>,
    /// A later one wins.
    pub properties: Vec<(OsString, OsString)>,
    pub assertions: Assertions,
    pub flags: Flags,
    pub behavior: Behavior,
    /// Native agents: `LIBRARY[=OPTIONS]`, and whether the library is a path.
    pub agents: Vec<(String, bool)>,
    pub disables_finalization: bool,
    pub logs_classes: bool,
    pub logs_collections: bool,
    pub prints_internal_version: bool,
    /// For `RuntimeMXBean`.
    pub input_arguments: Vec<OsString>,
    /// What is no option of `java`'s. It may be one of grimsey's.
    pub others: Vec<OsString>,
    pub ignores_unrecognized: bool,
    pub warnings: Vec<String>,
    repeats: HashMap<&'static str, usize>,
    boot_path: Vec<OsString>,
}

pub(crate) fn module_property(option: &str) -> Option<&'static str> {
    MODULE_PROPERTIES.iter().find(|known| known.0 == option).map(|known| known.1)
}

impl Settings {
    pub fn parse(sources: &Sources, release: u16, host: &dyn Host) -> Result<Settings> {
        let leniency = sources.words.iter().rev().find_map(|word| match word.as_bytes() {
            b"-XX:+IgnoreUnrecognizedVMOptions" => Some(true),
            b"-XX:-IgnoreUnrecognizedVMOptions" => Some(false),
            _ => None,
        });
        let mut settings = Settings { release, ignores_unrecognized: leniency.unwrap_or(false), ..Settings::default() };
        for flag in sources.flags_file(host)? {
            settings.set_flag(&flag)?;
            settings.input_arguments.push(flag);
        }
        for word in &sources.words {
            settings.take(word)?;
        }
        settings.finish()?;
        Ok(settings)
    }

    fn finish(&mut self) -> Result<()> {
        if self.flags.is_on("DumpSharedSpaces", false) {
            return mistake("-Xshare:dump is not implemented: grimsey has a cache of its own");
        }
        if self.flags.text("AOTMode").is_some_and(|mode| mode == "create") {
            return mistake("-XX:AOTMode=create is not implemented: grimsey has a cache of its own");
        }
        self.behavior = Behavior { allows_preview: self.behavior.allows_preview, ..self.flags.behavior() };
        self.logs_collections |= self.flags.is_on("PrintGC", false) || self.flags.is_on("PrintGCDetails", false);
        self.warnings.extend(self.flags.warnings());
        if !self.flags.is_on("PrintWarnings", true) {
            self.warnings.clear();
        }
        for (flag, property) in [
            ("MaxDirectMemorySize", "sun.nio.MaxDirectMemorySize"),
            ("AutoBoxCacheMax", "java.lang.Integer.IntegerCache.high"),
        ] {
            self.properties.extend(self.flags.number(flag).map(|number| (property.into(), number.to_string().into())));
        }
        // Alone it changes nothing, and it would keep every source file from using the saved modules.
        let of_modules: Vec<_> = self.properties.iter().filter(|it| after(&it.0, "jdk.module.").is_some()).collect();
        if matches!(of_modules[..], [(key, value)] if key == "jdk.module.addmods.0" && value == "ALL-DEFAULT") {
            self.properties.retain(|property| property.0 != "jdk.module.addmods.0");
        }
        if !self.boot_path.is_empty() {
            self.properties.push((BOOT_PATH.into(), self.boot_path.join(OsStr::new(":"))));
        }
        Ok(())
    }

    fn take(&mut self, word: &OsStr) -> Result<()> {
        let (name, value) = name_and_value(word);
        if let Some(text) = after(word, "--class-path=") {
            self.class_path = Some(ClassPathOption { text: text.into(), has_wildcards: true });
            return Ok(());
        } else if let Some(property) = after(name, "-D") {
            self.set_property(property, value.unwrap_or_default())?;
        } else if let Some(flag) = after(word, "-XX:") {
            if after(word, FLAGS_FILE).is_none() {
                self.set_flag(flag)?;
            }
        } else if let Some(path) = after(word, "-Xbootclasspath/a:") {
            self.boot_path.push(path.into());
        } else if let Some((property, value)) = name.to_str().and_then(module_property).zip(value) {
            self.set_module_property(name, property, value)?;
        } else if !self.choose(&word.to_string_lossy())? && !self.switch(&word.to_string_lossy())? {
            self.others.push(word.into());
            return Ok(());
        }
        let launchers = ["-Djava.class.path", "-Dsun.java.command", "-Dsun.java.launcher", "-splash:"];
        if launchers.iter().all(|prefix| after(word, prefix).is_none()) {
            self.input_arguments.push(word.into());
        }
        Ok(())
    }

    fn set_flag(&mut self, flag: &OsStr) -> Result<()> {
        match self.flags.set(flag, self.release) {
            Err(_) if self.ignores_unrecognized => Ok(()),
            outcome => outcome,
        }
    }

    fn set_module_property(&mut self, option: &OsStr, property: &'static str, value: &OsStr) -> Result<()> {
        let value = value.as_bytes().trim_ascii();
        if value.is_empty() {
            return mistake(format!("{} needs a value", option.display()));
        }
        let count = self.repeats.entry(property).or_default();
        let key = if property.ends_with('.') { format!("{property}{count}") } else { property.into() };
        *count += 1;
        self.properties.push((key.into(), OsStr::from_bytes(value).into()));
        Ok(())
    }

    fn set_property(&mut self, key: &OsStr, value: &OsStr) -> Result<()> {
        let name = key.to_string_lossy();
        let is_of = |property: &str| name == property.trim_end_matches('.') || name.starts_with(property);
        match &*name {
            "java.class.path" => self.class_path = Some(ClassPathOption { text: value.into(), has_wildcards: false }),
            "java.ext.dirs" | "java.endorsed.dirs" if !value.is_empty() && value != "\"\"" => {
                return mistake(format!("-D{name} is not supported since Java 9: use the class path or modules"));
            }
            _ if let Some((option, _)) = MODULE_PROPERTIES.iter().find(|known| is_of(known.1)) => {
                self.warnings.push(format!("-D{name} is ignored: use {option}"))
            }
            ILLEGAL_NATIVE_ACCESS if self.release >= 25 => {
                self.warnings.push(format!("-D{name} is ignored: use --illegal-native-access"))
            }
            BOOT_PATH | "sun.nio.MaxDirectMemorySize" => {}
            _ => {
                if name.starts_with("com.sun.management") {
                    self.flags.set_switch("ManagementServer", true);
                }
                self.properties.push((key.into(), value.into()))
            }
        }
        Ok(())
    }

    /// Returns whether it is one of this release's options that take one of a few words.
    fn choose(&mut self, option: &str) -> Result<bool> {
        let Some((name, choice)) = option.split_once('=') else { return Ok(false) };
        let (choices, property): (&[&str], _) = match name {
            "--finalization" if self.release >= 21 => (&["enabled", "disabled"], None),
            "--illegal-native-access" if self.release >= 25 => {
                (&["allow", "warn", "deny"], Some(ILLEGAL_NATIVE_ACCESS))
            }
            "--sun-misc-unsafe-memory-access" if self.release >= 25 => {
                (&["allow", "warn", "debug", "deny"], Some("sun.misc.unsafe.memory.access"))
            }
            _ => return Ok(false),
        };
        if !choices.contains(&choice) {
            return mistake(format!("{option}: the choices are {}", choices.join(", ")));
        }
        match property {
            Some(property) => self.properties.push((property.into(), choice.into())),
            None => self.disables_finalization = choice == "disabled",
        }
        Ok(true)
    }

    /// Returns whether it is an option of `java`'s.
    fn switch(&mut self, option: &str) -> Result<bool> {
        if let Some((prefix, flags, unit)) = SIZES.iter().find(|size| option.starts_with(size.0)) {
            let Some(size) = parse_size(&option[prefix.len()..]) else {
                return mistake(format!("{option}: a size is a number with k, m or g"));
            };
            for flag in *flags {
                self.flags.set_number(flag, size.div_ceil(*unit));
            }
            return Ok(true);
        }
        let (name, scope) = option.split_once(':').unwrap_or((option, ""));
        let mut lack = None;
        match (name, scope) {
            ("-ea" | "-enableassertions", _) => self.assert_in(scope, true),
            ("-da" | "-disableassertions", _) => self.assert_in(scope, false),
            ("-esa" | "-enablesystemassertions", "") => self.assertions.in_system_classes = true,
            ("-dsa" | "-disablesystemassertions", "") => self.assertions.in_system_classes = false,
            ("-agentpath" | "-agentlib", _) => self.agents.push((scope.into(), name == "-agentpath")),
            ("--enable-preview", "") => self.behavior.allows_preview = true,
            ("-Xinternalversion", "") => self.prints_internal_version = true,
            ("-Xint", "") => self.flags.set_switch("UseCompiler", false),
            ("-Xmixed" | "-Xcomp", "") => self.flags.set_switch("UseCompiler", true),
            ("-Xnoclassgc", "") => self.flags.set_switch("ClassUnloading", false),
            ("-Xrs", "") => self.flags.set_switch("ReduceSignalUsage", true),
            ("-Xshare", "dump") => self.flags.set_switch("DumpSharedSpaces", true),
            ("-Xlog", _) => lack = (!self.configure_log(scope)).then_some("such log"),
            ("-verbose", _) => lack = (!self.be_verbose(scope)).then_some("such log"),
            ("-Xloggc", _) => lack = Some("log files"),
            ("-Xverify", "none") => lack = Some("way to turn verification off"),
            ("-Xcheck", "jni") => lack = Some("checks of JNI calls"),
            ("-splash", _) => lack = Some("splash screen"),
            ("-javaagent", "") => return mistake("-javaagent needs a JAR after its colon"),
            ("-javaagent", _) => self.agents.push((format!("instrument={scope}"), false)),
            ("-Xbootclasspath" | "-Xbootclasspath/p", _) => {
                return mistake(format!("{name} is not supported since Java 9: use --patch-module"));
            }
            _ if name.starts_with("-Xrun") => self.agents.push((option["-Xrun".len()..].replacen(':', "=", 1), false)),
            // These only tune HotSpot, or it ignores them too.
            ("-Xshare", "on" | "off" | "auto") | ("-Xverify", "" | "all" | "remote") => {}
            ("-Xbatch" | "-Xdebug" | "-Xprof" | "-native", "") => {}
            _ if self.release < 25 && DROPPED_BY_25.contains(&option) => {}
            _ if ["-Xmaxf", "-Xminf", "-verbose", "--illegal-access="]
                .iter()
                .any(|prefix| option.starts_with(prefix)) => {}
            _ => return Ok(false),
        }
        self.warnings.extend(lack.map(|lack| format!("{option} is ignored: grimsey has no {lack}")));
        Ok(true)
    }

    fn assert_in(&mut self, scope: &str, is_enabled: bool) {
        match scope.strip_suffix("...") {
            _ if scope.is_empty() => self.assertions.in_user_classes = is_enabled,
            Some(package) => self.assertions.packages.push((package.into(), is_enabled)),
            None => self.assertions.classes.push((scope.into(), is_enabled)),
        }
    }
}
