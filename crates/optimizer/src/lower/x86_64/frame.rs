//! The frame of optimised code, and the instructions that make it and take it down.

use grimsey_compiler::abi::{self, Helper};

use super::assembler::{Alu, Assembler, Cond, Mem, Size};
use super::{RBP, RSP, SAVED_IN_ORDER};
use crate::lower::chunks::{End, Label, Position};
use crate::lower::register_set::{Reg, RegSet};

const LEAVE: u8 = 0xc9;
const RETURN: u8 = 0xc3;

/// Below the frame pointer it has the slots, and then the caller's registers. Code that needs neither, and calls nothing, has none.
pub struct Frame {
    /// From `rbp` down to `rsp`.
    pub size: u32,
    saved: RegSet,
    exists: bool,
}

impl Frame {
    pub fn new(slots_size: u32, saved: RegSet, has_calls: bool) -> Frame {
        let size = (slots_size + 8 * saved.len() as u32).next_multiple_of(16);
        Frame { size, saved, exists: has_calls || size > 0 }
    }

    fn saves(&self) -> impl Iterator<Item = (Reg, Mem)> {
        self.saved.iter().zip(0..).map(|(register, at)| (register, Mem::at(RSP, 8 * at)))
    }

    /// How far below `rbp` each is, or zero.
    pub fn saved_registers(&self) -> [u32; abi::SAVED_REGISTERS] {
        let place = |register| self.saves().find(|save| save.0 == register).map(|save| save.1);
        SAVED_IN_ORDER.map(|register| place(register).map_or(0, |place| self.size - place.displacement as u32))
    }
}

impl Assembler {
    /// Returns the code's entry. A check leaves the call to the interpreter if the stack is full or a safepoint is wanted.
    pub fn prologue(&mut self, frame: &Frame, checks_stack: bool, body: Label) -> Label {
        let entry = self.chunks.label(1.0, false);
        self.chunks.start(entry);
        if checks_stack {
            let (interpret, next) = (self.chunks.label(0.0, true), self.chunks.label(1.0, false));
            self.alu(Alu::Cmp, Size::Qword, RSP, Mem::in_thread(abi::POLL));
            self.chunks.end(End::Branch(Cond::BELOW, interpret, next));
            self.chunks.start(interpret);
            self.jump(Mem::in_thread(Helper::Interpret.offset()));
            self.chunks.start(next);
        }
        if frame.exists {
            self.link_frame();
        }
        if frame.size > 0 {
            self.alu_with(Alu::Sub, Size::Qword, RSP, frame.size as i32);
        }
        // Pushes would leave the stack unaligned, which a sampler takes for a frame that is not made yet.
        for (register, place) in frame.saves() {
            self.store(Size::Qword, place, register);
        }
        self.chunks.end(End::Goto(body));
        entry
    }

    fn link_frame(&mut self) {
        self.with_register(Size::Dword, &[], 0x50, RBP);
        self.store(Size::Qword, RBP, RSP);
    }

    pub fn epilogue(&mut self, frame: &Frame) -> Vec<u8> {
        let start = self.chunks.bytes.len();
        self.leave_vectors();
        for (register, place) in frame.saves() {
            self.mov(Size::Qword, register, place);
        }
        self.bytes(if frame.exists { &[LEAVE, RETURN] } else { &[RETURN] });
        self.chunks.bytes.split_off(start)
    }

    /// The whole chunk of an exit. Returns where its call ends.
    pub fn deoptimize(&mut self, frame: &Frame) -> Position {
        self.leave_vectors();
        if !frame.exists {
            self.link_frame();
        }
        self.call(Mem::in_thread(Helper::Deoptimize.offset()));
        self.chunks.end(End::Stop);
        self.chunks.position()
    }
}
