//! Escape analysis and scalar replacement. An object that is only read, written and locked is never made: its fields
//! become values, its locks go, and the states that name it say how to make it after all. One that escapes only on
//! rare paths is [made there](sinking).

mod analysis;
mod nesting;
mod sinking;

use analysis::{Sort, local_objects, slot};
use grimsey_bytecode::descriptor::Kind;

use super::Pass;
use super::copy::{Copier, Edge, Fate, PathState, Rewrite, copy};
use crate::context::Context;
use crate::edit::{Editor, Step, Stop};
use crate::ir::*;

pub struct EscapeAnalysis;

impl Pass for EscapeAnalysis {
    fn name(&self) -> &'static str {
        "escape analysis"
    }

    fn run(&self, context: &Context, graph: &mut Graph) -> Step<bool> {
        sinking::sink_allocations(graph);
        let Some(sorts) = local_objects(graph) else { return Ok(false) };
        *graph = copy(context, graph, &Loops::of(graph), ScalarReplacement { sorts })?;
        Ok(true)
    }

    /// A round can leave objects that only those which it has replaced referred to, by a phi or on rare paths.
    fn rounds(&self) -> usize {
        3
    }
}

struct ScalarReplacement {
    sorts: Vec<Option<Sort>>,
}

impl Rewrite for ScalarReplacement {
    type Path = VirtualObjects;

    fn node(copier: &mut Copier<Self>, value: Value) -> Step<bool> {
        let (node, is_local) = (&copier.old[value], |value: &Value| copier.pass.sorts[value.index()].is_some());
        let is_question = node.op == Op::ClassOf || node.op.test().is_some_and(|test| test != Test::Assumed);
        if is_local(&value) {
            copier.replace_allocation(value);
        } else if node.args.first().is_some_and(is_local) && !is_question {
            copier.replace_use(value);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn enter_loop<'g>(copier: &mut Copier<'_, 'g, Self>, each: &'g Loop, first: Values) -> Step<Vec<(Value, Facts)>> {
        let mut first = copier.first_facts(each, &first);
        copier.path.merging = copier.changing_fields(each, &mut first);
        copier.carry_objects(each, &mut first);
        Ok(first)
    }
}

/// The objects that are being replaced, as they are at one point of the copy.
#[derive(Clone, Default)]
struct VirtualObjects {
    objects: Vec<Snapshot>,
    /// The fields that are about to get a phi, or at a loop's header have one: each as an object and an offset.
    merging: Vec<(Value, u32, Kind)>,
    /// At a loop's header, the objects that stand for its phis, each with the phi's position.
    carried: Vec<(Value, usize)>,
}

impl Snapshot {
    fn get(&self, e: &mut Editor, offset: u32, kind: Kind) -> Value {
        self.fields.iter().find(|field| field.0 == offset).map_or_else(|| e.constant(Ty::of(kind), 0), |field| field.2)
    }

    fn references(&self) -> impl Iterator<Item = Value> {
        self.fields.iter().filter(|field| field.1 == Kind::Reference).map(|field| field.2)
    }

    fn set(&mut self, offset: u32, kind: Kind, value: Value) {
        self.fields.retain(|field| field.0 != offset);
        self.fields.push((offset, kind, value));
    }
}

impl VirtualObjects {
    fn find(&self, name: Value) -> Option<&Snapshot> {
        self.objects.iter().rfind(|object| object.name == name)
    }

    /// Adds an object like `like` under a new name, whose fields are about to get phis. Returns their offsets and kinds.
    fn add_for_phi(&mut self, e: &mut Editor, like: &Snapshot) -> (Value, Vec<(u32, Kind)>) {
        let name = e.floating(Op::Virtual, Ty::Ref, Facts::exactly(like.class));
        let fields: Vec<_> = like.class.instance_fields().iter().map(|field| (field.offset(), field.kind())).collect();
        self.objects.push(Snapshot { name, fields: Vec::new(), ..like.clone() });
        self.merging.extend(fields.iter().map(|&(offset, kind)| (name, offset, kind)));
        (name, fields)
    }

    /// The objects with these names, and all that they hold.
    fn reachable(&self, names: impl Iterator<Item = Value>) -> Vec<&Snapshot> {
        let (mut found, mut waiting) = (Vec::<&Snapshot>::new(), names.collect::<Vec<_>>());
        while let Some(name) = waiting.pop() {
            if let Some(object) = self.find(name).filter(|_| found.iter().all(|known| known.name != name)) {
                waiting.extend(object.references());
                found.push(object);
            }
        }
        found.sort_by_key(|object| object.name);
        found
    }

    fn find_mut(&mut self, name: Value) -> Option<&mut Snapshot> {
        self.objects.iter_mut().rfind(|object| object.name == name)
    }
}

impl PathState for VirtualObjects {
    /// Adds the objects that a state leads to.
    fn complete(&self, graph: &Graph, state: &mut State) {
        let named = self.reachable(state.values().filter(|&value| graph[value].op == Op::Virtual));
        state.objects.splice(..0, named.into_iter().cloned());
    }

    /// The objects that all edges have. Adds the inputs of a phi for each field on which they differ. A phi of objects
    /// becomes another object.
    fn merge(e: &mut Editor, edges: &[Edge<Self>], inputs: &mut Vec<Values>) -> Step<VirtualObjects> {
        let mut common = VirtualObjects::default();
        for phi in 0..inputs.len() {
            let objects = edges.iter().zip(&inputs[phi]).map(|(edge, &name)| edge.path.find(name));
            let Some(objects) = objects.collect::<Option<Vec<_>>>() else { continue };
            let (name, fields) = common.add_for_phi(e, objects[0]);
            inputs[phi].fill(name);
            for (offset, kind) in fields {
                inputs.push(objects.iter().map(|object| object.get(e, offset, kind)).collect());
            }
        }
        for first in &edges[0].path.objects {
            let Some(all) = edges.iter().map(|edge| edge.path.find(first.name)).collect::<Option<Vec<_>>>() else {
                continue;
            };
            if all.iter().any(|object| object.locks != first.locks) {
                return Err(Stop::Refused("its locks and unlocks do not pair up"));
            }
            let virtual_fields = |object: &Snapshot| -> Vec<_> {
                object.fields.iter().filter(|field| e.graph[field.2].op == Op::Virtual).copied().collect()
            };
            // Such an object is dead. It is here only because the edges without it have been folded away.
            if all.iter().any(|it| virtual_fields(it) != virtual_fields(first)) {
                continue;
            }
            for &(offset, kind, _) in all
                .iter()
                .filter(|object| object.fields != first.fields)
                .flat_map(|object| object.fields.iter().chain(&first.fields))
            {
                if !common.merging.contains(&(first.name, offset, kind)) {
                    common.merging.push((first.name, offset, kind));
                    inputs.push(all.iter().map(|object| object.get(e, offset, kind)).collect());
                }
            }
            common.objects.push(first.clone());
        }
        Ok(common)
    }

    fn take_phis(&mut self, values: &[Value]) {
        for ((name, offset, kind), &value) in std::mem::take(&mut self.merging).into_iter().zip(values) {
            if let Some(object) = self.find_mut(name) {
                object.set(offset, kind, value);
            }
        }
    }

    fn give_next(&self, e: &mut Editor, at_header: &VirtualObjects, next: &mut Values) -> Step {
        if at_header.objects.iter().any(|first| self.find(first.name).is_none_or(|last| last.locks != first.locks)) {
            return Err(Stop::Refused("its locks and unlocks do not pair up"));
        }
        for &(name, offset, kind) in &at_header.merging {
            let source = at_header.carried.iter().find(|it| it.0 == name).map_or(name, |it| next[it.1]);
            next.push(self.find(source).expect("the analysis has checked").get(e, offset, kind));
        }
        for &(_, phi) in &at_header.carried {
            next[phi] = e.null();
        }
        Ok(())
    }
}

impl Copier<'_, '_, ScalarReplacement> {
    fn replace_allocation(&mut self, value: Value) {
        let (old, node) = (self.old, &self.old[value]);
        let (name, args) = (self.e.floating(Op::Virtual, Ty::Ref, node.facts), self.arguments(node));
        let class = node.facts.class.expect("a new object's class is known");
        let mut object = Snapshot { name, class, length: 0, locks: 0, fields: Vec::new(), cache: None };
        match node.op {
            Op::Box(field) => {
                (object.fields, object.cache) = (vec![(field.offset(), field.kind(), args[0])], Some(args[1]))
            }
            _ => object.length = node.args.first().and_then(|&length| old.constant(length)).unwrap_or(0) as u32,
        }
        self.values[value.index()] = name;
        self.path.objects.push(object);
    }

    /// For a node whose first argument does not escape.
    fn replace_use(&mut self, value: Value) {
        let (old, node) = (self.old, &self.old[value]);
        let args = self.arguments(node);
        let (e, snapshot) = (&mut self.e, self.path.find_mut(args[0]).expect("an object is made before it is used"));
        let place = |location| slot(old, snapshot.class, location, &node.args).expect("the analysis has checked");
        match node.op {
            Op::Load(location, _) => {
                let (offset, kind) = place(location);
                let content = snapshot.get(e, offset, kind);
                let content = if kind == location.kind() { content } else { e.narrow(content, location.kind()) };
                let content = e.coerce(content, node.ty);
                e.graph[content].is_narrowed |= location == Location::Element(Kind::Reference);
                self.define(value, content);
            }
            Op::Store { location, .. } => {
                let (offset, kind) = place(location);
                let content = e.coerce(args[args.len() - 1], Ty::of(kind));
                snapshot.set(offset, kind, e.narrow(content, kind));
            }
            Op::Lock => snapshot.locks += 1,
            Op::Unlock => snapshot.locks = snapshot.locks.saturating_sub(1),
            // Its class was there before the code was.
            Op::ConstructorFence | Op::Guard(Test::Assumed, _) => {}
            // It would have kept alive what it refers to, as a view of a direct buffer keeps the memory.
            _ => {
                debug_assert!(node.op == Op::KeepAlive);
                for content in self.path.reachable([args[0]].into_iter()).into_iter().flat_map(Snapshot::references) {
                    if e.graph[content].op != Op::Virtual {
                        e.keep_alive(content);
                    }
                }
            }
        }
    }

    /// Gives each phi of objects that do not escape an object of its own, and adds the first value of each of its fields.
    /// The phi itself is left with null, which nothing uses.
    fn carry_objects(&mut self, each: &Loop, first: &mut Vec<(Value, Facts)>) {
        self.path.carried.clear();
        for (position, phi) in self.old.phis(each.header).enumerate() {
            let Some(object) = self.path.find(first[position].0).cloned() else { continue };
            let (name, fields) = self.path.add_for_phi(&mut self.e, &object);
            for (offset, kind) in fields {
                first.push((object.get(&mut self.e, offset, kind), Facts::of_kind(kind)));
            }
            first[position] = (self.e.null(), Facts::any(Ty::Ref));
            (self.values[phi.index()], self.fates[phi.index()]) = (name, Fate::Dropped);
            self.path.carried.push((name, position));
        }
    }

    /// The fields that a loop writes, of objects that are older than it. Adds the first value of each.
    fn changing_fields(&mut self, each: &Loop, first: &mut Vec<(Value, Facts)>) -> Vec<(Value, u32, Kind)> {
        let mut changing = Vec::new();
        for node in each.blocks.iter().flat_map(|&block| &self.old[block].nodes).map(|&value| &self.old[value]) {
            if let Op::Store { location, .. } = node.op
                && let Some(object) = self.path.find(self.values[node.args[0].index()])
                && let Some((offset, kind)) = slot(self.old, object.class, location, &node.args)
                && !changing.contains(&(object.name, offset, kind))
            {
                changing.push((object.name, offset, kind));
                first.push((object.get(&mut self.e, offset, kind), Facts::of_kind(kind)));
            }
        }
        changing
    }
}
