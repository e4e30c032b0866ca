//! Values as JSON. Java's strings may hold unpaired surrogates, which `serde_json::Value` cannot.

use serde::de::{Deserializer, Visitor};
use serde_json::value::RawValue;
use std::collections::BTreeMap;

use grimsey_bytecode::mutf8;

use super::{Error, ErrorKind, Expression, Value, scalars};

const MAX_DEPTH: usize = 64;

impl Value {
    /// Reads JSON. An object is an [`Expression`], such as `{"ref": "key"}`.
    pub fn from_json(text: &str) -> Result<Value, Error> {
        let value = serde_json::from_str(text).map_err(|error| error.to_string()).and_then(|raw| read(raw, MAX_DEPTH));
        value.map_err(|cause| Error::new(ErrorKind::Argument, format!("bad JSON: {cause}")))
    }

    /// What JSON has no form for becomes a string, as it prints: bytes, an object, `NaN` and the infinities.
    pub fn to_json(&self) -> String {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        match self {
            Value::Void | Value::Null => "null".to_owned(),
            Value::Bool(_) | Value::Int(_) => self.to_string(),
            Value::Float(number) if number.is_finite() => self.to_string(),
            Value::Array(values) => format!("[{}]", values.iter().map(Value::to_json).collect::<Vec<_>>().join(",")),
            Value::Expression(expression) => {
                let (key, name, receiver, arguments) = match &**expression {
                    Expression::Blank(None) => return r#"{"blank":true}"#.to_owned(),
                    Expression::Blank(Some(class)) => ("blank", class, &None, None),
                    Expression::Ref(name) => ("ref", name, &None, None),
                    Expression::Field { name, receiver } => ("field", name, receiver, None),
                    Expression::Call { method, receiver, arguments } => ("method", method, receiver, Some(arguments)),
                };
                let receiver = receiver.as_ref().map(|receiver| format!(r#","receiver":{}"#, receiver.to_json()));
                let arguments = arguments.map(|all| format!(r#","args":{}"#, Value::Array(all.clone()).to_json()));
                format!(
                    r#"{{"{key}":{}{}{}}}"#,
                    quoted(name),
                    receiver.unwrap_or_default(),
                    arguments.unwrap_or_default()
                )
            }
            Value::Utf16(units) => {
                let escape = |unit: &u16| match char::from_u32((*unit).into()) {
                    Some(letter @ ' '..='~') if !"\"\\".contains(letter) => letter.to_string(),
                    _ => format!("\\u{unit:04x}"),
                };
                format!("\"{}\"", units.iter().map(escape).collect::<String>())
            }
            _ => quoted(&self.to_string()),
        }
    }

    /// The same, but what JSON has no form for becomes an object that says what it is, such as `{"bytes": "0aff"}`.
    pub fn to_typed_json(&self) -> String {
        match self {
            Value::Bytes(_) => format!(r#"{{"bytes":{}}}"#, self.to_json()),
            Value::Float(number) if !number.is_finite() => format!(r#"{{"float":{}}}"#, self.to_json()),
            Value::Object { class, text } => serde_json::json!({"class": class, "text": text}).to_string(),
            Value::Array(values) => {
                format!("[{}]", values.iter().map(Value::to_typed_json).collect::<Vec<_>>().join(","))
            }
            _ => self.to_json(),
        }
    }
}

fn read(raw: &RawValue, depth: usize) -> Result<Value, String> {
    let (text, describe) = (raw.get(), |error: serde_json::Error| error.to_string());
    Ok(match text {
        "null" => Value::Null,
        "true" | "false" => Value::Bool(text == "true"),
        _ if text.starts_with('{') => {
            let depth = depth.checked_sub(1).ok_or(format!("objects are nested more than {MAX_DEPTH} deep"))?;
            let members: BTreeMap<String, &RawValue> = serde_json::from_str(text).map_err(describe)?;
            let members = members.into_iter().map(|(key, raw)| Ok((key, read(raw, depth)?)));
            let members: BTreeMap<String, Value> = members.collect::<Result<_, String>>()?;
            match (members.get("bytes"), members.get("float"), members.len()) {
                (Some(Value::String(hex)), _, 1) => {
                    Value::Bytes(scalars::bytes(hex).ok_or(r#""bytes" takes hex digits"#)?)
                }
                (_, Some(Value::String(text)), 1) => {
                    Value::Float(text.parse().map_err(|_| r#""float" takes a number"#)?)
                }
                _ => expression(members)?.into(),
            }
        }
        _ if text.starts_with('"') => {
            serde_json::Deserializer::from_str(text).deserialize_bytes(Wtf8).map_err(describe)?
        }
        _ if text.starts_with('[') => {
            let depth = depth.checked_sub(1).ok_or(format!("arrays are nested more than {MAX_DEPTH} deep"))?;
            let elements: Vec<&RawValue> = serde_json::from_str(text).map_err(describe)?;
            Value::Array(elements.into_iter().map(|element| read(element, depth)).collect::<Result<_, _>>()?)
        }
        _ => {
            text.parse().map(Value::Int).or_else(|_| serde_json::from_str(text).map(Value::Float)).map_err(describe)?
        }
    })
}

fn expression(mut members: BTreeMap<String, Value>) -> Result<Expression, String> {
    let receiver = members.remove("receiver").filter(|receiver| *receiver != Value::Null);
    let arguments = members.remove("args");
    let only = members.pop_first().filter(|_| members.is_empty());
    Ok(match (only.as_ref().map(|(key, value)| (key.as_str(), value)), receiver, arguments) {
        (Some(("ref", Value::String(name))), None, None) => Expression::Ref(name.clone()),
        (Some(("blank", Value::Bool(true))), None, None) => Expression::Blank(None),
        (Some(("blank", Value::String(class))), None, None) => Expression::Blank(Some(class.clone())),
        (Some(("field", Value::String(name))), receiver, None) => Expression::Field { name: name.clone(), receiver },
        (Some(("method", Value::String(method))), receiver, None) => {
            Expression::Call { method: method.clone(), receiver, arguments: Vec::new() }
        }
        (Some(("method", Value::String(method))), receiver, Some(Value::Array(arguments))) => {
            Expression::Call { method: method.clone(), receiver, arguments }
        }
        _ => {
            let forms =
                r#"{"ref": NAME}, {"bytes": HEX}, {"blank": true}, {"field": NAME} or {"method": NAME, "args": [...]}"#;
            return Err(format!("an object is a value only as {forms}; give a constructor's arguments as an array"));
        }
    })
}

/// Takes a string as bytes, in which `serde_json` gives an unpaired surrogate three bytes like any other unit.
struct Wtf8;

impl Visitor<'_> for Wtf8 {
    type Value = Value;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Value, E> {
        let mut units = Vec::with_capacity(bytes.len());
        for letter in bytes.chunk_by(|_, next| next & 0xc0 == 0x80) {
            match str::from_utf8(letter) {
                Ok(letter) => units.extend(letter.encode_utf16()),
                Err(_) => units.extend(mutf8::to_utf16(letter)),
            }
        }
        Ok(Value::from_units(units))
    }
}
