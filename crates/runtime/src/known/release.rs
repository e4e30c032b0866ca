//! What the runtime is told of the release of the JDK that it runs.

use grimsey_bytecode::descriptor::Kind;

use super::{KnownField, ThreadField};
use crate::compiler::{Access, Intrinsic, Routine, RoutineId, Special};
use crate::{Continuations, Method, vm};

pub struct Release {
    pub max_class_version: u16,
    /// Whether a lambda's class is called `Host$$Lambda$1`, or only `Host$$Lambda`.
    pub numbers_lambdas: bool,
    pub thread_status: &'static ThreadField<i32>,
    pub class_fields: Option<&'static ClassFields>,
    /// Whether a `NoSuchFieldError` gives the field's class and type too.
    pub describes_missing_fields: bool,
    /// Whether `AccessController` looks at the stack.
    pub has_access_control: bool,
    /// The superclass of the accessors that reflection generates, which may touch anything. Not every release has them.
    pub accessor_superclass: Option<&'static str>,
    /// The class of those accessors' loaders.
    pub accessor_loader: Option<&'static str>,
    pub continuations: Option<&'static Continuations>,
    pub special_fields: SpecialFields,
    /// The row of the table of special methods for a method of a boot class.
    pub special_method: fn(&Method) -> Option<&'static SpecialMethod>,
    /// By [`RoutineId`].
    pub routines: &'static [Routine],
}

/// The fields of `java.lang.Class` that later releases read in place of asking the VM.
pub struct ClassFields {
    /// It gets the flags of the class's own file, without what `InnerClasses` says.
    pub flags: KnownField<u16>,
    pub is_primitive: KnownField<u8>,
}

#[inline]
pub(crate) fn release() -> &'static Release {
    vm().hooks.release
}

/// What the optimiser knows of fields that not every release has. Each list is of boot classes and their fields.
#[derive(Clone, Copy)]
pub struct SpecialFields {
    /// They say that an arena is open. Another thread may close it at any safepoint, and free its memory.
    pub liveness: &'static [(&'static [u8], &'static [u8])],
    pub never_null: &'static [(&'static [u8], &'static [u8])],
    /// They hold an address or an identity hash, so code that had the value would be of no use to the next run.
    pub differing: &'static [(&'static [u8], &'static [u8])],
}

/// What the compilers and `--self-verify` know of a method of the JDK.
#[derive(Clone, Copy)]
pub struct SpecialMethod {
    pub intrinsic: Option<Intrinsic>,
    pub optimized: Option<Special>,
    pub routine: Option<RoutineId>,
    /// An intrinsic's effect follows from the intrinsic, and need not be given.
    pub effect: Option<Effect>,
}

impl SpecialMethod {
    pub const ORDINARY: SpecialMethod = SpecialMethod { intrinsic: None, optimized: None, routine: None, effect: None };

    pub(crate) fn is_ordinary(&self) -> bool {
        self.intrinsic.is_none() && self.optimized.is_none() && self.routine.is_none()
    }

    /// Touches no heap.
    pub(crate) fn of(method: &Method) -> &'static SpecialMethod {
        let row = if method.class.loader.is_boot() { method.special_row(release().special_method) } else { None };
        row.filter(|_| !method.is_redefined()).unwrap_or(&SpecialMethod::ORDINARY)
    }
}

/// What Rust code that stands for a method does, as far as `--self-verify` must know.
#[derive(Clone, Copy)]
pub enum Effect {
    /// Returns its receiver, if anything.
    None,
    /// Its result depends only on its arguments' values and classes.
    Answers,
    ShowsBits(Kind),
    Hashes,
    Allocates,
    Clones,
    CopiesElements,
    Unsafe(Access, Kind),
}

impl Effect {
    pub(crate) fn of(method: &Method) -> Option<Effect> {
        let special = SpecialMethod::of(method);
        special.effect.or(special.intrinsic.map(|intrinsic| match intrinsic {
            Intrinsic::Unsafe { access, kind, .. } => Effect::Unsafe(access, kind),
            Intrinsic::Empty | Intrinsic::Construct | Intrinsic::Fence(_) => Effect::None,
            _ => Effect::Answers,
        }))
    }
}
