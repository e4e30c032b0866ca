//! Vectorising. A counted loop that treats each element of its arrays or memory segments alike gets another before it,
//! which does several turns at once in the lanes of vectors.

use foldhash::HashMap;
use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{Access, MemoryOrder};

use super::copy::Copier;
use super::counted::{Bounded, Shape, polls};
use super::unroll::Unroller;
use crate::edit::{Condition, Step, Stop};
use crate::ir::*;

/// With wide lanes, the vector loop repeats its body to do this many turns.
const MIN_TURNS_AT_ONCE: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It grows by so much in each turn.
    Index(i64),
    /// A test that an arena is open, which is made once for all the lanes.
    Liveness,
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
    /// And if the offsets of such a pair differ by less than a vector's size.
    must_be_apart: Vec<(Value, Value)>,
}

/// A load or a store that can be done in lanes, as its operation there and the kind of its elements.
fn access_of(node: &Node) -> Option<(InLanes, Kind)> {
    let (op, kind) = match node.op {
        Op::Load(location @ Location::Element(kind), _) => (InLanes::Load(location), kind),
        Op::Store { location: location @ Location::Element(kind), .. } => (InLanes::Store(location), kind),
        // Reading a boolean turns any byte but zero into one.
        Op::Unsafe { access: Access::Get, kind, order: MemoryOrder::Plain } if kind != Kind::Boolean => {
            (InLanes::RawLoad, kind)
        }
        Op::RawStore(kind, writes) => (InLanes::RawStore(writes), kind),
        _ => return None,
    };
    (kind != Kind::Reference).then_some((op, kind))
}

fn location_of(access: InLanes) -> Option<Location> {
    if let InLanes::Load(location) | InLanes::Store(location) = access { Some(location) } else { None }
}

impl Plan {
    pub fn of(graph: &Graph, each: &Loop) -> Option<Plan> {
        let Shape { counter, step, .. } = Shape::of(graph, each).filter(|it| it.step > 0 && each.blocks.len() == 2)?;
        let accesses = || body(graph, each).filter_map(|value| Some((access_of(&graph[value])?, &graph[value])));
        let width = accesses().next()?.0.1.size();
        let roles = HashMap::from_iter([(counter, Role::Index(step))]);
        let mut plan = Plan { width, roles, must_differ: Vec::new(), must_be_apart: Vec::new() };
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
        for ((written, _), store) in accesses().filter(|access| access.1.ty == Ty::Void) {
            for ((touched, _), other) in accesses().filter(|other| other.1.args[1] != store.args[1]) {
                match (location_of(written), location_of(touched)) {
                    (Some(written), Some(touched)) if !touched.overlaps(written) => {}
                    (Some(_), Some(_)) if store.args[0] == other.args[0] => return None,
                    (Some(_), Some(_)) => plan.must_differ.push((store.args[0], other.args[0])),
                    (None, None) => plan.must_be_apart.push((store.args[1], other.args[1])),
                    // What is outside the heap is no array's element.
                    _ if [store, other].iter().any(|it| graph.constant(it.args[0]).is_some()) => {}
                    _ => return None,
                }
            }
        }
        for pairs in [&mut plan.must_differ, &mut plan.must_be_apart] {
            pairs.sort_unstable();
            pairs.dedup();
        }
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
        let stride = |at: usize| if let Some(Role::Index(stride)) = role(at) { Some(stride) } else { None };
        let is_liveness = |at: usize| role(at) == Some(Role::Liveness);
        let fits = match node.op {
            _ if let Some((access, kind)) = access_of(node) => {
                let element = if location_of(access).is_some() { 1 } else { self.width as i64 };
                let is_in_step = is_fixed(0) && stride(1) == Some(element) && kind.size() == self.width;
                return (is_in_step && (2..node.args.len()).all(is_operand)).then_some(Role::Lanes);
            }
            Op::Load(location, MemoryOrder::Plain) if location.is_liveness() && is_fixed(0) => {
                return Some(Role::Liveness);
            }
            Op::Guard(Test::Less, _) if is_liveness(0) && is_fixed(1) => return Some(Role::Liveness),
            Op::Binary(op) if let Some(at) = (0..2).find(|&at| stride(at).is_some()) => {
                let constant = graph.constant(node.args[1]);
                return match op {
                    Add if is_fixed(1 - at) => stride(at),
                    Sub if is_fixed(1) => stride(0),
                    Shl => stride(0)?.checked_mul(1 << constant.filter(|count| (0..8).contains(count))?),
                    _ => None,
                }
                .map(Role::Index);
            }
            Op::Unary(Unary::Convert) if node.ty == Ty::Long => {
                // Its bounds show that the `int` does not wrap round between two lanes.
                let int = &graph[node.args[0]];
                return stride(0).filter(|_| int.op == Op::Phi || int.facts != Facts::any(Ty::Int)).map(Role::Index);
            }
            Op::Binary(op) if let Some(at) = (0..2).find(|&at| role(at) == Some(Role::Reduction(op))) => {
                return is_operand(1 - at).then_some(Role::Reduction(op));
            }
            _ if !is_whole && (node.ty != Ty::Int || self.width > 4) => false,
            Op::Unary(Unary::Neg | Unary::Reinterpret) | Op::Binary(Add | Sub | And | Or | Xor) => true,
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
        let (stop, step) = (self.stop_for_lanes(each, plan, bounded)?, bounded.shape.step);
        let mut vectors = HashMap::default();
        for value in body(old, each).filter(|value| !matches!(plan.roles[value], Role::Index(_) | Role::Liveness)) {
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
        let mut exits: Vec<BlockId> = rest.into_iter().collect();
        if let Some(inside) = inside.and_then(|inside| self.leave_unless_open(each, plan, inside, &mut exits)) {
            self.e.current = inside;
            let mut next = phis.clone();
            for done in (0..at_once).step_by(VECTOR_SIZE / plan.width) {
                vectors.extend(old_phis.iter().copied().zip(next));
                self.values[bounded.shape.counter.index()] =
                    self.e.binary_with(Binary::Add, counter, done as i64 * step);
                for value in body(old, each) {
                    self.copy_in_lanes(plan, value, &mut vectors)?;
                }
                let after = self.e.binary_with(Binary::Add, counter, at_once as i64 * step);
                next = old_phis.iter().map(|&phi| vectors.get(&old[phi].args[1]).copied().unwrap_or(after)).collect();
            }
            if let Some(poll) = polls(old, each).next() {
                self.e.place = old[poll].place;
                self.e.emit(Op::Poll { throws: false }, Ty::Void, &[]);
            }
            self.e.close_loop(header, &next);
        }
        if exits.is_empty() {
            return Err(Stop::Ended);
        }
        self.e.merge(&exits, &[]);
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

    /// The counter at which the vector loop stops. That is at once if a turn depends on an earlier one.
    fn stop_for_lanes(&mut self, each: &Loop, plan: &Plan, bounded: &Bounded) -> Step<Value> {
        let (mut stop, ty) = (self.stop_before(bounded, plan.turns_at_once()), self.e.ty(bounded.first));
        let never = self.e.constant(ty, Facts::any(ty).low);
        for &(a, b) in &plan.must_differ {
            let are_one = Condition::new(Test::Equal, self.value(a), self.value(b));
            stop = self.e.select(are_one, never, stop);
        }
        if !plan.must_be_apart.is_empty() {
            // Two offsets grow alike, so their distance in the first turn is that in all.
            self.values[bounded.shape.counter.index()] = bounded.first;
            for value in body(self.old, each).filter(|value| matches!(plan.roles[value], Role::Index(_))) {
                self.copy_node(value)?;
            }
        }
        for &(a, b) in &plan.must_be_apart {
            let (a, b, reach) = (self.value(a), self.value(b), VECTOR_SIZE as i64 - 1);
            let distance = self.e.binary(Binary::Sub, a, b);
            let shifted = self.e.binary_with(Binary::Add, distance, reach);
            let are_near = Condition::new(Test::Below, shifted, self.e.constant(Ty::Long, 2 * reach + 1));
            let if_near = self.e.select(Condition::new(Test::Equal, a, b), stop, never);
            stop = self.e.select(are_near, if_near, stop);
        }
        Ok(stop)
    }

    /// Leaves a closed arena to the old loop, whose guard has a state. Returns the block in which all are open.
    fn leave_unless_open(
        &mut self,
        each: &Loop,
        plan: &Plan,
        block: BlockId,
        exits: &mut Vec<BlockId>,
    ) -> Option<BlockId> {
        self.e.current = block;
        for value in body(self.old, each).filter(|value| plan.roles[value] == Role::Liveness) {
            let node = &self.old[value];
            let args = self.arguments(node);
            if let Op::Guard(test, holds) = node.op {
                let [open, closed] = self.e.branch(Condition { test, a: args[0], b: args[1], holds }, 1.0);
                exits.extend(closed);
                self.e.current = open?;
            } else {
                self.values[value.index()] = self.e.emit(node.op, node.ty, &args);
            }
        }
        Some(self.e.current)
    }

    fn splat(&mut self, plan: &Plan, scalar: Value) -> Value {
        self.e.emit(Op::Vector(InLanes::Splat, plan.lane(self.e.ty(scalar))), Ty::Vector, &[scalar])
    }

    fn copy_in_lanes(&mut self, plan: &Plan, value: Value, vectors: &mut HashMap<Value, Value>) -> Step {
        let node = &self.old[value];
        match plan.roles[&value] {
            Role::Index(_) => return self.copy_node(value),
            Role::Liveness => return Ok(()),
            Role::Lanes | Role::Reduction(_) => {}
        }
        let in_lanes = lane_operands(node);
        let mut args: Values = in_lanes.iter().map(|operand| vectors[operand]).collect();
        let (op, ty) = match node.op {
            _ if let Some((access, _)) = access_of(node) => {
                args.insert_from_slice(0, &[self.value(node.args[0]), self.value(node.args[1])]);
                (access, if in_lanes.is_empty() { Ty::Vector } else { Ty::Void })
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
        _ if access_of(node).is_some() => &node.args[2..],
        Op::Binary(Binary::Shl | Binary::Shr | Binary::Ushr) => &node.args[..1],
        _ => &node.args,
    }
}
