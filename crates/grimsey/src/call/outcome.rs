//! What a call comes to, and how that travels from the worker to the supervisor.

use std::fmt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use grimsey::{ErrorKind, Remarks, Value};
use serde_json::json;
use serde_json::value::RawValue;

use super::denial::Denial;

/// Each with its name in JSON, and the exit status.
const KINDS: [(ErrorKind, &str, u8); 6] = [
    (ErrorKind::Start, "start", 1),
    (ErrorKind::Options, "options", 2),
    (ErrorKind::Lookup, "lookup", 2),
    (ErrorKind::Argument, "argument", 2),
    (ErrorKind::Thrown, "thrown", 1),
    (ErrorKind::Timeout, "timeout", grimsey::launch::timeout::EXIT_STATUS),
];

/// Why there is no result.
pub struct Problem {
    kind: &'static str,
    text: String,
    pub status: u8,
}

impl Problem {
    pub fn new(kind: ErrorKind, text: impl ToString) -> Problem {
        let (_, kind, status) = KINDS.into_iter().find(|known| known.0 == kind).unwrap_or(KINDS[0]);
        Problem { kind, text: text.to_string(), status }
    }

    pub fn crash(text: impl ToString) -> Problem {
        Problem { kind: "crash", text: text.to_string(), status: 1 }
    }

    /// The exit status is the one that a shell would give for the worker.
    pub fn ended(status: ExitStatus) -> Problem {
        let number = status.signal().map(|signal| 128 + signal).or(status.code()).unwrap_or(1);
        Problem { status: (number as u8).max(1), ..Problem::crash(format!("the VM ended early, with {status}")) }
    }

    pub fn followed_by(self, lines: &str) -> Problem {
        Problem { text: format!("{}\n{lines}", self.text), ..self }
    }

    /// Its first line, or that of the exception's root cause.
    pub fn summary(&self) -> &str {
        let mut causes = self.text.lines().filter_map(|line| line.strip_prefix("Caused by: "));
        let root = causes.rfind(|cause| !cause.starts_with("java.lang.ClassNotFoundException"));
        root.or(self.text.lines().next()).unwrap_or_default()
    }

    /// Whether later calls could suffer from it: the code still has its locks, or has left no room even for a trace.
    pub fn spoils_vm(&self) -> bool {
        self.kind == "timeout" || self.text.contains("(printing it threw java.lang.OutOfMemoryError)")
    }
}

impl From<grimsey::Error> for Problem {
    fn from(error: grimsey::Error) -> Problem {
        Problem::new(error.kind(), error)
    }
}

impl From<std::io::Error> for Problem {
    fn from(error: std::io::Error) -> Problem {
        Problem::new(ErrorKind::Start, error)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.kind {
            "thrown" => out.write_str(&self.text),
            "options" => write!(out, "grimsey: {} (see grimsey call --help)", self.text),
            _ => write!(out, "grimsey: {}", self.text),
        }
    }
}

#[derive(Default)]
pub struct Returned {
    /// JSON, or all that plain output prints.
    pub text: String,
    class: Option<String>,
    /// The arguments that the call has changed, by number, in the same form as the text.
    pub changed: Vec<(usize, String)>,
    pub note: Option<String>,
}

/// How values are written.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Text,
    Json,
    TypedJson,
}

impl Returned {
    pub fn new(value: &Value, remarks: Remarks, form: Form) -> Returned {
        let shown = |value: &Value| match form {
            Form::Text => value.to_string(),
            Form::Json => value.to_json(),
            Form::TypedJson => value.to_typed_json(),
        };
        let text = shown(value) + if form == Form::Text && *value != Value::Void { "\n" } else { "" };
        let class = if let Value::Object { class, .. } = value { Some(class.clone()) } else { None };
        let changed = remarks.changed.into_iter().map(|(number, value)| (number, shown(&value))).collect();
        Returned { text, class, changed, note: remarks.note }
    }

    /// Whether it is one JSON value on one line, and so cannot add a member or an answer.
    pub fn is_json(&self) -> bool {
        let mut texts = self.changed.iter().map(|change| &change.1).chain([&self.text]);
        texts.all(|text| !text.contains(['\n', '\r', '\t']) && serde_json::from_str::<&RawValue>(text).is_ok())
    }
}

pub type Outcome = Result<Returned, Problem>;

/// `nonce` came with the request, so that no reply can be written ahead of it.
pub fn encode(nonce: u64, outcome: &Outcome) -> String {
    match outcome {
        Ok(returned) => {
            json!([nonce, null, returned.text, returned.class, returned.changed, returned.note]).to_string()
        }
        Err(problem) => json!([nonce, problem.kind, problem.text, null, [], null]).to_string(),
    }
}

pub fn decode(nonce: u64, reply: &[u8]) -> Option<Outcome> {
    let (repeated, kind, text, class, changed, note): (u64, Option<&str>, String, _, _, _) =
        serde_json::from_slice(reply).ok()?;
    match kind {
        _ if repeated != nonce => None,
        None => Some(Ok(Returned { text, class, changed, note })),
        Some(name) => KINDS.iter().find(|known| known.1 == name).map(|known| Err(Problem::new(known.0, text))),
    }
}

pub struct Answer {
    pub outcome: Outcome,
    pub denials: Vec<Denial>,
}

impl From<Problem> for Answer {
    fn from(problem: Problem) -> Answer {
        Answer { outcome: Err(problem), denials: Vec::new() }
    }
}

impl Answer {
    /// As the members of a JSON object.
    pub fn json_members(&self) -> String {
        let members = match &self.outcome {
            Ok(Returned { text, class, changed, note }) => {
                let mut members = vec![format!(r#""result":{text}"#)];
                members.extend(class.as_ref().map(|class| format!(r#""class":{}"#, json!(class))));
                if !changed.is_empty() {
                    let each =
                        changed.iter().map(|(number, value)| format!(r#"{{"argument":{number},"value":{value}}}"#));
                    members.push(format!(r#""changed":[{}]"#, each.collect::<Vec<_>>().join(",")));
                }
                members.extend(note.as_ref().map(|note| format!(r#""note":{}"#, json!(note))));
                members.join(",")
            }
            Err(problem) => format!(r#""error":{},"kind":"{}""#, json!(problem.text), problem.kind),
        };
        if self.denials.is_empty() {
            return members;
        }
        let denials: Vec<_> = self.denials.iter().map(|it| json!({"action": it.action, "option": it.option})).collect();
        format!(r#"{members},"denied":{}"#, json!(denials))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_needs_its_nonce_and_holds_one_value() {
        let reply = encode(7, &Ok(Returned::new(&"a\n".into(), Remarks::default(), Form::Json)));
        assert!(decode(7, reply.as_bytes()).unwrap().is_ok_and(|returned| returned.is_json()));
        assert!(decode(8, reply.as_bytes()).is_none());
        for text in [r#"1,"line":2"#, "1}\n{", "[\r1]", ""] {
            assert!(!Returned { text: text.into(), ..Returned::default() }.is_json(), "{text}");
        }
    }
}
