//! Taking the optimiser's output, fresh or saved, to the [installer](super::install).

use std::sync::atomic::Ordering::Relaxed;

use grimsey_bytecode::Target;

use super::CodeKind;
use super::compiled_method::VALIDITY_WORD;
use super::install::NewCode;
use crate::compiler::{Datum, Environment, Optimized, PoolEntry, Queries};
use crate::{Method, Obj, vm};

/// Returns false if what the code relies on has changed meanwhile.
pub(crate) fn install(
    queries: &Queries,
    method: &'static Method,
    osr_entry: Option<Target>,
    optimized: Optimized,
) -> Result<bool, &'static str> {
    let Optimized { code: bytes, entry, pool, relocations, maps, size, guarded_inlines } = optimized;
    let version = queries.version(method).ok_or("it has no bytecode")?;
    // The maps name the versions that are current as they are made.
    if !queries.are_versions_current() {
        return Ok(false);
    }
    let (mut objects, mut literals, mut data) = (Vec::new(), vec![0], Vec::with_capacity(pool.len()));
    for entry in &pool {
        match *entry {
            PoolEntry::Object(object) => {
                data.push(Datum::Class(objects.len() as u32));
                objects.push(object);
            }
            PoolEntry::Method(callee) => {
                data.push(Datum::Literal(literals.len() as u32));
                literals.push(callee.loaded().id.0);
            }
            PoolEntry::Invalid => data.push(Datum::Literal(VALIDITY_WORD as u32)),
        }
    }
    // The id of a dead method is used again, so the code has to die with any method that it names.
    for holder in literals[1..].iter().map(|&id| crate::MethodId(id).method().holder) {
        if !holder.home.is_immortal() && !std::ptr::eq(holder.home, method.holder.home) {
            objects.push(queries.class_object(holder.into()));
        }
    }

    let (length, profile) = (bytes.len(), version.profile());
    let new = NewCode {
        version,
        kind: CodeKind::Optimized { entry, maps: Box::new(maps), sources: queries.sources(), is_aot: queries.is_aot },
        bytes,
        cells: Vec::new(),
        literals,
        object_count: objects.len(),
        osr_entry,
        positions: queries.positions.take(),
    };
    let relocations = relocations.into_iter().map(|(end, index)| (end, data[usize::from(index)]));
    let placed =
        queries.with_stopped_thread(|t| new.place(t, relocations)).ok_or("the code cache has no room for it")?;

    let published = queries.as_mutator(|t| {
        match profile.optimized() {
            _ if !queries.are_versions_current() || queries.meets_point() => {
                placed.discard();
                return None;
            }
            // AOT code goes even if this code is dropped, since only baseline code asks again.
            Some(earlier) if osr_entry.is_none() && earlier.is_aot() => _ = earlier.retire(),
            Some(_) if queries.is_aot => {
                placed.discard();
                return None;
            }
            _ => {}
        }
        let objects = objects.iter().map(|&id| queries.find(t, id).map(Obj::to_ref));
        placed.publish(t, objects, &queries.assumptions.borrow(), queries.remarks.take())
    });
    if published.is_none() {
        return Ok(false);
    }
    match osr_entry {
        Some(_) => profile.set_loop_budget(0),
        None if queries.is_aot => {}
        None => profile.optimized_size.store(size, Relaxed),
    }
    let stats = &vm().stats;
    stats.optimized_methods.add(1);
    stats.guarded_inlines.add(guarded_inlines.into());
    stats.optimized_code_bytes.add(length as u64);
    Ok(true)
}
