//! `StackWalker`, which takes a thread's frames in batches while the walk's own frames pile up on top of them.

use std::cell::RefCell;
use std::vec::IntoIter;

use grimsey_runtime::known::{OBJECT, member_target, resolved_target};
use grimsey_runtime::{Activation, CallStack, Handle, Method, Result, Thread, Value, errors};

use crate::bind::Unused;
use crate::lang::invoke::member_name::{flags_of, member_name_for, new_resolved_name};
use crate::lang::natives::stack_trace::fill_element;
use crate::lang::virtual_threads::depth_of_scope;
use crate::release::common::traces::{CONSUME_FRAMES, FRAME_MONITORS, FRAME_PC, START_WALK, WALKER};
use crate::release::jdk21::virtual_threads::{CONTINUATION, ENTER};
use crate::release::jdk25::{FRAME_FLAGS, FRAME_NAME, FRAME_SUBJECT, FRAME_TYPE};
use crate::release::{StackWalks, release};

// The bits of a walk's mode.
const FILL_CLASSES_ONLY: i64 = 0x2;
const GET_CALLER_CLASS: i64 = 0x4;
const SHOW_HIDDEN_FRAMES: i64 = 0x20;
const FILL_LIVE_FRAMES: i64 = 0x100;

/// Among a frame's flags.
const IS_HIDDEN: u32 = 1 << 22;

/// Most walks want only their first few frames, such as a logger's caller.
const FIRST_FRAMES: usize = 12;

thread_local! {
    /// The open walks, outermost first. A walk's anchor is its place, from 1.
    static WALKS: RefCell<Vec<Walk>> = const { RefCell::new(Vec::new()) };
}

struct Walk {
    /// Those that have been found, and not yet seen.
    frames: IntoIter<Frame>,
    /// If the thread's own stack may have more, how many have been found there.
    found: Option<usize>,
}

impl Walk {
    fn whole(frames: Vec<Frame>) -> Walk {
        Walk { frames: frames.into_iter(), found: None }
    }

    /// Goes on through the thread's own stack, beneath so many younger walks.
    fn own(t: &Thread, younger_walks: usize, found: usize) -> Walk {
        let (mut activations, mut starts) = (t.activations(), 0);
        while starts <= younger_walks
            && let Some(at) = activations.next()
        {
            starts += usize::from(at.method.name == START_WALK.as_bytes() && is_walking(&at));
        }
        let (wanted, rest) = (FIRST_FRAMES + 3 * found, activations.skip_while(is_walking).skip(found));
        let mut frames = Vec::with_capacity(FIRST_FRAMES);
        frames.extend(rest.take(wanted).map(|at| Frame { at, monitors: Vec::new() }));
        Walk { found: (frames.len() == wanted).then_some(found + wanted), frames: frames.into_iter() }
    }

    /// Of the thread's own stack, or of so many of its innermost continuations.
    fn start(t: &Thread, mode: i64, continuations: Option<usize>) -> Walk {
        if mode & FILL_LIVE_FRAMES == 0 && continuations.is_none() {
            return Walk::own(t, 0, 0);
        }
        let frames = frames_of(t, t.call_stack(), mode).into_iter().skip_while(|frame| is_walking(&frame.at));
        Walk::whole(within(frames.collect(), continuations))
    }
}

fn is_walking(at: &Activation) -> bool {
    at.method.class.name == b"java/lang/StackWalker" || at.method.class.extends_boot_class(WALKER)
}

fn next_frame(t: &Thread, anchor: usize) -> Option<Frame> {
    WALKS.with_borrow_mut(|walks| {
        let younger_walks = walks.len().checked_sub(anchor)?;
        let walk = walks.get_mut(anchor.wrapping_sub(1))?;
        if let (0, Some(found)) = (walk.frames.len(), walk.found) {
            *walk = Walk::own(t, younger_walks, found);
        }
        walk.frames.next()
    })
}

struct Frame {
    at: Activation,
    /// The objects that it has locked, in a walk of live frames. The handles are the walk's.
    monitors: Vec<Handle>,
}

/// The part of an array that takes the next frames.
#[derive(Clone, Copy)]
struct Batch {
    mode: i64,
    size: i32,
    start: i32,
    frames: Handle,
}

pub fn start(
    t: &mut Thread,
    this: Handle,
    mode: i64,
    skipped: i32,
    size: i32,
    start: i32,
    frames: Handle,
) -> Result<Handle> {
    walk(t, this, Walk::start(t, mode, None), skipped, Batch { mode, size, start, frames }).map(Value::handle)
}

#[expect(clippy::too_many_arguments, reason = "the JDK declares them")]
pub fn start_in_scope<Mode: Into<i64>>(
    t: &mut Thread,
    this: Handle,
    mode: Mode,
    skipped: i32,
    scope: Handle,
    continuation: Handle,
    size: i32,
    start: i32,
    frames: Handle,
) -> Result<Handle> {
    let mode = mode.into();
    let found = match continuation.get(t) {
        Some(continuation) => Walk::whole(frames_of(t, continuation.frozen_stack(), mode)),
        None => Walk::start(t, mode, depth_of_scope(t, scope)),
    };
    walk(t, this, found, skipped, Batch { mode, size, start, frames }).map(Value::handle)
}

/// The walk has reached the bottom of a continuation that is not running, and this one has run that.
pub fn go_on_in(t: &mut Thread, _: Unused, anchor: i64, _frames: Unused, continuation: Handle) -> Result<()> {
    let continuation = continuation.non_null(t)?;
    let activations = frames_of(t, continuation.obj(t).frozen_stack(), 0);
    WALKS.with_borrow_mut(|walks| {
        if let Some(walk) = walks.get_mut((anchor as usize).wrapping_sub(1)) {
            *walk = Walk::whole(activations);
        }
    });
    Ok(())
}

fn frames_of(t: &Thread, stack: CallStack, mode: i64) -> Vec<Frame> {
    let mut frames: Vec<Frame> = stack.activations().map(|at| Frame { at, monitors: Vec::new() }).collect();
    if mode & FILL_LIVE_FRAMES != 0 {
        for (depth, object) in stack.locked_objects(t, Handle::NULL) {
            frames[depth].monitors.push(object);
        }
    }
    frames
}

/// The frames of so many of the innermost continuations.
fn within(mut frames: Vec<Frame>, continuations: Option<usize>) -> Vec<Frame> {
    let is_start = |at: &usize| {
        let method = frames[*at].at.method;
        method.name == ENTER.as_bytes() && method.class.extends_boot_class(CONTINUATION)
    };
    if let Some(last) = continuations.and_then(|count| (0..frames.len()).filter(is_start).nth(count - 1)) {
        frames.truncate(last + 1);
    }
    frames
}

#[expect(clippy::too_many_arguments, reason = "the JDK declares them")]
pub fn fetch_and_count(
    t: &mut Thread,
    _: Unused,
    mode: i32,
    anchor: i64,
    _last_count: i32,
    size: i32,
    start: i32,
    frames: Handle,
) -> Result<i32> {
    Ok(fill(t, anchor as usize, Batch { mode: mode.into(), size, start, frames })? - start)
}

pub fn fetch(t: &mut Thread, _: Unused, mode: i64, anchor: i64, size: i32, start: i32, frames: Handle) -> Result<i32> {
    fill(t, anchor as usize, Batch { mode, size, start, frames })
}

pub fn fill_from_frame(t: &mut Thread, element: Handle, frame: Handle) -> Result<()> {
    let method = method_of(t, frame)?;
    let pc = (!method.is_native()).then(|| FRAME_PC.get(t, frame));
    fill_element(t, element, Activation { method, pc })
}

/// Fills in the method's name, and its type as a descriptor.
pub fn expand(t: &mut Thread, frame: Handle) -> Result<()> {
    let method = method_of(t, frame)?;
    for (field, text) in [(&FRAME_NAME, method.name), (&FRAME_TYPE, method.descriptor)] {
        if field.get(t, frame).is_null() {
            let text = t.intern_mutf8(text)?;
            field.set(t, frame, text);
        }
    }
    Ok(())
}

/// What takes the place of `LiveStackFrame.getLocals` and `getStack`.
pub fn refuse_slots(t: &mut Thread, _: Unused) -> Result<Handle> {
    Err(t.throw(errors::UNSUPPORTED_OPERATION, "grimsey does not implement the locals and operands of LiveStackFrame"))
}

fn method_of(t: &mut Thread, frame: Handle) -> Result<&'static Method> {
    let frame = frame.non_null(t)?.obj(t);
    let method = match release().stack_walks {
        StackWalks::ByMemberName(member) => member.of(frame).and_then(member_target),
        StackWalks::ByResolvedMethod => FRAME_SUBJECT.of(frame).and_then(resolved_target),
    };
    method.ok_or_else(|| t.throw(errors::INTERNAL, "the stack frame has no method"))
}

fn walk(t: &mut Thread, walker: Handle, found: Walk, skipped: i32, batch: Batch) -> Result<Value> {
    if let Some(first) =
        found.frames.as_slice().iter().skip(skipped as usize).map(|frame| frame.at).find(|at| is_shown(at, batch.mode))
        && batch.mode & GET_CALLER_CLASS != 0
        && first.method.markers().caller_sensitive
    {
        let message =
            format!("StackWalker::getCallerClass called from @CallerSensitive '{}' method", first.method.describe());
        return Err(t.throw(errors::UNSUPPORTED_OPERATION, message));
    }
    let anchor = WALKS.with_borrow_mut(|walks| {
        walks.push(found);
        walks.len()
    });
    for _ in 0..skipped {
        next_frame(t, anchor);
    }
    let result = fill(t, anchor, batch).and_then(|end| {
        let size = match release().stack_walks {
            StackWalks::ByMemberName(_) => batch.size,
            StackWalks::ByResolvedMethod => end - batch.start,
        };
        let (anchor, size, start) = ((anchor as i64).into(), size.into(), batch.start.into());
        CONSUME_FRAMES.call(t, &[walker.into(), anchor, skipped.into(), size, start, end.into()])
    });
    WALKS.with_borrow_mut(Vec::pop);
    result
}

fn is_shown(frame: &Activation, mode: i64) -> bool {
    mode & SHOW_HIDDEN_FRAMES != 0 || !frame.method.is_hidden()
}

/// Returns the index after the last frame.
fn fill(t: &mut Thread, anchor: usize, Batch { mode, size, start, frames }: Batch) -> Result<i32> {
    let room = match release().stack_walks {
        StackWalks::ByMemberName(_) => size,
        StackWalks::ByResolvedMethod => size - start,
    };
    let mut end = start;
    while end - start < room
        && let Some(Frame { at, monitors }) =
            std::iter::from_fn(|| next_frame(t, anchor)).find(|it| is_shown(&it.at, mode))
    {
        t.scope(|t| {
            fill_frame(t, frames, end as usize, at, mode & FILL_CLASSES_ONLY != 0)?;
            if mode & FILL_LIVE_FRAMES != 0 {
                let class = OBJECT.get(t)?;
                let monitors = t.new_array_from(class, monitors, |_, object| Ok(object))?;
                FRAME_MONITORS.set(t, t.handle(frames.obj(t).element(end as usize)), monitors);
            }
            Ok(())
        })?;
        end += 1;
    }
    Ok(end)
}

fn fill_frame(t: &mut Thread, frames: Handle, index: usize, at: Activation, is_class_only: bool) -> Result<()> {
    let (method, walks) = (at.method, &release().stack_walks);
    if is_class_only && matches!(walks, StackWalks::ByMemberName(_)) {
        frames.obj(t).set_element(index, method.class.handle().get(t));
        return Ok(());
    }
    let frame = t.handle(frames.obj(t).element(index)).non_null(t)?;
    if !is_class_only {
        FRAME_PC.set(t, frame, at.pc.unwrap_or(0));
    }
    if let StackWalks::ByMemberName(member) = walks {
        return member_name_for(t, member.get(t, frame), method);
    }
    let subject = if is_class_only { method.class.handle() } else { new_resolved_name(t, method)? };
    FRAME_SUBJECT.set(t, frame, subject);
    let flags = flags_of(method) | if method.is_hidden() { IS_HIDDEN } else { 0 };
    FRAME_FLAGS.set(t, frame, FRAME_FLAGS.get(t, frame) | flags);
    Ok(())
}
