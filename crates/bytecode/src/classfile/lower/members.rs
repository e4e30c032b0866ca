//! The instructions that name an entry of the constant pool.

use std::borrow::Cow;

use super::Lowering;
use super::stack::Type;
use crate::classfile::opcode::*;
use crate::classfile::{Checked, Fault, Trust, require, since, syntax};
use crate::descriptor::{self, Kind};
use crate::{Constant, Insn, InvokeKind, Name, Operands, PrimReg, RefReg, Symbol, SymbolId};

const BUCKETS: usize = 64;
const BAD_DESCRIPTOR: Fault = Fault::Other("Illegal descriptor");

/// Finds the symbol that a pool index already has for a use, and what was learnt of its descriptor.
#[derive(Default)]
pub(super) struct SymbolTable {
    /// For the low bits of an index, the latest entry.
    heads: Vec<Option<u16>>,
    entries: Vec<Entry>,
    /// The argument types of all calls, end to end.
    arguments: Vec<Type>,
}

#[derive(Clone, Copy)]
struct Entry {
    /// The pool index, and an opcode that stands for the use.
    key: (u16, u8),
    earlier: Option<u16>,
    symbol: SymbolId,
    signature: Signature,
}

/// What an instruction takes from the stack and puts there. A field or a constant has only a result.
#[derive(Clone, Copy, Default)]
struct Signature {
    first_argument: u32,
    argument_count: u16,
    result: Option<Kind>,
}

impl Signature {
    fn of_value(result: Option<Kind>) -> Signature {
        Signature { result, ..Signature::default() }
    }
}

impl SymbolTable {
    pub fn reset(&mut self) {
        self.heads.clear();
        self.heads.resize(BUCKETS, None);
        self.entries.clear();
        self.arguments.clear();
    }

    fn signature(&mut self, has_receiver: bool, text: Name) -> Checked<Signature> {
        let first = self.arguments.len();
        if has_receiver {
            self.arguments.push(Type::Reference);
        }
        let mut rest = text.get(1..).ok_or(BAD_DESCRIPTOR)?;
        while let Some((parameter, after)) = descriptor::split_type(rest) {
            self.arguments.extend(Kind::of(parameter).map(Type::of));
            rest = after;
        }
        // With more than 255, the call fails when it is linked.
        let argument_count = u16::try_from(self.arguments.len() - first).or(Err(Fault::Other("Too many arguments")))?;
        Ok(Signature { first_argument: first as u32, argument_count, result: rest.get(1..).and_then(Kind::of) })
    }
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn add_symbol(&mut self, symbol: Symbol<'a>) -> Checked<SymbolId> {
        let id = u16::try_from(self.body.symbols.len()).or(Err(Fault::Other("More than 65536 symbols")))?;
        self.body.symbols.push(symbol);
        Ok(SymbolId(id))
    }

    #[inline]
    fn intern(
        &mut self,
        key: (u16, u8),
        make: impl FnOnce(&mut Self) -> Checked<(Symbol<'a>, Signature)>,
    ) -> Checked<(SymbolId, Signature)> {
        let bucket = usize::from(key.0) % BUCKETS;
        let earlier = self.symbols.heads[bucket];
        let mut link = earlier;
        while let Some(entry) = link.map(|position| &self.symbols.entries[usize::from(position)]) {
            if entry.key == key {
                return Ok((entry.symbol, entry.signature));
            }
            link = entry.earlier;
        }
        let (symbol, signature) = make(self)?;
        let symbol = self.add_symbol(symbol)?;
        self.symbols.heads[bucket] = Some(self.symbols.entries.len() as u16);
        self.symbols.entries.push(Entry { key, earlier, symbol, signature });
        Ok((symbol, signature))
    }

    /// Interns a symbol that has no descriptor.
    fn intern_class(&mut self, key: (u16, u8), make: impl FnOnce(&Self) -> Checked<Symbol<'a>>) -> Checked<SymbolId> {
        Ok(self.intern(key, |this| Ok((make(this)?, Signature::default())))?.0)
    }

    pub(super) fn class_symbol(&mut self, index: u16) -> Checked<SymbolId> {
        self.intern_class((index, CHECKCAST), |this| Ok(Symbol::Class(this.file.pool.class(index)?.into())))
    }

    pub(super) fn load_constant(&mut self, index: u16, slots: u16) -> Checked {
        const WRONG_SIZE: &str = "Invalid type in ldc";
        let (tag, mut entry) = self.file.pool.entry(index)?;
        let number = match tag {
            tag::INTEGER => Some((Type::Int, entry.i32()?.into())),
            tag::FLOAT => Some((Type::Float, entry.u32()?.into())),
            tag::LONG => Some((Type::Long, i64::from_be_bytes(entry.array()?))),
            tag::DOUBLE => Some((Type::Double, i64::from_be_bytes(entry.array()?))),
            _ => None,
        };
        if let Some((ty, bits)) = number {
            require(ty.slots() == slots, WRONG_SIZE)?;
            return self.frame.push_constant(ty, bits);
        }
        let (constant, signature) = self.intern((index, LDC), |this| {
            let constant = this.file.pool.constant(index, &mut this.budget)?;
            let kind = match &constant {
                Constant::Dynamic(dynamic) => Kind::of(dynamic.descriptor),
                _ => Some(Kind::Reference),
            };
            Ok((Symbol::Constant(constant), Signature::of_value(kind)))
        })?;
        let ty = Type::of(signature.result.ok_or(BAD_DESCRIPTOR)?);
        require(ty.slots() == slots, WRONG_SIZE)?;
        let dst = ty.register(self.result(ty)?);
        self.emit(Insn::LoadConstant { dst, constant });
        Ok(())
    }

    pub(super) fn access_field(&mut self, opcode: u8) -> Checked {
        let (index, is_static, is_write) = (self.short(1), opcode <= PUTSTATIC, matches!(opcode, PUTSTATIC | PUTFIELD));
        let (field, signature) = self.intern((index, opcode), |this| {
            let member = this.file.pool.field(index)?;
            Ok((Symbol::Field { member, is_static, is_write }, Signature::of_value(Kind::of(member.descriptor))))
        })?;
        let kind = signature.result.ok_or(BAD_DESCRIPTOR)?;
        let ty = Type::of(kind);
        // The store itself narrows the other small types.
        if is_write && kind == Kind::Boolean {
            self.narrow(kind)?;
        }
        let insn = match opcode {
            GETSTATIC => Insn::GetStatic { kind, dst: ty.register(self.result(ty)?), field },
            PUTSTATIC => Insn::PutStatic { kind, src: ty.register(self.pop([ty])?[0]), field },
            GETFIELD => {
                let [object] = self.pop([Type::Reference])?.map(RefReg);
                Insn::GetField { kind, dst: ty.register(self.result(ty)?), object, field }
            }
            _ => {
                let [object, src] = self.pop([Type::Reference, ty])?;
                Insn::PutField { kind, src: ty.register(src), object: RefReg(object), field }
            }
        };
        self.emit(insn);
        Ok(())
    }

    pub(super) fn invoke_method(&mut self, opcode: u8) -> Checked {
        let index = self.short(1);
        let (callee, signature) = self.intern((index, opcode), |this| {
            let (member, on_interface) = this.file.pool.method(index)?;
            // Reflection's accessors have an older version, whatever they call.
            let either = !on_interface || this.file.major >= since::JAVA_8 || this.file.trust == Trust::Full;
            let (kind, fits) = match opcode {
                INVOKEVIRTUAL => (InvokeKind::Virtual, !on_interface),
                INVOKESPECIAL => (InvokeKind::Special, either),
                INVOKESTATIC => (InvokeKind::Static, either),
                _ => (InvokeKind::Interface, on_interface),
            };
            require(fits, "Illegal type at constant pool entry")?;
            let is_callable = !member.name.starts_with(b"<") || (opcode == INVOKESPECIAL && member.name == b"<init>");
            require(is_callable, "Illegal call to internal method")?;
            let signature = this.symbols.signature(opcode != INVOKESTATIC, member.descriptor)?;
            Ok((Symbol::Method { member, kind, on_interface: Some(on_interface) }, signature))
        })?;
        self.invoke(callee, signature)
    }

    pub(super) fn invoke_dynamic(&mut self) -> Checked {
        require(self.short(3) == 0, "Third and fourth operand bytes of invokedynamic must be zero")?;
        let site = self.file.pool.call_site(self.short(1), &mut self.budget)?;
        require(!site.name.starts_with(b"<"), "Illegal call to internal method")?;
        let signature = self.symbols.signature(false, site.descriptor)?;
        let callee = self.add_symbol(Symbol::CallSite(site))?;
        self.invoke(callee, signature)
    }

    fn invoke(&mut self, callee: SymbolId, signature: Signature) -> Checked {
        let first = signature.first_argument as usize;
        let arguments =
            self.pop_run(signature.argument_count, |this, offset| this.symbols.arguments[first + offset])?;
        let dst = match signature.result.map(Type::of) {
            Some(ty) if self.following(self.next) == Some(if ty.slots() == 1 { POP } else { POP2 }) => {
                self.next += 1;
                None
            }
            Some(ty) => Some(ty.register(self.result(ty)?)),
            None => None,
        };
        self.emit(Insn::Invoke { dst, callee, arguments });
        Ok(())
    }

    fn pop_run(&mut self, len: u16, type_of: impl Fn(&Self, usize) -> Type) -> Checked<Operands> {
        let (position, start) = (self.top(len.into())?, self.body.operands.len() as u32);
        for offset in 0..usize::from(len) {
            let ty = type_of(self, offset);
            let register = self.register_at(position + offset, ty)?;
            self.body.operands.push(ty.register(register));
        }
        self.drop_from(position);
        Ok(Operands { start, len })
    }

    pub(super) fn new_instance(&mut self) -> Checked {
        let index = self.short(1);
        let class = self.intern_class((index, NEW), |this| {
            let name = this.file.pool.class(index)?;
            require(!name.starts_with(b"["), "Illegal use of new for an array").map(|()| Symbol::Instantiated(name))
        })?;
        self.allocate(|dst| Insn::New { dst, class })
    }

    pub(super) fn new_array(&mut self, opcode: u8) -> Checked {
        let operand = if opcode == NEWARRAY { self.byte(1).into() } else { self.short(1) };
        let class = self.intern_class((operand, opcode), |this| {
            let name =
                if opcode == NEWARRAY { primitive_array(operand) } else { array_of(this.file.pool.class(operand)?) };
            name.map(Symbol::Class)
        })?;
        let [length] = self.pop([Type::Int])?.map(PrimReg);
        self.allocate(|dst| Insn::NewArray { dst, length, class })
    }

    pub(super) fn new_multi_array(&mut self) -> Checked {
        let (index, count) = (self.short(1), self.byte(3));
        let dimensions = syntax::dimensions(self.file.pool.class(index)?);
        require((1..=dimensions).contains(&count.into()), "Illegal dimension in multianewarray instruction")?;
        let class = self.class_symbol(index)?;
        let lengths = self.pop_run(count.into(), |_, _| Type::Int)?;
        self.allocate(|dst| Insn::NewMultiArray { dst, lengths, class })
    }

    fn allocate(&mut self, insn: impl FnOnce(RefReg) -> Insn) -> Checked {
        let dst = RefReg(self.result(Type::Reference)?);
        self.emit(insn(dst));
        Ok(())
    }

    pub(super) fn check_cast(&mut self) -> Checked {
        let class = self.class_symbol(self.short(1))?;
        let position = self.top(1)?;
        self.register_at(position, Type::Reference)?;
        // The verifier gives the register the new type, which a local or another value on the stack must not take.
        if self.file.trust == Trust::None {
            self.unshare(position);
        }
        let object = RefReg(self.register_at(position, Type::Reference)?);
        self.emit(Insn::CheckCast { object, class });
        Ok(())
    }

    pub(super) fn instance_of(&mut self) -> Checked {
        let class = self.class_symbol(self.short(1))?;
        let [object] = self.pop([Type::Reference])?.map(RefReg);
        self.compute(Type::Int, |dst| Insn::InstanceOf { dst, object, class })
    }
}

fn primitive_array(code: u16) -> Checked<Cow<'static, [u8]>> {
    const NAMES: [Name; 8] = [b"[Z", b"[C", b"[F", b"[D", b"[B", b"[S", b"[I", b"[J"];
    let name = NAMES.get(usize::from(code).wrapping_sub(4)).ok_or(Fault::Other("Illegal primitive array type"))?;
    Ok(Cow::Borrowed(name))
}

fn array_of(element: Name) -> Checked<Cow<'static, [u8]>> {
    match syntax::dimensions(element) {
        0 => Ok([b"[L", element, b";"].concat().into()),
        1..255 => Ok([b"[", element].concat().into()),
        _ => Err(Fault::Other("Array with too many dimensions")),
    }
}
