//! The hot list and the flag bitmap, which all versions from 005 and 009 share.

use super::stream::{Coding, Indexes, Put, Reader};
use crate::index_set::Collector;
use crate::{DexProfile, Flags, InlineCache, Result, TypeRef};

const MISSING_TYPES: u8 = 6;
const MEGAMORPHIC: u8 = 7;

/// Reads hot methods to the end of `list`. `read_types` gets each site's count byte.
pub(super) fn read_hot_list(
    mut list: Reader<'_>,
    coding: Coding,
    entry: &mut DexProfile,
    mut read_types: impl FnMut(&mut Reader<'_>, u8) -> Result<InlineCache>,
) -> Result<()> {
    let mut methods = Indexes::new(coding, "method", entry.id.method_ids);
    let mut hot = Collector::new(list.len() / 2, coding != Coding::Absolute);
    let mut sites = Vec::new();
    while !list.is_empty() {
        let method = methods.next(&mut list)?;
        hot.push(method);
        for _ in 0..list.u16()? {
            let pc = list.u16()?;
            let cache = match list.u8()? {
                MISSING_TYPES => InlineCache::MissingTypes,
                MEGAMORPHIC => InlineCache::Megamorphic,
                count => read_types(&mut list, count)?,
            };
            sites.push(((method, pc), cache));
        }
        methods.read_plain_methods(&mut list, &mut hot);
    }
    hot.add_to(&mut entry.planes[0]);
    entry.add_sites(sites);
    Ok(())
}

/// `write_types` writes a site's count byte and what follows it.
pub(super) fn write_hot_list(
    out: &mut Vec<u8>,
    entry: &DexProfile,
    deltas: bool,
    mut write_types: impl FnMut(&mut Vec<u8>, &[TypeRef]),
) -> Result<()> {
    let mut last = 0;
    for method in entry.hot().iter() {
        out.put_u16(method - last);
        last = if deltas { method } else { 0 };
        out.put_count(entry.inline_caches(method).count(), "call sites in a method")?;
        for (pc, cache) in entry.inline_caches(method) {
            out.put_u16(pc);
            match cache {
                InlineCache::MissingTypes => out.push(MISSING_TYPES),
                InlineCache::Megamorphic => out.push(MEGAMORPHIC),
                InlineCache::Types(receivers) => write_types(out, receivers),
            }
        }
    }
    Ok(())
}

/// The planes in a bitmap for `flags`, with the length of each and of the whole. Hotness has no plane.
fn layout(entry: &DexProfile, flags: Flags) -> (impl Iterator<Item = usize> + use<>, usize, usize) {
    let planes = flags.planes().filter(|&plane| plane != 0);
    let plane_bits = entry.id.method_ids.unwrap_or(0) as usize;
    let bytes = (planes.clone().count() * plane_bits).div_ceil(8);
    (planes, plane_bits, bytes)
}

pub(super) fn read_bitmap(reader: &mut Reader<'_>, flags: Flags, entry: &mut DexProfile) -> Result<()> {
    let (planes, plane_bits, len) = layout(entry, flags);
    let bitmap = reader.bytes(len)?;
    for (position, plane) in planes.enumerate() {
        for first in (0..plane_bits).step_by(64) {
            // Planes are not aligned, so a word can span nine bytes.
            let start = position * plane_bits + first;
            let tail = &bitmap[start / 8..];
            let window = tail.first_chunk().copied().unwrap_or_else(|| {
                let mut padded = [0; 16];
                padded[..tail.len()].copy_from_slice(tail);
                padded
            });
            let bits = (u128::from_le_bytes(window) >> (start % 8)) as u64;
            let in_plane = u64::MAX >> (64 - (plane_bits - first).min(64));
            entry.planes[plane].insert_word((first / 64) as u16, bits & in_plane);
        }
    }
    Ok(())
}

pub(super) fn write_bitmap(out: &mut Vec<u8>, flags: Flags, entry: &DexProfile) {
    let (planes, plane_bits, len) = layout(entry, flags);
    let start = out.len();
    out.resize(start + len, 0);
    for (position, plane) in planes.enumerate() {
        for method in entry.planes[plane].iter() {
            let bit = position * plane_bits + usize::from(method);
            out[start + bit / 8] |= 1 << (bit % 8);
        }
    }
}
