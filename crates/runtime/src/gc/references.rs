//! `java.lang.ref`: finding references while tracing, and then clearing them and handing them to the JDK's handler.
//!
//! Soft references are cleared only when the heap would otherwise be full.

use std::time::Duration;

use grimsey_heap::{Edges, Ref, Slot, Tracer, barrier};

use super::model::{JavaModel, view};
use crate::known::{REFERENCE_DISCOVERED, REFERENCE_NEXT, REFERENT};
use crate::layout::Shape;
use crate::sync::{Condvar, Mutex};
use crate::{Handle, Obj, Thread, vm};

/// The references whose referents a collection has not followed.
pub(super) struct Discovered {
    clears_soft: bool,
    first_young: Ref,
    weak: Vec<Ref>,
    finalizable: Vec<Ref>,
    phantom: Vec<Ref>,
}

impl Discovered {
    pub fn new(clears_soft: bool, first_young: Ref) -> Discovered {
        Discovered { clears_soft, first_young, weak: Vec::new(), finalizable: Vec::new(), phantom: Vec::new() }
    }

    pub fn meet(&mut self, reference: Obj, strength: Shape, edges: Edges, visit: &mut impl FnMut(&Slot)) {
        let referent = reference.slot(REFERENT.offset());
        let list = match strength {
            _ if referent.get().is_null() || (edges == Edges::Minor && referent.get() < self.first_young) => return,
            _ if edges == Edges::All => return visit(referent),
            Shape::SoftReference if self.clears_soft => &mut self.weak,
            Shape::WeakReference => &mut self.weak,
            Shape::FinalReference if REFERENCE_NEXT.of(reference).is_none() => &mut self.finalizable,
            Shape::PhantomReference => &mut self.phantom,
            _ => return visit(referent),
        };
        list.push(reference.to_ref());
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

    pub fn take(&self, t: &Thread) -> Handle {
        t.handle_of_bits(self.first.0.swap(0, std::sync::atomic::Ordering::Relaxed).into())
    }

    pub fn wait(&self, t: &mut Thread) {
        t.stopped(|| {
            let mut is_idle = self.is_idle.lock();
            *is_idle = true;
            self.changed.notify_all();
            self.changed.wait_while(&mut is_idle, |_| self.is_empty());
            *is_idle = false;
        });
    }

    /// Programs expect references to be enqueued just after `System.gc()`. On HotSpot the handler wins that race because
    /// collections are slow. The wait is short, since the handler may need a lock of the caller's.
    pub fn wait_for_handler(&self, t: &mut Thread) {
        let (is_busy, patience) = (|is_idle: &mut bool| !*is_idle || !self.is_empty(), Duration::from_millis(50));
        t.stopped(|| self.changed.wait_while_for(&mut self.is_idle.lock(), is_busy, patience));
    }
}
