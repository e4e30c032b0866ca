//! What the tools know of the processor.

use iced_x86::{Decoder, DecoderOptions, FastFormatter, Mnemonic, OpKind};

pub const ELF_MACHINE: u32 = 62;

/// Where control goes from an instruction. A call counts as coming back.
#[derive(Clone, Copy)]
pub enum Flow {
    Next,
    Jump(usize),
    Branch(usize),
    Unknown,
}

pub struct Instruction {
    pub offset: usize,
    pub end: usize,
    pub text: String,
    pub flow: Flow,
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
            let target = instruction.near_branch_target() as usize;
            let flow = match (instruction.mnemonic(), instruction.op0_kind()) {
                (Mnemonic::Call, _) => Flow::Next,
                (Mnemonic::Jmp, OpKind::NearBranch64) => Flow::Jump(target),
                (_, OpKind::NearBranch64) => Flow::Branch(target),
                (Mnemonic::Jmp | Mnemonic::Ret | Mnemonic::Ud2, _) => Flow::Unknown,
                _ => Flow::Next,
            };
            listing.push(Instruction {
                end: instruction.next_ip() as usize,
                flow,
                offset: instruction.ip() as usize,
                text: text.replace("0x000000000000", "0x"),
                datum,
            });
        }
    }
    listing
}
