//! The compilers' interface: the facts and queries that go in, and the code and maps that come out.

mod baseline;
mod facts;
mod intrinsic;
mod optimized;
mod queries;
pub(crate) mod routine;
pub mod special;

pub use baseline::*;
pub use facts::Fact;
pub use intrinsic::{Access, Intrinsic};
pub use optimized::*;
pub use queries::{Constant, Linked, ObjectId, ObjectInfo, Queries};
pub use routine::{Outcome, Routine, RoutineFn, RoutineId, Writes};

pub use crate::arch::abi;
pub use crate::exec::Service;

pub struct Compilers {
    pub baseline: Box<dyn Compiler>,
    pub optimizer: Box<dyn Optimizer>,
}
