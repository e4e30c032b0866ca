//! `jdk.internal.reflect.Reflection`: who is calling, and what it may touch.

use grimsey_runtime::{Class, Handle, Result, Thread, errors};

pub fn access_flags(class: &'static Class) -> i32 {
    class.flags.into()
}

pub fn are_nestmates(t: &mut Thread, class: &'static Class, other: &'static Class) -> Result<bool> {
    class.is_nestmate_of(t, other)
}

pub fn is_sensitive(t: &mut Thread, method: Handle) -> Result<bool> {
    Ok(super::method_of(t, method)?.markers().caller_sensitive)
}

pub fn caller_class(t: &mut Thread) -> Result<Option<&'static Class>> {
    let mut methods = t.activations().skip(1).map(|frame| frame.method);
    let is_sensitive = methods.next().is_none_or(|asker| asker.markers().caller_sensitive);
    let caller = methods.find(|method| !method.is_transparent());
    drop(methods);
    if !is_sensitive {
        return Err(t.throw(errors::INTERNAL, "CallerSensitive annotation expected at frame 1"));
    }
    Ok(caller.map(|method| method.class))
}
