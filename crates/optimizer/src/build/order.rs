//! The order in which to translate a method's blocks: each after all that can come before it, with loops kept together.
//! This is Bourdoncle's weak topological order, which also covers loops that have several ways in.

use grimsey_compiler::Mark;
use std::ops::Range;

use grimsey_bytecode::{Body, Reg, Target};
use grimsey_compiler::abi::register_position;
use grimsey_compiler::profile::{MethodProfile, outcomes};

/// What a loop that has no counts is taken to turn.
const LONG_TURNS: f32 = 200.0;
const USUAL_TURNS: f32 = 8.0;

pub enum Item {
    Block(Range<Target>),
    Loop(Cycle),
}

pub struct Cycle {
    pub head: Range<Target>,
    pub rest: Vec<Item>,
    /// The start of each block, those of inner loops too; sorted.
    pub starts: Vec<Target>,
    /// For each register.
    pub is_written: Vec<bool>,
    pub turns: f32,
}

pub struct Order {
    pub items: Vec<Item>,
    /// The branches by which a loop usually ends. They are kept, even if the loop has not ended yet.
    pub loop_tests: Vec<Target>,
}

struct Search<'b> {
    body: &'b Body<'b>,
    profile: &'b dyn MethodProfile,
    /// These two are indexed by a block's first instruction.
    ends: Vec<Target>,
    numbers: Vec<u32>,
    count: u32,
    stack: Vec<Target>,
    loop_tests: Vec<Target>,
}

impl Order {
    pub fn of(body: &Body, profile: &dyn MethodProfile) -> Order {
        let length = body.insns.len();
        let mut is_start = vec![false; length + 1];
        for (insn, index) in body.insns.iter().zip(0..) {
            if insn.target().is_some() || !insn.falls_through() {
                is_start[index as usize + 1] = true;
                body.for_each_successor(index, |target| is_start[target as usize] = true);
            }
        }
        for handler in &body.handlers {
            is_start[handler.target as usize] = true;
        }
        let mut ends = vec![length as Target; length];
        for next in (1..length).rev() {
            ends[next - 1] = if is_start[next] { next as Target } else { ends[next] };
        }
        let (numbers, stack, loop_tests) = (vec![0; length], Vec::new(), Vec::new());
        let (mut search, mut items) =
            (Search { body, profile, ends, numbers, count: 0, stack, loop_tests }, Vec::new());
        search.visit(0, &mut items);
        items.reverse();
        Order { items, loop_tests: search.loop_tests }
    }
}

impl Search<'_> {
    fn block(&self, start: Target) -> Range<Target> {
        start..self.ends[start as usize]
    }

    /// The last to be visited is the first to be translated.
    fn successors(&self, start: Target) -> Vec<Target> {
        let mut targets = Vec::new();
        self.body.for_each_successor(self.ends[start as usize] - 1, |target| targets.push(target));
        targets.extend(self.block(start).flat_map(|index| self.body.handlers_at(index)).map(|handler| handler.target));
        targets.sort_unstable_by(|a, b| b.cmp(a));
        targets.dedup();
        targets
    }

    /// Adds finished items, last first. Returns the lowest number that the block can reach.
    fn visit(&mut self, start: Target, items: &mut Vec<Item>) -> u32 {
        self.stack.push(start);
        self.count += 1;
        let own = self.count;
        self.numbers[start as usize] = own;
        let mut lowest = u32::MAX;
        for target in self.successors(start) {
            lowest = lowest.min(match self.numbers[target as usize] {
                0 => self.visit(target, items),
                number => number,
            });
        }
        if lowest < own {
            return lowest;
        }
        self.numbers[start as usize] = u32::MAX;
        let mut starts = self.stack.split_off(self.stack.iter().rposition(|&entry| entry == start).unwrap_or(0));
        if lowest > own {
            items.push(Item::Block(self.block(start)));
            return own;
        }
        for &member in &starts[1..] {
            self.numbers[member as usize] = 0;
        }
        let mut rest = Vec::new();
        for target in self.successors(start) {
            if self.numbers[target as usize] == 0 {
                self.visit(target, &mut rest);
            }
        }
        rest.reverse();
        starts.sort_unstable();
        items.push(Item::Loop(self.cycle(start, rest, starts)));
        own
    }

    fn cycle(&mut self, head: Target, rest: Vec<Item>, starts: Vec<Target>) -> Cycle {
        let body = self.body;
        let is_inside = |target: Target| starts.binary_search(&target).is_ok();
        let mut is_written = vec![false; usize::from(body.ref_count) + usize::from(body.prim_count)];
        let caught =
            body.handlers.iter().filter(|handler| is_inside(handler.target)).filter_map(|handler| handler.exception);
        let results =
            starts.iter().flat_map(|&start| self.block(start)).filter_map(|index| body.insns[index as usize].dst());
        for reg in results.chain(caught.map(Reg::Ref)) {
            is_written[register_position(body, reg)] = true;
        }

        let (mut passes, mut exits) = (0, 0);
        for &start in &starts {
            let last = self.ends[start as usize] - 1;
            let (mut total, mut leaves, mut repeats) = (0, false, false);
            for (target, count) in outcomes(body, self.profile, last) {
                total += count;
                exits += if is_inside(target) { 0 } else { count };
                (leaves, repeats) = (leaves || !is_inside(target), repeats || target == head);
            }
            if start == head || rest.iter().any(|item| matches!(item, Item::Block(block) if block.start == start)) {
                passes = passes.max(total);
            }
            if leaves && (repeats || start == head) {
                self.loop_tests.push(last);
            }
        }
        let turns = if passes == 0 { USUAL_TURNS } else { (passes as f32 / exits.max(1) as f32).max(1.0) };
        // Many short runs may have been counted before the one that has shown the loop to be long.
        let turns = if self.profile.is_marked(head, Mark::Long) { turns.max(LONG_TURNS) } else { turns };
        Cycle { head: self.block(head), rest, starts, is_written, turns }
    }
}
