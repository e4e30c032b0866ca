//! The cold blocks that hand a state to the runtime, which deoptimises.

use cranelift_codegen::ir as clif;
use grimsey_compiler::abi::{self, Helper};
use grimsey_compiler::{Exit, LOWEST_SHARED_BOX, PoolEntry, Source, VirtualObject};

use super::Lowerer;
use super::references::Form;
use crate::ir::liveness::is_tracked;
use crate::ir::*;

/// Guards share an exit if they have the same state, and its references in the same registers.
pub type Key = (StateId, Vec<Option<clif::Value>>);

impl Lowerer<'_> {
    /// The block that deoptimises to the node's state.
    pub fn exit(&mut self, node: &Node) -> clif::Block {
        let id = node.state.expect("a node that can deoptimise has a state");
        let state = &self.graph[id];
        let references = state
            .values()
            .filter(|&value| is_tracked(self.graph, value))
            .map(|value| self.held[self.position_of(value)]);
        let key = (id, references.map(|held| held.only_register().map(|register| register.1)).collect());
        if let Some(&known) = self.exits.get(&key) {
            return known;
        }
        let (earlier, block) = (self.block, self.new_block(true));
        self.block = block;
        let (thread, mut words) = (self.thread(), Vec::new());
        let mut source = |this: &mut Self, value: Value| this.source(state, value, thread, &mut words);
        let first = self.maps.registers.len() as u32;
        for &(position, value) in &state.registers {
            let source = source(self, value);
            self.maps.registers.push((position, source));
        }
        let objects = state.objects.iter().map(|object| {
            let fields =
                object.fields.iter().map(|&(offset, kind, value)| (offset, kind, source(self, value))).collect();
            let cache = object.cache.map(|cache| (source(self, cache), LOWEST_SHARED_BOX));
            VirtualObject::new(object.class, object.length, object.locks, fields, cache)
        });
        let objects = objects.collect();
        let nested_locks = state.nested_locks.iter().map(|&object| source(self, object)).collect();
        let exit = Exit {
            offset: 0,
            registers: first..self.maps.registers.len() as u32,
            objects,
            nested_locks,
            cause: state.cause,
        };
        self.is_too_large |= words.len() > abi::BUFFER_WORDS;

        let target = self.helper(thread, Helper::Deoptimize);
        let call = self.call_bare(target);
        self.note_site(call, state.place, Vec::new(), None).exit = Some(exit);
        self.unreachable();
        self.block = earlier;
        *self.exits.entry(key).or_insert(block)
    }

    /// Where the runtime finds a value. `words` has those that are in the thread's buffer so far.
    fn source(&mut self, state: &State, value: Value, thread: clif::Value, words: &mut Vec<Value>) -> Source {
        let register = match self.graph[value].op {
            Op::Const(bits) => return i16::try_from(bits).map_or_else(|_| self.literal(bits as u64), Source::Small),
            Op::Object(object) => {
                let index = self.pool_index(PoolEntry::Object(object));
                return Source::Pool(
                    self.pool[..index].iter().filter(|entry| matches!(entry, PoolEntry::Object(_))).count() as u16,
                );
            }
            Op::Virtual => {
                let position = state.objects.iter().position(|object| object.name == value);
                return Source::Virtual(position.expect("a state describes the objects that it names") as u16);
            }
            _ if let Some(word) = words.iter().position(|&other| other == value) => return Source::Word(word as u16),
            _ if self.graph[value].ty != Ty::Ref => self.primitive(value),
            _ => match self.held[self.position_of(value)].only_register() {
                Some((Form::Address, address)) => self.compress(address),
                Some((Form::Compressed, compressed)) => compressed,
                None => return Source::Slot(self.liveness.slot(value)),
            },
        };
        self.write_buffer(thread, words.len(), &[register]);
        words.push(value);
        Source::Word(words.len() as u16 - 1)
    }

    fn literal(&mut self, bits: u64) -> Source {
        let literals = &mut self.maps.literals;
        let index = literals.iter().position(|&other| other == bits).unwrap_or(literals.len());
        if index == literals.len() {
            literals.push(bits);
        }
        Source::Literal(index as u16)
    }
}
