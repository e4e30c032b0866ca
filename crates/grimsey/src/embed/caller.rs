//! What a Rust program needs in order to call into a VM that it has started.

use std::borrow::Cow;
use std::cell::RefCell;

use grimsey_bytecode::{ClassDef, spin};
use grimsey_classpath::ClassPath;
use grimsey_runtime::{
    Definition, Handle, Implementation, KnownMethod, Loader, Method, Result, Thread, Value, errors, events, text, vm,
};
use xxhash_rust::xxh3::xxh3_64;

pub use crate::allocator::grow_in_large_steps;
pub use crate::android::advice_for_class;
use crate::library::jdk;
pub use crate::reflect::boxing::{boxed, unboxed};
pub use crate::timeout::{EXIT_STATUS as TIMEOUT_STATUS, halt};
use crate::{Mapping, loading, threads};

static SYSTEM_LOADER: KnownMethod =
    KnownMethod::new("java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;");
static SET_CONTEXT_LOADER: KnownMethod =
    KnownMethod::new("java/lang/Thread", "setContextClassLoader", "(Ljava/lang/ClassLoader;)V");
static NEW_LOADER: KnownMethod = KnownMethod::new("java/security/SecureClassLoader", "<init>", "()V");

thread_local! {
    /// The call that a stand-in is about to make.
    static PENDING: RefCell<Option<(&'static Method, Vec<Value>)>> = const { RefCell::new(None) };
}

pub fn application_loader(t: &mut Thread) -> Result<&'static Loader> {
    SYSTEM_LOADER.call(t, &[]).map(|loader| Loader::of(t, loader.handle()))
}

pub fn class_path() -> &'static ClassPath {
    &jdk().launch.class_path
}

/// Parses a class of the class path's DEX files, without defining it. Needs no Java thread.
pub fn read_dex_class(name: &[u8]) -> Option<ClassDef<'static>> {
    jdk().dex_path.read_class(name)
}

pub fn image_stamp() -> Option<u64> {
    jdk().image.stamp()
}

/// The module that has the package of a class.
pub fn module_in_image(class: &[u8]) -> Option<&'static str> {
    jdk().image.module_of(&class[..class.iter().rposition(|&byte| byte == b'/')?])
}

/// Of the content of a class's file.
pub fn hash_in_image(module: &str, class: &[u8]) -> Option<u64> {
    Some(xxh3_64(&jdk().image.class(module, class).ok()??))
}

/// The file of a class, if its content has this hash. It stays in memory until the process ends.
pub fn copy_from_image(class: &[u8], hash: u64) -> Option<&'static [u8]> {
    let (image, is_right) = (&jdk().image, |bytes: &[u8]| xxh3_64(bytes) == hash);
    let bytes: &[u8] = match image.class(module_in_image(class)?, class).ok()?? {
        // The program may have closed the image's descriptor.
        Cow::Borrowed(mapped) => image.copy(mapped).filter(|copy| is_right(copy)).map_or(mapped, |copy| copy.leak()),
        Cow::Owned(inflated) => inflated.leak(),
    };
    is_right(bytes).then_some(bytes)
}

pub fn mapping() -> Option<&'static Mapping> {
    jdk().launch.mapping.as_ref()
}

/// Does what is due at the end of a run, such as writing statistics.
pub fn finish() {
    events::post(|observer| observer.exiting());
    (jdk().launch.at_exit)();
}

/// Joins the calling thread to the VM, set up as the main thread is.
pub fn attach_main() -> Option<Thread> {
    let mut t = threads::attach_current(Some("main"), Handle::NULL, false)?;
    let loader = application_loader(&mut t);
    let thread = t.object();
    // It fails only without memory, and a thread that is attached has to be handed on.
    let _ = loader.and_then(|loader| SET_CONTEXT_LOADER.call(&mut t, &[thread.into(), loader.handle().into()]));
    t.take_exception();
    Some(t)
}

fn invoke_boxed(t: &mut Thread, method: &'static Method, arguments: &[Value]) -> Result<Handle> {
    let result = if method.is_constructor() { t.call(method, arguments) } else { t.invoke(method, arguments) }?;
    boxed(t, method.result_kind(), result)
}

/// What takes the place of `Runtime.exit` and `halt`: the process belongs to the host.
pub fn exit_refusal() -> Option<Implementation> {
    jdk().launch.is_hosted.then(|| {
        native!(|t, _: Handle, status: i32| {
            let message = format!("the code tried to end the process, with status {status}");
            Err::<(), _>(t.throw("java/lang/SecurityException", message))?
        })
    })
}

/// A frame with any class and method name, from which other methods can be called. The real class is often one that cannot
/// be loaded, such as an activity, so this has a class of its own, in a loader of its own.
#[derive(Clone, Copy)]
pub struct StandIn(&'static Method);

impl StandIn {
    pub fn new(t: &mut Thread, class: &str, method: &str) -> Result<StandIn> {
        let [class, method] = [class, method].map(|name| text::from_utf16(name.encode_utf16()));
        let bytes = spin::native_method(&class).ok_or_else(|| t.throw(errors::CLASS_FORMAT, "the name is too long"))?;
        let mut def = grimsey_bytecode::classfile::parse_trusted(bytes.leak())
            .map_err(|error| t.throw_refusal("the caller", &error))?;
        // Afterwards, since no class file can have a native `<clinit>`. The class is never initialised.
        def.methods[0].name = method.leak();
        let loader = NEW_LOADER.construct(t, &[])?;
        let loader = Loader::of(t, vm().collector.globals.add(t, loader));
        let class = loading::define(t, def, Definition { trusted: true, ..Definition::new(loader, "--as-caller") })?;
        let relay = native!(|t| {
            let (target, arguments) = PENDING.take().expect("only `invoke` can reach this method");
            invoke_boxed(t, target, &arguments)?
        });
        class.methods()[0].variant(t, b"()Ljava/lang/Object;", relay).map(StandIn)
    }

    /// Calls a method virtually, or runs a constructor. The result is boxed.
    pub fn invoke(self, t: &mut Thread, target: &'static Method, arguments: Vec<Value>) -> Result<Handle> {
        PENDING.set(Some((target, arguments)));
        t.call(self.0, &[]).map(Value::handle)
    }
}
