//! What each instruction reads and writes, and where control goes after it.

use crate::{Body, Handler, Insn, IntOp, RefReg, Reg, Target};

impl Insn {
    /// Whether the instruction has an edge to the handlers that cover it. No other may raise an exception: the
    /// registers that a handler reads need not be written there.
    #[inline]
    pub fn can_throw(&self) -> bool {
        use Insn::*;
        match *self {
            Int { op, .. } | Long { op, .. } => matches!(op, IntOp::Div | IntOp::Rem),
            IntImm { op, b, .. } | LongImm { op, b, .. } => b == 0 && matches!(op, IntOp::Div | IntOp::Rem),
            Const { .. } | Null { .. } | Move { .. } | MoveRef { .. } => false,
            Float { .. } | Double { .. } | Unary { .. } | Compare { .. } => false,
            Goto { .. } | If { .. } | IfImm { .. } | IfSame { .. } | IfNull { .. } => false,
            Switch { .. } | Return { .. } | Boundary => false,
            LoadConstant { .. } | Throw { .. } | Invoke { .. } | MonitorEnter { .. } | MonitorExit { .. } => true,
            GetField { .. } | PutField { .. } | GetStatic { .. } | PutStatic { .. } => true,
            ArrayGet { .. } | ArrayPut { .. } | ArrayLength { .. } | FillArray { .. } => true,
            New { .. } | NewArray { .. } | NewMultiArray { .. } | CheckCast { .. } | InstanceOf { .. } => true,
        }
    }

    /// The target of a jump or branch. Those of a switch are in its table.
    #[inline]
    pub fn target(&self) -> Option<Target> {
        use Insn::*;
        match *self {
            Goto { target } | If { target, .. } | IfImm { target, .. } => Some(target),
            IfSame { target, .. } | IfNull { target, .. } => Some(target),
            _ => None,
        }
    }

    #[inline]
    pub fn target_mut(&mut self) -> Option<&mut Target> {
        use Insn::*;
        match self {
            Goto { target } | If { target, .. } | IfImm { target, .. } => Some(target),
            IfSame { target, .. } | IfNull { target, .. } => Some(target),
            _ => None,
        }
    }

    #[inline]
    pub fn falls_through(&self) -> bool {
        !matches!(self, Insn::Goto { .. } | Insn::Switch { .. } | Insn::Return { .. } | Insn::Throw { .. })
    }

    /// The register that the instruction writes.
    #[inline]
    pub fn dst(&self) -> Option<Reg> {
        use Insn::*;
        match *self {
            Const { dst, .. } | Move { dst, .. } | Unary { dst, .. } | Compare { dst, .. } => Some(Reg::Prim(dst)),
            Int { dst, .. } | IntImm { dst, .. } | Long { dst, .. } | LongImm { dst, .. } => Some(Reg::Prim(dst)),
            Float { dst, .. } | Double { dst, .. } => Some(Reg::Prim(dst)),
            ArrayLength { dst, .. } | InstanceOf { dst, .. } => Some(Reg::Prim(dst)),
            Null { dst } | MoveRef { dst, .. } => Some(Reg::Ref(dst)),
            New { dst, .. } | NewArray { dst, .. } | NewMultiArray { dst, .. } => Some(Reg::Ref(dst)),
            LoadConstant { dst, .. } | GetField { dst, .. } | GetStatic { dst, .. } | ArrayGet { dst, .. } => Some(dst),
            Invoke { dst, .. } => dst,
            Goto { .. } | If { .. } | IfImm { .. } | IfSame { .. } | IfNull { .. } | Switch { .. } => None,
            Return { .. } | Throw { .. } | PutField { .. } | PutStatic { .. } | ArrayPut { .. } => None,
            FillArray { .. } | CheckCast { .. } | MonitorEnter { .. } | MonitorExit { .. } | Boundary => None,
        }
    }
}

impl Body<'_> {
    /// Visits the registers that `insn` reads.
    #[inline]
    pub fn for_each_use(&self, insn: &Insn, mut visit: impl FnMut(Reg)) {
        use Insn::*;
        use Reg::{Prim, Ref};
        let mut read = |regs: &[Reg]| {
            for &reg in regs {
                visit(reg);
            }
        };
        match *insn {
            Const { .. } | Null { .. } | LoadConstant { .. } | Goto { .. } | GetStatic { .. } | New { .. } => {}
            Boundary => {}
            Move { src, .. } | Unary { src, .. } => read(&[Prim(src)]),
            MoveRef { src, .. } => read(&[Ref(src)]),
            Int { a, b, .. } | Long { a, b, .. } | Compare { a, b, .. } | If { a, b, .. } => read(&[Prim(a), Prim(b)]),
            Float { a, b, .. } | Double { a, b, .. } => read(&[Prim(a), Prim(b)]),
            IntImm { a, .. } | LongImm { a, .. } | IfImm { a, .. } => read(&[Prim(a)]),
            IfSame { a, b, .. } => read(&[Ref(a), Ref(b)]),
            IfNull { a, .. } => read(&[Ref(a)]),
            Switch { value, .. } => read(&[Prim(value)]),
            Return { value } => read(value.as_slice()),
            Throw { exception } => read(&[Ref(exception)]),
            GetField { object, .. } | CheckCast { object, .. } | InstanceOf { object, .. } => read(&[Ref(object)]),
            MonitorEnter { object } | MonitorExit { object } => read(&[Ref(object)]),
            PutField { src, object, .. } => read(&[Ref(object), src]),
            PutStatic { src, .. } => read(&[src]),
            ArrayGet { array, index, .. } => read(&[Ref(array), Prim(index)]),
            ArrayPut { src, array, index, .. } => read(&[Ref(array), Prim(index), src]),
            ArrayLength { array, .. } | FillArray { array, .. } => read(&[Ref(array)]),
            NewArray { length, .. } => read(&[Prim(length)]),
            NewMultiArray { lengths: run, .. } | Invoke { arguments: run, .. } => read(self.operands(run)),
        }
    }

    /// Visits the instructions that may follow the one at `index` when it does not throw.
    #[inline]
    pub fn for_each_successor(&self, index: Target, mut visit: impl FnMut(Target)) {
        let insn = &self.insns[index as usize];
        if insn.falls_through() {
            visit(index + 1);
        }
        if let Some(target) = insn.target() {
            visit(target);
        }
        if let Insn::Switch { table, .. } = *insn {
            let table = &self.switches[table as usize];
            for &(_, target) in &table.cases {
                visit(target);
            }
            visit(table.default);
        }
    }

    /// The registers whose objects are locked at `index`, going by the handlers that would unlock them.
    pub fn locks_at(&self, index: Target) -> Vec<RefReg> {
        let (mut locks, mut seen, mut places) = (Vec::new(), Vec::new(), vec![index]);
        while let Some(place) = places.pop() {
            for handler in self.handlers.iter().filter(|it| it.class.is_none() && (it.start..it.end).contains(&place)) {
                if seen.contains(&handler.target) {
                    continue;
                }
                seen.push(handler.target);
                let code = (handler.target..).zip(&self.insns[handler.target as usize..]);
                let mut effects = code.filter(|(_, insn)| !matches!(insn, Insn::Boundary | Insn::MoveRef { .. }));
                if let Some((_, &Insn::MonitorExit { object })) = effects.next() {
                    locks.push(object);
                    // DEX has only the innermost such handler at an instruction, and the next at that handler's `throw`.
                    places.extend(effects.next().map(|throw| throw.0));
                }
            }
        }
        locks
    }

    /// The handlers that the instruction at `index` can reach, in order: none if it cannot throw, and none after one
    /// that catches everything.
    #[inline]
    pub fn handlers_at(&self, index: Target) -> impl Iterator<Item = &Handler> {
        let mut open = self.insns[index as usize].can_throw();
        let candidates = if open { &self.handlers[..] } else { &[] };
        candidates
            .iter()
            .filter(move |handler| (handler.start..handler.end).contains(&index))
            .take_while(move |handler| std::mem::replace(&mut open, handler.class.is_some()))
    }
}
