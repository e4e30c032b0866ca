//! Switches: a jump table for many close keys, and else a search that comes soonest to the cases that run most.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder};

use super::Lowerer;
use crate::ir::{BlockId, Value};

/// Processors predict a few branches better than one jump through a table.
const MIN_TABLE_CASES: usize = 13;
const MIN_SEARCHED_CASES: usize = 3;
/// The most entries of a table for each case.
const MAX_SPARSENESS: i64 = 12;

#[derive(Clone, Copy)]
struct Case {
    key: i64,
    target: clif::Block,
    frequency: f32,
}

impl Lowerer<'_> {
    pub fn switch(&mut self, block: BlockId, table: u32, value: Value) {
        let (graph, value, targets) = (self.graph, self.primitive(value), self.start_successors(block));
        let (keys, mut sharers) = (&graph.tables.switches[table as usize], vec![0.0; targets.len()]);
        for &(_, side) in keys {
            sharers[side as usize] += 1.0;
        }
        let cases = keys.iter().map(|&(key, side)| {
            let frequency = graph[graph[block].successors[side as usize]].frequency / sharers[side as usize];
            Case { key: key.into(), target: targets[side as usize], frequency }
        });
        self.search(value, &cases.collect::<Vec<_>>(), targets[0]);
    }

    fn search(&mut self, value: clif::Value, cases: &[Case], default: clif::Block) {
        if cases.len() < MIN_SEARCHED_CASES {
            for case in cases {
                let is_it = self.ins().icmp_imm_s(IntCC::Equal, value, case.key);
                self.leave_if(is_it, case.target);
            }
            self.ins().jump(default, &[]);
            return;
        }
        let (first, last) = (cases[0].key, cases[cases.len() - 1].key);
        if cases.len() >= MIN_TABLE_CASES && last - first < MAX_SPARSENESS * cases.len() as i64 {
            let mut entries = vec![default; (last - first + 1) as usize];
            for case in cases {
                entries[(case.key - first) as usize] = case.target;
            }
            let entries: Vec<_> = entries.into_iter().map(|target| self.function.dfg.block_call(target, &[])).collect();
            let table = clif::JumpTableData::new(self.function.dfg.block_call(default, &[]), &entries);
            let (table, first) = (self.function.create_jump_table(table), self.int(first as u32));
            let position = self.ins().isub(value, first);
            self.ins().br_table(position, table);
            return;
        }
        let ((low, high), upper) = (cases.split_at(middle(cases)), self.new_block(self.is_cold));
        let is_high = self.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, value, high[0].key);
        self.leave_if(is_high, upper);
        self.search(value, low, default);
        self.block = upper;
        self.search(value, high, default);
    }
}

/// Where about half of the weight lies on either side. Each side gets a good part of the cases, so no search is long.
fn middle(cases: &[Case]) -> usize {
    let mut left = cases.iter().map(|case| case.frequency).sum::<f32>() / 2.0;
    let mut count = 0;
    while count < cases.len() && left > cases[count].frequency / 2.0 {
        left -= cases[count].frequency;
        count += 1;
    }
    let least = cases.len().div_ceil(4);
    count.clamp(least, cases.len() - least)
}
