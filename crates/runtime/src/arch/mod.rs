//! What is particular to the processor. Another one needs a folder with the same names in it.

mod x86_64;

pub use x86_64::*;
