//! Vectorising. A counted loop that treats each element of its arrays alike gets another before it, which does several
//! turns at once in the lanes of vectors.

use foldhash::HashMap;
use grimsey_bytecode::descriptor::Kind;

use super::copy::Copier;
use super::counted::{Bounded, Shape, polls};
use super::unroll::Unroller;
use crate::edit::{Condition, Step, Stop};
use crate::ir::*;

/// With wide lanes, the vector loop repeats its body to do this many turns.
const MIN_TURNS_AT_ONCE: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// The counter plus what does not change.
    Index,
    Lanes,
    /// On the way from a phi that accumulates values with this operation to its next value.
    Reduction(Binary),
}

pub struct Plan {
    /// In bytes. Narrow lanes hold only the low bits of an `int`.
    width: usize,
    roles: HashMap<Value, Role>,
    /// A turn's results depend on an earlier turn's if the arrays of such a pair are one.
    must_differ: Vec<(Value, Value)>,
}

impl Plan {
    pub fn of(graph: &Graph, each: &Loop) -> Option<Plan> {
        let counter = Shape::of(graph, each).filter(|shape| shape.step == 1 && each.blocks.len() == 2)?.counter;
        let accesses = || {
            body(graph, each).filter_map(|value| match graph[value].op {
                Op::Load(location, _) | Op::Store { location, .. } => Some((location, &graph[value])),
                _ => None,
            })
        };
        let width = accesses().next()?.0.kind().size();
        let mut plan = Plan { width, roles: HashMap::from_iter([(counter, Role::Index)]), must_differ: Vec::new() };
        let accumulators = || graph.phis(each.header).filter(|&phi| phi != counter);
        for phi in accumulators() {
            use Binary::*;
            let Op::Binary(op @ (Add | And | Or | Xor | Min | Max)) = graph[graph[phi].args[1]].op else { return None };
            // Floating-point sums depend on their order.
            let fills_lane = graph[phi].ty.is_integer() && graph[phi].ty.bits() as usize == 8 * width;
            if !fills_lane || (width != 4 && matches!(op, Min | Max)) {
                return None;
            }
            plan.roles.insert(phi, Role::Reduction(op));
        }
        for value in body(graph, each) {
            let role = plan.role_of(graph, each, &graph[value])?;
            plan.roles.insert(value, role);
        }
        if !accumulators().all(|phi| is_reduction(graph, each, phi)) {
            return None;
        }
        for (written, store) in accesses().filter(|access| access.1.ty == Ty::Void) {
            for (_, other) in accesses().filter(|other| other.0.overlaps(written) && other.1.args[1] != store.args[1]) {
                plan.must_differ.push(Some((store.args[0], other.args[0])).filter(|(a, b)| a != b)?);
            }
        }
        plan.must_differ.sort_unstable();
        plan.must_differ.dedup();
        (each.turns >= 2.0 * plan.turns_at_once() as f32).then_some(plan)
    }

    fn turns_at_once(&self) -> usize {
        (VECTOR_SIZE / self.width).max(MIN_TURNS_AT_ONCE)
    }

    /// `None` for a node that cannot be done in lanes.
    fn role_of(&self, graph: &Graph, each: &Loop, node: &Node) -> Option<Role> {
        use Binary::*;
        let role = |at: usize| self.roles.get(&node.args[at]).copied();
        let is_fixed = |at: usize| !each.contains(graph[node.args[at]].block);
        let is_operand = |at: usize| is_fixed(at) || role(at) == Some(Role::Lanes);
        let is_whole = node.ty.bits() as usize == 8 * self.width;
        let fits = match node.op {
            Op::Load(Location::Element(kind), _) | Op::Store { location: Location::Element(kind), .. } => {
                let is_in_step = is_fixed(0) && role(1) == Some(Role::Index);
                let is_plain = kind != Kind::Reference && kind.size() == self.width;
                return (is_in_step && is_plain && (2..node.args.len()).all(is_operand)).then_some(Role::Lanes);
            }
            Op::Binary(op @ (Add | Sub)) if role(0) == Some(Role::Index) || role(1) == Some(Role::Index) => {
                return (is_fixed(1) || (op == Add && is_fixed(0))).then_some(Role::Index);
            }
            Op::Binary(op) if let Some(at) = (0..2).find(|&at| role(at) == Some(Role::Reduction(op))) => {
                return is_operand(1 - at).then_some(Role::Reduction(op));
            }
            _ if !is_whole && (node.ty != Ty::Int || self.width > 4) => false,
            Op::Unary(Unary::Neg) | Op::Binary(Add | Sub | And | Or | Xor) => true,
            Op::Unary(Unary::Abs | Unary::Sqrt) | Op::Binary(Div) => node.ty.is_floating(),
            Op::Unary(Unary::ToByte) => self.width == 1,
            Op::Unary(Unary::ToShort) => self.width <= 2,
            Op::Binary(Mul) => node.ty.is_floating() || matches!(self.width, 2 | 4),
            Op::Binary(Min | Max) => is_whole && node.ty == Ty::Int,
            Op::Binary(op @ (Shl | Shr | Ushr)) => {
                let is_within =
                    graph.constant(node.args[1]).is_some_and(|count| (0..8 * self.width as i64).contains(&count));
                is_within && (op == Shl || is_whole)
            }
            _ => false,
        };
        (fits && (0..node.args.len()).all(is_operand)).then_some(Role::Lanes)
    }

    fn lane(&self, ty: Ty) -> Kind {
        match (ty, self.width) {
            (Ty::Float, _) => Kind::Float,
            (Ty::Double, _) => Kind::Double,
            (_, width) => [Kind::Byte, Kind::Short, Kind::Int, Kind::Long][width.ilog2() as usize],
        }
    }
}

/// What a turn does, apart from steering the loop. The loop that does the last turns keeps alive what has to be.
fn body<'g>(graph: &'g Graph, each: &'g Loop) -> impl Iterator<Item = Value> + 'g {
    let nodes = each.blocks.iter().flat_map(|&block| graph[block].nodes.iter().copied());
    nodes.filter(|&value| {
        !matches!(graph[value].op, Op::Phi | Op::Branch(_) | Op::Jump | Op::Poll { .. } | Op::KeepAlive)
    })
}

/// Whether a chain leads from the phi to its next value, and nothing else in the loop sees a link of it.
fn is_reduction(graph: &Graph, each: &Loop, phi: Value) -> bool {
    let nodes = || each.blocks.iter().flat_map(|&block| &graph[block].nodes);
    let mut link = phi;
    loop {
        let mut users = nodes().filter(|&&user| graph[user].args.contains(&link));
        match (users.next(), users.next()) {
            (Some(&user), None) if user == phi => return true,
            (Some(&user), None) if matches!(graph[user].op, Op::Binary(_)) => link = user,
            _ => return false,
        }
    }
}

impl<'g> Copier<'_, 'g, Unroller> {
    /// Returns the values with which the old loop does the turns that are left.
    pub fn vectorize(&mut self, each: &'g Loop, plan: &Plan, bounded: &Bounded, first: Values) -> Step<Values> {
        let (old, at_once) = (self.old, plan.turns_at_once());
        let (mut stop, never) = (self.stop_before(bounded, at_once), self.e.int(i32::MIN.into()));
        for &(a, b) in &plan.must_differ {
            let are_one = Condition::new(Test::Equal, self.value(a), self.value(b));
            stop = self.e.select(are_one, never, stop);
        }
        let mut vectors = HashMap::default();
        for value in body(old, each).filter(|value| plan.roles[value] != Role::Index) {
            for &operand in lane_operands(&old[value]).iter().filter(|&&operand| !each.contains(old[operand].block)) {
                let scalar = self.value(operand);
                vectors.entry(operand).or_insert_with(|| self.splat(plan, scalar));
            }
        }
        let old_phis: Vec<Value> = old.phis(each.header).collect();
        let starts = old_phis.iter().zip(&first).map(|(phi, &value)| match plan.roles[phi] {
            Role::Reduction(op) => {
                // The others are the same for a value that is accumulated more than once.
                let neutral =
                    if matches!(op, Binary::Add | Binary::Xor) { self.e.constant(old[*phi].ty, 0) } else { value };
                (self.splat(plan, neutral), Facts::any(Ty::Vector))
            }
            _ => (value, bounded.facts),
        });
        let (starts, turns) = (starts.collect::<Vec<_>>(), each.turns / at_once as f32);
        let (header, phis) = self.e.open_loop(turns, |location| each.may_change(location), &starts);
        let counter = old_phis.iter().position(|&phi| phi == bounded.shape.counter).map_or(stop, |at| phis[at]);
        let [inside, rest] = self.e.branch(Condition::new(Test::Less, counter, stop), 1.0 - 1.0 / turns);
        if let Some(inside) = inside {
            self.e.current = inside;
            let mut next = phis.clone();
            for done in (0..at_once).step_by(VECTOR_SIZE / plan.width) {
                vectors.extend(old_phis.iter().copied().zip(next));
                self.values[bounded.shape.counter.index()] = self.e.binary_with(Binary::Add, counter, done as i64);
                for value in body(old, each) {
                    self.copy_in_lanes(plan, value, &mut vectors)?;
                }
                let after = self.e.binary_with(Binary::Add, counter, at_once as i64);
                next = old_phis.iter().map(|&phi| vectors.get(&old[phi].args[1]).copied().unwrap_or(after)).collect();
            }
            if let Some(poll) = polls(old, each).next() {
                self.e.place = old[poll].place;
                self.e.emit(Op::Poll { throws: false }, Ty::Void, &[]);
            }
            self.e.close_loop(header, &next);
        }
        self.e.current = rest.ok_or(Stop::Ended)?;
        let results = old_phis.iter().zip(phis).zip(first).map(|((phi, last), first)| match plan.roles[phi] {
            Role::Reduction(op) => {
                let ty = old[*phi].ty;
                let reduced = self.e.emit(Op::Vector(InLanes::Reduce(op), plan.lane(ty)), ty, &[last]);
                self.e.binary(op, first, reduced)
            }
            _ => last,
        });
        Ok(results.collect())
    }

    fn splat(&mut self, plan: &Plan, scalar: Value) -> Value {
        self.e.emit(Op::Vector(InLanes::Splat, plan.lane(self.e.ty(scalar))), Ty::Vector, &[scalar])
    }

    fn copy_in_lanes(&mut self, plan: &Plan, value: Value, vectors: &mut HashMap<Value, Value>) -> Step {
        let node = &self.old[value];
        if plan.roles[&value] == Role::Index {
            return self.copy_node(value);
        }
        let in_lanes = lane_operands(node);
        let mut args: Values = in_lanes.iter().map(|operand| vectors[operand]).collect();
        let (op, ty) = match node.op {
            Op::Load(location, _) | Op::Store { location, .. } => {
                args.insert_from_slice(0, &[self.value(node.args[0]), self.value(node.args[1])]);
                if in_lanes.is_empty() {
                    (InLanes::Load(location), Ty::Vector)
                } else {
                    (InLanes::Store(location), Ty::Void)
                }
            }
            Op::Unary(op) => (InLanes::Unary(op), Ty::Vector),
            Op::Binary(op) => {
                args.extend(node.args[in_lanes.len()..].iter().map(|&count| self.value(count)));
                (InLanes::Binary(op), Ty::Vector)
            }
            _ => unreachable!("the plan has checked"),
        };
        vectors.insert(value, self.e.emit(Op::Vector(op, plan.lane(node.ty)), ty, &args));
        Ok(())
    }
}

/// The arguments that become vectors.
fn lane_operands(node: &Node) -> &[Value] {
    match node.op {
        Op::Load(_, _) | Op::Store { .. } => &node.args[2..],
        Op::Binary(Binary::Shl | Binary::Shr | Binary::Ushr) => &node.args[..1],
        _ => &node.args,
    }
}
