//! One instruction at a time.

use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{FloatOp, Insn, IntOp, PrimReg, RefReg, Reg, SymbolId, UnaryOp};
use grimsey_compiler::abi::register_position;
use grimsey_compiler::{Cause, Linked, Service};

use super::Builder;
use super::demand::unary_types;
use crate::edit::{Condition, Step, Stop};
use crate::ir::*;

impl Builder<'_> {
    pub fn int(&mut self, reg: PrimReg) -> Value {
        self.get(Reg::Prim(reg), Ty::Int)
    }

    pub fn reference(&mut self, reg: RefReg) -> Value {
        self.get(Reg::Ref(reg), Ty::Ref)
    }

    /// The type to give the current instruction's result, which has no type of its own.
    pub fn wanted(&self, dst: Reg, natural: Ty) -> Ty {
        let code = self.code();
        code.demand.of_register(self.scope().index + 1, register_position(code.body, dst)).ty(natural)
    }

    /// Ends the path if the symbol is of no use.
    pub fn link(&mut self, symbol: SymbolId) -> Step<Linked> {
        match self.e.context.vm.link(self.code().method, symbol) {
            Some(Linked::Failed) => Err(self.trap(Cause::RarePath)),
            Some(linked) => Ok(linked),
            None => Err(self.trap(Cause::Speculation)),
        }
    }

    /// `Ok` means that the current path goes on with the next instruction.
    pub fn instruction(&mut self, insn: Insn) -> Step {
        if let Insn::Compare { .. } | Insn::InstanceOf { .. } = insn {
            // A state from after it would need its result, where a guard needs only the test.
            self.state();
        }
        let result = match insn {
            Insn::Const { bits, .. } => self.e.constant(Ty::integer(i32::try_from(bits).is_err()), bits),
            Insn::Null { .. } => self.e.null(),
            Insn::LoadConstant { dst, constant } => {
                let Linked::Constant(constant) = self.link(constant)? else { unreachable!("the symbol is a constant") };
                self.e.known(if let Reg::Ref(_) = dst { Ty::Ref } else { Ty::Long }, constant)
            }
            Insn::Move { src, .. } => self.frame.registers[register_position(self.code().body, Reg::Prim(src))],
            Insn::MoveRef { src, .. } => self.reference(src),

            Insn::Int { op, a, b, .. } => self.integer_registers(op, Ty::Int, a, b)?,
            Insn::Long { op, a, b, .. } => self.integer_registers(op, Ty::Long, a, b)?,
            Insn::IntImm { op, a, b, .. } => self.integer_immediate(op, Ty::Int, a, b)?,
            Insn::LongImm { op, a, b, .. } => self.integer_immediate(op, Ty::Long, a, b)?,
            Insn::Float { op, a, b, .. } => self.floating(op, Ty::Float, a, b),
            Insn::Double { op, a, b, .. } => self.floating(op, Ty::Double, a, b),
            Insn::Unary { op, src, .. } => self.unary(op, src),
            Insn::Compare { op, a, b, .. } => {
                let [a, b] = [a, b].map(|reg| self.get(Reg::Prim(reg), Ty::compared_by(op)));
                self.e.order(op, a, b)
            }

            Insn::Goto { target } => return Err(self.go_to(target)),
            Insn::If { target, .. }
            | Insn::IfImm { target, .. }
            | Insn::IfSame { target, .. }
            | Insn::IfNull { target, .. } => {
                let condition = self.branch_condition(insn);
                return self.branch(condition, target);
            }
            Insn::Switch { value, table } => return self.switch(value, table),
            Insn::Return { value } => return Err(self.leave(value)),
            Insn::Throw { exception } => return self.throw(exception),

            Insn::GetField { object, field, .. } => self.get_field(Some(object), field)?,
            Insn::GetStatic { field, .. } => self.get_field(None, field)?,
            Insn::PutField { src, object, field, .. } => return self.put_field(Some(object), field, src),
            Insn::PutStatic { src, field, .. } => return self.put_field(None, field, src),
            Insn::ArrayGet { kind, dst, array, index } => self.get_element(kind, dst, array, index)?,
            Insn::ArrayPut { kind, src, array, index } => return self.put_element(kind, src, array, index),
            Insn::ArrayLength { array, .. } => {
                let array = self.checked_reference(array)?;
                self.e.length(array)
            }
            Insn::Boundary => return Ok(()),
            Insn::FillArray { array, data } => return self.fill_array(array, data),

            Insn::New { class, .. } => self.new_object(class)?,
            Insn::NewArray { length, class, .. } => {
                let (class, length) = (self.linked_class(class)?, self.int(length));
                self.new_array(class, length)?
            }
            Insn::NewMultiArray { lengths, class, .. } => self.new_nested_array(class, lengths)?,
            Insn::CheckCast { object, class } => return self.check_cast(object, class),
            Insn::InstanceOf { object, class, .. } => self.instance_of(object, class)?,
            Insn::MonitorEnter { object } => return self.lock(object),
            Insn::MonitorExit { object } => return self.unlock(object),
            Insn::Invoke { dst, callee, arguments } => return self.invoke(dst, callee, arguments),
        };
        if let Some(dst) = insn.dst() {
            self.set(dst, result);
        }
        Ok(())
    }

    fn leave(&mut self, value: Option<Reg>) -> Stop {
        let value = value.map(|reg| self.get(reg, Ty::of_result(self.code().method)));
        if self.scopes.len() == 1 {
            let value = value.map(|value| self.escaping(value));
            if self.code().method.freezes_fields() {
                // A running loop's code may not have the receiver.
                let any_object = self.e.null();
                self.fence_constructor(any_object);
            }
            self.e.place = self.place();
            return self.e.end(Op::Return, value.as_slice(), None);
        }
        let path = self.leave_path();
        self.scope_mut().returns.push((path, value));
        Stop::Ended
    }

    fn integer_registers(&mut self, op: IntOp, ty: Ty, a: PrimReg, b: PrimReg) -> Step<Value> {
        let b = self.get(Reg::Prim(b), second_type(op, ty));
        self.integer(op, ty, a, b)
    }

    fn integer_immediate(&mut self, op: IntOp, ty: Ty, a: PrimReg, b: i32) -> Step<Value> {
        let b = self.e.constant(second_type(op, ty), b.into());
        self.integer(op, ty, a, b)
    }

    fn integer(&mut self, op: IntOp, ty: Ty, a: PrimReg, b: Value) -> Step<Value> {
        let a = self.get(Reg::Prim(a), ty);
        if matches!(op, IntOp::Div | IntOp::Rem) {
            let zero = self.e.constant(ty, 0);
            self.check(Condition::new(Test::Equal, b, zero).not(), Service::ThrowDivision, &[])?;
        }
        let op = match op {
            IntOp::ReverseSub => return Ok(self.e.binary(Binary::Sub, b, a)),
            IntOp::Add => Binary::Add,
            IntOp::Sub => Binary::Sub,
            IntOp::Mul => Binary::Mul,
            IntOp::Div => Binary::Div,
            IntOp::Rem => Binary::Rem,
            IntOp::And => Binary::And,
            IntOp::Or => Binary::Or,
            IntOp::Xor => Binary::Xor,
            IntOp::Shl => Binary::Shl,
            IntOp::Shr => Binary::Shr,
            IntOp::Ushr => Binary::Ushr,
        };
        Ok(self.e.binary(op, a, b))
    }

    fn floating(&mut self, op: FloatOp, ty: Ty, a: PrimReg, b: PrimReg) -> Value {
        let [a, b] = [a, b].map(|reg| self.get(Reg::Prim(reg), ty));
        let op = match op {
            FloatOp::Add => Binary::Add,
            FloatOp::Sub => Binary::Sub,
            FloatOp::Mul => Binary::Mul,
            FloatOp::Div => Binary::Div,
            FloatOp::Rem => Binary::Rem,
        };
        self.e.binary(op, a, b)
    }

    fn unary(&mut self, op: UnaryOp, src: PrimReg) -> Value {
        let (from, to) = unary_types(op);
        let value = self.get(Reg::Prim(src), from);
        match op {
            UnaryOp::IntToByte => self.e.narrow(value, Kind::Byte),
            UnaryOp::IntToChar => self.e.narrow(value, Kind::Char),
            UnaryOp::IntToShort => self.e.narrow(value, Kind::Short),
            _ => self.e.unary(if from == to { Unary::Neg } else { Unary::Convert }, to, value),
        }
    }
}

fn second_type(op: IntOp, ty: Ty) -> Ty {
    if matches!(op, IntOp::Shl | IntOp::Shr | IntOp::Ushr) { Ty::Int } else { ty }
}
