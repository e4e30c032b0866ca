//! The Vector API's values, in AVX2. What a strip can do too is left to [its instructions](super::lanes).

use dynasmrt::{DynasmApi, VecAssembler};
use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{ClassRef, layout};

use super::assembler::{Assembler, Datum, Mem, Rm, Size, Vex};
use super::lanes::Emitter;
use super::{COURIER, GENERAL, SCRATCH};
use crate::edit::Wrapper;
use crate::ir::*;
use crate::lower::Lowerer;
use crate::lower::exits::HandedVector;
use crate::lower::moves::{Move, Spot, Width};
use crate::lower::register_set::Reg;

const MOVUPS: [Vex; 2] = [Vex(0, &[0x10]), Vex(0, &[0x11])];
const MOVHPS: Vex = Vex(0, &[0x16]);
const VZEROUPPER: [u8; 3] = [0xc5, 0xf8, 0x77];

const T: u8 = number(SCRATCH);
const U: u8 = number(COURIER);

/// Among the vector registers.
const fn number(register: Reg) -> u8 {
    register.0 & 15
}

impl Assembler {
    /// So many bytes. The rest become zero.
    pub fn load_packed(&mut self, size: u8, to: Reg, from: Rm) {
        match size {
            4 | 8 => self.load(to, from, size == 8),
            16 => self.vex(MOVUPS[0], Size::Dword, to, None, from),
            _ => self.vex256(MOVUPS[0], to, None, from),
        }
    }

    pub fn store_packed(&mut self, size: u8, to: Rm, from: Reg) {
        match size {
            4 | 8 => self.write(to, from, size == 8),
            16 => self.vex(MOVUPS[1], Size::Dword, from, None, to),
            _ => self.vex256(MOVUPS[1], from, None, to),
        }
    }

    /// Comes before other code runs, whose SSE instructions would be slow beside upper halves that are in use.
    pub fn leave_vectors(&mut self) {
        if self.has_packed_values {
            self.bytes(&VZEROUPPER);
        }
    }

    pub fn hand_over(&mut self, HandedVector { from, mask, word }: HandedVector) {
        self.copy(Move { to: Spot::Register(SCRATCH), from, width: Width::Packed });
        if let Some(lane) = mask {
            self.in_lanes(|out| {
                out.narrow(lane, Kind::Byte, T, T);
                asm!(out; vpabsb Ry(T), Ry(T));
            });
        }
        self.store_packed(VECTOR_SIZE as u8, Mem::in_buffer(word).into(), SCRATCH);
    }

    fn in_lanes(&mut self, write: impl FnOnce(&mut Emitter)) {
        let mut out = Emitter { code: VecAssembler::new(0), lanes: 0, temporaries: [T, U] };
        write(&mut out);
        self.bytes(&out.code.finalize().expect("it has no labels"));
    }
}

impl Lowerer<'_> {
    pub fn unwrap(&mut self, value: Value, class: ClassRef) {
        let wrapper = Wrapper::known(self.context, class);
        let field = self.field_of(self.graph[value].args[0], wrapper.field.offset() as usize);
        let (array, result) = (self.temporary(GENERAL), self.define(value));
        self.asm.mov(Size::Dword, array, field);
        self.asm.load_packed(wrapper.padded_size(), result, Mem::in_object(array, layout::ARRAY_DATA).into());
    }

    pub fn packed(&mut self, value: Value, op: Packed, lane: Kind) {
        if self.graph[value].op.is_packed_access() {
            return self.packed_access(value, op, lane);
        }
        let operands: Vec<Reg> = self.graph[value].args.iter().map(|&argument| self.register(argument)).collect();
        let result = if op == Packed::Permute { self.define_apart(value) } else { self.define(value) };
        let (to, is_wide) = (number(result), lane.size() == 8);
        match op {
            Packed::Splat => {
                self.asm.load(result, operands[0].into(), is_wide);
                let opcode: &[u8] =
                    [&[0x38, 0x78], &[0x38, 0x79], &[0x38, 0x58], &[0x38, 0x59]][lane.size().ilog2() as usize];
                self.asm.vex256(Vex(0x66, opcode), result, None, result);
            }
            Packed::First => {
                self.asm.load(result, operands[0].into(), is_wide);
                if lane.size() < 4 {
                    self.asm.extend(true, Size::of_bytes(lane.size()), result, result);
                }
            }
            Packed::Iota => {
                for (half, register) in [result, SCRATCH].into_iter().enumerate() {
                    let word = |at: usize| {
                        Datum::Word(u64::from_le_bytes(std::array::from_fn(|byte| (16 * half + 8 * at + byte) as u8)))
                    };
                    let [low, high] = [0, 1].map(|at| self.asm.datum(word(at)));
                    self.asm.load(register, low, true);
                    self.asm.vex(MOVHPS, Size::Dword, register, Some(register), high);
                }
                self.asm.in_lanes(|out| asm!(out; vinserti128 Ry(to), Ry(to), Rx(T), 1));
            }
            Packed::SignBits => self.sign_bits(lane, result, operands[0]),
            _ => {
                let operands: Vec<u8> = operands.into_iter().map(number).collect();
                self.asm.in_lanes(|out| out.packed(op, lane, to, &operands));
            }
        }
    }

    fn packed_access(&mut self, value: Value, op: Packed, lane: Kind) {
        // `vmaskmovps` and `vmaskmovpd`.
        let masked: [[&[u8]; 2]; 2] = [[&[0x38, 0x2c], &[0x38, 0x2d]], [&[0x38, 0x2e], &[0x38, 0x2f]]];
        let [load, store] = masked.map(|opcodes| Vex(0x66, opcodes[usize::from(lane.size() == 8)]));
        let place = self.place(value);
        let vectors: Vec<Reg> = self.graph[value].args[2..].iter().map(|&vector| self.register(vector)).collect();
        let result = (self.graph[value].ty == Ty::Packed).then(|| self.define(value));
        match (op, result) {
            (Packed::Load(size), Some(result)) => self.asm.load_packed(size, result, place.into()),
            (_, Some(result)) => self.asm.vex256(load, result, Some(vectors[0]), place),
            (Packed::Store(size), _) => self.asm.store_packed(size, place.into(), vectors[0]),
            _ => self.asm.vex256(store, vectors[0], Some(vectors[1]), place),
        }
    }

    fn sign_bits(&mut self, lane: Kind, result: Reg, mask: Reg) {
        const PMOVMSKB: Vex = Vex(0x66, &[0xd7]);
        match lane.size() {
            1 => self.asm.vex256(PMOVMSKB, result, None, mask),
            2 => {
                let mask = number(mask);
                self.asm.in_lanes(|out| asm!(out; vextracti128 Rx(T), Ry(mask), 1; vpacksswb Rx(T), Rx(mask), Rx(T)));
                self.asm.vex(PMOVMSKB, Size::Dword, result, None, SCRATCH);
            }
            size => self.asm.vex256(Vex(if size == 8 { 0x66 } else { 0 }, &[0x50]), result, None, mask),
        }
    }
}

impl Emitter {
    fn packed(&mut self, op: Packed, lane: Kind, to: u8, operands: &[u8]) {
        let (x, is_integer) = (operands[0], |kind: Kind| kind == kind.integral());
        let (op, from) = match (op, lane) {
            (Packed::Convert(from), _) if is_integer(from) && is_integer(lane) && from.size() > lane.size() => {
                return self.narrow(from, lane, to, x);
            }
            (Packed::Convert(from), _) if is_integer(from) && is_integer(lane) => {
                return self.widen(from, lane, true, to, x);
            }
            (Packed::Unsigned(from), _) => return self.widen(from, lane, false, to, x),
            (Packed::Down(bytes), _) => {
                if bytes >= 16 {
                    asm!(self; vextracti128 Rx(to), Ry(x), 1);
                }
                return asm!(self; vpsrldq Rx(to), Rx(if bytes >= 16 { to } else { x }), (bytes % 16) as i8);
            }
            (Packed::Lookup, _) => return asm!(self; vpshufb Ry(to), Ry(x), Ry(operands[1])),
            (Packed::SumBytes, _) => return asm!(self; vpxor Rx(T), Rx(T), Rx(T); vpsadbw Ry(to), Ry(x), Ry(T)),
            (Packed::Permute, Kind::Int) => return asm!(self; vpermd Ry(to), Ry(operands[1]), Ry(x)),
            // A shuffle stays within its half, so each half of the source has one, and the index's fifth bit chooses.
            (Packed::Permute, _) => {
                return asm!(self
                    ; vperm2i128 Ry(T), Ry(x), Ry(x), 0
                    ; vperm2i128 Ry(U), Ry(x), Ry(x), 0x11
                    ; vpshufb Ry(T), Ry(T), Ry(operands[1])
                    ; vpshufb Ry(U), Ry(U), Ry(operands[1])
                    ; vpsllw Ry(to), Ry(operands[1]), 3
                    ; vpblendvb Ry(to), Ry(T), Ry(U), Ry(to)
                );
            }
            (Packed::Binary(op), Kind::Short) if op.is_shift() => {
                let opcode = if op == Binary::Shl {
                    0xf1
                } else if op == Binary::Shr {
                    0xe1
                } else {
                    0xd1
                };
                return self.encode([1, 1, opcode], [to, x, operands[1]]);
            }
            (Packed::Convert(from), _) => (InLanes::Unary(Unary::Convert), from),
            (Packed::Sqrt, _) => (InLanes::Unary(Unary::Sqrt), lane),
            (Packed::Binary(op), _) => (InLanes::Binary(op), lane),
            (Packed::MultiplyAdd, _) => (InLanes::MultiplyAdd, lane),
            (Packed::Compare(test), _) => (InLanes::Compare(test), lane),
            (Packed::Select, _) => (InLanes::Select, lane),
            _ => unreachable!("the others touch memory or a general register"),
        };
        self.compute(op, from, lane, to, operands);
    }

    /// `vpmovsx` and `vpmovzx`.
    fn widen(&mut self, from: Kind, lane: Kind, is_signed: bool, to: u8, x: u8) {
        let first = [0, 3, 5][from.size().ilog2() as usize] + if is_signed { 0x20 } else { 0x30 };
        self.encode([2, 1, first + (lane.size() / from.size()).ilog2() as u8 - 1], [to, 0, x]);
    }

    /// Halves the lanes until they fit. Packing saturates, so each is first cut down to its lower half.
    fn narrow(&mut self, from: Kind, lane: Kind, to: u8, mut x: u8) {
        for size in [8, 4, 2].into_iter().filter(|&size| from.size() >= size && size > lane.size()) {
            match size {
                8 => self.compute(InLanes::Unary(Unary::Convert), Kind::Long, Kind::Int, to, &[x]),
                4 => asm!(self
                    ; vpslld Ry(T), Ry(x), 16
                    ; vpsrad Ry(T), Ry(T), 16
                    ; vextracti128 Rx(U), Ry(T), 1
                    ; vpackssdw Rx(to), Rx(T), Rx(U)
                ),
                _ => asm!(self
                    ; vpsllw Ry(T), Ry(x), 8
                    ; vpsraw Ry(T), Ry(T), 8
                    ; vextracti128 Rx(U), Ry(T), 1
                    ; vpacksswb Rx(to), Rx(T), Rx(U)
                ),
            }
            x = to;
        }
    }
}
