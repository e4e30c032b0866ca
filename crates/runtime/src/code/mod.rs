//! Compiled code once it exists: the code cache, installing and freeing, call cells, inline caches, and telling the
//! collector of the heap pointers that all these hold.

mod baseline;
pub(crate) mod cache;
mod call_cell;
pub(crate) mod compiled_method;
mod eviction;
pub(crate) mod hierarchy;
pub(crate) mod inline_cache;
mod install;
pub(crate) mod optimized;
pub(crate) mod roots;
pub(crate) mod stub_memory;

mod view;

use std::io;

pub use baseline::Compilation;
pub use cache::MAX_CODE_CACHE;
pub(crate) use cache::reservation as code_cache_reservation;
pub use call_cell::CallCell;
pub use compiled_method::Code;
pub(crate) use compiled_method::{CodeKind, symbol_of};
pub(crate) use hierarchy::Assumption;
pub use inline_cache::{InlineCache, Marked, NoGc, Receivers};
pub(crate) use roots::Holdings;
pub use view::{CodeView, Deoptimization, FreedCode, Location};

use crate::{Class, vm};

/// All the compiled code of the VM, and what keeps it valid.
pub struct CodeManager {
    pub(crate) hierarchy: hierarchy::Hierarchy,
    pub(crate) cache: cache::CodeCache,
    patches: call_cell::PatchQueue,
    leases: view::Leases,
}

impl CodeManager {
    pub(crate) fn new(limit: usize) -> io::Result<CodeManager> {
        Ok(CodeManager {
            hierarchy: hierarchy::Hierarchy::default(),
            cache: cache::CodeCache::new(limit)?,
            patches: call_cell::PatchQueue::default(),
            leases: view::Leases::default(),
        })
    }

    /// The compiled code that contains `pc`.
    #[inline]
    pub(crate) fn at(&self, pc: usize) -> Option<&'static Code> {
        self.cache.find(pc)
    }

    /// The number of changes to call cells that wait for a safepoint.
    pub fn queued_patches(&self) -> usize {
        self.patches.len()
    }

    /// Call while the world is stopped.
    pub(crate) fn apply_patches(&self) {
        self.patches.apply();
    }

    /// The world is stopped.
    pub(crate) fn invalidate_where(&self, is_outdated: impl Fn(&Code) -> bool) {
        // Code that has retired for another reason may still have frames.
        for code in self.cache.all.lock().iter().filter(|code| is_outdated(code)) {
            code.invalidate();
        }
    }

    /// A major collection is about to find out which code the live chunks hold.
    pub(crate) fn forget_frozen(&self) {
        for code in self.cache.all.lock().iter() {
            code.may_be_frozen.store(0, std::sync::atomic::Ordering::Relaxed);
        }
    }

    /// A cycle of marking has ended, which has noted the code of every live chunk.
    pub(crate) fn age_frozen(&self) {
        use std::sync::atomic::Ordering::Relaxed;
        for code in self.cache.all.lock().iter() {
            code.may_be_frozen.store(code.may_be_frozen.load(Relaxed).saturating_sub(1), Relaxed);
        }
    }

    /// A major collection has just found the class dead.
    pub(crate) fn forget(&self, class: &'static Class) {
        roots::abandon(class);
        self.hierarchy.remove(class);
    }

    /// Ends a collection that has unloaded classes: drops their jobs, and frees their code and the `stale` code, which
    /// names one of them.
    pub(crate) fn purge(&self, stale: &[&'static Code]) {
        vm().tiering.queue.drop_unloaded();
        eviction::free_unloaded(stale);
    }
}
