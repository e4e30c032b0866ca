//! Translating a loop's body to the nodes of a strip. What [`InLanes`] lacks is spelled out with what it has.

use foldhash::HashMap;
use grimsey_bytecode::descriptor::Kind;

use super::plan::{Plan, Role, access_of, body, operation};
use crate::ir::*;
use crate::passes::copy::Copier;
use crate::passes::unroll::Unroller;

struct Translator<'t, 'c, 'g> {
    copier: &'t mut Copier<'c, 'g, Unroller>,
    plan: &'t Plan,
    /// By old value. That of a branch is its mask.
    vectors: HashMap<Value, Value>,
    /// By new value.
    splats: HashMap<Value, Value>,
}

/// The scalars have been copied, and the strip has been started. Returns what it gathers for each old phi.
pub fn translate(copier: &mut Copier<Unroller>, each: &Loop, plan: &Plan) -> HashMap<Value, Value> {
    let old = copier.old;
    let mut this = Translator { copier, plan, vectors: HashMap::default(), splats: HashMap::default() };
    let gathering = || old.phis(each.header).filter_map(|phi| Some((phi, *plan.reductions.get(&phi)?)));
    for (phi, op) in gathering() {
        let neutral = match op {
            Binary::Add | Binary::Xor => this.copier.e.constant(old[phi].ty, 0),
            Binary::Mul => this.copier.e.constant(old[phi].ty, 1),
            // The others are the same for a value that is gathered more than once.
            _ => this.copier.value(phi),
        };
        let carried = this.emit(InLanes::Carried, old[phi].ty, &[neutral]);
        this.vectors.insert(phi, carried);
    }
    for value in body(old, each) {
        if matches!(plan.roles[&value], Role::Lanes | Role::Gathering(_)) && !matches!(old[value].op, Op::Branch(_)) {
            let vector = this.node(&old[value]);
            this.vectors.insert(value, vector);
        }
    }
    let reduced = gathering().map(|(phi, op)| {
        let (ty, args) = (old[phi].ty, [this.vectors[&phi], this.vectors[&old[phi].args[1]]]);
        (phi, this.copier.e.emit(Op::Vector(InLanes::Reduce(op), this.lane(ty)), ty, &args))
    });
    reduced.collect()
}

impl Translator<'_, '_, '_> {
    fn lane(&self, ty: Ty) -> Kind {
        match ty {
            Ty::Float => Kind::Float,
            Ty::Double => Kind::Double,
            Ty::Long => Kind::Long,
            _ => self.plan.narrow.unwrap_or(Kind::Int),
        }
    }

    fn emit(&mut self, op: InLanes, ty: Ty, args: &[Value]) -> Value {
        let is_store = matches!(op, InLanes::Store(_) | InLanes::RawStore(..));
        let op = Op::Vector(op, self.lane(ty));
        self.copier.e.emit(op, if is_store { Ty::Void } else { Ty::Vector }, args)
    }

    fn splat(&mut self, scalar: Value) -> Value {
        if let Some(&known) = self.splats.get(&scalar) {
            return known;
        }
        let vector = self.emit(InLanes::Splat, self.copier.e.ty(scalar), &[scalar]);
        *self.splats.entry(scalar).or_insert(vector)
    }

    fn constant(&mut self, ty: Ty, bits: i64) -> Value {
        let scalar = self.copier.e.constant(ty, bits);
        self.splat(scalar)
    }

    fn binary(&mut self, op: Binary, ty: Ty, a: Value, b: Value) -> Value {
        self.emit(InLanes::Binary(op), ty, &[a, b])
    }

    fn binary_with(&mut self, op: Binary, ty: Ty, a: Value, bits: i64) -> Value {
        let b = self.constant(ty, bits);
        self.binary(op, ty, a, b)
    }

    fn negate(&mut self, ty: Ty, x: Value) -> Value {
        let zero = self.constant(ty, 0);
        self.binary(Binary::Sub, ty, zero, x)
    }

    /// The vector that stands for an old value.
    fn operand(&mut self, old: Value) -> Value {
        if let Some(&known) = self.vectors.get(&old) {
            return known;
        }
        let (scalar, ty) = (self.copier.value(old), self.copier.old[old].ty);
        let Some(&Role::Index(stride)) = self.plan.roles.get(&old) else { return self.splat(scalar) };
        let stride = self.copier.e.constant(ty, stride);
        let ramp = self.emit(InLanes::Ramp, ty, &[scalar, stride]);
        *self.vectors.entry(old).or_insert(ramp)
    }

    fn node(&mut self, node: &Node) -> Value {
        let (old, ty, args) = (self.copier.old, node.ty, &node.args[..]);
        match operation(old, node) {
            _ if let Some((access, _)) = access_of(node) => {
                let mut operands: Values = args[..2].iter().map(|&scalar| self.copier.value(scalar)).collect();
                operands.extend(args[2..].iter().map(|&stored| self.operand(stored)));
                self.emit(access, args.get(2).map_or(ty, |&stored| old[stored].ty), &operands)
            }
            Op::Phi => {
                let fork = self.plan.spine.iter().rfind(|&&block| block < node.block);
                fork.and_then(|&fork| self.chosen(fork, node)).expect("a way leads from the header to each block")
            }
            Op::Flag(test, holds) => {
                let (mask, sides) = (self.mask(test, args), [holds, !holds].map(|flag| self.constant(ty, flag.into())));
                self.select(mask, ty, sides)
            }
            Op::Select(test) => {
                let (mask, sides) = (self.mask(test, args), [2, 3].map(|at| self.operand(args[at])));
                self.select(mask, ty, sides)
            }
            Op::Unary(op) => {
                let x = self.operand(args[0]);
                self.unary(op, old[args[0]].ty, ty, x)
            }
            Op::Binary(op) if op.is_shift() => self.shift(op, ty, args[0], args[1]),
            op => {
                let operands: Values = args.iter().map(|&argument| self.operand(argument)).collect();
                self.emit(
                    if let Op::Binary(op) = op { InLanes::Binary(op) } else { InLanes::MultiplyAdd },
                    ty,
                    &operands,
                )
            }
        }
    }

    /// A phi's value in the lanes that go through `block`. `None` if those never come to the phi.
    fn chosen(&mut self, block: BlockId, phi: &Node) -> Option<Value> {
        let old = self.copier.old;
        if let Some(position) = old[phi.block].predecessors.iter().position(|&from| from == block) {
            return Some(self.operand(phi.args[position]));
        }
        let ahead = old[block].successors.iter().filter(|&&next| block < next && next < phi.block);
        let sides: Values = ahead.filter_map(|&next| self.chosen(next, phi)).collect();
        let branch = old.terminator(block);
        let (&[yes, no], Op::Branch(test)) = (&sides[..], old[branch].op) else { return sides.first().copied() };
        if yes == no {
            return Some(yes);
        }
        let mask = self.vectors.get(&branch).copied().unwrap_or_else(|| self.mask(test, &old[branch].args));
        self.vectors.insert(branch, mask);
        Some(self.select(mask, phi.ty, [yes, no]))
    }

    fn mask(&mut self, test: Test, args: &[Value]) -> Value {
        let (ty, operands) = (self.copier.old[args[0]].ty, [0, 1].map(|at| self.operand(args[at])));
        if test != Test::Below {
            return self.compare(test, ty, operands);
        }
        let signed = operands.map(|x| self.binary_with(Binary::Xor, ty, x, sign_bit(ty)));
        self.compare(Test::Less, ty, signed)
    }

    fn compare(&mut self, test: Test, ty: Ty, operands: [Value; 2]) -> Value {
        self.emit(InLanes::Compare(test), Ty::integer(ty.is_wide()), &operands)
    }

    fn select(&mut self, mut mask: Value, ty: Ty, [yes, no]: [Value; 2]) -> Value {
        let fitting = Ty::integer(ty.is_wide());
        if self.copier.e.graph[mask].lane() != self.lane(fitting) {
            mask = self.emit(InLanes::Unary(Unary::Convert), fitting, &[mask]);
        }
        self.emit(InLanes::Select, ty, &[mask, yes, no])
    }

    fn unary(&mut self, op: Unary, from: Ty, ty: Ty, x: Value) -> Value {
        match op {
            Unary::Neg if ty.is_integer() => self.negate(ty, x),
            Unary::Neg => self.binary_with(Binary::Xor, ty, x, sign_bit(ty)),
            Unary::Abs if ty.is_integer() => {
                let negated = self.negate(ty, x);
                self.binary(Binary::Max, ty, x, negated)
            }
            Unary::Abs => self.binary_with(Binary::And, ty, x, !sign_bit(ty)),
            Unary::ToByte | Unary::ToShort if self.plan.narrow.is_some() => x,
            Unary::ToByte | Unary::ToShort => {
                let spare = if op == Unary::ToByte { 24 } else { 16 };
                let raised = self.binary_with(Binary::Shl, ty, x, spare);
                self.binary_with(Binary::Shr, ty, raised, spare)
            }
            Unary::Convert if from.is_floating() && ty == Ty::Int => self.saturate(from, x),
            _ => self.emit(InLanes::Unary(op), ty, &[x]),
        }
    }

    /// Java's cast to `int`, from one that gives the least `int` for all that is out of range.
    fn saturate(&mut self, from: Ty, x: Value) -> Value {
        let limit = if from == Ty::Float { 2f32.powi(31).to_bits().into() } else { 2f64.powi(31).to_bits() as i64 };
        let (limit, truncated) = (self.constant(from, limit), self.emit(InLanes::Unary(Unary::Convert), Ty::Int, &[x]));
        let [most, zero] = [i32::MAX.into(), 0].map(|bits| self.constant(Ty::Int, bits));
        let (is_below, is_number) =
            (self.compare(Test::Less, from, [x, limit]), self.compare(Test::Equal, from, [x, x]));
        let bounded = self.select(is_below, Ty::Int, [truncated, most]);
        self.select(is_number, Ty::Int, [bounded, zero])
    }

    /// Takes old values.
    fn shift(&mut self, op: Binary, ty: Ty, shifted: Value, count: Value) -> Value {
        let (x, bits) = (self.operand(shifted), i64::from(ty.bits()));
        let count = match self.copier.old.constant(count) {
            Some(count) if self.plan.narrow.is_some() => return self.binary_with(Binary::Mul, ty, x, 1 << count),
            Some(count) => self.constant(ty, count & (bits - 1)),
            None => {
                let count = self.operand(count);
                let count = self.binary_with(Binary::And, Ty::Int, count, bits - 1);
                if ty == Ty::Int { count } else { self.emit(InLanes::Unary(Unary::Convert), ty, &[count]) }
            }
        };
        if op != Binary::RotateLeft {
            return self.binary(op, ty, x, count);
        }
        let all = self.constant(ty, bits);
        let rest = self.binary(Binary::Sub, ty, all, count);
        let (high, low) = (self.binary(Binary::Shl, ty, x, count), self.binary(Binary::Ushr, ty, x, rest));
        self.binary(Binary::Or, ty, high, low)
    }
}

fn sign_bit(ty: Ty) -> i64 {
    1 << (ty.bits() - 1)
}
