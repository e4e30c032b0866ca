//! JNI: calls from Java to C, the function tables through which C calls back, and our `libjvm.so`.
//!
//! A `JNIEnv *` is the address of the thread's state, a `jobject` is a `Handle`, a `jmethodID` is the bits of a
//! `StableId`, and a `jfieldID` is the address of a `Field`. As on any VM, C code is trusted to keep JNI's rules: the
//! proofs in this crate rest on that.
//!
//! Internal to grimsey: this API changes without notice.

#[macro_use]
mod x86_64;

#[macro_use]
mod env;

mod functions;
mod interface;
mod libjvm;
mod libraries;
mod locals;
mod native_call;

pub use env::{Status, Text, c_slice, running, to_c};
pub use functions::binder::symbol_names;
pub use functions::invocation::{JAVA_VM, JavaVm, VERSIONS, call_out, current_env};
pub use functions::lifetime::{forget_vm, get_created_java_vms, give_to_host, has_vm};
pub use interface::{Jni, open_agent};
