//! Making room in the code cache: freeing the code that has retired, and retiring the code that is cold.

use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashSet;

use crate::code::Code;
use crate::code::cache::CodeBlock;
use crate::code::compiled_method::CodeKind;
use crate::{Thread, ThreadState, exec, vm};

/// Takes room in the code cache, and first evicts code if need be. The thread is stopped, and runs only to evict.
pub(crate) fn reserve(t: &mut Thread, code_size: usize, data_size: usize) -> Option<CodeBlock> {
    let cache = &vm().code.cache;
    // One method that fills the cache would only push out all the others, again and again.
    if code_size + data_size > cache.limit / 4 {
        return None;
    }
    if !cache.claim_collection()
        && let Some(block) = cache.reserve(code_size, data_size)
    {
        return Some(block);
    }
    t.leave_native();
    let block = t.stop_the_world(|_, threads| {
        collect(threads);
        cache.reserve(code_size, data_size)
    });
    t.enter_native();
    block
}

/// Frees what has retired and, while the cache is over half full, what is cold.
fn collect(threads: &[&'static ThreadState]) {
    let (manager, stats) = (&vm().code, &vm().stats);
    manager.apply_patches();
    let running: HashSet<usize> =
        threads.iter().flat_map(|thread| exec::running_code(thread)).map(Code::start).collect();
    let all = manager.cache.all.lock();
    let is_idle = |code: &&Code| !running.contains(&code.start()) && code.may_be_frozen.load(Relaxed) == 0;
    let mut idle: Vec<&'static Code> = all.iter().copied().filter(is_idle).collect();
    idle.sort_by_cached_key(|code| warmth(code));
    let mut excess = manager.cache.used().saturating_sub(manager.cache.limit / 2);
    let mut doomed = Vec::new();
    for code in idle {
        if excess == 0 && warmth(code) != Warmth::Dead {
            break;
        }
        excess = excess.saturating_sub(code.block.size());
        doomed.push(code);
    }
    for code in all.iter() {
        code.was_seen.store(false, Relaxed);
    }
    drop(all);
    stats.code_collections.add(1);
    free(doomed);
}

/// Frees the code of dead classes, and the `stale` code. None of it is on a stack, since a frame would have kept its
/// holder and its pool alive.
pub(crate) fn free_unloaded(stale: &[&'static Code]) {
    let stale: HashSet<usize> = stale.iter().map(|code| code.start()).collect();
    let is_doomed = |code: &&Code| code.method().holder.is_unloaded() || stale.contains(&code.start());
    let doomed = vm().code.cache.all.lock().iter().copied().filter(is_doomed).collect();
    free(doomed);
}

/// The world is stopped, no patch is queued, and no stack holds any of the code.
fn free(doomed: Vec<&'static Code>) {
    let (manager, stats) = (&vm().code, &vm().stats);
    let starts: HashSet<usize> = doomed.iter().map(|code| code.start()).collect();
    let stays = |code: &&'static Code| !starts.contains(&code.start());
    manager.cache.all.lock().retain(stays);
    manager.hierarchy.retain_dependents(stays);
    for &code in &doomed {
        if code.retire() && code.profile().baseline().is_none() {
            code.version.hotness.store(0, Relaxed);
        }
        code.method().holder.state.holdings.lock().code.retain(stays);
    }
    stats.methods_freed.add(doomed.len() as u64);
    for code in doomed {
        let method = code.method().declaration();
        // SAFETY: no stack holds it, and it has left its profile, its holder, the patch queue and the two lists.
        manager.leases.release(method, unsafe { manager.cache.free(code) });
    }
}

/// Among equals, the oldest code goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Warmth {
    Dead,
    Superseded,
    Baseline,
    Optimized,
    Seen,
}

fn warmth(code: &Code) -> Warmth {
    match code.kind {
        _ if code.is_retired() => Warmth::Dead,
        CodeKind::Baseline { .. } if code.profile().optimized().is_some() => Warmth::Superseded,
        _ if code.was_seen.load(Relaxed) => Warmth::Seen,
        CodeKind::Baseline { .. } => Warmth::Baseline,
        CodeKind::Optimized { .. } => Warmth::Optimized,
    }
}
