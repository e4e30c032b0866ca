//! Locks with ranks.
//!
//! A thread may wait only for a lock that comes later in [`rank`] than all that it holds, so no two threads can wait for
//! each other. It may pass a safepoint only with locks that come before [`rank::Heap`], so the collector always finds the
//! others free. Debug builds check both at each use, whether or not another thread is there; release builds pay nothing.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::time::{Duration, Instant};

pub trait Rank {
    const LEVEL: usize;
}

macro_rules! ranks {
    ($($(#[$doc:meta])* $name:ident)*) => {
        enum Level { $($name),* }

        const NAMES: &[&str] = &[$(stringify!($name)),*];

        /// The lock order, the outermost first.
        pub mod rank {$(
            $(#[$doc])*
            pub enum $name {}

            impl super::Rank for $name {
                const LEVEL: usize = super::Level::$name as usize;
            }
        )*}
    };
}

ranks! {
    /// A method's saved code, while it is being restored. That runs Java.
    SavedCode
    /// A lock of another crate's that is held across safepoints, and that a running thread therefore never waits for.
    Blocking
    /// The right to stop the world.
    World
    Heap
    /// A lock of another crate's that is held while it calls the runtime.
    Client
    /// A change to the constraints of several loaders.
    Constraints
    Hierarchy
    /// The list of all compiled code.
    CodeList
    /// The slots and the code that a class holds.
    Holdings
    /// The optimiser's queue.
    Queue
    /// The list of loaders.
    Loaders
    InterfaceTable
    Interned
    /// The wait set of a monitor.
    Waiters
    SideTables
    /// The classes and modules of one loader.
    LoaderTables
    /// No other lock is taken while it is held.
    Leaf
}

thread_local! {
    /// How many locks of each rank this thread holds.
    static HELD: [std::cell::Cell<u32>; NAMES.len()] = const { [const { std::cell::Cell::new(0) }; NAMES.len()] };
}

/// The first rank from `level` on of which this thread holds a lock.
fn held_from(level: usize) -> Option<&'static str> {
    HELD.with(|held| (level..NAMES.len()).find(|&level| held[level].get() > 0).map(|level| NAMES[level]))
}

/// Call wherever the thread may have to wait for a collection.
#[inline(always)]
#[track_caller]
pub(crate) fn check_safepoint() {
    if cfg!(debug_assertions)
        && let Some(held) = held_from(rank::Heap::LEVEL)
    {
        panic!("a lock of rank {held} is held across a safepoint");
    }
}

pub struct Mutex<T, R: Rank = rank::Leaf>(parking_lot::Mutex<T>, PhantomData<fn() -> R>);

pub struct MutexGuard<'m, T, R: Rank = rank::Leaf>(parking_lot::MutexGuard<'m, T>, Held<R>);

struct Held<R: Rank>(PhantomData<R>);

impl<R: Rank> Held<R> {
    #[inline(always)]
    fn new() -> Self {
        if cfg!(debug_assertions) {
            HELD.with(|held| held[R::LEVEL].update(|count| count + 1));
        }
        Held(PhantomData)
    }
}

impl<R: Rank> Drop for Held<R> {
    #[inline(always)]
    fn drop(&mut self) {
        if cfg!(debug_assertions) {
            HELD.with(|held| held[R::LEVEL].update(|count| count - 1));
        }
    }
}

impl<T, R: Rank> Mutex<T, R> {
    pub const fn new(value: T) -> Self {
        Mutex(parking_lot::Mutex::new(value), PhantomData)
    }

    #[inline(always)]
    #[track_caller]
    pub fn lock(&self) -> MutexGuard<'_, T, R> {
        if cfg!(debug_assertions)
            && let Some(held) = held_from(R::LEVEL)
        {
            panic!("a lock of rank {} is taken while one of rank {held} is held", NAMES[R::LEVEL]);
        }
        MutexGuard(self.0.lock(), Held::new())
    }

    /// It never waits, so it may come out of order.
    #[inline]
    pub fn try_lock(&self) -> Option<MutexGuard<'_, T, R>> {
        self.0.try_lock().map(|guard| MutexGuard(guard, Held::new()))
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut()
    }

    pub fn into_inner(self) -> T {
        self.0.into_inner()
    }
}

impl<T: Default, R: Rank> Default for Mutex<T, R> {
    fn default() -> Self {
        Mutex::new(T::default())
    }
}

impl<T, R: Rank> MutexGuard<'_, T, R> {
    /// Lets go of the lock while `work` runs.
    pub fn unlocked<U>(&mut self, work: impl FnOnce() -> U) -> U {
        // Dropping one uncounts the lock, and forgetting a new one counts it again.
        drop(Held::<R>(PhantomData));
        let result = parking_lot::MutexGuard::unlocked(&mut self.0, work);
        std::mem::forget(Held::<R>::new());
        result
    }

    /// Hands the lock to a thread that waits for it, so that this one cannot take it again first.
    pub fn unlock_fair(self) {
        parking_lot::MutexGuard::unlock_fair(self.0);
    }
}

impl<T, R: Rank> Deref for MutexGuard<'_, T, R> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T, R: Rank> DerefMut for MutexGuard<'_, T, R> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

#[derive(Default)]
pub struct Condvar(parking_lot::Condvar);

impl Condvar {
    pub const fn new() -> Condvar {
        Condvar(parking_lot::Condvar::new())
    }

    #[inline]
    pub fn notify_one(&self) {
        self.0.notify_one();
    }

    #[inline]
    pub fn notify_all(&self) {
        self.0.notify_all();
    }

    pub fn wait<T, R: Rank>(&self, guard: &mut MutexGuard<T, R>) {
        self.0.wait(&mut guard.0);
    }

    pub fn wait_until<T, R: Rank>(&self, guard: &mut MutexGuard<T, R>, deadline: Instant) {
        self.0.wait_until(&mut guard.0, deadline);
    }

    pub fn wait_while<T, R: Rank>(&self, guard: &mut MutexGuard<T, R>, condition: impl FnMut(&mut T) -> bool) {
        self.0.wait_while(&mut guard.0, condition);
    }

    /// Returns whether the time has run out.
    pub fn wait_while_for<T, R: Rank>(
        &self,
        guard: &mut MutexGuard<T, R>,
        condition: impl FnMut(&mut T) -> bool,
        most: Duration,
    ) -> bool {
        self.0.wait_while_for(&mut guard.0, condition, most).timed_out()
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;

    fn locks() -> (Mutex<(), rank::World>, Mutex<(), rank::Heap>, Mutex<()>) {
        Default::default()
    }

    #[test]
    fn locks_in_order_may_be_released_in_any() {
        let (world, heap, leaf) = locks();
        let (outer, inner) = (world.lock(), heap.lock());
        drop(outer);
        drop((leaf.lock(), inner));
        let _world = world.lock();
        check_safepoint();
    }

    #[test]
    #[should_panic = "a lock of rank World is taken while one of rank Heap is held"]
    fn two_locks_in_the_wrong_order_are_caught() {
        let (world, heap, _) = locks();
        let _both = (heap.lock(), world.lock());
    }

    #[test]
    #[should_panic = "a lock of rank Leaf is taken while one of rank Leaf is held"]
    fn two_locks_of_one_rank_are_caught() {
        let (first, second) = (locks().2, locks().2);
        let _both = (first.lock(), second.lock());
    }

    #[test]
    #[should_panic = "a lock of rank Leaf is held across a safepoint"]
    fn a_lock_that_the_collector_may_need_is_caught_at_a_safepoint() {
        let leaf = locks().2;
        let _held = leaf.try_lock();
        check_safepoint();
    }
}
