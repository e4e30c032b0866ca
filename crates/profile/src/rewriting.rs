//! Follows rules into a minified app, as R8 does when it is given a profile to rewrite.
//!
//! R8 knows what it did; this has only the mapping and the code. A rule about a class or method that is gone passes to
//! what took its place. What R8 made on behalf of a method in the profile, such as a lambda's class or an outline, joins
//! that method.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::builder::Slot;
use crate::text::Member;
use crate::{App, Builder, Flags, Result, Rule, TypeRef};

/// The position of a DEX file in the app, and a method's index there.
type MethodId = (usize, u16);

impl Builder<'_> {
    /// As [`add_matches`](Self::add_matches), and adds the classes and methods that R8's own rewriting of a profile keeps.
    pub fn add_rewritten(&mut self, rules: &[Rule]) -> Result<Vec<usize>> {
        let mut counts = self.add_matches(rules)?;
        let (app, lineage) = (self.app, &self.app.mapping().lineage);
        if app.mapping().is_empty() {
            return Ok(counts);
        }
        let (mut classes, mut methods) = (Vec::new(), Vec::new());
        lineage.program().match_rules(rules, |found| match found.method {
            None => classes.extend(lineage.heirs(found.class).map(|heir| (found.rule, heir))),
            Some(method) => methods.push((found.rule, found.class.to_owned(), method.to_owned())),
        });
        for (rule, class) in classes {
            let Some((dex, _)) = app.find_class(class) else { continue };
            self.add_class(Slot { dex, annotation: rules[rule].annotation.as_deref() }, class)?;
            counts[rule] += 1;
        }
        for (at, class, method) in methods {
            counts[at] +=
                usize::from(self.add_hosts(&class, &method, rules[at].flags, rules[at].annotation.as_deref())?);
        }
        self.add_synthetics()?;
        Ok(counts)
    }

    /// Gives flags to the methods that stand for an original one, and says whether there are any.
    pub(crate) fn add_hosts(
        &mut self,
        class: &str,
        method: &str,
        flags: Flags,
        annotation: Option<&str>,
    ) -> Result<bool> {
        let app = self.app;
        let hosts: Vec<_> =
            app.mapping().lineage.hosts(class, method).filter_map(|host| find_host(app, host)).collect();
        for &(dex, method) in &hosts {
            let entry = self.entry(Slot { dex, annotation })?;
            self.profile.add_method(entry, method, flags)?;
        }
        Ok(!hosts.is_empty())
    }

    pub(crate) fn add_synthetics(&mut self) -> Result<()> {
        let (app, lineage) = (self.app, &self.app.mapping().lineage);
        if lineage.synthetic_classes.is_empty() && lineage.synthetic_methods.is_empty() {
            return Ok(());
        }
        let entries = self.plain_entries.iter().enumerate();
        let entries = entries.filter_map(|(dex, &entry)| Some((dex, self.profile.dex_file(entry?)?)));
        let methods: BTreeMap<_, _> =
            entries.flat_map(|(dex, entry)| entry.methods().map(move |(index, flags)| ((dex, index), flags))).collect();
        let hosts = lineage.absorbed.values().flat_map(|methods| methods.values().flatten());
        let hosts = hosts.filter_map(|host| find_host(app, host)).collect();
        let mut closure =
            Closure { app, hosts, pending: methods.keys().copied().collect(), methods, classes: Vec::new() };
        closure.add_bridges()?;
        while let Some(method) = closure.pending.pop() {
            closure.visit(method)?;
        }
        for ((dex, method), flags) in closure.methods {
            let entry = self.entry(Slot { dex, annotation: None })?;
            self.profile.add_method(entry, method, flags)?;
        }
        for (dex, index) in closure.classes {
            let dex = self.entry(Slot { dex, annotation: None })?;
            self.profile.add_class(dex, TypeRef::Id { dex, index })?;
        }
        Ok(())
    }
}

fn find_declared(app: &App, class: &str, method: &str) -> Option<MethodId> {
    let (dex, _) = app.find_class(class)?;
    let file = &app.dex_files()[dex];
    Some((dex, file.find_method(class, method).filter(|&index| file.has_code(index))?))
}

/// An older R8 changes signatures without saying so, but keeps the names apart.
fn find_host(app: &App, (class, method): &Member) -> Option<MethodId> {
    find_declared(app, class, method).or_else(|| {
        let ((dex, definition), name) = (app.find_class(class)?, &method[..=method.find('(')?]);
        let has_name = |&&index: &&u16| app.dex_files()[dex].method(index).is_some_and(|it| it.1.starts_with(name));
        let mut namesakes = definition.methods().iter().filter(has_name);
        let (&index, other) = (namesakes.next()?, namesakes.next());
        other.is_none().then_some((dex, index))
    })
}

struct Closure<'a> {
    app: &'a App,
    /// Synthetic methods with a written one inside, whose rule decides for them.
    hosts: HashSet<MethodId>,
    methods: BTreeMap<MethodId, Flags>,
    /// Those whose flags have yet to be passed on.
    pending: Vec<MethodId>,
    /// By DEX file and type index.
    classes: Vec<(usize, u16)>,
}

impl<'a> Closure<'a> {
    fn name(&self, (dex, index): MethodId) -> (&'a str, &'a str) {
        self.app.dex_files()[dex].method(index).unwrap_or_default()
    }

    fn is_synthetic(&self, method: MethodId) -> bool {
        let (class, method) = self.name(method);
        self.app.mapping().is_synthetic(class, method)
    }

    fn raise(&mut self, method: MethodId, flags: Flags) {
        if !self.methods.get(&method).copied().unwrap_or_default().contains(flags) {
            *self.methods.entry(method).or_default() |= flags;
            self.pending.push(method);
        }
    }

    /// The app's own methods that a method calls.
    fn callees(&self, (dex, index): MethodId) -> Result<Vec<MethodId>> {
        let file = &self.app.dex_files()[dex];
        let named = file.uses(index)?.methods.into_iter().filter_map(|callee| file.method(callee));
        Ok(named.filter_map(|(class, method)| find_declared(self.app, class, method)).collect())
    }

    fn flags_of(&self, methods: &[MethodId]) -> Flags {
        methods.iter().filter_map(|method| self.methods.get(method)).fold(Flags::NONE, |all, &flags| all | flags)
    }

    fn synthetics_of(&self, class: &str) -> Vec<MethodId> {
        let Some((dex, definition)) = self.app.find_class(class) else { return Vec::new() };
        let methods = definition.methods().iter().map(|&index| (dex, index));
        methods.filter(|&method| self.is_synthetic(method) && !self.hosts.contains(&method)).collect()
    }

    /// A synthetic method that leads to one of its own class, as the dispatch of a merged class does, shares its flags.
    fn add_bridges(&mut self) -> Result<()> {
        let classes: HashSet<&str> = self.methods.keys().map(|&method| self.name(method).0).collect();
        let mut bridges = Vec::new();
        for class in classes {
            for bridge in self.synthetics_of(class) {
                let mut targets = self.callees(bridge)?;
                targets.retain(|&target| self.name(target).0 == class && !self.is_synthetic(target));
                bridges.push((bridge, self.flags_of(&targets)));
            }
        }
        for (bridge, flags) in bridges {
            self.raise(bridge, flags);
        }
        Ok(())
    }

    fn visit(&mut self, method: MethodId) -> Result<()> {
        let (flags, file) = (self.methods[&method], &self.app.dex_files()[method.0]);
        for callee in self.callees(method)? {
            if self.is_synthetic(callee) && !self.hosts.contains(&callee) {
                self.raise(callee, flags);
            }
        }
        let uses = file.uses(method.1)?;
        let used = uses.classes.iter().filter_map(|&index| file.descriptor(index)).chain([self.name(method).0]);
        for class in used.filter(|&class| self.app.mapping().lineage.synthetic_classes.contains(class)) {
            let Some((dex, definition)) = self.app.find_class(class) else { continue };
            if flags.contains(Flags::STARTUP) {
                self.classes.push((dex, definition.type_index()));
            }
            if let Some(initializer) = find_declared(self.app, class, "<clinit>()V") {
                self.raise(initializer, flags);
            }
        }
        for class in uses.instantiated.iter().filter_map(|&index| file.descriptor(index)) {
            if self.app.mapping().lineage.synthetic_classes.contains(class) {
                self.add_lambda(class, flags)?;
            }
        }
        Ok(())
    }

    /// A lambda runs when its body does. Where that is outside the app, it is taken to run once it is made.
    fn add_lambda(&mut self, class: &str, flags_of_maker: Flags) -> Result<()> {
        for method in self.synthetics_of(class) {
            let mut bodies = self.callees(method)?;
            bodies.retain(|&body| !self.is_synthetic(body) || self.methods.contains_key(&body));
            if !self.name(method).1.starts_with('<') {
                self.raise(method, if bodies.is_empty() { flags_of_maker } else { self.flags_of(&bodies) });
            }
        }
        Ok(())
    }
}
