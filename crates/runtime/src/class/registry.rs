//! All classes and loaders of the VM, and the first steps that create the classes which describe classes.

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use grimsey_bytecode::descriptor::Kind;
use grimsey_heap::{Edges, Ref, Slot, barrier};

use super::define;
use super::method_id::EntryTable;
use super::unloading::Reclaimer;
use crate::sync::{Mutex, rank};
use crate::{Class, Loader, Result, Thread, known, layout};

/// In the order of `Kind`, and then `void`.
const PRIMITIVES: &[u8; 9] = b"ZBCSIFJDV";

pub struct Classes {
    pub(super) boot: Loader,
    /// The other loaders that are alive.
    pub(super) loaders: Mutex<Vec<&'static Loader>, rank::Loaders>,
    /// Classes whose objects are young. They are roots of a minor collection: only a major one unloads.
    pub(super) young: Mutex<Vec<&'static Class>>,
    pub(super) next_serial: AtomicU64,
    /// The first serial number after the part of the JDK's start that is the same in every run.
    core_end: AtomicU64,
    pub(crate) entries: EntryTable,
    pub(crate) reclaimer: Reclaimer,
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
            next_serial: AtomicU64::new(1),
            core_end: AtomicU64::new(0),
            entries: EntryTable::new()?,
            reclaimer: Reclaimer::default(),
            class_class: OnceLock::new(),
            primitives: OnceLock::new(),
        })
    }

    /// Loads `Class`, and makes the primitive types and their arrays. The heap must be too empty to need a collection.
    pub fn bootstrap(&'static self, t: &mut Thread) -> Result<()> {
        crate::tiering::advice::announce_start();
        let class_class = known::CLASS.get(t)?;
        assert!(class_class.fields_end as usize <= layout::class::METADATA, "the fields of java.lang.Class fit");
        for class in self.boot.defined_classes() {
            // SAFETY: every object starts with its class.
            barrier::store(unsafe { class.object(t).slot_unchecked(layout::CLASS) }, class_class.state.object.get());
        }
        self.class_class.get_or_init(|| class_class);
        for class in self.boot.defined_classes() {
            class.set_release_fields(t);
        }
        let primitives = PRIMITIVES.iter().map(|&letter| define::primitive(t, letter)).collect::<Result<Vec<_>>>()?;
        for class in &self.primitives.get_or_init(|| primitives)[..8] {
            class.array_class(t)?;
        }
        Ok(())
    }

    /// Marks the classes loaded so far as the *core*: those that every run loads.
    pub fn finish_core(&self) {
        self.core_end.store(self.next_serial.load(Relaxed), Relaxed);
    }

    pub(crate) fn is_core(&self, class: &Class) -> bool {
        class.serial < self.core_end.load(Relaxed)
    }

    pub(crate) fn class_class(&self) -> &'static Class {
        self.class_class.get().expect("the first classes are complete")
    }

    /// The primitive type, or `void`, that has this descriptor.
    pub fn primitive(&self, letter: u8) -> Option<&'static Class> {
        Some(self.primitives.get()?[PRIMITIVES.iter().position(|&known| known == letter)?])
    }

    #[inline]
    pub fn primitive_array(&self, kind: Kind) -> &'static Class {
        self.primitives.get().and_then(|all| all[kind as usize].state.array_class.get()).expect("the kind is primitive")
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
        for class in young.iter() {
            visit(&class.state.object);
        }
        young.len() as u64
    }

    /// Call after each collection, with the lowest young reference.
    pub(crate) fn forget_promoted(&self, first_young: Ref) {
        self.young.lock().retain(|class| class.state.object.get() >= first_young);
    }
}
