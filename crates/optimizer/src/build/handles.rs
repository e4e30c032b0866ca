//! Seeing through method handles and call sites.

use grimsey_compiler::{Cause, MemoryOrder, MethodRef, Special};

use super::Builder;
use super::calls::Site;
use crate::edit::{Condition, Step};
use crate::ir::*;

/// Little is inlined where code runs less often than this, so a bet on a target could only be lost.
const WORTH_A_BET: f32 = 0.02;

impl Builder<'_> {
    /// Makes a call of `invokeBasic` or of a `linkTo` method one of its target, if that is known. `Ok` if it is not.
    pub fn call_through_handle(&mut self, linker: Special, site: &Site) -> Step {
        let args = &site.args[..];
        let (named, passed) = match linker {
            Special::InvokeBasic => (args[0], args),
            _ => (args[args.len() - 1], &args[..args.len() - 1]),
        };
        let Some(target) = self.e.as_object(named).and_then(|named| self.e.context.vm.target_of(named)) else {
            return Ok(());
        };
        if !target.argument_kinds().map(Ty::of).eq(passed.iter().map(|&value| self.e.ty(value))) {
            return Ok(());
        }
        if !target.is_static() {
            self.check_null(passed[0])?;
            // The handle's own cast has seen to this, but not as a guard. With one, loads of fields can leave loops.
            if target.class().display_offset().is_some() {
                self.guard(Condition::about(Test::Instance(target.class(), Null::Passes), passed[0]))?;
            }
        }
        let site = Site { dst: site.dst, args: passed.into(), is_profiled: false };
        if linker == Special::LinkToVirtual { self.dispatch(target, &site) } else { self.call_exactly(target, &site) }
    }

    /// A constant call site's present target, behind a guard that it still is.
    pub fn bet_on_target(&mut self, getter: MethodRef, site: Value, order: MemoryOrder) -> Step<Option<Value>> {
        let context = self.e.context;
        let known = self.e.as_object(site).filter(|_| !context.settings.is_aot && self.e.frequency() >= WORTH_A_BET);
        let Some((field, target)) = getter.special_field().zip(known.and_then(|it| context.vm.likely_target(it)))
        else {
            return Ok(None);
        };
        self.frame.shared = None;
        let (now, then) =
            (self.e.emit(Op::Load(Location::Field(field), order), Ty::Ref, &[site]), self.e.object(target));
        self.guard_for(Condition::new(Test::Equal, now, then), Cause::Retargeted)?;
        Ok(Some(then))
    }
}
