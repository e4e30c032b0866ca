//! Boots OpenJDK's class library, and gives it the VM that it expects.
//!
//! The JDK's own native libraries do the I/O, through JNI. Native methods that would only pass a call on to a `JVM_*`
//! function are implemented here directly, which saves two transitions a call.
//!
//! The crate has layers, each of which imports only those before it: [`bind`], [`release`], [`lang`], `routines`,
//! [`boot`]. JNI, the class path and the process are other crates' business, and plug in through [`bind::Config`].
//!
//! Internal to grimsey: this API changes without notice.

pub mod bind;

#[macro_use]
pub mod release;

pub mod lang;

mod routines;

pub mod boot;
