//! The graph: blocks of nodes in SSA form.
//!
//! A node is an [`Op`] with operands, and stands for its own result. Nodes stay in the order of their block, so there are
//! no edges for memory or control. Constants are in no block. A node that can deoptimise has a [`State`].
//!
//! A block's number is above those of its predecessors, except that a loop's header has the latch as its second. A block
//! with several successors is their only predecessor. [`verify()`] checks these rules and the others.

mod dominators;
mod facts;
pub mod liveness;
mod loops;
mod names;
mod op;
mod parse;
mod print;
#[cfg(test)]
mod tests;
mod types;
mod verify;
mod words;

use std::ops::{Index, IndexMut};

pub use dominators::Dominators;
pub use facts::Facts;
use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{SymbolId, Target};
use grimsey_compiler::{Cause, ClassRef, MethodRef};
pub use loops::{Loop, Loops};
pub use names::Names;
pub use op::*;
pub use parse::parse;
pub use print::{Listing, print};
use smallvec::SmallVec;
pub use verify::verify;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StateId(pub u32);

/// A block's frequency stays between these, so that ratios of frequencies are finite.
pub const MIN_FREQUENCY: f32 = 1e-12;
pub const MAX_FREQUENCY: f32 = 1e15;

pub type Values = SmallVec<[Value; 4]>;

impl Value {
    pub const NONE: Value = Value(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl BlockId {
    pub const ENTRY: BlockId = BlockId(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Node {
    pub op: Op,
    pub ty: Ty,
    pub args: Values,
    pub block: BlockId,
    /// One of [`Tables::places`], for a node at which the stack can be walked.
    pub place: u32,
    pub state: Option<StateId>,
    /// What holds wherever the value is used.
    pub facts: Facts,
    /// A type test has been asked of it or of an array that it was in, so some uses may be safe only where they are.
    pub is_narrowed: bool,
}

impl Node {
    /// For a node of a strip.
    pub fn lane(&self) -> Kind {
        let Op::Vector(_, lane) = self.op else { unreachable!("only a strip's nodes have lanes") };
        lane
    }

    /// One that is in no block yet.
    pub fn floating(op: Op, ty: Ty, facts: Facts) -> Node {
        Node { op, ty, args: Values::new(), block: BlockId::ENTRY, place: 0, state: None, facts, is_narrowed: false }
    }
}

#[derive(Default)]
pub struct Block {
    /// The phis come first.
    pub nodes: Vec<Value>,
    pub predecessors: SmallVec<[BlockId; 2]>,
    pub successors: SmallVec<[BlockId; 2]>,
    /// How often it runs for each entry to the code.
    pub frequency: f32,
}

/// An instruction of the compiled method or of one that is inlined in it.
#[derive(Clone, Copy)]
pub struct Place {
    pub method: MethodRef,
    pub index: Target,
    /// The place of the call that it is inlined at.
    pub caller: Option<u32>,
    /// Whether a handler of its method, or of one that it is inlined in, covers it.
    pub has_handlers: bool,
    /// For a store of a new object: what follows has been built as if a safepoint came here, so the object may be made here.
    pub allows_safepoint: bool,
}

/// What the interpreter needs to go on at a place. Guards share a state until there is a side effect.
#[derive(Clone)]
pub struct State {
    pub place: u32,
    /// Numbered as in [`Exits::registers`](grimsey_compiler::Exits::registers).
    pub registers: Vec<(u16, Value)>,
    /// An object's fields name only earlier ones.
    pub objects: Vec<Snapshot>,
    pub nested_locks: SmallVec<[Value; 2]>,
    pub cause: Cause,
}

/// The contents of an object that has not been allocated.
#[derive(Clone, PartialEq)]
pub struct Snapshot {
    pub name: Value,
    pub class: ClassRef,
    pub length: u32,
    pub locks: u32,
    /// Each with its offset. The others are zero. A [`Ty::Packed`] stands for all elements, and comes with the kind of its lanes.
    pub fields: Vec<(u32, Kind, Value)>,
    /// For a box, the array of shared ones.
    pub cache: Option<Value>,
}

impl State {
    pub fn values(&self) -> impl Iterator<Item = Value> {
        let contents =
            self.objects.iter().flat_map(|object| object.fields.iter().map(|field| field.2).chain(object.cache));
        self.registers.iter().map(|register| register.1).chain(self.nested_locks.iter().copied()).chain(contents)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let contents = self
            .objects
            .iter_mut()
            .flat_map(|object| object.fields.iter_mut().map(|field| &mut field.2).chain(&mut object.cache));
        self.registers.iter_mut().map(|register| &mut register.1).chain(&mut self.nested_locks).chain(contents)
    }
}

/// The class that a handler catches, or `None` for all.
pub type Catches = Option<(MethodRef, SymbolId)>;

/// What nodes name by index.
#[derive(Clone, Default)]
pub struct Tables {
    pub places: Vec<Place>,
    /// Each case as its key and the position of its successor, sorted.
    pub switches: Vec<Vec<(i32, u32)>>,
    pub handlers: Vec<Vec<Catches>>,
    /// The classes whose methods are inlined or called, which the code must not outlive.
    pub holders: Vec<ClassRef>,
    pub guarded_inlines: u32,
    /// What has become of each call, if a tool wants to know.
    pub remarks: Vec<String>,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub states: Vec<State>,
    pub tables: Tables,
}

impl Graph {
    pub fn add_node(&mut self, node: Node) -> Value {
        self.nodes.push(node);
        Value(self.nodes.len() as u32 - 1)
    }

    pub fn add_state(&mut self, state: State) -> StateId {
        self.states.push(state);
        StateId(self.states.len() as u32 - 1)
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// The nodes that are in a block, in order.
    pub fn placed(&self) -> impl Iterator<Item = (Value, &Node)> {
        self.blocks.iter().flat_map(|block| &block.nodes).map(|&value| (value, &self[value]))
    }

    pub fn size(&self) -> usize {
        self.block_ids().map(|block| self.size_of(block)).sum()
    }

    /// Its nodes, but for the fences of constructors, which cost little or nothing.
    pub fn size_of(&self, block: BlockId) -> usize {
        self[block].nodes.iter().filter(|&&value| self[value].op != Op::ConstructorFence).count()
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = Value> {
        self[block].nodes.iter().copied().take_while(|&value| self[value].op == Op::Phi)
    }

    pub fn terminator(&self, block: BlockId) -> Value {
        *self[block].nodes.last().expect("every block is closed")
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self[block].predecessors.get(1).is_some_and(|&latch| latch >= block)
    }

    /// What `from` gives to the phis of the block that it jumps to.
    pub fn jump_arguments(&self, from: BlockId) -> impl Iterator<Item = Value> {
        let target = self[from].successors[0];
        let position = self[target].predecessors.iter().position(|&block| block == from).unwrap_or(0);
        self.phis(target).map(move |phi| self[phi].args[position])
    }

    pub fn constant(&self, value: Value) -> Option<i64> {
        if let Op::Const(bits) = self[value].op { Some(bits) } else { None }
    }

    /// The `int` that a value has been converted from.
    pub fn widened(&self, value: Value) -> Option<Value> {
        let node = &self[value];
        node.args.first().copied().filter(|&inner| node.op == Op::Unary(Unary::Convert) && self[inner].ty == Ty::Int)
    }

    /// The value as another one plus a constant.
    pub fn split_sum(&self, value: Value) -> (Value, i64) {
        match (self[value].op, &self[value].args[..]) {
            (Op::Binary(Binary::Add), &[base, addend]) if let Some(addend) = self.constant(addend) => (base, addend),
            _ => (value, 0),
        }
    }
}

macro_rules! indexed {
    ($id:ty, $list:ident, $item:ty) => {
        impl Index<$id> for Graph {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Graph {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0 as usize]
            }
        }
    };
}

indexed!(Value, nodes, Node);
indexed!(BlockId, blocks, Block);
indexed!(StateId, states, State);
