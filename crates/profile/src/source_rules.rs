//! Takes rules about a minified app back to its source: the reverse of [`Builder::add_rewritten`].

use foldhash::HashMap;

use crate::text::has_synthetic_name;
use crate::{App, Builder, Direction, Mapping, Names, Result, Rule, Version};

impl Mapping {
    /// Splits rules into those with shipped names and the rest. A name that could be either goes with the majority.
    pub fn partition_shipped(&self, rules: Vec<Rule>) -> (Vec<Rule>, Vec<Rule>) {
        let evidence = |rule: &Rule| {
            let is_original = self.would_rename(Direction::ToObfuscated, rule)
                || self.was_optimized_away(&rule.class, rule.method.as_deref());
            i64::from(self.would_rename(Direction::ToOriginal, rule)) - i64::from(is_original)
        };
        let most_are_shipped = rules.iter().map(evidence).sum::<i64>() > 0;
        rules.into_iter().partition(|rule| evidence(rule) + i64::from(most_are_shipped) > 0)
    }
}

impl App {
    /// Rules with the source's names, from which all the `shipped` ones can be built again.
    ///
    /// A class or method stands for all that R8 merged into it. What R8 made itself is named only if nothing else leads to it.
    pub fn source_rules(&self, shipped: &[Rule]) -> Result<Vec<Rule>> {
        let (mapping, lineage) = (self.mapping(), &self.mapping().lineage);
        let mut merged: HashMap<&String, Vec<&String>> = HashMap::default();
        for (class, heirs) in lineage.merged_into.iter().filter(|(_, heirs)| heirs.len() == 1) {
            merged.entry(heirs.first().unwrap_or(class)).or_default().push(class);
        }
        let (mut written, mut made) = (Vec::new(), Vec::new());
        for rule in shipped {
            let about = |class: &String, method: Option<&String>| Rule {
                class: class.clone(),
                method: method.cloned(),
                calls: Vec::new(),
                ..rule.clone()
            };
            let (guests, is_made): (Vec<_>, _) = match &rule.method {
                None => (
                    merged.get(&rule.class).into_iter().flatten().map(|class| about(class, None)).collect(),
                    lineage.synthetic_classes.contains(&rule.class),
                ),
                Some(method) => {
                    let guests = lineage.guests.get(&(rule.class.clone(), method.clone())).into_iter().flatten();
                    let guests = guests.map(|(class, method)| about(class, Some(method)));
                    (guests.collect(), mapping.is_synthetic(&rule.class, method))
                }
            };
            written.extend(guests.into_iter().filter(|guest| !has_synthetic_name(&guest.name())));
            if is_made && rule.calls.is_empty() {
                made.push(rule);
            } else {
                written.push(mapping.rule(Direction::ToOriginal, rule));
            }
        }
        if !made.is_empty() && !self.dex_files().is_empty() {
            let built = self.rewritten(&written)?;
            made.retain(|rule| {
                let again = built.get(&rule.name());
                !again.is_some_and(|again| again.annotation == rule.annotation && again.flags.contains(rule.flags))
            });
        }
        written.extend(made.into_iter().map(|rule| mapping.rule(Direction::ToOriginal, rule)));
        Ok(written)
    }

    /// What a profile that is built from the rules has, by shipped name.
    fn rewritten(&self, rules: &[Rule]) -> Result<HashMap<String, Rule>> {
        let mut builder = Builder::with_keys(self, Version::V015, |position, _| position.to_string());
        builder.add_rewritten(rules)?;
        let (profile, _) = builder.finish()?;
        let (names, mut built) = (Names::new(&profile, self), HashMap::default());
        for dex in 0..profile.dex_files().len() as u16 {
            built.extend(names.rules(dex)?.into_iter().map(|rule| (rule.name(), rule)));
        }
        Ok(built)
    }
}
