//! What the cache holds for one program: a record for each method that has been warm, found by the method's key.
//!
//! Which entry a run takes is only a guess at where useful records are. Each record stands or falls by its own key.

use std::borrow::Cow;

use grimsey_classpath::ClassPath;
use grimsey_runtime::Name;
use grimsey_runtime::saved::fingerprint::ClassKey;
use grimsey_runtime::tiering::advice::SavedCode;
use grimsey_wire::{Reader, Wire, Writer, wire_structs};
use xxhash_rust::xxh3::xxh3_64;

use super::index::{self, Index};
use super::provenance::Provenance;
use super::setup::Setup;

/// A record goes once its method has not run for this many saves.
pub const MAX_AGE: u32 = 24;

#[derive(Clone)]
pub struct Program {
    /// Empty under `grimsey call`, and in the entry that `grimsey compile` makes, which serves any main class.
    pub main: String,
    /// The name and size of each element of the class path, without its folder.
    pub files: Vec<(String, u64)>,
}

#[derive(Clone)]
pub struct Header {
    pub setup: Setup,
    pub program: Program,
    pub saves: u32,
}

pub struct Record {
    /// The class that holds the method.
    pub class: ClassKey,
    pub class_name: Name,
    pub method_name: Name,
    /// The saves since the method last ran.
    pub age: u32,
    /// Encoded, so that it passes from one save to the next unread.
    pub advice: Cow<'static, [u8]>,
    pub code: Vec<SavedCode>,
}

wire_structs! {
    Program { main, files }
    Header { setup, program, saves }
    Record { class, class_name, method_name, age, advice, code }
}

pub struct Entry {
    pub header: Header,
    pub provenance: Provenance,
    index: Index,
    records: &'static [u8],
}

impl Program {
    pub fn new(main: &str, class_path: &ClassPath) -> Program {
        let describe = |path: &std::path::Path| {
            let size = path.metadata().ok().filter(|metadata| metadata.is_file()).map_or(0, |metadata| metadata.len());
            (path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(), size)
        };
        Program { main: main.to_owned(), files: class_path.elements().iter().map(|it| describe(&it.path)).collect() }
    }

    /// What `grimsey compile` makes an entry for.
    pub fn with_any_main(&self) -> Program {
        Program { main: String::new(), files: self.files.clone() }
    }

    /// How the names of the entries for a main class begin.
    pub fn prefix(main: &str) -> String {
        format!("{:08x}-", xxh3_64(main.as_bytes()) as u32)
    }

    pub fn entry_name(&self, setup: &Setup) -> String {
        let files = self.files.iter().flat_map(|file| [&file.0, ":"]).collect::<String>();
        format!("{}{:08x}-{:016x}", Program::prefix(&self.main), xxh3_64(files.as_bytes()) as u32, setup.hash())
    }

    pub fn differ_only_in_main(entry_name: &str, other: &str) -> bool {
        let [one, other] = [entry_name, other].map(|name| name.split_once('-').map(|(_, rest)| rest));
        one == other
    }

    /// Whether it may be the same program, with some files renamed, added or upgraded.
    pub fn resembles(&self, other: &Program) -> bool {
        let is_shared = |own: &(String, u64)| other.files.iter().any(|it| it.0 == own.0 || (it.1 == own.1 && it.1 > 0));
        (self.main == other.main || self.main.is_empty() || other.main.is_empty()) && self.files.iter().any(is_shared)
    }
}

impl std::fmt::Display for Program {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let first = self.files.first().map_or("no class path", |file| &file.0);
        let main = if self.main.is_empty() { "any program" } else { &self.main };
        match self.files.len() {
            0 | 1 => write!(out, "{main} in {first}"),
            count => write!(out, "{main} in {first} and {} more", count - 1),
        }
    }
}

impl Record {
    /// For the next save, after a run in which its method has not run. `None` once it is too old.
    pub fn aged(self) -> Option<Record> {
        (self.age < MAX_AGE).then(|| Record { age: self.age + 1, ..self })
    }
}

impl Entry {
    /// Every build of grimsey writes the header alike. The records are only for the build that it names.
    pub fn parse(bytes: &'static [u8]) -> Option<Entry> {
        let mut from = Reader::new(bytes);
        let (header, index) = from.get()?;
        let provenance = Provenance(*bytes.last_chunk()?);
        Some(Entry { header, provenance, index: Index::new(index), records: from.bytes })
    }

    pub fn encode(header: &Header, provenance: Provenance, mut records: Vec<(u64, Record)>) -> Vec<u8> {
        // Of a method that two loaders have had, the record with more code stays.
        records.sort_by_key(|(key, record)| (*key, std::cmp::Reverse(record.code.len())));
        records.dedup_by_key(|record| record.0);
        let (mut body, mut rows) = (Writer::default(), Vec::with_capacity(records.len()));
        for (key, record) in &records {
            rows.push((*key, body.bytes.len() as u32));
            record.write(&mut body);
        }
        let mut start = Writer::default();
        header.write(&mut start);
        start.put_bytes(&index::encode(rows));
        body.bytes.splice(..0, start.bytes);
        body.bytes.extend(provenance.0);
        body.bytes
    }

    pub fn len(&self) -> usize {
        self.index.len()
    }

    pub fn find(&self, key: u64) -> Option<Record> {
        self.record_at(self.index.find(key)?)
    }

    pub fn records(&self) -> impl Iterator<Item = (u64, Record)> {
        self.index.rows().filter_map(|(key, offset)| Some((key, self.record_at(offset)?)))
    }

    fn record_at(&self, offset: u32) -> Option<Record> {
        Reader::new(self.records.get(offset as usize..)?).get()
    }
}
