//! What baseline code counts, and what the optimiser reads of that. All of it is hints.

use grimsey_bytecode::{Body, Insn, Target};

use super::{ClassRef, Mark};
use crate::tiering::Profile;
pub use crate::tiering::profile::{CALL_BUDGET, FIRST_COUNTER, LOOP_BUDGET, counters_of};

/// The counts go on changing while a compiler reads them.
pub trait MethodProfile {
    /// How often the branch or switch at `index` has had an outcome, numbered as in [`counters_of`].
    fn count(&self, index: Target, outcome: usize) -> u32;

    fn is_marked(&self, index: Target, mark: Mark) -> bool;

    /// How often its baseline code has been called, roughly.
    fn calls(&self) -> u32;

    /// Whether HotSpot would still interpret its calls.
    fn has_few_calls(&self) -> bool;

    /// How often its optimised code has been thrown away because a speculation failed.
    fn deoptimizations(&self) -> u32;

    /// The [`size`](super::Optimized::size) of its latest optimised code, or zero.
    fn optimized_size(&self) -> u32;
}

impl MethodProfile for Profile {
    fn count(&self, index: Target, outcome: usize) -> u32 {
        Profile::count(self, index, outcome)
    }

    fn is_marked(&self, index: Target, mark: Mark) -> bool {
        Profile::is_marked(self, index, mark)
    }

    fn calls(&self) -> u32 {
        Profile::calls(self)
    }

    fn has_few_calls(&self) -> bool {
        Profile::has_few_calls(self)
    }

    fn deoptimizations(&self) -> u32 {
        Profile::deoptimizations(self)
    }

    fn optimized_size(&self) -> u32 {
        Profile::optimized_size(self)
    }
}

/// What a virtual or interface call has seen.
#[derive(Default)]
pub struct SeenReceivers {
    /// Each class with its calls.
    pub classes: Vec<(ClassRef, u32)>,
    /// The calls on classes that the site has had no room to tell apart, and the first of those classes.
    pub overflow: Option<(ClassRef, u32)>,
    pub is_megamorphic: bool,
}

/// Where a branch or a switch can go and how often it has, in the order of its counters.
pub fn outcomes(body: &Body, profile: &dyn MethodProfile, index: Target) -> impl Iterator<Item = (Target, u64)> {
    let insn = &body.insns[index as usize];
    (0..counters_of(body, insn) as usize).map(move |outcome| {
        let target = match *insn {
            Insn::Switch { table, .. } => {
                let table = &body.switches[table as usize];
                table.cases.get(outcome).map_or(table.default, |case| case.1)
            }
            _ if outcome == 0 => insn.target().unwrap_or(index + 1),
            _ => index + 1,
        };
        (target, profile.count(index, outcome).into())
    })
}

/// The size of a method, for a compiler that weighs inlining it and so does not yet rely on its bytecode.
#[derive(Clone, Copy)]
pub struct ReachedSize {
    /// Of those that have run, without moves and jumps.
    pub instructions: u32,
    /// Whether it has run enough to be measured: false if a branch on the paths that have run has no counts.
    pub is_profiled: bool,
}

impl ReachedSize {
    pub(super) fn of(body: &Body, profile: &Profile) -> ReachedSize {
        use Insn::*;
        let mut size = ReachedSize { instructions: 0, is_profiled: true };
        let (mut is_reached, mut work) = (vec![false; body.insns.len()], vec![0]);
        while let Some(index) = work.pop() {
            if std::mem::replace(&mut is_reached[index as usize], true) {
                continue;
            }
            let insn = body.insns[index as usize];
            if !matches!(insn, Const { .. } | Null { .. } | Move { .. } | MoveRef { .. } | Goto { .. } | Return { .. })
            {
                size.instructions += 1;
            }
            let before = work.len();
            work.extend(outcomes(body, profile, index).filter(|outcome| outcome.1 > 0).map(|outcome| outcome.0));
            if work.len() == before {
                body.for_each_successor(index, |target| work.push(target));
                size.is_profiled &= work.len() <= before + 1;
            }
        }
        size
    }
}
