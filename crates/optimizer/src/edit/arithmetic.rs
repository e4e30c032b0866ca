//! Folding arithmetic, and the bounds of its results.

use grimsey_bytecode::CompareOp;
use grimsey_bytecode::descriptor::Kind;

use super::{Condition, Editor};
use crate::ir::*;

impl Editor<'_> {
    /// The bits of a register, as the type that an instruction takes them for.
    pub fn coerce(&mut self, value: Value, ty: Ty) -> Value {
        let from = self.ty(value);
        match self.graph.constant(value) {
            _ if from == ty => value,
            Some(bits) => self.constant(ty, bits),
            None if from.is_wide() == ty.is_wide() => self.unary(Unary::Reinterpret, ty, value),
            None => {
                let integer = self.coerce(value, Ty::integer(from.is_wide()));
                let resized = self.unary(Unary::Convert, Ty::integer(ty.is_wide()), integer);
                self.coerce(resized, ty)
            }
        }
    }

    /// What a load gives back of a value that has been stored.
    pub fn narrow(&mut self, value: Value, kind: Kind) -> Value {
        match kind {
            Kind::Byte => self.unary(Unary::ToByte, Ty::Int, value),
            Kind::Short => self.unary(Unary::ToShort, Ty::Int, value),
            Kind::Boolean | Kind::Char => self.binary_with(Binary::And, value, Facts::of_kind(kind).high),
            _ => value,
        }
    }

    pub fn widen(&mut self, value: Value) -> Value {
        if self.ty(value) == Ty::Long { value } else { self.unary(Unary::Convert, Ty::Long, value) }
    }

    pub fn unary(&mut self, op: Unary, ty: Ty, value: Value) -> Value {
        let (from, of, node) = (self.ty(value), self.facts(value), &self.graph[value]);
        if let Some(bits) = self.graph.constant(value).and_then(|bits| evaluate_unary(op, from, ty, bits)) {
            return self.constant(ty, bits);
        }
        let inner = node.args.first().copied().filter(|&inner| node.op == Op::Unary(op) && self.ty(inner) == ty);
        let facts = match op {
            Unary::Reinterpret | Unary::Neg if let Some(inner) = inner => return inner,
            Unary::Convert
                if (from, ty) == (Ty::Long, Ty::Int)
                    && let Some(inner) = inner =>
            {
                return inner;
            }
            Unary::Convert if from.is_integer() && ty.is_integer() => Facts::within(ty, of.low.into(), of.high.into()),
            Unary::Unsigned => Facts::between(0, u32::MAX.into()),
            Unary::ToByte | Unary::ToShort => {
                let range = Facts::of_kind(if op == Unary::ToByte { Kind::Byte } else { Kind::Short });
                if of.low >= range.low && of.high <= range.high {
                    return value;
                }
                range
            }
            Unary::Neg if ty.is_integer() => Facts::within(ty, -i128::from(of.high), -i128::from(of.low)),
            Unary::Abs if ty.is_integer() => Facts::within(ty, 0, i128::from(of.high).max(-i128::from(of.low))),
            Unary::LeadingZeros | Unary::TrailingZeros | Unary::BitCount => Facts::between(0, from.bits().into()),
            _ => Facts::any(ty),
        };
        self.number(Op::Unary(op), ty, &[value], facts)
    }

    pub fn order(&mut self, order: CompareOp, a: Value, b: Value) -> Value {
        self.number(Op::Order(order), Ty::Int, &[a, b], Op::Order(order).facts(Ty::Int))
    }

    pub fn binary_with(&mut self, op: Binary, a: Value, b: i64) -> Value {
        let b = self.constant(if op.is_shift() { Ty::Int } else { self.ty(a) }, b);
        self.binary(op, a, b)
    }

    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        use Binary::*;
        let ty = self.ty(a);
        if !ty.is_integer() {
            if op == Div
                && let Some(reciprocal) = self.graph.constant(b).and_then(|bits| exact_reciprocal(ty, bits))
            {
                return self.binary_with(Mul, a, reciprocal);
            }
            return self.number(Op::Binary(op), ty, &[a, b], Facts::any(ty));
        }
        if matches!(op, Add | Mul | And | Or | Xor | Min | Max) && self.operand_rank(a) < self.operand_rank(b) {
            return self.binary(op, b, a);
        }
        let (x, y) = (self.facts(a), self.facts(b));
        if let Some(bits) = x.constant().zip(y.constant()).and_then(|(a, b)| evaluate(op, ty, a, b)) {
            return self.constant(ty, bits);
        }
        let simpler = match y.constant() {
            Some(constant) => self.simplify_with_constant(op, a, constant),
            None => self.simplify(op, a, b),
        };
        simpler.unwrap_or_else(|| self.number(Op::Binary(op), ty, &[a, b], bounds(op, ty, x, y)))
    }

    /// The other operand and the constant, if the value is such an operation.
    fn with_constant(&self, op: Binary, value: Value) -> Option<(Value, i64)> {
        let node = Some(&self.graph[value]).filter(|node| node.op == Op::Binary(op))?;
        Some((node.args[0], self.graph.constant(node.args[1])?))
    }

    fn simplify_with_constant(&mut self, op: Binary, a: Value, constant: i64) -> Option<Value> {
        use Binary::*;
        let (ty, of) = (self.ty(a), self.facts(a));
        let count = constant & i64::from(ty.bits() - 1);
        Some(match (op, constant) {
            (Add | Sub | Or | Xor | Shl | Shr | Ushr | RotateLeft, 0) | (Mul | Div, 1) | (And, -1) => a,
            (Shl | Shr | Ushr | RotateLeft, _) if count != constant => self.binary_with(op, a, count),
            (Sub, _) => self.binary_with(Add, a, constant.wrapping_neg()),
            (Mul | Div, -1) => self.unary(Unary::Neg, ty, a),
            (Mul, 2..) if constant.count_ones() == 1 => self.binary_with(Shl, a, constant.ilog2().into()),
            (Div | Rem, ..=-1 | 1..) => self.divide_by_constant(op, a, constant)?,
            (And, 1..) if of.low >= 0 && covering_mask(of.high) & !constant == 0 => a,
            (And, 0xffff_ffff) if let Some(int) = self.graph.widened(a) => self.unary(Unary::Unsigned, ty, int),
            (And, 1..)
                if let Some((inner, count)) = self.with_constant(Shr, a)
                    && constant == covering_mask(Facts::any(ty).high >> (count - 1)) =>
            {
                self.binary_with(Ushr, inner, count)
            }
            (And, _)
                if let Some((inner, bits)) = self.with_constant(Or, a)
                    && bits & constant == 0 =>
            {
                self.binary_with(And, inner, constant)
            }
            (And, 1..) if let Some(rest) = self.without_multiple(a, constant) => self.binary_with(And, rest, constant),
            (Xor, 1) if let Op::Flag(test, holds) = self.graph[a].op => {
                self.flag(Condition { test, a: self.graph[a].args[0], b: self.graph[a].args[1], holds: !holds })
            }
            (Add | Mul | And | Or | Xor, _) if let Some((inner, other)) = self.with_constant(op, a) => {
                self.binary_with(op, inner, evaluate(op, ty, other, constant)?)
            }
            _ => self.simplify_extreme(op, a, Facts::between(constant, constant))?,
        })
    }

    /// For a sum with a term that has no bit as low as those of `mask`: the other term.
    fn without_multiple(&self, sum: Value, mask: i64) -> Option<Value> {
        let (Op::Binary(Binary::Add), &[a, b]) = (self.graph[sum].op, &self.graph[sum].args[..]) else { return None };
        let is_multiple = |term| self.with_constant(Binary::Shl, term).is_some_and(|(_, count)| mask >> count == 0);
        [(a, b), (b, a)].into_iter().find(|&(term, _)| is_multiple(term)).map(|(_, other)| other)
    }

    fn simplify_extreme(&mut self, op: Binary, a: Value, other: Facts) -> Option<Value> {
        let of = self.facts(a);
        ((op == Binary::Min && of.high <= other.low) || (op == Binary::Max && of.low >= other.high)).then_some(a)
    }

    fn simplify(&mut self, op: Binary, a: Value, b: Value) -> Option<Value> {
        use Binary::*;
        let ty = self.ty(a);
        let ((base_a, plus_a), (base_b, plus_b)) = (self.graph.split_sum(a), self.graph.split_sum(b));
        Some(match op {
            And | Or | Min | Max if a == b => a,
            Xor if a == b => self.constant(ty, 0),
            Sub if base_a == base_b => self.constant(ty, plus_a.wrapping_sub(plus_b)),
            Sub if self.graph.constant(a) == Some(0) => self.unary(Unary::Neg, ty, b),
            Or | Xor | Add => self.rotation(a, b).or_else(|| self.rotation(b, a))?,
            Shl | Shr | Ushr | RotateLeft => {
                let (count, mask) = self.with_constant(And, b)?;
                if !mask & i64::from(ty.bits() - 1) != 0 {
                    return None;
                }
                self.binary(op, a, count)
            }
            _ => self.simplify_extreme(op, a, self.facts(b)).or_else(|| self.simplify_extreme(op, b, self.facts(a)))?,
        })
    }

    fn rotation(&mut self, left: Value, right: Value) -> Option<Value> {
        let ((value, up), (same, down)) =
            (self.with_constant(Binary::Shl, left)?, self.with_constant(Binary::Ushr, right)?);
        if value != same || up + down != self.ty(value).bits().into() {
            return None;
        }
        Some(self.binary_with(Binary::RotateLeft, value, up))
    }
}

/// All the bits that a number up to `high` can have.
fn covering_mask(high: i64) -> i64 {
    u64::MAX.checked_shr(high.leading_zeros()).unwrap_or(0) as i64
}

/// The caller cuts the result down to its type.
fn evaluate(op: Binary, ty: Ty, a: i64, b: i64) -> Option<i64> {
    let count = b as u32 & (ty.bits() - 1);
    Some(match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::Div | Binary::Rem if b == 0 => return None,
        Binary::Div => a.wrapping_div(b),
        Binary::Rem => a.wrapping_rem(b),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a << count,
        Binary::Shr => a >> count,
        Binary::Ushr if ty == Ty::Int => (a as u32 >> count).into(),
        Binary::Ushr => (a as u64 >> count) as i64,
        Binary::RotateLeft if ty == Ty::Int => (a as u32).rotate_left(count).into(),
        Binary::RotateLeft => a.rotate_left(count),
        Binary::Min => a.min(b),
        Binary::Max => a.max(b),
        Binary::MultiplyHigh => ((i128::from(a) * i128::from(b)) >> 64) as i64,
    })
}

fn evaluate_unary(op: Unary, from: Ty, to: Ty, bits: i64) -> Option<i64> {
    Some(match (op, from, to) {
        (Unary::Reinterpret, ..) | (Unary::Convert, Ty::Int | Ty::Long, Ty::Int | Ty::Long) => bits,
        (Unary::Convert, Ty::Int | Ty::Long, Ty::Float) => (bits as f32).to_bits().into(),
        (Unary::Convert, Ty::Int | Ty::Long, Ty::Double) => (bits as f64).to_bits() as i64,
        (Unary::Neg, Ty::Int | Ty::Long, _) => bits.wrapping_neg(),
        (Unary::ToByte, ..) => (bits as i8).into(),
        (Unary::ToShort, ..) => (bits as i16).into(),
        (Unary::LeadingZeros, Ty::Int, _) => (bits as i32).leading_zeros().into(),
        (Unary::TrailingZeros, Ty::Int, _) => (bits as i32).trailing_zeros().into(),
        _ => return None,
    })
}

/// The bits of one over a power of two, by which multiplying gives just what dividing does.
fn exact_reciprocal(ty: Ty, bits: i64) -> Option<i64> {
    let number = if ty == Ty::Float { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) };
    let is_power = number.to_bits() << 12 == 0 && (1e-30..1e30).contains(&number.abs());
    is_power.then(|| {
        if ty == Ty::Float { (number.recip() as f32).to_bits().into() } else { number.recip().to_bits() as i64 }
    })
}

fn bounds(op: Binary, ty: Ty, x: Facts, y: Facts) -> Facts {
    let [a_low, a_high, b_low, b_high] = [x.low, x.high, y.low, y.high].map(i128::from);
    let count = y.constant().map(|count| count as u32 & (ty.bits() - 1));
    let (low, high) = match (op, count) {
        (Binary::Add, _) => (a_low + b_low, a_high + b_high),
        (Binary::Sub, _) => (a_low - b_high, a_high - b_low),
        (Binary::Mul, _) => {
            let corners = [a_low * b_low, a_low * b_high, a_high * b_low, a_high * b_high];
            (corners.into_iter().fold(i128::MAX, i128::min), corners.into_iter().fold(i128::MIN, i128::max))
        }
        (Binary::Div, _) if b_low >= 0 => (a_low.min(0), a_high.max(0)),
        (Binary::Rem, _) => {
            let most = (b_high.max(-b_low) - 1).max(0);
            (a_low.clamp(-most, 0), a_high.clamp(0, most))
        }
        (Binary::And, _) if a_low >= 0 && b_low >= 0 => (0, a_high.min(b_high)),
        (Binary::And, _) if a_low >= 0 || b_low >= 0 => (0, if a_low >= 0 { a_high } else { b_high }),
        (Binary::Or | Binary::Xor, _) if a_low >= 0 && b_low >= 0 => (0, covering_mask(x.high | y.high).into()),
        (Binary::Shl, Some(count)) => (a_low << count, a_high << count),
        (Binary::Shr, Some(count)) => (a_low >> count, a_high >> count),
        (Binary::Ushr, Some(count)) if a_low >= 0 => (a_low >> count, a_high >> count),
        (Binary::Ushr, Some(count)) => (0, (1 << (ty.bits() - count)) - 1),
        (Binary::Shr, None) => (a_low.min(0), a_high.max(0)),
        (Binary::Ushr, None) if a_low >= 0 => (0, a_high),
        (Binary::Min, _) => (a_low.min(b_low), a_high.min(b_high)),
        (Binary::Max, _) => (a_low.max(b_low), a_high.max(b_high)),
        _ => return Facts::any(ty),
    };
    Facts::within(ty, low, high)
}
