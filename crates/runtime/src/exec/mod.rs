//! Running Java code: calls, frames, the interpreter and exceptions.
//!
//! All tiers share the native stack and one calling convention, described in [`crate::compiler::abi`]. Rust calls Java
//! through an entry frame, at which a Java exception becomes an `Err`: it never unwinds a Rust or C frame.

mod activations;
mod arithmetic;
mod backtrace;
mod call;
mod critical;
mod deoptimize;
pub mod errors;
mod frame;
mod interpreter;
mod linkers;
mod null_pointer;
mod operations;
pub(crate) mod sample;
mod self_verify;
mod services;
pub(crate) mod stepper;
mod throw;
pub(crate) mod transitions;
pub(crate) mod unwind;
mod walk;

pub use activations::{Activation, CallStack, Location};
pub use backtrace::Backtrace;
pub use call::Arguments;
pub(crate) use frame::Frame;
pub use services::Service;
pub use throw::{Result, Thrown};
pub(crate) use unwind::Resume;
pub(crate) use walk::{Anchor, JavaFrame, PlainFrame, frames, running_code, stack_charge, visit_frame, visit_frames};
