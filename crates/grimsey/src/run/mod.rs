//! `grimsey run`.

pub mod cache_folder;
pub mod compile;
mod flags;
pub mod jdk_tool;
pub(crate) mod learning;
pub mod options;
mod origin;
mod program;
mod stats;
mod tools;
mod version;

use std::error::Error;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use grimsey_apps::{Mapping, Sources};
use grimsey_baseline::Baseline;
use grimsey_jdk::bind::JdkVersion;
use grimsey_jdk::release::Release;
use grimsey_optimizer::Optimizer;
use grimsey_options::Settings;
use grimsey_runtime::compiler::Compilers;
use jdk_tool::JdkTool;
use options::Request;
pub use origin::Origin;
use program::Opened;

use crate::launch::{Action, Launch, Setup};

pub const HELP: &str = include_str!("help.txt");

pub fn run(args: Vec<OsString>, origin: Origin) -> ExitCode {
    run_from(options::read(args, &origin), &origin, compilers())
}

/// Runs a program in the `bin` of a `grimsey jdk-home`, which a link of any name may have led to.
pub fn run_script(script: &Path, args: Vec<OsString>) -> ExitCode {
    let script = script.canonicalize().unwrap_or_else(|_| script.into());
    let origin = Origin::of_jdk_home(&script);
    match script.file_name().and_then(JdkTool::named) {
        Some(tool) => {
            let origin = Origin { home: origin.home.filter(|_| !tool.copies_jdk()), ..origin };
            run_from(options::of_tool(tool, args, &origin), &origin, compilers())
        }
        None => run(args, origin),
    }
}

/// Tests bring a compiler with a fault.
pub fn run_with(args: Vec<OsString>, compilers: Compilers) -> ExitCode {
    let origin = Origin::default();
    run_from(options::read(args, &origin), &origin, compilers)
}

fn run_from(request: Result<Option<Request>, String>, origin: &Origin, compilers: Compilers) -> ExitCode {
    let (message, status) = match request {
        Ok(None) => return u8::from(io::stdout().write_all(HELP.as_bytes()).is_err()).into(),
        Ok(Some(request)) => match start(request, compilers) {
            Ok(()) => return ExitCode::SUCCESS,
            Err(error) => (error.to_string(), 1),
        },
        Err(mistake) => (format!("{mistake} (see grimsey run --help)"), if origin.is_java { 1 } else { 2 }),
    };
    eprintln!("grimsey: {message}");
    ExitCode::from(status)
}

/// Once the VM has started, it ends the process.
fn start(request: Request, compilers: Compilers) -> Result<(), Box<dyn Error>> {
    let (_, image) = request.jdk.as_ref().map_err(ToString::to_string)?;
    request.print_flags();
    if let Some(option) = &request.version {
        version::print(image, option)?;
    }
    // Scripts try an option out by putting it before -version.
    let is_about_modules = |key: &OsString| key.as_encoded_bytes().starts_with(b"jdk.module.");
    let has_module_options = request.settings.properties.iter().any(|property| is_about_modules(&property.0));
    if request.action == Action::Nothing && request.show_settings.is_none() && !has_module_options {
        return Ok(());
    }
    abort_on_panic();
    let Prepared { setup, launch, .. } = prepare(request, compilers)?;
    match launch.run(setup)? {}
}

pub(crate) struct Prepared {
    pub setup: Setup,
    pub launch: Launch,
    advisors: learning::Advisors,
}

pub(crate) fn compilers() -> Compilers {
    Compilers { baseline: Box::new(Baseline), optimizer: Box::new(Optimizer::default()) }
}

/// Opens the files that a request names.
pub(crate) fn prepare(request: Request, compilers: Compilers) -> Result<Prepared, Box<dyn Error>> {
    let Request {
        program,
        action,
        show_settings,
        version: _,
        is_source: _,
        mut arguments,
        jdk,
        settings: Settings { class_path, properties, assertions, behavior, input_arguments, .. },
        support,
        mapping,
        timeout,
        options,
        stats,
        learning,
        mut tools,
        steering,
    } = request;
    let (jdk, image) = jdk?;
    let uses_cache = action == Action::Run && !tools.need_fresh_code() && !steering.is_needed();
    let store = if uses_cache { learning.open_store(&options, mapping.is_some()) } else { None };
    let (release, inflated) = (Release::of(JdkVersion::of(&jdk)?), store.as_ref().map(|store| store as _));
    let is_hosted = program == grimsey_options::Program::None;
    let Opened { class_path, main_class, jar, manifest_grants, command } =
        program::open(program, class_path, &mut arguments, &action, release, inflated)?;
    // An empty name would stand for any program.
    let main = match &*main_class {
        "" if jar.is_some() => "-jar",
        "" if is_hosted => "a native host",
        name => name,
    };
    let (write_stats, mapping) =
        (stats::writer(stats, &mut tools)?, mapping.map(|path| Mapping::open(&path, &class_path)).transpose()?);
    let advisors = learning.start(learning::Run {
        jdk: &jdk,
        options: &options,
        main,
        class_path: &class_path,
        mapping: mapping.as_ref(),
        action: &action,
        store,
    })?;
    let agents = std::mem::take(&mut tools.agents);
    let (mut observers, steering) = (tools.start()?, steering.start()?);
    observers.extend(steering.map(|steering| steering as &dyn grimsey_runtime::events::Observer));
    let at_exit = Box::new(move || {
        advisors.finish();
        write_stats();
    });
    let setup = Setup {
        installation: jdk,
        image,
        sources: Sources { class_path, support, mapping, steering: steering.map(|steering| steering as _) },
        options,
        behavior,
        properties,
        assertions,
        manifest_grants,
        command: Some(command),
        vm_arguments: input_arguments,
        is_hosted: false,
        compilers,
        agents,
        observers,
        advisors: advisors.all(),
        class_store: advisors.cache.map(|cache| cache.class_store()),
        boot_store: advisors.cache.map(|cache| cache as _),
        at_exit,
    };
    let launch = Launch { action, show_settings, main_class, jar, arguments, timeout };
    Ok(Prepared { setup, launch, advisors })
}

/// The heap may be half updated, so no other thread can be allowed to go on.
pub fn abort_on_panic() {
    crate::launch::crash::report_faults();
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        crate::launch::crash::report_stacks();
        std::process::abort()
    }));
}
