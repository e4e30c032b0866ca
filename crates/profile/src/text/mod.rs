//! The text formats: rules in two dialects, and R8 mappings.

mod lineage;
mod mapping;
mod mapping_line;
mod mapping_parser;
mod pattern;
mod retrace;
mod rule;
mod rule_parser;
mod rule_set;

pub use self::mapping::{Direction, Mapping};
pub(crate) use self::mapping_parser::has_synthetic_name;
pub(crate) use self::pattern::{MethodPattern, Pattern, has_wildcard};
pub use self::retrace::{Frame, Retraced, Retracer};
pub use self::rule::{CallGroup, Rule, Seen};
pub use self::rule_parser::Dialect;
pub use self::rule_set::RuleSet;
use crate::{Error, Place};

/// The descriptor of a class, and a field's name or a method's `name(parameters)result`.
pub(crate) type Member = (String, String);

/// An error at `part`, which is a slice of `line`.
fn error_at(number: usize, line: &str, part: &str, cause: impl std::fmt::Display) -> Error {
    let offset = part.as_ptr().addr().saturating_sub(line.as_ptr().addr());
    let column = line.char_indices().take_while(|&(at, _)| at < offset).count() + 1;
    Error::malformed(cause).at(Place::Text { line: number, column })
}

/// Strips white space, and the byte-order marks that joining files leaves at the start of a line.
fn trim(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}
