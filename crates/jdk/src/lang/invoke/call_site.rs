//! Linking `invokedynamic` and `invoke-custom`.

use grimsey_bytecode::Bootstrapped;
use grimsey_runtime::known::{OBJECT_ARRAY, member_target};
use grimsey_runtime::{Call, Class, Dispatch, Handle, KnownMethod, Method, Result, Thread, Value, errors};

use super::constant::{bootstrap_arguments, method_type};
use super::{NATIVES, spun};

static LINK_CALL_SITE: KnownMethod = KnownMethod::new(
    NATIVES,
    "linkCallSite",
    "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;[Ljava/lang/Object;)\
     Ljava/lang/invoke/MemberName;",
);

pub fn link_call_site(t: &mut Thread, caller: &'static Method, _: u32, site: &Bootstrapped<'static>) -> Result<Call> {
    let host = caller.class;
    if let Some(method) = spun::link(t, host, site)? {
        return Ok(Call { method, dispatch: Dispatch::Static, appendix: Handle::NULL });
    }
    let arguments = bootstrap_arguments(t, host, site, |t| method_type(t, host, site.descriptor))?;
    link_in_java(t, host, &LINK_CALL_SITE, &arguments)
}

/// Calls a linking method of the JDK, which returns an invoker and leaves its appendix in an array that follows
/// `arguments`.
pub(super) fn link_in_java(
    t: &mut Thread,
    caller: &'static Class,
    link: &KnownMethod,
    arguments: &[Value],
) -> Result<Call> {
    let array_class = OBJECT_ARRAY.get(t)?;
    let outbox = t.new_array(array_class, 1)?;
    let invoker = link.call(t, &[arguments, &[outbox.into()]].concat())?.handle();
    let Some(method) = invoker.get(t).and_then(member_target) else {
        return Err(t.throw(errors::LINKAGE, "the JDK has not linked the call to a method"));
    };
    // This keeps the invoker's class alive.
    caller.hold(t, invoker);
    let appendix = outbox.obj(t).element(0).map_or(Handle::NULL, |appendix| caller.hold(t, t.handle(appendix)));
    Ok(Call { method, dispatch: Dispatch::Static, appendix })
}
