//! Choosing methods by name, keeping them out of a tier, and bisecting over compilations.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use grimsey_runtime::events::Observer;
use grimsey_runtime::{Method, Tier};

use crate::output::say;

/// Alternatives with commas between. Each matches anywhere in `pkg.Class.name`, and its `*` stands for any text. One with
/// a parenthesis is matched against the descriptor too, so that a name can be copied from any tool.
#[derive(Default)]
pub struct Pattern(Vec<Alternative>);

struct Alternative {
    text: String,
    has_matched: AtomicBool,
}

impl Pattern {
    pub fn add(&mut self, text: &str) {
        let texts = text.split(',').map(|it| it.trim().trim_end_matches(" [optimized]").trim_end_matches(" [loop]"));
        let texts = texts.filter(|text| !text.is_empty()).map(as_symbol);
        self.0.extend(texts.map(|text| Alternative { text, has_matched: AtomicBool::new(false) }));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, method: &Method) -> bool {
        let matches = |name: String| self.matches_name(&name.replace('/', "."));
        !self.is_empty() && (matches(method.symbol_name()) || matches(method.shipped_symbol_name()))
    }

    /// `signature` is as in `Lpkg/Class;->name(I)V`.
    pub fn matches_signature(&self, signature: &str) -> bool {
        self.matches_name(&as_symbol(signature))
    }

    /// `symbol` is as in `pkg.Class.name(I)V`, with no slashes.
    pub fn matches_name(&self, symbol: &str) -> bool {
        let without_descriptor = symbol.rsplit_once('(').map_or(symbol, |parts| parts.0);
        let mut matches = false;
        // Every alternative is tried, so that only one that never matches is warned of.
        for Alternative { text, has_matched } in &self.0 {
            let name = if text.contains('(') { symbol } else { without_descriptor };
            if text.split('*').try_fold(name, |rest, part| Some(rest.split_once(part)?.1)).is_some() {
                has_matched.store(true, Relaxed);
                matches = true;
            }
        }
        matches
    }

    /// A mistyped name must not look like a method that is innocent.
    pub(crate) fn warn_if_unused(&self, option: &str) {
        for text in self.unused() {
            say(&format!("grimsey: warning: {option} {text}: no such method has become hot enough\n"));
        }
    }

    /// The alternatives that have matched nothing.
    pub fn unused(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|it| !it.has_matched.load(Relaxed)).map(|alternative| &*alternative.text)
    }
}

fn as_symbol(text: &str) -> String {
    let parts = text.strip_prefix('L').and_then(|rest| rest.split_once(";->"));
    parts.map_or_else(|| text.replace("::", "."), |(class, method)| format!("{class}.{method}")).replace('/', ".")
}

/// As in `pkg.Class.name`, on one line.
pub(crate) fn short_name(method: &Method) -> String {
    let mut name = method.symbol_name();
    name.truncate(name.rfind('(').unwrap_or(name.len()));
    name
}

#[derive(Default)]
pub struct Filter {
    pub not_compiled: Pattern,
    pub not_optimized: Pattern,
    /// How many optimising compilations may start.
    pub limit: Option<u64>,
    started: AtomicU64,
}

impl Filter {
    pub fn is_needed(&self) -> bool {
        !self.not_compiled.is_empty() || !self.not_optimized.is_empty() || self.limit.is_some()
    }
}

impl Observer for Filter {
    fn exiting(&self) {
        self.not_compiled.warn_if_unused("--no-compile");
        self.not_optimized.warn_if_unused("--no-optimize");
    }

    fn permits(&self, method: &'static Method, tier: Tier, inlined: bool) -> bool {
        if self.not_compiled.matches(method) || (tier == Tier::Optimized && self.not_optimized.matches(method)) {
            return false;
        }
        let Some(limit) = self.limit else { return true };
        if tier != Tier::Optimized || inlined {
            return true;
        }
        let number = self.started.fetch_add(1, Relaxed) + 1;
        if number == limit {
            say(&format!("grimsey: compilation {number}, the last, is of {}\n", method.symbol_name()));
        }
        number <= limit
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pattern_is_read_as_people_type_it() {
        let mut pattern = super::Pattern::default();
        pattern.add(" com/shop/*::total , Cart.add,\r\n");
        let names = ["com.shop.Order.total", "com.shop.Cart.addAll", "com.shop.Order.add", "total.com.shop.Order.add"];
        assert_eq!(names.map(|name| pattern.matches_name(name)), [true, true, false, false]);
    }

    #[test]
    fn a_descriptor_counts_only_if_the_pattern_has_one() {
        let mut pattern = super::Pattern::default();
        pattern.add("A.f(Ljava/lang/String;)J [optimized], Cart");
        let names = ["A.f(Ljava.lang.String;)J", "A.f(I)J", "A.g(LCart;)V", "Cart.g()V"];
        assert_eq!(names.map(|name| pattern.matches_name(name)), [true, false, false, true]);
    }
}
