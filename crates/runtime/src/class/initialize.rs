//! Class initialisation (JVMS 5.5).

use std::sync::atomic::Ordering::*;

use grimsey_bytecode::access;

use crate::known::{CLASS_INIT_ERROR, THREAD_NAME, THROWABLE_BACKTRACE, THROWABLE_DEPTH, THROWABLE_MESSAGE};
use crate::sync::{Condvar, Mutex};
use crate::{Class, Handle, Result, Thread, Thrown, errors, layout, link};

pub(super) const LINKED: u8 = 0;
const RUNNING: u8 = 1;
const FAILED: u8 = 2;
pub(crate) const INITIALIZED: u8 = 3;

/// Guards every change of state. No thread holds it while it runs Java or collects.
static PROGRESS: Mutex<()> = Mutex::new(());
static FINISHED: Condvar = Condvar::new();

impl Class {
    #[inline]
    pub fn is_initialized(&self) -> bool {
        self.state.initialization.load(Acquire) == INITIALIZED
    }

    pub fn has_failed(&self) -> bool {
        self.state.initialization.load(Acquire) == FAILED
    }

    /// Returns once the class is initialised, or at once if this thread is initialising it.
    #[inline]
    pub fn initialize(&'static self, t: &mut Thread) -> Result<()> {
        if self.is_initialized() || self.state.initializer.load(Relaxed) == t.lock_id.get() {
            return Ok(());
        }
        t.scope(|t| self.initialize_slowly(t))
    }

    #[cold]
    fn initialize_slowly(&'static self, t: &mut Thread) -> Result<()> {
        t.check_stack()?;
        loop {
            match self.state.initialization.compare_exchange(LINKED, RUNNING, AcqRel, Acquire) {
                Ok(_) => break,
                Err(INITIALIZED) => return Ok(()),
                Err(FAILED) => {
                    let (message, cause) = (
                        format!("Could not initialize class {}", self.java_name()),
                        CLASS_INIT_ERROR.get(t, self.handle()),
                    );
                    return Err(t.throw_caused(errors::NO_CLASS_DEF_FOUND, Some(&message), cause));
                }
                Err(_) => t.stopped(|| {
                    FINISHED.wait_while(&mut PROGRESS.lock(), |()| self.state.initialization.load(Acquire) == RUNNING)
                }),
            }
        }
        self.state.initializer.store(t.lock_id.get(), Relaxed);
        // A program cannot know which classes of the JDK are yet to be initialised, since HotSpot has done others by
        // now, nor that a lambda's class has an initialiser. So these initialisers are shielded from a full stack and
        // from asynchronous exceptions.
        let run = |t: &mut Thread| self.run_initializers(t);
        let outcome = if self.loader.is_boot() || self.is_hidden { t.undisturbed(run) } else { run(t) };
        let outcome = outcome.map_err(|_| self.record_failure(t));
        self.state.initializer.store(0, Relaxed);
        // Compiled code that sees the byte must see the statics too.
        std::sync::atomic::fence(Release);
        // SAFETY: every class object has the byte.
        unsafe { self.object(t).set_unchecked(layout::class::IS_INITIALIZED, u8::from(outcome.is_ok())) };
        let _progress = PROGRESS.lock();
        self.state.initialization.store(if outcome.is_ok() { INITIALIZED } else { FAILED }, Release);
        FINISHED.notify_all();
        outcome
    }

    fn run_initializers(&'static self, t: &mut Thread) -> Result<()> {
        for (index, constant) in &self.state.initial_values {
            t.scope(|t| {
                let (field, bits) = (&self.fields()[*index as usize], link::constant_value(t, self, constant)?.bits());
                self.object(t).set_bits(field.kind, field.offset as usize, bits);
                Ok(())
            })?;
        }
        if !self.is_interface() {
            if let Some(superclass) = self.superclass {
                superclass.initialize(t)?;
            }
            self.initialize_interfaces(t, &mut Vec::new())?;
        }
        match self.declared_method(b"<clinit>", b"()V") {
            Some(initializer) => t.call(initializer, &[]).map(drop),
            None => Ok(()),
        }
    }

    /// Initialises the superinterfaces that declare default methods, depth first.
    fn initialize_interfaces(&'static self, t: &mut Thread, seen: &mut Vec<&'static Class>) -> Result<()> {
        for &interface in self.interfaces {
            if !seen.contains(&interface) {
                seen.push(interface);
                interface.initialize_interfaces(t, seen)?;
                let has_default =
                    || interface.methods().iter().any(|method| method.flags & (access::ABSTRACT | access::STATIC) == 0);
                if !interface.is_initialized() && has_default() {
                    interface.initialize(t)?;
                }
            }
        }
        Ok(())
    }

    fn record_failure(&'static self, t: &mut Thread) -> Thrown {
        let exception = t.take_exception();
        // If the heap or the stack is too full to make the summary, go without: later uses fail all the same.
        match summarize(t, exception) {
            Ok(summary) => CLASS_INIT_ERROR.set(t, self.handle(), summary),
            Err(_) => _ = t.take_exception(),
        }
        if exception.obj(t).class().extends_boot_class(errors::ERROR) {
            t.throw_object(exception)
        } else {
            t.throw_caused(errors::INITIALIZER_ERROR, None, exception)
        }
    }
}

/// The cause that later uses of a failed class report. It names the exception, and has its stack trace.
fn summarize(t: &mut Thread, exception: Handle) -> Result<Handle> {
    let message = THROWABLE_MESSAGE.of(exception.obj(t)).map(|message| format!(": {}", message.string_lossy()));
    let thread = t.current().get(t).and_then(|thread| THREAD_NAME.of(thread)).map(|name| name.string_lossy());
    let class = exception.obj(t).class().java_name();
    let message =
        format!("Exception {class}{} [in thread \"{}\"]", message.unwrap_or_default(), thread.unwrap_or_default());
    let summary = t.new_exception(errors::INITIALIZER_ERROR, Some(&message), Handle::NULL)?;
    THROWABLE_BACKTRACE.set(t, summary, THROWABLE_BACKTRACE.get(t, exception));
    THROWABLE_DEPTH.set(t, summary, THROWABLE_DEPTH.get(t, exception));
    Ok(summary)
}
