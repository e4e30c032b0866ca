//! Random programs that shuffle the stack across stores and branches must compute the same once they are lowered.

use super::{Random, lower};
use crate::classfile::opcode::*;
use crate::{Body, Condition, Insn, IntOp, PrimReg, Reg};

const ISUB: u8 = IADD + 4;
const IMUL: u8 = IADD + 8;
const LOCALS: u8 = 3;

/// A stack machine that runs a program while it is written.
#[derive(Clone)]
struct Machine {
    stack: Vec<i32>,
    locals: [i32; LOCALS as usize],
}

impl Machine {
    fn pop(&mut self) -> i32 {
        self.stack.pop().unwrap()
    }

    fn run(&mut self, insn: &[u8], code: &mut Vec<u8>) {
        code.extend(insn);
        let depth = self.stack.len();
        match *insn {
            [BIPUSH, value] => self.stack.push((value as i8).into()),
            [ILOAD, local] => self.stack.push(self.locals[usize::from(local)]),
            [ISTORE, local] => self.locals[usize::from(local)] = self.pop(),
            [IINC, local, 1] => self.locals[usize::from(local)] = self.locals[usize::from(local)].wrapping_add(1),
            [SWAP] => self.stack.swap(depth - 1, depth - 2),
            [opcode @ DUP..=DUP2_X2] => {
                let (copied, skipped) = (usize::from(opcode - DUP) / 3 + 1, usize::from(opcode - DUP) % 3);
                let (copy, at) = (self.stack[depth - copied..].to_vec(), depth - copied - skipped);
                self.stack.splice(at..at, copy);
            }
            _ => {
                let (b, a) = (self.pop(), self.pop());
                self.stack.push(if insn == [ISUB] { a.wrapping_sub(b) } else { a.wrapping_mul(b) });
            }
        }
    }

    fn step(&mut self, random: &mut Random, code: &mut Vec<u8>, nesting: u32) {
        let (local, depth) = (random.below(LOCALS.into()) as u8, self.stack.len());
        match random.below(11) {
            0 => self.run(&[BIPUSH, random.below(256) as u8], code),
            1 => self.run(&[IINC, local, 1], code),
            2 | 3 if depth >= 1 => self.run(&[ISTORE, local], code),
            4 if depth >= 2 => self.run(&[SWAP], code),
            5 | 6 if depth >= 2 => self.run(&[ISUB], code),
            7 if depth >= 4 => self.run(&[DUP + random.below(6) as u8], code),
            8 if depth >= 2 && nesting < 2 => self.branch(random, code, nesting),
            _ => self.run(&[ILOAD, local], code),
        }
    }

    /// Writes a conditional branch over a few instructions that leave the depth as it is.
    fn branch(&mut self, random: &mut Random, code: &mut Vec<u8>, nesting: u32) {
        let (b, a, test, start) = (self.pop(), self.pop(), random.below(6), code.len());
        code.extend([IF_ICMPEQ + test as u8, 0, 0]);
        let mut skipped = self.clone();
        for _ in 0..random.below(8) {
            skipped.step(random, code, nesting + 1);
        }
        while skipped.stack.len() != self.stack.len() {
            skipped.run(if skipped.stack.len() > self.stack.len() { &[ISTORE, 0] } else { &[ILOAD, 1] }, code);
        }
        let offset = (code.len() - start) as u16;
        code[start + 1..start + 3].copy_from_slice(&offset.to_be_bytes());
        if ![a == b, a != b, a < b, a >= b, a > b, a <= b][test] {
            *self = skipped;
        }
    }
}

fn run_lowered(body: &Body, arguments: &[i32]) -> i32 {
    let mut registers = vec![0x5a5a_5a5a; body.prim_count.into()];
    registers[..arguments.len()].copy_from_slice(arguments);
    let compute = |op, a: i32, b: i32| match op {
        IntOp::Add => a.wrapping_add(b),
        IntOp::Sub => a.wrapping_sub(b),
        IntOp::ReverseSub => b.wrapping_sub(a),
        _ => a.wrapping_mul(b),
    };
    let holds =
        |condition: Condition, a: i32, b: i32| [a == b, a != b, a < b, a >= b, a > b, a <= b][condition as usize];
    let mut next = 0;
    loop {
        let (insn, read) = (body.insns[next as usize], |reg: PrimReg| registers[usize::from(reg.0)]);
        next += 1;
        let (dst, value) = match insn {
            Insn::Const { dst, bits } => (dst, bits as i32),
            Insn::Move { dst, src } => (dst, read(src)),
            Insn::Int { op, dst, a, b } => (dst, compute(op, read(a), read(b))),
            Insn::IntImm { op, dst, a, b } => (dst, compute(op, read(a), b)),
            Insn::Return { value: Some(Reg::Prim(value)) } => return read(value),
            _ => {
                match insn {
                    Insn::If { condition, a, b, target } if holds(condition, read(a), read(b)) => next = target,
                    Insn::IfImm { condition, a, b, target } if holds(condition, read(a), b) => next = target,
                    _ => {}
                }
                continue;
            }
        };
        registers[usize::from(dst.0)] = value;
    }
}

#[test]
fn lowering_keeps_the_meaning_of_random_programs() {
    let mut random = Random(7);
    for _ in 0..5000 {
        let arguments = [0; LOCALS as usize].map(|_| random.below(200) as i32 - 100);
        let (mut machine, mut code) = (Machine { stack: Vec::new(), locals: arguments }, Vec::new());
        for _ in 0..40 {
            machine.step(&mut random, &mut code, 0);
        }
        for local in 0..LOCALS {
            machine.run(&[ILOAD, local], &mut code);
        }
        while machine.stack.len() > 1 {
            for insn in [&[BIPUSH, 31][..], &[IMUL], &[ISUB]].iter() {
                machine.run(insn, &mut code);
            }
        }
        code.push(IRETURN);
        let body = lower("(III)I", &code).unwrap();
        assert_eq!(run_lowered(&body, &arguments), machine.pop(), "{code:?}\n{body}");
    }
}
