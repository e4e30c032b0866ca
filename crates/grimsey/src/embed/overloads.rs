//! Choosing among the overloads that all can take a call's arguments.

use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_jdk::lang::reflect::boxing;
use grimsey_runtime::Method;

use super::Value;
use super::arguments::{Planner, boxed_kind};

/// Whether text that a parameter takes is a way to write its values, as `12` and `0aff` are.
fn is_spelled(wanted: &[u8], text: &Value) -> bool {
    let kind = boxed_kind(wanted).or(Kind::of(wanted));
    match kind {
        Some(Kind::Reference) => wanted.starts_with(b"[") && wanted != b"[C" || text.to_string().trim() == "null",
        Some(Kind::Char) => text.units().is_some_and(|units| units.len() > 1),
        _ => true,
    }
}

impl Planner<'_> {
    /// The narrowest of those that take the arguments as they are. On a command line all are text, so none is chosen
    /// if another overload may be the one that was meant.
    pub fn as_java_would(&mut self, methods: &[&'static Method], arguments: &[Value]) -> Option<usize> {
        let pairs = |method: &'static Method| descriptor::parameters(method.descriptor).zip(arguments);
        let natural: Vec<_> = (0..methods.len())
            .filter(|&at| pairs(methods[at]).all(|(wanted, value)| self.is_natural(methods[at], wanted, value)))
            .collect();
        let best =
            *natural.iter().find(|&&one| natural.iter().all(|&it| self.is_as_narrow(methods[one], methods[it])))?;
        let is_rival = |(wanted, value): (&[u8], &Value)| value.units().is_some() && is_spelled(wanted, value);
        let differing = |other| pairs(other).zip(pairs(methods[best])).filter(|it| it.0.0 != it.1.0).map(|it| it.0);
        (self.is_typed || !methods.iter().any(|&other| differing(other).any(is_rival))).then_some(best)
    }

    fn is_natural(&mut self, method: &Method, wanted: &[u8], value: &Value) -> bool {
        match (value, wanted) {
            (Value::Expression(_) | Value::Null, _) | (Value::Array(_), [b'[', ..]) => true,
            (Value::Bool(_), b"Z") | (Value::Int(_), b"I" | b"J" | b"F" | b"D") | (Value::Float(_), b"D") => true,
            (_, [_]) => false,
            _ => self.class_of(method.class.loader, wanted).is_some_and(|class| self.own_type(class, value).is_some()),
        }
    }

    fn is_as_narrow(&mut self, one: &Method, other: &Method) -> bool {
        let mut pairs = descriptor::parameters(one.descriptor).zip(descriptor::parameters(other.descriptor));
        pairs.all(|(own, wider)| match (Kind::of(own), Kind::of(wider)) {
            _ if own == wider => true,
            (Some(Kind::Reference), Some(Kind::Reference)) => {
                let classes = self.class_of(one.class.loader, own).zip(self.class_of(other.class.loader, wider));
                classes.is_some_and(|(own, wider)| own.is_subtype_of(wider))
            }
            (Some(Kind::Reference), _) | (None, _) | (_, None) => false,
            (Some(own), Some(wider)) => wider == Kind::Reference || boxing::widen(own, 0, wider).is_some(),
        })
    }
}
