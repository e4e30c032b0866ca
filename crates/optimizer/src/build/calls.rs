//! Calls whose method is known: each becomes an intrinsic, a routine, the callee's own code, or a call.

use grimsey_bytecode::{Operands, Reg, SymbolId};
use grimsey_compiler::abi::register_position;
use grimsey_compiler::{Cause, Dispatch, Intrinsic, Linked, Mark, MethodRef, RoutineId, Writes};

use super::inlining::Inlined;
use super::{Builder, Scope};
use crate::edit::{Condition, Step, Stop};
use crate::ir::*;

/// A call in progress. Every path on which it returns goes to the next instruction by [`Builder::resume`].
pub struct Site {
    pub dst: Option<Reg>,
    pub args: Values,
    /// It is the instruction's own call, of which the inline cache speaks.
    pub is_profiled: bool,
}

impl Builder<'_> {
    pub fn invoke(&mut self, dst: Option<Reg>, callee: SymbolId, arguments: Operands) -> Step {
        let Linked::Call { method, dispatch, appendix } = self.link(callee)? else {
            unreachable!("the symbol is a call")
        };
        let registers = self.code().body.operands(arguments).iter().zip(method.argument_kinds());
        let mut args: Values = registers.map(|(&reg, kind)| self.get(reg, Ty::of(kind))).collect();
        args.extend(appendix.map(|appendix| self.e.object(appendix)));
        match dispatch {
            Dispatch::Static => self.require_initialized(method.class()),
            _ => self.check_null(args[0])?,
        }
        let site = Site { dst, args, is_profiled: true };
        match dispatch {
            Dispatch::Static | Dispatch::Direct => self.call_exactly(method, &site),
            Dispatch::Virtual(_) | Dispatch::Interface => self.dispatch(method, &site),
        }
    }

    pub fn resume(&mut self, site: &Site, result: Option<Value>) -> Step {
        if let Some((dst, result)) = site.dst.zip(result) {
            self.set(dst, result);
        }
        Err(self.go_to(self.scope().index + 1))
    }

    pub fn call_exactly(&mut self, method: MethodRef, site: &Site) -> Step {
        let holders = &mut self.e.graph.tables.holders;
        if method.holder().can_be_unloaded() && !holders.contains(&method.holder()) {
            holders.push(method.holder());
        }
        if site.dst.is_none() && self.is_meant_to_keep_alive(method) {
            for &argument in &site.args {
                if self.e.ty(argument) == Ty::Ref {
                    self.e.keep_alive(argument);
                }
            }
        }
        self.try_intrinsic(method, site)?;
        match self.e.context.vm.routine(method) {
            Some(routine) => {
                self.remark(method, "is a routine");
                self.call_routine(method, routine, routine.routine().writes, site)
            }
            None if let Some(objection) = self.objection(method, site) => {
                self.remark(method, objection);
                self.call(method, Route::Direct, site)
            }
            None => {
                if self.code_of(method).is_none() {
                    self.remark(method, "is called: it has too many instructions or registers");
                    return self.call(method, Route::Direct, site);
                }
                self.remark(method, "is inlined");
                if self.e.context.vm.may_be_redefined(method) {
                    let everything = self.e.null();
                    self.guard(Condition::about(Test::Assumed, everything))?;
                }
                self.inline(method, site)
            }
        }
    }

    /// Whether a call whose result is unused can only be meant to keep its arguments alive, as it does on HotSpot.
    fn is_meant_to_keep_alive(&self, method: MethodRef) -> bool {
        let is_empty = matches!(self.e.context.vm.intrinsic(method), Some(Intrinsic::Empty | Intrinsic::GetClass));
        let is_pure =
            || self.e.context.vm.routine(method).is_some_and(|routine| routine.routine().writes == Writes::Nothing);
        !self.code().method.class().is_of_boot_loader() && (is_empty || is_pure())
    }

    pub fn remark(&mut self, callee: MethodRef, fate: &str) {
        if self.e.context.settings.wants_remarks {
            let (indent, pc) = ("  ".repeat(self.scopes.len() - 1), self.code().body.pcs[self.scope().index as usize]);
            self.e.graph.tables.remarks.push(format!("{indent}pc {pc}: {} {fate}", callee.symbol_name()));
        }
    }

    pub fn call(&mut self, method: MethodRef, route: Route, site: &Site) -> Step {
        let (ty, args) = (Ty::of_result(method), site.args.iter().map(|&it| self.escaping(it)).collect::<Values>());
        let result = if let Route::Stub(_) = route {
            // C cannot throw, and with no way to a handler the callee-saved registers stay in use.
            self.frame.shared = None;
            self.emit_here(Op::Call(method, route), ty, &args)
        } else {
            self.emit_throwing(Op::Call(method, route), ty, &args)
        };
        self.keep_locals();
        self.resume(site, (ty != Ty::Void).then_some(result))
    }

    pub fn call_routine(&mut self, method: MethodRef, routine: RoutineId, writes: Writes, site: &Site) -> Step {
        let ty = Ty::of_result(method);
        let result = self.e.emit(Op::Routine(method, writes), ty, &site.args);
        if routine.routine().can_decline {
            let declined = self.e.emit(Op::Declined, Ty::Int, &[result]);
            let is_done = Condition::new(Test::Equal, declined, self.e.int(0));
            // One that allocates declines whenever the thread's TLAB runs out.
            if self.is_marked(Mark::Declined)
                || self.e.context.is_careful
                || (writes == Writes::Anything && ty == Ty::Ref)
            {
                let [Some(done), Some(declined)] = self.e.branch(is_done, 0.999) else {
                    unreachable!("nothing is known of it")
                };
                let done = self.fork_path(done);
                self.e.current = declined;
                super::allow_end(self.call(method, Route::Direct, site))?;
                self.follow(done);
            } else {
                self.guard_for(is_done, Cause::Blamed(Mark::Declined))?;
            }
        }
        if writes != Writes::Nothing {
            self.frame.shared = None;
        }
        self.resume(site, (ty != Ty::Void).then_some(result))
    }

    fn inline(&mut self, method: MethodRef, site: &Site) -> Step {
        let callee = self.codes[&method].clone();
        let mut registers = vec![Value::NONE; callee.demand.width];
        for (&reg, &value) in callee.body.parameters.iter().zip(&site.args) {
            registers[register_position(callee.body, reg)] = value;
        }
        let own = std::mem::replace(&mut self.frame.registers, registers);

        let (place, scope) = (self.place(), self.scope());
        let live = scope.code.demand.during(scope.code.body, scope.index).zip(&own).zip(0..);
        let live = live.filter(|((need, value), _)| need.is_live() && **value != Value::NONE);
        let beyond = scope.outer.iter().map(|&(position, value)| (position + own.len() as u16, value));
        let outer = live.map(|((_, &value), position)| (position, value)).chain(beyond).collect();
        self.scope_mut().suspended = own;
        let (benefit, nodes, inner) =
            (self.benefit(method, site).min(self.scope().benefit), self.node_count(), self.inlined.len());
        let mut scope = Scope::new(callee, Some(place), outer, benefit);
        scope.receiver = site.args.first().copied().unwrap_or(Value::NONE);
        scope.is_ordinary &= !self.passes_specific(site);
        let returns = self.run_scope(scope, 0)?;
        let nodes = self.node_count() - nodes - self.inlined[inner..].iter().map(|each| each.nodes).sum::<usize>();
        self.inlined.push(Inlined { benefit, nodes });
        for (mut path, result) in returns {
            path.frame.registers.clone_from(&self.scope().suspended);
            self.follow(path);
            if method.freezes_fields() {
                self.fence_constructor(site.args[0]);
            }
            super::allow_end(self.resume(site, result))?;
        }
        Err(Stop::Ended)
    }
}
