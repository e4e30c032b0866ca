//! Access between modules (JVMS 5.4.4): a class's module must read another's, which must export the package to it.
//!
//! `java.lang.Module` has the graph, and is asked. A copy here would have to be saved and restored with the boot state.

use crate::known::{MODULE_CAN_READ, MODULE_IS_EXPORTED, MODULE_NAME, is_exported_to_all};
use crate::{Class, Handle, Loader, Result, Thread, text};

impl Class {
    /// Why the modules keep this class from using the public class `other`, if they do. May run Java.
    pub(crate) fn module_objection(&'static self, t: &mut Thread, other: &'static Class) -> Result<Option<String>> {
        let other = other.innermost();
        // Android has no modules, and the host of a lambda has been checked for it.
        let is_exempt = self.is_trusted || self.loader.is_privileged() || self.is_dex() || self.proxy_for.is_some();
        if is_exempt || other.is_primitive() || self.shares_package(other) {
            return Ok(None);
        }
        t.scope(|t| {
            let [own, others] = [self, other].map(|class| class.loader.module_for(t, class.package()));
            if own.get(t) == others.get(t) {
                return Ok(None);
            }
            let is_named = |t: &Thread, module: Handle| module.get(t).and_then(|it| MODULE_NAME.of(it)).is_some();
            let reads = !is_named(t, own) || others.get(t) == Loader::boot().named_module(b"java/lang").get(t);
            let is_exported = !is_named(t, others) || is_exported_to_all(other.package());
            if reads && is_exported {
                return Ok(None);
            }
            let reads = reads || MODULE_CAN_READ.call(t, &[own.into(), others.into()])?.int() != 0;
            let package = text::dotted(other.package());
            let name = t.new_string(&package)?;
            if reads && MODULE_IS_EXPORTED.call(t, &[others.into(), name.into(), own.into()])?.int() != 0 {
                return Ok(None);
            }
            let [own, others] = [own, others].map(|module| describe(t, module));
            let cause = match reads {
                true => format!("{others} does not export {package} to {own}"),
                false => format!("{own} does not read {others}"),
            };
            let (class, other) = (self.java_name(), other.java_name());
            Ok(Some(format!("class {class} (in {own}) cannot access class {other} (in {others}) because {cause}")))
        })
    }
}

fn describe(t: &Thread, module: Handle) -> String {
    match MODULE_NAME.of(module.obj(t)) {
        Some(name) => format!("module {}", name.string_lossy()),
        None => format!("unnamed module @{:#x}", t.identity_hash(module.obj(t))),
    }
}
