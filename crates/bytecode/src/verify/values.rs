//! What a reference register holds, named by where it comes from.

use super::Verifier;
use crate::{Constant, Insn, Name, Symbol, SymbolId, Target, descriptor};

pub(super) const OBJECT: Name = b"java/lang/Object";
pub(super) const THROWABLE: Name = b"java/lang/Throwable";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Value {
    Unusable,
    Null,
    Parameter(u32),
    /// What the instruction at this index gives.
    Result(Target),
    /// What the handler with this number receives.
    Caught(u32),
    /// A constructor's receiver, until it has called another constructor.
    BlankThis,
    /// What the `New` at this index gives, until a constructor is called on it.
    Blank(Target),
    /// A [`Node`], by its number.
    Derived(u32),
}

impl Value {
    /// Whether it is null or a constructed object, from one source.
    pub fn is_object(self) -> bool {
        matches!(self, Value::Parameter(_) | Value::Result(_) | Value::Caught(_))
    }
}

/// How a node's value comes from any one of its inputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Derivation {
    /// Paths meet at this cell of the blocks' entry states.
    Merge(u32),
    Element,
    /// It has passed an `instance-of` for this class.
    Tested(SymbolId),
}

pub(super) struct Node {
    pub derivation: Derivation,
    latest_input: Option<u32>,
}

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    /// Each with the one before it of the same node.
    inputs: Vec<(Value, Option<u32>)>,
    /// The node that each instruction has made.
    made_by: Vec<Option<u32>>,
}

impl Graph {
    pub fn reset(&mut self) {
        self.nodes.clear();
        self.inputs.clear();
        self.made_by.clear();
    }

    pub fn add_node(&mut self, derivation: Derivation) -> u32 {
        self.nodes.push(Node { derivation, latest_input: None });
        self.nodes.len() as u32 - 1
    }

    pub fn add_input(&mut self, node: u32, input: Value) {
        let latest = &mut self.nodes[node as usize].latest_input;
        if latest.is_none_or(|latest| self.inputs[latest as usize].0 != input) {
            self.inputs.push((input, *latest));
            *latest = Some(self.inputs.len() as u32 - 1);
        }
    }

    /// What the instruction at `index` makes of `input`. It has one node, however often it is visited.
    pub fn derive(&mut self, index: Target, derivation: Derivation, input: Value) -> Value {
        let index = index as usize;
        if self.made_by.len() <= index {
            self.made_by.resize(index + 1, None);
        }
        let node = self.made_by[index].unwrap_or_else(|| self.add_node(derivation));
        self.made_by[index] = Some(node);
        self.add_input(node, input);
        Value::Derived(node)
    }

    pub fn inputs(&self, node: u32) -> impl Iterator<Item = Value> {
        let input = |link: Option<u32>| link.map(|at| self.inputs[at as usize]);
        std::iter::successors(input(self.nodes[node as usize].latest_input), move |last| input(last.1))
            .map(|link| link.0)
    }
}

impl<'v, 'a> Verifier<'v, 'a> {
    /// The class of a value that is neither null nor derived, and the symbol that brings it. `None` if it is not fit for use.
    #[inline]
    pub(super) fn class_of(&self, value: Value) -> Option<(Name<'v>, Option<SymbolId>)> {
        let symbol = match value {
            Value::Parameter(number) => return Some((self.parameters[number as usize], None)),
            Value::Caught(number) => match self.body.handlers[number as usize].class {
                Some(class) => class,
                None => return Some((THROWABLE, None)),
            },
            Value::Result(index) => self.symbol_at(index)?,
            _ => return None,
        };
        Some((self.class_given_by(symbol), Some(symbol)))
    }

    pub(super) fn symbol_at(&self, index: Target) -> Option<SymbolId> {
        use Insn::*;
        match self.body.insns[index as usize] {
            LoadConstant { constant: id, .. } | Invoke { callee: id, .. } => Some(id),
            GetField { field: id, .. } | GetStatic { field: id, .. } => Some(id),
            New { class, .. } | NewArray { class, .. } | NewMultiArray { class, .. } | CheckCast { class, .. } => {
                Some(class)
            }
            _ => None,
        }
    }

    pub(super) fn symbol(&self, id: SymbolId) -> &'v Symbol<'a> {
        &self.body.symbols[usize::from(id.0)]
    }

    pub(super) fn class_given_by(&self, id: SymbolId) -> Name<'v> {
        match self.symbol(id) {
            Symbol::Class(name) => name,
            Symbol::Instantiated(name) => name,
            Symbol::Field { member, .. } => descriptor::class_name(member.descriptor),
            Symbol::Method { member, .. } => descriptor::class_name(descriptor::result(member.descriptor)),
            Symbol::CallSite(site) => descriptor::class_name(descriptor::result(site.descriptor)),
            Symbol::Constant(Constant::String(_)) => b"java/lang/String",
            Symbol::Constant(Constant::Class(_) | Constant::PrimitiveClass(_)) => b"java/lang/Class",
            Symbol::Constant(Constant::MethodType(_)) => b"java/lang/invoke/MethodType",
            Symbol::Constant(Constant::MethodHandle(_)) => b"java/lang/invoke/MethodHandle",
            Symbol::Constant(Constant::Dynamic(dynamic)) => descriptor::class_name(dynamic.descriptor),
            Symbol::Constant(_) => OBJECT,
        }
    }
}
