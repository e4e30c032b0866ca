//! `StackWalker`, which takes a thread's frames in batches while the walk's own frames pile up on top of them.

use std::cell::RefCell;
use std::vec::IntoIter;

use grimsey_runtime::known::member_target;
use grimsey_runtime::{Activation, Handle, Result, Thread, Value, errors};

use crate::bind::Unused;
use crate::lang::invoke::member_name_for;
use crate::lang::natives::stack_trace::fill_element;
use crate::release::common::traces::{CONSUME_FRAMES, FRAME_PC, WALKER};
use crate::release::release;

// The bits of a walk's mode.
const FILL_CLASSES_ONLY: i64 = 0x2;
const GET_CALLER_CLASS: i64 = 0x4;
const SHOW_HIDDEN_FRAMES: i64 = 0x20;
const FILL_LIVE_FRAMES: i64 = 0x100;

thread_local! {
    /// The frames that each open walk has yet to see, outermost walk first. A walk's anchor is its place, from 1.
    static WALKS: RefCell<Vec<IntoIter<Activation>>> = const { RefCell::new(Vec::new()) };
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
    walk(t, this, skipped, Batch { mode, size, start, frames }).map(Value::handle)
}

pub fn fetch(t: &mut Thread, _: Unused, mode: i64, anchor: i64, size: i32, start: i32, frames: Handle) -> Result<i32> {
    fill(t, anchor as usize, Batch { mode, size, start, frames })
}

pub fn fill_from_frame(t: &mut Thread, element: Handle, frame: Handle) -> Result<()> {
    let method = release().frame_member.of(frame.non_null(t)?.obj(t)).and_then(member_target);
    let method = method.ok_or_else(|| t.throw(errors::INTERNAL, "the stack frame has no method"))?;
    let pc = (!method.is_native()).then(|| FRAME_PC.get(t, frame));
    fill_element(t, element, Activation { method, pc })
}

fn walk(t: &mut Thread, walker: Handle, skipped: i32, batch: Batch) -> Result<Value> {
    if batch.mode & FILL_LIVE_FRAMES != 0 {
        return Err(t.throw(errors::UNSUPPORTED_OPERATION, "grimsey does not implement LiveStackFrame"));
    }
    let is_walking = |frame: &Activation| {
        frame.method.class.extends_boot_class(WALKER) || frame.method.class.name == b"java/lang/StackWalker"
    };
    let frames = t.activations().skip_while(is_walking).skip(skipped as usize);
    let frames: Vec<_> =
        frames.filter(|frame| batch.mode & SHOW_HIDDEN_FRAMES != 0 || !frame.method.is_hidden()).collect();
    if let Some(first) = frames.first()
        && batch.mode & GET_CALLER_CLASS != 0
        && first.method.markers().caller_sensitive
    {
        let message =
            format!("StackWalker::getCallerClass called from @CallerSensitive '{}' method", first.method.describe());
        return Err(t.throw(errors::UNSUPPORTED_OPERATION, message));
    }
    let anchor = WALKS.with_borrow_mut(|walks| {
        walks.push(frames.into_iter());
        walks.len()
    });
    let result = fill(t, anchor, batch).and_then(|end| {
        let (anchor, size, start) = ((anchor as i64).into(), batch.size.into(), batch.start.into());
        CONSUME_FRAMES.call(t, &[walker.into(), anchor, skipped.into(), size, start, end.into()])
    });
    WALKS.with_borrow_mut(Vec::pop);
    result
}

/// Returns the index after the last frame.
fn fill(t: &mut Thread, anchor: usize, Batch { mode, size, start, frames }: Batch) -> Result<i32> {
    let next = || WALKS.with_borrow_mut(|walks| walks.get_mut(anchor.wrapping_sub(1))?.next());
    let mut end = start;
    for Activation { method, pc } in std::iter::from_fn(next).take(size as usize) {
        if mode & FILL_CLASSES_ONLY != 0 {
            frames.obj(t).set_element(end as usize, method.class.handle().get(t));
        } else {
            let frame = t.handle(frames.obj(t).element(end as usize)).non_null(t)?;
            FRAME_PC.set(t, frame, pc.unwrap_or(0));
            member_name_for(t, release().frame_member.get(t, frame), method)?;
        }
        end += 1;
    }
    Ok(end)
}
