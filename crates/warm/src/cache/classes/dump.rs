//! Writes the class archive at the end of a run: the classes that are loaded, and the methods that have been called.
//!
//! Those methods are lowered and verified once more here, so that a run keeps no notes while it works.

use std::collections::BTreeMap;

use grimsey_bytecode::{ClassSource, FieldDef, MethodDef};
use grimsey_jdk::bind::image;
use grimsey_runtime::{Class, Form, Method, Thread};

use super::archive::{ABSENT, Builder, ClassArchive, Record, Slots};
use super::{Classes, boot_key, dex_key, file_key};
use crate::cache::is_worth_keeping;
use crate::observer::classes;

/// The new content of the file of classes and of the one of class files, where there is any.
pub fn encode(t: &Thread, cache: &Classes, must_write: bool) -> [Option<Vec<u8>>; 2] {
    let (mut loaded, mut files) = (BTreeMap::<u64, Vec<&'static Class>>::new(), BTreeMap::new());
    for class in classes(t).filter(|class| !class.is_hidden) {
        let Some(source) = class.first_source() else { continue };
        let hash = source.file_hash();
        let key = match key_in_image(cache, class, hash) {
            Some(key) => key,
            None if class.is_dex() => dex_key(hash, class.name),
            None => {
                files.insert(hash, source.file());
                file_key(hash, source.is_trusted())
            }
        };
        loaded.entry(key).or_default().push(class);
    }

    let (image, nothing) = (image::image_stamp(), ClassArchive::default());
    let is_kept = cache.archive.image == image && is_worth_keeping(cache.archive.index.len(), loaded.len());
    let earlier = if is_kept { &cache.archive } else { &nothing };
    let (mut builder, mut is_new) = (Builder::new(earlier), must_write);
    for (&key, definitions) in &loaded {
        is_new |= add(&mut builder, key, definitions, earlier.find(key));
    }
    [if is_new { builder.finish(image) } else { None }, cache.files.encode(files, must_write)]
}

fn key_in_image(cache: &Classes, class: &'static Class, hash: u64) -> Option<u64> {
    if !class.loader.is_boot() {
        return None;
    }
    let module = image::module_in_image(class.name)?;
    let key = boot_key(module, class.name);
    let is_known = cache.has_same_image() && cache.record(key, hash).is_some();
    (is_known || image::hash_in_image(module, class.name) == Some(hash)).then_some(key)
}

/// Adds a class that one or more loaders have defined. Returns false if the `earlier` record has all that they have used.
fn add(builder: &mut Builder, key: u64, definitions: &[&'static Class], earlier: Option<Record>) -> bool {
    let class = definitions[0];
    let (Form::Declared(format), Some(source)) = (class.form, class.first_source()) else { return false };
    let earlier = earlier.filter(|record| record.file_hash == source.file_hash());
    let mut is_new = earlier.is_none();
    let mut slots = Vec::with_capacity(class.methods().len());
    for index in 0..class.methods().len() {
        let mut body = earlier.as_ref().map_or(ABSENT, |record| record.slots.body(index));
        if body == ABSENT
            && let Some(method) =
                definitions.iter().map(|class| &class.methods()[index]).find(|method| is_needed(method))
            && let Some(lowered) = method.lower_with_proof()
        {
            (body, is_new) = (builder.add(&lowered), true);
        }
        slots.push((body, source.markers(index)));
    }
    if !is_new {
        return false;
    }
    let details = match earlier {
        Some(record) => record.details,
        None => add_details(builder, class, source),
    };
    let fields = class.fields().iter().map(|field| FieldDef {
        name: field.name,
        descriptor: field.descriptor,
        flags: field.flags,
        initial: field.initial().cloned(),
    });
    let methods =
        class.methods().iter().map(|it| MethodDef { name: it.name, descriptor: it.descriptor, flags: it.flags });
    let record = Record {
        file_hash: source.file_hash(),
        name: class.name,
        format,
        flags: class.flags,
        superclass: class.superclass.map(|superclass| superclass.name),
        interfaces: class.interfaces.iter().map(|interface| interface.name).collect(),
        fields: fields.collect(),
        methods: methods.collect(),
        permitted_subclasses: class.permitted_subclasses.map(<[_]>::to_vec),
        details,
        slots: Slots::new(slots.into_iter()),
    };
    builder.add_record(key, &record);
    true
}

/// Defining a class reads its finaliser.
fn is_needed(method: &Method) -> bool {
    !method.is_abstract() && !method.is_native() && (method.is_prepared() || method.name == b"finalize")
}

/// A DEX class's annotations refer to a constant pool that reading them makes, so its details are not saved.
fn add_details(builder: &mut Builder, class: &Class, source: &dyn ClassSource<'static>) -> u32 {
    if !class.is_dex()
        && let Ok(details) = source.details()
    {
        builder.add(&details)
    } else {
        ABSENT
    }
}
