//! Turning a bus error in a file that the program has mapped into an `InternalError`. The file has been truncated, or
//! its disk is full.
//!
//! Rust code that touches such memory has a way out, and throws at once. Compiled code has none at a plain load or
//! store, so as on HotSpot the instruction is skipped, and the thread throws at its next poll.

use grimsey_os::signal::Context;
use grimsey_runtime::Thread;
use iced_x86::{Decoder, DecoderOptions, Mnemonic};

const GENERAL_REGISTERS: usize = 16;
const LONGEST_INSTRUCTION: usize = 15;

/// Changes the context of the calling thread's bus error so that it can go on. Returns false if it cannot.
pub fn recover(context: &mut Context) -> bool {
    let Some(state) = Thread::current_state() else { return false };

    if let Some((pc, stack)) = state.way_out_of_access() {
        context.set_pc(pc);
        context.set_stack_pointer(stack);
        return true;
    }
    let pc = context.pc();
    if !state.is_compiled_code(pc) {
        return false;
    }
    // SAFETY: the code cache is readable, and other mappings of its own follow it.
    let bytes = unsafe { std::slice::from_raw_parts(pc as *const u8, LONGEST_INSTRUCTION) };
    // It may allocate, which is sound here: compiled code is inside no allocator.
    let instruction = Decoder::new(64, bytes, DecoderOptions::NONE).decode();
    // The code may count on the range of what it has loaded, as of a byte that is an index.
    let number = (instruction.op0_register() as usize).wrapping_sub(iced_x86::Register::EAX as usize);
    if number < 2 * GENERAL_REGISTERS && !matches!(instruction.mnemonic(), Mnemonic::Cmp | Mnemonic::Test) {
        context.clear_register(number % GENERAL_REGISTERS);
    }
    context.set_pc(pc + instruction.len());
    state.note_bus_error();
    !instruction.is_invalid()
}
