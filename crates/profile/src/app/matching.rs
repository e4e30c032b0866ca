//! Finds what each rule matches, in one pass over the app's classes.

use foldhash::HashMap;

use super::App;
use crate::text::{MethodPattern, Pattern, has_wildcard};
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
            let candidates = index.candidates(&original);
            let mut report =
                |rule, class: &str, method: Option<&str>, target| found(Match { rule, class, method, dex, target });
            candidates.class.iter().for_each(|&rule| report(rule, &original, None, Target::Class(type_index)));
            for &rule in index.arrays.get(&*original).into_iter().flatten() {
                report(rule, &rules[rule].class, None, Target::Undefined);
            }
            if !candidates.has_methods() && self.mapping.is_empty() {
                return;
            }
            for member in members {
                let (holder, method) = self.mapping.method(Direction::ToOriginal, class, member.text);
                // R8 moves methods between classes.
                let moved = (holder != original).then(|| index.candidates(&holder));
                for rule in moved.as_ref().unwrap_or(&candidates).matching(&method, member.has_code) {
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

/// Rules by the class that they name.
#[derive(Default)]
struct RuleIndex<'r> {
    rules: &'r [Rule],
    exact: HashMap<&'r str, Vec<usize>>,
    /// By the folder that the pattern starts with, such as `Landroidx/compose/`.
    wild: HashMap<&'r str, Vec<(usize, Pattern<'r>)>>,
    /// By element.
    arrays: HashMap<&'r str, Vec<usize>>,
    primitives: Vec<usize>,
}

/// The rules whose class part matches one class.
#[derive(Default)]
struct Candidates<'r> {
    class: Vec<usize>,
    with_code: Vec<usize>,
    /// Sorted.
    exact: Vec<(&'r str, usize)>,
    wild: Vec<(usize, MethodPattern<'r>)>,
}

impl<'r> RuleIndex<'r> {
    fn new(rules: &'r [Rule]) -> Self {
        let mut index = Self { rules, ..Self::default() };
        for (position, rule) in rules.iter().enumerate() {
            let element = rule.class.trim_start_matches('[');
            if has_wildcard(&rule.class)
                && let Some(first) = rule.class.find(['*', '?'])
            {
                let folder = &rule.class[..rule.class[..first].rfind('/').map_or(0, |slash| slash + 1)];
                index.wild.entry(folder).or_default().push((position, Pattern::new(&rule.class)));
            } else if element.len() == 1 {
                index.primitives.push(position);
            } else if element.len() < rule.class.len() {
                index.arrays.entry(element).or_default().push(position);
            } else {
                index.exact.entry(element).or_default().push(position);
            }
        }
        index
    }

    fn candidates(&self, class: &str) -> Candidates<'r> {
        let folders = [0].into_iter().chain(class.match_indices('/').map(|(slash, _)| slash + 1));
        let wild =
            folders.take_while(|_| !self.wild.is_empty()).filter_map(|end| self.wild.get(&class[..end])).flatten();
        let wild = wild.filter(|(_, pattern)| pattern.matches(class)).map(|(rule, _)| rule);
        let mut candidates = Candidates::default();
        for &rule in self.exact.get(class).into_iter().flatten().chain(wild) {
            match self.rules[rule].method.as_deref() {
                None => candidates.class.push(rule),
                Some(Rule::ALL_METHODS) => {
                    candidates.class.push(rule);
                    candidates.with_code.push(rule);
                }
                Some(method) if has_wildcard(method) => candidates.wild.push((rule, MethodPattern::new(method))),
                Some(method) => candidates.exact.push((method, rule)),
            }
        }
        candidates.exact.sort_unstable();
        candidates
    }
}

impl Candidates<'_> {
    fn has_methods(&self) -> bool {
        !(self.with_code.is_empty() && self.exact.is_empty() && self.wild.is_empty())
    }

    fn matching(&self, method: &str, has_code: bool) -> impl Iterator<Item = usize> {
        let exact = &self.exact[self.exact.partition_point(|&(text, _)| text < method)..];
        let exact = exact.iter().take_while(move |&&(text, _)| text == method).map(|&(_, rule)| rule);
        let wild = self.wild.iter().filter(move |(_, pattern)| pattern.matches(method)).map(|&(rule, _)| rule);
        exact.chain(wild).chain(self.with_code.iter().copied().filter(move |_| has_code))
    }
}
