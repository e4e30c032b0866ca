//! The final fields of new objects, remembered across loops and calls.
//!
//! A stream's stages, a wrapper and a lambda keep what they call in such fields. So each use of them knows its own receivers,
//! whatever the profiles of the shared code say.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use grimsey_bytecode::Target;
use grimsey_compiler::{Cause, FieldRef, Mark};

use super::Builder;
use super::paths::Path;
use crate::edit::{Condition, Step};
use crate::ir::*;

/// The most instructions, and the most copies of them, that keeping paths apart may take.
const MAX_REPEATED: usize = 32;
const MAX_APART: usize = 3;

#[derive(Default)]
pub struct FrozenFields {
    /// Each with the block of its store.
    contents: HashMap<(Value, FieldRef), (Value, BlockId)>,
    /// The objects that hold a function, or another such object.
    wrappers: HashSet<Value>,
}

impl Builder<'_> {
    pub fn note_frozen(&mut self, holder: Value, field: FieldRef, content: Value) {
        if !field.is_final() || !matches!(self.e.graph[holder].op, Op::New(_)) {
            return;
        }
        self.frozen.contents.insert((holder, field), (content, self.e.current));
        if content == holder || self.is_specific(content) {
            self.frozen.wrappers.insert(holder);
        }
    }

    /// Whether a callee that is given this would know more of its own calls than its profile does.
    pub fn is_specific(&self, value: Value) -> bool {
        let is_function = || self.e.graph[value].facts.class.is_some_and(|class| class.is_like_a_function());
        matches!(self.e.graph[value].op, Op::New(_) | Op::Object(_))
            && (self.frozen.wrappers.contains(&value) || is_function())
    }

    /// Paths with different wrappers stay apart for the `rest` of a short block, such as a stream's chain of calls. A phi would
    /// lose what is known of each.
    pub fn group_by_wrappers(&self, paths: Vec<Path>, rest: Range<Target>) -> Vec<Vec<Path>> {
        if self.frozen.wrappers.is_empty() || rest.len() > MAX_REPEATED {
            return vec![paths];
        }
        let wrappers = |path: &Path| -> Values {
            let live = self.code().demand.before(rest.start).zip(&path.frame.registers).filter(|it| it.0.is_live());
            live.map(|it| *it.1).filter(|value| self.frozen.wrappers.contains(value)).collect()
        };
        let mut groups: Vec<Vec<Path>> = Vec::new();
        for path in paths {
            match groups.iter_mut().find(|group| wrappers(&group[0]) == wrappers(&path)) {
                Some(group) => group.push(path),
                None => groups.push(vec![path]),
            }
        }
        if groups.len() > MAX_APART { vec![groups.into_iter().flatten().collect()] } else { groups }
    }

    /// What to use for a field's value, which has just been `loaded`.
    pub fn recall_frozen(&mut self, holder: Value, field: FieldRef, loaded: Value) -> Step<Value> {
        let known = self.frozen.contents.get(&(holder, field)).filter(|known| self.e.is_after(known.1));
        let Some(&(content, _)) = known else { return Ok(loaded) };
        if field.is_trusted_final() {
            return Ok(content);
        }
        if !self.is_specific(content) || self.e.context.is_careful || self.is_marked(Mark::Declined) {
            return Ok(loaded);
        }
        // Reflection may have written it. The guard goes if the holder does not escape.
        self.guard_for(Condition::new(Test::Equal, loaded, content), Cause::Blamed(Mark::Declined))?;
        Ok(content)
    }
}
