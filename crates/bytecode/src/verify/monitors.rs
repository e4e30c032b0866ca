//! Structured locking: a method exits only the monitors that it has entered, and all of them before it ends. HotSpot and
//! ART throw `IllegalMonitorStateException` otherwise.
//!
//! What a compiler writes can be proved to keep the rule, and stays as it is. Any other method gets instructions that
//! keep a list of its monitors, so no tier needs to know.

use super::patch::new_register;
use crate::descriptor::Kind;
use crate::{
    Body, Error, Handler, Insn, InvokeKind, MemberRef, Name, Operands, PrimReg, RefReg, Reg, Result, Symbol, SymbolId,
    Target,
};

/// More would make the proof slow, so it fails instead.
const MOST_ALIASES: usize = 32;
const EXCEPTION: Name = b"java/lang/IllegalMonitorStateException";

/// What is known before an instruction.
#[derive(Clone, Default)]
struct Held {
    depth: u32,
    /// Each register that has a monitor's object, with the depth at which that was entered.
    aliases: Vec<(RefReg, u32)>,
    /// Two registers that the last move has made equal.
    copy: Option<[RefReg; 2]>,
}

impl Held {
    /// `None` if the instruction may break the rule.
    fn after(mut self, insn: Insn) -> Option<Held> {
        match insn {
            Insn::MonitorEnter { object } => {
                self.depth += 1;
                let equal = self.copy.filter(|pair| pair.contains(&object)).unwrap_or([object; 2]);
                self.aliases.extend(equal.map(|reg| (reg, self.depth)));
                self.aliases.dedup();
            }
            Insn::MonitorExit { object } if self.aliases.contains(&(object, self.depth)) => {
                self.aliases.retain(|alias| alias.1 < self.depth);
                self.depth -= 1;
            }
            Insn::MonitorExit { .. } => return None,
            Insn::Return { .. } if self.depth > 0 => return None,
            Insn::MoveRef { dst, src } if dst == src => {}
            Insn::MoveRef { dst, src } => {
                self.forget(dst);
                let copies: Vec<_> =
                    self.aliases.iter().filter(|alias| alias.0 == src).map(|alias| (dst, alias.1)).collect();
                self.aliases.extend(copies);
                self.copy = Some([dst, src]);
            }
            _ => {
                if let Some(Reg::Ref(dst)) = insn.dst() {
                    self.forget(dst);
                }
            }
        }
        (self.aliases.len() <= MOST_ALIASES).then_some(self)
    }

    fn forget(&mut self, reg: RefReg) {
        self.aliases.retain(|alias| alias.0 != reg);
        self.copy.take_if(|pair| pair.contains(&reg));
    }

    /// Keeps what holds on both paths, and says whether that is less. `None` if their depths differ.
    fn meet(&mut self, other: &Held) -> Option<bool> {
        let count = self.aliases.len();
        self.aliases.retain(|alias| other.aliases.contains(alias));
        let has_lost_copy = self.copy.take_if(|pair| other.copy != Some(*pair)).is_some();
        (self.depth == other.depth).then_some(has_lost_copy || self.aliases.len() < count)
    }
}

impl Body<'_> {
    pub(super) fn enforce_structured_locking(&mut self) -> Result<()> {
        let has_monitors =
            self.insns.iter().any(|insn| matches!(insn, Insn::MonitorEnter { .. } | Insn::MonitorExit { .. }));
        if has_monitors && self.prove_structured().is_none() { self.list_monitors() } else { Ok(()) }
    }

    fn prove_structured(&self) -> Option<()> {
        let (mut states, mut work) = (vec![None; self.insns.len()], vec![0]);
        states[0] = Some(Held::default());
        while let Some(index) = work.pop() {
            let (insn, before) = (self.insns[index as usize], states[index as usize].clone()?);
            let (after, mut edges) = (before.clone().after(insn)?, Vec::new());
            self.for_each_successor(index, |target| edges.push((target, &after)));
            // An exit that keeps the rule cannot fail.
            if insn.can_throw() && !matches!(insn, Insn::MonitorExit { .. }) {
                edges.extend(self.handlers_at(index).map(|handler| (handler.target, &before)));
                if before.depth > 0 && !self.handlers_at(index).any(|handler| self.catches_all(handler)) {
                    return None;
                }
            }
            for (target, held) in edges {
                let has_changed = match &mut states[target as usize] {
                    Some(known) => known.meet(held)?,
                    unknown => unknown.replace(held.clone()).is_none(),
                };
                if has_changed {
                    work.push(target);
                }
            }
        }
        Some(())
    }

    fn catches_all(&self, handler: &Handler) -> bool {
        handler.class.is_none_or(|id| self.symbols[usize::from(id.0)] == Symbol::Class(b"java/lang/Throwable".into()))
    }

    fn list_monitors(&mut self) -> Result<()> {
        let list = List::new(self)?;
        let (start, end) = (list.create(), self.insns.len());
        let mut places = vec![start.len() as Target];
        for &insn in &self.insns {
            places.push(places[places.len() - 1] + list.in_place_of(insn, 0, 0).len() as Target);
        }
        self.retarget(|target| places[target as usize]);
        let last_pc = self.pcs[end - 1];
        let pcs = std::mem::replace(&mut self.pcs, vec![0; start.len()]);
        for ((insn, pc), &place) in std::mem::replace(&mut self.insns, start).into_iter().zip(pcs).zip(&places) {
            self.insns.extend(list.in_place_of(insn, place, places[end]));
            self.pcs.resize(self.insns.len(), pc);
        }
        self.insns.extend(list.release_all(places[end]));
        let target = self.insns.len() as Target;
        self.handlers.push(Handler {
            start: places[0],
            end: places[end],
            class: None,
            target,
            exception: Some(list.item),
        });
        self.insns.push(Insn::IfNull { null: false, a: list.head, target: places[end] });
        self.insns.push(Insn::Throw { exception: list.item });
        self.pcs.resize(self.insns.len(), last_pc);
        Ok(())
    }
}

/// The registers and symbols of a frame's list. A node is an array of an object and the next node.
struct List {
    head: RefReg,
    node: RefReg,
    item: RefReg,
    /// They hold 0, 1 and 2.
    numbers: [PrimReg; 3],
    array: SymbolId,
    /// Throws the exception.
    refusal: [Insn; 3],
}

impl List {
    fn new(body: &mut Body) -> Result<List> {
        let [head, node, item] = [(); 3].map(|()| new_register(&mut body.ref_count).map(RefReg));
        let [zero, one, two] = [(); 3].map(|()| new_register(&mut body.prim_count).map(PrimReg));
        let full = |_| Error::Verify { pc: 0, cause: "the method has too many symbols".to_owned() };
        let (item, last) = (item?, u16::try_from(body.symbols.len() + 2).map_err(full)?);
        let [array, class, callee] = [last - 2, last - 1, last].map(SymbolId);
        let member = MemberRef { class: EXCEPTION, name: b"<init>", descriptor: b"()V" };
        body.symbols.extend([
            Symbol::Class(b"[Ljava/lang/Object;".into()),
            Symbol::Instantiated(EXCEPTION),
            Symbol::Method { member, kind: InvokeKind::Direct, on_interface: None },
        ]);
        let arguments = Operands { start: body.operands.len() as u32, len: 1 };
        body.operands.push(Reg::Ref(item));
        let refusal = [
            Insn::New { dst: item, class },
            Insn::Invoke { dst: None, callee, arguments },
            Insn::Throw { exception: item },
        ];
        Ok(List { head: head?, node: node?, item, numbers: [zero?, one?, two?], array, refusal })
    }

    fn create(&self) -> Vec<Insn> {
        let numbers = self.numbers.into_iter().zip(0..).map(|(dst, bits)| Insn::Const { dst, bits });
        numbers.chain([Insn::Null { dst: self.head }]).collect()
    }

    fn get(&self, dst: RefReg, array: RefReg, index: usize) -> Insn {
        Insn::ArrayGet { kind: Kind::Reference, dst: Reg::Ref(dst), array, index: self.numbers[index] }
    }

    fn put(&self, src: RefReg, index: usize) -> Insn {
        Insn::ArrayPut { kind: Kind::Reference, src: Reg::Ref(src), array: self.node, index: self.numbers[index] }
    }

    fn advance(&self, node: RefReg) -> [Insn; 2] {
        [self.get(node, node, 1), Insn::CheckCast { object: node, class: self.array }]
    }

    /// The instructions that start `at` an index. `release` is where [`release_all`](Self::release_all) starts.
    fn in_place_of(&self, insn: Insn, at: Target, release: Target) -> Vec<Insn> {
        let &List { head, node, item, .. } = self;
        match insn {
            Insn::MonitorEnter { object } => vec![
                Insn::NewArray { dst: node, length: self.numbers[2], class: self.array },
                self.put(object, 0),
                self.put(head, 1),
                insn,
                Insn::MoveRef { dst: head, src: node },
            ],
            // The first node's object takes the place of the one that is found.
            Insn::MonitorExit { object } => {
                let [search, missing, found, exit] = [2, 8, 11, 15].map(|offset| at + offset);
                [
                    &[Insn::IfNull { null: true, a: object, target: exit }, Insn::MoveRef { dst: node, src: head }][..],
                    &[Insn::IfNull { null: true, a: node, target: missing }, self.get(item, node, 0)],
                    &[Insn::IfSame { same: true, a: item, b: object, target: found }],
                    &self.advance(node),
                    &[Insn::Goto { target: search }],
                    &self.refusal,
                    &[self.get(item, head, 0), self.put(item, 0)],
                    &self.advance(head),
                    &[insn],
                ]
                .concat()
            }
            Insn::Return { .. } => vec![Insn::IfNull { null: false, a: head, target: release }, insn],
            _ => vec![insn],
        }
    }

    /// Exits each monitor of a list that is not empty, and throws.
    fn release_all(&self, at: Target) -> Vec<Insn> {
        let exit = [self.get(self.item, self.head, 0), Insn::MonitorExit { object: self.item }];
        let again = [Insn::IfNull { null: false, a: self.head, target: at }];
        [&exit[..], &self.advance(self.head), &again, &self.refusal].concat()
    }
}
