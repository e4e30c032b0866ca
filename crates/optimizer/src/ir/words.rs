//! Splitting a line of printed IR into words, and reading numbers and the names of variants from them.

use std::str::FromStr;

use grimsey_bytecode::CompareOp;
use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{Access, Mark, MemoryOrder, Service, ThreadSlot, Writes};

use super::names::is_in_word;
use super::{Binary, Ty, Unary};

/// The error says what was expected, and what was found.
pub type Parsed<T = ()> = Result<T, String>;

/// What is left of a line. A word is a name, a number, a quoted name with its quotes, or one other character.
pub struct Words<'t>(pub &'t str);

impl<'t> Words<'t> {
    /// Empty at the end of the line.
    pub fn peek(&self) -> &'t str {
        let rest = self.0.trim_start();
        let length = match rest.chars().next() {
            None => 0,
            Some('"') => quoted_length(rest),
            Some(first) if is_in_word(first) => rest.find(|next| !is_in_word(next)).unwrap_or(rest.len()),
            Some(first) => first.len_utf8(),
        };
        &rest[..length]
    }

    /// Takes the next word if it has a meaning.
    pub fn take_as<T>(&mut self, meaning: impl FnOnce(&'t str) -> Option<T>) -> Option<T> {
        let word = self.peek();
        let meant = meaning(word)?;
        self.0 = &self.0.trim_start()[word.len()..];
        Some(meant)
    }

    pub fn expect_as<T>(&mut self, wanted: &str, meaning: impl FnOnce(&'t str) -> Option<T>) -> Parsed<T> {
        self.take_as(meaning).ok_or_else(|| self.missing(wanted))
    }

    pub fn missing(&self, wanted: &str) -> String {
        match self.peek() {
            "" => format!("expected {wanted} before the end of the line"),
            found => format!("expected {wanted}, and found `{found}`"),
        }
    }

    pub fn take(&mut self, wanted: &str) -> bool {
        self.take_as(|word| (word == wanted).then_some(word)).is_some()
    }

    pub fn expect(&mut self, wanted: &str) -> Parsed {
        if self.take(wanted) { Ok(()) } else { Err(self.missing(&format!("`{wanted}`"))) }
    }

    pub fn number<T: FromStr>(&mut self) -> Parsed<T> {
        self.expect_as("a number", |word| word.parse().ok())
    }

    /// Takes a word such as `b12`.
    pub fn take_numbered<T: FromStr>(&mut self, prefix: &str) -> Option<T> {
        self.take_as(|word| word.strip_prefix(prefix)?.parse().ok())
    }

    pub fn variant<T: Variants>(&mut self) -> Parsed<T> {
        self.expect_as(T::WANTED, T::named)
    }
}

/// With both quotes, or all of the text if there is no second.
fn quoted_length(text: &str) -> usize {
    let mut is_escaped = false;
    for (at, character) in text.char_indices().skip(1) {
        if character == '"' && !is_escaped {
            return at + 1;
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    text.len()
}

/// An enum whose variants are printed by name.
pub trait Variants: Sized {
    const WANTED: &'static str;

    fn named(word: &str) -> Option<Self>;
}

macro_rules! variants {
    ($($name:ident, $wanted:literal: $($variant:ident)*;)*) => {$(
        impl Variants for $name {
            const WANTED: &'static str = $wanted;

            fn named(word: &str) -> Option<$name> {
                // This fails to compile if the list lacks a variant.
                let _ = |any: $name| match any { $($name::$variant)|* => {} };
                match word {
                    $(stringify!($variant) => Some($name::$variant),)*
                    _ => None,
                }
            }
        }
    )*};
}

variants! {
    Ty, "a type": Int Long Float Double Ref Void Vector Packed;
    Kind, "a kind of value": Boolean Byte Char Short Int Float Long Double Reference;
    Unary, "a unary operation": Neg Abs Sqrt Floor Ceil Rint LeadingZeros TrailingZeros BitCount ReverseBytes
        ToByte ToShort Unsigned Convert Reinterpret;
    Binary, "a binary operation": Add Sub Mul Div Rem And Or Xor Shl Shr Ushr RotateLeft Min Max MultiplyHigh;
    CompareOp, "a comparison": Long FloatLess FloatGreater DoubleLess DoubleGreater;
    MemoryOrder, "a memory order": Plain Opaque Acquire Release Volatile;
    Access, "an access": Get Put CompareAndSet CompareAndExchange GetAndAdd GetAndSet;
    ThreadSlot, "a slot of the thread": Current Carrier ScopedValues;
    Writes, "what a routine writes": Nothing PrimitiveArrays Anything;
    Mark, "a mark": Threw Caught Hoisting Ranges Declined Surprised Long Busy;
    Service, "a service": Poll PollAndThrow TryPoll Allocate TryAllocate AllocateNested FillArray Initialize
        Lock Unlock TryUnlock IsSubtype FloatRemainder DoubleRemainder
        Throw ThrowNull ThrowDivision ThrowBounds ThrowNegativeSize ThrowCast ThrowStore;
}
