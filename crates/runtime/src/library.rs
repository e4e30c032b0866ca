//! What the runtime asks of the class library.

use grimsey_bytecode::{Bootstrapped, Constant, MemberRef, Symbol};

use crate::{Arguments, Call, Class, Handle, Method, Result, Switch, Thread, Value};

type NativeFn = dyn Fn(&mut Thread, &'static Method, Arguments) -> Result<Value> + Send + Sync;
type ForwardFn = dyn Fn(&mut Thread, &'static Method, Arguments) -> Result<&'static Method> + Send + Sync;

/// Rust code that stands for a method.
pub enum Implementation {
    /// Runs in a frame and a handle scope of its own. It takes its arguments before it does anything else.
    Native(Box<NativeFn>),
    /// Chooses the method that gets the same arguments, and leaves no frame. It may collect only in order to throw.
    Forward(Box<ForwardFn>),
    Switch(Switch),
    /// The address of machine code that follows the calling convention, and leaves no frame.
    Stub(usize),
    /// No Rust, but another method's bytecode, for the same descriptor.
    BytecodeOf(&'static Method),
}

pub trait Library: Send + Sync {
    /// Defines the boot loader's class of this name, if it has one.
    fn define_boot_class(&self, t: &mut Thread, name: &[u8]) -> Result<Option<&'static Class>>;

    /// Asked at each method's first call. Every native method must get an answer, if only one that throws.
    fn implement(&self, method: &'static Method) -> Option<Implementation>;

    /// Much native metadata has just been freed. The world is stopped.
    fn give_back_memory(&self);

    /// An `OutOfMemoryError` with this message is about to be thrown. It must not allocate.
    fn out_of_memory(&self, t: &mut Thread, message: &str);

    /// What tools call the program's classes and members, if that is not what the program calls them.
    fn source_names(&self) -> Option<&dyn crate::SourceNames>;

    /// May rename the classes and descriptors in the symbols of a method that has just been lowered.
    fn rename_types(&self, caller: &'static Class, symbols: &mut [Symbol<'static>]);

    /// What to link in place of a symbol of `caller`'s, if a member that it names is to be renamed.
    fn rename(
        &self,
        t: &mut Thread,
        caller: &'static Class,
        symbol: &Symbol<'static>,
    ) -> Result<Option<Symbol<'static>>>;

    /// May add to the message of the `LinkageError` that a symbol of `caller`'s has just caused.
    fn explain(&self, t: &mut Thread, caller: &'static Method, symbol: &Symbol<'static>, error: Handle) -> Result<()>;

    /// Links the call site at `pc` of `caller` to a static method.
    fn link_call_site(
        &self,
        t: &mut Thread,
        caller: &'static Method,
        pc: u32,
        site: &Bootstrapped<'static>,
    ) -> Result<Call>;

    /// Links a call of the signature-polymorphic method `declared`, with the descriptor in `member`, to a static method.
    fn link_polymorphic(
        &self,
        t: &mut Thread,
        caller: &'static Class,
        declared: &'static Method,
        member: &MemberRef<'static>,
    ) -> Result<Call>;

    /// Makes a method type, method handle or dynamic constant. A dynamic constant of a primitive type is not boxed.
    fn make_constant(&self, t: &mut Thread, caller: &'static Class, constant: &Constant<'static>) -> Result<Value>;
}
