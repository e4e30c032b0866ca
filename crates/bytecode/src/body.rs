//! A lowered method.

use crate::{Insn, Operands, RefReg, Reg, Symbol, SymbolId, Target};

/// The code of one method.
///
/// Lowering guarantees what the tiers rely on without checking: every register, target and index is in range; control
/// never runs off the end; each operand is in the bank that its instruction, field or descriptor calls for; a call has
/// as many arguments as its descriptor; and a reference register is written on every path before it is read.
/// A `synchronized` method locks and unlocks with instructions of its own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body<'a> {
    pub insns: Vec<Insn>,
    /// For each instruction, the original pc: DEX code units or a class-file index.
    pub pcs: Vec<u32>,
    pub prim_count: u16,
    pub ref_count: u16,
    /// Where each argument arrives, the receiver first.
    pub parameters: Vec<Reg>,
    pub operands: Vec<Reg>,
    pub symbols: Vec<Symbol<'a>>,
    pub switches: Vec<SwitchTable>,
    pub array_data: Vec<ArrayData<'a>>,
    /// In the order in which they are tried.
    pub handlers: Vec<Handler>,
    /// Whether some `Const` is the return address of a `jsr`, and some `Switch` a `ret`.
    pub has_subroutines: bool,
    /// The source's variables, which keep their objects alive. The JDK's own code needs none.
    pub locals: Vec<Local>,
    /// Each pc at which a primitive takes the place of such a variable; sorted.
    pub overwrites: Vec<(u32, RefReg)>,
}

/// A register that is a variable of the source from one pc up to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local {
    pub reg: RefReg,
    pub start: u32,
    pub end: u32,
}

impl Local {
    pub fn throughout(reg: RefReg) -> Local {
        Local { reg, start: 0, end: u32::MAX }
    }
}

impl Body<'_> {
    pub fn operands(&self, run: Operands) -> &[Reg] {
        &self.operands[run.start as usize..][..usize::from(run.len)]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SwitchTable {
    /// Sorted by key, with no key twice.
    pub cases: Vec<(i32, Target)>,
    pub default: Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArrayData<'a> {
    pub element_size: u8,
    /// Little-endian elements.
    pub bytes: &'a [u8],
}

/// Catches what the instructions `start..end` throw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    pub start: Target,
    pub end: Target,
    /// A [`Symbol::Class`], or `None` to catch everything.
    pub class: Option<SymbolId>,
    pub target: Target,
    /// The register that receives the exception.
    pub exception: Option<RefReg>,
}
