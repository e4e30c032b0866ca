//! Java's arithmetic on the bits of registers.

use std::cmp::Ordering;

use grimsey_bytecode::{CompareOp, Condition, FloatOp, IntOp, UnaryOp};

macro_rules! integer_operation {
    ($name:ident, $signed:ty, $unsigned:ty) => {
        /// `None` for a division by zero.
        #[inline(always)]
        pub fn $name(op: IntOp, a: u64, b: u64) -> Option<u64> {
            let (a, b) = (a as $signed, b as $signed);
            let result = match op {
                IntOp::Add => a.wrapping_add(b),
                IntOp::Sub => a.wrapping_sub(b),
                IntOp::ReverseSub => b.wrapping_sub(a),
                IntOp::Mul => a.wrapping_mul(b),
                IntOp::Div => (b != 0).then(|| a.wrapping_div(b))?,
                IntOp::Rem => (b != 0).then(|| a.wrapping_rem(b))?,
                IntOp::And => a & b,
                IntOp::Or => a | b,
                IntOp::Xor => a ^ b,
                IntOp::Shl => a.wrapping_shl(b as u32),
                IntOp::Shr => a.wrapping_shr(b as u32),
                IntOp::Ushr => (a as $unsigned).wrapping_shr(b as u32) as $signed,
            };
            Some(result as u64)
        }
    };
}
integer_operation!(int, i32, u32);
integer_operation!(long, i64, u64);

macro_rules! float_operation {
    ($name:ident, $float:ty) => {
        #[inline]
        pub fn $name(op: FloatOp, a: u64, b: u64) -> u64 {
            let (a, b) = (<$float>::from_bits(a as _), <$float>::from_bits(b as _));
            let result = match op {
                FloatOp::Add => a + b,
                FloatOp::Sub => a - b,
                FloatOp::Mul => a * b,
                FloatOp::Div => a / b,
                FloatOp::Rem => a % b,
            };
            result.to_bits().into()
        }
    };
}
float_operation!(float, f32);
float_operation!(double, f64);

/// Rust's casts saturate and take NaN to zero, as Java's do.
#[inline]
pub fn unary(op: UnaryOp, bits: u64) -> u64 {
    let (int, long, float, double) = (bits as i32, bits as i64, f32::from_bits(bits as u32), f64::from_bits(bits));
    match op {
        UnaryOp::NegInt => int.wrapping_neg() as u64,
        UnaryOp::NegLong => long.wrapping_neg() as u64,
        UnaryOp::NegFloat => (-float).to_bits().into(),
        UnaryOp::NegDouble => (-double).to_bits(),
        UnaryOp::IntToLong | UnaryOp::LongToInt => int as u64,
        UnaryOp::IntToFloat => (int as f32).to_bits().into(),
        UnaryOp::IntToDouble => f64::from(int).to_bits(),
        UnaryOp::IntToByte => int as i8 as u64,
        UnaryOp::IntToChar => (int as u16).into(),
        UnaryOp::IntToShort => int as i16 as u64,
        UnaryOp::LongToFloat => (long as f32).to_bits().into(),
        UnaryOp::LongToDouble => (long as f64).to_bits(),
        UnaryOp::FloatToInt => float as i32 as u64,
        UnaryOp::FloatToLong => float as i64 as u64,
        UnaryOp::FloatToDouble => f64::from(float).to_bits(),
        UnaryOp::DoubleToInt => double as i32 as u64,
        UnaryOp::DoubleToLong => double as i64 as u64,
        UnaryOp::DoubleToFloat => (double as f32).to_bits().into(),
    }
}

#[inline]
pub fn compare(op: CompareOp, a: u64, b: u64) -> u64 {
    let floats = || f32::from_bits(a as u32).partial_cmp(&f32::from_bits(b as u32));
    let doubles = || f64::from_bits(a).partial_cmp(&f64::from_bits(b));
    let ordering = match op {
        CompareOp::Long => (a as i64).cmp(&(b as i64)),
        CompareOp::FloatLess => floats().unwrap_or(Ordering::Less),
        CompareOp::FloatGreater => floats().unwrap_or(Ordering::Greater),
        CompareOp::DoubleLess => doubles().unwrap_or(Ordering::Less),
        CompareOp::DoubleGreater => doubles().unwrap_or(Ordering::Greater),
    };
    ordering as i64 as u64
}

#[inline(always)]
pub fn holds(condition: Condition, a: i32, b: i32) -> bool {
    // A bit each for less, equal and greater: a second jump table would cost more than it saves.
    let accepted: u8 = match condition {
        Condition::Eq => 0b010,
        Condition::Ne => 0b101,
        Condition::Lt => 0b001,
        Condition::Ge => 0b110,
        Condition::Gt => 0b100,
        Condition::Le => 0b011,
    };
    accepted >> (a.cmp(&b) as i8 + 1) & 1 != 0
}
