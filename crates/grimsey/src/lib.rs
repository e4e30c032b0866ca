//! Calls methods of Android apps and JVM libraries from Rust, with no device and no `java` process.
//!
//! ```no_run
//! use grimsey::{Value, Vm};
//!
//! let vm = Vm::start("app.apk", &["--android", "-Xmx256m"])?;
//! let text = vm.method("com.example.Strings.decode").call(&["aGk=".into(), 7.into()])?;
//! assert_eq!(text, Value::from("hi"));
//! # Ok::<(), grimsey::Error>(())
//! ```
//!
//! The code runs with all the rights of your process. `grimsey call` is this API in a second, confined process.

#![cfg(feature = "runtime")]
#![deny(unsafe_code)]

mod embed;
/// For the `grimsey` command only: not part of the API.
#[doc(hidden)]
pub mod launch;
/// For the `grimsey` command only: not part of the API.
#[doc(hidden)]
#[expect(unsafe_code, reason = "it reads what C passes")]
pub mod libjvm;
/// For the `grimsey` command only: not part of the API.
#[doc(hidden)]
pub mod run;
mod steering;

#[doc(hidden)]
pub use embed::{Client, Remarks};
pub use embed::{Error, ErrorKind, Expression, Method, Value, Vm};
