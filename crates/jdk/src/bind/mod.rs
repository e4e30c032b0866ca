//! The lowest layer: the state of the JDK, what it is plugged into, and how Rust code is bound to a method.

#[macro_use]
mod native;

mod boot_path;
pub mod clock;
pub mod container;
pub mod image;
mod interfaces;
pub mod platform_text;
mod state;
mod stores;

pub use interfaces::{Application, Host, NativeInterface, Seam};
pub use native::{Argument, around, nothing, unsupported};
pub use state::{Config, Jdk, jdk};
pub use stores::{BootStore, ClassStore};
