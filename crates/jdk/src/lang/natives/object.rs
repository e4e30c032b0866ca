//! `Object`, `String`, and `java.lang.ref`.

use std::time::Duration;

use grimsey_runtime::known::{CLONEABLE, REFERENT};
use grimsey_runtime::{Class, Handle, Result, Thread, errors, vm};

pub fn construct(t: &mut Thread, this: Handle) -> Result<()> {
    t.register_finalizer(this)
}

pub fn class(t: &mut Thread, this: Handle) -> &'static Class {
    this.obj(t).class()
}

/// Zero for null.
pub fn identity_hash(t: &mut Thread, object: Handle) -> i32 {
    object.get(t).map_or(0, |object| t.identity_hash(object))
}

pub fn clone(t: &mut Thread, this: Handle) -> Result<Handle> {
    let class = this.obj(t).class();
    if !class.is_subtype_of(CLONEABLE.get(t)?) || class.extends_boot_class("java/lang/ref/Reference") {
        return Err(t.throw("java/lang/CloneNotSupportedException", class.java_name()));
    }
    t.clone_object(this)
}

pub fn notify(t: &mut Thread, this: Handle) -> Result<()> {
    t.notify(this, 1)
}

pub fn notify_all(t: &mut Thread, this: Handle) -> Result<()> {
    t.notify(this, usize::MAX)
}

pub fn wait(t: &mut Thread, this: Handle, millis: i64) -> Result<()> {
    let limit = timeout(t, millis)?;
    t.wait(this, Some(limit).filter(|limit| !limit.is_zero()))
}

pub(super) fn timeout(t: &mut Thread, millis: i64) -> Result<Duration> {
    u64::try_from(millis)
        .map(Duration::from_millis)
        .map_err(|_| t.throw(errors::ILLEGAL_ARGUMENT, "timeout value is negative"))
}

pub fn intern(t: &mut Thread, this: Handle) -> Handle {
    t.intern(this)
}

pub fn take_pending_references(t: &mut Thread) -> Handle {
    vm().collector.pending_references.take(t)
}

pub fn has_pending_references() -> bool {
    !vm().collector.pending_references.is_empty()
}

pub fn wait_for_pending_references(t: &mut Thread) {
    vm().collector.pending_references.wait(t);
}

pub fn refers_to(t: &mut Thread, this: Handle, object: Handle) -> bool {
    REFERENT.of(this.obj(t)) == object.get(t)
}

pub fn clear_reference(t: &mut Thread, this: Handle) {
    REFERENT.set(t, this, Handle::NULL);
}
