//! What baseline-profile rules say of the app's classes.

use std::collections::BTreeSet;

use foldhash::HashMap;
use grimsey_bytecode::mutf8;
use grimsey_classpath::ClassPath;
use grimsey_profile::{Flags, Rule, Seen};
use grimsey_runtime::Method;
use grimsey_runtime::tiering::advice::Receiver;

use super::{name_in, receiver};
use crate::app;

#[derive(Default)]
pub struct Rules {
    /// By their names.
    exact: HashMap<String, Vec<Rule>>,
    with_wildcards: Vec<Rule>,
}

fn encoded(name: &str) -> Vec<u8> {
    mutf8::encode(name).into_owned()
}

impl Rules {
    pub fn new(all: Vec<Rule>) -> Rules {
        let mut rules = Rules::default();
        for rule in all {
            if rule.has_wildcard() {
                rules.with_wildcards.push(rule);
            } else {
                rules.exact.entry(rule.name()).or_default().push(rule);
            }
        }
        rules
    }

    fn about(&self, method: &Method) -> Vec<&Rule> {
        if !app::is_app_class(method.class) {
            return Vec::new();
        }
        let (class, signature) = (app::descriptor(method.class), app::signature(method));
        let exact = self.exact.get(&format!("{class}->{signature}")).into_iter().flatten();
        exact.chain(self.with_wildcards.iter().filter(|rule| rule.matches(&class, Some(&signature)))).collect()
    }

    pub fn flags(&self, method: &Method) -> Flags {
        self.about(method).into_iter().fold(Flags::default(), |flags, rule| flags | rule.flags)
    }

    /// A group of receivers is for each call that names its class, or with no class for the first call.
    pub fn receivers(&self, method: &Method) -> Vec<Receiver> {
        let mut receivers = Vec::new();
        for group in self.about(method).into_iter().flat_map(|rule| &rule.calls) {
            let (Seen::Types(types), declared) = (&group.seen, group.declared.as_deref().map(encoded)) else {
                continue;
            };
            let is_meant = |position: usize, class: &[u8]| {
                declared.as_ref().map_or(position == 0, |declared| name_in(declared) == class)
            };
            for (_, (pc, _)) in method.dispatched_calls().enumerate().filter(|&(at, (_, class))| is_meant(at, class)) {
                receivers.extend(types.iter().map(|class| receiver(pc, &encoded(class))));
            }
        }
        receivers
    }

    /// The descriptors of their classes, and of those of their methods.
    pub fn classes(&self, class_path: &ClassPath) -> BTreeSet<Vec<u8>> {
        let patterns: Vec<Rule> = self.with_wildcards.iter().map(|rule| Rule::for_class(&rule.class)).collect();
        let all = class_path.class_names().into_iter().map(|name| format!("L{};", name.replace('.', "/")));
        let matched = all.filter(|class| patterns.iter().any(|pattern| pattern.matches(class, None)));
        matched
            .map(|class| encoded(&class))
            .chain(self.exact.values().flatten().map(|rule| encoded(&rule.class)))
            .collect()
    }
}
