//! Versions of a method: what runs when it is called.
//!
//! A [`Method`] is a name and a place in its class. Its bytecode, frame size and profile belong to a [`Version`], which it
//! gets at its first call. Frames and compiled code name their version, and not only their method, so they stay right
//! whichever version new calls get.
//!
//! Only [redefinition](super::redefine) gives a method another.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::*};

use grimsey_bytecode::verify::OpenAssumption;
use grimsey_bytecode::{Body, ClassSource, Liveness, MethodDef, access};

use crate::arch::stubs;
use crate::exec::Frame;
use crate::link::Links;
use crate::tiering::Profile;
use crate::{Implementation, Method, Name, Result, Thread, errors, vm};

pub struct Version {
    pub method: &'static Method,
    /// The size of its interpreted or baseline frame. The entry stub reads it.
    pub(crate) frame_size: u32,
    pub(crate) hotness: AtomicU32,
    pub(crate) behaviour: Behaviour,
    pub(crate) profile: OnceLock<&'static Profile>,
}

#[derive(Clone, Copy)]
pub(crate) enum Behaviour {
    Bytecode(&'static LoweredMethod),
    /// With the address of the JNI function that is bound to it, or zero.
    Rust(&'static (Implementation, AtomicUsize)),
}

/// A lowered method and what its symbols have been linked to. The copies of a default method share one.
pub(crate) struct LoweredMethod {
    pub body: Body<'static>,
    pub links: Links,
    /// What verification has left to be checked as symbols are linked.
    pub assumptions: Box<[OpenAssumption]>,
    liveness: OnceLock<Box<Liveness>>,
}

impl LoweredMethod {
    pub fn liveness(&self) -> &Liveness {
        self.liveness.get_or_init(|| Box::new(Liveness::with_locals(&self.body)))
    }
}

impl Version {
    /// `None` for Rust code.
    #[inline]
    pub(crate) fn lowered(&self) -> Option<&'static LoweredMethod> {
        if let Behaviour::Bytecode(lowered) = self.behaviour { Some(lowered) } else { None }
    }

    /// For a version that is being interpreted or has been compiled.
    #[inline]
    pub(crate) fn bytecode(&self) -> &'static LoweredMethod {
        self.lowered().expect("the version has bytecode")
    }

    /// Whether the method's calls get it.
    #[inline]
    pub(crate) fn is_current(&self) -> bool {
        self.method.version().is_some_and(|current| std::ptr::eq(current, self))
    }

    /// For a version that has bytecode. The world is stopped.
    pub(super) fn make_current(&'static self) {
        self.method.id.replace_version(self);
        match self.profile.get() {
            Some(profile) => profile.choose_entry(self),
            None => self.set_entry(stubs::interpreter_entry()),
        }
    }

    /// Sends the method's calls to `address`, if they are this version's.
    pub(crate) fn set_entry(&self, address: usize) {
        if self.is_current() {
            let is_checked = vm().options.self_verify && self.lowered().is_some();
            self.method.id.slot().entry.store(if is_checked { stubs::checked_entry() } else { address }, Release);
        }
    }
}

impl Method {
    /// The one that calls get. `None` before the first.
    #[inline]
    pub(crate) fn version(&self) -> Option<&'static Version> {
        self.id.version()
    }

    /// Its current version's. `None` before the first call, and for a method that has no bytecode.
    #[inline]
    pub(crate) fn lowered(&self) -> Option<&'static LoweredMethod> {
        self.version()?.lowered()
    }

    /// The highest original pc of the bytecode that it runs. `None` before the first call.
    pub fn last_pc(&self) -> Option<u32> {
        self.lowered()?.body.pcs.iter().copied().max()
    }

    /// Whether it has been lowered, or given its Rust code.
    pub fn is_prepared(&self) -> bool {
        self.version().is_some()
    }

    /// Lowers the method or finds its Rust code, if that has not been done. Collects only in order to throw.
    pub(crate) fn prepare(&'static self, t: &mut Thread) -> Result<&'static Version> {
        if let Some(version) = self.version() {
            return Ok(version);
        }
        let behaviour = if self.holder != self.class {
            self.class.methods()[self.index as usize].prepare(t)?.behaviour
        } else if let Some(implementation) = vm().hooks.library.implement(self) {
            self.implemented_by(t, implementation)?
        } else {
            self.lower(t)?
        };
        Ok(self.adopt(behaviour))
    }

    /// A method that runs this one's bytecode, for when the library has put Rust code in its place.
    pub fn original(&self, t: &mut Thread) -> Result<&'static Method> {
        let original = self.copy_for(self.class).ok_or_else(|| t.throw_too_many_methods())?;
        original.adopt(original.lower(t)?);
        Ok(original)
    }

    /// A method that is like this native one, but has another descriptor and is not in its class's list.
    pub fn variant(&self, t: &mut Thread, descriptor: Name, implementation: Implementation) -> Result<&'static Method> {
        let def = MethodDef { name: self.name, descriptor, flags: self.flags & !access::VARARGS | access::SYNTHETIC };
        let variant = self.unlisted(self.class, def).ok_or_else(|| t.throw_too_many_methods())?;
        variant.adopt(self.implemented_by(t, implementation)?);
        Ok(variant)
    }

    /// Where a native method keeps the address of the JNI function that is bound to it, or zero.
    pub fn jni_binding(&'static self, t: &mut Thread) -> Result<Option<&'static AtomicUsize>> {
        Ok(match self.prepare(t)?.behaviour {
            Behaviour::Rust((_, binding)) => Some(binding),
            Behaviour::Bytecode(_) => None,
        })
    }

    pub(crate) fn has_jni_binding(&self) -> bool {
        matches!(self.version().map(|it| it.behaviour), Some(Behaviour::Rust((_, binding))) if binding.load(Relaxed) != 0)
    }

    fn implemented_by(&self, t: &mut Thread, implementation: Implementation) -> Result<Behaviour> {
        Ok(match implementation {
            Implementation::BytecodeOf(other) => other.prepare(t)?.behaviour,
            _ => Behaviour::Rust(self.class.home.keep((implementation, AtomicUsize::new(0)))),
        })
    }

    fn lower(&self, t: &mut Thread) -> Result<Behaviour> {
        let (Some(source), false) = (self.class.source(), self.is_abstract()) else {
            return Err(t.throw(errors::ABSTRACT_METHOD, format!("'abstract {}'", self.describe())));
        };
        let verified = self.verified_body(source).map_err(|error| t.throw_refusal(&self.describe(), &error))?;
        Ok(Behaviour::Bytecode(self.keep_lowered(verified)))
    }

    /// Lowers and verifies it from another file than its class has now.
    pub(super) fn lower_edition(
        &self,
        source: &dyn ClassSource<'static>,
    ) -> grimsey_bytecode::Result<&'static LoweredMethod> {
        self.verified_edition(source).map(|verified| self.keep_lowered(verified))
    }

    fn keep_lowered(&self, (body, assumptions): (Body<'static>, Vec<OpenAssumption>)) -> &'static LoweredMethod {
        debug_assert_eq!(body.check(), Ok(()), "{}", self.describe());
        let links = Links::new(body.symbols.len());
        self.class.home.keep(LoweredMethod { body, links, assumptions: assumptions.into(), liveness: OnceLock::new() })
    }

    pub(super) fn new_version(&'static self, behaviour: Behaviour) -> &'static Version {
        let frame_size = if let Behaviour::Bytecode(lowered) = behaviour { Frame::size(&lowered.body) } else { 0 };
        let (hotness, profile) = (AtomicU32::new(0), OnceLock::new());
        self.holder.home.keep(Version { method: self, frame_size, hotness, behaviour, profile })
    }

    /// Gives the method its first version. Threads may race, and all get the winner's.
    fn adopt(&'static self, behaviour: Behaviour) -> &'static Version {
        let version = self.new_version(behaviour);
        // Other threads keep coming through the forwarding entry until the entry is set, and then find the version.
        if self.id.offer_first(version) {
            version.set_entry(match behaviour {
                Behaviour::Bytecode(_) => stubs::interpreter_entry(),
                Behaviour::Rust((Implementation::Native(_), _)) => stubs::native_entry(),
                Behaviour::Rust((Implementation::Forward(_), _)) => stubs::forwarding_entry(),
                Behaviour::Rust((Implementation::Switch(switch), _)) => switch.entry(),
                Behaviour::Rust(&(Implementation::Stub(address), _)) => address,
                Behaviour::Rust((Implementation::BytecodeOf(_), _)) => unreachable!("preparing has taken the bytecode"),
            });
        }
        self.version().expect("one thread has won")
    }
}
