//! Calling Java from Rust, and the arguments of Rust called from Java.

use grimsey_bytecode::descriptor::Kind;
use grimsey_heap::Ref;

use crate::arch::stubs::{self, Caller};
use crate::{Handle, Method, Obj, Result, Thread, Value};

/// The arguments of the method that has just been called. They are valid until the thread collects or calls Java.
#[derive(Clone, Copy)]
pub struct Arguments(pub(crate) ());

impl Arguments {
    /// The bits of a primitive argument. The receiver is argument 0, and a `long` counts once.
    #[inline]
    pub fn bits(self, t: &Thread, index: usize) -> u64 {
        t.arguments[index].get()
    }

    #[inline]
    pub fn handle(self, t: &Thread, index: usize) -> Handle {
        t.handle_of_bits(self.bits(t, index))
    }

    #[inline]
    pub fn object(self, t: &Thread, index: usize) -> Option<Obj<'_>> {
        Obj::check_bits(self.bits(t, index));
        // SAFETY: arguments are used only before the thread's next safepoint, which the borrow holds off.
        unsafe { Obj::from_ref(Ref(self.bits(t, index) as u32)) }
    }

    pub fn all(self, t: &Thread, method: &Method) -> Vec<Value> {
        method
            .argument_kinds()
            .enumerate()
            .map(|(index, kind)| Value::of_bits(t, Some(kind), self.bits(t, index)))
            .collect()
    }
}

impl Thread {
    /// Calls exactly this method. The arguments, receiver first, must fit its descriptor.
    pub fn call(&mut self, method: &'static Method, arguments: &[Value]) -> Result<Value> {
        debug_assert!(
            method
                .argument_kinds()
                .map(|kind| kind == Kind::Reference)
                .eq(arguments.iter().map(|value| matches!(value, Value::Ref(_))))
        );
        self.set_arguments(arguments.iter().map(|value| value.bits()));
        let bits = self.enter(method)?;
        Ok(Value::of_bits(self, method.result_kind(), bits))
    }

    /// Calls a static method after initialising its class, or an instance method virtually.
    pub fn invoke(&mut self, method: &'static Method, arguments: &[Value]) -> Result<Value> {
        let target = if method.is_static() {
            method.class.initialize(self)?;
            method
        } else {
            arguments[0].handle().non_null(self)?.obj(self).class().select(self, method)?
        };
        self.call(target, arguments)
    }

    /// Fills the thread's buffer for a call, which must come before its next safepoint.
    #[inline]
    pub(crate) fn set_arguments(&self, arguments: impl Iterator<Item = u64>) {
        for (cell, bits) in self.arguments.iter().zip(arguments) {
            cell.set(bits);
        }
    }

    /// Calls a method with the arguments that are in the thread's buffer.
    #[inline]
    pub(crate) fn enter(&mut self, method: &Method) -> Result<u64> {
        self.enter_from(Caller::Other, method)
    }

    #[inline]
    pub(super) fn enter_from(&mut self, caller: Caller, method: &Method) -> Result<u64> {
        // SAFETY: the id's slot always holds an entry that follows the calling convention.
        let exit = unsafe { stubs::grimsey_enter(self.state(), method.id, caller) };
        if exit.is_abrupt == 0 { Ok(exit.value) } else { self.pending().map(|()| 0) }
    }
}
