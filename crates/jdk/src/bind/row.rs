//! One method, and all that is special about it.
//!
//! Rows are constants, so what their builders assert is checked as the crate is compiled.

use grimsey_runtime::compiler::{Intrinsic, Routine, Special};
use grimsey_runtime::{Effect, Implementation, Method, SpecialMethod, Switch, Value};

use super::interfaces::Seam;
use super::native::{Function, function_of_type, implementation, reflective_call_refusal, unsupported};
use super::signature::{ANY_REFERENCE, Key};
use super::state::jdk;

/// Writes a `&[Row]`. After a method's name and descriptor come calls of [`Row`]'s builders.
///
/// ```
/// # use grimsey_jdk::{bind::Row, rows};
/// fn sleep(millis: i64) {}
/// const ROWS: &[Row] = rows! { "java/lang/Thread" { static "sleep(J)V" => native(sleep); } };
/// ```
///
/// A function with a wrong parameter does not compile,
///
/// ```compile_fail,E0080
/// # use grimsey_jdk::{bind::Row, rows};
/// fn sleep(millis: i32) {}
/// const ROWS: &[Row] = rows! { "java/lang/Thread" { static "sleep(J)V" => native(sleep); } };
/// ```
///
/// nor does one that forgets the receiver.
///
/// ```compile_fail,E0080
/// # use grimsey_jdk::{bind::Row, rows};
/// fn wait(millis: i64) {}
/// const ROWS: &[Row] = rows! { "java/lang/Object" { "wait(J)V" => native(wait); } };
/// ```
#[macro_export]
macro_rules! rows {
    (@is static) => { true };
    (@is) => { false };
    ($($class:literal { $($($static:ident)? $method:literal => $($builder:ident $arguments:tt),+;)* })*) => {
        &[$($($crate::bind::Row::new($class, $method, $crate::rows!(@is $($static)?)) $(.$builder $arguments)+,)*)*]
    };
}

#[derive(Clone, Copy)]
pub struct Row {
    pub(super) entry: Entry,
    pub(super) routine: Option<Routine>,
}

/// What a table keeps of a row.
#[derive(Clone, Copy)]
pub struct Entry {
    pub key: Key,
    pub code: Code,
    pub special: SpecialMethod,
    pub is_polymorphic: bool,
    pub is_in_every_update: bool,
}

/// What runs when a method is called.
#[derive(Clone, Copy)]
pub enum Code {
    /// Its bytecode, or the function that its library has.
    Own,
    /// `Native`, `Returns` and `Refused` are for a method that the JDK declares `native`.
    Native(fn() -> Implementation),
    Returns(Constant),
    Refused,
    /// `Replaced` and `Seam` are for a method that has bytecode, which runs after all if they give nothing.
    Replaced(fn(&'static Method) -> Option<Implementation>),
    Seam(Seam),
}

#[derive(Clone, Copy)]
pub enum Constant {
    Void,
    False,
    True,
    Zero,
    Null,
}

impl Entry {
    /// `method` is the one that the key names.
    pub fn implement(&self, method: &'static Method) -> Option<Implementation> {
        match (self.code, method.is_native()) {
            (Code::Native(make), true) => Some(make()),
            (Code::Returns(constant), true) => {
                let bits = u64::from(matches!(constant, Constant::True));
                Some(Implementation::Native(Box::new(move |_, _, _| Ok(Value::Prim(bits)))))
            }
            (Code::Refused, true) => Some(unsupported()),
            (Code::Replaced(make), false) => make(method),
            (Code::Seam(seam), false) => jdk().config.application.replace(seam),
            // An update may turn a native method into bytecode.
            _ => None,
        }
    }
}

impl Row {
    pub const fn new(class: &'static str, method: &'static str, is_static: bool) -> Row {
        let (key, special) = (Key::new(class, method, is_static), SpecialMethod::ORDINARY);
        Row {
            entry: Entry { key, code: Code::Own, special, is_polymorphic: false, is_in_every_update: true },
            routine: None,
        }
    }

    pub(crate) const fn key(&self) -> Key {
        self.entry.key
    }

    const fn with(mut self, code: Code) -> Row {
        self.key().require(matches!(self.entry.code, Code::Own), "its row has its code already");
        self.entry.code = code;
        self
    }

    /// Binds a native method to a function.
    pub const fn native<F: Function<P>, P>(self, _: F) -> Row {
        self.key().check(F::SIGNATURE);
        // SAFETY: this has been given an `F`.
        self.with(Code::Native(|| implementation(unsafe { function_of_type::<F>() })))
    }

    /// Binds a native method to machine code of the runtime's.
    pub const fn switch(self, switch: Switch) -> Row {
        self.with(Code::Native(match switch {
            Switch::Run => || Implementation::Switch(Switch::Run),
            Switch::Yield => || Implementation::Switch(Switch::Yield),
        }))
    }

    /// Binds a native method that does nothing, whatever it is given.
    pub const fn returns(self, constant: Constant) -> Row {
        let key = self.key();
        let is_right = match constant {
            Constant::Void => key.returns("V"),
            Constant::False | Constant::True => key.returns("Z"),
            Constant::Zero => key.returns("I") || key.returns("J"),
            Constant::Null => key.returns(ANY_REFERENCE),
        };
        key.require(is_right, "it returns another type");
        self.with(Code::Returns(constant))
    }

    /// Has a native method throw an `UnsupportedOperationException` that names it.
    pub const fn refused(self) -> Row {
        self.with(Code::Refused)
    }

    /// For a signature-polymorphic method. The row serves every descriptor that it is called with.
    pub const fn polymorphic(mut self) -> Row {
        self.entry.is_polymorphic = true;
        self.with(Code::Native(reflective_call_refusal))
    }

    /// Runs a function in place of the method's bytecode.
    pub const fn replaced<F: Function<P>, P>(self, function: F) -> Row {
        self.replaced_if(|| true, function)
    }

    /// The same in a run in which `condition` holds.
    pub const fn replaced_if<C: Fn() -> bool + Copy, F: Function<P>, P>(self, _condition: C, _: F) -> Row {
        self.key().check(F::SIGNATURE);
        self.with(Code::Replaced(|_| {
            // SAFETY: this has been given a `C` and an `F`.
            let (condition, function) = unsafe { (function_of_type::<C>(), function_of_type::<F>()) };
            condition().then(|| implementation(function))
        }))
    }

    /// Runs what `wrap` gives, which may call the method's bytecode; see [`around`](super::around).
    pub const fn wrapped(self, wrap: fn(&'static Method) -> Option<Implementation>) -> Row {
        self.with(Code::Replaced(wrap))
    }

    /// Lets the application take the method over.
    pub const fn seam(self, seam: Seam) -> Row {
        self.key().check(seam.signature());
        self.with(Code::Seam(seam))
    }

    /// Every compiler replaces a call with a few instructions.
    pub const fn intrinsic(mut self, intrinsic: Intrinsic) -> Row {
        self.entry.special.intrinsic = Some(intrinsic);
        self
    }

    /// The optimiser knows what a call does.
    pub const fn optimized(mut self, special: Special) -> Row {
        self.entry.special.optimized = Some(special);
        self
    }

    /// What `--self-verify` must know of Rust code that is no intrinsic.
    pub const fn effect(mut self, effect: Effect) -> Row {
        self.entry.special.effect = Some(effect);
        self
    }

    /// Only some updates of the release have the method, or have it native.
    pub const fn in_some_updates(mut self) -> Row {
        self.entry.is_in_every_update = false;
        self
    }

    /// For `Row::routine`, which knows what a routine's parameters can be.
    pub(crate) const fn with_routine(mut self, routine: Routine) -> Row {
        self.routine = Some(routine);
        self
    }
}
