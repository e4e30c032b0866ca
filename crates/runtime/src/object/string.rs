//! Making, reading and interning strings.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::mutf8;
use grimsey_heap::Ref;
use hashbrown::HashTable;

use crate::known::{STRING, STRING_CODER, STRING_VALUE};
use crate::sync::{Mutex, rank};
use crate::{Global, Handle, Obj, Result, Thread, vm};

const LATIN1: u8 = 0;
const UTF16: u8 = 1;

impl Thread {
    pub fn new_string(&mut self, text: &str) -> Result<Handle> {
        if text.is_ascii() {
            return self.new_coded_string(LATIN1, text.as_bytes());
        }
        self.new_string_utf16(&text.encode_utf16().collect::<Vec<_>>())
    }

    /// From modified UTF-8.
    pub fn new_string_mutf8(&mut self, bytes: &[u8]) -> Result<Handle> {
        if bytes.is_ascii() {
            self.new_coded_string(LATIN1, bytes)
        } else {
            self.new_string_utf16(&mutf8::to_utf16(bytes))
        }
    }

    pub fn new_string_utf16(&mut self, units: &[u16]) -> Result<Handle> {
        if units.iter().all(|&unit| unit < 0x100) {
            self.new_coded_string(LATIN1, &units.iter().map(|&unit| unit as u8).collect::<Vec<_>>())
        } else {
            self.new_coded_string(UTF16, &units.iter().flat_map(|unit| unit.to_ne_bytes()).collect::<Vec<_>>())
        }
    }

    fn new_coded_string(&mut self, coder: u8, bytes: &[u8]) -> Result<Handle> {
        let class = STRING.get(self)?;
        let value = self.new_primitive_array(Kind::Byte, bytes)?;
        let string = self.new_object(class)?;
        STRING_VALUE.set(self, string, value);
        STRING_CODER.set(self, string, coder);
        Ok(string)
    }

    /// The interned string for modified UTF-8.
    pub fn intern_mutf8(&mut self, bytes: &[u8]) -> Result<Handle> {
        if bytes.is_ascii()
            && let Some(known) = InternTable::find(&vm().interned.0.lock(), self, (LATIN1, bytes))
        {
            return Ok(self.handle(known));
        }
        let string = self.new_string_mutf8(bytes)?;
        Ok(self.intern(string))
    }

    pub fn is_interned(&self, string: Obj) -> bool {
        InternTable::find(&vm().interned.0.lock(), self, string.string_content()) == Some(string)
    }

    pub fn intern(&self, string: Handle) -> Handle {
        let content = string.obj(self).string_content();
        let mut table = vm().interned.0.lock();
        if let Some(known) = InternTable::find(&table, self, content) {
            return self.handle(known);
        }
        let hash = FixedState::default().hash_one(content);
        table.insert_unique(hash, (hash, vm().collector.weak_globals.add(self, string)), |entry| entry.0);
        string
    }
}

/// These take a string.
impl<'t> Obj<'t> {
    fn string_content(self) -> (u8, &'t [u8]) {
        (STRING_CODER.of(self), STRING_VALUE.of(self).map_or(&[], Obj::elements))
    }

    pub fn string_length(self) -> usize {
        let (coder, bytes) = self.string_content();
        bytes.len() >> coder
    }

    pub fn string_units(self) -> impl ExactSizeIterator<Item = u16> + 't {
        let (coder, bytes) = self.string_content();
        bytes.chunks_exact(1 << coder).map(|unit| u16::from_le_bytes([unit[0], unit.get(1).copied().unwrap_or(0)]))
    }

    pub fn string_mutf8(self) -> Vec<u8> {
        match self.string_content() {
            (LATIN1, bytes) if bytes.is_ascii() && !bytes.contains(&0) => bytes.to_vec(),
            _ => mutf8::from_utf16(self.string_units()),
        }
    }

    /// A lone surrogate becomes U+FFFD.
    pub fn string_lossy(self) -> String {
        String::from_utf16_lossy(&self.string_units().collect::<Vec<_>>())
    }
}

/// Weak global handles to the interned strings, each with the hash of its content.
#[derive(Default)]
pub(crate) struct InternTable(Mutex<HashTable<(u64, Global)>, rank::Interned>);

impl InternTable {
    fn find<'t>(table: &HashTable<(u64, Global)>, t: &'t Thread, content: (u8, &[u8])) -> Option<Obj<'t>> {
        let hash = FixedState::default().hash_one(content);
        let entry = table.find(hash, |entry| entry.0 == hash && entry.1.handle().obj(t).string_content() == content)?;
        entry.1.handle().get(t)
    }

    /// Drops the entries whose handles a major collection has just cleared.
    pub fn sweep(&self) {
        self.0.lock().retain(|&mut (_, handle)| {
            let is_alive = handle.to_ref() != Ref::NULL;
            if !is_alive {
                vm().collector.weak_globals.remove(handle);
            }
            is_alive
        });
    }
}
