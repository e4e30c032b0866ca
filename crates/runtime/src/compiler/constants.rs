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
        if !is_final && !special::is_stable(field) && !special::is_constant_target(class, field) {
            return None;
        }
        let value = self.read(object, field.kind, field.offset)?;
        if special::holds_stable_array(field) {
            self.stable_arrays.borrow_mut().extend(value.object());
        }
        (is_final || !matches!(value, Constant::Bits(0))).then_some(value)
    }

    pub(super) fn read_constant_element(&self, array: ObjectId, kind: Kind, index: i64) -> Option<Constant> {
        let info = self.describe(array);
        let is_there = info.class.element_kind() == kind && (0..info.length?.into()).contains(&index);
        if !is_there || !self.stable_arrays.borrow().contains(&array) {
            return None;
        }
        let offset = layout::ARRAY_DATA + index as usize * kind.size();
        self.read(array, kind, offset.try_into().ok()?).filter(|value| !matches!(value, Constant::Bits(0)))
    }

    /// Whether a static field has its last value.
    fn is_settled(&self, field: &'static Field) -> bool {
        let class = field.class;
        if field.flags & access::FINAL == 0 || special::is_standard_stream(field) || !self.is_initialized(class.into())
        {
            return false;
        }
        // Only from version 53 on does linking keep writes to the initialiser.
        if matches!(class.form, Form::Declared(Format::ClassFile { major: 53.., .. })) {
            return true;
        }
        let LateWrites(late_writes) = class.home.side_table();
        !late_writes.lock().entry(class.serial).or_insert_with(|| written_late(class)).contains(&field.name)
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
