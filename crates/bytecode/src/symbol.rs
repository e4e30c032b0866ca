//! What instructions name: classes, members and constants, all still unresolved.

use std::borrow::Cow;

use crate::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemberRef<'a> {
    pub class: Name<'a>,
    pub name: Name<'a>,
    pub descriptor: Name<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InvokeKind {
    Static,
    /// DEX `invoke-direct`: a constructor or private method.
    Direct,
    /// Class-file `invokespecial`.
    Special,
    /// DEX `invoke-super`.
    Super,
    /// Also DEX `invoke-polymorphic`, with the descriptor of the call site.
    Virtual,
    Interface,
}

/// A symbol carries its use, so that the checks of linking are made once for all instructions that share it.
#[derive(Clone, Debug, PartialEq)]
pub enum Symbol<'a> {
    /// A class to test against, catch or make an array of.
    Class(Cow<'a, [u8]>),
    /// A class to make an instance of.
    Instantiated(Name<'a>),
    Field {
        member: MemberRef<'a>,
        is_static: bool,
        is_write: bool,
    },
    /// `on_interface` is what a class file's constant says of `member.class`; DEX does not say.
    Method {
        member: MemberRef<'a>,
        kind: InvokeKind,
        on_interface: Option<bool>,
    },
    /// One `invokedynamic` or `invoke-custom` instruction. Never shared.
    CallSite(Box<Bootstrapped<'a>>),
    Constant(Constant<'a>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant<'a> {
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    String(Name<'a>),
    /// A class name.
    Class(Name<'a>),
    /// The letter of a primitive type or `V`. Only DEX has these.
    PrimitiveClass(u8),
    MethodType(Name<'a>),
    MethodHandle(HandleRef<'a>),
    Dynamic(Box<Bootstrapped<'a>>),
    /// Only DEX has this.
    Null,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HandleRef<'a> {
    pub kind: HandleKind,
    pub member: MemberRef<'a>,
    pub on_interface: Option<bool>,
}

/// The reference kinds of JVMS 5.4.3.5, with their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandleKind {
    GetField = 1,
    GetStatic,
    PutField,
    PutStatic,
    InvokeVirtual,
    InvokeStatic,
    InvokeSpecial,
    NewInvokeSpecial,
    InvokeInterface,
}

/// A call site or a constant that a bootstrap method makes.
#[derive(Clone, Debug, PartialEq)]
pub struct Bootstrapped<'a> {
    /// The index of its entry in the file. A dynamic constant is made once for each class and index.
    pub index: u32,
    pub bootstrap: HandleRef<'a>,
    pub name: Name<'a>,
    pub descriptor: Name<'a>,
    pub arguments: Vec<Constant<'a>>,
}
