//! Core reflection.

mod array;
pub mod boxing;
mod caller;
mod class;
mod constant_pool;
mod invocation;
mod members;
mod nesting;
mod stack_walker;

pub use class::modifiers as class_modifiers;
use grimsey_runtime::{Class, Handle, Implementation, Method, Result, Thread};
pub use members::{
    FIELD_MODIFIERS, METHOD_MODIFIERS, field_object, field_of, is_trusted_final, method_object, method_of,
};

/// The code of a native method of the boot class `class`, if it belongs to reflection.
pub fn implement(class: &str, name: &'static str, _: &'static Method) -> Option<Implementation> {
    match class {
        "java/lang/Class" => class::implement(name).or_else(|| nesting::implement(name)),
        "java/lang/reflect/Array" => array::implement(name),
        "java/lang/reflect/Executable" => members::implement_executable(name),
        "java/lang/reflect/Field" => members::implement_field(name),
        "jdk/internal/reflect/NativeMethodAccessorImpl" | "jdk/internal/reflect/NativeConstructorAccessorImpl" => {
            invocation::implement(name)
        }
        "jdk/internal/reflect/ConstantPool" => Some(constant_pool::implement(name)),
        "jdk/internal/reflect/Reflection" => caller::implement(name),
        "java/lang/StackStreamFactory" | stack_walker::WALKER | "java/lang/StackTraceElement" => {
            stack_walker::implement(name)
        }
        _ => None,
    }
}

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
