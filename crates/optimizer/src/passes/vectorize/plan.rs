//! Whether a loop can run in lanes, and what each of its nodes becomes.
//!
//! Lanes take both sides of a branch, so only arithmetic may be behind one.

use foldhash::HashMap;
use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{Access, MemoryOrder};

use crate::ir::*;
use crate::passes::counted::Shape;

const MAX_BLOCKS: usize = 16;
const MAX_NODES: usize = 64;
/// On average. A loop that has been short so far may well get longer, and going past a strip costs little.
const MIN_TURNS: f32 = 6.0;
/// Keeps the arithmetic on strides far from overflowing.
const MAX_STRIDE: i64 = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It grows by so much in each turn.
    Index(i64),
    /// A test that an arena is open, which is made once for a strip.
    Liveness,
    /// An element that every turn reads, from an array that the loop turns out not to write.
    Fixed,
    Lanes,
    /// This phi's value, with more gathered into it. Each lane gathers its own, so nothing else may look at one.
    Gathering(Value),
}

/// Two accesses, of which at least one is a store. They must not meet in different lanes of one vector, if the access
/// that comes later in the body is the one that gets to a place first.
#[derive(PartialEq)]
pub struct Overlap {
    /// Indices or offsets. The turns depend on each other if the second is greater, by less than a vector.
    pub behind: Value,
    pub ahead: Value,
    /// What an element adds to them.
    pub element: i64,
    /// Unless the memory is raw. Different arrays do not meet.
    pub arrays: Option<(Value, Value)>,
}

#[derive(Default)]
pub struct Plan {
    pub lanes: u8,
    pub descends: bool,
    /// The kind of all lanes, if they need hold only the low bits of each `int`.
    pub narrow: Option<Kind>,
    pub roles: HashMap<Value, Role>,
    /// The operation with which each phi but the counter gathers values.
    pub reductions: HashMap<Value, Binary>,
    /// The blocks that every turn goes through.
    pub spine: Vec<BlockId>,
    pub must_differ: Vec<(Value, Value)>,
    pub overlaps: Vec<Overlap>,
}

/// A load or a store that can be done in lanes, as its operation there and the kind of its elements.
pub fn access_of(node: &Node) -> Option<(InLanes, Kind)> {
    let (op, kind) = match node.op {
        Op::Load(location @ Location::Element(kind), _) => (InLanes::Load(location), kind),
        Op::Store { location: location @ Location::Element(kind), .. } => (InLanes::Store(location), kind),
        // Reading a boolean turns any byte but zero into one.
        Op::Unsafe { access: Access::Get, kind, order: MemoryOrder::Plain } if kind != Kind::Boolean => {
            (InLanes::RawLoad(kind), kind)
        }
        Op::RawStore(kind, writes) => (InLanes::RawStore(kind, writes), kind),
        _ => return None,
    };
    (kind != Kind::Reference).then_some((op, kind))
}

fn location_of(access: InLanes) -> Option<Location> {
    if let InLanes::Load(location) | InLanes::Store(location) = access { Some(location) } else { None }
}

/// What a turn does, apart from steering the loop. The loop that does the last turns keeps alive what has to be.
pub fn body<'g>(graph: &'g Graph, each: &'g Loop) -> impl Iterator<Item = Value> + 'g {
    let nodes = each.blocks.iter().flat_map(|&block| graph[block].nodes.iter().copied());
    nodes.filter(|&value| match graph[value].op {
        Op::Phi | Op::Branch(_) => graph[value].block != each.header,
        op => !matches!(op, Op::Jump | Op::Poll { .. } | Op::KeepAlive),
    })
}

/// For a branch that only chooses the lesser or the greater of its two integers: the phi, and which it is.
fn extreme_chosen_by(graph: &Graph, branch: &Node) -> Option<(Value, Binary)> {
    let (Op::Branch(Test::Less), &[yes, no]) = (branch.op, &graph[branch.block].successors[..]) else { return None };
    let is_empty = |side: BlockId| graph[side].nodes.len() == 1 && graph[side].successors.len() == 1;
    if !is_empty(yes) || !is_empty(no) || graph[yes].successors != graph[no].successors {
        return None;
    }
    let merge = graph[yes].successors[0];
    let [phi] = graph.phis(merge).collect::<Values>()[..] else { return None };
    let chosen: Values = [yes, no].into_iter().flat_map(|side| graph.jump_arguments(side)).collect();
    match (&chosen[..], &branch.args[..]) {
        _ if graph[merge].predecessors.len() != 2 || !graph[phi].ty.is_integer() => None,
        ([x, y], [a, b]) if (x, y) == (a, b) => Some((phi, Binary::Min)),
        ([x, y], [a, b]) if (x, y) == (b, a) => Some((phi, Binary::Max)),
        _ => None,
    }
}

/// A node's operation, where a phi that is the lesser or the greater of its two values counts as that.
pub fn operation(graph: &Graph, node: &Node) -> Op {
    let fork = || graph[*graph[node.block].predecessors.first()?].predecessors.first().copied();
    match node.op {
        Op::Phi
            if let Some((phi, op)) = fork().and_then(|it| extreme_chosen_by(graph, &graph[graph.terminator(it)])) =>
        {
            if graph[phi].block == node.block {
                Op::Binary(op)
            } else {
                Op::Phi
            }
        }
        op => op,
    }
}

impl Plan {
    pub fn of(graph: &Graph, each: &Loop) -> Option<Plan> {
        let Shape { counter, step, .. } = Shape::of(graph, each)?;
        let is_small = each.blocks.len() <= MAX_BLOCKS && body(graph, each).count() <= MAX_NODES;
        if !each.is_innermost || each.turns < MIN_TURNS || !is_small {
            return None;
        }
        let mut plan = Plan { spine: spine(graph, each)?, ..Plan::default() };
        for phi in graph.phis(each.header) {
            plan.roles.insert(phi, if phi == counter { Role::Index(step) } else { Role::Gathering(phi) });
        }
        for value in body(graph, each) {
            let role = plan.role_of(graph, each, &graph[value])?;
            plan.roles.insert(value, role);
        }
        for phi in graph.phis(each.header).filter(|&phi| phi != counter) {
            if plan.roles.get(&graph[phi].args[1]) != Some(&Role::Gathering(phi)) || !plan.reductions.contains_key(&phi)
            {
                return None;
            }
        }
        plan.choose_lanes(graph, each)?;
        plan.find_dependences(graph, each)?;
        Some(plan)
    }

    /// `None` for a node that cannot be done in lanes.
    fn role_of(&mut self, graph: &Graph, each: &Loop, node: &Node) -> Option<Role> {
        let role = |at: usize| self.roles.get(&node.args[at]).copied();
        let is_fixed = |at: usize| !each.contains(graph[node.args[at]].block);
        let is_operand = |at: usize| match role(at) {
            Some(Role::Index(_) | Role::Fixed | Role::Lanes) => true,
            _ => is_fixed(at) && graph[node.args[at]].ty != Ty::Ref,
        };
        let gathering = |at: usize| if let Some(Role::Gathering(phi)) = role(at) { Some(phi) } else { None };
        let always_runs = self.spine.contains(&node.block);
        match operation(graph, node) {
            _ if let Some((access, kind)) = access_of(node) => {
                let element = if location_of(access).is_some() { 1 } else { kind.size() as i64 };
                match role(1) {
                    _ if !always_runs || !is_fixed(0) => None,
                    Some(Role::Index(stride)) if stride.abs() == element => {
                        (2..node.args.len()).all(is_operand).then_some(Role::Lanes)
                    }
                    _ => (is_fixed(1) && matches!(access, InLanes::Load(_))).then_some(Role::Fixed),
                }
            }
            Op::Load(location, MemoryOrder::Plain) => {
                (always_runs && location.is_liveness() && is_fixed(0)).then_some(Role::Liveness)
            }
            Op::Guard(Test::Less, _) => {
                (always_runs && role(0) == Some(Role::Liveness) && is_fixed(1)).then_some(Role::Liveness)
            }
            _ if always_runs && let Some(stride) = self.stride_of(graph, each, node) => Some(Role::Index(stride)),
            // Its phi has the role.
            Op::Branch(_) if extreme_chosen_by(graph, node).is_some() => Some(Role::Lanes),
            Op::Phi if let Some(phi) = gathering(0) => {
                (1..node.args.len()).all(|at| gathering(at) == Some(phi)).then_some(Role::Gathering(phi))
            }
            Op::Binary(op) if let Some((at, phi)) = (0..2).find_map(|at| Some((at, gathering(at)?))) => {
                use Binary::*;
                let op = if (op, at) == (Sub, 0) { Add } else { op };
                // Floating-point sums and products depend on their order.
                let has_no_order =
                    matches!(op, Min | Max) || (node.ty.is_integer() && matches!(op, Add | Mul | And | Or | Xor));
                let fits = has_no_order && is_operand(1 - at);
                (fits && *self.reductions.entry(phi).or_insert(op) == op).then_some(Role::Gathering(phi))
            }
            op => (has_lane_form(graph, op, node) && (0..node.args.len()).all(is_operand)).then_some(Role::Lanes),
        }
    }

    /// What a node grows by in each turn, if that is the same in all.
    fn stride_of(&self, graph: &Graph, each: &Loop, node: &Node) -> Option<i64> {
        let stride = |at: usize| match self.roles.get(&node.args[at]) {
            Some(&Role::Index(stride)) => Some(stride),
            _ => (!each.contains(graph[node.args[at]].block)).then_some(0),
        };
        let stride = match node.op {
            _ if !node.ty.is_integer() => None,
            Op::Binary(Binary::Add) => Some(stride(0)? + stride(1)?),
            Op::Binary(Binary::Sub) => Some(stride(0)? - stride(1)?),
            Op::Binary(Binary::Mul) => stride(0)?.checked_mul(graph.constant(node.args[1])?),
            Op::Binary(Binary::Shl) => {
                Some(stride(0)? << graph.constant(node.args[1]).filter(|it| (0..8).contains(it))?)
            }
            Op::Unary(Unary::Convert) if graph[node.args[0]].ty == Ty::Int => {
                // Its bounds show that the `int` does not wrap round between two turns.
                let int = &graph[node.args[0]];
                stride(0).filter(|_| int.op == Op::Phi || int.facts != Facts::any(Ty::Int))
            }
            _ => None,
        };
        stride.filter(|stride| (-MAX_STRIDE..=MAX_STRIDE).contains(stride))
    }

    /// Each load and store that is done in lanes, in order.
    fn accesses<'g>(&self, graph: &'g Graph, each: &'g Loop) -> Vec<(&'g Node, InLanes, Kind)> {
        let in_lanes = body(graph, each).filter(|value| self.roles[value] == Role::Lanes).map(|value| &graph[value]);
        in_lanes.filter_map(|node| access_of(node).map(|(access, kind)| (node, access, kind))).collect()
    }

    fn choose_lanes(&mut self, graph: &Graph, each: &Loop) -> Option<()> {
        let accesses = self.accesses(graph, each);
        let descends = |node: &Node| matches!(self.roles[&node.args[1]], Role::Index(..0));
        let &(first, _, kind) = accesses.first()?;
        if accesses.iter().any(|access| descends(access.0) != descends(first)) {
            return None;
        }
        let nodes = || {
            let values =
                body(graph, each).filter(|value| matches!(self.roles[value], Role::Lanes | Role::Gathering(_)));
            values.map(|value| &graph[value])
        };
        let width = kind.size();
        let is_narrow = width < 4 && self.reductions.is_empty() && nodes().all(|node| self.fits_in(graph, node, width));
        let is_wide = |node: &Node| node.ty.is_wide() || lane_operands(node).iter().any(|&it| graph[it].ty.is_wide());
        let widest = match is_narrow {
            true => width,
            false if nodes().any(is_wide) => 8,
            false => 4,
        };
        (self.descends, self.lanes) = (descends(first), (VECTOR_SIZE / widest) as u8);
        self.narrow = is_narrow.then_some(if width == 1 { Kind::Byte } else { Kind::Short });
        Some(())
    }

    /// Whether the lowest `width` bytes of a node's result follow from those of its operands.
    fn fits_in(&self, graph: &Graph, node: &Node, width: usize) -> bool {
        use Binary::*;
        let is_low = match node.op {
            _ if let Some((_, kind)) = access_of(node) => kind.size() == width,
            Op::Unary(Unary::Neg | Unary::ToShort) | Op::Binary(Add | Sub | And | Or | Xor) => true,
            Op::Unary(Unary::ToByte) => width == 1,
            Op::Binary(Mul) => width == 2,
            Op::Binary(Shl) => width == 2 && graph.constant(node.args[1]).is_some_and(|count| (0..16).contains(&count)),
            _ => false,
        };
        let is_plain =
            |value: &Value| graph[*value].ty == Ty::Int && !matches!(self.roles.get(value), Some(Role::Index(_)));
        is_low && lane_operands(node).iter().all(is_plain)
    }

    /// `None` if it is plain already that one turn depends on another.
    fn find_dependences(&mut self, graph: &Graph, each: &Loop) -> Option<()> {
        let accesses = self.accesses(graph, each);
        let pairs = accesses.iter().enumerate().flat_map(|(at, a)| accesses[at + 1..].iter().map(move |b| (a, b)));
        for (&(a, of_a, kind), &(b, of_b, other_kind)) in
            pairs.filter(|(a, b)| a.0.ty == Ty::Void || b.0.ty == Ty::Void)
        {
            let (element, arrays) = match (location_of(of_a), location_of(of_b)) {
                (Some(x), Some(y)) if !x.overlaps(y) => continue,
                (Some(_), Some(_)) => (1, Some((a.args[0], b.args[0]))),
                (None, None) if kind.size() == other_kind.size() => (kind.size() as i64, None),
                // What is outside the heap is no array's element.
                _ if is_outside_heap(graph, a) != is_outside_heap(graph, b) => continue,
                _ => return None,
            };
            let (behind, ahead) = if self.descends { (b.args[1], a.args[1]) } else { (a.args[1], b.args[1]) };
            let ((base, from), (other_base, to)) = (graph.split_sum(behind), graph.split_sum(ahead));
            let overlap = Overlap { behind, ahead, element, arrays };
            let is_near = (1..element * i64::from(self.lanes)).contains(&to.wrapping_sub(from));
            if base == other_base && is_near && a.args[0] == b.args[0] {
                return None;
            }
            if behind != ahead && !self.overlaps.contains(&overlap) {
                self.overlaps.push(overlap);
            }
        }
        for load in body(graph, each).filter(|value| self.roles[value] == Role::Fixed).map(|value| &graph[value]) {
            let read = location_of(access_of(load)?.0)?;
            for &(store, access, _) in accesses.iter().filter(|access| access.0.ty == Ty::Void) {
                match location_of(access) {
                    Some(written) if !written.overlaps(read) => {}
                    Some(_) if store.args[0] != load.args[0] => self.must_differ.push((store.args[0], load.args[0])),
                    None if is_outside_heap(graph, store) => {}
                    _ => return None,
                }
            }
        }
        Some(())
    }
}

fn is_outside_heap(graph: &Graph, access: &Node) -> bool {
    graph.constant(access.args[0]).is_some()
}

/// The arguments that become vectors.
fn lane_operands(node: &Node) -> &[Value] {
    if access_of(node).is_some() { &node.args[2..] } else { &node.args }
}

/// The blocks that no edge leads past. `None` if the loop has a way out besides its header.
fn spine(graph: &Graph, each: &Loop) -> Option<Vec<BlockId>> {
    let (mut spine, mut furthest) = (Vec::new(), each.header);
    for &block in &each.blocks {
        if furthest <= block {
            spine.push(block);
        }
        for &next in &graph[block].successors {
            if each.contains(next) {
                furthest = furthest.max(next);
            } else if block != each.header {
                return None;
            }
        }
    }
    Some(spine)
}

fn has_lane_form(graph: &Graph, op: Op, node: &Node) -> bool {
    use Unary::*;
    match op {
        Op::Phi | Op::MultiplyAdd => true,
        Op::Unary(LeadingZeros | TrailingZeros | BitCount | ReverseBytes) => false,
        Op::Unary(Convert) => {
            let types = [graph[node.args[0]].ty, node.ty];
            !types.contains(&Ty::Long) || types.contains(&Ty::Int)
        }
        Op::Unary(_) => true,
        Op::Binary(Binary::Div) => node.ty.is_floating(),
        Op::Binary(op) => !matches!(op, Binary::Rem | Binary::MultiplyHigh),
        Op::Flag(test, _) | Op::Select(test) | Op::Branch(test) => {
            matches!(test, Test::Equal | Test::Less | Test::AtMost | Test::Below)
        }
        _ => false,
    }
}
