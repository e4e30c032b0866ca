//! What the cache holds for one program: the names of its packs, and a record for each method that has been warm, found by
//! the method's key.
//!
//! Which entry a run takes is only a guess at where useful records are. Each record stands or falls by its own key.
//! The file's sections are its [`Provenance`], its header, its index and its records.

use std::io;

use foldhash::HashMap;
use grimsey_runtime::Name;
use grimsey_runtime::saved::fingerprint::ClassKey;
use grimsey_runtime::tiering::advice::{Advice, SavedCode};
use grimsey_wire::{Reader, Wire, Writer, wire_structs};

use super::index::{self, Index};
use super::program::Program;
use super::provenance::Provenance;
use super::setup::Setup;
use super::store::{ReadError, Sections, Store};

/// A record goes once its method has not run for this many saves.
pub const MAX_AGE: u8 = 24;

/// Every build of grimsey writes it alike. The rest is only for the build that it names.
#[derive(Clone)]
pub struct Header {
    pub setup: Setup,
    pub program: Program,
    pub saves: u32,
    pub methods: u32,
    /// How many of the JDK's classes its latest run has loaded.
    pub jdk_classes: u32,
    pub packs: Vec<String>,
}

#[derive(Clone)]
pub struct Record {
    /// The saves since the method last ran.
    pub age: u8,
    pub code: Vec<SavedCode>,
    /// The class that holds the method.
    pub class: ClassKey,
    pub class_name: Name,
    pub method_name: Name,
}

wire_structs! {
    Header { setup, program, saves, methods, jdk_classes, packs }
    Record { age, code, class, class_name, method_name }
}

/// What follows a record. It passes from one save to the next unread.
#[derive(Clone, Copy)]
pub struct EncodedAdvice(pub &'static [u8]);

impl EncodedAdvice {
    pub fn decode(self) -> Option<Advice> {
        Reader::new(self.0).get()
    }
}

pub struct Entry {
    pub name: String,
    pub header: Header,
    pub provenance: Provenance,
    index: Index,
    records: &'static [u8],
}

impl Record {
    /// For the next save, after a run in which its method has not run. `None` once it is too old.
    pub fn aged(self) -> Option<Record> {
        (self.age < MAX_AGE).then(|| Record { age: self.age + 1, ..self })
    }
}

fn read_start(file: &mut Sections) -> Result<(Provenance, Header), ReadError> {
    let provenance = Provenance::read(file)?;
    Ok((provenance, Reader::new(file.read()?.leak()).get().ok_or(ReadError::Damaged)?))
}

impl Entry {
    pub fn header(store: &Store, name: &str) -> Result<Header, ReadError> {
        Ok(read_start(&mut store.sections(name)?)?.1)
    }

    pub fn open(store: &Store, name: &str) -> Result<Entry, ReadError> {
        let mut file = store.sections(name)?;
        let (provenance, header) = read_start(&mut file)?;
        let index = Index::new(file.read()?.leak());
        Ok(Entry { name: name.to_owned(), header, provenance, index, records: file.map()?.0 })
    }

    pub fn find(&self, key: u64) -> Option<(Record, EncodedAdvice)> {
        self.record_at(self.index.find(key)?.place)
    }

    /// Those whose keys are wanted.
    pub fn records(&self, is_wanted: impl Fn(u64) -> bool) -> impl Iterator<Item = (u64, Record, EncodedAdvice)> {
        self.index.all().filter(move |found| is_wanted(found.key)).filter_map(|found| {
            let (record, advice) = self.record_at(found.place)?;
            Some((found.key, record, advice))
        })
    }

    fn record_at(&self, place: std::ops::Range<usize>) -> Option<(Record, EncodedAdvice)> {
        let mut from = Reader::new(self.records.get(place)?);
        Some((from.get()?, EncodedAdvice(from.bytes)))
    }
}

/// The records of the next entry.
#[derive(Default)]
pub struct Records {
    /// With the record's code.
    places: HashMap<u64, (std::ops::Range<u32>, Vec<SavedCode>)>,
    out: Writer,
}

impl Records {
    /// Of a method that several loaders have had, the first record with the most code stays.
    pub fn wants(&self, key: u64, versions: usize) -> bool {
        self.places.get(&key).is_none_or(|(_, known)| known.len() < versions)
    }

    pub fn has(&self, key: u64) -> bool {
        self.places.contains_key(&key)
    }

    pub fn add(&mut self, key: u64, record: Record, write_advice: impl FnOnce(&mut Writer)) {
        if self.wants(key, record.code.len()) {
            let start = self.size() as u32;
            record.write(&mut self.out);
            write_advice(&mut self.out);
            self.places.insert(key, (start..self.size() as u32, record.code));
        }
    }

    pub fn size(&self) -> usize {
        self.out.bytes.len()
    }

    pub fn code(&self) -> impl Iterator<Item = &SavedCode> {
        self.places.values().flat_map(|(_, code)| code)
    }

    pub fn write(&self, store: &Store, name: &str, header: Header, provenance: Provenance) -> io::Result<()> {
        let mut start = Writer::default();
        Header { methods: self.places.len() as u32, ..header }.write(&mut start);
        let index = index::encode(self.places.iter().map(|(&key, (place, _))| (key, place.clone())));
        store.write(name, &[&provenance.0, &start.bytes, &index, &self.out.bytes])
    }
}
