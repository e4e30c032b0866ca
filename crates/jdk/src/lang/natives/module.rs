//! Modules. The VM needs to know only which module has each package: `java.lang.Module` keeps the rest, and linking
//! asks it about reads and exports.

use std::collections::BTreeSet;

use grimsey_runtime::known::{CLASS_MODULE, MODULE_LOADER, MODULE_NAME};
use grimsey_runtime::{Handle, Loader, Result, Thread, text};

use super::system;
use crate::bind::jdk;
use crate::lang::loading;
use crate::release::common::loaders::MODULE_VERSION;

pub fn set_boot_unnamed_module(t: &mut Thread, module: Handle) -> Result<()> {
    define(t, module, &[Vec::new()])
}

pub fn boot_packages(t: &mut Thread) -> Result<Handle> {
    let packages: BTreeSet<&[u8]> = Loader::boot().defined_classes().iter().map(|class| class.package()).collect();
    let has_location =
        |name: &&[u8]| jdk().config.image.module_of(name).is_some() || jdk().boot_path.location_of(name).is_some();
    let names: Vec<_> =
        packages.into_iter().filter(has_location).map(|name| text::display(name).into_owned()).collect();
    system::strings(t, &names)
}

pub fn boot_package_location(t: &mut Thread, package: Handle) -> Result<Handle> {
    let package = package.non_null(t)?.obj(t).string_mutf8();
    let is_loaded = Loader::boot().defined_classes().iter().any(|class| class.package() == package);
    match loading::boot_module(t, &package) {
        Some(module) if is_loaded && jdk().config.image.module_of(&package).is_some() => {
            t.new_string(&format!("jrt:/{module}"))
        }
        _ => jdk().boot_path.location_of(&package).map_or(Ok(Handle::NULL), |it| t.new_string(&it)),
    }
}

/// Notes a new module's version, and returns the names of its packages.
pub fn take_definition(t: &Thread, module: Handle, version: Handle, packages: Handle) -> Vec<Vec<u8>> {
    MODULE_VERSION.set(t, module, version);
    let count = packages.get(t).map_or(0, |packages| packages.length());
    let names = (0..count).filter_map(|index| packages.obj(t).element(index));
    names.map(|name| loading::with_slashes(name.string_mutf8())).collect()
}

pub fn define(t: &mut Thread, module: Handle, packages: &[Vec<u8>]) -> Result<()> {
    let loader = Loader::of(t, MODULE_LOADER.get(t, module));
    let name = MODULE_NAME.of(module.obj(t)).map(|name| name.string_lossy()).unwrap_or_default();
    if let Err(taken) = loader.define_module(t, module, packages) {
        let message = format!(
            "Package {} for module {name} is already in another module defined to the class loader",
            text::dotted(taken)
        );
        return Err(t.throw("java/lang/IllegalStateException", message));
    }
    // All classes so far are this module's, and were made before it.
    if loader.is_boot() && name == "java.base" {
        for class in loader.defined_classes() {
            CLASS_MODULE.set(t, class.handle(), module);
        }
    }
    Ok(())
}
