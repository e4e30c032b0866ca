//! The instructions that verification adds to a body.

use crate::descriptor::Kind;
use crate::{Body, Constant, Error, Insn, IntOp, Name, PrimReg, RefReg, Reg, Result, Symbol, SymbolId, Target};

impl<'a> Body<'a> {
    /// Makes each `bastore` into a `boolean[]` keep one bit. `stores` has an entry for each array that one may meet: its
    /// index, and whether that array is a `boolean[]`.
    pub(super) fn mask_stores(&mut self, mut stores: Vec<(Target, bool)>) -> Result<()> {
        if !stores.iter().any(|store| store.1) {
            return Ok(());
        }
        stores.sort_unstable();
        stores.dedup();
        if let Some(pair) = stores.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let cause = "the array may be a byte[] or a boolean[]".to_owned();
            return Err(Error::Verify { pc: self.pcs[pair[0].0 as usize], cause });
        }
        let indices: Vec<Target> = stores.iter().filter(|store| store.1).map(|store| store.0).collect();
        let bit = PrimReg(new_register(&mut self.prim_count)?);
        let (insns, pcs) = (std::mem::take(&mut self.insns), std::mem::take(&mut self.pcs));
        for ((index, mut insn), pc) in (0..).zip(insns).zip(pcs) {
            if let Insn::ArrayPut { kind, src: Reg::Prim(src), .. } = &mut insn
                && indices.binary_search(&index).is_ok()
            {
                self.insns.push(Insn::IntImm { op: IntOp::And, dst: bit, a: *src, b: 1 });
                self.pcs.push(pc);
                (*kind, *src) = (Kind::Boolean, bit);
            }
            self.insns.push(insn);
            self.pcs.push(pc);
        }
        self.retarget(|target| target + indices.partition_point(|&index| index < target) as Target);
        Ok(())
    }

    /// Adds a symbol, and a first instruction that does nothing but link it. `class` is the method's own.
    pub(super) fn link_on_entry(&mut self, class: Name<'a>) -> Result<()> {
        let (dst, constant) = (RefReg(new_register(&mut self.ref_count)?), SymbolId(self.symbols.len() as u16));
        self.symbols.push(Symbol::Constant(Constant::Class(class)));
        self.insns.insert(0, Insn::LoadConstant { dst: Reg::Ref(dst), constant });
        self.pcs.insert(0, 0);
        self.retarget(|target| target + 1);
        Ok(())
    }

    pub(super) fn retarget(&mut self, moved: impl Fn(Target) -> Target) {
        let branches = self.insns.iter_mut().filter_map(Insn::target_mut);
        let tables = self.switches.iter_mut();
        let cases = tables.flat_map(|table| table.cases.iter_mut().map(|case| &mut case.1).chain([&mut table.default]));
        let handlers =
            self.handlers.iter_mut().flat_map(|handler| [&mut handler.start, &mut handler.end, &mut handler.target]);
        for target in branches.chain(cases).chain(handlers) {
            *target = moved(*target);
        }
    }
}

pub(super) fn new_register(count: &mut u16) -> Result<u16> {
    let full = || Error::Verify { pc: 0, cause: "a bank needs more than 65535 registers".to_owned() };
    Ok(std::mem::replace(count, count.checked_add(1).ok_or_else(full)?))
}
