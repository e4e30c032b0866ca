//! The editor, through which building and the passes make a graph.
//!
//! It folds constants, numbers values, answers loads from earlier ones and drops tests whose answer it knows, so each pass
//! that copies a graph through it does all that again. What it learns in a block, from a guard or a branch, holds in the
//! blocks which that one dominates. A block is *open* until it gets its terminator, and nodes go into the `current` one.

mod arithmetic;
mod conditions;
mod division;
mod memory;
mod packed;
mod wrappers;

pub use conditions::{Condition, Verdict};
use foldhash::HashMap;
use grimsey_bytecode::descriptor;
use grimsey_compiler::{Access, ClassRef, Constant, MemoryOrder, ObjectId};
use memory::Memory;
use smallvec::SmallVec;
pub use wrappers::Wrapper;

use crate::context::Context;
use crate::ir::*;

/// Why a path goes no further.
pub enum Stop {
    /// Its block has been closed.
    Ended,
    Refused(&'static str),
    /// Locks and unlocks do not pair up, so none can be left out.
    UnstructuredLocks,
}

pub type Step<T = ()> = Result<T, Stop>;

/// To one test, each with the block from which it holds.
type Answers = SmallVec<[(BlockId, bool); 2]>;

pub struct Editor<'c> {
    pub graph: Graph,
    pub context: &'c Context<'c>,
    /// The open block that nodes are added to.
    pub current: BlockId,
    /// The place of the nodes that are added.
    pub place: u32,
    dominators: Dominators,
    constants: HashMap<(Op, Ty), Value>,
    /// Each entry of these three holds in the blocks that its own dominates.
    numbered: HashMap<(Op, Ty, Values), SmallVec<[Value; 2]>>,
    answers: HashMap<(Test, Value, Value), Answers>,
    refinements: Vec<Vec<(BlockId, Facts)>>,
    /// As it is at the end of each block.
    memory: Vec<Memory>,
}

impl<'c> Editor<'c> {
    pub fn new(context: &'c Context<'c>, tables: Tables) -> Editor<'c> {
        let entry = Block { frequency: 1.0, ..Block::default() };
        Editor {
            graph: Graph { blocks: vec![entry], tables, ..Graph::default() },
            context,
            current: BlockId::ENTRY,
            place: 0,
            dominators: Dominators::new(),
            constants: HashMap::default(),
            numbered: HashMap::default(),
            answers: HashMap::default(),
            refinements: Vec::new(),
            memory: vec![Memory::at_entry()],
        }
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.graph[value].ty
    }

    pub fn frequency(&self) -> f32 {
        self.graph[self.current].frequency
    }

    /// Whether every path to the current block goes through this one.
    pub fn is_after(&self, block: BlockId) -> bool {
        self.dominators.dominates(block, self.current)
    }

    /// What is known of a value in the current block.
    pub fn facts(&self, value: Value) -> Facts {
        self.facts_in(self.current, value)
    }

    fn facts_in(&self, block: BlockId, value: Value) -> Facts {
        let refined = self.refinements[value.index()].iter().rfind(|entry| self.dominators.dominates(entry.0, block));
        refined.map_or(self.graph[value].facts, |entry| entry.1)
    }

    fn refine(&mut self, value: Value, facts: Facts) {
        if !self.graph[value].op.is_constant() && facts.low <= facts.high && facts != self.facts(value) {
            self.refinements[value.index()].push((self.current, facts));
        }
    }

    /// A node that is in no block.
    pub fn floating(&mut self, op: Op, ty: Ty, facts: Facts) -> Value {
        self.refinements.push(Vec::new());
        self.graph.add_node(Node { place: self.place, ..Node::floating(op, ty, facts) })
    }

    /// Adds a node as it is.
    pub fn append(&mut self, op: Op, ty: Ty, args: &[Value], facts: Facts) -> Value {
        let (value, block) = (self.floating(op, ty, facts), self.current);
        (self.graph[value].args, self.graph[value].block) = (args.into(), block);
        self.graph[block].nodes.push(value);
        value
    }

    /// Adds a pure node, unless an equal one is at hand or its facts leave only one value.
    fn number(&mut self, op: Op, ty: Ty, args: &[Value], facts: Facts) -> Value {
        if ty.is_integer()
            && let Some(bits) = facts.constant()
        {
            return self.constant(ty, bits);
        }
        let key = (op, ty, Values::from_slice(args));
        let is_at_hand = |value: &&Value| self.is_after(self.graph[**value].block);
        if let Some(&known) = self.numbered.get(&key).and_then(|values| values.iter().rfind(is_at_hand)) {
            return known;
        }
        let value = self.append(op, ty, args, facts);
        self.numbered.entry(key).or_default().push(value);
        value
    }

    fn intern(&mut self, op: Op, ty: Ty, facts: impl FnOnce(&Self) -> Facts) -> Value {
        if let Some(&known) = self.constants.get(&(op, ty)) {
            return known;
        }
        let value = self.floating(op, ty, facts(self));
        self.constants.insert((op, ty), value);
        value
    }

    pub fn constant(&mut self, ty: Ty, bits: i64) -> Value {
        let bits = if ty.is_wide() { bits } else { (bits as i32).into() };
        self.intern(Op::Const(bits), ty, |_| Op::Const(bits).facts(ty))
    }

    pub fn int(&mut self, value: i64) -> Value {
        self.constant(Ty::Int, value)
    }

    pub fn null(&mut self) -> Value {
        self.constant(Ty::Ref, 0)
    }

    pub fn object(&mut self, object: ObjectId) -> Value {
        self.intern(Op::Object(object), Ty::Ref, |e| Facts::exactly(e.context.vm.describe(object).class))
    }

    pub fn class_object(&mut self, class: ClassRef) -> Value {
        self.object(self.context.vm.class_object(class))
    }

    pub fn known(&mut self, ty: Ty, constant: Constant) -> Value {
        match constant {
            Constant::Bits(bits) => self.constant(ty, bits as i64),
            Constant::Object(object) => self.object(object),
        }
    }

    pub fn as_object(&self, value: Value) -> Option<ObjectId> {
        if let Op::Object(object) = self.graph[value].op { Some(object) } else { None }
    }

    /// The class that a constant class object stands for.
    pub fn as_class(&self, value: Value) -> Option<ClassRef> {
        self.context.vm.describe(self.as_object(value)?).stands_for
    }

    /// Adds a node that is no phi, parameter, guard or terminator, or finds a value that does as well.
    pub fn emit(&mut self, op: Op, ty: Ty, args: &[Value]) -> Value {
        match op {
            Op::Unary(op) => self.unary(op, ty, args[0]),
            Op::Binary(op) => self.binary(op, args[0], args[1]),
            Op::MultiplyAdd | Op::Unwrap(_) | Op::Packed(..) if op.is_pure() => {
                self.number(op, ty, args, Facts::any(ty))
            }
            Op::Order(order) => self.order(order, args[0], args[1]),
            Op::Flag(test, holds) => self.flag(Condition { test, a: args[0], b: args[1], holds }),
            Op::Select(test) => self.select(Condition::new(test, args[0], args[1]), args[2], args[3]),
            Op::Length => self.length(args[0]),
            Op::ClassOf => match self.facts(args[0]).exact_class() {
                Some(class) => self.class_object(class),
                None => {
                    let class_class =
                        self.context.vm.describe(self.context.vm.class_object(self.context.root.class())).class;
                    self.number(op, ty, args, Facts::exactly(class_class))
                }
            },

            Op::Lock if let Some(unlock) = self.take_back_unlock(args[0]) => unlock,
            Op::Load(location, order) => self.load(location, order, ty, args),
            Op::Store { location, order, .. } => self.store(location, order, args),
            Op::Unsafe { access: Access::Put, kind, order: MemoryOrder::Plain }
                if let Some(writes) = self.reach_of_raw_store(kind, args[0]) =>
            {
                self.emit(Op::RawStore(kind, writes), ty, args)
            }
            _ => {
                let value = self.append(op, ty, args, self.result_facts(op, ty));
                self.note_effects(value);
                value
            }
        }
    }

    /// Keeps a lock that has just been left, in place of entering it again. No other thread can tell, as long as nothing
    /// between the two can wait, throw or deoptimise.
    fn take_back_unlock(&mut self, object: Value) -> Option<Value> {
        let is_silent = |op: Op| match op {
            Op::Load(_, order) | Op::Store { order, .. } => order == MemoryOrder::Plain,
            _ => op.is_pure() || op == Op::KeepAlive,
        };
        let (block, graph) = (self.current, &self.graph);
        let position = graph[block].nodes.iter().rposition(|&value| !is_silent(graph[value].op))?;
        let last = &graph[graph[block].nodes[position]];
        if last.op != Op::Unlock || last.args[0] != object || last.state.is_some() {
            return None;
        }
        Some(self.graph[block].nodes.remove(position))
    }

    fn result_facts(&self, op: Op, ty: Ty) -> Facts {
        match op {
            Op::Call(method, _) if ty == Ty::Ref => {
                self.context.declared(method.class(), descriptor::result(method.descriptor()))
            }
            _ => op.facts(ty),
        }
    }

    /// The pool keeps a constant, and a vector holds nothing.
    pub fn keep_alive(&mut self, object: Value) {
        if !self.graph[object].op.is_constant() && !matches!(self.graph[object].op, Op::Wrap(_)) {
            self.append(Op::KeepAlive, Ty::Void, &[object], Facts::any(Ty::Void));
        }
    }

    pub fn length(&mut self, array: Value) -> Value {
        match (self.graph[array].op, self.graph[array].args.first()) {
            (Op::Object(object), _) if let Some(length) = self.context.vm.describe(object).length => {
                self.int(length.into())
            }
            (Op::New(_), Some(&length)) => length,
            _ => self.number(Op::Length, Ty::Int, &[array], Op::Length.facts(Ty::Int)),
        }
    }

    /// Ends the current block with a node that has no successor.
    pub fn end(&mut self, op: Op, args: &[Value], state: Option<StateId>) -> Stop {
        let value = self.append(op, Ty::Void, args, Facts::any(Ty::Void));
        self.graph[value].state = state;
        Stop::Ended
    }

    fn new_block(&mut self, predecessors: &[BlockId], frequency: f32) -> BlockId {
        let block = BlockId(self.graph.blocks.len() as u32);
        let frequency = frequency.clamp(MIN_FREQUENCY, MAX_FREQUENCY);
        self.graph.blocks.push(Block { predecessors: predecessors.into(), frequency, ..Block::default() });
        for &from in predecessors {
            self.graph[from].successors.push(block);
        }
        self.dominators.add(predecessors);
        self.memory.push(Memory::common(predecessors.iter().map(|from| &self.memory[from.index()])));
        block
    }

    /// Ends the current block with a node that has a successor for each share of its frequency.
    pub fn fork(&mut self, op: Op, args: &[Value], shares: &[f32]) -> SmallVec<[BlockId; 2]> {
        let (from, frequency) = (self.current, self.frequency());
        self.end(op, args, None);
        shares.iter().map(|share| self.new_block(&[from], frequency * share)).collect()
    }

    /// Joins open blocks. Each of `inputs` has a value for each block; the result has one value for each of them.
    pub fn merge(&mut self, blocks: &[BlockId], inputs: &[Values]) -> Vec<Value> {
        if let [only] = *blocks {
            self.current = only;
            return inputs.iter().map(|values| values[0]).collect();
        }
        for &block in blocks {
            self.current = block;
            self.end(Op::Jump, &[], None);
        }
        self.current = self.new_block(blocks, blocks.iter().map(|&block| self.graph[block].frequency).sum());
        let mut merged: Vec<Value> = Vec::with_capacity(inputs.len());
        for (position, values) in inputs.iter().enumerate() {
            let value = match inputs[..position].iter().position(|earlier| earlier == values) {
                Some(earlier) => merged[earlier],
                None if values.iter().all(|&value| value == values[0]) => values[0],
                None => self.append(Op::Phi, self.ty(values[0]), values, self.merged_facts(blocks, values)),
            };
            merged.push(value);
        }
        merged
    }

    fn merged_facts(&self, blocks: &[BlockId], values: &[Value]) -> Facts {
        let is_null = |value: Value| self.ty(value) == Ty::Ref && self.graph.constant(value).is_some();
        let known = blocks.iter().zip(values).filter(|(_, value)| !is_null(**value));
        let facts = known.map(|(&block, &value)| self.facts_in(block, value)).reduce(Facts::union);
        let facts = facts.unwrap_or(Facts::any(Ty::Ref));
        Facts { is_non_null: facts.is_non_null && !values.iter().any(|&value| is_null(value)), ..facts }
    }

    /// Starts a loop that is expected to turn so often. Returns its header, and a phi for each first value.
    pub fn open_loop(
        &mut self,
        turns: f32,
        may_change: impl Fn(Location) -> bool,
        first: &[(Value, Facts)],
    ) -> (BlockId, Vec<Value>) {
        self.current = self.fork(Op::Jump, &[], &[turns])[0];
        self.memory[self.current.index()].enter_loop(may_change);
        let phis = first.iter().map(|&(value, facts)| self.append(Op::Phi, self.ty(value), &[value], facts)).collect();
        (self.current, phis)
    }

    /// Makes the current block the loop's latch, with the next value of each phi.
    pub fn close_loop(&mut self, header: BlockId, next: &[Value]) {
        let latch = self.current;
        self.end(Op::Jump, &[], None);
        self.graph[latch].successors.push(header);
        self.graph[header].predecessors.push(latch);
        for (position, &value) in next.iter().enumerate() {
            let phi = self.graph[header].nodes[position];
            self.graph[phi].args.push(value);
        }
    }
}
