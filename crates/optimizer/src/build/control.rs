//! Branches and switches.

use grimsey_bytecode::{Condition as Relation, Insn, IntOp, PrimReg, Reg, Target};
use grimsey_compiler::Cause;
use grimsey_compiler::abi::register_position;
use grimsey_compiler::profile::outcomes;

use super::paths::Path;
use super::{Builder, allow_end};
use crate::edit::{Condition, Step, Stop, Verdict};
use crate::ir::*;

/// A switch with no more cases than this is a chain of tests.
const CHAINED_CASES: usize = 3;

impl Builder<'_> {
    /// Joins the paths that wait before an instruction. Where it costs nothing, they run it apart first, so that a
    /// boolean or a case that was just chosen is not tested again. Returns whether there is a current path.
    pub fn gather(&mut self, index: Target, block_end: Target) -> Step<bool> {
        let paths = std::mem::take(&mut self.scope_mut().waiting[index as usize]);
        let insn = self.code().body.insns[index as usize];
        if paths.len() < 2 || (matches!(insn, Insn::Return { .. }) && self.scopes.len() == 1) {
            return self.join(paths);
        }
        if let Insn::Const { .. }
        | Insn::Null { .. }
        | Insn::Move { .. }
        | Insn::MoveRef { .. }
        // A boolean is narrowed so before it is returned.
        | Insn::IntImm { op: IntOp::And, b: 1, .. }
        | Insn::Goto { .. }
        | Insn::Return { .. } = insn
        {
            return self.run_apart(paths.into_iter().map(|path| vec![path]), index);
        }
        if let Insn::Switch { value, .. } = insn {
            let position = register_position(self.code().body, Reg::Prim(value));
            let is_known = |path: &Path| {
                self.e.graph.nodes.get(path.frame.registers[position].index()).is_some_and(|it| it.op.is_constant())
            };
            let (known, open): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_known);
            let groups = known.into_iter().map(|path| vec![path]).chain((!open.is_empty()).then_some(open));
            return self.run_apart(groups, index);
        }
        let Some(target) = insn.target() else {
            let mut groups = self.group_by_wrappers(paths, index..block_end);
            return if groups.len() == 1 { self.join(groups.remove(0)) } else { self.run_apart(groups, index) };
        };
        let earlier = [target, index + 1].map(|side| self.scope().waiting[side as usize].len());
        let mut undecided = Vec::new();
        for path in paths {
            self.follow(path);
            let condition = self.branch_condition(insn);
            let is_flag = matches!(self.e.graph[condition.a].op, Op::Flag(..));
            if is_flag || matches!(self.e.decide(condition), Verdict::Known(_)) {
                allow_end(self.instruction(insn))?;
            } else {
                undecided.push(self.leave_path());
            }
        }
        if self.join(undecided)? {
            allow_end(self.instruction(insn))?;
        }
        self.reweigh(index, earlier);
        Ok(false)
    }

    /// Runs an instruction once for each group of paths. No current path is left.
    fn run_apart(&mut self, groups: impl IntoIterator<Item = Vec<Path>>, index: Target) -> Step<bool> {
        let insn = self.code().body.insns[index as usize];
        for group in groups {
            self.join(group)?;
            self.mark_position();
            match self.instruction(insn) {
                Ok(()) => {
                    self.go_to(index + 1);
                }
                stopped => allow_end(stopped)?,
            }
        }
        Ok(false)
    }

    /// The paths' frequencies come from a callee's profile, which all its callers share. The branch's own is better.
    fn reweigh(&mut self, index: Target, earlier: [usize; 2]) {
        let code = self.scope().code.clone();
        let sides: Vec<(Vec<BlockId>, u64)> = outcomes(code.body, code.profile, index)
            .zip(earlier)
            .map(|((side, count), earlier)| {
                (self.scope().waiting[side as usize][earlier..].iter().map(|path| path.block).collect(), count)
            })
            .collect();
        let sum = |graph: &Graph, blocks: &[BlockId]| blocks.iter().map(|&block| graph[block].frequency).sum::<f32>();
        let (total, counted) =
            (sum(&self.e.graph, &sides[0].0) + sum(&self.e.graph, &sides[1].0), sides[0].1 + sides[1].1);
        if counted > 0 && sides.iter().all(|side| !side.0.is_empty()) {
            for (blocks, count) in &sides {
                let scale = total * share(*count, counted) / sum(&self.e.graph, blocks);
                for &block in blocks {
                    self.e.graph[block].frequency *= scale;
                }
            }
        }
    }

    /// When a conditional branch is taken.
    pub fn branch_condition(&mut self, insn: Insn) -> Condition {
        let (relation, a, b) = match insn {
            Insn::If { condition, a, b, .. } => (condition, self.int(a), self.int(b)),
            Insn::IfImm { condition, a, b, .. } => (condition, self.int(a), self.e.int(b.into())),
            Insn::IfSame { same, a, b, .. } => {
                return Condition::new(Test::Equal, self.reference(a), self.reference(b)).is(same);
            }
            Insn::IfNull { null, a, .. } => {
                return Condition::new(Test::Equal, self.reference(a), self.e.null()).is(null);
            }
            _ => unreachable!("only a branch has a condition"),
        };
        match relation {
            Relation::Eq | Relation::Ne => Condition::new(Test::Equal, a, b).is(relation == Relation::Eq),
            Relation::Lt | Relation::Ge => Condition::new(Test::Less, a, b).is(relation == Relation::Lt),
            Relation::Gt | Relation::Le => Condition::new(Test::Less, b, a).is(relation == Relation::Gt),
        }
    }

    /// Whether an outcome that has not come in so many tries is to be left out.
    fn is_evidence(&self, tries: u64) -> bool {
        let needed = if self.e.context.settings.is_eager { 2 } else { 24 };
        !self.e.context.is_careful && tries >= needed << (self.e.context.deoptimizations / 2)
    }

    pub fn branch(&mut self, condition: Condition, target: Target) -> Step {
        let (code, index) = (self.code(), self.scope().index);
        let [taken, fallen] = [0, 1].map(|outcome| u64::from(code.profile.count(index, outcome)));
        let is_one_way =
            (taken == 0 || fallen == 0) && self.is_evidence(taken + fallen) && !code.order.loop_tests.contains(&index);
        if is_one_way && matches!(self.e.decide(condition), Verdict::Open(_)) {
            self.guard(condition.is(fallen == 0))?;
            return Err(self.go_to(if fallen == 0 { target } else { index + 1 }));
        }
        let probability =
            if taken <= fallen { share(taken, taken + fallen) } else { 1.0 - share(fallen, taken + fallen) };
        self.go_if(condition, probability, target)?;
        Err(self.go_to(index + 1))
    }

    /// Sends the path to `target` if the condition holds, and goes on with it otherwise.
    fn go_if(&mut self, condition: Condition, probability: f32, target: Target) -> Step {
        let [yes, no] = self.e.branch(condition, probability);
        if let Some(path) = yes.map(|block| self.fork_path(block)) {
            self.scope_mut().waiting[target as usize].push(path);
        }
        self.e.current = no.ok_or(Stop::Ended)?;
        Ok(())
    }

    pub fn switch(&mut self, value: PrimReg, table: u32) -> Step {
        let (code, index, value) = (self.scope().code.clone(), self.scope().index, self.get(Reg::Prim(value), Ty::Int));
        let (table, facts) = (&code.body.switches[table as usize], self.e.facts(value));
        let counts: Vec<u64> = outcomes(code.body, code.profile, index).map(|outcome| outcome.1).collect();
        let (mut left, on_default) = (counts.iter().sum::<u64>(), counts[table.cases.len()]);
        let mut cases: Vec<(i32, Target, u64)> =
            table.cases.iter().zip(&counts).map(|(&(key, target), &count)| (key, target, count)).collect();
        cases.retain(|case| (facts.low..=facts.high).contains(&case.0.into()));
        if facts.constant().is_some() {
            return Err(self.go_to(cases.first().map_or(table.default, |case| case.1)));
        }
        // Cases turn up one by one, so a switch needs more evidence than a branch. Those left out share one trap.
        let prunes = self.is_evidence(left / 8) && self.e.context.deoptimizations < 3;
        let default = (on_default > 0 || !prunes).then_some(table.default);
        let is_seen = |target: Target| {
            !prunes
                || Some(target) == default
                || table.cases.iter().zip(&counts).any(|(case, &count)| case.1 == target && count > 0)
        };
        let mut cases: Vec<_> = cases
            .into_iter()
            .map(|(key, target, count)| (key, Some(target).filter(|&target| is_seen(target)), count))
            .collect();
        cases.retain(|case| case.1 != default);
        cases.sort_by_key(|case| case.2);
        while let Some(&(key, target, count)) =
            cases.last().filter(|case| cases.len() <= CHAINED_CASES || 2 * case.2 > left)
        {
            cases.pop();
            let condition = Condition::new(Test::Equal, value, self.e.int(key.into()));
            match target {
                Some(target) => self.go_if(condition, share(count, left), target)?,
                None => self.guard(condition.not())?,
            }
            left -= count;
        }
        if cases.is_empty() {
            return Err(self.go_or_trap(default));
        }
        let mut sides = vec![(default, left - cases.iter().map(|case| case.2).sum::<u64>())];
        cases.sort_by_key(|case| case.1);
        let mut keys = Vec::new();
        for same in cases.chunk_by(|a, b| a.1 == b.1) {
            keys.extend(same.iter().map(|case| (case.0, sides.len() as u32)));
            sides.push((same[0].1, same.iter().map(|case| case.2).sum()));
        }
        keys.sort_unstable();
        self.e.graph.tables.switches.push(keys);
        let shares: Vec<f32> =
            sides.iter().map(|side| if left == 0 { 1.0 / sides.len() as f32 } else { share(side.1, left) }).collect();
        let blocks = self.e.fork(Op::Switch(self.e.graph.tables.switches.len() as u32 - 1), &[value], &shares);
        let frame = self.leave_path().frame;
        for (block, (target, _)) in blocks.into_iter().zip(sides) {
            (self.e.current, self.frame) = (block, frame.clone());
            self.go_or_trap(target);
        }
        Err(Stop::Ended)
    }

    fn go_or_trap(&mut self, target: Option<Target>) -> Stop {
        match target {
            Some(target) => self.go_to(target),
            None => self.trap(Cause::Speculation),
        }
    }
}

/// The probability of an outcome. One that has not come yet is taken to come next.
pub fn share(count: u64, total: u64) -> f32 {
    if total == 0 { 0.5 } else { (count.max(1) as f32 / (total + u64::from(count == 0)) as f32).min(1.0) }
}
