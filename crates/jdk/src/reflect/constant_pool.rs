//! `jdk.internal.reflect.ConstantPool`, as far as the JDK's annotation parsers use it.

use grimsey_bytecode::PoolEntry;
use grimsey_runtime::{Class, Handle, Implementation, KnownClass, KnownField, Result, Thread, Value, errors};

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

pub(super) fn implement(name: &str) -> Implementation {
    let is_wanted: fn(&PoolEntry) -> bool = match name {
        "getUTF8At0" => |entry| matches!(entry, PoolEntry::Utf8(_)),
        "getIntAt0" => |entry| matches!(entry, PoolEntry::Int(_)),
        "getLongAt0" => |entry| matches!(entry, PoolEntry::Long(_)),
        "getFloatAt0" => |entry| matches!(entry, PoolEntry::Float(_)),
        "getDoubleAt0" => |entry| matches!(entry, PoolEntry::Double(_)),
        _ => return super::unsupported(),
    };
    native!(|t, _: Handle, owner: Handle, index: i32| {
        let entry = owner.as_class(t)?.source().zip(u16::try_from(index).ok());
        match entry.and_then(|(source, index)| source.pool_entry(index)).filter(is_wanted) {
            Some(PoolEntry::Utf8(text)) => Value::from(t.new_string_mutf8(&text)?),
            Some(PoolEntry::Int(value)) => value.into(),
            Some(PoolEntry::Long(value)) => value.into(),
            Some(PoolEntry::Float(value)) => value.into(),
            Some(PoolEntry::Double(value)) => value.into(),
            None => return Err(t.throw(errors::ILLEGAL_ARGUMENT, "Wrong type at constant pool index")),
        }
    })
}
