//! The lowest layer: the state of the JDK, what it is plugged into, and how Rust code is bound to a method.

mod boot_path;
pub mod clock;
pub mod container;
pub mod image;
mod interfaces;
mod native;
pub mod platform_text;
pub mod processor;
mod row;
pub(crate) mod signature;
mod state;
mod stores;
mod table;

pub use interfaces::{Application, ClassFile, Host, NativeInterface, Seam, Tools, Transformed};
pub(crate) use native::function_of_type;
pub use native::{Function, Outcome, Parameter, Unused, around, implementation, unsupported};
pub use row::{Code, Constant, Entry, Row};
pub use state::{Config, Jdk, JdkVersion, jdk};
pub use stores::{BootStore, ClassStore};
pub use table::{Sizes, Storage, Table};
