//! Rewrites DEX annotations as class-file attributes, which is what the JDK's parser takes.
//!
//! The constants that the attributes name go into a pool of the class, which grows as they are asked for.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use grimsey_dex::{Annotation, Value};

use super::class::DexClass;
use crate::{AnnotationBytes, Name, PoolEntry, Result};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Entry<'a> {
    Utf8(Name<'a>),
    Int(i32),
    Long(i64),
    Float(u32),
    Double(u64),
}

#[derive(Default)]
struct Entries<'a> {
    list: Vec<Entry<'a>>,
    indices: HashMap<Entry<'a>, u16>,
}

/// Indices start at 1, as in a class file.
#[derive(Default)]
pub(super) struct Pool<'a>(Mutex<Option<Box<Entries<'a>>>>);

impl<'a> Pool<'a> {
    fn lock(&self) -> MutexGuard<'_, Option<Box<Entries<'a>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, index: u16) -> Option<PoolEntry<'a>> {
        Some(match *self.lock().as_ref()?.list.get(usize::from(index.checked_sub(1)?))? {
            Entry::Utf8(text) => PoolEntry::Utf8(Cow::Borrowed(text)),
            Entry::Int(value) => PoolEntry::Int(value),
            Entry::Long(value) => PoolEntry::Long(value),
            Entry::Float(bits) => PoolEntry::Float(f32::from_bits(bits)),
            Entry::Double(bits) => PoolEntry::Double(f64::from_bits(bits)),
        })
    }

    /// `None` if the pool is full.
    fn add(&self, entry: Entry<'a>) -> Option<u16> {
        let mut guard = self.lock();
        let entries = guard.get_or_insert_default();
        if let Some(&index) = entries.indices.get(&entry) {
            return Some(index);
        }
        let index = u16::try_from(entries.list.len() + 1).ok()?;
        entries.list.push(entry);
        entries.indices.insert(entry, index);
        Some(index)
    }
}

impl<'a> DexClass<'a> {
    /// `RuntimeVisibleAnnotations`
    pub(super) fn annotation_bytes(&self, annotations: &[Annotation]) -> Result<AnnotationBytes<'a>> {
        if annotations.is_empty() {
            return Ok(None);
        }
        self.attribute(|writer| writer.annotations(annotations))
    }

    /// `RuntimeVisibleParameterAnnotations`
    pub(super) fn parameter_annotation_bytes(&self, parameters: &[Vec<Annotation>]) -> Result<AnnotationBytes<'a>> {
        if parameters.iter().all(Vec::is_empty) {
            return Ok(None);
        }
        let count = u8::try_from(parameters.len());
        let count = count.map_err(|_| self.classes.malformed("more than 255 parameters are annotated"))?;
        self.attribute(|writer| {
            writer.bytes.push(count);
            for annotations in parameters {
                writer.annotations(annotations)?;
            }
            Ok(())
        })
    }

    /// `AnnotationDefault`
    pub(super) fn default_bytes(&self, value: &Value) -> Result<AnnotationBytes<'a>> {
        if is_java_value(value) { self.attribute(|writer| writer.value(value)) } else { Ok(None) }
    }

    fn attribute(&self, write: impl FnOnce(&mut Writer<'_, 'a>) -> Result<()>) -> Result<AnnotationBytes<'a>> {
        let mut writer = Writer { class: self, bytes: Vec::new() };
        write(&mut writer)?;
        Ok(Some(Cow::Owned(writer.bytes)))
    }
}

/// DEX can encode values that no Java annotation can hold. An element that has one counts as absent.
fn is_java_value(value: &Value) -> bool {
    match value {
        Value::Null | Value::Field(_) | Value::Method(_) | Value::MethodType(_) | Value::MethodHandle(_) => false,
        Value::Array(values) => values.iter().all(is_java_value),
        _ => true,
    }
}

struct Writer<'c, 'a> {
    class: &'c DexClass<'a>,
    bytes: Vec<u8>,
}

impl<'a> Writer<'_, 'a> {
    fn number(&mut self, number: Option<u16>) -> Result<()> {
        let too_many = || self.class.classes.malformed("a class's annotations have more than 65535 values");
        self.bytes.extend(number.ok_or_else(too_many)?.to_be_bytes());
        Ok(())
    }

    fn count(&mut self, count: usize) -> Result<()> {
        self.number(count.try_into().ok())
    }

    fn constant(&mut self, entry: Entry<'a>) -> Result<()> {
        self.number(self.class.pool.add(entry))
    }

    fn annotations(&mut self, annotations: &[Annotation]) -> Result<()> {
        self.count(annotations.len())?;
        for annotation in annotations {
            self.annotation(annotation)?;
        }
        Ok(())
    }

    fn annotation(&mut self, annotation: &Annotation) -> Result<()> {
        let dex = &self.class.classes.dex;
        let elements = annotation.elements.iter().filter(|(_, value)| is_java_value(value));
        self.constant(Entry::Utf8(dex.descriptor(annotation.class)?))?;
        self.count(elements.clone().count())?;
        for (name, value) in elements {
            self.constant(Entry::Utf8(dex.string(*name)?))?;
            self.value(value)?;
        }
        Ok(())
    }

    fn value(&mut self, value: &Value) -> Result<()> {
        let dex = &self.class.classes.dex;
        let (tag, entry) = match *value {
            Value::Boolean(value) => (b'Z', Entry::Int(value.into())),
            Value::Byte(value) => (b'B', Entry::Int(value.into())),
            Value::Short(value) => (b'S', Entry::Int(value.into())),
            Value::Char(value) => (b'C', Entry::Int(value.into())),
            Value::Int(value) => (b'I', Entry::Int(value)),
            Value::Long(value) => (b'J', Entry::Long(value)),
            Value::Float(value) => (b'F', Entry::Float(value.to_bits())),
            Value::Double(value) => (b'D', Entry::Double(value.to_bits())),
            Value::String(index) => (b's', Entry::Utf8(dex.string(index)?)),
            Value::Type(index) => (b'c', Entry::Utf8(dex.descriptor(index)?)),
            Value::Enum(index) => {
                let field = dex.field(index)?;
                self.bytes.push(b'e');
                self.constant(Entry::Utf8(dex.descriptor(field.class)?))?;
                return self.constant(Entry::Utf8(dex.string(field.name)?));
            }
            Value::Array(ref values) => {
                self.bytes.push(b'[');
                self.count(values.len())?;
                for value in values {
                    self.value(value)?;
                }
                return Ok(());
            }
            Value::Annotation(ref annotation) => {
                self.bytes.push(b'@');
                return self.annotation(annotation);
            }
            Value::Null | Value::Field(_) | Value::Method(_) | Value::MethodType(_) | Value::MethodHandle(_) => {
                return Err(self.class.classes.malformed("an annotation has a value that Java cannot express"));
            }
        };
        self.bytes.push(tag);
        self.constant(entry)
    }
}
