//! The heap verifier.

use crate::bitmap::Bitmap;
use crate::model::{layout, visit_slots};
use crate::{Edges, Heap, Model, Ref, Slot, Slots, barrier};

pub(crate) fn check<M: Model>(heap: &mut Heap, model: &mut M) -> Result<(), String> {
    let filled = heap.filled_ranges();
    let spaces = [heap.old.range(), heap.eden_range(), heap.survivors.range()];
    let in_use = |object: Ref| spaces.iter().any(|space| space.contains(&object.address()));
    let starts = Bitmap::new(heap.addresses()).map_err(|error| error.to_string())?;
    for space in &filled {
        let mut address = space.start;
        while address < space.end {
            // SAFETY: the address is in a space, and nothing moves meanwhile.
            let class = unsafe { Ref::at(address).header() }.get();
            if class.is_null() && address >= heap.young_start {
                // The unused end of a buffer.
                address += 8;
            } else if in_use(class) {
                starts.set(address..address + 8);
                let end = address + M::layout(Ref::at(address), class).0;
                let card = (end - 8) / barrier::CARD * barrier::CARD;
                if end > space.end
                    || (card >= address && end <= heap.young_start && heap.old.map.covering(card) != address)
                {
                    return Err(format!("the object at {address:#x} is not where the old space's map has it"));
                }
                address = end;
            } else {
                return Err(format!("the object at {address:#x} has the class {:#x}", class.address()));
            }
        }
    }

    let is_valid = |object: Ref| object.is_null() || (in_use(object) && starts.get(object.address()));
    let mut fault = None;
    let mut report = |holder: Ref, slot: &Slot, cause: &str| {
        let owner = if holder.is_null() { "the roots".into() } else { format!("the object {:#x}", holder.address()) };
        let (at, value) = (slot.address(), slot.get().address());
        fault.get_or_insert(format!("the slot at {at:#x} of {owner} holds {value:#x}, {cause}"));
    };
    model.roots(Edges::All, &mut |slot| {
        if !is_valid(slot.get()) {
            report(Ref::NULL, slot, "which is no object");
        }
    });
    for space in &spaces {
        let mut address = starts.find(true, space.clone());
        while address < space.end {
            let object = Ref::at(address);
            let (size, slots) = layout::<M>(object);
            let extent = address..address + size;
            let is_covered = |slot: &Slot| match slots {
                Slots::Elements(_) => barrier::is_dirty(slot.address()),
                _ => extent.clone().step_by(8).any(barrier::is_dirty),
            };
            let mut visit = |slot: &Slot| {
                if !is_valid(slot.get()) {
                    report(object, slot, "which is no object");
                } else if heap.is_young(slot.get()) && !heap.is_young(object) && !is_covered(slot) {
                    report(object, slot, "which is young, but the card is clean");
                }
            };
            // SAFETY: `object` was found by walking the space.
            visit(unsafe { object.header() });
            match slots {
                Slots::Irregular => model.trace(object, Edges::All, &mut visit),
                slots => visit_slots(object, slots, &mut visit),
            }
            address = starts.find(true, extent.end..space.end);
        }
    }
    fault.map_or(Ok(()), Err)
}
