//! Internal to grimsey: the command line of the `java` launcher, and the options of its VM.
//!
//! As in `java`, there are two stages. The launcher ([`CommandLine`]) expands `@files` and finds the program. The VM
//! ([`Settings`]) then gets single words, from the launcher and from the sources that only it reads.
//!
//! Invariant: files and variables are reached only through a [`Host`], and nothing is printed.

#![forbid(unsafe_code)]

pub mod argfile;
mod command_line;
mod flag_history;
mod flag_names;
mod flags;
mod heap;
mod host;
mod logging;
mod settings;
mod sources;
mod words;

pub use command_line::{CommandLine, Program, Query, is_valued};
pub use flag_history::flag_names;
pub use flags::{Behavior, Flags, Value as FlagValue};
pub use heap::{HeapSizes, parse_size};
pub use host::{Host, Process};
pub use settings::{Assertions, ClassPathOption, Settings};
pub use sources::Sources;

/// Prints as one line.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mistake {
    /// In HotSpot's words, which scripts look for.
    #[error("Unrecognized VM option '{}'", printable(.0))]
    UnknownFlag(String),
    #[error("{}", printable(.0))]
    Other(String),
}

pub type Result<T> = std::result::Result<T, Mistake>;

fn mistake<T>(text: impl Into<String>) -> Result<T> {
    Err(Mistake::Other(text.into()))
}

/// Files can be named many times over, so their sizes alone are no bound.
fn check_count(options: usize) -> Result<()> {
    if options > 20_000 { mistake("there may be at most 20,000 options") } else { Ok(()) }
}

/// Options may hold line breaks and terminal controls.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "?")
}
