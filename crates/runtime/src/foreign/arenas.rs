//! Closing an arena while other threads use its memory.
//!
//! The JDK marks the arena's session closed, asks the VM, and then frees the memory. Each access tests the session and
//! touches the memory within one `@Scoped` method. So only a thread that is in such a method can have missed the mark,
//! and the closing thread waits until each has left it. HotSpot throws in that thread or fails the close; waiting lets
//! both succeed.
//!
//! Invariant: optimised code keeps no answer of that test across a safepoint. So, unlike on HotSpot, closing an arena
//! deoptimises nothing.

use std::time::Duration;

use grimsey_heap::{Edges, Ref};

use crate::{Handle, Thread, ThreadState};

/// How long the accesses that are under way get before the next look at them.
const PAUSE: Duration = Duration::from_micros(100);

impl Thread {
    /// Returns once no thread is in an access that may have found `session` open.
    pub fn wait_for_accesses(&mut self, session: Handle) {
        // A thread that has been seen outside once can only find the session closed.
        let mut inside: Option<Vec<&'static ThreadState>> = None;
        loop {
            let found: Vec<_> = self.stop_the_world(|_, threads| {
                let suspects = inside.as_deref().unwrap_or(threads).iter().copied();
                suspects.filter(|thread| may_be_accessing(thread, session.to_ref())).collect()
            });
            if found.is_empty() {
                return;
            }
            inside = Some(found);
            self.stopped(|| std::thread::sleep(PAUSE));
        }
    }
}

/// A `@Scoped` method keeps its session reachable to its end.
fn may_be_accessing(thread: &ThreadState, session: Ref) -> bool {
    let mut has_session = false;
    if thread.activations().any(|activation| activation.method.markers().scoped) {
        thread.visit_roots(Edges::Major, Ref::NULL, &mut |slot| has_session |= slot.get() == session);
    }
    has_session
}
