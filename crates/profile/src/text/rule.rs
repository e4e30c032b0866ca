//! One line of a rule file.

use std::fmt;

use super::{MethodPattern, Pattern, has_wildcard};
use crate::{Flags, Losses};

pub(super) const MISSING_TYPES: &str = "missing_types";
pub(super) const MEGAMORPHIC_TYPES: &str = "megamorphic_types";

/// A class or a method by name, perhaps with wildcards. Prints as the line that it would be read from.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule {
    /// The line that the rule was read from, counted from 1; otherwise 0.
    pub line: usize,
    /// The `{package}` that used the class or method, in boot profiles.
    pub annotation: Option<String>,
    /// The flags of a method rule.
    pub flags: Flags,
    /// A descriptor, such as `Lshop/Circle;`.
    pub class: String,
    /// `name(parameters)result`, or [`ALL_METHODS`](Self::ALL_METHODS); none in a class rule.
    pub method: Option<String>,
    /// The method's inline caches.
    pub calls: Vec<CallGroup>,
}

/// What some of a method's calls have seen. Text names calls by their declared receiver, not by pc.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CallGroup {
    /// The class that the calls name; none in the short form, which means the method's first call.
    pub declared: Option<String>,
    /// The receivers.
    pub seen: Seen,
}

/// An inline cache by name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Seen {
    /// Descriptors. A group unites several calls, so there may be more than four.
    Types(Vec<String>),
    /// Too many receivers.
    Megamorphic,
    /// Some receiver could not be named.
    MissingTypes,
}

impl Rule {
    /// profman's `->*`: the class, and every method of it that has code.
    pub const ALL_METHODS: &str = "*";

    /// A class rule.
    pub fn for_class(class: impl Into<String>) -> Self {
        Self { line: 0, annotation: None, flags: Flags::NONE, class: class.into(), method: None, calls: Vec::new() }
    }

    /// A method rule.
    pub fn for_method(flags: Flags, class: impl Into<String>, method: impl Into<String>) -> Self {
        Self { flags, method: Some(method.into()), ..Self::for_class(class) }
    }

    /// What the rule is about, without annotation, flags or inline caches: `Lshop/Circle;->area()I`.
    pub fn name(&self) -> String {
        self.method.as_ref().map_or_else(|| self.class.clone(), |method| format!("{}->{method}", self.class))
    }

    /// Whether the rule can match more than one class or method.
    pub fn has_wildcard(&self) -> bool {
        has_wildcard(&self.class) || self.method.as_deref().is_some_and(has_wildcard)
    }

    /// Whether profgen would pass over the rule's method, or refuse the line. It also skips arrays, at no real cost.
    pub fn needs_profman(&self) -> bool {
        let is_primitive = self.class.len() == 1 && !has_wildcard(&self.class);
        let is_all_methods = self.method.as_deref() == Some(Self::ALL_METHODS);
        is_primitive || is_all_methods || self.annotation.is_some() || !self.calls.is_empty()
    }

    /// The nearest rules that profgen reads. What they leave out is added to `losses`.
    pub fn for_profgen(mut self, losses: &mut Losses) -> Vec<Self> {
        if !self.class.starts_with(['L', '*', '?']) {
            losses.classes += 1;
            return Vec::new();
        }
        losses.inline_caches += std::mem::take(&mut self.calls).len();
        losses.annotations += usize::from(self.annotation.take().is_some());
        if self.method.as_deref() != Some(Self::ALL_METHODS) {
            return vec![self];
        }
        let methods = (!self.flags.is_empty()).then(|| Self::for_method(self.flags, &self.class, "**(**)**"));
        [Self::for_class(self.class)].into_iter().chain(methods).collect()
    }

    /// Whether the rule matches a class or, given its `name(parameters)result`, a method.
    pub fn matches(&self, class: &str, method: Option<&str>) -> bool {
        Pattern::new(&self.class).matches(class)
            && match (self.method.as_deref(), method) {
                (Some(Self::ALL_METHODS), _) | (None, None) => true,
                (Some(pattern), Some(method)) => MethodPattern::new(pattern).matches(method),
                _ => false,
            }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(package) = &self.annotation {
            write!(f, "{{{package}}}")?;
        }
        write!(f, "{}{}", self.flags, self.name())?;
        if !self.calls.is_empty() {
            f.write_str("+")?;
        }
        for group in &self.calls {
            write!(f, "{group}")?;
        }
        Ok(())
    }
}

impl fmt::Display for CallGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(declared) = &self.declared {
            write!(f, "]{declared}")?;
        }
        match &self.seen {
            Seen::Types(types) => f.write_str(&types.join(",")),
            Seen::Megamorphic => f.write_str(MEGAMORPHIC_TYPES),
            Seen::MissingTypes => f.write_str(MISSING_TYPES),
        }
    }
}
