//! Checks that may fail, throwing, and the ways to handlers, those of the callers too.

use grimsey_bytecode::{Handler, RefReg, Reg, Symbol};
use grimsey_compiler::abi::register_position;
use grimsey_compiler::{Cause, Linked, Mark, Service};

use super::Builder;
use super::paths::{Frame, Path};
use crate::debugging::check_may_throw;
use crate::edit::{Condition, Step, Stop};
use crate::ir::*;

/// The probabilities of what has happened before, and of what has not.
const UNCOMMON: f32 = 0.02;
const UNSEEN: f32 = 1e-5;

/// A handler, and the position of its scope.
type Catcher = (usize, Handler);

impl Builder<'_> {
    pub fn is_marked(&self, mark: Mark) -> bool {
        self.code().profile.is_marked(self.scope().index, mark)
    }

    /// A guard, or once the instruction has thrown, a branch to a service that throws.
    pub fn check(&mut self, condition: Condition, failure: Service, operands: &[Value]) -> Step {
        if !self.is_marked(Mark::Threw) {
            return self.guard(condition);
        }
        check_may_throw(self.e.context)?;
        let [passed, failed] = self.e.branch(condition, 1.0 - UNCOMMON);
        let passed = passed.map(|block| self.fork_path(block));
        if let Some(block) = failed {
            self.e.current = block;
            let catchers = self.catchers();
            match self.blind_catcher(failure, &catchers) {
                Some(catcher) => {
                    let nothing = self.e.null();
                    self.enter_handler(block, catcher, nothing);
                }
                None => {
                    self.raise(failure, operands, &catchers);
                }
            }
        }
        self.follow(passed.ok_or(Stop::Ended)?);
        Ok(())
    }

    /// The handler that takes a failed check's exception, if it never looks at it, so that none need be made.
    fn blind_catcher(&self, failure: Service, catchers: &[Catcher]) -> Option<Catcher> {
        let body = |depth: usize| self.scopes[depth].code.body;
        let &(depth, handler) = catchers.iter().find(|&&(depth, handler)| {
            handler.class.is_none_or(|class| match &body(depth).symbols[usize::from(class.0)] {
                Symbol::Class(name) => grimsey_compiler::catches(name, failure),
                _ => false,
            })
        })?;
        let position = handler.exception.map(|reg| register_position(body(depth), Reg::Ref(reg)));
        let demand = &self.scopes[depth].code.demand;
        position.is_none_or(|at| !demand.of_register(handler.target, at).is_live()).then_some((depth, handler))
    }

    fn all_catchers(&self) -> impl Iterator<Item = Catcher> {
        let scopes = self.scopes.iter().enumerate().rev();
        scopes.flat_map(|(depth, scope)| scope.code.body.handlers_at(scope.index).map(move |&handler| (depth, handler)))
    }

    /// In the order in which they are tried.
    fn catchers(&self) -> Vec<Catcher> {
        let mut catchers: Vec<Catcher> = self.all_catchers().collect();
        if let Some(catch_all) = catchers.iter().position(|(_, handler)| handler.class.is_none()) {
            catchers.truncate(catch_all + 1);
        }
        catchers
    }

    pub fn has_handlers(&self) -> bool {
        self.all_catchers().next().is_some()
    }

    /// Adds a call or a service, with its ways to the handlers.
    pub fn emit_throwing(&mut self, op: Op, ty: Ty, args: &[Value]) -> Value {
        let value = self.emit_here(op, ty, args);
        self.land(&self.catchers());
        value
    }

    fn raise(&mut self, service: Service, operands: &[Value], catchers: &[Catcher]) -> Stop {
        self.emit_here(Op::Service(service), Ty::Void, operands);
        self.land(catchers);
        self.e.end(Op::Unreachable, &[], None)
    }

    fn has_run(&self, (depth, handler): Catcher) -> bool {
        self.scopes[depth].code.profile.is_marked(handler.target, Mark::Caught)
    }

    fn land(&mut self, catchers: &[Catcher]) {
        self.frame.shared = None;
        if catchers.is_empty() {
            return;
        }
        let classes =
            catchers.iter().map(|&(depth, handler)| handler.class.map(|class| (self.scopes[depth].code.method, class)));
        let classes = classes.collect();
        self.e.graph.tables.handlers.push(classes);
        let shares = catchers.iter().map(|&catcher| if self.has_run(catcher) { UNCOMMON } else { UNSEEN });
        let shares: Vec<f32> = [1.0].into_iter().chain(shares).collect();
        let blocks = self.e.fork(Op::Catch(self.e.graph.tables.handlers.len() as u32 - 1), &[], &shares);
        for (&block, &catcher) in blocks[1..].iter().zip(catchers) {
            self.e.current = block;
            let exception = self.e.emit(Op::Caught, Ty::Ref, &[]);
            self.enter_handler(block, catcher, exception);
        }
        self.e.current = blocks[0];
    }

    fn enter_handler(&mut self, block: BlockId, (depth, handler): Catcher, exception: Value) {
        let is_expected = self.has_run((depth, handler));
        let is_innermost = depth + 1 == self.scopes.len();
        let scope = &mut self.scopes[depth];
        let mut registers = if is_innermost { &self.frame.registers } else { &scope.suspended }.clone();
        if let Some(reg) = handler.exception {
            registers[register_position(scope.code.body, Reg::Ref(reg))] = exception;
        }
        let path = Path { block, frame: Frame { registers, shared: None, locks: self.frame.locks.clone() } };
        if is_expected {
            scope.waiting[handler.target as usize].push(path)
        } else {
            scope.surprises.push((handler.target, path))
        }
    }

    /// Ends the paths to the current method's handlers that have never run, with one trap for each.
    pub fn trap_surprises(&mut self) -> Step {
        let mut surprises = std::mem::take(&mut self.scope_mut().surprises);
        while let Some((target, locks)) = surprises.first().map(|(target, path)| (*target, path.frame.locks.clone())) {
            let same = surprises.extract_if(.., |(other, path)| *other == target && path.frame.locks == locks);
            let paths = same.map(|(_, path)| path).collect();
            self.scope_mut().index = target;
            self.join(paths)?;
            self.trap(Cause::Blamed(Mark::Caught));
        }
        Ok(())
    }

    /// Goes straight to each handler that it can test for, and leaves the rest to the unwinder.
    pub fn throw(&mut self, exception: RefReg) -> Step {
        check_may_throw(self.e.context)?;
        let (exception, catchers) = (self.checked_reference(exception)?, self.catchers());
        for (position, &(depth, handler)) in catchers.iter().enumerate() {
            let code = &self.scopes[depth].code;
            let [caught, passed] = match handler.class.map(|class| (class, self.e.context.vm.link(code.method, class)))
            {
                None => [Some(self.e.current), None],
                Some((_, Some(Linked::Class(class)))) => {
                    self.e.branch(Condition::about(Test::Instance(class, Null::Never), exception), 0.5)
                }
                Some((class, _)) => {
                    match (self.e.facts(exception).exact_class(), &code.body.symbols[usize::from(class.0)]) {
                        (Some(thrown), Symbol::Class(name))
                            if thrown.ancestry().all(|above| above.name() != &name[..]) =>
                        {
                            continue;
                        }
                        _ => return Err(self.raise(Service::Throw, &[exception], &catchers[position..])),
                    }
                }
            };
            if let Some(block) = caught {
                self.enter_handler(block, (depth, handler), exception);
            }
            self.e.current = passed.ok_or(Stop::Ended)?;
        }
        Err(self.raise(Service::Throw, &[exception], &[]))
    }
}
