//! Questions about objects and classes, and making objects that fit the thread's buffer.

use grimsey_runtime::compiler::Routine;
use grimsey_runtime::compiler::Writes::{Anything, Nothing};
use grimsey_runtime::known::{CLASS_ARRAY_CLASS, CLASS_MODIFIERS, REFERENT};
use grimsey_runtime::layout::{self, HEADER_SIZE};
use grimsey_runtime::{Thread, copy};

use super::binding::{Nullable, Object, This, class_object, routine};

const OBJECT: &str = "java/lang/Object";
const CLASS: &str = "java/lang/Class";
const ARRAY: &str = "java/lang/reflect/Array";

pub fn routines() -> Vec<Routine> {
    let refers_to = |this: This, object: Option<Object>| REFERENT.of(this.0) == object;
    vec![
        routine(OBJECT, "hashCode", "()I", Nothing, |t: Thread, this: This| t.identity_hash(this.0)),
        routine("java/lang/System", "identityHashCode", "(Ljava/lang/Object;)I", Nothing, identity_hash),
        routine(OBJECT, "clone", "()Ljava/lang/Object;", Anything, clone),
        routine(CLASS, "isInstance", "(Ljava/lang/Object;)Z", Nothing, |this: This, object: Option<Object>| {
            object.is_some_and(|object| is_instance(object, this.0))
        }),
        routine(CLASS, "isAssignableFrom", "(Ljava/lang/Class;)Z", Nothing, |this: This, other: Object| {
            other.as_class().is_subtype_of(this.0.as_class())
        }),
        routine(CLASS, "isArray", "()Z", Nothing, |this: This| this.0.as_class().component().is_some()),
        routine(CLASS, "isPrimitive", "()Z", Nothing, |this: This| this.0.as_class().is_primitive()),
        routine(CLASS, "isInterface", "()Z", Nothing, |this: This| this.0.as_class().is_interface()),
        routine(CLASS, "isHidden", "()Z", Nothing, |this: This| this.0.as_class().is_hidden),
        routine(CLASS, "getSuperclass", "()Ljava/lang/Class;", Nothing, superclass),
        routine(CLASS, "getModifiers", "()I", Nothing, |this: This| {
            Some(!CLASS_MODIFIERS.of(this.0)).filter(|&modifiers| modifiers >= 0)
        }),
        routine(
            "jdk/internal/reflect/Reflection",
            "getClassAccessFlags",
            "(Ljava/lang/Class;)I",
            Nothing,
            |class: Object| i32::from(class.as_class().flags),
        ),
        routine("java/lang/ref/Reference", "refersTo0", "(Ljava/lang/Object;)Z", Nothing, refers_to),
        routine("java/lang/ref/PhantomReference", "refersTo0", "(Ljava/lang/Object;)Z", Nothing, refers_to),
        routine(ARRAY, "getLength", "(Ljava/lang/Object;)I", Nothing, |array: Object| {
            array.is_array().then(|| array.length() as i32)
        }),
        routine(ARRAY, "newArray", "(Ljava/lang/Class;I)Ljava/lang/Object;", Anything, new_array),
    ]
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

fn identity_hash(t: Thread, object: Option<Object>) -> i32 {
    object.map_or(0, |object| t.identity_hash(object))
}

fn superclass(t: Thread, This(this): This) -> Nullable {
    let class = this.as_class();
    let parent = class.superclass.filter(|_| !class.is_interface());
    Nullable(parent.map(|parent| class_object(&t, parent)))
}

fn clone(t: Thread, This(original): This) -> Option<Object> {
    if !original.is_array() && !original.class().is_cloneable() {
        return None;
    }
    let copy = t.new_twin_in_tlab(original)?;
    let [from, to] = [original, copy].map(|object| (object.address() + HEADER_SIZE) as *mut u8);
    // SAFETY: two objects of the same size. The copy is young, so it needs no marks.
    unsafe { copy::memory(from, to, original.size() - HEADER_SIZE) };
    Some(copy)
}

fn new_array(t: Thread, component: Object, length: i32) -> Option<Object> {
    t.new_array_in_tlab(CLASS_ARRAY_CLASS.of(component)?, length.try_into().ok()?)
}
