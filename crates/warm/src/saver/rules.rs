//! A snapshot as baseline-profile rules, in the names of the source. They have no inline caches, since profgen skips a line that has one.

use grimsey_profile::{Dialect, Flags, Result, Rule, RuleSet, files};
use grimsey_runtime::MemberName;

use super::snapshot::Snapshot;

pub fn parse(bytes: &[u8]) -> Result<RuleSet> {
    Rule::parse_all(&files::text(bytes), Dialect::Any).map(RuleSet::from_iter)
}

/// The earlier file's comments come first, and then all rules in order.
pub fn merged(earlier: &[u8], snapshot: &Snapshot, is_startup_only: bool) -> Result<Vec<u8>> {
    let mut rules = parse(earlier)?;
    let methods = snapshot.methods.iter().filter(|(_, usage)| !is_startup_only || usage.flags.contains(Flags::STARTUP));
    let own = methods
        .map(|(method, usage)| {
            let MemberName { class, name, descriptor } = method.source_name();
            Rule::for_method(usage.flags, format!("L{class};"), name + &descriptor)
        })
        .chain(snapshot.classes.iter().map(|class| Rule::for_class(format!("L{};", class.source_name()))));
    // A class file may have names that no rule can spell.
    let can_be_read = |rule: &Rule| {
        Rule::parse(&rule.to_string(), 0, Dialect::Profgen).is_ok_and(|read| read.as_ref() == Some(rule))
            && !rule.has_wildcard()
    };
    rules.extend(own.filter(can_be_read));
    let text = files::text(earlier);
    let comments = files::lines(&text).map(|line| line.1.trim()).filter(|line| line.starts_with('#'));
    Ok((comments.flat_map(|comment| [comment, "\n"]).collect::<String>() + &rules.to_string()).into_bytes())
}
