//! The functions that a caller of `JNI_CreateJavaVM` wants called before the VM ends its process.

use std::sync::OnceLock;

/// Gets the exit status.
pub static EXIT_HOOK: OnceLock<extern "C" fn(i32)> = OnceLock::new();
pub static ABORT_HOOK: OnceLock<extern "C" fn()> = OnceLock::new();
