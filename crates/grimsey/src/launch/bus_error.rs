//! Turning a bus error in a file that the program has mapped into an `InternalError`. The file has been truncated, or
//! its disk is full.
//!
//! Rust code that touches such memory has a way out, and throws at once. Compiled code has none at a plain load or
//! store, so as on HotSpot the instruction is skipped, and the thread throws at its next poll.

use grimsey_runtime::Thread;
use iced_x86::{Decoder, DecoderOptions, Mnemonic};

/// Where a signal's context has each register, in the order of their numbers.
const REGISTERS: [libc::c_int; 16] = {
    use libc::*;
    [
        REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI, REG_R8, REG_R9, REG_R10, REG_R11,
        REG_R12, REG_R13, REG_R14, REG_R15,
    ]
};
const LONGEST_INSTRUCTION: usize = 15;

/// Changes the context of the calling thread's bus error so that it can go on. Returns false if it cannot.
pub fn recover(context: &mut libc::ucontext_t) -> bool {
    let Some(state) = Thread::current_state() else { return false };
    let registers = &mut context.uc_mcontext.gregs;
    if let Some((pc, stack)) = state.way_out_of_access() {
        (registers[libc::REG_RIP as usize], registers[libc::REG_RSP as usize]) = (pc as i64, stack as i64);
        return true;
    }
    let pc = registers[libc::REG_RIP as usize] as usize;
    if !state.is_compiled_code(pc) {
        return false;
    }
    // SAFETY: the code cache is readable, and other mappings of its own follow it.
    let bytes = unsafe { std::slice::from_raw_parts(pc as *const u8, LONGEST_INSTRUCTION) };
    // It may allocate, which is sound here: compiled code is inside no allocator.
    let instruction = Decoder::new(64, bytes, DecoderOptions::NONE).decode();
    // The code may count on the range of what it has loaded, as of a byte that is an index.
    let number = (instruction.op0_register() as usize).wrapping_sub(iced_x86::Register::EAX as usize);
    if number < 2 * REGISTERS.len() && !matches!(instruction.mnemonic(), Mnemonic::Cmp | Mnemonic::Test) {
        registers[REGISTERS[number % REGISTERS.len()] as usize] = 0;
    }
    registers[libc::REG_RIP as usize] += instruction.len() as i64;
    state.note_bus_error();
    !instruction.is_invalid()
}
