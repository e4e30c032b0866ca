//! `java.lang.ref`: finding references while tracing, and then clearing them and handing them to the JDK's handler.
//!
//! A major collection clears the soft references that have not been used for a time, which is the longer the more of the heap
//! is free; and all of them if the heap would otherwise be full.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use grimsey_heap::{Edges, Ref, Slot, Tracer, barrier};

use super::model::{JavaModel, view};
use crate::known::{REFERENCE_DISCOVERED, REFERENCE_NEXT, REFERENT, SOFT_CLOCK, SOFT_REFERENCE, SOFT_TIMESTAMP};
use crate::layout::Shape;
use crate::sync::{Condvar, Mutex};
use crate::{Handle, Loader, Obj, Thread, vm};

/// The references whose referents a collection has not followed.
pub(super) struct Discovered {
    /// Soft references that were last used before this are weak.
    soft_limit: i64,
    weak: Vec<Ref>,
    finalizable: Vec<Ref>,
    phantom: Vec<Ref>,
}

impl Discovered {
    pub fn new(clears_soft: bool) -> Discovered {
        let soft_limit = if clears_soft { i64::MAX } else { vm().collector.soft_limit.load(Relaxed) };
        Discovered { soft_limit, weak: Vec::new(), finalizable: Vec::new(), phantom: Vec::new() }
    }

    pub fn meet(
        &mut self,
        reference: Obj,
        strength: Shape,
        edges: Edges,
        first_young: Ref,
        visit: &mut impl FnMut(&Slot),
    ) {
        let referent = reference.slot(REFERENT.offset());
        let list = match strength {
            _ if referent.get().is_null() || (edges == Edges::Minor && referent.get() < first_young) => return,
            _ if edges == Edges::All => return visit(referent),
            Shape::SoftReference if edges == Edges::Major && SOFT_TIMESTAMP.of(reference) < self.soft_limit => {
                &mut self.weak
            }
            Shape::WeakReference => &mut self.weak,
            Shape::FinalReference if REFERENCE_NEXT.of(reference).is_none() => &mut self.finalizable,
            Shape::PhantomReference => &mut self.phantom,
            _ => return visit(referent),
        };
        list.push(reference.to_ref());
    }
}

/// Ends each collection: sets the clock, in milliseconds, with which soft references stamp their uses.
pub(super) fn advance_soft_clock(free: usize) {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let now = START.elapsed().as_millis() as i64;
    if let Some(class) = Loader::boot().loaded(SOFT_REFERENCE.as_bytes()) {
        view(class.state.object.get()).set(SOFT_CLOCK.offset(), now);
        let life = vm().options.soft_life_per_mib.as_millis().saturating_mul(free as u128 >> 20);
        vm().collector.soft_limit.store(now - i64::try_from(life).unwrap_or(i64::MAX), Relaxed);
    }
}

/// A reference may have been discovered twice, through two cards; the second time finds nothing left to do.
pub(super) fn process<'a>(model: &mut JavaModel<'a>, tracer: &mut impl Tracer<JavaModel<'a>>) {
    let pending = &vm().collector.pending_references;
    loop {
        for reference in model.discovered.weak.drain(..) {
            clear_if_dead(view(reference), tracer);
        }
        if model.discovered.finalizable.is_empty() {
            break;
        }
        // All that are unreachable now are finalised together, even if one keeps another.
        let mut dead = Vec::new();
        for reference in model.discovered.finalizable.drain(..) {
            if !follow(view(reference), tracer) {
                dead.push(reference);
            }
        }
        vm().collector.finalizers.note_found(dead.len());
        for reference in dead.into_iter().map(view).filter(|&reference| REFERENCE_NEXT.of(reference).is_none()) {
            let kept = tracer.keep(model, reference.slot(REFERENT.offset()).get());
            reference.set_ref(REFERENT.offset(), Some(view(kept)));
            reference.set_ref(REFERENCE_NEXT.offset(), Some(reference));
            pending.push(reference);
        }
    }
    for reference in model.discovered.phantom.drain(..) {
        clear_if_dead(view(reference), tracer);
    }
}

/// Points the reference at its referent's survivor. Returns false if there is none.
fn follow<M>(reference: Obj, tracer: &impl Tracer<M>) -> bool {
    let referent = reference.slot(REFERENT.offset());
    let Some(survivor) = tracer.survivor(referent.get()) else { return false };
    barrier::store(referent, survivor);
    true
}

fn clear_if_dead<M>(reference: Obj, tracer: &impl Tracer<M>) {
    if !follow(reference, tracer) {
        reference.set_ref(REFERENT.offset(), None);
        vm().collector.pending_references.push(reference);
    }
}

/// The list, linked through `Reference.discovered`, that the JDK's reference handler thread drains.
#[derive(Default)]
pub struct PendingReferences {
    pub(super) first: Slot,
    /// Whether the handler waits, which it does once it has enqueued all that it took.
    is_idle: Mutex<bool>,
    changed: Condvar,
}

impl PendingReferences {
    fn push(&self, reference: Obj) {
        barrier::store(reference.slot(REFERENCE_DISCOVERED.offset()), self.first.get());
        self.first.set(reference.to_ref());
    }

    pub(super) fn announce(&self) {
        if !self.is_empty() {
            let _lock = self.is_idle.lock();
            self.changed.notify_all();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.first.get().is_null()
    }

    /// Whether all that collections have found is in its queue.
    pub(super) fn is_handled(&self) -> bool {
        self.is_empty() && *self.is_idle.lock()
    }

    pub fn take(&self, t: &Thread) -> Handle {
        t.handle_of_bits(self.first.0.swap(0, Relaxed).into())
    }

    /// The handler also looks after an idle heap, which spares every program a thread for that.
    pub fn wait(&self, t: &mut Thread) {
        while !t.stopped(|| self.wait_unless_heap_is_idle()) {
            super::idle::give_back_memory(t);
        }
    }

    /// Returns whether there are references.
    fn wait_unless_heap_is_idle(&self) -> bool {
        let mut is_idle = self.is_idle.lock();
        *is_idle = true;
        self.changed.notify_all();
        while self.is_empty() {
            let Some(time) = vm().options.idle_time else {
                self.changed.wait(&mut is_idle);
                continue;
            };
            let before = super::count();
            let has_timed_out = self.changed.wait_while_for(&mut is_idle, |_| self.is_empty(), time);
            if has_timed_out && super::idle::note_idle_time(before) {
                break;
            }
        }
        *is_idle = false;
        !self.is_empty()
    }

    /// Programs expect references to be enqueued just after `System.gc()`. On HotSpot the handler wins that race because
    /// collections are slow. The wait is short, since the handler may need a lock of the caller's.
    pub fn wait_for_handler(&self, t: &mut Thread) {
        let (is_busy, patience) = (|is_idle: &mut bool| !*is_idle || !self.is_empty(), Duration::from_millis(50));
        t.stopped(|| self.changed.wait_while_for(&mut self.is_idle.lock(), is_busy, patience));
    }
}
