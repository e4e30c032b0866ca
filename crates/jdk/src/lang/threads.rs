//! The life of a `java.lang.Thread`: its start, its end, and OS threads that join from outside.

use std::cell::Cell;
use std::sync::{OnceLock, mpsc};

use grimsey_runtime::known::THREAD_NAME;
use grimsey_runtime::sync::{Condvar, Mutex};
use grimsey_runtime::{
    Global, Handle, KnownClass, KnownMethod, Result, Status, Thread, ThreadState, errors, events, limits, vm,
};

use crate::release::common::launcher::SHUT_DOWN;
use crate::release::common::threads::{DISPATCH_UNCAUGHT, EXIT_THREAD, THREAD_STATE};
use crate::release::jdk21::{VIRTUAL_THREAD, virtual_threads};
use crate::release::release;

const THREAD: &str = "java/lang/Thread";
const NORMAL_PRIORITY: i32 = 5;

pub static CLASS: KnownClass = KnownClass::new(THREAD);
static NEW_NAMED: KnownMethod = KnownMethod::new(THREAD, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
static NEW_NUMBERED: KnownMethod = KnownMethod::new(THREAD, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V");
static RUN: KnownMethod = KnownMethod::new(THREAD, "run", "()V");

/// The system group and the main group.
static GROUPS: OnceLock<(Global, Global)> = OnceLock::new();
/// The live threads that are not daemons.
static USER_THREADS: Mutex<usize> = Mutex::new(0);
static USER_THREAD_ENDED: Condvar = Condvar::new();

pub static CENSUS: Mutex<Census> = Mutex::new(Census { started: 0, live: 0, peak: 0 });

thread_local! {
    static IS_STARTED_HERE: Cell<bool> = const { Cell::new(false) };
}

pub struct Census {
    pub started: i64,
    live: i32,
    pub peak: i32,
}

impl Census {
    pub fn reset_peak(&mut self) {
        self.peak = self.live;
    }

    fn add_thread(&mut self) {
        *self = Census { started: self.started + 1, live: self.live + 1, peak: self.peak.max(self.live + 1) };
    }
}

/// `None` unless the thread is alive.
pub fn state_of(t: &Thread, thread: Handle) -> Option<&'static ThreadState> {
    // SAFETY: the field is zero or was set by `bind`, and states are never freed.
    unsafe { (THREAD_STATE.get(t, thread) as *const ThreadState).as_ref() }
}

pub fn live(t: &Thread) -> Vec<Handle> {
    Thread::all()
        .into_iter()
        .map(|state| t.handle(state.java_thread().get(t)))
        // One that has just been joined may still have its object.
        .filter(|&thread| !thread.is_null() && state_of(t, thread).is_some())
        .collect()
}

pub fn is_daemon(t: &Thread, thread: Handle) -> bool {
    release().threads.daemon.get(t, thread) != 0
}

/// False for null, and for what is no thread.
pub fn is_virtual(t: &Thread, object: Handle) -> bool {
    object.get(t).is_some_and(|object| object.class().extends_boot_class(VIRTUAL_THREAD))
}

/// Where there are no continuations, a virtual thread is bound to an OS thread like any other.
pub fn has_continuation(t: &Thread, thread: Handle) -> bool {
    thread.obj(t).class().extends_boot_class(virtual_threads::THREAD)
}

pub fn system_group() -> Handle {
    GROUPS.get().map_or(Handle::NULL, |groups| groups.0.handle())
}

fn bind(t: &Thread, thread: Handle) {
    t.set_object(thread);
    CENSUS.lock().add_thread();
    THREAD_STATE.set(t, thread, std::ptr::from_ref(t.state()) as u64);
    t.set_status(Status::Runnable);
}

fn count_if_user_thread(t: &Thread) {
    *USER_THREADS.lock() += usize::from(release().threads.daemon.get(t, t.object()) == 0);
}

/// The constructor asks for the current thread, so the object is bound before it runs.
fn create_object(t: &mut Thread, name: Option<&str>, group: Handle, is_daemon: bool) -> Result<()> {
    let thread = CLASS.allocate(t)?;
    release().threads.priority.set(t, thread, NORMAL_PRIORITY);
    bind(t, thread);
    let (constructor, last) = match name {
        Some(name) => (NEW_NAMED.get(t)?, t.new_string(name)?),
        None => (NEW_NUMBERED.get(t)?, Handle::NULL),
    };
    t.call(constructor, &[thread.into(), group.into(), last.into()])?;
    // Only now, because the constructor resets them, or makes the object that has them.
    t.set_status(Status::Runnable);
    release().threads.daemon.set(t, thread, is_daemon.into());
    count_if_user_thread(t);
    Ok(())
}

/// The JDK adds the main thread to its group itself.
pub fn start_main(t: &mut Thread, system_group: Handle, main_group: Handle) -> Result<()> {
    let globals = &vm().collector.globals;
    GROUPS.get_or_init(|| (globals.add(t, system_group), globals.add(t, main_group)));
    create_object(t, Some("main"), main_group, false)
}

/// Gives an attached thread of the VM's own a `Thread` object, as a daemon in the system group.
pub fn adopt_as_daemon(t: &mut Thread, name: &str) -> Result<()> {
    if let Err(thrown) = join_group(t, Some(name), system_group(), true) {
        t.set_object(Handle::NULL);
        return Err(thrown);
    }
    events::post(|observer| observer.thread_started(t));
    Ok(())
}

fn join_group(t: &mut Thread, name: Option<&str>, group: Handle, is_daemon: bool) -> Result<()> {
    let group = match GROUPS.get() {
        Some(&(_, main)) if group.is_null() => main.handle(),
        _ => group,
    };
    t.scope(|t| {
        create_object(t, name, group, is_daemon)?;
        if let Some(add) = &release().threads.add_to_group {
            add.call(t, &[group.into(), t.object().into()])?;
        }
        Ok(())
    })
}

/// Joins the calling OS thread to the VM, running. `group` is null, for the main group, or a global handle.
pub fn attach_current(name: Option<&str>, group: Handle, is_daemon: bool) -> Option<Thread> {
    let mut t = Thread::attach().ok()?;
    if join_group(&mut t, name, group, is_daemon).is_err() {
        t.detach();
        return None;
    }
    events::post(|observer| observer.thread_started(&mut t));
    Some(t)
}

pub fn start(t: &mut Thread, thread: Handle) -> Result<()> {
    // An exception stays pending for `exit_current`.
    start_with(t, thread, |t| {
        if release().threads.stillborn.as_ref().is_none_or(|stillborn| stillborn.get(t, t.object()) == 0) {
            t.scope(|t| _ = RUN.call(t, &[t.object().into()]));
        }
    })
}

/// Starts a daemon of the VM's own, in the system group. It inherits no class loader or thread-local from the caller.
pub fn start_daemon(t: &mut Thread, name: &'static str, work: fn(&mut Thread)) -> Result<()> {
    spawn(t, name.into(), vm().options.stack_size, move |t| adopt_as_daemon(t, name), work)
}

/// Tells the kernel of a thread's new name. As on HotSpot, only a thread that the VM has started does so, for itself.
pub fn rename(t: &mut Thread, thread: Handle, name: Handle) {
    if thread.get(t) == t.object().get(t) && IS_STARTED_HERE.get() {
        let name = name.obj(t).string_mutf8().into_iter().chain([0]).collect::<Vec<u8>>();
        // SAFETY: the name ends in a zero. The kernel takes its first 15 bytes.
        unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
    }
}

pub fn start_with(t: &mut Thread, thread: Handle, work: impl FnOnce(&mut Thread) + Send + 'static) -> Result<()> {
    let java_size = usize::try_from(release().threads.stack_size.get(t, thread))
        .ok()
        .filter(|&size| size > 0)
        .unwrap_or(vm().options.stack_size);
    let name = THREAD_NAME.of(thread.obj(t)).map(|name| name.string_lossy().replace('\0', " ")).unwrap_or_default();
    let thread = vm().collector.globals.add(t, thread);
    let take_object = move |t: &mut Thread| {
        bind(t, thread.handle());
        count_if_user_thread(t);
        Ok(())
    };
    let outcome = spawn(t, name, java_size, take_object, |t| {
        events::post(|observer| observer.thread_started(t));
        work(t);
    });
    vm().collector.globals.remove(thread);
    outcome
}

/// Returns once `take_object` has given the new thread its `Thread` object.
fn spawn(
    t: &mut Thread,
    name: String,
    java_size: usize,
    take_object: impl FnOnce(&mut Thread) -> Result<()> + Send + 'static,
    work: impl FnOnce(&mut Thread) + Send + 'static,
) -> Result<()> {
    let (started, has_started) = mpsc::sync_channel(1);
    let run = move || {
        let Ok(mut t) = Thread::attach() else { return };
        t.limit_stack(java_size);
        IS_STARTED_HERE.set(true);
        if take_object(&mut t).is_err() {
            return t.detach();
        }
        let _ = started.send(());
        work(&mut t);
        exit_current(t);
    };
    let builder = std::thread::Builder::new().name(name).stack_size(Thread::os_stack_size(java_size));
    if t.stopped(|| builder.spawn(run).is_ok() && has_started.recv().is_ok()) {
        return Ok(());
    }
    let message = "unable to create native thread: possibly out of memory or process/resource limits reached";
    Err(t.throw(errors::OUT_OF_MEMORY, message.to_owned() + &limits::note()))
}

pub fn exit_current(mut t: Thread) {
    finish_current(&mut t);
    t.detach();
}

/// Reports a pending exception, and ends the `Thread` object's life. The OS thread stays attached.
pub fn finish_current(t: &mut Thread) {
    t.scope(|t| {
        // A bus error in its last moments may have lost a write, and so is reported.
        let _ = t.poll_and_throw();
        let (thread, exception) = (t.object(), t.take_exception());
        if !exception.is_null() && DISPATCH_UNCAUGHT.call(t, &[thread.into(), exception.into()]).is_err() {
            let (class, name) =
                (t.take_exception().obj(t).class().java_name(), THREAD_NAME.get(t, thread).obj(t).string_lossy());
            eprintln!("\nException: {class} thrown from the UncaughtExceptionHandler in thread \"{name}\"");
        }
        let _ = EXIT_THREAD.call(t, &[thread.into()]);
        t.take_exception();
        // No Java code may follow, since a debugger takes an event from a thread that has ended for a new thread.
        events::post(|observer| observer.thread_ending(t));
        t.lock(thread);
        t.set_status(Status::Terminated);
        THREAD_STATE.set(t, thread, 0);
        CENSUS.lock().live -= 1;
        t.notify(thread, usize::MAX).and_then(|()| t.unlock(thread)).expect("this thread has just locked it");
        *USER_THREADS.lock() -= usize::from(release().threads.daemon.get(t, thread) == 0);
        USER_THREAD_ENDED.notify_all();
        t.set_object(Handle::NULL);
    });
}

/// Waits for the threads that are not daemons, and runs the shutdown hooks. The caller's own `Thread` object has ended.
pub fn shut_down(t: &mut Thread) {
    t.stopped(|| USER_THREAD_ENDED.wait_while(&mut USER_THREADS.lock(), |count| *count > 0));
    // Hooks that fail have said so.
    if join_group(t, Some("DestroyJavaVM"), Handle::NULL, false).is_ok() {
        events::post(|observer| observer.thread_started(t));
        let _ = SHUT_DOWN.call(t, &[]);
    }
}
