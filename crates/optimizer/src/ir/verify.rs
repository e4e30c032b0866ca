//! Checking that a graph keeps the rules that the passes and the back end rely on: its edges agree, each block ends as
//! its successors call for, each use is dominated by its definition, operands have the right types, and states are whole.
//!
//! Debug builds run this after building and after each pass, so that a broken graph is blamed on the pass that made it.
//! It does not judge what a graph computes: `--self-verify` and the random programs do that.

use super::types::has_right_types;
use super::*;

type Checked = Result<(), String>;

/// The error says where the first fault is, in the words of a [`Listing`].
pub fn verify(graph: &Graph) -> Checked {
    let mut dominators = Dominators::new();
    let mut positions = vec![None; graph.nodes.len()];
    for block in graph.block_ids() {
        check_edges(graph, block).map_err(|fault| format!("b{}: {fault}", block.0))?;
        if block != BlockId::ENTRY {
            let forward =
                if graph.is_header(block) { &graph[block].predecessors[..1] } else { &graph[block].predecessors };
            dominators.add(forward);
        }
        for (position, &value) in graph[block].nodes.iter().enumerate() {
            if positions[value.index()].replace(position).is_some() || graph[value].block != block {
                return Err(fault_at(graph, block, value, "it is in another place too"));
            }
        }
    }
    let verifier = Verifier { graph, dominators, positions };
    for block in graph.block_ids() {
        if graph.is_header(block) && !verifier.dominators.dominates(block, graph[block].predecessors[1]) {
            return Err(format!("b{}: its loop has a second way in", block.0));
        }
        for (position, &value) in graph[block].nodes.iter().enumerate() {
            verifier.check_node(block, position).map_err(|fault| fault_at(graph, block, value, &fault))?;
        }
    }
    Ok(())
}

fn fault_at(graph: &Graph, block: BlockId, value: Value, fault: &str) -> String {
    format!("b{}: `{}`: {fault}", block.0, Listing::without_loops(graph).node(block, value))
}

fn require(holds: bool, fault: &str) -> Checked {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

fn check_edges(graph: &Graph, block: BlockId) -> Checked {
    let Block { nodes, predecessors, successors, frequency } = &graph[block];
    require(!nodes.is_empty(), "it is empty")?;
    require(*frequency > 0.0 && frequency.is_finite(), "its frequency is not a positive number")?;
    require(predecessors.is_empty() == (block == BlockId::ENTRY), "the entry, and no other, has no predecessor")?;
    let lists_once = |list: &[BlockId]| list.iter().filter(|&&listed| listed == block).count() == 1;
    for from in predecessors {
        let is_agreed = graph.blocks.get(from.index()).is_some_and(|from| lists_once(&from.successors));
        require(is_agreed, "a predecessor does not go to it")?;
    }
    for to in successors {
        let to = graph.blocks.get(to.index()).filter(|to| lists_once(&to.predecessors));
        let to = to.ok_or("a successor does not come from it")?;
        let is_jump = graph[graph.terminator(block)].op == Op::Jump;
        require(is_jump || to.predecessors.len() == 1, "only a jump may go to a block that has other predecessors")?;
    }
    let is_loop = matches!(predecessors[..], [first, latch] if first < block && latch >= block);
    require(is_loop || predecessors.iter().all(|&from| from < block), "only the second of two edges may go backwards")
}

struct Verifier<'g> {
    graph: &'g Graph,
    dominators: Dominators,
    /// Of each node in its block, if it is in one.
    positions: Vec<Option<usize>>,
}

impl Verifier<'_> {
    fn check_node(&self, block: BlockId, position: usize) -> Checked {
        let (graph, node) = (self.graph, &self.graph[self.graph[block].nodes[position]]);
        self.check_position(block, position, node)?;
        if node.op == Op::Phi {
            let predecessors = &graph[block].predecessors;
            require(node.args.len() == predecessors.len(), "a phi has one operand for each predecessor")?;
            for (&argument, &from) in node.args.iter().zip(predecessors) {
                self.check_use(argument, from, usize::MAX)?;
            }
        } else {
            for &argument in &node.args {
                self.check_use(argument, block, position)?;
            }
        }
        require(has_right_types(graph, node), "its operands or its result have the wrong types")?;
        require(node.facts.low <= node.facts.high, "no value fits its facts")?;
        if let (Op::Declined, &[routine]) = (node.op, &node.args[..]) {
            let mut earlier = graph[block].nodes[..position].iter();
            let latest = earlier.rfind(|&&value| matches!(graph[value].op, Op::Routine(..)));
            require(latest == Some(&routine), "it does not ask about the latest routine")?;
        }

        let needs_state = matches!(node.op, Op::Guard(..) | Op::Deoptimize | Op::LoopEntry);
        let may_have_state =
            needs_state || matches!(node.op, Op::New(_) | Op::Box(_) | Op::Wrap(_) | Op::Unlock | Op::Poll { .. });
        match node.state {
            Some(state) if may_have_state => self.check_state(&graph[state], block, position),
            Some(_) => Err("it has a state, and cannot deoptimise".to_owned()),
            None => require(!needs_state, "it has no state"),
        }
    }

    /// Whether the node can stand where it does.
    fn check_position(&self, block: BlockId, position: usize, node: &Node) -> Checked {
        let (graph, Block { nodes, predecessors, successors, .. }) = (self.graph, &self.graph[block]);
        let previous = position.checked_sub(1).map(|before| graph[nodes[before]].op);
        let successor_count = match node.op {
            Op::Jump => Some(1),
            Op::Branch(_) => Some(2),
            Op::Switch(table) => {
                let cases = &graph.tables.switches[table as usize];
                require(cases.is_sorted_by(|a, b| a.0 < b.0), "its keys do not rise")?;
                Some(cases.iter().map(|case| case.1 as usize + 1).max().unwrap_or(1))
            }
            Op::Catch(table) => Some(1 + graph.tables.handlers[table as usize].len()),
            Op::Return | Op::Deoptimize | Op::Unreachable => Some(0),
            _ => None,
        };
        require(successor_count.is_some() == (position + 1 == nodes.len()), "a block has one terminator, at its end")?;
        require(
            successor_count.is_none_or(|count| count == successors.len()),
            "it has the wrong number of successors",
        )?;

        let starts_handler = position == 0
            && matches!(predecessors[..], [from] if self.catches(from) && graph[from].successors[0] != block);
        require(starts_handler == (node.op == Op::Caught), "a handler, and nothing else, starts with Caught")?;
        match node.op {
            Op::Const(_) | Op::Object(_) | Op::Virtual => Err("it belongs in no block".to_owned()),
            Op::Parameter(_) => require(block == BlockId::ENTRY, "parameters belong in the entry"),
            Op::Phi => require(previous.is_none_or(|op| op == Op::Phi), "phis come first"),
            Op::Vector(..) => {
                let before = nodes[..position].iter().rposition(|&it| !matches!(graph[it].op, Op::Vector(..)));
                let start = before.filter(|&start| matches!(graph[nodes[start]].op, Op::Strip { .. }));
                let strip = &nodes[start.ok_or("it is in no strip")?..position];
                let is_placed = |it: &Value| strip.contains(it) == (graph[*it].ty == Ty::Vector);
                require(node.args.iter().all(is_placed), "its vectors, and nothing else, come from its own strip")
            }
            Op::Catch(_) => require(previous.is_some_and(Op::is_call), "it does not follow a call"),
            _ => Ok(()),
        }
    }

    fn catches(&self, block: BlockId) -> bool {
        matches!(self.graph[self.graph.terminator(block)].op, Op::Catch(_))
    }

    /// For a use by the node at `position` in `block`.
    fn check_use(&self, value: Value, block: BlockId, position: usize) -> Checked {
        let graph = self.graph;
        let fault = match (graph.nodes.get(value.index()), self.positions.get(value.index())) {
            (Some(node), _) if node.op.is_constant() => return Ok(()),
            (Some(node), Some(&Some(defined_at))) => {
                let home = &graph[node.block];
                let is_available = if self.catches(node.block) && defined_at + 2 == home.nodes.len() {
                    // A call that throws has no result.
                    self.dominators.dominates(home.successors[0], block)
                } else if node.block == block {
                    defined_at < position
                } else {
                    self.dominators.dominates(node.block, block)
                };
                if is_available {
                    return Ok(());
                }
                "is not defined on every path to this use"
            }
            _ => "has no definition",
        };
        Err(format!("{} {fault}", Listing::without_loops(graph).operand(value)))
    }

    fn check_state(&self, state: &State, block: BlockId, position: usize) -> Checked {
        let graph = self.graph;
        // Gives the value's type.
        let check = |value: Value, described: &[Snapshot]| -> Result<Ty, String> {
            if !described.iter().any(|object| object.name == value) {
                self.check_use(value, block, position)?;
            }
            require(!matches!(graph[value].ty, Ty::Void | Ty::Vector), "its state has a value that no frame can hold")?;
            Ok(graph[value].ty)
        };
        require(state.registers.is_sorted_by(|a, b| a.0 < b.0), "the registers of its state do not rise")?;
        for &(_, value) in &state.registers {
            require(check(value, &state.objects)? != Ty::Packed, "its state has a vector outside an array")?;
        }
        for &object in &state.nested_locks {
            require(check(object, &state.objects)? == Ty::Ref, "its state locks what is no object")?;
        }
        for (count, object) in state.objects.iter().enumerate() {
            let earlier = &state.objects[..count];
            let is_new = graph[object.name].op == Op::Virtual && earlier.iter().all(|other| other.name != object.name);
            require(is_new, "its state describes an object that exists already")?;
            let contents = object.fields.iter().map(|&(_, kind, value)| (Ty::of(kind), value));
            for (ty, value) in contents.chain(object.cache.map(|cache| (Ty::Ref, cache))) {
                let found = check(value, &state.objects)?;
                require(found == ty || found == Ty::Packed, "an object in its state has a field of the wrong type")?;
            }
        }
        Ok(())
    }
}
