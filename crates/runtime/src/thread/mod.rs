//! Threads: the state that each has, and joining and leaving the VM.

mod blocking;
mod handshake;
mod inspect;
pub(crate) mod lock_ids;
pub(crate) mod lock_word;
pub(crate) mod monitor;
pub(crate) mod monitor_table;
mod parker;
mod requests;
mod safepoint;
pub mod sampling;
mod saved_hashes;
mod spin;
mod stack;

use std::cell::{Cell, RefCell};
use std::io;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::*};

pub use blocking::Status;
use grimsey_heap::{Edges, Ref, Slot};
pub use inspect::TIMES_STALLS;
pub(crate) use lock_word::{ONE_ENTRY, try_lock, try_unlock};
pub(crate) use monitor_table::Monitors;
use parking_lot::RwLockReadGuard;
pub use safepoint::STRETCH;
pub(crate) use safepoint::World;

use crate::compiler::abi::{BUFFER_WORDS, Helper};
use crate::compiler::routine;
use crate::continuation::{Mount, Request};
use crate::debug::DebugState;
use crate::exec::{self, Anchor, Resume};
use crate::object::HandleStack;
use crate::{Global, Handle, Loader, Name, immortal, vm};

/// The right to run in the VM as a thread. Whatever can collect takes it mutably.
#[repr(transparent)]
pub struct Thread(&'static ThreadState, std::marker::PhantomData<*const ()>);

/// Compiled code has the address of this in a register. States are reused but never freed.
#[repr(C)]
pub struct ThreadState {
    /// First, so that the state's address is the thread's `JNIEnv *`.
    pub jni_functions: Cell<usize>,
    pub(crate) tlab_top: Cell<usize>,
    pub(crate) tlab_end: Cell<usize>,
    /// The stack limit, or the highest address when a safepoint is wanted: one comparison checks for both.
    pub(crate) poll: AtomicUsize,
    /// The lock word of an object that this thread, or the virtual thread that it carries, has locked once.
    pub(crate) lock_id: lock_ids::CurrentId,
    /// That thread's entries of all locks.
    pub(crate) locks_held: Cell<u32>,
    /// The `java.lang.Thread`, which is a platform thread.
    pub(crate) object: Slot,
    /// The same, or the virtual thread that it carries.
    pub(crate) current: Slot,
    pub(crate) scoped_values: Slot,
    /// For the next virtual thread, or zero.
    spare_lock_id: Cell<u32>,
    pub(crate) helpers: [usize; Helper::ALL.len()],
    pub(crate) stack_limit: Cell<usize>,
    /// The innermost Java frame, while the thread is in Rust or C.
    pub(crate) anchor: Cell<Anchor>,
    pub(crate) resume: Cell<Resume>,
    pub(crate) exception: Slot,
    pub(crate) guards_until_stress: Cell<u64>,
    /// Under `--self-verify`, where the call that is about to be made goes. Otherwise zero.
    pub(crate) unchecked_entry: Cell<usize>,
    /// The frames that take the place of one that has deoptimised, on their way to the stack.
    pub(crate) rebuilt_frames: RefCell<Vec<u64>>,
    /// The innermost continuation that it runs.
    pub(crate) mount: Cell<Option<&'static Mount>>,
    /// The monitor that a virtual thread must wait for, on its way from Rust to the stub that unmounts it.
    pub(crate) request: Cell<Option<Request>>,
    pub(crate) handles: HandleStack,
    pub(crate) is_running: AtomicBool,
    /// How often it has gone from stopped to running.
    pub(crate) resumptions: AtomicUsize,
    requests: requests::Requests,
    stack: stack::Stack,
    /// Zero outside [`ThreadState::try_access`].
    pub(crate) recovery: Cell<usize>,
    /// The depth of JNI critical sections, inside which native code holds collections off.
    critical_depth: Cell<u32>,
    pin: RefCell<Option<RwLockReadGuard<'static, ()>>>,
    pub(crate) is_out_of_memory: Cell<bool>,
    hash_state: Cell<u32>,
    parker: parker::Parker,
    handshakes: handshake::Handshakes,
    frames: Cell<Frames>,
    spinner: spin::Spinner,
    record: inspect::Record,
    /// The classes whose supertypes this thread is loading.
    pub(crate) defining: RefCell<Vec<(&'static Loader, Name)>>,
    /// The arguments of a call in progress. The callee takes them before its first safepoint.
    pub(crate) arguments: [Cell<u64>; BUFFER_WORDS],
    pub(crate) routines: [Option<routine::RoutineFn>; routine::CAPACITY],
    /// A global handle for each entry of a monitor that native code has made.
    native_locks: RefCell<Vec<Global>>,
    pub(crate) debug: DebugState,
}

/// What a minor collection may assume of a thread's frames.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Frames {
    Changing,
    /// The thread sleeps, parks or waits.
    Still,
    /// Moreover, they refer to nothing young.
    StillAndOld,
}

// SAFETY: other threads use the cells only while this one is stopped, which `World` orders.
unsafe impl Sync for ThreadState {}

impl Deref for Thread {
    type Target = ThreadState;

    #[inline]
    fn deref(&self) -> &ThreadState {
        self.0
    }
}

thread_local! {
    static CURRENT: Cell<Option<&'static ThreadState>> = const { Cell::new(None) };
}

impl Thread {
    /// Joins the calling OS thread to the VM, running. It must not have joined already.
    pub fn attach() -> io::Result<Thread> {
        assert!(CURRENT.get().is_none(), "a thread attaches once");
        let bounds = grimsey_os::thread::stack_bounds()?;
        let state = vm().world.register(ThreadState::new)?;
        state.stack_limit.set(state.stack.reset(bounds));
        state.poll.store(state.stack_limit.get(), SeqCst);
        state.parker.take(u32::MAX);
        state.record.reset();

        CURRENT.set(Some(state));
        let mut thread = Thread(state, std::marker::PhantomData);
        thread.leave_native();
        Ok(thread)
    }

    /// Leaves the VM, and the monitors that native code has entered. No Java frame may be on the stack.
    pub fn detach(mut self) {
        self.release_native_locks();
        self.handles.truncate(0);
        self.requests.reset();
        self.debug.reset();
        self.set_object(Handle::NULL);
        self.scoped_values.set(Ref::NULL);
        self.exception.set(Ref::NULL);
        self.drop_tlab();
        vm().stats.allocated_by_ended_threads.add(self.record.taken.take());
        self.critical_depth.set(0);
        self.unpin_heap();
        self.enter_native();
        CURRENT.set(None);
        vm().world.unregister(self.0);
    }

    /// The calling thread's state, if it is attached.
    pub fn current_state() -> Option<&'static ThreadState> {
        CURRENT.get()
    }

    /// # Safety
    /// `state` is the calling thread's, and no other `Thread` for it is used until this one is gone.
    #[inline]
    pub unsafe fn from_state(state: &'static ThreadState) -> Thread {
        Thread(state, std::marker::PhantomData)
    }

    pub fn state(&self) -> &'static ThreadState {
        self.0
    }

    pub fn set_object(&self, object: Handle) {
        self.object.set(object.to_ref());
        self.current.set(object.to_ref());
    }

    /// The `java.lang.Thread`, or null.
    pub fn object(&self) -> Handle {
        self.0.java_thread()
    }
}

impl ThreadState {
    fn new(number: u32) -> io::Result<&'static ThreadState> {
        Ok(immortal(ThreadState {
            jni_functions: Cell::new(0),
            tlab_top: Cell::new(0),
            tlab_end: Cell::new(0),
            poll: AtomicUsize::new(0),
            lock_id: lock_ids::CurrentId::new(vm().monitors.lock_ids.fresh().ok_or(io::ErrorKind::OutOfMemory)?),
            locks_held: Cell::new(0),
            object: Slot::default(),
            current: Slot::default(),
            scoped_values: Slot::default(),
            spare_lock_id: Cell::new(0),
            mount: Cell::new(None),
            request: Cell::new(None),
            helpers: Helper::ALL.map(crate::arch::stubs::helper),
            stack_limit: Cell::new(0),
            anchor: Cell::default(),
            resume: Cell::default(),
            exception: Slot::default(),
            guards_until_stress: Cell::new(vm().options.deopt_stress.unwrap_or(0)),
            unchecked_entry: Cell::new(0),
            rebuilt_frames: RefCell::default(),
            handles: HandleStack::new(),
            is_running: AtomicBool::new(false),
            resumptions: AtomicUsize::new(0),
            requests: Default::default(),
            stack: Default::default(),
            recovery: Cell::new(0),
            critical_depth: Cell::new(0),
            pin: RefCell::default(),
            is_out_of_memory: Cell::new(false),
            hash_state: Cell::new(number.wrapping_mul(0x9e37_79b9) | 1),
            parker: parker::Parker::default(),
            handshakes: handshake::Handshakes::default(),
            frames: Cell::new(Frames::Changing),
            spinner: spin::Spinner::default(),
            record: inspect::Record::default(),
            defining: RefCell::default(),
            arguments: [const { Cell::new(0) }; BUFFER_WORDS],
            routines: routine::functions(),
            native_locks: RefCell::default(),
            debug: DebugState::default(),
        }))
    }

    /// The `java.lang.Thread`, or null.
    pub fn java_thread(&'static self) -> Handle {
        Handle::to(&self.object)
    }

    pub(crate) fn drop_tlab(&self) {
        self.record.taken.set(self.allocated_bytes());
        self.tlab_top.set(0);
        self.tlab_end.set(0);
    }

    pub(crate) fn visit_roots(&self, edges: Edges, first_young: Ref, visit: &mut impl FnMut(&Slot)) {
        let own = [&self.object, &self.current, &self.scoped_values, &self.exception, &self.requests.exception];
        for slot in own.into_iter().chain(self.debug.slots()).chain(self.handles.slots()) {
            visit(slot);
        }
        self.visit_mounts(visit);
        // A debugger may change the frames of a thread that waits.
        if edges != Edges::Minor || self.frames.get() == Frames::Changing || crate::debug::is_on() {
            exec::visit_frames(self, edges, visit);
        } else if self.frames.get() == Frames::Still {
            let mut highest = Ref::NULL;
            exec::visit_frames(self, edges, &mut |slot| {
                visit(slot);
                highest = highest.max(slot.get());
            });
            if highest < first_young {
                self.frames.set(Frames::StillAndOld);
            }
        }
    }
}
