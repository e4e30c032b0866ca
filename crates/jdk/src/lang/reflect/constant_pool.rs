//! `jdk.internal.reflect.ConstantPool`, which the JDK's annotation parsers use, and libraries that look into lambdas.

use std::ops::RangeInclusive;

use grimsey_bytecode::{MemberRef, PoolEntry};
use grimsey_runtime::known::STRING;
use grimsey_runtime::{Class, Handle, Result, Thread, Thrown, errors};

use super::{field_object, method_object};
use crate::bind::Unused;
use crate::release::common::reflection::{POOL, POOL_OWNER};

/// Null for an array or a primitive type.
pub fn pool_object(t: &mut Thread, class: &'static Class) -> Result<Handle> {
    if class.source().is_none() {
        return Ok(Handle::NULL);
    }
    let pool = POOL.allocate(t)?;
    POOL_OWNER.set(t, pool, class.handle());
    Ok(pool)
}

const UTF8: u8 = 1;
const FIELD: u8 = 9;
const METHOD: u8 = 10;
const INTERFACE_METHOD: u8 = 11;

fn size_of_pool(class: &Class) -> i32 {
    class.source().map_or(0, |source| source.pool_size().into())
}

fn entry_of(class: &Class, index: u16) -> Option<PoolEntry<'static>> {
    class.source()?.pool_entry(index)
}

/// `None` for the second half of a `long` or a `double`.
fn checked_entry(t: &mut Thread, owner: Handle, index: i32) -> Result<Option<PoolEntry<'static>>> {
    let class = owner.as_class(t)?;
    let entry = u16::try_from(index).ok().and_then(|index| entry_of(class, index));
    if entry.is_none() && !(1..size_of_pool(class)).contains(&index) {
        return Err(t.throw(errors::ILLEGAL_ARGUMENT, "Constant pool index out of bounds"));
    }
    Ok(entry)
}

fn throw_wrong_type(t: &mut Thread) -> Thrown {
    t.throw(errors::ILLEGAL_ARGUMENT, "Wrong type at constant pool index")
}

pub fn size(t: &mut Thread, _: Unused, owner: Handle) -> Result<i32> {
    owner.as_class(t).map(size_of_pool)
}

pub fn tag(t: &mut Thread, _: Unused, owner: Handle, index: i32) -> Result<i8> {
    Ok(checked_entry(t, owner, index)?.as_ref().map_or(0, tag_of) as i8)
}

/// Defines the native methods that take one sort of entry, and throw for any other.
macro_rules! readers {
    ($($name:ident -> $result:ty: |$t:ident, $entry:pat_param| $value:expr;)*) => {$(
        pub fn $name($t: &mut Thread, _: Unused, owner: Handle, index: i32) -> Result<$result> {
            match checked_entry($t, owner, index)? {
                Some($entry) => $value,
                _ => Err(throw_wrong_type($t)),
            }
        }
    )*};
}

readers! {
    utf8 -> Handle: |t, PoolEntry::Utf8(text)| t.new_string_mutf8(&text);
    int -> i32: |t, PoolEntry::Int(value)| Ok(value);
    long -> i64: |t, PoolEntry::Long(value)| Ok(value);
    float -> f32: |t, PoolEntry::Float(value)| Ok(value);
    double -> f64: |t, PoolEntry::Double(value)| Ok(value);
    string -> Handle: |t, PoolEntry::String(text)| t.intern_mutf8(text);
    name_and_type -> Handle: |t, PoolEntry::NameAndType(name, descriptor)| strings(t, &[name, descriptor]);
    name_and_type_index -> i32: |t, PoolEntry::Reference { name_and_type, .. }| Ok(name_and_type.into());
}

pub fn class<const LOADS: bool>(
    t: &mut Thread,
    _: Unused,
    owner: Handle,
    index: i32,
) -> Result<Option<&'static Class>> {
    let Some(PoolEntry::Class(name)) = checked_entry(t, owner, index)? else { return Err(throw_wrong_type(t)) };
    find_class(t, owner, name, LOADS)
}

pub fn class_index(t: &mut Thread, _: Unused, owner: Handle, index: i32) -> Result<i32> {
    Ok(member_at(t, owner, index, FIELD..=INTERFACE_METHOD)?.0.into())
}

pub fn member_names(t: &mut Thread, _: Unused, owner: Handle, index: i32) -> Result<Handle> {
    let (_, member) = member_at(t, owner, index, FIELD..=INTERFACE_METHOD)?;
    strings(t, &[member.class, member.name, member.descriptor])
}

pub fn field<const LOADS: bool>(t: &mut Thread, _: Unused, owner: Handle, index: i32) -> Result<Handle> {
    let (_, member) = member_at(t, owner, index, FIELD..=FIELD)?;
    let Some(class) = find_class(t, owner, member.class, LOADS)? else { return Ok(Handle::NULL) };
    let field = class.find_field(member.name, member.descriptor).ok_or_else(|| throw_absent(t, "field"))?;
    field_object(t, field)
}

pub fn method<const LOADS: bool>(t: &mut Thread, _: Unused, owner: Handle, index: i32) -> Result<Handle> {
    let (_, member) = member_at(t, owner, index, METHOD..=INTERFACE_METHOD)?;
    let Some(class) = find_class(t, owner, member.class, LOADS)? else { return Ok(Handle::NULL) };
    let method = class.find_method(member.name, member.descriptor).ok_or_else(|| throw_absent(t, "method"))?;
    method_object(t, method)
}

fn throw_absent(t: &mut Thread, sort: &str) -> Thrown {
    t.throw("java/lang/RuntimeException", format!("Unable to look up {sort} in target class"))
}

/// A reference with one of these tags, and the index of its class.
fn member_at(t: &mut Thread, owner: Handle, index: i32, tags: RangeInclusive<u8>) -> Result<(u16, MemberRef<'static>)> {
    let user = owner.as_class(t)?;
    if let Some(PoolEntry::Reference { tag, owner: class_index, name_and_type }) = checked_entry(t, owner, index)?
        && tags.contains(&tag)
        && let Some(PoolEntry::Class(class)) = entry_of(user, class_index)
        && let Some(PoolEntry::NameAndType(name, descriptor)) = entry_of(user, name_and_type)
    {
        return Ok((class_index, MemberRef { class, name, descriptor }));
    }
    Err(throw_wrong_type(t))
}

fn find_class(t: &mut Thread, owner: Handle, name: &[u8], loads: bool) -> Result<Option<&'static Class>> {
    let user = owner.as_class(t)?;
    if loads || name == user.name { user.resolve_class(t, name).map(Some) } else { Ok(user.loader.loaded(name)) }
}

fn tag_of(entry: &PoolEntry) -> u8 {
    match *entry {
        PoolEntry::Utf8(_) => UTF8,
        PoolEntry::Int(_) => 3,
        PoolEntry::Float(_) => 4,
        PoolEntry::Long(_) => 5,
        PoolEntry::Double(_) => 6,
        PoolEntry::Class(_) => 7,
        PoolEntry::String(_) => 8,
        PoolEntry::NameAndType(..) => 12,
        PoolEntry::Reference { tag, .. } | PoolEntry::Other { tag } => tag,
    }
}

fn strings(t: &mut Thread, texts: &[&[u8]]) -> Result<Handle> {
    let string = STRING.get(t)?;
    t.new_array_from(string, texts, |t, text| t.new_string_mutf8(text))
}
