//! The one pass over a class file.

use super::opcode::{MAGIC, tag};
use super::pool::{Budget, Pool, optional};
use super::reader::Reader;
use super::source::{ClassFile, Method};
use super::{Checked, Fault, Trust, Version, require, since, validate};
use crate::{ClassDef, Constant, Error, FieldDef, Format, MethodDef, Name, Result, access};

// The flags that have a meaning. HotSpot drops the others.
const CLASS_FLAGS: u16 = 0x7631;
const FIELD_FLAGS: u16 = 0x50df;
const METHOD_FLAGS: u16 = 0x1dff;
const MODULE: u16 = 0x8000;

pub(super) fn class(bytes: &[u8], trust: Trust) -> Result<ClassDef<'_>> {
    let mut reader = Reader(bytes);
    let (major, minor) = version(&mut reader)?;
    // Whoever defines the class knows the JDK, and whether preview features are allowed.
    if !(Version { major, minor }).is_known() {
        return Err(Error::Version { major, minor });
    }
    let mut pool = Pool::read(bytes, &mut reader)?;

    let raw_flags = reader.u16()?;
    if raw_flags & MODULE != 0 && major > since::JAVA_8 {
        return Err(Error::Module);
    }
    require(!pool.describes_module, "Unknown constant tag")?;
    let mut flags = class_flags(raw_flags, major);
    let name = pool.class(reader.u16()?)?;
    let superclass = optional(reader.u16()?, |index| pool.class(index))?;
    require(superclass.is_some() || name == b"java/lang/Object", "Invalid superclass index 0")?;
    let interfaces = pool.classes(&mut reader)?;

    let mut field_attributes = Vec::with_capacity({ reader }.u16()?.into());
    let fields = reader.list(|reader| {
        field_attributes.push(Reader::at(reader.0, 6));
        field(&pool, reader)
    })?;
    let methods = reader.list(|reader| method(&pool, reader, major))?;

    let attributes = reader;
    let (mut permitted_subclasses, mut bootstraps) = (None, Vec::new());
    pool.attributes(&mut reader, |attribute, mut body| {
        match attribute {
            b"Synthetic" => flags |= access::SYNTHETIC,
            b"PermittedSubclasses" if major >= since::JAVA_17 => permitted_subclasses = Some(pool.classes(&mut body)?),
            b"BootstrapMethods" if major >= since::JAVA_7 => bootstraps = body.list(bootstrap_entry)?,
            _ => {}
        }
        Ok(())
    })?;
    require(reader.0.is_empty(), "Extra bytes at the end of class file")?;
    pool.bootstraps = bootstraps;

    let file = ClassFile { pool, name, major, trust, field_attributes, methods, attributes };
    if trust == Trust::None {
        validate::class(&file, flags, superclass, &interfaces, &fields)?;
        require(permitted_subclasses.is_none() || flags & access::FINAL == 0, "A final class is sealed")?;
    }
    let methods = file.methods.iter().map(|method| method.def).collect();
    let (format, source) = (Format::ClassFile { major, minor }, Box::new(file));
    Ok(ClassDef { format, name, flags, superclass, interfaces, fields, methods, permitted_subclasses, source })
}

/// Reads the start of a file, and gives its major and minor version.
pub(super) fn version(reader: &mut Reader<'_>) -> Result<(u16, u16)> {
    require(u32::try_from(reader.0.len()).is_ok(), "Class file is larger than 4 GB")?;
    let (magic, minor, major) = (reader.u32()?, reader.u16()?, reader.u16()?);
    if magic != MAGIC {
        return Err(Error::Format(format!("Incompatible magic value {magic}")));
    }
    Ok((major, minor))
}

fn class_flags(raw: u16, major: u16) -> u16 {
    implied_flags(raw & CLASS_FLAGS, major)
}

/// Old compilers did not mark interfaces as abstract.
pub(super) fn implied_flags(flags: u16, major: u16) -> u16 {
    if flags & access::INTERFACE != 0 && major < since::JAVA_6 { flags | access::ABSTRACT } else { flags }
}

fn bootstrap_entry<'a>(reader: &mut Reader<'a>) -> Checked<Reader<'a>> {
    let entry = *reader;
    reader.u16()?;
    reader.table::<1>().map(|_| entry)
}

fn field<'a>(pool: &Pool<'a>, reader: &mut Reader<'a>) -> Checked<FieldDef<'a>> {
    let mut flags = reader.u16()? & FIELD_FLAGS;
    let (name, descriptor) = (pool.utf8(reader.u16()?)?, pool.utf8(reader.u16()?)?);
    let mut initial = None;
    pool.attributes(reader, |attribute, mut body| {
        match attribute {
            b"ConstantValue" if flags & access::STATIC != 0 => {
                require(initial.is_none() && body.0.len() == 2, "Invalid ConstantValue attribute")?;
                initial = Some(initial_value(pool, body.u16()?, descriptor)?);
            }
            b"Synthetic" => flags |= access::SYNTHETIC,
            _ => {}
        }
        Ok(())
    })?;
    Ok(FieldDef { name, descriptor, flags, initial })
}

fn initial_value<'a>(pool: &Pool<'a>, index: u16, descriptor: Name) -> Checked<Constant<'a>> {
    match (descriptor, pool.entry(index)?) {
        (b"Z", (tag::INTEGER, mut value)) => Ok(Constant::Int(value.i32()? & 1)),
        (b"B", (tag::INTEGER, mut value)) => Ok(Constant::Int((value.i32()? as i8).into())),
        (b"C", (tag::INTEGER, mut value)) => Ok(Constant::Int((value.i32()? as u16).into())),
        (b"S", (tag::INTEGER, mut value)) => Ok(Constant::Int((value.i32()? as i16).into())),
        (b"I", (tag::INTEGER, _))
        | (b"J", (tag::LONG, _))
        | (b"F", (tag::FLOAT, _))
        | (b"D", (tag::DOUBLE, _))
        | (b"Ljava/lang/String;", (tag::STRING, _)) => pool.constant(index, &mut Budget::default()),
        _ => Err(Fault::Other("Inconsistent constant value type")),
    }
}

fn method<'a>(pool: &Pool<'a>, reader: &mut Reader<'a>, major: u16) -> Checked<Method<'a>> {
    let mut flags = reader.u16()? & METHOD_FLAGS;
    let (name, descriptor) = (pool.utf8(reader.u16()?)?, pool.utf8(reader.u16()?)?);
    if name == b"<clinit>" {
        require(major < since::JAVA_7 || flags & access::STATIC != 0, "Method <clinit> is not static")?;
        flags = access::STATIC;
    }
    let (attributes, mut code) = (*reader, None);
    pool.attributes(reader, |attribute, body| {
        match attribute {
            b"Code" => require(code.replace(body).is_none(), "Multiple 'Code' attributes")?,
            b"Synthetic" => flags |= access::SYNTHETIC,
            _ => {}
        }
        Ok(())
    })?;
    if flags & (access::NATIVE | access::ABSTRACT) == 0 {
        require(code.is_some(), "Absent Code attribute in method that is not native or abstract")?;
    } else {
        require(code.is_none(), "Code attribute in native or abstract methods")?;
    }
    Ok(Method { def: MethodDef { name, descriptor, flags }, attributes, code: code.unwrap_or_default() })
}
