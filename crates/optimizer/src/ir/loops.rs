//! The loops of a graph.

use super::{BlockId, Change, Graph, Location, Op};

pub struct Loop {
    pub header: BlockId,
    pub latch: BlockId,
    /// Sorted, with those of inner loops.
    pub blocks: Vec<BlockId>,
    pub is_innermost: bool,
    pub changes: Vec<Change>,
    pub may_switch_thread: bool,
    /// The calls in each of its turns, on average.
    pub calls: f32,
    /// The turns for each entry, on average.
    pub turns: f32,
}

pub struct Loops {
    /// In the order of their headers, so an outer loop comes before those in it.
    pub all: Vec<Loop>,
    innermost: Vec<Option<u32>>,
}

impl Loop {
    fn at(graph: &Graph, header: BlockId) -> Loop {
        let (preheader, latch) = (graph[header].predecessors[0], graph[header].predecessors[1]);
        let mut is_member = vec![false; latch.index() + 1 - header.index()];
        let mut work = vec![latch];
        is_member[0] = true;
        while let Some(block) = work.pop() {
            let at = block.index() - header.index();
            if !std::mem::replace(&mut is_member[at], true) {
                work.extend(&graph[block].predecessors);
                // The latch of an inner loop may come after this one's.
                let last = graph[block].predecessors.iter().max().map_or(0, |last| last.index() - header.index());
                is_member.resize(is_member.len().max(last + 1), false);
            }
        }
        let members = is_member.iter().zip(header.0..).filter(|(is_member, _)| **is_member);
        let blocks: Vec<BlockId> = members.map(|(_, block)| BlockId(block)).collect();
        let (mut changes, mut calls, mut may_switch_thread) = (Vec::new(), 0.0, false);
        for &block in &blocks {
            for op in graph[block].nodes.iter().map(|&value| graph[value].op) {
                calls += if Op::is_call(op) { graph[block].frequency / graph[header].frequency } else { 0.0 };
                may_switch_thread |= op.may_switch_thread();
                if op.change() != Change::Nothing && !changes.contains(&op.change()) {
                    changes.push(op.change());
                }
            }
        }
        let is_innermost = !blocks[1..].iter().any(|&block| graph.is_header(block));
        let turns = graph[header].frequency / graph[preheader].frequency;
        Loop { header, latch, blocks, is_innermost, changes, may_switch_thread, calls, turns }
    }

    pub fn contains(&self, block: BlockId) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }

    /// Whether it loads or stores through `Unsafe`, as a loop over a memory segment or a buffer does.
    pub fn has_raw_access(&self, graph: &Graph) -> bool {
        let mut nodes = self.blocks.iter().flat_map(|&block| &graph[block].nodes);
        nodes.any(|&value| matches!(graph[value].op, Op::Unsafe { .. } | Op::RawStore(..)))
    }

    pub fn may_change(&self, location: Location) -> bool {
        self.changes.iter().any(|change| change.touches(location))
    }
}

impl Loops {
    pub fn of(graph: &Graph) -> Loops {
        let headers = graph.block_ids().filter(|&block| graph.is_header(block));
        let all: Vec<Loop> = headers.map(|header| Loop::at(graph, header)).collect();
        let mut innermost = vec![None; graph.blocks.len()];
        for (each, index) in all.iter().zip(0..) {
            for block in &each.blocks {
                innermost[block.index()] = Some(index);
            }
        }
        Loops { all, innermost }
    }

    pub fn around(&self, block: BlockId) -> Option<&Loop> {
        self.innermost[block.index()].map(|index| &self.all[index as usize])
    }

    pub fn headed_by(&self, block: BlockId) -> Option<&Loop> {
        self.around(block).filter(|each| each.header == block)
    }
}
