//! The encoding of what the cache holds. Numbers are LEB128. Only the build that has written something reads it, so there
//! are no versions.
//!
//! It is ours, and not serde's, because the JIT's structures point at classes and methods, which are named on the way out
//! and found again on the way in. They are written as positions in tables, which a *context* carries.
//!
//! Internal to grimsey: this API changes without notice.

#![forbid(unsafe_code)]

mod lazy;
mod names;
#[cfg(test)]
mod tests;

use std::any::Any;
use std::ops::Range;

pub use lazy::Lazy;
use names::Names;

#[derive(Default)]
pub struct Writer {
    pub bytes: Vec<u8>,
    context: Option<Box<dyn Any + Send>>,
    names: Option<Box<Names>>,
}

/// What it reads lives as long as the process, so that names and code need no copy.
#[derive(Clone, Copy)]
pub struct Reader<'t> {
    pub bytes: &'static [u8],
    context: &'t dyn Any,
    names: Option<&'static [u8]>,
}

pub trait Wire: Sized {
    fn write(&self, out: &mut Writer);
    /// `None` if the bytes are not what `write` gives.
    fn read(from: &mut Reader) -> Option<Self>;
}

impl Writer {
    /// One that puts each slice of bytes into a table of names.
    pub fn with_names() -> Writer {
        Writer { names: Some(Box::default()), ..Writer::default() }
    }

    pub fn names(&self) -> &[u8] {
        self.names.as_ref().map_or(&[], |names| &names.table)
    }

    /// The tables that are filled as values are written.
    ///
    /// # Panics
    /// If this writer has had a context of another type.
    pub fn context<T: Any + Send + Default>(&mut self) -> &mut T {
        let context = self.context.get_or_insert_with(|| Box::new(T::default()));
        context.downcast_mut().expect("a writer has one context")
    }

    fn put_name(&mut self, name: &[u8]) {
        match &mut self.names {
            Some(names) => names.place_of(name).write(self),
            None => self.put_bytes(name),
        }
    }

    pub fn put_bytes(&mut self, bytes: &[u8]) {
        (bytes.len() as u64).write(self);
        self.bytes.extend_from_slice(bytes);
    }
}

impl<'t> Reader<'t> {
    pub fn new(bytes: &'static [u8]) -> Self {
        Reader { bytes, context: &(), names: None }
    }

    /// For what [`Writer::with_names`] has written.
    pub fn with_names(bytes: &'static [u8], names: &'static [u8]) -> Self {
        Reader { names: Some(names), ..Reader::new(bytes) }
    }

    /// Goes on with the tables that stand for those of [`Writer::context`].
    pub fn with_context(self, context: &dyn Any) -> Reader<'_> {
        Reader { bytes: self.bytes, context, names: self.names }
    }

    #[inline]
    pub fn context<T: Any>(&self) -> Option<&'t T> {
        self.context.downcast_ref()
    }

    /// Reads what [`Writer::put_bytes`] has written.
    #[inline]
    pub fn take_bytes(&mut self) -> Option<&'static [u8]> {
        let length = usize::try_from(self.get::<u64>()?).ok()?;
        self.bytes.split_off(..length)
    }

    #[inline]
    pub fn get<T: Wire>(&mut self) -> Option<T> {
        T::read(self)
    }
}

/// Implements [`Wire`] for structs, each with all of its fields.
#[macro_export]
macro_rules! wire_structs {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl $crate::Wire for $name {
            fn write(&self, out: &mut $crate::Writer) {
                $($crate::Wire::write(&self.$field, out);)*
            }

            #[inline]
            fn read(from: &mut $crate::Reader) -> Option<Self> {
                Some($name { $($field: from.get()?),* })
            }
        }
    )*};
}

/// Implements [`Wire`] for enums, each with all of its variants, numbered.
#[macro_export]
macro_rules! wire_enums {
    ($($name:ident { $($tag:literal $variant:ident $(($($part:ident),*))? $({ $($field:ident),* })?),* })*) => {$(
        impl $crate::Wire for $name {
            fn write(&self, out: &mut $crate::Writer) {
                match self {$(
                    $name::$variant $(($($part),*))? $({ $($field),* })? => {
                        out.bytes.push($tag);
                        $($($crate::Wire::write($part, out);)*)?
                        $($($crate::Wire::write($field, out);)*)?
                    }
                )*}
            }

            #[inline]
            fn read(from: &mut $crate::Reader) -> Option<Self> {
                Some(match *from.bytes.split_off_first()? {
                    $($tag => {
                        $($(let $part = from.get()?;)*)?
                        $name::$variant $(($($part),*))? $({ $($field: from.get()?),* })?
                    })*
                    _ => return None,
                })
            }
        }
    )*};
}

impl Wire for u64 {
    #[inline]
    fn write(&self, out: &mut Writer) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.bytes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.bytes.push(rest as u8);
    }

    #[inline]
    fn read(from: &mut Reader) -> Option<u64> {
        let mut value = u64::from(*from.bytes.split_off_first()?);
        if value < 0x80 {
            return Some(value);
        }
        value &= 0x7f;
        for shift in (7..u64::BITS).step_by(7) {
            let byte = *from.bytes.split_off_first()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }
}

macro_rules! narrow_numbers {
    ($($name:ty as $unsigned:ty),*) => {$(
        impl Wire for $name {
            #[inline]
            fn write(&self, out: &mut Writer) {
                u64::from(*self as $unsigned).write(out);
            }

            #[inline]
            fn read(from: &mut Reader) -> Option<$name> {
                Some(<$unsigned>::try_from(from.get::<u64>()?).ok()? as $name)
            }
        }
    )*};
}
narrow_numbers!(u8 as u8, u16 as u16, u32 as u32, i16 as u16, i32 as u32, i64 as u64);

impl Wire for bool {
    fn write(&self, out: &mut Writer) {
        out.bytes.push(u8::from(*self));
    }

    #[inline]
    fn read(from: &mut Reader) -> Option<bool> {
        Some(from.get::<u8>()? != 0)
    }
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, out: &mut Writer) {
        self.is_some().write(out);
        if let Some(value) = self {
            value.write(out);
        }
    }

    #[inline]
    fn read(from: &mut Reader) -> Option<Self> {
        if from.get()? { from.get().map(Some) } else { Some(None) }
    }
}

fn write_all<T: Wire>(items: &[T], out: &mut Writer) {
    (items.len() as u64).write(out);
    for item in items {
        item.write(out);
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, out: &mut Writer) {
        write_all(self, out);
    }

    fn read(from: &mut Reader) -> Option<Self> {
        let count = usize::try_from(from.get::<u64>()?).ok().filter(|&count| count <= from.bytes.len())?;
        let mut items = Vec::with_capacity(count);
        for _ in 0..count {
            items.push(from.get()?);
        }
        Some(items)
    }
}

impl<T: Wire> Wire for Box<T> {
    fn write(&self, out: &mut Writer) {
        T::write(self, out);
    }

    fn read(from: &mut Reader) -> Option<Self> {
        from.get().map(Box::new)
    }
}

impl<T: Wire> Wire for Box<[T]> {
    fn write(&self, out: &mut Writer) {
        write_all(self, out);
    }

    fn read(from: &mut Reader) -> Option<Self> {
        from.get().map(Vec::into_boxed_slice)
    }
}

impl<T: Wire, const N: usize> Wire for [T; N] {
    fn write(&self, out: &mut Writer) {
        write_all(self, out);
    }

    fn read(from: &mut Reader) -> Option<Self> {
        from.get::<Vec<T>>()?.try_into().ok()
    }
}

impl Wire for &'static [u8] {
    fn write(&self, out: &mut Writer) {
        out.put_name(self);
    }

    #[inline]
    fn read(from: &mut Reader) -> Option<Self> {
        match from.names {
            Some(names) => from.get().and_then(|place: Range<u32>| names.get(place.start as usize..place.end as usize)),
            None => from.take_bytes(),
        }
    }
}

impl Wire for std::borrow::Cow<'static, [u8]> {
    fn write(&self, out: &mut Writer) {
        out.put_name(self);
    }

    fn read(from: &mut Reader) -> Option<Self> {
        from.get().map(Self::Borrowed)
    }
}

impl Wire for String {
    fn write(&self, out: &mut Writer) {
        out.put_name(self.as_bytes());
    }

    fn read(from: &mut Reader) -> Option<Self> {
        str::from_utf8(from.get()?).ok().map(str::to_owned)
    }
}

impl Wire for Range<u32> {
    fn write(&self, out: &mut Writer) {
        (self.start, self.end - self.start).write(out);
    }

    #[inline]
    fn read(from: &mut Reader) -> Option<Self> {
        let (start, length): (u32, u32) = from.get()?;
        Some(start..start.checked_add(length)?)
    }
}

macro_rules! tuples {
    ($(($($part:ident $position:tt),*))*) => {$(
        impl<$($part: Wire),*> Wire for ($($part,)*) {
            fn write(&self, out: &mut Writer) {
                $(self.$position.write(out);)*
            }

            #[inline]
            fn read(from: &mut Reader) -> Option<Self> {
                Some(($(from.get::<$part>()?,)*))
            }
        }
    )*};
}
tuples!((A 0, B 1) (A 0, B 1, C 2));

/// Implements [`Wire`] for types that are as good as a number.
#[macro_export]
macro_rules! wire_as {
    ($($name:ident as $number:ty: $to:expr, $from:expr;)*) => {$(
        impl $crate::Wire for $name {
            fn write(&self, out: &mut $crate::Writer) {
                let to: fn($name) -> $number = $to;
                $crate::Wire::write(&to(*self), out);
            }

            #[inline]
            fn read(from: &mut $crate::Reader) -> Option<Self> {
                from.get::<$number>().map($from)
            }
        }
    )*};
}

wire_as! {
    f32 as u32: f32::to_bits, f32::from_bits;
    f64 as u64: f64::to_bits, f64::from_bits;
}
