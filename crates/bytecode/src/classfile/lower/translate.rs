//! The dispatch on opcodes, and arithmetic.

use super::Lowering;
use super::scan::LENGTHS;
use super::stack::Type::{self, Double, Float, Int, Long, Reference};
use crate::classfile::opcode::*;
use crate::classfile::{Checked, Fault, Trust};
use crate::descriptor::Kind;
use crate::{CompareOp, FloatOp, Insn, IntOp, PrimReg, RefReg, UnaryOp};

// These tables are in the order of the opcodes.
const ELEMENTS: [Kind; 8] =
    [Kind::Int, Kind::Long, Kind::Float, Kind::Double, Kind::Reference, Kind::Byte, Kind::Char, Kind::Short];
const INT_ARITHMETIC: [IntOp; 5] = [IntOp::Add, IntOp::Sub, IntOp::Mul, IntOp::Div, IntOp::Rem];
const FLOAT_ARITHMETIC: [FloatOp; 5] = [FloatOp::Add, FloatOp::Sub, FloatOp::Mul, FloatOp::Div, FloatOp::Rem];
const BITWISE: [IntOp; 6] = [IntOp::Shl, IntOp::Shr, IntOp::Ushr, IntOp::And, IntOp::Or, IntOp::Xor];
const NEGATIONS: [UnaryOp; 4] = [UnaryOp::NegInt, UnaryOp::NegLong, UnaryOp::NegFloat, UnaryOp::NegDouble];
const CONVERSIONS: [(UnaryOp, Type, Type); 15] = [
    (UnaryOp::IntToLong, Int, Long),
    (UnaryOp::IntToFloat, Int, Float),
    (UnaryOp::IntToDouble, Int, Double),
    (UnaryOp::LongToInt, Long, Int),
    (UnaryOp::LongToFloat, Long, Float),
    (UnaryOp::LongToDouble, Long, Double),
    (UnaryOp::FloatToInt, Float, Int),
    (UnaryOp::FloatToLong, Float, Long),
    (UnaryOp::FloatToDouble, Float, Double),
    (UnaryOp::DoubleToInt, Double, Int),
    (UnaryOp::DoubleToLong, Double, Long),
    (UnaryOp::DoubleToFloat, Double, Float),
    (UnaryOp::IntToByte, Int, Int),
    (UnaryOp::IntToChar, Int, Int),
    (UnaryOp::IntToShort, Int, Int),
];
const COMPARISONS: [(CompareOp, Type); 5] = [
    (CompareOp::Long, Long),
    (CompareOp::FloatLess, Float),
    (CompareOp::FloatGreater, Float),
    (CompareOp::DoubleLess, Double),
    (CompareOp::DoubleGreater, Double),
];

impl Lowering<'_, '_> {
    /// The byte at `offset` in the current instruction.
    pub(super) fn byte(&self, offset: usize) -> u8 {
        self.code[self.pc + offset]
    }

    pub(super) fn short(&self, offset: usize) -> u16 {
        u16::from_be_bytes([self.byte(offset), self.byte(offset + 1)])
    }

    /// Lowers the instruction at `pc`. Says whether control falls through it.
    #[inline]
    pub(super) fn translate(&mut self) -> Checked<bool> {
        let opcode = self.byte(0);
        self.next = self.pc + usize::from(LENGTHS[usize::from(opcode)]);
        if self.is_stepwise {
            self.emit(Insn::Boundary);
        }
        let after = |first: u8| usize::from(opcode - first);
        match opcode {
            NOP => Ok(()),
            ACONST_NULL => self.frame.push_constant(Reference, 0),
            ICONST_M1..=ICONST_5 => self.frame.push_constant(Int, i64::from(opcode) - i64::from(ICONST_0)),
            LCONST_0..=LCONST_1 => self.frame.push_constant(Long, (opcode - LCONST_0).into()),
            FCONST_0..=FCONST_2 => self.frame.push_constant(Float, f32::from(opcode - FCONST_0).to_bits().into()),
            DCONST_0..=DCONST_1 => self.frame.push_constant(Double, f64::from(opcode - DCONST_0).to_bits() as i64),
            BIPUSH => self.frame.push_constant(Int, (self.byte(1) as i8).into()),
            SIPUSH => self.frame.push_constant(Int, (self.short(1) as i16).into()),
            LDC => self.load_constant(self.byte(1).into(), 1),
            LDC_W => self.load_constant(self.short(1), 1),
            LDC2_W => self.load_constant(self.short(1), 2),

            ILOAD..=ALOAD => self.load(opcode - ILOAD, self.byte(1).into()),
            ILOAD_0..=ALOAD_3 => self.load((opcode - ILOAD_0) / 4, u16::from(opcode - ILOAD_0) % 4),
            ISTORE..=ASTORE => self.store(opcode - ISTORE, self.byte(1).into()),
            ISTORE_0..=ASTORE_3 => self.store((opcode - ISTORE_0) / 4, u16::from(opcode - ISTORE_0) % 4),
            IINC => self.increment(self.byte(1).into(), (self.byte(2) as i8).into()),
            IALOAD..=SALOAD => self.array_get(ELEMENTS[after(IALOAD)]),
            IASTORE..=SASTORE => self.array_put(ELEMENTS[after(IASTORE)]),

            POP => self.frame.discard(1),
            POP2 => self.frame.discard(2),
            DUP | DUP_X1 | DUP_X2 => self.frame.duplicate(1, (opcode - DUP).into()),
            DUP2 | DUP2_X1 | DUP2_X2 => self.frame.duplicate(2, (opcode - DUP2).into()),
            SWAP => self.frame.swap(),

            IADD..=DREM => match Type::FAMILY[after(IADD) % 4] {
                ty @ (Int | Long) => self.integer(INT_ARITHMETIC[after(IADD) / 4], ty),
                ty => self.floating(FLOAT_ARITHMETIC[after(IADD) / 4], ty),
            },
            INEG..=DNEG => self.unary((NEGATIONS[after(INEG)], Type::FAMILY[after(INEG)], Type::FAMILY[after(INEG)])),
            ISHL..=LXOR => self.integer(BITWISE[after(ISHL) / 2], Type::FAMILY[after(ISHL) % 2]),
            I2L..=I2S => self.unary(CONVERSIONS[after(I2L)]),
            LCMP..=DCMPG => self.compare(COMPARISONS[after(LCMP)]),
            IFEQ..=IF_ACMPNE | IFNULL | IFNONNULL => self.branch(opcode),

            GETSTATIC..=PUTFIELD => self.access_field(opcode),
            INVOKEVIRTUAL..=INVOKEINTERFACE => self.invoke_method(opcode),
            INVOKEDYNAMIC => self.invoke_dynamic(),
            NEW => self.new_instance(),
            NEWARRAY | ANEWARRAY => self.new_array(opcode),
            MULTIANEWARRAY => self.new_multi_array(),
            CHECKCAST => self.check_cast(),
            INSTANCEOF => self.instance_of(),
            ARRAYLENGTH => self.array_length(),
            MONITORENTER => self.consume_reference(|object| Insn::MonitorEnter { object }),
            MONITOREXIT => self.consume_reference(|object| Insn::MonitorExit { object }),
            WIDE if self.byte(1) != RET => self.wide(),
            _ => return self.end_block(opcode).map(|()| false),
        }
        .map(|()| true)
    }

    fn end_block(&mut self, opcode: u8) -> Checked {
        match opcode {
            GOTO | GOTO_W => self.jump(self.branch_target(opcode)?),
            JSR | JSR_W => self.call_subroutine(self.branch_target(opcode)?),
            RET => self.return_from_subroutine(self.byte(1).into()),
            WIDE => self.return_from_subroutine(self.short(2)),
            TABLESWITCH | LOOKUPSWITCH => self.switch(opcode),
            IRETURN..=RETURN => self.leave(opcode),
            ATHROW => self.consume_reference(|exception| Insn::Throw { exception }),
            _ => Err(Fault::Other("Bad instruction")),
        }
    }

    fn wide(&mut self) -> Checked {
        let (opcode, local) = (self.byte(1), self.short(2));
        self.next = self.pc + if opcode == IINC { 6 } else { 4 };
        match opcode {
            ILOAD..=ALOAD => self.load(opcode - ILOAD, local),
            ISTORE..=ASTORE => self.store(opcode - ISTORE, local),
            _ => self.increment(local, (self.short(4) as i16).into()),
        }
    }

    fn consume_reference(&mut self, insn: impl FnOnce(RefReg) -> Insn) -> Checked {
        let [object] = self.pop([Reference])?;
        self.emit(insn(RefReg(object)));
        Ok(())
    }

    /// Emits an instruction whose result is a primitive.
    #[inline]
    pub(super) fn compute(&mut self, ty: Type, insn: impl FnOnce(PrimReg) -> Insn) -> Checked {
        let dst = PrimReg(self.result(ty)?);
        self.emit(insn(dst));
        Ok(())
    }

    fn increment(&mut self, local: u16, b: i32) -> Checked {
        let register = self.frame.local(local, Int)?;
        self.vacate(Int, register);
        self.emit(Insn::IntImm { op: IntOp::Add, dst: PrimReg(register), a: PrimReg(register), b });
        Ok(())
    }

    fn integer(&mut self, op: IntOp, ty: Type) -> Checked {
        let is_shift = matches!(op, IntOp::Shl | IntOp::Shr | IntOp::Ushr);
        let (right, mask) = if is_shift { (Int, 32 * i32::from(ty.slots()) - 1) } else { (ty, -1) };
        let exchanged = match op {
            IntOp::Sub => Some(IntOp::ReverseSub),
            IntOp::Add | IntOp::Mul | IntOp::And | IntOp::Or | IntOp::Xor => Some(op),
            _ => None,
        };
        let immediate = match self.frame.take_immediate(0, right) {
            Some(b) => Some((op, b & mask)),
            None => exchanged.and_then(|op| Some((op, self.frame.take_immediate(1, ty)?))),
        };
        if let Some((op, b)) = immediate {
            let [a] = self.pop([ty])?.map(PrimReg);
            self.compute(ty, |dst| match ty {
                Int => Insn::IntImm { op, dst, a, b },
                _ => Insn::LongImm { op, dst, a, b },
            })
        } else {
            let [a, b] = self.pop([ty, right])?.map(PrimReg);
            self.compute(ty, |dst| if ty == Int { Insn::Int { op, dst, a, b } } else { Insn::Long { op, dst, a, b } })
        }
    }

    fn floating(&mut self, op: FloatOp, ty: Type) -> Checked {
        let [a, b] = self.pop([ty, ty])?.map(PrimReg);
        self.compute(ty, |dst| if ty == Float { Insn::Float { op, dst, a, b } } else { Insn::Double { op, dst, a, b } })
    }

    fn unary(&mut self, (op, from, to): (UnaryOp, Type, Type)) -> Checked {
        let [src] = self.pop([from])?.map(PrimReg);
        self.compute(to, |dst| Insn::Unary { op, dst, src })
    }

    fn compare(&mut self, (op, ty): (CompareOp, Type)) -> Checked {
        let [a, b] = self.pop([ty, ty])?.map(PrimReg);
        self.compute(Int, |dst| Insn::Compare { op, dst, a, b })
    }

    /// Brings the `int` on top of the stack into the range of `kind`.
    pub(super) fn narrow(&mut self, kind: Kind) -> Checked {
        let (op, fold): (_, fn(i32) -> i32) = match kind {
            _ if self.file.trust == Trust::Full => return Ok(()),
            Kind::Boolean => (None, |value| value & 1),
            Kind::Byte => (Some(UnaryOp::IntToByte), |value| (value as i8).into()),
            Kind::Char => (Some(UnaryOp::IntToChar), |value| (value as u16).into()),
            Kind::Short => (Some(UnaryOp::IntToShort), |value| (value as i16).into()),
            _ => return Ok(()),
        };
        if let Some(value) = self.frame.take_immediate(0, Int) {
            return self.frame.push_constant(Int, fold(value).into());
        }
        let [src] = self.pop([Int])?.map(PrimReg);
        let dst = PrimReg(self.temporary_result(Int)?);
        self.emit(op.map_or(Insn::IntImm { op: IntOp::And, dst, a: src, b: 1 }, |op| Insn::Unary { op, dst, src }));
        Ok(())
    }

    fn array_get(&mut self, kind: Kind) -> Checked {
        let ty = Type::of(kind);
        let [array, index] = self.pop([Reference, Int])?;
        let dst = ty.register(self.result(ty)?);
        self.emit(Insn::ArrayGet { kind, dst, array: RefReg(array), index: PrimReg(index) });
        Ok(())
    }

    fn array_put(&mut self, kind: Kind) -> Checked {
        let ty = Type::of(kind);
        let [array, index, src] = self.pop([Reference, Int, ty])?;
        self.emit(Insn::ArrayPut { kind, src: ty.register(src), array: RefReg(array), index: PrimReg(index) });
        Ok(())
    }

    fn array_length(&mut self) -> Checked {
        let [array] = self.pop([Reference])?.map(RefReg);
        self.compute(Int, |dst| Insn::ArrayLength { dst, array })
    }
}
