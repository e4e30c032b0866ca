//! A class from the cache. What was not saved, such as a line table, is read from its file when it is asked for.

use std::borrow::Cow;
use std::sync::OnceLock;

use grimsey_bytecode::dex::DexClasses;
use grimsey_bytecode::{
    Body, ClassDef, ClassDetails, ClassSource, Error, Markers, MemberDetails, MethodCode, PoolEntry, Proof, Result,
    Variable, classfile,
};
use grimsey_jdk::bind::image;
use grimsey_runtime::{Name, text};

use super::Classes;
use super::record::{ClassId, Details, Record, markers_at};
use crate::cache::pack::Blob;

pub enum Origin {
    Image,
    File { bytes: &'static [u8], is_trusted: bool },
    Dex(&'static DexClasses<'static>, u32),
}

struct Restored {
    cache: &'static Classes,
    origin: Origin,
    name: Name,
    file_hash: u64,
    id: ClassId,
    details: Blob,
    markers: Cow<'static, [u8]>,
    parsed: OnceLock<Option<Box<dyn ClassSource<'static>>>>,
}

pub fn define(cache: &'static Classes, id: ClassId, hash: u64, origin: Origin) -> Option<ClassDef<'static>> {
    let mut blob = cache.packs.find(id.record())?;
    let Record {
        file_hash,
        name,
        format,
        flags,
        superclass,
        interfaces,
        fields,
        methods,
        permitted_subclasses,
        markers,
    } = blob.take().filter(|record: &Record| record.file_hash == hash)?;
    let source =
        Box::new(Restored { cache, origin, name, file_hash, id, details: blob, markers, parsed: OnceLock::new() });
    Some(ClassDef { format, name, flags, superclass, interfaces, fields, methods, permitted_subclasses, source })
}

impl Restored {
    /// The same bytes have been parsed before, so this fails only if a file is changed under the running program.
    fn parsed(&self) -> Result<&dyn ClassSource<'static>> {
        let parse = || match self.origin {
            Origin::Image => classfile::parse_trusted(image::copy_from_image(self.name, self.file_hash)?).ok(),
            Origin::File { bytes, is_trusted } => {
                let parse = if is_trusted { classfile::parse_trusted } else { classfile::parse };
                parse(self.cache.resident(self.file_hash).unwrap_or(bytes)).ok()
            }
            Origin::Dex(file, index) => file.class(index).ok(),
        };
        let parsed = self.parsed.get_or_init(|| parse().map(|class| class.source)).as_deref();
        parsed.ok_or_else(|| Error::Format(format!("the file of {} has changed while in use", text::dotted(self.name))))
    }
}

impl ClassSource<'static> for Restored {
    fn lower(&self, method: usize) -> Result<Body<'static>> {
        let saved = self.cache.packs.find(self.id.body(method)).and_then(Blob::get);
        saved.map_or_else(|| self.parsed()?.lower(method), Ok)
    }

    fn lower_for_call(&self, method: usize) -> Result<(Body<'static>, Option<Proof<'static>>)> {
        if let Some(saved) = self.cache.methods.count(self.cache.packs.find(self.id.body(method)).and_then(Blob::get)) {
            return Ok(saved);
        }
        self.cache.note_incomplete(self.id);
        self.parsed()?.lower_for_call(method)
    }

    fn lower_stepwise(&self, method: usize) -> Result<Body<'static>> {
        self.parsed()?.lower_stepwise(method)
    }

    fn code(&self, method: usize) -> Option<MethodCode<'static>> {
        self.parsed().ok()?.code(method)
    }

    fn debug_extension(&self) -> Option<&'static [u8]> {
        self.parsed().ok()?.debug_extension()
    }

    fn pool_bytes(&self) -> &'static [u8] {
        self.parsed().map_or(&[], |parsed| parsed.pool_bytes())
    }

    fn file(&self) -> &'static [u8] {
        match self.origin {
            Origin::Image => self.parsed().map_or(&[][..], |parsed| parsed.file()),
            Origin::File { bytes, .. } => bytes,
            Origin::Dex(file, _) => file.dex().bytes(),
        }
    }

    fn file_hash(&self) -> u64 {
        self.file_hash
    }

    fn is_restored(&self) -> bool {
        true
    }

    fn dex_method_id(&self, method: usize) -> Option<u32> {
        let Origin::Dex(..) = self.origin else { return None };
        self.parsed().ok()?.dex_method_id(method)
    }

    fn is_trusted(&self) -> bool {
        matches!(self.origin, Origin::Image | Origin::File { is_trusted: true, .. })
    }

    fn line(&self, method: usize, pc: u32) -> Option<u32> {
        self.parsed().ok()?.line(method, pc)
    }

    fn lines(&self, method: usize) -> Option<Vec<(u32, u32)>> {
        self.parsed().ok()?.lines(method)
    }

    fn code_length(&self, method: usize) -> Option<u32> {
        self.parsed().ok()?.code_length(method)
    }

    fn variables(&self, method: usize) -> Vec<Variable<'static>> {
        self.parsed().map(|parsed| parsed.variables(method)).unwrap_or_default()
    }

    fn markers(&self, method: usize) -> Markers {
        markers_at(&self.markers, method)
    }

    fn is_stable(&self, field: usize) -> bool {
        self.parsed().is_ok_and(|parsed| parsed.is_stable(field))
    }

    fn details(&self) -> Result<ClassDetails<'static>> {
        self.details.get::<Details>().flatten().map_or_else(|| self.parsed()?.details(), Ok)
    }

    fn field_details(&self, field: usize) -> Result<MemberDetails<'static>> {
        self.parsed()?.field_details(field)
    }

    fn method_details(&self, method: usize) -> Result<MemberDetails<'static>> {
        self.parsed()?.method_details(method)
    }

    fn pool_entry(&self, index: u16) -> Option<PoolEntry<'static>> {
        self.parsed().ok()?.pool_entry(index)
    }

    fn pool_size(&self) -> u16 {
        self.parsed().map_or(0, |parsed| parsed.pool_size())
    }
}
