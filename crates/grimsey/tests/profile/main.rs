//! The `profile`, `profman` and `profgen` commands, run as users run them.

mod check;
mod diff;
mod minified;
mod profgen;
mod profman;
mod recorded;
#[cfg(target_os = "linux")]
mod replacing;
mod sandbox;
mod writing;
#[path = "../../../dex/tests/support/zip.rs"]
mod zip;
