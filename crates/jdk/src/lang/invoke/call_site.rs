//! Linking `invokedynamic` and `invoke-custom`.

use std::sync::atomic::{Ordering::SeqCst, fence};

use grimsey_bytecode::Bootstrapped;
use grimsey_runtime::known::{OBJECT_ARRAY, SITE_BETS, SITE_TARGET, member_target};
use grimsey_runtime::{Call, Class, Dispatch, Global, Handle, Method, Result, Thread, Value, errors};

use super::constant::{bootstrap_arguments, method_type};
use super::spun;
use crate::release::release;

pub fn link_call_site(t: &mut Thread, caller: &'static Method, _: u32, site: &Bootstrapped<'static>) -> Result<Call> {
    let host = caller.class;
    if let Some(method) = spun::link(t, host, site)? {
        return Ok(Call { method, dispatch: Dispatch::Static, appendix: Global::NULL });
    }
    let bootstrap = bootstrap_arguments(t, host, site, |t| method_type(t, host, site.descriptor))?;
    link_in_java(t, host, |t, outbox| (release().link_call_site)(t, bootstrap, outbox))
}

/// Calls a linking method of the JDK, which returns an invoker and leaves its appendix in the array that it is given.
pub(super) fn link_in_java(
    t: &mut Thread,
    caller: &'static Class,
    link: impl FnOnce(&mut Thread, Handle) -> Result<Value>,
) -> Result<Call> {
    let array_class = OBJECT_ARRAY.get(t)?;
    let outbox = t.new_array(array_class, 1)?;
    let invoker = link(t, outbox)?.handle();
    let Some(method) = invoker.get(t).and_then(member_target) else {
        return Err(t.throw(errors::LINKAGE, "the JDK has not linked the call to a method"));
    };
    // This keeps the invoker's class alive.
    caller.hold(t, invoker);
    let appendix = outbox.obj(t).element(0).map_or(Global::NULL, |appendix| caller.hold(t, t.handle(appendix)));
    Ok(Call { method, dispatch: Dispatch::Static, appendix })
}

pub fn set_target(t: &mut Thread, site: Handle, target: Handle) {
    if SITE_TARGET.of(site.obj(t)) != target.get(t) {
        SITE_BETS.set(t, site, SITE_BETS.get(t, site).next_multiple_of(2));
    }
    SITE_TARGET.set(t, site, target);
    fence(SeqCst);
}
