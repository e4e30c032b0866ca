//! The functions of `libjvm.so` that the JDK's remaining C code calls.

use std::ffi::{c_char, c_int, c_void};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use grimsey_jdk::bind::{clock, container};
use grimsey_runtime::{Handle, Thread, errors};
use parking_lot::RawMutex;
use parking_lot::lock_api::RawMutex as _;

use crate::env::{Text, enter};
use crate::functions::{invocation, lifetime};
use crate::x86_64::VaList;

unsafe extern "C" {
    fn vsnprintf(buffer: *mut c_char, size: usize, format: Text, arguments: *mut VaList) -> c_int;
    fn vfprintf(file: *mut libc::FILE, format: Text, arguments: *mut VaList) -> c_int;
    fn vprintf(format: Text, arguments: *mut VaList) -> c_int;
}

pub fn exports() -> [(&'static str, usize); 27] {
    [
        ("JNI_CreateJavaVM", address!(lifetime::create_java_vm)),
        ("JNI_GetCreatedJavaVMs", address!(lifetime::get_created_java_vms)),
        ("JVM_ActiveProcessorCount", address!(container::processors)),
        ("JVM_CurrentTimeMillis", address!(clock::wall_millis)),
        ("JVM_FindLibraryEntry", address!(libc::dlsym)),
        ("JVM_GetManagement", address!(management_interface)),
        ("JVM_GetTemporaryDirectory", address!(temporary_directory)),
        ("JVM_IsContainerized", address!(container::has_limits)),
        ("JVM_IsForeignLinkerSupported", address!(yes)),
        ("JVM_IsStaticallyLinked", address!(no)),
        ("JVM_IsSupportedJNIVersion", address!(invocation::is_supported_version)),
        ("JVM_IsUseContainerSupport", address!(container::is_heeded)),
        ("JVM_LoadLibrary", address!(load_library)),
        ("JVM_NanoTime", address!(clock::monotonic_nanos)),
        ("JVM_NativePath", address!(native_path)),
        ("JVM_PrintWarningAtDynamicAgentLoad", address!(warns_of_late_agents)),
        ("JVM_RawMonitorCreate", address!(create_raw_monitor)),
        ("JVM_RawMonitorDestroy", address!(destroy_raw_monitor)),
        ("JVM_RawMonitorEnter", address!(enter_raw_monitor)),
        ("JVM_RawMonitorExit", address!(exit_raw_monitor)),
        ("JVM_SupportsCX8", address!(yes)),
        ("JVM_UnloadLibrary", address!(libc::dlclose)),
        ("jio_fprintf", address!(jio_fprintf)),
        ("jio_printf", address!(jio_printf)),
        ("jio_snprintf", address!(jio_snprintf)),
        ("jio_vfprintf", address!(vfprintf)),
        ("jio_vsnprintf", address!(jio_vsnprintf)),
    ]
}

/// For functions that get no `JNIEnv`. A thread that is not attached can only be told on standard error.
pub fn throw_in_caller(class: &str, message: &str) {
    match invocation::current_env() {
        Some(env) => enter(env, |t| Err(t.throw(class, message))),
        None => eprintln!("{message}"),
    }
}

/// The management libraries ask this table for its version as they load. What is implemented of them is bound by name.
extern "C" fn management_interface(version: i32) -> *const usize {
    const GET_VERSION: usize = 2;
    static VERSION: AtomicI32 = AtomicI32::new(0);
    static TABLE: LazyLock<[usize; 64]> = LazyLock::new(|| {
        std::array::from_fn(|index| if index == GET_VERSION { address!(get_version) } else { address!(refuse) })
    });
    extern "C" fn get_version() -> i32 {
        VERSION.load(Relaxed)
    }
    extern "C" fn refuse(env: Thread) -> Handle {
        enter(env, |t| {
            let method = t.activations().next().map(|frame| frame.method.describe()).unwrap_or_default();
            Err(t.throw(errors::UNSUPPORTED_OPERATION, format!("grimsey does not implement {method}")))
        })
    }
    VERSION.store(version, Relaxed);
    TABLE.as_ptr()
}

extern "C" fn warns_of_late_agents() -> bool {
    !grimsey_jdk::bind::jdk().config.behavior.flags.has("EnableDynamicAgentLoading")
}

extern "C" fn yes() -> bool {
    true
}

extern "C" fn no() -> bool {
    false
}

extern "C" fn temporary_directory(env: Thread) -> Handle {
    enter(env, |t| t.new_string("/tmp"))
}

extern "C" fn native_path(path: *mut c_char) -> *mut c_char {
    path
}

extern "C" fn load_library(path: Text, throws: u8) -> *mut c_void {
    super::open(path.bytes(), libc::RTLD_LOCAL).unwrap_or_else(|cause| {
        if throws != 0 {
            throw_in_caller(errors::UNSATISFIED_LINK, &format!("{}: {cause}", String::from_utf8_lossy(path.bytes())));
        }
        std::ptr::null_mut()
    })
}

extern "C" fn create_raw_monitor() -> Box<RawMutex> {
    Box::new(RawMutex::INIT)
}

extern "C" fn destroy_raw_monitor(_: Option<Box<RawMutex>>) {}

extern "C" fn enter_raw_monitor(monitor: &RawMutex) -> i32 {
    monitor.lock();
    0
}

unsafe extern "C" fn exit_raw_monitor(monitor: &RawMutex) {
    // SAFETY: the caller has entered it.
    unsafe { monitor.unlock() }
}

/// Unlike `vsnprintf`, it returns -1 if the text was cut short.
unsafe extern "C" fn jio_vsnprintf(buffer: *mut c_char, size: isize, format: Text, arguments: *mut VaList) -> c_int {
    if size <= 0 {
        return -1;
    }
    // SAFETY: the caller's contract is that of `vsnprintf`.
    let length = unsafe { vsnprintf(buffer, size as usize, format, arguments) };
    if length as isize >= size { -1 } else { length }
}

variadic!(jio_printf, 1, vprintf);
variadic!(jio_fprintf, 2, vfprintf);
variadic!(jio_snprintf, 3, jio_vsnprintf);
