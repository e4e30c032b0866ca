//! The native methods of `StrictMath`. The JDK's own C functions give the results; they never use their `JNIEnv`, so
//! they need none of JNI's transitions.

use std::sync::OnceLock;

use super::binding::{Parameter, Words};
use crate::bind::jdk;
use crate::release::jdk17::STRICT_MATH_SYMBOL;

macro_rules! library_routines {
    (@double $argument:ident) => { f64 };
    ($($function:ident $proof:ident $name:literal ($($argument:ident),+);)*) => {$(
        #[doc = concat!("The proof that the library has `", $name, "`.")]
        #[repr(transparent)]
        pub struct $proof(unsafe extern "C" fn(usize, usize, $(library_routines!(@double $argument)),+) -> f64);

        impl $proof {
            fn find() -> Option<$proof> {
                static ADDRESS: OnceLock<Option<usize>> = OnceLock::new();
                let search = || jdk().config.native_interface.find_in_libjava(&[STRICT_MATH_SYMBOL, $name].concat());
                // SAFETY: JNI gives the function of this name this signature.
                ADDRESS.get_or_init(search).map(|address| unsafe { std::mem::transmute::<usize, $proof>(address) })
            }
        }

        impl Parameter for $proof {
            const TYPE: Option<&'static str> = None;
            const CAN_DECLINE: bool = true;

            fn is_supported() -> bool {
                $proof::find().is_some()
            }

            fn take(_: &mut Words) -> Option<$proof> {
                $proof::find()
            }
        }

        pub fn $function(found: $proof, $($argument: f64),+) -> f64 {
            // SAFETY: the function reads only its numbers.
            unsafe { found.0(0, 0, $($argument),+) }
        }
    )*};
}

library_routines! {
    sin Sin "sin" (x);
    cos Cos "cos" (x);
    tan Tan "tan" (x);
    asin Asin "asin" (x);
    acos Acos "acos" (x);
    atan Atan "atan" (x);
    sinh Sinh "sinh" (x);
    cosh Cosh "cosh" (x);
    tanh Tanh "tanh" (x);
    log Log "log" (x);
    log10 Log10 "log10" (x);
    log1p Log1p "log1p" (x);
    expm1 Expm1 "expm1" (x);
    atan2 Atan2 "atan2" (y, x);
    remainder Remainder "IEEEremainder" (x, y);
}
