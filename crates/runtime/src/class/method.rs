//! Methods, as their classes declare them. What runs is a [`Version`](super::Version).

use std::hash::BuildHasher;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::{Relaxed, Release};

use foldhash::fast::FixedState;
use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_bytecode::{Markers, MethodDef, access};

use super::MethodId;
use super::arena::Plain;
use crate::arch::stubs;
use crate::code::hierarchy::Overriders;
use crate::{Class, Name, text};

const NOT_VIRTUAL: u32 = u32::MAX;

pub struct Method {
    pub id: MethodId,
    /// A hash of the name and descriptor.
    pub(crate) signature: u32,
    /// The class that declares it.
    pub class: &'static Class,
    /// The class that owns its inline caches and code. For a copy of a default method, that is the inheriting class.
    pub holder: &'static Class,
    pub name: Name,
    pub descriptor: Name,
    pub flags: u16,
    /// Its place among the methods of the class's file.
    pub index: u32,
    pub(crate) vtable_index: u32,
}

impl Plain for Method {}

/// The mutable state of a declared method, which all its copies share. [`ClassState`](super::ClassState) has one for
/// each.
#[derive(Default)]
pub(super) struct MethodState {
    overriders: Overriders,
    markers: OnceLock<Markers>,
    is_redefined: AtomicBool,
    /// Whether the table of special methods is known to have no row for it.
    is_ordinary: AtomicBool,
    generation: AtomicU16,
}

pub(crate) fn signature(name: &[u8], descriptor: &[u8]) -> u32 {
    FixedState::default().hash_one((name, descriptor)) as u32
}

impl PartialEq for Method {
    fn eq(&self, other: &Method) -> bool {
        self.id == other.id
    }
}

impl Eq for Method {}

impl std::hash::Hash for Method {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl Method {
    pub(crate) fn new(id: MethodId, class: &'static Class, index: u32, def: MethodDef<'static>) -> Method {
        Method {
            id,
            signature: signature(def.name, def.descriptor),
            class,
            holder: class,
            name: def.name,
            descriptor: def.descriptor,
            flags: def.flags,
            index,
            vtable_index: NOT_VIRTUAL,
        }
    }

    /// Makes the method callable through its id.
    pub(super) fn publish(&'static self) {
        self.id.assign(self);
        self.id.slot().entry.store(stubs::forwarding_entry(), Release);
    }

    /// A copy of this default method for a class that inherits it.
    pub(super) fn copy_for(&self, holder: &'static Class) -> Option<&'static Method> {
        self.unlisted(holder, MethodDef { name: self.name, descriptor: self.descriptor, flags: self.flags })
    }

    /// Another method with this one's class and index. `None` if there is no id for it.
    pub(super) fn unlisted(&self, holder: &'static Class, def: MethodDef<'static>) -> Option<&'static Method> {
        let id = holder.home.new_method_ids(1)?.next()?;
        let method = &holder.home.keep_plain([Method { holder, ..Method::new(id, self.class, self.index, def) }])[0];
        method.publish();
        Some(method)
    }

    fn state(&self) -> &'static MethodState {
        &self.class.state.methods[self.index as usize]
    }

    /// Whether its bytecode has ever been replaced. No advice and no saved code is then for it.
    pub fn is_redefined(&self) -> bool {
        self.state().is_redefined.load(Relaxed)
    }

    /// Nearly every method has none, and is looked for only once.
    pub(crate) fn special_row<T>(&self, find: fn(&Method) -> Option<T>) -> Option<T> {
        // A native method's variants have other descriptors.
        let is_ordinary = &self.state().is_ordinary;
        if is_ordinary.load(Relaxed) && !self.is_native() {
            return None;
        }
        let row = find(self);
        if row.is_none() {
            is_ordinary.store(true, Relaxed);
        }
        row
    }

    pub(crate) fn mark_redefined(&self) {
        self.state().is_redefined.store(true, Relaxed);
    }

    /// Changes when other bytecode brings other lines, and is zero only until then.
    pub(crate) fn generation(&self) -> u16 {
        self.state().generation.load(Relaxed)
    }

    /// The world is stopped.
    pub(super) fn next_generation(&self) {
        self.state().generation.store(self.generation().wrapping_add(1).max(1), Relaxed);
    }

    pub(crate) fn overriders(&self) -> &'static Overriders {
        &self.state().overriders
    }

    #[inline]
    pub fn is_static(&self) -> bool {
        self.flags & access::STATIC != 0
    }

    pub fn is_private(&self) -> bool {
        self.flags & access::PRIVATE != 0
    }

    pub fn is_abstract(&self) -> bool {
        self.flags & access::ABSTRACT != 0
    }

    pub fn is_native(&self) -> bool {
        self.flags & access::NATIVE != 0
    }

    pub fn is_constructor(&self) -> bool {
        self.name == b"<init>"
    }

    /// JVMS 2.9.3.
    pub fn is_signature_polymorphic(&self) -> bool {
        matches!(self.class.name, b"java/lang/invoke/MethodHandle" | b"java/lang/invoke/VarHandle")
            && self.is_native()
            && self.descriptor.starts_with(b"([Ljava/lang/Object;)")
    }

    pub fn vtable_index(&self) -> Option<u32> {
        Some(self.vtable_index).filter(|&index| index != NOT_VIRTUAL)
    }

    /// The kind of each argument, the receiver first.
    pub fn argument_kinds(&self) -> impl Iterator<Item = Kind> + use<> {
        let receiver = (!self.is_static()).then_some(Kind::Reference);
        receiver.into_iter().chain(descriptor::parameters(self.descriptor).filter_map(Kind::of))
    }

    /// `None` for `void`.
    pub fn result_kind(&self) -> Option<Kind> {
        Kind::of(descriptor::result(self.descriptor))
    }

    /// The JDK's annotations count only in the JDK.
    pub fn markers(&self) -> Markers {
        *self.state().markers.get_or_init(|| match self.class.source() {
            Some(source) if self.class.loader.is_privileged() => source.markers(self.index as usize),
            _ => Markers::default(),
        })
    }

    /// Whether stack traces leave it out.
    pub fn is_hidden(&self) -> bool {
        self.class.is_hidden || (self.class.loader.is_privileged() && self.markers().hidden)
    }

    pub fn line(&self, pc: u32) -> Option<u32> {
        self.class.source()?.line(self.index as usize, pc)
    }

    /// As in `void pkg.Cls.name(int)`.
    pub fn describe(&self) -> String {
        text::source_method(Some(self.class.name), self.name, self.descriptor)
    }
}
