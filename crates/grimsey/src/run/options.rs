//! The command line of `grimsey run`, which has the `java` launcher's syntax.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use grimsey_jdk::Assertions;
use grimsey_runtime::gc::MAX_HEAP;
use grimsey_runtime::{Options, Tier};

use super::memory;

const MIN_HEAP: usize = 4 << 20;
const VALUED: [&str; 11] = [
    "-cp",
    "-classpath",
    "--class-path",
    "-jar",
    "--java-home",
    "--tier",
    "--gc-stress",
    "--stats",
    "--add-opens",
    "--add-exports",
    "--add-modules",
];

pub enum Program {
    Class(String),
    Jar(PathBuf),
}

pub struct Request {
    pub program: Program,
    pub arguments: Vec<String>,
    pub class_path: Option<OsString>,
    pub java_home: Option<PathBuf>,
    pub options: Options,
    pub properties: Vec<(String, String)>,
    pub assertions: Assertions,
    pub stats: Option<PathBuf>,
    pub vm_arguments: Vec<String>,
}

pub fn takes_value(option: &OsStr) -> bool {
    VALUED.iter().any(|valued| option == *valued)
}

/// `None` if help is wanted.
pub fn parse(args: Vec<OsString>) -> Result<Option<Request>, String> {
    let (mut args, mut request) = (args.into_iter(), Request::new());
    request.program = loop {
        let arg = args.next().ok_or("no main class or -jar FILE is given")?;
        let (option, value) = match arg.as_bytes().iter().position(|&byte| byte == b'=') {
            Some(at) if arg.as_bytes().starts_with(b"--") => (
                OsStr::from_bytes(&arg.as_bytes()[..at]),
                Some(OsStr::from_bytes(&arg.as_bytes()[at + 1..]).to_owned()),
            ),
            _ => (arg.as_os_str(), None),
        };
        let name = option.to_string_lossy();
        match &*name {
            "-h" | "-help" | "--help" => return Ok(None),
            _ if takes_value(option) => {
                let value = value.or_else(|| args.next()).ok_or_else(|| format!("{name} needs a value"))?;
                if name == "-jar" {
                    break Program::Jar(value.into());
                }
                request.set(&name, value)?;
            }
            _ if name.starts_with('-') => request.switch(&arg.to_string_lossy())?,
            _ => break Program::Class(name.into_owned()),
        }
    };
    request.arguments = args.map(|arg| arg.to_string_lossy().into_owned()).collect();
    let options = &mut request.options;
    if options.max_heap == 0 {
        options.max_heap = memory::default_max_heap().max(options.initial_heap);
    }
    if options.initial_heap > options.max_heap {
        return Err("-Xms is larger than -Xmx".into());
    }
    Ok(Some(request))
}

impl Request {
    fn new() -> Request {
        let options = Options {
            initial_heap: 0,
            max_heap: 0,
            stack_size: 1 << 20,
            tier: Tier::Baseline,
            eager: false,
            gc_stress: None,
            verify_heap: false,
            perf_map: false,
            verbose_class: false,
            verbose_gc: false,
        };
        Request {
            program: Program::Class(String::new()),
            arguments: Vec::new(),
            class_path: None,
            java_home: None,
            options,
            properties: Vec::new(),
            assertions: Assertions::default(),
            stats: None,
            vm_arguments: Vec::new(),
        }
    }

    fn set(&mut self, option: &str, value: OsString) -> Result<(), String> {
        let text = value.to_string_lossy().into_owned();
        match (option, text.trim()) {
            ("--java-home", _) => self.java_home = Some(value.into()),
            ("--stats", _) => self.stats = Some(value.into()),
            ("--tier", "interpreter") => self.options.tier = Tier::Interpreter,
            ("--tier", "baseline") => self.options.tier = Tier::Baseline,
            ("--tier", "optimized") => return Err("--tier optimized: the optimising tier is not implemented".into()),
            ("--tier", other) => return Err(format!("--tier {other}: the tiers are interpreter and baseline")),
            ("--gc-stress", count) => {
                let period = count.parse().ok().filter(|&period| period > 0);
                self.options.gc_stress =
                    Some(period.ok_or_else(|| format!("--gc-stress {count}: a positive number is needed"))?);
            }
            ("--add-opens", _) => self.add_numbered("jdk.module.addopens", option, text),
            ("--add-exports", _) => self.add_numbered("jdk.module.addexports", option, text),
            ("--add-modules", _) => self.add_numbered("jdk.module.addmods", option, text),
            _ => self.class_path = Some(value),
        }
        Ok(())
    }

    /// The module system takes its options as numbered properties.
    fn add_numbered(&mut self, prefix: &str, option: &str, value: String) {
        let number = self.properties.iter().filter(|property| property.0.starts_with(prefix)).count();
        self.vm_arguments.push(format!("{option}={value}"));
        self.properties.push((format!("{prefix}.{number}"), value));
    }

    fn switch(&mut self, option: &str) -> Result<(), String> {
        let size = |range: std::ops::RangeInclusive<usize>, limits: &str| match memory::parse_size(&option[4..]) {
            Some(size) if range.contains(&size) => Ok(size),
            Some(_) => Err(format!("{option}: the size must be {limits}")),
            None => Err(format!("{option}: a size is a number with k, m or g")),
        };
        let (name, scope) = option.split_once(':').unwrap_or((option, ""));
        match (name, scope) {
            _ if let Some(property) = option.strip_prefix("-D") => {
                let (key, value) = property.split_once('=').unwrap_or((property, ""));
                self.properties.push((key.into(), value.into()));
            }
            _ if option.starts_with("-Xmx") => {
                let wanted = size(MIN_HEAP..=usize::MAX, "at least 4m")?;
                if wanted > MAX_HEAP {
                    eprintln!("grimsey: warning: {option}: the heap is limited to 29g");
                }
                self.options.max_heap = wanted.min(MAX_HEAP);
            }
            _ if option.starts_with("-Xms") => self.options.initial_heap = size(0..=MAX_HEAP, "at most 29g")?,
            _ if option.starts_with("-Xss") => self.options.stack_size = size(0..=1 << 30, "at most 1g")?,
            ("-ea" | "-enableassertions", _) => self.assert_in(scope, true),
            ("-da" | "-disableassertions", _) => self.assert_in(scope, false),
            ("-esa" | "-enablesystemassertions", "") => self.assertions.in_system_classes = true,
            ("-dsa" | "-disablesystemassertions", "") => self.assertions.in_system_classes = false,
            ("-verbose", "class" | "") => self.options.verbose_class = true,
            ("-verbose", "gc") => self.options.verbose_gc = true,
            ("-Xint", "") => self.options.tier = Tier::Interpreter,
            ("--eager", "") => self.options.eager = true,
            ("--verify-heap", "") => self.options.verify_heap = true,
            ("--perf-map", "") => self.options.perf_map = true,
            // These choose among HotSpot's builds, and mean nothing even to it.
            ("-server" | "-client", "") => {}
            ("-XX" | "-Xshare" | "-Xverify" | "-Xlog", _) => {
                eprintln!("grimsey: warning: {option} is not implemented, and is ignored")
            }
            (
                "--enable-preview" | "-p" | "--module-path" | "-m" | "--module" | "-javaagent" | "-agentpath"
                | "-agentlib",
                _,
            ) => return Err(format!("{name} is not implemented")),
            _ => return Err(format!("{option} is not an option")),
        }
        self.vm_arguments.push(option.into());
        Ok(())
    }

    fn assert_in(&mut self, scope: &str, is_enabled: bool) {
        match scope.strip_suffix("...") {
            _ if scope.is_empty() => self.assertions.in_user_classes = is_enabled,
            Some(package) => self.assertions.packages.push((package.into(), is_enabled)),
            None => self.assertions.classes.push((scope.into(), is_enabled)),
        }
    }
}
