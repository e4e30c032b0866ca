//! What a mapping shows of R8's work besides renaming: where the code of a class or method went, and what R8 made itself.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::{Direction, Mapping, Member};
use crate::App;
use crate::app::ClassFile;

/// Keys are original names, and values shipped ones, unless it says otherwise.
#[derive(Debug, Clone, Default)]
pub(crate) struct Lineage {
    /// For a class that is gone, those that have its members now.
    pub merged_into: HashMap<String, BTreeSet<String>>,
    /// For a class that is gone, those that have copies of its code.
    pub inlined_into: HashMap<String, BTreeSet<String>>,
    /// By class and method: the methods that stand for it under another's name, as a lambda's or a merged class's do.
    pub absorbed: HashMap<String, HashMap<String, BTreeSet<Member>>>,
    /// The reverse of `absorbed`, by shipped class and method.
    pub guests: HashMap<Member, BTreeSet<Member>>,
    /// By shipped name.
    pub synthetic_classes: HashSet<String>,
    /// By shipped class and name: a bridge may have the original name of the method that it leads to.
    pub synthetic_methods: HashMap<String, HashSet<String>>,
}

impl Lineage {
    pub(super) fn merge(&mut self, class: &str, target: &str) {
        self.merged_into.entry(class.to_owned()).or_default().insert(target.to_owned());
    }

    pub(super) fn absorb(&mut self, method: Member, host: Member) {
        self.guests.entry(host.clone()).or_default().insert(method.clone());
        self.absorbed.entry(method.0).or_default().entry(method.1).or_default().insert(host);
    }

    pub(super) fn rehost(&mut self, old: &Member, new: &Member) {
        for guest in self.guests.remove(old).into_iter().flatten() {
            if let Some(hosts) = self.absorbed.get_mut(&guest.0).and_then(|methods| methods.get_mut(&guest.1)) {
                hosts.remove(old);
            }
            self.absorb(guest, new.clone());
        }
    }

    /// The classes that load in place of one that is gone. Code that is copied into several tells nothing of any.
    pub fn heirs(&self, class: &str) -> impl Iterator<Item = &String> {
        let only_host = self.inlined_into.get(class).filter(|hosts| hosts.len() == 1);
        self.merged_into.get(class).or(only_host).into_iter().flatten()
    }

    pub fn hosts(&self, class: &str, method: &str) -> impl Iterator<Item = &Member> {
        self.absorbed.get(class).and_then(|methods| methods.get(method)).into_iter().flatten()
    }

    /// The classes and methods that may have heirs or hosts, to match rules against.
    pub fn program(&self) -> App {
        let gone = self.merged_into.keys().chain(self.inlined_into.keys());
        let mut classes: BTreeMap<&String, Vec<_>> = gone.map(|class| (class, Vec::new())).collect();
        for (class, methods) in &self.absorbed {
            classes.insert(class, methods.keys().map(|method| (method.clone(), true)).collect());
        }
        let class = |(descriptor, methods): (&String, _)| ClassFile { descriptor: descriptor.clone(), methods };
        App::from_classes(classes.into_iter().map(class).collect())
    }
}

impl Mapping {
    /// Whether the compiler made this method of the shipped app.
    pub(crate) fn is_synthetic(&self, class: &str, method: &str) -> bool {
        self.lineage.synthetic_methods.get(class).is_some_and(|methods| methods.contains(method))
            || self.lineage.synthetic_classes.contains(class) && !self.lists(Direction::ToOriginal, class, Some(method))
    }
}
