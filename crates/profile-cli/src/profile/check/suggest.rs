//! Why a rule matches nothing, and what it probably should say now.

use std::collections::{BTreeMap, HashMap, HashSet};

use grimsey_profile::{App, Direction, Rule, descriptor};

/// Parts of the names that javac, kotlinc, D8 and R8 invent. They change with unrelated edits.
const MADE_CLASS_MARKS: [&str; 9] = [
    "$$ExternalSynthetic",
    "$$InternalSynthetic",
    "$$Lambda",
    "$$inlined$",
    "$sam$",
    "$-CC",
    "$-EL",
    "$WhenMappings",
    "$r8$",
];
const MADE_METHOD_MARKS: [&str; 8] =
    ["lambda$", "$lambda", "$r8$", "$$Nest$", "access$", "$default$", "$bridge", "$jacoco"];

pub const OBFUSCATED: &str = "the name is obfuscated";

/// How alike two names must be, from 0 to 1.
const MIN_LIKENESS: f64 = 0.6;
/// How many methods must vouch for a class with another name in another package.
const MIN_SHARED_METHODS: usize = 3;
/// Keeps the work for one rule bounded when a name such as `run()V` is everywhere.
const MAX_CANDIDATES: usize = 500;

pub fn is_compiler_made(rule: &Rule) -> bool {
    let is_made_class = |text: &str| {
        let is_anonymous = |after: &str| after.starts_with(|c: char| c.is_ascii_digit());
        MADE_CLASS_MARKS.iter().any(|mark| text.contains(mark)) || text.split('$').skip(1).any(is_anonymous)
    };
    let (name, signature) = rule.method.as_deref().and_then(|method| method.split_once('(')).unwrap_or_default();
    is_made_class(&rule.class) || is_made_class(signature) || MADE_METHOD_MARKS.iter().any(|mark| name.contains(mark))
}

/// Splits `Lshop/Circle;` into `Lshop/` and `Circle;`.
fn split_class(class: &str) -> (&str, &str) {
    class.split_at(class.rfind('/').map_or(usize::from(class.starts_with('L')), |slash| slash + 1))
}

fn likeness(a: &str, b: &str) -> f64 {
    let (a, b) = (a.trim_end_matches(';').to_lowercase(), b.trim_end_matches(';').to_lowercase());
    let (short, long) = if a.len() < b.len() { (&a, &b) } else { (&b, &a) };
    // Renaming often adds or drops a word.
    let floor = if short.len() >= 4 && long.contains(short.as_str()) { MIN_LIKENESS } else { 0.0 };
    strsim::normalized_levenshtein(&a, &b).max(floor)
}

/// The first of the best, if it is good enough.
fn best<T>(scored: impl Iterator<Item = (f64, T)>) -> Option<T> {
    scored
        .filter(|(score, _)| *score >= MIN_LIKENESS)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|best| best.1)
}

pub struct Suggester<'a> {
    app: &'a App,
    /// The app's classes and their methods, in original names.
    classes: BTreeMap<String, Vec<String>>,
    by_package: HashMap<String, Vec<String>>,
    by_simple_name: HashMap<String, Vec<String>>,
    by_method: HashMap<String, Vec<String>>,
    /// What the rules list for each class. A name that a rule has already is unlikely to be the new name of another.
    listed: HashMap<&'a str, HashSet<&'a str>>,
    successors: HashMap<String, Option<String>>,
}

impl<'a> Suggester<'a> {
    pub fn new(app: &'a App, rules: &'a [Rule]) -> Self {
        let mut classes: BTreeMap<String, Vec<String>> = BTreeMap::new();
        app.for_each_name(|class, method| {
            classes.entry(class.to_owned()).or_default().extend(method.map(str::to_owned))
        });
        for methods in classes.values_mut() {
            methods.sort();
        }
        let [mut by_package, mut by_simple_name, mut by_method] = <[HashMap<String, Vec<String>>; 3]>::default();
        for (class, methods) in &classes {
            let (package, simple_name) = split_class(class);
            by_package.entry(package.to_owned()).or_default().push(class.clone());
            by_simple_name.entry(simple_name.to_owned()).or_default().push(class.clone());
            for method in methods {
                by_method.entry(method.clone()).or_default().push(class.clone());
            }
        }
        let mut listed: HashMap<_, HashSet<_>> = HashMap::new();
        for rule in rules {
            listed.entry(rule.class.as_str()).or_default().extend(rule.method.as_deref());
        }
        Self { app, classes, by_package, by_simple_name, by_method, listed, successors: HashMap::new() }
    }

    pub fn explain(&mut self, rule: &Rule) -> (&'static str, Option<Rule>) {
        let renamed = |class: &str, method: Option<&str>| {
            let mut new = rule.clone();
            (new.class, new.method, new.calls) = (class.to_owned(), method.map(str::to_owned), Vec::new());
            new
        };
        let original = self.app.mapping().rule(Direction::ToOriginal, rule);
        let is_renamed = self.app.mapping().class(Direction::ToOriginal, &rule.class) != rule.class;
        if is_renamed
            && !self.classes.contains_key(&rule.class)
            && self.has(&original.class, original.method.as_deref())
        {
            return (OBFUSCATED, Some(original));
        }
        if rule.class.contains(['*', '?']) {
            return ("the wildcard matches nothing", None);
        }
        let element = rule.class.trim_start_matches('[');
        let brackets = &rule.class[..rule.class.len() - element.len()];
        let exact_method = if rule.has_wildcard() { None } else { rule.method.as_deref() };
        if self.classes.contains_key(element) {
            let Some(method) = exact_method else { return ("the wildcard matches nothing", None) };
            let found = self.similar_method(element, method).map(|method| renamed(element, Some(method)));
            return ("no such method", found.or_else(|| Some(renamed(self.new_home(element, method)?, Some(method)))));
        }
        if !self.successors.contains_key(element) {
            self.successors.insert(element.to_owned(), self.similar_class(element).map(str::to_owned));
        }
        let found = self.successors[element].as_deref().and_then(|class| {
            let Some(method) = exact_method else {
                return Some(renamed(&format!("{brackets}{class}"), rule.method.as_deref()));
            };
            let method = method.replace(element, class);
            Some(renamed(
                class,
                Some(if self.has(class, Some(&method)) { &method } else { self.similar_method(class, &method)? }),
            ))
        });
        ("no such class", found)
    }

    fn has(&self, class: &str, method: Option<&str>) -> bool {
        self.classes.get(class).is_some_and(|methods| {
            method.is_none_or(|method| methods.binary_search_by(|known| known.as_str().cmp(method)).is_ok())
        })
    }

    fn is_listed(&self, class: &str, method: &str) -> bool {
        self.listed.get(class).is_some_and(|methods| methods.contains(method))
    }

    /// A class that moved keeps its name; one that was renamed keeps its methods and most often its package.
    fn similar_class(&self, class: &str) -> Option<&str> {
        let (package, simple_name) = split_class(class);
        let methods = self.listed.get(class).into_iter().flatten().filter(|method| !method.starts_with('<'));
        let methods: Vec<_> = methods.copied().collect();
        let mut shared: BTreeMap<&str, usize> = BTreeMap::new();
        let mut telling = 0.0;
        for owners in methods
            .iter()
            .filter_map(|&method| self.by_method.get(method))
            .filter(|owners| owners.len() <= MAX_CANDIDATES)
        {
            for owner in owners {
                *shared.entry(owner).or_default() += 1;
            }
            telling += if owners.len() == 1 { 1.0 } else { 0.5 };
        }
        let neighbours = self.by_package.get(package).map_or(&[][..], |all| around(all, class));
        let namesakes = self.by_simple_name.get(simple_name).into_iter().flatten().take(MAX_CANDIDATES);
        let candidates = namesakes.chain(neighbours).map(String::as_str).chain(shared.keys().copied());
        let is_plausible = |candidate: &&str| {
            let (its_package, its_name) = split_class(candidate);
            let is_kin = |&count: &usize| count >= MIN_SHARED_METHODS && 2 * count > methods.len();
            let is_kin = shared.get(candidate).is_some_and(is_kin);
            // Unrelated libraries share names such as `Buffer`, and generated methods such as `equals-impl`.
            let is_same_project = its_package.split('/').next() == package.split('/').next();
            let is_namesake =
                its_name == simple_name && (is_same_project || is_kin || methods.len() < MIN_SHARED_METHODS);
            its_package == package || is_namesake || is_kin && is_same_project
        };
        best(candidates.filter(is_plausible).map(|candidate| {
            let (its_package, its_name) = split_class(candidate);
            let overlap =
                shared.get(candidate).map_or(0.0, |&n| n as f64 / methods.len() as f64) * f64::min(telling, 1.0);
            let moved = if its_package == package { 0.0 } else { 0.2 * (1.0 - likeness(its_package, package)) };
            let taken = if self.listed.contains_key(candidate) { 0.1 } else { 0.0 };
            (likeness(its_name, simple_name) * (1.0 - 0.3 * overlap) + 0.7 * overlap - moved - taken, candidate)
        }))
    }

    /// The same name with other parameters, or a like name with the same ones.
    fn similar_method(&self, class: &str, method: &str) -> Option<&str> {
        let (name, parameters, result) = descriptor::split_method(method)?;
        let signature = &method[name.len()..];
        let methods = around(self.classes.get(class)?, method);
        let is_heir = |candidate: &&String| {
            candidate.ends_with(signature) && !candidate.starts_with('<') && !self.is_listed(class, candidate)
        };
        let heirs: Vec<_> = methods.iter().filter(is_heir).take(2).collect();
        best(methods.iter().filter_map(|candidate| {
            let (its_name, its_parameters, its_result) = descriptor::split_method(candidate)?;
            let score = if its_name == name {
                1.0 + strsim::sorensen_dice(signature, &candidate[name.len()..])
            } else if (its_parameters, its_result) != (parameters, result) {
                likeness(its_name, name) - 0.25
            } else if heirs == [candidate] && !parameters.is_empty() && !name.starts_with('<') {
                // The only method left with this signature, whatever it is called now.
                likeness(its_name, name).max(MIN_LIKENESS)
            } else {
                likeness(its_name, name)
            };
            Some((score - if self.is_listed(class, candidate) { 0.05 } else { 0.0 }, candidate.as_str()))
        }))
    }

    /// The one other class that has the method, or the one in the same package.
    fn new_home(&self, class: &str, method: &str) -> Option<&str> {
        let owners =
            self.by_method.get(method).filter(|owners| owners.len() <= MAX_CANDIDATES && !method.starts_with('<'))?;
        let mut near = owners.iter().filter(|owner| owners.len() == 1 || split_class(owner).0 == split_class(class).0);
        match (near.next(), near.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        }
    }
}

/// The part of a sorted list that is nearest to `name`.
fn around<'a>(sorted: &'a [String], name: &str) -> &'a [String] {
    let start = sorted.partition_point(|other| other.as_str() < name).saturating_sub(MAX_CANDIDATES / 2);
    let start = start.min(sorted.len().saturating_sub(MAX_CANDIDATES));
    &sorted[start..sorted.len().min(start + MAX_CANDIDATES)]
}
