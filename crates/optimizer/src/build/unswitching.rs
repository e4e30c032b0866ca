//! Loop unswitching, by the class of a receiver.
//!
//! All kinds of memory segment share the JDK's code, which asks each for its address and its array. In a loop that has
//! seen several kinds those calls become branches, and no check behind a branch can leave the loop. So such a loop is
//! built once for each class. Which loops need it shows only once their callees are inlined, so a first attempt at the
//! graph notes them, and a second acts on that.

use grimsey_bytecode::Target;
use grimsey_compiler::{ClassRef, Inlining, MethodRef};

use super::Builder;
use super::control::share;
use super::order::{Cycle, Item};
use crate::edit::{Condition, Step};
use crate::ir::*;

/// The most copies of one loop, besides that for all other classes.
const MAX_COPIES: usize = 4;

/// A loop that is to be built for each class that a register has had.
#[derive(Clone)]
pub struct Unswitch {
    method: MethodRef,
    head: Target,
    position: usize,
    /// Each with its calls.
    classes: Vec<(ClassRef, u64)>,
}

/// The innermost loop that is being built.
pub struct OpenLoop {
    method: MethodRef,
    head: Target,
    /// The references that it does not change, each with its register.
    invariants: Vec<(usize, Value)>,
}

impl Builder<'_> {
    /// For a call that is about to test its receiver for these classes. `target` is one of the methods that it runs.
    pub fn note_receivers(&mut self, receiver: Value, target: MethodRef, classes: Vec<(ClassRef, u64)>) {
        let Some(&OpenLoop { method, head, ref invariants }) = self.open_loop.as_ref() else { return };
        let Some(&(position, _)) = invariants.iter().find(|it| it.1 == receiver) else { return };
        let is_forced = [self.code().method, target].iter().any(|it| it.inlining() == Inlining::Always);
        let earlier = || self.unswitches.iter().filter(|it| (it.method, it.head) == (method, head));
        let copies = classes.len() * earlier().map(|it| it.classes.len()).product::<usize>();
        if is_forced && copies <= MAX_COPIES && earlier().all(|it| it.position != position) {
            self.unswitches.push(Unswitch { method, head, position, classes });
        }
    }

    /// Builds the loop at whose head the current path is.
    pub fn run_unswitched(&mut self, cycle: &Cycle) -> Step {
        let (method, head) = (self.code().method, cycle.head.start);
        if self.choices.unswitches {
            let own = self.unswitches.iter().filter(|it| (it.method, it.head) == (method, head));
            return self.run_copies(cycle, &own.cloned().collect::<Vec<_>>());
        }
        let is_innermost = cycle.rest.iter().all(|item| matches!(item, Item::Block(_)));
        let references = self.frame.registers.iter().copied().enumerate().take(self.code().body.ref_count.into());
        let invariants = references.filter(|&(position, _)| is_innermost && !cycle.is_written[position]).collect();
        let outer = self.open_loop.replace(OpenLoop { method, head, invariants });
        self.run_turns(cycle)?;
        self.open_loop = outer;
        Ok(())
    }

    fn run_copies(&mut self, cycle: &Cycle, unswitches: &[Unswitch]) -> Step {
        let Some((first, others)) = unswitches.split_first() else { return self.run_turns(cycle) };
        let receiver = self.register_at(first.position, Ty::Ref);
        let non_null = self.e.non_null(receiver);
        let [object, null] = self.e.branch(non_null, 1.0).map(|side| side.map(|block| self.fork_path(block)));
        let (mut rest, mut left) = (object, first.classes.iter().map(|it| it.1).sum::<u64>());
        for &(class, calls) in &first.classes {
            let Some(path) = rest.take() else { break };
            self.follow(path);
            let sides = self.e.branch(Condition::about(Test::Exact(class), receiver), share(calls, left + 1));
            let [chosen, other] = sides.map(|side| side.map(|block| self.fork_path(block)));
            (rest, left) = (other, left - calls);
            if let Some(path) = chosen {
                self.follow(path);
                self.run_copies(cycle, others)?;
            }
        }
        self.scope_mut().index = cycle.head.start;
        if self.join(null.into_iter().chain(rest).collect())? { self.run_turns(cycle) } else { Ok(()) }
    }
}
