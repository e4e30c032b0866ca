//! `System.arraycopy` between arrays of a primitive type.

use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{Access, Cause, ClassRef, Mark, MemoryOrder, MethodRef, Writes, layout};

use super::Builder;
use super::calls::Site;
use crate::edit::{Condition, Step};
use crate::ir::*;

/// The most bytes that are copied without a call.
const MAX_SPELLED_OUT: i64 = 32;

impl Builder<'_> {
    /// `Ok` means that the call is still to be made.
    pub fn copy_array(&mut self, method: MethodRef, site: &Site) -> Step {
        let &[source, from, target, to, count] = &site.args[..] else { return Ok(()) };
        let elements =
            [source, target].map(|array| self.e.facts(array).class?.component().filter(|it| it.is_primitive()));
        let same = elements[0].filter(|_| elements[0] == elements[1]).and_then(|element: ClassRef| element.kind());
        if let (Some(kind), Some(length)) = (same, self.e.graph.constant(count))
            && (0..=MAX_SPELLED_OUT).contains(&(length * kind.size() as i64))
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
        let mut pieces = Vec::new();
        for at in (0..size).step_by(kind.size()).map(|at| at.min(size - kind.size() as i64)) {
            let place = [source[0], self.e.binary_with(Binary::Add, source[1], at)];
            let get = Op::Unsafe { access: Access::Get, kind, order: MemoryOrder::Plain };
            pieces.push((at, self.e.emit(get, Ty::of(kind), &place)));
        }
        for (at, piece) in pieces {
            let args = [target[0], self.e.binary_with(Binary::Add, target[1], at), piece];
            self.e.emit(Op::RawStore(kind, Writes::PrimitiveArrays), Ty::Void, &args);
        }
        self.frame.shared = None;
    }
}
