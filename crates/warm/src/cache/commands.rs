//! What `grimsey cache` prints.

use foldhash::HashSet;
use grimsey_wire::Reader;

use super::entry::Entry;
use super::eviction::{EVICTIONS, Eviction, Holding, Inventory};
use super::packs::PACK_PREFIX;
use super::program::{Program, is_entry_name};
use super::report::{REPORT_PREFIX, printable};
use super::setup::MODULES_PREFIX;
use super::store::{DEX_PREFIX, ReadError, Store};

/// A line for each program, the most recently used first. A pack that several have counts for the first.
pub fn list(store: &Store) -> String {
    let inventory = Inventory::of(store, store.list(|name| name != EVICTIONS));
    let (mut text, mut counted, mut total) = (String::new(), HashSet::default(), 0);
    let kib = |bytes: u64| bytes.div_ceil(1024);
    for holding in &inventory.holdings {
        let (size, whole) = (inventory.size_of(holding, &counted), inventory.size_of(holding, &HashSet::default()));
        let shared = if whole > size { format!("; it shares {} KiB more", kib(whole - size)) } else { String::new() };
        text += &printable(&format!("{:>8} KiB  {}{shared}", kib(size), describe(holding)));
        counted.extend(&holding.files);
        total += size;
    }
    let (limit, folder) = (kib(store.limit()), store.folder().display());
    text + &printable(&format!("{:>8} KiB  of at most {limit} KiB, in {folder}", kib(total)))
}

fn describe(Holding { name, header, .. }: &Holding) -> String {
    match header {
        Ok(header) => {
            let place = header.program.files.first().map(|file| format!(", from {}", file.path)).unwrap_or_default();
            let saves = if header.saves == 1 { "once".to_owned() } else { format!("{} times", header.saves) };
            format!("{}: {} methods, saved {saves}{place}", header.program, header.methods)
        }
        Err(ReadError::NotPrivate) => format!("{name}: another user can write to it"),
        Err(ReadError::Damaged) => format!("{name}: damaged"),
        _ if name.starts_with(MODULES_PREFIX) => "the JDK's modules".to_owned(),
        _ if name.starts_with(DEX_PREFIX) => "an inflated DEX file".to_owned(),
        _ if name.starts_with(PACK_PREFIX) => "classes and code that no entry names".to_owned(),
        _ if is_entry_name(name) => "the report of a run that has saved nothing".to_owned(),
        _ => "a file of another version of grimsey".to_owned(),
    }
}

/// What the latest run took from the cache, and why it did not take the rest. With `words`, the latest of a program that
/// has them in its main class or in the path of a file.
pub fn explain(store: &Store, words: Option<&str>) -> Option<String> {
    let words = words.unwrap_or_default();
    let read = |name: &str| {
        let mut file = store.sections(name).ok()?;
        let program: Program = Reader::new(file.read().ok()?.leak()).get()?;
        // The run may have had other paths than its entry.
        let of_entry =
            || Entry::header(store, &name[REPORT_PREFIX.len()..]).is_ok_and(|it| it.program.is_called(words));
        if program.is_called(words) || of_entry() { String::from_utf8(file.read().ok()?).ok() } else { None }
    };
    store.list(|name| name.starts_with(REPORT_PREFIX)).iter().find_map(|file| read(&file.name)).or_else(|| {
        let eviction = Eviction::all(store).into_iter().find(|eviction| eviction.program.contains(words))?;
        Some(printable(&eviction.program) + &printable(&format!("{eviction}.")))
    })
}
