//! Reads DEX files of versions 035 to 041, and the archives that hold them.
//!
//! Internal to grimsey: this API changes without notice.
//!
//! Opening a file reads only its header. Everything else is checked when it is asked for, and borrowed from the
//! caller's bytes: strings are the file's own modified UTF-8. Bad input is a [`FormatError`], never a panic.

#![forbid(unsafe_code)]

mod annotation;
pub mod archive;
mod class;
mod code;
mod debug;
mod error;
mod file;
mod handle;
mod ids;
mod instruction;
mod opcode;
mod reader;
mod value;

pub use annotation::*;
pub use class::*;
pub use code::*;
pub use debug::*;
pub use error::*;
pub use file::*;
pub use handle::*;
pub use ids::*;
pub use instruction::*;
pub use opcode::*;
pub use value::*;
