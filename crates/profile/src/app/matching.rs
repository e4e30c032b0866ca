//! Finds what each rule matches, in one pass over the app's classes.

use super::App;
use super::rule_index::RuleIndex;
use crate::{Direction, Rule};

/// A class or method that a rule matches, under its name from before R8.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Match<'a> {
    /// The rule's position in the list.
    pub rule: usize,
    /// The descriptor of the class.
    pub class: &'a str,
    /// The method's `name(parameters)result`, unless the class itself is matched.
    pub method: Option<&'a str>,
    /// The position of the DEX file in the app; none for a class file.
    pub dex: Option<usize>,
    pub(crate) target: Target,
}

/// What is matched, in its DEX file's terms.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Target {
    Class(u16),
    Method(u16),
    /// An array or a primitive, which may have no type id.
    Undefined,
}

pub(super) struct Member<'a> {
    index: u16,
    pub text: &'a str,
    has_code: bool,
}

impl App {
    /// Reports each class that the app defines and then, with it, each of its methods, under the names from before R8.
    pub fn for_each_name(&self, mut found: impl FnMut(&str, Option<&str>)) {
        self.for_each_class(|_, _, class, members| {
            found(&self.mapping.class(Direction::ToOriginal, class), None);
            for member in members {
                let (class, method) = self.mapping.method(Direction::ToOriginal, class, member.text);
                found(&class, Some(&method));
            }
        });
    }

    /// Visits each class with its DEX file's position, its type index, its descriptor and its methods.
    pub(super) fn for_each_class(
        &self,
        mut visit: impl FnMut(Option<usize>, u16, &str, &mut dyn Iterator<Item = Member<'_>>),
    ) {
        for (position, dex) in self.dex_files.iter().enumerate() {
            for class in dex.class_defs() {
                let member =
                    |&index: &u16| Some(Member { index, text: dex.method(index)?.1, has_code: dex.has_code(index) });
                let descriptor = dex.descriptor(class.type_index()).unwrap_or_default();
                visit(Some(position), class.type_index(), descriptor, &mut class.methods().iter().filter_map(member));
            }
        }
        for class in &self.class_files {
            let mut members =
                class.methods.iter().map(|(text, has_code)| Member { index: 0, text, has_code: *has_code });
            visit(None, 0, &class.descriptor, &mut members);
        }
    }

    /// Reports each class and method that the app defines, once for every rule that matches it.
    ///
    /// An array matches if its element is defined. Order: DEX files, then class definitions.
    pub fn match_rules(&self, rules: &[Rule], mut found: impl FnMut(Match<'_>)) {
        let index = RuleIndex::new(rules);
        self.for_each_class(|dex, type_index, class, members| {
            let original = self.mapping.class(Direction::ToOriginal, class);
            let groups = index.groups(&original);
            let mut report =
                |rule, class: &str, method: Option<&str>, target| found(Match { rule, class, method, dex, target });
            for &rule in groups.iter().flat_map(|group| &group.class) {
                report(rule, &original, None, Target::Class(type_index));
            }
            for &rule in index.arrays.get(&*original).into_iter().flatten() {
                report(rule, &rules[rule].class, None, Target::Undefined);
            }
            if !groups.iter().any(|group| group.has_methods()) && self.mapping.is_empty() {
                return;
            }
            for member in members {
                let (holder, method) = self.mapping.method(Direction::ToOriginal, class, member.text);
                // R8 moves methods between classes.
                let moved = (holder != original).then(|| index.groups(&holder));
                let groups = moved.as_ref().unwrap_or(&groups);
                for rule in groups.iter().flat_map(|group| group.matching(&method, member.has_code)) {
                    report(rule, &holder, Some(&method), Target::Method(member.index));
                }
            }
        });
        for &rule in &index.primitives {
            let dex = (!self.dex_files.is_empty()).then_some(0);
            found(Match { rule, class: &rules[rule].class, method: None, dex, target: Target::Undefined });
        }
    }
}
