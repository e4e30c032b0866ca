//! What the JDK changes in a carrier each time that a virtual thread mounts or unmounts.

use grimsey_runtime::Thread;

use super::binding::{Object, This};

pub fn set_current(t: Thread, _: This, thread: Object) {
    t.set_current(thread);
}

pub fn set_scoped_values(t: Thread, cache: Option<Object>) {
    t.set_scoped_values(cache);
}

pub fn pin(t: Thread) {
    t.pin_continuation();
}

pub fn unpin(t: Thread) -> Option<()> {
    t.unpin_continuation().then_some(())
}
