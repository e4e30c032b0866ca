//! What the tools know of the processor.

use iced_x86::{Decoder, DecoderOptions, FastFormatter};

pub const ELF_MACHINE: u32 = 62;

pub struct Instruction {
    pub offset: usize,
    pub text: String,
    /// The offset from the code's start of what it addresses relative to `rip`.
    pub datum: Option<usize>,
}

/// Jump tables and constants in the code come out as instructions too, so decoding starts afresh at each of `starts`.
pub fn disassemble(code: &[u8], starts: &[usize]) -> Vec<Instruction> {
    let (mut formatter, mut listing) = (FastFormatter::new(), Vec::new());
    formatter.options_mut().set_use_hex_prefix(true);
    formatter.options_mut().set_uppercase_hex(false);
    formatter.options_mut().set_space_after_operand_separator(true);
    formatter.options_mut().set_rip_relative_addresses(true);
    let bounds: Vec<usize> = [0].iter().chain(starts).chain([&code.len()]).copied().collect();
    for run in bounds.windows(2) {
        for instruction in Decoder::with_ip(64, &code[run[0]..run[1]], run[0] as u64, DecoderOptions::NONE) {
            let mut text = String::new();
            formatter.format(&instruction, &mut text);
            let datum = instruction.is_ip_rel_memory_operand().then(|| instruction.ip_rel_memory_address() as usize);
            listing.push(Instruction {
                offset: instruction.ip() as usize,
                text: text.replace("0x000000000000", "0x"),
                datum,
            });
        }
    }
    listing
}
