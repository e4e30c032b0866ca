//! Loop-invariant code motion: moving what a loop does the same in every turn to before it.
//!
//! A guard that moves may fail where the loop would not have come to it. The loop is then marked, and its guards stay
//! the next time. This pass also removes the nodes that the back end does not know: `LoopEntry`, `Box` and `Wrap`.

use grimsey_compiler::{Cause, Mark};

use super::copy::{Copier, Fate, Rewrite, copy};
use super::{Pass, boxes};
use crate::context::Context;
use crate::edit::{Condition, Step, Wrapper};
use crate::ir::*;

/// Work that is done in fewer of the turns stays where it is.
const OFTEN: f32 = 0.4;
const MIN_TURNS: f32 = 1.5;
/// The deoptimisations after which any guard that has moved blames its loop.
const FORGIVEN: u32 = 3;

pub struct Hoisting;

impl Pass for Hoisting {
    fn name(&self) -> &'static str {
        "hoisting"
    }

    fn run(&self, context: &Context, graph: &mut Graph) -> Step<bool> {
        let loops = Loops::of(graph);
        if loops.all.is_empty() && !graph.placed().any(|(_, node)| matches!(node.op, Op::Box(_) | Op::Wrap(_))) {
            return Ok(false);
        }
        *graph = copy(context, graph, &loops, Hoister { entry_state: None })?;
        Ok(true)
    }
}

pub struct Hoister {
    /// The state before the loop that is being entered.
    entry_state: Option<StateId>,
}

impl Rewrite for Hoister {
    type Path = ();

    fn node(copier: &mut Copier<Self>, value: Value) -> Step<bool> {
        let node = &copier.old[value];
        if !matches!(node.op, Op::Box(_) | Op::Wrap(_)) {
            return Ok(node.op == Op::LoopEntry);
        }
        let (args, state) = (copier.arguments(node), node.state.map(|state| copier.state(state)));
        let made = match node.op {
            Op::Box(field) => boxes::expand(&mut copier.e, field, &args, state),
            Op::Wrap(class) => copier.e.make_wrapper(Wrapper::known(copier.e.context, class), args[0], state),
            _ => unreachable!("it is one of the two"),
        };
        copier.define(value, made);
        Ok(true)
    }

    fn enter_loop<'g>(copier: &mut Copier<'_, 'g, Self>, each: &'g Loop, first: Values) -> Step<Vec<(Value, Facts)>> {
        let old = copier.old;
        let before = old[old[each.header].predecessors[0]].nodes.iter().map(|&value| &old[value]);
        let state = before.rev().find(|node| node.op == Op::LoopEntry).and_then(|node| node.state);
        copier.pass.entry_state = state.map(|state| copier.state(state));
        copier.hoist(each)?;
        let Some(bounded) = copier.bound(each, &first, |copier| copier.speculation(Mark::Ranges))? else {
            return Ok(copier.first_facts(each, &first));
        };
        copier.predicate(each, &bounded)?;
        // A loop that has lost its poll need not test in each turn that an arena is open.
        let tests_liveness = |value: Value| matches!(old[value].op, Op::Load(location, _) if location.is_liveness());
        if copier.frequent_nodes(each).any(tests_liveness) {
            copier.hoist(each)?;
        }
        Ok(copier.first_bounds(each, &first, &bounded))
    }
}

impl<'g> Copier<'_, 'g, Hoister> {
    /// The nodes that run in most turns of a loop.
    pub fn frequent_nodes(&self, each: &'g Loop) -> impl Iterator<Item = Value> + use<'g> {
        let old = self.old;
        let blocks =
            each.blocks.iter().filter(move |&&block| old[block].frequency >= OFTEN * old[each.header].frequency);
        blocks.flat_map(move |&block| old[block].nodes.iter().copied())
    }

    /// The state for a guard before the loop that is being entered, unless such a guard has failed.
    pub fn speculation(&mut self, mark: Mark) -> Option<StateId> {
        let state = State { cause: Cause::Blamed(mark), ..self.e.graph[self.pass.entry_state?].clone() };
        let (place, context) = (self.e.graph.tables.places[state.place as usize], self.e.context);
        let has_failed = context.is_careful || context.vm.profile(place.method)?.is_marked(place.index, mark);
        if has_failed { None } else { Some(self.e.graph.add_state(state)) }
    }

    fn hoist(&mut self, each: &'g Loop) -> Step {
        if each.turns < MIN_TURNS {
            return Ok(());
        }
        let state = self.speculation(Mark::Hoisting);
        for value in self.frequent_nodes(each) {
            let node = &self.old[value];
            let can_move = match node.op {
                Op::Binary(Binary::Div | Binary::Rem) => node.ty.is_floating(),
                Op::Load(location, _) => node.op.is_plain_load() && !self.may_change(each, location),
                Op::Thread(_) => !each.may_switch_thread,
                Op::Guard(Test::Assumed, _) if self.old.constant(node.args[0]).is_some() => false,
                Op::Guard(..) => state.is_some(),
                op => op.is_pure(),
            };
            if !can_move
                || self.fates[value.index()] != Fate::Pending
                || !node.args.iter().all(|&input| self.is_invariant(each, input))
            {
                continue;
            }
            let args = self.arguments(node);
            if !self.is_safe(node.op, &args) {
                continue;
            }
            self.e.place = node.place;
            match (node.op, state) {
                (Op::Guard(test, holds), Some(state)) => {
                    let condition = Condition { test, a: args[0], b: args[1], holds };
                    if self.e.proves(condition.not()) {
                        continue;
                    }
                    let state = if let Test::Exact(_) = test { self.state_for_class_test(each, state) } else { state };
                    self.e.guard(condition, state)?;
                }
                (op, _) => {
                    let new = self.e.emit(op, node.ty, &args);
                    self.define(value, new);
                    // Less may be known here of the array's class, and so of its element's.
                    self.e.graph[new].is_narrowed |= args.len() == 2 && self.e.graph[args[0]].is_narrowed;
                }
            }
            self.fates[value.index()] = Fate::Hoisted;
        }
        Ok(())
    }

    /// A loop over a segment has many guards, which should not all have to stay in it because another kind of segment has
    /// come. So at first the loop is not blamed, and the call that the test was for records the new class.
    fn state_for_class_test(&mut self, each: &Loop, blaming: StateId) -> StateId {
        if self.e.context.deoptimizations >= FORGIVEN || !each.has_raw_access(self.old) {
            return blaming;
        }
        self.e.graph.add_state(State { cause: Cause::Speculation, ..self.e.graph[blaming].clone() })
    }

    /// As [`Loop::may_change`], without the polls that have been dropped.
    fn may_change(&self, each: &Loop, location: Location) -> bool {
        if !location.is_liveness() {
            return each.may_change(location);
        }
        let mut nodes = each.blocks.iter().flat_map(|&block| &self.old[block].nodes);
        nodes.any(|&value| self.fates[value.index()] != Fate::Dropped && self.old[value].op.change().touches(location))
    }

    /// Whether a node reads only memory that is sure to be there. Verification vouches for the class of an object
    /// that needed no cast.
    fn is_safe(&mut self, op: Op, args: &[Value]) -> bool {
        let Some(&object) = args.first().filter(|&&first| self.e.ty(first) == Ty::Ref) else { return true };
        let (facts, is_plain) = (self.e.facts(object), !self.e.graph[object].is_narrowed);
        let is_array = facts.is_non_null && (is_plain || facts.class.is_some_and(|class| class.component().is_some()));
        match (op, op.test()) {
            (_, Some(Test::Equal | Test::Assumed | Test::Instance(_, Null::Passes | Null::Fails))) => true,
            (_, Some(Test::Exact(_) | Test::Instance(..))) | (Op::ClassOf, _) => facts.is_non_null,
            (_, Some(Test::Subclass)) => false,
            (Op::Unwrap(class), _) => facts.is_non_null && facts.exact_class() == Some(class),
            (_, Some(Test::Selects(..))) => facts.is_non_null && facts.class.is_some() && self.has_entry(facts, op),
            (_, Some(_)) | (Op::Length, _) => is_array,
            (Op::Load(Location::Field(field), _), _) => {
                facts.is_non_null && (is_plain || field.is_static() || facts.is_subtype_of(field.class()))
            }
            _ => {
                is_array && {
                    let length = self.e.length(object);
                    self.e.proves(Condition::new(Test::Below, args[1], length))
                }
            }
        }
    }

    /// Whether the object's vtable has the entry that a test reads.
    fn has_entry(&self, facts: Facts, op: Op) -> bool {
        let (Some(Test::Selects(_, method)), Some(class)) = (op.test(), facts.class) else { return false };
        self.e.context.vm.select(class, method).is_some()
    }
}
