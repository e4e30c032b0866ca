//! Where each value is within a block, and giving registers to one node at a time.
//!
//! A node asks for its operands first, then for temporaries, and last for its result. A reference in a register is compressed or
//! an address, and changes as it is used. In a slot it is compressed. Across a call the collector sees only slots.

use smallvec::SmallVec;

use super::Lowerer;
use super::merges::Assignment;
use super::moves::{self, Move, Spot, Width};
use super::register_set::{REGISTERS, Reg, RegSet};
use super::uses::{self, CALL, Live, is_variable};
use super::x86_64::{FLOATING, GENERAL, Rm, SAVED, choose, class_of};
use crate::ir::*;

/// A register that the callee must save costs a store and a load for each entry. Code that runs this often gains by one, and so
/// does rarer code that would soon have to load the value again.
pub const OFTEN: f32 = 2.0;
const MOSTLY: f32 = 0.3;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Held {
    pub register: Option<Reg>,
    pub is_address: bool,
    /// Its slot has it.
    pub is_stored: bool,
}

pub struct Registers {
    held: Vec<Held>,
    occupants: [Value; REGISTERS],
    occupied: RegSet,
    /// Those that the current node needs, and those of them that it has been given.
    pinned: RegSet,
    claimed: RegSet,
    /// The callee's to save, and used so far.
    pub opened: RegSet,
    /// Wanted by the header of the loop around.
    pub promised: RegSet,
    /// All that are live, and some that were.
    references: Vec<Value>,
}

/// A value on its way to a spot, among others.
pub struct Transfer {
    pub value: Value,
    pub to: Spot,
    pub as_address: bool,
}

pub type Transfers = SmallVec<[Transfer; 16]>;

impl Registers {
    pub fn new(graph: &Graph) -> Registers {
        let [occupied, pinned, claimed, opened, promised] = [RegSet::default(); 5];
        let (held, occupants) = (vec![Held::default(); graph.nodes.len()], [Value::NONE; REGISTERS]);
        Registers { held, occupants, occupied, pinned, claimed, opened, promised, references: Vec::new() }
    }

    pub fn held(&self, value: Value) -> Held {
        self.held[value.index()]
    }

    pub fn assignment(&self, live: &Live) -> Assignment {
        Assignment::new(live.iter().map(|&(value, _)| (value, self.held(value))).collect())
    }

    pub fn resume(&mut self, graph: &Graph, assignment: &Assignment) {
        for register in self.occupied.iter() {
            self.release(self.occupants[register.index()]);
        }
        self.references.clear();
        for (value, held) in assignment.iter() {
            self.hold(graph, value, held);
        }
    }

    fn hold(&mut self, graph: &Graph, value: Value, held: Held) {
        self.set(value, held);
        if graph[value].ty == Ty::Ref {
            self.references.push(value);
        }
    }

    /// The value has no register before.
    fn set(&mut self, value: Value, held: Held) {
        self.held[value.index()] = held;
        if let Some(register) = held.register {
            debug_assert!(!self.occupied.has(register));
            self.occupants[register.index()] = value;
            self.occupied.add(register);
            self.opened = self.opened | RegSet::of(&[register]) & SAVED;
        }
    }

    fn release(&mut self, value: Value) -> Held {
        let held = std::mem::take(&mut self.held[value.index()]);
        if let Some(register) = held.register {
            self.occupied.remove(register);
        }
        held
    }

    fn relocate(&mut self, value: Value, register: Option<Reg>) {
        let held = self.release(value);
        self.set(value, Held { register, is_address: held.is_address && register.is_some(), ..held });
    }

    pub fn begin_node(&mut self, reads: impl Iterator<Item = Value>) {
        self.pinned = reads.filter_map(|value| self.held(value).register).collect();
        self.claimed = RegSet::default();
    }

    pub fn end_node(&mut self, dead: impl Iterator<Item = Value>) {
        for value in dead {
            self.release(value);
        }
    }

    fn claim(&mut self, register: Reg) -> Reg {
        self.pinned.add(register);
        self.claimed.add(register);
        register
    }

    fn occupants(&self, among: RegSet) -> impl Iterator<Item = (Reg, Value)> + use<> {
        let occupants = self.occupants;
        (among & self.occupied).iter().map(move |register| (register, occupants[register.index()]))
    }

    /// The registers of a class that cost nothing.
    pub fn usable(&self, class: RegSet) -> RegSet {
        class - (SAVED - self.opened)
    }

    fn free(&self, class: RegSet) -> RegSet {
        self.usable(class) - self.occupied - self.pinned
    }
}

impl Lowerer<'_> {
    pub fn slot(&mut self, value: Value) -> u16 {
        let node = &self.graph[value];
        let arguments = if node.op == Op::Phi { &node.args[..] } else { &[] };
        self.slots.of(
            value,
            Width::of(node.ty),
            self.hints.phi_after(value).into_iter().chain(arguments.iter().copied()),
        )
    }

    /// Its register, if it has one.
    pub fn spot(&mut self, value: Value) -> Spot {
        match (self.registers.held(value), self.graph[value].op) {
            (Held { register: Some(register), .. }, _) => Spot::Register(register),
            (_, Op::Const(bits)) => Spot::Bits(bits),
            (_, Op::Object(object)) => Spot::Pool(self.pooled(object)),
            (held, _) => {
                debug_assert!(held.is_stored, "v{} is nowhere", value.0);
                Spot::Slot(self.slot(value))
            }
        }
    }

    fn width(&self, value: Value) -> Width {
        if self.is_address(value) { Width::Wide } else { Width::of(self.graph[value].ty) }
    }

    /// Puts the value's bits there, and a reference compressed. `to` is the node's own.
    pub fn copy_to(&mut self, to: Reg, value: Value) {
        if self.mode(value).is_fused {
            let from = self.place_of(value);
            return self.asm.load(to, from, self.width(value) == Width::Wide);
        }
        match self.registers.held(value) {
            Held { register: Some(from), is_address: true, .. } => self.asm.compress(to, from),
            _ => {
                let from = self.spot(value);
                self.asm.copy(Move { to: Spot::Register(to), from, width: self.width(value) });
            }
        }
    }

    /// A reference may be in either form.
    pub fn register(&mut self, value: Value) -> Reg {
        if let Some(register) = self.registers.held(value).register {
            return self.registers.claim(register);
        }
        let register = self.take(class_of(self.graph[value].ty), self.hints.register_for(value));
        self.copy_to(register, value);
        if !self.mode(value).is_fused {
            self.registers.relocate(value, Some(register));
        }
        register
    }

    pub fn is_address(&self, reference: Value) -> bool {
        self.registers.held(reference).is_address
    }

    /// Any other value than a reference is as it is.
    pub fn compressed(&mut self, value: Value) -> Reg {
        self.in_form(value, false)
    }

    pub fn address(&mut self, reference: Value) -> Reg {
        self.in_form(reference, true)
    }

    fn in_form(&mut self, value: Value, as_address: bool) -> Reg {
        let was_given = self.registers.held(value).register.is_some_and(|it| self.registers.claimed.has(it));
        let from = self.register(value);
        if self.is_address(value) == as_address {
            return from;
        }
        let stays = was_given || !as_address && self.mode(value).is_base && !self.next.is_dead(value);
        let to = if stays { self.temporary(GENERAL) } else { from };
        self.registers.held[value.index()].is_address ^= !stays;
        if as_address {
            self.asm.expand(to, from)
        } else {
            self.asm.compress(to, from)
        }
        to
    }

    /// In a register or in memory. A reference is compressed.
    pub fn operand(&mut self, value: Value) -> Rm {
        if self.mode(value).is_fused {
            return self.place_of(value);
        }
        let has_room = self.registers.free(class_of(self.graph[value].ty)).first().is_some();
        match self.spot(value) {
            Spot::Register(_) => self.compressed(value).into(),
            Spot::Slot(_) if has_room && self.next.distance(value) < CALL / 2 => self.register(value).into(),
            spot => self.asm.operand(spot),
        }
    }

    pub fn temporary(&mut self, class: RegSet) -> Reg {
        self.take(class, None)
    }

    fn take(&mut self, class: RegSet, hint: Option<Reg>) -> Reg {
        let (free, promised) = (self.registers.free(class), self.registers.promised);
        let register = hint.filter(|&hint| free.has(hint)).or(choose(free - promised)).or(choose(free));
        let register = register.unwrap_or_else(|| self.make_room(class));
        self.registers.claim(register)
    }

    fn make_room(&mut self, class: RegSet) -> Reg {
        // A value that needs no store is the cheaper to give up.
        let urgency =
            |&(_, value): &(Reg, Value)| u64::from(self.next.distance(value)) << u32::from(!self.needs_store(value));
        let victim = self.registers.occupants(class - self.registers.pinned).max_by_key(urgency);
        let frequency = self.graph[self.block].frequency;
        let is_dear = |(_, value)| frequency >= OFTEN || frequency >= MOSTLY && self.next.distance(value) < CALL;
        if let Some(unopened) = (class - self.registers.usable(class)).first().filter(|_| victim.is_none_or(is_dear)) {
            self.registers.opened.add(unopened);
            return unopened;
        }
        let (register, value) = victim.expect("no node needs all the registers");
        self.evict(value, register);
        register
    }

    fn needs_store(&self, value: Value) -> bool {
        !self.registers.held(value).is_stored && is_variable(self.graph, value)
    }

    fn evict(&mut self, value: Value, register: Reg) {
        if self.needs_store(value) {
            self.copy_to(register, value);
            let to = Spot::Slot(self.slot(value));
            self.asm.copy(Move { to, from: Spot::Register(register), width: Width::of(self.graph[value].ty) });
            self.registers.held[value.index()].is_stored = true;
        }
        self.registers.relocate(value, None);
    }

    /// Gives the node these very registers. It comes before anything else.
    pub fn reserve(&mut self, wanted: &[Reg]) {
        let (wanted, operands) = (RegSet::of(wanted), self.registers.pinned);
        self.registers.pinned = operands | wanted;
        for (register, value) in self.registers.occupants(wanted) {
            let Some(other) = choose(self.registers.free(GENERAL)) else {
                self.evict(value, register);
                continue;
            };
            self.asm.copy(Move { to: Spot::Register(other), from: Spot::Register(register), width: self.width(value) });
            self.registers.relocate(value, Some(other));
            if operands.has(register) {
                self.registers.pinned.add(other);
            }
        }
    }

    /// The result's register, which may be that of an operand that dies here. The node has no state.
    pub fn define(&mut self, value: Value) -> Reg {
        let mut first = None;
        for dying in self.next.dying() {
            if let Some(register) = self.registers.release(dying).register {
                self.registers.pinned.remove(register);
                first = first.or(Some(register));
            }
        }
        let (class, promised) = (class_of(self.graph[value].ty), self.registers.promised);
        let hint = self.hints.register_for(value).filter(|&hint| self.registers.free(class).has(hint));
        let register = self.take(class, hint.or(first.filter(|&it| !promised.has(it))));
        self.define_in(value, register, false)
    }

    /// A register that no operand has. The value is not in it before [`define_in`](Self::define_in) says so.
    pub fn take_for(&mut self, value: Value) -> Reg {
        self.take(class_of(self.graph[value].ty), self.hints.register_for(value))
    }

    pub fn define_apart(&mut self, value: Value) -> Reg {
        let register = self.take_for(value);
        self.define_in(value, register, false)
    }

    /// Whether its register is free after this node.
    pub fn is_spent(&self, value: Value) -> bool {
        self.next.is_dead(value) && self.registers.held(value).register.is_some()
    }

    /// The result's register, which holds `operand` for an instruction to write over.
    pub fn define_over(&mut self, value: Value, operand: Value) -> Reg {
        if self.is_spent(operand)
            && let Held { register: Some(register), is_address, .. } = self.registers.release(operand)
        {
            return self.define_in(value, register, is_address);
        }
        let register = self.take_for(value);
        self.copy_to(register, operand);
        self.define_in(value, register, false)
    }

    pub fn define_in(&mut self, value: Value, register: Reg, is_address: bool) -> Reg {
        self.registers.hold(self.graph, value, Held { register: Some(register), is_address, is_stored: false });
        if let Some(phi) = self.hints.phi_after(value).filter(|&phi| self.graph[phi].args.contains(&value)) {
            self.hints.suggest(phi, register);
        }
        self.registers.claim(register)
    }

    /// Makes all the moves at once. The registers' contents are as they were, but for the forms of references.
    pub fn transfer(&mut self, transfers: &[Transfer]) {
        for &Transfer { value, as_address, .. } in transfers {
            if let (Held { register: Some(register), is_address: true, .. }, false) =
                (self.registers.held(value), as_address)
            {
                self.asm.compress(register, register);
                self.registers.held[value.index()].is_address = false;
            }
        }
        let moves =
            transfers.iter().map(|it| Move { to: it.to, from: self.spot(it.value), width: self.width(it.value) });
        moves::order(moves.collect(), |step| self.asm.step(step));
        for &Transfer { value, to, as_address } in transfers {
            if let (Spot::Register(register), true) = (to, as_address && !self.is_address(value)) {
                self.asm.expand(register, register);
            }
        }
    }

    /// Moves the arguments, and takes what lives on out of a callee's way. If that may collect, it gets no reference in a register.
    pub fn prepare_call(&mut self, mut transfers: Transfers, may_collect: bool) {
        let must_be_stored = |value: Value| may_collect && self.graph[value].ty == Ty::Ref;
        let living = self.registers.occupants(RegSet(u32::MAX)).filter(|&(_, value)| !self.next.is_dead(value));
        let (staying, leaving): (SmallVec<[_; 16]>, SmallVec<[_; 16]>) =
            living.partition(|&(register, value)| SAVED.has(register) && !must_be_stored(value));
        let is_often = self.graph[self.block].frequency >= OFTEN;
        let mut spare = if is_often { SAVED } else { self.registers.opened } - staying.iter().map(|it| it.0).collect();
        let mut homes: SmallVec<[_; 16]> = SmallVec::new();
        for (register, value) in leaving {
            let can_stay = GENERAL.has(register) && !(may_collect && self.graph[value].ty == Ty::Ref);
            let is_worth_it = self.needs_store(value) && uses::is_read(self.next.distance(value));
            let home = spare.first().filter(|_| can_stay && is_worth_it);
            if let Some(home) = home {
                spare.remove(home);
                transfers.push(Transfer { value, to: Spot::Register(home), as_address: false });
            } else if self.needs_store(value) {
                transfers.push(Transfer { value, to: Spot::Slot(self.slot(value)), as_address: false });
            }
            homes.push((value, home));
        }
        self.transfer(&transfers);
        self.asm.leave_vectors();
        self.registers.end_node(self.next.dying());
        for &(value, _) in &homes {
            self.registers.release(value);
        }
        for (value, register) in homes {
            self.registers.set(value, Held { register, is_address: false, is_stored: register.is_none() });
        }
        (self.registers.pinned, self.has_calls) = (RegSet::default(), true);
    }

    /// The moves that save the vectors in registers, of which a helper keeps only the first lanes.
    pub fn vector_saves(&mut self) -> Vec<Move> {
        let vectors = self.registers.occupants(FLOATING).filter(|&(_, value)| self.graph[value].ty == Ty::Packed);
        let vectors: Vec<(Reg, Value)> = vectors.collect();
        let save = |(register, value)| Move {
            to: Spot::Slot(self.slot(value)),
            from: Spot::Register(register),
            width: Width::Packed,
        };
        vectors.into_iter().map(save).collect()
    }

    /// The slots that have live references.
    pub fn stored_references(&mut self) -> SmallVec<[u16; 16]> {
        let Registers { references, held, .. } = &mut self.registers;
        references.retain(|value| held[value.index()] != Held::default());
        let stored: SmallVec<[Value; 16]> =
            references.iter().copied().filter(|it| held[it.index()].is_stored).collect();
        stored.into_iter().map(|value| self.slot(value)).collect()
    }

    /// The registers that have references, and those of them that have addresses.
    pub fn reference_registers(&self) -> [RegSet; 2] {
        let all = || self.registers.occupants(GENERAL).filter(|&(_, value)| self.graph[value].ty == Ty::Ref);
        [all().map(|it| it.0).collect(), all().filter(|it| self.is_address(it.1)).map(|it| it.0).collect()]
    }
}
