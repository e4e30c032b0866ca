//! What is known of a value.

use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::ClassRef;

use super::Ty;

/// The runtime refuses longer arrays.
pub(super) const MAX_LENGTH: i64 = i32::MAX as i64 - 2;

#[derive(Clone, Copy, PartialEq)]
pub struct Facts {
    /// A reference is null or an instance of this.
    pub class: Option<ClassRef>,
    pub is_exact: bool,
    pub is_non_null: bool,
    /// The bounds of an integer.
    pub low: i64,
    pub high: i64,
}

impl Facts {
    pub fn any(ty: Ty) -> Facts {
        let (low, high) = if ty == Ty::Int { (i32::MIN.into(), i32::MAX.into()) } else { (i64::MIN, i64::MAX) };
        Facts::between(low, high)
    }

    pub fn between(low: i64, high: i64) -> Facts {
        Facts { class: None, is_exact: false, is_non_null: false, low, high }
    }

    /// Nothing is known of a result that may have wrapped round.
    pub fn within(ty: Ty, low: i128, high: i128) -> Facts {
        let any = Facts::any(ty);
        if low >= any.low.into() && high <= any.high.into() { Facts::between(low as i64, high as i64) } else { any }
    }

    /// Of what a load gives.
    pub fn of_kind(kind: Kind) -> Facts {
        match kind {
            Kind::Boolean => Facts::between(0, 0xff),
            Kind::Byte => Facts::between(i8::MIN.into(), i8::MAX.into()),
            Kind::Char => Facts::between(0, 0xffff),
            Kind::Short => Facts::between(i16::MIN.into(), i16::MAX.into()),
            _ => Facts::any(Ty::of(kind)),
        }
    }

    pub fn instance(class: Option<ClassRef>) -> Facts {
        Facts { class, is_exact: class.is_some_and(ClassRef::is_leaf), ..Facts::any(Ty::Ref) }
    }

    pub fn exactly(class: ClassRef) -> Facts {
        Facts { is_exact: true, ..Facts::instance(Some(class)).non_null() }
    }

    pub fn non_null(self) -> Facts {
        Facts { is_non_null: true, ..self }
    }

    pub fn exact_class(self) -> Option<ClassRef> {
        if self.is_exact { self.class } else { None }
    }

    pub fn is_subtype_of(self, class: ClassRef) -> bool {
        self.class.is_some_and(|own| own.is_subtype_of(class))
            || (class.superclass().is_none() && !class.is_primitive())
    }

    /// Whether no object fits these facts and is an instance of `class`.
    pub fn excludes(self, class: ClassRef) -> bool {
        let Some(own) = self.class.filter(|own| !own.is_subtype_of(class)) else { return false };
        let has_interface = own.innermost().is_interface() || class.innermost().is_interface();
        self.is_exact || (!class.is_subtype_of(own) && (class.is_leaf() || !has_interface))
    }

    /// What holds of a value that fits either.
    pub fn union(self, other: Facts) -> Facts {
        let class = self.class.zip(other.class).and_then(|(a, b)| a.ancestry().find(|&above| b.is_subtype_of(above)));
        Facts {
            class,
            is_exact: self.is_exact && other.is_exact && self.class == other.class,
            is_non_null: self.is_non_null && other.is_non_null,
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    pub fn constant(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }
}
