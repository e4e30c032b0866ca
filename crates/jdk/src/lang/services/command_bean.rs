//! `DiagnosticCommandMBean`, through which programs and JMX clients run the commands of `jcmd`.

use grimsey_runtime::known::{OBJECT, STRING};
use grimsey_runtime::{Handle, KnownMethod, Result, Thread, Thrown, Value, errors};

use super::command_line::{Form, Parameter};
use super::commands::{self, Access, Command, Failure};
use crate::bind::Unused;
use crate::release::common::management::{COMMAND_INFO, NEW_PARAMETER_INFO};
use crate::release::jdk17::management::NEW_GUARDED_COMMAND_INFO;
use crate::release::jdk25::management::NEW_COMMAND_INFO;
use crate::release::release;

static AS_LIST: KnownMethod = KnownMethod::new("java/util/Arrays", "asList", "([Ljava/lang/Object;)Ljava/util/List;");

fn is_offered(command: &Command) -> bool {
    command.access != Access::NoBean
}

fn throw(t: &mut Thread, failure: Failure) -> Thrown {
    match failure {
        Failure::Refused(reason) => t.throw(errors::ILLEGAL_ARGUMENT, reason),
        Failure::Failed(reason) => t.throw(errors::ILLEGAL_STATE, reason),
        Failure::Thrown(thrown) => thrown,
    }
}

pub fn names(t: &mut Thread, _: Unused) -> Result<Handle> {
    let (string, offered) = (STRING.get(t)?, commands::all().filter(|command| is_offered(command)));
    t.new_array_from(string, offered.collect::<Vec<_>>(), |t, command| t.new_string(command.name))
}

pub fn execute(t: &mut Thread, _: Unused, line: Handle) -> Result<Handle> {
    let line = line.non_null(t)?.obj(t).string_lossy();
    let output = commands::run(t, &line, is_offered).map_err(|failure| throw(t, failure))?;
    t.new_string(&output)
}

pub fn describe(t: &mut Thread, _: Unused, names: Handle) -> Result<Handle> {
    let (class, count) = (COMMAND_INFO.get(t)?, names.non_null(t)?.obj(t).length());
    t.new_array_from(class, 0..count, |t, index| {
        let name = names.obj(t).element(index).map(|name| name.string_lossy()).unwrap_or_default();
        let command = commands::find(&name).map_err(|failure| throw(t, failure))?;
        new_info(t, command)
    })
}

/// `None` becomes null.
fn strings(t: &mut Thread, texts: &[Option<&str>]) -> Result<Vec<Value>> {
    texts.iter().map(|text| text.map_or(Ok(Handle::NULL), |text| t.new_string(text)).map(Into::into)).collect()
}

fn new_info(t: &mut Thread, command: &Command) -> Result<Handle> {
    let (object, mut positions) = (OBJECT.get(t)?, 0..);
    let parameters = t.new_array_from(object, command.parameters, |t, parameter| {
        new_parameter_info(t, parameter, if parameter.is_option() { None } else { positions.next() })
    })?;
    let mut arguments = strings(t, &[command.name, command.description, "Medium"].map(Some))?;
    let is_guarded = release().has_access_control;
    if is_guarded {
        const MANAGEMENT: Option<&str> = Some("java.lang.management.ManagementPermission");
        let permission = match command.access {
            Access::Monitor => [MANAGEMENT, Some("monitor"), None],
            Access::Control | Access::NoBean => [MANAGEMENT, Some("control"), None],
            Access::Properties => ["java.util.PropertyPermission", "*", "read"].map(Some),
        };
        arguments.extend(strings(t, &permission)?);
    }
    arguments.extend([true.into(), AS_LIST.call(t, &[parameters.into()])?]);
    (if is_guarded { &NEW_GUARDED_COMMAND_INFO } else { &NEW_COMMAND_INFO }).construct(t, &arguments)
}

fn new_parameter_info(t: &mut Thread, parameter: &Parameter, position: Option<i32>) -> Result<Handle> {
    let (kind, default) = if parameter.form == Form::Switch { ("BOOLEAN", Some("false")) } else { ("STRING", None) };
    let mut arguments = strings(t, &[Some(parameter.name), Some(parameter.description), Some(kind), default])?;
    let (is_required, is_repeated) = (parameter.form == Form::Required, false);
    arguments.extend([is_required, parameter.is_option(), is_repeated].map(Value::from));
    arguments.push(position.unwrap_or(-1).into());
    NEW_PARAMETER_INFO.construct(t, &arguments)
}
