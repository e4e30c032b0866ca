//! Java objects, as Rust code sees them.

mod allocation;
mod array;
pub mod copy;
mod handle;
pub mod layout;
mod obj;
mod string;
pub mod text;
mod value;

pub(crate) use handle::HandleStack;
pub use handle::{Global, Handle};
pub use obj::{Obj, Primitive};
pub(crate) use string::InternTable;
pub use value::Value;
