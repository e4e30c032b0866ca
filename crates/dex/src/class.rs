//! Class definitions and their members.

use crate::reader::{Reader, u32_at};
use crate::{DexFile, FieldIndex, MethodIndex, Result, StringIndex, TypeIndex, TypeList, Value};

const NO_INDEX: u32 = u32::MAX;

/// The access flag of a method that was declared `synchronized`, and locks with instructions of its own.
pub const DECLARED_SYNCHRONIZED: u32 = 0x2_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClassDef {
    pub class: TypeIndex,
    pub flags: u32,
    pub superclass: Option<TypeIndex>,
    pub source_file: Option<StringIndex>,
    interfaces: u32,
    pub(crate) annotations: u32,
    data: u32,
    static_values: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ClassData {
    pub static_fields: Vec<EncodedField>,
    pub instance_fields: Vec<EncodedField>,
    pub direct_methods: Vec<EncodedMethod>,
    pub virtual_methods: Vec<EncodedMethod>,
}

impl ClassData {
    /// The direct methods, then the virtual ones.
    pub fn methods(&self) -> impl Iterator<Item = &EncodedMethod> {
        self.direct_methods.iter().chain(&self.virtual_methods)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EncodedField {
    pub field: FieldIndex,
    pub flags: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EncodedMethod {
    pub method: MethodIndex,
    pub flags: u32,
    /// Zero if the method has no code.
    pub code_offset: u32,
}

impl<'a> DexFile<'a> {
    pub fn class_count(&self) -> u32 {
        self.classes.len()
    }

    pub fn class_def(&self, index: u32) -> Result<ClassDef> {
        self.classes.get(self, index).map(class_def)
    }

    pub fn class_defs(&self) -> impl ExactSizeIterator<Item = ClassDef> + DoubleEndedIterator + use<'a> {
        self.classes.records.iter().map(class_def)
    }

    pub fn interfaces(&self, class: &ClassDef) -> Result<TypeList<'a>> {
        self.type_list(class.interfaces)
    }

    pub fn class_data(&self, class: &ClassDef) -> Result<ClassData> {
        if class.data == 0 {
            return Ok(ClassData::default());
        }
        let reader = &mut self.reader(class.data, "a class's member list");
        let counts = [reader.uleb()?, reader.uleb()?, reader.uleb()?, reader.uleb()?];
        Ok(ClassData {
            static_fields: fields(reader, counts[0])?,
            instance_fields: fields(reader, counts[1])?,
            direct_methods: methods(reader, counts[2])?,
            virtual_methods: methods(reader, counts[3])?,
        })
    }

    /// The initial values of the first static fields. The rest start as zero.
    pub fn static_values(&self, class: &ClassDef) -> Result<Vec<Value>> {
        if class.static_values == 0 {
            return Ok(Vec::new());
        }
        self.reader(class.static_values, "a class's static values").values(0)
    }
}

#[inline]
fn class_def(record: &[u8; 32]) -> ClassDef {
    let optional = |at| Some(u32_at(record, at)).filter(|&index| index != NO_INDEX);
    ClassDef {
        class: TypeIndex(u32_at(record, 0)),
        flags: u32_at(record, 4),
        superclass: optional(8).map(TypeIndex),
        interfaces: u32_at(record, 12),
        source_file: optional(16).map(StringIndex),
        annotations: u32_at(record, 20),
        data: u32_at(record, 24),
        static_values: u32_at(record, 28),
    }
}

fn fields(reader: &mut Reader, count: u32) -> Result<Vec<EncodedField>> {
    let mut index = 0u32;
    reader.list(count, |reader| {
        index = index.saturating_add(reader.uleb()?);
        Ok(EncodedField { field: FieldIndex(index), flags: reader.uleb()? })
    })
}

fn methods(reader: &mut Reader, count: u32) -> Result<Vec<EncodedMethod>> {
    let mut index = 0u32;
    reader.list(count, |reader| {
        index = index.saturating_add(reader.uleb()?);
        Ok(EncodedMethod { method: MethodIndex(index), flags: reader.uleb()?, code_offset: reader.uleb()? })
    })
}
