//! The `JavaVM`: finding a thread's `JNIEnv`, and attaching threads that C has started.

use std::mem::MaybeUninit;
use std::sync::LazyLock;

use grimsey_jdk::bind::jdk;
use grimsey_jdk::lang::threads;
use grimsey_jdk::release::release;
use grimsey_runtime::{Handle, Thread, text};

use super::lifetime::{destroy, has_vm};
use crate::env::{Status, Text};
use crate::locals;

/// Its one word points to its functions.
#[repr(transparent)]
pub struct JavaVm(Box<[usize; 8]>);

pub static JAVA_VM: LazyLock<JavaVm> = LazyLock::new(|| {
    let (attach, attach_daemon) = (address!(attach::<false>), address!(attach::<true>));
    JavaVm(Box::new([0, 0, 0, address!(destroy), attach, address!(detach), address!(get_env), attach_daemon]))
});

#[repr(C)]
struct AttachArguments {
    version: i32,
    name: Text,
    group: Handle,
}

/// The calling thread, if it is attached. Only C calls the functions that use this.
pub fn current_env() -> Option<Thread> {
    let state = Thread::current_state()?;
    state.jni_functions.set(super::table());
    // SAFETY: whichever `Thread` has called the C code waits for it to return.
    Some(unsafe { Thread::from_state(state) })
}

/// Calls C from a thread that is running, with a frame of local references of its own. What it throws is dropped.
pub fn call_out(t: &mut Thread, call: impl FnOnce(Option<Thread>)) {
    t.scope(|t| {
        let (earlier, depth) = (t.take_exception(), locals::open_native_frame(t));
        t.stopped(|| call(current_env()));
        locals::close_frames(depth);
        t.throw_object(earlier);
    });
}

pub extern "C" fn get_version() -> i32 {
    release().jni_version
}

/// Those of every release, oldest first.
pub const VERSIONS: [i32; 11] =
    [0x1_0001, 0x1_0002, 0x1_0004, 0x1_0006, 0x1_0008, 0x9_0000, 0xa_0000, 0x13_0000, 0x14_0000, 0x15_0000, 0x18_0000];

pub extern "C" fn is_supported_version(version: i32) -> bool {
    version <= release().jni_version && VERSIONS.contains(&version)
}

pub extern "C" fn get_java_vm(_: Thread, vm: &mut MaybeUninit<&JavaVm>) -> Status {
    vm.write(&JAVA_VM);
    Status::OK
}

extern "C" fn get_env(_: &JavaVm, env: &mut MaybeUninit<Option<Thread>>, version: i32) -> Status {
    if !is_supported_version(version)
        && let Some(other) = jdk().config.tools.environment(version)
    {
        // SAFETY: C gives room for one pointer, whichever interface it asks for.
        unsafe { env.as_mut_ptr().cast::<usize>().write(other) };
        return Status::OK;
    }
    let (found, status) = match current_env() {
        _ if !is_supported_version(version) => (None, Status::WRONG_VERSION),
        None => (None, Status::DETACHED),
        found => (found, Status::OK),
    };
    env.write(found);
    status
}

extern "C" fn attach<const IS_DAEMON: bool>(
    _: &JavaVm,
    env: &mut MaybeUninit<Option<Thread>>,
    arguments: Option<&AttachArguments>,
) -> Status {
    if Thread::current_state().is_none() && has_vm() {
        let arguments = arguments.filter(|arguments| is_supported_version(arguments.version));
        let name = arguments.and_then(|arguments| arguments.name.get()).map(text::display);
        let group = arguments.map_or(Handle::NULL, |arguments| arguments.group);
        if let Some(mut t) = threads::attach_current(name.as_deref(), group, IS_DAEMON) {
            locals::open_native_frame(&t);
            t.enter_native();
        }
    }
    if env.write(current_env()).is_some() { Status::OK } else { Status::ERROR }
}

extern "C" fn detach() -> Status {
    let Some(mut t) = current_env().filter(|_| has_vm()) else { return Status::OK };
    t.leave_native();
    if t.activations().next().is_some() {
        t.enter_native();
        return Status::ERROR;
    }
    locals::close_frames(0);
    threads::exit_current(t);
    Status::OK
}
