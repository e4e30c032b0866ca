//! Taking the optimiser's output, fresh or saved, to the [installer](super::install).

use std::sync::atomic::Ordering::Relaxed;

use grimsey_bytecode::Target;

use super::CodeKind;
use super::install::NewCode;
use crate::compiler::{Datum, Environment, Optimized, Queries, Recipe};
use crate::{Method, Obj, vm};

/// Returns false if what the code relies on has changed meanwhile.
pub(crate) fn install(
    queries: &Queries,
    method: &'static Method,
    osr_entry: Option<Target>,
    optimized: Optimized,
) -> Result<bool, &'static str> {
    let Optimized { code: mut bytes, recipes, relocations, maps, size, guarded_inlines } = optimized;
    let version = queries.version(method).ok_or("it has no bytecode")?;
    // The maps name the versions that are current as they are made.
    if !queries.are_versions_current() {
        return Ok(false);
    }
    let (mut objects, mut callees, mut words) = (Vec::new(), Vec::new(), Vec::with_capacity(recipes.len()));
    for &recipe in &recipes {
        words.push(match recipe {
            Recipe::Object(_) => objects.len() as u32,
            Recipe::Method(callee) => callee.loaded().id.0,
            // The code has the class in its pool too.
            Recipe::Key(class) => class.loaded().key,
        });
        match recipe {
            Recipe::Object(object) => objects.push(object),
            Recipe::Method(callee) => callees.push(callee.loaded()),
            Recipe::Key(_) => {}
        }
    }
    // The id of a dead method is used again, so the code has to die with any method that it names.
    for holder in callees.iter().map(|callee| callee.holder) {
        if !holder.home.is_immortal() && !std::ptr::eq(holder.home, method.holder.home) {
            objects.push(queries.class_object(holder.into()));
        }
    }
    let mut distances = Vec::with_capacity(relocations.len());
    for (end, recipe) in relocations {
        match (recipes[usize::from(recipe)], words[usize::from(recipe)]) {
            (Recipe::Object(_), index) => distances.push((end, Datum::Class(index))),
            (_, word) => bytes[end as usize - 4..end as usize].copy_from_slice(&word.to_le_bytes()),
        }
    }
    // Only tools read these.
    let literals = if crate::events::is_watched() { callees.iter().map(|it| it.id.0).collect() } else { Vec::new() };

    let (length, profile) = (bytes.len(), version.profile());
    let new = NewCode {
        version,
        kind: CodeKind::Optimized { maps: Box::new(maps), sources: queries.sources(), is_aot: queries.is_aot },
        bytes,
        cells: Vec::new(),
        literals,
        object_count: objects.len(),
        osr_entry,
        positions: queries.positions.take(),
    };
    let placed = queries
        .with_stopped_thread(|t| new.place(t, distances.into_iter()))
        .ok_or("the code cache has no room for it")?;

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
