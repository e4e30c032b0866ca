//! The native methods of `java.lang.foreign`. The runtime's module `foreign` does the work.

use grimsey_runtime::foreign::{Downcall, Storage, Upcall, UpcallHost};
use grimsey_runtime::{Handle, Implementation, KnownMethod, Obj, Result, Thread, errors};

use crate::bind::{JdkVersion, Unused, jdk, unsupported};
use crate::lang::threads;
use crate::release::common::invoke::TYPE_PARAMETERS;
use crate::release::jdk21::foreign::{
    CUSTOMIZE, ENTRY_POINT_STUB, STORAGE_INDEX, STORAGE_SORT, UPCALL_ARGUMENTS, UPCALL_RESULTS,
};

/// That of a process which has aborted, as HotSpot's does.
const FAILURE_STATUS: i32 = 128 + libc::SIGABRT;

static PRINT_TRACE: KnownMethod = KnownMethod::new("java/lang/Throwable", "printStackTrace", "()V");

/// The code of `linkToNative`, whose argument `last` is a `NativeEntryPoint`.
pub fn linker(t: &mut Thread, last: usize) -> Result<Implementation> {
    if jdk().version == JdkVersion::Jdk17 {
        return Ok(unsupported());
    }
    let offset = ENTRY_POINT_STUB.locate(t)?;
    Implementation::native_linker(t, last, offset)
}

/// The offset that follows an array has null for its place, and is left out.
fn storages(t: &mut Thread, array: Handle) -> Result<Vec<Storage>> {
    let decode = |storage: Obj| Storage::of(STORAGE_SORT.of(storage), STORAGE_INDEX.of(storage));
    let array = array.obj(t);
    let all: Option<_> = (0..array.length()).filter_map(|index| array.element(index)).map(decode).collect();
    all.ok_or_else(|| t.throw(errors::UNSUPPORTED_OPERATION, "grimsey implements only the platform's own C ABI"))
}

/// Zero says that there is no memory.
#[expect(clippy::too_many_arguments, reason = "the JDK declares them")]
pub fn make_downcall_stub(
    t: &mut Thread,
    method_type: Handle,
    _abi: Unused,
    arguments: Handle,
    results: Handle,
    _needs_return_buffer: bool,
    _captured_state: i32,
    needs_transition: bool,
) -> Result<i64> {
    let (places, results) = (storages(t, arguments)?, storages(t, results)?);
    let (types, arguments) = (TYPE_PARAMETERS.get(t, method_type).obj(t), arguments.obj(t));
    let placed = (0..arguments.length()).filter(|&index| arguments.element(index).is_some());
    let kinds = placed.filter_map(|index| types.element(index)?.as_class().kind());
    let call = Downcall { arguments: kinds.zip(places).collect(), results, is_critical: !needs_transition };
    Ok(call.stub().unwrap_or(0) as i64)
}

/// Zero says that there is no memory.
pub fn make_upcall_stub(
    t: &mut Thread,
    target: Handle,
    _abi: Unused,
    registers: Handle,
    _needs_return_buffer: bool,
    _return_buffer_size: i64,
) -> Result<i64> {
    let (arguments, results) = (UPCALL_ARGUMENTS.get(t, registers), UPCALL_RESULTS.get(t, registers));
    let (arguments, results) = (storages(t, arguments)?, storages(t, results)?);
    Ok(Upcall::make_stub(t, &Host, target, &arguments, &results).unwrap_or(0) as i64)
}

pub fn free_upcall_stub(t: &mut Thread, stub: i64) -> bool {
    Upcall::free_stub(t, stub as usize)
}

/// JDK 17 and 21 let this fail, which it never does here.
pub fn close_scope_17(t: &mut Thread, this: Unused, session: Handle, _error: Unused) -> bool {
    close_scope_21(t, this, session)
}

pub fn close_scope_21(t: &mut Thread, _: Unused, session: Handle) -> bool {
    t.wait_for_accesses(session);
    true
}

pub fn close_scope_25(t: &mut Thread, _: Unused, session: Handle, _error: Unused) {
    t.wait_for_accesses(session);
}

struct Host;

impl UpcallHost for Host {
    fn attach(&self) -> Thread {
        thread_local! {
            static ATTACHMENT: Attachment = const { Attachment };
        }
        let Some(t) = threads::attach_current(None, Handle::NULL, true) else {
            eprintln!("grimsey: an upcall's thread cannot join the VM");
            jdk().config.host.exit(FAILURE_STATUS);
        };
        // This fails in a thread's last destructors. It then stays attached, which a daemon may.
        let _ = ATTACHMENT.try_with(|_| ());
        t
    }

    fn customize(&self, t: &mut Thread, handle: Handle) -> Result<()> {
        CUSTOMIZE.call(t, &[handle.into()]).map(drop)
    }

    fn fail(&self, t: &mut Thread, reason: &str) -> ! {
        let exception = t.take_exception();
        if !exception.is_null() {
            let _ = PRINT_TRACE.call(t, &[exception.into()]);
        }
        eprintln!("grimsey: {reason}, so the program cannot go on");
        t.enter_native();
        jdk().config.host.exit(FAILURE_STATUS)
    }
}

/// Takes a thread that an upcall has attached out of the VM when it ends.
struct Attachment;

impl Drop for Attachment {
    fn drop(&mut self) {
        // JNI may have detached it already.
        let Some(state) = Thread::current_state() else { return };
        // SAFETY: any other `Thread` for it is in a call that never returns.
        let mut t = unsafe { Thread::from_state(state) };
        // With frames, it is ending the whole process.
        if !t.has_java_frames() {
            t.leave_native();
            threads::exit_current(t);
        }
    }
}
