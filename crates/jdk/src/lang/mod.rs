//! What `java.lang` expects of a VM: native methods, reflection, method handles, threads and defining classes.

pub mod agents;
mod assertions;
pub(crate) mod foreign;
pub(crate) mod invoke;
pub mod loading;
mod metaspace;
pub(crate) mod natives;
pub(crate) mod process;
pub mod properties;
pub mod reflect;
pub mod services;
pub mod thread_dump;
pub mod threads;
pub mod virtual_threads;

pub use natives::signal::ignore as ignore_signal;
