//! Optimised code that is made from a profile, before the program has ever run.
//!
//! A profile has receivers and no counts, and no class of the program is initialised. So the code bets on nothing, and
//! is slower than what the optimiser makes of a running method. It serves while the method waits for that.

use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashSet;
use grimsey_bytecode::SymbolId;

use super::{advisors, priming};
use crate::compiler::Queries;
use crate::link::Link;
use crate::link::early::{Reach, class_named_by};
use crate::saved::{self, Purpose};
use crate::tiering::Profile;
use crate::{Method, Thread, vm};

/// How far the callees of a hot method are linked, which lets them be inlined.
const MAX_DEPTH: usize = 3;
/// Without counts, the optimiser hardly ever inlines a callee with more instructions.
const MAX_CALLEE: usize = 40;

/// Links the methods and their small callees, and fills their inline caches. Initialises no class of the program.
pub fn prepare_aot(t: &mut Thread, hot: &[&'static Method]) {
    let (mut seen, mut layer) = (HashSet::from_iter(hot.iter().map(|method| method.id)), hot.to_vec());
    for _ in 0..=MAX_DEPTH {
        let mut callees = Vec::new();
        for method in std::mem::take(&mut layer) {
            callees.extend(t.scope(|t| link_all(t, method)).unwrap_or_default());
        }
        for callee in callees {
            if seen.insert(callee.id) && callee.lower_early(t).is_some_and(|it| it.body.insns.len() <= MAX_CALLEE) {
                layer.push(callee);
            }
        }
    }
}

/// Returns the methods that it is known to call.
fn link_all(t: &mut Thread, method: &'static Method) -> Option<Vec<&'static Method>> {
    let (lowered, reach) = (method.lower_early(t)?, Reach::of_profiled(method));
    // The profile's classes are loaded by now. Any other of the program's may be one that no run ever loads.
    let is_expected = |name: &[u8]| name.starts_with(b"java/") || method.class.loader.loaded(name).is_some();
    let links = lowered.body.symbols.iter().zip(0..=u16::MAX).filter_map(|(symbol, id)| {
        let reach = if class_named_by(symbol).is_some_and(is_expected) { reach } else { Reach::Boot };
        lowered.load_and_link(t, method, SymbolId(id), reach)
    });
    let mut callees: Vec<_> =
        links.filter_map(|link| if let Link::Call(it) = link { Some(it.method) } else { None }).collect();
    if let Some((profile, guidance)) = method.profile().and_then(|it| Some((it, it.guidance.as_ref()?))) {
        let receivers = guidance.receivers.lock().get().clone();
        callees.extend(receivers.iter().filter_map(|it| priming::add_receiver(t, method, profile, it, reach)));
    }
    Some(callees)
}

/// Optimises one of the methods that have been prepared, for a later run. `None` if the optimiser refuses it.
pub fn compile_aot(t: &mut Thread, method: &'static Method) -> Option<Vec<u8>> {
    Queries::with(t, true, |queries| {
        let optimized = vm().hooks.compilers.optimizer.optimize(method.into(), None, queries).ok()?;
        saved::encode(queries, method, &optimized)
    })
}

/// The optimiser is about to be asked for the method.
pub(crate) fn install_aot(t: &mut Thread, method: &'static Method, profile: &Profile) {
    if let Some(guidance) = &profile.guidance
        && !guidance.has_tried_aot.swap(true, Relaxed)
        && let Some((advisor, code)) = advisors().iter().find_map(|it| Some((it, it.aot_code(method)?)))
    {
        let outcome = saved::restore(t, method, Purpose::Aot, code);
        vm().stats.optimized_restored.add(outcome.is_ok().into());
        advisor.note_aot(method, outcome);
    }
}
