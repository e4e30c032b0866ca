//! The values that cross the embedding API.

use std::fmt;

/// An argument or a result.
///
/// An argument becomes whatever type its parameter has, if it fits. Text given for another type than `String` is read as
/// the command line reads it: `12`, `0xff`, `true`, hex digits for a `byte[]`, the name of an enum constant, JSON for an array.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// The result of a `void` method.
    Void,
    /// `null`.
    Null,
    /// A `boolean`, boxed or not.
    Bool(bool),
    /// A `byte`, `short`, `int` or `long`, boxed or not.
    Int(i64),
    /// A `float` or `double`, boxed or not.
    Float(f64),
    /// A `String`, `char` or `char[]`.
    String(String),
    /// The same with an unpaired surrogate, as obfuscated strings often have.
    Utf16(Vec<u16>),
    /// A `byte[]`.
    Bytes(Vec<u8>),
    /// Any other array. As an argument, also a list or a set, or else the arguments for a constructor of the type wanted.
    Array(Vec<Value>),
    /// An argument that the VM works out.
    Expression(Box<Expression>),
    /// Any other result. To pass it back, [`keep`](crate::Method::keep) it.
    #[non_exhaustive]
    Object {
        /// Such as `java.util.ArrayList`.
        class: String,
        /// What its `toString` gives.
        text: String,
    },
}

/// How the VM gets an argument or a receiver.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Expression {
    /// The result that was [kept](crate::Method::keep) under this name.
    Ref(String),
    /// An object whose constructor has not run, of the class with this name or else of the type wanted.
    Blank(Option<String>),
    /// A field's value.
    Field {
        /// Such as `pkg.Cls.name`.
        name: String,
        /// For an instance field.
        receiver: Option<Value>,
    },
    /// The result of another call.
    Call {
        /// As for [`Vm::method`](crate::Vm::method).
        method: String,
        /// For an instance method.
        receiver: Option<Value>,
        /// They may be expressions too.
        arguments: Vec<Value>,
    },
}

impl Value {
    pub(super) fn expression(&self) -> Option<&Expression> {
        if let Value::Expression(expression) = self { Some(expression) } else { None }
    }

    pub(crate) fn from_units(units: Vec<u16>) -> Value {
        String::from_utf16(&units).map_or(Value::Utf16(units), Value::String)
    }

    pub(super) fn units(&self) -> Option<Vec<u16>> {
        match self {
            Value::String(text) => Some(text.encode_utf16().collect()),
            Value::Utf16(units) => Some(units.clone()),
            _ => None,
        }
    }
}

/// Text as it is, bytes in hex, and an array as JSON.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Void => Ok(()),
            Value::Null => out.write_str("null"),
            Value::Bool(truth) => write!(out, "{truth}"),
            Value::Int(number) => write!(out, "{number}"),
            Value::Float(number) if number.is_infinite() => {
                out.write_str(if *number < 0.0 { "-Infinity" } else { "Infinity" })
            }
            Value::Float(number) => write!(out, "{number:?}"),
            Value::String(text) | Value::Object { text, .. } => out.write_str(text),
            Value::Utf16(units) => out.write_str(&String::from_utf16_lossy(units)),
            Value::Bytes(bytes) => {
                for byte in bytes {
                    write!(out, "{byte:02x}")?;
                }
                Ok(())
            }
            Value::Array(_) | Value::Expression(_) => out.write_str(&self.to_json()),
        }
    }
}

macro_rules! conversions {
    ($($from:ty => $variant:ident,)*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Value {
                Value::$variant(value.into())
            }
        }
    )*};
}

conversions! {
    bool => Bool,
    i32 => Int,
    i64 => Int,
    f64 => Float,
    &str => String,
    String => String,
    &[u8] => Bytes,
    Vec<u8> => Bytes,
    Vec<Value> => Array,
    Expression => Expression,
}
