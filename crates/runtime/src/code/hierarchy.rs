//! Class hierarchy analysis (CHA): which methods have been overridden, and the code that assumes that some have not.
//!
//! Such code tests its validity word before it relies on an assumption, unless it has not passed a safepoint since its
//! entry or its last test. So whoever breaks an assumption sets the word and then brings every thread to a safepoint,
//! all before the new class can have an instance.

use std::sync::atomic::{AtomicU32, Ordering::*};

use foldhash::HashMap;

use crate::code::Code;
use crate::sync::{Mutex, rank};
use crate::{Class, Method, MethodId, Thread, vm};

/// What overrides a method: `NONE`, the id of the only overrider, or `MANY`.
#[derive(Default)]
pub(crate) struct Overriders(AtomicU32);

const NONE: u32 = 0;
/// No method's id is this large, or zero.
const MANY: u32 = u32::MAX;

/// Every call of `declared` runs `target`.
#[derive(Clone, Copy, PartialEq)]
pub struct Assumption {
    pub(crate) declared: &'static Method,
    pub(crate) target: &'static Method,
}

impl Assumption {
    pub(crate) fn about(declared: &'static Method) -> Option<Assumption> {
        let target = match declared.overriders().0.load(Acquire) {
            NONE => declared,
            MANY => return None,
            only if declared.is_abstract() => MethodId(only).method(),
            _ => return None,
        };
        (!target.is_abstract() && !target.holder.is_unloaded()).then_some(Assumption { declared, target })
    }
}

#[derive(Default)]
pub(crate) struct Hierarchy {
    dependents: Mutex<HashMap<MethodId, Vec<&'static Code>>, rank::Hierarchy>,
    /// The threads that have set validity words and not yet stopped the world.
    invalidating: AtomicU32,
}

impl Hierarchy {
    /// Call before any other thread can find the class. May collect.
    pub fn add(&self, t: &mut Thread, class: &'static Class) {
        let mut dependents = self.dependents.lock();
        let mut has_retired = false;
        let inherited = if class.is_interface() { &[] } else { class.superclass.map_or(&[][..], Class::vtable) };
        for (index, (&own, &old)) in class.vtable().iter().zip(inherited).enumerate() {
            // A concrete class that leaves a method abstract throws instead, which is a behaviour of its own.
            if own == old && !(own.is_abstract() && class.is_instantiable()) {
                continue;
            }
            let mut last = None;
            for &declared in class.ancestry().skip(1).map_while(|ancestor| ancestor.vtable().get(index)) {
                if last.replace(declared) != Some(declared) {
                    let is_first = declared.overriders().0.load(Relaxed) == NONE && own != old;
                    declared.overriders().0.store(if is_first { own.id.0 } else { MANY }, Release);
                    for code in dependents.remove(&declared.id).unwrap_or_default() {
                        vm().stats.invalidations.add(code.retire().into());
                        has_retired = true;
                    }
                }
            }
        }
        // This class may break what another thread has just found broken, and must then wait as that one does.
        if has_retired || self.invalidating.load(SeqCst) > 0 {
            self.invalidating.fetch_add(1, SeqCst);
            drop(dependents);
            t.stop_the_world(|_, _| ());
            self.invalidating.fetch_sub(1, SeqCst);
        }
    }

    /// The class is dead, so a method that it alone has overridden has no overrider again.
    pub fn remove(&self, class: &'static Class) {
        for (index, own) in class.vtable().iter().enumerate().filter(|(_, own)| own.class == class) {
            for declared in class.ancestry().skip(1).map_while(|ancestor| ancestor.vtable().get(index)) {
                let _ = declared.overriders().0.compare_exchange(own.id.0, NONE, Release, Relaxed);
            }
        }
    }

    /// Runs `publish` if the assumptions still hold, and from then on retires `code` when one is broken.
    pub fn depend(&self, code: &'static Code, assumptions: &[Assumption], publish: impl FnOnce()) -> bool {
        let mut dependents = self.dependents.lock();
        let holds = assumptions.iter().all(|&assumption| Assumption::about(assumption.declared) == Some(assumption));
        if holds {
            for assumption in assumptions {
                dependents.entry(assumption.declared.id).or_default().push(code);
            }
            publish();
        }
        holds
    }

    pub fn retain_dependents(&self, stays: impl Fn(&&'static Code) -> bool) {
        self.dependents.lock().retain(|_, dependents| {
            dependents.retain(&stays);
            !dependents.is_empty()
        });
    }
}
