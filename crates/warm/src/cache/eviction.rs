//! Whose files are whose, and keeping the folder within its limit.
//!
//! A program goes whole or stays whole. A pack stays while any entry names it.

use std::time::{Duration, SystemTime};

use foldhash::{HashMap, HashSet};
use grimsey_profile::files::Draft;
use grimsey_wire::{Reader, Wire, Writer, wire_structs};

use super::aot::AOT_PREFIX;
use super::entry::{Entry, Header};
use super::packs::PACK_PREFIX;
use super::program::is_entry_name;
use super::report::REPORT_PREFIX;
use super::store::{Listed, ReadError, Store};

pub const EVICTIONS: &str = "evictions-00000000";
const MAX_EVICTIONS: usize = 64;
/// A run publishes its pack before its entry. One that is older and in no entry was left by a killed run.
const GRACE: Duration = Duration::from_secs(60);

/// The files of a program, or one file that is no program's.
pub struct Holding {
    pub name: String,
    /// With its packs, which others may share.
    pub files: Vec<String>,
    pub header: Result<Header, ReadError>,
    pub used: SystemTime,
}

pub struct Inventory {
    /// The most recently used first.
    pub holdings: Vec<Holding>,
    sizes: HashMap<String, u64>,
}

pub struct Eviction {
    pub entry: String,
    pub program: String,
    pub size: u64,
    pub limit: u64,
}

wire_structs! { Eviction { entry, program, size, limit } }

impl Inventory {
    /// `files` are the most recently used first.
    pub fn of(store: &Store, files: Vec<Listed>) -> Inventory {
        let (mut holdings, mut positions) = (Vec::new(), HashMap::default());
        let (packs, others): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.name.starts_with(PACK_PREFIX));
        for Listed { name, used, .. } in others {
            let owner = [REPORT_PREFIX, AOT_PREFIX].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
            let position = *positions.entry(owner).or_insert(holdings.len());
            if position == holdings.len() {
                let header = if is_entry_name(owner) { Entry::header(store, owner) } else { Err(ReadError::Missing) };
                let files = header.as_ref().map_or(Vec::new(), |header| header.packs.clone());
                holdings.push(Holding { name: owner.to_owned(), files, header, used: *used });
            }
            holdings[position].files.push(name.clone());
        }
        let named: HashSet<String> = holdings.iter().flat_map(|holding| holding.files.clone()).collect();
        for Listed { name, used, .. } in packs.into_iter().filter(|pack| !named.contains(&pack.name)) {
            let header = Err(ReadError::Missing);
            holdings.push(Holding { name: name.clone(), files: vec![name.clone()], header, used: *used });
        }
        Inventory { holdings, sizes: files.into_iter().map(|file| (file.name, file.size)).collect() }
    }

    /// Of those of its files that are not `counted` already.
    pub fn size_of(&self, holding: &Holding, counted: &HashSet<&String>) -> u64 {
        holding.files.iter().filter(|&file| !counted.contains(file)).filter_map(|file| self.sizes.get(file)).sum()
    }
}

/// Removes the programs that have been unused for longest, until the rest fit the limit. Removes the `replaced` packs too,
/// unless another entry names them.
pub fn evict(store: &Store, replaced: &[String]) {
    if store.is_read_only {
        return;
    }
    Draft::sweep(store.folder());
    let (files, limit) = (store.list(|name| name != EVICTIONS), store.limit());
    let is_over = files.iter().map(|file| file.size).sum::<u64>() > limit;
    if replaced.is_empty() && !is_over {
        return;
    }
    let inventory = Inventory::of(store, files);
    let (mut kept, mut total, mut evictions) = (HashSet::default(), 0, Vec::new());
    // Reading every header takes a while, so a full cache makes room for several saves.
    let (target, mut has_program, mut is_full) = (if is_over { limit - limit / 8 } else { limit }, false, false);
    for holding in &inventory.holdings {
        let is_left_over = holding.name.starts_with(PACK_PREFIX)
            && (replaced.contains(&holding.name) || holding.used.elapsed().is_ok_and(|age| age > GRACE));
        let size = inventory.size_of(holding, &kept);
        let is_program = holding.header.is_ok();
        // One that would not fit alone costs no other.
        is_full |= is_program && has_program && total + size > target && size <= limit;
        if total + size <= limit && !is_left_over && !(is_full && is_program) {
            (total, has_program) = (total + size, has_program || is_program);
            kept.extend(&holding.files);
        } else if let Ok(header) = &holding.header {
            evictions.push(Eviction { entry: holding.name.clone(), program: header.program.to_string(), size, limit });
        }
    }
    for file in inventory.sizes.keys().filter(|&file| !kept.contains(file)) {
        store.remove(file);
    }
    if !evictions.is_empty() {
        evictions.extend(Eviction::all(store));
        evictions.truncate(MAX_EVICTIONS);
        let mut out = Writer::default();
        evictions.write(&mut out);
        let _ = store.write(EVICTIONS, &[&out.bytes]);
    }
}

impl Eviction {
    /// The latest first.
    pub fn all(store: &Store) -> Vec<Eviction> {
        let bytes = store.sections(EVICTIONS).and_then(|mut file| file.read());
        bytes.ok().and_then(|bytes| Reader::new(bytes.leak()).get()).unwrap_or_default()
    }
}

impl std::fmt::Display for Eviction {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [size, limit] = [self.size, self.limit].map(|bytes| bytes.div_ceil(1 << 20));
        write!(out, "Its entry of {size} MiB was evicted, since the cache was full at {limit} MiB. ")?;
        write!(out, "GRIMSEY_CACHE_SIZE raises that limit")
    }
}
