//! The format checks that a trusted file is spared, with HotSpot's leniency towards old versions.

use super::opcode::tag;
use super::pool::{Pool, optional};
use super::source::{ClassFile, Code, Method};
use super::{Checked, Fault, require, since, syntax};
use crate::access::*;
use crate::{ClassSource, Error, FieldDef, Name, Result};

const BRIDGE: u16 = 0x40;
const TRANSIENT: u16 = 0x80;
const STRICT: u16 = 0x800;
const ANNOTATION: u16 = 0x2000;

fn legal(is_legal: bool, what: &str, text: Name) -> Result<()> {
    if is_legal { Ok(()) } else { Err(Error::Format(format!("{what} \"{}\"", String::from_utf8_lossy(text)))) }
}

pub(super) fn class(
    file: &ClassFile,
    flags: u16,
    superclass: Option<Name>,
    interfaces: &[Name],
    fields: &[FieldDef],
) -> Result<()> {
    constants(&file.pool, file.major)?;
    let is_interface = flags & INTERFACE != 0;
    legal(class_flags_are_legal(flags, file.major), "Illegal class modifiers in class", file.name)?;
    for &name in [file.name].iter().chain(&superclass).chain(interfaces) {
        legal(!name.starts_with(b"["), "Bad class name", name)?;
    }
    let extends_object = superclass.is_some_and(|name| name == b"java/lang/Object");
    require(!is_interface || extends_object, "Interfaces must have java.lang.Object as superclass")?;
    unique(interfaces.iter().map(|&name| (name, &[][..])), "Duplicate interface name")?;

    for field in fields {
        field_syntax(field.name, field.descriptor)?;
        legal(field_flags_are_legal(field.flags, is_interface, file.major), "Illegal modifiers of field", field.name)?;
    }
    unique(fields.iter().map(|field| (field.name, field.descriptor)), "Duplicate field name")?;
    for each in &file.methods {
        method(file, each, is_interface)?;
    }
    unique(file.methods.iter().map(|method| (method.def.name, method.def.descriptor)), "Duplicate method name")?;
    super::attributes::check(file)?;
    file.details().map(drop)
}

fn unique<'a>(members: impl Iterator<Item = (Name<'a>, Name<'a>)>, what: &str) -> Result<()> {
    // Lengths first, since they settle most comparisons.
    let mut sorted: Vec<_> = members.map(|(name, text)| (name.len() << 16 | text.len(), name, text)).collect();
    sorted.sort_unstable();
    for pair in sorted.windows(2) {
        legal(pair[0] != pair[1], what, pair[0].1)?;
    }
    Ok(())
}

fn constants(pool: &Pool, major: u16) -> Result<()> {
    for index in 1..pool.count() {
        let (tag, mut entry) = pool.entry(index)?;
        let introduced = match tag {
            tag::METHOD_HANDLE | tag::METHOD_TYPE | tag::INVOKE_DYNAMIC => since::JAVA_7,
            tag::DYNAMIC => since::JAVA_11,

            _ => 0,
        };
        require(major >= introduced, "Class file version does not support constant tag")?;
        match tag {
            tag::UTF8 => pool.check_text(index, major)?,
            tag::CLASS => {
                let name = pool.class(index)?;
                legal(syntax::is_class_name(name), "Illegal class name", name)?;
            }
            tag::STRING => drop(pool.utf8(entry.u16()?)?),
            tag::NAME_AND_TYPE => match pool.name_and_type(index)? {
                (name, descriptor @ [b'(', ..]) => drop(method_syntax(name, descriptor)?),
                (name, descriptor) => field_syntax(name, descriptor)?,
            },
            tag::FIELD | tag::METHOD | tag::INTERFACE_METHOD | tag::DYNAMIC | tag::INVOKE_DYNAMIC => {
                let owner = entry.u16()?;
                if matches!(tag, tag::DYNAMIC | tag::INVOKE_DYNAMIC) {
                    require(usize::from(owner) < pool.bootstraps.len(), "Missing BootstrapMethods entry")?;
                } else {
                    pool.expect(owner, tag::CLASS)?;
                }
                let (name, descriptor) = pool.name_and_type(entry.u16()?)?;
                let is_field = matches!(tag, tag::FIELD | tag::DYNAMIC);
                legal(descriptor.starts_with(b"(") != is_field, "Illegal signature", descriptor)?;
                legal(tag != tag::METHOD || name != b"<clinit>", "Bad method name", name)?;
            }
            tag::METHOD_HANDLE => drop(pool.handle(index)?),
            tag::METHOD_TYPE => {
                let descriptor = pool.utf8(entry.u16()?)?;
                legal(syntax::parameter_slots(descriptor).is_some(), "Illegal signature", descriptor)?;
            }
            _ => {}
        }
    }
    Ok(bootstraps(pool)?)
}

fn bootstraps(pool: &Pool) -> Checked {
    for mut entry in pool.bootstraps.iter().copied() {
        pool.expect(entry.u16()?, tag::METHOD_HANDLE)?;
        for [argument] in entry.table()? {
            if !matches!(pool.entry(argument)?.0, tag::INTEGER..=tag::STRING | tag::METHOD_HANDLE..=tag::DYNAMIC) {
                return Err(Fault::BadIndex(argument));
            }
        }
    }
    Ok(())
}

fn field_syntax(name: Name, descriptor: Name) -> Result<()> {
    legal(syntax::is_field_name(name), "Illegal field name", name)?;
    legal(syntax::is_field_descriptor(descriptor), "Illegal field signature", descriptor)
}

/// Returns how many local variables the parameters take.
fn method_syntax(name: Name, descriptor: Name) -> Result<usize> {
    let is_initialiser = matches!(name, b"<init>" | b"<clinit>");
    legal(is_initialiser || syntax::is_plain_method_name(name), "Illegal method name", name)?;
    let slots = syntax::parameter_slots(descriptor);
    legal(slots.is_some() && (!is_initialiser || descriptor.ends_with(b")V")), "Illegal method signature", descriptor)?;
    Ok(slots.unwrap_or_default())
}

fn method(file: &ClassFile, method: &Method, in_interface: bool) -> Result<()> {
    let def = method.def;
    let slots = method_syntax(def.name, def.descriptor)? + usize::from(def.flags & STATIC == 0);
    legal(slots <= 255, "Too many arguments in signature of method", def.name)?;
    if def.name == b"<clinit>" {
        legal(slots == 0 || file.major < since::JAVA_7, "Illegal method signature", def.descriptor)?;
    } else {
        let is_legal = method_flags_are_legal(def.flags, def.name == b"<init>", in_interface, file.major);
        legal(is_legal, "Illegal modifiers of method", def.name)?;
    }
    if def.flags & (NATIVE | ABSTRACT) == 0 {
        code(&file.pool, Code::read(method.code)?, slots, file.major)?;
    }
    Ok(())
}

fn code<'a>(pool: &Pool<'a>, mut code: Code<'a>, parameter_slots: usize, major: u16) -> Checked {
    require(parameter_slots <= code.max_locals.into(), "Arguments can't fit into locals")?;
    let length = code.bytes.len() as u16;
    for [start, end, target, class] in code.tail.table()? {
        require(start < end && end <= length, "Illegal exception table range")?;
        require(target < length, "Illegal exception table handler")?;
        optional(class, |index| pool.expect(index, tag::CLASS))?;
    }
    let mut has_stack_map = false;
    pool.attributes(&mut code.tail, |attribute, mut body| {
        match attribute {
            b"LineNumberTable" => require(body.table()?.all(|[pc, _]| pc < length), "Invalid pc in LineNumberTable")?,
            b"LocalVariableTable" => {
                for [start, span, name, descriptor, slot] in body.table()? {
                    require(start < length && span <= length - start, "Invalid pc in LocalVariableTable")?;
                    require(slot < code.max_locals, "Invalid index in LocalVariableTable")?;
                    pool.expect(name, tag::UTF8).and(pool.expect(descriptor, tag::UTF8))?;
                }
            }
            b"StackMapTable" if major >= since::JAVA_6 => {
                return require(!std::mem::replace(&mut has_stack_map, true), "Multiple StackMapTable attributes");
            }
            _ => return Ok(()),
        }
        require(body.0.is_empty(), "A table in the Code attribute has wrong length")
    })?;
    require(code.tail.0.is_empty(), "Code segment has wrong length")
}

fn has_one_visibility(flags: u16) -> bool {
    (flags & (PUBLIC | PRIVATE | PROTECTED)).count_ones() <= 1
}

fn class_flags_are_legal(flags: u16, major: u16) -> bool {
    let modern = |flags| if major >= since::JAVA_5 { flags } else { 0 };
    if flags & INTERFACE != 0 {
        flags & (ABSTRACT | FINAL | modern(SUPER | ENUM)) == ABSTRACT
    } else {
        flags & (ABSTRACT | FINAL) != ABSTRACT | FINAL && flags & modern(ANNOTATION) == 0
    }
}

fn field_flags_are_legal(flags: u16, in_interface: bool, major: u16) -> bool {
    if in_interface {
        let (required, forbidden) = (PUBLIC | STATIC | FINAL, PRIVATE | PROTECTED | VOLATILE | TRANSIENT);
        flags & (required | forbidden) == required && (flags & ENUM == 0 || major < since::JAVA_5)
    } else {
        has_one_visibility(flags) && flags & (FINAL | VOLATILE) != FINAL | VOLATILE
    }
}

fn method_flags_are_legal(flags: u16, is_constructor: bool, in_interface: bool, major: u16) -> bool {
    let modern = |flags| if major >= since::JAVA_5 { flags } else { 0 };
    let strict = if major < since::JAVA_17 { STRICT } else { 0 };
    let never_abstract = FINAL | NATIVE | PRIVATE | STATIC | modern(SYNCHRONIZED | strict);
    let may_be_abstract = flags & ABSTRACT == 0 || flags & never_abstract == 0;
    match (in_interface, is_constructor) {
        (true, true) => false,
        (true, false) if major >= since::JAVA_8 => {
            let is_visible = matches!(flags & (PUBLIC | PRIVATE | PROTECTED), PUBLIC | PRIVATE);
            is_visible && flags & (NATIVE | FINAL | SYNCHRONIZED) == 0 && may_be_abstract
        }
        (true, false) => {
            let forbidden = STATIC | FINAL | NATIVE | modern(PRIVATE | PROTECTED | SYNCHRONIZED | STRICT);
            flags & (PUBLIC | ABSTRACT | forbidden) == PUBLIC | ABSTRACT
        }
        (false, true) => {
            let forbidden = STATIC | FINAL | SYNCHRONIZED | NATIVE | ABSTRACT | modern(BRIDGE);
            has_one_visibility(flags) && flags & forbidden == 0
        }
        (false, false) => has_one_visibility(flags) && may_be_abstract,
    }
}
