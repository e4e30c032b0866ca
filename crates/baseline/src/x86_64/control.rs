//! Branches and switches.

use grimsey_bytecode::{Condition, PrimReg, Reg, Target};

use super::emitter::{Cc, Emitter, RAX};

/// A switch gets a jump table if that has at most this many entries for each case.
const MAX_SPARSENESS: i64 = 4;
/// So few cases are compared one after another.
const MAX_LINEAR_CASES: usize = 3;

pub fn equality(equal: bool) -> Condition {
    if equal { Condition::Eq } else { Condition::Ne }
}

fn condition_code(condition: Condition) -> Cc {
    match condition {
        Condition::Eq => Cc::Equal,
        Condition::Ne => Cc::NotEqual,
        Condition::Lt => Cc::Less,
        Condition::Ge => Cc::GreaterOrEqual,
        Condition::Gt => Cc::Greater,
        Condition::Le => Cc::LessOrEqual,
    }
}

impl Emitter<'_> {
    pub fn branch(&mut self, condition: Condition, a: Reg, b: Reg, target: Target) {
        if self.in_rax == Some(b) {
            self.with_frame(false, &[0x39], RAX, a);
        } else {
            self.load(RAX, a);
            self.with_frame(false, &[0x3b], RAX, b);
        }
        self.counted_branch(condition, target);
    }

    pub fn branch_immediate(&mut self, condition: Condition, a: Reg, b: i32, target: Target) {
        self.load(RAX, a);
        self.compare_eax(b);
        self.counted_branch(condition, target);
    }

    fn counted_branch(&mut self, condition: Condition, target: Target) {
        let target = self.counted(target);
        self.jump(Some(condition_code(condition)), target);
        self.count_outcome();
    }

    fn compare_eax(&mut self, value: i32) {
        const CMP: u8 = 7;
        if value == 0 { asm!(self; test eax, eax) } else { self.alu_immediate(false, CMP, value) }
    }

    pub fn switch(&mut self, value: PrimReg, table: u32) {
        let table = &self.body.switches[table as usize];
        self.load(RAX, Reg::Prim(value));
        let cases: Vec<(i32, Target)> = table.cases.iter().map(|&(key, target)| (key, self.counted(target))).collect();
        let default = self.counted(table.default);
        self.select(&cases, default);
    }

    /// Jumps by the value in `eax`.
    fn select(&mut self, cases: &[(i32, Target)], default: Target) {
        if cases.len() <= MAX_LINEAR_CASES {
            for &(key, target) in cases {
                self.compare_eax(key);
                self.jump(Some(Cc::Equal), target);
            }
            return self.jump(None, default);
        }
        let (first, last) = (cases[0].0, cases[cases.len() - 1].0);
        if i64::from(last) - i64::from(first) < MAX_SPARSENESS * cases.len() as i64 {
            return self.jump_table(cases, first..=last, default);
        }
        let (lower, upper) = cases.split_at(cases.len() / 2);
        self.compare_eax(upper[0].0);
        let to_upper = self.near(Some(Cc::GreaterOrEqual));
        self.select(lower, default);
        self.land_near(to_upper);
        self.select(upper, default);
    }

    fn jump_table(&mut self, cases: &[(i32, Target)], keys: std::ops::RangeInclusive<i32>, default: Target) {
        asm!(self; sub eax, *keys.start(); cmp eax, keys.end() - keys.start());
        self.jump(Some(Cc::Above), default);
        asm!(self; lea rcx, [rip + 0]);
        let after_lea = self.offset();
        asm!(self; movsxd rax, DWORD [rcx + rax * 4]; add rax, rcx; jmp rax);
        let table = self.offset();
        self.patch(after_lea, after_lea, table);
        let mut cases = cases.iter().peekable();
        for key in keys {
            self.table_entry(table, cases.next_if(|case| case.0 == key).map_or(default, |case| case.1));
        }
    }
}
