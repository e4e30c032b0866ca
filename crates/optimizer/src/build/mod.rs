//! From bytecode to a graph, by running the method on symbolic values. Callees are inlined as they are met, so they
//! see what is known of their arguments, and what the profile has never seen is left out.
//!
//! Blocks are translated in the `order` that puts each after its predecessors. A *path* is an open block of the graph
//! with the value of each register in it. Paths wait at the instruction that they have come to, and are joined there
//! with phis. A loop gets a phi for each live register that it writes, so nothing is translated twice.
//!
//! Most functions return a [`Step`], whose error `Ended` is no failure: the current path has returned, deoptimised or
//! gone to wait elsewhere, and `?` skips the rest of its instruction.

mod calls;
mod classes;
mod control;
mod copies;
mod demand;
mod dispatch;
mod exceptions;
mod frozen;
mod handles;
mod inlining;
mod instructions;
mod intrinsics;
mod locals;
mod objects;
mod order;
mod paths;
mod peeling;
mod strings;
mod unswitching;
mod vector_calls;
mod vectors;

use std::ops::Range;
use std::rc::Rc;

use demand::Demand;
use foldhash::HashMap;
use grimsey_bytecode::{Body, HeldLocals, Reg, Target, descriptor};
use grimsey_compiler::abi::{self, register_position};
use grimsey_compiler::profile::{MethodProfile, ReachedSize};
use grimsey_compiler::{Cause, Inlining, MethodRef, Settings};
use order::{Cycle, Item, Order};
use paths::{Frame, Path};

use crate::context::Context;
use crate::edit::{Condition, Editor, Step, Stop, Wrapper};
use crate::ir::*;

const MAX_INSTRUCTIONS: usize = 12_000;
/// A loop's registers must fit the thread's buffer.
const MAX_REGISTERS: usize = abi::BUFFER_WORDS - abi::REGISTER_ARGUMENTS;
const MAX_NODES: usize = 40_000;

/// What does not depend on where a method is inlined.
struct Code {
    method: MethodRef,
    body: &'static Body<'static>,
    profile: &'static dyn MethodProfile,
    demand: Demand,
    order: Order,
    held: Option<HeldLocals>,
}

/// The method that is being compiled, or one that is being inlined.
struct Scope {
    code: Rc<Code>,
    /// The instruction that is being translated.
    index: Target,
    /// The place of the call that this is inlined at.
    caller: Option<u32>,
    benefit: f32,
    /// The first argument, which tells recursion from a walk along a chain of new objects.
    receiver: Value,
    /// Whether it counts towards the depth of inlining.
    is_ordinary: bool,
    places: HashMap<Target, u32>,
    /// The live registers of the callers, numbered from the nearest one on.
    outer: Vec<(u16, Value)>,
    /// Its own registers, while a callee is being inlined.
    suspended: Vec<Value>,
    /// The paths that have come to each instruction.
    waiting: Vec<Vec<Path>>,
    /// Those that have come to a handler that has never run.
    surprises: Vec<(Target, Path)>,
    returns: Vec<(Path, Option<Value>)>,
}

struct Builder<'c> {
    e: Editor<'c>,
    scopes: Vec<Scope>,
    /// That of the path in the editor's current block.
    frame: Frame,
    codes: HashMap<MethodRef, Rc<Code>>,
    sizes: HashMap<MethodRef, ReachedSize>,
    inlined: Vec<inlining::Inlined>,
    choices: Choices,
    is_osr: bool,
    constructor_fences: usize,
    frozen: frozen::FrozenFields,
    open_loop: Option<unswitching::OpenLoop>,
    unswitches: Vec<unswitching::Unswitch>,
    carried_vectors: Vec<vectors::CarriedVector>,
}

/// What an earlier attempt has shown to be necessary.
#[derive(Clone, Copy)]
struct Choices {
    elides_nested_locks: bool,
    least_benefit: f32,
    unswitches: bool,
    carries_vectors: bool,
}

/// With an `entry`, the graph is for on-stack replacement (OSR), and starts at that instruction.
pub fn build<'c>(context: &'c Context<'c>, entry: Option<Target>) -> Step<Graph> {
    let (mut codes, mut sizes, mut unswitches, mut carried_vectors) = Default::default();
    let mut choices =
        Choices { elides_nested_locks: true, least_benefit: 0.0, unswitches: false, carries_vectors: false };
    loop {
        let e = Editor::new(context, Tables::default());
        let mut builder = Builder {
            e,
            scopes: Vec::new(),
            frame: Frame::default(),
            codes,
            sizes,
            inlined: Vec::new(),
            choices,
            is_osr: entry.is_some(),
            constructor_fences: 0,
            frozen: Default::default(),
            open_loop: None,
            unswitches,
            carried_vectors,
        };
        let code = builder.code_of(context.root).ok_or(Stop::Refused("it is too large"))?;
        match entry {
            Some(index) => builder.enter_osr(&code, index),
            None => builder.enter_call(&code),
        }
        match builder.run_scope(Scope::new(code, None, Vec::new(), f32::MAX), entry.unwrap_or(0)) {
            Err(Stop::UnstructuredLocks) if choices.elides_nested_locks => choices.elides_nested_locks = false,
            Err(stop) => return Err(stop),
            Ok(_) if !choices.unswitches && !builder.unswitches.is_empty() => choices.unswitches = true,
            Ok(_) if !choices.carries_vectors && !builder.carried_vectors.is_empty() => choices.carries_vectors = true,
            Ok(_) => match inlining::least_benefit(builder.inlined) {
                Some(least) if choices.least_benefit == 0.0 => choices.least_benefit = least,
                _ => {
                    vectors::describe_unused_wraps(context, &mut builder.e.graph);
                    return Ok(builder.e.graph);
                }
            },
        }
        (codes, sizes) = (builder.codes, builder.sizes);
        (unswitches, carried_vectors) = (builder.unswitches, builder.carried_vectors);
    }
}

impl Scope {
    fn new(code: Rc<Code>, caller: Option<u32>, outer: Vec<(u16, Value)>, benefit: f32) -> Scope {
        let waiting = code.body.insns.iter().map(|_| Vec::new()).collect();
        let (places, suspended, surprises, returns) = Default::default();
        let (receiver, is_ordinary) = (Value::NONE, code.method.inlining() == Inlining::BySize);
        Scope {
            code,
            index: 0,
            caller,
            benefit,
            receiver,
            is_ordinary,
            places,
            outer,
            suspended,
            waiting,
            surprises,
            returns,
        }
    }
}

/// A path that has ended is no failure.
fn allow_end(step: Step) -> Step {
    if let Err(Stop::Ended) = step { Ok(()) } else { step }
}

impl Builder<'_> {
    fn scope(&self) -> &Scope {
        &self.scopes[self.scopes.len() - 1]
    }

    fn scope_mut(&mut self) -> &mut Scope {
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    fn code(&self) -> &Code {
        &self.scope().code
    }

    /// For the budget of inlining, against which a constructor's fence does not count.
    fn node_count(&self) -> usize {
        self.e.graph.nodes.len() - self.constructor_fences
    }

    fn fence_constructor(&mut self, object: Value) {
        self.e.emit(Op::ConstructorFence, Ty::Void, &[object]);
        self.constructor_fences += 1;
    }

    fn code_of(&mut self, method: MethodRef) -> Option<Rc<Code>> {
        if let Some(known) = self.codes.get(&method) {
            return Some(known.clone());
        }
        let (body, profile) = (self.e.context.vm.bytecode(method)?, self.e.context.vm.profile(method)?);
        if body.insns.len() > MAX_INSTRUCTIONS
            || usize::from(body.ref_count) + usize::from(body.prim_count) > MAX_REGISTERS
        {
            return None;
        }

        let order = Order::of(body, profile);
        // AOT code is installed only once its method is hot.
        let held = match self.e.context.settings {
            Settings { is_aot: true, .. } => None,
            Settings { is_debugged: true, .. } => Some(HeldLocals::until(body, None)),
            _ => locals::held(body, profile, &order),
        };
        let shown = self.e.context.vm.shown_variables(method);
        let demand = Demand::of(body, Ty::of_result(method), held.as_ref(), &shown);
        Some(self.codes.entry(method).or_insert(Rc::new(Code { method, body, profile, demand, order, held })).clone())
    }

    fn enter_call(&mut self, code: &Code) {
        let (method, context) = (code.method, self.e.context);
        let receiver = Facts::instance(Some(method.class()).filter(|class| !class.is_interface())).non_null();
        let declared = descriptor::parameters(method.descriptor()).map(|name| context.declared(method.class(), name));
        let facts = (!method.is_static()).then_some(receiver).into_iter().chain(declared);
        self.frame.registers = vec![Value::NONE; code.demand.width];
        for (((&reg, kind), facts), position) in
            code.body.parameters.iter().zip(method.argument_kinds()).zip(facts).zip(0..)
        {
            self.frame.registers[register_position(code.body, reg)] =
                self.e.append(Op::Parameter(position), Ty::of(kind), &[], facts);
        }
    }

    fn enter_osr(&mut self, code: &Code, index: Target) {
        self.frame.registers = vec![Value::NONE; code.demand.width];
        for (position, need) in code.demand.before(index).enumerate().filter(|(_, need)| need.is_live()) {
            let (word, ty) = ((abi::REGISTER_ARGUMENTS + position) as u16, need.ty(Ty::Int));
            self.frame.registers[position] = self.e.append(Op::Parameter(word), ty, &[], Facts::any(ty));
        }
    }

    /// Translates a method, whose current path is at `start`. Returns the paths that return to a caller.
    fn run_scope(&mut self, scope: Scope, start: Target) -> Step<Vec<(Path, Option<Value>)>> {
        let code = scope.code.clone();
        self.scopes.push(scope);
        self.go_to(start);
        self.run_items(&code.order.items)?;
        self.trap_surprises()?;
        Ok(self.scopes.pop().map(|scope| scope.returns).unwrap_or_default())
    }

    fn run_items(&mut self, items: &[Item]) -> Step {
        for item in items {
            match item {
                Item::Block(block) => self.run_block(block.clone())?,
                Item::Loop(cycle) => self.run_loop(cycle)?,
            }
        }
        Ok(())
    }

    fn run_block(&mut self, block: Range<Target>) -> Step {
        let code = self.scope().code.clone();
        let mut is_current = false;
        for index in block.clone() {
            self.scope_mut().index = index;
            if !is_current && !self.gather(index, block.end)? {
                continue;
            }
            self.frame.grow_older();
            self.mark_position();
            is_current = match self.instruction(code.body.insns[index as usize]) {
                Ok(()) => true,
                Err(Stop::Ended) => false,
                Err(stop) => return Err(stop),
            };
        }
        if is_current {
            self.go_to(block.end);
        }
        if self.e.graph.nodes.len() > MAX_NODES { Err(Stop::Refused("it is too large")) } else { Ok(()) }
    }

    fn run_loop(&mut self, cycle: &Cycle) -> Step {
        let head = cycle.head.start;
        // What comes in by another way than the head runs the rest of one turn first.
        if cycle.starts.iter().any(|&start| start != head && !self.scope().waiting[start as usize].is_empty()) {
            self.run_items(&cycle.rest)?;
        }
        self.scope_mut().index = head;
        if self.join_waiting(head)? && self.peel(cycle)? { self.run_unswitched(cycle) } else { Ok(()) }
    }

    /// Builds the loop once, from the current path.
    fn run_turns(&mut self, cycle: &Cycle) -> Step {
        let (code, head) = (self.scope().code.clone(), cycle.head.start);
        self.scope_mut().index = head;
        let needs = code.demand.before(head).enumerate();
        let changing: Vec<_> = needs.filter(|&(position, need)| need.is_live() && cycle.is_written[position]).collect();
        let (mut first, mut wrappers) = (Vec::new(), Vec::new());
        for &(position, need) in &changing {
            let value = self.register_as(position, need);
            let wrapper = *wrappers.push_mut(self.carried_wrapper(position, value));
            let value = match wrapper.map(|wrapper| self.unwrap(wrapper, value)) {
                Some(Err(stop)) => return allow_end(Err(stop)),
                Some(Ok(lanes)) => lanes,
                None => value,
            };
            first.push((value, Facts::any(self.e.ty(value))));
        }
        let (state, locks) = (self.exact_state(Cause::Speculation), self.frame.locks.clone());
        let entry = self.e.emit(Op::LoopEntry, Ty::Void, &[]);
        self.e.graph[entry].state = Some(state);

        let (header, phis) = self.e.open_loop(cycle.turns, |_| true, &first);
        let carried = changing.iter().zip(phis).zip(wrappers).map(|((&(at, _), phi), wrapper)| (at, phi, wrapper));
        let carried: Vec<_> = carried.collect();
        self.take_phis(carried.iter().copied());
        if self.e.context.settings.is_aot {
            // A long loop leaves once there is better code.
            let all_objects = self.e.null();
            self.guard(Condition::about(Test::Assumed, all_objects))?;
        }
        self.go_to(head);
        self.run_block(cycle.head.clone())?;
        self.run_items(&cycle.rest)?;

        self.scope_mut().index = head;
        if self.join_waiting(head)? {
            self.frame.agree_on_locks(&locks)?;
            let next = carried.iter().map(|&(position, phi, wrapper)| self.next_value(position, phi, wrapper));
            let next = match next.collect::<Step<Vec<Value>>>() {
                Ok(next) => next,
                Err(stop) => return allow_end(Err(stop)),
            };
            let may_catch = self.has_handlers() || !code.body.handlers.is_empty();
            // A method that is entered at a loop may never be called again, so its frame has to be able to leave retired code.
            let may_leave = self.is_osr && self.scopes.len() == 1 || self.e.context.settings.is_debugged;
            let state = (may_catch || may_leave).then(|| self.exact_state(Cause::RarePath));
            let poll = self.emit_here(Op::Poll { throws: true }, Ty::Void, &[]);
            self.e.graph[poll].state = state;
            self.keep_locals();
            self.e.close_loop(header, &next);
        }
        Ok(())
    }

    /// At a loop's latch, for the phi of a register.
    fn next_value(&mut self, position: usize, phi: Value, wrapper: Option<Wrapper>) -> Step<Value> {
        let value = self.register_at(position, if wrapper.is_some() { Ty::Ref } else { self.e.ty(phi) });
        if let Some(wrapper) = wrapper {
            return self.unwrap(wrapper, value);
        }
        self.note_carried(position, value);
        Ok(value)
    }

    /// The place of the current instruction.
    fn place(&mut self) -> u32 {
        let scope = self.scope();
        if let Some(&known) = scope.places.get(&scope.index) {
            return known;
        }
        let (place, index) = (self.new_place(false), self.scope().index);
        self.scope_mut().places.insert(index, place);
        place
    }

    fn new_place(&mut self, allows_safepoint: bool) -> u32 {
        let (scope, has_handlers) = (self.scope(), self.has_handlers());
        let place = Place {
            method: scope.code.method,
            index: scope.index,
            caller: scope.caller,
            has_handlers,
            allows_safepoint,
        };
        self.e.graph.tables.places.push(place);
        self.e.graph.tables.places.len() as u32 - 1
    }

    /// For a tool, the nodes that follow belong to the current instruction.
    fn mark_position(&mut self) {
        if self.e.context.settings.wants_positions {
            self.e.place = self.place();
        }
    }

    /// Adds a node at which the stack can be walked.
    fn emit_here(&mut self, op: Op, ty: Ty, args: &[Value]) -> Value {
        self.e.place = self.place();
        self.e.emit(op, ty, args)
    }

    fn register_at(&mut self, position: usize, ty: Ty) -> Value {
        match self.frame.registers[position] {
            Value::NONE => self.e.constant(ty, 0),
            value => self.e.coerce(value, ty),
        }
    }

    fn register_as(&mut self, position: usize, need: demand::Need) -> Value {
        let value = self.frame.registers[position];
        self.register_at(position, need.ty(if value == Value::NONE { Ty::Int } else { self.e.ty(value) }))
    }

    fn get(&mut self, reg: Reg, ty: Ty) -> Value {
        self.register_at(register_position(self.code().body, reg), ty)
    }

    fn set(&mut self, reg: Reg, value: Value) {
        let position = register_position(self.code().body, reg);
        self.frame.registers[position] = value;
    }
}
