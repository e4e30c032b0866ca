//! Compiling a method to baseline code, in three steps. Only the first and the last run as a mutator, and they are short.

use std::sync::atomic::{AtomicU32, Ordering::*};
use std::time::{Duration, Instant};

use grimsey_bytecode::SymbolId;
use grimsey_heap::Ref;

use super::compiled_method::symbol_of;
use super::install::NewCode;
use super::{CallCell, Code, CodeKind};
use crate::class::LoweredMethod;
use crate::compiler::{Compiled, Fact};
use crate::link::Link;
use crate::tiering::advice;
use crate::{Call, Method, Thread, Version, debug, events, redefine, saved, vm};

/// A compilation in flight. It holds no heap address, so any number of collections may come between its steps.
pub struct Compilation {
    version: &'static Version,
    facts: Vec<Fact>,
    compiled: Option<Compiled>,
    /// Whether its facts have been chosen for a VM that redefines classes.
    allows_redefinition: bool,
    /// How long it could have held up a collection.
    blocking: Duration,
}

impl Compilation {
    /// Notes what is known of the method's symbols. `None` if the method has never been called, or has no bytecode.
    pub fn begin(_: &Thread, method: &'static Method) -> Option<Compilation> {
        Compilation::of(method.version()?)
    }

    pub(crate) fn of(version: &'static Version) -> Option<Compilation> {
        let (started, lowered) = (Instant::now(), version.lowered()?);
        let allows_redefinition = redefine::is_allowed();
        let facts = lowered.links.ids().map(|id| Fact::about(version.method, lowered, id)).collect();
        Some(Compilation { version, facts, compiled: None, allows_redefinition, blocking: started.elapsed() })
    }

    /// Needs no thread, and is meant to run while the caller's is stopped.
    pub fn compile(&mut self) {
        let (started, counts) = (Instant::now(), !self.version.profile().counters.is_empty());
        let (method, body) = (self.version.method, &self.version.bytecode().body);
        let compile = || vm().hooks.compilers.baseline.compile(method.into(), body, &self.facts, counts);
        self.compiled = match saved::baseline::key(method, body, &self.facts, counts) {
            Some(key) => advice::baseline_code(key, compile),
            None => compile(),
        };
        vm().stats.compile_ns.add(started.elapsed().as_nanos() as u64);
    }

    /// Checks the facts, takes the pools from the symbols, and installs the code.
    /// `None` if the compiler gave up, a fact no longer holds, or the code cache has no room.
    pub fn install(self, t: &mut Thread) -> Option<&'static Code> {
        let Compilation { version, facts, compiled, allows_redefinition, blocking } = self;
        let (compiled, lowered, profile) = (compiled?, version.bytecode(), version.profile());
        // Facts only ever grow, so one that holds now still does after the safepoint below.
        let still_holds = |(fact, id): (&Fact, _)| fact.is_implied_by(Fact::about(version.method, lowered, id));
        if !facts.iter().zip(lowered.links.ids()).all(still_holds) {
            return None;
        }
        let cells = compiled.cells.iter().map(|&index| {
            let call = linked_call(lowered, symbol_of(&lowered.body.insns[index as usize])?)?;
            Some(CallCell::new(call, profile.cache(index)))
        });
        let literals = compiled.literal_pool.iter().map(|&id| Some(linked_call(lowered, id)?.method.id.0));
        let earlier = profile.compilations.load(Relaxed);
        let new = NewCode {
            version,
            kind: CodeKind::Baseline {
                sites: compiled.sites.into(),
                entries: compiled.entries.into(),
                step_budget: AtomicU32::new(vm().tiering.thresholds.step_budget(lowered.body.insns.len(), earlier)),
            },
            bytes: compiled.code,
            cells: cells.collect::<Option<_>>()?,
            literals: literals.collect::<Option<_>>()?,
            object_count: compiled.class_pool.len(),
            osr_entry: None,
            positions: if events::is_watched() {
                compiled.starts.into_iter().zip(0..).collect()
            } else {
                Box::default()
            },
        };
        t.enter_native();
        let placed = new.place(t, compiled.relocations.iter().map(|it| (it.end, it.datum)));
        t.leave_native();

        let (started, placed, stats) = (Instant::now(), placed?, &vm().stats);
        profile.compilations.fetch_add(1, Relaxed);
        if let Some(outdated) = profile.baseline() {
            outdated.retire();
        }
        let objects = compiled.class_pool.iter().map(|&id| Some(linked_object(lowered, id)));
        let code = placed.publish(t, objects, &[], Vec::new())?;
        if allows_redefinition != redefine::is_allowed() || !debug::may_compile(version) {
            code.retire();
        }
        stats.baseline_blocking.add((blocking + started.elapsed()).as_nanos() as u64);
        (if earlier == 0 { &stats.baseline_methods } else { &stats.recompilations }).add(1);
        Some(code)
    }
}

fn linked_call(lowered: &LoweredMethod, id: SymbolId) -> Option<&Call> {
    if let Link::Call(call) = lowered.links.get(id)? { Some(call) } else { None }
}

fn linked_object(lowered: &LoweredMethod, id: SymbolId) -> Ref {
    match lowered.links.get(id) {
        Some(Link::Class(class)) => class.state.object.get(),
        Some(Link::Field(field)) => field.class.state.object.get(),
        Some(Link::Call(call)) => call.appendix.to_ref(),
        Some(Link::Object(object)) => object.to_ref(),
        Some(Link::Bits(_) | Link::Failed(_)) | None => unreachable!("only a symbol that has a fact gets a pool entry"),
    }
}
