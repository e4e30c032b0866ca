//! Checks that a [`Body`] keeps its guarantees. A failure is a bug in lowering.

use crate::descriptor::{self, Kind};
use crate::{Body, Constant, Error, Insn, InvokeKind, Liveness, Name, Operands, Reg, Result, Symbol, SymbolId, Target};

type Verdict<T = ()> = std::result::Result<T, &'static str>;

fn require(condition: bool, cause: &'static str) -> Verdict {
    if condition { Ok(()) } else { Err(cause) }
}

fn holds(reg: Reg, kind: Kind) -> bool {
    matches!(reg, Reg::Ref(_)) == (kind == Kind::Reference)
}

impl Body<'_> {
    /// Checks the guarantees of [`Body`], except against the method's own descriptor, which a body does not know.
    pub fn check(&self) -> Result<()> {
        let failure = |pc, cause: &str| Error::Verify { pc, cause: cause.to_owned() };
        self.check_tables().map_err(|cause| failure(0, cause))?;
        for (index, insn) in self.insns.iter().enumerate() {
            self.check_operands(insn)
                .and_then(|()| self.check_ranges(index as Target))
                .map_err(|cause| failure(self.pcs[index], &format!("{cause} in {insn:?}")))?;
        }
        match Liveness::new(self).before(0).iter().find(|&reg| !self.parameters.contains(&Reg::Ref(reg))) {
            Some(reg) => Err(failure(0, &format!("{} may be read before it is written", Reg::Ref(reg)))),
            None => Ok(()),
        }
    }

    fn has_register(&self, reg: Reg) -> bool {
        match reg {
            Reg::Prim(reg) => reg.0 < self.prim_count,
            Reg::Ref(reg) => reg.0 < self.ref_count,
        }
    }

    fn checked_symbol(&self, id: SymbolId) -> Verdict<&Symbol<'_>> {
        self.symbols.get(usize::from(id.0)).ok_or("a symbol is out of range")
    }

    fn checked_operands(&self, run: Operands) -> Verdict<&[Reg]> {
        require(run.start as usize + usize::from(run.len) <= self.operands.len(), "operands are out of range")?;
        Ok(self.operands(run))
    }

    fn check_tables(&self) -> Verdict {
        let count = self.insns.len() as Target;
        require(count > 0, "there are no instructions")?;
        require(self.pcs.len() == self.insns.len(), "there is not one pc for each instruction")?;
        for (index, &reg) in self.parameters.iter().enumerate() {
            require(self.has_register(reg), "a parameter is out of range")?;
            require(!self.parameters[..index].contains(&reg), "two parameters share a register")?;
        }
        for table in &self.switches {
            require(table.cases.is_sorted_by(|a, b| a.0 < b.0), "the keys of a switch do not ascend")?;
        }
        for data in &self.array_data {
            let size = usize::from(data.element_size);
            require(matches!(size, 1 | 2 | 4 | 8) && data.bytes.len() % size == 0, "array data has a bad size")?;
        }
        for handler in &self.handlers {
            let in_range = handler.start <= handler.end && handler.end <= count && handler.target < count;
            require(in_range, "a handler is out of range")?;
            let has_register = handler.exception.is_none_or(|reg| reg.0 < self.ref_count);
            require(has_register, "a handler's register is out of range")?;
            if let Some(class) = handler.class {
                self.check_class(class, 0)?;
            }
        }
        Ok(())
    }

    fn check_ranges(&self, index: Target) -> Verdict {
        let insn = &self.insns[index as usize];
        let mut in_range = insn.dst().is_none_or(|reg| self.has_register(reg));
        self.for_each_use(insn, |reg| in_range &= self.has_register(reg));
        require(in_range, "a register is out of range")?;
        self.for_each_successor(index, |target| in_range &= (target as usize) < self.insns.len());
        require(in_range, "control leaves the method")
    }

    fn check_operands(&self, insn: &Insn) -> Verdict {
        match *insn {
            Insn::LoadConstant { dst, constant } => {
                let kind = match self.checked_symbol(constant)? {
                    Symbol::Constant(Constant::Dynamic(dynamic)) => Kind::of(dynamic.descriptor),
                    Symbol::Constant(Constant::Int(_) | Constant::Long(_)) => None,
                    Symbol::Constant(Constant::Float(_) | Constant::Double(_)) => None,
                    Symbol::Constant(_) => Some(Kind::Reference),
                    _ => None,
                };
                require(kind.is_some_and(|kind| holds(dst, kind)), "the constant does not fit")
            }
            Insn::Switch { table, .. } => require((table as usize) < self.switches.len(), "no such table"),
            Insn::FillArray { data, .. } => require((data as usize) < self.array_data.len(), "no such data"),
            Insn::GetField { kind, dst, field, .. } => self.check_field(field, kind, dst, (false, false)),
            Insn::PutField { kind, src, field, .. } => self.check_field(field, kind, src, (false, true)),
            Insn::GetStatic { kind, dst, field } => self.check_field(field, kind, dst, (true, false)),
            Insn::PutStatic { kind, src, field } => self.check_field(field, kind, src, (true, true)),
            Insn::ArrayGet { kind, dst: reg, .. } | Insn::ArrayPut { kind, src: reg, .. } => {
                require(holds(reg, kind), "the element is in the wrong bank")
            }
            Insn::New { class, .. } => {
                require(matches!(self.checked_symbol(class)?, Symbol::Instantiated(_)), "no class to instantiate")
            }
            Insn::NewArray { class, .. } => self.check_class(class, 1),
            Insn::NewMultiArray { lengths, class, .. } => {
                let lengths = self.checked_operands(lengths)?;
                require(!lengths.is_empty() && lengths.iter().all(|&reg| holds(reg, Kind::Int)), "bad lengths")?;
                self.check_class(class, lengths.len())
            }
            Insn::CheckCast { class, .. } | Insn::InstanceOf { class, .. } => self.check_class(class, 0),
            Insn::Invoke { dst, callee, arguments } => {
                let (has_receiver, signature) = match self.checked_symbol(callee)? {
                    Symbol::Method { member, kind, .. } => (*kind != InvokeKind::Static, member.descriptor),
                    Symbol::CallSite(site) => (false, site.descriptor),
                    _ => return Err("the callee is no method"),
                };
                check_call(has_receiver, signature, self.checked_operands(arguments)?, dst)
            }
            _ => Ok(()),
        }
    }

    fn check_class(&self, id: SymbolId, dimensions: usize) -> Verdict {
        let Symbol::Class(name) = self.checked_symbol(id)? else { return Err("the symbol is no class") };
        require(name.iter().take_while(|&&byte| byte == b'[').count() >= dimensions, "too few dimensions")
    }

    fn check_field(&self, id: SymbolId, kind: Kind, value: Reg, access: (bool, bool)) -> Verdict {
        let &Symbol::Field { member, is_static, is_write } = self.checked_symbol(id)? else {
            return Err("the symbol is no field");
        };
        require((is_static, is_write) == access, "the field's symbol is for another use")?;
        require(Kind::of(member.descriptor) == Some(kind) && holds(value, kind), "the value does not fit the field")
    }
}

fn check_call(has_receiver: bool, signature: Name, arguments: &[Reg], dst: Option<Reg>) -> Verdict {
    let receiver = has_receiver.then_some(Kind::Reference);
    let mut kinds = receiver.into_iter().chain(descriptor::parameters(signature).filter_map(Kind::of));
    let fit = arguments.iter().all(|&reg| kinds.next().is_some_and(|kind| holds(reg, kind)));
    require(fit && kinds.next().is_none(), "the arguments do not fit the descriptor")?;
    let result = Kind::of(descriptor::result(signature));
    require(dst.is_none_or(|reg| result.is_some_and(|kind| holds(reg, kind))), "the result is in the wrong bank")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{MemberRef, PrimReg, RefReg};

    #[test]
    fn each_broken_guarantee_is_named() {
        let member = MemberRef { class: b"A", name: b"f", descriptor: b"(I)V" };
        let verdict = |insn| {
            let body = Body {
                insns: vec![insn, Insn::Return { value: None }],
                pcs: vec![0, 1],
                ref_count: 2,
                parameters: vec![Reg::Ref(RefReg(0))],
                operands: vec![Reg::Ref(RefReg(0))],
                symbols: vec![Symbol::Method { member, kind: InvokeKind::Static, on_interface: None }],
                ..Body::default()
            };
            body.check().map_or_else(|error| error.to_string(), |()| "passes".to_owned())
        };
        let call = Insn::Invoke { dst: None, callee: SymbolId(0), arguments: Operands { start: 0, len: 1 } };
        for (insn, expected) in [
            (Insn::MonitorEnter { object: RefReg(0) }, "passes"),
            (Insn::MonitorEnter { object: RefReg(1) }, "r1 may be read before it is written"),
            (Insn::Const { dst: PrimReg(0), bits: 0 }, "a register is out of range"),
            (Insn::Goto { target: 2 }, "control leaves the method"),
            (Insn::New { dst: RefReg(0), class: SymbolId(0) }, "no class to instantiate"),
            (call, "the arguments do not fit"),
        ] {
            assert!(verdict(insn).contains(expected), "{}", verdict(insn));
        }
    }
}
