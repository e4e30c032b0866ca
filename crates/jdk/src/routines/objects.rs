//! Questions about objects and classes, and making objects that fit the thread's TLAB.

use grimsey_runtime::known::{CLASS_ARRAY_CLASS, REFERENT};
use grimsey_runtime::layout::{self, HEADER_SIZE};
use grimsey_runtime::{Thread, copy};

use super::binding::{Nullable, Object, This, class_object};
use crate::lang::reflect::class;

pub fn hash_code(t: Thread, this: This) -> i32 {
    t.identity_hash(this.0)
}

pub fn has_instance(this: This, object: Option<Object>) -> bool {
    object.is_some_and(|object| is_instance(object, this.0))
}

pub fn is_assignable_from(this: This, other: Object) -> bool {
    other.as_class().is_subtype_of(this.0.as_class())
}

pub fn is_array(this: This) -> bool {
    this.0.as_class().component().is_some()
}

pub fn is_primitive(this: This) -> bool {
    this.0.as_class().is_primitive()
}

pub fn is_interface(this: This) -> bool {
    this.0.as_class().is_interface()
}

pub fn is_hidden(this: This) -> bool {
    this.0.as_class().is_hidden
}

/// Declines until the native method has been asked.
pub fn modifiers(this: This) -> Option<i32> {
    Some(!this.0.get::<i32>(layout::class::MODIFIERS)).filter(|&modifiers| modifiers >= 0)
}

pub fn access_flags(class: Object) -> i32 {
    class.as_class().flags.into()
}

pub fn refers_to(this: This, object: Option<Object>) -> bool {
    REFERENT.of(this.0) == object
}

pub fn array_length(array: Object) -> Option<i32> {
    array.is_array().then(|| array.length() as i32)
}

#[inline(always)]
pub fn is_instance(object: Object, class_object: Object) -> bool {
    is_subclass(object.class_object(), class_object)
}

/// Takes class objects, of which the first is not that of a primitive type.
#[inline(always)]
pub fn is_subclass(class: Object, other: Object) -> bool {
    match other.get::<u32>(layout::class::CHECK_OFFSET) {
        0 => class.as_class().is_subtype_of(other.as_class()),
        offset => class.get_ref(offset as usize) == Some(other),
    }
}

pub fn identity_hash(t: Thread, object: Option<Object>) -> i32 {
    object.map_or(0, |object| t.identity_hash(object))
}

pub fn superclass(t: Thread, This(this): This) -> Nullable {
    let class = this.as_class();
    let parent = class::superclass(class);
    Nullable(parent.map(|parent| class_object(&t, parent)))
}

pub fn clone(t: Thread, This(original): This) -> Option<Object> {
    if !original.is_array() && !original.class().is_cloneable() {
        return None;
    }
    let copy = t.new_like_in_tlab(original)?;
    let [from, to] = [original, copy].map(|object| (object.address() + HEADER_SIZE) as *mut u8);
    // SAFETY: two objects of the same size. The copy is young, so it needs no marks.
    unsafe { copy::memory(from, to, original.size() - HEADER_SIZE) };
    Some(copy)
}

pub fn new_array(t: Thread, component: Object, length: i32) -> Option<Object> {
    t.new_array_in_tlab(CLASS_ARRAY_CLASS.of(component)?, length.try_into().ok()?)
}
