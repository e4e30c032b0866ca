//! `AccessController`'s view of the stack.

use std::cell::RefCell;

use grimsey_runtime::known::{CLASS, CLASS_DOMAIN};
use grimsey_runtime::{Class, Handle, Implementation, KnownClass, KnownField, Result, Thread, errors};

const CONTEXT_NAME: &str = "java/security/AccessControlContext";

static CONTEXT: KnownClass = KnownClass::new(CONTEXT_NAME);
static DOMAIN: KnownClass = KnownClass::new("java/security/ProtectionDomain");
static DOMAINS: KnownField<Handle> = KnownField::new(CONTEXT_NAME, "context");
static PRIVILEGED_CONTEXT: KnownField<Handle> = KnownField::new(CONTEXT_NAME, "privilegedContext");
static IS_PRIVILEGED: KnownField<u8> = KnownField::new(CONTEXT_NAME, "isPrivileged");
static IS_AUTHORIZED: KnownField<u8> = KnownField::new(CONTEXT_NAME, "isAuthorized");
static INHERITED: KnownField<Handle> = KnownField::new("java/lang/Thread", "inheritedAccessControlContext");

thread_local! {
    /// The context and the caller's class of each `executePrivileged` on the stack.
    static PRIVILEGED: RefCell<Vec<(Handle, Handle)>> = const { RefCell::new(Vec::new()) };
}

pub fn implement(name: &str) -> Option<Implementation> {
    Some(match name {
        "getProtectionDomain" => native!(|t, class: Handle| CLASS_DOMAIN.get(t, class)),
        "ensureMaterializedForStackWalk" => crate::bind::nothing(),
        "getInheritedAccessControlContext" => native!(|t| INHERITED.get(t, t.object())),
        "getStackAccessControlContext" => native!(|t| stack_context(t)?),
        "getClassContext" => native!(|t| {
            let visible =
                t.activations().map(|frame| frame.method).filter(|method| !method.is_native() && !method.is_hidden());
            let classes: Vec<&'static Class> =
                visible.filter(|method| !method.is_transparent()).map(|method| method.class).collect();
            let class_class = CLASS.get(t)?;
            t.new_array_from(class_class, classes, |_, class| Ok(class.handle()))?
        }),
        _ => return None,
    })
}

/// The JDK's method expects the VM to read two of its parameters out of its frame, where ours would be dead registers.
pub fn execute_privileged() -> Implementation {
    native!(|t, action: Handle, context: Handle, caller: Handle| {
        let class = action.non_null(t)?.obj(t).class();
        let run = class
            .find_method(b"run", b"()Ljava/lang/Object;")
            .ok_or_else(|| t.throw(errors::ABSTRACT_METHOD, "run"))?;
        PRIVILEGED.with_borrow_mut(|stack| stack.push((context, caller)));
        let result = t.invoke(run, &[action.into()]);
        PRIVILEGED.with_borrow_mut(Vec::pop);
        result?
    })
}

/// Null if only the JDK's own code is on the stack above a `doPrivileged` that has no context.
fn stack_context(t: &mut Thread) -> Result<Handle> {
    let privileged = PRIVILEGED.with_borrow(|stack| stack.last().copied());
    let methods = t.activations().map(|frame| frame.method);
    let above = methods.take_while(|method| method.name != b"executePrivileged" || !method.class.loader.is_boot());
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
