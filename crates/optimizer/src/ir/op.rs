//! What a node does.

use grimsey_bytecode::CompareOp;
use grimsey_bytecode::descriptor::Kind;
pub use grimsey_compiler::VECTOR_SIZE;
use grimsey_compiler::{
    Access, ClassRef, FieldRef, MemoryOrder, MethodRef, ObjectId, Service, ThreadSlot, Writes, layout,
};

use super::facts::{Facts, MAX_LENGTH};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Int,
    Long,
    Float,
    Double,
    Ref,
    Void,
    /// Within a strip.
    Vector,
    /// A vector of the Vector API, in a register like any other value. If it is short, the rest of that means nothing.
    Packed,
}

impl Ty {
    pub fn of(kind: Kind) -> Ty {
        match kind {
            Kind::Long => Ty::Long,
            Kind::Float => Ty::Float,
            Kind::Double => Ty::Double,
            Kind::Reference => Ty::Ref,
            _ => Ty::Int,
        }
    }

    pub fn of_result(method: MethodRef) -> Ty {
        method.result_kind().map_or(Ty::Void, Ty::of)
    }

    pub fn compared_by(op: CompareOp) -> Ty {
        match op {
            CompareOp::Long => Ty::Long,
            CompareOp::FloatLess | CompareOp::FloatGreater => Ty::Float,
            CompareOp::DoubleLess | CompareOp::DoubleGreater => Ty::Double,
        }
    }

    pub fn integer(is_wide: bool) -> Ty {
        if is_wide { Ty::Long } else { Ty::Int }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Ty::Int | Ty::Long)
    }

    pub fn is_floating(self) -> bool {
        matches!(self, Ty::Float | Ty::Double)
    }

    pub fn is_wide(self) -> bool {
        matches!(self, Ty::Long | Ty::Double)
    }

    pub fn bits(self) -> u32 {
        if self.is_wide() { 64 } else { 32 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Neg,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Rint,
    LeadingZeros,
    TrailingZeros,
    BitCount,
    ReverseBytes,
    ToByte,
    ToShort,
    /// An `int` as a `long` that is not negative.
    Unsigned,
    /// Java's cast to the node's type.
    Convert,
    /// The same bits as the node's type.
    Reinterpret,
}

/// A division stays where it is, after the test of its divisor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Ushr,
    RotateLeft,
    Min,
    Max,
    MultiplyHigh,
}

impl Binary {
    /// Its second operand is an `int`, whatever the first is.
    pub fn is_shift(self) -> bool {
        matches!(self, Binary::Shl | Binary::Shr | Binary::Ushr | Binary::RotateLeft)
    }
}

/// What a type test makes of null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Null {
    Passes,
    Fails,
    Never,
}

/// A question about two values. One about a single value is given it twice.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Test {
    Equal,
    Less,
    /// Only for floating point, where it is not the opposite of `Less`.
    AtMost,
    /// Unsigned.
    Below,
    /// The exact result of a signed `Add`, `Sub` or `Mul` does not fit.
    Overflows(Binary),
    Instance(ClassRef, Null),
    /// This and the next two take an object that is not null.
    Exact(ClassRef),
    /// The vtable entry at the offset is the method.
    Selects(u32, MethodRef),
    /// The array can hold the value. If it is of just the given class, it can.
    Storable(Option<ClassRef>),
    /// What the code assumes of the class hierarchy holds for the object, or given null for all that exist.
    Assumed,
    /// Of two class objects: the first is the second, or a subtype of it.
    Subclass,
    /// Of a class object.
    Initialized,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Location {
    Field(FieldRef),
    /// `Int` stands for `Float` too, and `Long` for `Double`.
    Element(Kind),
}

impl Location {
    pub fn element(kind: Kind) -> Location {
        Location::Element(kind.integral())
    }

    pub fn kind(self) -> Kind {
        match self {
            Location::Field(field) => field.kind(),
            Location::Element(kind) => kind,
        }
    }

    /// A field ignores the index.
    pub fn offset(self, index: i64) -> i64 {
        match self {
            Location::Field(field) => field.offset().into(),
            Location::Element(kind) => layout::ARRAY_DATA as i64 + index * kind.size() as i64,
        }
    }

    pub fn is_liveness(self) -> bool {
        matches!(self, Location::Field(field) if field.is_liveness())
    }

    pub fn overlaps(self, other: Location) -> bool {
        let is_byte = |location| matches!(location, Location::Element(Kind::Byte | Kind::Boolean));
        self == other || (is_byte(self) && is_byte(other))
    }

    /// The orders of an ordinary load and of an ordinary store.
    fn orders(self) -> (MemoryOrder, MemoryOrder) {
        match self {
            Location::Field(field) => field.orders(),
            Location::Element(_) => (MemoryOrder::Plain, MemoryOrder::Plain),
        }
    }
}

/// What a [strip](Op::Strip) does in each of its turns. Each turn has a lane.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum InLanes {
    Splat,
    /// Of a value for the first turn, and a constant that each turn adds.
    Ramp,
    /// Starts as a scalar in each lane, and then has what `Reduce` has been given in that lane before.
    Carried,
    /// These two take an array and the first turn's index. An element may be narrower than its lane.
    Load(Location),
    Store(Location),
    /// The same, for an object or null and an offset.
    RawLoad(Kind),
    RawStore(Kind, Writes),
    /// A conversion to `int` gives the least one for whatever is out of range.
    Unary(Unary),
    /// The count of a shift has the type of what is shifted, and may be all its bits.
    Binary(Binary),
    MultiplyAdd,
    /// Gives a mask: an integer of the operands' size, with all its bits set or none.
    Compare(Test),
    /// Of a mask, and the values for where it is set and where it is not.
    Select,
    /// Of a carried vector and its next value. Gives a scalar, which combines the lanes after the last turn.
    Reduce(Binary),
}

impl InLanes {
    /// Whether its vector is there before the first turn, and lasts through all.
    pub fn is_lasting(self) -> bool {
        matches!(self, InLanes::Splat | InLanes::Carried | InLanes::Ramp)
    }

    /// For a load or a store, the kind of what is in memory.
    pub fn element(self) -> Option<Kind> {
        match self {
            InLanes::Load(location) | InLanes::Store(location) => Some(location.kind()),
            InLanes::RawLoad(kind) | InLanes::RawStore(kind, _) => Some(kind),
            _ => None,
        }
    }
}

/// An operation on [`Ty::Packed`] values. A mask has all bits set in a lane, or none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Packed {
    /// These two take or give an `int` or a `long`, also for the bits of floating-point lanes.
    Splat,
    First,
    /// The bytes from zero up.
    Iota,
    /// So many bytes, at an object or null and an offset.
    Load(u8),
    Store(u8),
    /// The same with a mask as the last argument, for lanes of four or eight bytes. The other lanes are not touched.
    LoadMasked,
    StoreMasked,
    /// From the lowest lanes of this kind. One to `int` gives the least for whatever is out of range.
    Convert(Kind),
    Unsigned(Kind),
    Sqrt,
    /// The count of a shift has the type of what is shifted, but `short`s all take that of the first `long` lane.
    Binary(Binary),
    MultiplyAdd,
    Compare(Test),
    Select,
    /// Of bytes or `int`s, and for each lane the index of its source.
    Permute,
    /// The same for bytes, within each half. The low four bits of an index count.
    Lookup,
    /// Of each `long`.
    SumBytes,
    /// Moves lanes down by so many bytes. What comes from beyond the next sixteen means nothing.
    Down(u8),
    /// Gives an `int` with a bit for each lane of a mask.
    SignBits,
}

/// How a call finds the method that it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Route {
    Direct,
    Vtable(u32),
    Itable,
    /// To the address at this offset in the last argument, where the method itself would jump.
    Stub(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Op {
    /// An `int` or a `float` is sign-extended, and null is zero. This and the next two are in no block.
    Const(i64),
    Object(ObjectId),
    /// Names an object that exists only in frame states.
    Virtual,
    /// With its place among the arguments of a call.
    Parameter(u16),
    Phi,

    Unary(Unary),
    Binary(Binary),
    /// With one rounding.
    MultiplyAdd,
    /// -1, 0 or 1.
    Order(CompareOp),
    /// One if the test gives this answer, or else zero.
    Flag(Test, bool),
    /// The third argument if the test passes, or else the fourth.
    Select(Test),
    Length,
    /// Of two byte arrays, and a few bytes that both have: how many of them are the same from the start on. It may give up to
    /// eight more if all are.
    CommonPrefix,
    ClassOf,
    Thread(ThreadSlot),
    /// Of an object, and for an element an index.
    Load(Location, MemoryOrder),
    /// The value is the last argument.
    Store {
        location: Location,
        order: MemoryOrder,
        marks_card: bool,
    },
    /// Of nothing, or of an array's length. This and `Unlock` have a state if they must not throw.
    New(ClassRef),
    /// `valueOf`, given its field: of a number and the array of shared boxes.
    Box(FieldRef),
    /// A new object of the Vector API, for a [`Ty::Packed`].
    Wrap(ClassRef),
    /// The array of an object of just this class, as a [`Ty::Packed`].
    Unwrap(ClassRef),
    /// With the kind of its lanes.
    Packed(Packed, Kind),
    Lock,
    Unlock,
    /// Of an object or null, an offset, and the values.
    Unsafe {
        access: Access,
        kind: Kind,
        order: MemoryOrder,
    },
    /// A plain `Unsafe` store of a primitive that is known to miss every field: its object is null or a primitive array.
    RawStore(Kind, Writes),
    Fence(MemoryOrder),
    /// Keeps the stores that have built an object with final fields ahead of any store that publishes it. Loads may pass
    /// it, and it goes if the object does. Given null, it is for any object.
    ConstructorFence,
    KeepAlive,
    /// Does the `Vector` nodes that follow it for a number of turns, which is a positive multiple of `lanes`: each node for
    /// that many turns at once, and then the next. Elements are visited downwards if it `descends`. Only the last pass
    /// makes these.
    Strip {
        lanes: u8,
        descends: bool,
    },
    /// With the kind of its lanes.
    Vector(InLanes, Kind),
    /// If it `throws`, an asynchronous exception is thrown here, or with a state in the interpreter.
    Poll {
        throws: bool,
    },
    /// Holds the state for guards that move out of the loop that follows.
    LoopEntry,
    /// Deoptimises unless the test gives this answer.
    Guard(Test, bool),

    Call(MethodRef, Route),
    /// The routine that stands for the method.
    Routine(MethodRef, Writes),
    /// Whether the routine just before it has declined.
    Declined,
    Service(Service),
    /// Takes the pending exception.
    Caught,

    /// These end a block.
    Jump,
    /// To the first successor if the test passes.
    Branch(Test),
    /// With the index of its table. The first successor is the default.
    Switch(u32),
    /// Follows a call or a service, with the index of its handlers, whose blocks follow the first successor.
    Catch(u32),
    Return,
    Deoptimize,
    Unreachable,
}

/// What a node may change that a load could see.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Nothing,
    At(Location),
    PrimitiveArrays,
    /// At a safepoint, another thread may close an arena.
    Liveness,
    Everything,
}

impl Op {
    /// With the order that the location calls for.
    pub fn load(location: Location) -> Op {
        Op::Load(location, location.orders().0)
    }

    /// With the order that the location calls for. The editor leaves the card alone where it can.
    pub fn store(location: Location) -> Op {
        Op::Store { location, order: location.orders().1, marks_card: location.kind() == Kind::Reference }
    }

    /// Whether it only reads, and may be moved or left out.
    pub fn is_plain_load(self) -> bool {
        matches!(
            self,
            Op::Load(_, MemoryOrder::Plain)
                | Op::Unsafe { access: Access::Get, order: MemoryOrder::Plain, .. }
                | Op::Thread(_)
                | Op::Packed(Packed::Load(_) | Packed::LoadMasked, _)
        )
    }

    /// Whether its value depends on its arguments alone.
    pub fn is_pure(self) -> bool {
        use Op::*;
        matches!(self, Unary(_) | Binary(_) | MultiplyAdd | Order(_) | Flag(..) | Select(_) | Length | ClassOf)
            || matches!(self, Unwrap(_) | Packed(..)) && !self.is_packed_access()
    }

    pub fn is_packed_access(self) -> bool {
        matches!(self, Op::Packed(Packed::Load(_) | Packed::LoadMasked | Packed::Store(_) | Packed::StoreMasked, _))
    }

    /// Whether a [`ThreadSlot`] may hold something else after it.
    pub fn may_switch_thread(self) -> bool {
        self.is_call() || matches!(self, Op::Lock | Op::Routine(_, Writes::Anything))
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Op::Const(_) | Op::Object(_))
    }

    /// Whether it runs Java or throws, so that references must be in their slots.
    pub fn is_call(self) -> bool {
        matches!(self, Op::Call(..) | Op::Service(_))
    }

    pub fn is_safepoint(self) -> bool {
        self.is_call() || matches!(self, Op::New(_) | Op::Box(_) | Op::Wrap(_) | Op::Lock | Op::Poll { .. })
    }

    /// Whether the stack can be walked at it, so that its place matters.
    pub fn has_place(self) -> bool {
        self.is_safepoint() || self == Op::Unlock
    }

    /// What holds of its result, whatever its operands are.
    pub fn facts(self, ty: Ty) -> Facts {
        match self {
            Op::Const(bits) if ty.is_integer() => Facts::between(bits, bits),
            Op::Flag(..) => Facts::between(0, 1),
            Op::Order(_) => Facts::between(-1, 1),
            Op::Length | Op::CommonPrefix => Facts::between(0, MAX_LENGTH),
            Op::New(class) | Op::Wrap(class) => Facts::exactly(class),
            Op::Box(field) => Facts::exactly(field.class()),
            Op::Thread(ThreadSlot::Current | ThreadSlot::Carrier) | Op::Caught | Op::Service(_) if ty == Ty::Ref => {
                Facts::any(ty).non_null()
            }
            _ => Facts::any(ty),
        }
    }

    /// A load that acquires counts as changing everything, since no later load may be answered from before it. No pass
    /// moves a store, so an ordered one needs no such care.
    pub fn change(self) -> Change {
        match self {
            _ if self.is_plain_load() => Change::Nothing,
            Op::Load(_, MemoryOrder::Opaque) => Change::Nothing,
            Op::Store { location, .. } | Op::Vector(InLanes::Store(location), _) => Change::At(location),
            Op::Packed(Packed::Store(_) | Packed::StoreMasked, _) => Change::PrimitiveArrays,
            Op::Routine(_, writes) | Op::RawStore(_, writes) | Op::Vector(InLanes::RawStore(_, writes), _) => {
                match writes {
                    Writes::Nothing => Change::Nothing,
                    Writes::PrimitiveArrays => Change::PrimitiveArrays,
                    Writes::Anything => Change::Everything,
                }
            }
            Op::Load(..) | Op::Lock | Op::Unsafe { .. } | Op::Fence(_) => Change::Everything,
            Op::Call(..) | Op::Service(_) => Change::Everything,
            _ if self.is_safepoint() => Change::Liveness,
            _ => Change::Nothing,
        }
    }

    pub fn test(self) -> Option<Test> {
        match self {
            Op::Flag(test, _) | Op::Select(test) | Op::Guard(test, _) | Op::Branch(test) => Some(test),
            _ => None,
        }
    }
}

impl Change {
    pub fn touches(self, location: Location) -> bool {
        match self {
            Change::Nothing => false,
            Change::At(changed) => changed.overlaps(location),
            Change::PrimitiveArrays => matches!(location, Location::Element(kind) if kind != Kind::Reference),
            Change::Liveness => location.is_liveness(),
            Change::Everything => !matches!(location, Location::Field(field) if field.is_trusted_final()),
        }
    }
}
