//! Class hierarchy analysis (CHA): which methods have been overridden, and the code that assumes that some have not.
//!
//! Such code has room for a jump before it relies on an assumption, unless it has not passed a safepoint since its entry or
//! the last such place. Whoever breaks an assumption stops the world and writes jumps to exits there, all before the new class
//! can have an instance.

use std::sync::atomic::{AtomicU32, Ordering::*};

use foldhash::HashMap;

use crate::code::Code;
use crate::sync::{Mutex, rank};
use crate::{Class, Method, MethodId, Thread};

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
    dependents: Mutex<Dependents, rank::Hierarchy>,
}

#[derive(Default)]
struct Dependents {
    of_methods: HashMap<MethodId, Vec<&'static Code>>,
    /// The code whose assumption is broken, until the world has stopped.
    broken: Vec<&'static Code>,
}

impl Hierarchy {
    /// Call before any other thread can find the class. May collect.
    pub fn add(&self, t: &mut Thread, class: &'static Class) {
        let mut dependents = self.dependents.lock();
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
                    let broken = dependents.of_methods.remove(&declared.id).unwrap_or_default();
                    dependents.broken.extend(broken);
                }
            }
        }
        // This class may break what another thread has just found broken, and must then wait as that one does.
        if !dependents.broken.is_empty() {
            drop(dependents);
            t.stop_the_world(|_, _| {
                for code in std::mem::take(&mut self.dependents.lock().broken) {
                    code.invalidate();
                }
            });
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
                dependents.of_methods.entry(assumption.declared.id).or_default().push(code);
            }
            publish();
        }
        holds
    }

    pub fn retain_dependents(&self, stays: impl Fn(&&'static Code) -> bool) {
        let Dependents { of_methods, broken } = &mut *self.dependents.lock();
        broken.retain(&stays);
        of_methods.retain(|_, dependents| {
            dependents.retain(&stays);
            !dependents.is_empty()
        });
    }
}
