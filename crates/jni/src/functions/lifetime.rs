//! Whether there is a VM, and its end at the wish of a program that has made it with `JNI_CreateJavaVM`.

use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use grimsey_jdk::bind::{Jdk, jdk};
use grimsey_jdk::lang::threads;
use grimsey_runtime::{Handle, Thread};

use super::invocation::{JAVA_VM, JavaVm, current_env};
use crate::env::Status;
use crate::locals;

/// Otherwise the VM belongs to grimsey's launcher, or somebody is destroying it.
static CAN_BE_DESTROYED: AtomicBool = AtomicBool::new(false);
static HAS_ENDED: AtomicBool = AtomicBool::new(false);

pub fn has_vm() -> bool {
    Jdk::get().is_some() && !HAS_ENDED.load(SeqCst)
}

/// For a VM that has failed to start. The process cannot have another.
pub fn forget_vm() {
    HAS_ENDED.store(true, SeqCst);
}

/// The main thread of a new VM returns to C, which may destroy the VM later.
pub fn give_to_host(mut t: Thread) {
    CAN_BE_DESTROYED.store(true, SeqCst);
    locals::open_native_frame(&t);
    t.enter_native();
}

pub extern "C" fn create_java_vm() -> Status {
    Status::VM_EXISTS
}

pub extern "C" fn get_created_java_vms(
    vms: Option<&mut MaybeUninit<&JavaVm>>,
    room: i32,
    count: Option<&mut MaybeUninit<i32>>,
) -> Status {
    let has_vm = has_vm();
    if let Some(first) = vms.filter(|_| has_vm && room > 0) {
        first.write(&JAVA_VM);
    }
    if let Some(count) = count {
        count.write(has_vm.into());
    }
    Status::OK
}

/// Its memory stays, since daemons may be in native code that uses it.
pub(super) extern "C" fn destroy() -> Status {
    if !CAN_BE_DESTROYED.load(SeqCst) {
        return Status::ERROR;
    }
    let attached = current_env().map(|mut t| {
        t.leave_native();
        t
    });
    let Some(mut t) = attached.or_else(|| threads::attach_current(Some("DestroyJavaVM"), Handle::NULL, true)) else {
        return Status::ERROR;
    };
    if t.activations().next().is_some() || !CAN_BE_DESTROYED.swap(false, SeqCst) {
        t.enter_native();
        return Status::ERROR;
    }
    locals::close_frames(0);
    threads::finish_current(&mut t);
    threads::shut_down(&mut t);
    t.stopped(|| jdk().config.host.finish());
    HAS_ENDED.store(true, SeqCst);
    // The host may now unload what the daemons would call.
    t.stop_the_world(|t, all| {
        for other in all.iter().filter(|other| !std::ptr::eq(**other, t.state())) {
            other.suspend();
        }
    });
    t.detach();
    Status::OK
}
