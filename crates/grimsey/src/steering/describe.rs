//! A value on one line, for a trace. None of the program's code runs for it.

use grimsey_bytecode::descriptor::Kind;
use grimsey_jdk::lang::reflect::boxing;
use grimsey_runtime::known::THROWABLE_MESSAGE;
use grimsey_runtime::{Class, Handle, Obj, Thread, Value as Java, layout, text};

use crate::Value;
use crate::embed::results;

/// Of characters or bytes.
const MAX_LENGTH: usize = 4096;
const MAX_ITEMS: usize = 32;
const MAX_DEPTH: usize = 2;
/// The JDK's classes whose `toString` says all, and calls nothing of the program's.
const SELF_DESCRIBING: [&[u8]; 9] = [
    b"java/lang/StringBuilder",
    b"java/lang/StringBuffer",
    b"java/lang/Class",
    b"java/io/File",
    b"java/net/URI",
    b"java/math/BigInteger",
    b"java/math/BigDecimal",
    b"java/util/regex/Pattern",
    b"java/util/UUID",
];

pub fn value(t: &mut Thread, descriptor: &[u8], value: Java) -> String {
    typed(t, Kind::of(descriptor).unwrap_or(Kind::Reference), value, 0)
}

pub fn exception(exception: Obj) -> String {
    let message = THROWABLE_MESSAGE.of(exception).map(|message| format!(": {}", quoted(message.string_units())));
    name_of(exception.class()) + &message.unwrap_or_default()
}

fn name_of(class: &'static Class) -> String {
    class.source_java_name().escape_debug().to_string()
}

fn quoted(units: impl ExactSizeIterator<Item = u16>) -> String {
    let more = if units.len() > MAX_LENGTH { "..." } else { "" };
    Value::from_units(units.take(MAX_LENGTH).collect()).to_json() + more
}

fn typed(t: &mut Thread, kind: Kind, value: Java, depth: usize) -> String {
    match kind {
        Kind::Reference => t.scope(|t| object(t, value.handle(), depth)),
        _ => results::primitive(kind, value.bits()).to_json(),
    }
}

fn object(t: &mut Thread, handle: Handle, depth: usize) -> String {
    let Some(obj) = handle.get(t) else { return "null".to_owned() };
    let class = obj.class();
    if let Some((kind, bits)) = boxing::unboxed(t, handle) {
        return results::primitive(kind, bits).to_json();
    }
    match class.name {
        b"java/lang/String" => quoted(obj.string_units()),
        b"[C" => quoted(obj.elements::<u16>().iter().copied()),
        b"[B" => {
            let (bytes, more) = (obj.elements::<u8>(), if obj.length() > MAX_LENGTH { "..." } else { "" });
            format!("hex:{}{more}", Value::from(&bytes[..bytes.len().min(MAX_LENGTH)]))
        }
        name if SELF_DESCRIBING.contains(&name) => match results::to_string(t, handle) {
            Ok(text) => quoted(text.encode_utf16().collect::<Vec<_>>().into_iter()),
            Err(_) => exception(t.take_exception().obj(t)),
        },
        _ if depth == MAX_DEPTH => name_of(class),
        [b'[', ..] => {
            let (kind, length) = (class.element_kind(), obj.length());
            let mut items = Vec::new();
            for index in 0..length.min(MAX_ITEMS) {
                let item = Java::load(t, handle.obj(t), kind, layout::ARRAY_DATA + index * kind.size());
                items.push(typed(t, kind, item, depth + 1));
            }
            format!("[{}{}]", items.join(", "), if length > MAX_ITEMS { ", ..." } else { "" })
        }
        _ if shows_fields(class) => {
            let mut items = Vec::new();
            let fields = class.ancestry().take_while(|it| shows_fields(it)).flat_map(|it| it.fields());
            for field in fields.filter(|field| !field.is_static()).take(MAX_ITEMS) {
                let item = Java::load(t, handle.obj(t), field.kind, field.offset as usize);
                items.push(format!(
                    "{}={}",
                    text::display(field.name).escape_debug(),
                    typed(t, field.kind, item, depth + 1)
                ));
            }
            format!("{}{{{}}}", name_of(class), items.join(", "))
        }
        _ => name_of(class),
    }
}

/// The program's objects do, and of the JDK's the keys and parameters of ciphers.
fn shows_fields(class: &Class) -> bool {
    let is_supplied = [&b"grimsey/"[..], b"android/"].iter().any(|package| class.name.starts_with(package));
    let is_secret = [&b"/spec/"[..], b"Key"].iter().any(|part| class.name.windows(part.len()).any(|it| it == *part));
    if class.loader.is_privileged() { is_secret && !class.name.starts_with(b"java/util/") } else { !is_supplied }
}
