//! How the optimiser's output is encoded. A field or a variant that is missing here is a compile error.

use grimsey_bytecode::SymbolId;
use grimsey_bytecode::descriptor::Kind;

use crate::class::fingerprint::ClassKey;
use crate::jit::*;
use crate::wire::{Reader, Wire, Writer};
use crate::{Dispatch, Method, MethodId, wire_enums, wire_structs};

wire_structs! {
    FrameMaps { frame_size, saved_registers, slots, points, places, live_slots, catches, exits, registers, literals }
    Place { method, index, caller }
    Point { offset, place, live, catches }
    Catch { class, offset }
    Exit { offset, registers, objects, nested_locks, cause }
    VirtualObject { class, length, locks, fields, cache }
    ClassKey { fingerprint, dimensions }
}

wire_enums! {
    PoolEntry { 0 Object(id), 1 Method(id), 2 Invalid }
    Cause { 0 Surprise, 1 Blamed(mark), 2 Rarity }
    Mark { 0 Threw, 1 Caught, 2 Hoisting, 3 Ranges, 4 Declined, 5 Surprised, 6 Long, 7 Busy }
    Source { 0 Word(at), 1 Slot(at), 2 Small(value), 3 Literal(at), 4 Pool(at), 5 Virtual(at) }
    Kind { 0 Boolean, 1 Byte, 2 Char, 3 Short, 4 Int, 5 Float, 6 Long, 7 Double, 8 Reference }
    Dispatch { 0 Static, 1 Direct, 2 Virtual(offset), 3 Interface }
}

impl Wire for Optimized {
    fn write(&self, out: &mut Writer) {
        let Optimized { code, entry, pool, relocations, maps, size, guarded_inlines } = self;
        out.put_bytes(code);
        (*entry, *size, *guarded_inlines).write(out);
        pool.write(out);
        relocations.write(out);
        maps.write(out);
    }

    fn read(from: &mut Reader) -> Option<Self> {
        let (code, (entry, size, guarded_inlines)): (&[u8], _) = from.get()?;
        let (pool, relocations, maps) = from.get()?;
        Some(Optimized { code: code.to_vec(), entry, pool, relocations, maps, size, guarded_inlines })
    }
}

impl Wire for MethodId {
    fn write(&self, out: &mut Writer) {
        self.method().write(out);
    }

    fn read(from: &mut Reader) -> Option<Self> {
        Some(from.get::<&Method>()?.id)
    }
}

impl Wire for ObjectId {
    fn write(&self, out: &mut Writer) {
        self.0.write(out);
    }

    fn read(from: &mut Reader) -> Option<Self> {
        from.get().map(ObjectId)
    }
}

impl Wire for SymbolId {
    fn write(&self, out: &mut Writer) {
        self.0.write(out);
    }

    fn read(from: &mut Reader) -> Option<Self> {
        from.get().map(SymbolId)
    }
}
