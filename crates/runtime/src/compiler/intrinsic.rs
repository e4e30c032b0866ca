//! Calls that a compiler may replace with a few instructions. None of those can throw or collect.

use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{Insn, MemoryOrder, Reg, access};

use crate::compiler::special;
use crate::link::Link;
use crate::{Method, SpecialMethod};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// Does nothing.
    Empty,
    /// `Object`'s constructor, which has to be called only if the receiver's class has a finalizer.
    Construct,
    /// Returns a field of its receiver.
    Getter {
        kind: Kind,
        offset: u32,
        order: MemoryOrder,
    },
    /// Returns the bits of its argument.
    Identity,
    GetClass,
    /// Returns an object that the thread holds.
    Thread(ThreadSlot),
    Sqrt,
    /// These say whether they work on `long`s or on `int`s.
    Min {
        wide: bool,
    },
    Max {
        wide: bool,
    },
    RotateLeft {
        wide: bool,
    },
    RotateRight {
        wide: bool,
    },
    LeadingZeros {
        wide: bool,
    },
    TrailingZeros {
        wide: bool,
    },
    MultiplyHigh,
    /// A method of `Unsafe` that takes an object, or null, and an offset.
    Unsafe {
        access: Access,
        kind: Kind,
        order: MemoryOrder,
    },
    Fence(MemoryOrder),
}

/// Any call may change these, and so may a lock: a virtual thread can go on on another carrier from there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ThreadSlot {
    /// The `java.lang.Thread` that runs, which may be a virtual one.
    Current,
    /// The platform thread.
    Carrier,
    /// The cache of scoped values, or null.
    ScopedValues,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Get,
    Put,
    CompareAndSet,
    /// The same, but gives what was there. Only for `int`, `long` and references.
    CompareAndExchange,
    /// These two give what was there, and are for the same kinds; the first not for references.
    GetAndAdd,
    GetAndSet,
}

impl Intrinsic {
    pub(crate) fn of(method: &Method) -> Option<Intrinsic> {
        SpecialMethod::of(method).intrinsic.or_else(|| Intrinsic::of_trivial(method))
    }

    fn of_trivial(method: &Method) -> Option<Intrinsic> {
        if method.flags & access::SYNCHRONIZED != 0 || crate::redefine::is_allowed() {
            return None;
        }
        let lowered = method.lowered()?;
        let is_receiver = |reg: Reg| !method.is_static() && lowered.body.parameters.first() == Some(&reg);
        match lowered.body.insns[..] {
            [Insn::Return { value: None }] => Some(Intrinsic::Empty),
            [Insn::GetField { kind, dst, object, field }, Insn::Return { value }]
                if value == Some(dst) && is_receiver(Reg::Ref(object)) =>
            {
                let Link::Field(field) = lowered.links.get(field)? else { return None };
                Some(Intrinsic::Getter { kind, offset: field.offset, order: special::orders(field).0 })
            }
            _ => None,
        }
    }
}
