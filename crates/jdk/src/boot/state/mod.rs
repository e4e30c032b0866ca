//! Saving the module system's objects, which take most of the JDK's start to build, and giving them back through the hooks
//! that the JDK has for HotSpot's class data archive.
//!
//! They are saved as soon as they are complete, before any code of the program has run, and only from a start with no
//! option of the module system. They hold nothing of the run: the class path is left out, and the JDK sets it again.

mod capture;
mod restore;

use std::borrow::Cow;
use std::sync::OnceLock;

use grimsey_runtime::{Handle, Result, Thread};
use grimsey_wire::{Reader, Wire, Writer, wire_enums, wire_structs};
pub use restore::{define_modules, initialize_class};

use crate::bind::{BootStore, Unused, image, jdk};
use crate::lang::natives::module;

type Text = Cow<'static, [u8]>;
/// One more than an object's position among all, or zero for null.
type Number = u32;

struct State {
    /// The name and the content's hash of each class that the objects depend on.
    sources: Vec<(Text, u64)>,
    /// The stamp of the image that those were in, which spares reading them.
    image: Option<u64>,
    classes: Vec<Text>,
    /// For each root: its object, and the encoded objects that no earlier root reaches.
    parts: Vec<(Number, Text)>,
    object_count: u32,
    modules: Vec<Module>,
    /// So that new objects do not get the identity hashes of these.
    hash_seed: u32,
}

struct Module {
    object: Number,
    version: Number,
    packages: Vec<Text>,
}

/// Classes are positions in [`State::classes`].
enum Object {
    /// A class, an identity hash, and the bits or the number in each field or element.
    Plain(u32, u32, Vec<u64>),
    /// Its text, and whether it is interned.
    String(Text, bool),
    /// What a static field has in every run: a class, the field's index, and an identity hash.
    Constant(u32, u32, u32),
}

wire_structs! {
    State { sources, image, classes, parts, object_count, modules, hash_seed }
    Module { object, version, packages }
}
wire_enums! { Object { 0 Plain(class, hash, values), 1 String(text, is_interned), 2 Constant(class, field, hash) } }

static RESTORED: OnceLock<State> = OnceLock::new();

fn store() -> Option<&'static dyn BootStore> {
    let config = &jdk().config;
    let is_about_modules = |name: &str| name.starts_with("jdk.module.") || name == "jdk.boot.class.path.append";
    let has_module_options = config.properties.iter().any(|property| is_about_modules(&property.0.to_string_lossy()));
    if has_module_options { None } else { config.boot_store }
}

fn hash_of_class_file(name: &[u8]) -> Option<u64> {
    image::hash_in_image("java.base", name)
}

/// Call before any Java runs.
pub fn open() {
    let state = store().and_then(|store| Reader::new(store.load()?).get::<State>());
    let is_current = |state: &State| {
        (state.image.is_some() && state.image == image::image_stamp())
            || state.sources.iter().all(|(name, hash)| hash_of_class_file(name) == Some(*hash))
    };
    if let Some(state) = state.filter(is_current) {
        RESTORED.get_or_init(|| state);
    }
}

/// Call once the module system has started.
pub fn close(t: &mut Thread) -> Result<()> {
    if let Some(state) = RESTORED.get() {
        return restore::finish(t, state);
    }
    let Some(store) = store().filter(|store| !store.is_read_only()) else { return Ok(()) };
    store.save(capture::capture(t)?.map(|state| {
        let mut out = Writer::default();
        state.write(&mut out);
        out.bytes
    }));
    Ok(())
}

/// `Module.defineModule0`.
pub fn define_module(
    t: &mut Thread,
    module: Handle,
    _is_open: bool,
    version: Handle,
    _location: Unused,
    packages: Handle,
) -> Result<()> {
    let packages = module::take_definition(t, module, version, packages);
    capture::note_module(t, module, &packages);
    module::define(t, module, &packages)
}
