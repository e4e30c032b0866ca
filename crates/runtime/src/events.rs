//! What tools can watch. With no observer, each event costs one load.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use crate::code::{CodeView, Deoptimization, FreedCode};
use crate::vm::{vm, vm_if_created};
use crate::{Class, Handle, Location, Method, Thread, Tier, debug};

#[derive(Clone, Copy)]
pub enum MonitorEvent {
    Blocking,
    /// After `Blocking`.
    Entered,
    Waiting(Option<Duration>),
    Waited {
        has_timed_out: bool,
    },
}

/// Only a method that is given a `Thread` may run Java or wait for another thread.
pub trait Observer: Send + Sync {
    /// The JDK has started, and the program is about to.
    fn booted(&'static self, _: &mut Thread) {}

    /// The process is about to end. The calling thread holds up no safepoint.
    fn exiting(&self) {}

    fn thread_started(&self, _: &mut Thread) {}

    fn thread_ending(&self, _: &mut Thread) {}

    fn class_defined(&self, _: &mut Thread, _: &'static Class) {}

    /// An interpreted or baseline frame of the method is about to enter a handler that names a class.
    fn exception_caught(&self, _: &'static Method, _pc: u32, _exception: crate::Obj) {}

    /// Only under a [debugger](crate::debug).
    fn executed(&self, _: &mut Thread, _: Location, _: debug::Event) {}

    fn used_monitor(&self, _: &mut Thread, _object: Handle, _: MonitorEvent) {}

    /// An optimised frame of this thread's is about to become interpreted ones.
    fn deoptimizing(&self, _: &dyn Fn() -> Deoptimization) {}

    /// Before and after each collection, with the world stopped.
    fn collecting(&self, _has_finished: bool) {}

    /// Whether it wants the events about code and work, for which the compilers do more and save less.
    fn watches_code(&self) -> bool {
        true
    }

    fn code_installed(&self, _: &Arc<CodeView>) {}

    /// The calling thread, which counts as stopped, may have installed code. It runs that code only after this returns,
    /// so an observer can wait here for its events to be delivered.
    fn catch_up(&self) {}

    /// Whether code that is installed now would run long before it could be announced.
    fn puts_off_compiling(&self) -> bool {
        false
    }

    /// The code's addresses are not used again while the [`FreedCode`] is kept.
    fn code_freed(&self, _: &Arc<FreedCode>) {}

    /// Whether the views of a method's code are to describe its data and its inlining.
    fn wants_details(&self, _: &'static Method) -> bool {
        false
    }

    /// Work of the VM's has just ended on this thread.
    fn worked(&self, _topic: &'static str, _started: Instant, _name: &dyn Fn() -> String) {}

    /// Whether a method may get code of this tier, on its own or `inlined`.
    fn permits(&self, _: &'static Method, _: Tier, _inlined: bool) -> bool {
        true
    }
}

pub(crate) type LateObserver = OnceLock<&'static dyn Observer>;

/// For the one tool that a library can ask for while the program runs.
pub fn watch_from_now_on(observer: &'static dyn Observer) {
    vm().late_observer.get_or_init(|| observer);
}

#[inline]
fn all() -> impl Iterator<Item = &'static dyn Observer> {
    let (first, late) = vm_if_created().map_or((&[][..], None), |vm| (&vm.hooks.observers, vm.late_observer.get()));
    first.iter().chain(late).copied()
}

#[inline]
pub fn post(mut event: impl FnMut(&'static dyn Observer)) {
    for observer in all() {
        event(observer);
    }
}

#[inline]
pub fn is_watched() -> bool {
    all().any(|observer| observer.watches_code())
}

pub fn wants_details(method: &'static Method) -> bool {
    all().any(|observer| observer.wants_details(method))
}

#[inline]
pub(crate) fn catch_up(t: &mut Thread) {
    for observer in all() {
        t.stopped(|| observer.catch_up());
    }
}

#[inline]
pub(crate) fn is_compiling_put_off() -> bool {
    all().any(|observer| observer.puts_off_compiling())
}

pub(crate) fn permits(method: &'static Method, tier: Tier, inlined: bool) -> bool {
    all().all(|observer| observer.permits(method, tier, inlined))
}

/// The start of a piece of work, if anyone is watching.
pub(crate) struct Span(Option<Instant>);

impl Span {
    #[inline]
    pub fn start() -> Span {
        Span(is_watched().then(Instant::now))
    }

    #[inline]
    pub fn end(self, topic: &'static str, name: impl Fn() -> String) {
        if let Some(started) = self.0 {
            post(|observer| observer.worked(topic, started, &name));
        }
    }
}
