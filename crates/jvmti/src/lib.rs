//! JVMTI: loading native agents, their events, and their questions. Java agents and debuggers work through the JDK's
//! `libinstrument` and `libjdwp`, which are such agents.
//!
//! A `jvmtiEnv *` is the address of an [`Environment`](environment::Environment); the other ids are JNI's. C code is
//! trusted to pass pointers that are null or valid: the proofs in this crate rest on that.
//!
//! Internal to grimsey: this API changes without notice.

mod agent;
mod capabilities;
mod classes;
mod code;
mod environment;
mod error;
mod events;
mod execution;
mod ffi;
mod frames;
mod heap;
mod methods;
mod monitors;
mod paths;
mod raw_monitor;
mod suspension;
mod system;
mod table;
mod tags;
mod thread_groups;
mod threads;
mod transform;

pub use agent::{Agent, Agents, Jvmti};
