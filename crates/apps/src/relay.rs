//! Putting Rust code around a method with no frame that the program can see.
//!
//! Decoders count the frames of their stack, and the JDK's caller-sensitive methods look at theirs, so a wrapper must not
//! show. The method forwards to a hidden one of the boot loader, which may then call the method's own code.

use std::sync::{Arc, OnceLock};

use grimsey_bytecode::{Markers, MethodDef, access};
use grimsey_runtime::{Arguments, Implementation, Loader, Method, Result, Thread, Value};

use crate::synthetic::{self, Synthetic};

static RELAY: OnceLock<&'static Method> = OnceLock::new();

/// Until this is called, wrapped methods run as they are.
pub(crate) fn start(t: &mut Thread) -> Result<()> {
    const NAME: &[u8] = b"grimsey/Relay";
    if RELAY.get().is_some() {
        return Ok(());
    }
    let markers = Markers { hidden: true, lambda_form: true, ..Markers::default() };
    let mut def = Synthetic { identity: NAME, markers, ..Synthetic::default() }.class(NAME);
    def.methods.push(MethodDef { name: b"relay", descriptor: b"()V", flags: access::STATIC | access::NATIVE });
    let class = synthetic::define(t, Loader::boot(), def)?;
    class.initialize(t)?;
    RELAY.get_or_init(|| &class.methods()[0]);
    Ok(())
}

/// The descriptor of a static method that takes the same arguments as an instance method with this one.
pub(crate) fn with_receiver(descriptor: &[u8]) -> Vec<u8> {
    [b"(Ljava/lang/Object;", &descriptor[1..]].concat()
}

/// Runs `work` for the calls that pass `test`, which must not collect. `work` gets a method that does what would have been
/// done, which is `own` or else the bytecode.
pub fn wrap_if(
    own: Option<Implementation>,
    test: impl Fn(&Thread, Arguments) -> bool + Send + Sync + 'static,
    work: impl Fn(&mut Thread, &'static Method, &[Value]) -> Result<Value> + Send + Sync + 'static,
) -> Implementation {
    let (own, work) = (parking_lot::Mutex::new(own), Arc::new(work));
    let (inner, outer) = (OnceLock::new(), OnceLock::new());
    Implementation::Forward(Box::new(move |t, method, arguments| {
        let inner: &'static Method = match inner.get() {
            Some(&known) => known,
            None => {
                // Taking it and naming its method are one step, or another thread would run the bytecode instead.
                let mut own = own.lock();
                match (inner.get(), own.take()) {
                    (Some(&known), _) => known,
                    (None, Some(code)) => {
                        method.variant(t, method.descriptor, code).map(|made| *inner.get_or_init(|| made))?
                    }
                    (None, None) => {
                        drop(own);
                        method.original(t).map(|made| *inner.get_or_init(|| made))?
                    }
                }
            }
        };
        let Some(relay) = RELAY.get().filter(|_| test(t, arguments)) else { return Ok(inner) };
        if let Some(&known) = outer.get() {
            return Ok(known);
        }
        let descriptor = if method.is_static() { method.descriptor.to_vec() } else { with_receiver(method.descriptor) };
        let work = work.clone();
        let code = Implementation::Native(Box::new(move |t, relay, arguments| {
            let arguments = arguments.all(t, relay);
            work(t, inner, &arguments)
        }));
        relay.variant(t, descriptor.leak(), code).map(|made| *outer.get_or_init(|| made))
    }))
}

/// The same for every call.
pub fn wrap(
    own: Option<Implementation>,
    work: impl Fn(&mut Thread, &'static Method, &[Value]) -> Result<Value> + Send + Sync + 'static,
) -> Implementation {
    wrap_if(own, |_, _| true, work)
}
