//! Baseline code in a form that a later run can install.
//!
//! The baseline compiler is a function of a method's bytecode and of the facts about its symbols, so its output is found
//! by a hash of those, and nothing else has to be checked.

use std::hash::Hash;

use grimsey_bytecode::Body;
use grimsey_wire::{Reader, Wire, Writer, wire_enums, wire_structs};
use xxhash_rust::xxh3::Xxh3Default;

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
        let mut hasher = Xxh3Default::new();
        // The length tells whether verification has added an instruction.
        (method.key(), body.insns.len(), facts, counts).hash(&mut hasher);
        hasher.digest()
    })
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

    pub fn decode(bytes: &[u8]) -> Option<Compiled> {
        // SAFETY: the reader ends with this call, and nothing that is read from it here borrows.
        let mut from = Reader::new(unsafe { &*std::ptr::from_ref(bytes) });
        let code = from.take_bytes()?.to_vec();
        let ((class_pool, literal_pool, cells), (relocations, sites, entries)) = from.get()?;
        Some(Compiled { code, class_pool, literal_pool, cells, relocations, sites, entries, starts: Vec::new() })
    }
}
