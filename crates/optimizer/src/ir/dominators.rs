//! The dominator tree of a graph that grows one block at a time.

use crate::ir::{BlockId, Graph};

#[derive(Clone, Copy)]
struct Link {
    parent: BlockId,
    /// An ancestor, spaced so that any other is a logarithmic number of steps away.
    skip: BlockId,
    depth: u32,
}

pub struct Dominators(Vec<Link>);

impl Dominators {
    pub fn new() -> Dominators {
        Dominators(vec![Link { parent: BlockId::ENTRY, skip: BlockId::ENTRY, depth: 0 }])
    }

    pub fn of(graph: &Graph) -> Dominators {
        let mut tree = Dominators::new();
        for block in graph.block_ids().skip(1) {
            let predecessors = &graph[block].predecessors;
            tree.add(if graph.is_header(block) { &predecessors[..1] } else { predecessors });
        }
        tree
    }

    /// Adds the next block. A back edge changes no dominator.
    pub fn add(&mut self, predecessors: &[BlockId]) {
        let mut parent = predecessors[0];
        for &other in &predecessors[1..] {
            while !self.dominates(parent, other) {
                parent = self.0[parent.index()].parent;
            }
        }
        let near = self.0[parent.index()];
        let far = self.0[near.skip.index()];
        let is_even = near.depth - far.depth == far.depth - self.0[far.skip.index()].depth;
        self.0.push(Link { parent, skip: if is_even { far.skip } else { parent }, depth: near.depth + 1 });
    }

    pub fn dominates(&self, above: BlockId, mut below: BlockId) -> bool {
        // A dominator has the lower number.
        while below > above {
            let link = self.0[below.index()];
            below = if link.skip >= above { link.skip } else { link.parent };
        }
        below == above
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_forks_and_joins_of_a_chain_of_diamonds_dominate_what_follows() {
        let mut tree = Dominators::new();
        for fork in (0..300).step_by(3) {
            tree.add(&[BlockId(fork)]);
            tree.add(&[BlockId(fork)]);
            tree.add(&[BlockId(fork + 1), BlockId(fork + 2)]);
        }
        for (above, below) in (0..=300).flat_map(|above| (0..=300).map(move |below| (above, below))) {
            assert_eq!(
                tree.dominates(BlockId(above), BlockId(below)),
                above == below || (above < below && above % 3 == 0)
            );
        }
    }
}
