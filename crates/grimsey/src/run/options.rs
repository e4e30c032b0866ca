//! The command line of `grimsey run`, which has the `java` launcher's syntax.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use grimsey_apps::Support;
use grimsey_classpath::{Image, Jdk, RELEASES, suggestion};
use grimsey_jvmti::Agent;
use grimsey_options::{
    CommandLine, Mistake, Process, Program, Query, Settings, Sources, flag_names, parse_size, printable,
};
use grimsey_runtime::code::MAX_CODE_CACHE;
use grimsey_runtime::{Options, Tier};

use super::flags::{self, MIN_CODE_CACHE};
use super::jdk_tool::JdkTool;
use super::learning::{self, Learning};
use super::tools::{self, Tools};
use super::{Origin, version};
use crate::launch::Action;
use crate::steering::{self, Steering};

const CODE_CACHE: usize = 240 << 20;
const VALUED: [&str; 10] = [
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
];

pub struct Request {
    pub program: Program,
    pub action: Action,
    pub show_settings: Option<String>,
    /// The option that asks for the version.
    pub version: Option<String>,
    /// Whether `--source` is given.
    pub is_source: bool,
    pub arguments: Vec<OsString>,
    /// The lack of one is no mistake in the options, so it is reported later.
    pub jdk: Result<(Jdk, &'static Image), grimsey_classpath::Error>,
    /// What `java`'s own options say.
    pub settings: Settings,
    pub support: Vec<Support>,
    pub mapping: Option<PathBuf>,
    pub timeout: Option<Duration>,
    pub options: Options,
    pub stats: Option<PathBuf>,
    pub(crate) learning: Learning,
    pub(crate) tools: Tools,
    pub(crate) steering: Steering,
}

pub fn takes_value(option: &OsStr) -> bool {
    VALUED
        .iter()
        .chain(&learning::VALUED)
        .chain(&tools::VALUED)
        .chain(&steering::VALUED)
        .any(|valued| option == *valued)
        || grimsey_options::is_valued(option)
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|seconds| !seconds.is_zero()).ok_or("a positive number of seconds is needed")
}

/// Suggests one of the options that the help texts name.
pub fn unknown_option(option: &str, helps: &[&str]) -> String {
    let known = helps.iter().flat_map(|help| help.split([' ', ',', '\n'])).filter(|word| word.starts_with('-'));
    let name = option.split('=').next().unwrap_or(option);
    format!("{} is not an option{}", printable(option), suggestion(name, known))
}

/// Takes the words as they are, with no `@files` and no option variables. `None` if help is wanted.
pub fn parse(args: Vec<OsString>) -> Result<Option<Request>, String> {
    let line = CommandLine::parse(args, &takes_value, &Process).map_err(|mistake| mistake.to_string())?;
    let sources = Sources::of(&line, &Process).map_err(|mistake| mistake.to_string())?;
    Request::of(line, sources, &Origin::default())
}

/// Reads options from all the places that `java` does. `None` if help is wanted.
pub(super) fn read(args: Vec<OsString>, origin: &Origin) -> Result<Option<Request>, String> {
    gather(origin, |notes| CommandLine::read(args, &takes_value, &Process, notes))
}

/// The launchers of the JDK's other programs do not read `JDK_JAVA_OPTIONS`.
pub(super) fn of_tool(tool: &JdkTool, args: Vec<OsString>, origin: &Origin) -> Result<Option<Request>, String> {
    gather(origin, |_| CommandLine::parse(tool.java_arguments(args, origin.home.as_deref())?, &takes_value, &Process))
}

/// The options of `JNI_CreateJavaVM`, which have passed through no launcher.
pub(crate) fn of_host(words: Vec<OsString>, origin: &Origin) -> Result<Request, String> {
    let request = gather(origin, |_| Ok(CommandLine::of_host(words)))?;
    Ok(request.expect("only a launcher's options ask for help"))
}

/// Adds the options that the VM reads by itself to those of a launcher, which may have notes for the user.
fn gather(
    origin: &Origin,
    launcher: impl FnOnce(&mut Vec<String>) -> grimsey_options::Result<CommandLine>,
) -> Result<Option<Request>, String> {
    let mut notes = Vec::new();
    let read = launcher(&mut notes).and_then(|line| {
        let sources = match line.query {
            Some(Query::FullVersion) => Sources::of(&line, &Process),
            _ => Sources::gather(&line, &takes_value, &Process, &mut notes),
        };
        Ok((line, sources?))
    });
    for note in notes {
        eprintln!("{note}");
    }
    let (line, sources) = read.map_err(|mistake| mistake.to_string())?;
    Request::of(line, sources, origin)
}

fn explain(mistake: Mistake, release: u16) -> String {
    match &mistake {
        Mistake::UnknownFlag(flag) => {
            let name = flag.split('=').next().unwrap_or(flag);
            if RELEASES.into_iter().flat_map(flag_names).any(|known| known == name) {
                format!("{mistake} on JDK {release}")
            } else {
                format!("{mistake}{}", suggestion(name, flag_names(release)))
            }
        }
        Mistake::Other(_) => mistake.to_string(),
    }
}

/// Finds the JDK, and adds the options that its image holds.
fn open_jdk(home: Option<&Path>, sources: &mut Sources) -> Result<(Jdk, &'static Image), grimsey_classpath::Error> {
    let jdk = Jdk::find(sources.value_of("--java-home").map(Path::new).or(home))?;
    let image: &Image = Box::leak(Box::new(Image::open(&jdk)?));
    if let Some(text) = image.options()? {
        sources.add_from_image(&text, jdk.release(), &Process).map_err(|mistake| grimsey_classpath::Error::File {
            location: jdk.home().display().to_string(),
            cause: mistake.to_string(),
        })?;
    }
    Ok((jdk, image))
}

fn action_of(line: &CommandLine) -> Result<Action, String> {
    Ok(match &line.describe_module {
        _ if line.lists_modules => Action::ListModules,
        Some(module) => Action::DescribeModule(module.clone()),
        None if line.query.is_some() || line.validates_modules => Action::Nothing,
        None if line.is_of_host => Action::Run,
        None if line.program == Program::None && line.show_settings.is_some() => Action::Usage,
        None if line.program == Program::None => return Err("no main class or -jar FILE is given".into()),
        None if line.is_dry_run => Action::DryRun,
        None => Action::Run,
    })
}

fn period(option: &str, count: &str) -> Result<u64, String> {
    count
        .parse()
        .ok()
        .filter(|&period| period > 0)
        .ok_or_else(|| format!("{option} {count}: a positive number is needed"))
}

impl Request {
    fn of(mut line: CommandLine, mut sources: Sources, origin: &Origin) -> Result<Option<Request>, String> {
        if line.query == Some(Query::Help) {
            return Ok(None);
        }
        let jdk = open_jdk(origin.jdk.as_deref(), &mut sources);
        let release = jdk.as_ref().map_or(RELEASES[RELEASES.len() - 1], |(jdk, _)| jdk.release());
        let mut settings = Settings::parse(&sources, release, &Process).map_err(|mistake| explain(mistake, release))?;
        if let Some(home) = &origin.home {
            settings.properties.insert(0, ("java.home".into(), home.into()));
        }
        if settings.prints_internal_version {
            (line.query, line.version) = (Some(Query::Version), Some(version::INTERNAL.into()));
        }
        if settings.flags.is_on("PrintFlagsInitial", false) {
            (line.query, line.version) = (Some(Query::Version), None);
        }
        let mut options = Options {
            initial_heap: 0,
            max_heap: 0,
            gc_tuning: Default::default(),
            idle_time: Some(Duration::from_secs(60)),
            soft_life_per_mib: Duration::from_secs(1),
            stack_size: 1 << 20,
            max_trace_depth: 1024,
            shows_carrier_frames: false,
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
            finalizes: true,
        };
        flags::apply(&mut settings, &mut options)?;
        for warning in &settings.warnings {
            eprintln!("grimsey: warning: {}", printable(warning));
        }
        let (action, others) = (action_of(&line), std::mem::take(&mut settings.others));
        let CommandLine { program, show_settings, version, is_source, arguments, .. } = line;
        let mut request = Request {
            program,
            action: Action::Run,
            show_settings,
            version,
            is_source,
            arguments,
            jdk,
            settings,
            support: Vec::new(),
            mapping: None,
            timeout: None,
            options,
            stats: None,
            learning: Learning::default(),
            tools: Tools::default(),
            steering: Steering::default(),
        };
        for option in others {
            request.take(&option)?;
        }
        for (agent, is_path) in &request.settings.agents {
            request.tools.agents.0.push(Agent::parse(agent, *is_path)?);
        }
        if request.steering.needs_interpreter() {
            request.options.tier = Tier::Interpreter;
        }
        request.learning.settle(&mut request.options)?;
        // Asked for a report and given no program, `java` prints the report before it complains.
        if action.is_err() {
            request.print_flags();
        }
        request.action = action?;
        Ok(Some(request))
    }

    pub(crate) fn print_flags(&self) {
        // A reader that stops early, as `head` does, is no failure.
        let _ = std::io::stdout().write_all(flags::report(&self.settings, &self.options).as_bytes());
    }

    /// Takes one of grimsey's own options.
    fn take(&mut self, option: &OsStr) -> Result<(), String> {
        let mut parts = option.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
        match (parts.next().unwrap_or_default(), parts.next()) {
            (name, Some(value)) if takes_value(name) => self.set(&name.to_string_lossy(), value.into()),
            _ => self.switch(&option.to_string_lossy()),
        }
    }

    fn set(&mut self, option: &str, value: OsString) -> Result<(), String> {
        let text = value.to_string_lossy().into_owned();
        match (option, text.trim()) {
            _ if learning::VALUED.contains(&option) => self.learning.set(option, value)?,
            _ if tools::VALUED.contains(&option) => self.tools.set(option, value)?,
            _ if steering::VALUED.contains(&option) => self.steering.set(option, value)?,
            ("--mapping", _) => self.mapping = Some(value.into()),
            ("--timeout", seconds) => {
                self.timeout = Some(parse_seconds(seconds).map_err(|cause| format!("--timeout {seconds}: {cause}"))?)
            }
            // It has been used already.
            ("--java-home", _) => {}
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
                let bytes = parse_size(size)
                    .map(|bytes| bytes as usize)
                    .filter(|bytes| (MIN_CODE_CACHE..=MAX_CODE_CACHE).contains(bytes));
                self.options.code_cache_size =
                    bytes.ok_or_else(|| format!("{option} {size}: a size from 16k to 512m is needed"))?;
            }
            ("--print-ir", pattern) => self.options.print_ir = Some(pattern.into()),
            _ => return Err(format!("{option} is allowed only on the command line")),
        }
        Ok(())
    }

    fn switch(&mut self, option: &str) -> Result<(), String> {
        match option {
            "--android" => self.support.extend([Support::ANDROID, Support::DALVIK]),
            // For `grimsey test`.
            "--junit" => self.support.push(Support::TESTING),
            "--deterministic-profile" => self.learning.is_deterministic = true,
            "--eager" => self.options.eager = true,
            "--verify-heap" => self.options.verify_heap = true,
            "--self-verify" => (self.options.self_verify, self.tools.self_verify) = (true, true),
            "--perf-map" => self.tools.perf_map = true,
            "--jitdump" => self.tools.jitdump = true,
            "--hot-methods" => self.tools.hot_methods = true,
            _ if self.settings.ignores_unrecognized => {}
            _ if option.split_once('=').is_some_and(|(name, _)| super::HELP.contains(&format!("  {name}="))) => {
                return Err(format!("{} is not an option on JDK {}", printable(option), self.settings.release));
            }
            _ => return Err(unknown_option(option, &[super::HELP])),
        }
        Ok(())
    }
}
