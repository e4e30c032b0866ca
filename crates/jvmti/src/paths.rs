//! Where the loaders look, and the modules that they have.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use grimsey_jdk::bind::jdk;
use grimsey_jdk::lang::agents;
use grimsey_jni::Text;
use grimsey_runtime::sync::Mutex;
use grimsey_runtime::{Handle, Loader, Thread, vm};

use crate::environment::{Environment, Phase};
use crate::error::{Error, Status};
use crate::ffi::{Out, in_live_vm, quietly};

/// What agents have added to the class path before there was a loader for it.
static EARLY: Mutex<Vec<OsString>> = Mutex::new(Vec::new());

/// Once the VM runs, only a JAR can be added.
fn checked<'t>(env: &Environment, path: &'t Text) -> Result<&'t OsStr, Error> {
    env.check(&[Phase::OnLoad, Phase::Live])?;
    let path = OsStr::from_bytes(path.get().ok_or(Error::NULL_POINTER)?);
    let is_jar = || grimsey_classpath::Manifest::read(Path::new(path)).is_ok();
    if Phase::OnLoad.is_now() || is_jar() { Ok(path) } else { Err(Error::ILLEGAL_ARGUMENT) }
}

pub extern "C" fn add_to_boot_path(env: &Environment, path: Text) -> Status {
    jdk().append_to_boot_path(checked(env, &path)?.as_ref()).map_err(|_| Error::INTERNAL)
}

pub extern "C" fn add_to_class_path(env: &Environment, path: Text) -> Status {
    let path = checked(env, &path)?;
    if Phase::OnLoad.is_now() {
        EARLY.lock().push(path.into());
        return Ok(());
    }
    in_live_vm(env, |t| append(t, path))
}

fn append(t: &mut Thread, path: &OsStr) -> Status {
    let is_supported = quietly(t, |t| t.scope(|t| agents::append_to_class_path(t, path)))?;
    if is_supported { Ok(()) } else { Err(Error::CLASS_LOADER_UNSUPPORTED) }
}

/// Call once the JDK has started.
pub fn add_early_paths(t: &mut Thread) {
    let paths = std::mem::take(&mut *EARLY.lock());
    for path in paths {
        if append(t, &path).is_err() {
            eprintln!("grimsey: warning: the system class loader cannot take an agent's {}", path.display());
        }
    }
}

/// The named ones, and the boot loader's unnamed one.
pub extern "C" fn get_modules(env: &Environment, count: Out<i32>, modules: Out<*mut Handle>) -> Status {
    in_live_vm(env, |t| {
        let all = vm().classes.all_loaders().into_iter().flat_map(Loader::modules);
        modules.set_all(count, &all.map(|module| t.handle(module.get(t))).collect::<Vec<_>>())
    })
}

/// Null if the package is in the loader's unnamed module.
pub extern "C" fn get_named_module(env: &Environment, loader: Handle, package: Text, module: Out<Handle>) -> Status {
    in_live_vm(env, |t| {
        let package = package.get().ok_or(Error::NULL_POINTER)?;
        if loader.get(t).is_some_and(|it| !it.class().extends_boot_class("java/lang/ClassLoader")) {
            return Err(Error::ILLEGAL_ARGUMENT);
        }
        let found = if package.is_empty() { Handle::NULL } else { Loader::of(t, loader).named_module(package) };
        module.set(t.handle(found.get(t)))
    })
}
