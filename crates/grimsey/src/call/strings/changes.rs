//! Whether code may change an object that it is given, or one that it reaches from there.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{Body, Insn, MemberRef, Reg, Symbol, SymbolId, Target};

use crate::inspect::Program;

/// Past so many calls, anything may happen to the object.
const MAX_DEPTH: usize = 50;

pub struct Changes<'p> {
    program: &'p Program,
    known: RefCell<HashMap<(MemberRef<'static>, usize), bool>>,
}

/// The library's methods that write into an array. An argument is counted with the receiver.
fn library_changes(method: &MemberRef, argument: usize) -> bool {
    match method.name {
        b"arraycopy" => argument == 2,
        b"fill" | b"sort" | b"setAll" | b"wrap" => argument == 0,
        b"read" | b"readFully" | b"nextBytes" | b"inflate" => argument == 1,
        b"get" => method.class.starts_with(b"java/nio/") && argument == 1,
        b"getChars" | b"getBytes" => argument == 3,
        b"update" | b"doFinal" => method.descriptor.ends_with(b")I") && argument != 1,
        _ => false,
    }
}

/// Whether an object of this type could be changed.
pub fn is_mutable(descriptor: &[u8]) -> bool {
    Kind::of(descriptor) == Some(Kind::Reference) && descriptor != b"Ljava/lang/String;"
}

impl<'p> Changes<'p> {
    pub fn new(program: &'p Program) -> Changes<'p> {
        Changes { program, known: RefCell::default() }
    }

    /// To return the argument counts too, since the caller then has another name for it.
    pub fn to_argument(&self, method: &MemberRef<'static>, argument: usize) -> bool {
        self.in_call(method, argument, 0)
    }

    /// Whether the code changes what it reads from a static field.
    pub fn to_static(&self, body: &Body<'static>, field: &MemberRef<'static>) -> bool {
        let reads = body.insns.iter().zip(0..).filter_map(|(insn, index)| match *insn {
            Insn::GetStatic { dst, field: id, .. } if member(body, id) == Some(field) => Some((index + 1, dst)),
            _ => None,
        });
        self.follow(body, reads.collect(), false, 0)
    }

    fn in_call(&self, method: &MemberRef<'static>, argument: usize, depth: usize) -> bool {
        let key = (*method, argument);
        if let Some(&known) = self.known.borrow().get(&key) {
            return known;
        }
        let Some(body) = self.program.resolve(method).and_then(|it| it.body()) else {
            return library_changes(method, argument);
        };
        // A recursive call adds nothing.
        self.known.borrow_mut().insert(key, false);
        let starts = body.parameters.get(argument).map(|&reg| (0, reg));
        let changes = depth == MAX_DEPTH || self.follow(&body, starts.into_iter().collect(), true, depth);
        self.known.borrow_mut().insert(key, changes);
        changes
    }

    /// `pending` has registers that hold the object, each with the instruction before which it does.
    fn follow(&self, body: &Body<'static>, mut pending: Vec<(Target, Reg)>, return_counts: bool, depth: usize) -> bool {
        let mut seen = HashSet::new();
        while let Some((index, held)) = pending.pop() {
            if !seen.insert((index, held)) {
                continue;
            }
            let Some(insn) = body.insns.get(index as usize) else { continue };
            let is_held = |reg| Reg::Ref(reg) == held;
            let passes_on = match *insn {
                Insn::ArrayPut { array: it, .. }
                | Insn::FillArray { array: it, .. }
                | Insn::PutField { object: it, .. }
                    if is_held(it) =>
                {
                    return true;
                }
                Insn::Return { value } if return_counts && value == Some(held) => return true,
                Insn::Invoke { callee, arguments, .. } => {
                    let mut places = body.operands(arguments).iter().enumerate().filter(|it| *it.1 == held);
                    if member(body, callee).is_some_and(|it| places.any(|(at, _)| self.in_call(it, at, depth + 1))) {
                        return true;
                    }
                    false
                }
                Insn::MoveRef { src: it, .. } | Insn::ArrayGet { kind: Kind::Reference, array: it, .. } => is_held(it),
                Insn::GetField { object, field, .. } => {
                    is_held(object) && member(body, field).is_some_and(|it| is_mutable(it.descriptor))
                }
                _ => false,
            };
            let holders = [Some(held).filter(|_| insn.dst() != Some(held)), insn.dst().filter(|_| passes_on)];
            body.for_each_successor(index, |next| pending.extend(holders.iter().flatten().map(|&reg| (next, reg))));
            pending.extend(body.handlers_at(index).map(|handler| (handler.target, held)));
        }
        false
    }
}

fn member<'b>(body: &'b Body<'static>, id: SymbolId) -> Option<&'b MemberRef<'static>> {
    match &body.symbols[usize::from(id.0)] {
        Symbol::Field { member, .. } | Symbol::Method { member, .. } => Some(member),
        _ => None,
    }
}
