//! `jdk.internal.reflect.ConstantPool`, which the JDK's annotation parsers use, and libraries that look into lambdas.

use grimsey_bytecode::{MemberRef, PoolEntry};
use grimsey_runtime::known::STRING;
use grimsey_runtime::{Class, Handle, Implementation, KnownClass, KnownField, Result, Thread, Value, errors};

use super::{field_object, method_object};

const NAME: &str = "jdk/internal/reflect/ConstantPool";
static POOL: KnownClass = KnownClass::new(NAME);
static OWNER: KnownField<Handle> = KnownField::new(NAME, "constantPoolOop");

/// Null for an array or a primitive type.
pub(super) fn pool_object(t: &mut Thread, class: &'static Class) -> Result<Handle> {
    if class.source().is_none() {
        return Ok(Handle::NULL);
    }
    let pool = POOL.allocate(t)?;
    OWNER.set(t, pool, class.handle());
    Ok(pool)
}

const UTF8: u8 = 1;
const FIELD: u8 = 9;
const INTERFACE_METHOD: u8 = 11;

#[derive(Clone, Copy)]
struct Pool(&'static Class);

pub(super) fn implement(name: &'static str) -> Implementation {
    native!(|t, _: Handle, owner: Handle, index: i32| {
        let pool = Pool(owner.as_class(t)?);
        if name == "getSize0" {
            return Ok(pool.size().into());
        }
        let entry = u16::try_from(index).ok().and_then(|index| pool.entry(index));
        if entry.is_none() && !(1..pool.size()).contains(&index) {
            return Err(t.throw(errors::ILLEGAL_ARGUMENT, "Constant pool index out of bounds"));
        }
        let answer = match entry {
            _ if name == "getTagAt0" => Some(i32::from(entry.as_ref().map_or(0, tag_of)).into()),
            Some(entry) => pool.answer(t, name, entry)?,
            None => None,
        };
        answer.ok_or_else(|| t.throw(errors::ILLEGAL_ARGUMENT, "Wrong type at constant pool index"))?
    })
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

impl Pool {
    fn size(self) -> i32 {
        self.0.source().map_or(0, |source| source.pool_size().into())
    }

    fn entry(self, index: u16) -> Option<PoolEntry<'static>> {
        self.0.source()?.pool_entry(index)
    }

    /// `None` if the entry is of another sort than the method of this name takes.
    fn answer(self, t: &mut Thread, name: &str, entry: PoolEntry<'static>) -> Result<Option<Value>> {
        Ok(Some(match (name, entry) {
            ("getUTF8At0", PoolEntry::Utf8(text)) => t.new_string_mutf8(&text)?.into(),
            ("getIntAt0", PoolEntry::Int(value)) => value.into(),
            ("getLongAt0", PoolEntry::Long(value)) => value.into(),
            ("getFloatAt0", PoolEntry::Float(value)) => value.into(),
            ("getDoubleAt0", PoolEntry::Double(value)) => value.into(),
            ("getStringAt0", PoolEntry::String(text)) => t.intern_mutf8(text)?.into(),
            ("getClassAt0" | "getClassAtIfLoaded0", PoolEntry::Class(class)) => self.class(t, name, class)?.into(),
            ("getNameAndTypeRefInfoAt0", PoolEntry::NameAndType(name, descriptor)) => strings(t, &[name, descriptor])?,
            ("getNameAndTypeRefIndexAt0", PoolEntry::Reference { name_and_type, .. }) => name_and_type.into(),
            (_, PoolEntry::Reference { tag: tag @ FIELD..=INTERFACE_METHOD, owner, name_and_type }) => {
                let (Some(PoolEntry::Class(class)), Some(PoolEntry::NameAndType(member, descriptor))) =
                    (self.entry(owner), self.entry(name_and_type))
                else {
                    return Ok(None);
                };
                match name {
                    "getClassRefIndexAt0" => owner.into(),
                    "getMemberRefInfoAt0" => strings(t, &[class, member, descriptor])?,
                    _ if name.starts_with(if tag == FIELD { "getFieldAt" } else { "getMethodAt" }) => {
                        self.member(t, name, MemberRef { class, name: member, descriptor })?.into()
                    }
                    _ => return Ok(None),
                }
            }
            _ => return Ok(None),
        }))
    }

    /// `asker` is the name of the native method.
    fn class(self, t: &mut Thread, asker: &str, name: &[u8]) -> Result<Option<&'static Class>> {
        match asker.ends_with("IfLoaded0") && name != self.0.name {
            true => Ok(self.0.loader.loaded(name)),
            false => self.0.resolve_class(t, name).map(Some),
        }
    }

    fn member(self, t: &mut Thread, asker: &str, member: MemberRef) -> Result<Handle> {
        let Some(class) = self.class(t, asker, member.class)? else { return Ok(Handle::NULL) };
        let (sort, object) = match member.descriptor.starts_with(b"(") {
            true => ("method", class.find_method(member.name, member.descriptor).map(|it| method_object(t, it))),
            false => ("field", class.find_field(member.name, member.descriptor).map(|it| field_object(t, it))),
        };
        object
            .ok_or_else(|| t.throw("java/lang/RuntimeException", format!("Unable to look up {sort} in target class")))?
    }
}

fn strings(t: &mut Thread, texts: &[&[u8]]) -> Result<Value> {
    let string = STRING.get(t)?;
    t.new_array_from(string, texts, |t, text| t.new_string_mutf8(text)).map(Value::from)
}
