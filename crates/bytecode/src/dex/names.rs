//! Turns DEX indices into the names and constants that both front ends share.

use grimsey_dex::{FieldIndex, MethodHandle, MethodIndex, ProtoIndex, TypeIndex, Value};

use super::DexClasses;
use super::signatures::Signature;
use crate::{Bootstrapped, Constant, HandleKind, HandleRef, MemberRef, Name, Result, descriptor};

impl<'a> DexClasses<'a> {
    /// The descriptor of a type that a field or a parameter can have.
    pub(super) fn value_type(&self, index: TypeIndex) -> Result<Name<'a>> {
        let text = self.dex.descriptor(index)?;
        match descriptor::split_type(text) {
            Some((_, [])) => Ok(text),
            _ => Err(self.malformed(format_args!("\"{}\" is not the type of a value", text.escape_ascii()))),
        }
    }

    /// The name of a class or an array class.
    pub(super) fn class_name(&self, index: TypeIndex) -> Result<Name<'a>> {
        match self.dex.descriptor(index)? {
            [b'L', name @ .., b';'] if !matches!(name, [] | [b'[', ..]) => Ok(name),
            array @ [b'[', ..] => Ok(array),
            other => Err(self.malformed(format_args!("\"{}\" is not a class", other.escape_ascii()))),
        }
    }

    pub(super) fn field_ref(&self, index: FieldIndex) -> Result<MemberRef<'a>> {
        let id = self.dex.field(index)?;
        let (name, descriptor) = (self.dex.string(id.name)?, self.dex.descriptor(id.field_type)?);
        Ok(MemberRef { class: self.class_name(id.class)?, name, descriptor })
    }

    pub(super) fn method_ref(&'a self, index: MethodIndex) -> Result<MemberRef<'a>> {
        let id = self.dex.method(index)?;
        let (name, descriptor) = (self.dex.string(id.name)?, self.signature(id.proto)?.descriptor());
        Ok(MemberRef { class: self.class_name(id.class)?, name, descriptor })
    }

    pub(super) fn class_constant(&self, index: TypeIndex) -> Result<Constant<'a>> {
        match *self.dex.descriptor(index)? {
            [letter] if b"ZBCSIJFDV".contains(&letter) => Ok(Constant::PrimitiveClass(letter)),
            _ => self.class_name(index).map(Constant::Class),
        }
    }

    pub(super) fn method_type(&'a self, index: ProtoIndex) -> Result<Constant<'a>> {
        Ok(Constant::MethodType(self.signature(index)?.descriptor()))
    }

    pub(super) fn handle(&'a self, index: u32) -> Result<HandleRef<'a>> {
        let (kind, member) = match self.dex.method_handle(index)? {
            MethodHandle::StaticPut(field) => (HandleKind::PutStatic, self.field_ref(field)),
            MethodHandle::StaticGet(field) => (HandleKind::GetStatic, self.field_ref(field)),
            MethodHandle::InstancePut(field) => (HandleKind::PutField, self.field_ref(field)),
            MethodHandle::InstanceGet(field) => (HandleKind::GetField, self.field_ref(field)),
            MethodHandle::InvokeStatic(method) => (HandleKind::InvokeStatic, self.method_ref(method)),
            MethodHandle::InvokeInstance(method) => (HandleKind::InvokeVirtual, self.method_ref(method)),
            MethodHandle::InvokeConstructor(method) => (HandleKind::NewInvokeSpecial, self.method_ref(method)),
            MethodHandle::InvokeDirect(method) => (HandleKind::InvokeSpecial, self.method_ref(method)),
            MethodHandle::InvokeInterface(method) => (HandleKind::InvokeInterface, self.method_ref(method)),
        };
        Ok(HandleRef { kind, member: member?, on_interface: None })
    }

    pub(super) fn call_site(&'a self, index: u32) -> Result<(Bootstrapped<'a>, &'a Signature)> {
        let site = self.dex.call_site(index)?;
        let signature = self.signature(site.proto)?;
        let site = Bootstrapped {
            index,
            bootstrap: self.handle(site.bootstrap)?,
            name: self.dex.string(site.name)?,
            descriptor: signature.descriptor(),
            arguments: site.arguments.iter().map(|value| self.constant(value)).collect::<Result<_>>()?,
        };
        Ok((site, signature))
    }

    pub(super) fn constant(&'a self, value: &Value) -> Result<Constant<'a>> {
        Ok(match *value {
            Value::Boolean(value) => Constant::Int(value.into()),
            Value::Byte(value) => Constant::Int(value.into()),
            Value::Short(value) => Constant::Int(value.into()),
            Value::Char(value) => Constant::Int(value.into()),
            Value::Int(value) => Constant::Int(value),
            Value::Long(value) => Constant::Long(value),
            Value::Float(value) => Constant::Float(value),
            Value::Double(value) => Constant::Double(value),
            Value::String(index) => Constant::String(self.dex.string(index)?),
            Value::Type(index) => self.class_constant(index)?,
            Value::MethodType(index) => self.method_type(index)?,
            Value::MethodHandle(index) => Constant::MethodHandle(self.handle(index)?),
            Value::Null => Constant::Null,
            Value::Field(_) | Value::Method(_) | Value::Enum(_) | Value::Array(_) | Value::Annotation(_) => {
                return Err(self.malformed("a value that only an annotation may hold is used as a constant"));
            }
        })
    }
}
