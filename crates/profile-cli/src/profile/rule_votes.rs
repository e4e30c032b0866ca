//! Counts how many rule files have each name, flag and receiver, as `Tally` does for binary profiles.

use std::collections::HashMap;

use grimsey_profile::{CallGroup, Flags, Rule, RuleSet, Seen};

const FLAGS: [Flags; 3] = [Flags::HOT, Flags::STARTUP, Flags::POST_STARTUP];

/// Annotation, class and method.
type Subject = (Option<String>, String, Option<String>);

#[derive(Default)]
pub struct RuleVotes(HashMap<Subject, Votes>);

#[derive(Default)]
struct Votes {
    runs: u32,
    flags: [u32; FLAGS.len()],
    /// By declared receiver and one thing seen there.
    calls: HashMap<(Option<String>, Seen), u32>,
}

impl RuleVotes {
    pub fn add(&mut self, run: &RuleSet) {
        let mut previous = None;
        for rule in run.iter() {
            let subject = (rule.annotation, rule.class, rule.method);
            let votes = self.0.entry(subject.clone()).or_default();
            // Short and long inline caches of one method come as two rules, which are one vote.
            if previous.as_ref() != Some(&subject) {
                votes.runs += 1;
                for (count, flag) in votes.flags.iter_mut().zip(FLAGS) {
                    *count += u32::from(rule.flags.contains(flag));
                }
            }
            previous = Some(subject);
            for group in rule.calls {
                let mut vote = |seen| *votes.calls.entry((group.declared.clone(), seen)).or_default() += 1;
                match group.seen {
                    Seen::Types(types) => {
                        for class in types {
                            vote(Seen::Types(vec![class]));
                        }
                    }
                    state => vote(state),
                }
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (subject, theirs) in other.0 {
            let ours = self.0.entry(subject).or_default();
            ours.runs += theirs.runs;
            for (ours, theirs) in ours.flags.iter_mut().zip(theirs.flags) {
                *ours += theirs;
            }
            for (call, count) in theirs.calls {
                *ours.calls.entry(call).or_default() += count;
            }
        }
    }

    pub fn seen_by(self, quorum: u32) -> RuleSet {
        let rule = |((annotation, class, method), votes): (Subject, Votes)| {
            let mut rule = Rule::for_class(class);
            (rule.annotation, rule.method) = (annotation, method);
            let bar = quorum.min(votes.flags.into_iter().max().unwrap_or(0)).max(1);
            for (flag, _) in FLAGS.into_iter().zip(votes.flags).filter(|&(_, count)| count >= bar) {
                rule.flags |= flag;
            }
            let calls = votes.calls.into_iter().filter(|&(_, count)| count >= quorum);
            rule.calls = calls.map(|((declared, seen), _)| CallGroup { declared, seen }).collect();
            rule
        };
        self.0.into_iter().filter(|(_, votes)| votes.runs >= quorum).map(rule).collect()
    }
}
