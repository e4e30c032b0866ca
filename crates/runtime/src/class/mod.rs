//! Classes. Each is native metadata, which never moves, and a class object in the heap, which does.

mod arena;
mod define;
mod describe;
mod fields;
pub(crate) mod initialize;
pub(crate) mod itable;
mod loader;
mod lookup;
mod method;
pub(crate) mod method_id;
pub mod redefine;
mod registry;
pub mod schema;
mod supertypes;
mod unloading;
mod version;
mod vtable;

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU32};

use arena::Plain;
pub use define::Definition;
pub use fields::Field;
use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{ClassDetails, ClassSource, Constant, Format, access as flags};
use grimsey_heap::{Slot, barrier};
pub use loader::Loader;
pub use method::Method;
pub use method_id::{MethodId, StableId};
pub use registry::Classes;
pub use unloading::MetadataGuard;
pub use version::Version;
pub(crate) use version::{Behaviour, LoweredMethod};

use crate::code::Holdings;
use crate::layout::Shape;
use crate::sync::{Mutex, rank};
use crate::{Global, Handle, Name, Obj, Result, Thread};

#[derive(Clone, Copy)]
pub enum Form {
    /// A class or an interface.
    Declared(Format),
    Array {
        component: &'static Class,
    },
    /// With its descriptor's letter; `void` is one too.
    Primitive(u8),
}

/// The [plain part](arena) of a class.
pub struct Class {
    /// As in class files; `int` for a primitive type. A hidden class has the name that its file gave it.
    pub name: Name,
    pub flags: u16,
    pub form: Form,
    /// A number that no other class of this run has had or will have, unlike its address and its key.
    pub serial: u64,
    /// What interface tables know it by. It is the id of an entry slot, made odd so that it equals no method's id.
    pub(crate) key: u32,
    pub(crate) fingerprint: u64,
    pub loader: &'static Loader,
    /// What it dies with, and what owns its metadata: its loader, or one from [`Loader::new_home`].
    pub home: &'static Loader,
    /// `Object` for interfaces and arrays.
    pub superclass: Option<&'static Class>,
    pub interfaces: &'static [&'static Class],
    /// Every interface that this class implements or extends, once each.
    pub all_interfaces: &'static [&'static Class],
    pub permitted_subclasses: Option<&'static [Name]>,
    pub is_hidden: bool,
    pub instance_size: u32,
    /// The class whose access rights this one has too.
    pub(crate) proxy_for: Option<&'static Class>,
    /// Exempt from access checks.
    pub(crate) is_trusted: bool,
    pub has_finalizer: bool,

    /// The number of superclasses.
    pub(crate) depth: u32,
    pub(crate) shape: Shape,
    /// The end of an instance's last field.
    fields_end: u32,
    pub(crate) reference_offsets: &'static [u32],
    /// Members point back at their class, so they are set only once the class has its address.
    members: Cell<Members>,
    pub(crate) state: &'static ClassState,
}

// SAFETY: `members` is set only by the thread that defines the class, before it shows the class to any other.
unsafe impl Sync for Class {}

impl Plain for Class {}

#[derive(Clone, Copy, Default)]
struct Members {
    fields: &'static [Field],
    injected: &'static [(Name, u32)],
    methods: &'static [Method],
    /// The signature hash of each method, close together for searching.
    signatures: &'static [u32],
    vtable: &'static [&'static Method],
    /// From where to where in the class object the static references are.
    static_references: (u32, u32),
}

/// The part of a class that changes, or that owns memory.
#[derive(Default)]
pub(crate) struct ClassState {
    /// The class object. The collector updates this slot as it traces that object; the slot does not keep it alive.
    pub object: Slot,
    initialization: AtomicU8,
    /// The lock id of the thread that runs the initialiser.
    initializer: AtomicU32,
    /// Whether a class that it names has failed to resolve.
    pub has_failed_class: AtomicBool,
    /// Whether some class that is not its subtype may have its key in an interface table, which unloading must sweep.
    is_in_other_tables: AtomicBool,
    source: Option<Box<dyn ClassSource<'static>>>,
    /// Null until it is redefined.
    edition: AtomicPtr<redefine::Edition>,
    /// By the index of a static field, the value that it has before the initialiser runs.
    initial_values: Box<[(u32, Constant<'static>)]>,
    methods: Box<[method::MethodState]>,
    pub details: OnceLock<Box<ClassDetails<'static>>>,
    pub nest_host: OnceLock<&'static Class>,
    array_class: OnceLock<&'static Class>,
    itable: Mutex<itable::Itable, rank::InterfaceTable>,
    pub holdings: Mutex<Holdings, rank::Holdings>,
}

impl PartialEq for Class {
    fn eq(&self, other: &Class) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Class {}

impl std::hash::Hash for Class {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.serial.hash(state);
    }
}

impl Class {
    #[inline(always)]
    fn members(&self) -> Members {
        self.members.get()
    }

    pub fn fields(&self) -> &'static [Field] {
        self.members().fields
    }

    pub fn methods(&self) -> &'static [Method] {
        self.members().methods
    }

    pub(crate) fn vtable(&self) -> &'static [&'static Method] {
        self.members().vtable
    }

    /// The part of the class object that has them.
    pub(crate) fn static_references(&self) -> std::ops::Range<usize> {
        let (start, end) = self.members().static_references;
        start as usize..end as usize
    }

    /// `None` for arrays and primitive types.
    pub fn source(&self) -> Option<&dyn ClassSource<'static>> {
        self.edition().and_then(|edition| edition.source.as_deref()).or(self.first_source())
    }

    /// The one that it was defined from, and that its fingerprint covers.
    pub fn first_source(&self) -> Option<&dyn ClassSource<'static>> {
        self.state.source.as_deref()
    }

    /// Empty for arrays and primitive types.
    pub fn details(&'static self, t: &mut Thread) -> Result<&'static ClassDetails<'static>> {
        self.read_details().map_err(|error| t.throw_refusal(&self.java_name(), &error))
    }

    fn read_details(&self) -> grimsey_bytecode::Result<&'static ClassDetails<'static>> {
        let known = self.edition().map_or(&self.state.details, |edition| &edition.details);
        if let Some(details) = known.get() {
            return Ok(details);
        }
        let details = self.source().map(|source| source.details()).transpose()?;
        Ok(known.get_or_init(|| Box::new(details.unwrap_or_default())))
    }

    /// A shrinker may have removed the attribute that says so. Reflection can then write its fields.
    pub fn is_record(&self) -> bool {
        self.flags & flags::FINAL != 0
            && self.superclass.is_some_and(|parent| parent.name == b"java/lang/Record")
            && self.read_details().is_ok_and(|details| details.record_components.is_some())
    }

    /// A handle to the class object, which needs no scope.
    #[inline]
    pub fn handle(&'static self) -> Handle {
        Handle::to(&self.state.object)
    }

    #[inline]
    pub fn object<'t>(&'static self, t: &'t Thread) -> Obj<'t> {
        self.handle().obj(t)
    }

    /// Leaves what `getModifiers` gives where compiled code finds it.
    pub fn keep_modifiers(&'static self, t: &Thread, modifiers: i32) {
        // SAFETY: every class object has this place.
        unsafe { self.object(t).set_unchecked(crate::layout::class::MODIFIERS, !modifiers) };
    }

    pub fn is_interface(&self) -> bool {
        self.flags & flags::INTERFACE != 0
    }

    /// Whether the VM has written it for a call site.
    pub fn is_spun(&self) -> bool {
        self.proxy_for.is_some()
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self.form, Form::Primitive(_))
    }

    pub fn is_dex(&self) -> bool {
        matches!(self.form, Form::Declared(Format::Dex))
    }

    pub fn is_instantiable(&self) -> bool {
        self.flags & (flags::INTERFACE | flags::ABSTRACT) == 0 && !matches!(self.shape, Shape::Class | Shape::Chunk)
    }

    pub fn component(&self) -> Option<&'static Class> {
        match self.form {
            Form::Array { component } => Some(component),
            _ => None,
        }
    }

    /// The class itself, or an array's innermost component.
    pub fn innermost(&'static self) -> &'static Class {
        self.component().map_or(self, Class::innermost)
    }

    /// How a value of this type is stored; `None` for `void`.
    pub fn kind(&self) -> Option<Kind> {
        match self.form {
            Form::Primitive(letter) => Kind::of(&[letter]),
            _ => Some(Kind::Reference),
        }
    }

    /// For an array class.
    #[inline]
    pub fn element_kind(&self) -> Kind {
        self.component().and_then(Class::kind).unwrap_or(Kind::Reference)
    }

    /// The package, as in `java/lang`.
    pub fn package(&'static self) -> Name {
        package_of(self.innermost().name)
    }

    /// This class and then its superclasses.
    pub fn ancestry(&'static self) -> impl Iterator<Item = &'static Class> {
        std::iter::successors(Some(self), |class| class.superclass)
    }

    #[inline]
    pub fn is_subtype_of(&'static self, other: &'static Class) -> bool {
        if self == other {
            return true;
        }
        match other.form {
            Form::Primitive(_) => false,
            Form::Array { component } => self.component().is_some_and(|own| own.is_subtype_of(component)),
            Form::Declared(_) if other.is_interface() => self.all_interfaces.contains(&other),
            Form::Declared(_) => {
                self.depth > other.depth && self.ancestry().nth((self.depth - other.depth) as usize) == Some(other)
            }
        }
    }

    /// Whether a collection has found it dead. Only a [`MetadataGuard`] or a [`StableId`] can still lead to it.
    #[inline]
    pub fn is_unloaded(&self) -> bool {
        self.state.object.get().is_null()
    }

    /// Keeps the class loaded until the current handle scope ends.
    #[inline]
    pub fn retain(&'static self, t: &Thread) {
        if !self.home.is_immortal() {
            t.handle(self.handle().get(t));
        }
    }

    /// Keeps `value` for as long as this class lives.
    pub fn hold(&self, _: &Thread, value: Handle) -> Global {
        let slot = self.home.keep(Slot::new(value.to_ref()));
        self.write_held(|| self.state.holdings.lock().constants.push(slot));
        Global(Some(slot))
    }

    /// Every store to a slot that this class holds is made inside this.
    #[inline(always)]
    pub(crate) fn write_held<T>(&self, write: impl FnOnce() -> T) -> T {
        barrier::write_held(self.state.object.get(), write)
    }
}

pub(crate) fn package_of(name: &[u8]) -> &[u8] {
    &name[..name.iter().rposition(|&byte| byte == b'/').unwrap_or(0)]
}
