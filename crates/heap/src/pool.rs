//! Sharing a traversal among threads.
//!
//! Each thread works from a stack of its own, and gives half of it to the pool when it sees that another is *hungry*. The
//! *leader* is the thread that collects. It alone has the model, so some packets are for it alone, and it says when the work
//! is over.
//!
//! Invariant: [`Pool::next`] reports the end only when no packet is left and no helper has one in hand.
//!
//! Deques that others steal from would put a fence on every pop. Here a thread pays nothing while all are busy.

use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;
#[cfg(not(all(test, loom)))]
use std::sync::{Condvar, Mutex, MutexGuard, atomic::AtomicBool};

#[cfg(all(test, loom))]
use loom::sync::{Condvar, Mutex, MutexGuard, atomic::AtomicBool};

#[cfg(all(test, loom))]
use crate::interleavings::beside_helpers;

pub(crate) struct Pool<P> {
    state: Mutex<State<P>>,
    changed: Condvar,
    /// Only a hint.
    is_hungry: AtomicBool,
}

struct State<P> {
    packets: Vec<P>,
    for_leader: Vec<P>,
    /// The helpers that have a packet in hand.
    busy: usize,
    waiting: usize,
    is_closed: bool,
}

/// Closes the pool even if its thread panics, so that no other waits for ever.
struct Closer<'p, P>(&'p Pool<P>);

impl<P> Drop for Closer<'_, P> {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl<P> Pool<P> {
    /// The last packet is taken first.
    pub fn new(packets: Vec<P>) -> Pool<P> {
        let state = State { packets, for_leader: Vec::new(), busy: 0, waiting: 0, is_closed: false };
        Pool { state: Mutex::new(state), changed: Condvar::new(), is_hungry: AtomicBool::new(false) }
    }

    #[inline]
    pub fn is_hungry(&self) -> bool {
        self.is_hungry.load(Relaxed)
    }

    pub fn give(&self, packet: P) {
        let mut state = self.lock();
        state.packets.push(packet);
        self.note_hunger(&state);
        if state.waiting > 0 {
            self.changed.notify_one();
        }
    }

    pub fn give_to_leader(&self, packet: P) {
        let mut state = self.lock();
        state.for_leader.push(packet);
        self.wake_all(&state);
    }

    /// For the leader, while it has no work of its own. `None` if all is done or the pool is closed.
    pub fn next(&self) -> Option<P> {
        let mut state = self.lock();
        while !state.is_closed {
            let packet = state.for_leader.pop().or_else(|| state.packets.pop());
            if packet.is_some() || state.busy == 0 {
                self.note_hunger(&state);
                return packet;
            }
            state = self.wait(state);
        }
        None
    }

    /// Works on packets until the pool is closed. `work` finishes its packet, or gives back what is left.
    pub fn help(&self, mut work: impl FnMut(P)) {
        let mut state = self.lock();
        while !state.is_closed {
            let Some(packet) = state.packets.pop() else {
                state = self.wait(state);
                continue;
            };
            state.busy += 1;
            self.note_hunger(&state);
            drop(state);
            work(packet);
            state = self.lock();
            state.busy -= 1;
            if state.busy == 0 && state.packets.is_empty() {
                self.wake_all(&state);
            }
        }
    }

    /// Nobody gets a packet from now on.
    pub fn close(&self) {
        let mut state = self.lock();
        state.is_closed = true;
        self.note_hunger(&state);
        self.wake_all(&state);
    }

    /// What is left once the threads have ended.
    pub fn take_rest(&self) -> Vec<P> {
        let State { packets, for_leader, .. } = &mut *self.lock();
        packets.append(for_leader);
        std::mem::take(packets)
    }

    fn lock(&self) -> MutexGuard<'_, State<P>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait<'p>(&'p self, mut state: MutexGuard<'p, State<P>>) -> MutexGuard<'p, State<P>> {
        state.waiting += 1;
        self.note_hunger(&state);
        state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        state.waiting -= 1;
        state
    }

    fn wake_all(&self, state: &State<P>) {
        if state.waiting > 0 {
            self.changed.notify_all();
        }
    }

    fn note_hunger(&self, state: &State<P>) {
        self.is_hungry.store(!state.is_closed && state.waiting > state.packets.len(), Relaxed);
    }
}

impl<P: Send> Pool<P> {
    /// Runs `lead` here and `help` on the other threads, closes the pool, and returns what the helpers have found.
    /// A thread that the system refuses costs only speed.
    pub fn share<T: Send>(&self, threads: usize, help: impl Fn() -> T + Sync, lead: impl FnOnce()) -> Vec<T> {
        let helper = || {
            let _closer = Closer(self);
            help()
        };
        beside_helpers(threads - 1, &helper, || {
            let _closer = Closer(self);
            lead();
        })
    }

    /// Shares jobs that lead to no others, and gives their results in no order.
    pub fn map<T: Send>(&self, threads: usize, job: impl Fn(P) -> T + Sync) -> Vec<T> {
        let help = || {
            let mut results = Vec::new();
            self.help(|packet| results.push(job(packet)));
            results
        };
        let mut results = Vec::new();
        let others = self.share(threads, help, || results.extend(std::iter::from_fn(|| self.next()).map(&job)));
        results.extend(others.into_iter().flatten());
        results
    }
}

#[cfg(not(all(test, loom)))]
fn beside_helpers<T: Send>(count: usize, help: &(impl Fn() -> T + Sync), lead: impl FnOnce()) -> Vec<T> {
    std::thread::scope(|scope| {
        let helpers: Vec<_> = (0..count).map_while(|_| collector_thread().spawn_scoped(scope, help).ok()).collect();
        lead();
        helpers.into_iter().map(|helper| helper.join().expect("a collector thread has panicked")).collect()
    })
}

pub(crate) fn collector_thread() -> std::thread::Builder {
    std::thread::Builder::new().name("collector".into()).stack_size(256 * 1024)
}

#[cfg(all(test, loom))]
mod tests {
    use loom::sync::Arc;

    use super::*;
    use crate::interleavings::check;

    /// Packet 1 leads to 2 and 3, and 2 to 4, which is for the leader and leads to 5.
    fn work(pool: &Pool<u32>, packet: u32, done: &mut Vec<u32>) {
        match packet {
            1 => {
                pool.give(2);
                pool.give(3);
            }
            2 => pool.give_to_leader(4),
            4 => pool.give(5),
            _ => {}
        }
        done.push(packet);
    }

    /// Returns the packets that were done, and those that were left. A helper that meets `last` closes the pool.
    fn traverse(helpers: usize, last: u32) -> [Vec<u32>; 2] {
        let (pool, mut done) = (Arc::new(Pool::new(vec![1])), Vec::new());
        let spawn = |pool: Arc<Pool<u32>>| {
            loom::thread::spawn(move || {
                let mut done = Vec::new();
                pool.help(|packet| {
                    assert_ne!(packet, 4);
                    if packet == last {
                        pool.close();
                        pool.give(packet);
                    } else {
                        work(&pool, packet, &mut done);
                    }
                });
                done
            })
        };
        let helpers: Vec<_> = (0..helpers).map(|_| spawn(pool.clone())).collect();
        while let Some(packet) = pool.next() {
            work(&pool, packet, &mut done);
        }
        pool.close();
        done.extend(helpers.into_iter().flat_map(|helper| helper.join().unwrap()));
        done.sort_unstable();
        [done, pool.take_rest()]
    }

    #[test]
    fn each_packet_is_done_once_before_the_end() {
        for helpers in [1, 2] {
            check(move || assert_eq!(traverse(helpers, 0), [vec![1, 2, 3, 4, 5], vec![]]));
        }
    }

    #[test]
    fn an_interruption_loses_no_packet() {
        check(|| {
            let [mut done, rest] = traverse(2, 3);
            let pool = Pool::new(rest);
            while let Some(packet) = pool.next() {
                work(&pool, packet, &mut done);
            }
            done.sort_unstable();
            assert_eq!(done, [1, 2, 3, 4, 5]);
        });
    }
}
