//! The native methods that a rehearsal can get past.

use grimsey_bytecode::descriptor::Kind;
use grimsey_heap::Ref;

use super::overlay::{Site, Variable, narrow};
use super::rehearsal::{Halt, Rehearsal, Step, can_hold, require};
use crate::compiler::Access;
use crate::known::Effect;
use crate::{Method, Obj, Thread, layout};

impl Rehearsal {
    pub(super) fn call_native(
        &mut self,
        t: &mut Thread,
        method: &'static Method,
        values: &[u64],
        site: Site,
    ) -> Step<u64> {
        let effect = Effect::of(method).ok_or(Halt::GaveUp)?;
        match effect {
            Effect::None => return Ok(values[0]),
            Effect::CopiesElements => return self.copy_elements(t, values, site).map(|()| 0),
            Effect::Unsafe(access, kind) => return self.access(t, access, kind, values, site),
            Effect::Hashes => require(!self.heap.is_fresh(Ref(values[0] as u32)))?,
            Effect::Clones => require(self.object(t, values[0]).is_some_and(Obj::is_array))?,
            // The tiers may differ in the payload of a NaN.
            Effect::ShowsBits(Kind::Float) => require(!f32::from_bits(values[0] as u32).is_nan())?,
            Effect::ShowsBits(_) => require(!f64::from_bits(values[0]).is_nan())?,
            Effect::Answers | Effect::Allocates => {}
        }
        t.set_arguments(values.iter().copied());
        let result = t.enter(method).map_err(|_| Halt::GaveUp)?;
        self.survive()?;
        if let Effect::Clones | Effect::Allocates = effect {
            self.heap.adopt(Ref(result as u32));
        }
        if let (Effect::Clones, Some(copy)) = (effect, self.object(t, result)) {
            self.copy_elements(t, &[values[0], 0, result, 0, copy.length() as u64], site)?;
        }
        Ok(result)
    }

    /// Takes the arguments of `System.arraycopy`, and gives up where that throws.
    fn copy_elements(&mut self, t: &Thread, values: &[u64], site: Site) -> Step<()> {
        let array = |at: usize| self.object(t, values[at]).filter(|it| it.is_array()).ok_or(Halt::GaveUp);
        let (source, target, count) = (array(0)?, array(2)?, values[4] as i32);
        let kind = source.class().element_kind();
        let range = |array: Obj, start: i32| {
            let end =
                start.checked_add(count).filter(|&end| start >= 0 && count >= 0 && end as usize <= array.length());
            end.map(|end| start..end).ok_or(Halt::GaveUp)
        };
        let (from, to) = (range(source, values[1] as i32)?, range(target, values[3] as i32)?);
        require(kind == target.class().element_kind()).and(self.spend(count as usize))?;
        let moved: Vec<u64> =
            from.filter_map(|index| Variable::element(source, index)).map(|at| self.heap.read(at)).collect();
        for (at, bits) in to.filter_map(|index| Variable::element(target, index)).zip(moved) {
            require(kind != Kind::Reference || can_hold(target, self.object(t, bits)))?;
            self.heap.write(at, bits, site);
        }
        Ok(())
    }

    /// The arguments are the `Unsafe`, an object, an offset, and the values. Memory outside the heap is not rehearsed.
    fn access(&mut self, t: &Thread, access: Access, kind: Kind, values: &[u64], site: Site) -> Step<u64> {
        let (object, offset) = (self.object(t, values[1]).ok_or(Halt::GaveUp)?, values[2] as usize);
        require((layout::HEADER_SIZE..=object.size() - kind.size()).contains(&offset))?;
        require(!object.class().extends_boot_class("java/lang/ref/Reference"))?;
        let at = Variable { object, offset, kind, field: None };
        let held = self.heap.read(at);
        match access {
            Access::Get => return Ok(held),
            Access::Put => self.heap.write(at, values[3], site),
            Access::CompareAndSet if held == narrow(kind, values[3]) => self.heap.write(at, values[4], site),
            Access::CompareAndSet => return Ok(0),
            Access::GetAndAdd | Access::GetAndSet => {
                let base = if access == Access::GetAndAdd { held } else { 0 };
                self.heap.write(at, base.wrapping_add(values[3]), site);
                return Ok(held);
            }
            Access::CompareAndExchange => {
                if held == narrow(kind, values[3]) {
                    self.heap.write(at, values[4], site);
                }
                return Ok(held);
            }
        }
        Ok(1)
    }
}
