//! At the end of a run: the classes that are loaded, and the methods that have been called.
//!
//! Those methods are lowered and verified once more here, so that a run keeps no notes while it works.

use std::collections::BTreeMap;

use grimsey_bytecode::{ClassSource, FieldDef, MethodDef};
use grimsey_jdk::bind::image;
use grimsey_runtime::{Class, Form, Method, Thread};

use super::archive::{ABSENT, Builder, Record, Shelf, Slots};
use super::{Classes, boot_key, dex_key, file_key};
use crate::cache::is_worth_keeping;
use crate::observer::classes;

/// The new content of the file of classes and of the one of class files, where there is any.
pub fn take(t: &Thread, cache: &Classes, must_write: bool) -> [Option<Vec<u8>>; 2] {
    let (mut loaded, mut files) = (BTreeMap::<u64, Vec<&'static Class>>::new(), BTreeMap::new());
    for class in classes(t).filter(|class| !class.is_hidden) {
        let Some(source) = class.source() else { continue };
        let hash = source.file_hash();
        let key = key_in_image(cache, class, hash).unwrap_or_else(|| {
            if class.is_dex() {
                return dex_key(hash, class.name);
            }
            files.insert(hash, source.file());
            file_key(hash, source.is_trusted())
        });
        loaded.entry(key).or_default().push(class);
    }

    let (image, nothing) = (image::image_stamp(), Shelf::default());
    let is_kept = cache.shelf.image == image && is_worth_keeping(cache.shelf.index.len(), loaded.len());
    let earlier = if is_kept { &cache.shelf } else { &nothing };
    let (mut builder, mut is_new) = (Builder::new(earlier), must_write);
    for (&key, twins) in &loaded {
        is_new |= add(&mut builder, key, twins, earlier.find(key)).is_some();
    }
    [is_new.then(|| builder.finish(image)).flatten(), cache.files.encode(files, must_write)]
}

fn key_in_image(cache: &Classes, class: &'static Class, hash: u64) -> Option<u64> {
    let module = class.loader.is_boot().then(|| image::module_in_image(class.name))??;
    let key = boot_key(module, class.name);
    let is_known = cache.has_same_image() && cache.record(key, hash).is_some();
    (is_known || image::hash_in_image(module, class.name) == Some(hash)).then_some(key)
}

/// Adds a class that one or more loaders have defined. `None` if the `earlier` record has all that they have used.
fn add(builder: &mut Builder, key: u64, twins: &[&'static Class], earlier: Option<Record>) -> Option<()> {
    let class = twins[0];
    let (Form::Declared(format), source) = (class.form, class.source()?) else { return None };
    let earlier = earlier.filter(|record| record.file_hash == source.file_hash());
    let mut is_new = earlier.is_none();
    let slots = Slots::new((0..class.methods().len()).map(|index| {
        let mut body = earlier.as_ref().map_or(ABSENT, |record| record.slots.body(index));
        if body == ABSENT
            && let Some(method) = twins.iter().map(|twin| &twin.methods()[index]).find(|method| is_needed(method))
            && let Some(lowered) = method.lower_with_proof()
        {
            (body, is_new) = (builder.add(&lowered), true);
        }
        (body, source.markers(index))
    }));
    is_new.then_some(())?;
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
        permitted_subclasses: class.permitted_subclasses.clone(),
        details: earlier.map_or_else(|| add_details(builder, class, source), |record| record.details),
        slots,
    };
    builder.add_record(key, &record);
    Some(())
}

/// Defining a class reads its finaliser.
fn is_needed(method: &Method) -> bool {
    !method.is_abstract() && !method.is_native() && (method.is_prepared() || method.name == b"finalize")
}

/// A DEX class's annotations refer to a constant pool that reading them makes, so its details are not saved.
fn add_details(builder: &mut Builder, class: &Class, source: &dyn ClassSource<'static>) -> u32 {
    (!class.is_dex()).then(|| source.details().ok()).flatten().map_or(ABSENT, |details| builder.add(&details))
}
