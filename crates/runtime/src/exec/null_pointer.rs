//! The message of a `NullPointerException` that an instruction has raised, in HotSpot's words (JEP 358).
//!
//! It is worked out from the method and pc when a program asks, so throwing costs nothing more.

use std::cell::Cell;

use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_bytecode::{Body, Insn, InvokeKind, MemberRef, PrimReg, RefReg, Reg, Symbol, SymbolId, Target, Variable};

use crate::{Method, text};

/// How many fields and elements deep an expression is spelled out.
const MAX_DETAIL: u32 = 5;
/// How many registers are traced for one message. Moves and indices add no depth, so this is what bounds them.
const MAX_STEPS: u32 = 64;

struct Explainer {
    method: &'static Method,
    body: &'static Body<'static>,
    variables: Vec<Variable<'static>>,
    predecessors: Vec<Vec<Target>>,
    steps_left: Cell<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Writer {
    Caller,
    Insn(Target),
}

enum Expression {
    Value(String),
    Call(String),
}

impl Method {
    /// `None` if the instruction at `pc` raises no such exception itself.
    pub fn explain_null_pointer(&'static self, pc: u32) -> Option<String> {
        let body = &self.lowered()?.body;
        let mut variables = self.class.source()?.variables(self.index as usize);
        for variable in variables.iter_mut().filter(|_| crate::debug::is_on()) {
            // Stepwise code numbers its registers by slot.
            let (Reg::Prim(PrimReg(number)) | Reg::Ref(RefReg(number))) = &mut variable.reg;
            *number = variable.slot;
        }
        let mut predecessors = vec![Vec::new(); body.insns.len()];
        for index in 0..body.insns.len() as Target {
            body.for_each_successor(index, |next| predecessors[next as usize].push(index));
            for handler in body.handlers_at(index) {
                predecessors[handler.target as usize].push(index);
            }
        }
        let explainer = Explainer { method: self, body, variables, predecessors, steps_left: Cell::new(MAX_STEPS) };
        let at_pc = (0..).zip(&body.pcs).filter(|(_, own)| **own == pc).map(|(index, _)| index);
        // The locking of a synchronized method shares pc 0 with its first instruction, and cannot fail.
        let is_own = |index: &Target| {
            pc != 0
                || self.class.is_dex()
                || !matches!(body.insns[*index as usize], Insn::MonitorEnter { .. } | Insn::MonitorExit { .. })
        };
        let (index, (action, operand)) =
            at_pc.filter(is_own).find_map(|index| Some((index, explainer.action(index)?)))?;
        Some(match explainer.expression(operand, index, MAX_DETAIL) {
            Some(Expression::Value(value)) => format!("Cannot {action} because \"{value}\" is null"),
            Some(Expression::Call(call)) => format!("Cannot {action} because the return value of \"{call}\" is null"),
            None => format!("Cannot {action}"),
        })
    }
}

impl Explainer {
    fn member(&self, id: SymbolId) -> Option<&'static MemberRef<'static>> {
        match &self.body.symbols[usize::from(id.0)] {
            Symbol::Field { member, .. } | Symbol::Method { member, .. } => Some(member),
            _ => None,
        }
    }

    /// What the instruction fails to do, and the register that is null.
    fn action(&self, index: Target) -> Option<(String, Reg)> {
        let field_name = |field| self.member(field).map(|member| text::display(member.name));
        let (action, operand) = match self.body.insns[index as usize] {
            Insn::GetField { object, field, .. } => (format!("read field \"{}\"", field_name(field)?), object),
            Insn::PutField { object, field, .. } => (format!("assign field \"{}\"", field_name(field)?), object),
            Insn::ArrayGet { kind, array, .. } => (format!("load from {} array", self.elements(kind)), array),
            Insn::ArrayPut { kind, array, .. } => (format!("store to {} array", self.elements(kind)), array),
            Insn::FillArray { array, .. } => ("fill the array".into(), array),
            Insn::ArrayLength { array, .. } => ("read the array length".into(), array),
            Insn::Throw { exception } => ("throw exception".into(), exception),
            Insn::MonitorEnter { object } => ("enter synchronized block".into(), object),
            Insn::MonitorExit { object } => ("exit synchronized block".into(), object),
            Insn::Invoke { callee, arguments, .. } => {
                return match &self.body.symbols[usize::from(callee.0)] {
                    Symbol::Method { member, kind, .. } if *kind != InvokeKind::Static && member.name != b"<init>" => {
                        Some((format!("invoke \"{}\"", call(member)), *self.body.operands(arguments).first()?))
                    }
                    _ => None,
                };
            }
            _ => return None,
        };
        Some((action, Reg::Ref(operand)))
    }

    fn elements(&self, kind: Kind) -> &'static str {
        match kind {
            Kind::Int if self.method.class.is_dex() => "int/float",
            Kind::Long if self.method.class.is_dex() => "long/double",
            Kind::Boolean | Kind::Byte => "byte/boolean",
            Kind::Char => "char",
            Kind::Short => "short",
            Kind::Int => "int",
            Kind::Float => "float",
            Kind::Long => "long",
            Kind::Double => "double",
            Kind::Reference => "object",
        }
    }

    /// What has written `reg` on every path to the instruction at `index`.
    fn writer(&self, reg: Reg, index: Target) -> Option<Writer> {
        let (mut seen, mut work, mut found) = (vec![false; self.body.insns.len()], vec![index], None);
        while let Some(index) = work.pop() {
            if index == 0 && *found.get_or_insert(Writer::Caller) != Writer::Caller {
                return None;
            }
            if self
                .body
                .handlers
                .iter()
                .any(|handler| handler.target == index && handler.exception.map(Reg::Ref) == Some(reg))
            {
                return None;
            }
            for &earlier in &self.predecessors[index as usize] {
                if self.body.insns[earlier as usize].dst() == Some(reg) {
                    if *found.get_or_insert(Writer::Insn(earlier)) != Writer::Insn(earlier) {
                        return None;
                    }
                } else if !std::mem::replace(&mut seen[earlier as usize], true) {
                    work.push(earlier);
                }
            }
        }
        found
    }

    /// The source of what `reg` holds before the instruction at `index`.
    fn expression(&self, mut reg: Reg, mut index: Target, detail: u32) -> Option<Expression> {
        if detail == 0 {
            return None;
        }
        // Moves add nothing to the text.
        let insn = loop {
            self.steps_left.set(self.steps_left.get().checked_sub(1)?);
            let pc = self.body.pcs[index as usize];
            let variable = self.variables.iter().find(|variable| variable.reg == reg && variable.pcs.contains(&pc));
            let writer = self.writer(reg, index);
            // javac keeps the object of a `synchronized` in a variable that the source does not have.
            let is_locked_at_once = matches!(self.body.insns[index as usize], Insn::MonitorEnter { .. })
                && writer == index.checked_sub(1).map(Writer::Insn);
            let variable = if is_locked_at_once { None } else { variable };
            let parameter = match writer {
                Some(Writer::Caller) => self.body.parameters.iter().position(|&own| own == reg),
                _ => None,
            };
            let name = match (variable, parameter.map(|at| at + usize::from(self.method.is_static())), writer) {
                (Some(Variable { name: Some(name), .. }), ..) => text::display(name).into_owned(),
                (_, Some(0), _) => "this".into(),
                (_, Some(number), _) => format!("<parameter{number}>"),
                (Some(variable), ..) => format!("<local{}>", variable.slot),
                (None, None, Some(Writer::Insn(writer))) => {
                    index = writer;
                    reg = match self.body.insns[writer as usize] {
                        Insn::MoveRef { src, .. } => Reg::Ref(src),
                        Insn::Move { src, .. } => Reg::Prim(src),
                        insn => break insn,
                    };
                    continue;
                }
                _ => return None,
            };
            return Some(Expression::Value(name));
        };
        let inner = |reg, detail| {
            self.expression(reg, index, detail).map(|(Expression::Value(text) | Expression::Call(text))| text)
        };
        Some(Expression::Value(match insn {
            Insn::Null { .. } => "null".into(),
            Insn::Const { bits, .. } => (bits as i32).to_string(),
            Insn::GetStatic { field, .. } => {
                let member = self.member(field)?;
                format!("{}.{}", short(text::dotted(member.class)), text::display(member.name))
            }
            Insn::GetField { object, field, .. } => {
                let owner = inner(Reg::Ref(object), detail - 1).map(|owner| owner + ".").unwrap_or_default();
                owner + &text::display(self.member(field)?.name)
            }
            Insn::ArrayGet { array, index, .. } => {
                let array = inner(Reg::Ref(array), detail - 1).unwrap_or("<array>".into());
                let position = inner(Reg::Prim(index), detail).unwrap_or("...".into());
                format!("{array}[{position}]")
            }
            Insn::Invoke { callee, .. } => return Some(Expression::Call(call(self.member(callee)?))),
            _ => return None,
        }))
    }
}

/// As in `java.util.Map.get(Object)`.
fn call(member: &MemberRef) -> String {
    let parameters: Vec<String> = descriptor::parameters(member.descriptor).map(text::source_type).map(short).collect();
    format!("{}.{}({})", short(text::dotted(member.class)), text::display(member.name), parameters.join(", "))
}

fn short(class: String) -> String {
    match class.strip_prefix("java.lang.") {
        Some(simple) if matches!(simple.trim_end_matches("[]"), "Object" | "String") => simple.into(),
        _ => class,
    }
}
