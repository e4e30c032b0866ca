//! The counting that tells the optimiser what is hot, and which way branches go.

use grimsey_bytecode::{SymbolId, Target};
use grimsey_compiler::{Datum, Dispatch, Fact, SiteKind};

use super::emitter::{Cc, Emitter, SlowPath};

impl Emitter<'_> {
    /// Takes one from a budget, and reports as `kind` once it is used up.
    pub fn spend(&mut self, budget: u32, kind: SiteKind) {
        if self.next_counter.is_some() {
            asm!(self; dec DWORD [rip + 0]);
            self.refer_to(Datum::Counter(budget));
            self.slow_path(Cc::Sign, SlowPath::Report(kind));
        }
    }

    pub fn increment(&mut self, counter: Datum) {
        asm!(self; inc DWORD [rip + 0]);
        self.refer_to(counter);
    }

    /// Counts the next outcome of the current instruction, if the code comes here.
    pub fn count_outcome(&mut self) {
        if let Some(counter) = self.take_counter() {
            self.increment(counter);
        }
    }

    /// Where to jump so as to count the next outcome of the current instruction and go on at `target`.
    pub fn counted(&mut self, target: Target) -> Target {
        let Some(counter) = self.take_counter() else { return target };
        self.counted_jumps.push((counter, target));
        (self.body.insns.len() + self.counted_jumps.len() - 1) as Target
    }

    fn take_counter(&mut self) -> Option<Datum> {
        self.next_counter.as_mut().map(|next| Datum::Counter(std::mem::replace(next, *next + 1)))
    }

    /// Counts a call in the cell that it is about to get, if it gets one.
    pub fn count_call(&mut self, callee: SymbolId) {
        let has_cell =
            matches!(self.fact(callee), Fact::Call { dispatch: Dispatch::Virtual(_) | Dispatch::Interface, .. });
        if has_cell && self.next_counter.is_some() {
            self.increment(Datum::Hits(self.cell_count()));
        }
    }
}
