//! The command line of `grimsey run`, which has the `java` launcher's syntax.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use grimsey_classpath::argfile;
use grimsey_jdk::{Assertions, Errand, Support};
use grimsey_jvmti::Agent;
use grimsey_runtime::gc::MAX_HEAP;
use grimsey_runtime::jit::MAX_CODE_CACHE;
use grimsey_runtime::{Options, Tier};

use super::learning::{self, Learning};
use super::tools::{self, Tools};
use super::{memory, modules};

const MIN_HEAP: usize = 4 << 20;
const CODE_CACHE: usize = 240 << 20;
const MIN_CODE_CACHE: usize = 16 << 10;
const VALUED: &[&str] = &[
    "-cp",
    "-classpath",
    "--class-path",
    "-jar",
    "--java-home",
    "--mapping",
    "--timeout",
    "--tier",
    "--cpu",
    "--gc-stress",
    "--deopt-stress",
    "--code-cache-size",
    "--print-ir",
    "--stats",
    "--source",
    "-d",
    "--describe-module",
    "-m",
    "--module",
];

/// These tune or debug HotSpot, and a program gives the same result without them. Each may have a value after a colon.
const IGNORED: [&str; 19] = [
    "-XX",
    "-Xbatch",
    "-Xcheck",
    "-Xcomp",
    "-Xdebug",
    "-Xdiag",
    "-Xfuture",
    "-Xlog",
    "-Xloggc",
    "-Xnoclassgc",
    "-Xrs",
    "-Xshare",
    "-Xverify",
    "-noclassgc",
    "-noverify",
    "-splash",
    "-verbose",
    "-verify",
    "-verifyremote",
];
const REFUSED: [&str; 7] = [
    "--enable-preview",
    "--full-version",
    "--validate-modules",
    "-Xbootclasspath/a",
    "-Xinternalversion",
    "-fullversion",
    "-javaagent",
];
/// Compiles the file that is its first argument, and runs it.
const SOURCE_LAUNCHER: &str = "com.sun.tools.javac.launcher.Main";
const SOURCE_RELEASE: &str = "jdk.internal.javac.source";

pub enum Program {
    Class(String),
    Jar(PathBuf),
}

pub struct Request {
    pub program: Program,
    pub errand: Errand,
    pub show_settings: Option<String>,
    /// The option that asks for the version.
    pub version: Option<String>,
    /// Whether `--source` is given.
    pub is_source: bool,
    pub arguments: Vec<String>,
    pub class_path: Option<OsString>,
    pub support: Vec<Support>,
    pub mapping: Option<PathBuf>,
    pub timeout: Option<Duration>,
    pub java_home: Option<PathBuf>,
    pub options: Options,
    pub properties: Vec<(String, String)>,
    pub assertions: Assertions,
    pub stats: Option<PathBuf>,
    pub(crate) learning: Learning,
    pub(crate) tools: Tools,
    pub vm_arguments: Vec<String>,
}

pub fn takes_value(option: &OsStr) -> bool {
    VALUED.iter().chain(&learning::VALUED).chain(&tools::VALUED).any(|valued| option == *valued)
        || option.to_str().and_then(modules::property_of).is_some()
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|seconds| !seconds.is_zero()).ok_or("a positive number of seconds is needed")
}

/// Suggests one of the options that the help texts name.
pub fn unknown_option(option: &str, helps: &[&str]) -> String {
    let known = helps.iter().flat_map(|help| help.split([' ', ',', '\n'])).filter(|word| word.starts_with('-'));
    let name = option.split('=').next().unwrap_or(option);
    format!("{option} is not an option{}", grimsey_classpath::suggestion(name, known))
}

/// `None` if help is wanted.
pub fn parse(args: Vec<OsString>) -> Result<Option<Request>, String> {
    let (mut args, mut request) = (VecDeque::from(args), Request::new());
    request.program = loop {
        let Some(arg) = args.pop_front() else {
            if request.errand.needs_program() {
                return Err("no main class or -jar FILE is given".into());
            }
            break Program::Class(String::new());
        };
        // The kernel passes all the options of a script's `#!` line as one.
        if arg.as_bytes().starts_with(b"--source ") {
            args = argfile::split(arg.as_bytes()).into_iter().chain(args).collect();
            continue;
        }
        let (option, value) = match arg.as_bytes().iter().position(|&byte| byte == b'=') {
            Some(at) if arg.as_bytes().starts_with(b"--") => (
                OsStr::from_bytes(&arg.as_bytes()[..at]),
                Some(OsStr::from_bytes(&arg.as_bytes()[at + 1..]).to_owned()),
            ),
            _ => (arg.as_os_str(), None),
        };
        let name = option.to_string_lossy();
        match &*name {
            "-h" | "-?" | "-help" | "--help" | "-X" | "--help-extra" => return Ok(None),
            "-version" | "--version" => {
                request.version = Some(name.into_owned());
                request.replace_program(Errand::Nothing);
                break Program::Class(String::new());
            }
            _ if takes_value(option) => {
                let value = value.or_else(|| args.pop_front()).ok_or_else(|| format!("{name} needs a value"))?;
                if request.is_source && matches!(&*name, "-jar" | "-m" | "--module") {
                    return Err(format!("{name} cannot be used with --source"));
                }
                if name == "-jar" {
                    break Program::Jar(value.into());
                }
                if name == "-m" || name == "--module" {
                    let main = value.to_string_lossy().into_owned();
                    request.properties.push((modules::MAIN.into(), main.split('/').next().unwrap_or_default().into()));
                    break Program::Class(main);
                }
                request.set(&name, value)?;
            }
            _ if name.starts_with('-') => request.switch(&arg.to_string_lossy())?,
            _ if request.is_source_file(&name) => {
                request.arguments.push(name.into_owned());
                break Program::Class(SOURCE_LAUNCHER.into());
            }
            _ => break Program::Class(name.into_owned()),
        }
    };
    request.arguments.extend(args.iter().map(|arg| arg.to_string_lossy().into_owned()));
    let options = &mut request.options;
    request.learning.settle(options)?;
    if options.max_heap == 0 {
        options.max_heap = memory::default_max_heap().max(options.initial_heap);
    }
    if options.initial_heap > options.max_heap {
        return Err("-Xms is larger than -Xmx".into());
    }
    Ok(Some(request))
}

fn period(option: &str, count: &str) -> Result<u64, String> {
    count
        .parse()
        .ok()
        .filter(|&period| period > 0)
        .ok_or_else(|| format!("{option} {count}: a positive number is needed"))
}

impl Request {
    fn new() -> Request {
        let options = Options {
            initial_heap: 0,
            max_heap: 0,
            stack_size: 1 << 20,
            tier: Tier::Optimized,
            eager: false,
            is_portable: false,
            gc_stress: None,
            deopt_stress: None,
            print_ir: None,
            code_cache_size: CODE_CACHE,
            verify_heap: false,
            self_verify: false,
            verbose_class: false,
            verbose_gc: false,
        };
        Request {
            program: Program::Class(String::new()),
            errand: Errand::Run,
            show_settings: None,
            version: None,
            is_source: false,
            arguments: Vec::new(),
            class_path: None,
            support: Vec::new(),
            mapping: None,
            timeout: None,
            java_home: None,
            options,
            properties: Vec::new(),
            assertions: Assertions::default(),
            stats: None,
            learning: Learning::default(),
            tools: Tools::default(),
            vm_arguments: Vec::new(),
        }
    }

    fn set(&mut self, option: &str, value: OsString) -> Result<(), String> {
        let text = value.to_string_lossy().into_owned();
        match (option, text.trim()) {
            _ if learning::VALUED.contains(&option) => self.learning.set(option, value)?,
            _ if tools::VALUED.contains(&option) => self.tools.set(option, value)?,
            ("--mapping", _) => self.mapping = Some(value.into()),
            ("--timeout", seconds) => {
                self.timeout = Some(parse_seconds(seconds).map_err(|cause| format!("--timeout {seconds}: {cause}"))?)
            }
            ("--java-home", _) => self.java_home = Some(value.into()),
            ("--stats", _) => self.stats = Some(value.into()),
            ("--tier", "interpreter") => self.options.tier = Tier::Interpreter,
            ("--tier", "baseline") => self.options.tier = Tier::Baseline,
            ("--tier", "optimized") => self.options.tier = Tier::Optimized,
            ("--tier", other) => {
                return Err(format!("--tier {other}: the tiers are interpreter, baseline and optimized"));
            }
            ("--cpu", "native") => self.options.is_portable = false,
            ("--cpu", "portable") if grimsey_warm::runs_portable_code() => self.options.is_portable = true,
            ("--cpu", "portable") => return Err("--cpu portable needs a processor of the level x86-64-v2".into()),
            ("--cpu", other) => return Err(format!("--cpu {other}: the choices are native and portable")),
            ("--gc-stress", count) => self.options.gc_stress = Some(period(option, count)?),
            ("--deopt-stress", count) => self.options.deopt_stress = Some(period(option, count)?),
            ("--code-cache-size", size) => {
                let bytes = memory::parse_size(size).filter(|bytes| (MIN_CODE_CACHE..=MAX_CODE_CACHE).contains(bytes));
                self.options.code_cache_size =
                    bytes.ok_or_else(|| format!("{option} {size}: a size from 16k to 512m is needed"))?;
            }
            ("--print-ir", pattern) => self.options.print_ir = Some(pattern.into()),
            ("--source", release) => {
                self.is_source = true;
                self.properties.push((SOURCE_RELEASE.into(), release.into()));
            }
            ("-d" | "--describe-module", name) => self.errand = Errand::DescribeModule(name.into()),
            (_, setting) if let Some(property) = modules::property_of(option) => {
                modules::set(&mut self.properties, property, setting)?;
                self.vm_arguments.push(format!("{}={text}", if option == "-p" { "--module-path" } else { option }));
            }
            _ => self.class_path = Some(value),
        }
        Ok(())
    }

    /// As for `java`, a class `a.java` is still found where no such file is.
    fn is_source_file(&self, name: &str) -> bool {
        self.is_source || name.ends_with(".java") && Path::new(name).exists()
    }

    /// A question about modules is answered all the same.
    fn replace_program(&mut self, errand: Errand) {
        if self.errand.needs_program() {
            self.errand = errand;
        }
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
            // The old spellings of the three sizes.
            _ if matches!(
                option.as_bytes(),
                [b'-', b'm', b'x' | b's', b'0'..=b'9', ..] | [b'-', b's', b's', b'0'..=b'9', ..]
            ) =>
            {
                return self.switch(&format!("-X{}", &option[1..]));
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
            ("-verbose", "gc") | ("-verbosegc", "") => self.options.verbose_gc = true,
            ("-Xint", "") => self.options.tier = Tier::Interpreter,
            ("--android", "") => self.support.extend([Support::ANDROID, Support::DALVIK]),
            ("--deterministic-profile", "") => self.learning.is_deterministic = true,
            ("--eager", "") => self.options.eager = true,
            ("--verify-heap", "") => self.options.verify_heap = true,
            ("--self-verify", "") => (self.options.self_verify, self.tools.self_verify) = (true, true),
            ("--perf-map", "") => self.tools.perf_map = true,
            ("--jitdump", "") => self.tools.jitdump = true,
            ("--hot-methods", "") => self.tools.hot_methods = true,
            ("-agentpath" | "-agentlib", _) => self.tools.agents.push(Agent::parse(scope, name == "-agentpath")?),
            ("-showversion" | "--show-version", "") => self.version = Some(option.into()),
            ("-XshowSettings", _) => self.show_settings = Some(option.into()),
            ("--list-modules", "") => self.errand = Errand::ListModules,
            ("--dry-run", "") => self.replace_program(Errand::DryRun),
            ("--show-module-resolution", "") => {
                self.properties.push(("jdk.module.showModuleResolution".into(), "true".into()))
            }
            // These mean nothing even to HotSpot.
            ("-server" | "-client" | "-Xmixed", "") => {}
            _ if IGNORED.contains(&name) || name.starts_with("-Xmn") || name.starts_with("--illegal-access=") => {
                eprintln!("grimsey: warning: {option} is not implemented, and is ignored")
            }
            _ if REFUSED.contains(&name) => return Err(format!("{name} is not implemented")),
            _ => return Err(unknown_option(option, &[super::HELP])),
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
