//! Writing native methods as Rust expressions with typed parameters.

use std::sync::OnceLock;

use grimsey_runtime::{Arguments, Handle, Implementation, Method, Result, Thread, Value, errors};

/// A type that a native method's parameter can have.
pub trait Argument {
    fn take(t: &Thread, arguments: Arguments, index: usize) -> Self;
}

impl Argument for Handle {
    #[inline]
    fn take(t: &Thread, arguments: Arguments, index: usize) -> Handle {
        arguments.handle(t, index)
    }
}

macro_rules! primitive_arguments {
    ($($name:ty: $bits:ident => $value:expr;)*) => {$(
        impl Argument for $name {
            #[inline]
            fn take(t: &Thread, arguments: Arguments, index: usize) -> $name {
                let $bits = arguments.bits(t, index);
                $value
            }
        }
    )*};
}

primitive_arguments! {
    bool: bits => bits as u8 != 0;
    i32: bits => bits as i32;
    i64: bits => bits as i64;
    f32: bits => f32::from_bits(bits as u32);
    f64: bits => f64::from_bits(bits);
}

/// `native!(|t, this: Handle, count: i32| ...)` is an `Implementation`. The parameters are the method's, with the
/// receiver if it has one, and trailing ones may be left out. The body gives anything that converts to a `Value`, and
/// may use `?`.
#[macro_export]
macro_rules! native {
    (|$t:tt $(, $name:tt: $type:ty)*| $body:expr) => {
        grimsey_runtime::Implementation::Native(Box::new(move |_thread, _, _arguments| {
            let mut _indices = 0..;
            $(let $name = <$type as $crate::bind::Argument>::take(_thread, _arguments, _indices.next().unwrap_or(0));)*
            let $t = _thread;
            let result = $body;
            Ok(result.into())
        }))
    };
}

/// Rust code that gets the method's own bytecode, to call or not, and all its arguments.
pub fn around(
    work: impl Fn(&mut Thread, &'static Method, &[Value]) -> Result<Value> + Send + Sync + 'static,
) -> Implementation {
    let bytecode = OnceLock::new();
    Implementation::Native(Box::new(move |t, method, arguments| {
        let arguments = arguments.all(t, method);
        let original = bytecode.get().copied().map_or_else(|| method.original(t), Ok)?;
        work(t, bytecode.get_or_init(|| original), &arguments)
    }))
}

pub fn nothing() -> Implementation {
    Implementation::Native(Box::new(|_, _, _| Ok(().into())))
}

/// Throws an exception that names the method.
pub fn unsupported() -> Implementation {
    Implementation::Native(Box::new(|t, method, _| {
        Err(t.throw(errors::UNSUPPORTED_OPERATION, format!("grimsey does not implement {}", method.describe())))
    }))
}
