//! Method handles and call sites.

use crate::reader::u16_at;
use crate::{Cause, DexFile, FieldIndex, MethodIndex, ProtoIndex, Result, StringIndex, Value};

const CALL_SITE_TABLE: u16 = 7;
const METHOD_HANDLE_TABLE: u16 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodHandle {
    StaticPut(FieldIndex),
    StaticGet(FieldIndex),
    InstancePut(FieldIndex),
    InstanceGet(FieldIndex),
    InvokeStatic(MethodIndex),
    InvokeInstance(MethodIndex),
    InvokeConstructor(MethodIndex),
    InvokeDirect(MethodIndex),
    InvokeInterface(MethodIndex),
}

#[derive(Clone, Debug, PartialEq)]
pub struct CallSite {
    /// The index of a method handle.
    pub bootstrap: u32,
    pub name: StringIndex,
    pub proto: ProtoIndex,
    pub arguments: Vec<Value>,
}

impl DexFile<'_> {
    pub fn method_handle(&self, index: u32) -> Result<MethodHandle> {
        let table = self.mapped_table::<8>(METHOD_HANDLE_TABLE, "method handle")?;
        let record = table.get(self, index)?;
        let member = u16_at(record, 4).into();
        let (field, method) = (FieldIndex(member), MethodIndex(member));
        Ok(match u16_at(record, 0) {
            0 => MethodHandle::StaticPut(field),
            1 => MethodHandle::StaticGet(field),
            2 => MethodHandle::InstancePut(field),
            3 => MethodHandle::InstanceGet(field),
            4 => MethodHandle::InvokeStatic(method),
            5 => MethodHandle::InvokeInstance(method),
            6 => MethodHandle::InvokeConstructor(method),
            7 => MethodHandle::InvokeDirect(method),
            8 => MethodHandle::InvokeInterface(method),
            other => {
                let cause = Cause::BadValue { what: "kind of method handle", value: other.into() };
                return Err(self.error(table.offset + index as usize * 8, cause));
            }
        })
    }

    pub fn call_site(&self, index: u32) -> Result<CallSite> {
        let offset = u32::from_le_bytes(*self.mapped_table(CALL_SITE_TABLE, "call site")?.get(self, index)?);
        let mut values = self.reader(offset, "a call site").values(0)?;
        let [Value::MethodHandle(bootstrap), Value::String(name), Value::MethodType(proto), ..] = values[..] else {
            let cause = Cause::Malformed("a call site does not start with a method handle, a name and a type");
            return Err(self.error(offset as usize, cause));
        };
        Ok(CallSite { bootstrap, name, proto, arguments: values.split_off(3) })
    }
}
