//! Arguments and results.

use grimsey_bytecode::descriptor::Kind;

use crate::{Class, Global, Handle, Obj, Thread};

/// A Java value. `void` is `Prim(0)`.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    /// The bits, as a register holds them: types narrower than `int` are extended to 32 bits.
    Prim(u64),
    Ref(Handle),
}

impl Value {
    /// Bits that hold a reference are stale after the next safepoint.
    #[inline]
    pub fn bits(self) -> u64 {
        match self {
            Value::Prim(bits) => bits,
            Value::Ref(handle) => handle.to_ref().0.into(),
        }
    }

    #[inline]
    pub(crate) fn of_bits(t: &Thread, kind: Option<Kind>, bits: u64) -> Value {
        match kind {
            None => Value::Prim(0),
            Some(Kind::Reference) => Value::Ref(t.handle_of_bits(bits)),
            Some(_) => Value::Prim(bits),
        }
    }

    /// Reads a field or an element.
    pub fn load(t: &Thread, object: Obj, kind: Kind, offset: usize) -> Value {
        Value::of_bits(t, Some(kind), object.get_bits(kind, offset))
    }

    /// The handle, or null for a primitive.
    #[inline]
    pub fn handle(self) -> Handle {
        match self {
            Value::Ref(handle) => handle,
            Value::Prim(_) => Handle::NULL,
        }
    }

    pub fn int(self) -> i32 {
        self.bits() as i32
    }

    pub fn long(self) -> i64 {
        self.bits() as i64
    }
}

macro_rules! conversions {
    ($($from:ty: $name:pat => $value:expr;)*) => {$(
        impl From<$from> for Value {
            #[inline]
            fn from($name: $from) -> Value {
                $value
            }
        }
    )*};
}

conversions! {
    (): () => Value::Prim(0);
    bool: value => Value::Prim(value.into());
    i8: value => Value::Prim(value as u64);
    u16: value => Value::Prim(value.into());
    i16: value => Value::Prim(value as u64);
    i32: value => Value::Prim(value as u64);
    i64: value => Value::Prim(value as u64);
    f32: value => Value::Prim(value.to_bits().into());
    f64: value => Value::Prim(value.to_bits());
    Handle: handle => Value::Ref(handle);
    Global: global => Value::Ref(global.handle());
    &'static Class: class => Value::Ref(class.handle());
    Option<&'static Class>: class => Value::Ref(class.map_or(Handle::NULL, Class::handle));
}
