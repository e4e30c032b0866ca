//! Sorts the opcodes into the few shapes that lowering tells apart.

use grimsey_dex::Opcode;

use crate::descriptor::Kind;
use crate::dex::signatures::Signature;
use crate::{CompareOp, Condition, FloatOp, IntOp, InvokeKind, UnaryOp};
use Category::{Narrow, Reference, Wide};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// Up to 32 bits.
    Narrow,
    /// A `long` or `double`, in a pair of registers.
    Wide,
    Reference,
}

impl Category {
    pub const fn of(kind: Kind) -> Self {
        match kind {
            Kind::Reference => Reference,
            Kind::Long | Kind::Double => Wide,
            _ => Narrow,
        }
    }

    /// From the first letter of a descriptor; `None` for `void`.
    pub fn of_letter(letter: u8) -> Option<Self> {
        Kind::of(&[letter]).map(Self::of)
    }

    pub fn of_arguments(has_receiver: bool, signature: &Signature) -> impl Iterator<Item = Self> + Clone {
        let parameters = signature.parameters().iter().filter_map(|&letter| Self::of_letter(letter));
        has_receiver.then_some(Reference).into_iter().chain(parameters)
    }

    /// In DEX registers.
    pub fn width(self) -> u32 {
        if self == Wide { 2 } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Get,
    Put,
}

/// Where a field or array instruction's `Kind` is `Int` or `Long`, it also serves `float` or `double`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Nop,
    Move(Category),
    MoveResult(Category),
    MoveException,
    Return(Option<Category>),
    Const(Category),
    /// A string, class, method handle or method type.
    ConstObject,
    MonitorEnter,
    MonitorExit,
    CheckCast,
    InstanceOf,
    ArrayLength,
    NewInstance,
    NewArray,
    FilledNewArray,
    FillArrayData,
    Throw,
    Goto,
    Switch,
    /// With the category of the operands.
    Compare(CompareOp, Category),
    If(Condition),
    IfZero(Condition),
    Array(Access, Kind),
    Field(Access, Kind),
    Static(Access, Kind),
    Invoke(InvokeKind),
    InvokePolymorphic,
    InvokeCustom,
    /// With the categories of the operand and the result.
    Unary(UnaryOp, Category, Category),
    Not(Category),
    Integer(IntOp, Category),
    IntegerLiteral(IntOp),
    Floating(FloatOp, Category),
}

impl Shape {
    pub fn of(opcode: Opcode) -> Self {
        static SHAPES: [Shape; 256] = {
            let (mut shapes, mut at) = ([Shape::Nop; 256], 0);
            while at < Opcode::ALL.len() {
                shapes[Opcode::ALL[at] as usize] = classify(Opcode::ALL[at]);
                at += 1;
            }
            shapes
        };
        SHAPES[opcode as usize]
    }

    /// What the instruction writes to its first register.
    pub fn writes(self) -> Option<Category> {
        use Shape::*;
        match self {
            Move(category) | MoveResult(category) | Const(category) | Unary(_, _, category) => Some(category),
            Not(category) | Integer(_, category) | Floating(_, category) => Some(category),
            MoveException | ConstObject | NewInstance | NewArray => Some(Reference),
            InstanceOf | ArrayLength | Compare(..) | IntegerLiteral(_) => Some(Narrow),
            Array(Access::Get, kind) | Field(Access::Get, kind) | Static(Access::Get, kind) => Some(Category::of(kind)),
            _ => None,
        }
    }

    /// Whether a `move-result` may follow.
    pub fn has_result(self) -> bool {
        matches!(self, Shape::Invoke(_) | Shape::InvokePolymorphic | Shape::InvokeCustom | Shape::FilledNewArray)
    }
}

const fn classify(opcode: Opcode) -> Shape {
    use Opcode::*;
    match opcode {
        Nop => Shape::Nop,
        Move | MoveFrom16 | Move16 => Shape::Move(Narrow),
        MoveWide | MoveWideFrom16 | MoveWide16 => Shape::Move(Wide),
        MoveObject | MoveObjectFrom16 | MoveObject16 => Shape::Move(Reference),
        MoveResult => Shape::MoveResult(Narrow),
        MoveResultWide => Shape::MoveResult(Wide),
        MoveResultObject => Shape::MoveResult(Reference),
        MoveException => Shape::MoveException,
        ReturnVoid => Shape::Return(None),
        Return => Shape::Return(Some(Narrow)),
        ReturnWide => Shape::Return(Some(Wide)),
        ReturnObject => Shape::Return(Some(Reference)),
        Const4 | Const16 | Const | ConstHigh16 => Shape::Const(Narrow),
        ConstWide16 | ConstWide32 | ConstWide | ConstWideHigh16 => Shape::Const(Wide),
        ConstString | ConstStringJumbo | ConstClass | ConstMethodHandle | ConstMethodType => Shape::ConstObject,
        MonitorEnter => Shape::MonitorEnter,
        MonitorExit => Shape::MonitorExit,
        CheckCast => Shape::CheckCast,
        InstanceOf => Shape::InstanceOf,
        ArrayLength => Shape::ArrayLength,
        NewInstance => Shape::NewInstance,
        NewArray => Shape::NewArray,
        FilledNewArray | FilledNewArrayRange => Shape::FilledNewArray,
        FillArrayData => Shape::FillArrayData,
        Throw => Shape::Throw,
        Goto | Goto16 | Goto32 => Shape::Goto,
        PackedSwitch | SparseSwitch => Shape::Switch,
        CmplFloat => Shape::Compare(CompareOp::FloatLess, Narrow),
        CmpgFloat => Shape::Compare(CompareOp::FloatGreater, Narrow),
        CmplDouble => Shape::Compare(CompareOp::DoubleLess, Wide),
        CmpgDouble => Shape::Compare(CompareOp::DoubleGreater, Wide),
        CmpLong => Shape::Compare(CompareOp::Long, Wide),
        InvokeVirtual | InvokeVirtualRange => Shape::Invoke(InvokeKind::Virtual),
        InvokeSuper | InvokeSuperRange => Shape::Invoke(InvokeKind::Super),
        InvokeDirect | InvokeDirectRange => Shape::Invoke(InvokeKind::Direct),
        InvokeStatic | InvokeStaticRange => Shape::Invoke(InvokeKind::Static),
        InvokeInterface | InvokeInterfaceRange => Shape::Invoke(InvokeKind::Interface),
        InvokePolymorphic | InvokePolymorphicRange => Shape::InvokePolymorphic,
        InvokeCustom | InvokeCustomRange => Shape::InvokeCustom,
        NegInt => Shape::Unary(UnaryOp::NegInt, Narrow, Narrow),
        NotInt => Shape::Not(Narrow),
        NegLong => Shape::Unary(UnaryOp::NegLong, Wide, Wide),
        NotLong => Shape::Not(Wide),
        NegFloat => Shape::Unary(UnaryOp::NegFloat, Narrow, Narrow),
        NegDouble => Shape::Unary(UnaryOp::NegDouble, Wide, Wide),
        IntToLong => Shape::Unary(UnaryOp::IntToLong, Narrow, Wide),
        IntToFloat => Shape::Unary(UnaryOp::IntToFloat, Narrow, Narrow),
        IntToDouble => Shape::Unary(UnaryOp::IntToDouble, Narrow, Wide),
        LongToInt => Shape::Unary(UnaryOp::LongToInt, Wide, Narrow),
        LongToFloat => Shape::Unary(UnaryOp::LongToFloat, Wide, Narrow),
        LongToDouble => Shape::Unary(UnaryOp::LongToDouble, Wide, Wide),
        FloatToInt => Shape::Unary(UnaryOp::FloatToInt, Narrow, Narrow),
        FloatToLong => Shape::Unary(UnaryOp::FloatToLong, Narrow, Wide),
        FloatToDouble => Shape::Unary(UnaryOp::FloatToDouble, Narrow, Wide),
        DoubleToInt => Shape::Unary(UnaryOp::DoubleToInt, Wide, Narrow),
        DoubleToLong => Shape::Unary(UnaryOp::DoubleToLong, Wide, Wide),
        DoubleToFloat => Shape::Unary(UnaryOp::DoubleToFloat, Wide, Narrow),
        IntToByte => Shape::Unary(UnaryOp::IntToByte, Narrow, Narrow),
        IntToChar => Shape::Unary(UnaryOp::IntToChar, Narrow, Narrow),
        IntToShort => Shape::Unary(UnaryOp::IntToShort, Narrow, Narrow),
        _ => classify_in_run(opcode),
    }
}

/// The other opcodes come in runs that repeat one order of conditions, kinds or operations.
const fn classify_in_run(opcode: Opcode) -> Shape {
    use IntOp::*;
    const CONDITIONS: [Condition; 6] =
        [Condition::Eq, Condition::Ne, Condition::Lt, Condition::Ge, Condition::Gt, Condition::Le];
    const KINDS: [Kind; 7] =
        [Kind::Int, Kind::Long, Kind::Reference, Kind::Boolean, Kind::Byte, Kind::Char, Kind::Short];
    const ACCESSES: [Access; 2] = [Access::Get, Access::Put];
    const WIDTHS: [Category; 2] = [Narrow, Wide];
    const INTEGER: [IntOp; 11] = [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Ushr];
    const LITERAL: [IntOp; 11] = [Add, ReverseSub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Ushr];
    const FLOATING: [FloatOp; 5] = [FloatOp::Add, FloatOp::Sub, FloatOp::Mul, FloatOp::Div, FloatOp::Rem];

    const fn position(opcode: Opcode, first: Opcode, last: Opcode) -> Option<usize> {
        if opcode as u8 <= last as u8 { (opcode as usize).checked_sub(first as usize) } else { None }
    }

    if let Some(at) = position(opcode, Opcode::IfEq, Opcode::IfLe) {
        Shape::If(CONDITIONS[at])
    } else if let Some(at) = position(opcode, Opcode::IfEqz, Opcode::IfLez) {
        Shape::IfZero(CONDITIONS[at])
    } else if let Some(at) = position(opcode, Opcode::Aget, Opcode::AputShort) {
        Shape::Array(ACCESSES[at / 7], KINDS[at % 7])
    } else if let Some(at) = position(opcode, Opcode::Iget, Opcode::IputShort) {
        Shape::Field(ACCESSES[at / 7], KINDS[at % 7])
    } else if let Some(at) = position(opcode, Opcode::Sget, Opcode::SputShort) {
        Shape::Static(ACCESSES[at / 7], KINDS[at % 7])
    } else if let Some(at) = position(opcode, Opcode::AddInt, Opcode::RemDouble2Addr) {
        // The two-address forms repeat the 32 three-address ones.
        match at % 32 {
            at @ ..22 => Shape::Integer(INTEGER[at % 11], WIDTHS[at / 11]),
            at => Shape::Floating(FLOATING[(at - 22) % 5], WIDTHS[(at - 22) / 5]),
        }
    } else if let Some(at) = position(opcode, Opcode::AddIntLit16, Opcode::XorIntLit16) {
        Shape::IntegerLiteral(LITERAL[at])
    } else if let Some(at) = position(opcode, Opcode::AddIntLit8, Opcode::UshrIntLit8) {
        Shape::IntegerLiteral(LITERAL[at])
    } else {
        panic!("an opcode has no shape")
    }
}
