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
/// Offsets have 32 bits.
const MAX_ITEMS_SIZE: usize = u32::MAX as usize;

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

/// For each method, a byte of its markers and four for the offset of its bytecode. They are read in place.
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
        let slots = methods.flat_map(|(body, markers)| {
            let Markers { caller_sensitive, hidden, lambda_form, force_inline, dont_inline, scoped, reserved_stack } =
                markers;
            let bits = [caller_sensitive, hidden, lambda_form, force_inline, dont_inline, scoped, reserved_stack];
            let [a, b, c, d] = body.to_le_bytes();
            [bits.into_iter().rfold(0, |byte, bit| byte << 1 | u8::from(bit)), a, b, c, d]
        });
        Slots(slots.collect())
    }

    fn slot(&self, method: usize) -> [u8; 5] {
        self.0.as_chunks().0.get(method).copied().unwrap_or_default()
    }

    pub fn body(&self, method: usize) -> u32 {
        let [_, offset @ ..] = self.slot(method);
        u32::from_le_bytes(offset)
    }

    pub fn markers(&self, method: usize) -> Markers {
        markers_of(self.slot(method)[0])
    }
}

fn markers_of(byte: u8) -> Markers {
    let [caller_sensitive, hidden, lambda_form, force_inline, dont_inline, scoped, reserved_stack] =
        std::array::from_fn(|bit| byte >> bit & 1 != 0);
    Markers { caller_sensitive, hidden, lambda_form, force_inline, dont_inline, scoped, reserved_stack }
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

    /// A class whose one method has this text in place of bytecode.
    fn add_class(builder: &mut Builder, key: u64, name: &'static str, body: &str) {
        let slots = Slots::new([(builder.add(&body.to_owned()), Markers::default())].into_iter());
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
        for markers in (0..=u8::MAX).map(markers_of) {
            let slots = Slots::new([(ABSENT, markers_of(u8::MAX)), (offset, markers)].into_iter());
            assert_eq!((slots.body(1), slots.markers(1)), (offset, markers));
            assert_eq!((slots.body(0), slots.body(2)), (ABSENT, ABSENT));
        }
    }
}
