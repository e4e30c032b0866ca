//! Switches: a jump table for many close keys, and else a search that comes soonest to the cases that run most.

use super::GENERAL;
use super::assembler::{Alu, Cond, Datum, Mem, Size};
use crate::ir::Value;
use crate::lower::Lowerer;
use crate::lower::chunks::{End, Label};
use crate::lower::register_set::Reg;

/// Processors predict a few branches better than one jump through a table.
const MIN_TABLE_CASES: usize = 13;
const MIN_SEARCHED_CASES: usize = 3;
/// The most entries of a table for each case.
const MAX_SPARSENESS: i64 = 12;

#[derive(Clone, Copy)]
struct Case {
    key: i32,
    target: Label,
    frequency: f32,
}

#[derive(Clone, Copy)]
struct Search {
    key: Reg,
    default: Label,
    /// If there may be a table.
    temporaries: Option<[Reg; 2]>,
}

fn weight(cases: &[Case]) -> f32 {
    cases.iter().map(|case| case.frequency).sum()
}

impl Lowerer<'_> {
    pub fn switch(&mut self, table: u32, value: Value) {
        let (graph, key) = (self.graph, self.register(value));
        let (keys, successors) = (&graph.tables.switches[table as usize], &graph[self.block].successors);
        let temporaries = (keys.len() >= MIN_TABLE_CASES).then(|| [(); 2].map(|()| self.temporary(GENERAL)));
        let (targets, mut sharers) = (self.start_successors(), vec![0.0; successors.len()]);
        for &(_, side) in keys {
            sharers[side as usize] += 1.0;
        }
        let cases = keys.iter().map(|&(key, side)| {
            let frequency = graph[successors[side as usize]].frequency / sharers[side as usize];
            Case { key, target: targets[side as usize], frequency }
        });
        self.search(Search { key, default: targets[0], temporaries }, &cases.collect::<Vec<_>>());
    }

    fn search(&mut self, search: Search, cases: &[Case]) {
        if cases.len() < MIN_SEARCHED_CASES {
            let mut cases = cases.to_vec();
            cases.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
            for case in cases {
                let next = self.asm.chunks.label_like_current(0.5);
                self.asm.compare_with(Size::Dword, search.key, case.key);
                self.asm.chunks.end(End::Branch(Cond::EQUAL, case.target, next));
                self.start(next);
            }
            return self.asm.chunks.end(End::Goto(search.default));
        }
        let span = i64::from(cases[cases.len() - 1].key) - i64::from(cases[0].key);
        if let Some(temporaries) = search.temporaries
            && cases.len() >= MIN_TABLE_CASES
            && span < MAX_SPARSENESS * cases.len() as i64
        {
            return self.jump_through_table(search, temporaries, cases);
        }
        let (low, high) = cases.split_at(middle(cases));
        let share = (weight(low) / weight(cases)).clamp(0.01, 0.99);
        let [lower, upper] = [share, 1.0 - share].map(|share| self.asm.chunks.label_like_current(share));
        self.asm.compare_with(Size::Dword, search.key, high[0].key);
        self.asm.chunks.end(End::Branch(Cond::LESS, lower, upper));
        for (label, cases) in [(lower, low), (upper, high)] {
            self.start(label);
            self.search(search, cases);
        }
    }

    fn jump_through_table(&mut self, Search { key, default, .. }: Search, [position, table]: [Reg; 2], cases: &[Case]) {
        let (first, last) = (cases[0].key, cases[cases.len() - 1].key);
        let mut entries = vec![default; (last - first) as usize + 1];
        for case in cases {
            entries[(case.key - first) as usize] = case.target;
        }
        self.asm.lea(Size::Dword, position, Mem::at(key, first.wrapping_neg()));
        self.asm.compare_with(Size::Dword, position, last - first);
        self.leave_if(Cond::ABOVE, default);
        let entries = self.asm.datum(Datum::Table(entries));
        self.asm.lea(Size::Qword, table, entries);
        self.asm.sign_extend(position, Mem::indexed(table, position, 2, 0));
        self.asm.alu(Alu::Add, Size::Qword, table, position);
        self.asm.jump(table);
    }
}

/// Where about half of the weight lies on either side. Each side gets a good part of the cases, so no search is long.
fn middle(cases: &[Case]) -> usize {
    let mut left = weight(cases) / 2.0;
    let mut count = 0;
    while count < cases.len() && left > cases[count].frequency / 2.0 {
        left -= cases[count].frequency;
        count += 1;
    }
    let least = cases.len().div_ceil(4);
    count.clamp(least, cases.len() - least)
}
