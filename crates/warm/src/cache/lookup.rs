//! Which entry a run starts from: its program's own, or else that of a program like it.
//!
//! `may_read` says which entries the run is allowed to see at all; see [`provenance`](super::provenance).

use super::entry::{Entry, Program};
use super::setup::Setup;
use super::store::{ReadError, Store};

/// How many entries of other class paths are looked at for one that resembles this.
const MAX_CANDIDATES: usize = 8;

pub fn own(
    store: &Store,
    setup: &Setup,
    program: &Program,
    may_read: impl Fn(&str) -> bool,
) -> Result<Entry, ReadError> {
    let name = program.entry_name(setup);
    if !may_read(&name) {
        return Err(ReadError::Missing);
    }
    Entry::parse(store.read(&name)?).filter(|entry| entry.header.setup == *setup).ok_or(ReadError::Damaged)
}

/// The entry of a program like this one, and where it is from; or why there is none.
pub fn similar(
    store: &Store,
    setup: &Setup,
    program: &Program,
    may_read: impl Fn(&str) -> bool,
) -> (Option<Entry>, String) {
    let (files, mut origin) = (store.list(), None);
    let named = |main| {
        let prefix = Program::prefix(main);
        files.iter().filter(move |file| file.name.starts_with(&prefix)).take(MAX_CANDIDATES)
    };
    // `grimsey call` has no main class, so any program's entry for its class path serves.
    let own = program.entry_name(setup);
    let alike = files.iter().filter(|file| program.main.is_empty() && Program::differ_only_in_main(&file.name, &own));
    for file in alike.chain(named(&program.main)).chain(named("")).filter(|file| may_read(&file.name)) {
        let entry = store.read(&file.name).ok().and_then(Entry::parse);
        let Some(entry) = entry.filter(|entry| program.resembles(&entry.header.program)) else { continue };
        if entry.header.setup == *setup {
            let origin = format!("It started from the entry of {}", entry.header.program);
            return (Some(entry), origin);
        }
        origin.get_or_insert_with(|| format!("Its entry was for {}", setup.difference_of(&entry.header.setup)));
    }
    (None, origin.unwrap_or("It had no entry".to_owned()))
}
