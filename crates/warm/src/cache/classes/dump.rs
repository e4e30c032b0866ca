//! Saves, at the end of a run, the loaded classes and the called methods that the packs lack.
//!
//! Those methods are lowered and verified once more here, so that a run keeps no notes while it works.

use std::io;

use grimsey_bytecode::{ClassSource, FieldDef, Format, MethodDef};
use grimsey_jdk::bind::image;
use grimsey_runtime::sync::Mutex;
use grimsey_runtime::{Class, Form, Method, vm};

use super::Classes;
use super::record::{ClassId, Details, Record, encode_markers};
use crate::cache::pack::{Key, Kind, PackWriter};
use crate::observer::on_each_processor;

/// Starting a thread costs about as much as so many misses.
const MISSES_FOR_A_THREAD: usize = 256;
/// They take turns to write.
const MAX_THREADS: usize = 4;

struct Parsed {
    class: &'static Class,
    source: &'static dyn ClassSource<'static>,
    format: Format,
    id: ClassId,
}

impl Classes {
    /// Saves them on other threads while this one does `other_work`. Unless `is_saving` anyway, a few misses are not worth
    /// that. The caller has a metadata guard.
    pub fn save_beside<T>(
        &self,
        pack: &Mutex<PackWriter>,
        is_saving: bool,
        other_work: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<T> {
        if self.misses() == 0 || !(is_saving || self.is_worth_a_save()) {
            return other_work();
        }
        std::thread::scope(|scope| {
            let saver = std::thread::Builder::new().spawn_scoped(scope, || self.save(pack))?;
            let result = other_work();
            saver.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(result)
        })
    }

    fn save(&self, pack: &Mutex<PackWriter>) -> io::Result<()> {
        let incomplete = std::mem::take(&mut *self.incomplete.lock());
        let loaded = vm().classes.all_loaders().into_iter().flat_map(|loader| loader.defined_classes());
        let wanted: Vec<_> = loaded
            .filter_map(Parsed::of)
            .filter(|it| !it.source.is_restored() || incomplete.contains(&it.id))
            .collect();
        let waiting: Mutex<_> = Mutex::new(wanted.iter());
        on_each_processor(MAX_THREADS.min(1 + self.misses() / MISSES_FOR_A_THREAD), || {
            while let Some(parsed) = { waiting.lock().next() } {
                self.save_class(parsed, pack);
            }
            Ok(())
        })?;

        // The files come last, since no run maps their pages.
        let files: Vec<_> = wanted.iter().filter(|it| !it.source.is_restored() && self.needs_copy(it)).collect();
        let aliases = std::mem::take(&mut *self.new_aliases.lock());
        let pack = &mut *pack.lock();
        for Parsed { source, .. } in files {
            pack.add(Key::new(Kind::File, source.file_hash()), source.file());
        }
        for (alias, hash) in aliases {
            let (file, class) = (Key::new(Kind::File, hash), ClassId::of_file(hash, true).record());
            if pack.has(file)
                || pack.has(class)
                || self.packs.find(class).is_some()
                || self.packs.locate(file).is_some()
            {
                pack.add(alias, &hash.to_le_bytes());
            }
        }
        Ok(())
    }

    fn save_class(&self, parsed: &Parsed, pack: &Mutex<PackWriter>) {
        let lacks = |key| self.packs.find(key).is_none();
        let record = lacks(parsed.id.record()).then(|| (parsed.record(), parsed.details()));
        let needed = parsed.class.methods().iter().filter(|method| is_needed(method));
        let keyed = needed.map(|method| (parsed.id.body(method.index as usize), method)).filter(|&(key, _)| lacks(key));
        let bodies: Vec<_> = keyed.filter_map(|(key, method)| Some((key, method.lower_with_proof()?))).collect();
        let pack = &mut *pack.lock();
        if let Some(record) = &record {
            pack.add_item(parsed.id.record(), record);
        }
        for (key, body) in &bodies {
            pack.add_item(*key, body);
        }
    }

    fn needs_copy(&self, &Parsed { class, source, .. }: &Parsed) -> bool {
        let in_image =
            || image::module_in_image(class.name).and_then(|module| image::hash_in_image(module, class.name));
        let is_in_image = class.loader.is_boot() && in_image() == Some(source.file_hash());
        !class.is_dex() && !is_in_image && self.packs.locate(Key::new(Kind::File, source.file_hash())).is_none()
    }
}

/// Defining a class reads its finaliser.
fn is_needed(method: &Method) -> bool {
    !method.is_abstract() && !method.is_native() && (method.is_prepared() || method.name == b"finalize")
}

impl Parsed {
    fn of(class: &'static Class) -> Option<Parsed> {
        let (Form::Declared(format), Some(source), false) = (class.form, class.first_source(), class.is_hidden) else {
            return None;
        };
        let id = match format {
            Format::Dex => ClassId::in_dex(source.file_hash(), class.name),
            Format::ClassFile { .. } => ClassId::of_file(source.file_hash(), source.is_trusted()),
        };
        Some(Parsed { class, source, format, id })
    }

    fn record(&self) -> Record {
        let &Parsed { class, source, format, .. } = self;
        let fields = class.fields().iter().map(|field| FieldDef {
            name: field.name,
            descriptor: field.descriptor,
            flags: field.flags,
            initial: field.initial().cloned(),
        });
        let methods =
            class.methods().iter().map(|it| MethodDef { name: it.name, descriptor: it.descriptor, flags: it.flags });
        Record {
            file_hash: source.file_hash(),
            name: class.name,
            format,
            flags: class.flags,
            superclass: class.superclass.map(|superclass| superclass.name),
            interfaces: class.interfaces.iter().map(|interface| interface.name).collect(),
            fields: fields.collect(),
            methods: methods.collect(),
            permitted_subclasses: class.permitted_subclasses.map(<[_]>::to_vec),
            markers: encode_markers((0..class.methods().len()).map(|index| source.markers(index))).into(),
        }
    }

    /// A DEX class's annotations refer to a constant pool that reading them makes, so its details are not saved.
    fn details(&self) -> Details {
        if self.class.is_dex() { None } else { self.source.details().ok() }
    }
}
