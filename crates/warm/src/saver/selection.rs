//! Which classes a profile is to have.

use std::collections::HashSet;

use grimsey_classpath::ClassPath;

#[derive(Default)]
pub struct Selection {
    /// Patterns of the source's names, with dots.
    included: Vec<String>,
    excluded: Vec<String>,
    /// Shipped names, with dots.
    only: Option<HashSet<String>>,
}

fn patterns(text: &str) -> impl Iterator<Item = String> {
    let names = text.split(',').map(|name| name.trim().replace('/', "."));
    names
        .map(|name| name.trim_end_matches("**").trim_end_matches(".*").trim_end_matches('.').to_owned())
        .filter(|name| !name.is_empty())
}

/// Whether the pattern is the class, or a class or a package around it. Its `*` stands for any text.
fn covers(pattern: &str, class: &str) -> bool {
    let mut outer = class.match_indices(['.', '$']).map(|(at, _)| &class[..at]).chain([class]);
    outer.any(|name| match pattern.split_once('*').zip(pattern.rsplit_once('*')) {
        None => name == pattern,
        Some(((first, _), (_, last))) => {
            let middle = &pattern[first.len()..pattern.len() - last.len()];
            let rest = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
            rest.and_then(|rest| middle.split('*').try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)))
                .is_some()
        }
    })
}

impl Selection {
    pub fn include(&mut self, text: &str) {
        self.included.extend(patterns(text));
    }

    pub fn exclude(&mut self, text: &str) {
        self.excluded.extend(patterns(text));
    }

    pub fn include_classes_of(&mut self, path: &ClassPath) -> Result<(), String> {
        if let Some(entry) = path.passed_over().first() {
            return Err(format!("--include-classes: {}", entry.error));
        }
        self.only.get_or_insert_default().extend(path.class_names());
        Ok(())
    }

    pub fn is_everything(&self) -> bool {
        self.included.is_empty() && self.excluded.is_empty() && self.only.is_none()
    }

    pub(super) fn has_shipped(&self, class: &str) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(class))
    }

    /// `class` has dots or slashes.
    pub(super) fn has_source(&self, class: &str) -> bool {
        let class = class.replace('/', ".");
        let any = |patterns: &[String]| patterns.iter().any(|pattern| covers(pattern, &class));
        (self.included.is_empty() || any(&self.included)) && !any(&self.excluded)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_covers_what_is_inside_it_and_no_longer_name() {
        let mut selection = Selection::default();
        selection.include(" shop/** , lib.Util.*");
        selection.exclude("*Test");
        let has = |names: [&str; 3]| names.map(|name| selection.has_source(name));
        assert_eq!(has(["shop.Cart", "shop/pay/Card$1", "lib.Util$Inner"]), [true; 3]);
        assert_eq!(has(["shopping.Cart", "shop.CartTest$1", "lib.Utility"]), [false; 3]);
    }
}
