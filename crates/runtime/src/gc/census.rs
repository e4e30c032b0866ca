//! Looking at the whole heap at one moment, for histograms and heap dumps.

use grimsey_heap::Ref;

use super::Cause;
use super::model::JavaModel;
use super::pause::Work;
use crate::{Class, Obj, Thread, ThreadState, vm};

/// The heap while the world is stopped.
pub struct Census<'t> {
    pub thread: &'t Thread,
    pub threads: &'t [&'static ThreadState],
}

/// With a cause, a major collection comes first, in the same pause, so that only live objects are seen.
pub fn take_census<T>(t: &mut Thread, cause: Option<Cause>, work: impl FnOnce(&Census) -> T) -> T {
    let Some(cause) = cause else { return t.stop_the_world(|thread, threads| work(&Census { thread, threads })) };
    let state = t.state();
    t.stop_to_collect(|threads| {
        super::pause::run(&mut vm().heap.lock(), threads, Work::COMPACTION, cause);
        // SAFETY: it is the caller's state, and `t` is not used before this returns.
        work(&Census { thread: &unsafe { Thread::from_state(state) }, threads })
    })
}

impl<'t> Census<'t> {
    fn object(&self, reference: Ref) -> Option<Obj<'t>> {
        // SAFETY: callers pass what the collector would trace, and nothing moves during `'t`.
        unsafe { Obj::from_ref(reference) }
    }

    /// In the order of their addresses.
    pub fn objects(&self) -> impl Iterator<Item = Obj<'t>> {
        // SAFETY: the world is stopped, and nothing can allocate through a shared `Thread`.
        let all = unsafe { vm().heap.lock().objects::<JavaModel>() };
        all.filter_map(|reference| self.object(reference))
    }

    /// What native code and the VM keep through global handles.
    pub fn globals(&self) -> Vec<Obj<'t>> {
        let mut found = Vec::new();
        vm().collector.globals.visit_all(&mut |slot| found.extend(self.object(slot.get())));
        found
    }

    /// What a thread keeps outside its frames.
    pub fn locals_of(&self, thread: &ThreadState) -> Vec<Obj<'t>> {
        let slots = [&thread.current, &thread.scoped_values, &thread.exception].into_iter();
        slots.chain(thread.handles.slots()).filter_map(|slot| self.object(slot.get())).collect()
    }

    /// The strings, method handles and call sites that a class's code has resolved.
    pub fn constants_of(&self, class: &Class) -> Vec<Obj<'t>> {
        class.state.holdings.lock().constants.iter().filter_map(|slot| self.object(slot.get())).collect()
    }
}
