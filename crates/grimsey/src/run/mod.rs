//! `grimsey run`.

mod memory;
mod options;
mod stats;

use std::convert::Infallible;
use std::error::Error;
use std::ffi::OsString;
use std::process::ExitCode;

use grimsey_classpath::{ClassPath, Jdk, Manifest, argfile};
use grimsey_jdk::Launch;
use options::{Program, Request};

const HELP: &str = include_str!("help.txt");

pub fn run(args: Vec<OsString>) -> ExitCode {
    let args = tool_options().into_iter().chain(args);
    let request =
        argfile::expand(args, options::takes_value).map_err(|error| error.to_string()).and_then(options::parse);
    let (message, status) = match request {
        Ok(None) => {
            print!("{HELP}");
            return ExitCode::SUCCESS;
        }
        Ok(Some(request)) => {
            let Err(error) = start(request);
            (error.to_string(), 1)
        }
        Err(mistake) => (format!("{mistake} (see grimsey run --help)"), 2),
    };
    eprintln!("grimsey: {message}");
    ExitCode::from(status)
}

/// Containers and build servers set the heap's size and properties through this variable.
fn tool_options() -> Vec<OsString> {
    let Some(text) = std::env::var_os("JAVA_TOOL_OPTIONS") else { return Vec::new() };
    eprintln!("Picked up JAVA_TOOL_OPTIONS: {}", text.display());
    argfile::split(text.as_encoded_bytes())
}

fn start(request: Request) -> Result<Infallible, Box<dyn Error>> {
    let Request { program, arguments, class_path, java_home, options, properties, assertions, stats, vm_arguments } =
        request;
    let jdk = Jdk::find(java_home.as_deref())?;
    let (class_path, main_class, manifest_packages, named) = match program {
        Program::Class(name) => {
            let text = class_path.or_else(|| std::env::var_os("CLASSPATH")).unwrap_or_default();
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
    let at_exit = stats::writer(stats)?;
    let launch = Launch {
        jdk,
        class_path,
        options,
        properties,
        assertions,
        manifest_packages,
        main_class,
        arguments,
        command,
        vm_arguments,
        at_exit,
    };
    // The heap may be half updated, so no other thread can be allowed to go on.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::abort()
    }));
    Ok(grimsey_jdk::launch(launch, Box::new(grimsey_baseline::Baseline))?)
}
