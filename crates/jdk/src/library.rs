//! The JDK as the runtime sees it.

use std::sync::OnceLock;

use grimsey_bytecode::{Bootstrapped, Constant, MemberRef};
use grimsey_classpath::Image;
use grimsey_runtime::{Call, Class, Implementation, Library, Method, Result, Thread, Value};

use crate::dex_path::DexPath;
use crate::{Launch, invoke, jni, loading, natives, reflect};

pub struct Jdk17 {
    pub launch: Launch,
    pub image: Image,
    pub dex_path: DexPath,
}

pub static JDK: OnceLock<Jdk17> = OnceLock::new();

pub fn jdk() -> &'static Jdk17 {
    JDK.get().expect("the JDK is found before the VM starts")
}

impl Library for Jdk17 {
    fn define_boot_class(&self, t: &mut Thread, name: &[u8]) -> Result<Option<&'static Class>> {
        t.scope(|t| loading::define_boot_class(t, name))
    }

    fn implement(&self, method: &'static Method) -> Option<Implementation> {
        let own = || {
            let (class, name) = (str::from_utf8(method.class.name).ok()?, str::from_utf8(method.name).ok()?);
            if !method.is_native() {
                return natives::replace(class, name, method);
            }
            natives::implement(class, name, method)
                .or_else(|| reflect::implement(class, name, method))
                .or_else(|| invoke::implement(class, name, method))
        };
        let own = if method.class.loader.is_boot() { own() } else { None };
        own.or_else(|| method.is_native().then(|| jni::implementation(method)))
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
