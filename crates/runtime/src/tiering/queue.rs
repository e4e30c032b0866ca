//! The methods that wait for the optimiser, and the threads that run it.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::*};
use std::time::Instant;

use grimsey_bytecode::Target;

use crate::code::optimized;
use crate::compiler::Queries;
use crate::sync::{Condvar, Mutex, rank};
use crate::tiering::{Profile, advice};
use crate::{MetadataGuard, Method, Thread, Tier, events, vm};

/// Inlining recurses.
const STACK_SIZE: usize = 16 << 20;
const MAX_THREADS: usize = 4;
/// Another thread starts when each has this many methods to do.
const BACKLOG: usize = 16;

/// A method's standing with the optimiser.
#[derive(Default)]
pub(crate) struct Demand {
    /// Whether a job for calls, and one for a loop, is waiting or running.
    is_queued: [AtomicBool; 2],
    /// Whether the optimiser has given up on each of those.
    is_refused: [AtomicBool; 2],
    /// How often it has used up a budget while it waits. The hottest method goes first.
    heat: AtomicU32,
    /// The loop turns since a frame last entered a loop's code.
    pub missed_entries: AtomicU32,
}

#[derive(Clone, Copy)]
struct Job {
    method: &'static Method,
    profile: &'static Profile,
    entry: Option<Target>,
}

#[derive(Default)]
pub(crate) struct Queue {
    state: Mutex<State, rank::Queue>,
    has_work: Condvar,
    has_finished: Condvar,
}

#[derive(Default)]
struct State {
    jobs: Vec<Job>,
    threads: usize,
    max_threads: usize,
}

impl Queue {
    /// Asks for optimised code, for calls or for the loop at `entry`. An eager VM waits for it.
    pub fn request(
        &'static self,
        t: &mut Thread,
        method: &'static Method,
        profile: &'static Profile,
        entry: Option<Target>,
    ) {
        let (demand, sort) = (&profile.demand, usize::from(entry.is_some()));
        demand.heat.fetch_add(1, Relaxed);
        if demand.is_refused[sort].load(Relaxed) || demand.is_queued[sort].swap(true, AcqRel) {
            return;
        }
        let mut state = self.state.lock();
        state.jobs.push(Job { method, profile, entry });
        if state.jobs.len() > BACKLOG * state.threads && state.threads < state.max_threads.max(1) {
            let builder = std::thread::Builder::new().name("optimizer".into()).stack_size(STACK_SIZE);
            // Without a thread the program only runs slower.
            state.threads += usize::from(builder.spawn(|| self.serve()).is_ok());
        }
        drop(state);
        self.has_work.notify_one();
        if vm().options.eager {
            let is_pending = |state: &mut State| state.threads > 0 && demand.is_queued[sort].load(Acquire);
            t.stopped(|| self.has_finished.wait_while(&mut self.state.lock(), is_pending));
        }
    }

    fn serve(&self) {
        let Ok(mut t) = Thread::attach() else {
            self.state.lock().threads -= 1;
            self.has_finished.notify_all();
            return;
        };
        t.enter_native();
        let processors = std::thread::available_parallelism().map_or(1, usize::from);
        self.state.lock().max_threads = (processors / 2).min(MAX_THREADS);
        loop {
            let (job, _guard) = self.take_hottest();
            let (demand, sort) = (&job.profile.demand, usize::from(job.entry.is_some()));
            let queries = Queries::new(t);
            demand.is_refused[sort].store(!run(&queries, job), Relaxed);
            t = queries.into_thread();
            events::post(|observer| observer.catch_up());
            demand.heat.store(0, Relaxed);
            let _state = self.state.lock();
            demand.is_queued[sort].store(false, Release);
            self.has_finished.notify_all();
        }
    }

    /// Drops the jobs that wait. Their methods are not queued again.
    pub fn abandon(&self) {
        self.state.lock().jobs.clear();
    }

    /// Drops the jobs of dead classes. No thread waits for one, since it would have the method on its stack.
    pub fn drop_unloaded(&self) {
        self.state.lock().jobs.retain(|job| !job.method.holder.is_unloaded());
    }

    /// Waits for a job. The guard is taken under the queue's lock, so a collection either drops the job or sees the
    /// guard.
    fn take_hottest(&self) -> (Job, MetadataGuard) {
        let mut state = self.state.lock();
        self.has_work.wait_while(&mut state, |state| state.jobs.is_empty());
        let hottest = (0..state.jobs.len()).max_by_key(|&at| state.jobs[at].profile.demand.heat.load(Relaxed));
        (state.jobs.remove(hottest.unwrap_or(0)), vm().classes.guard_metadata())
    }
}

/// Returns whether it is worth trying the same again.
fn run(queries: &Queries, Job { method, profile, entry }: Job) -> bool {
    // The method may have been redefined since it has asked.
    if !queries.version(method).is_some_and(|version| std::ptr::eq(version.profile(), profile)) {
        return true;
    }
    if !events::permits(method, Tier::Optimized, false) {
        return false;
    }
    let (started, span, stats) = (Instant::now(), events::Span::start(), &vm().stats);
    let outcome = vm().hooks.compilers.optimizer.optimize(method.into(), entry, queries);
    let outcome = outcome.and_then(|optimized| {
        advice::keep(queries, method, entry, &optimized);
        optimized::install(queries, method, entry, optimized)
    });
    span.end("optimize", || method.symbol_name());
    stats.optimize_ns.add(started.elapsed().as_nanos() as u64);
    stats.optimizer_refusals.add(outcome.is_err().into());
    let blocking = queries.blocking.get().as_nanos() as u64;
    stats.optimizer_blocking.add(blocking);
    outcome.is_ok()
}
