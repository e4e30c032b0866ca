//! A [`Body`] as text, for tests and for debugging. Primitive registers print as `p0`, references as `r0`.

use std::fmt::{Display, Formatter, Result};

use crate::{Body, Constant, Insn, MemberRef, Operands, PrimReg, RefReg, Reg, Symbol, SymbolId};

impl Display for PrimReg {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "p{}", self.0)
    }
}

impl Display for RefReg {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "r{}", self.0)
    }
}

impl Display for Reg {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Reg::Prim(reg) => reg.fmt(f),
            Reg::Ref(reg) => reg.fmt(f),
        }
    }
}

impl Display for MemberRef<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}.{}:{}", self.class.escape_ascii(), self.name.escape_ascii(), self.descriptor.escape_ascii())
    }
}

impl Display for Symbol<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Symbol::Class(name) => name.escape_ascii().fmt(f),
            Symbol::Instantiated(name) => name.escape_ascii().fmt(f),
            Symbol::Field { member, .. } => member.fmt(f),
            Symbol::Method { member, kind, .. } => write!(f, "{kind:?} {member}"),
            Symbol::CallSite(site) => site.fmt(f),
            Symbol::Constant(Constant::Dynamic(dynamic)) => dynamic.fmt(f),
            Symbol::Constant(Constant::String(text)) => write!(f, "\"{}\"", text.escape_ascii()),
            Symbol::Constant(Constant::Class(name)) => write!(f, "class {}", name.escape_ascii()),
            Symbol::Constant(Constant::MethodType(signature)) => write!(f, "type {}", signature.escape_ascii()),
            Symbol::Constant(Constant::MethodHandle(handle)) => write!(f, "handle {:?} {}", handle.kind, handle.member),
            Symbol::Constant(other) => write!(f, "{other:?}"),
        }
    }
}

impl Display for crate::Bootstrapped<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let (name, descriptor) = (self.name.escape_ascii(), self.descriptor.escape_ascii());
        write!(f, "Dynamic {name}:{descriptor} by {}", self.bootstrap.member.name.escape_ascii())
    }
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Body<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        writeln!(f, "({}) with {} primitives, {} references", list(&self.parameters), self.prim_count, self.ref_count)?;
        for (index, (insn, pc)) in self.insns.iter().zip(&self.pcs).enumerate() {
            writeln!(f, "{index:4} @{pc:<4} {}", self.describe(insn))?;
        }
        for handler in &self.handlers {
            let class = handler.class.map_or_else(|| "any".to_owned(), |id| self.describe_symbol(id));
            let exception = list(handler.exception);
            writeln!(f, "catch {class} ({exception}) in {}..{} -> {}", handler.start, handler.end, handler.target)?;
        }
        Ok(())
    }
}

impl Body<'_> {
    fn describe_symbol(&self, id: SymbolId) -> String {
        self.symbols.get(usize::from(id.0)).map_or_else(|| format!("{id:?}"), Symbol::to_string)
    }

    /// One instruction as text.
    pub fn describe(&self, insn: &Insn) -> String {
        use Insn::*;
        let symbol = |id| self.describe_symbol(id);
        let run = |run: Operands| list(self.operands.iter().skip(run.start as usize).take(run.len.into()));
        let operation = match *insn {
            Const { bits, .. } => bits.to_string(),
            Null { .. } => "null".to_owned(),
            LoadConstant { constant, .. } => symbol(constant),
            Move { src, .. } => src.to_string(),
            MoveRef { src, .. } => src.to_string(),
            Int { op, a, b, .. } => format!("int {op:?} {a}, {b}"),
            IntImm { op, a, b, .. } => format!("int {op:?} {a}, {b}"),
            Long { op, a, b, .. } => format!("long {op:?} {a}, {b}"),
            LongImm { op, a, b, .. } => format!("long {op:?} {a}, {b}"),
            Float { op, a, b, .. } => format!("float {op:?} {a}, {b}"),
            Double { op, a, b, .. } => format!("double {op:?} {a}, {b}"),
            Unary { op, src, .. } => format!("{op:?} {src}"),
            Compare { op, a, b, .. } => format!("compare {op:?} {a}, {b}"),
            Goto { target } => format!("goto {target}"),
            If { condition, a, b, target } => format!("if {condition:?} {a}, {b} -> {target}"),
            IfImm { condition, a, b, target } => format!("if {condition:?} {a}, {b} -> {target}"),
            IfSame { same, a, b, target } => format!("if {a} {} {b} -> {target}", if same { "==" } else { "!=" }),
            IfNull { null, a, target } => format!("if {a} {} null -> {target}", if null { "==" } else { "!=" }),
            Switch { value, table } => match self.switches.get(table as usize) {
                Some(table) => format!("switch {value} {:?} else {}", table.cases, table.default),
                None => format!("{insn:?}"),
            },
            Return { value: None } => "return".to_owned(),
            Return { value: Some(value) } => format!("return {value}"),
            Throw { exception } => format!("throw {exception}"),
            GetField { object, field, .. } => format!("{object}.{}", symbol(field)),
            PutField { src, object, field, .. } => format!("{object}.{} = {src}", symbol(field)),
            GetStatic { field, .. } => symbol(field),
            PutStatic { src, field, .. } => format!("{} = {src}", symbol(field)),
            ArrayGet { kind, array, index, .. } => format!("{kind:?} {array}[{index}]"),
            ArrayPut { kind, src, array, index } => format!("{kind:?} {array}[{index}] = {src}"),
            ArrayLength { array, .. } => format!("length {array}"),
            Boundary => "boundary".into(),
            FillArray { array, data } => format!("fill {array} with data {data}"),
            New { class, .. } => format!("new {}", symbol(class)),
            NewArray { length, class, .. } => format!("new {} ({length})", symbol(class)),
            NewMultiArray { lengths, class, .. } => format!("new {} ({})", symbol(class), run(lengths)),
            CheckCast { object, class } => format!("cast {object} to {}", symbol(class)),
            InstanceOf { object, class, .. } => format!("{object} instanceof {}", symbol(class)),
            MonitorEnter { object } => format!("lock {object}"),
            MonitorExit { object } => format!("unlock {object}"),
            Invoke { callee, arguments, .. } => format!("call {} ({})", symbol(callee), run(arguments)),
        };
        match insn.dst() {
            Some(dst) => format!("{dst} = {operation}"),
            None => operation,
        }
    }
}
