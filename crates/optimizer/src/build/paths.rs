//! The ways by which control has come to an instruction, joining them, and the states that guards fall back on.

use grimsey_bytecode::Target;
use grimsey_compiler::Cause;

use super::Builder;
use crate::edit::{Condition, Step, Stop, Verdict};
use crate::ir::*;

/// An old state keeps values alive that are no longer needed.
const MAX_STATE_AGE: u32 = 64;

#[derive(Clone, Copy, PartialEq)]
pub struct Shared {
    state: StateId,
    /// The first node that was made after it.
    pub first_node: Value,
    age: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub struct HeldLock {
    pub object: Value,
    /// The code has left it out, because it held the lock already.
    pub is_nested: bool,
}

#[derive(Clone, Default)]
pub struct Frame {
    /// Those of the innermost method.
    pub registers: Vec<Value>,
    /// A state since which there has been no side effect, so that the interpreter can go on from there just as well.
    pub shared: Option<Shared>,
    /// The latest of the locks that the code has taken.
    pub locks: Vec<HeldLock>,
}

pub struct Path {
    pub block: BlockId,
    pub frame: Frame,
}

impl Frame {
    pub fn grow_older(&mut self) {
        self.shared = self
            .shared
            .filter(|shared| shared.age < MAX_STATE_AGE)
            .map(|shared| Shared { age: shared.age + 1, ..shared });
    }

    pub fn agree_on_locks(&mut self, other: &[HeldLock]) -> Step {
        if self.locks[..] == *other {
            return Ok(());
        }
        let has_nested = self.locks.drain(..).chain(other.iter().copied()).any(|lock| lock.is_nested);
        if has_nested { Err(Stop::UnstructuredLocks) } else { Ok(()) }
    }
}

impl Builder<'_> {
    pub fn leave_path(&mut self) -> Path {
        Path { block: self.e.current, frame: std::mem::take(&mut self.frame) }
    }

    pub fn follow(&mut self, path: Path) {
        (self.e.current, self.frame) = (path.block, path.frame);
    }

    /// A path like the current one, in another block.
    pub fn fork_path(&self, block: BlockId) -> Path {
        Path { block, frame: self.frame.clone() }
    }

    pub fn go_to(&mut self, target: Target) -> Stop {
        let path = self.leave_path();
        self.scope_mut().waiting[target as usize].push(path);
        Stop::Ended
    }

    pub fn join_waiting(&mut self, index: Target) -> Step<bool> {
        let paths = std::mem::take(&mut self.scope_mut().waiting[index as usize]);
        self.join(paths)
    }

    /// Makes one current path of those that are before the current instruction. Returns whether there were any.
    pub fn join(&mut self, mut paths: Vec<Path>) -> Step<bool> {
        if paths.len() < 2 {
            let Some(only) = paths.pop() else { return Ok(false) };
            self.follow(only);
            return Ok(true);
        }
        let (code, index) = (self.scope().code.clone(), self.scope().index);
        let mut frame = paths[0].frame.clone();
        let (mut positions, mut inputs) = (Vec::new(), Vec::new());
        for (position, need) in code.demand.before(index).enumerate() {
            let mut values = paths.iter().map(|path| path.frame.registers[position]);
            if !need.is_live() {
                frame.registers[position] = Value::NONE;
            } else if values.clone().any(|value| value != frame.registers[position]) {
                let computed = values.find(|&value| value != Value::NONE && !self.e.graph[value].op.is_constant());
                let ty = need.ty(computed.map_or(Ty::Int, |value| self.e.ty(value)));
                let mut coerced = Values::new();
                for path in &paths {
                    self.e.current = path.block;
                    coerced.push(match path.frame.registers[position] {
                        Value::NONE => self.e.constant(ty, 0),
                        value => self.e.coerce(value, ty),
                    });
                }
                inputs.push(coerced);
                positions.push(position);
            }
        }
        for path in &paths {
            frame.agree_on_locks(&path.frame.locks)?;
        }
        let blocks: Vec<BlockId> = paths.iter().map(|path| path.block).collect();
        let wrappers: Vec<_> = inputs.iter_mut().map(|values| self.unwrap_inputs(&blocks, values)).collect();
        let phis = self.e.merge(&blocks, &inputs);
        self.frame = frame;
        self.take_phis(positions.into_iter().zip(phis).zip(wrappers).map(|((at, phi), wrapper)| (at, phi, wrapper)));
        Ok(true)
    }

    /// The state before the current instruction.
    pub fn exact_state(&mut self, cause: Cause) -> StateId {
        let (place, scope) = (self.place(), self.scope());
        let own = scope.code.demand.before(scope.index).zip(&self.frame.registers).zip(0..);
        let own = own.filter(|((need, value), _)| need.is_live() && **value != Value::NONE);
        let outer = scope.outer.iter().map(|&(position, value)| (position + scope.code.demand.width as u16, value));
        let registers = own.map(|((_, &value), position)| (position, value)).chain(outer).collect();
        let nested_locks = self.frame.locks.iter().filter(|lock| lock.is_nested).map(|lock| lock.object).collect();
        self.e.graph.add_state(State { place, registers, objects: Vec::new(), nested_locks, cause })
    }

    pub fn state(&mut self) -> StateId {
        if !self.e.context.is_careful
            && let Some(shared) = self.frame.shared
        {
            return shared.state;
        }
        let state = self.exact_state(Cause::Speculation);
        self.frame.shared = Some(Shared { state, first_node: Value(self.e.graph.nodes.len() as u32), age: 0 });
        state
    }

    pub fn guard(&mut self, condition: Condition) -> Step {
        self.guard_for(condition, Cause::Speculation)
    }

    pub fn guard_for(&mut self, condition: Condition, cause: Cause) -> Step {
        if let Verdict::Known(true) = self.e.decide(condition) {
            return Ok(());
        }
        let state = if cause == Cause::Speculation { self.state() } else { self.exact_state(cause) };
        self.e.guard(condition, state)
    }

    /// Ends the path where the interpreter is to take over.
    pub fn trap(&mut self, cause: Cause) -> Stop {
        let state = if cause == Cause::Speculation { self.state() } else { self.exact_state(cause) };
        self.e.end(Op::Deoptimize, &[], Some(state))
    }
}
