//! Arithmetic, conversions and comparisons. `wide` says `long` or `double`.

use grimsey_bytecode::{CompareOp, FloatOp, IntOp, PrimReg, Reg, UnaryOp};

use super::emitter::{Cc, Emitter, RAX, RCX};

const XMM0: u8 = 0;

/// The number by which x86 knows an operation that has the common encodings.
fn alu_number(op: IntOp) -> Option<u8> {
    match op {
        IntOp::Add => Some(0),
        IntOp::Or => Some(1),
        IntOp::And => Some(4),
        IntOp::Sub => Some(5),
        IntOp::Xor => Some(6),
        _ => None,
    }
}

fn shift_number(op: IntOp) -> Option<u8> {
    match op {
        IntOp::Shl => Some(4),
        IntOp::Ushr => Some(5),
        IntOp::Shr => Some(7),
        _ => None,
    }
}

/// The multiplier and shift that divide any `int` by `divisor`, which is positive, rounding down.
/// The multiplier has at most 32 bits, so its product with an `int` fits a `long`.
fn reciprocal(divisor: i32) -> (i64, u32) {
    let shift = 31 + (divisor as u32).next_power_of_two().ilog2();
    ((1i64 << shift) / i64::from(divisor) + 1, shift)
}

impl Emitter<'_> {
    /// Makes the next instruction, which names only the first eight registers, a 64-bit one.
    pub fn widen(&mut self, wide: bool) {
        if wide {
            self.asm.ops.push(0x48);
        }
    }

    pub fn constant(&mut self, dst: Reg, bits: i64) {
        if let Ok(short) = i32::try_from(bits) {
            self.with_frame(true, &[0xc7], 0, dst);
            self.asm.ops.extend(short.to_le_bytes());
            self.note_written(dst);
        } else {
            asm!(self; mov rax, QWORD bits);
            self.store(dst);
        }
    }

    pub fn integer(&mut self, wide: bool, op: IntOp, dst: PrimReg, a: PrimReg, b: PrimReg) {
        let (dst, a, b) = (Reg::Prim(dst), Reg::Prim(a), Reg::Prim(b));
        let commutes = matches!(op, IntOp::Add | IntOp::Mul | IntOp::And | IntOp::Or | IntOp::Xor);
        let (op, a, b) = match op {
            IntOp::ReverseSub => (IntOp::Sub, b, a),
            _ if commutes && self.in_rax == Some(b) => (op, b, a),
            _ => (op, a, b),
        };
        if let Some(number) = alu_number(op) {
            self.load(RAX, a);
            self.with_frame(wide, &[number << 3 | 3], RAX, b);
        } else if op == IntOp::Mul {
            self.load(RAX, a);
            self.with_frame(wide, &[0x0f, 0xaf], RAX, b);
        } else {
            self.load(RCX, b);
            self.load(RAX, a);
            match shift_number(op) {
                Some(number) => {
                    self.widen(wide);
                    self.asm.ops.extend([0xd3, 0xc0 | number << 3]);
                }
                None => self.divide(wide, op),
            }
        }
        self.store(dst);
    }

    pub fn integer_immediate(&mut self, wide: bool, op: IntOp, dst: PrimReg, a: PrimReg, b: i32) {
        self.load(RAX, Reg::Prim(a));
        match (op, alu_number(op), shift_number(op)) {
            (_, Some(number), _) => self.alu_immediate(wide, number, b),
            (_, _, Some(number)) => {
                self.widen(wide);
                self.asm.ops.extend([0xc1, 0xc0 | number << 3, b as u8 & if wide { 63 } else { 31 }]);
            }
            (IntOp::ReverseSub, ..) => {
                asm!(self; neg rax);
                self.alu_immediate(wide, 0, b);
            }
            (IntOp::Mul, ..) => asm!(self; imul rax, rax, b),
            _ if !wide && b > 0 => {
                let (multiplier, shift) = reciprocal(b);
                asm!(self; movsxd rdx, eax; mov eax, multiplier as i32; imul rax, rdx; sar rax, shift as i8);
                // A negative quotient has been rounded down, and Java's rounds towards zero.
                asm!(self; mov ecx, edx; shr ecx, 31; add eax, ecx);
                if op == IntOp::Rem {
                    asm!(self; imul eax, eax, -b; add eax, edx);
                }
            }
            _ => {
                asm!(self; mov rcx, b);
                self.divide(wide, op);
            }
        }
        self.store(Reg::Prim(dst));
    }

    pub fn alu_immediate(&mut self, wide: bool, number: u8, value: i32) {
        self.widen(wide);
        match i8::try_from(value) {
            Ok(short) => self.asm.ops.extend([0x83, 0xc0 | number << 3, short as u8]),
            Err(_) => self.asm.ops.extend([number << 3 | 5].into_iter().chain(value.to_le_bytes())),
        }
    }

    /// Divides `rax` by `rcx`. The processor would fault on the least number over -1, so -1 goes another way.
    fn divide(&mut self, wide: bool, op: IntOp) {
        self.widen(wide);
        asm!(self; test ecx, ecx);
        self.throw_if(Cc::Equal);
        self.widen(wide);
        asm!(self; cmp ecx, BYTE -1);
        let ordinary = self.short(Some(Cc::NotEqual));
        asm!(self; neg rax; xor edx, edx);
        let done = self.short(None);
        self.land(ordinary);
        if wide {
            asm!(self; cqo; idiv rcx);
        } else {
            asm!(self; cdq; idiv ecx);
        }
        self.land(done);
        if op == IntOp::Rem {
            asm!(self; mov rax, rdx);
        }
    }

    /// Emits a scalar SSE operation on `xmm0` and a frame register.
    pub fn scalar(&mut self, wide: bool, opcode: u8, reg: Reg) {
        self.asm.ops.push(if wide { 0xf2 } else { 0xf3 });
        self.with_frame(false, &[0x0f, opcode], XMM0, reg);
    }

    pub fn load_xmm0(&mut self, reg: Reg) {
        if self.in_rax == Some(reg) {
            asm!(self; movq xmm0, rax);
        } else if self.in_xmm0 != Some(reg) {
            self.scalar(true, 0x10, reg);
        }
        self.in_xmm0 = Some(reg);
    }

    pub fn store_xmm0(&mut self, dst: Reg) {
        self.scalar(true, 0x11, dst);
        self.note_written(dst);
        self.in_xmm0 = Some(dst);
    }

    pub fn floating(&mut self, wide: bool, op: FloatOp, dst: PrimReg, a: PrimReg, b: PrimReg) {
        let opcode = match op {
            FloatOp::Add => 0x58,
            FloatOp::Mul => 0x59,
            FloatOp::Sub => 0x5c,
            FloatOp::Div => 0x5e,
            FloatOp::Rem => return self.step(),
        };
        let swaps =
            matches!(op, FloatOp::Add | FloatOp::Mul) && [self.in_xmm0, self.in_rax].contains(&Some(Reg::Prim(b)));
        let (a, b) = if swaps { (b, a) } else { (a, b) };
        self.load_xmm0(Reg::Prim(a));
        self.scalar(wide, opcode, Reg::Prim(b));
        self.store_xmm0(Reg::Prim(dst));
    }

    pub fn unary(&mut self, op: UnaryOp, dst: PrimReg, src: PrimReg) {
        let (dst, src) = (Reg::Prim(dst), Reg::Prim(src));
        let reads_xmm = matches!(
            op,
            UnaryOp::FloatToInt
                | UnaryOp::FloatToLong
                | UnaryOp::FloatToDouble
                | UnaryOp::DoubleToInt
                | UnaryOp::DoubleToLong
                | UnaryOp::DoubleToFloat
        );
        if reads_xmm {
            self.load_xmm0(src)
        } else {
            self.load(RAX, src)
        }
        match op {
            UnaryOp::NegInt | UnaryOp::NegLong => asm!(self; neg rax),
            UnaryOp::NegFloat => asm!(self; btc eax, 31),
            UnaryOp::NegDouble => asm!(self; btc rax, 63),
            UnaryOp::IntToLong => asm!(self; cdqe),
            UnaryOp::IntToByte => asm!(self; movsx eax, al),
            UnaryOp::IntToChar => asm!(self; movzx eax, ax),
            UnaryOp::IntToShort => asm!(self; cwde),
            UnaryOp::LongToInt => {}
            UnaryOp::IntToFloat => asm!(self; xorps xmm0, xmm0; cvtsi2ss xmm0, eax),
            UnaryOp::IntToDouble => asm!(self; xorps xmm0, xmm0; cvtsi2sd xmm0, eax),
            UnaryOp::LongToFloat => asm!(self; xorps xmm0, xmm0; cvtsi2ss xmm0, rax),
            UnaryOp::LongToDouble => asm!(self; xorps xmm0, xmm0; cvtsi2sd xmm0, rax),
            UnaryOp::FloatToDouble => asm!(self; cvtss2sd xmm0, xmm0),
            UnaryOp::DoubleToFloat => asm!(self; cvtsd2ss xmm0, xmm0),
            // NaN and what is out of range give the least number, from which one cannot be taken.
            UnaryOp::FloatToInt => asm!(self; cvttss2si eax, xmm0; cmp eax, BYTE 1),
            UnaryOp::FloatToLong => asm!(self; cvttss2si rax, xmm0; cmp rax, BYTE 1),
            UnaryOp::DoubleToInt => asm!(self; cvttsd2si eax, xmm0; cmp eax, BYTE 1),
            UnaryOp::DoubleToLong => asm!(self; cvttsd2si rax, xmm0; cmp rax, BYTE 1),
        }
        match op {
            UnaryOp::IntToFloat
            | UnaryOp::IntToDouble
            | UnaryOp::LongToFloat
            | UnaryOp::LongToDouble
            | UnaryOp::FloatToDouble
            | UnaryOp::DoubleToFloat => self.store_xmm0(dst),
            _ if reads_xmm => {
                self.step_if(Cc::Overflow);
                self.store(dst);
            }
            _ => self.store(dst),
        }
    }

    pub fn compare(&mut self, op: CompareOp, dst: PrimReg, a: PrimReg, b: PrimReg) {
        // An unordered comparison reads as "below", so where NaN counts as greater the operands are swapped.
        let swaps = matches!(op, CompareOp::FloatGreater | CompareOp::DoubleGreater);
        let (a, b) = if swaps { (Reg::Prim(b), Reg::Prim(a)) } else { (Reg::Prim(a), Reg::Prim(b)) };
        if op == CompareOp::Long {
            self.load(RCX, a);
            asm!(self; xor eax, eax; xor edx, edx);
            self.with_frame(true, &[0x3b], RCX, b);
            asm!(self; setg al; setl dl; sub eax, edx);
        } else {
            self.load_xmm0(a);
            asm!(self; xor eax, eax);
            if matches!(op, CompareOp::DoubleLess | CompareOp::DoubleGreater) {
                self.asm.ops.push(0x66);
            }
            self.with_frame(false, &[0x0f, 0x2e], XMM0, b);
            asm!(self; seta al; sbb eax, BYTE 0);
            if swaps {
                asm!(self; neg eax);
            }
        }
        self.store(Reg::Prim(dst));
    }
}

#[cfg(test)]
mod tests {
    use super::reciprocal;

    #[test]
    fn a_reciprocal_divides_exactly() {
        let divisors =
            (1..2000).chain((11..31).flat_map(|bits| [(1 << bits) - 1, 1 << bits, (1 << bits) + 1])).chain([i32::MAX]);
        for divisor in divisors {
            let (multiplier, shift) = reciprocal(divisor);
            assert!(u32::try_from(multiplier).is_ok(), "{divisor}");
            let multiple = i32::MAX / divisor * divisor;
            for value in [0, 1, divisor - 1, divisor, multiple - 1, multiple, i32::MAX]
                .into_iter()
                .flat_map(|value| [value, -value])
                .chain([i32::MIN])
            {
                assert_eq!(
                    (((i64::from(value) * multiplier) >> shift) + i64::from(value < 0)) as i32,
                    value / divisor,
                    "{value} / {divisor}"
                );
            }
        }
    }
}
