//! Finds the rules that match a class or a method, without trying each of them.

use aho_corasick::AhoCorasick;
use foldhash::HashMap;

use crate::Rule;
use crate::text::{MethodPattern, Pattern, has_wildcard};

/// Trying this many patterns is cheaper than a search for their parts.
const FEW: usize = 8;

/// Rules by the class that they name.
pub(super) struct RuleIndex<'r> {
    exact: HashMap<&'r str, Group<'r>>,
    wild: Vec<(Pattern<'r>, Group<'r>)>,
    sieve: Sieve,
    /// By element.
    pub arrays: HashMap<&'r str, Vec<usize>>,
    pub primitives: Vec<usize>,
}

/// The rules that have the same class, or pattern for classes.
pub(super) struct Group<'r> {
    /// Those about the class itself.
    pub class: Vec<usize>,
    with_code: Vec<usize>,
    /// Sorted.
    exact: Vec<(&'r str, usize)>,
    wild: Vec<(usize, MethodPattern<'r>)>,
    sieve: Sieve,
}

/// Passes only the patterns whose most telling run of plain characters is in a name.
struct Sieve {
    /// With the patterns that wait for each of its words.
    search: Option<(AhoCorasick, Vec<Vec<usize>>)>,
    always: Vec<usize>,
}

impl Sieve {
    fn new(patterns: &[&str]) -> Self {
        let open = || Self { search: None, always: (0..patterns.len()).collect() };
        if patterns.len() <= FEW {
            return open();
        }
        let runs = |at: usize| patterns[at].split(['*', '?']).filter(|run| !run.is_empty());
        let mut uses: HashMap<&str, usize> = HashMap::default();
        for run in (0..patterns.len()).flat_map(runs) {
            *uses.entry(run).or_default() += 1;
        }
        let (mut waiting, mut always) = (HashMap::<&str, Vec<usize>>::default(), Vec::new());
        for at in 0..patterns.len() {
            match runs(at).min_by_key(|run| (uses[run], std::cmp::Reverse(run.len()))) {
                Some(run) => waiting.entry(run).or_default().push(at),
                None => always.push(at),
            }
        }
        let (words, waiting): (Vec<_>, Vec<_>) = waiting.into_iter().unzip();
        AhoCorasick::new(words).map_or_else(|_| open(), |search| Self { search: Some((search, waiting)), always })
    }

    fn candidates(&self, name: &str) -> Vec<usize> {
        let mut candidates = self.always.clone();
        if let Some((search, waiting)) = &self.search {
            candidates
                .extend(search.find_overlapping_iter(name).flat_map(|found| &waiting[found.pattern().as_usize()]));
            candidates.sort_unstable();
            candidates.dedup();
        }
        candidates
    }
}

impl<'r> RuleIndex<'r> {
    pub fn new(rules: &'r [Rule]) -> Self {
        let (mut by_class, mut arrays) = <(HashMap<&str, Vec<usize>>, HashMap<&str, Vec<usize>>)>::default();
        let mut primitives = Vec::new();
        for (position, rule) in rules.iter().enumerate() {
            let element = rule.class.trim_start_matches('[');
            if has_wildcard(&rule.class) || element.len() > 1 && element == rule.class {
                by_class.entry(&rule.class).or_default().push(position);
            } else if element.len() == 1 {
                primitives.push(position);
            } else {
                arrays.entry(element).or_default().push(position);
            }
        }
        let groups = by_class.into_iter().map(|(class, members)| (class, Group::new(rules, &members)));
        let (mut wild, exact): (Vec<_>, Vec<_>) = groups.partition(|(class, _)| has_wildcard(class));
        wild.sort_by_key(|(class, _)| *class);
        let sieve = Sieve::new(&wild.iter().map(|(class, _)| *class).collect::<Vec<_>>());
        let wild = wild.into_iter().map(|(class, group)| (Pattern::new(class), group)).collect();
        Self { exact: exact.into_iter().collect(), wild, sieve, arrays, primitives }
    }

    /// The rules whose class part matches a class.
    pub fn groups(&self, class: &str) -> Vec<&Group<'r>> {
        let wild = self.sieve.candidates(class).into_iter().map(|at| &self.wild[at]);
        let wild = wild.filter(|(pattern, _)| pattern.matches(class)).map(|(_, group)| group);
        self.exact.get(class).into_iter().chain(wild).collect()
    }
}

impl<'r> Group<'r> {
    fn new(rules: &'r [Rule], members: &[usize]) -> Self {
        let (mut class, mut with_code, mut exact) = (Vec::new(), Vec::new(), Vec::new());
        let (mut wild, mut patterns) = (Vec::new(), Vec::new());
        for &rule in members {
            match rules[rule].method.as_deref() {
                None => class.push(rule),
                Some(Rule::ALL_METHODS) => {
                    class.push(rule);
                    with_code.push(rule);
                }
                Some(method) if has_wildcard(method) => {
                    wild.push((rule, MethodPattern::new(method)));
                    patterns.push(method);
                }
                Some(method) => exact.push((method, rule)),
            }
        }
        exact.sort_unstable();
        Self { class, with_code, exact, wild, sieve: Sieve::new(&patterns) }
    }

    pub fn has_methods(&self) -> bool {
        !(self.with_code.is_empty() && self.exact.is_empty() && self.wild.is_empty())
    }

    pub fn matching(&self, method: &str, has_code: bool) -> impl Iterator<Item = usize> {
        let exact = &self.exact[self.exact.partition_point(|&(text, _)| text < method)..];
        let exact = exact.iter().take_while(move |&&(text, _)| text == method).map(|&(_, rule)| rule);
        let wild = self.sieve.candidates(method).into_iter().map(|at| &self.wild[at]);
        let wild = wild.filter(move |(_, pattern)| pattern.matches(method)).map(|&(rule, _)| rule);
        exact.chain(wild).chain(if has_code { &self.with_code[..] } else { &[] }.iter().copied())
    }
}
