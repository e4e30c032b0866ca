//! Planning what a user names: a kept object, a field, or a call with its overload.

use std::rc::Rc;

use grimsey_apps::app;
use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_classpath::suggestion;
use grimsey_jdk::lang::reflect::boxing;
use grimsey_runtime::{Class, Field, Handle, Method};

use super::arguments::{Fit, Planner};
use super::error::Failure;
use super::lookup::{self, Name};
use super::plan::{Call, Plan};
use super::{ErrorKind, Expression, Value, results};

pub struct Found {
    name: Name,
    class: &'static Class,
    overloads: Vec<&'static Method>,
    /// Those that the name can mean.
    candidates: Vec<&'static Method>,
}

type Planned<T> = Result<T, Failure>;

/// What was not found may be in an element of the class path that could not be opened.
fn with_passed_over(failure: Failure) -> Failure {
    let Failure::Refused(error) = failure else { return failure };
    let notes = app().class_path().passed_over().iter().map(|entry| format!("\npassed over {}", entry.error));
    Failure::new(error.kind(), format!("{error}{}", notes.collect::<String>()))
}

impl Planner<'_> {
    pub fn expression(&mut self, wanted: &'static Class, expression: &Expression) -> Fit<Plan> {
        let planned = match expression {
            Expression::Ref(name) => return self.kept_as(wanted, name),
            Expression::Blank(None) if wanted.kind() == Some(Kind::Reference) => return blank(wanted),
            Expression::Blank(None) => return Err("only an object can be blank".to_owned()),
            Expression::Blank(Some(name)) => {
                let class = lookup::load(self.t, &name.replace('.', "/")).map_err(|_| results::take_trace(self.t))?;
                Ok((blank(class.ok_or_else(|| format!("the class path has no class {name}"))?)?, None))
            }
            Expression::Field { name, receiver } => self
                .field(name, receiver.as_ref())
                .map(|(field, holder)| (Plan::Field(field, holder.map(Box::new)), Some(field.descriptor))),
            Expression::Call { method, receiver, arguments } => {
                self.call(method, receiver.as_ref(), arguments).map(|call| {
                    let result =
                        Some(descriptor::result(call.method.descriptor)).filter(|_| !call.method.is_constructor());
                    (Plan::Call(call), result)
                })
            }
        };
        let (plan, declared) = planned.map_err(|failure| match failure {
            Failure::Refused(error) => error.to_string(),
            Failure::Thrown => results::take_trace(self.t),
        })?;
        // That much tells overloads apart. The rest is checked when the value is there.
        if let Some(declared) =
            declared.filter(|it| (it.len() == 1) != wanted.is_primitive() && wanted.name != b"java/lang/Object")
        {
            return Err(format!(
                "wanted {}, got {}",
                lookup::type_name(&wanted.descriptor()),
                lookup::type_name(declared)
            ));
        }
        Ok(Plan::Cast(wanted, Box::new(plan)))
    }

    fn kept(&self, name: &str) -> Fit<Handle> {
        let kept = &self.session.kept;
        let absent = || format!("nothing is kept as {name:?}{}", suggestion(name, kept.keys()));
        kept.get(name).map(|object| object.handle()).ok_or_else(absent)
    }

    fn kept_as(&mut self, wanted: &'static Class, name: &str) -> Fit<Plan> {
        let object = self.kept(name)?;
        let own = object.get(self.t).map(|object| object.class());
        let value = match wanted.kind().filter(|&kind| kind != Kind::Reference) {
            Some(kind) => boxing::unboxed(self.t, object).and_then(|(from, bits)| boxing::widen(from, bits, kind)),
            None => own.is_none_or(|own| own.is_subtype_of(wanted)).then(|| object.into()),
        };
        value.map(Plan::Ready).ok_or_else(|| {
            let own = own.map_or("null".to_owned(), |own| lookup::type_name(&own.descriptor()));
            format!("wanted {}, but {name:?} is {own}", lookup::type_name(&wanted.descriptor()))
        })
    }

    /// A member of a kept object needs no class in its name, and is looked for where that object's class is.
    fn name(&mut self, written: &str, receiver: Option<&Value>) -> Planned<Name> {
        let Some(Expression::Ref(kept)) = receiver.and_then(Value::expression) else { return Name::parse(written) };
        let object =
            self.kept(kept).map_err(|cause| Failure::new(ErrorKind::Argument, format!("the receiver: {cause}")))?;
        let class = object.get(self.t).map(|object| object.class());
        let class =
            class.ok_or_else(|| Failure::new(ErrorKind::Argument, format!("the receiver: {kept:?} is null")))?;
        Name::parse_in(written, class)
    }

    pub fn field(&mut self, written: &str, receiver: Option<&Value>) -> Planned<(&'static Field, Option<Plan>)> {
        let (class, field) = self.name(written, receiver)?.field(self.t).map_err(with_passed_over)?;
        let holder = match receiver {
            Some(_) if field.is_static() => Err("a static field takes none".to_owned()),
            None if field.is_static() => Ok(None),
            _ => self.instance(class, receiver).map(Some),
        };
        let refuse = |cause| Failure::new(ErrorKind::Argument, format!("{}: the receiver: {cause}", written.trim()));
        Ok((field, holder.map_err(refuse)?))
    }

    fn instance(&mut self, class: &'static Class, given: Option<&Value>) -> Fit<Plan> {
        match given {
            None => self.default_receiver(class),
            // By its name a hidden class could not be found again.
            Some(Value::Expression(expression)) => self.expression(class, expression),
            Some(value) => self.value(class.loader, &class.descriptor(), value),
        }
    }

    fn find(&mut self, written: &str, receiver: Option<&Value>) -> Planned<Rc<Found>> {
        let depends_on_receiver = matches!(receiver.and_then(Value::expression), Some(Expression::Ref(_)));
        if let Some(found) = self.session.found.get(written).filter(|_| !depends_on_receiver) {
            return Ok(found.clone());
        }
        let name = self.name(written, receiver)?;
        let (class, overloads) = name.overloads(self.t).map_err(with_passed_over)?;
        let found = Rc::new(Found { class, candidates: name.choose(&overloads), overloads, name });
        if !depends_on_receiver {
            self.session.found.insert(written.to_owned(), found.clone());
        }
        Ok(found)
    }

    pub fn call(&mut self, written: &str, receiver: Option<&Value>, arguments: &[Value]) -> Planned<Call> {
        let found = self.find(written, receiver)?;
        let (class, (method, arguments)) = (found.class, self.choose(&found, written, arguments)?);
        let plan = match receiver {
            Some(_) if method.is_static() || method.is_constructor() => {
                Err("a static method or a constructor takes none".to_owned())
            }
            None if method.is_static() => Ok(None),
            None if method.is_constructor() && class.loader.is_privileged() && !class.is_instantiable() => {
                Err("its class is abstract".to_owned())
            }
            None if method.is_constructor() => Ok(Some(Plan::Blank(class))),
            _ => self.instance(class, receiver).map(Some),
        };
        let refuse =
            |cause| Failure::new(ErrorKind::Argument, format!("{}: the receiver: {cause}", lookup::signature(method)));
        Ok(Call { method, receiver: plan.map_err(refuse)?.map(Box::new), arguments })
    }

    fn choose(&mut self, found: &Found, written: &str, arguments: &[Value]) -> Planned<(&'static Method, Vec<Plan>)> {
        let (mut fitting, mut misfits) = (Vec::new(), Vec::new());
        for &method in &found.candidates {
            match found.name.bind(method, arguments).and_then(|arguments| self.arguments(method, &arguments)) {
                Ok(plans) => fitting.push((method, plans)),
                Err(cause) => misfits.push(format!("{}: {cause}", lookup::signature(method))),
            }
        }
        let methods: Vec<_> = fitting.iter().map(|fit| fit.0).collect();
        if let Some(at) = self.as_java_would(&methods, arguments) {
            return Ok(fitting.swap_remove(at));
        }
        let (written, all) = (written.trim(), || lookup::listing(found.overloads.iter().copied()));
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
}

/// The VM counts on the fields of some of the JDK's classes.
fn blank(class: &'static Class) -> Fit<Plan> {
    if class.loader.is_privileged() || class.component().is_some() {
        return Err(format!(
            "{} cannot be blank, since it is not a class of the app",
            lookup::type_name(&class.descriptor())
        ));
    }
    Ok(Plan::Blank(class))
}
