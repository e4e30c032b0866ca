//! Virtual and interface calls: from the receiver's class if that is known, else from the hierarchy, else from the
//! site's inline cache.

use grimsey_bytecode::{Insn, InvokeKind, RefReg, Reg, Symbol, Target};
use grimsey_compiler::{Cause, ClassRef, Dispatch, Inlining, Linked, Mark, MethodRef, Special};

use super::calls::Site;
use super::control::share;
use super::{Builder, allow_end};
use crate::edit::{Condition, Step, Stop};
use crate::ir::*;

/// Where a site has more receivers than can be tested for, those with less of its calls go through the table.
const WORTHWHILE_SHARE: f32 = 0.3;
const MAX_TESTED: usize = 3;
/// In instructions, from a cast.
const MAX_USE_DISTANCE: usize = 6;

/// A method that a site has run, on which classes, and how often.
struct Choice {
    target: MethodRef,
    classes: Vec<(ClassRef, u64)>,
    calls: u64,
}

impl Builder<'_> {
    /// The receiver has been checked.
    pub fn dispatch(&mut self, declared: MethodRef, site: &Site) -> Step {
        let (receiver, context) = (site.args[0], self.e.context);
        let facts = self.e.facts(receiver);
        let known = facts.class.filter(|class| !class.is_interface() && class.is_subtype_of(declared.class()));
        let method = known.and_then(|class| class.nearest_declaration(declared)).unwrap_or(declared);
        let route = match method.dispatch() {
            // Its class is sealed, and no subclass overrides it.
            _ if method.special() == Some(Special::CheckSession) => return self.call_exactly(method, site),
            Dispatch::Virtual(offset) => Route::Vtable(offset),
            Dispatch::Interface => Route::Itable,
            Dispatch::Static | Dispatch::Direct => return self.call_exactly(method, site),
        };
        if facts.is_exact
            && let Some(target) = known.and_then(|class| context.vm.select(class, method))
        {
            return self.call_exactly(target, site);
        }
        if route != Route::Itable
            && !context.is_careful
            && let Some(target) = context.vm.assume_sole_target(method)
        {
            self.remark(target, "is the only target among the loaded classes");
            self.guard(Condition::about(Test::Assumed, receiver))?;
            return self.call_exactly(target, site);
        }
        if site.is_profiled {
            return self.speculate(method, declared, route, site);
        }
        self.remark(method, "goes through a table: a method handle records no receivers");
        self.call(method, route, site)
    }

    fn speculate(&mut self, method: MethodRef, declared: MethodRef, route: Route, site: &Site) -> Step {
        let (receiver, context) = (site.args[0], self.e.context);
        let seen = context.vm.receivers(self.code().method, self.scope().index);
        let (mut choices, mut left, mut is_complete) =
            (Vec::<Choice>::new(), 0, !seen.is_megamorphic && !context.is_careful);
        for (position, &(class, calls)) in seen.classes.iter().chain(&seen.overflow).enumerate() {
            if self.e.proves(Condition::about(Test::Exact(class), receiver).not()) {
                continue;
            }
            let calls = u64::from(calls).max(1);
            left += calls;
            let target = if position < seen.classes.len() { context.vm.select(class, declared) } else { None };
            let Some(target) = target else {
                is_complete = false;
                continue;
            };
            // What the JDK wants inlined gains most from knowing its receiver's class, so each gets its own copy.
            let is_shared = |choice: &&mut Choice| choice.target == target && target.inlining() != Inlining::Always;
            match choices.iter_mut().find(is_shared) {
                Some(choice) => {
                    choice.classes.push((class, calls));
                    choice.calls += calls;
                }
                None => choices.push(Choice { target, classes: vec![(class, calls)], calls }),
            }
        }
        if choices.is_empty() && is_complete && context.deoptimizations == 0 && self.is_mature() {
            return Err(self.trap(Cause::Speculation));
        }
        choices.sort_by_key(|choice| std::cmp::Reverse(choice.calls));
        let tests = |choice: &Choice| if route == Route::Itable { choice.classes.len() } else { 1 };
        is_complete &= !choices.is_empty() && choices.iter().map(tests).sum::<usize>() <= MAX_TESTED;
        if !is_complete {
            let total = left;
            choices.retain(|choice| {
                share(choice.calls, total) >= WORTHWHILE_SHARE
                    && tests(choice) <= 2
                    && self.is_worth_a_test(choice.target, site)
            });
        }
        if let [first, _, ..] = &choices[..] {
            let classes = choices.iter().flat_map(|choice| choice.classes.iter().copied());
            self.note_receivers(receiver, first.target, classes.collect());
        }
        for (position, choice) in choices.iter().enumerate() {
            self.e.graph.tables.guarded_inlines += u32::from(self.should_inline(choice.target, site));
            let tests: Vec<(Test, u64)> = match route {
                Route::Vtable(offset) if choice.classes.len() > 1 => {
                    vec![(Test::Selects(offset, choice.target), choice.calls)]
                }
                _ => choice.classes.iter().map(|&(class, calls)| (Test::Exact(class), calls)).collect(),
            };
            self.remark(choice.target, "is chosen by a test of the receiver");
            let (mut chosen, mut has_rest) = (Vec::new(), true);
            for (at, &(test, calls)) in tests.iter().enumerate() {
                let condition = Condition::about(test, receiver);
                let [yes, no] = if is_complete && position + 1 == choices.len() && at + 1 == tests.len() {
                    let can_pass = self.guard(condition).is_ok();
                    [can_pass.then_some(self.e.current), None]
                } else {
                    self.e.branch(condition, share(calls, left + 1))
                };
                left -= calls;
                chosen.extend(yes.map(|block| self.fork_path(block)));
                let Some(block) = no else {
                    has_rest = false;
                    break;
                };
                self.e.current = block;
            }
            let rest = self.leave_path();
            if self.join(chosen)? {
                allow_end(self.call_exactly(choice.target, site))?;
            }
            if !has_rest {
                return Err(Stop::Ended);
            }
            self.follow(rest);
            self.mark_position();
        }
        let fate = match seen.classes.len() {
            0 => "goes through a table: the site has had no receiver yet",
            _ if context.is_careful => "goes through a table: this code speculates on little",
            _ => "goes through a table: the site has too many receivers",
        };
        self.remark(method, fate);
        self.call(method, route, site)
    }

    /// Comes before a cast. If the object is used at once, that use's checks come first, and make the cast cheaper: it need
    /// not let null pass, and a receiver's exact class settles a cast to an interface, which is dear.
    pub fn guard_for_next_use(&mut self, object: RefReg, value: Value, is_dear: bool) -> Step {
        let (code, context) = (self.scope().code.clone(), self.e.context);
        let Some(user) = self.next_use(object) else { return Ok(()) };
        if context.is_careful || self.is_marked(Mark::Threw) || code.profile.is_marked(user, Mark::Threw) {
            return Ok(());
        }
        let non_null = self.e.non_null(value);
        self.guard(non_null)?;
        if is_dear
            && let Insn::Invoke { callee, .. } = code.body.insns[user as usize]
            && let Some(Linked::Call { dispatch: Dispatch::Interface, .. }) = context.vm.link(code.method, callee)
            && let seen = context.vm.receivers(code.method, user)
            && let (&[(class, _)], false) = (&seen.classes[..], seen.is_megamorphic)
        {
            self.guard(Condition::about(Test::Exact(class), value))?;
        }
        Ok(())
    }

    /// The instruction that soon uses the object's field or calls it, if nothing that is likely to keep it from running
    /// comes between.
    fn next_use(&self, object: RefReg) -> Option<Target> {
        let (code, first) = (&self.scope().code, self.scope().index + 1);
        for (insn, index) in code.body.insns[first as usize..].iter().zip(first..).take(MAX_USE_DISTANCE) {
            match *insn {
                Insn::GetField { object: used, .. } | Insn::PutField { object: used, .. } if used == object => {
                    return Some(index);
                }
                Insn::Invoke { callee, arguments, .. } => {
                    let symbol = &code.body.symbols[usize::from(callee.0)];
                    let has_receiver = matches!(symbol, Symbol::Method { kind, .. } if *kind != InvokeKind::Static);
                    return (has_receiver && code.body.operands(arguments)[0] == Reg::Ref(object)).then_some(index);
                }
                _ if insn.target().is_some() || !insn.falls_through() || insn.dst() == Some(Reg::Ref(object)) => break,
                _ if code.profile.is_marked(index, Mark::Threw) => break,
                _ => {}
            }
        }
        None
    }
}
