//! Partial escape: an object that escapes only on some paths is made on those alone.
//!
//! Just before it escapes, it is copied, and all later uses get the copy. The original then does not escape at all. That is right
//! only where no path leads from there to a use that another path reaches too, so the two are never alive together.

use std::collections::BTreeSet;

use foldhash::HashMap;
use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::MemoryOrder;

use super::analysis::{is_harmless, sort_made_by};
use crate::ir::liveness::references_on_entry;
use crate::ir::*;

/// The most of its allocations that the paths may keep, and the most such paths, since each has its own copying.
const MAX_SHARE: f32 = 0.7;
const MAX_PATHS: usize = 3;
/// Each object costs a walk over the later blocks and a copy of their states.
const MAX_OBJECTS: usize = 16;

/// Where an object first escapes on a path, and the later blocks in which it is live.
struct Escape {
    node: Value,
    later: BTreeSet<BlockId>,
}

pub fn sink_allocations(graph: &mut Graph) {
    let mut candidates = rarely_escaping(graph);
    if candidates.is_empty() {
        return;
    }
    let frequency = |object: Value| graph[graph[object].block].frequency;
    candidates.sort_by(|a, b| frequency(b.0).total_cmp(&frequency(a.0)));
    candidates.truncate(MAX_OBJECTS);
    candidates.sort_by_key(|candidate| candidate.0);
    // Copies change the liveness only of their originals, and of values that no longer count as candidates.
    let (on_entry, dominators) = (references_on_entry(graph), Dominators::of(graph));
    for (object, uses) in candidates {
        for escape in first_escapes(graph, &on_entry, &dominators, object, &uses).unwrap_or_default() {
            let copy = copy_before(graph, object, escape.node);
            rename(graph, object, copy, &escape);
        }
    }
}

/// Each object with the nodes at which it escapes, in order. What a block gives to a phi escapes at its jump.
fn rarely_escaping(graph: &Graph) -> Vec<(Value, Vec<Value>)> {
    let mut escapes: Vec<(Value, Value)> = Vec::new();
    let sort = |object: Value| sort_made_by(graph, &graph[object]);
    for (value, node) in graph.placed().filter(|(_, node)| node.op != Op::Phi) {
        for (position, &object) in node.args.iter().enumerate() {
            // The copy would not have the lock.
            if sort(object)
                .is_some_and(|sort| node.op == Op::Lock || !is_harmless(graph, node.op, &node.args, position, sort))
            {
                escapes.push((object, value));
            }
        }
        if node.op == Op::Jump {
            escapes.extend(
                graph.jump_arguments(node.block).filter(|&it| sort(it).is_some()).map(|object| (object, value)),
            );
        }
    }
    escapes.sort_by_key(|escape| escape.0);
    let frequency = |value: Value| graph[graph[value].block].frequency;
    let is_rare =
        |run: &&[(Value, Value)]| run.iter().all(|&(object, user)| frequency(user) < MAX_SHARE * frequency(object));
    let runs = escapes.chunk_by(|a, b| a.0 == b.0).filter(is_rare);
    runs.map(|run| (run[0].0, run.iter().map(|escape| escape.1).collect())).collect()
}

/// `None` if the object cannot be made at each of them, or if that would save little.
fn first_escapes(
    graph: &Graph,
    on_entry: &[Vec<Value>],
    dominators: &Dominators,
    object: Value,
    uses: &[Value],
) -> Option<Vec<Escape>> {
    let mut firsts: Vec<Escape> = Vec::new();
    for &node in uses {
        let Node { op, block, place, .. } = graph[node];
        if firsts.iter().any(|first| graph[first.node].block == block || first.later.contains(&block)) {
            continue;
        }
        let place = graph.tables.places.get(place as usize)?;
        let can_stop = op.is_call() || op == Op::Return || matches!(op, Op::Store { .. }) && place.allows_safepoint;
        // If there is no room for it, the error leaves the method from here.
        if !can_stop || place.has_handlers || firsts.len() == MAX_PATHS {
            return None;
        }
        let (mut later, mut waiting) = (BTreeSet::new(), graph[block].successors.to_vec());
        while let Some(next) = waiting.pop() {
            if on_entry[next.index()].binary_search(&object).is_ok() && later.insert(next) {
                if next == block || !dominators.dominates(block, next) {
                    return None;
                }
                waiting.extend(&graph[next].successors);
            }
        }
        firsts.push(Escape { node, later });
    }
    let kept: f32 = firsts.iter().map(|first| graph[graph[first.node].block].frequency).sum();
    (kept < MAX_SHARE * graph[graph[object].block].frequency).then_some(firsts)
}

fn copy_before(graph: &mut Graph, object: Value, user: Value) -> Value {
    let (Node { op, facts, .. }, Node { block, place, .. }) = (&graph[object], &graph[user]);
    let (op, facts, block, place, args) = (*op, *facts, *block, *place, graph[object].args.clone());
    let mut added = Vec::new();
    let mut add = |graph: &mut Graph, op, ty, args: &[Value], facts| {
        *added.push_mut(graph.add_node(Node { args: args.into(), block, place, ..Node::floating(op, ty, facts) }))
    };
    let copy = add(graph, op, Ty::Ref, &args, facts);
    if let Op::New(class) = op {
        let parts: Vec<(Location, Option<i64>)> = match args.first().and_then(|&length| graph.constant(length)) {
            Some(length) => (0..length).map(|index| (Location::element(class.element_kind()), Some(index))).collect(),
            None => class.instance_fields().into_iter().map(|field| (Location::Field(field), None)).collect(),
        };
        for (location, index) in parts {
            let (kind, order) = (location.kind(), MemoryOrder::Plain);
            let index = index
                .map(|index| graph.add_node(Node::floating(Op::Const(index), Ty::Int, Facts::between(index, index))));
            let from: Values = [object].into_iter().chain(index).collect();
            let content = add(graph, Op::Load(location, order), Ty::of(kind), &from, Facts::of_kind(kind));
            let to: Values = [copy].into_iter().chain(index).chain([content]).collect();
            add(
                graph,
                Op::Store { location, order, marks_card: kind == Kind::Reference },
                Ty::Void,
                &to,
                Facts::any(Ty::Void),
            );
        }
        add(graph, Op::ConstructorFence, Ty::Void, &[copy], Facts::any(Ty::Void));
    }
    let nodes = &mut graph[block].nodes;
    let position = nodes.iter().position(|&node| node == user).expect("a node is in its block");
    nodes.splice(position..position, added);
    copy
}

fn rename(graph: &mut Graph, object: Value, copy: Value, escape: &Escape) {
    let block = graph[escape.node].block;
    let rest = graph[block].nodes.iter().copied().skip_while(|&node| node != escape.node);
    let nodes: Vec<Value> =
        rest.chain(escape.later.iter().flat_map(|&later| graph[later].nodes.iter().copied())).collect();
    let replace = |value: &mut Value| *value = if *value == object { copy } else { *value };
    // Guards before the copy may share a state with guards after it.
    let mut states: HashMap<StateId, StateId> = HashMap::default();
    for node in nodes {
        for argument in &mut graph[node].args {
            replace(argument);
        }
        if let Some(old) = graph[node].state.filter(|&state| graph[state].values().any(|value| value == object)) {
            let new = states.entry(old).or_insert_with(|| {
                let mut state = graph[old].clone();
                for value in state.values_mut() {
                    replace(value);
                }
                graph.add_state(state)
            });
            graph[node].state = Some(*new);
        }
        if graph[node].op == Op::Jump {
            let (from, to) = (graph[node].block, graph[graph[node].block].successors[0]);
            let position = graph[to].predecessors.iter().position(|&before| before == from).unwrap_or(0);
            for phi in graph.phis(to).collect::<Vec<_>>() {
                replace(&mut graph[phi].args[position]);
            }
        }
    }
}
