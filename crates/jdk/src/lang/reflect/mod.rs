//! Core reflection.

pub(crate) mod accessors;
pub(crate) mod array;
pub mod boxing;
pub(crate) mod caller;
pub(crate) mod class;
pub(crate) mod constant_pool;
pub(crate) mod invocation;
pub(crate) mod members;
pub(crate) mod nesting;
pub(crate) mod proxies;
pub(crate) mod stack_walker;

pub use class::{modifiers as class_modifiers, superclass};
use grimsey_runtime::{Class, Handle, Result, Thread};
pub use members::{FIELD_MODIFIERS, METHOD_MODIFIERS, field_object, field_of, method_object, method_of};

pub fn class_array(t: &mut Thread, classes: &[&'static Class]) -> Result<Handle> {
    let element = grimsey_runtime::known::CLASS.get(t)?;
    t.new_array_from(element, classes, |_, class| Ok(class.handle()))
}

fn string_or_null(t: &mut Thread, text: Option<&[u8]>) -> Result<Handle> {
    text.map_or(Ok(Handle::NULL), |text| t.intern_mutf8(text))
}

fn bytes_or_null(t: &mut Thread, bytes: Option<&[u8]>) -> Result<Handle> {
    bytes.map_or(Ok(Handle::NULL), |bytes| t.new_primitive_array(grimsey_bytecode::descriptor::Kind::Byte, bytes))
}
