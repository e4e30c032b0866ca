//! Posting the VM's events to agents.
//!
//! Code is installed and freed where no agent can run, so those events wait in a queue for a thread of their own.
//! A profiler names only the samples that come after an event, so whoever has installed code waits a little for that thread.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use grimsey_jdk::lang::threads::{attach_current, is_virtual, system_group};
use grimsey_jni::{call_out, current_env, running, to_c};
use grimsey_runtime::code::{CodeView, FreedCode};
use grimsey_runtime::events::{MonitorEvent, Observer};
use grimsey_runtime::sync::{Condvar, Mutex};
use grimsey_runtime::{Class, Handle, Location, Thread, ThreadState, Value, debug};

use crate::capabilities::Capability;
use crate::environment::{Environment, Phase, forget_thread, listeners};
use crate::error::{Error, Status};
use crate::{agent, code, execution, paths, tags};

pub const FIRST: u32 = 50;
const THREAD_NAME: &str = "jvmti";
/// An agent that hangs must not keep `--timeout` from ending the process.
const PATIENCE: Duration = Duration::from_secs(10);
/// The agent may be waiting for a lock that the installing thread holds.
const MAX_LAG: Duration = Duration::from_millis(50);
const MAX_LAG_AT_EXIT: Duration = Duration::from_secs(2);

static WATCHES_CODE: AtomicBool = AtomicBool::new(false);

/// From now on an agent may ask about compiled code.
pub fn watch_code() {
    WATCHES_CODE.store(true, Relaxed);
}

thread_local! {
    static HAS_STOPPED_THE_WORLD: Cell<bool> = const { Cell::new(false) };
}

/// Whether the calling thread is in a callback from which there is no way into the VM.
pub fn is_world_stopped() -> bool {
    HAS_STOPPED_THE_WORLD.get()
}

pub fn with_world_stopped(call_back: impl FnOnce()) {
    HAS_STOPPED_THE_WORLD.set(true);
    call_back();
    HAS_STOPPED_THE_WORLD.set(false);
}

/// The id of the posting thread in the system.
static POSTER: AtomicI32 = AtomicI32::new(0);

pub fn is_poster(thread: &ThreadState) -> bool {
    thread.os_id() == POSTER.load(Relaxed)
}

#[derive(Clone, Copy)]
pub enum Event {
    VmInit = 50,
    VmDeath = 51,
    ThreadStart = 52,
    ThreadEnd = 53,
    ClassFileLoadHook = 54,
    ClassLoad = 55,
    ClassPrepare = 56,
    VmStart = 57,
    Exception = 58,
    ExceptionCatch = 59,
    SingleStep = 60,
    FramePop = 61,
    Breakpoint = 62,
    FieldAccess = 63,
    FieldModification = 64,
    MethodEntry = 65,
    MethodExit = 66,
    CompiledMethodLoad = 68,
    CompiledMethodUnload = 69,
    DynamicCodeGenerated = 70,
    MonitorWait = 73,
    MonitorWaited = 74,
    MonitorContendedEnter = 75,
    MonitorContendedEntered = 76,
    CollectionStart = 81,
    CollectionFinish = 82,
    ObjectFree = 83,
    VirtualThreadStart = 87,
    VirtualThreadEnd = 88,
}

/// Whether an agent may switch the event with this number on or off.
pub fn check_wish(env: &Environment, event: u32, is_enabling: bool, is_for_one_thread: bool) -> Status {
    match event {
        ..FIRST | 89.. => Err(Error::INVALID_EVENT_TYPE),
        50..=52 | 57 | 68..=71 | 87 if is_for_one_thread => Err(Error::ILLEGAL_ARGUMENT),
        _ if !is_enabling => Ok(()),
        // Requests for a dump, and exhausted resources, need no capability.
        71 | 80 => Err(Error::NOT_AVAILABLE),
        50..=57 | 70 => Ok(()),
        68 | 69 => env.require(Capability::CompiledMethodEvents),
        58 | 59 => env.require(Capability::ExceptionEvents),
        60 => env.require(Capability::StepEvents),
        61 => env.require(Capability::FramePopEvents),
        62 => env.require(Capability::Breakpoints),
        63 => env.require(Capability::ReadEvents),
        64 => env.require(Capability::WriteEvents),
        65 => env.require(Capability::EntryEvents),
        66 => env.require(Capability::ExitEvents),
        73..=76 => env.require(Capability::MonitorEvents),
        81 | 82 => env.require(Capability::CollectionEvents),
        83 => env.require(Capability::FreeEvents),
        87 | 88 => env.require(Capability::VirtualThreads),
        _ => Err(Error::MUST_POSSESS_CAPABILITY),
    }
}

enum Deferred {
    Load(Arc<CodeView>),
    Unload(Arc<FreedCode>),
    /// A collection may have freed objects that have tags.
    Frees,
    /// For a thread that is no Java thread. Answered once the agents have been told.
    Death(mpsc::Sender<()>),
}

#[derive(Default)]
pub struct Poster {
    queue: Mutex<Queue>,
    has_work: Condvar,
    has_caught_up: Condvar,
}

#[derive(Default)]
struct Queue {
    items: VecDeque<Deferred>,
    has_thread: bool,
    is_posting: bool,
    /// False once a wait for the posting thread has timed out, until that thread is next idle.
    is_prompt: bool,
}

/// That of each callback that takes a `JNIEnv *` and a thread. All further parameters are passed as integers, and a function that
/// has fewer ignores the rest.
type Callback = unsafe extern "C" fn(&Environment, Option<Thread>, Handle, u64, u64, u64, u64, u64, u64, u64);

pub fn post(t: &mut Thread, event: Event, arguments: &[Value]) {
    if !Phase::Start.is_now() && !Phase::Live.is_now()
        || t.object().is_null()
        || is_poster(t) && !matches!(event, Event::VmDeath)
    {
        return;
    }
    for (environment, callback) in listeners(event, Some(t.state())) {
        t.scope(|t| {
            // An agent may delete its references, so it gets its own.
            let own =
                |&value: &Value| if let Value::Ref(object) = value { t.handle(object.get(t)).into() } else { value };
            let [a, b, c, d, e, f, g] = std::array::from_fn(|at| arguments.get(at).map(own).map_or(0, to_c));
            let thread = t.handle(t.object().get(t));
            // SAFETY: the agent has given this function for this event.
            call_out(t, |jni| unsafe {
                std::mem::transmute::<usize, Callback>(callback)(environment, jni, thread, a, b, c, d, e, f, g)
            });
        });
    }
}

fn post_frees(t: &mut Thread) {
    for (environment, callback) in listeners(Event::ObjectFree, None) {
        let freed = environment.tags.lock().take_freed(t);
        for tag in freed {
            // SAFETY: the agent has given this function for this event.
            call_out(t, |_| unsafe {
                std::mem::transmute::<usize, unsafe extern "C" fn(&Environment, i64)>(callback)(environment, tag)
            });
        }
    }
}

impl Poster {
    fn defer(&self, event: Event, item: impl FnOnce() -> Deferred) {
        if !Phase::Dead.is_now() && !listeners(event, None).is_empty() {
            self.push(item());
        }
    }

    fn push(&self, item: Deferred) {
        self.queue.lock().items.push_back(item);
        self.has_work.notify_one();
    }

    /// An item is dropped outside the lock, since that can add another.
    fn take(&self) -> Option<Deferred> {
        let mut queue = self.queue.lock();
        if queue.items.is_empty() {
            (queue.is_posting, queue.is_prompt) = (false, true);
            self.has_caught_up.notify_all();
        }
        self.has_work.wait_while(&mut queue, |queue| queue.items.is_empty());
        queue.is_posting = true;
        queue.items.pop_front()
    }

    fn wait_until_posted(&self, patience: Duration) {
        let mut queue = self.queue.lock();
        let is_behind = |queue: &mut Queue| queue.is_posting || !queue.items.is_empty();
        if queue.has_thread
            && std::thread::current().name() != Some(THREAD_NAME)
            && self.has_caught_up.wait_while_for(&mut queue, is_behind, patience)
        {
            queue.is_prompt = false;
        }
    }

    pub fn start_thread(&'static self) {
        let serve = || {
            POSTER.store(grimsey_os::thread::id(), Relaxed);
            attach_current(Some("JVMTI Events"), system_group(), true).map(|mut t| self.serve(&mut t))
        };
        let builder = std::thread::Builder::new().name(THREAD_NAME.into()).stack_size(Thread::os_stack_size(1 << 20));
        match builder.spawn(serve) {
            Ok(_) => {
                let queue = &mut *self.queue.lock();
                (queue.has_thread, queue.is_prompt) = (true, true);
            }
            Err(error) => eprintln!("grimsey: warning: agents get no events about code: {error}"),
        }
    }

    fn serve(&self, t: &mut Thread) {
        for (environment, callback) in listeners(Event::DynamicCodeGenerated, None) {
            code::post_stubs(t, environment, callback);
        }
        while let Some(item) = t.stopped(|| self.take()) {
            match item {
                Deferred::Load(view) => {
                    for (environment, callback) in listeners(Event::CompiledMethodLoad, None) {
                        code::post_load(t, environment, callback, &view);
                    }
                }
                Deferred::Unload(remains) => {
                    for (environment, callback) in listeners(Event::CompiledMethodUnload, None) {
                        code::post_unload(t, environment, callback, &remains);
                    }
                }
                Deferred::Frees => post_frees(t),
                Deferred::Death(done) => {
                    post(t, Event::VmDeath, &[]);
                    Phase::Dead.enter();
                    let _ = done.send(());
                }
            }
        }
    }
}

impl Observer for Poster {
    fn booted(&'static self, t: &mut Thread) {
        agent::load_modules(t);
        paths::add_early_paths(t);
        Phase::Start.enter();
        post(t, Event::VmStart, &[]);
        Phase::Live.enter();
        execution::update_tracing(t);
        post(t, Event::VmInit, &[]);
        post(t, Event::ThreadStart, &[]);
        self.start_thread();
    }

    /// The thread that exits posts the last events, since it may hold locks that the agent needs.
    fn exiting(&self) {
        if Phase::Live.is_now() {
            self.wait_until_posted(MAX_LAG_AT_EXIT);
            let farewell = |t: &mut Thread| {
                post(t, Event::ThreadEnd, &[]);
                post(t, Event::VmDeath, &[]);
            };
            let is_attached = Thread::current_state().is_some_and(|state| !state.java_thread().is_null());
            match current_env() {
                Some(t) if is_attached => running(t, farewell),
                _ => {
                    let (done, has_finished) = mpsc::channel();
                    self.push(Deferred::Death(done));
                    let _ = has_finished.recv_timeout(PATIENCE);
                }
            }
        }
        Phase::Dead.enter();
        agent::unload_all();
    }

    fn thread_started(&self, t: &mut Thread) {
        if execution::is_traced(t) {
            execution::update_tracing(t);
        }
        post(t, if is_virtual(t, t.object()) { Event::VirtualThreadStart } else { Event::ThreadStart }, &[]);
    }

    fn thread_ending(&self, t: &mut Thread) {
        post(t, if is_virtual(t, t.object()) { Event::VirtualThreadEnd } else { Event::ThreadEnd }, &[]);
        forget_thread(t);
    }

    /// A class is prepared as it is defined.
    fn class_defined(&self, t: &mut Thread, class: &'static Class) {
        post(t, Event::ClassLoad, &[class.handle().into()]);
        post(t, Event::ClassPrepare, &[class.handle().into()]);
    }

    fn executed(&self, t: &mut Thread, at: Location, event: debug::Event) {
        if Phase::Live.is_now() {
            execution::post_executed(t, at, event);
        }
    }

    fn used_monitor(&self, t: &mut Thread, object: Handle, event: MonitorEvent) {
        if Phase::Live.is_now() {
            execution::post_monitor(t, object, event);
        }
    }

    fn collecting(&self, has_finished: bool) {
        let event = if has_finished { Event::CollectionFinish } else { Event::CollectionStart };
        tags::note_collection();
        if !Phase::Live.is_now() {
            return;
        }
        with_world_stopped(|| {
            for (environment, callback) in listeners(event, None) {
                // SAFETY: the agent has given this function for this event, in which it must keep out of the VM.
                unsafe { std::mem::transmute::<usize, unsafe extern "C" fn(&Environment)>(callback)(environment) };
            }
        });
        if has_finished {
            self.defer(Event::ObjectFree, || Deferred::Frees);
        }
    }

    fn watches_code(&self) -> bool {
        WATCHES_CODE.load(Relaxed)
    }

    fn code_installed(&self, view: &Arc<CodeView>) {
        self.defer(Event::CompiledMethodLoad, || Deferred::Load(view.clone()));
    }

    fn catch_up(&self) {
        if self.queue.lock().is_prompt {
            self.wait_until_posted(MAX_LAG);
        }
    }

    fn puts_off_compiling(&self) -> bool {
        Phase::Primordial.is_now() && !listeners(Event::CompiledMethodLoad, None).is_empty()
    }

    fn code_freed(&self, remains: &Arc<FreedCode>) {
        self.defer(Event::CompiledMethodUnload, || Deferred::Unload(remains.clone()));
    }
}
