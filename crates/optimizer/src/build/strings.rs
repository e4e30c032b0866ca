//! Comparing short strings without a call.

use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{Cause, Mark, MethodRef, Special};

use super::calls::Site;
use super::{Builder, allow_end};
use crate::edit::{Condition, Step, Stop};
use crate::ir::*;

/// The most bytes that are compared here. The routine's vectors are quicker for more, and it can stop for a safepoint.
const MAX_SHORT: i64 = 64;
/// In code that runs more rarely for each entry, a call's few bytes are worth more.
const LEAST_FREQUENCY: f32 = 0.02;

impl Builder<'_> {
    /// For the methods that take the arrays of two strings. `Ok` means that the call is still to be made.
    pub fn compare_strings(&mut self, known: Special, method: MethodRef, site: &Site) -> Step {
        let (a, b) = (site.args[0], site.args[1]);
        let is_ready = self.e.frequency() >= LEAST_FREQUENCY && !self.is_marked(Mark::Declined);
        let Some(routine) = self.e.context.vm.routine(method).filter(|_| is_ready) else { return Ok(()) };
        for array in [a, b] {
            let non_null = self.e.non_null(array);
            self.guard_for(non_null, Cause::Blamed(Mark::Declined))?;
        }
        let [left, right] = [a, b].map(|array| self.e.length(array));
        let count = if known == Special::SameBytes {
            let zero = self.e.int(0);
            self.either(Condition::new(Test::Equal, left, right).not(), 0.5, |this| this.resume(site, Some(zero)))?;
            if self.e.graph.constant(right).is_some() { right } else { left }
        } else {
            self.e.binary(Binary::Min, left, right)
        };
        let (last, most) = (self.e.binary_with(Binary::Sub, count, 1), self.e.int(MAX_SHORT));
        let call = |this: &mut Self| this.call_routine(method, routine, routine.routine().writes, site);
        self.either(Condition::new(Test::Below, last, most).not(), LEAST_FREQUENCY, call)?;

        let common = self.e.emit(Op::CommonPrefix, Ty::Int, &[a, b, count]);
        let differs = Condition::new(Test::Less, common, count);
        if known == Special::SameBytes {
            let are_same = self.e.flag(differs.not());
            return self.resume(site, Some(are_same));
        }
        self.either(differs, 0.7, |this| {
            let [x, y] = [a, b].map(|array| {
                let byte = this.e.emit(Op::load(Location::Element(Kind::Byte)), Ty::Int, &[array, common]);
                this.e.binary_with(Binary::And, byte, 0xff)
            });
            let difference = this.e.binary(Binary::Sub, x, y);
            this.resume(site, Some(difference))
        })?;
        let difference = self.e.binary(Binary::Sub, left, right);
        self.resume(site, Some(difference))
    }

    /// Has `finish` end the path on which the condition holds, and goes on along the other.
    fn either(&mut self, condition: Condition, probability: f32, finish: impl FnOnce(&mut Self) -> Step) -> Step {
        let [yes, no] = self.e.branch(condition, probability);
        let rest = no.map(|block| self.fork_path(block));
        if let Some(block) = yes {
            self.e.current = block;
            allow_end(finish(self))?;
        }
        self.follow(rest.ok_or(Stop::Ended)?);
        Ok(())
    }
}
