//! The function table of a `jvmtiEnv`.

use std::sync::LazyLock;

use grimsey_runtime::Handle;

use crate::error::{Error, Status};
use crate::{
    capabilities, classes, code, environment, execution, frames, heap, methods, monitors, paths, raw_monitor,
    suspension, system, tags, thread_groups, threads, transform,
};

pub const LENGTH: usize = 156;

/// `SetHeapSamplingInterval`, which needs a capability that no agent can get here.
const UNATTAINABLE: usize = 156;

extern "C" fn lacks_capability() -> Status {
    Err(Error::MUST_POSSESS_CAPABILITY)
}

extern "C" fn is_not_implemented() -> Status {
    Err(Error::NOT_AVAILABLE)
}

/// Each by its number in the specification, which counts from one.
macro_rules! numbered {
    ($table:ident; $($number:literal $function:expr,)*) => {
        $($table[$number - 1] = $function as *const () as usize;)*
    };
}

pub static FUNCTIONS: LazyLock<[usize; LENGTH]> = LazyLock::new(|| {
    let mut table = [is_not_implemented as *const () as usize; LENGTH];
    table[UNATTAINABLE - 1] = lacks_capability as *const () as usize;
    numbered! { table;
        2 environment::set_event_notification_mode, 4 threads::get_all, 9 threads::get_info, 12 threads::run_agent_thread,
        13 thread_groups::get_top, 14 thread_groups::get_info, 15 thread_groups::get_children,
        16 threads::get_frame_count, 17 threads::get_state, 18 threads::get_current, 19 threads::get_frame_location,
        31 raw_monitor::create, 32 raw_monitor::destroy, 33 raw_monitor::enter, 34 raw_monitor::exit,
        35 raw_monitor::wait, 36 raw_monitor::notify::<false>, 37 raw_monitor::notify::<true>,
        45 classes::is_modifiable, 46 system::allocate, 47 system::deallocate, 48 classes::get_signature,
        49 classes::get_status, 50 classes::get_source_file_name, 51 classes::get_modifiers, 52 classes::get_methods,
        53 classes::get_fields, 54 classes::get_interfaces, 55 classes::is_interface, 56 classes::is_array,
        57 classes::get_loader, 58 classes::get_object_hash, 60 classes::get_field_name, 61 classes::get_field_class,
        62 classes::get_field_modifiers, 63 classes::is_field_synthetic,
        64 methods::get_name, 65 methods::get_declaring_class, 66 methods::get_modifiers, 69 methods::get_arguments_size,
        70 methods::get_line_number_table, 71 methods::get_location, 76 methods::is_native, 77 methods::is_synthetic,
        78 classes::get_loaded, 88 system::get_version, 89 capabilities::get, 91 methods::is_obsolete,
        100 threads::get_all_stack_traces, 101 threads::get_stack_traces, 102 environment::get_thread_storage,
        103 environment::set_thread_storage, 104 threads::get_stack_trace, 108 system::collect,
        122 environment::set_event_callbacks, 123 code::generate_events, 124 system::get_extensions,
        125 system::get_extensions, 127 environment::dispose, 128 system::get_error_name, 129 system::get_location_format,
        130 system::get_property_keys, 131 system::get_property, 133 environment::get_phase, 135 threads::get_own_cpu_time,
        137 threads::get_cpu_time, 139 system::get_time, 140 capabilities::get_potential,
        142 capabilities::add, 143 capabilities::relinquish, 144 system::get_processors,
        79 classes::get_of_loader, 145 classes::get_version, 134 system::get_timer_info::<{ system::CPU_TIMER }>,
        136 system::get_timer_info::<{ system::CPU_TIMER }>, 138 system::get_timer_info::<{ system::ELAPSED_TIMER }>,
        147 environment::get_storage, 148 environment::set_storage, 154 classes::get_object_size,
        40 paths::get_named_module, 149 paths::add_to_boot_path, 151 paths::add_to_class_path,
        73 environment::set_native_prefix, 74 environment::set_native_prefixes,
        87 transform::redefine_classes, 152 transform::retransform_classes,
        3 paths::get_modules, 90 classes::get_debug_extension, 146 classes::get_constant_pool,
        68 methods::get_slot_count, 72 methods::get_variables, 75 methods::get_bytecodes,
        5 suspension::set_one::<true>, 6 suspension::set_one::<false>, 92 suspension::set_list::<true>,
        93 suspension::set_list::<false>, 118 suspension::set_virtual::<true>, 119 suspension::set_virtual::<false>,
        7 suspension::stop, 8 suspension::interrupt,
        10 monitors::get_owned, 11 monitors::get_contended, 59 monitors::get_usage, 153 monitors::get_owned_with_depths,
        38 execution::set_breakpoint::<true>, 39 execution::set_breakpoint::<false>,
        41 execution::set_watch::<false, true>, 42 execution::set_watch::<false, false>,
        43 execution::set_watch::<true, true>, 44 execution::set_watch::<true, false>,
        21 frames::get_local::<Handle>, 22 frames::get_local::<i32>, 23 frames::get_local::<i64>,
        24 frames::get_local::<f32>, 25 frames::get_local::<f64>, 155 frames::get_receiver,
        26 frames::set_local::<Handle>, 27 frames::set_local::<i32>, 28 frames::set_local::<i64>,
        29 frames::set_local::<f32>, 30 frames::set_local::<f64>,
        20 frames::notify_pop, 67 frames::clear_pops, 80 frames::pop,
        81 frames::force_return::<Handle>, 82 frames::force_return::<i32>, 83 frames::force_return::<i64>,
        84 frames::force_return::<f32>, 85 frames::force_return::<f64>, 86 frames::force_void_return,
        106 tags::get, 107 tags::set, 114 tags::get_objects, 115 heap::follow, 116 heap::iterate,
    }
    table
});
