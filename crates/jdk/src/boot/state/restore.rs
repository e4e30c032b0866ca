//! Making the saved objects again, a root at a time, as the JDK's classes ask for them.

use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::known::OBJECT_ARRAY;
use grimsey_runtime::sync::Mutex;
use grimsey_runtime::{Class, Global, Loader, Obj, Result, Thread, errors, layout, vm};
use grimsey_wire::Reader;

use super::capture::instance_fields;
use super::{Number, Object, RESTORED, State, Text};
use crate::bind::Unused;
use crate::lang::natives::module;
use crate::release::common::loaders::MODULE_VERSION;
use crate::release::release;

#[derive(Clone, Copy)]
struct Progress {
    /// An array of the objects, by their numbers.
    table: Global,
    parts: usize,
    objects: usize,
}

/// Only the main thread runs this early.
static PROGRESS: Mutex<Progress> = Mutex::new(Progress { table: Global::NULL, parts: 0, objects: 0 });

/// `CDS.initializeFromArchive`.
pub fn initialize_class(t: &mut Thread, class: &'static Class) -> Result<()> {
    let root = release().archive.roots.iter().position(|root| root.0.as_bytes() == class.name);
    let (Some(state), Some(root)) = (RESTORED.get(), root) else { return Ok(()) };
    while PROGRESS.lock().parts <= root {
        t.scope(|t| restore_next_part(t, state))?;
    }
    let offset = class.field_offset(release().archive.roots[root].1.as_bytes()).ok_or_else(|| mismatch(t))?;
    class.object(t).set_ref(offset, object(t, state.parts[root].0));
    Ok(())
}

/// `CDS.defineArchivedModules`.
pub fn define_modules(t: &mut Thread, _platform_loader: Unused, _system_loader: Unused) -> Result<()> {
    for saved in RESTORED.get().map_or(&[][..], |state| &state.modules) {
        let (object, version) = (t.handle(object(t, saved.object)), t.handle(object(t, saved.version)));
        MODULE_VERSION.set(t, object, version);
        module::define(t, object, &saved.packages.iter().map(|name| name.to_vec()).collect::<Vec<_>>())?;
    }
    Ok(())
}

pub(super) fn finish(t: &mut Thread, state: &State) -> Result<()> {
    for name in &state.classes {
        Loader::boot().resolve(t, name)?.initialize(t)?;
    }
    let table = std::mem::take(&mut PROGRESS.lock().table);
    vm().collector.globals.remove(table);
    t.hash_seed().set(state.hash_seed);
    Ok(())
}

fn object(t: &Thread, number: Number) -> Option<Obj<'_>> {
    PROGRESS.lock().table.handle().obj(t).element(number as usize)
}

fn mismatch(t: &mut Thread) -> grimsey_runtime::Thrown {
    t.throw(errors::LINKAGE, "the saved state of the JDK does not fit it; run grimsey cache clear")
}

fn restore_next_part(t: &mut Thread, state: &State) -> Result<()> {
    let part = PROGRESS.lock().parts;
    let Text::Borrowed(bytes) = state.parts[part].1 else { unreachable!("the state has been read") };
    let mut from = Reader::new(bytes);
    let objects: Vec<Object> = std::iter::from_fn(|| from.get()).collect();
    let mut classes = vec![None; state.classes.len()];
    for object in &objects {
        if let Object::Plain(number, ..) | Object::Constant(number, ..) = *object
            && classes[number as usize].is_none()
        {
            let class = Loader::boot().resolve(t, &state.classes[number as usize])?;
            classes[number as usize] = Some((class, instance_fields(class).collect::<Vec<_>>()));
        }
    }
    let class = |number: u32| classes[number as usize].as_ref().expect("it has just been loaded");

    let Progress { mut table, objects: earlier, .. } = *PROGRESS.lock();
    if table.is_null() {
        let array = OBJECT_ARRAY.get(t).and_then(|class| t.new_array(class, state.object_count + 1))?;
        table = vm().collector.globals.add(t, array);
    }
    *PROGRESS.lock() = Progress { table, parts: part + 1, objects: earlier + objects.len() };
    let table = table.handle();
    for (object, number) in objects.iter().zip(earlier + 1..) {
        t.scope(|t| {
            let (made, hash) = match *object {
                Object::String(ref text, true) => (t.intern_mutf8(text)?, 0),
                Object::String(ref text, false) => (t.new_string_mutf8(text)?, 0),
                Object::Plain(number, hash, ref values) => match class(number).0 {
                    array if array.component().is_some() => (t.new_array(array, values.len())?, hash),
                    class => (t.new_object(class)?, hash),
                },
                Object::Constant(number, field, hash) => {
                    let holder = class(number).0;
                    holder.initialize(t)?;
                    let value = t.handle(holder.object(t).get_ref(holder.fields()[field as usize].offset as usize));
                    (Some(value).filter(|value| !value.is_null()).ok_or_else(|| mismatch(t))?, hash)
                }
            };
            made.obj(t).restore_hash(hash);
            table.obj(t).set_element(number, made.get(t));
            Ok(())
        })?;
    }
    let table = table.obj(t);
    for (object, number) in objects.iter().zip(earlier + 1..) {
        let (Object::Plain(class_number, _, values), Some(made)) = (object, table.element(number)) else { continue };
        let (class, fields) = class(*class_number);
        let place = |index: usize| match fields.get(index) {
            Some(field) => (field.kind, field.offset as usize),
            None => (class.element_kind(), layout::ARRAY_DATA + index * class.element_kind().size()),
        };
        for (index, &value) in values.iter().enumerate().filter(|(_, value)| **value != 0) {
            match place(index) {
                (Kind::Reference, offset) => made.set_ref(offset, table.element(value as usize)),
                (kind, offset) => made.set_bits(kind, offset, value),
            }
        }
    }
    Ok(())
}
