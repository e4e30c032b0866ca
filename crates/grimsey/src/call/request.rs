//! A line of a batch, or the command line, as a call.

use std::collections::BTreeMap;
use std::time::Duration;

use grimsey::run::options::parse_seconds;
use grimsey::{ErrorKind, Method, Value, Vm};
use grimsey_classpath::suggestion;
use serde_json::value::RawValue;

use super::{HELP, Options, Problem};

const KEYS: [&str; 10] = ["id", "method", "args", "receiver", "as_caller", "timeout", "keep", "field", "set", "typed"];

pub type Call<'vm> = (Method<'vm>, Vec<Value>);

pub struct Line<'a>(BTreeMap<String, &'a RawValue>);

fn mistake(text: impl ToString) -> Problem {
    Problem::new(ErrorKind::Argument, text)
}

impl<'a> Line<'a> {
    /// An array is short for an object with only `args`.
    pub fn read(line: &'a [u8]) -> Result<Line<'a>, Problem> {
        let members = match line {
            [b'[', ..] => serde_json::from_slice(line).map(|arguments| [("args".to_owned(), arguments)].into()),
            _ => serde_json::from_slice(line),
        };
        members.map(Line).map_err(|error| mistake(format!("not a JSON object or array: {error}")))
    }

    pub fn id(&self) -> Option<&'a RawValue> {
        self.0.get("id").copied()
    }

    fn member(&self, key: &str) -> Option<&'a str> {
        self.0.get(key).map(|raw| raw.get()).filter(|&json| json != "null")
    }

    fn text(&self, key: &str) -> Result<Option<String>, Problem> {
        self.member(key).map(serde_json::from_str).transpose().map_err(|_| mistake(format!("{key:?} must be a string")))
    }

    pub fn is_typed(&self) -> Result<bool, Problem> {
        serde_json::from_str(self.member("typed").unwrap_or("false"))
            .map_err(|_| mistake(r#""typed" must be true or false"#))
    }

    pub fn timeout(&self) -> Result<Option<Duration>, Problem> {
        self.member("timeout").map(parse_seconds).transpose().map_err(|cause| mistake(format!("\"timeout\": {cause}")))
    }

    pub fn to_call<'vm>(&self, vm: &'vm Vm, options: &Options) -> Result<Call<'vm>, Problem> {
        if let Some(key) = self.0.keys().find(|key| !KEYS.contains(&key.as_str())) {
            return Err(mistake(format!("{key:?} is not a key{}", suggestion(key, KEYS))));
        }
        let (field, has) = (self.text("field")?, |key| self.0.contains_key(key));
        let (mut method, arguments) = match field {
            Some(_) if has("method") || has("args") => {
                return Err(mistake(r#""field" takes "set", and no "method" or "args""#));
            }
            Some(name) => (
                vm.field(&name),
                self.0.get("set").map(|raw| Value::from_json(raw.get())).into_iter().collect::<Result<_, _>>()?,
            ),
            None if has("set") => return Err(mistake(r#""set" needs a "field""#)),
            None => {
                let name = self.text("method")?.or_else(|| options.method.clone());
                let name = name.ok_or_else(|| mistake("neither the line nor the command names a method"))?;
                (method(vm, &name, options), array_of(self.member("args").unwrap_or("[]"), "\"args\"")?)
            }
        };
        if options.starts_app {
            method = method.in_started_app();
        }
        if self.is_typed()? {
            method = method.typed();
        }
        if let Some(name) = self.text("keep")? {
            method = method.keep(&name);
        }
        if let Some(caller) = self.text("as_caller")? {
            method = method.as_caller(&caller);
        }
        if let Some(receiver) = self.member("receiver") {
            method = method.receiver(Value::from_json(receiver)?);
        }
        if let Some(limit) = self.timeout()? {
            method = method.timeout(limit);
        }
        Ok((method, arguments))
    }
}

pub fn of_command_line<'vm>(vm: &'vm Vm, options: &Options) -> Result<Call<'vm>, Problem> {
    let arguments = match &options.json_arguments {
        Some(json) => array_of(json, "--args")?,
        None => options.arguments.iter().map(|argument| Value::from(&**argument)).collect(),
    };
    let method = method(vm, options.method.as_deref().unwrap_or_default(), options);
    Ok((if options.starts_app { method.in_started_app() } else { method }, arguments))
}

pub fn explain(error: grimsey::Error, options: &Options) -> Problem {
    let is_option = |word: &&String| word.starts_with("--") && HELP.split_whitespace().any(|known| known == *word);
    match options.arguments.iter().find(is_option) {
        Some(late) if error.kind() == ErrorKind::Argument => {
            mistake(format!("{error}\n{late} is taken as an argument: options come before the method"))
        }
        _ => error.into(),
    }
}

fn method<'vm>(vm: &'vm Vm, name: &str, options: &Options) -> Method<'vm> {
    let method = options.receiver.iter().fold(vm.method(name), |method, receiver| {
        // An array is for a constructor, even one that takes a string.
        method.receiver(
            Value::from_json(receiver)
                .ok()
                .filter(|value| matches!(value, Value::Array(_) | Value::Expression(_)))
                .unwrap_or((**receiver).into()),
        )
    });
    options.caller.iter().fold(method, |method, caller| method.as_caller(caller))
}

fn array_of(json: &str, what: &str) -> Result<Vec<Value>, Problem> {
    match Value::from_json(json)? {
        Value::Array(values) => Ok(values),
        _ => Err(Problem::new(ErrorKind::Argument, format!("{what} must be a JSON array"))),
    }
}
