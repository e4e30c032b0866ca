//! Baseline code in a form that a later run can install.
//!
//! The baseline compiler is a function of a method's bytecode and of the facts about its symbols, so its output is found
//! by a hash of those, and nothing else has to be checked.

use std::hash::{Hash, Hasher};

use grimsey_bytecode::Body;
use grimsey_wire::{Reader, Wire, Writer, wire_enums, wire_structs};
use xxhash_rust::xxh3::xxh3_64;

use crate::compiler::{Compiled, Datum, Fact, Relocation, Site, SiteKind};
use crate::{Method, events};

wire_structs! {
    Relocation { end, datum }
    Site { offset, index, kind }
}

wire_enums! {
    Datum { 0 Class(at), 1 Literal(at), 2 Cell(at), 3 Hits(at), 4 Counter(at) }
    SiteKind { 0 Call, 1 Step, 2 Unlinked, 3 Poll, 4 HotCall, 5 HotLoop }
}

/// `None` if the code is not to be saved or restored.
pub(crate) fn key(method: &Method, body: &Body, facts: &[Fact], counts: bool) -> Option<u64> {
    // Tools want the offset of each instruction, which is not saved.
    let is_saved = crate::saved::fingerprint::is_enabled() && !events::is_watched();
    (is_saved && method.is_listed() && !method.is_redefined()).then(|| {
        let mut hasher = Gathering(Vec::with_capacity(32 * (facts.len() + 1)));
        // The length tells whether verification has added an instruction.
        (method.key(), body.insns.len(), facts, counts).hash(&mut hasher);
        hasher.finish()
    })
}

/// Hashes all at once, which is several times faster than word by word.
struct Gathering(Vec<u8>);

impl Hasher for Gathering {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxh3_64(&self.0)
    }
}

impl Compiled {
    pub fn encode(&self, out: &mut Writer) {
        let Compiled { code, class_pool, literal_pool, cells, relocations, sites, entries, starts: _ } = self;
        out.put_bytes(code);
        class_pool.write(out);
        literal_pool.write(out);
        cells.write(out);
        relocations.write(out);
        sites.write(out);
        entries.write(out);
    }

    pub fn decode(bytes: &'static [u8]) -> Option<Compiled> {
        let mut from = Reader::new(bytes);
        let code = from.take_bytes()?.to_vec();
        let ((class_pool, literal_pool, cells), (relocations, sites, entries)) = from.get()?;
        Some(Compiled { code, class_pool, literal_pool, cells, relocations, sites, entries, starts: Vec::new() })
    }
}
