//! x86-64: the calling convention, and the machine code that is written by hand.

macro_rules! asm {
    ($assembler:expr; $($code:tt)*) => {
        dynasmrt::dynasm!($assembler; .arch x64; $($code)*)
    };
}

pub mod abi;
pub(crate) mod downcall;
pub(crate) mod linkers;
mod locking;
mod recovery;
pub(crate) mod stubs;
pub(crate) mod upcall;
