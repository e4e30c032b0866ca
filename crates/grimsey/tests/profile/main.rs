//! The `profile`, `profman` and `profgen` commands, run as users run them.

mod check;
mod diff;
mod profgen;
mod profman;
mod recorded;
mod sandbox;
mod writing;
