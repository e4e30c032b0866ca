//! `Object`, `String`, the bits of numbers, and `java.lang.ref`.

use std::time::Duration;

use grimsey_runtime::known::{CLONEABLE, REFERENT};
use grimsey_runtime::{Handle, Implementation, errors, vm};

pub fn implement(name: &str) -> Option<Implementation> {
    Some(match name {
        "getClass" => native!(|t, this: Handle| this.obj(t).class()),
        "hashCode" => native!(|t, this: Handle| t.identity_hash(this.obj(t))),
        "clone" => native!(|t, this: Handle| {
            let class = this.obj(t).class();
            if !class.is_subtype_of(CLONEABLE.get(t)?) || class.extends_boot_class("java/lang/ref/Reference") {
                return Err(t.throw("java/lang/CloneNotSupportedException", class.java_name()));
            }
            t.clone_object(this)?
        }),
        "notify" => native!(|t, this: Handle| t.notify(this, 1)?),
        "notifyAll" => native!(|t, this: Handle| t.notify(this, usize::MAX)?),
        "wait" => native!(|t, this: Handle, millis: i64| {
            let millis =
                u64::try_from(millis).map_err(|_| t.throw(errors::ILLEGAL_ARGUMENT, "timeout value is negative"))?;
            t.wait(this, (millis > 0).then(|| Duration::from_millis(millis)))?
        }),
        "intern" => native!(|t, this: Handle| t.intern(this)),
        "isBigEndian" => native!(|_| false),
        "floatToRawIntBits" | "intBitsToFloat" | "doubleToRawLongBits" | "longBitsToDouble" => {
            native!(|_, bits: i64| bits)
        }
        "sqrt" => native!(|_, value: f64| value.sqrt()),
        _ => return None,
    })
}

pub fn constructor() -> Implementation {
    native!(|t, this: Handle| t.register_finalizer(this)?)
}

/// The Vector API then runs as the Java that it is written in.
pub fn implement_vector(name: &str) -> Option<Implementation> {
    const VECTOR_BYTES: usize = 16;
    Some(match name {
        "registerNatives" => native!(|_| 0),
        "getMaxLaneCount" => native!(|t, lane: Handle| {
            let kind = Some(lane.as_class(t)?).filter(|lane| lane.is_primitive()).and_then(|lane| lane.kind());
            kind.map_or(-1, |kind| (VECTOR_BYTES / kind.size()) as i32)
        }),
        _ => return None,
    })
}

pub fn implement_reference(name: &str) -> Option<Implementation> {
    let pending = &vm().collector.pending_references;
    Some(match name {
        "getAndClearReferencePendingList" => native!(|t| pending.take(t)),
        "hasReferencePendingList" => native!(|_| !pending.is_empty()),
        "waitForReferencePendingList" => native!(|t| pending.wait(t)),
        "refersTo0" => native!(|t, this: Handle, object: Handle| REFERENT.of(this.obj(t)) == object.get(t)),
        "clear0" => native!(|t, this: Handle| REFERENT.set(t, this, Handle::NULL)),
        _ => return None,
    })
}
