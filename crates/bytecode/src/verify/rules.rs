//! What each instruction demands of the references that it reads, and what it leaves in their registers.

use super::demands::{Demand, element};
use super::values::{Derivation, THROWABLE, Value};
use super::{Subject, Verifier};
use crate::descriptor::{self, Kind};
use crate::{Insn, InvokeKind, MemberRef, Name, RefReg, Reg, Result, Symbol, SymbolId, access};

impl Subject<'_> {
    pub(super) fn is_constructor(&self) -> bool {
        self.method.name == b"<init>" && self.method.flags & access::STATIC == 0
    }
}

impl<'v> Verifier<'v, '_> {
    pub(super) fn check_handlers(&mut self) -> Result<()> {
        for (number, handler) in (0..).zip(&self.body.handlers) {
            self.index = handler.target;
            self.demand(Value::Caught(number), Demand::Class(THROWABLE))?;
        }
        self.index = 0;
        Ok(())
    }

    #[inline]
    pub(super) fn apply_rules(&mut self, insn: &Insn) -> Result<()> {
        let mut result = Value::Result(self.index);
        match *insn {
            Insn::Null { .. } => result = Value::Null,
            Insn::MoveRef { src, .. } => result = self.get(src),
            Insn::LoadConstant { .. } | Insn::GetStatic { .. } | Insn::NewArray { .. } | Insn::NewMultiArray { .. } => {
            }
            Insn::New { .. } => {
                result = Value::Blank(self.index);
                self.replace(result, Value::Unusable)?;
            }
            Insn::Return { value } => {
                if self.subject.is_constructor() && self.registers.last() != Some(&Value::Parameter(0)) {
                    return Err(self.refuse("the constructor may return without calling super() or this()"));
                }
                if let Some(value) = value {
                    self.store(value, descriptor::result(self.subject.method.descriptor))?;
                }
            }
            Insn::Throw { exception } => self.read(exception, Demand::Class(THROWABLE))?,
            Insn::GetField { object, field, .. } => self.access_field(Some(object), field, None)?,
            Insn::PutField { src, object, field, .. } => self.access_field(Some(object), field, Some(src))?,
            Insn::PutStatic { src, field, .. } => self.access_field(None, field, Some(src))?,
            Insn::ArrayGet { kind, array, .. } => {
                self.read(array, Demand::Elements(kind))?;
                if kind == Kind::Reference {
                    result = self.graph.derive(self.index, Derivation::Element, self.get(array));
                }
            }
            Insn::ArrayPut { kind: Kind::Byte, array, .. } if !self.is_dex() => {
                self.read(array, Demand::ByteStore(self.index))?
            }
            Insn::ArrayPut { kind, src, array, .. } => {
                self.read(array, Demand::Elements(kind))?;
                if let Reg::Ref(src) = src {
                    self.read(src, self.element_demand(self.get(array)))?;
                }
            }
            Insn::ArrayLength { array, .. } => self.read(array, Demand::Array)?,
            Insn::FillArray { array, data } => {
                self.read(array, Demand::Primitives(self.body.array_data[data as usize].element_size))?
            }
            Insn::CheckCast { object, .. } => {
                self.read(object, Demand::Object)?;
                self.set(object, result);
            }
            Insn::InstanceOf { object, .. } => self.read(object, Demand::Object)?,
            Insn::Invoke { callee, arguments, .. } => self.call(callee, self.body.operands(arguments))?,
            _ => return Ok(()),
        }
        if let Some(Reg::Ref(dst)) = insn.dst() {
            self.set(dst, result);
        }
        Ok(())
    }

    #[inline]
    fn read(&mut self, reg: RefReg, demand: Demand<'v>) -> Result<()> {
        self.demand(self.get(reg), demand)
    }

    /// Checks a value that goes where a field descriptor says what it is.
    #[inline]
    fn store(&mut self, value: Reg, descriptor: Name<'v>) -> Result<()> {
        match value {
            Reg::Ref(reg) => self.read(reg, Demand::Class(descriptor::class_name(descriptor))),
            Reg::Prim(_) => Ok(()),
        }
    }

    fn replace(&mut self, old: Value, new: Value) -> Result<()> {
        for value in self.registers.iter_mut().filter(|value| **value == old) {
            *value = new;
        }
        self.version += 1;
        self.spend(self.registers.len() / 4)
    }

    fn access_field(&mut self, object: Option<RefReg>, field: SymbolId, stored: Option<Reg>) -> Result<()> {
        let Symbol::Field { member, .. } = self.symbol(field) else { return Ok(()) };
        if let Some(object) = object {
            // Before `super()`, a constructor may set its class's own fields. In DEX it may read them too.
            let is_early = self.get(object) == Value::BlankThis && (stored.is_some() || self.is_dex());
            if !(is_early && member.class == self.subject.class) {
                self.receive(object, field, member)?;
            }
        }
        if let Some(value) = stored {
            self.store(value, member.descriptor)?;
        }
        Ok(())
    }

    fn call(&mut self, callee: SymbolId, arguments: &[Reg]) -> Result<()> {
        let (signature, receiver, arguments) = match (self.symbol(callee), arguments) {
            (Symbol::Method { member, kind: InvokeKind::Static, .. }, _) => (member.descriptor, None, arguments),
            (Symbol::Method { member, kind, .. }, [Reg::Ref(receiver), rest @ ..]) => {
                (member.descriptor, Some((*receiver, member, *kind)), rest)
            }
            (Symbol::CallSite(site), _) => (site.descriptor, None, arguments),
            _ => return Ok(()),
        };
        for (&argument, parameter) in arguments.iter().zip(descriptor::parameters(signature)) {
            self.store(argument, parameter)?;
        }
        let Some((receiver, member, kind)) = receiver else { return Ok(()) };
        match kind {
            _ if member.name == b"<init>" => self.construct(self.get(receiver), member),
            InvokeKind::Interface => self.read(receiver, Demand::Object),
            InvokeKind::Special => {
                // Linking takes the target from this class's superclass, or else from the class that is named.
                self.read(receiver, Demand::Class(self.subject.class))?;
                self.require_subclass(self.subject.class, None, member.class, Some(callee), None)
            }
            _ => self.receive(receiver, callee, member),
        }
    }

    fn receive(&mut self, receiver: RefReg, id: SymbolId, member: &MemberRef<'v>) -> Result<()> {
        self.read(receiver, if self.is_dex() { Demand::Receiver(id) } else { Demand::Class(member.class) })
    }

    /// What a store demands of a reference. Only `filled-new-array` is held to the array's type before it runs.
    fn element_demand(&self, array: Value) -> Demand<'v> {
        let is_being_filled =
            matches!(array, Value::Result(at) if self.body.pcs[at as usize] == self.body.pcs[self.index as usize]);
        let class = is_being_filled.then(|| element(self.class_of(array)?.0, 1)).flatten();
        class.map_or(Demand::Object, Demand::Class)
    }

    /// A class file must call a constructor of the very class. DEX may skip to that of any superclass.
    fn construct(&mut self, blank: Value, constructor: &MemberRef<'v>) -> Result<()> {
        let (whole, parent) = match blank {
            Value::BlankThis => (Value::Parameter(0), self.subject.superclass),
            Value::Blank(index) => (Value::Result(index), None),
            _ => return Err(self.refuse("a constructor is called on what is not a new object on every path")),
        };
        if self.is_dex() {
            self.demand(whole, Demand::Class(constructor.class))?;
        } else if ![self.class_of(whole).map(|class| class.0), parent].contains(&Some(constructor.class)) {
            return Err(self.refuse(format_args!("{constructor} is a constructor of the wrong class")));
        }
        self.replace(blank, whole)
    }
}
