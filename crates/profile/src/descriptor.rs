//! Type descriptors (`[Ljava/lang/String;`) and their Java spelling (`java.lang.String[]`).

const PRIMITIVES: [(&str, &str); 9] = [
    ("V", "void"),
    ("Z", "boolean"),
    ("B", "byte"),
    ("C", "char"),
    ("S", "short"),
    ("I", "int"),
    ("J", "long"),
    ("F", "float"),
    ("D", "double"),
];

/// Whether a character may be part of a class's or a member's name in a DEX file.
pub(crate) fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || matches!(c, '$' | '-' | '_' | ' ')
        || matches!(c, '\u{a0}'..='\u{200a}' | '\u{2010}'..='\u{2027}' | '\u{202f}'..='\u{ffef}' | '\u{10000}'..)
}

/// The usual case of [`is_name_char`], which is worth telling at a glance.
pub(crate) fn is_plain_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | (byte == b'$') | (byte == b'_')
}

fn is_class_name(name: &str) -> bool {
    let is_plain = name.bytes().fold(true, |plain, byte| plain & (is_plain_name_byte(byte) | (byte == b'/')));
    let has_empty_part = name.is_empty() || name.starts_with('/') || name.ends_with('/') || name.contains("//");
    !has_empty_part && (is_plain || name.chars().all(|c| c == '/' || is_name_char(c)))
}

/// Whether `text` is exactly one type descriptor.
pub fn is_valid(text: &str) -> bool {
    let element = text.trim_start_matches('[');
    let dimensions = text.len() - element.len();
    dimensions <= 255
        && match class_name(element) {
            Some(name) => is_class_name(name),
            None => PRIMITIVES.iter().any(|primitive| primitive.0 == element) && (element != "V" || dimensions == 0),
        }
}

fn class_name(descriptor: &str) -> Option<&str> {
    descriptor.strip_prefix('L')?.strip_suffix(';')
}

/// The package of a class or of an array's element, with dots; empty if it has none.
pub fn package(descriptor: &str) -> String {
    let name = class_name(descriptor.trim_start_matches('[')).unwrap_or("");
    name.rsplit_once('/').map_or(String::new(), |(package, _)| package.replace('/', "."))
}

/// Spells a descriptor as Java source does.
pub fn to_java(descriptor: &str) -> String {
    let element = descriptor.trim_start_matches('[');
    let name = match PRIMITIVES.iter().find(|primitive| primitive.0 == element) {
        Some(primitive) => primitive.1.to_owned(),
        None => class_name(element).unwrap_or(element).replace('/', "."),
    };
    name + &"[]".repeat(descriptor.len() - element.len())
}

/// The descriptor of a type that is spelled as in Java source.
pub fn from_java(name: &str) -> String {
    let element = name.trim_end_matches("[]");
    let brackets = "[".repeat((name.len() - element.len()) / 2);
    match PRIMITIVES.iter().find(|primitive| primitive.1 == element) {
        Some(primitive) => brackets + primitive.0,
        None => format!("{brackets}L{};", element.replace('.', "/")),
    }
}

/// Splits a run of descriptors, such as a parameter list. A broken tail is the last item.
pub fn split(mut list: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let element = list.trim_start_matches('[');
        let len = match element.chars().next() {
            Some('L') => element.find(';').map_or(element.len(), |end| end + 1),
            other => other.map_or(0, char::len_utf8),
        };
        let (first, rest) = list.split_at(list.len() - element.len() + len);
        list = rest;
        (!first.is_empty()).then_some(first)
    })
}

/// Splits `name(parameters)result` into those three parts.
pub fn split_method(method: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = method.split_once('(')?;
    let (parameters, result) = rest.split_once(')')?;
    Some((name, parameters, result))
}
