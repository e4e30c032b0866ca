//! A snapshot as baseline-profile rules, in the names of the source. They have no inline caches, since profgen skips a line that has one.

use grimsey_apps::Mapping;
use grimsey_profile::{Dialect, Direction, Flags, Result, Rule, RuleSet, files};
use grimsey_runtime::MemberName;

use super::snapshot::Snapshot;
use crate::app;

pub fn parse(bytes: &[u8]) -> Result<RuleSet> {
    Rule::parse_all(&files::text(bytes), Dialect::Any).map(RuleSet::from_iter)
}

/// The earlier file with the snapshot added.
pub fn merged(
    earlier: &[u8],
    snapshot: &Snapshot,
    is_startup_only: bool,
    selection: &super::Selection,
) -> Result<Vec<u8>> {
    let (mut rules, app) = (parse(earlier)?, grimsey_apps::app().mapping().map(Mapping::app));
    let (mut own, mut shipped) = (Vec::new(), Vec::new());
    let mut add = |as_shipped: Rule, in_source: Rule| match app {
        Some(app) if app.mapping().lists(Direction::ToOriginal, &as_shipped.class, None) => shipped.push(as_shipped),
        _ => own.push(in_source),
    };
    let methods = snapshot.methods.iter().filter(|(_, usage)| !is_startup_only || usage.flags.contains(Flags::STARTUP));
    for (method, usage) in methods {
        let MemberName { class, name, descriptor } = method.source_name();
        add(
            Rule::for_method(usage.flags, app::descriptor(method.class), app::signature(method)),
            Rule::for_method(usage.flags, format!("L{class};"), name + &descriptor),
        );
    }
    for class in &snapshot.classes {
        add(Rule::for_class(app::descriptor(class)), Rule::for_class(format!("L{};", class.source_name())));
    }
    if let Some(app) = app {
        own.extend(app.source_rules(&shipped)?);
        // A run without the mapping may have written the file.
        let (shipped, original) = app.mapping().partition_shipped(rules.iter().collect());
        rules = original.into_iter().chain(app.source_rules(&shipped)?).collect();
    }
    own.retain(|rule| selection.has_source(rule.class.strip_prefix('L').unwrap_or_default().trim_end_matches(';')));
    Ok(render(earlier, rules, own).into_bytes())
}

/// The earlier file's comments come first, and then its `rules` and the `new` ones, in order.
fn render(earlier: &[u8], mut rules: RuleSet, new: Vec<Rule>) -> String {
    // A class file may have names that no rule can spell.
    let can_be_read = |rule: &Rule| {
        Rule::parse(&rule.to_string(), 0, Dialect::Profgen).is_ok_and(|read| read.as_ref() == Some(rule))
            && !rule.has_wildcard()
    };
    rules.extend(new.into_iter().filter(can_be_read));
    let text = files::text(earlier);
    let comments = files::lines(&text).map(|line| line.1.trim()).filter(|line| line.starts_with('#'));
    comments.flat_map(|comment| [comment, "\n"]).collect::<String>() + &rules.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(earlier: &str, new: Vec<Rule>) -> String {
        render(earlier.as_bytes(), parse(earlier.as_bytes()).unwrap(), new)
    }

    #[test]
    fn a_save_keeps_comments_and_unites_flags() {
        let new = vec![Rule::for_method(Flags::POST_STARTUP, "LB;", "m()V"), Rule::for_class("LA;")];
        let text = add("HLB;->m()V\n  # by hand\nLC;\n", new.clone());
        assert_eq!(text, "# by hand\nLA;\nHPLB;->m()V\nLC;\n");
        assert_eq!(add(&text, new), text);
    }

    #[test]
    fn a_name_that_no_rule_can_spell_is_left_out() {
        let names = ["fine()V", "any*()V", "two\nlines()V"];
        assert_eq!(add("", names.map(|name| Rule::for_method(Flags::HOT, "LA;", name)).into()), "HLA;->fine()V\n");
    }
}
