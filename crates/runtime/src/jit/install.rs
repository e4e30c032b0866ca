//! Compiling a method, in three steps. Only the first and the last run as a mutator, and they are short.

use std::sync::atomic::{AtomicU32, Ordering::*};
use std::time::{Duration, Instant};

use grimsey_bytecode::SymbolId;
use grimsey_heap::{Ref, Slot};

use super::code::symbol_of;
use super::{CallCell, Code, Compiled, Datum, Fact, Profile};
use crate::class::Program;
use crate::link::Link;
use crate::{Call, Method, Thread, immortal, vm};

/// A compilation in flight. It holds no heap address, so any number of collections may come between its steps.
pub struct Compilation {
    method: &'static Method,
    program: &'static Program,
    facts: Vec<Fact>,
    compiled: Option<Compiled>,
    /// How long it could have held up a collection.
    blocking: Duration,
}

impl Compilation {
    /// Notes what is known of the method's symbols. `None` if the method has never been called, or has no bytecode.
    pub fn begin(_: &Thread, method: &'static Method) -> Option<Compilation> {
        let (started, program) = (Instant::now(), method.program()?);
        let facts = (0..program.links.len()).map(|id| Fact::about(method, program, SymbolId(id as u16))).collect();
        Some(Compilation { method, program, facts, compiled: None, blocking: started.elapsed() })
    }

    /// Needs no thread, and is meant to run while the caller's is stopped.
    pub fn compile(&mut self) {
        let started = Instant::now();
        self.compiled = vm().jit.compiler.compile(&self.program.body, !self.method.is_static(), &self.facts);
        vm().stats.compile_ns.add(started.elapsed().as_nanos() as u64);
    }

    /// Checks the facts, fills the pools from the symbols, and publishes the code. Loads no class and runs no Java.
    /// `None` if the compiler gave up, a fact no longer holds, or the code cache is full.
    pub fn install(self, _: &Thread) -> Option<&'static Code> {
        let Compilation { method, program, facts, compiled, blocking } = self;
        let (started, mut compiled, jit, stats) = (Instant::now(), compiled?, &vm().jit, &vm().stats);
        if !facts.iter().zip(0..).all(|(fact, id)| fact.is_implied_by(Fact::about(method, program, SymbolId(id)))) {
            return None;
        }
        let profile = Profile::of(method, program);
        let cells = compiled.cells.iter().map(|&index| {
            let call = linked_call(program, symbol_of(&program.body.insns[index as usize])?)?;
            Some(CallCell::new(call, profile.cache(index)))
        });
        let cells: Vec<CallCell> = cells.collect::<Option<_>>()?;
        let literals: Vec<u32> = compiled
            .literal_pool
            .iter()
            .map(|&id| Some(linked_call(program, id)?.method.id.0))
            .collect::<Option<_>>()?;
        let objects: Vec<Slot> =
            compiled.class_pool.iter().map(|&id| linked_object(program, id).map(Slot::new)).collect::<Option<_>>()?;

        let room =
            jit.cache.reserve(compiled.code.len(), size_of_val(&cells[..]) + 4 * (literals.len() + objects.len()))?;
        let mut next = room.data;
        // SAFETY: the room has just been reserved for these three, and the most aligned comes first.
        let (cells, literals, class_pool) =
            unsafe { (place(&mut next, cells), place(&mut next, literals), place(&mut next, objects)) };
        for relocation in &compiled.relocations {
            let address = match relocation.datum {
                Datum::Cell(index) => &raw const cells[index as usize] as usize,
                Datum::Literal(index) => &raw const literals[index as usize] as usize,
                Datum::Class(index) => class_pool[index as usize].address(),
            };
            let end = relocation.end as usize;
            compiled.code[end - 4..end].copy_from_slice(&((address - (room.code + end)) as u32).to_le_bytes());
        }

        let earlier = profile.compilations.fetch_add(1, Relaxed);
        let code = immortal(Code {
            method,
            program,
            start: room.code,
            size: compiled.code.len(),
            sites: compiled.sites.into(),
            entries: compiled.entries.into(),
            class_pool,
            cells,
            step_budget: AtomicU32::new(jit.thresholds.step_budget(program.body.insns.len(), earlier)),
        });
        jit.cache.commit(code, &compiled.code);
        let mut holdings = method.holder.holdings.lock();
        holdings.code.push(code);
        method.holder.mark_card();
        profile.code.store(std::ptr::from_ref(code).cast_mut(), Release);
        method.set_entry(code.start);
        drop(holdings);

        let blocking = (blocking + started.elapsed()).as_nanos() as u64;
        stats.gc_blocked_total_ns.add(blocking);
        stats.gc_blocked_max_ns.raise_to(blocking);
        stats.code_bytes.add(code.size as u64);
        (if earlier == 0 { &stats.baseline_methods } else { &stats.recompilations }).add(1);
        if let Some(map) = &jit.perf_map {
            map.record(code);
        }
        Some(code)
    }
}

fn linked_call(program: &Program, id: SymbolId) -> Option<&Call> {
    if let Link::Call(call) = program.links[usize::from(id.0)].get()? { Some(call) } else { None }
}

fn linked_object(program: &Program, id: SymbolId) -> Option<Ref> {
    match program.links[usize::from(id.0)].get()? {
        Link::Class(class) => Some(class.object.get()),
        Link::Field(field) => Some(field.class.object.get()),
        Link::Call(call) => Some(call.appendix.to_ref()),
        Link::Constant(value) => Some(value.handle().to_ref()),
        Link::Failed(_) => None,
    }
}

/// Moves `items` to the address `next`, and advances that.
///
/// # Safety
/// The memory is aligned, large enough, used for nothing else and never freed.
unsafe fn place<T>(next: &mut usize, items: Vec<T>) -> &'static [T] {
    let (start, count) = (*next as *mut T, items.len());
    *next += count * size_of::<T>();
    // SAFETY: the caller's promise.
    unsafe {
        items.into_iter().enumerate().for_each(|(index, item)| start.add(index).write(item));
        std::slice::from_raw_parts(start, count)
    }
}
