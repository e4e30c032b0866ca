//! Inline caches: the classes of the receivers that each call site of a warm method has seen.

use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, Ordering::*};

use grimsey_bytecode::{Insn, InvokeKind, Symbol, Target};
use grimsey_heap::{Ref, Slot, Tracer};

use super::Code;
use crate::class::Program;
use crate::{Class, Method, Obj, Thread, immortal};

/// A site that has seen this many classes is megamorphic.
const SLOTS: usize = 5;

/// Aligned so that the miss stub can compare the first four receivers at once.
#[repr(C, align(16))]
pub struct InlineCache {
    /// Filled from the front, with no class twice.
    pub(crate) receivers: [Slot; SLOTS],
    /// Stays set when receivers are unloaded.
    pub(crate) is_megamorphic: AtomicBool,
    /// The original pc of the call.
    pub pc: u32,
    index: Target,
}

pub struct Receivers {
    pub classes: Vec<&'static Class>,
    pub is_megamorphic: bool,
}

impl InlineCache {
    #[inline]
    pub(crate) fn record(&self, holder: &Class, class: Obj) {
        if self.is_megamorphic.load(Relaxed) {
            return;
        }
        let class = class.to_ref().0;
        for (position, slot) in self.receivers.iter().enumerate() {
            let seen = match slot.0.load(Relaxed) {
                0 => slot.0.compare_exchange(0, class, Relaxed, Relaxed),
                seen => Err(seen),
            };
            match seen {
                Ok(_) => {
                    holder.mark_card();
                    self.is_megamorphic.fetch_or(position == SLOTS - 1, Relaxed);
                    return;
                }
                Err(seen) if seen == class => return,
                Err(_) => {}
            }
        }
    }

    pub fn receivers(&self, _: &Thread) -> Receivers {
        // SAFETY: the collector keeps the slots up to date, and cannot run while the thread is borrowed.
        let classes = self.receivers.iter().filter_map(|slot| unsafe { Obj::from_ref(slot.get()) });
        Receivers { classes: classes.map(Obj::as_class).collect(), is_megamorphic: self.is_megamorphic.load(Relaxed) }
    }

    /// Closes up the slots of dead classes.
    pub(super) fn sweep<M>(&self, tracer: &impl Tracer<M>) {
        let mut survivors = self.receivers.iter().filter_map(|slot| tracer.survivor(slot.get()));
        let kept: [Ref; SLOTS] = std::array::from_fn(|_| survivors.next().unwrap_or(Ref::NULL));
        self.receivers.iter().zip(kept).for_each(|(slot, class)| slot.set(class));
    }
}

/// What a method has from the time that it is warm.
pub(crate) struct Profile {
    /// In the order of their instructions.
    pub(super) caches: Box<[InlineCache]>,
    pub(super) code: AtomicPtr<Code>,
    /// Set while a thread compiles the method, and for good if that fails.
    pub(super) is_claimed: AtomicBool,
    pub(super) compilations: AtomicU32,
}

impl Profile {
    pub(super) fn of(method: &'static Method, program: &Program) -> &'static Profile {
        method.profile.get_or_init(|| {
            let body = &program.body;
            let is_dispatched = |insn: &Insn| {
                matches!(insn, Insn::Invoke { callee, .. } if matches!(body.symbols[usize::from(callee.0)],
                    Symbol::Method { kind: InvokeKind::Virtual | InvokeKind::Interface, .. }))
            };
            let sites = body.insns.iter().zip(&body.pcs).zip(0..).filter(|((insn, _), _)| is_dispatched(insn));
            let caches = sites.map(|((_, &pc), index)| InlineCache {
                receivers: Default::default(),
                is_megamorphic: AtomicBool::new(false),
                pc,
                index,
            });
            let profile = immortal(Profile {
                caches: caches.collect(),
                code: AtomicPtr::default(),
                is_claimed: AtomicBool::new(false),
                compilations: AtomicU32::new(0),
            });
            method.holder.holdings.lock().profiles.push(profile);
            profile
        })
    }

    /// The cache of the virtual or interface call at `index`.
    #[inline]
    pub fn cache(&self, index: Target) -> &InlineCache {
        &self.caches[self.caches.partition_point(|cache| cache.index < index)]
    }

    /// The code that calls of the method now run.
    pub(super) fn code(&self) -> Option<&'static Code> {
        // SAFETY: null, or code that has been installed, which is never freed.
        unsafe { self.code.load(Acquire).as_ref() }
    }
}

impl Method {
    /// Empty until the method is warm.
    pub fn inline_caches(&self) -> &'static [InlineCache] {
        self.profile.get().map_or(&[], |profile| &profile.caches)
    }

    pub fn compiled_code(&self) -> Option<&'static Code> {
        self.profile.get()?.code()
    }
}
