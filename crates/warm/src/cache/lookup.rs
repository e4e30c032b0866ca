//! Which entry a run starts from: its program's own, or else that of a program like it, or else any other's.
//!
//! `may_read` says which entries the run is allowed to see at all; see [`provenance`](super::provenance).

use super::entry::{Entry, Header};
use super::eviction::Eviction;
use super::program::{Program, is_entry_name};
use super::setup::Setup;
use super::store::{ReadError, Store};

/// How many entries of each sort are looked at, the most recently used first.
const MAX_CANDIDATES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kinship {
    Own,
    /// It has the main class, or is for any. Only the run can show whether it is the same program.
    Relative,
    /// It has the JDK in common, and perhaps libraries. Its counts are not taken, and nothing that goes unused is kept.
    Stranger,
}

#[derive(Default)]
pub struct Choice {
    pub source: Option<(Entry, Kinship)>,
    /// Why the program has no entry of its own, if a user can act on that.
    pub hindrance: Option<String>,
}

pub struct Lookup<'l> {
    pub store: &'l Store,
    pub setup: &'l Setup,
    pub may_read: &'l dyn Fn(&str) -> bool,
}

impl Lookup<'_> {
    pub fn own(&self, program: &Program) -> Result<Entry, ReadError> {
        let name = program.entry_name(self.setup);
        if !(self.may_read)(&name) {
            return Err(ReadError::Missing);
        }
        Some(Entry::open(self.store, &name)?).filter(|it| it.header.setup == *self.setup).ok_or(ReadError::Damaged)
    }

    pub fn choose(&self, program: &Program) -> Choice {
        let hindrance = match self.own(program) {
            Ok(entry) => return Choice { source: Some((entry, Kinship::Own)), hindrance: None },
            Err(ReadError::Damaged) => "Its entry was damaged",
            Err(ReadError::NotPrivate) => "Its entry was ignored, since another user can write to it",
            Err(ReadError::Missing) => return self.choose_other(program),
        };
        Choice { source: None, hindrance: Some(hindrance.to_owned()) }
    }

    fn choose_other(&self, program: &Program) -> Choice {
        let (own, prefixes) = (program.entry_name(self.setup), [&*program.main, ""].map(Program::prefix));
        // `grimsey call` has no main class, so any program's entry for its class path serves.
        let relatives = self.headers(|name| {
            prefixes.iter().any(|prefix| name.starts_with(prefix))
                || program.main.is_empty() && Program::have_same_file_names(name, &own)
        });
        let likeness = |header: &Header| program.likeness(&header.program);
        let is_akin = |header: &&Header| likeness(header) > 0;
        let usable = relatives.iter().filter(|(_, header)| {
            self.setup.can_use(&header.setup) && (is_akin(&header) || header.program.main == program.main)
        });
        let rank = |header: &Header| {
            (is_akin(&header), header.setup == *self.setup, likeness(header), !header.program.main.is_empty())
        };
        let relative = usable.rev().max_by_key(|(_, header)| rank(header));

        let nearest = relative.map(|(_, header)| header).or_else(|| relatives.iter().map(|it| &it.1).find(is_akin));
        let hindrance = match nearest.filter(|header| header.setup != *self.setup) {
            Some(header) => Some(format!("Its entry was for {}", self.setup.difference_of(&header.setup))),
            None if program.main.is_empty() => None,
            None => Eviction::all(self.store).iter().find(|it| it.entry == own).map(Eviction::to_string),
        };
        let source = match relative {
            Some((name, _)) => self.open(name).zip(Some(Kinship::Relative)),
            None if program.main.is_empty() => None,
            None => self.best_stranger(program).zip(Some(Kinship::Stranger)),
        };
        Choice { source, hindrance }
    }

    fn best_stranger(&self, program: &Program) -> Option<Entry> {
        let setup = format!("{:016x}", self.setup.hash());
        let strangers = self.headers(|name| name.ends_with(&setup));
        let rank = |header: &Header| (program.shared_size(&header.program), header.jdk_classes);
        self.open(&strangers.iter().max_by_key(|(_, header)| rank(header))?.0)
    }

    /// The most recently used first.
    fn headers(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<(String, Header)> {
        let names = self.store.list(|name| is_entry_name(name) && is_wanted(name)).into_iter().map(|file| file.name);
        let readable = names.take(MAX_CANDIDATES).filter(|name| (self.may_read)(name));
        readable.filter_map(|name| Some((name.clone(), Entry::header(self.store, &name).ok()?))).collect()
    }

    /// It may have been replaced since its header was read.
    fn open(&self, name: &str) -> Option<Entry> {
        Entry::open(self.store, name).ok().filter(|entry| self.setup.can_use(&entry.header.setup))
    }
}
