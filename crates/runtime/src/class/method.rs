//! Methods.

use std::hash::BuildHasher;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::*};

use foldhash::fast::FixedState;
use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_bytecode::verify::OpenAssumption;
use grimsey_bytecode::{Body, Liveness, Markers, MethodDef, access};

use super::MethodId;
use crate::code::hierarchy::Overriders;
use crate::exec::Frame;
use crate::link::Link;
use crate::tiering::Profile;
use crate::{Class, Implementation, Name, Result, Thread, errors, text, vm};

const NOT_VIRTUAL: u32 = u32::MAX;

#[repr(C)]
pub struct Method {
    /// The size of its interpreted or baseline frame, once it is lowered. The entry stub reads it.
    pub(crate) frame_size: AtomicU32,
    pub(crate) hotness: AtomicU32,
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
    markers: OnceLock<Markers>,
    pub(crate) behaviour: OnceLock<Behaviour>,
    pub(crate) overriders: Overriders,
    pub(crate) profile: OnceLock<&'static Profile>,
}

#[derive(Clone, Copy)]
pub(crate) enum Behaviour {
    Bytecode(&'static Program),
    /// With the address of the JNI function that is bound to it, or zero.
    Rust(&'static (Implementation, AtomicUsize)),
}

/// A lowered method and what its symbols have been linked to. The copies of a default method share one.
pub(crate) struct Program {
    pub body: Body<'static>,
    pub links: Box<[OnceLock<Link>]>,
    /// What verification has left to be checked as symbols are linked.
    pub(crate) assumptions: Box<[OpenAssumption]>,
    liveness: OnceLock<Box<Liveness>>,
}

impl Program {
    pub fn liveness(&self) -> &Liveness {
        self.liveness.get_or_init(|| Box::new(Liveness::with_locals(&self.body)))
    }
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
            frame_size: AtomicU32::new(0),
            hotness: AtomicU32::new(0),
            id,
            signature: signature(def.name, def.descriptor),
            class,
            holder: class,
            name: def.name,
            descriptor: def.descriptor,
            flags: def.flags,
            index,
            vtable_index: NOT_VIRTUAL,
            markers: OnceLock::new(),
            behaviour: OnceLock::new(),
            overriders: Overriders::default(),
            profile: OnceLock::new(),
        }
    }

    /// Makes the method callable through its id.
    pub(crate) fn publish(&'static self) {
        self.id.slot().method.store(std::ptr::from_ref(self).cast_mut(), Relaxed);
        self.set_entry(crate::arch::stubs::forwarding_entry());
    }

    /// A copy of this default method for a class that inherits it.
    pub(crate) fn copy_for(&self, holder: &'static Class) -> Option<&'static Method> {
        let id = holder.home.new_method_ids(1)?.next()?;
        let def = MethodDef { name: self.name, descriptor: self.descriptor, flags: self.flags };
        let copy = holder.home.keep(Method { holder, ..Method::new(id, self.class, self.index, def) });
        copy.publish();
        Some(copy)
    }

    /// A method that is like this native one, but has another descriptor and is not in its class's list.
    pub fn variant(&self, t: &mut Thread, descriptor: Name, implementation: Implementation) -> Result<&'static Method> {
        let home = self.class.home;
        let id = home.new_method_ids(1).and_then(|mut ids| ids.next()).ok_or_else(|| t.throw_too_many_methods())?;
        let def = MethodDef { name: self.name, descriptor, flags: self.flags & !access::VARARGS | access::SYNTHETIC };
        let variant = home.keep(Method::new(id, self.class, self.index, def));
        variant.publish();
        variant.adopt(Behaviour::Rust(home.keep((implementation, AtomicUsize::new(0)))));
        Ok(variant)
    }

    pub(crate) fn set_entry(&self, address: usize) {
        let is_checked = vm().options.self_verify && self.program().is_some();
        self.id.slot().entry.store(if is_checked { crate::arch::stubs::checked_entry() } else { address }, Release);
    }

    /// Lowers the method or finds its Rust code, if that has not been done. Collects only in order to throw.
    pub(crate) fn prepare(&'static self, t: &mut Thread) -> Result<Behaviour> {
        if let Some(behaviour) = self.behaviour.get() {
            return Ok(*behaviour);
        }
        let behaviour = if self.holder != self.class {
            self.class.methods()[self.index as usize].prepare(t)?
        } else if let Some(implementation) = vm().hooks.library.implement(self) {
            Behaviour::Rust(self.class.home.keep((implementation, AtomicUsize::new(0))))
        } else {
            self.lower(t)?
        };
        Ok(self.adopt(behaviour))
    }

    fn lower(&self, t: &mut Thread) -> Result<Behaviour> {
        let Some(source) = self.class.source().filter(|_| !self.is_abstract()) else {
            return Err(t.throw(errors::ABSTRACT_METHOD, format!("'abstract {}'", self.describe())));
        };
        let (body, assumptions) =
            self.verified_body(source).map_err(|error| t.throw_refusal(&self.describe(), &error))?;
        debug_assert_eq!(body.check(), Ok(()), "{}", self.describe());
        let links = body.symbols.iter().map(|_| OnceLock::new()).collect();
        Ok(Behaviour::Bytecode(self.class.home.keep(Program {
            body,
            links,
            assumptions: assumptions.into(),
            liveness: OnceLock::new(),
        })))
    }

    /// A method that runs this one's bytecode, for when the library has put Rust code in its place.
    pub fn original(&self, t: &mut Thread) -> Result<&'static Method> {
        let original = self.copy_for(self.class).ok_or_else(|| t.throw_too_many_methods())?;
        original.adopt(original.lower(t)?);
        Ok(original)
    }

    fn adopt(&self, behaviour: Behaviour) -> Behaviour {
        let mut entry = None;
        let adopted = *self.behaviour.get_or_init(|| {
            entry = Some(match behaviour {
                Behaviour::Bytecode(program) => {
                    self.frame_size.store(Frame::size(&program.body), Relaxed);
                    crate::arch::stubs::interpreter_entry()
                }
                Behaviour::Rust((Implementation::Native(_), _)) => crate::arch::stubs::native_entry(),
                Behaviour::Rust((Implementation::Forward(_), _)) => crate::arch::stubs::forwarding_entry(),
            });
            behaviour
        });
        // Other threads keep coming through the forwarding entry until this store, and then find the behaviour set.
        if let Some(entry) = entry {
            self.set_entry(entry);
        }
        adopted
    }

    /// Whether it has been lowered, or given its Rust code.
    pub fn is_prepared(&self) -> bool {
        self.behaviour.get().is_some()
    }

    /// `None` before the first call, and for a method that has no bytecode.
    #[inline]
    pub(crate) fn program(&self) -> Option<&'static Program> {
        match self.behaviour.get() {
            Some(Behaviour::Bytecode(program)) => Some(program),
            _ => None,
        }
    }

    /// Where a native method keeps the address of the JNI function that is bound to it, or zero.
    pub fn jni_binding(&'static self, t: &mut Thread) -> Result<Option<&'static AtomicUsize>> {
        Ok(match self.prepare(t)? {
            Behaviour::Rust((_, binding)) => Some(binding),
            Behaviour::Bytecode(_) => None,
        })
    }

    pub(crate) fn has_jni_binding(&self) -> bool {
        matches!(self.behaviour.get(), Some(Behaviour::Rust((_, binding))) if binding.load(Relaxed) != 0)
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
        *self.markers.get_or_init(|| {
            let source = self.class.source().filter(|_| self.class.loader.is_privileged());
            source.map(|source| source.markers(self.index as usize)).unwrap_or_default()
        })
    }

    /// Whether stack traces leave it out.
    pub fn is_hidden(&self) -> bool {
        self.class.is_hidden || self.markers().hidden
    }

    pub fn line(&self, pc: u32) -> Option<u32> {
        self.class.source()?.line(self.index as usize, pc)
    }

    /// As in `void pkg.Cls.name(int)`.
    pub fn describe(&self) -> String {
        text::source_method(Some(self.class.name), self.name, self.descriptor)
    }
}
