//! Switches, as jump tables for runs of close keys and a binary search between them.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder};

use super::Lowerer;
use crate::ir::{BlockId, Value};

const MIN_TABLE_CASES: usize = 4;
/// The most entries of a table for each case.
const MAX_SPARSENESS: i64 = 12;

impl Lowerer<'_> {
    pub fn switch(&mut self, block: BlockId, table: u32, value: Value) {
        let (value, targets) = (self.primitive(value), self.start_successors(block));
        let cases: Vec<_> = self.graph.tables.switches[table as usize]
            .iter()
            .map(|&(key, side)| (i64::from(key), targets[side as usize]))
            .collect();
        self.search(value, &cases, targets[0]);
    }

    fn search(&mut self, value: clif::Value, cases: &[(i64, clif::Block)], default: clif::Block) {
        if cases.len() < MIN_TABLE_CASES {
            for &(key, target) in cases {
                let is_it = self.ins().icmp_imm_s(IntCC::Equal, value, key);
                self.leave_if(is_it, target);
            }
            self.ins().jump(default, &[]);
            return;
        }
        let (first, last) = (cases[0].0, cases[cases.len() - 1].0);
        if last - first < MAX_SPARSENESS * cases.len() as i64 {
            let mut entries = vec![default; (last - first + 1) as usize];
            for &(key, target) in cases {
                entries[(key - first) as usize] = target;
            }
            let entries: Vec<_> = entries.into_iter().map(|target| self.function.dfg.block_call(target, &[])).collect();
            let table = clif::JumpTableData::new(self.function.dfg.block_call(default, &[]), &entries);
            let (table, first) = (self.function.create_jump_table(table), self.int(first as u32));
            let position = self.ins().isub(value, first);
            self.ins().br_table(position, table);
            return;
        }
        let ((low, high), upper) = (cases.split_at(cases.len() / 2), self.new_block(self.is_cold));
        let is_high = self.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, value, high[0].0);
        self.leave_if(is_high, upper);
        self.search(value, low, default);
        self.block = upper;
        self.search(value, high, default);
    }
}
