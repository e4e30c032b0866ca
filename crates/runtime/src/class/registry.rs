//! All classes and loaders of the VM, and the first steps that create the classes which describe classes.

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;

use grimsey_bytecode::descriptor::Kind;
use grimsey_heap::{Edges, Ref, Slot, Tracer};
use parking_lot::Mutex;

use super::define;
use super::method_id::EntryTable;
use crate::{Class, Loader, Result, Thread, jdk17, layout, vm};

/// In the order of `Kind`, and then `void`.
const PRIMITIVES: &[u8; 9] = b"ZBCSIFJDV";

pub struct Classes {
    pub(super) boot: Loader,
    /// The other loaders that are alive.
    pub(super) loaders: Mutex<Vec<&'static Loader>>,
    /// Classes whose objects are young. They are roots of a minor collection: only a major one unloads.
    pub(super) young: Mutex<Vec<&'static Class>>,
    pub(super) next_serial: AtomicU32,
    pub(crate) entries: EntryTable,
    /// `java.lang.Class`, once the first classes are complete.
    pub(super) class_class: OnceLock<&'static Class>,
    primitives: OnceLock<Vec<&'static Class>>,
}

impl Classes {
    pub(crate) fn new() -> io::Result<Classes> {
        Ok(Classes {
            boot: Loader::new(Ref::NULL, true, true, None),
            loaders: Mutex::default(),
            young: Mutex::default(),
            next_serial: AtomicU32::new(1),
            entries: EntryTable::new()?,
            class_class: OnceLock::new(),
            primitives: OnceLock::new(),
        })
    }

    /// Loads `Class`, and makes the primitive types and their arrays. The heap must be too empty to need a collection.
    pub fn bootstrap(&'static self, t: &mut Thread) -> Result<()> {
        let class_class = jdk17::CLASS.get(t)?;
        assert!(class_class.fields_end as usize <= layout::class::METADATA, "java.lang.Class has JDK 17's fields");
        for class in self.boot.defined_classes() {
            class.object(t).set_ref(layout::CLASS, class_class.handle().get(t));
        }
        self.class_class.get_or_init(|| class_class);
        let primitives = PRIMITIVES.iter().map(|&letter| define::primitive(t, letter)).collect::<Result<Vec<_>>>()?;
        self.primitives.get_or_init(|| primitives)[..8].iter().try_for_each(|class| class.array_class(t).map(drop))
    }

    /// The primitive type, or `void`, that has this descriptor.
    pub fn primitive(&self, letter: u8) -> Option<&'static Class> {
        Some(self.primitives.get()?[PRIMITIVES.iter().position(|&known| known == letter)?])
    }

    #[inline]
    pub fn primitive_array(&self, kind: Kind) -> &'static Class {
        self.primitives.get().and_then(|all| all[kind as usize].array_class.get()).expect("the kind is primitive")
    }

    /// The boot loader, and then the others.
    pub fn all_loaders(&'static self) -> Vec<&'static Loader> {
        [&self.boot].into_iter().chain(self.loaders.lock().iter().copied()).collect()
    }

    pub(crate) fn visit_roots(&self, edges: Edges, visit: &mut impl FnMut(&Slot)) -> u64 {
        self.boot.trace(edges, visit);
        if edges != Edges::Minor {
            return 0;
        }
        let young = self.young.lock();
        young.iter().for_each(|class| visit(&class.object));
        young.len() as u64
    }

    /// Forgets the loaders that a major collection has found dead, and with them their classes.
    pub(crate) fn unload<M>(&self, tracer: &impl Tracer<M>) {
        self.loaders.lock().retain(|loader| {
            let is_alive = tracer.survivor(loader.object.get()).is_some();
            if !is_alive {
                vm().stats.classes_unloaded.add(loader.unload());
            }
            is_alive
        });
    }

    /// Call after each collection, with the lowest young reference.
    pub(crate) fn forget_promoted(&self, first_young: Ref) {
        self.young.lock().retain(|class| class.object.get() >= first_young);
    }
}
