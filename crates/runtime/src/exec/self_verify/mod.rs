//! `--self-verify`: checking compiled code against the interpreter.
//!
//! Every call comes through here. One that is to be checked is first *rehearsed*: interpreted, with its stores kept
//! aside. Then the real code runs, just as it would without the check, and must end with the same result and stores.

mod expectation;
mod natives;
mod overlay;
mod rehearsal;

use std::cell::{Cell, RefCell};

use expectation::Expectation;
use foldhash::HashMap;

use crate::arch::stubs;
use crate::code::Code;
use crate::{Arguments, Method, MethodId, Result, Thread, vm};

/// `EX_SOFTWARE`.
const EXIT_STATUS: i32 = 70;
/// A method that cannot be checked is tried again after at most 2 to the power of this many calls.
const MAX_FAILURES: u32 = 12;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Idle,
    Rehearsing,
    /// The real run of a checked call is under way.
    Performing,
}

/// What this thread has done with the present code of a method.
#[derive(Default)]
struct History {
    entry: usize,
    calls: u64,
    next_try: u64,
    failures: u32,
}

thread_local! {
    static PHASE: Cell<Phase> = const { Cell::new(Phase::Idle) };
    static HISTORIES: RefCell<HashMap<MethodId, History>> = RefCell::default();
}

/// Calls a method that has bytecode, with the arguments in the thread's buffer.
pub(super) fn call(t: &mut Thread, method: &'static Method) -> Result<u64> {
    if !is_due(method) {
        return perform(t, method);
    }
    t.scope(|t| {
        // No frame keeps its class loaded yet.
        method.holder.retain(t);
        let (arguments, before) = (Arguments(()).all(t, method), disturbances(t));
        let outer = PHASE.replace(Phase::Rehearsing);
        let expectation = Expectation::rehearse(t, method, &arguments);
        note_try(method, expectation.is_some());
        PHASE.set(if expectation.is_some() { Phase::Performing } else { outer });

        let tier = if method.optimized_code().is_some() || method.has_osr_code() { "optimised" } else { "baseline" };
        t.set_arguments(arguments.iter().map(|value| value.bits()));
        let result = perform(t, method);
        PHASE.set(outer);
        match expectation.map(|expectation| expectation.compare(t, result.as_ref().ok().copied())) {
            Some(Ok(())) => vm().stats.verified_calls.add(1),
            Some(Err(difference)) if before.is_some() && before == disturbances(t) => fail(method, tier, &difference),
            _ => vm().stats.unverified_calls.add(1),
        }
        result
    })
}

/// Changes if another thread runs, or if the stack or the heap runs out. Either can make a difference.
fn disturbances(t: &Thread) -> Option<impl PartialEq + use<>> {
    Some((t.others_progress()?, vm().stats.exhaustions.get()))
}

fn best_code(method: &Method) -> Option<usize> {
    method.optimized_code().or_else(|| method.compiled_code()).map(Code::start)
}

fn perform(t: &mut Thread, method: &'static Method) -> Result<u64> {
    t.unchecked_entry.set(best_code(method).unwrap_or_else(stubs::interpreter_entry));
    t.enter(method)
}

/// The check of an outer call covers those inside it. Some of them are checked too, to name a fault more closely.
fn is_due(method: &Method) -> bool {
    let Some(entry) = best_code(method) else { return false };
    if PHASE.get() == Phase::Rehearsing {
        return false;
    }
    HISTORIES.with_borrow_mut(|histories| {
        let history = histories.entry(method.id).or_default();
        if history.entry != entry {
            *history = History { entry, ..History::default() };
        }
        history.calls += 1;
        history.calls >= history.next_try && (PHASE.get() == Phase::Idle || history.calls.is_power_of_two())
    })
}

fn note_try(method: &Method, has_worked: bool) {
    HISTORIES.with_borrow_mut(|histories| {
        let history = histories.entry(method.id).or_default();
        history.failures = if has_worked { 0 } else { MAX_FAILURES.min(history.failures + 1) };
        history.next_try = history.calls + (1 << history.failures) / 2;
    });
}

fn fail(method: &Method, tier: &str, difference: &str) -> ! {
    let name = method.symbol_name();
    let report =
        format!("grimsey: self-verification failed in the {tier} code of {name}, or in what it calls\n{difference}");
    let _ = std::io::Write::write_all(&mut std::io::stderr(), report.as_bytes());
    // SAFETY: it ends the process, without running what other threads may still be using.
    unsafe { libc::_exit(EXIT_STATUS) }
}
