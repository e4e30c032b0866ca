//! How the cache encodes the parts of a class and a lowered method. A field or a variant that is missing is a compile error.

use grimsey_wire::{wire_as, wire_enums, wire_structs};

use crate::descriptor::Kind;
use crate::{
    CompareOp, Condition, FloatOp, Format, HandleKind, Handler, Insn, IntOp, InvokeKind, Local, Operands, PrimReg,
    RefReg, Reg, SwitchTable, SymbolId, UnaryOp,
};

macro_rules! with_static_names {
    ($($name:ident)*) => {$(type $name = crate::$name<'static>;)*};
}
with_static_names! {
    ArrayData Body Bootstrapped ClassDetails Constant Enclosing FieldDef HandleRef MemberDetails MemberRef MethodDef Nested
    Premise RecordComponent Symbol
}

wire_structs! {
    FieldDef { name, descriptor, flags, initial }
    MethodDef { name, descriptor, flags }
    ClassDetails {
        source_file, signature, annotations, type_annotations, nested, member_classes, enclosing, nest_host, nest_members,
        record_components
    }
    Nested { outer, simple_name, flags }
    Enclosing { class, method }
    RecordComponent { name, descriptor, details }
    MemberDetails { signature, annotations, type_annotations, parameter_annotations, annotation_default, exceptions, parameters }

    Body { insns, pcs, prim_count, ref_count, parameters, operands, symbols, switches, array_data, handlers, has_subroutines, locals, overwrites }
    Local { reg, start, end }
    Operands { start, len }
    SwitchTable { cases, default }
    ArrayData { element_size, bytes }
    Handler { start, end, class, target, exception }
    MemberRef { class, name, descriptor }
    HandleRef { kind, member, on_interface }
    Bootstrapped { index, bootstrap, name, descriptor, arguments }
    Premise { from, tested, to }
}

wire_enums! {
    Kind { 0 Boolean, 1 Byte, 2 Char, 3 Short, 4 Int, 5 Float, 6 Long, 7 Double, 8 Reference }
Format { 0 ClassFile { major, minor }, 1 Dex }
    Symbol {
        0 Class(name),
        1 Instantiated(name),
        2 Field { member, is_static, is_write },
        3 Method { member, kind, on_interface },
        4 CallSite(site),
        5 Constant(constant)
    }
    Constant {
        0 Int(value), 1 Long(value), 2 Float(value), 3 Double(value), 4 String(text), 5 Class(name), 6 PrimitiveClass(letter),
        7 MethodType(descriptor), 8 MethodHandle(handle), 9 Dynamic(constant), 10 Null
    }
    InvokeKind { 0 Static, 1 Direct, 2 Special, 3 Super, 4 Virtual, 5 Interface }
    HandleKind {
        0 GetField, 1 GetStatic, 2 PutField, 3 PutStatic, 4 InvokeVirtual, 5 InvokeStatic, 6 InvokeSpecial, 7 NewInvokeSpecial,
        8 InvokeInterface
    }
    IntOp { 0 Add, 1 Sub, 2 ReverseSub, 3 Mul, 4 Div, 5 Rem, 6 And, 7 Or, 8 Xor, 9 Shl, 10 Shr, 11 Ushr }
    FloatOp { 0 Add, 1 Sub, 2 Mul, 3 Div, 4 Rem }
    UnaryOp {
        0 NegInt, 1 NegLong, 2 NegFloat, 3 NegDouble, 4 IntToLong, 5 IntToFloat, 6 IntToDouble, 7 IntToByte, 8 IntToChar,
        9 IntToShort, 10 LongToInt, 11 LongToFloat, 12 LongToDouble, 13 FloatToInt, 14 FloatToLong, 15 FloatToDouble,
        16 DoubleToInt, 17 DoubleToLong, 18 DoubleToFloat
    }
    CompareOp { 0 Long, 1 FloatLess, 2 FloatGreater, 3 DoubleLess, 4 DoubleGreater }
    Condition { 0 Eq, 1 Ne, 2 Lt, 3 Ge, 4 Gt, 5 Le }
    Insn {
        0 Const { dst, bits },
        1 Null { dst },
        2 LoadConstant { dst, constant },
        3 Move { dst, src },
        4 MoveRef { dst, src },
        5 Int { op, dst, a, b },
        6 IntImm { op, dst, a, b },
        7 Long { op, dst, a, b },
        8 LongImm { op, dst, a, b },
        9 Float { op, dst, a, b },
        10 Double { op, dst, a, b },
        11 Unary { op, dst, src },
        12 Compare { op, dst, a, b },
        13 Goto { target },
        14 If { condition, a, b, target },
        15 IfImm { condition, a, b, target },
        16 IfSame { same, a, b, target },
        17 IfNull { null, a, target },
        18 Switch { value, table },
        19 Return { value },
        20 Throw { exception },
        21 GetField { kind, dst, object, field },
        22 PutField { kind, src, object, field },
        23 GetStatic { kind, dst, field },
        24 PutStatic { kind, src, field },
        25 ArrayGet { kind, dst, array, index },
        26 ArrayPut { kind, src, array, index },
        27 ArrayLength { dst, array },
        28 FillArray { array, data },
        29 New { dst, class },
        30 NewArray { dst, length, class },
        31 NewMultiArray { dst, lengths, class },
        32 CheckCast { object, class },
        33 InstanceOf { dst, object, class },
        34 MonitorEnter { object },
        35 MonitorExit { object },
        36 Invoke { dst, callee, arguments },
        37 Boundary
    }
}

wire_as! {
    SymbolId as u16: |id| id.0, SymbolId;
    PrimReg as u16: |reg| reg.0, PrimReg;
    RefReg as u16: |reg| reg.0, RefReg;
    Reg as u32: number_of, register_numbered;
}

fn number_of(reg: Reg) -> u32 {
    match reg {
        Reg::Prim(reg) => u32::from(reg.0) << 1,
        Reg::Ref(reg) => u32::from(reg.0) << 1 | 1,
    }
}

#[inline]
fn register_numbered(number: u32) -> Reg {
    let index = (number >> 1) as u16;
    if number & 1 == 0 { Reg::Prim(PrimReg(index)) } else { Reg::Ref(RefReg(index)) }
}
