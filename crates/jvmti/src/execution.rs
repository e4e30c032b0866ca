//! A debugger's events, and the points at which it asks for them.

use grimsey_runtime::debug::{self, Point};
use grimsey_runtime::events::MonitorEvent;
use grimsey_runtime::{Handle, Location, Thread, ThreadState, Value};

use crate::capabilities::Capability;
use crate::classes::{class_of, field_of};
use crate::environment::{Environment, listeners};
use crate::error::{Error, Status};
use crate::events::{Event, post};
use crate::ffi::in_live_vm;
use crate::methods::{self, Place};

/// The events that only an interpreted thread has.
pub const TRACING: [Event; 3] = [Event::SingleStep, Event::MethodEntry, Event::MethodExit];

pub fn is_traced(thread: &ThreadState) -> bool {
    TRACING.iter().any(|&event| !listeners(event, Some(thread)).is_empty())
}

pub fn update_tracing(t: &mut Thread) {
    if debug::is_on() {
        debug::set_traced(t, is_traced);
    }
}

fn arguments(at: Option<Location>) -> [Value; 2] {
    let Place { method, pc } = at.map(Place::from).unwrap_or_default();
    [Value::Prim(method as u64), pc.into()]
}

pub fn post_executed(t: &mut Thread, at: Location, event: debug::Event) {
    let [method, pc] = arguments(Some(at));
    match event {
        debug::Event::Step => post(t, Event::SingleStep, &[method, pc]),
        debug::Event::Breakpoint => post(t, Event::Breakpoint, &[method, pc]),
        debug::Event::Entry => post(t, Event::MethodEntry, &[method]),
        debug::Event::Exit(result) => {
            post(t, Event::MethodExit, &[method, result.is_none().into(), result.unwrap_or(Value::Prim(0))])
        }
        debug::Event::End { is_abrupt } => post(t, Event::FramePop, &[method, is_abrupt.into()]),
        // Finding the handler walks the stack.
        debug::Event::Throw(_) if listeners(Event::Exception, Some(t.state())).is_empty() => {}
        debug::Event::Throw(exception) => {
            let [catcher, handler] = arguments(debug::catcher(t, exception));
            post(t, Event::Exception, &[method, pc, exception.into(), catcher, handler]);
        }
        debug::Event::Catch(exception) => post(t, Event::ExceptionCatch, &[method, pc, exception.into()]),
        debug::Event::Access(field, object, written) => {
            let (class, id) = (field.class.handle().into(), Value::Prim(std::ptr::from_ref(field) as u64));
            let letter = Value::Prim(if field.descriptor[0] == b'[' { b'L' } else { field.descriptor[0] }.into());
            match written {
                None => post(t, Event::FieldAccess, &[method, pc, class, object.into(), id]),
                Some(value) => {
                    post(t, Event::FieldModification, &[method, pc, class, object.into(), id, letter, value])
                }
            }
        }
    }
}

pub fn post_monitor(t: &mut Thread, object: Handle, event: MonitorEvent) {
    let (event, detail) = match event {
        MonitorEvent::Blocking => (Event::MonitorContendedEnter, 0),
        MonitorEvent::Entered => (Event::MonitorContendedEntered, 0),
        MonitorEvent::Waiting(timeout) => (Event::MonitorWait, timeout.unwrap_or_default().as_millis() as u64),
        MonitorEvent::Waited { has_timed_out } => (Event::MonitorWaited, has_timed_out.into()),
    };
    post(t, event, &[object.into(), Value::Prim(detail)]);
}

fn set(t: &mut Thread, point: Point, is_set: bool) -> Status {
    match debug::set_point(t, point, is_set) {
        true => Ok(()),
        false => Err(if is_set { Error::DUPLICATE } else { Error::NOT_FOUND }),
    }
}

pub extern "C" fn set_breakpoint<const IS_SET: bool>(env: &Environment, id: usize, pc: i64) -> Status {
    env.require(Capability::Breakpoints)?;
    in_live_vm(env, |t| {
        let method = methods::find(id)?;
        let length = method.class.source().and_then(|source| source.code_length(method.index as usize));
        let pc = u32::try_from(pc).ok().filter(|&pc| Some(pc) < length).ok_or(Error::INVALID_LOCATION)?;
        t.scope(|t| {
            t.handle(method.holder.object(t));
            set(t, Point::Break(method, pc), IS_SET)
        })
    })
}

pub extern "C" fn set_watch<const IS_WRITE: bool, const IS_SET: bool>(
    env: &Environment,
    class: Handle,
    id: usize,
) -> Status {
    env.require(if IS_WRITE { Capability::WriteEvents } else { Capability::ReadEvents })?;
    in_live_vm(env, |t| {
        let field = field_of(class_of(t, class)?, id)?;
        set(t, Point::Watch { field, is_write: IS_WRITE }, IS_SET)
    })
}
