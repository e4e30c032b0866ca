//! Calls from C to a method handle.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32};

use foldhash::HashMap;

use super::Storage;
use crate::arch::upcall::{self, Frame};
use crate::code::stub_memory;
use crate::sync::{Mutex, rank};
use crate::{Global, Handle, Result, Thread, errors, immortal, known, vm};

/// After so many calls a handle gets code of its own, in which all that it leads to is constant.
const CUSTOMIZE_AFTER: u32 = 100;

/// What an upcall needs of the class library.
pub trait UpcallHost: Sync {
    /// Joins the calling OS thread to the VM, running, until it ends.
    fn attach(&self) -> Thread;

    fn customize(&self, t: &mut Thread, handle: Handle) -> Result<()>;

    /// Ends the process, with the pending exception if there is one. There is no way to tell C of a failure.
    fn fail(&self, t: &mut Thread, reason: &str) -> !;
}

pub struct Upcall {
    host: &'static dyn UpcallHost,
    /// It takes and returns primitives.
    target: Global,
    /// For each argument, its word of the [`Frame`].
    arguments: Box<[u16]>,
    /// For a result in two registers.
    buffered: Option<[Storage; 2]>,
    calls: AtomicU32,
}

/// A stub's code never changes: it reads its upcall from this word, which is null while the stub is free.
type Binding = &'static AtomicPtr<Upcall>;

#[derive(Default)]
struct Stubs {
    bindings: HashMap<usize, Binding>,
    free: Vec<usize>,
}

static STUBS: LazyLock<Mutex<Stubs, rank::Client>> = LazyLock::new(Mutex::default);

impl Upcall {
    /// Returns the address of a C function that calls `target`. `None` if there is no memory for one.
    pub fn make_stub(
        t: &Thread,
        host: &'static dyn UpcallHost,
        target: Handle,
        arguments: &[Storage],
        results: &[Storage],
    ) -> Option<usize> {
        let mut stubs = STUBS.lock();
        if stubs.free.is_empty() {
            let binding: Binding = immortal(AtomicPtr::default());
            let stub = stub_memory::add(&upcall::stub(binding.as_ptr() as usize, call))?;
            stubs.bindings.insert(stub, binding);
            stubs.free.push(stub);
        }
        let stub = stubs.free.pop()?;
        let upcall = Upcall {
            host,
            target: vm().collector.globals.add(t, target),
            arguments: arguments.iter().map(|&storage| Frame::word_of(storage)).collect(),
            buffered: results.try_into().ok(),
            calls: AtomicU32::new(0),
        };
        stubs.bindings[&stub].store(Box::into_raw(Box::new(upcall)), Release);
        Some(stub)
    }

    /// Returns whether there was such a stub. Calls that have reached Java go on.
    pub fn free_stub(_: &Thread, stub: usize) -> bool {
        let mut stubs = STUBS.lock();
        let bound = stubs.bindings.get(&stub).map(|binding| binding.swap(std::ptr::null_mut(), Acquire));
        let Some(upcall) = bound.filter(|upcall| !upcall.is_null()) else { return false };
        stubs.free.push(stub);
        // SAFETY: `make_stub` has boxed it, and the swap has given it to this call alone.
        vm().collector.globals.remove(unsafe { Box::from_raw(upcall) }.target);
        true
    }

    #[cold]
    fn count_call(&self, t: &mut Thread) -> Result<()> {
        if self.calls.fetch_add(1, Relaxed) + 1 != CUSTOMIZE_AFTER {
            return Ok(());
        }
        t.scope(|t| self.host.customize(t, self.target.handle()))
    }

    /// The upcall may be freed while Java runs, so this takes a pointer, and is done with it by then.
    ///
    /// # Safety
    /// The pointer is valid until the target is called.
    #[inline]
    unsafe fn run(this: *const Upcall, t: &mut Thread, frame: Frame) -> Result<()> {
        // SAFETY: the caller's promise.
        let upcall = unsafe { &*this };
        if upcall.calls.load(Relaxed) < CUSTOMIZE_AFTER {
            upcall.count_call(t)?;
        }
        let Some(method) = known::handle_target(upcall.target.handle().obj(t)) else {
            return Err(t.throw(errors::INTERNAL, "the upcall's method handle has no code"));
        };
        t.arguments[0].set(upcall.target.to_ref().0.into());
        for (cell, &word) in t.arguments[1..].iter().zip(&upcall.arguments) {
            cell.set(frame.get(word));
        }
        let buffered = upcall.buffered;
        let result = t.enter(method)?;
        match buffered {
            Some(places) => frame.return_buffer(places),
            None => frame.return_scalar(result),
        }
        Ok(())
    }
}

extern "C" fn call(upcall: *const Upcall, frame: Frame) {
    // SAFETY: a bound upcall stays until its arena closes, and C must not begin a call after that.
    let Some(host) = (unsafe { upcall.as_ref() }).map(|upcall| upcall.host) else {
        eprintln!("grimsey: native code has called an upcall stub whose arena is closed");
        std::process::abort();
    };
    let mut t = match Thread::current_state() {
        Some(state) => {
            // SAFETY: whichever `Thread` has called the C code waits for it to return.
            let mut t = unsafe { Thread::from_state(state) };
            if state.is_running() {
                host.fail(&mut t, "a critical function has made an upcall");
            }
            t.leave_native();
            t
        }
        None => host.attach(),
    };
    // SAFETY: as above.
    let run = |t: &mut Thread| unsafe { Upcall::run(upcall, t, frame) };
    let result = if t.pending().is_ok() { run(&mut t) } else { with_exception_aside(&mut t, run) };
    if result.is_err() {
        host.fail(&mut t, "an upcall has thrown an exception");
    }
    t.enter_native();
}

/// The C code may be a JNI function's, which is to throw when it returns.
#[cold]
fn with_exception_aside(t: &mut Thread, work: impl FnOnce(&mut Thread) -> Result<()>) -> Result<()> {
    t.scope(|t| {
        let exception = t.take_exception();
        work(t)?;
        t.throw_object(exception);
        Ok(())
    })
}

impl Thread {
    /// Whether the calling thread, which is in C, has come there from Java.
    pub fn has_java_frames(&self) -> bool {
        self.anchor.get().frame != 0
    }
}
