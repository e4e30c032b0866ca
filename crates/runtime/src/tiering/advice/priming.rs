//! Getting a method and its callees ready for the optimiser, which can load, lower and link nothing itself.
//!
//! Advised receivers go into the inline caches here, on a thread of the program, just before a compilation is asked for.

use std::sync::atomic::Ordering::Relaxed;

use grimsey_bytecode::{Body, Insn, Target};

use super::{ClassName, Receiver};
use crate::class::LoweredMethod;
use crate::code::InlineCache;
use crate::code::compiled_method::symbol_of;
use crate::link::Link;
use crate::link::early::Reach;
use crate::tiering::Profile;
use crate::{Dispatch, Method, Thread};

/// More than the optimiser inlines into one method.
const MAX_METHODS: usize = 64;

pub(super) fn prime(t: &mut Thread, root: &'static Method, profile: &'static Profile) {
    let (Some(guidance), round) = (&profile.guidance, profile.deoptimizations() + 1) else { return };
    if guidance.primed_at.swap(round, Relaxed) == round {
        return;
    }
    let reach = Reach::of_profiled(root);
    let (mut methods, mut next) = (vec![root], 0);
    // The scope keeps the receivers loaded, and with them the methods that are still to come.
    t.scope(|t| {
        while let Some(&method) = methods.get(next) {
            next += 1;
            for callee in prime_one(t, method, reach).unwrap_or_default() {
                // Comparing addresses touches no method.
                if methods.len() < MAX_METHODS && !methods.iter().any(|&known| std::ptr::eq(known, callee)) {
                    methods.push(callee);
                }
            }
        }
    });
}

/// Returns the methods that it is known to call.
fn prime_one(t: &mut Thread, method: &'static Method, reach: Reach) -> Option<Vec<&'static Method>> {
    let version = method.version_early(t)?;
    let (lowered, profile) = (version.bytecode(), version.profile());
    let (guidance, mut callees) = (profile.guidance.as_ref(), Vec::new());
    if let Some(guidance) = guidance {
        // Adding one may run Java, so the lock is not held meanwhile.
        let waiting = std::mem::take(guidance.receivers.lock().get_mut());
        for receiver in waiting {
            match add_receiver(t, method, profile, &receiver, reach) {
                Some(callee) => callees.push(callee),
                None => guidance.receivers.lock().get_mut().push(receiver),
            }
        }
    }
    // What has never been linked is best left so: the optimiser takes its paths to be dead.
    let history = guidance.and_then(|guidance| guidance.history.as_ref());
    let was_linked = |id| match history {
        Some(history) => history.has_linked(id),
        None => guidance.is_some() && method.hotness() == 0,
    };
    for id in lowered.links.ids() {
        let link =
            lowered.links.get(id).or_else(|| if was_linked(id) { lowered.link_early(t, method, id) } else { None });
        if let Some(Link::Call(call)) = link {
            callees.push(call.method);
        }
    }
    Some(callees)
}

/// Returns the method that the call runs on that class.
pub(super) fn add_receiver(
    t: &mut Thread,
    method: &'static Method,
    profile: &Profile,
    receiver: &Receiver,
    reach: Reach,
) -> Option<&'static Method> {
    let lowered: &'static LoweredMethod = method.lowered().filter(|_| !method.is_redefined())?;
    let loader = method.class.loader;
    let cache = profile.caches.iter().find(|cache| cache.pc == receiver.pc)?;
    let class = match &receiver.class {
        ClassName::Key(key) => key.find(t).ok()?,
        ClassName::Spelled(name) => reach.load(t, loader, name)?,
    };
    // Linking may collect, and nothing else need keep the class alive.
    class.retain(t);
    let symbol = symbol_of(&lowered.body.insns[cache.index as usize])?;
    let Link::Call(call) = lowered.link_early(t, method, symbol)? else { return None };
    let is_dispatched = matches!(call.dispatch, Dispatch::Virtual(_) | Dispatch::Interface);
    let has_instances = class.is_instantiable() || class.component().is_some();
    if !is_dispatched || !has_instances || !class.is_subtype_of(call.method.class) {
        return None;
    }
    let target = t.quietly(|t| class.select(t, call.method))?;
    if cache.receivers(t).classes.is_empty() {
        count_way_to(&lowered.body, profile, cache);
    }
    cache.record(method.holder, class.object(t));
    cache.add_calls(class.object(t).to_ref(), receiver.calls);
    Some(target)
}

/// Counts the branches on a shortest way to a call that has yet to run, so that the optimiser does not leave it out.
fn count_way_to(body: &Body, profile: &Profile, call: &InlineCache) {
    let (mut came_from, mut found, mut next) = (vec![None; body.insns.len()], vec![0], 0);
    while let Some(&index) = found.get(next).filter(|&&index| index != call.index) {
        next += 1;
        body.for_each_successor(index, |target| {
            if target != 0 && came_from[target as usize].is_none() {
                came_from[target as usize] = Some(index);
                found.push(target);
            }
        });
    }
    let mut target = call.index;
    while let Some(index) = came_from[target as usize] {
        if let Some(outcome) = outcome_towards(body, index, target).filter(|&it| profile.count(index, it) == 0) {
            profile.add_count(index, outcome);
        }
        target = index;
    }
}

fn outcome_towards(body: &Body, index: Target, target: Target) -> Option<usize> {
    match body.insns[index as usize] {
        Insn::Switch { table, .. } => {
            let cases = &body.switches[table as usize].cases;
            Some(cases.iter().position(|case| case.1 == target).unwrap_or(cases.len()))
        }
        insn if insn.falls_through() => insn.target().map(|jump| usize::from(jump != target)),
        _ => None,
    }
}
