//! The native methods of `StrictMath`. The JDK's own C functions give the results; they never use their `JNIEnv`, so
//! they need none of JNI's transitions.

use std::sync::OnceLock;

use grimsey_runtime::compiler::Routine;
use grimsey_runtime::compiler::Writes::Nothing;

use super::binding::{Parameter, Words, routine};
use crate::bind::jdk;

const CLASS: &str = "java/lang/StrictMath";

type Unary = unsafe extern "C" fn(env: usize, class: usize, f64) -> f64;
type Binary = unsafe extern "C" fn(env: usize, class: usize, f64, f64) -> f64;

macro_rules! library_routine {
    ($name:literal, $descriptor:literal, $signature:ty, $($argument:ident),*) => {{
        static FUNCTION: OnceLock<Option<$signature>> = OnceLock::new();

        /// The proof that the library has the function.
        struct Found($signature);

        impl Parameter for Found {
            const CAN_DECLINE: bool = true;

            fn is_supported() -> bool {
                let address = || jdk().config.native_interface.find_in_libjava(concat!("Java_java_lang_StrictMath_", $name));
                // SAFETY: JNI gives the function of this name this signature.
                let cast = |address| unsafe { std::mem::transmute::<usize, $signature>(address) };
                FUNCTION.get_or_init(|| address().map(cast)).is_some()
            }

            fn take(_: &mut Words) -> Option<Found> {
                FUNCTION.get()?.map(Found)
            }
        }

        // SAFETY: the function reads only its numbers.
        let body = |found: Found, $($argument: f64),*| unsafe { found.0(0, 0, $($argument),*) };
        routine(CLASS, $name, $descriptor, Nothing, body)
    }};
}

pub fn routines() -> Vec<Routine> {
    macro_rules! unary {
        ($($name:literal)*) => { vec![$(library_routine!($name, "(D)D", Unary, x)),*] };
    }
    let mut all = unary!("sin" "cos" "tan" "asin" "acos" "atan" "sinh" "cosh" "tanh" "log" "log10" "log1p" "expm1");
    all.push(library_routine!("atan2", "(DD)D", Binary, y, x));
    all.push(library_routine!("IEEEremainder", "(DD)D", Binary, x, y));
    all
}
