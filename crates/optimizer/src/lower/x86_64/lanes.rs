//! Operations on the lanes of vector registers, in AVX2.
//!
//! Where a strip has lanes of eight bytes, those of four fill only the lower half of a register, and the upper half means
//! nothing. A result may have the register of an operand, so each sequence writes it last.
//!
//! `dynasm` misencodes `vcmpps`, `vcmppd`, `vfmadd231pd`, `vbroadcastss` from memory and `vpsrlq` by a constant, so none is left to it.

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynasmApi, VecAssembler};
use grimsey_bytecode::descriptor::Kind;

use crate::ir::{Binary, InLanes, Test, Unary, VECTOR_SIZE};

/// The predicates of `vcmpps`.
const EQUAL: u8 = 0;
const LESS: u8 = 1;
const AT_MOST: u8 = 2;
const UNORDERED: u8 = 3;

/// For `vpshufd`: exchanges the halves of each `long`.
const SWAP_HALVES: i8 = 0b1011_0001_u8 as i8;

pub struct Emitter {
    pub code: VecAssembler<X64Relocation>,
    /// In each load and store.
    pub lanes: usize,
    /// For the steps of one operation.
    pub temporaries: [u8; 2],
}

/// Elements in memory, from the one that is `rax` beyond a pointer on.
#[derive(Clone, Copy)]
pub struct Stream {
    pub pointer: u8,
    pub element: Kind,
}

/// An instruction with a stream between its other words.
macro_rules! on_stream {
    ($out:expr, $stream:expr; [$($before:tt)*] [$($after:tt)*]) => {
        match $stream.element.size() {
            1 => asm!($out; $($before)* [Rq($stream.pointer) + rax] $($after)*),
            2 => asm!($out; $($before)* [Rq($stream.pointer) + rax * 2] $($after)*),
            4 => asm!($out; $($before)* [Rq($stream.pointer) + rax * 4] $($after)*),
            _ => asm!($out; $($before)* [Rq($stream.pointer) + rax * 8] $($after)*),
        }
    };
}

/// One of two instructions, for `float`s and for `double`s.
macro_rules! floating {
    ($out:expr, $lane:expr; $single:ident | $double:ident $($operands:tt)*) => {
        if $lane == Kind::Float { asm!($out; $single $($operands)*) } else { asm!($out; $double $($operands)*) }
    };
}

impl Emitter {
    /// `slot` is from `r15`.
    pub fn broadcast(&mut self, lane: Kind, to: u8, slot: i32) {
        match lane.size() {
            1 => asm!(self; vpbroadcastb Ry(to), BYTE [r15 + slot]),
            2 => asm!(self; vpbroadcastw Ry(to), WORD [r15 + slot]),
            4 => asm!(self; vpbroadcastd Ry(to), DWORD [r15 + slot]),
            _ => asm!(self; vbroadcastsd Ry(to), QWORD [r15 + slot]),
        }
    }

    /// An instruction on three 256-bit registers. `map` and `wide_and_prefix` are fields of its VEX prefix.
    pub fn encode(&mut self, [map, wide_and_prefix, opcode]: [u8; 3], [to, x, y]: [u8; 3]) {
        let extensions = (!to & 8) << 4 | 0x40 | (!y & 8) << 2;
        let operands = 0xc0 | (to & 7) << 3 | y & 7;
        self.code.extend([0xc4, extensions | map, wide_and_prefix | (!x & 15) << 3 | 4, opcode, operands]);
    }

    /// `vcmpps` or `vcmppd`.
    fn compare_floating(&mut self, lane: Kind, registers: [u8; 3], predicate: u8) {
        self.encode([1, u8::from(lane == Kind::Double), 0xc2], registers);
        self.code.push(predicate);
    }

    fn is_full(&self, lane: Kind) -> bool {
        self.lanes * lane.size() == VECTOR_SIZE
    }

    pub fn load(&mut self, lane: Kind, to: u8, from: Stream) {
        match self.lanes * from.element.size() {
            4 => on_stream!(self, from; [vmovd Rx(to), DWORD] []),
            8 => on_stream!(self, from; [vmovsd Rx(to), QWORD] []),
            16 => on_stream!(self, from; [vmovdqu Rx(to),] []),
            _ => on_stream!(self, from; [vmovdqu Ry(to),] []),
        }
        match from.element {
            element if element.size() == lane.size() => {}
            Kind::Byte => asm!(self; vpmovsxbd Ry(to), Rx(to)),
            Kind::Short => asm!(self; vpmovsxwd Ry(to), Rx(to)),
            Kind::Char => asm!(self; vpmovzxwd Ry(to), Rx(to)),
            _ => asm!(self; vpmovzxbd Ry(to), Rx(to)),
        }
    }

    pub fn store(&mut self, lane: Kind, mut vector: u8, to: Stream) {
        if to.element.size() < lane.size() {
            let [t, u] = self.temporaries;
            // Packing saturates, so each value is first cut down to what is stored of it.
            let spare = 32 - 8 * to.element.size() as i8;
            asm!(self; vpslld Ry(t), Ry(vector), spare; vpsrad Ry(t), Ry(t), spare);
            if self.is_full(lane) {
                asm!(self; vextracti128 Rx(u), Ry(t), 1);
            }
            asm!(self; vpackssdw Rx(t), Rx(t), Rx(u));
            if to.element.size() == 1 {
                asm!(self; vpacksswb Rx(t), Rx(t), Rx(t));
            }
            vector = t;
        }
        match self.lanes * to.element.size() {
            4 => on_stream!(self, to; [vmovss DWORD] [, Rx(vector)]),
            8 => on_stream!(self, to; [vmovsd QWORD] [, Rx(vector)]),
            16 => on_stream!(self, to; [vmovdqu] [, Rx(vector)]),
            _ => on_stream!(self, to; [vmovdqu] [, Ry(vector)]),
        }
    }

    /// `from` is the kind of the first operand's lanes.
    pub fn compute(&mut self, op: InLanes, from: Kind, lane: Kind, to: u8, operands: &[u8]) {
        match (op, operands) {
            (InLanes::Unary(op), &[x]) => self.unary(op, from, lane, to, x),
            (InLanes::Binary(op), &[x, y]) => self.binary(op, lane, to, x, y),
            (InLanes::Compare(test), &[x, y]) => self.compare(test, from, to, x, y),
            (InLanes::Select, &[mask, yes, no]) => asm!(self; vpblendvb Ry(to), Ry(no), Ry(yes), Ry(mask)),
            (InLanes::MultiplyAdd, &[x, y, z]) => {
                let t = if to == z { to } else { self.temporaries[0] };
                self.copy(t, z);
                // `vfmadd231ps` or `vfmadd231pd`.
                self.encode([2, u8::from(lane == Kind::Double) << 7 | 1, 0xb8], [t, x, y]);
                self.copy(to, t);
            }
            _ => unreachable!("the others are inputs, or touch memory"),
        }
    }

    fn copy(&mut self, to: u8, from: u8) {
        if to != from {
            asm!(self; vmovaps Ry(to), Ry(from));
        }
    }

    fn unary(&mut self, op: Unary, from: Kind, lane: Kind, to: u8, x: u8) {
        use Kind::*;
        let [t, _] = self.temporaries;
        match (op, from, lane) {
            (Unary::Reinterpret, ..) => asm!(self; vmovdqa Ry(to), Ry(x)),
            (Unary::Sqrt, ..) => floating!(self, lane; vsqrtps | vsqrtpd Ry(to), Ry(x)),
            (Unary::Rint, ..) => floating!(self, lane; vroundps | vroundpd Ry(to), Ry(x), 0),
            (Unary::Floor, ..) => floating!(self, lane; vroundps | vroundpd Ry(to), Ry(x), 1),
            (Unary::Ceil, ..) => floating!(self, lane; vroundps | vroundpd Ry(to), Ry(x), 2),
            (Unary::Unsigned, ..) => asm!(self; vpmovzxdq Ry(to), Rx(x)),
            (Unary::Convert, Int, Long) => asm!(self; vpmovsxdq Ry(to), Rx(x)),
            (Unary::Convert, Long, Int) => asm!(self; vpshufd Ry(t), Ry(x), 0b1000; vpermq Ry(to), Ry(t), 0b1000),
            (Unary::Convert, Int, Float) => asm!(self; vcvtdq2ps Ry(to), Ry(x)),
            (Unary::Convert, Int, Double) => asm!(self; vcvtdq2pd Ry(to), Rx(x)),
            (Unary::Convert, Float, Int) => asm!(self; vcvttps2dq Ry(to), Ry(x)),
            (Unary::Convert, Double, Int) => asm!(self; vcvttpd2dq Rx(to), Ry(x)),
            (Unary::Convert, Float, Double) => asm!(self; vcvtps2pd Ry(to), Rx(x)),
            (Unary::Convert, Double, Float) => asm!(self; vcvtpd2ps Rx(to), Ry(x)),
            _ => unreachable!("vectorising spells the others out"),
        }
    }

    fn binary(&mut self, op: Binary, lane: Kind, to: u8, x: u8, y: u8) {
        use Binary::*;
        use Kind::*;
        macro_rules! instructions {
            ($($case:pat => $name:ident,)*) => {
                match (op, lane) {
                    $($case => asm!(self; $name Ry(to), Ry(x), Ry(y)),)*
                    (_, Long) => self.binary_of_longs(op, to, x, y),
                    _ => self.floating_extreme(op, lane, to, x, y),
                }
            };
        }
        instructions! {
            (Add, Byte) => vpaddb, (Add, Short) => vpaddw, (Add, Int) => vpaddd, (Add, Long) => vpaddq,
            (Sub, Byte) => vpsubb, (Sub, Short) => vpsubw, (Sub, Int) => vpsubd, (Sub, Long) => vpsubq,
            (Mul, Short) => vpmullw, (Mul, Int) => vpmulld,
            (Add, Float) => vaddps, (Sub, Float) => vsubps, (Mul, Float) => vmulps, (Div, Float) => vdivps,
            (Add, Double) => vaddpd, (Sub, Double) => vsubpd, (Mul, Double) => vmulpd, (Div, Double) => vdivpd,
            (And, _) => vpand, (Or, _) => vpor, (Xor, _) => vpxor,
            (Shl, Int) => vpsllvd, (Shr, Int) => vpsravd, (Ushr, Int) => vpsrlvd,
            (Shl, Long) => vpsllvq, (Ushr, Long) => vpsrlvq,
            (Min, Byte) => vpminsb, (Min, Short) => vpminsw, (Min, Int) => vpminsd,
            (Max, Byte) => vpmaxsb, (Max, Short) => vpmaxsw, (Max, Int) => vpmaxsd,
        }
    }

    /// Those that have no instruction.
    fn binary_of_longs(&mut self, op: Binary, to: u8, x: u8, y: u8) {
        let [t, u] = self.temporaries;
        match op {
            Binary::Min => asm!(self; vpcmpgtq Ry(t), Ry(x), Ry(y); vpblendvb Ry(to), Ry(x), Ry(y), Ry(t)),
            Binary::Max => asm!(self; vpcmpgtq Ry(t), Ry(x), Ry(y); vpblendvb Ry(to), Ry(y), Ry(x), Ry(t)),
            // A negative number is shifted as its complement.
            Binary::Shr => asm!(self
                ; vpxor Ry(t), Ry(t), Ry(t)
                ; vpcmpgtq Ry(t), Ry(t), Ry(x)
                ; vpxor Ry(u), Ry(x), Ry(t)
                ; vpsrlvq Ry(u), Ry(u), Ry(y)
                ; vpxor Ry(to), Ry(u), Ry(t)
            ),
            // From three products of halves.
            Binary::Mul => asm!(self
                ; vpshufd Ry(t), Ry(x), SWAP_HALVES
                ; vpmuludq Ry(t), Ry(t), Ry(y)
                ; vpshufd Ry(u), Ry(y), SWAP_HALVES
                ; vpmuludq Ry(u), Ry(u), Ry(x)
                ; vpaddq Ry(t), Ry(t), Ry(u)
                ; vpsllq Ry(t), Ry(t), 32
                ; vpmuludq Ry(u), Ry(x), Ry(y)
                ; vpaddq Ry(to), Ry(t), Ry(u)
            ),
            _ => unreachable!("the plan has no other"),
        }
    }

    /// The instructions give their second operand for two zeros and for a NaN. So both orders together settle the sign of
    /// a zero, and a sum gives the NaN.
    fn floating_extreme(&mut self, op: Binary, lane: Kind, to: u8, x: u8, y: u8) {
        let [t, u] = self.temporaries;
        if op == Binary::Min {
            floating!(self, lane; vminps | vminpd Ry(t), Ry(x), Ry(y));
            floating!(self, lane; vminps | vminpd Ry(u), Ry(y), Ry(x));
            asm!(self; vorps Ry(t), Ry(t), Ry(u));
        } else {
            floating!(self, lane; vmaxps | vmaxpd Ry(t), Ry(x), Ry(y));
            floating!(self, lane; vmaxps | vmaxpd Ry(u), Ry(y), Ry(x));
            asm!(self; vandps Ry(t), Ry(t), Ry(u));
        }
        self.compare_floating(lane, [u, x, y], UNORDERED);
        // Both operands are read before the result's register is written.
        floating!(self, lane; vaddps | vaddpd Ry(to), Ry(x), Ry(y));
        floating!(self, lane; vblendvps | vblendvpd Ry(to), Ry(t), Ry(to), Ry(u));
    }

    fn compare(&mut self, test: Test, lane: Kind, to: u8, x: u8, y: u8) {
        match (test, lane) {
            (Test::Equal, Kind::Byte) => asm!(self; vpcmpeqb Ry(to), Ry(x), Ry(y)),
            (Test::Equal, Kind::Short) => asm!(self; vpcmpeqw Ry(to), Ry(x), Ry(y)),
            (_, Kind::Byte) => asm!(self; vpcmpgtb Ry(to), Ry(y), Ry(x)),
            (_, Kind::Short) => asm!(self; vpcmpgtw Ry(to), Ry(y), Ry(x)),
            (Test::Equal, Kind::Int) => asm!(self; vpcmpeqd Ry(to), Ry(x), Ry(y)),
            (Test::Equal, Kind::Long) => asm!(self; vpcmpeqq Ry(to), Ry(x), Ry(y)),
            (_, Kind::Int) => asm!(self; vpcmpgtd Ry(to), Ry(y), Ry(x)),
            (_, Kind::Long) => asm!(self; vpcmpgtq Ry(to), Ry(y), Ry(x)),
            (Test::Equal, _) => self.compare_floating(lane, [to, x, y], EQUAL),
            (Test::Less, _) => self.compare_floating(lane, [to, x, y], LESS),
            _ => self.compare_floating(lane, [to, x, y], AT_MOST),
        }
    }
}
