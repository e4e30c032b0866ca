//! All that a compiler may know of the VM: the runtime's module `compiler`, and nothing else of the runtime.
//!
//! The compilers depend on this crate in place of the runtime, so they cannot rely on a fact that is not recorded.
//! Whether a class is initialised, for example, has to be asked of the [`Environment`], which notes its answer:
//!
//! ```
//! # use grimsey_compiler::{ClassRef, Environment};
//! fn needs_check(vm: &dyn Environment, class: ClassRef) -> bool {
//!     !class.is_interface() && !vm.is_initialized(class)
//! }
//! ```
//!
//! The class itself does not say:
//!
//! ```compile_fail,E0599
//! # use grimsey_compiler::{ClassRef, Environment};
//! fn needs_check(vm: &dyn Environment, class: ClassRef) -> bool {
//!     !class.is_interface() && !class.is_initialized()
//! }
//! ```
//!
//! Nor can a handle be turned into the runtime's own metadata:
//!
//! ```compile_fail,E0624
//! # use grimsey_compiler::{ClassRef, Environment};
//! fn needs_check(vm: &dyn Environment, class: ClassRef) -> bool {
//!     !class.is_interface() && !class.loaded().is_initialized()
//! }
//! ```
//!
//! Nor does the output, which holds that metadata, give it back:
//!
//! ```compile_fail,E0616
//! # use grimsey_compiler::{MethodRef, Place};
//! fn needs_check(method: MethodRef) -> bool {
//!     !Place::new(method, 0, None).version.method.class.is_initialized()
//! }
//! ```
//!
//! Internal to grimsey: this API changes without notice.

#![forbid(unsafe_code)]

pub use grimsey_runtime::compiler::*;
