//! A snapshot of all threads at one moment, the deadlocks in it, and its text. No Java runs for it, since the program
//! may hold any lock, or all the heap.

use std::fmt::Write;
use std::time::Duration;

use foldhash::HashSet;
use grimsey_profile::Frame;
use grimsey_runtime::known::THREAD_NAME;
use grimsey_runtime::{Activation, CallStack, Handle, Status, Thread, ThreadState, gc, text};

use crate::bind::jdk;
use crate::lang::natives::stack_trace;
use crate::lang::threads;
use crate::release::common::threads::{SYNCHRONIZER_OWNER, THREAD_ID, THREAD_PARK_BLOCKER};
use crate::release::release;

const MAX_DEPTH: usize = 1024;
const SYNCHRONIZER: &str = "java/util/concurrent/locks/AbstractOwnableSynchronizer";

/// The frames that a program may see. Handles keep their classes loaded.
pub struct Stack {
    pub frames: Vec<Activation>,
    /// The objects that it has locked, each with the position of its frame.
    pub locks: Vec<(usize, Handle)>,
}

impl Stack {
    pub fn frames(t: &Thread, stack: CallStack) -> Vec<Activation> {
        Stack::top_frames(t, stack, usize::MAX)
    }

    fn top_frames(t: &Thread, stack: CallStack, count: usize) -> Vec<Activation> {
        let frames: Vec<Activation> = stack.activations().filter(|at| !at.method.is_hidden()).take(count).collect();
        for frame in &frames {
            t.handle(frame.method.holder.object(t));
        }
        frames
    }

    pub fn with_locks(t: &Thread, stack: CallStack) -> Stack {
        Stack::waiting_in(t, stack, Handle::NULL)
    }

    /// Lists the object among the locks, although the thread has given it up in order to wait.
    pub fn waiting_in(t: &Thread, stack: CallStack, object: Handle) -> Stack {
        let visible_before = |depth| stack.activations().take(depth).filter(|at| !at.method.is_hidden()).count();
        let locks = stack.locked_objects(t, object).into_iter().map(|(depth, object)| (visible_before(depth), object));
        Stack { locks: locks.collect(), frames: Stack::frames(t, stack) }
    }
}

/// One platform thread.
pub struct Snapshot {
    pub thread: Handle,
    pub status: i32,
    pub stack: Stack,
    /// The virtual thread that it carries, with its frames.
    pub carried: Option<(Handle, Stack)>,
    /// The monitor's object or the park blocker, and the thread that has it. Either may be null.
    pub awaited: Handle,
    pub owner: Handle,

    pub synchronizers: Vec<Handle>,
    pub stalls: [(u64, Duration); 2],
    pub is_in_native_code: bool,
    os_id: i32,
    cpu_time: Duration,
}

/// How much to look at. Monitors ask often, and mostly for little.
#[derive(Clone, Copy, Default)]
pub struct Extent<'a> {
    /// `None` for all threads.
    pub ids: Option<&'a HashSet<i64>>,
    /// There may be more frames.
    pub depth: usize,
    pub has_monitors: bool,
    /// Finding those that are held takes a walk through the heap.
    pub has_synchronizers: bool,
}

impl Extent<'_> {
    fn of(&self, t: &Thread, stack: CallStack) -> Stack {
        if self.has_monitors {
            return Stack::with_locks(t, stack);
        }
        Stack { frames: Stack::top_frames(t, stack, self.depth), locks: Vec::new() }
    }
}

pub fn take(t: &mut Thread, extent: Extent) -> Vec<Snapshot> {
    t.stop_the_world(|t, all| {
        let is_alive = |thread: Handle| !thread.is_null() && threads::state_of(t, thread).is_some();
        let is_wanted = |thread: Handle| extent.ids.is_none_or(|ids| ids.contains(&THREAD_ID.get(t, thread)));
        let chosen = all.iter().filter(|state| is_alive(state.java_thread()) && is_wanted(state.java_thread()));
        let mut snapshots: Vec<Snapshot> = chosen.map(|state| Snapshot::of(t, state, all, extent)).collect();
        if extent.has_synchronizers {
            // SAFETY: the world is stopped.
            for lock in unsafe { gc::instances(t, |class| class.extends_boot_class(SYNCHRONIZER)) } {
                let Some(owner) = SYNCHRONIZER_OWNER.of(lock.obj(t)) else { continue };
                if let Some(owner) = snapshots.iter_mut().find(|snapshot| snapshot.thread.obj(t) == owner) {
                    owner.synchronizers.push(lock);
                }
            }
        }
        snapshots
    })
}

impl Snapshot {
    fn of(t: &Thread, state: &'static ThreadState, all: &[&'static ThreadState], extent: Extent) -> Snapshot {
        let thread = t.handle(state.java_thread().get(t));
        let (status, stack) = (release().threads.status.get(t, thread), extent.of(t, state.carrier_stack()));
        let carried = state.mounted_thread().get(t).map(|it| (t.handle(it), extent.of(t, state.call_stack())));
        // A carrier parks for its virtual thread.
        let parker = carried.as_ref().map_or(thread, |carried| carried.0);
        let is_parked = [Status::Parked, Status::TimedParked].iter().any(|&parked| parked as i32 == status);
        let awaited = if is_parked { THREAD_PARK_BLOCKER.get(t, parker) } else { state.awaited_object(t) };
        let owner = awaited.get(t).and_then(|object| match is_parked {
            true if object.class().extends_boot_class(SYNCHRONIZER) => SYNCHRONIZER_OWNER.of(object),
            true => None,
            false => all.iter().find(|other| other.owns(object))?.java_thread().get(t),
        });
        Snapshot {
            thread,
            status,
            stack,
            carried,
            awaited,
            owner: t.handle(owner),
            synchronizers: Vec::new(),
            stalls: state.stalls(),
            is_in_native_code: state.is_in_native_code(),
            os_id: state.os_id(),
            cpu_time: state.cpu_time(false).unwrap_or_default(),
        }
    }

    /// The state as `Thread.State` names it and as HotSpot does, and what the thread is doing with the object that it awaits.
    fn state(&self) -> (&'static str, &'static str, &'static str) {
        let states = [
            (Status::Blocked, ("BLOCKED (on object monitor)", "waiting for monitor entry", "waiting to lock")),
            (Status::Waiting, ("WAITING (on object monitor)", "in Object.wait()", "waiting on")),
            (Status::TimedWaiting, ("TIMED_WAITING (on object monitor)", "in Object.wait()", "waiting on")),
            (Status::Parked, ("WAITING (parking)", "waiting on condition", "parking to wait for ")),
            (Status::TimedParked, ("TIMED_WAITING (parking)", "waiting on condition", "parking to wait for ")),
            (Status::Sleeping, ("TIMED_WAITING (sleeping)", "waiting on condition", "")),
        ];
        let found = states.into_iter().find(|state| state.0 as i32 == self.status);
        found.map_or(("RUNNABLE", "runnable", "waiting to lock"), |state| state.1)
    }

    fn write_heading(&self, t: &Thread, text: &mut String) {
        let Snapshot { thread, os_id, .. } = *self;
        let (name, id, (state, activity, _)) = (name_of(t, thread), THREAD_ID.get(t, thread), self.state());
        let daemon = if threads::is_daemon(t, thread) { " daemon" } else { "" };
        let (priority, millis) = (release().threads.priority.get(t, thread), self.cpu_time.as_secs_f64() * 1e3);
        let state = match self.carried {
            Some((carried, _)) => format!("Carrying virtual thread #{}", THREAD_ID.get(t, carried)),
            None => format!("java.lang.Thread.State: {state}"),
        };
        let _ = writeln!(
            text,
            "\n{name} #{id}{daemon} prio={priority} os_prio=0 cpu={millis:.2}ms tid={id:#018x} nid={os_id:#x} {activity}\n   {state}"
        );
    }

    /// Each lock follows the frame that has taken it, and what it waits for follows the innermost.
    fn write_stacks(&self, t: &Thread, text: &mut String) {
        let mut awaited = self.awaited.get(t).map(|_| (0, self.state().2, self.awaited));
        let mut write = |text: &mut String, stack: &Stack, is_innermost: bool| {
            let held = stack.locks.iter().map(|&(depth, object)| (depth, "locked", object));
            let (frames, mut written) = (&stack.frames[..stack.frames.len().min(MAX_DEPTH)], 0);
            for (depth, verb, object) in awaited.take_if(|_| is_innermost).into_iter().chain(held) {
                let end = frames.len().min(depth + 1);
                *text += &trace(frames[written..end].iter().copied());
                let _ = writeln!(text, "\t- {verb} {}", describe_lock(t, object));
                written = end;
            }
            *text += &trace(frames[written..].iter().copied());
        };
        write(text, &self.stack, self.carried.is_none());
        if let Some((carried, stack)) = &self.carried {
            let _ = writeln!(text, "   Mounted virtual thread #{}", THREAD_ID.get(t, *carried));
            write(text, stack, true);
        }
    }
}

/// Each cycle of threads that wait for each other, as positions in `snapshots`.
pub fn deadlocks(t: &Thread, snapshots: &[Snapshot], through_synchronizers: bool) -> Vec<Vec<usize>> {
    let next = |at: usize| {
        let Snapshot { status, owner, .. } = snapshots[at];
        let is_parked = status == Status::Parked as i32 || status == Status::TimedParked as i32;
        if status != Status::Blocked as i32 && !(through_synchronizers && is_parked) {
            return None;
        }
        snapshots.iter().position(|other| other.thread.get(t) == owner.get(t)).filter(|&other| other != at)
    };
    let (mut is_seen, mut cycles) = (vec![false; snapshots.len()], Vec::new());
    for start in 0..snapshots.len() {
        let (mut path, mut following) = (Vec::new(), Some(start));
        while let Some(at) = following
            && !is_seen[at]
        {
            is_seen[at] = true;
            path.push(at);
            following = next(at);
        }
        if let Some(first) = path.iter().position(|&at| Some(at) == following) {
            cycles.push(path.split_off(first));
        }
    }
    cycles
}

/// In the layout of HotSpot's dump, which tools read.
pub fn text(t: &mut Thread, with_synchronizers: bool) -> String {
    let extent = Extent { ids: None, depth: MAX_DEPTH, has_monitors: true, has_synchronizers: with_synchronizers };
    let snapshots = take(t, extent);
    let mut text = format!("Full thread dump grimsey ({}):\n", env!("CARGO_PKG_VERSION"));
    for snapshot in &snapshots {
        snapshot.write_heading(t, &mut text);
        snapshot.write_stacks(t, &mut text);
        if with_synchronizers {
            text += "\n   Locked ownable synchronizers:\n";
            text += if snapshot.synchronizers.is_empty() { "\t- None\n" } else { "" };
            text.extend(snapshot.synchronizers.iter().map(|&held| format!("\t- {}\n", describe_lock(t, held))));
        }
    }
    let cycles = deadlocks(t, &snapshots, true);
    for cycle in &cycles {
        text += "\nFound one Java-level deadlock:\n=============================\n";
        for Snapshot { thread, awaited, owner, .. } in cycle.iter().map(|&at| &snapshots[at]) {
            let (thread, awaited, owner) = (name_of(t, *thread), describe_lock(t, *awaited), name_of(t, *owner));
            let _ = writeln!(text, "{thread}:\n  waiting to lock {awaited},\n  which is held by {owner}");
        }
    }
    if !cycles.is_empty() {
        let _ = writeln!(text, "\nFound {} deadlock{}.", cycles.len(), if cycles.len() == 1 { "" } else { "s" });
    }
    text + "\n"
}

fn describe_lock(t: &Thread, object: Handle) -> String {
    format!("<{:#018x}> (a {})", object.obj(t).address(), object.obj(t).class().source_java_name())
}

/// In quotes, and on one line.
pub fn name_of(t: &Thread, thread: Handle) -> String {
    format!("{:?}", THREAD_NAME.of(thread.obj(t)).map(|name| name.string_lossy()).unwrap_or_default())
}

pub fn visible_frames(state: &ThreadState) -> impl Iterator<Item = Activation> {
    state.activations().filter(|at| !at.method.is_hidden())
}

/// A line for each frame, with its original name if there is a mapping.
pub fn trace(frames: impl Iterator<Item = Activation>) -> String {
    let frames: Vec<Frame> = frames.take(MAX_DEPTH).map(frame).collect();
    let retraced = jdk().config.application.retrace(&frames);
    let lines = retraced.unwrap_or_else(|| frames.iter().map(|frame| format!("at {frame}")).collect());
    lines.iter().map(|line| format!("\t{line}\n")).collect()
}

pub fn frame(at: Activation) -> Frame {
    let method = at.method;
    let file = method.class.source().and_then(|source| source.details().ok()?.source_file);
    let (file, line) = stack_trace::position(at, file);
    Frame {
        class: method.class.java_name(),
        method: text::display(method.name).into_owned(),
        file: file.map(|file| text::display(file).into_owned()),
        line,
    }
}
