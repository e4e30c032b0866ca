//! One call, on the VM's thread: choosing the overload, running it, and reading its result.

use std::collections::HashMap;

use grimsey_apps::app;
use grimsey_bytecode::descriptor::Kind;
use grimsey_jdk::lang::reflect::boxing;
use grimsey_runtime::{Class, Handle, KnownMethod, Method, Result, Thread, Value as Java, layout};

use super::arguments::{Plan, Planner};
use super::caller::SyntheticCaller;
use super::error::Failure;
use super::lookup::{self, Name};
use super::{Error, ErrorKind, Value};

/// An array that is nested deeper, or in itself, is given as an object.
const MAX_DEPTH: usize = 32;
/// Code that looks at its caller expects to have one.
const DEFAULT_CALLER: &str = "grimsey.Host.call";

static TO_STRING: KnownMethod = KnownMethod::new("java/lang/Object", "toString", "()Ljava/lang/String;");
static NEW_BUFFER: KnownMethod = KnownMethod::new("java/io/StringWriter", "<init>", "()V");
static NEW_PRINTER: KnownMethod = KnownMethod::new("java/io/PrintWriter", "<init>", "(Ljava/io/Writer;)V");
static PRINT_TRACE: KnownMethod =
    KnownMethod::new("java/lang/Throwable", "printStackTrace", "(Ljava/io/PrintWriter;)V");

pub struct Request {
    pub name: String,
    pub arguments: Vec<Value>,
    pub receiver: Option<Value>,
    pub caller: Option<String>,
}

#[derive(Default)]
pub struct Invoker {
    stand_ins: HashMap<String, SyntheticCaller>,
    /// By the name as it was written, since a batch repeats it.
    found: HashMap<String, Found>,
}

struct Found {
    name: Name,
    class: &'static Class,
    overloads: Vec<&'static Method>,
    /// Those that the name can mean.
    candidates: Vec<&'static Method>,
}

impl Invoker {
    pub fn answer(&mut self, t: &mut Thread, request: &Request) -> std::result::Result<Value, Error> {
        t.scope(|t| match self.call(t, request) {
            Ok(value) => Ok(value),
            Err(Failure::Refused(error)) => Err(error),
            Err(Failure::Thrown) => Err(Error::new(ErrorKind::Thrown, take_trace(t))),
        })
    }

    fn call(&mut self, t: &mut Thread, request: &Request) -> std::result::Result<Value, Failure> {
        if !self.found.contains_key(&request.name) {
            let name = Name::parse(&request.name)?;
            let (class, overloads) = name.overloads(t).map_err(with_passed_over)?;
            self.found
                .insert(request.name.clone(), Found { class, candidates: name.choose(&overloads), overloads, name });
        }
        let found = &self.found[&request.name];
        let (class, (method, plans)) = (found.class, choose(t, found, request)?);
        let synthetic = self.synthetic(t, request.caller.as_deref().unwrap_or(DEFAULT_CALLER))?;
        let receiver = receiver(t, class, method, request.receiver.as_ref())?;
        let arguments = [receiver.into_iter().collect(), Plan::build_all(t, &plans)?].concat();
        let result = synthetic.invoke(t, method, arguments)?;
        Ok(match receiver {
            Some(object) if method.is_constructor() => read(t, object.handle(), &mut Vec::new())?,
            _ if method.result_kind().is_none() => Value::Void,
            _ => read(t, result, &mut Vec::new())?,
        })
    }

    fn synthetic(&mut self, t: &mut Thread, caller: &str) -> std::result::Result<SyntheticCaller, Failure> {
        if let Some(known) = self.stand_ins.get(caller) {
            return Ok(*known);
        }
        let Name { mut class, mut method, .. } = Name::parse(caller)?;
        if let Some(mapping) = app().mapping() {
            method = mapping.shipped_method_name(&class, &method).unwrap_or(method);
            class = mapping.shipped_class(&class);
        }
        let synthetic = SyntheticCaller::new(t, &class, &method)?;
        Ok(*self.stand_ins.entry(caller.to_owned()).or_insert(synthetic))
    }
}

/// What was not found may be in an element of the class path that could not be opened.
fn with_passed_over(failure: Failure) -> Failure {
    let Failure::Refused(error) = failure else { return failure };
    let notes = app().class_path().passed_over().iter().map(|entry| format!("\npassed over {}", entry.error));
    Failure::new(error.kind(), format!("{error}{}", notes.collect::<String>()))
}

fn choose(
    t: &mut Thread,
    found: &Found,
    request: &Request,
) -> std::result::Result<(&'static Method, Vec<Plan>), Failure> {
    let (mut fitting, mut misfits) = (Vec::new(), Vec::new());
    for &method in &found.candidates {
        let bound = found.name.bind(method, &request.arguments);
        match bound.and_then(|arguments| Planner::new(t).arguments(method, &arguments)) {
            Ok(plans) => fitting.push((method, plans)),
            Err(cause) => misfits.push(format!("{}: {cause}", lookup::signature(method))),
        }
    }
    let (written, all) = (request.name.trim(), || lookup::listing(found.overloads.iter().copied()));
    let (kind, message) = match (fitting.len(), &misfits[..]) {
        (1, _) => return Ok(fitting.remove(0)),
        (0, []) => (ErrorKind::Lookup, format!("there is no {written}; the overloads are:{}", all())),
        (0, [only]) => (ErrorKind::Argument, format!("{only}\nthe overloads are:{}", all())),
        (0, _) => (
            ErrorKind::Argument,
            format!("no overload of {written} takes these arguments:\n  {}", misfits.join("\n  ")),
        ),
        _ => (
            ErrorKind::Lookup,
            format!("{written} is ambiguous; name one of:{}", lookup::listing(fitting.iter().map(|fit| fit.0))),
        ),
    };
    Err(Failure::new(kind, message))
}

fn receiver(
    t: &mut Thread,
    class: &'static Class,
    method: &Method,
    given: Option<&Value>,
) -> std::result::Result<Option<Java>, Failure> {
    let plan = match given {
        Some(_) if method.is_static() || method.is_constructor() => {
            Err("a static method or a constructor takes none".to_owned())
        }
        None if method.is_static() => return Ok(None),
        None if method.is_constructor() && class.is_instantiable() => {
            class.initialize(t)?;
            return Ok(Some(t.new_object(class)?.into()));
        }
        None if method.is_constructor() => Err("its class is abstract".to_owned()),
        None => Planner::new(t).default_receiver(class),
        Some(value) => Planner::new(t).value(class.loader, &class.descriptor(), value),
    };
    let refuse =
        |cause| Failure::new(ErrorKind::Argument, format!("{}: the receiver: {cause}", lookup::signature(method)));
    Ok(Some(plan.map_err(refuse)?.build(t)?))
}

/// `around` has the arrays that `object` is inside.
fn read(t: &mut Thread, object: Handle, around: &mut Vec<Handle>) -> Result<Value> {
    let Some(obj) = object.get(t) else { return Ok(Value::Null) };
    if let Some((kind, bits)) = boxing::unboxed(t, object) {
        return Ok(primitive(kind, bits));
    }
    let (class, is_too_deep) =
        (obj.class(), around.len() == MAX_DEPTH || around.iter().any(|outer| outer.obj(t) == obj));
    Ok(match class.component().map(|_| class.element_kind()) {
        None if class.name == b"java/lang/String" => Value::from_units(obj.string_units().collect()),
        Some(Kind::Byte) => Value::Bytes(obj.elements().to_vec()),
        Some(Kind::Char) => Value::from_units(obj.elements().to_vec()),
        Some(Kind::Reference) if !is_too_deep => {
            around.push(object);
            let elements =
                (0..obj.length()).map(|index| t.scope(|t| read(t, t.handle(object.obj(t).element(index)), around)));
            let elements = elements.collect::<Result<_>>()?;
            around.pop();
            Value::Array(elements)
        }
        None | Some(Kind::Reference) => {
            Value::Object { class: lookup::type_name(&class.descriptor()), text: to_string(t, object)? }
        }
        Some(kind) => {
            let element = |index| primitive(kind, obj.get_bits(kind, layout::ARRAY_DATA + index * kind.size()));
            Value::Array((0..obj.length()).map(element).collect())
        }
    })
}

fn primitive(kind: Kind, bits: u64) -> Value {
    match kind {
        Kind::Boolean => Value::Bool(bits as u8 != 0),
        Kind::Char => Value::from_units(vec![bits as u16]),
        Kind::Long => Value::Int(bits as i64),
        Kind::Double => Value::Float(f64::from_bits(bits)),
        // By way of its shortest digits, so that 0.1f does not print as 0.10000000149011612.
        Kind::Float => Value::Float(f32::from_bits(bits as u32).to_string().parse().unwrap_or(f64::NAN)),
        _ => Value::Int((bits as i32).into()),
    }
}

fn to_string(t: &mut Thread, object: Handle) -> Result<String> {
    let text = TO_STRING.call(t, &[object.into()])?.handle();
    Ok(text.get(t).map_or("null".to_owned(), |text| text.string_lossy()))
}

fn take_trace(t: &mut Thread) -> String {
    let exception = t.take_exception();
    let print = |t: &mut Thread| {
        let buffer = NEW_BUFFER.construct(t, &[])?;
        let printer = NEW_PRINTER.construct(t, &[buffer.into()])?;
        PRINT_TRACE.call(t, &[exception.into(), printer.into()])?;
        to_string(t, buffer)
    };
    print(t).unwrap_or_else(|_| {
        let (first, second) = (exception.obj(t).class().java_name(), t.take_exception().obj(t).class().java_name());
        format!("{first} (printing it threw {second})")
    })
}
