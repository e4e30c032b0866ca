//! The functions that C calls, and the table of a `JNIEnv`, in the order of `jni.h`.

mod arrays;
pub mod binder;
mod calls;
mod classes;
mod exceptions;
mod fields;
pub mod invocation;
pub mod lifetime;
mod references;
mod strings;

use std::sync::LazyLock;

use self::calls::Array;
use crate::x86_64::VaList;

const LENGTH: usize = 236;
const RESERVED: usize = 4;
const PRIMITIVE_TYPES: usize = 8;
const FIELD_TYPES: usize = PRIMITIVE_TYPES + 1;
/// With `void`.
const OTHER_RESULTS: usize = PRIMITIVE_TYPES + 1;

#[inline]
pub fn table() -> usize {
    static TABLE: LazyLock<Vec<usize>> = LazyLock::new(build);
    TABLE.as_ptr() as usize
}

/// Each row is the index of its first entry, its functions, and how many types they serve in turn.
macro_rules! rows {
    ($($index:literal: [$($function:expr),* $(,)?] $(* $times:ident)?;)*) => {{
        let mut table = vec![0; RESERVED];
        $(
            assert_eq!(table.len(), $index);
            table.extend([$(address!($function)),*] $(.repeat($times))?);
        )*
        assert_eq!(table.len(), LENGTH);
        table
    }};
}

fn build() -> Vec<usize> {
    rows! {
        4: [invocation::get_version, classes::define_class, classes::find_class];
        7: [classes::from_reflected_method, classes::from_reflected_field, classes::to_reflected_method];
        10: [classes::superclass, classes::is_assignable, classes::to_reflected_field];
        13: [exceptions::throw, exceptions::throw_new, exceptions::occurred, exceptions::describe, exceptions::clear];
        18: [exceptions::fatal_error, references::push_local_frame, references::pop_local_frame];
        21: [references::new_global::<false>, references::delete_global::<false>, references::delete_local];
        24: [references::is_same_object, references::new_local, references::ensure_local_capacity];
        27: [calls::allocate_object];
        28: [calls::new_object_variadic, calls::new_object::<&VaList>, calls::new_object::<Array>];
        31: [classes::object_class, classes::is_instance, calls::method_id::<false>];
        34: [calls::call_for_object, calls::call::<&VaList, true>, calls::call::<Array, true>];
        37: [calls::call_variadic, calls::call::<&VaList, false>, calls::call::<Array, false>] * OTHER_RESULTS;
        64: [calls::call_nonvirtual_for_object];
        65: [calls::call_nonvirtual::<&VaList, true>, calls::call_nonvirtual::<Array, true>];
        67: [
            calls::call_nonvirtual_variadic,
            calls::call_nonvirtual::<&VaList, false>,
            calls::call_nonvirtual::<Array, false>,
        ] * OTHER_RESULTS;
        94: [fields::field_id::<false>];
        95: [fields::get] * FIELD_TYPES;
        104: [fields::set] * FIELD_TYPES;
        113: [calls::method_id::<true>];
        114: [calls::call_for_object, calls::call::<&VaList, true>, calls::call::<Array, true>];
        117: [calls::call_variadic, calls::call::<&VaList, false>, calls::call::<Array, false>] * OTHER_RESULTS;
        144: [fields::field_id::<true>];
        145: [fields::get] * FIELD_TYPES;
        154: [fields::set] * FIELD_TYPES;
        163: [strings::new, strings::length, strings::chars, strings::release];
        167: [strings::new_utf, strings::utf_length, strings::utf_chars, strings::release];
        171: [arrays::length, arrays::new_of_objects, arrays::get_element, arrays::set_element];
        175: [arrays::new_primitive::<b'Z'>, arrays::new_primitive::<b'B'>, arrays::new_primitive::<b'C'>];
        178: [arrays::new_primitive::<b'S'>, arrays::new_primitive::<b'I'>, arrays::new_primitive::<b'J'>];
        181: [arrays::new_primitive::<b'F'>, arrays::new_primitive::<b'D'>];
        183: [arrays::get_elements] * PRIMITIVE_TYPES;
        191: [arrays::release_elements] * PRIMITIVE_TYPES;
        199: [arrays::get_region] * PRIMITIVE_TYPES;
        207: [arrays::set_region] * PRIMITIVE_TYPES;
        215: [binder::register_natives, binder::unregister_natives];
        217: [references::monitor_enter, references::monitor_exit, invocation::get_java_vm];
        220: [strings::get_region, strings::get_utf_region];
        222: [arrays::get_critical, arrays::release_critical, strings::chars, strings::release];
        226: [references::new_global::<true>, references::delete_global::<true>, exceptions::check];
        229: [arrays::new_direct_buffer, arrays::direct_buffer_address, arrays::direct_buffer_capacity];
        232: [references::reference_type, classes::module];
        234: [classes::is_virtual_thread, strings::utf_length_as_long];
    }
}
