//! The native methods of `java.base` and `java.management` that belong to the VM.

pub mod array_copy;
pub mod class_loader;
pub mod management;
pub mod math;
pub mod memory;
pub mod module;
pub mod object;
pub mod security;
pub mod signal;
mod sine;
pub mod stack_trace;
pub mod system;
pub mod thread;
pub mod thread_bean;
pub mod thread_snapshot;
pub mod unsafe_access;
pub mod unsafe_objects;
