//! Versions 015 and 016: a table of sections, and type indexes relative to the entry that holds them.

use grimsey_bytecode::mutf8;

use super::stream::{Coding, Indexes, Put, Reader, deflate};
use super::{check_size, records};
use crate::profile::out_of_range;
use crate::{DexId, DexProfile, Flags, InlineCache, Profile, Result, TypeRef, Version};

const DEX_FILES: u32 = 0;
const DESCRIPTORS: u32 = 1;
const CLASSES: u32 = 2;
const METHODS: u32 = 3;

const HEADER_LEN: usize = 12;
const TABLE_ROW_LEN: usize = 16;
const NO_TYPE: u32 = 65_535;

pub(super) fn read(mut table: Reader<'_>, version: Version, file: &Reader<'_>) -> Result<(Profile, usize)> {
    let count = table.u32()?;
    if count == 0 {
        return Err(table.malformed("the profile has no sections"));
    }
    let mut decoder = Decoder { profile: Profile::new(version), dex: Vec::new(), extra: Vec::new() };
    let (mut total, mut compressed) = (HEADER_LEN, 0);
    for position in 0..count {
        let row = table.clone();
        let (kind, offset, size, inflated_size) = (table.u32()?, table.u32()?, table.u32()?, table.u32()?);
        total = total
            .saturating_add(TABLE_ROW_LEN)
            .saturating_add(if inflated_size == 0 { size } else { inflated_size } as usize);
        check_size(total, version.max_read_size(), version).map_err(|error| row.locate(error))?;
        if (kind == DEX_FILES) != (position == 0) {
            return Err(row.malformed("the section of DEX files must be listed first, and once"));
        }
        if kind > METHODS {
            continue;
        }
        let mut section = file.clone();
        section
            .part(offset)
            .map_err(|_| row.malformed(format!("a section starts at {offset:#x}, past the end of the file")))?;
        let section = section.part(size)?;
        if inflated_size == 0 {
            decoder.section(kind, section)?;
        } else {
            // Sections may overlap and a stream may be far longer than what it yields, so input is counted too.
            compressed += section.len();
            check_size(compressed, version.max_read_size(), version).map_err(|error| row.locate(error))?;
            decoder.section(kind, section.inflate(inflated_size)?.reader())?;
        }
    }
    Ok((decoder.profile, total))
}

/// A file may repeat a key or a descriptor, so its numbering can differ from the profile's.
struct Decoder {
    profile: Profile,
    dex: Vec<u16>,
    extra: Vec<TypeRef>,
}

/// The type indexes of one entry: its own ids, then the extra descriptors.
struct TypeSpace<'a> {
    dex: u16,
    type_ids: u32,
    extra: &'a [TypeRef],
}

impl TypeSpace<'_> {
    fn read(&self, reader: &mut Reader<'_>, count: u16, mut found: impl FnMut(TypeRef)) -> Result<()> {
        let len = (self.type_ids + self.extra.len() as u32).min(NO_TYPE);
        let mut indexes = Indexes::new(Coding::StrictDeltas, "type", Some(len));
        for _ in 0..count {
            let index = indexes.next(reader)?;
            found(match u32::from(index).checked_sub(self.type_ids) {
                Some(extra) => self.extra[extra as usize],
                None => TypeRef::Id { dex: self.dex, index },
            });
        }
        Ok(())
    }
}

impl Decoder {
    fn section(&mut self, kind: u32, mut section: Reader<'_>) -> Result<()> {
        match kind {
            DEX_FILES => {
                for _ in 0..section.u16()? {
                    self.dex_file(&mut section)?;
                }
                section.finish()
            }
            DESCRIPTORS => {
                for _ in 0..section.u16()? {
                    self.descriptor(&mut section)?;
                }
                Ok(())
            }
            _ => {
                while !section.is_empty() {
                    self.record(kind, &mut section)?;
                }
                Ok(())
            }
        }
    }

    fn dex_file(&mut self, section: &mut Reader<'_>) -> Result<()> {
        let start = section.clone();
        let (checksum, type_ids, method_ids) = (section.u32()?, section.u32()?, section.u32()?);
        let id = DexId::new(section.prefixed_key()?, checksum).with_sizes(method_ids, type_ids);
        self.dex.push(self.profile.add_dex_file(id).map_err(|error| start.locate(error))?);
        Ok(())
    }

    fn descriptor(&mut self, section: &mut Reader<'_>) -> Result<()> {
        let start = section.clone();
        let len = section.u16()?;
        let text = mutf8::decode(section.bytes(len.into())?);
        let text = text.ok_or_else(|| start.malformed("a descriptor is not modified UTF-8"))?;
        self.extra.push(self.profile.add_extra_descriptor(&text).map_err(|error| start.locate(error))?);
        Ok(())
    }

    fn record(&mut self, kind: u32, section: &mut Reader<'_>) -> Result<()> {
        let (version, start) = (self.profile.version, section.clone());
        let listed = section.u16()?;
        let unknown = || start.locate(out_of_range("profile", listed.into(), self.dex.len() as u32));
        let dex = *self.dex.get(usize::from(listed)).ok_or_else(unknown)?;
        let entry = self.profile.entry_mut(dex)?;
        let types = TypeSpace { dex, type_ids: entry.id.type_ids.unwrap_or(0), extra: &self.extra };
        if kind == CLASSES {
            let count = section.u16()?;
            return types.read(section, count, |class| match class {
                TypeRef::Id { index, .. } => entry.classes.insert(index),
                TypeRef::Extra(index) => entry.extra_classes.insert(index),
            });
        }
        let len = section.u32()?;
        let mut record = section.part(len)?;
        let flags = Flags::from_bits(record.u16()?);
        if !version.flags().contains(flags) {
            return Err(record.malformed(format!("flags {:#x} are not allowed in version {version}", flags.bits())));
        }
        records::read_bitmap(&mut record, flags, entry)?;
        if !flags.contains(Flags::HOT) {
            return record.finish();
        }
        records::read_hot_list(record, Coding::StrictDeltas, entry, |list, count| {
            if count > 4 {
                return Err(list.malformed(format!("a call site cannot list {count} types")));
            }
            let mut cache = InlineCache::default();
            types.read(list, count.into(), |receiver| cache.add(receiver))?;
            Ok(cache)
        })
    }
}

/// The number that stands for `class` in an entry's records, unless there is no room for it.
pub(crate) fn type_index(class: TypeRef, holder: &DexId) -> Option<u16> {
    let index = match class {
        TypeRef::Id { index, .. } => index.into(),
        TypeRef::Extra(index) => holder.type_ids? + u32::from(index),
    };
    (index < NO_TYPE).then_some(index as u16)
}

/// The profile must fit its version.
pub(super) fn write(profile: &Profile, out: &mut Vec<u8>) -> Result<()> {
    let version = profile.version;
    let [mut dex_files, mut descriptors, mut classes, mut methods] = <[Vec<u8>; 4]>::default();
    dex_files.put_u16(profile.entries.len() as u16);
    if !profile.extra.is_empty() {
        descriptors.put_u16(profile.extra.len() as u16);
        for text in &profile.extra {
            descriptors.put_prefixed(&mutf8::encode(text))?;
        }
    }
    for (dex, entry) in (0..).zip(profile.dex_files()) {
        let id = &entry.id;
        for field in [id.checksum, id.type_ids.unwrap_or(0), id.method_ids.unwrap_or(0)] {
            dex_files.put_u32(field);
        }
        dex_files.put_prefixed(id.key.as_bytes())?;
        write_classes(&mut classes, dex, entry)?;
        write_methods(&mut methods, dex, entry)?;
        check_size(methods.len(), version.max_size(), version)?;
    }

    let mut sections = vec![(DEX_FILES, dex_files), (DESCRIPTORS, descriptors), (CLASSES, classes), (METHODS, methods)];
    sections.retain(|(_, data)| !data.is_empty());
    let start = HEADER_LEN + TABLE_ROW_LEN * sections.len();
    check_size(start + sections.iter().map(|(_, data)| data.len()).sum::<usize>(), version.max_size(), version)?;
    out.put_u32(sections.len() as u32);
    let mut contents = Vec::new();
    for (kind, data) in sections {
        let (inflated_size, stored) = if kind == DEX_FILES { (0, data) } else { (data.len(), deflate(&data)) };
        for field in [kind as usize, start + contents.len(), stored.len(), inflated_size] {
            out.put_u32(field as u32);
        }
        contents.extend(stored);
    }
    out.extend(contents);
    Ok(())
}

fn write_classes(out: &mut Vec<u8>, dex: u16, entry: &DexProfile) -> Result<()> {
    let extra = entry.extra_classes().filter_map(|index| type_index(TypeRef::Extra(index), &entry.id));
    let indexes: Vec<u16> = entry.classes().chain(extra).collect();
    if !indexes.is_empty() {
        out.put_u16(dex);
        out.put_count(indexes.len(), "classes of a DEX file")?;
        out.put_deltas(indexes);
    }
    Ok(())
}

fn write_methods(out: &mut Vec<u8>, dex: u16, entry: &DexProfile) -> Result<()> {
    let flags = entry.used_flags();
    if flags.is_empty() {
        return Ok(());
    }
    let mut record = Vec::new();
    record.put_u16(flags.bits());
    records::write_bitmap(&mut record, flags, entry);
    records::write_hot_list(&mut record, entry, true, |out, receivers| {
        out.push(receivers.len() as u8);
        out.put_deltas(receivers.iter().filter_map(|&receiver| type_index(receiver, &entry.id)));
    })?;
    out.put_u16(dex);
    out.put_u32(record.len() as u32);
    out.extend(record);
    Ok(())
}
