//! Carrying rules through a mapping, and a profile from one build to the next.

use std::collections::HashMap;
use std::fmt;

use crate::builder::Slot;
use crate::{App, AppDex, Builder, Call, Direction, InlineCache, Mapping, Names, Profile, Result, Rule, Seen};

/// Something that had no counterpart on the other side.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loss {
    /// The class or method, as a rule.
    pub rule: Rule,
    /// What became of it.
    pub reason: LossReason,
}

/// Why a [`Loss`] came about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum LossReason {
    /// The other side has no such class or method.
    Gone,
    /// R8 inlined or removed it.
    OptimizedAway,
    /// The mapping does not list its class, so the rule was kept under its old name.
    Unmapped,
    /// The method was kept, but no longer makes the call at this pc.
    CallChanged(u16),
    /// The call at this pc was kept, but misses types since one of its receivers is gone.
    ReceiverGone(u16),
}

impl fmt::Display for LossReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gone => f.write_str("gone"),
            Self::OptimizedAway => f.write_str("inlined or removed by R8"),
            Self::Unmapped => f.write_str("not in the mapping, kept as it was"),
            Self::CallChanged(pc) => write!(f, "the call at pc {pc} changed"),
            Self::ReceiverGone(pc) => write!(f, "a receiver of the call at pc {pc} is gone"),
        }
    }
}

impl Loss {
    fn missing(rule: Rule, mapping: &Mapping) -> Self {
        let optimized = mapping.was_optimized_away(&rule.class, rule.method.as_deref());
        Self { rule, reason: if optimized { LossReason::OptimizedAway } else { LossReason::Gone } }
    }
}

impl Mapping {
    /// A rule without wildcards, with every name in it taken to the other side.
    pub fn rule(&self, direction: Direction, rule: &Rule) -> Rule {
        let mut renamed = rule.clone();
        let rename = |class: &mut String| *class = self.class(direction, class).into_owned();
        match &rule.method {
            Some(method) => {
                let (class, method) = self.method(direction, &rule.class, method);
                (renamed.class, renamed.method) = (class.into(), Some(method.into()));
            }
            None => rename(&mut renamed.class),
        }
        for group in &mut renamed.calls {
            if let Some(class) = &mut group.declared {
                rename(class);
            }
            if let Seen::Types(types) = &mut group.seen {
                for class in types {
                    rename(class);
                }
            }
        }
        renamed
    }

    /// Takes rules to the other side, in order. Wildcards are expanded over the names that the mapping lists.
    pub fn remap(&self, direction: Direction, rules: &[Rule]) -> (Vec<Rule>, Vec<Loss>) {
        let is_pattern = |rule: &&Rule| {
            rule.has_wildcard()
                && (rule.method.as_deref() != Some(Rule::ALL_METHODS) || rule.class.contains(['*', '?']))
        };
        let patterns: Vec<Rule> = rules.iter().filter(is_pattern).cloned().collect();
        let mut expansions = self.source_program(direction).expand(&patterns).into_iter();
        let (mut kept, mut losses) = (Vec::new(), Vec::new());
        for rule in rules {
            if is_pattern(&rule) {
                let exact = expansions.next().unwrap_or_default();
                if exact.is_empty() {
                    losses.push(Loss { rule: rule.clone(), reason: LossReason::Gone });
                }
                kept.extend(exact.iter().map(|rule| self.rule(direction, rule)));
                continue;
            }
            let successors = if direction == Direction::ToObfuscated { self.successors(rule) } else { Vec::new() };
            if !successors.is_empty() && !self.lists(direction, &rule.class, rule.method.as_deref()) {
                kept.extend(successors);
                continue;
            }
            let renamed = self.rule(direction, rule);
            let reason = self.fate(direction, rule, &renamed);
            losses.extend(reason.map(|reason| Loss { rule: rule.clone(), reason }));
            if matches!(reason, None | Some(LossReason::Unmapped)) {
                kept.push(renamed);
            }
        }
        (kept, losses)
    }

    /// The rule, for what R8 has merged its class or method into.
    fn successors(&self, rule: &Rule) -> Vec<Rule> {
        let about = |class: &String, method: Option<&String>| Rule {
            class: class.clone(),
            method: method.cloned(),
            calls: Vec::new(),
            ..rule.clone()
        };
        match &rule.method {
            None => self.lineage.merged_into.get(&rule.class).into_iter().flatten().map(|it| about(it, None)).collect(),
            Some(method) => self.lineage.hosts(&rule.class, method).map(|it| about(&it.0, Some(&it.1))).collect(),
        }
    }

    fn fate(&self, direction: Direction, rule: &Rule, renamed: &Rule) -> Option<LossReason> {
        let method = rule.method.as_deref().filter(|&method| method != Rule::ALL_METHODS);
        if self.lists(direction, &rule.class, method) || !rule.class.ends_with(';') {
            None
        } else if direction == Direction::ToObfuscated && self.was_optimized_away(&rule.class, method) {
            Some(LossReason::OptimizedAway)
        } else if self.rule(direction.reversed(), renamed).name() != rule.name() {
            // Kept as it is, the name would stand for something else.
            Some(LossReason::Gone)
        } else {
            (!self.lists(direction, &rule.class, None)).then_some(LossReason::Unmapped)
        }
    }
}

impl App {
    /// For each rule, the exact rules that say the same of this app.
    pub fn expand(&self, rules: &[Rule]) -> Vec<Vec<Rule>> {
        let mut expansions = vec![Vec::new(); rules.len()];
        self.match_rules(rules, |found| {
            let rule = &rules[found.rule];
            let exact = match found.method {
                Some(_) if rule.flags.is_empty() => return,
                Some(method) => Rule { calls: rule.calls.clone(), ..Rule::for_method(rule.flags, found.class, method) },
                None => Rule::for_class(found.class),
            };
            expansions[found.rule].push(Rule { line: rule.line, annotation: rule.annotation.clone(), ..exact });
        });
        expansions
    }
}

impl Profile {
    /// Moves a profile of the build `old` onto the build `new`, by the names from before their [mappings](App::mapping).
    ///
    /// A call site follows its call if the method still calls that callee as many times. Fails if `old` lacks one of
    /// the profile's DEX files.
    pub fn remap(&self, old: &App, new: &App) -> Result<(Self, Vec<Loss>)> {
        let names = Names::new(self, old);
        let style = self.dex_files().next().map(|entry| crate::DexId::new(entry.id().split_key().0, 0));
        let key = |_, dex: &AppDex| style.as_ref().map(|style| dex.key_beside(style, self.version)).unwrap_or_default();
        let mut remap = Remap { names, old, builder: Builder::with_keys(new, self.version, key), losses: Vec::new() };
        for (dex, entry) in (0..).zip(self.dex_files()) {
            let id = entry.id();
            let Some(file) = remap.names.dex_file(dex) else {
                let cause =
                    format!("the old build has no DEX file with the checksum of {}, {:08x}", id.key, id.checksum);
                return Err(crate::Error::new(crate::ErrorKind::Conflict, cause));
            };
            let annotation = id.split_key().1;
            remap.classes(dex, annotation)?;
            for (index, flags) in entry.methods() {
                let Some((class, method)) = file.method(index) else { continue };
                let rule = old.mapping().rule(Direction::ToOriginal, &Rule::for_method(flags, class, method));
                let sites: Vec<_> = entry.inline_caches(index).collect();
                remap.method(rule, annotation, (file, index), &sites)?;
            }
        }
        remap.builder.add_synthetics()?;
        let (profile, _) = remap.builder.finish()?;
        Ok((profile.sorted(), remap.losses))
    }
}

struct Remap<'a> {
    names: Names<'a>,
    old: &'a App,
    builder: Builder<'a>,
    losses: Vec<Loss>,
}

impl Remap<'_> {
    /// The new name of a class of the old build, unless that name now belongs to another class.
    fn carry(&self, descriptor: &str) -> Option<String> {
        let (original, mapping) =
            (self.old.mapping().class(Direction::ToOriginal, descriptor), self.builder.app.mapping());
        let renamed = mapping.class(Direction::ToObfuscated, &original);
        (mapping.class(Direction::ToOriginal, &renamed) == original).then(|| renamed.into_owned())
    }

    fn classes(&mut self, dex: u16, annotation: Option<&str>) -> Result<()> {
        let new = self.builder.app;
        for class in self.names.classes(dex) {
            let Some(descriptor) = self.names.class(class) else { continue };
            let home = |name: String| {
                let element = name.trim_start_matches('[');
                let primitive = (element.len() == 1 && !new.dex_files().is_empty()).then_some(0);
                Some((new.find_class(element).map(|found| found.0).or(primitive)?, name))
            };
            let original = self.old.mapping().class(Direction::ToOriginal, descriptor);
            let heirs = new.mapping().lineage.heirs(&original).cloned();
            let homes: Vec<_> = self.carry(descriptor).into_iter().chain(heirs).filter_map(home).collect();
            if homes.is_empty() {
                self.losses.push(Loss::missing(Rule::for_class(original), new.mapping()));
            }
            for (dex, name) in homes {
                self.builder.add_class(Slot { dex, annotation }, &name)?;
            }
        }
        Ok(())
    }

    fn method(
        &mut self,
        rule: Rule,
        annotation: Option<&str>,
        old: (&AppDex, u16),
        sites: &[(u16, &InlineCache)],
    ) -> Result<()> {
        let new = self.builder.app;
        let renamed = new.mapping().rule(Direction::ToObfuscated, &rule);
        let found = new.find_class(&renamed.class).and_then(|(dex, _)| {
            let method = new.dex_files()[dex].find_method(&renamed.class, renamed.method.as_deref()?)?;
            (new.mapping().rule(Direction::ToOriginal, &renamed) == rule).then_some((dex, method))
        });
        let Some((dex, method)) = found else {
            if !self.builder.add_hosts(
                &rule.class,
                rule.method.as_deref().unwrap_or_default(),
                rule.flags,
                annotation,
            )? {
                self.losses.push(Loss::missing(rule, new.mapping()));
            }
            return Ok(());
        };
        let slot = Slot { dex, annotation };
        let entry = self.builder.entry(slot)?;
        self.builder.profile.add_method(entry, method, rule.flags)?;
        if sites.is_empty() {
            return Ok(());
        }
        let (before, after) =
            (calls_by_callee(self.old, old.0, old.1)?, calls_by_callee(new, &new.dex_files()[dex], method)?);
        let pairs = before
            .iter()
            .filter_map(|(callee, pcs)| Some(pcs.iter().zip(after.get(callee).filter(|now| now.len() == pcs.len())?)));
        let moves: HashMap<&u16, &u16> = pairs.flatten().collect();
        for &(pc, cache) in sites {
            let Some(&&new_pc) = moves.get(&pc) else {
                self.losses.push(Loss { rule: rule.clone(), reason: LossReason::CallChanged(pc) });
                continue;
            };
            let mut carried = *cache;
            if let InlineCache::Types(receivers) = cache {
                let types: Option<_> = receivers.iter().map(|&class| self.carry(self.names.class(class)?)).collect();
                carried = self.builder.cache(slot, &types.map_or(Seen::MissingTypes, Seen::Types))?;
                if carried == InlineCache::MissingTypes {
                    self.losses.push(Loss { rule: rule.clone(), reason: LossReason::ReceiverGone(pc) });
                }
            }
            self.builder.profile.add_inline_cache(entry, method, new_pc, carried)?;
        }
        Ok(())
    }
}

/// The pcs of a method's virtual and interface calls, by the original name of what they call.
fn calls_by_callee(app: &App, file: &AppDex, method: u16) -> Result<HashMap<String, Vec<u16>>> {
    let mut calls: HashMap<String, Vec<u16>> = HashMap::new();
    for Call { pc, callee, .. } in file.calls(method)? {
        if let Some((class, method)) = file.method(callee) {
            let (class, method) = app.mapping().method(Direction::ToOriginal, class, method);
            calls.entry(format!("{class}->{method}")).or_default().push(pc);
        }
    }
    Ok(calls)
}
