//! Compiling a method to baseline code, in three steps. Only the first and the last run as a mutator, and they are short.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::*};
use std::time::{Duration, Instant};

use grimsey_bytecode::SymbolId;
use grimsey_heap::{Ref, Slot};

use crate::class::Program;
use crate::code::compiled_method::{CodeKind, symbol_of};
use crate::code::view::Outline;
use crate::code::{CallCell, Code, eviction};
use crate::compiler::{Compiled, Datum, Fact};
use crate::link::Link;
use crate::tiering::{Profile, advice};
use crate::{Call, Method, Thread, events, saved, vm};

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
        let (started, counts) = (Instant::now(), !Profile::of(self.method, self.program).counters.is_empty());
        let body = &self.program.body;
        let compile = || vm().hooks.compilers.baseline.compile(self.method.into(), body, &self.facts, counts);
        self.compiled = match saved::baseline::key(self.method, body, &self.facts, counts) {
            Some(key) => advice::baseline_code(key, compile),
            None => compile(),
        };
        vm().stats.compile_ns.add(started.elapsed().as_nanos() as u64);
    }

    /// Checks the facts, fills the pools from the symbols, and publishes the code. Loads no class and runs no Java.
    /// `None` if the compiler gave up, a fact no longer holds, or the code cache has no room.
    pub fn install(self, t: &mut Thread) -> Option<&'static Code> {
        let Compilation { method, program, facts, compiled, blocking } = self;
        let (mut compiled, installed, stats) = (compiled?, &vm().code, &vm().stats);
        // Facts only ever grow, so one that holds now still does after the safepoint below.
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
        let data_size = size_of_val(&cells[..]) + 4 * (literals.len() + compiled.class_pool.len());
        t.enter_native();
        let room = eviction::reserve(t, compiled.code.len(), data_size);
        t.leave_native();

        let (started, room) = (Instant::now(), room?);
        let objects = compiled.class_pool.iter().map(|&id| Slot::new(linked_object(program, id))).collect();
        let mut next = room.data.start;
        // SAFETY: the room has just been reserved for these three, and the most aligned comes first.
        let (cells, literals, class_pool) =
            unsafe { (place(&mut next, cells), place(&mut next, literals), place::<Slot>(&mut next, objects)) };
        for relocation in &compiled.relocations {
            let address = match relocation.datum {
                Datum::Cell(index) => &raw const cells[index as usize] as usize,
                Datum::Hits(index) => cells[index as usize].hits.as_ptr() as usize,
                Datum::Counter(index) => profile.counters[index as usize].as_ptr() as usize,
                Datum::Literal(index) => &raw const literals[index as usize] as usize,
                Datum::Class(index) => class_pool[index as usize].address(),
            };
            relocate(&mut compiled.code, room.code.start, relocation.end, address);
        }

        let earlier = profile.compilations.fetch_add(1, Relaxed);
        let kind = CodeKind::Baseline {
            sites: compiled.sites.into(),
            entries: compiled.entries.into(),
            step_budget: AtomicU32::new(vm().tiering.thresholds.step_budget(program.body.insns.len(), earlier)),
        };
        let (is_retired, was_seen) = (AtomicBool::new(false), AtomicBool::new(true));
        let positions = compiled.starts.into_iter().zip(0..).take_while(|_| events::is_watched()).collect();
        let outline = Outline { length: compiled.code.len() as u32, is_for_loop: false, positions };
        let code = Code { method, program, room, class_pool, cells, kind, outline, is_retired, was_seen };
        let code = installed.cache.commit(code, &compiled.code);
        profile.baseline().map(Code::retire);
        installed.cache.all.lock().push(code);
        let mut holdings = method.holder.holdings.lock();
        method.holder.write_held(|| holdings.code.push(code));
        profile.baseline.store(std::ptr::from_ref(code).cast_mut(), Release);
        profile.choose_entry(method);
        drop(holdings);

        stats.baseline_blocking.add((blocking + started.elapsed()).as_nanos() as u64);
        stats.code_bytes.add(compiled.code.len() as u64);
        (if earlier == 0 { &stats.baseline_methods } else { &stats.recompilations }).add(1);
        code.announce(t, Vec::new());
        Some(code)
    }
}

/// Makes the four bytes before `end`, in code that is to run at `start`, the distance from there to `address`.
pub(crate) fn relocate(code: &mut [u8], start: usize, end: u32, address: usize) {
    let end = end as usize;
    code[end - 4..end].copy_from_slice(&((address - (start + end)) as u32).to_le_bytes());
}

fn linked_call(program: &Program, id: SymbolId) -> Option<&Call> {
    if let Link::Call(call) = program.links[usize::from(id.0)].get()? { Some(call) } else { None }
}

fn linked_object(program: &Program, id: SymbolId) -> Ref {
    match program.links[usize::from(id.0)].get() {
        Some(Link::Class(class)) => class.object.get(),
        Some(Link::Field(field)) => field.class.object.get(),
        Some(Link::Call(call)) => call.appendix.to_ref(),
        Some(Link::Constant(value)) => value.handle().to_ref(),
        Some(Link::Failed(_)) | None => unreachable!("only a symbol that has a fact gets a pool entry"),
    }
}

/// Moves `items` to the address `next`, and advances that.
///
/// # Safety
/// The memory is aligned, large enough, and used for nothing else for as long as the result is.
pub(crate) unsafe fn place<T>(next: &mut usize, items: Vec<T>) -> &'static [T] {
    let (start, count) = (*next as *mut T, items.len());
    *next += count * size_of::<T>();
    // SAFETY: the caller's promise.
    unsafe {
        items.into_iter().enumerate().for_each(|(index, item)| start.add(index).write(item));
        std::slice::from_raw_parts(start, count)
    }
}
