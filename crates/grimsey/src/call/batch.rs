//! `--batch`: a line of JSON in, a line of JSON out.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};

use grimsey::run::options::parse_seconds;
use grimsey::{ErrorKind, Value, Vm};
use grimsey_classpath::suggestion;
use serde_json::value::RawValue;

use super::{Options, Problem, array_of, json_members};

const KEYS: [&str; 6] = ["id", "method", "args", "receiver", "as_caller", "timeout"];

type Members<'a> = BTreeMap<String, &'a RawValue>;

/// Returns the exit status: 1 if any line failed. Each answer is written at once, so a script can wait for it.
pub fn serve(vm: &Vm, options: &Options, requests: File, mut out: File) -> io::Result<u8> {
    let mut has_failed = false;
    for (index, line) in BufReader::new(requests).split(b'\n').enumerate() {
        let line = line?;
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        if line.is_empty() {
            continue;
        }
        let members = read(line);
        let id = members.as_ref().ok().and_then(|members| members.get("id")).map(|id| format!(r#""id":{id},"#));
        let outcome = members.and_then(|members| call(vm, options, &members));
        has_failed |= outcome.is_err();
        let answer = format!("{{\"line\":{},{}{}}}\n", index + 1, id.unwrap_or_default(), json_members(&outcome));
        out.write_all(answer.as_bytes())?;
    }
    Ok(has_failed.into())
}

fn mistake(text: impl ToString) -> Problem {
    Problem::new(ErrorKind::Argument, text)
}

/// An array is short for an object with only `args`.
fn read(line: &[u8]) -> Result<Members<'_>, Problem> {
    let members = match line {
        [b'[', ..] => serde_json::from_slice(line).map(|arguments| Members::from([("args".to_owned(), arguments)])),
        _ => serde_json::from_slice(line),
    };
    members.map_err(|error| mistake(format!("not a JSON object or array: {error}")))
}

fn call(vm: &Vm, options: &Options, members: &Members) -> Result<Value, Problem> {
    if let Some(key) = members.keys().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(mistake(format!("{key:?} is not a key{}", suggestion(key, KEYS))));
    }
    let member = |key: &str| members.get(key).map(|raw| raw.get()).filter(|&json| json != "null");
    let text = |key| {
        let text = member(key).map(serde_json::from_str::<String>).transpose();
        text.map_err(|_| mistake(format!("{key:?} must be a string")))
    };
    let name = text("method")?.or_else(|| options.method.clone());
    let mut method =
        super::method(vm, &name.ok_or_else(|| mistake("neither the line nor the command names a method"))?, options);
    if let Some(caller) = text("as_caller")? {
        method = method.as_caller(&caller);
    }
    if let Some(receiver) = member("receiver") {
        method = method.receiver(Value::from_json(receiver)?);
    }
    if let Some(seconds) = member("timeout") {
        method = method.timeout(parse_seconds(seconds).map_err(|cause| mistake(format!("\"timeout\": {cause}")))?);
    }
    Ok(method.call(&array_of(member("args").unwrap_or("[]"), "\"args\"")?)?)
}
