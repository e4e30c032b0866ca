//! New objects that hold each other, in cycles too.
//!
//! A field can hold an object that is never made if its content is the same on all paths to each point at which its holder
//! exists. It then needs no phi, and each load of it is another name for the object.

use foldhash::HashMap;
use grimsey_bytecode::descriptor::Kind;

use super::analysis::{slot, sort_made_by};
use crate::ir::*;

/// Each state describes all the objects that it leads to.
const MAX_LINKS: usize = 96;

pub struct Nesting {
    /// For each value, the new object that it loads, or itself. A name is right if its holder does not escape.
    names: Vec<Value>,
    /// The stores to each field of each new object, in order, with their contents.
    stores: HashMap<(Value, u32), Vec<(Value, Value)>>,
}

/// A store of a new object that neither object needs to be made for.
pub struct Link {
    pub store: Value,
    pub holder: Value,
    pub content: Value,
}

impl Nesting {
    pub fn of(graph: &Graph, dominators: &Dominators) -> Nesting {
        let names = (0..graph.nodes.len() as u32).map(Value).collect();
        let mut nesting = Nesting { names, stores: HashMap::default() };
        for (value, node) in graph.placed() {
            match (node.op, nesting.field_of(graph, node)) {
                (Op::Store { .. }, Some(field)) => {
                    let content = nesting.name(node.args[node.args.len() - 1]);
                    nesting.stores.entry(field).or_default().push((value, content));
                }
                (Op::Load(..), Some(field)) => {
                    let stores = nesting.stores.get(&field).into_iter().flatten();
                    let latest = stores.rev().find(|store| dominators.dominates(graph[store.0].block, node.block));
                    if let Some(&(_, content)) = latest.filter(|store| is_replaceable(graph, store.1)) {
                        nesting.names[value.index()] = content;
                    }
                }
                _ => {}
            }
        }
        nesting
    }

    pub fn name(&self, value: Value) -> Value {
        self.names[value.index()]
    }

    pub fn arguments(&self, node: &Node) -> Values {
        node.args.iter().map(|&argument| self.name(argument)).collect()
    }

    /// The new object and the offset of the reference that a node loads or stores.
    fn field_of(&self, graph: &Graph, node: &Node) -> Option<(Value, u32)> {
        let (Op::Load(location, _) | Op::Store { location, .. }) = node.op else { return None };
        let holder = Some(self.name(node.args[0])).filter(|_| location.kind() == Kind::Reference)?;
        let Op::New(class) = graph[holder].op else { return None };
        Some((holder, slot(graph, class, location, &self.arguments(node))?.0))
    }

    /// Sorted by store. An object that goes into a phi takes no part, since the phi must be its only name.
    pub fn links(&self, graph: &Graph, dominators: &Dominators, phis: &[Value]) -> Vec<Link> {
        let mut is_merged = vec![false; graph.nodes.len()];
        for input in phis.iter().flat_map(|&phi| self.arguments(&graph[phi])) {
            is_merged[input.index()] = true;
        }
        let can_link = |object: Value| is_replaceable(graph, object) && !is_merged[object.index()];
        let (mut links, mut verdicts) = (Vec::new(), HashMap::default());
        for (&(holder, _), stores) in self.stores.iter().filter(|((holder, _), _)| can_link(*holder)) {
            let own = stores.iter().filter(|store| can_link(store.1));
            let is_settled = own.clone().next().is_some()
                && stores.iter().all(|&(store, _)| {
                    let (made, stored) = (graph[holder].block, graph[store].block);
                    *verdicts.entry((made, stored)).or_insert_with(|| needs_no_phi(graph, dominators, made, stored))
                });
            if is_settled {
                links.extend(own.map(|&(store, content)| Link { store, holder, content }));
            }
        }
        links.sort_by_key(|link| link.store);
        links.truncate(MAX_LINKS);
        links
    }

    /// Makes each use of a load that gives one of these objects a use of the object.
    pub fn rename(&self, graph: &mut Graph, is_local: impl Fn(Value) -> bool) {
        let inputs = graph.nodes.iter_mut().flat_map(|node| node.args.iter_mut());
        for value in inputs.chain(graph.states.iter_mut().flat_map(State::values_mut)) {
            *value = Some(self.name(*value)).filter(|&name| is_local(name)).unwrap_or(*value);
        }
    }
}

fn is_replaceable(graph: &Graph, value: Value) -> bool {
    sort_made_by(graph, &graph[value]).is_some()
}

/// Whether no path that has passed `stored` meets one that has not, or comes to it again, while the object from `made` exists.
fn needs_no_phi(graph: &Graph, dominators: &Dominators, made: BlockId, stored: BlockId) -> bool {
    let is_below = |above: BlockId, block: BlockId| above != block && dominators.dominates(above, block);
    let after = graph.block_ids().skip(stored.index()).filter(|&block| dominators.dominates(stored, block));
    made == stored
        || after.flat_map(|block| &graph[block].successors).all(|&next| is_below(stored, next) || !is_below(made, next))
}
