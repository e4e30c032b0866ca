//! The cold blocks that hand a state to the runtime, which deoptimises.

use cranelift_codegen::ir as clif;
use grimsey_compiler::abi::{self, Helper};
use grimsey_compiler::{Cause, Exit, LOWEST_SHARED_BOX, Mark, PoolEntry, Reason, Reasons, Source, VirtualObject};

use super::Lowerer;
use super::references::Form;
use crate::ir::liveness::is_tracked;
use crate::ir::*;

/// Guards share an exit if they have the same state, and its references in the same registers. For a tool, each has its own.
pub type Key = (StateId, Vec<Option<clif::Value>>);

fn reason(graph: &Graph, node: &Node, cause: Cause) -> Reason {
    match (cause, node.op) {
        (Cause::Retargeted, _) => Reason::CallSite,
        (Cause::Blamed(Mark::Caught), _) => Reason::Handler,
        (Cause::Blamed(Mark::Hoisting), _) => Reason::Hoisted,
        (Cause::Blamed(Mark::Ranges), _) => Reason::Ranges,
        (Cause::Blamed(Mark::Long), _) => Reason::LongLoop,
        (Cause::Blamed(_), _) => Reason::Declined,
        (Cause::Speculation, Op::Deoptimize) => Reason::Unreached,
        (Cause::Speculation, Op::Guard(test, _)) => match test {
            Test::Equal if graph[node.args[1]].ty == Ty::Ref && graph.constant(node.args[1]).is_some() => Reason::Null,
            Test::Below => Reason::Bounds,
            Test::Exact(_) | Test::Selects(..) => Reason::Receiver,
            Test::Instance(..) | Test::Storable(_) | Test::Subclass => Reason::Cast,
            Test::Assumed => Reason::Hierarchy,
            _ => Reason::Branch,
        },
        (_, Op::Poll { .. }) => Reason::Request,
        _ => Reason::Throw,
    }
}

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
        let (reason, is_watched) = (reason(self.graph, node, state.cause), self.context.settings.wants_positions);
        if let Some(&(known, site)) = self.exits.get(&key).filter(|_| !is_watched) {
            self.sites[site].exit.as_mut().expect("the site is an exit's call").reasons.add(reason);
            return known;
        }
        let (earlier, block) = (self.block, self.new_block(true));
        self.block = block;
        let (thread, mut words) = (self.thread(), Vec::new());
        let mut source = |this: &mut Self, value: Value| this.source(state, value, thread, &mut words);
        let first = self.exit_tables.registers.len() as u32;
        for &(position, value) in &state.registers {
            let source = source(self, value);
            self.exit_tables.registers.push((position, source));
        }
        let objects = state.objects.iter().map(|object| {
            let fields =
                object.fields.iter().map(|&(offset, kind, value)| (offset, kind, source(self, value))).collect();
            let cache = object.cache.map(|cache| (source(self, cache), LOWEST_SHARED_BOX));
            VirtualObject::new(object.class, object.length, object.locks, fields, cache)
        });
        let objects = objects.collect();
        let nested_locks = state.nested_locks.iter().map(|&object| source(self, object)).collect();
        let mut exit = Exit {
            offset: 0,
            registers: first..self.exit_tables.registers.len() as u32,
            objects,
            nested_locks,
            cause: state.cause,
            reasons: Reasons::default(),
            // Any other cause has a state of its own.
            origin: if is_watched && state.cause == Cause::Speculation { node.place } else { state.place },
        };
        exit.reasons.add(reason);
        self.is_too_large |= words.len() > abi::BUFFER_WORDS;

        let target = self.helper(thread, Helper::Deoptimize);
        let call = self.call_bare(target);
        self.note_site(call, state.place, Vec::new(), None).exit = Some(exit);
        self.unreachable();
        self.block = earlier;
        self.exits.insert(key, (block, self.sites.len() - 1));
        block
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
        let literals = &mut self.exit_tables.literals;
        let index = literals.iter().position(|&other| other == bits).unwrap_or(literals.len());
        if index == literals.len() {
            literals.push(bits);
        }
        Source::Literal(index as u16)
    }
}
