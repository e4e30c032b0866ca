//! Identity hashes for objects that an earlier run has saved, whose hash tables depend on them.

use std::sync::atomic::Ordering::Relaxed;

use super::lock_word::unlocked;
use crate::{Obj, Thread};

impl Obj<'_> {
    /// Its identity hash, or zero if it has none yet. `None` if it is locked or has a monitor.
    pub fn hash_so_far(self) -> Option<u32> {
        let word = self.lock_word().load(Relaxed);
        Some(word >> 2).filter(|&hash| unlocked(hash) == word)
    }

    /// Does nothing to an object that is locked or has a hash.
    pub fn restore_hash(self, hash: u32) {
        let _ = self.lock_word().compare_exchange(0, unlocked(hash), Relaxed, Relaxed);
    }
}

impl Thread {
    /// What decides the identity hashes that this thread gives from now on.
    pub fn hash_seed(&self) -> &std::cell::Cell<u32> {
        &self.hash_state
    }
}
