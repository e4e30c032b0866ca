//! The compilers' interface: the facts and queries that go in, and the code and maps that come out.
//!
//! The crate `grimsey-compiler` re-exports this module, and a compiler depends on that crate and not on the runtime.
//! So what is public here is all that a compiler can know.
//!
//! Invariant: nothing public here leads to a [`Class`](crate::Class), a [`Method`](crate::Method), a thread or the VM,
//! not even as the type of a field or a result, since Rust lets anyone call the methods of a value that they cannot name.
//! A compiler that could read a class's state would make code that relies on something of which neither the transcript
//! nor the class hierarchy has heard, and a later run would install that code where it is wrong.
//!
//! | A compiler learns from | What keeps its code right |
//! |---|---|
//! | [`ClassRef`], [`MethodRef`], [`FieldRef`] | The fingerprints of the classes that saved code names |
//! | [`Environment`], for the optimiser | The transcript, and the assumptions that installing registers |
//! | [`Fact`], for the baseline compiler | Installing checks each again, and saved code is found by their hash |
//! | [`abi`], [`layout`], [`Settings`], routines | The cache's key: the build, the options and the processor |

mod answers;
mod baseline;
mod call_sites;
mod constants;
mod environment;
mod facts;
mod intrinsic;
mod loaded;
mod metadata;
mod optimized;
pub mod profile;
mod queries;
mod reasons;
pub(crate) mod routine;
mod special;
mod vectors;

pub use baseline::*;
pub use environment::*;
pub use facts::Fact;
pub use grimsey_bytecode::MemoryOrder;
pub use intrinsic::{Access, Intrinsic, ThreadSlot};
pub use metadata::*;
pub use optimized::*;
pub(crate) use queries::Queries;
pub use reasons::{Reason, Reasons};
pub use routine::{Outcome, Routine, RoutineFn, RoutineId, Writes};
pub use special::{Inlining, LOWEST_SHARED_BOX, Special, catches};
pub use vectors::{VECTOR_SIZE, VectorMethod, VectorShape, VectorSort};

pub use crate::arch::abi;
pub use crate::exec::Service;
pub use crate::tiering::Mark;
pub use crate::{Dispatch, MemberName, layout};

pub struct Compilers {
    pub baseline: Box<dyn Compiler>,
    pub optimizer: Box<dyn Optimizer>,
}
