//! The attributes that are read on demand.

use super::annotations::annotation;
use std::borrow::Cow;
use std::collections::HashMap;

use super::lower::Purpose;
use super::opcode::tag;
use super::parse::implied_flags;
use super::pool::{Pool, optional};
use super::reader::Reader;
use super::{Checked, Fault, Trust, lower, require, since};
use crate::{
    Body, ClassDetails, ClassSource, Enclosing, LocalVariable, Markers, MemberDetails, MethodCode, MethodDef, Name,
    Nested, PoolEntry, RecordComponent, Result, Variable,
};

const NESTED_CLASS_FLAGS: u16 = 0x763f;
const NO_SUCH_MEMBER: Fault = Fault::Other("No such member");

pub(super) struct ClassFile<'a> {
    pub pool: Pool<'a>,
    pub name: Name<'a>,
    pub major: u16,
    pub trust: Trust,
    pub field_attributes: Vec<Reader<'a>>,
    pub methods: Vec<Method<'a>>,
    pub attributes: Reader<'a>,
}

pub(super) struct Method<'a> {
    pub def: MethodDef<'a>,
    pub attributes: Reader<'a>,
    /// The body of the `Code` attribute, or nothing.
    pub code: Reader<'a>,
}

pub(super) struct Code<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytes: &'a [u8],
    /// The exception table, and then the attributes.
    pub tail: Reader<'a>,
}

impl<'a> Code<'a> {
    pub fn read(mut body: Reader<'a>) -> Checked<Code<'a>> {
        let (max_stack, max_locals, length) = (body.u16()?, body.u16()?, body.u32()?);
        require((1..=0xffff).contains(&length), "Invalid method Code length")?;
        Ok(Code { max_stack, max_locals, bytes: body.take(length as usize)?, tail: body })
    }
}

impl<'a> ClassSource<'a> for ClassFile<'a> {
    fn lower(&self, method: usize) -> Result<Body<'a>> {
        let method = self.methods.get(method).ok_or(NO_SUCH_MEMBER)?;
        lower::method(self, method.def, Code::read(method.code)?, Purpose::Running)
    }

    fn lower_stepwise(&self, method: usize) -> Result<Body<'a>> {
        let method = self.methods.get(method).ok_or(NO_SUCH_MEMBER)?;
        lower::method(self, method.def, Code::read(method.code)?, Purpose::Stepping)
    }

    fn code(&self, method: usize) -> Option<MethodCode<'a>> {
        let code = Code::read(self.methods.get(method)?.code).ok()?;
        Some(MethodCode { bytes: code.bytes, slots: code.max_locals, variables: self.local_variables(code.tail).ok()? })
    }

    fn debug_extension(&self) -> Option<&'a [u8]> {
        let mut found = None;
        let visit = |attribute: Name, body: Reader<'a>| {
            if attribute == b"SourceDebugExtension" {
                found = Some(body.0);
            }
            Ok(())
        };
        self.pool.attributes(&mut { self.attributes }, visit).ok().and(found)
    }

    fn file(&self) -> &'a [u8] {
        self.pool.bytes
    }

    fn is_trusted(&self) -> bool {
        self.trust == Trust::Full
    }

    fn line(&self, method: usize, pc: u32) -> Option<u32> {
        // As in HotSpot: the first entry at `pc` itself, or else the last of the nearest before it.
        let lines = self.lines(method)?;
        let nearest = || lines.iter().filter(|entry| entry.0 < pc).max_by_key(|entry| entry.0);
        lines.iter().find(|entry| entry.0 == pc).or_else(nearest).map(|entry| entry.1)
    }

    fn lines(&self, method: usize) -> Option<Vec<(u32, u32)>> {
        let (mut tail, mut lines) = (Code::read(self.methods.get(method)?.code).ok()?.tail, Vec::new());
        drop(tail.table::<4>().ok()?);
        let visit = |attribute: Name, mut body: Reader| {
            if attribute == b"LineNumberTable" {
                lines.extend(body.table()?.map(|[start, line]| (start.into(), line.into())));
            }
            Ok(())
        };
        self.pool.attributes(&mut tail, visit).ok().map(|()| lines)
    }

    fn code_length(&self, method: usize) -> Option<u32> {
        Some(Code::read(self.methods.get(method)?.code).ok()?.bytes.len() as u32)
    }

    fn variables(&self, method: usize) -> Vec<Variable<'a>> {
        self.read_variables(method).unwrap_or_default()
    }

    fn markers(&self, method: usize) -> Markers {
        // A damaged annotation is an error only for the reflection that asks for it.
        self.read_markers(method).unwrap_or_default()
    }

    fn is_stable(&self, field: usize) -> bool {
        let annotations = self.field_attributes.get(field).and_then(|&it| self.annotation_types(it).ok());
        annotations.is_some_and(|types| types.contains(&&b"Ljdk/internal/vm/annotation/Stable;"[..]))
    }

    fn details(&self) -> Result<ClassDetails<'a>> {
        let MemberDetails { signature, annotations, type_annotations, .. } =
            self.member_details(&mut { self.attributes }, false)?;
        let mut details = ClassDetails { signature, annotations, type_annotations, ..ClassDetails::default() };
        let pool = &self.pool;
        pool.attributes(&mut { self.attributes }, |attribute, mut body| {
            match attribute {
                b"SourceFile" => details.source_file = Some(pool.utf8(body.u16()?)?),
                b"InnerClasses" => self.read_inner_classes(body, &mut details)?,
                b"EnclosingMethod" if self.major >= since::JAVA_5 => {
                    let class = pool.class(body.u16()?)?;
                    let method = optional(body.u16()?, |index| pool.name_and_type(index))?;
                    details.enclosing = Some(Enclosing { class, method });
                }
                b"NestHost" if self.major >= since::JAVA_11 => details.nest_host = Some(pool.class(body.u16()?)?),
                b"NestMembers" if self.major >= since::JAVA_11 => details.nest_members = pool.classes(&mut body)?,
                b"Record" if self.major >= since::JAVA_16 => {
                    details.record_components = Some(body.list(|body| self.read_component(body))?);
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(details)
    }

    fn field_details(&self, field: usize) -> Result<MemberDetails<'a>> {
        let mut attributes = *self.field_attributes.get(field).ok_or(NO_SUCH_MEMBER)?;
        Ok(self.member_details(&mut attributes, false)?)
    }

    fn method_details(&self, method: usize) -> Result<MemberDetails<'a>> {
        let mut attributes = self.methods.get(method).ok_or(NO_SUCH_MEMBER)?.attributes;
        Ok(self.member_details(&mut attributes, true)?)
    }

    fn pool_entry(&self, index: u16) -> Option<PoolEntry<'a>> {
        let (tag, mut entry) = self.pool.entry(index).ok()?;
        match tag {
            tag::UTF8 => self.pool.utf8(index).map(Cow::Borrowed).map(PoolEntry::Utf8).ok(),
            tag::INTEGER => entry.i32().map(PoolEntry::Int).ok(),
            tag::LONG => entry.array().map(i64::from_be_bytes).map(PoolEntry::Long).ok(),
            tag::FLOAT => entry.array().map(f32::from_be_bytes).map(PoolEntry::Float).ok(),
            tag::DOUBLE => entry.array().map(f64::from_be_bytes).map(PoolEntry::Double).ok(),
            tag::CLASS => self.pool.class(index).map(PoolEntry::Class).ok(),
            tag::STRING => entry.u16().and_then(|text| self.pool.utf8(text)).map(PoolEntry::String).ok(),
            tag::NAME_AND_TYPE => {
                self.pool.name_and_type(index).map(|(name, descriptor)| PoolEntry::NameAndType(name, descriptor)).ok()
            }
            tag::FIELD..=tag::INTERFACE_METHOD | tag::DYNAMIC | tag::INVOKE_DYNAMIC => {
                Some(PoolEntry::Reference { tag, owner: entry.u16().ok()?, name_and_type: entry.u16().ok()? })
            }
            tag::METHOD_HANDLE | tag::METHOD_TYPE => Some(PoolEntry::Other { tag }),
            _ => None,
        }
    }

    fn pool_size(&self) -> u16 {
        self.pool.count()
    }

    fn pool_bytes(&self) -> &'a [u8] {
        self.pool.entries
    }
}

impl<'a> ClassFile<'a> {
    fn member_details(&self, attributes: &mut Reader<'a>, is_method: bool) -> Checked<MemberDetails<'a>> {
        let (pool, mut details) = (&self.pool, MemberDetails::default());
        pool.attributes(attributes, |attribute, mut body| {
            let whole = Some(Cow::Borrowed(body.0));
            match attribute {
                b"Exceptions" if is_method => details.exceptions = pool.classes(&mut body)?,
                b"MethodParameters" if is_method => {
                    let count = body.u8()?;
                    // No parameter has the empty name, so the JDK complains of a bad index, and only when it is asked.
                    let name = |index| (index != 0).then(|| pool.utf8(index).unwrap_or_default());
                    let parameter = |_| Ok((name(body.u16()?), body.u16()?));
                    details.parameters = Some((0..count).map(parameter).collect::<Checked<_>>()?);
                }
                _ if self.major < since::JAVA_5 => {}
                b"Signature" => details.signature = Some(pool.utf8(body.u16()?)?.into()),
                b"RuntimeVisibleAnnotations" => details.annotations = whole,
                b"RuntimeVisibleTypeAnnotations" => details.type_annotations = whole,
                b"RuntimeVisibleParameterAnnotations" if is_method => details.parameter_annotations = whole,
                b"AnnotationDefault" if is_method => details.annotation_default = whole,
                _ => {}
            }
            Ok(())
        })?;
        Ok(details)
    }

    fn read_component(&self, body: &mut Reader<'a>) -> Checked<RecordComponent<'a>> {
        let (name, descriptor) = (self.pool.utf8(body.u16()?)?, self.pool.utf8(body.u16()?)?);
        Ok(RecordComponent { name, descriptor, details: self.member_details(body, false)? })
    }

    fn read_inner_classes(&self, mut body: Reader<'a>, details: &mut ClassDetails<'a>) -> Checked {
        for [inner, outer, simple_name, flags] in body.table()? {
            let inner = self.pool.class(inner)?;
            let outer = optional(outer, |index| self.pool.class(index))?;
            let simple_name = optional(simple_name, |index| self.pool.utf8(index))?;
            if inner == self.name {
                let flags = implied_flags(flags & NESTED_CLASS_FLAGS, self.major);
                details.nested.get_or_insert(Nested { outer, simple_name, flags });
            } else if outer == Some(self.name) {
                details.member_classes.push(inner);
            }
        }
        Ok(())
    }

    fn read_variables(&self, method: usize) -> Result<Vec<Variable<'a>>> {
        let method = self.methods.get(method).ok_or(NO_SUCH_MEMBER)?;
        let (mut unnamed, mut named) = (Vec::new(), Vec::new());
        lower::method(self, method.def, Code::read(method.code)?, Purpose::Listing(&mut unnamed))?;
        for LocalVariable { name, slot, pcs, .. } in
            self.local_variables(Code::read(method.code)?.tail)?.unwrap_or_default()
        {
            // A value may be used a little after the load at which its variable's scope ends.
            let (name, pcs) = (Some(name), pcs.start..pcs.end + 1);
            let banks = unnamed.iter().filter(|variable| variable.slot == slot);
            named.extend(banks.map(|variable| Variable { name, pcs: pcs.clone(), ..*variable }));
        }
        Ok([named, unnamed].concat())
    }

    fn local_variables(&self, mut tail: Reader<'a>) -> Checked<Option<Vec<LocalVariable<'a>>>> {
        let (mut plain, mut generic) = (None::<Vec<_>>, Vec::new());
        drop(tail.table::<4>()?);
        self.pool.attributes(&mut tail, |attribute, mut body| {
            let table = match attribute {
                b"LocalVariableTable" => plain.get_or_insert_default(),
                b"LocalVariableTypeTable" if self.major >= since::JAVA_5 => &mut generic,
                _ => return Ok(()),
            };
            for [start, length, name, descriptor, slot] in body.table()? {
                let (name, descriptor) = (self.pool.utf8(name)?, self.pool.utf8(descriptor)?);
                let pcs = start.into()..u32::from(start) + u32::from(length);
                table.push(LocalVariable { name, descriptor, signature: None, slot, pcs });
            }
            Ok(())
        })?;
        let signatures: HashMap<_, _> =
            generic.into_iter().map(|it| ((it.slot, it.pcs.start), it.descriptor)).collect();
        for variable in plain.iter_mut().flatten() {
            variable.signature = signatures.get(&(variable.slot, variable.pcs.start)).copied();
        }
        Ok(plain)
    }

    fn read_markers(&self, method: usize) -> Checked<Markers> {
        let mut markers = Markers::default();
        for annotation in self.annotation_types(self.methods.get(method).ok_or(NO_SUCH_MEMBER)?.attributes)? {
            match annotation {
                b"Ljdk/internal/reflect/CallerSensitive;" => markers.caller_sensitive = true,
                b"Ljdk/internal/vm/annotation/Hidden;" => markers.hidden = true,
                b"Ljava/lang/invoke/LambdaForm$Compiled;" => markers.lambda_form = true,
                b"Ljdk/internal/vm/annotation/ForceInline;" => markers.force_inline = true,
                b"Ljdk/internal/vm/annotation/DontInline;" => markers.dont_inline = true,
                b"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;" => markers.scoped = true,
                b"Ljdk/internal/vm/annotation/ReservedStackAccess;" => markers.reserved_stack = true,
                _ => {}
            }
        }
        Ok(markers)
    }

    /// The descriptors of a member's annotations.
    fn annotation_types(&self, mut attributes: Reader<'a>) -> Checked<Vec<Name<'a>>> {
        let mut types = Vec::new();
        self.pool.attributes(&mut attributes, |attribute, mut body| {
            if attribute == b"RuntimeVisibleAnnotations" {
                types = body.list(|body| self.pool.utf8(annotation(body, 0, &mut |_| ())?))?;
            }
            Ok(())
        })?;
        Ok(types)
    }
}
