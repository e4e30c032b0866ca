//! Boots OpenJDK 17's class library, and stands where `libjvm.so` stood.
//!
//! The JDK's own native libraries do the I/O, through JNI. Native methods that would only pass a call on to a `JVM_*`
//! function are implemented here directly, which saves two transitions a call.
//!
//! Internal to grimsey: this API changes without notice.

#[macro_use]
mod binding;
mod assertions;
mod boot;
mod dex_path;
mod invoke;
mod jni;
mod launch;
mod library;
mod loading;
mod natives;
mod properties;
mod reflect;
mod threads;

pub use assertions::Assertions;
pub use launch::{Launch, launch, start};
