//! The second word of an object's header, and the Java operations on it.
//!
//! | Low bits | The rest |
//! |---|---|
//! | `00` | Zero: not locked, and no hash yet |
//! | `01` | The identity hash |
//! | `10` | The owner, and eight bits that count its further entries |
//! | `11` | The index of a monitor, which has the hash, the owner and the wait set |
//!
//! Only the first entry is a compare-and-swap. The owner makes all its other changes with plain stores, and so may write over
//! a monitor that another thread has just put in. Such a monitor is *provisional* until a [handshake](super::handshake).

use std::sync::atomic::Ordering::*;
use std::time::Duration;

use grimsey_heap::Ref;

use super::monitor::Monitor;
use crate::continuation::Request;
use crate::events::{self, MonitorEvent};
use crate::{Handle, Obj, Result, Thread, ThreadState, Thrown, errors, vm};

const TAG: u32 = 3;
const HASHED: u32 = 1;
const THIN: u32 = 2;
pub(crate) const INFLATED: u32 = 3;
pub(crate) const ONE_ENTRY: u32 = 1 << 2;
pub(crate) const ENTRIES: u32 = 0xff << 2;
const OWNER_SHIFT: u32 = 10;

/// Ids are numbered from one up to this.
pub(super) const LAST_OWNER: u32 = u32::MAX >> OWNER_SHIFT;

pub(super) fn lock_id(number: u32) -> u32 {
    number << OWNER_SHIFT | THIN
}

/// The word of an unlocked object whose hash is `hash`, or that has none if it is zero.
pub(crate) fn unlocked(hash: u32) -> u32 {
    if hash == 0 { 0 } else { hash << 2 | HASHED }
}

#[inline]
fn monitor_of(word: u32) -> Option<&'static Monitor> {
    (word & TAG == INFLATED).then(|| Monitor::at(word >> 2))
}

/// Locks an object if that needs no waiting and no new monitor. Compiled code calls this.
pub(crate) extern "C" fn try_lock(thread: &ThreadState, object: Obj) -> bool {
    let is_locked = enter(thread.lock_id.get(), object);
    thread.locks_held.update(|held| held.wrapping_add(is_locked.into()));
    is_locked
}

/// Fails if the thread is not the owner. Compiled code calls this.
pub(crate) extern "C" fn try_unlock(thread: &ThreadState, object: Obj) -> bool {
    let is_unlocked = exit(thread.lock_id.get(), object);
    thread.locks_held.update(|held| held.wrapping_sub(is_unlocked.into()));
    is_unlocked
}

#[inline]
fn enter(lock_id: u32, object: Obj) -> bool {
    let word = object.lock_word().load(Acquire);
    match monitor_of(word) {
        Some(monitor) => monitor.try_acquire(lock_id),
        None if word == 0 => object.lock_word().compare_exchange(0, lock_id, SeqCst, Relaxed).is_ok(),
        None if word & !ENTRIES == lock_id && word & ENTRIES != ENTRIES => {
            object.lock_word().store(word + ONE_ENTRY, Relaxed);
            true
        }
        None => false,
    }
}

#[inline]
fn exit(lock_id: u32, object: Obj) -> bool {
    let word = object.lock_word().load(Acquire);
    if word & !ENTRIES != lock_id {
        return monitor_of(word).is_some_and(|monitor| monitor.release(lock_id));
    }
    object.lock_word().store(if word == lock_id { 0 } else { word - ONE_ENTRY }, Release);
    true
}

/// The monitor stays the object's until the next safepoint, and beyond that while it is owned or in use.
fn inflate(thread: &ThreadState, object: Obj) -> &'static Monitor {
    loop {
        let word = object.lock_word().load(Acquire);
        if let Some(monitor) = monitor_of(word) {
            if confirm(thread, object, word, monitor) {
                return monitor;
            }
            continue;
        }
        let (hash, owner, entries) =
            if word & TAG == THIN { (0, word & !ENTRIES, (word & ENTRIES) / ONE_ENTRY) } else { (word >> 2, 0, 0) };
        let published = vm().monitors.install(object, hash, owner, entries, |index| {
            object.lock_word().compare_exchange(word, index << 2 | INFLATED, SeqCst, Acquire).is_ok()
        });
        if let Some(index) = published {
            confirm(thread, object, index << 2 | INFLATED, Monitor::at(index));
        }
    }
}

/// Whether the monitor, which was put in as `word`, is there to stay. If not, the next collection frees it.
fn confirm(thread: &ThreadState, object: Obj, word: u32, monitor: &Monitor) -> bool {
    let thin_owner = monitor.thin_owner.load(Acquire);
    if thin_owner == 0 {
        return true;
    }
    thread.shake_hands_with(thin_owner);
    let has_stayed = object.lock_word().load(Acquire) == word;
    if has_stayed {
        monitor.thin_owner.store(0, Release);
    } else {
        monitor.object.set(Ref::NULL);
    }
    has_stayed
}

impl Obj<'_> {
    pub(crate) fn lock_owner_id(self) -> Option<u32> {
        let word = self.lock_word().load(Acquire);
        Some(monitor_of(word).map_or(word & !ENTRIES, Monitor::owner)).filter(|id| id & TAG == THIN)
    }

    pub(crate) fn is_locked_by(self, lock_id: u32) -> bool {
        self.lock_owner_id() == Some(lock_id)
    }

    /// How often its owner has entered it, if it has one.
    pub fn lock_entries(self) -> u32 {
        let word = self.lock_word().load(Acquire);
        1 + monitor_of(word).map_or((word & ENTRIES) / ONE_ENTRY, |monitor| monitor.entries.load(Relaxed))
    }
}

impl ThreadState {
    /// Whether it, or the virtual thread that it carries, has locked the object.
    pub fn owns(&self, object: Obj) -> bool {
        object.is_locked_by(self.lock_id.get())
    }
}

/// These take objects that are not null.
impl Thread {
    pub fn lock(&mut self, object: Handle) {
        if let Some(monitor) = self.spin_for(object.obj(self)) {
            monitor.add_user();
            events::post(|observer| observer.used_monitor(self, object, MonitorEvent::Blocking));
            monitor.acquire(self);
            self.locks_held.update(|held| held + 1);
            monitor.remove_user();
            events::post(|observer| observer.used_monitor(self, object, MonitorEvent::Entered));
        }
    }

    /// The same for a caller that can return to its stub: gives false where a virtual thread is to block there.
    pub(crate) fn lock_or_defer(&mut self, object: Handle) -> bool {
        if !self.can_unmount_to_block() {
            self.lock(object);
            return true;
        }
        let request = self.spin_for(object.obj(self)).map(Request::to_enter);
        self.request.set(request);
        request.is_none()
    }

    /// Locks the object if that takes only a moment, or else gives its monitor.
    fn spin_for(&self, object: Obj) -> Option<&'static Monitor> {
        let attempt = || {
            let word = object.lock_word().load(Relaxed);
            // The word has no room for a lock beside a hash, or for so many entries.
            if word & TAG == HASHED || word == self.lock_id.get() | ENTRIES {
                inflate(self, object);
            }
            try_lock(self, object)
        };
        let spin = || attempt() || self.spinner.for_lock(object.address(), attempt);
        if spin() {
            return None;
        }
        // Mostly the owner has only lost its processor. Then the lock can stay thin, in the cache line of what it guards.
        let word = object.lock_word().load(Relaxed);
        if word & TAG == THIN {
            self.shake_hands_with(word & !ENTRIES);
        }
        if word & TAG != INFLATED && spin() { None } else { Some(inflate(self, object)) }
    }

    pub fn unlock(&mut self, object: Handle) -> Result<()> {
        if try_unlock(self, object.obj(self)) { Ok(()) } else { Err(self.throw_not_owner()) }
    }

    /// For native code, which need not unlock before it returns. The lock is released at the latest on detaching.
    pub fn lock_natively(&mut self, object: Handle) {
        self.lock(object);
        self.native_locks.borrow_mut().push(vm().collector.globals.add(self, object));
    }

    pub fn unlock_natively(&mut self, object: Handle) -> Result<()> {
        self.unlock(object)?;
        let mut locks = self.native_locks.borrow_mut();
        if let Some(position) = locks.iter().rposition(|held| held.handle().get(self) == object.get(self)) {
            vm().collector.globals.remove(locks.remove(position));
        }
        Ok(())
    }

    pub(crate) fn release_native_locks(&self) {
        for held in self.native_locks.take() {
            // Bytecode may have unlocked it.
            try_unlock(self, held.handle().obj(self));
            vm().collector.globals.remove(held);
        }
    }

    pub fn holds_lock(&self, object: Handle) -> bool {
        self.owns(object.obj(self))
    }

    /// For the native method of `Object`, which must return the result at once.
    pub fn wait(&mut self, object: Handle, timeout: Option<Duration>) -> Result<()> {
        if !self.holds_lock(object) {
            return Err(self.throw_not_owner());
        }
        events::post(|observer| observer.used_monitor(self, object, MonitorEvent::Waiting(timeout)));
        self.check_interrupt(None)?;
        let monitor = inflate(self, object.obj(self));
        if self.can_unmount_to_block() {
            self.request.set(Some(Request::to_wait(monitor, timeout)));
            return Err(Thrown::MUST_BLOCK);
        }
        let was_notified = monitor.wait(self, timeout);
        let has_timed_out = !was_notified && !self.is_interrupted();
        events::post(|observer| observer.used_monitor(self, object, MonitorEvent::Waited { has_timed_out }));
        self.finish_wait(was_notified)
    }

    pub(crate) fn finish_wait(&mut self, was_notified: bool) -> Result<()> {
        self.poll_and_throw()?;
        if was_notified { Ok(()) } else { self.check_interrupt(None) }
    }

    /// Wakes up to `count` waiters.
    pub fn notify(&mut self, object: Handle, count: usize) -> Result<()> {
        if !self.holds_lock(object) {
            return Err(self.throw_not_owner());
        }
        if let Some(monitor) = monitor_of(object.obj(self).lock_word().load(Acquire)) {
            monitor.notify(self, count);
        }
        Ok(())
    }

    pub fn identity_hash(&self, object: Obj) -> i32 {
        let mut word = object.lock_word().load(Acquire);
        if word == 0 {
            let hashed = unlocked(self.next_hash());
            word =
                object.lock_word().compare_exchange(0, hashed, AcqRel, Acquire).map_or_else(|other| other, |_| hashed);
        }
        (if word & TAG == HASHED { word >> 2 } else { inflate(self, object).hash_or(self.next_hash()) }) as i32
    }

    /// Thirty bits, never zero.
    fn next_hash(&self) -> u32 {
        let mut state = self.hash_state.get();
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        self.hash_state.set(state);
        (state >> 2).max(1)
    }

    fn throw_not_owner(&mut self) -> Thrown {
        self.throw(errors::ILLEGAL_MONITOR_STATE, "current thread is not owner")
    }
}
