//! Where things are inside objects. Compiled code relies on these offsets.

/// The reference to the object's class.
pub const CLASS: usize = 0;
/// The lock and hash word.
pub const LOCK: usize = 4;
pub const HEADER_SIZE: usize = 8;
pub const ARRAY_LENGTH: usize = 8;
pub const ARRAY_DATA: usize = 16;

/// A class object is an instance of `java.lang.Class`, then these, then the vtable, then the static fields.
pub mod class {
    /// The address of the [`Class`](crate::Class).
    pub const METADATA: usize = 96;
    /// The address of the table of interface methods and secondary supertypes.
    pub const ITABLE: usize = 104;
    /// Bit N is set if an instance has a strong reference at offset 4N.
    pub const REFERENCE_MAP: usize = 112;
    /// Zero for arrays and class objects, whose size varies.
    pub const INSTANCE_SIZE: usize = 120;
    pub const SHAPE: usize = 124;
    /// The base-2 logarithm of an array's element size.
    pub const ELEMENT_SHIFT: usize = 125;
    /// A byte that is not zero if its instances are to be finalised.
    pub const HAS_FINALIZER: usize = 126;
    /// A byte that is not zero once the class is initialised.
    pub const IS_INITIALIZED: usize = 127;
    /// The size of this class object.
    pub const OWN_SIZE: usize = 128;
    /// The offset in the display at which this class's subclasses hold it, or zero if it is a secondary supertype.
    pub const CHECK_OFFSET: usize = 132;
    /// This class's key in interface tables.
    pub const KEY: usize = 136;
    /// Three bytes, each of which is one or zero.
    pub const IS_ARRAY: usize = 140;
    pub const IS_INTERFACE: usize = 141;
    pub const IS_PRIMITIVE: usize = 142;
    /// The complement of what `getModifiers` gives, or zero until that has been asked.
    pub const MODIFIERS: usize = 144;
    /// The class of a reference array's elements.
    pub const ELEMENT_CLASS: usize = 148;
    /// What `getSuperclass` gives, which is null for an interface.
    pub const SUPERCLASS: usize = 152;
    /// The superclasses, from `Object` down to this class, as far as they fit.
    pub const DISPLAY: usize = 156;
    pub const DISPLAY_LENGTH: usize = 8;
    /// A [`MethodId`](crate::MethodId) for each virtual method.
    pub const VTABLE: usize = DISPLAY + 4 * DISPLAY_LENGTH;
}

/// How the collector scans the instances of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Shape {
    /// The reference map is all there is.
    Plain,
    /// Some references lie beyond the map.
    Wide,
    PrimitiveArray,
    ReferenceArray,
    Class,
    Loader,
    SoftReference,
    WeakReference,
    FinalReference,
    PhantomReference,
    /// The frozen frames of a continuation.
    Chunk,
}
