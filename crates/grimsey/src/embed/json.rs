//! Values as JSON. Java's strings may hold unpaired surrogates, which `serde_json::Value` cannot.

use serde::de::{Deserializer, Visitor};
use serde_json::value::RawValue;

use grimsey_bytecode::mutf8;

use super::{Error, ErrorKind, Value};

const MAX_DEPTH: usize = 64;

impl Value {
    /// Reads any JSON but an object.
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
}

fn read(raw: &RawValue, depth: usize) -> Result<Value, String> {
    let (text, describe) = (raw.get(), |error: serde_json::Error| error.to_string());
    Ok(match text {
        "null" => Value::Null,
        "true" | "false" => Value::Bool(text == "true"),
        _ if text.starts_with('{') => {
            return Err("an object is not a value; give a constructor's arguments as an array".into());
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
