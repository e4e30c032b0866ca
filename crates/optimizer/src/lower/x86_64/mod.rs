//! What lowering knows of the processor: Cranelift's settings, the check before the prologue, and the saved registers.

macro_rules! asm {
    ($emitter:expr; $($code:tt)*) => {{
        dynasmrt::dynasm!($emitter.code; .arch x64; $($code)*)
    }};
}

mod lanes;
mod strip;

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::isa::unwind::UnwindInst;
use cranelift_codegen::settings::{self, Configurable};
use grimsey_compiler::MemoryOrder;
use grimsey_compiler::abi::{self, Helper};
pub use strip::Strip;

use crate::context::Abilities;

/// The encodings of `rbx` and `r12` to `r14`.
const SAVED: [u8; abi::SAVED_REGISTERS] = [3, 12, 13, 14];
/// Where in [`entry_check`] a call enters.
pub const ENTRY: u32 = 10;

pub struct Machine {
    pub(super) isa: OwnedTargetIsa,
    pub abilities: Abilities,
}

impl Machine {
    pub fn host(is_portable: bool) -> Result<Machine, &'static str> {
        let mut flags = settings::builder();
        // Cranelift's own optimiser would move addresses across safepoints, and has little left to do.
        let chosen = [
            ("opt_level", "none"),
            ("regalloc_algorithm", "backtracking"),
            ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
            ("enable_pinned_reg", "true"),
            ("preserve_frame_pointers", "true"),
            ("unwind_info", "true"),
            // This makes a symbol's address a load relative to `rip`, which is how the pool is read.
            ("is_pic", "true"),
        ];
        for (name, value) in chosen {
            flags.set(name, value).map_err(|_| "Cranelift lacks a setting")?;
        }

        let mut isa = cranelift_native::builder_with_options(!is_portable)?;
        if is_portable {
            isa.enable("x86-64-v2").map_err(|_| "Cranelift lacks a setting")?;
        }
        let isa = isa.finish(settings::Flags::new(flags));
        let fuses = !is_portable && is_x86_feature_detected!("fma");
        let abilities = Abilities {
            rounds: is_x86_feature_detected!("sse4.1"),
            fuses,
            has_vectors: fuses && is_x86_feature_detected!("avx2"),
        };
        Ok(Machine { isa: isa.map_err(|_| "Cranelift does not support this processor")?, abilities })
    }
}

/// x86-64 lets nothing overtake but a load that follows a store, and only a full fence forbids that.
pub fn needs_fence(order: MemoryOrder) -> bool {
    order == MemoryOrder::Volatile
}

/// Leaves the call to the interpreter if the stack is full or a safepoint is wanted. It keeps what follows aligned.
pub fn entry_check() -> [u8; 16] {
    let [a, b, c, d] = Helper::Interpret.offset().to_le_bytes();
    const { assert!(abi::POLL < 128) };
    // jmp [r15 + Interpret]; three bytes of padding; cmp rsp, [r15 + POLL]; jb to the jump
    [0x41, 0xff, 0xa7, a, b, c, d, 0xcc, 0xcc, 0xcc, 0x49, 0x3b, 0x67, abi::POLL as u8, 0x72, 0xf0]
}

/// How far below `rbp` the prologue puts each callee-saved register, or zero.
pub fn saved_registers<'u>(prologue: impl Iterator<Item = &'u UnwindInst>) -> [u32; abi::SAVED_REGISTERS] {
    let (mut distances, mut bottom) = ([0; abi::SAVED_REGISTERS], 0);
    for step in prologue {
        match *step {
            UnwindInst::DefineNewFrame { offset_downward_to_clobbers, .. } => bottom = offset_downward_to_clobbers,
            UnwindInst::SaveReg { clobber_offset, reg } => {
                let position = SAVED.iter().position(|&saved| saved == reg.hw_enc());
                if let Some(position) = position {
                    distances[position] = bottom - clobber_offset;
                }
            }
            _ => {}
        }
    }
    distances
}
