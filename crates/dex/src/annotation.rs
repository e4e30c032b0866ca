//! Where a class and its members keep their annotations.

use crate::reader::u32_at;
use crate::{Annotation, Cause, ClassDef, DexFile, FieldIndex, MethodIndex, Result, TypeIndex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Build,
    Runtime,
    /// A `dalvik.annotation` class that stands for a class-file attribute.
    System,
}

/// The annotations of one class, member or parameter, not yet read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AnnotationSet(u32);

#[derive(Clone, Copy, Debug, Default)]
pub struct AnnotationDirectory<'a> {
    pub class: AnnotationSet,
    fields: &'a [[u8; 8]],
    methods: &'a [[u8; 8]],
    parameters: &'a [[u8; 8]],
}

impl AnnotationDirectory<'_> {
    pub fn field(&self, field: FieldIndex) -> AnnotationSet {
        AnnotationSet(offset_for(self.fields, field.0))
    }

    pub fn method(&self, method: MethodIndex) -> AnnotationSet {
        AnnotationSet(offset_for(self.methods, method.0))
    }
}

fn offset_for(records: &[[u8; 8]], member: u32) -> u32 {
    records.binary_search_by_key(&member, |record| u32_at(record, 0)).map_or(0, |at| u32_at(&records[at], 4))
}

impl<'a> DexFile<'a> {
    pub fn annotation_directory(&self, class: &ClassDef) -> Result<AnnotationDirectory<'a>> {
        if class.annotations == 0 {
            return Ok(AnnotationDirectory::default());
        }
        let mut reader = self.reader(class.annotations, "an annotation directory");
        let header = &reader.array::<16>()?;
        Ok(AnnotationDirectory {
            class: AnnotationSet(u32_at(header, 0)),
            fields: reader.records(u32_at(header, 4))?,
            methods: reader.records(u32_at(header, 8))?,
            parameters: reader.records(u32_at(header, 12))?,
        })
    }

    /// A set for each parameter, or none at all if no parameter is annotated.
    pub fn parameter_annotations(
        &self,
        directory: &AnnotationDirectory,
        method: MethodIndex,
    ) -> Result<Vec<AnnotationSet>> {
        let sets = self.counted(offset_for(directory.parameters, method.0), "a list of parameter annotations")?;
        Ok(sets.iter().map(|&offset| AnnotationSet(u32::from_le_bytes(offset))).collect())
    }

    /// Reads the annotations of `set` that are `wanted`, by their visibility and class.
    pub fn annotations(
        &self,
        set: AnnotationSet,
        mut wanted: impl FnMut(Visibility, TypeIndex) -> bool,
    ) -> Result<Vec<Annotation>> {
        let mut annotations = Vec::new();
        for &offset in self.counted(set.0, "an annotation set")? {
            let mut reader = self.reader(u32::from_le_bytes(offset), "an annotation");
            let visibility = match reader.u8()? {
                0 => Visibility::Build,
                1 => Visibility::Runtime,
                2 => Visibility::System,
                other => return Err(reader.error(Cause::BadValue { what: "visibility", value: other.into() })),
            };
            if wanted(visibility, TypeIndex(reader.clone().uleb()?)) {
                annotations.push(reader.annotation(0)?);
            }
        }
        Ok(annotations)
    }
}
