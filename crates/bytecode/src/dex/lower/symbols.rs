//! Gives each distinct use of a DEX index one symbol.

use super::refuse;
use crate::{InvokeKind, Result, Symbol, SymbolId};

/// What an index is used as. With the index, it decides the symbol.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Class,
    Instantiated,
    ClassConstant,
    String,
    MethodType,
    MethodHandle,
    Field {
        is_static: bool,
        is_write: bool,
    },
    Method(InvokeKind),
    /// The index is the method's in its upper half, and the call's prototype's in its lower.
    Polymorphic,
}

#[derive(Clone, Copy)]
struct Key {
    index: u32,
    usage: Option<Use>,
    /// One more than the symbol that was in this one's bucket before it, or zero.
    previous: u32,
}

pub struct Symbols<'a> {
    pub list: Vec<Symbol<'a>>,
    keys: Vec<Key>,
    /// One more than the latest symbol of each bucket, or zero. The low bits of an index pick the bucket.
    buckets: Vec<u32>,
}

impl<'a> Symbols<'a> {
    pub fn new(instructions: usize) -> Self {
        let expected = instructions / 2;
        let buckets = vec![0; instructions.next_power_of_two()];
        Self { list: Vec::with_capacity(expected), keys: Vec::with_capacity(expected), buckets }
    }

    #[inline]
    pub fn intern(&mut self, usage: Use, index: u32, make: impl FnOnce() -> Result<Symbol<'a>>) -> Result<SymbolId> {
        let bucket = index as usize & (self.buckets.len() - 1);
        let mut link = self.buckets[bucket];
        while let Some(id) = link.checked_sub(1) {
            let key = self.keys[id as usize];
            if key.index == index && key.usage == Some(usage) {
                return Ok(SymbolId(id as u16));
            }
            link = key.previous;
        }
        let id = self.push(Key { index, usage: Some(usage), previous: self.buckets[bucket] }, make()?)?;
        self.buckets[bucket] = self.keys.len() as u32;
        Ok(id)
    }

    pub fn add_unshared(&mut self, symbol: Symbol<'a>) -> Result<SymbolId> {
        self.push(Key { index: 0, usage: None, previous: 0 }, symbol)
    }

    #[inline]
    fn push(&mut self, key: Key, symbol: Symbol<'a>) -> Result<SymbolId> {
        let id = u16::try_from(self.list.len());
        let id = id.map_err(|_| refuse(0, "the method names more than 65536 classes, members and constants"))?;
        self.keys.push(key);
        self.list.push(symbol);
        Ok(SymbolId(id))
    }
}
