//! x86-64: the calling convention, and the machine code that is written by hand.

pub mod abi;
mod locking;
mod recovery;
pub(crate) mod stubs;
