//! What is particular to the processor. A port adds a folder beside `x86_64` that exports the same names.

mod x86_64;

pub use x86_64::*;
