//! `jdk.internal.reflect.Reflection`: who is calling, and what it may touch.

use grimsey_runtime::{Class, Handle, Implementation, Result, Thread, errors};

pub(super) fn implement(name: &str) -> Option<Implementation> {
    Some(match name {
        "getCallerClass" => native!(|t| caller_class(t)?),
        "getClassAccessFlags" => native!(|t, class: Handle| i32::from(class.as_class(t)?.flags)),
        "areNestMates" => native!(|t, class: Handle, other: Handle| {
            let (class, other) = (class.as_class(t)?, other.as_class(t)?);
            class.is_nestmate_of(t, other)?
        }),
        _ => return None,
    })
}

fn caller_class(t: &mut Thread) -> Result<Option<&'static Class>> {
    let mut methods = t.activations().skip(1).map(|frame| frame.method);
    let is_sensitive = methods.next().is_none_or(|asker| asker.markers().caller_sensitive);
    let caller = methods.find(|method| !method.is_transparent());
    drop(methods);
    if !is_sensitive {
        return Err(t.throw(errors::INTERNAL, "CallerSensitive annotation expected at frame 1"));
    }
    Ok(caller.map(|method| method.class))
}
