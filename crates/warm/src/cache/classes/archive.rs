//! The class archive, a file of parsed classes: an index, each name once, and items that are found by their offsets.
//!
//! A save appends to the names and the items, so what this run has not used is kept without being read.

use std::borrow::Cow;
use std::collections::BTreeMap;

use grimsey_bytecode::{FieldDef, Format, Markers, MethodDef};
use grimsey_runtime::Name;
use grimsey_wire::{Reader, Wire, Writer, wire_structs};

use crate::cache::index::{self, Index};

/// No item has this offset.
pub const ABSENT: u32 = 0;
const MARKER_BITS: u32 = 3;
/// Offsets have to fit beside the markers.
const MAX_ITEMS_SIZE: usize = 1 << (u32::BITS - MARKER_BITS);

#[derive(Default)]
pub struct ClassArchive {
    /// The stamp of the JDK's image, if it had one.
    pub image: Option<u64>,
    pub index: Index,
    names: &'static [u8],
    items: &'static [u8],
}

/// The item for a class.
pub struct Record {
    pub file_hash: u64,
    pub name: Name,
    pub format: Format,
    pub flags: u16,
    pub superclass: Option<Name>,
    pub interfaces: Vec<Name>,
    pub fields: Vec<FieldDef<'static>>,
    pub methods: Vec<MethodDef<'static>>,
    pub permitted_subclasses: Option<Vec<Name>>,
    /// The offset of its details.
    pub details: u32,
    pub slots: Slots,
}

wire_structs! {
    Record { file_hash, name, format, flags, superclass, interfaces, fields, methods, permitted_subclasses, details, slots }
}

/// For each method, a word of its markers and the offset of its bytecode. They are read in place.
pub struct Slots(Cow<'static, [u8]>);

impl Wire for Slots {
    fn write(&self, out: &mut Writer) {
        out.put_bytes(&self.0);
    }

    fn read(from: &mut Reader) -> Option<Slots> {
        from.take_bytes().map(|bytes| Slots(bytes.into()))
    }
}

impl Slots {
    pub fn new(methods: impl Iterator<Item = (u32, Markers)>) -> Slots {
        let words = methods.map(|(body, Markers { caller_sensitive, hidden, lambda_form })| {
            [lambda_form, hidden, caller_sensitive].into_iter().fold(body, |word, bit| word << 1 | u32::from(bit))
        });
        Slots(words.flat_map(u32::to_le_bytes).collect())
    }

    fn word(&self, method: usize) -> u32 {
        self.0.as_chunks().0.get(method).map_or(0, |&bytes| u32::from_le_bytes(bytes))
    }

    pub fn body(&self, method: usize) -> u32 {
        self.word(method) >> MARKER_BITS
    }

    pub fn markers(&self, method: usize) -> Markers {
        let [caller_sensitive, hidden, lambda_form] = [1, 2, 4].map(|bit| self.word(method) & bit != 0);
        Markers { caller_sensitive, hidden, lambda_form }
    }
}

impl ClassArchive {
    pub fn parse(bytes: &'static [u8]) -> Option<ClassArchive> {
        let mut from = Reader::new(bytes);
        let (image, index, names) = from.get()?;
        Some(ClassArchive { image, index: Index::new(index), names, items: from.bytes })
    }

    pub fn find(&self, key: u64) -> Option<Record> {
        self.item(self.index.find(key)?)
    }

    pub fn item<T: Wire>(&self, offset: u32) -> Option<T> {
        if offset == ABSENT {
            return None;
        }
        Reader::with_names(self.items.get(offset as usize..)?, self.names).get()
    }
}

pub struct Builder {
    index: BTreeMap<u64, u32>,
    out: Writer,
}

impl Builder {
    pub fn new(earlier: &ClassArchive) -> Builder {
        let mut out = Writer::with_names(earlier.names);
        out.bytes.extend_from_slice(if earlier.items.is_empty() { &[0] } else { earlier.items });
        Builder { index: earlier.index.rows().collect(), out }
    }

    /// Returns its offset.
    pub fn add(&mut self, item: &impl Wire) -> u32 {
        let offset = self.out.bytes.len() as u32;
        item.write(&mut self.out);
        offset
    }

    pub fn add_record(&mut self, key: u64, record: &Record) {
        let offset = self.add(record);
        self.index.insert(key, offset);
    }

    pub fn finish(self, image: Option<u64>) -> Option<Vec<u8>> {
        let mut start = Writer::default();
        image.write(&mut start);
        start.put_bytes(&index::encode(self.index));
        start.put_bytes(self.out.names());
        (self.out.bytes.len() < MAX_ITEMS_SIZE).then(|| [start.bytes, self.out.bytes].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HIDDEN: Markers = Markers { caller_sensitive: false, hidden: true, lambda_form: false };

    /// A class whose one method has this text in place of bytecode.
    fn add_class(builder: &mut Builder, key: u64, name: &'static str, body: &str) {
        let slots = Slots::new([(builder.add(&body.to_owned()), HIDDEN)].into_iter());
        let record = Record {
            file_hash: key,
            name: name.as_bytes(),
            format: Format::ClassFile { major: 61, minor: 0 },
            flags: 0,
            superclass: Some(b"java/lang/Object"),
            interfaces: Vec::new(),
            fields: Vec::new(),
            methods: Vec::new(),
            permitted_subclasses: None,
            details: ABSENT,
            slots,
        };
        builder.add_record(key, &record);
    }

    fn reopened(builder: Builder) -> ClassArchive {
        ClassArchive::parse(builder.finish(Some(9)).unwrap().leak()).unwrap()
    }

    fn describe(archive: &ClassArchive, key: u64) -> Option<String> {
        let record = archive.find(key)?;
        Some(format!("{} {}", record.name.escape_ascii(), archive.item::<String>(record.slots.body(0))?))
    }

    #[test]
    fn a_save_keeps_earlier_classes_and_replaces_those_with_the_same_key() {
        let mut first = Builder::new(&ClassArchive::default());
        add_class(&mut first, 2, "B", "b");
        add_class(&mut first, 3, "C", "old");
        let mut second = Builder::new(&reopened(first));
        add_class(&mut second, 3, "C", "new");
        add_class(&mut second, 1, "A", "a");
        let archive = reopened(second);
        let classes: Vec<_> = (0..5).filter_map(|key| describe(&archive, key)).collect();
        assert_eq!(classes, ["A a", "B b", "C new"]);
        assert_eq!((archive.image, archive.item::<String>(ABSENT)), (Some(9), None));
    }

    #[test]
    fn a_slot_holds_the_greatest_offset_beside_any_markers() {
        let offset = MAX_ITEMS_SIZE as u32 - 1;
        for bits in 0..8 {
            let [caller_sensitive, hidden, lambda_form] = [1, 2, 4].map(|bit| bits & bit != 0);
            let markers = Markers { caller_sensitive, hidden, lambda_form };
            let slots = Slots::new([(ABSENT, HIDDEN), (offset, markers)].into_iter());
            assert_eq!((slots.body(1), slots.markers(1)), (offset, markers));
            assert_eq!((slots.body(0), slots.body(2)), (ABSENT, ABSENT));
        }
    }
}
