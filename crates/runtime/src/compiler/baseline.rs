//! What goes into the baseline compiler and what comes out. Neither holds any address, in the heap or outside it.

use grimsey_bytecode::{Body, SymbolId, Target};

use crate::compiler::{Fact, MethodRef};

pub trait Compiler: Send + Sync {
    /// Runs while the thread counts as stopped. `facts` has an entry for each of the body's symbols.
    /// Code that `counts` keeps the counters of [`profile`](super::profile), and its cells' hits.
    /// `None` leaves the method to the interpreter.
    fn compile(&self, method: MethodRef, body: &Body, facts: &[Fact], counts: bool) -> Option<Compiled>;
}

/// Position-independent code, with recipes for its data.
#[derive(Clone, Debug, Default)]
pub struct Compiled {
    pub code: Vec<u8>,
    /// Each entry is the object that a symbol links to: its class, the class of its static field, its constant, or its
    /// call's appendix. The collector rewrites them.
    pub class_pool: Vec<SymbolId>,
    /// Each entry is the id of the method that a symbol links to.
    pub literal_pool: Vec<SymbolId>,
    /// The call instruction that each call cell serves.
    pub cells: Vec<Target>,
    pub relocations: Vec<Relocation>,
    /// In order of their offsets.
    pub sites: Vec<Site>,
    /// The instructions at which a frame can enter this code, each with its offset, in order: the first, the loop
    /// headers and the handlers.
    pub entries: Vec<(Target, u32)>,
    /// The offset of each instruction.
    pub starts: Vec<u32>,
}

/// Four bytes of code that end at `end`, and are to hold the distance from there to a datum.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub end: u32,
    pub datum: Datum,
}

/// An index into one of the lists of [`Compiled`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Datum {
    Class(u32),
    Literal(u32),
    Cell(u32),
    /// Where a cell counts its calls.
    Hits(u32),
    /// One of the method's counters.
    Counter(u32),
}

/// A return address in the code, and the instruction that it belongs to.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub offset: u32,
    pub index: Target,
    pub kind: SiteKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    /// The instruction's callee is being chosen or is running.
    Call,
    /// The interpreter is to run the instruction, because it throws or needs a slow path.
    Step,
    /// The interpreter is to run the instruction, because its symbol was not linked when it was compiled.
    Unlinked,
    /// A safepoint before the instruction.
    Poll,
    /// The budget of calls is used up. The frame is complete, and before its first instruction.
    HotCall,
    /// The budget of loop turns is used up, before the instruction.
    HotLoop,
}
