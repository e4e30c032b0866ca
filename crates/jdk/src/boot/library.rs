//! The runtime's `Library` trait, implemented for the JDK.

use grimsey_bytecode::{Bootstrapped, Constant, MemberRef, Symbol};
use grimsey_runtime::{Call, Class, Handle, Implementation, Library, Method, Result, Thread, Value};

use super::tables;
use crate::bind::Jdk;
use crate::lang::{invoke, loading};

impl Library for Jdk {
    fn define_boot_class(&self, t: &mut Thread, name: &[u8]) -> Result<Option<&'static Class>> {
        t.scope(|t| loading::define_boot_class(t, name))
    }

    fn implement(&self, method: &'static Method) -> Option<Implementation> {
        let own = if method.class.loader.is_boot() {
            tables::methods(self.version).entry_for(method).and_then(|entry| entry.implement(method))
        } else {
            self.config.application.implement(method)
        };
        let own = self.config.application.intercept(method, own);
        own.or_else(|| method.is_native().then(|| self.config.native_interface.implement(method)))
    }

    fn source_names(&self) -> Option<&dyn grimsey_runtime::SourceNames> {
        self.config.application.source_names()
    }

    fn give_back_memory(&self) {
        self.config.host.give_back_memory();
    }

    fn out_of_memory(&self, t: &mut Thread, message: &str) {
        self.config.host.out_of_memory(t, message);
    }

    fn rename_types(&self, caller: &'static Class, symbols: &mut [Symbol<'static>]) {
        self.config.application.rename_types(caller, symbols);
    }

    fn rename(
        &self,
        t: &mut Thread,
        caller: &'static Class,
        symbol: &Symbol<'static>,
    ) -> Result<Option<Symbol<'static>>> {
        self.config.application.rename(t, caller, symbol)
    }

    fn explain(&self, t: &mut Thread, caller: &'static Method, symbol: &Symbol<'static>, error: Handle) -> Result<()> {
        self.config.application.explain(t, caller, symbol, error)
    }

    fn link_call_site(
        &self,
        t: &mut Thread,
        caller: &'static Method,
        pc: u32,
        site: &Bootstrapped<'static>,
    ) -> Result<Call> {
        invoke::link_call_site(t, caller, pc, site)
    }

    fn link_polymorphic(
        &self,
        t: &mut Thread,
        caller: &'static Class,
        declared: &'static Method,
        member: &MemberRef<'static>,
    ) -> Result<Call> {
        invoke::link_polymorphic(t, caller, declared, member)
    }

    fn make_constant(&self, t: &mut Thread, caller: &'static Class, constant: &Constant<'static>) -> Result<Value> {
        invoke::make_constant(t, caller, constant)
    }
}
