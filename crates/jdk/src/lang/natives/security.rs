//! `AccessController`'s view of the stack.

use std::cell::RefCell;

use grimsey_runtime::known::CLASS_DOMAIN;
use grimsey_runtime::{Class, Handle, KnownClass, Method, Result, Thread, errors};

use crate::bind::Unused;
use crate::lang::reflect::class_array;
use crate::release::jdk17::access_control::{
    CONTEXT, DOMAINS, EXECUTE_PRIVILEGED, INHERITED, IS_AUTHORIZED, IS_PRIVILEGED, PRIVILEGED_CONTEXT,
};

static DOMAIN: KnownClass = KnownClass::new("java/security/ProtectionDomain");

thread_local! {
    /// The context and the caller's class of each `executePrivileged` on the stack.
    static PRIVILEGED: RefCell<Vec<(Handle, Handle)>> = const { RefCell::new(Vec::new()) };
}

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

/// The JDK's method expects the VM to read two of its parameters out of its frame, where ours would be dead registers.
pub fn execute_privileged(t: &mut Thread, action: Handle, context: Handle, caller: Handle) -> Result<Handle> {
    let class = action.non_null(t)?.obj(t).class();
    let run =
        class.find_method(b"run", b"()Ljava/lang/Object;").ok_or_else(|| t.throw(errors::ABSTRACT_METHOD, "run"))?;
    PRIVILEGED.with_borrow_mut(|stack| stack.push((context, caller)));
    let result = t.invoke(run, &[action.into()]);
    PRIVILEGED.with_borrow_mut(Vec::pop);
    Ok(result?.handle())
}

/// Null if only the JDK's own code is on the stack above a `doPrivileged` that has no context.
pub fn stack_context(t: &mut Thread) -> Result<Handle> {
    let privileged = PRIVILEGED.with_borrow(|stack| stack.last().copied());
    let methods = t.activations().map(|frame| frame.method);
    let above = methods.take_while(|method| method.name != EXECUTE_PRIVILEGED || !method.class.loader.is_boot());
    let mut domains: Vec<Handle> = Vec::new();
    for class in above.map(|method| method.class.handle()).chain(privileged.map(|(_, caller)| caller)) {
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
