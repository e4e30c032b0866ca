//! Native methods as Rust functions, whose types say what the method takes and returns.

use std::sync::OnceLock;

use grimsey_runtime::{Arguments, Class, Handle, Implementation, Method, Result, Thread, Value, errors, text};

use super::signature::{ANY_REFERENCE, Signature};

/// A type that a native method's parameter can have.
pub trait Parameter: Sized {
    /// As a [`Signature`] spells it.
    const TYPE: &'static str;

    fn take(t: &mut Thread, arguments: Arguments, index: usize) -> Result<Self>;
}

/// A type that a native method can return.
pub trait Outcome {
    /// As a [`Signature`] spells it.
    const TYPE: &'static str;

    fn into_result(self) -> Result<Value>;
}

/// A reference that the function does not look at. It costs no handle.
#[derive(Clone, Copy)]
pub struct Unused;

macro_rules! parameters {
    ($($name:ty, $type:expr, |$t:pat_param, $arguments:pat_param, $index:pat_param| $value:expr;)*) => {$(
        impl Parameter for $name {
            const TYPE: &'static str = $type;

            #[inline]
            fn take($t: &mut Thread, $arguments: Arguments, $index: usize) -> Result<$name> {
                Ok($value)
            }
        }
    )*};
}

parameters! {
    bool, "Z", |t, arguments, index| arguments.bits(t, index) as u8 != 0;
    i8, "B", |t, arguments, index| arguments.bits(t, index) as i8;
    u16, "C", |t, arguments, index| arguments.bits(t, index) as u16;
    i16, "S", |t, arguments, index| arguments.bits(t, index) as i16;
    i32, "I", |t, arguments, index| arguments.bits(t, index) as i32;
    i64, "J", |t, arguments, index| arguments.bits(t, index) as i64;
    f32, "F", |t, arguments, index| f32::from_bits(arguments.bits(t, index) as u32);
    f64, "D", |t, arguments, index| f64::from_bits(arguments.bits(t, index));
    Handle, ANY_REFERENCE, |t, arguments, index| arguments.handle(t, index);
    Unused, ANY_REFERENCE, |_, _, _| Unused;
    // Null throws. The handle keeps the class loaded until the method returns.
    &'static Class, "Ljava/lang/Class;", |t, arguments, index| arguments.handle(t, index).as_class(t)?;
}

macro_rules! outcomes {
    ($($name:ty = $type:expr),*) => {$(
        impl Outcome for $name {
            const TYPE: &'static str = $type;

            #[inline]
            fn into_result(self) -> Result<Value> {
                Ok(self.into())
            }
        }
    )*};
}

outcomes!(() = "V", bool = "Z", i8 = "B", u16 = "C", i16 = "S", i32 = "I", i64 = "J", f32 = "F", f64 = "D");
outcomes!(Handle = ANY_REFERENCE, &'static Class = ANY_REFERENCE, Option<&'static Class> = ANY_REFERENCE);

impl<T: Outcome> Outcome for Result<T> {
    const TYPE: &'static str = T::TYPE;

    #[inline]
    fn into_result(self) -> Result<Value> {
        self?.into_result()
    }
}

/// A function that takes the receiver, if there is one, and every parameter; and before them the thread, if it needs
/// it. `P` only tells the implementations apart.
pub trait Function<P>: Copy + Send + Sync + 'static {
    const SIGNATURE: Signature;

    fn call(self, t: &mut Thread, arguments: Arguments) -> Result<Value>;
}

/// In the `P` of a [`Function`] that takes the thread.
pub struct WithThread;

macro_rules! function {
    ($marker:ty, |$t:ident| ($($thread:ident: $thread_type:ty)?), $($parameter:ident $index:literal)*) => {
        impl<F, R: Outcome, $($parameter: Parameter),*> Function<($marker, $($parameter),*)> for F
        where
            F: Fn($($thread_type,)? $($parameter),*) -> R + Copy + Send + Sync + 'static,
        {
            const SIGNATURE: Signature = Signature { parameters: &[$($parameter::TYPE),*], result: R::TYPE };

            #[inline]
            #[allow(non_snake_case, reason = "each argument has the name of its type")]
            fn call(self, $t: &mut Thread, _arguments: Arguments) -> Result<Value> {
                $(let $parameter = $parameter::take($t, _arguments, $index)?;)*
                self($($thread,)? $($parameter),*).into_result()
            }
        }
    };
}

macro_rules! functions {
    ([$($earlier:tt)*] $($next:ident $index:literal $($rest:tt)*)?) => {
        function!((), |_t| (), $($earlier)*);
        function!(WithThread, |t| (t: &mut Thread), $($earlier)*);
        functions!(@next [$($earlier)*] $($next $index $($rest)*)?);
    };
    (@next [$($earlier:tt)*]) => {};
    (@next [$($earlier:tt)*] $next:ident $index:literal $($rest:tt)*) => {
        functions!([$($earlier)* $next $index] $($rest)*);
    };
}

functions!([] P0 0 P1 1 P2 2 P3 3 P4 4 P5 5 P6 6 P7 7 P8 8 P9 9);

/// For a method that no table has, so that nothing checks the function's types. It may leave out the last parameters.
pub fn implementation<P>(function: impl Function<P>) -> Implementation {
    Implementation::Native(Box::new(move |t, _, arguments| function.call(t, arguments)))
}

/// The one value of the type of a function item, so that a plain pointer can stand for code that is generic over it.
///
/// # Safety
/// The caller has been given a value of `F`.
#[inline(always)]
pub(crate) unsafe fn function_of_type<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0, "a function in a table captures nothing") };
    // SAFETY: the type has no bytes, and a value of it may be copied.
    unsafe { std::mem::zeroed() }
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

/// Throws an exception that names the method.
pub fn unsupported() -> Implementation {
    Implementation::Native(Box::new(|t, method, _| {
        Err(t.throw(errors::UNSUPPORTED_OPERATION, format!("grimsey does not implement {}", method.describe())))
    }))
}

/// A signature-polymorphic method's own code, which only reflection can reach.
pub(super) fn reflective_call_refusal() -> Implementation {
    Implementation::Native(Box::new(|t, method, _| {
        let class = method.class.java_name();
        let (class, name) = (class.rsplit('.').next().unwrap_or(&class), text::display(method.name));
        Err(t.throw(errors::UNSUPPORTED_OPERATION, format!("{class}.{name} cannot be invoked reflectively")))
    }))
}
