//! One request, on the VM's thread: planning it, running it, and reading its result.

use std::collections::HashMap;
use std::rc::Rc;

use grimsey_apps::{app, store};

use grimsey_runtime::{Global, Handle, Loader, Result, Thread, Value as Java, vm};

use super::arguments::Planner;
use super::caller::SyntheticCaller;
use super::error::Failure;
use super::expressions::Found;
use super::lookup::Name;
use super::plan::{self, Builder};
use super::results::{take_trace, value_of};
use super::{Error, ErrorKind, Value};

/// Code that looks at its caller expects to have one.
const DEFAULT_CALLER: &str = "grimsey.Host.call";
/// Beside arrays, the arguments that are shown if a call changes them. Their `toString` gives their content.
const CONTAINERS: [&[u8]; 7] = [
    b"java/lang/StringBuilder",
    b"java/lang/StringBuffer",
    b"java/util/AbstractCollection",
    b"java/util/AbstractMap",
    b"android/os/Bundle",
    b"org/json/JSONObject",
    b"org/json/JSONArray",
];

#[derive(Clone, Default)]
pub struct Request {
    pub name: String,
    /// If so, an argument is its new value.
    pub is_field: bool,
    pub arguments: Vec<Value>,
    pub receiver: Option<Value>,
    pub caller: Option<String>,
    pub keep: Option<String>,
    pub starts_app: bool,
    pub is_typed: bool,
}

/// For the `grimsey` command only: not part of the API.
#[doc(hidden)]
#[derive(Default)]
pub struct Remarks {
    /// The arguments that the call has changed, counted from 1, as they are now.
    pub changed: Vec<(usize, Value)>,
    pub note: Option<String>,
}

/// What lasts from one request to the next.
#[derive(Default)]
pub struct Session {
    callers: HashMap<String, SyntheticCaller>,
    /// By the name as it was written, since a batch repeats it.
    pub(super) found: HashMap<String, Rc<Found>>,
    pub(super) kept: HashMap<String, Global>,
}

impl Session {
    pub fn answer(&mut self, t: &mut Thread, request: &Request) -> (std::result::Result<Value, Error>, Remarks) {
        let mut remarks = Remarks::default();
        let outcome = t.scope(|t| {
            let mut builder = Builder::default();
            let outcome = self.serve(t, request, &mut builder, &mut remarks);
            remarks.note = builder.note;
            outcome.map_err(|failure| match failure {
                Failure::Refused(error) => error,
                Failure::Thrown => Error::new(ErrorKind::Thrown, take_trace(t)),
            })
        });
        // A later line must not get what an earlier one kept under the name.
        if let (Err(_), Some(name)) = (&outcome, &request.keep) {
            self.release(name);
        }
        (outcome, remarks)
    }

    fn serve(
        &mut self,
        t: &mut Thread,
        request: &Request,
        builder: &mut Builder,
        remarks: &mut Remarks,
    ) -> std::result::Result<Value, Failure> {
        if request.starts_app {
            builder.build(t, &plan::Plan::App)?;
        }
        builder.caller = Some(self.caller(t, request.caller.as_deref().unwrap_or(DEFAULT_CALLER))?);
        let result = match request.is_field {
            true => Some(self.access(t, request, builder)?),
            false => self.call(t, request, builder, remarks)?,
        };
        if let Some(name) = &request.keep {
            self.keep(t, name, result.unwrap_or(Handle::NULL));
        }
        Ok(result.map_or(Ok(Value::Void), |result| value_of(t, result))?)
    }

    /// `None` if the method returns nothing.
    fn call(
        &mut self,
        t: &mut Thread,
        request: &Request,
        builder: &mut Builder,
        remarks: &mut Remarks,
    ) -> std::result::Result<Option<Handle>, Failure> {
        let mut planner = Planner::new(t, self);
        planner.is_typed = request.is_typed;
        let call = planner.call(&request.name, request.receiver.as_ref(), &request.arguments)?;
        builder.note = planner.note;
        let arguments = builder.arguments(t, &call)?;
        let explicit = arguments[usize::from(call.receiver.is_some())..].to_vec();
        let before: Vec<_> = explicit.iter().map(|&argument| content(t, argument)).collect();
        let result = builder.run(t, &call, arguments)?;
        for ((argument, before), number) in explicit.into_iter().zip(before).zip(1..) {
            // As JSON, in which NaN equals itself.
            let now = before.and_then(|before| {
                content(t, argument).filter(|now| *now != before && now.to_json() != before.to_json())
            });
            remarks.changed.extend(now.map(|now| (number, now)));
        }
        Ok((call.method.is_constructor() || call.method.result_kind().is_some()).then_some(result))
    }

    /// Gives the field's value, after any write.
    fn access(
        &mut self,
        t: &mut Thread,
        request: &Request,
        builder: &mut Builder,
    ) -> std::result::Result<Handle, Failure> {
        let mut planner = Planner::new(t, self);
        let (field, receiver) = planner.field(&request.name, request.receiver.as_ref())?;
        let value = match &request.arguments[..] {
            [] => Ok(None),
            [_] if field.class.loader.is_privileged() && field.flags & grimsey_bytecode::access::FINAL != 0 => {
                Err("a final field of the JDK cannot be set".to_owned())
            }
            [value] => planner.value(field.class.loader, field.descriptor, value).map(Some),
            _ => Err("a field takes one value".to_owned()),
        };
        let value =
            value.map_err(|cause| Failure::new(ErrorKind::Argument, format!("{}: {cause}", request.name.trim())))?;
        builder.note = planner.note;
        let holder = builder.holder(t, field, receiver.as_ref())?;
        if let Some(value) = value {
            let value = builder.build(t, &value)?;
            store(t, field, holder, value);
        }
        Ok(plan::read_field(t, field, holder)?)
    }

    fn keep(&mut self, t: &Thread, name: &str, object: Handle) {
        self.release(name);
        let Some(obj) = object.get(t) else {
            self.kept.insert(name.to_owned(), Global::NULL);
            return;
        };
        // Its classes can then be named.
        let loader = match obj.class() {
            class if class.name == b"java/lang/Class" => obj.as_class().loader,
            class if class.extends_boot_class("java/lang/ClassLoader") => Loader::of(t, object),
            class => class.loader,
        };
        app().keep_loader(t, loader);
        self.kept.insert(name.to_owned(), vm().collector.globals.add(t, object));
    }

    fn release(&mut self, name: &str) {
        if let Some(old) = self.kept.remove(name).filter(|old| !old.handle().is_null()) {
            vm().collector.globals.remove(old);
        }
    }

    fn caller(&mut self, t: &mut Thread, caller: &str) -> std::result::Result<SyntheticCaller, Failure> {
        if let Some(known) = self.callers.get(caller) {
            return Ok(*known);
        }
        let Name { mut class, mut method, .. } = Name::parse(caller)?;
        if let Some(mapping) = app().mapping() {
            method = mapping.shipped_method_name(&class, &method).unwrap_or(method);
            class = mapping.shipped_class(&class);
        }
        let synthetic = SyntheticCaller::new(t, &class, &method)?;
        Ok(*self.callers.entry(caller.to_owned()).or_insert(synthetic))
    }
}

/// What an array or a container holds; `None` for any other argument.
fn content(t: &mut Thread, argument: Java) -> Option<Value> {
    let Java::Ref(object) = argument else { return None };
    let class = object.get(t)?.class();
    // A class of the program's could run anything for its `toString`.
    let is_plain =
        |class: &'static grimsey_runtime::Class| class.loader.is_privileged() || CONTAINERS.contains(&class.name);
    if !is_plain(class.innermost())
        || class.component().is_none() && !class.ancestry().any(|it| CONTAINERS.contains(&it.name))
    {
        return None;
    }
    let value = value_of(t, object);
    t.take_exception();
    value.ok()
}

/// Makes a value of a type. The outer error says why it does not fit.
pub fn make(
    t: &mut Thread,
    loader: &'static Loader,
    wanted: &[u8],
    value: &Value,
) -> std::result::Result<Result<Java>, String> {
    let plan = Planner::new(t, &mut Session::default()).value(loader, wanted, value)?;
    Ok(Builder::default().build(t, &plan))
}
