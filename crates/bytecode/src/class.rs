//! A class as its file defines it, in terms that are the same for DEX and class files.

use std::borrow::Cow;
use std::ops::Range;

use crate::{Body, Constant, MemberRef, Name, Reg, Result};

/// Access flags, with their class-file values.
pub mod access {
    pub const PUBLIC: u16 = 0x1;
    pub const PRIVATE: u16 = 0x2;
    pub const PROTECTED: u16 = 0x4;
    pub const STATIC: u16 = 0x8;
    pub const FINAL: u16 = 0x10;
    pub const SYNCHRONIZED: u16 = 0x20;
    pub const SUPER: u16 = 0x20;
    pub const VOLATILE: u16 = 0x40;
    pub const VARARGS: u16 = 0x80;
    pub const NATIVE: u16 = 0x100;
    pub const INTERFACE: u16 = 0x200;
    pub const ABSTRACT: u16 = 0x400;
    pub const SYNTHETIC: u16 = 0x1000;
    pub const ENUM: u16 = 0x4000;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    ClassFile { major: u16, minor: u16 },
    Dex,
}

/// What linking needs, read at once. Everything else waits in `source` until it is asked for.
pub struct ClassDef<'a> {
    pub format: Format,
    pub name: Name<'a>,
    pub flags: u16,
    pub superclass: Option<Name<'a>>,
    pub interfaces: Vec<Name<'a>>,
    pub fields: Vec<FieldDef<'a>>,
    pub methods: Vec<MethodDef<'a>>,
    /// `None` unless the class is sealed.
    pub permitted_subclasses: Option<Vec<Name<'a>>>,
    pub source: Box<dyn ClassSource<'a> + 'a>,
}

pub struct FieldDef<'a> {
    pub name: Name<'a>,
    pub descriptor: Name<'a>,
    pub flags: u16,
    /// The value that a static field has before `<clinit>` runs. It fits the descriptor; small integers are `Int`.
    pub initial: Option<Constant<'a>>,
}

#[derive(Clone, Copy)]
pub struct MethodDef<'a> {
    pub name: Name<'a>,
    pub descriptor: Name<'a>,
    /// DEX's `DECLARED_SYNCHRONIZED` shows here as `SYNCHRONIZED`.
    pub flags: u16,
}

/// The parts of a class that are read on demand. Members are named by their index in the [`ClassDef`].
pub trait ClassSource<'a>: Send + Sync {
    /// Lowers a method that is neither abstract nor native.
    fn lower(&self, method: usize) -> Result<Body<'a>>;
    /// The same, with what an earlier verification has found, if that is known.
    fn lower_for_call(&self, method: usize) -> Result<(Body<'a>, Option<Proof<'a>>)> {
        self.lower(method).map(|body| (body, None))
    }
    /// The same as [`lower`](Self::lower), without what only follows a use of a member that `is_absent`. ART does not verify
    /// that code. `None` for a class file.
    fn lower_reachable(
        &self,
        _method: usize,
        _is_absent: &dyn Fn(MemberRef) -> bool,
        _is_stepwise: bool,
    ) -> Option<Result<Body<'a>>> {
        None
    }
    /// Whether the class is empty, and has the name of one that is not at hand.
    fn is_stand_in(&self) -> bool {
        false
    }
    /// Lowers it for a debugger. Each instruction of the file begins with a [`Boundary`](crate::Insn::Boundary), and is not
    /// fused with the next. Slot N of [`MethodCode`] is register N of each bank, and its object is kept alive.
    fn lower_stepwise(&self, method: usize) -> Result<Body<'a>>;
    /// `None` for a method that is abstract or native.
    fn code(&self, method: usize) -> Option<MethodCode<'a>>;
    /// What maps lines to another language's sources, as JSR 45 defines it.
    fn debug_extension(&self) -> Option<&'a [u8]>;
    /// The class file, or the whole DEX file that the class is in.
    fn file(&self) -> &'a [u8];
    /// Of the content of that file.
    fn file_hash(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(self.file())
    }
    /// Whether an earlier run has parsed it.
    fn is_restored(&self) -> bool {
        false
    }
    /// A method's index among the method ids of its DEX file.
    fn dex_method_id(&self, _method: usize) -> Option<u32> {
        None
    }
    /// Whether the JDK or the VM has written the code, so that it needs no verification.
    fn is_trusted(&self) -> bool {
        false
    }
    fn line(&self, method: usize, pc: u32) -> Option<u32>;
    /// Each entry of a method's line table, as a pc and a line.
    fn lines(&self, method: usize) -> Option<Vec<(u32, u32)>>;
    /// One more than the highest pc in a method's code.
    fn code_length(&self, method: usize) -> Option<u32>;
    /// The registers of the lowered method that are the file's local variables, the named ones first.
    fn variables(&self, _method: usize) -> Vec<Variable<'a>> {
        Vec::new()
    }
    fn markers(&self, method: usize) -> Markers;
    /// Whether a field has `jdk.internal.vm.annotation.Stable`.
    fn is_stable(&self, _field: usize) -> bool {
        false
    }
    fn details(&self) -> Result<ClassDetails<'a>>;
    fn field_details(&self, field: usize) -> Result<MemberDetails<'a>>;
    fn method_details(&self, method: usize) -> Result<MemberDetails<'a>>;
    /// An entry of the constant pool that this class's annotation bytes refer to.
    fn pool_entry(&self, index: u16) -> Option<PoolEntry<'a>>;

    /// One more than the highest index in a class file's constant pool.
    fn pool_size(&self) -> u16 {
        0
    }

    /// The entries of that pool, as the file has them.
    fn pool_bytes(&self) -> &'a [u8] {
        &[]
    }
}

/// Verification accepts the method, and leaves its code as it is, wherever all of these hold.
pub type Proof<'a> = Vec<Premise<'a>>;

/// The classes of an [`Assumption`](crate::verify::Assumption).
#[derive(PartialEq)]
pub struct Premise<'a> {
    pub from: Cow<'a, [u8]>,
    pub tested: Option<Cow<'a, [u8]>>,
    pub to: Cow<'a, [u8]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable<'a> {
    pub reg: Reg,
    pub slot: u16,
    pub name: Option<Name<'a>>,
    pub pcs: Range<u32>,
}

/// A method's code as its file has it, for tools.
#[derive(Default)]
pub struct MethodCode<'a> {
    pub bytes: &'a [u8],
    /// A slot is a local of a class file, or a register of DEX. In both, the arguments come first.
    pub slots: u16,
    /// `None` if the compiler has not recorded them.
    pub variables: Option<Vec<LocalVariable<'a>>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalVariable<'a> {
    pub name: Name<'a>,
    pub descriptor: Name<'a>,
    pub signature: Option<Name<'a>>,
    pub slot: u16,
    pub pcs: Range<u32>,
}

/// The JDK's own annotations that change how the VM treats a method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Markers {
    /// `jdk.internal.reflect.CallerSensitive`
    pub caller_sensitive: bool,
    /// `jdk.internal.vm.annotation.Hidden`
    pub hidden: bool,
    /// `java.lang.invoke.LambdaForm.Compiled`
    pub lambda_form: bool,
    /// `jdk.internal.vm.annotation.ForceInline`
    pub force_inline: bool,
    /// `jdk.internal.vm.annotation.DontInline`
    pub dont_inline: bool,
    /// `jdk.internal.misc.ScopedMemoryAccess.Scoped`
    pub scoped: bool,
    /// `jdk.internal.vm.annotation.ReservedStackAccess`
    pub reserved_stack: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PoolEntry<'a> {
    Utf8(Cow<'a, [u8]>),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Class(Name<'a>),
    String(Name<'a>),
    NameAndType(Name<'a>, Name<'a>),
    /// To a member of the class at `owner`, or to what the bootstrap method with that number gives.
    Reference {
        tag: u8,
        owner: u16,
        name_and_type: u16,
    },
    Other {
        tag: u8,
    },
}

/// The body of a class-file annotation attribute, which is what the JDK's parser takes.
pub type AnnotationBytes<'a> = Option<Cow<'a, [u8]>>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClassDetails<'a> {
    pub source_file: Option<Name<'a>>,
    pub signature: Option<Cow<'a, [u8]>>,
    pub annotations: AnnotationBytes<'a>,
    pub type_annotations: AnnotationBytes<'a>,
    /// Set if this class is nested in another.
    pub nested: Option<Nested<'a>>,
    pub member_classes: Vec<Name<'a>>,
    /// Set for a local or anonymous class.
    pub enclosing: Option<Enclosing<'a>>,
    pub nest_host: Option<Name<'a>>,
    pub nest_members: Vec<Name<'a>>,
    pub record_components: Option<Vec<RecordComponent<'a>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nested<'a> {
    /// The class that declares this one as a member.
    pub outer: Option<Name<'a>>,
    /// `None` for an anonymous class.
    pub simple_name: Option<Name<'a>>,
    pub flags: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Enclosing<'a> {
    pub class: Name<'a>,
    /// The name and descriptor; `None` inside an initialiser.
    pub method: Option<(Name<'a>, Name<'a>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RecordComponent<'a> {
    pub name: Name<'a>,
    pub descriptor: Name<'a>,
    pub details: MemberDetails<'a>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MemberDetails<'a> {
    pub signature: Option<Cow<'a, [u8]>>,
    pub annotations: AnnotationBytes<'a>,
    pub type_annotations: AnnotationBytes<'a>,
    pub parameter_annotations: AnnotationBytes<'a>,
    pub annotation_default: AnnotationBytes<'a>,
    pub exceptions: Vec<Name<'a>>,
    /// The name and flags of each parameter, if the compiler recorded them.
    pub parameters: Option<Vec<(Option<Name<'a>>, u16)>>,
}
