//! Reading primitives and bytes from values, and from text as people type it.

use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::Value as Java;

use super::Value;

/// `None` if the value is not of this kind, or is out of its range.
pub fn primitive(value: &Value, kind: Kind) -> Option<Java> {
    let word = if let Value::String(text) = value { text.trim() } else { "" };
    Some(match (kind, value) {
        (Kind::Boolean, Value::Bool(truth)) => (*truth).into(),
        (Kind::Boolean, _) => word.to_lowercase().parse::<bool>().ok()?.into(),
        (Kind::Char, _) if let Some(&[unit]) = value.units().as_deref() => unit.into(),
        (Kind::Char, _) => u16::try_from(whole(value, 32)?).ok()?.into(),
        (Kind::Byte, _) if let Some(unsigned @ 128..=255) = whole(value, 32) => (unsigned as i8).into(),
        (Kind::Byte, _) => (whole(value, 8)? as i8).into(),
        (Kind::Short, _) => (whole(value, 16)? as i16).into(),
        (Kind::Int, _) => (whole(value, 32)? as i32).into(),
        (Kind::Long, _) => whole(value, 64)?.into(),
        (Kind::Float | Kind::Double, _) => {
            let digits =
                word.strip_suffix(['f', 'F', 'd', 'D']).filter(|rest| rest.parse::<f64>().is_ok()).unwrap_or(word);
            match (value, kind == Kind::Float) {
                (Value::Int(number), true) => (*number as f32).into(),
                (Value::Int(number), false) => (*number as f64).into(),
                (Value::Float(number), true) => (*number as f32).into(),
                (Value::Float(number), false) => (*number).into(),
                (_, true) => digits.parse::<f32>().ok()?.into(),
                (_, false) => digits.parse::<f64>().ok()?.into(),
            }
        }
        (Kind::Reference, _) => return None,
    })
}

/// A signed number of so many bits. Hex may also set the top bit, and the suffixes of Java and smali are allowed.
fn whole(value: &Value, bits: u32) -> Option<i64> {
    let (number, is_hex) = match value {
        Value::Int(number) => (i128::from(*number), false),
        Value::String(text) => {
            let text = text.trim().to_lowercase();
            let text = text.strip_suffix(['l', 's', 't']).unwrap_or(&text);
            let is_hex = text.strip_prefix('-').unwrap_or(text).starts_with("0x");
            (if is_hex { i128::from_str_radix(&text.replacen("0x", "", 1), 16) } else { text.parse() }.ok()?, is_hex)
        }
        _ => return None,
    };
    let half = 1i128 << (bits - 1);
    (-half..if is_hex { 2 * half } else { half }).contains(&number).then_some(number as i64)
}

/// Pairs of hex digits, perhaps after `hex:` or `0x`, and with spaces or colons between them.
pub fn bytes(text: &str) -> Option<Vec<u8>> {
    let text = ["hex:", "0x", "0X"].iter().find_map(|prefix| text.trim().strip_prefix(prefix)).unwrap_or(text);
    let digits =
        text.chars().filter(|&letter| !letter.is_whitespace() && letter != ':').map(|digit| digit.to_digit(16));
    let digits: Vec<u32> = digits.collect::<Option<_>>()?;
    digits.len().is_multiple_of(2).then(|| digits.chunks(2).map(|pair| (pair[0] << 4 | pair[1]) as u8).collect())
}
