//! Which fields and elements of a constant object are not going to change, so that code may have their values.

use foldhash::HashMap;
use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{Format, Symbol, access};

use super::{Constant, Environment, ObjectId, Queries, special};
use crate::sync::Mutex;
use crate::{Class, Field, Form, Method, Name, layout};

/// For each class of a loader, by its serial number, the static fields that it writes outside its initialiser.
#[derive(Default)]
struct LateWrites(Mutex<HashMap<u64, Vec<Name>>>);

impl Queries {
    pub(super) fn read_constant_field(&self, object: ObjectId, field: &'static Field) -> Option<Constant> {
        let info = self.describe(object);
        let class = info.class.loaded();
        let is_final = match field.is_static() {
            true if info.stands_for == Some(field.class.into()) => self.is_settled(field),
            false if class.is_subtype_of(field.class) => special::is_trusted_final(field),
            _ => return None,
        };
        // Finding an annotation may mean reading the class's file.
        let is_stable = (!is_final || field.descriptor.starts_with(b"[")) && special::is_stable(field);
        if !is_final && !is_stable && !special::is_constant_target(class, field) {
            return None;
        }
        let is_zero = || self.is_zero(object, field.kind, field.offset);
        if (!is_final && is_zero()) || (special::differs_between_runs(field) && !is_zero()) {
            return None;
        }
        let value = self.read(object, field.kind, field.offset)?;
        if is_stable {
            self.note_stable(value, field.descriptor.iter().take_while(|&&letter| letter == b'[').count());
        }
        Some(value)
    }

    /// This is not noted, since code must not rely on it.
    fn is_zero(&self, object: ObjectId, kind: Kind, offset: u32) -> bool {
        self.as_mutator(|t| self.find(t, object).is_some_and(|found| found.get_bits(kind, offset as usize) == 0))
    }

    pub(super) fn read_constant_element(&self, array: ObjectId, kind: Kind, index: i64) -> Option<Constant> {
        let info = self.describe(array);
        let is_there = info.class.element_kind() == kind && (0..info.length?.into()).contains(&index);
        let depth = self.stable_arrays.borrow().get(&array).copied().filter(|_| is_there)?;
        let offset = (layout::ARRAY_DATA + index as usize * kind.size()).try_into().ok()?;
        if self.is_zero(array, kind, offset) {
            return None;
        }
        let value = self.read(array, kind, offset)?;
        self.note_stable(value, depth - 1);
        Some(value)
    }

    fn note_stable(&self, value: Constant, depth: usize) {
        if let (Constant::Object(array), 1..) = (value, depth) {
            self.stable_arrays.borrow_mut().insert(array, depth);
        }
    }

    /// Whether a static field has its last value.
    fn is_settled(&self, field: &'static Field) -> bool {
        let class = field.class;
        if field.flags & access::FINAL == 0 || special::is_standard_stream(field) || !self.is_initialized(class.into())
        {
            return false;
        }
        // Only from version 53 on does linking keep writes to the initialiser.
        let LateWrites(late_writes) = class.home.side_table();
        if matches!(class.form, Form::Declared(Format::ClassFile { major: 53.., .. })) {
            return late_writes.lock().get(&class.serial).is_none_or(|written| !written.contains(&field.name));
        }
        !late_writes.lock().entry(class.serial).or_insert_with(|| written_late(class)).contains(&field.name)
    }
}

impl Field {
    /// A static final field has been written by reflection, as ART allows. Code that may have its old value retires.
    pub fn note_late_write(&self, t: &mut crate::Thread) {
        let LateWrites(late_writes) = self.class.home.side_table();
        let mut known = late_writes.lock();
        let may_be_folded = !self.class.is_dex() || known.contains_key(&self.class.serial);
        let written = known.entry(self.class.serial).or_insert_with(|| written_late(self.class));
        if written.contains(&self.name) {
            return;
        }
        written.push(self.name);
        drop(known);
        if may_be_folded {
            let is_optimized = |code: &crate::code::Code| matches!(code.kind, crate::code::CodeKind::Optimized { .. });
            t.stop_the_world(|_, _| crate::vm().code.invalidate_where(is_optimized));
        }
    }
}

fn written_late(class: &'static Class) -> Vec<Name> {
    let has_code = |method: &&Method| !method.is_abstract() && !method.is_native() && method.name != b"<clinit>";
    let methods = class.methods().iter().filter(has_code);
    let bodies = methods.filter_map(|method| class.source()?.lower(method.index as usize).ok());
    let written = bodies.flat_map(|body| body.symbols).filter_map(|symbol| match symbol {
        Symbol::Field { member, is_static: true, is_write: true } => Some(member.name),
        _ => None,
    });
    written.collect()
}
