//! `grimsey cache`.

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use grimsey::run::cache_folder;
use grimsey_warm::commands;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  grimsey cache explain\n  grimsey cache explain javac\n  grimsey cache clear --cache ci-cache"
)]
pub struct Args {
    #[command(subcommand)]
    verb: Verb,
    /// The cache's folder [default: GRIMSEY_CACHE, or grimsey in the user's cache folder]
    #[arg(long, value_name = "DIR", global = true)]
    cache: Option<OsString>,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// List the programs that have an entry, with their sizes
    List,
    /// Say what the latest run took from the cache, and why it did not take the rest
    Explain {
        /// A part of a main class or of a file's path: the latest run of such a program
        program: Option<String>,
    },
    /// Remove all entries
    Clear,
}

pub fn run(args: Args) -> ExitCode {
    match answer(args) {
        // A reader such as `head` may close the pipe early.
        Ok(text) => _ = std::io::stdout().write_all(text.as_bytes()),
        Err(error) => {
            eprintln!("grimsey: {error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn answer(Args { verb, cache }: Args) -> Result<String, String> {
    let store = cache_folder::open(cache)?.ok_or("the cache is off")?;
    let folder = store.folder().display();
    match verb {
        Verb::List => Ok(commands::list(&store)),
        Verb::Explain { program } => {
            let program = program.as_deref().map(str::trim);
            let whose = program.map(|words| format!(" of {}", grimsey_options::printable(words))).unwrap_or_default();
            commands::explain(&store, program).ok_or_else(|| format!("{folder}: no run{whose} has left a report there"))
        }
        Verb::Clear => store.clear().map(|()| String::new()).map_err(|error| format!("{folder}: {error}")),
    }
}
