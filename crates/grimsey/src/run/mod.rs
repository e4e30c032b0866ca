//! `grimsey run`.

pub mod cache_folder;
pub mod compile;
pub(crate) mod learning;
mod memory;
mod modules;
pub mod options;
mod stats;
mod tools;
mod version;

use std::error::Error;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use grimsey_baseline::Baseline;
use grimsey_classpath::{ClassPath, Jdk, Manifest, argfile};
use grimsey_jdk::{Errand, Launch, Mapping};
use grimsey_optimizer::Optimizer;
use grimsey_runtime::jit::Compilers;
use options::{Program, Request};

pub const HELP: &str = include_str!("help.txt");

pub fn run(args: Vec<OsString>) -> ExitCode {
    run_with(args, compilers())
}

/// Tests bring a compiler with a fault.
pub fn run_with(args: Vec<OsString>, compilers: Compilers) -> ExitCode {
    let args = tool_options().into_iter().chain(args);
    let request =
        argfile::expand(args, options::takes_value).map_err(|error| error.to_string()).and_then(options::parse);
    let (message, status) = match request {
        Ok(None) => return u8::from(io::stdout().write_all(HELP.as_bytes()).is_err()).into(),
        Ok(Some(request)) => match start(request, compilers) {
            Ok(()) => return ExitCode::SUCCESS,
            Err(error) => (error.to_string(), 1),
        },
        Err(mistake) => (format!("{mistake} (see grimsey run --help)"), 2),
    };
    eprintln!("grimsey: {message}");
    ExitCode::from(status)
}

/// Containers and build servers set the heap's size and properties through these variables.
fn tool_options() -> Vec<OsString> {
    let mut options = Vec::new();
    for (name, prefix) in [("JAVA_TOOL_OPTIONS", ""), ("JDK_JAVA_OPTIONS", "NOTE: ")] {
        let Some(text) = std::env::var_os(name) else { continue };
        eprintln!("{prefix}Picked up {name}: {}", text.display());
        options.extend(argfile::split(text.as_encoded_bytes()));
    }
    options
}

/// Once the VM has started, it ends the process.
fn start(request: Request, compilers: Compilers) -> Result<(), Box<dyn Error>> {
    if let Some(option) = &request.version {
        version::print(&Jdk::find(request.java_home.as_deref())?, option);
    }
    // Scripts try an option out by putting it before -version.
    let has_module_options = request.properties.iter().any(|property| property.0.starts_with("jdk.module."));
    if request.errand == Errand::Nothing && request.show_settings.is_none() && !has_module_options {
        return Ok(());
    }
    let (launch, _) = prepare(request)?;
    abort_on_panic();
    match grimsey_jdk::launch(launch, compilers)? {}
}

pub(crate) fn compilers() -> Compilers {
    Compilers { baseline: Box::new(Baseline), optimizer: Box::new(Optimizer::default()) }
}

/// Opens the files that a request names.
pub(crate) fn prepare(request: Request) -> Result<(Launch, learning::Advisors), Box<dyn Error>> {
    let Request {
        program,
        errand,
        show_settings,
        version: _,
        is_source: _,
        arguments,
        class_path,
        support,
        mapping,
        timeout,
        java_home,
        options,
        properties,
        assertions,
        stats,
        learning,
        tools,
        vm_arguments,
    } = request;
    let jdk = Jdk::find(java_home.as_deref())?;
    let uses_cache = errand == Errand::Run && !tools.need_fresh_code();
    let store = uses_cache.then(|| learning.open_store(&options, mapping.is_some())).flatten();
    let (class_path, main_class, manifest_packages, named) = match program {
        Program::Class(name) => {
            let is_module = properties.iter().any(|property| property.0 == modules::MAIN);
            let default = if is_module || !errand.needs_program() { "" } else { "." };
            let text = class_path.or_else(|| std::env::var_os("CLASSPATH")).unwrap_or(default.into());
            (ClassPath::open(&text)?, name.clone(), Vec::new(), name)
        }
        Program::Jar(jar) => {
            let (class_path, manifest) = (ClassPath::open_jar(&jar)?, Manifest::read(&jar)?);
            let main_class =
                manifest.main_class().ok_or_else(|| format!("{}: its manifest has no Main-Class", jar.display()))?;
            let packages = manifest
                .add_exports()
                .map(|name| (name.to_owned(), false))
                .chain(manifest.add_opens().map(|name| (name.to_owned(), true)));
            (class_path, main_class.to_owned(), packages.collect(), jar.display().to_string())
        }
    };
    let command = [&[named], &arguments[..]].concat().join(" ");
    let (write_stats, mapping) = (stats::writer(stats)?, mapping.as_deref().map(Mapping::open).transpose()?);
    let advisors = learning.start(learning::Run {
        jdk: &jdk,
        options: &options,
        main: &main_class,
        class_path: &class_path,
        store,
    })?;
    tools.start()?;
    let at_exit = Box::new(move || {
        advisors.finish();
        write_stats();
    });
    let launch = Launch {
        jdk,
        class_path,
        support,
        mapping,
        timeout,
        is_hosted: false,
        options,
        properties,
        assertions,
        manifest_packages,
        errand,
        show_settings,
        main_class,
        arguments,
        command,
        vm_arguments,
        boot_store: advisors.cache.map(|cache| cache as _),
        at_exit,
    };
    Ok((launch, advisors))
}

/// The heap may be half updated, so no other thread can be allowed to go on.
pub fn abort_on_panic() {
    grimsey_jdk::crash::report_faults();
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        grimsey_jdk::crash::report_stacks();
        std::process::abort()
    }));
}
