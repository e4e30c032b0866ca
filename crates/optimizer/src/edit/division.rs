//! Dividing by a constant with shifts, or by multiplying with its reciprocal (Granlund and Montgomery, 1994).

use super::Editor;
use crate::ir::{Binary, Facts, Ty, Unary, Value};

/// A multiplier of `bits` bits and a shift, such that a signed `n / divisor` is `n * multiplier >> shift`, plus one if
/// `n` is negative.
fn reciprocal(divisor: u64, bits: u32) -> (u64, u32) {
    let shift = bits - 1 + divisor.next_power_of_two().ilog2();
    (((1u128 << shift) / u128::from(divisor) + 1) as u64, shift)
}

impl Editor<'_> {
    /// `op` is `Div` or `Rem`, and the divisor is not zero.
    pub(super) fn divide_by_constant(&mut self, op: Binary, value: Value, divisor: i64) -> Option<Value> {
        let (ty, of) = (self.ty(value), self.facts(value));
        let size = Some(divisor).filter(|&divisor| divisor != Facts::any(ty).low)?.abs();
        let (result, low, high) = match op {
            _ if size == 1 && op == Binary::Rem => return Some(self.constant(ty, 0)),
            Binary::Rem if of.low >= 0 && size.count_ones() == 1 => {
                return Some(self.binary_with(Binary::And, value, size - 1));
            }
            Binary::Rem => {
                let quotient = self.quotient(value, size);
                let whole = self.binary_with(Binary::Mul, quotient, size);
                (self.binary(Binary::Sub, value, whole), of.low.clamp(1 - size, 0), of.high.clamp(0, size - 1))
            }
            _ => (self.quotient(value, size), of.low / size, of.high / size),
        };
        self.refine(result, Facts::between(low, high));
        Some(if op == Binary::Div && divisor < 0 { self.unary(Unary::Neg, ty, result) } else { result })
    }

    fn quotient(&mut self, value: Value, divisor: i64) -> Value {
        let (ty, bits) = (self.ty(value), self.ty(value).bits());
        let sign = self.binary_with(Binary::Shr, value, (bits - 1).into());
        if divisor.count_ones() == 1 {
            let bias = self.binary_with(Binary::And, sign, divisor - 1);
            let biased = self.binary(Binary::Add, value, bias);
            return self.binary_with(Binary::Shr, biased, divisor.ilog2().into());
        }
        let (multiplier, shift) = reciprocal(divisor as u64, bits);
        let floor = if ty == Ty::Int {
            let wide = self.widen(value);
            let product = self.binary_with(Binary::Mul, wide, multiplier as i64);
            let shifted = self.binary_with(Binary::Shr, product, shift.into());
            self.unary(Unary::Convert, ty, shifted)
        } else {
            // The multiplier's top bit reads as a sign, which adding the value makes up for.
            let high = self.binary_with(Binary::MultiplyHigh, value, multiplier as i64);
            let high = self.binary(Binary::Add, high, value);
            self.binary_with(Binary::Shr, high, (shift - 64).into())
        };
        self.binary(Binary::Sub, floor, sign)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn reciprocals_divide_the_extremes_exactly() {
        for bits in [32, 64] {
            let max = (1i128 << (bits - 1)) - 1;
            for divisor in
                (3..2000).chain(max - 9..=max).chain([max / 2 + 2]).filter(|divisor: &i128| divisor.count_ones() > 1)
            {
                let (multiplier, shift) = super::reciprocal(divisor as u64, bits);
                let last = max / divisor * divisor;
                for n in [0, 1, divisor - 1, divisor, last - 1, last, max].into_iter().flat_map(|n| [n, -n, -n - 1]) {
                    assert_eq!(
                        ((n * i128::from(multiplier)) >> shift) + i128::from(n < 0),
                        n / divisor,
                        "{n} / {divisor}"
                    );
                }
            }
        }
    }
}
