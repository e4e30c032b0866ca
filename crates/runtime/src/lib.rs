//! The virtual machine: loaders, linking, threads, monitors, stack walks, the interpreter, inline caches and the code
//! cache. The class library, the compilers and tools plug in through [`Hooks`].
//!
//! Whatever can collect takes `&mut Thread`. An [`Obj`] borrows the thread, so the compiler refuses to keep one across
//! such a call; a [`Handle`] can be kept until its scope ends.
//!
//! Internal to grimsey: this API changes without notice.

#[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
compile_error!("grimsey's runtime supports only x86-64 Linux; --no-default-features builds the profile commands alone");

mod arch;
mod class;
pub mod code;
pub mod compiler;
mod continuation;
pub mod debug;
pub mod events;
mod exec;
pub mod foreign;
pub mod gc;
pub mod known;

mod hooks;
mod library;
pub mod limits;
mod link;
mod mortal;
mod object;
pub mod saved;
mod source_names;
mod stats;
pub mod sync;
mod thread;
pub mod tiering;
mod vm;

pub use arch::stubs::extent as stub_addresses;
pub use class::schema::Mismatch;
pub use class::{Class, Definition, Field, Form, Loader, MetadataGuard, Method, MethodId, StableId, Version, redefine};
pub use continuation::{Blocking, Continuations, Pinned, Switch};
pub use exec::{Activation, Arguments, Backtrace, CallStack, Location, Result, Thrown, errors};
pub use hooks::Hooks;
pub use known::{
    ClassFields, Effect, KnownClass, KnownField, KnownMethod, Release, SpecialFields, SpecialMethod, ThreadField,
};
pub use library::{Implementation, Library};
pub use link::{Call, Dispatch, constant_value, resolve_method};
pub use object::{Global, Handle, Obj, Primitive, Value, copy, layout, text};
pub use source_names::{MemberName, SourceNames, SourcePosition};
pub use stats::Stats;
pub use thread::{STRETCH, Status, TIMES_STALLS, Thread, ThreadState, sampling};
pub use vm::{Options, Tier, Vm, vm};

/// A name in modified UTF-8 that lives as long as its class.
pub type Name = &'static [u8];

/// For what is never freed. What belongs to a class goes to [`Loader::keep`].
fn immortal<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// Prints a line of `-verbose` output. A closed stdout must not end the program.
fn log(topic: &str, message: std::fmt::Arguments) {
    let _ = std::io::Write::write_fmt(&mut std::io::stdout(), format_args!("[info][{topic}] {message}\n"));
}
