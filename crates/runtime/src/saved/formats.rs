//! How the optimiser's output is encoded. A field or a variant that is missing here is a compile error.

use grimsey_wire::{Reader, Wire, Writer, wire_as, wire_enums, wire_structs};

use super::fingerprint::ClassKey;
use crate::compiler::{
    Catch, Cause, ClassRef, Exit, Exits, FrameMaps, Maps, MethodRef, ObjectId, Optimized, Place, Point, Reasons,
    Recipe, Source, VirtualObject,
};
use crate::tiering::Mark;
use crate::{Class, Dispatch, Method, Version};

/// The classes and methods that saved code names. Each is written as its position here.
#[derive(Clone, Default)]
pub(crate) struct Tables {
    pub classes: Vec<&'static Class>,
    pub methods: Vec<&'static Method>,
}

/// The position of `item`, which is added if it is new.
pub(super) fn intern<T: PartialEq + Copy>(table: &mut Vec<T>, item: T) -> u32 {
    if let Some(position) = table.iter().position(|&known| known == item) {
        return position as u32;
    }
    table.push(item);
    table.len() as u32 - 1
}

impl Wire for &'static Class {
    fn write(&self, out: &mut Writer) {
        intern(&mut out.context::<Tables>().classes, *self).write(out);
    }

    #[inline]
    fn read(from: &mut Reader) -> Option<Self> {
        from.context::<Tables>()?.classes.get(from.get::<u32>()? as usize).copied()
    }
}

impl Wire for &'static Method {
    fn write(&self, out: &mut Writer) {
        intern(&mut out.context::<Tables>().methods, *self).write(out);
    }

    #[inline]
    fn read(from: &mut Reader) -> Option<Self> {
        from.context::<Tables>()?.methods.get(from.get::<u32>()? as usize).copied()
    }
}

wire_structs! {
    Exits { all, registers, literals, assumptions }
    Place { version, index, caller }
    Point { offset, place, live, registers, catches }
    Catch { class, offset }
    Exit { offset, registers, objects, nested_locks, cause, reasons, origin }
    VirtualObject { class, length, locks, fields, cache }
    ClassKey { fingerprint, dimensions }
}

wire_enums! {
    Recipe { 0 Object(id), 1 Method(id), 2 Key(class) }
    Cause { 0 Speculation, 1 Blamed(mark), 2 RarePath, 3 Retargeted }
    Mark { 0 Threw, 1 Caught, 2 Hoisting, 3 Ranges, 4 Declined, 5 Surprised, 6 Long, 7 Busy }
    Source {
        0 Register(number), 1 Address(number), 2 Slot(at), 3 WideSlot(at), 4 Small(value), 5 Literal(at), 6 Pool(at),
        7 Virtual(at)
    }

    Dispatch { 0 Static, 1 Direct, 2 Virtual(offset), 3 Interface }
}

/// The transcript has said which bytecode it is, and the method has been lowered for that.
impl Wire for &'static Version {
    fn write(&self, out: &mut Writer) {
        self.method.write(out);
    }

    #[inline]
    fn read(from: &mut Reader) -> Option<Self> {
        from.get::<&Method>()?.version()
    }
}

impl Wire for FrameMaps {
    fn write(&self, out: &mut Writer) {
        let FrameMaps { frame_size, saved_registers, points, places, live_slots, catches, exits, tables: _ } = self;
        (*frame_size, *saved_registers).write(out);
        points.write(out);
        places.write(out);
        live_slots.write(out);
        catches.write(out);
        exits.write(out);
    }

    fn read(from: &mut Reader) -> Option<Self> {
        let ((frame_size, saved_registers), (points, places, live_slots), (catches, exits)) = from.get()?;
        // Exits name no method.
        let tables = Tables { classes: from.context::<Tables>()?.classes.clone(), methods: Vec::new() };
        Some(FrameMaps { frame_size, saved_registers, points, places, live_slots, catches, exits, tables })
    }
}

impl Wire for Maps {
    fn write(&self, out: &mut Writer) {
        self.lazy.write(out);
    }

    fn read(from: &mut Reader) -> Option<Self> {
        let maps = Maps { lazy: from.get()?, tables: from.context::<Tables>()?.clone() };
        // They are to name the versions that are current now. Allowing redefinition later decodes them too.
        if crate::redefine::is_allowed() || crate::events::is_watched() {
            maps.lazy.get_with(&maps.tables);
        }
        Some(maps)
    }
}

impl Wire for Optimized {
    fn write(&self, out: &mut Writer) {
        let Optimized { code, recipes, relocations, maps, size, guarded_inlines } = self;
        out.put_bytes(code);
        (*size, *guarded_inlines).write(out);
        recipes.write(out);
        relocations.write(out);
        maps.write(out);
    }

    fn read(from: &mut Reader) -> Option<Self> {
        let (code, (size, guarded_inlines)): (&[u8], _) = from.get()?;
        let (recipes, relocations, maps) = from.get()?;
        Some(Optimized { code: code.to_vec(), recipes, relocations, maps, size, guarded_inlines })
    }
}

wire_as! {
Reasons as u16: |reasons| reasons.0, Reasons;
ClassRef as &'static Class: |class| class.loaded(), ClassRef::from;
MethodRef as &'static Method: |method| method.loaded(), MethodRef::from; ObjectId as u32: |id| id.0, ObjectId; }
