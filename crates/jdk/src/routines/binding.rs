//! Making a routine of a Rust function with typed parameters.

use grimsey_heap::Ref;
use grimsey_runtime::compiler::abi::REGISTER_ARGUMENTS;
use grimsey_runtime::compiler::{Outcome, Routine, Writes};
use grimsey_runtime::{Class, Obj, Thread, ThreadState};

use crate::bind::signature::{ANY_PRIMITIVE, ANY_REFERENCE};
use crate::bind::{Row, function_of_type};

/// An object that stays where it is until the routine returns. No routine keeps one longer.
pub type Object = Obj<'static>;

#[inline]
pub fn class_object(t: &Thread, class: &'static Class) -> Object {
    // SAFETY: it is an object, and nothing collects during a routine.
    unsafe { Obj::from_ref(class.object(t).to_ref()).unwrap_unchecked() }
}

/// The receiver, which the caller has checked.
#[derive(Clone, Copy)]
pub struct This(pub Object);

/// The arguments of a call, from the next one on.
pub struct Words {
    state: &'static ThreadState,
    registers: [u64; REGISTER_ARGUMENTS],
    position: usize,
}

impl Words {
    #[inline(always)]
    fn thread(&self) -> Thread {
        // SAFETY: compiled code passes its own thread's state, and Rust frames further out wait for it to return.
        unsafe { Thread::from_state(self.state) }
    }

    #[inline(always)]
    fn next(&mut self) -> u64 {
        let position = self.position;
        self.position += 1;
        self.registers.get(position).copied().unwrap_or_else(|| self.thread().buffered_argument(position))
    }
}

/// A type that a routine's parameter can have.
pub trait Parameter: Sized {
    /// As a signature spells it. `None` if the method has no such parameter.
    const TYPE: Option<&'static str>;
    const CAN_DECLINE: bool = false;

    /// For a parameter that is a proof of what the processor has.
    fn is_supported() -> bool {
        true
    }

    fn take(words: &mut Words) -> Option<Self>;
}

macro_rules! parameters {
    ($($name:ty, $type:expr, $words:ident => $value:expr;)*) => {$(
        impl Parameter for $name {
            const TYPE: Option<&'static str> = $type;

            #[inline(always)]
            fn take($words: &mut Words) -> Option<$name> {
                Some($value)
            }
        }
    )*};
}

parameters! {
    Thread, None, words => words.thread();
    bool, Some("Z"), words => words.next() as u8 != 0;
    i32, Some(ANY_PRIMITIVE), words => words.next() as i32;
    u32, Some("I"), words => words.next() as u32;
    u64, Some(ANY_PRIMITIVE), words => words.next();
    f32, Some("F"), words => f32::from_bits(words.next() as u32);
    f64, Some("D"), words => f64::from_bits(words.next());
    // SAFETY: the method has a reference here, and nothing collects during a routine.
    Option<Object>, Some(ANY_REFERENCE), words => unsafe { Obj::from_ref(Ref(words.next() as u32)) };
    // SAFETY: as above, and the caller has checked for null.
    This, Some(ANY_REFERENCE), words => This(unsafe { Obj::from_ref(Ref(words.next() as u32)).unwrap_unchecked() });
}

/// Declines null.
impl Parameter for Object {
    const TYPE: Option<&'static str> = Some(ANY_REFERENCE);
    const CAN_DECLINE: bool = true;

    #[inline(always)]
    fn take(words: &mut Words) -> Option<Object> {
        <Option<Object> as Parameter>::take(words)?
    }
}

/// A type that a routine can return.
pub trait Answer {
    const CAN_DECLINE: bool = false;

    fn bits(self) -> Option<u64>;
}

/// A result that may be null, where `None` would decline.
pub struct Nullable(pub Option<Object>);

macro_rules! answers {
    ($($name:ty: $value:pat => $bits:expr;)*) => {$(
        impl Answer for $name {
            #[inline(always)]
            fn bits(self) -> Option<u64> {
                let $value = self;
                Some($bits)
            }
        }
    )*};
}

answers! {
    (): () => 0;
    bool: value => value.into();
    i32: value => (value as u32).into();
    u32: value => value.into();
    i64: value => value as u64;
    f32: value => value.to_bits().into();
    f64: value => value.to_bits();
    Object: object => object.to_ref().0.into();
    Nullable: Nullable(object) => object.map_or(0, |object| object.to_ref().0.into());
}

impl<T: Answer> Answer for Option<T> {
    const CAN_DECLINE: bool = true;

    #[inline(always)]
    fn bits(self) -> Option<u64> {
        self?.bits()
    }
}

/// A function whose parameters are the tuple `P`.
pub trait Body<P>: Copy {
    const PARAMETERS: &'static [Option<&'static str>];
    const CAN_DECLINE: bool;

    fn is_supported() -> bool;
    fn run(self, words: &mut Words) -> Option<u64>;
}

macro_rules! bodies {
    ($(($($parameter:ident)*))*) => {$(
        impl<Function, R: Answer, $($parameter: Parameter),*> Body<($($parameter,)*)> for Function
        where
            Function: Fn($($parameter),*) -> R + Copy,
        {
            const PARAMETERS: &'static [Option<&'static str>] = &[$($parameter::TYPE),*];
            const CAN_DECLINE: bool = R::CAN_DECLINE $(|| $parameter::CAN_DECLINE)*;

            fn is_supported() -> bool {
                true $(&& $parameter::is_supported())*
            }

            #[inline(always)]
            fn run(self, _words: &mut Words) -> Option<u64> {
                self($($parameter::take(_words)?),*).bits()
            }
        }
    )*};
}

bodies!(() (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G));

unsafe extern "C" fn enter<F: Body<P>, P>(
    state: &'static ThreadState,
    first: u64,
    second: u64,
    third: u64,
    fourth: u64,
    fifth: u64,
) -> Outcome {
    // SAFETY: `Row::routine` was given an `F`.
    let body = unsafe { function_of_type::<F>() };
    let bits = body.run(&mut Words { state, registers: [first, second, third, fourth, fifth], position: 0 });
    Outcome { bits: bits.unwrap_or(0), declined: bits.is_none().into() }
}

impl Row {
    /// Has compiled code call a leaf function. Its parameters are the method's, with the receiver if it has one; trailing
    /// ones may be left out. A [`Thread`], or a proof of what the processor has, may come among them.
    pub(crate) const fn routine<F: Body<P>, P>(self, _: F, writes: Writes) -> Row {
        let (key, mut parameters, mut index) = (self.key(), F::PARAMETERS, 0);
        while let [parameter, rest @ ..] = parameters {
            if let Some(wanted) = parameter {
                key.require(key.takes(index, wanted), "a parameter of its routine has another type");
                index += 1;
            }
            parameters = rest;
        }
        let (function, is_supported, can_decline) = (enter::<F, P>, F::is_supported, F::CAN_DECLINE);
        self.with_routine(Routine { class: key.class, name: key.name, function, is_supported, writes, can_decline })
    }
}
