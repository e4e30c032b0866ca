//! What the library's side of the VM does for agents that change classes.

use foldhash::HashMap;
use grimsey_runtime::known::{CLASS_MODULE, MODULE_NAME};
use grimsey_runtime::sync::Mutex;
use grimsey_runtime::{Class, Result, Thread};

use crate::release::common::agents::{APPEND_TO_CLASS_PATH, LOAD_MODULE, TRANSFORMED_BY_AGENT};

/// A side table of a loader: by a class's serial number, its file as it was before the agents that can retransform had it.
#[derive(Default)]
struct Bases(Mutex<HashMap<u64, Vec<u8>>>);

/// What a retransformation of the class starts from. `None` if it has no file.
pub fn base_file(class: &Class) -> Option<Vec<u8>> {
    let Bases(bases) = class.home.side_table();
    let kept = bases.lock().get(&class.serial).cloned();
    kept.or_else(|| Some(class.source()?.file().to_vec()))
}

/// Call once the class has a file that agents have seen. `base` is `None` if that is the file itself.
pub fn set_base_file(class: &Class, base: Option<Vec<u8>>) {
    let Bases(bases) = class.home.side_table();
    match base {
        Some(base) => bases.lock().insert(class.serial, base),
        None => bases.lock().remove(&class.serial),
    };
}

/// Lets the module of a class that an agent has changed read the unnamed modules, where the agent's own classes are.
pub fn note_transformed(t: &mut Thread, class: &'static Class) -> Result<()> {
    #[derive(Default)]
    struct Readers(Mutex<Vec<String>>);

    let module = CLASS_MODULE.get(t, class.handle());
    let Some(name) = module.get(t).and_then(|module| MODULE_NAME.of(module)).map(|name| name.string_lossy()) else {
        return Ok(());
    };
    let Readers(readers) = class.loader.side_table();
    if readers.lock().contains(&name) {
        return Ok(());
    }
    // First, since the call may load further classes of the module.
    readers.lock().push(name);
    TRANSFORMED_BY_AGENT.call(t, &[module.into()]).map(drop)
}

/// Loads a module of the JDK that the program may not have asked for.
pub fn load_module(t: &mut Thread, name: &str) -> Result<()> {
    let name = t.new_string(name)?;
    LOAD_MODULE.call(t, &[name.into()]).map(drop)
}

/// Returns false if the system loader has no way to.
pub fn append_to_class_path(t: &mut Thread, path: &std::ffi::OsStr) -> Result<bool> {
    let loader = super::loading::application_loader(t)?.handle();
    let (name, descriptor) = APPEND_TO_CLASS_PATH;
    let Some(append) = loader.obj(t).class().find_method(name.as_bytes(), descriptor.as_bytes()) else {
        return Ok(false);
    };
    let path = crate::bind::platform_text::string(t, path)?;
    t.call(append, &[loader.into(), path.into()]).map(|_| true)
}
