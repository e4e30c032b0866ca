//! The instruction set.
//!
//! Primitives and references live in separate register banks, so a number is never taken for a pointer. A primitive
//! register has 64 bits: a `long` or `double` takes one, and only the low half of an `int` or `float` counts.
//! An instruction reads all its operands before it writes, and writes nothing if it throws.

use crate::descriptor::Kind;

/// A register of the primitive bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PrimReg(pub u16);

/// A register of the reference bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RefReg(pub u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reg {
    Prim(PrimReg),
    Ref(RefReg),
}

/// An index into [`Body::insns`](crate::Body::insns).
pub type Target = u32;

/// An index into [`Body::symbols`](crate::Body::symbols).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(pub u16);

/// A run of [`Body::operands`](crate::Body::operands).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operands {
    pub start: u32,
    pub len: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    Add,
    Sub,
    /// `b - a`
    ReverseSub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Ushr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    NegInt,
    NegLong,
    NegFloat,
    NegDouble,
    IntToLong,
    IntToFloat,
    IntToDouble,
    IntToByte,
    IntToChar,
    IntToShort,
    LongToInt,
    LongToFloat,
    LongToDouble,
    FloatToInt,
    FloatToLong,
    FloatToDouble,
    DoubleToInt,
    DoubleToLong,
    DoubleToFloat,
}

/// A three-way comparison. `Less` and `Greater` say what a NaN counts as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CompareOp {
    Long,
    FloatLess,
    FloatGreater,
    DoubleLess,
    DoubleGreater,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

/// An instruction.
///
/// The array instructions may say `Int` for a `float[]`, `Long` for a `double[]`, and `Byte` for a `boolean[]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Insn {
    Const { dst: PrimReg, bits: i64 },
    Null { dst: RefReg },
    /// Loads a string, class, method type, method handle or dynamic constant.
    LoadConstant { dst: Reg, constant: SymbolId },
    Move { dst: PrimReg, src: PrimReg },
    MoveRef { dst: RefReg, src: RefReg },

    Int { op: IntOp, dst: PrimReg, a: PrimReg, b: PrimReg },
    IntImm { op: IntOp, dst: PrimReg, a: PrimReg, b: i32 },
    /// The count of a shift is an `int`.
    Long { op: IntOp, dst: PrimReg, a: PrimReg, b: PrimReg },
    LongImm { op: IntOp, dst: PrimReg, a: PrimReg, b: i32 },
    Float { op: FloatOp, dst: PrimReg, a: PrimReg, b: PrimReg },
    Double { op: FloatOp, dst: PrimReg, a: PrimReg, b: PrimReg },
    Unary { op: UnaryOp, dst: PrimReg, src: PrimReg },
    Compare { op: CompareOp, dst: PrimReg, a: PrimReg, b: PrimReg },

    Goto { target: Target },
    If { condition: Condition, a: PrimReg, b: PrimReg, target: Target },
    IfImm { condition: Condition, a: PrimReg, b: i32, target: Target },
    IfSame { same: bool, a: RefReg, b: RefReg, target: Target },
    IfNull { null: bool, a: RefReg, target: Target },
    /// `table` indexes [`Body::switches`](crate::Body::switches).
    Switch { value: PrimReg, table: u32 },
    Return { value: Option<Reg> },
    Throw { exception: RefReg },

    GetField { kind: Kind, dst: Reg, object: RefReg, field: SymbolId },
    PutField { kind: Kind, src: Reg, object: RefReg, field: SymbolId },
    GetStatic { kind: Kind, dst: Reg, field: SymbolId },
    PutStatic { kind: Kind, src: Reg, field: SymbolId },
    ArrayGet { kind: Kind, dst: Reg, array: RefReg, index: PrimReg },
    ArrayPut { kind: Kind, src: Reg, array: RefReg, index: PrimReg },
    ArrayLength { dst: PrimReg, array: RefReg },
    /// `data` indexes [`Body::array_data`](crate::Body::array_data).
    FillArray { array: RefReg, data: u32 },

    New { dst: RefReg, class: SymbolId },
    /// `class` is the class of the array, not of its elements.
    NewArray { dst: RefReg, length: PrimReg, class: SymbolId },
    NewMultiArray { dst: RefReg, lengths: Operands, class: SymbolId },
    CheckCast { object: RefReg, class: SymbolId },
    InstanceOf { dst: PrimReg, object: RefReg, class: SymbolId },
    MonitorEnter { object: RefReg },
    MonitorExit { object: RefReg },

    /// Calls a [`Symbol::Method`](crate::Symbol::Method) or a [`Symbol::CallSite`](crate::Symbol::CallSite).
    /// The receiver is the first argument. `dst` is `None` if there is no result or nothing takes it.
    Invoke { dst: Option<Reg>, callee: SymbolId, arguments: Operands },

    /// Does nothing. In [stepwise](crate::ClassSource::lower_stepwise) code, an instruction of the file begins here.
    Boundary,
}
