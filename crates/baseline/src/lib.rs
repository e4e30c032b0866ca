//! The baseline compiler: one pass, and one template for each instruction.
//!
//! Its code uses the interpreter's frame, and every register is in that frame between instructions. So entering from a
//! running loop is a jump, the collector needs no maps but the bytecode's liveness, and there is just one slow path:
//! the interpreter runs the instruction. That covers throwing, linking, refilling the TLAB and all that
//! is rare.
//!
//! Invariant: this crate sees no heap address. Classes and constants are symbols, which the install step resolves.
//!
//! Internal to grimsey: this API changes without notice.

#![forbid(unsafe_code)]

mod flow;
mod x86_64;

use grimsey_bytecode::Body;
use grimsey_compiler::{Compiled, Compiler, Fact, MethodRef};

pub struct Baseline;

impl Compiler for Baseline {
    fn compile(&self, method: MethodRef, body: &Body, facts: &[Fact], counts: bool) -> Option<Compiled> {
        Some(x86_64::compile(method, body, facts, counts))
    }
}
