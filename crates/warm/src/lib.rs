//! Keeps what a run has learned, and gives it to later runs.
//!
//! Internal to grimsey: this API changes without notice.

mod app;
mod cache;
mod guide;
mod observer;
mod saver;

pub use cache::{Cache, Store, commands, runs_portable_code};
pub use guide::{Guide, prepare_all};
pub use saver::{Saver, SaverOptions, Selection, StartupEnd};

/// A closed stream must not end the program.
fn warn(message: impl std::fmt::Display) {
    let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("grimsey: warning: {message}\n").as_bytes());
}
