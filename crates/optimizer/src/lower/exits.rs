//! Exits: where the runtime finds each value of a state when it deoptimises. An exit's code is only a call.

use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{Cause, Exit, LOWEST_SHARED_BOX, Mark, Reason, Reasons, Source, VirtualObject};

use super::Lowerer;
use super::chunks::Label;
use super::moves::Spot;
use super::register_set::{REGISTERS, Reg};
use super::registers::Held;
use crate::ir::*;

pub struct Stub {
    pub label: Label,
    /// That of its state.
    pub place: u32,
    pub vectors: Vec<HandedVector>,
}

/// A vector that an exit puts into the thread's buffer, after the words for the registers.
pub struct HandedVector {
    pub from: Spot,
    /// For a mask, which has to become `boolean`s, the kind of its lanes.
    pub mask: Option<Kind>,
    pub word: usize,
}

pub struct Exits {
    /// Its exits have no offsets yet.
    pub tables: grimsey_compiler::Exits,
    /// For each of them.
    pub stubs: Vec<Stub>,
    /// For each state, its latest exit, and where that finds the state's values.
    latest: Vec<Option<(usize, Vec<Source>)>>,
}

impl Exits {
    pub fn new(graph: &Graph) -> Exits {
        Exits { tables: Default::default(), stubs: Vec::new(), latest: vec![None; graph.states.len()] }
    }
}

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
    /// Where to go to deoptimise to the node's state, with the values where they are now. Guards share that, unless a tool is
    /// to tell them apart.
    pub fn exit(&mut self, node: &Node) -> Label {
        let id = node.state.expect("a node that can deoptimise has a state");
        let (state, is_watched) = (&self.graph[id], self.context.settings.wants_positions);
        let latest = self.exits.latest[id.0 as usize].take();
        let latest = latest.filter(|known| {
            !is_watched && state.values().map(|value| self.source(state, value)).eq(known.1.iter().copied())
        });
        let (number, sources) = latest.unwrap_or_else(|| {
            // Any other cause has a state of its own.
            let origin = if is_watched && state.cause == Cause::Speculation { node.place } else { state.place };
            let sources: Vec<Source> = state.values().map(|value| self.source(state, value)).collect();
            (self.add_exit(state, &sources, origin), sources)
        });
        self.exits.latest[id.0 as usize] = Some((number, sources));
        self.exits.tables.all[number].reasons.add(reason(self.graph, node, state.cause));
        self.exits.stubs[number].label
    }

    /// `sources` are those of [`State::values`].
    fn add_exit(&mut self, state: &State, sources: &[Source], origin: u32) -> usize {
        let (label, tables, mut sources) = (self.cold_label(), &mut self.exits.tables, sources.iter().copied());
        let first = tables.registers.len() as u32;
        tables.registers.extend(state.registers.iter().map(|register| register.0).zip(&mut sources));
        let nested_locks = sources.by_ref().take(state.nested_locks.len()).collect();
        let (mut objects, mut vectors) = (Vec::new(), Vec::new());
        for object in &state.objects {
            let mut fields: Vec<_> =
                object.fields.iter().zip(&mut sources).map(|(field, source)| (field.0, field.1, source)).collect();
            if object.fields.first().is_some_and(|field| self.graph[field.2].ty == Ty::Packed) {
                let word = REGISTERS + vectors.len() * VECTOR_SIZE / 8;
                self.is_too_large |= word + VECTOR_SIZE / 8 > u8::MAX.into();
                let ((offset, lane, source), element) = (fields[0], object.class.element_kind());
                let from = match source {
                    Source::Register(number) => Spot::Register(Reg(number)),
                    Source::Slot(slot) => Spot::Slot(slot),
                    _ => unreachable!("no vector is a constant"),
                };
                vectors.push(HandedVector { from, mask: (element == Kind::Boolean).then_some(lane), word });
                let words = (object.length as usize * element.size()).div_ceil(8);
                let part = |at| (offset + 8 * at as u32, Kind::Long, Source::Register((word + at) as u8));
                fields = (0..words).map(part).collect();
            }
            let cache = object.cache.and_then(|_| Some((sources.next()?, LOWEST_SHARED_BOX)));
            objects.push(VirtualObject::new(object.class, object.length, object.locks, fields, cache));
        }
        let (registers, objects) = (first..tables.registers.len() as u32, objects.into());
        let (cause, reasons) = (state.cause, Reasons::default());
        tables.all.push(Exit { offset: 0, registers, objects, nested_locks, cause, reasons, origin });
        self.exits.stubs.push(Stub { label, place: state.place, vectors });
        self.exits.stubs.len() - 1
    }

    fn source(&mut self, state: &State, value: Value) -> Source {
        match (self.graph[value].op, self.registers.held(value)) {
            (Op::Const(bits), _) => i16::try_from(bits).map_or_else(|_| self.literal(bits as u64), Source::Small),
            (Op::Object(object), _) => Source::Pool(self.pooled(object)),
            (Op::Virtual, _) => {
                let position = state.objects.iter().position(|object| object.name == value);
                Source::Virtual(position.expect("a state describes the objects that it names") as u16)
            }
            // A slot changes less often than a register, so more guards share the exit.
            (_, Held { is_stored: true, .. }) if self.graph[value].ty.is_wide() => Source::WideSlot(self.slot(value)),
            (_, Held { is_stored: true, .. }) => Source::Slot(self.slot(value)),
            (_, Held { register: Some(register), is_address: true, .. }) => Source::Address(register.0),
            (_, Held { register, .. }) => Source::Register(register.expect("a live value is somewhere").0),
        }
    }

    fn literal(&mut self, bits: u64) -> Source {
        let literals = &mut self.exits.tables.literals;
        let index = literals.iter().position(|&other| other == bits).unwrap_or(literals.len());
        if index == literals.len() {
            literals.push(bits);
        }
        Source::Literal(index as u16)
    }
}
