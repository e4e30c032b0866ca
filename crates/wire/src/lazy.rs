//! A value that is decoded only if it is used.

use std::any::Any;
use std::sync::OnceLock;

use crate::{Reader, Wire, Writer};

/// It has no name from a table. One that cannot be decoded is the default.
#[derive(Default)]
pub struct Lazy<T> {
    encoded: &'static [u8],
    value: OnceLock<T>,
}

impl<T> From<T> for Lazy<T> {
    fn from(value: T) -> Lazy<T> {
        Lazy { encoded: &[], value: value.into() }
    }
}

impl<T: Wire + Default> Lazy<T> {
    pub fn get(&self) -> &T {
        self.get_with(&())
    }

    /// For a value that was written with a [context](Writer::context).
    #[inline]
    pub fn get_with(&self, context: &dyn Any) -> &T {
        self.value.get_or_init(|| Reader::new(self.encoded).with_context(context).get().unwrap_or_default())
    }

    /// `None` unless it has been decoded. A signal handler may call this.
    #[inline]
    pub fn decoded(&self) -> Option<&T> {
        self.value.get()
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.get();
        self.value.get_mut().expect("it has just been decoded")
    }
}

impl<T: Wire + Default> Wire for Lazy<T> {
    fn write(&self, out: &mut Writer) {
        let start = out.bytes.len() + size_of::<u32>();
        out.bytes.resize(start, 0);
        self.get().write(out);
        let length = (out.bytes.len() - start) as u32;
        out.bytes[start - size_of::<u32>()..start].copy_from_slice(&length.to_le_bytes());
    }

    #[inline]
    fn read(from: &mut Reader) -> Option<Self> {
        let (&length, rest) = from.bytes.split_first_chunk()?;
        let encoded;
        (encoded, from.bytes) = rest.split_at_checked(u32::from_le_bytes(length) as usize)?;
        Some(Lazy { encoded, value: OnceLock::new() })
    }
}
