//! The `grimsey` command.

#[cfg(feature = "runtime")]
mod cache;
#[cfg(feature = "runtime")]
mod call;
mod completions;
#[cfg(feature = "runtime")]
mod doctor;
#[cfg(feature = "runtime")]
mod exports;
#[cfg(feature = "runtime")]
mod inspect;
#[cfg(feature = "runtime")]
mod jdk_home;
#[cfg(feature = "runtime")]
mod test;

use std::ffi::OsString;

#[cfg(feature = "runtime")]
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
#[cfg(feature = "runtime")]
use grimsey::run::{self, Origin};
use grimsey_profile_cli::{profgen, profile, profman};

#[cfg(feature = "runtime")]
#[global_allocator]
static ALLOCATOR: grimsey::launch::allocator::Allocator = grimsey::launch::allocator::Allocator;

const EXAMPLES: &str = "Examples:
  grimsey run -cp app.apk com.example.Main input.txt
  grimsey call -cp app.apk com.example.Strings.decode 0a1bff 7
  grimsey profile check baseline-prof.txt --apk app-release.apk";

/// The commands whose options clap does not know.
const HELP_TEXTS: &[(&str, &str)] = &[
    #[cfg(feature = "runtime")]
    ("run", run::HELP),
    #[cfg(feature = "runtime")]
    ("call", call::HELP),
    #[cfg(feature = "runtime")]
    ("strings", call::strings::HELP),
    #[cfg(feature = "runtime")]
    ("test", test::HELP),
];

/// Runs Android DEX and JVM class files, and reads, writes and checks ART profiles.
#[derive(Parser)]
#[command(name = "grimsey", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a program from DEX files, APKs, class files and JARs
    #[cfg(feature = "runtime")]
    Run(Verbatim),
    /// Make a folder that build tools take for a JDK, whose programs and libjvm.so are grimsey
    #[cfg(feature = "runtime")]
    JdkHome(jdk_home::Args),
    /// Call one method, confined, and print its result
    #[cfg(feature = "runtime")]
    Call(Verbatim),
    /// List and search an app's methods
    #[cfg(feature = "runtime")]
    Methods(inspect::methods::Args),
    /// Decode an app's encrypted strings, confined
    #[cfg(feature = "runtime")]
    Strings(Verbatim),
    /// Run JUnit tests on a minified app
    #[cfg(feature = "runtime")]
    Test(Verbatim),
    /// Print the R8 rules that keep what tests use
    #[cfg(feature = "runtime")]
    KeepRules(inspect::keep_rules::Args),
    /// Fill the cache ahead of a program's first run
    #[cfg(feature = "runtime")]
    Compile(run::compile::Args),
    /// List, explain or clear the cache that makes later runs start warm
    #[cfg(feature = "runtime")]
    Cache(cache::Args),
    /// Show the JDK, the processor, the cache and the confinement, and what is wrong with them
    #[cfg(feature = "runtime")]
    Doctor(doctor::Args),
    /// Show, check, diff, merge, build and remap ART profiles
    Profile(profile::Args),
    /// Stand in for ART's profman
    Profman(Verbatim),
    /// Stand in for Android's profgen
    Profgen(Verbatim),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// Arguments that the command parses itself, in the syntax of the tool that it stands in for.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
struct Verbatim {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

fn main() -> ExitCode {
    let mut args: Vec<OsString> = std::env::args_os().collect();
    match args.first().and_then(|program| Path::new(program).file_stem()?.to_str()) {
        Some("profman") => return profman::run(&args[1..]),
        Some("profgen") => return profgen::run(&args[1..]),
        _ => {}
    }
    // clap does not know the options of these.
    if let [_, help, command] = &mut args[..]
        && help == "help"
        && ["run", "call", "strings", "test", "profgen"].iter().any(|name| command == name)
    {
        *help = std::mem::replace(command, "--help".into());
    }
    #[cfg(feature = "runtime")]
    if let [_, marker, script, rest @ ..] = &args[..]
        && marker == grimsey::launch::as_java::AS_JAVA
    {
        return run::run_script(script.as_ref(), rest.to_vec());
    }
    // A program's own arguments may look like anything, `--` included, so they do not go through clap.
    #[cfg(feature = "runtime")]
    if args.get(1).is_some_and(|command| command == "run") {
        return run::run(args[2..].to_vec(), Origin::default());
    }
    #[cfg(feature = "runtime")]
    if args.get(1).is_some_and(|command| command == "call") {
        return call::run(args[2..].to_vec());
    }
    #[cfg(feature = "runtime")]
    if let Some(first) =
        args.get(1).filter(|&first| first != "help" && !Command::has_subcommand(&first.to_string_lossy()))
        && let Some(origin) = Origin::of_direct_start(first)
    {
        return run::run(args[1..].to_vec(), origin);
    }
    // clap has no long options with one dash.
    let has_path =
        args.get(1).is_some_and(|command| ["compile", "methods", "keep-rules"].iter().any(|it| command == it));
    let args = args
        .into_iter()
        .map(|arg| if has_path && (arg == "-cp" || arg == "-classpath") { "--class-path".into() } else { arg });
    match Cli::parse_from(args).command {
        #[cfg(feature = "runtime")]
        Command::Run(verbatim) => run::run(verbatim.args, Origin::default()),
        #[cfg(feature = "runtime")]
        Command::JdkHome(args) => jdk_home::run(args),
        #[cfg(feature = "runtime")]
        Command::Call(verbatim) => call::run(verbatim.args),
        #[cfg(feature = "runtime")]
        Command::Methods(args) => inspect::methods::run(args),
        #[cfg(feature = "runtime")]
        Command::Strings(verbatim) => call::run_strings(verbatim.args),
        #[cfg(feature = "runtime")]
        Command::Test(verbatim) => test::run(verbatim.args),
        #[cfg(feature = "runtime")]
        Command::KeepRules(args) => inspect::keep_rules::run(args),
        #[cfg(feature = "runtime")]
        Command::Compile(args) => match run::compile::run(args) {
            Ok(summary) => {
                let _ = writeln!(std::io::stdout(), "{summary}");
                ExitCode::SUCCESS
            }
            Err(error) => {
                eprintln!("grimsey: {error}");
                ExitCode::FAILURE
            }
        },
        #[cfg(feature = "runtime")]
        Command::Cache(args) => cache::run(args),
        #[cfg(feature = "runtime")]
        Command::Doctor(args) => doctor::run(args),
        Command::Completions { shell } => completions::run(shell, Cli::command(), HELP_TEXTS),
        Command::Profile(args) => profile::run(args),
        Command::Profman(verbatim) => profman::run(&verbatim.args),
        Command::Profgen(verbatim) => profgen::run(&verbatim.args),
    }
}
