//! Keeping the Vector API's values out of the heap. The identity of such an object means nothing, so a `Wrap` may be repeated
//! wherever that is cheaper: after a phi of the vectors, where it escapes, and in each state.

use grimsey_bytecode::Target;
use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{Cause, Mark, MethodRef, layout};

use super::Builder;
use crate::context::Context;
use crate::edit::{Condition, Step, Wrapper};
use crate::ir::*;

/// A register of a loop that gets a vector in each turn, though nothing is known of its first value.
#[derive(PartialEq)]
pub struct CarriedVector {
    place: (MethodRef, Target, usize),
    wrapper: Wrapper,
}

impl Builder<'_> {
    pub fn wrap(&mut self, wrapper: Wrapper, lanes: Value) -> Value {
        self.emit_fallible(Op::Wrap(wrapper.class), Ty::Ref, &[lanes])
    }

    pub fn unwrap(&mut self, wrapper: Wrapper, object: Value) -> Step<Value> {
        let non_null = self.e.non_null(object);
        for condition in [non_null, Condition::about(Test::Exact(wrapper.class), object)] {
            self.guard_for(condition, Cause::Blamed(Mark::Declined))?;
        }
        Ok(self.e.unwrap(wrapper, object))
    }

    fn wrapper_of(&self, value: Value) -> Option<Wrapper> {
        let facts = self.e.graph[value].facts;
        Wrapper::of(self.e.context, facts.exact_class().filter(|_| facts.is_non_null)?)
    }

    fn is_wrap(&self, value: Value) -> bool {
        matches!(self.e.graph[value].op, Op::Wrap(_))
    }

    /// What to pass on or to store in place of a value.
    pub fn escaping(&mut self, value: Value) -> Value {
        let node = &self.e.graph[value];
        if !self.is_wrap(value) || self.e.graph[node.block].frequency <= self.e.frequency() {
            return value;
        }
        self.emit_fallible(node.op, Ty::Ref, &[node.args[0]])
    }

    /// Replaces the inputs of a phi, one from each block, by their vectors if that spares making an object.
    pub fn unwrap_inputs(&mut self, blocks: &[BlockId], inputs: &mut Values) -> Option<Wrapper> {
        let wrapper = self.wrapper_of(*inputs.iter().find(|&&input| self.is_wrap(input))?)?;
        if inputs.iter().any(|&input| self.wrapper_of(input) != Some(wrapper)) {
            return None;
        }
        for (&block, input) in blocks.iter().zip(inputs) {
            self.e.current = block;
            *input = self.e.unwrap(wrapper, *input);
        }
        Some(wrapper)
    }

    /// Gives registers their phis, of which those with a wrapper are vectors.
    pub fn take_phis(&mut self, phis: impl Iterator<Item = (usize, Value, Option<Wrapper>)>) {
        let mut wraps = Values::new();
        for (position, phi, wrapper) in phis {
            let wrap = wrapper.map(|wrapper| self.emit_here(Op::Wrap(wrapper.class), Ty::Ref, &[phi]));
            self.frame.registers[position] = wrap.unwrap_or(phi);
            wraps.extend(wrap);
        }
        // It would keep its values alive beside the phis that take their place.
        self.frame.shared = None;
        if !wraps.is_empty() && self.has_handlers() {
            // It names these very nodes, so it will have to describe them.
            let state = self.exact_state(Cause::Speculation);
            for wrap in wraps {
                self.e.graph[wrap].state = Some(state);
            }
        }
    }

    /// At a loop's head: the class that a register is taken to have in every turn.
    pub fn carried_wrapper(&self, position: usize, first: Value) -> Option<Wrapper> {
        let place = (self.code().method, self.scope().index, position);
        let learned = self.carried_vectors.iter().find(|it| it.place == place).map(|it| it.wrapper);
        let may_guard = !self.e.context.is_careful && !self.is_marked(Mark::Declined);
        self.wrapper_of(first).or(learned.filter(|_| self.e.graph.constant(first).is_none())).filter(|_| may_guard)
    }

    /// At a loop's latch, for a register that has not been taken for a vector.
    pub fn note_carried(&mut self, position: usize, next: Value) {
        if let Some(wrapper) = self.is_wrap(next).then(|| self.wrapper_of(next)).flatten() {
            self.carried_vectors
                .push(CarriedVector { place: (self.code().method, self.scope().index, position), wrapper });
        }
    }
}

/// Makes the states describe each `Wrap` that no node needs, or that is still to come.
pub fn describe_unused_wraps(context: &Context, graph: &mut Graph) {
    let is_wrap: Vec<bool> = graph.nodes.iter().map(|node| matches!(node.op, Op::Wrap(_))).collect();
    if !is_wrap.contains(&true) {
        return;
    }
    let (mut is_used, mut first_users) = (vec![false; graph.nodes.len()], vec![Value::NONE; graph.states.len()]);
    for (value, node) in graph.placed() {
        for argument in &node.args {
            is_used[argument.index()] = true;
        }
        if let Some(state) = node.state {
            first_users[state.0 as usize] = value.min(first_users[state.0 as usize]);
        }
    }
    for (state, first_user) in (0..).map(StateId).zip(first_users) {
        let is_absent = |value: Value| !is_used[value.index()] || value >= first_user;
        describe(context, graph, state, |value| is_wrap.get(value.index()) == Some(&true) && is_absent(value));
    }
}

fn describe(context: &Context, graph: &mut Graph, state: StateId, is_described: impl Fn(Value) -> bool) {
    while let Some(wrap) = { graph[state].values().find(|&value| is_described(value)) } {
        let (Op::Wrap(class), lanes) = (graph[wrap].op, graph[wrap].args[0]) else { unreachable!("it is a Wrap") };
        let Wrapper { shape, field, array, .. } = Wrapper::known(context, class);
        let mut add = |class, length, field| {
            let name = graph.add_node(Node::floating(Op::Virtual, Ty::Ref, Facts::exactly(class)));
            graph[state].objects.push(Snapshot { name, class, length, locks: 0, fields: vec![field], cache: None });
            name
        };
        let elements = add(array, shape.lanes.into(), (layout::ARRAY_DATA as u32, shape.lane, lanes));
        let object = add(class, 0, (field.offset(), Kind::Reference, elements));
        for value in graph[state].values_mut().filter(|value| **value == wrap) {
            *value = object;
        }
    }
}
