//! JNI: calls from Java to C, the function tables through which C calls back, and the stand-in for `libjvm.so`.
//!
//! A `JNIEnv *` is the address of the thread's state, a `jobject` is a `Handle`, a `jmethodID` is the bits of a
//! `MethodId`, and a `jfieldID` is the address of a `Field`. As on any VM, C code is trusted to keep JNI's rules: the
//! proofs in this module rest on that.

#[macro_use]
pub mod env;
mod arrays;
mod binder;
mod borrowed_exports;
mod calls;
mod classes;
mod elf;
mod exceptions;
mod fields;
pub mod invocation;
pub mod libjvm;
mod native_call;
mod references;
mod services;
mod strings;
mod table;
mod x86_64;

pub use libjvm::start;
pub use native_call::implementation;
