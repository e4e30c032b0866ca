//! Comparisons, as branches, guards and values.

use grimsey_compiler::abi;

use super::GENERAL;
use super::assembler::{Alu, Cond, Mem, Rm, Size};
use super::type_tests::TypeTest;
use crate::ir::*;
use crate::lower::Lowerer;
use crate::lower::chunks::{End, Label};
use crate::lower::register_set::Reg;

/// A test whose operands have their registers.
#[derive(Clone, Copy)]
pub enum Question {
    Compare(Size, Cond, Reg, Rm),
    /// With the operands the other way round.
    CompareMemory(Size, Cond, Rm, Reg),
    CompareWith(Size, Cond, Rm, i32),
    /// Whether they have no bit in common.
    Disjoint(Size, Reg, Rm),
    DisjointFrom(Size, Rm, i32),
    Floating(Ty, Cond, Reg, Rm),
    /// The first register is a temporary one.
    Overflows(Binary, Size, [Reg; 2], Rm),
    Type(TypeTest),
}

impl Lowerer<'_> {
    fn question(&mut self, test: Test, value: Value) -> Question {
        let (x, y) = (self.graph[value].args[0], self.graph[value].args[1]);
        let ty = self.graph[x].ty;
        match test {
            Test::Equal if ty.is_floating() => Question::Floating(ty, Cond::EQUAL, self.register(x), self.operand(y)),
            Test::Less | Test::AtMost if ty.is_floating() => {
                // A NaN counts as below, so the test is whether the second is not.
                let condition = if test == Test::Less { Cond::ABOVE } else { Cond::BELOW.inverse() };
                Question::Floating(ty, condition, self.register(y), self.operand(x))
            }
            Test::Equal if self.mode(value).is_masked => match self.immediate(y) {
                Some(mask) => Question::DisjointFrom(Size::of(ty), self.operand(x), mask),
                None if self.mode(x).is_fused => Question::Disjoint(Size::of(ty), self.register(y), self.operand(x)),
                None => Question::Disjoint(Size::of(ty), self.register(x), self.operand(y)),
            },
            Test::Equal if self.is_address(x) && self.graph.constant(y).is_some() => {
                Question::CompareWith(Size::Qword, Cond::EQUAL, self.register(x).into(), 0)
            }
            Test::Equal if self.is_address(x) && self.is_address(y) => {
                Question::Compare(Size::Qword, Cond::EQUAL, self.register(x), self.register(y).into())
            }
            Test::Equal => self.comparison(x, y, [Cond::EQUAL; 2]),
            Test::Less => self.comparison(x, y, [Cond::LESS, Cond::GREATER]),
            Test::Below => self.comparison(x, y, [Cond::BELOW, Cond::ABOVE]),
            Test::Overflows(op) => {
                let (x, y) = (self.register(x), self.operand(y));
                Question::Overflows(op, Size::of(ty), [self.temporary(GENERAL), x], y)
            }
            _ => self.type_test(test, x, y),
        }
    }

    /// The second condition is for the operands the other way round.
    fn comparison(&mut self, x: Value, y: Value, [condition, mirrored]: [Cond; 2]) -> Question {
        let size = Size::of(self.graph[x].ty);
        match (self.immediate(x), self.immediate(y)) {
            (_, Some(y)) if !self.graph[x].op.is_constant() => {
                Question::CompareWith(size, condition, self.operand(x), y)
            }
            (Some(x), None) if !self.graph[y].op.is_constant() => {
                Question::CompareWith(size, mirrored, self.operand(y), x)
            }
            _ if self.registers.held(x).register.is_none() && self.registers.held(y).register.is_some() => {
                Question::CompareMemory(size, condition, self.operand(x), self.compressed(y))
            }
            _ => Question::Compare(size, condition, self.compressed(x), self.operand(y)),
        }
    }

    /// Sets the flags, and returns the condition under which the test passes. `None` for one that needs branches of its own.
    pub(super) fn compare(&mut self, question: Question) -> Option<Cond> {
        match question {
            Question::Compare(size, _, x, y) => self.asm.alu(Alu::Cmp, size, x, y),
            Question::CompareMemory(size, _, x, y) => self.asm.alu_to(Alu::Cmp, size, x, y),
            Question::CompareWith(size, _, x, y) => self.asm.compare_with(size, x, y),
            Question::Disjoint(size, x, y) => self.asm.test(size, x, y),
            Question::DisjointFrom(size, x, mask) => self.asm.test_with(size, x, mask),
            Question::Floating(_, Cond::EQUAL, ..) => return None,
            Question::Floating(ty, _, x, y) => self.asm.compare_floating(ty, x, y),
            Question::Overflows(op, size, [result, x], y) => {
                self.asm.mov(size, result, x);
                self.asm.combine(op, size, result, y);
                return Some(Cond::OVERFLOW);
            }
            Question::Type(test) => return self.compare_types(test),
        }
        Some(match question {
            Question::Compare(_, condition, ..)
            | Question::CompareMemory(_, condition, ..)
            | Question::CompareWith(_, condition, ..)
            | Question::Floating(_, condition, ..) => condition,
            _ => Cond::EQUAL,
        })
    }

    /// Ends the chunk.
    pub(super) fn decide(&mut self, question: Question, yes: Label, no: Label) {
        match (self.compare(question), question) {
            (Some(condition), _) => self.asm.chunks.end(End::Branch(condition, yes, no)),
            (None, Question::Floating(ty, _, x, y)) => {
                self.asm.compare_floating(ty, x, y);
                self.leave_if(Cond::NOT_EQUAL, no);
                self.asm.chunks.end(End::Branch(Cond::UNORDERED, no, yes));
            }
            (None, Question::Type(test)) => self.decide_types(test, yes, no),
            _ => unreachable!("the others are comparisons"),
        }
    }

    /// Goes on in cold code if the condition holds, and else at `usual`.
    pub(super) fn branch_off(&mut self, condition: Cond, usual: Label) {
        let cold = self.cold_label();
        self.asm.chunks.end(End::Branch(condition, cold, usual));
        self.start(cold);
    }

    pub fn branch(&mut self, test: Test, value: Value) {
        let (question, labels) = (self.question(test, value), self.start_successors());
        self.decide(question, labels[0], labels[1]);
    }

    pub fn guard(&mut self, test: Test, holds: bool, value: Value) {
        let node = &self.graph[value];
        let question = (test != Test::Assumed).then(|| self.question(test, value));
        let exit = self.exit(node);
        // A routine that has not declined must not run again.
        if self.context.settings.stresses_deoptimization && self.graph[node.args[0]].op != Op::Declined {
            self.asm.alu_with(Alu::Sub, Size::Qword, Mem::in_thread(abi::GUARDS_UNTIL_STRESS), 1);
            self.leave_if(Cond::EQUAL, exit);
        }
        let Some(question) = question else {
            return self.sites.assumptions.push((self.asm.room_for_jump(), exit));
        };
        let next = self.label();
        if holds {
            self.decide(question, next, exit)
        } else {
            self.decide(question, exit, next)
        }
        self.start(next);
    }

    pub fn flag(&mut self, test: Test, holds: bool, value: Value) {
        let (question, result) = (self.question(test, value), self.define(value));
        match self.compare(question) {
            Some(condition) => {
                self.asm.set_if(condition.being(holds), result);
                self.asm.extend(false, Size::Byte, result, result);
            }
            None => self.either(question, |this, passes| this.asm.constant(result, (passes == holds).into())),
        }
    }

    pub fn select(&mut self, test: Test, value: Value) {
        let (node, question) = (&self.graph[value], self.question(test, value));
        let (is_wide, yes, no) = (node.ty.is_wide(), self.operand(node.args[2]), self.operand(node.args[3]));
        let result = self.define(value);
        let Some(condition) = self.compare(question) else {
            return self.either(question, |this, passes| this.asm.load(result, if passes { yes } else { no }, is_wide));
        };
        let (first, condition, second) =
            if yes == result.into() { (yes, condition.inverse(), no) } else { (no, condition, yes) };
        self.asm.load(result, first, is_wide);
        self.asm.move_if(condition, Size::if_wide(is_wide), result, second);
    }

    /// Has `write` fill the path on which the test passes, and the other, and joins them.
    fn either(&mut self, question: Question, write: impl Fn(&mut Self, bool)) {
        let [yes, no, done] = [0.5, 0.5, 1.0].map(|share| self.asm.chunks.label_like_current(share));
        self.decide(question, yes, no);
        self.start(yes);
        write(self, true);
        self.go_to(done, no);
        write(self, false);
        self.go_to(done, done);
    }
}
