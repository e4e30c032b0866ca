//! The frame below a call from the host, which has whatever name the host asks for.

use std::cell::RefCell;

use grimsey_bytecode::{mutf8, spin};
use grimsey_jdk::bind::implementation;
use grimsey_jdk::lang::loading;
use grimsey_jdk::lang::reflect::boxing::boxed;
use grimsey_runtime::{Definition, Handle, KnownMethod, Loader, Method, Result, Thread, Value, errors, vm};

static NEW_LOADER: KnownMethod = KnownMethod::new("java/security/SecureClassLoader", "<init>", "()V");

thread_local! {
    /// The call that a synthetic caller is about to make.
    static PENDING: RefCell<Option<(&'static Method, Vec<Value>)>> = const { RefCell::new(None) };
}

pub fn invoke_boxed(t: &mut Thread, method: &'static Method, arguments: &[Value]) -> Result<Handle> {
    let result = if method.is_constructor() { t.call(method, arguments) } else { t.invoke(method, arguments) }?;
    boxed(t, method.result_kind(), result)
}

/// A frame with any class and method name, from which other methods can be called. The real class is often one that cannot
/// be loaded, such as an activity, so this has a class of its own, in a loader of its own.
#[derive(Clone, Copy)]
pub struct SyntheticCaller(&'static Method);

impl SyntheticCaller {
    pub fn new(t: &mut Thread, class: &str, method: &str) -> Result<SyntheticCaller> {
        let [class, method] = [class, method].map(|name| mutf8::encode(name).into_owned());
        let bytes = spin::native_method(&class).ok_or_else(|| t.throw(errors::CLASS_FORMAT, "the name is too long"))?;
        let mut def = grimsey_bytecode::classfile::parse_trusted(bytes.leak())
            .map_err(|error| t.throw_refusal("the caller", &error))?;
        // Afterwards, since no class file can have a native `<clinit>`. The class is never initialised.
        def.methods[0].name = method.leak();
        let loader = NEW_LOADER.construct(t, &[])?;
        let loader = Loader::of(t, vm().collector.globals.add(t, loader).handle());
        let class = loading::define(t, def, Definition { trusted: true, ..Definition::new(loader, "--as-caller") })?;
        let relay = implementation(|t: &mut Thread| {
            let (target, arguments) = PENDING.take().expect("only `invoke` can reach this method");
            invoke_boxed(t, target, &arguments)
        });
        class.methods()[0].variant(t, b"()Ljava/lang/Object;", relay).map(SyntheticCaller)
    }

    /// Calls a method virtually, or runs a constructor. The result is boxed.
    pub fn invoke(self, t: &mut Thread, target: &'static Method, arguments: Vec<Value>) -> Result<Handle> {
        PENDING.set(Some((target, arguments)));
        t.call(self.0, &[]).map(Value::handle)
    }
}
