//! The frame that the interpreter and baseline code share, so that moving between them is a jump.
//!
//! Below the frame pointer is a header, which only interpreted and native frames fill in: a word with the method's id and
//! the index of the current instruction, and a word with the version that runs. Then come eight bytes for each reference
//! register, and eight for each primitive register.
//! Registers are not cleared on entry: the collector visits only those that are live.

use grimsey_bytecode::{Body, PrimReg, RefReg, Reg, Target};
use grimsey_heap::{Ref, Slot};

use crate::compiler::abi::register_offset;
use crate::{Obj, Thread, Version};

/// Set beside the index while the instruction's callee runs.
const IN_CALL: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub pointer: usize,
    references: *mut u64,
    primitives: *mut u64,
}

impl Frame {
    pub const HEADER: usize = 16;

    /// From the frame pointer down to the stack pointer.
    pub fn size(body: &Body) -> u32 {
        (Frame::HEADER as u32 + 8 * (u32::from(body.ref_count) + u32::from(body.prim_count))).next_multiple_of(16)
    }

    /// In the order of their addresses.
    pub fn header_words(version: &'static Version, index: Target, in_call: bool) -> [u64; 2] {
        let position = if in_call { index | IN_CALL } else { index };
        [std::ptr::from_ref(version) as u64, u64::from(position) << 32 | u64::from(version.method.id.0)]
    }

    /// # Safety
    /// `pointer` is the frame pointer of an activation of `body`, which outlives the result. Only registers of that
    /// body are used with it.
    #[inline]
    pub unsafe fn new(pointer: usize, body: &Body) -> Frame {
        let first = |reg| pointer.wrapping_add_signed(register_offset(body, reg) as isize) as *mut u64;
        Frame { pointer, references: first(Reg::Ref(RefReg(0))), primitives: first(Reg::Prim(PrimReg(0))) }
    }

    /// The version, the instruction, and whether that is in a call.
    ///
    /// # Safety
    /// `pointer` is the frame pointer of an interpreted or native activation.
    #[inline]
    pub unsafe fn header(pointer: usize) -> (&'static Version, Target, bool) {
        // SAFETY: the caller's promise. A frame keeps its method's class alive.
        let (version, position) =
            unsafe { (((pointer - 16) as *const &Version).read(), ((pointer - 4) as *const u32).read()) };
        (version, position & !IN_CALL, position & IN_CALL != 0)
    }

    /// For a frame of baseline code that is to go on in the interpreter, before the instruction `index`.
    pub fn set_header(self, version: &'static Version, index: Target) {
        // SAFETY: the header is part of the frame.
        unsafe { ((self.pointer - Frame::HEADER) as *mut [u64; 2]).write(Frame::header_words(version, index, false)) }
    }

    #[inline]
    pub fn set_position(self, index: Target, in_call: bool) {
        // SAFETY: the header is part of the frame.
        unsafe { ((self.pointer - 4) as *mut u32).write(if in_call { index | IN_CALL } else { index }) }
    }

    #[inline]
    fn address(self, reg: Reg) -> *mut u64 {
        match reg {
            Reg::Prim(PrimReg(index)) => self.primitives.wrapping_sub(index.into()),
            Reg::Ref(RefReg(index)) => self.references.wrapping_sub(index.into()),
        }
    }

    #[inline]
    pub fn get(self, reg: Reg) -> u64 {
        // SAFETY: lowering keeps registers in range.
        unsafe { self.address(reg).read() }
    }

    #[inline]
    pub fn set(self, reg: Reg, bits: u64) {
        // SAFETY: lowering keeps registers in range.
        unsafe { self.address(reg).write(bits) }
    }

    #[inline]
    pub fn bits(self, reg: PrimReg) -> u64 {
        self.get(Reg::Prim(reg))
    }

    #[inline]
    pub fn int(self, reg: PrimReg) -> i32 {
        self.bits(reg) as i32
    }

    #[inline]
    pub fn set_bits(self, reg: PrimReg, bits: u64) {
        self.set(Reg::Prim(reg), bits);
    }

    #[inline]
    pub fn reference(self, reg: RefReg) -> Ref {
        Ref(self.get(Reg::Ref(reg)) as u32)
    }

    #[inline]
    pub fn object(self, _: &Thread, reg: RefReg) -> Option<Obj<'_>> {
        // SAFETY: a register that an instruction reads is live, so the collector has kept it up to date.
        unsafe { Obj::from_ref(self.reference(reg)) }
    }

    #[inline]
    pub fn set_reference(self, reg: RefReg, value: Ref) {
        self.set(Reg::Ref(reg), value.0.into());
    }

    pub fn slot(&self, reg: RefReg) -> &Slot {
        // SAFETY: a reference is the low half of its register.
        unsafe { Slot::at(self.address(Reg::Ref(reg)) as usize) }
    }
}
