//! The JDK as the runtime sees it.

use std::sync::OnceLock;

use grimsey_bytecode::{Bootstrapped, Constant, MemberRef, Symbol};
use grimsey_classpath::Image;
use grimsey_runtime::compiler::Routine;
use grimsey_runtime::{Call, Class, Handle, Implementation, Library, Method, Result, Thread, Value};

use crate::boot_path::BootPath;
use crate::dex_path::DexPath;
use crate::jar_path::JarPath;
use crate::{Launch, android, invoke, jni, loading, natives, reflect, routines};

pub struct Jdk17 {
    pub launch: Launch,
    pub image: &'static Image,
    pub boot_path: BootPath,
    pub dex_path: DexPath,
    pub jar_path: JarPath,
}

pub static JDK: OnceLock<Jdk17> = OnceLock::new();

pub fn jdk() -> &'static Jdk17 {
    JDK.get().expect("the JDK is found before the VM starts")
}

impl Jdk17 {
    /// The mapping, if this class names an app's classes as their source does.
    pub fn mapping_for(&self, loader: &grimsey_runtime::Loader, class: &[u8]) -> Option<&crate::Mapping> {
        self.launch.mapping.as_ref().filter(|mapping| mapping.is_outsider(loader, class))
    }

    /// A lambda's class is made from a call site that has been renamed already.
    fn mapping_for_code(&self, class: &Class) -> Option<&crate::Mapping> {
        self.mapping_for(class.loader, class.name).filter(|_| !class.is_hidden)
    }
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
        let own = if method.class.loader.is_boot() { own() } else { crate::dex_loaders::implement(method) };
        own.or_else(|| method.is_native().then(|| jni::implementation(method)))
    }

    fn source_names(&self) -> Option<&dyn grimsey_runtime::SourceNames> {
        self.launch.mapping.as_ref().map(|mapping| mapping as _)
    }

    fn routines(&self) -> Vec<Routine> {
        routines::all()
    }

    fn give_back_memory(&self) {
        crate::allocator::give_back();
    }

    fn out_of_memory(&self, t: &mut Thread, message: &str) {
        crate::on_error::out_of_memory(t, message);
    }

    fn rename_types(&self, caller: &'static Class, symbols: &mut [Symbol<'static>]) {
        self.mapping_for_code(caller).inspect(|mapping| mapping.rename_types(symbols));
    }

    fn rename(
        &self,
        t: &mut Thread,
        caller: &'static Class,
        symbol: &Symbol<'static>,
    ) -> Result<Option<Symbol<'static>>> {
        let Some(mapping) = self.mapping_for_code(caller) else {
            return Ok(None);
        };
        let mut renamed = symbol.clone();
        mapping.rename_members(t, caller.loader, &mut renamed).map(|()| Some(renamed))
    }

    fn explain(&self, t: &mut Thread, caller: &'static Method, symbol: &Symbol<'static>, error: Handle) -> Result<()> {
        let removal = || self.mapping_for_code(caller.class)?.explain(t, caller.class.loader, symbol, error);
        let note = android::explain(t, caller, symbol, error).or_else(removal);
        note.map_or(Ok(()), |note| android::add_to_message(t, error, &note))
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
