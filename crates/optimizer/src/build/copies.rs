//! `System.arraycopy` between arrays of a primitive type, and `Unsafe.copyMemory`.

use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{Access, Cause, ClassRef, Mark, MemoryOrder, MethodRef, Writes, layout};

use super::Builder;
use super::calls::Site;
use crate::edit::{Condition, Step};
use crate::ir::*;

/// The most bytes that are copied without a call, in general registers and in vectors.
const MAX_IN_WORDS: i64 = 32;
const MAX_IN_VECTORS: i64 = 4 * VECTOR_SIZE as i64;

impl Builder<'_> {
    /// `Ok` means that the call is still to be made.
    pub fn copy_array(&mut self, method: MethodRef, site: &Site) -> Step {
        let &[source, from, target, to, count] = &site.args[..] else { return Ok(()) };
        let elements =
            [source, target].map(|array| self.e.facts(array).class?.component().filter(|it| it.is_primitive()));
        let same = elements[0].filter(|_| elements[0] == elements[1]).and_then(|element: ClassRef| element.kind());
        if let (Some(kind), Some(length)) = (same, self.e.graph.constant(count))
            && self.is_short_copy(length * kind.size() as i64)
            && !self.is_marked(Mark::Declined)
            && !self.e.context.is_careful
        {
            let places = [self.place_of(source, from, count, kind)?, self.place_of(target, to, count, kind)?];
            self.copy_bytes(places, length * kind.size() as i64);
            return self.resume(site, None);
        }
        match self.e.context.vm.routine(method).filter(|_| elements != [None, None]) {
            Some(routine) => self.call_routine(method, routine, Writes::PrimitiveArrays, site),
            None => Ok(()),
        }
    }

    /// The caller has checked that each side is null or an array of a primitive type. `None` if the call is still to be made.
    pub fn copy_memory(&mut self, args: &[Value]) -> Option<Value> {
        let &[_, source, from, target, to, size] = args else { return None };
        let size = self.e.graph.constant(size).filter(|&size| self.is_short_copy(size))?;
        self.copy_bytes([[source, from], [target, to]], size);
        Some(Value::NONE)
    }

    fn is_short_copy(&self, size: i64) -> bool {
        (0..=if self.e.context.processor.has_vectors { MAX_IN_VECTORS } else { MAX_IN_WORDS }).contains(&size)
    }

    /// Guards that the array has so many elements from `start` on. Returns it, and the offset of the first.
    fn place_of(&mut self, array: Value, start: Value, count: Value, kind: Kind) -> Step<[Value; 2]> {
        let non_null = self.e.non_null(array);
        self.guard_for(non_null, Cause::Blamed(Mark::Declined))?;
        self.require_natural(start)?;
        let length = self.e.length(array);
        let last_start = self.e.binary(Binary::Sub, length, count);
        self.guard_for(Condition::new(Test::Less, last_start, start).not(), Cause::Blamed(Mark::Declined))?;
        let index = self.e.widen(start);
        let bytes = self.e.binary_with(Binary::Mul, index, kind.size() as i64);
        Ok([array, self.e.binary_with(Binary::Add, bytes, layout::ARRAY_DATA as i64)])
    }

    /// In the widest pieces that fit, of which the last may overlap the one before. All are read before any is written.
    fn copy_bytes(&mut self, [source, target]: [[Value; 2]; 2], size: i64) {
        let kinds = [Kind::Long, Kind::Int, Kind::Short, Kind::Byte];
        let Some(kind) = kinds.into_iter().find(|kind| kind.size() as i64 <= size) else { return };
        let (width, ty, load, store) = if size > MAX_IN_WORDS {
            let [load, store] = [Packed::Load, Packed::Store].map(|op| Op::Packed(op(VECTOR_SIZE as u8), Kind::Byte));
            (VECTOR_SIZE, Ty::Packed, load, store)
        } else {
            let load = Op::Unsafe { access: Access::Get, kind, order: MemoryOrder::Plain };
            (kind.size(), Ty::of(kind), load, Op::RawStore(kind, Writes::PrimitiveArrays))
        };
        let mut pieces = Vec::new();
        for at in (0..size).step_by(width).map(|at| at.min(size - width as i64)) {
            let place = [source[0], self.e.binary_with(Binary::Add, source[1], at)];
            pieces.push((at, self.e.emit(load, ty, &place)));
        }
        for (at, piece) in pieces {
            let args = [target[0], self.e.binary_with(Binary::Add, target[1], at), piece];
            self.e.emit(store, Ty::Void, &args);
        }
        self.frame.shared = None;
    }
}
