//! Arithmetic on the Vector API's values, spelled out in the operations that [`Packed`] has.

use std::ops::Range;

use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::VectorShape;

use super::Editor;
use crate::ir::*;

fn bits_of(lane: Kind) -> i64 {
    8 * lane.size() as i64
}

fn sign_bit(lane: Kind) -> i64 {
    -1 << (bits_of(lane) - 1)
}

/// The bits of a number as a lane of that kind.
fn bits_for(lane: Kind, number: f64) -> i64 {
    match lane {
        Kind::Float => (number as f32).to_bits().into(),
        Kind::Double => number.to_bits() as i64,
        _ => (number as i64).clamp(sign_bit(lane), !sign_bit(lane)),
    }
}

impl Editor<'_> {
    pub fn packed(&mut self, op: Packed, lane: Kind, args: &[Value]) -> Value {
        let ty = match op {
            Packed::First => Ty::of(lane.integral()),
            Packed::SignBits => Ty::Int,
            Packed::Store(_) | Packed::StoreMasked => Ty::Void,
            _ => Ty::Packed,
        };
        self.emit(Op::Packed(op, lane), ty, args)
    }

    /// Of the low bits of an `int` or a `long`.
    pub fn splat(&mut self, lane: Kind, bits: Value) -> Value {
        let bits = self.coerce(bits, Ty::of(lane.integral()));
        self.packed(Packed::Splat, lane.integral(), &[bits])
    }

    pub fn splat_bits(&mut self, lane: Kind, bits: i64) -> Value {
        let bits = self.constant(Ty::Long, bits);
        self.splat(lane, bits)
    }

    /// Each lane has its own index.
    pub fn iota(&mut self, lane: Kind) -> Value {
        let bytes = self.packed(Packed::Iota, Kind::Byte, &[]);
        self.resize(Kind::Byte, lane.integral(), bytes)
    }

    /// A mask of so many lanes.
    pub fn first_lanes(&mut self, lane: Kind, count: Value) -> Value {
        let (indices, count) = (self.iota(lane), self.splat(lane, count));
        self.packed(Packed::Compare(Test::Less), lane.integral(), &[indices, count])
    }

    /// Clears all but so many bytes.
    pub fn keep_bytes(&mut self, x: Value, count: usize) -> Value {
        if count == VECTOR_SIZE {
            return x;
        }
        let count = self.int(count as i64);
        let kept = self.first_lanes(Kind::Byte, count);
        self.bitwise(Binary::And, x, kept)
    }

    pub fn bitwise(&mut self, op: Binary, x: Value, y: Value) -> Value {
        self.packed(Packed::Binary(op), Kind::Int, &[x, y])
    }

    pub fn not_lanes(&mut self, x: Value) -> Value {
        self.lanewise_with(Binary::Xor, Kind::Int, x, -1)
    }

    pub fn blend(&mut self, mask: Value, yes: Value, no: Value) -> Value {
        self.packed(Packed::Select, Kind::Byte, &[mask, yes, no])
    }

    pub fn lanewise_with(&mut self, op: Binary, lane: Kind, x: Value, bits: i64) -> Value {
        let y = self.splat_bits(lane, bits);
        self.lanewise(op, lane, x, y)
    }

    /// For any but a division of integers.
    pub fn lanewise(&mut self, op: Binary, lane: Kind, x: Value, y: Value) -> Value {
        match (op, lane) {
            (Binary::And | Binary::Or | Binary::Xor, _) => self.bitwise(op, x, y),
            // The even bytes and the odd ones, as the halves of `short`s.
            (Binary::Mul, Kind::Byte) => {
                let (eight, even) = (self.int(8), self.lanewise(op, Kind::Short, x, y));
                let even = self.lanewise_with(Binary::And, Kind::Short, even, 0xff);
                let (x, y) = (
                    self.shift(Binary::Ushr, Kind::Short, x, eight),
                    self.lanewise_with(Binary::And, Kind::Short, y, -0x100),
                );
                let odd = self.lanewise(op, Kind::Short, x, y);
                self.bitwise(Binary::Or, even, odd)
            }
            (Binary::RotateLeft, _) => {
                let (count, all) =
                    (self.lanewise_with(Binary::And, lane, y, bits_of(lane) - 1), self.splat_bits(lane, bits_of(lane)));
                let rest = self.lanewise(Binary::Sub, lane, all, count);
                let (high, low) =
                    (self.lanewise(Binary::Shl, lane, x, count), self.lanewise(Binary::Ushr, lane, x, rest));
                self.bitwise(Binary::Or, high, low)
            }
            (_, Kind::Byte | Kind::Short) if op.is_shift() => self.shift_halves(op, lane, x, y),
            _ => self.packed(Packed::Binary(op), lane, &[x, y]),
        }
    }

    /// Shifts each lane as the upper half of one of twice its size.
    fn shift_halves(&mut self, op: Binary, lane: Kind, x: Value, counts: Value) -> Value {
        let (pair, width) = (if lane == Kind::Byte { Kind::Short } else { Kind::Int }, self.int(bits_of(lane)));
        let upper = -1 << bits_of(lane);
        let low = (self.shift(Binary::Shl, pair, x, width), self.lanewise_with(Binary::And, pair, counts, !upper));
        let high = (self.lanewise_with(Binary::And, pair, x, upper), self.shift(Binary::Ushr, pair, counts, width));
        let [low, high] = [low, high].map(|(x, counts)| self.lanewise(op, pair, x, counts));
        let (low, high) =
            (self.shift(Binary::Ushr, pair, low, width), self.lanewise_with(Binary::And, pair, high, upper));
        self.bitwise(Binary::Or, low, high)
    }

    /// By an `int`. But for a rotation, that is at most the lanes' bits.
    pub fn shift(&mut self, op: Binary, lane: Kind, x: Value, count: Value) -> Value {
        match (op, lane) {
            (Binary::RotateLeft, _) => {
                let (count, all) = (self.binary_with(Binary::And, count, bits_of(lane) - 1), self.int(bits_of(lane)));
                let rest = self.binary(Binary::Sub, all, count);
                let (high, low) = (self.shift(Binary::Shl, lane, x, count), self.shift(Binary::Ushr, lane, x, rest));
                self.bitwise(Binary::Or, high, low)
            }
            // The sign has moved down, and a subtraction spreads it.
            (Binary::Shr, Kind::Byte) => {
                let (shifted, sign) = (self.shift(Binary::Ushr, lane, x, count), self.int(0x80));
                let sign = self.binary(Binary::Ushr, sign, count);
                let sign = self.splat(lane, sign);
                let flipped = self.bitwise(Binary::Xor, shifted, sign);
                self.lanewise(Binary::Sub, lane, flipped, sign)
            }
            (_, Kind::Byte) => {
                let (shifted, own) = (self.shift(op, Kind::Short, x, count), self.int(0xff));
                let own = self.binary(op, own, count);
                let own = self.splat(lane, own);
                self.bitwise(Binary::And, shifted, own)
            }
            _ => {
                let count = self.splat(if lane == Kind::Short { Kind::Long } else { lane }, count);
                self.packed(Packed::Binary(op), lane, &[x, count])
            }
        }
    }

    pub fn flip_signs(&mut self, lane: Kind, x: Value) -> Value {
        self.lanewise_with(Binary::Xor, lane, x, sign_bit(lane))
    }

    pub fn negate(&mut self, lane: Kind, x: Value) -> Value {
        if lane != lane.integral() {
            return self.flip_signs(lane, x);
        }
        let zero = self.splat_bits(lane, 0);
        self.lanewise(Binary::Sub, lane, zero, x)
    }

    pub fn absolute(&mut self, lane: Kind, x: Value) -> Value {
        if lane != lane.integral() {
            return self.lanewise_with(Binary::And, lane, x, !sign_bit(lane));
        }
        let negated = self.negate(lane, x);
        self.lanewise(Binary::Max, lane, x, negated)
    }

    /// Looks each half of a byte up in a table, and then adds the bytes of a lane.
    pub fn count_bits(&mut self, lane: Kind, x: Value) -> Value {
        let (indices, four) = (self.iota(Kind::Byte), self.int(4));
        let [indices, low] = [indices, x].map(|bytes| self.lanewise_with(Binary::And, Kind::Byte, bytes, 15));
        let (table, high) = (self.add_fields(indices, 0..2), self.shift(Binary::Ushr, Kind::Byte, x, four));
        let [low, high] = [low, high].map(|half| self.packed(Packed::Lookup, Kind::Byte, &[table, half]));
        let counts = self.lanewise(Binary::Add, Kind::Byte, low, high);
        match lane {
            Kind::Long => self.packed(Packed::SumBytes, lane, &[counts]),
            _ => self.add_fields(counts, 3..bits_of(lane).ilog2()),
        }
    }

    /// For each width, given as its logarithm, adds the neighbouring fields of so many bits.
    fn add_fields(&mut self, mut x: Value, widths: Range<u32>) -> Value {
        for width in widths.map(|log| 1 << log) {
            let [low, high] = self.split_fields(x, width);
            x = self.lanewise(Binary::Add, Kind::Long, low, high);
        }
        x
    }

    /// The even fields of so many bits, and the odd ones in their place.
    fn split_fields(&mut self, x: Value, width: i64) -> [Value; 2] {
        let (even, count) = ((u64::MAX / ((1 << width) + 1)) as i64, self.int(width));
        let odd = self.shift(Binary::Ushr, Kind::Long, x, count);
        [x, odd].map(|fields| self.lanewise_with(Binary::And, Kind::Long, fields, even))
    }

    pub fn count_trailing_zeros(&mut self, lane: Kind, x: Value) -> Value {
        let (below, zeros) = (self.lanewise_with(Binary::Add, lane, x, -1), self.not_lanes(x));
        let trailing = self.bitwise(Binary::And, below, zeros);
        self.count_bits(lane, trailing)
    }

    pub fn count_leading_zeros(&mut self, lane: Kind, mut x: Value) -> Value {
        for log in 0..bits_of(lane).ilog2() {
            let count = self.int(1 << log);
            let lower = self.shift(Binary::Ushr, lane, x, count);
            x = self.bitwise(Binary::Or, x, lower);
        }
        let leading = self.not_lanes(x);
        self.count_bits(lane, leading)
    }

    pub fn reverse_bits(&mut self, lane: Kind, mut x: Value) -> Value {
        for width in [1, 2, 4] {
            let ([low, high], count) = (self.split_fields(x, width), self.int(width));
            let raised = self.shift(Binary::Shl, Kind::Long, low, count);
            x = self.bitwise(Binary::Or, raised, high);
        }
        self.reverse_bytes(lane, x)
    }

    /// Each lane has its own bit of a `long`.
    pub fn mask_of_bits(&mut self, lane: Kind, bits: Value) -> Value {
        let (all, indices, three) = (self.splat(Kind::Int, bits), self.iota(Kind::Byte), self.int(3));
        let sources = self.shift(Binary::Ushr, Kind::Byte, indices, three);
        let bytes = self.packed(Packed::Lookup, Kind::Byte, &[all, sources]);
        let own = self.splat_bits(Kind::Long, i64::from_le_bytes(std::array::from_fn(|at| 1 << at)));
        let found = self.bitwise(Binary::And, bytes, own);
        let mask = self.packed(Packed::Compare(Test::Equal), Kind::Byte, &[found, own]);
        self.resize(Kind::Byte, lane, mask)
    }

    /// Each lane is cast to `int`. One that is out of range wraps round, and is marked by being negative.
    pub fn shuffle_indices(&mut self, from: Kind, shuffle: VectorShape, x: Value) -> Option<Value> {
        let (lane, lanes) = (if from.size() < 4 { from } else { Kind::Int }, i64::from(shuffle.lanes));
        let indices = self.cast(from, lane, x)?;
        let wrapped = self.lanewise_with(Binary::And, lane, indices, lanes - 1);
        let is_valid = self.packed(Packed::Compare(Test::Equal), lane, &[indices, wrapped]);
        let marked = self.lanewise_with(Binary::Sub, lane, wrapped, lanes);
        let indices = self.blend(is_valid, wrapped, marked);
        Some(self.resize(lane, shuffle.lane, indices))
    }

    pub fn reverse_bytes(&mut self, lane: Kind, x: Value) -> Value {
        let indices = self.iota(Kind::Byte);
        let indices = self.lanewise_with(Binary::Xor, Kind::Byte, indices, lane.size() as i64 - 1);
        self.packed(Packed::Lookup, Kind::Byte, &[x, indices])
    }

    /// The indices are in range, and have the lanes' size.
    pub fn permute(&mut self, lane: Kind, x: Value, indices: Value) -> Value {
        let half = match lane.integral() {
            Kind::Short => Kind::Byte,
            Kind::Long => Kind::Int,
            lane => return self.packed(Packed::Permute, lane, &[x, indices]),
        };
        let (lane, width) = (lane.integral(), self.int(bits_of(half)));
        let low = self.lanewise(Binary::Add, lane, indices, indices);
        let high = self.lanewise_with(Binary::Or, lane, low, 1);
        let high = self.shift(Binary::Shl, lane, high, width);
        let indices = self.bitwise(Binary::Or, low, high);
        self.permute(half, x, indices)
    }

    /// Between integers.
    pub fn resize(&mut self, from: Kind, to: Kind, x: Value) -> Value {
        if from == to { x } else { self.packed(Packed::Convert(from), to, &[x]) }
    }

    /// Java's cast. `None` between `long` and floating point, for which there is no instruction.
    pub fn cast(&mut self, from: Kind, to: Kind, x: Value) -> Option<Value> {
        use Kind::*;
        Some(match (from, to) {
            (Float | Double, Long) | (Long, Float | Double) => return None,
            (Float | Double, Byte | Short | Int) => {
                let is_number = self.packed(Packed::Compare(Test::Equal), from, &[x, x]);
                let x = self.bitwise(Binary::And, x, is_number);
                let greatest = self.splat_bits(from, bits_for(from, i32::MAX.into()));
                let is_great = self.packed(Packed::Compare(Test::AtMost), from, &[greatest, x]);
                let (is_great, rough) = (self.resize(from.integral(), Int, is_great), self.resize(from, Int, x));
                let greatest = self.splat_bits(Int, i32::MAX.into());
                let exact = self.blend(is_great, greatest, rough);
                self.resize(Int, to, exact)
            }
            (Byte | Short, Float | Double) => {
                let ints = self.resize(from, Int, x);
                self.resize(Int, to, ints)
            }
            _ => self.resize(from, to, x),
        })
    }

    /// Of the lanes in the mask, if there is one. Gives bits as [`Packed::First`] does.
    pub fn reduce(&mut self, op: Binary, lane: Kind, lanes: u8, mut x: Value, mask: Option<Value>) -> Value {
        let neutral = match op {
            Binary::Mul => 1.0,
            Binary::And => -1.0,
            Binary::Min => f64::INFINITY,
            Binary::Max => f64::NEG_INFINITY,
            _ => 0.0,
        };
        let (neutral, size) = (self.splat_bits(lane, bits_for(lane, neutral)), lane.size() as u8);
        if let Some(mask) = mask {
            x = self.blend(mask, x, neutral);
        }
        let result = if lane != lane.integral() && matches!(op, Binary::Add | Binary::Mul) {
            // In the order of the Java code, so that the rounding does not depend on the tier.
            (0..lanes).fold(neutral, |total, at| {
                let next = if at == 0 { x } else { self.packed(Packed::Down(at * size), lane, &[x]) };
                self.lanewise(op, lane, total, next)
            })
        } else {
            (0..lanes.ilog2()).rev().fold(x, |both, log| {
                let upper = self.packed(Packed::Down(size << log), lane, &[both]);
                self.lanewise(op, lane, both, upper)
            })
        };
        self.packed(Packed::First, lane.integral(), &[result])
    }
}
