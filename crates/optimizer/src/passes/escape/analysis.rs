//! Which objects do not escape.
//!
//! A phi counts as one such object if all that flow into it are alike, and each ends its own life there. Then no two names
//! ever mean one object, so the phi can take over their fields, and a deoptimisation makes each object once.

use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::ClassRef;

use super::nesting::{Link, Nesting};
use crate::ir::liveness::references_on_entry;
use crate::ir::*;

const MAX_ELEMENTS: i64 = 32;
const MAX_INSTANCE_SIZE: u32 = 256;

/// What objects must have in common to share a phi.
#[derive(Clone, Copy, PartialEq)]
pub struct Sort {
    pub class: ClassRef,
    /// For a box, the array of shared ones.
    pub cache: Option<Value>,
}

/// For each value, its sort if it is an object that does not escape. `None` if there is no such object. A load that gives one
/// is left with no use.
pub fn local_objects(graph: &mut Graph) -> Option<Vec<Option<Sort>>> {
    let mut sorts = vec![None; graph.nodes.len()];
    for (value, node) in graph.placed() {
        sorts[value.index()] = match (node.op, &node.args[..]) {
            // The first operand comes earlier in the graph. The others are checked below.
            (Op::Phi, [first, ..]) => sorts[first.index()].filter(|sort: &Sort| sort.class.component().is_none()),
            _ => sort_made_by(graph, node),
        };
    }
    sorts.iter().find(|sort| sort.is_some())?;
    let phis = graph.block_ids().flat_map(|block| graph.phis(block));
    let phis: Vec<Value> = phis.filter(|&phi| graph[phi].ty == Ty::Ref).collect();
    let dominators = Dominators::of(graph);
    let nesting = Nesting::of(graph, &dominators);
    let links = nesting.links(graph, &dominators, &phis);
    for (value, node) in graph.placed().filter(|(_, node)| node.op != Op::Phi) {
        let args = nesting.arguments(node);
        let is_link = |position| position > 0 && links.binary_search_by_key(&value, |link| link.store).is_ok();
        for (position, &object) in args.iter().enumerate() {
            let escapes = |sort| !is_harmless(graph, node.op, &args, position, sort) && !is_link(position);
            sorts[object.index()] = sorts[object.index()].filter(|&sort| !escapes(sort));
        }
    }
    spread_to_contents(&links, &mut sorts);
    spread_escapes(graph, &phis, &mut sorts);
    if phis.iter().any(|phi| sorts[phi.index()].is_some()) {
        let on_entry = references_on_entry(graph);
        for &phi in &phis {
            sorts[phi.index()] = sorts[phi.index()].filter(|_| is_only_name(graph, &on_entry, phi));
        }
        spread_escapes(graph, &phis, &mut sorts);
    }
    if !links.is_empty() {
        nesting.rename(graph, |object| sorts[object.index()].is_some());
    }
    sorts.iter().any(Option::is_some).then_some(sorts)
}

/// `None` unless the node makes an object that is small enough to be replaced.
pub fn sort_made_by(graph: &Graph, node: &Node) -> Option<Sort> {
    let is_small_array = |length| graph.constant(length).is_some_and(|length| (0..=MAX_ELEMENTS).contains(&length));
    match (node.op, &node.args[..]) {
        (Op::New(class), []) if class.instance_size() > MAX_INSTANCE_SIZE || class.is_seen_by_collector() => None,
        (Op::New(_), &[length]) if !is_small_array(length) => None,
        (Op::New(class), _) => Some(Sort { class, cache: None }),
        (Op::Box(field), &[_, cache]) => Some(Sort { class: field.class(), cache: Some(cache) }),
        _ => None,
    }
}

/// Whether a node can do without the object that is its argument at `position`.
pub fn is_harmless(graph: &Graph, op: Op, args: &[Value], position: usize, sort: Sort) -> bool {
    let made_by = graph[args[position]].op;
    match (op, op.test()) {
        // The editor decides these from the object's class.
        (_, Some(Test::Exact(_) | Test::Instance(..))) | (Op::ClassOf | Op::Guard(Test::Assumed, _), _) => true,
        // No other name means an object that does not escape. A box may be a shared one.
        (Op::Select(_), _) if position > 1 => false,
        (_, Some(Test::Equal)) => sort.cache.is_none() || graph.constant(args[1]).is_some(),
        _ if position > 0 => false,
        (Op::Store { .. }, _) if sort.cache.is_some() => false,
        (Op::Load(location, _) | Op::Store { location, .. }, _) => slot(graph, sort.class, location, args).is_some(),
        (Op::Lock | Op::Unlock, _) => matches!(made_by, Op::New(_)),
        (op, _) => matches!(op, Op::KeepAlive | Op::ConstructorFence),
    }
}

/// What an escaping object holds escapes too.
fn spread_to_contents(links: &[Link], sorts: &mut [Option<Sort>]) {
    let mut has_spread = true;
    while std::mem::take(&mut has_spread) {
        // A holder is mostly the younger.
        for link in links.iter().rev() {
            if sorts[link.holder.index()].is_none() {
                has_spread |= sorts[link.content.index()].take().is_some();
            }
        }
    }
}

/// A phi and its operands are replaced all together or not at all.
fn spread_escapes(graph: &Graph, phis: &[Value], sorts: &mut [Option<Sort>]) {
    let mut has_spread = true;
    while std::mem::take(&mut has_spread) {
        for &phi in phis {
            if graph[phi].args.iter().any(|input| sorts[input.index()] != sorts[phi.index()]) {
                for value in graph[phi].args.iter().chain([&phi]) {
                    sorts[value.index()] = None;
                }
                has_spread = true;
            }
        }
    }
}

/// Whether each object that flows into the phi is known by no other name from there on.
fn is_only_name(graph: &Graph, on_entry: &[Vec<Value>], phi: Value) -> bool {
    let block = graph[phi].block;
    graph[phi].args.iter().enumerate().all(|(edge, input)| {
        !on_entry[block.index()].contains(input)
            && graph.phis(block).all(|other| other == phi || graph[other].args[edge] != *input)
    })
}

/// The offset and kind of what a load or store touches in a new object, if that is fixed and is there.
pub fn slot(graph: &Graph, class: ClassRef, location: Location, args: &[Value]) -> Option<(u32, Kind)> {
    match location {
        Location::Field(field) => class.is_subtype_of(field.class()).then_some((field.offset(), field.kind())),
        Location::Element(_) => {
            class.component()?;
            let (index, length) = (graph.constant(args[1])?, graph.constant(*graph[args[0]].args.first()?)?);
            let fits = (0..length).contains(&index) && location.overlaps(Location::element(class.element_kind()));
            fits.then(|| (location.offset(index) as u32, class.element_kind()))
        }
    }
}
