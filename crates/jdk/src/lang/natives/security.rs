//! `AccessController`'s view of the stack.

use std::sync::OnceLock;

use grimsey_runtime::known::CLASS_DOMAIN;
use grimsey_runtime::{Class, Definition, Handle, Implementation, KnownClass, Loader, Method, Result, Thread};

use crate::bind::Unused;
use crate::lang::invoke::spun;
use crate::lang::reflect::class_array;
use crate::release::jdk17::access_control::{
    CONTEXT, CURRENT_CALLER, CURRENT_CONTEXT, DOMAINS, EXECUTE_PRIVILEGED, INHERITED, IS_AUTHORIZED, IS_PRIVILEGED,
    PRIVILEGED_CONTEXT,
};
use crate::release::jdk17::privileged;
use crate::release::release;

static DOMAIN: KnownClass = KnownClass::new("java/security/ProtectionDomain");
static PRIVILEGED_CALLS: OnceLock<&'static Class> = OnceLock::new();

pub fn domain_of(t: &mut Thread, class: Handle) -> Handle {
    CLASS_DOMAIN.get(t, class)
}

pub fn inherited_context(t: &mut Thread) -> Handle {
    INHERITED.get(t, t.current())
}

pub fn class_context(t: &mut Thread, _: Unused) -> Result<Handle> {
    let is_caller = |method: &&Method| !method.is_native() && !method.is_hidden() && !method.is_transparent();
    let classes: Vec<&'static Class> =
        t.activations().map(|frame| frame.method).filter(is_caller).map(|method| method.class).collect();
    class_array(t, &classes)
}

pub fn define_privileged_calls(t: &mut Thread) -> Result<()> {
    if release().has_access_control {
        let file = privileged::class_file().expect("it is small");
        let class = spun::define(t, file, Definition { hidden: true, ..Definition::new(Loader::boot(), "the VM") })?;
        class.initialize(t)?;
        PRIVILEGED_CALLS.get_or_init(|| class);
    }
    Ok(())
}

/// The JDK's method expects the VM to read two of its parameters out of its frame, where ours would be dead registers.
pub fn privileged_call(method: &'static Method) -> Option<Implementation> {
    PRIVILEGED_CALLS.get()?.declared_method(method.name, method.descriptor).map(Implementation::BytecodeOf)
}

/// Null if only the JDK's own code is on the stack above a `doPrivileged` that has no context.
pub fn stack_context(t: &mut Thread) -> Result<Handle> {
    let (mut above, mut privileged) = (Vec::new(), None);
    for method in t.activations().map(|frame| frame.method) {
        if method.name == EXECUTE_PRIVILEGED && method.class.loader.is_boot() {
            privileged = Some((CURRENT_CONTEXT.get(t, t.current()), CURRENT_CALLER.get(t, t.current())));
            break;
        }
        above.push(method.class.handle());
    }
    let mut domains: Vec<Handle> = Vec::new();
    for class in above.into_iter().chain(privileged.map(|(_, caller)| caller)) {
        let domain = class.get(t).and_then(|class| CLASS_DOMAIN.of(class));
        if domain.is_some() && !domains.iter().any(|known| known.get(t) == domain) {
            domains.push(t.handle(domain));
        }
    }
    if domains.is_empty() && privileged.is_some_and(|(context, _)| context.is_null()) {
        return Ok(Handle::NULL);
    }
    let context = CONTEXT.allocate(t)?;
    if !domains.is_empty() {
        let class = DOMAIN.get(t)?;
        let array = t.new_array_from(class, domains, |_, domain| Ok(domain))?;
        DOMAINS.set(t, context, array);
    }
    PRIVILEGED_CONTEXT.set(t, context, privileged.map_or(Handle::NULL, |(context, _)| context));
    IS_PRIVILEGED.set(t, context, privileged.is_some().into());
    IS_AUTHORIZED.set(t, context, 1);
    Ok(context)
}
