//! Emits the instructions that name a class, a member or a constant.

use std::borrow::Cow;

use grimsey_dex::{FieldIndex, Instruction, MethodIndex, Opcode, ProtoIndex, StringIndex, TypeIndex};

use super::emit::Emitter;
use super::graph::Step;
use super::refuse;
use super::shape::{Access, Category};
use super::symbols::Use;
use crate::descriptor::Kind;
use crate::dex::signatures::Signature;
use crate::{Constant, Insn, InvokeKind, MemberRef, Operands, Result, Symbol, SymbolId};

impl Emitter<'_, '_> {
    pub fn class(&mut self, index: u32) -> Result<SymbolId> {
        self.symbols.intern(Use::Class, index, || {
            let name = self.classes.class_name(TypeIndex(index)).map_err(|error| refuse(self.frame.pc, error))?;
            Ok(Symbol::Class(Cow::Borrowed(name)))
        })
    }

    /// An array class, and the kind of its elements.
    pub fn array_class(&mut self, index: u32) -> Result<(SymbolId, Kind)> {
        let descriptor = self.classes.value_type(TypeIndex(index)).map_err(|error| refuse(self.frame.pc, error))?;
        match descriptor.strip_prefix(b"[").and_then(Kind::of) {
            Some(kind) => Ok((self.class(index)?, kind)),
            None => Err(refuse(self.frame.pc, format_args!("{} is not an array class", descriptor.escape_ascii()))),
        }
    }

    pub fn instantiated(&mut self, index: u32) -> Result<SymbolId> {
        self.symbols.intern(Use::Instantiated, index, || match self.classes.class_name(TypeIndex(index)) {
            Ok([b'[', ..]) => Err(refuse(self.frame.pc, "new-instance names an array class")),
            Ok(name) => Ok(Symbol::Instantiated(name)),
            Err(error) => Err(refuse(self.frame.pc, error)),
        })
    }

    /// The constant that a `const-string`, `const-class` or `const-method-*` loads.
    pub fn object(&mut self, insn: &Instruction) -> Result<SymbolId> {
        let (classes, index) = (self.classes, insn.index);
        let usage = match insn.opcode {
            Opcode::ConstClass => Use::ClassConstant,
            Opcode::ConstMethodType => Use::MethodType,
            Opcode::ConstMethodHandle => Use::MethodHandle,
            _ => Use::String,
        };
        self.symbols.intern(usage, index, || {
            Ok(Symbol::Constant(match usage {
                Use::ClassConstant => classes.class_constant(TypeIndex(index))?,
                Use::MethodType => classes.method_type(ProtoIndex(index))?,
                Use::MethodHandle => Constant::MethodHandle(classes.handle(index)?),
                _ => Constant::String(classes.dex.string(StringIndex(index))?),
            }))
        })
    }

    pub fn field(&mut self, insn: &Instruction, is_static: bool, access: Access, expected: Kind) -> Result<Insn> {
        let is_write = access == Access::Put;
        let field = self.symbols.intern(Use::Field { is_static, is_write }, insn.index, || {
            Ok(Symbol::Field { member: self.classes.field_ref(FieldIndex(insn.index))?, is_static, is_write })
        })?;
        let declared = match &self.symbols.list[usize::from(field.0)] {
            Symbol::Field { member, .. } => Kind::of(member.descriptor),
            _ => None,
        };
        let kind = match (declared, expected) {
            (Some(kind @ Kind::Float), Kind::Int) | (Some(kind @ Kind::Double), Kind::Long) => kind,
            (Some(kind), _) if kind == expected => kind,
            _ => return Err(refuse(insn.pc, format_args!("{} does not fit the field's type", insn.opcode.mnemonic()))),
        };
        let (frame, category) = (&mut self.frame, Category::of(kind));
        let value = if is_write { frame.read(insn.a.into(), category)? } else { frame.place(insn.a, category) };
        Ok(match (is_static, access) {
            (true, Access::Get) => Insn::GetStatic { kind, dst: value, field },
            (true, Access::Put) => Insn::PutStatic { kind, src: value, field },
            (false, Access::Get) => Insn::GetField { kind, dst: value, object: frame.read_reference(insn.b)?, field },
            (false, Access::Put) => Insn::PutField { kind, src: value, object: frame.read_reference(insn.b)?, field },
        })
    }

    pub fn invoke(&mut self, step: &Step, kind: InvokeKind) -> Result<Insn> {
        let (classes, method) = (self.classes, MethodIndex(step.insn.index));
        let callee = self.symbols.intern(Use::Method(kind), method.0, || {
            let member = classes.method_ref(method)?;
            if member.name.starts_with(b"<") && (member.name != b"<init>" || kind != InvokeKind::Direct) {
                let (mnemonic, name) = (step.insn.opcode.mnemonic(), member.name.escape_ascii());
                return Err(refuse(step.insn.pc, format_args!("{mnemonic} cannot call {name}")));
            }
            Ok(Symbol::Method { member, kind, on_interface: None })
        })?;
        self.call(step, callee, kind != InvokeKind::Static, classes.signature(classes.dex.method(method)?.proto)?)
    }

    pub fn invoke_polymorphic(&mut self, step: &Step) -> Result<Insn> {
        let (classes, method, proto) = (self.classes, step.insn.index, step.insn.literal as u32);
        let signature = classes.signature(ProtoIndex(proto))?;
        let callee = self.symbols.intern(Use::Polymorphic, method << 16 | proto, || {
            let declared = classes.method_ref(MethodIndex(method))?;
            if !matches!(declared.class, b"java/lang/invoke/MethodHandle" | b"java/lang/invoke/VarHandle")
                || !declared.descriptor.starts_with(b"([Ljava/lang/Object;)")
            {
                return Err(refuse(step.insn.pc, format_args!("{declared} is not signature polymorphic")));
            }
            let member = MemberRef { descriptor: signature.descriptor(), ..declared };
            Ok(Symbol::Method { member, kind: InvokeKind::Virtual, on_interface: None })
        })?;
        self.call(step, callee, true, signature)
    }

    pub fn invoke_custom(&mut self, step: &Step) -> Result<Insn> {
        let (site, signature) = self.classes.call_site(step.insn.index)?;
        let callee = self.symbols.add_unshared(Symbol::CallSite(Box::new(site)))?;
        self.call(step, callee, false, signature)
    }

    fn call(&mut self, step: &Step, callee: SymbolId, has_receiver: bool, signature: &Signature) -> Result<Insn> {
        let misfit = || refuse(step.insn.pc, "the arguments do not fit the descriptor");
        let start = self.body.operands.len();
        let mut registers = step.insn.arguments.iter();
        for category in Category::of_arguments(has_receiver, signature) {
            let register = registers.next().ok_or_else(misfit)?;
            if category == Category::Wide && registers.next() != Some(register + 1) {
                return Err(misfit());
            }
            self.body.operands.push(self.frame.read(register, category)?);
        }
        if registers.next().is_some() {
            return Err(misfit());
        }
        let arguments = Operands { start: start as u32, len: (self.body.operands.len() - start) as u16 };
        check_result(step, Category::of_letter(signature.result))?;
        Ok(Insn::Invoke { dst: step.writes.map(|category| self.frame.place(step.insn.a, category)), callee, arguments })
    }

    /// Emits an allocation and a store for each element.
    pub fn filled_array(&mut self, step: &Step) -> Result<()> {
        let insn = &step.insn;
        let (class, kind) = self.array_class(insn.index)?;
        if Category::of(kind) == Category::Wide {
            return Err(refuse(insn.pc, "filled-new-array cannot make an array of long or double"));
        }
        check_result(step, Some(Category::Reference))?;
        // The result's register must keep its old value for as long as a store or a handler may read it.
        let is_read = !self.catches.is_empty() || insn.arguments.iter().any(|register| register == insn.a.into());
        let temporary = self.frame.temporary();
        let array = self.frame.reference(if step.writes.is_some() && !is_read { insn.a } else { temporary });
        let index = self.frame.prim(temporary);
        self.number(temporary, insn.arguments.iter().len() as i64);
        self.push(Insn::NewArray { dst: array, length: index, class });
        for (at, register) in (0..).zip(insn.arguments.iter()) {
            let src = self.frame.read(register, Category::of(kind))?;
            self.number(temporary, at);
            self.push(Insn::ArrayPut { kind, src, array, index });
        }
        if step.writes.is_some() && is_read {
            let dst = self.frame.reference(insn.a);
            self.push(Insn::MoveRef { dst, src: array });
        }
        Ok(())
    }
}

fn check_result(step: &Step, result: Option<Category>) -> Result<()> {
    if step.writes.is_some() && step.writes != result {
        return Err(refuse(step.insn.pc, "the move-result that follows does not fit the result"));
    }
    Ok(())
}
