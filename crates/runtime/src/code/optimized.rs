//! Installing optimised code. All but filling the class pool, checking the assumptions and publishing is done stopped.

use std::sync::atomic::{AtomicBool, Ordering::*};

use grimsey_bytecode::Target;
use grimsey_heap::{Ref, Slot};

use crate::code::compiled_method::CodeKind;
use crate::code::baseline::{place, relocate};
use crate::code::view::Outline;
use crate::code::{Code, eviction};
use crate::compiler::{Optimized, PoolEntry, Queries};
use crate::{Method, vm};

/// Loads no class and runs no Java. Returns false if what the code relies on has changed meanwhile.
pub(crate) fn install(
    queries: &Queries,
    method: &'static Method,
    osr_entry: Option<Target>,
    optimized: Optimized,
) -> Result<bool, &'static str> {
    let Optimized { code: mut bytes, entry, pool, relocations, maps, size, guarded_inlines } = optimized;
    let (installed, stats) = (&vm().code, &vm().stats);
    let program = method.program().ok_or("it has no bytecode")?;
    let room = queries.with_stopped_thread(|t| eviction::reserve(t, bytes.len(), 8 * (pool.len() + 1)));
    let room = room.ok_or("the code cache has no room for it")?;

    // Each entry is two slots. The objects come first, and the validity word, which is shared, comes last.
    let objects = || pool.iter().filter_map(|entry| if let PoolEntry::Object(id) = *entry { Some(id) } else { None });
    let object_count = objects().count();
    let mut words = vec![0; pool.len() + 1];
    let (mut next_object, mut next_literal) = (0..object_count, object_count..);
    let positions: Vec<usize> = pool
        .iter()
        .filter_map(|entry| match entry {
            PoolEntry::Object(_) => next_object.next(),
            PoolEntry::Method(method) => {
                next_literal.next().inspect(|&position| words[position] = method.loaded().id.0)
            }
            PoolEntry::Invalid => Some(pool.len()),
        })
        .collect();
    let slots = words.into_iter().flat_map(|word| [word, 0].map(|half| Slot::new(Ref(half)))).collect();
    // SAFETY: the room has just been reserved for these slots, and lasts as long as the code.
    let slots: &[Slot] = unsafe { place(&mut room.data.start.clone(), slots) };
    for (end, index) in relocations {
        relocate(&mut bytes, room.code.start, end, slots[2 * positions[usize::from(index)]].address());
    }
    let code = Code {
        method,
        program,
        room,
        class_pool: &slots[..2 * object_count],
        cells: &[],
        kind: CodeKind::Optimized {
            entry,
            maps: Box::new(maps),
            is_invalid: &slots[2 * pool.len()].0,
            is_aot: queries.is_aot,
        },
        outline: Outline {
            length: bytes.len() as u32,
            is_for_loop: osr_entry.is_some(),
            positions: queries.positions.take(),
        },
        is_retired: AtomicBool::new(false),
        was_seen: AtomicBool::new(true),
    };
    let code = installed.cache.commit(code, &bytes);
    let profile = code.profile();

    let is_published = queries.as_mutator(|t| {
        // AOT code goes even if this code is dropped, since only baseline code asks again.
        profile.optimized().filter(|earlier| osr_entry.is_none() && earlier.is_aot()).map(Code::retire);
        let mut entries = objects().zip(code.class_pool.iter().step_by(2));
        let is_filled = entries.all(|(id, slot)| queries.find(t, id).map(|object| slot.set(object.to_ref())).is_some());
        let publish = || {
            installed.cache.all.lock().push(code);
            let mut holdings = method.holder.holdings.lock();
            method.holder.write_held(|| holdings.code.push(code));
            match osr_entry {
                Some(index) => profile.osr_entries.lock().push((index, code)),
                None => profile.optimized.store(std::ptr::from_ref(code).cast_mut(), Release),
            }
            profile.choose_entry(method);
        };
        let is_published = is_filled
            && !(code.is_aot() && profile.optimized().is_some())
            && method.holder.handle().get(t).is_some()
            && installed.hierarchy.depend(code, &queries.assumptions.borrow(), publish);
        is_published.then(|| code.announce(t, queries.remarks.take())).is_some()
    });
    if !is_published {
        // SAFETY: nothing has been told of it.
        installed.cache.release(unsafe { installed.cache.free(code) });
        return Ok(false);
    }
    match osr_entry {
        Some(_) => profile.set_loop_budget(0),
        None if queries.is_aot => {}
        None => profile.optimized_size.store(size, Relaxed),
    }
    stats.optimized_methods.add(1);
    stats.guarded_inlines.add(guarded_inlines.into());
    stats.code_bytes.add(bytes.len() as u64);
    stats.optimized_code_bytes.add(bytes.len() as u64);
    Ok(true)
}
