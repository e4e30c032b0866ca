//! JVMTI: loading native agents, their events, and their questions. Java agents run through the JDK's `libinstrument`, which is one.
//!
//! A `jvmtiEnv *` is the address of an [`Environment`](environment::Environment); the other ids are JNI's. C code is
//! trusted to pass pointers that are null or valid: the proofs in this crate rest on that.
//!
//! Internal to grimsey: this API changes without notice.

mod agent;
mod classes;
mod code;
mod environment;
mod error;
mod events;
mod ffi;
mod methods;
mod paths;
mod raw_monitor;
mod system;
mod table;
mod thread_groups;
mod threads;
mod transform;

pub use agent::{Agent, Agents, Jvmti};
