//! Boots OpenJDK 17's class library, and stands where `libjvm.so` stood.
//!
//! The JDK's own native libraries do the I/O, through JNI. Native methods that would only pass a call on to a `JVM_*`
//! function are implemented here directly, which saves two transitions a call.
//!
//! Internal to grimsey: this API changes without notice.

#[macro_use]
mod binding;
mod allocator;
mod android;
mod assertions;
mod boot;
mod boot_path;
mod boot_state;
mod bundles;
mod bus_error;
mod class_finder;
mod class_store;
mod code_source;
pub mod container;
pub mod crash;
mod dex_loaders;
mod dex_path;
mod errand;
pub mod host;
mod invoke;
mod jar_entries;
mod jar_path;
mod jni;
mod launch;
mod library;
mod loading;
mod main_class;
mod mapping;
mod metaspace;
mod natives;
mod on_error;
mod platform_text;
mod properties;
mod reflect;
mod routines;
mod stand_in;
mod support;
mod thread_dump;
mod threads;
mod timeout;

/// What an interface for native tools builds on.
pub mod tooling {
    pub use crate::container::processors;
    pub use crate::jni::env::{Text, running};
    pub use crate::jni::invocation::{JAVA_VM, JavaVm, OTHER_INTERFACE, call_out, current_env};
    pub use crate::jni::libjvm::{AGENT_LIBRARIES, open as open_library};
    pub use crate::launch::PRELUDE;
    pub use crate::natives::system::monotonic_nanos;
    pub use crate::properties::as_text as properties;
    pub use crate::reflect::class_modifiers;
    pub use crate::threads::{
        CLASS as THREAD, attach_current, exit_current, is_daemon, live, start_with, state_of, system_group,
    };

    pub fn launched() -> &'static crate::Launch {
        &crate::library::jdk().launch
    }
}

pub use boot_state::BootStore;
pub use class_store::{ClassStore, take_classes_from};
pub use errand::Errand;
pub use grimsey_options::{Assertions, Behavior};
pub use grimsey_support::Set as Support;
pub use launch::{Launch, launch, start};
pub use mapping::Mapping;
pub use stand_in::AS_JAVA;
