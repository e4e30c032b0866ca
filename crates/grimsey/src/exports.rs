//! What makes the executable a `libjvm.so`.
//!
//! It is linked as a shared library that also has an entry point and an interpreter, as the C library is. A second file
//! would double the build, and `cargo install` would leave it behind. An ordinary executable cannot be loaded in its place,
//! since its thread-local variables are at fixed offsets, where the host has its own. For the same reason, the linker
//! refuses such a variable in this crate, and LTO across crates.

use std::mem::MaybeUninit;

use grimsey::libjvm::{self, InitArguments};
use grimsey_jni::{JavaVm, Status};
use grimsey_runtime::Thread;

#[cfg(target_arch = "x86_64")]
#[used]
#[unsafe(link_section = ".interp")]
static INTERPRETER: [u8; 28] = *b"/lib64/ld-linux-x86-64.so.2\0";

#[unsafe(no_mangle)]
extern "C" fn JNI_CreateJavaVM(
    vm: &mut MaybeUninit<Option<&JavaVm>>,
    env: &mut MaybeUninit<Option<Thread>>,
    arguments: &InitArguments,
) -> Status {
    let created = libjvm::create(arguments);
    vm.write(created.is_ok().then(|| &*grimsey_jni::JAVA_VM));
    env.write(created.ok().and_then(|()| grimsey_jni::current_env()));
    created.err().unwrap_or(Status::OK)
}

#[unsafe(no_mangle)]
extern "C" fn JNI_GetCreatedJavaVMs(
    vms: Option<&mut MaybeUninit<&JavaVm>>,
    room: i32,
    count: Option<&mut MaybeUninit<i32>>,
) -> Status {
    grimsey_jni::get_created_java_vms(vms, room, count)
}

#[unsafe(no_mangle)]
extern "C" fn JNI_GetDefaultJavaVMInitArgs(arguments: &InitArguments) -> Status {
    if arguments.has_known_version() { Status::OK } else { Status::ERROR }
}
