//! The register bytecode that every tier runs, and the readers that lower DEX and class files to it.
//!
//! Internal to grimsey: this API changes without notice.

#![forbid(unsafe_code)]

mod body;
mod check;
mod class;
pub mod classfile;
pub mod descriptor;
pub mod dex;
mod effects;
mod error;
mod formats;
mod insn;
mod listing;
mod liveness;
pub mod mutf8;
mod order;
mod scopes;
pub mod spin;
mod symbol;
pub mod verify;

pub use body::*;
pub use class::*;
pub use error::*;
pub use insn::*;
pub use liveness::*;
pub use order::*;
pub use scopes::*;
pub use symbol::*;

/// A name, descriptor or string constant in modified UTF-8, borrowed from the file that holds it.
///
/// Classes are named as in class files: `java/lang/String`, `[I`, `[Ljava/lang/String;`.
pub type Name<'a> = &'a [u8];
