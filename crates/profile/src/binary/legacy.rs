//! Versions 001 to 012: a head and a body for each DEX file, and receivers grouped by profile index.

use super::stream::{Coding, Indexes, Put, Reader};
use super::{check_size, records};
use crate::profile::check_index;
use crate::{DexId, DexProfile, InlineCache, Profile, Result, TypeRef, Version};

fn is_compressed(version: Version) -> bool {
    version >= Version::V009
}

fn has_heads_first(version: Version) -> bool {
    version >= Version::V010
}

fn has_wide_indexes(version: Version) -> bool {
    matches!(version, Version::V001 | Version::V012)
}

struct Head {
    id: DexId,
    classes: u16,
    hot_bytes: u32,
}

pub(super) fn read(mut file: Reader<'_>, version: Version) -> Result<(Profile, usize)> {
    let count = file.narrow_or_wide(has_wide_indexes(version))?;
    let inflated;
    let mut data = file;
    if is_compressed(version) {
        inflated = data.sized_stream(version.max_read_size())?;
        data = inflated.reader();
    }
    let size = data.len();
    check_size(size, version.max_read_size(), version)?;

    let mut profile = Profile::new(version);
    let mut heads = Vec::new();
    for position in 0..count {
        let start = data.clone();
        let head = read_head(&mut data, version)?;
        if profile.add_dex_file(head.id.clone()).map_err(|error| start.locate(error))? != position {
            return Err(start.malformed(format!("{} is listed twice", head.id.key)));
        }
        if has_heads_first(version) {
            heads.push(head);
        } else {
            read_body(&mut data, version, count, &head, profile.entry_mut(position)?)?;
        }
    }
    for (head, entry) in heads.iter().zip(profile.entries.values_mut()) {
        read_body(&mut data, version, count, head, entry)?;
    }
    data.finish()?;
    Ok((profile, size))
}

fn read_head(data: &mut Reader<'_>, version: Version) -> Result<Head> {
    let key_len = data.u16()?;
    let (classes, hot_bytes) = if version == Version::V001 {
        let methods = data.u16()?;
        (data.u16()?, u32::from(methods) * 2)
    } else {
        (data.u16()?, data.u32()?)
    };
    let checksum = data.u32()?;
    let method_ids = if is_compressed(version) { Some(data.u32()?) } else { None };
    Ok(Head { id: DexId { method_ids, ..DexId::new(data.key(key_len)?, checksum) }, classes, hot_bytes })
}

fn read_body(
    data: &mut Reader<'_>,
    version: Version,
    dex_count: u16,
    head: &Head,
    entry: &mut DexProfile,
) -> Result<()> {
    let coding = if is_compressed(version) { Coding::Deltas } else { Coding::Absolute };
    let classes = Indexes::new(coding, "class", None);
    if version == Version::V001 {
        Indexes::new(coding, "method", None).read_into(&mut entry.planes[0], (head.hot_bytes / 2) as u16, data)?;
        return classes.read_into(&mut entry.class_defs, head.classes, data);
    }
    records::read_hot_list(data.part(head.hot_bytes)?, coding, entry, |list, groups| {
        let mut cache = InlineCache::default();
        for _ in 0..groups {
            let dex = list.narrow_or_wide(has_wide_indexes(version))?;
            check_index("profile", dex, Some(dex_count.into())).map_err(|error| list.locate(error))?;
            for _ in 0..list.u8()? {
                cache.add(TypeRef::Id { dex, index: list.u16()? });
            }
        }
        Ok(cache)
    })?;
    classes.read_into(&mut entry.classes, head.classes, data)?;
    records::read_bitmap(data, version.flags(), entry)
}

/// The profile must fit its version.
pub(super) fn write(profile: &Profile, out: &mut Vec<u8>) -> Result<()> {
    let version = profile.version;
    let (mut data, mut bodies) = (Vec::new(), Vec::new());
    for entry in profile.dex_files() {
        let mut body = Vec::new();
        data.put_count(entry.id.key.len(), "bytes in a key")?;
        if version == Version::V001 {
            body.put_set(entry.hot(), false);
            body.put_set(&entry.class_defs, false);
            data.put_count(entry.hot().len(), "methods of a DEX file")?;
            data.put_count(entry.class_defs.len(), "classes of a DEX file")?;
        } else {
            records::write_hot_list(&mut body, entry, is_compressed(version), |out, types| {
                write_groups(out, types, version)
            })?;
            data.put_count(entry.classes.len(), "classes of a DEX file")?;
            data.put_u32(body.len() as u32);
            body.put_set(&entry.classes, is_compressed(version));
            records::write_bitmap(&mut body, version.flags(), entry);
        }
        data.put_u32(entry.id.checksum);
        if is_compressed(version) {
            data.put_u32(entry.id.method_ids.unwrap_or(0));
        }
        data.extend(entry.id.key.as_bytes());
        if has_heads_first(version) { &mut bodies } else { &mut data }.extend(body);
        check_size(data.len() + bodies.len(), version.max_size(), version)?;
    }
    data.extend(bodies);
    out.put_narrow_or_wide(profile.entries.len() as u16, has_wide_indexes(version));
    if is_compressed(version) {
        out.put_sized_stream(&data);
    } else {
        out.extend(data);
    }
    Ok(())
}

fn write_groups(out: &mut Vec<u8>, receivers: &[TypeRef], version: Version) {
    let ids: Vec<(u16, u16)> = receivers
        .iter()
        .map(|receiver| match *receiver {
            TypeRef::Id { dex, index } => (dex, index),
            TypeRef::Extra(_) => unreachable!("conversion leaves no extra descriptor before version 015"),
        })
        .collect();
    let groups = || ids.chunk_by(|a, b| a.0 == b.0);
    out.push(groups().count() as u8);
    for group in groups() {
        out.put_narrow_or_wide(group[0].0, has_wide_indexes(version));
        out.push(group.len() as u8);
        for &(_, index) in group {
            out.put_u16(index);
        }
    }
}
