//! The names in one DEX file, decoded once so that looking them up cannot fail.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use grimsey_bytecode::mutf8;
use grimsey_dex::{DexFile, EncodedMethod, FieldIndex, Instruction, MethodIndex, Opcode, ProtoIndex, TypeIndex};
use indexmap::IndexSet;

use crate::dex_profile::MAX_IDS;
use crate::error::from_dex;
use crate::{DexId, Error, Marker, Result, Version};

/// Names share their parts in the file, so a small one could spell out gigabytes. Real ones stay under 20 MB.
const MAX_NAME_BYTES: usize = 256 << 20;

const STATIC: u32 = 0x8;
const FINAL: u32 = 0x10;
const NATIVE: u32 = 0x100;
const CONSTRUCTOR: u32 = 0x1_0000;

/// How a profile's keys name an app's DEX files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keys {
    /// `classes.dex`, `classes2.dex`: as inside an APK, whose installer adds the rest.
    Packaged,
    /// `base.apk`, `base.apk!classes2.dex`: as on a device.
    Installed,
}

/// One DEX file of an [`App`](crate::App).
#[derive(Debug)]
pub struct AppDex {
    /// The APK that holds the file on a device, unless that is the base APK.
    pub(super) split: Option<String>,
    /// The file's place in multidex order, from 1.
    number: usize,
    /// Its place among the files of all splits, from 1.
    pub(super) number_in_app: usize,
    pub(super) marker: Marker,
    checksum: u32,
    container: Arc<Vec<u8>>,
    position_in_container: usize,
    types: IndexSet<Box<str>>,
    /// Each method id's class, and where its `name(parameters)result` is in `method_text`.
    methods: Vec<(u16, Range<u32>)>,
    method_text: String,
    method_index: OnceLock<HashMap<(u16, Box<str>), u16>>,
    class_defs: Vec<ClassDef>,
    /// By type index.
    definitions: Vec<Option<u16>>,
    /// By method index: the code offset of each method that the file declares.
    declarations: Vec<Option<u32>>,
}

/// A class that a DEX file defines.
#[derive(Debug)]
pub struct ClassDef {
    type_index: u16,
    pub(crate) superclass: Option<u16>,
    methods: Vec<u16>,
    is_clean: bool,
}

/// A virtual or interface call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call {
    /// The position in the method, in 16-bit code units.
    pub pc: u16,
    /// The method id that the instruction names.
    pub callee: u16,
    /// Whether that is a method of an interface.
    pub is_interface: bool,
}

/// What a method's code names, as indexes in its file.
#[derive(Default)]
pub(crate) struct Uses {
    pub methods: Vec<u16>,
    pub instantiated: Vec<u16>,
    /// The classes that it loads: those too, and the holders of its callees and of the static fields that it reads.
    pub classes: Vec<u16>,
}

impl ClassDef {
    /// The class's own type id.
    pub fn type_index(&self) -> u16 {
        self.type_index
    }

    /// The indexes of the methods that the class declares.
    pub fn methods(&self) -> &[u16] {
        &self.methods
    }

    /// Whether the class has no mutable static field, native method or static initialiser, so that its page in a boot
    /// image is likely to stay clean.
    pub fn is_clean(&self) -> bool {
        self.is_clean
    }
}

pub(super) fn decode(name: &[u8]) -> Cow<'_, str> {
    // DEX names may hold unpaired surrogates, which no rule can spell.
    mutf8::decode(name).unwrap_or_else(|| name.escape_ascii().to_string().into())
}

impl AppDex {
    /// Reads the DEX files in `bytes`: several in a version 041 container. `crc` is that of their zip entry.
    pub(super) fn read_all(location: &str, bytes: Vec<u8>, crc: Option<u32>) -> Result<Vec<Self>> {
        let container = Arc::new(bytes);
        let files = DexFile::parse_all(location, &container).map_err(from_dex)?;
        let read = |(position, file): (usize, &DexFile<'_>)| {
            if crc.is_none() {
                file.verify_checksum().map_err(from_dex)?;
            }
            let mut dex = Self {
                split: None,
                number: position + 1,
                number_in_app: position + 1,
                marker: Marker::of(file),
                checksum: crc.map_or(file.checksum(), |crc| crc.wrapping_add(position as u32)),
                container: Arc::clone(&container),
                position_in_container: position,
                types: IndexSet::new(),
                methods: Vec::new(),
                method_text: String::new(),
                method_index: OnceLock::new(),
                class_defs: Vec::new(),
                definitions: Vec::new(),
                declarations: Vec::new(),
            };
            dex.read_names(file)?;
            dex.read_classes(file)?;
            Ok(dex)
        };
        files.iter().enumerate().map(read).collect()
    }

    fn read_names(&mut self, file: &DexFile<'_>) -> Result<()> {
        let fault = |error: Error| error.in_file(file.name());
        if [file.type_count(), file.method_count(), file.proto_count(), file.class_count()].iter().any(|&n| n > MAX_IDS)
        {
            return Err(fault(Error::limit(format!("a profile cannot index a table of more than {MAX_IDS} ids"))));
        }
        let mut budget = MAX_NAME_BYTES;
        let mut spend = |bytes: usize| {
            let too_much = || fault(Error::limit(format!("the names come to more than {MAX_NAME_BYTES} bytes")));
            budget = budget.checked_sub(bytes).ok_or_else(too_much)?;
            Ok::<(), Error>(())
        };
        for index in 0..file.type_count() {
            let descriptor = decode(file.descriptor(TypeIndex(index)).map_err(from_dex)?);
            spend(descriptor.len())?;
            if !self.types.insert(descriptor.into()) {
                return Err(fault(Error::malformed(format!("type id {index} repeats an earlier one"))));
            }
        }
        let mut protos = Vec::new();
        for index in 0..file.proto_count() {
            let proto = file.proto(ProtoIndex(index)).map_err(from_dex)?;
            let mut text = String::from("(");
            for (id, after) in proto.parameters.iter().map(|id| (id, "")).chain([(proto.result, ")")]) {
                let descriptor = &self.types[usize::from(self.checked_type(file, id)?)];
                spend(descriptor.len() + 1)?;
                text.extend([after, descriptor]);
            }
            protos.push(text);
        }
        for index in 0..file.method_count() {
            let id = file.method(MethodIndex(index)).map_err(from_dex)?;
            let name = decode(file.string(id.name).map_err(from_dex)?);
            file.proto(id.proto).map_err(from_dex)?;
            let (start, proto) = (self.method_text.len(), &protos[id.proto.0 as usize]);
            spend(name.len() + proto.len())?;
            self.method_text.extend([&name, proto.as_str()]);
            self.methods.push((self.checked_type(file, id.class)?, start as u32..self.method_text.len() as u32));
        }
        Ok(())
    }

    fn read_classes(&mut self, file: &DexFile<'_>) -> Result<()> {
        self.definitions = vec![None; self.types.len()];
        self.declarations = vec![None; self.methods.len()];
        let twice =
            |what: &str, index| Error::malformed(format!("{what} {index} is defined twice")).in_file(file.name());
        let mut static_and_instance_fields = 0;
        for (position, class) in file.class_defs().enumerate() {
            let type_index = self.checked_type(file, class.class)?;
            if self.definitions[usize::from(type_index)].replace(position as u16).is_some() {
                return Err(twice("type", class.class.0));
            }
            let data = file.class_data(&class).map_err(from_dex)?;
            static_and_instance_fields += data.static_fields.len() + data.instance_fields.len();
            if static_and_instance_fields > file.field_count() as usize {
                return Err(
                    Error::malformed("classes declare more fields than there are field ids").in_file(file.name())
                );
            }
            let mut methods = Vec::new();
            for method in data.methods() {
                file.method(method.method).map_err(from_dex)?;
                if self.declarations[method.method.0 as usize].replace(method.code_offset).is_some() {
                    return Err(twice("method", method.method.0));
                }
                methods.push(method.method.0 as u16);
            }
            let dirties = |flags: u32| flags & NATIVE != 0 || flags & (STATIC | CONSTRUCTOR) == STATIC | CONSTRUCTOR;
            let is_clean = data.static_fields.iter().all(|field| field.flags & FINAL != 0)
                && !data.methods().any(|method| dirties(method.flags));
            let superclass = class.superclass.map(|id| self.checked_type(file, id)).transpose()?;
            self.class_defs.push(ClassDef { type_index, superclass, methods, is_clean });
        }
        Ok(())
    }

    fn checked_type(&self, file: &DexFile<'_>, id: TypeIndex) -> Result<u16> {
        crate::profile::check_index("type", id.0, Some(self.types.len() as u32))
            .map_err(|error| error.in_file(file.name()))?;
        Ok(id.0 as u16)
    }

    pub(super) fn place(&mut self, split: Option<&str>, number: usize) {
        (self.split, self.number) = (split.map(str::to_owned), number);
    }

    /// The checksum by which a profile knows this file.
    pub fn checksum(&self) -> u32 {
        self.checksum
    }

    /// This file as a profile lists it under `key`.
    pub fn id(&self, key: String) -> DexId {
        DexId::new(key, self.checksum).with_sizes(self.methods.len() as u32, self.types.len() as u32)
    }

    /// Where the file is when its APK is at `apk`: that itself for `classes.dex`, then `apk!classes2.dex` and so on.
    pub fn location(&self, apk: &str, version: Version) -> String {
        match self.number {
            1 => apk.to_owned(),
            number => format!("{apk}{}classes{number}.dex", version.key_separator()),
        }
    }

    /// The file's key. A bundle's feature module `pay` is the APK `split_pay.apk` in both styles.
    ///
    /// An app's installer gives up on the whole profile if a key has a separator. So there a module's further files are
    /// numbered on from the base's, and Android finds them by checksum.
    pub fn key(&self, style: Keys, version: Version) -> String {
        match (&self.split, style, self.number) {
            (Some(_), Keys::Packaged, 2..) => format!("classes{}.dex", self.number_in_app),
            (Some(split), ..) => self.location(split, version),
            (None, Keys::Installed, _) => self.location("base.apk", version),
            (None, Keys::Packaged, 1) => "classes.dex".to_owned(),
            (None, Keys::Packaged, number) => format!("classes{number}.dex"),
        }
    }

    /// A key in the style of another entry's, with its annotation.
    pub(crate) fn key_beside(&self, other: &DexId, version: Version) -> String {
        let (base, annotation) = other.split_key();
        let apk = base.split(version.key_separator()).next().unwrap_or(base);
        let key = match apk {
            _ if apk.starts_with("classes") && apk.ends_with(".dex") => self.key(Keys::Packaged, version),
            _ if self.split.is_some() || apk.starts_with("split_") => self.key(Keys::Installed, version),
            _ => self.location(apk, version),
        };
        annotation.map_or_else(|| key.clone(), |package| format!("{key}:{package}"))
    }

    /// The descriptor of a type id.
    pub fn descriptor(&self, type_index: u16) -> Option<&str> {
        self.types.get_index(type_index.into()).map(|descriptor| &**descriptor)
    }

    /// The type id with a descriptor.
    pub fn find_type(&self, descriptor: &str) -> Option<u16> {
        self.types.get_index_of(descriptor).map(|index| index as u16)
    }

    /// A method id's class and its `name(parameters)result`.
    pub fn method(&self, method: u16) -> Option<(&str, &str)> {
        let (class, text) = self.methods.get(usize::from(method))?;
        Some((self.descriptor(*class)?, &self.method_text[text.start as usize..text.end as usize]))
    }

    /// The method id with a class and a `name(parameters)result`, whether declared here or only called.
    pub fn find_method(&self, class: &str, method: &str) -> Option<u16> {
        let index = self.method_index.get_or_init(|| {
            let ids = (0..=u16::MAX).zip(&self.methods);
            ids.map(|(index, (class, text))| {
                ((*class, self.method_text[text.start as usize..text.end as usize].into()), index)
            })
            .collect()
        });
        index.get(&(self.find_type(class)?, method.into())).copied()
    }

    /// The classes that the file defines, by definition index.
    pub fn class_defs(&self) -> &[ClassDef] {
        &self.class_defs
    }

    /// The definition of a type id, if it is in this file.
    pub fn class_def(&self, type_index: u16) -> Option<&ClassDef> {
        self.class_def_index(type_index).map(|index| &self.class_defs[usize::from(index)])
    }

    pub(crate) fn class_def_index(&self, type_index: u16) -> Option<u16> {
        *self.definitions.get(usize::from(type_index))?
    }

    pub(crate) fn declares(&self, method: u16) -> bool {
        self.code_offset(method).is_some()
    }

    /// Whether the file declares a method, and it is neither abstract nor native.
    pub fn has_code(&self, method: u16) -> bool {
        self.code_offset(method).is_some_and(|offset| offset != 0)
    }

    /// The bytes of each method's instructions, by method index; 0 for one that has no code here.
    pub fn code_sizes(&self) -> Result<Vec<u32>> {
        let files = self.parse()?;
        let size = |(index, offset): (u32, &Option<u32>)| {
            let encoded = EncodedMethod { method: MethodIndex(index), flags: 0, code_offset: offset.unwrap_or(0) };
            let code = files[self.position_in_container].code(&encoded).map_err(from_dex)?;
            Ok(code.map_or(0, |code| code.size().saturating_mul(2)))
        };
        (0..).zip(&self.declarations).map(size).collect()
    }

    fn parse(&self) -> Result<Vec<DexFile<'_>>> {
        DexFile::parse_all(&self.key(Keys::Packaged, Version::V015), &self.container).map_err(from_dex)
    }

    fn code_offset(&self, method: u16) -> Option<u32> {
        *self.declarations.get(usize::from(method))?
    }

    /// The virtual and interface calls that a profile can describe in a method, by ascending pc.
    pub fn calls(&self, method: u16) -> Result<Vec<Call>> {
        let mut calls = Vec::new();
        self.for_each_instruction(method, |_, instruction| {
            if let (true, Ok(pc)) = (instruction.opcode.has_inline_cache(), u16::try_from(instruction.pc)) {
                let is_interface = matches!(instruction.opcode, Opcode::InvokeInterface | Opcode::InvokeInterfaceRange);
                calls.push(Call { pc, callee: instruction.index as u16, is_interface });
            }
        })?;
        Ok(calls)
    }

    pub(crate) fn uses(&self, method: u16) -> Result<Uses> {
        let mut uses = Uses::default();
        self.for_each_instruction(method, |file, Instruction { opcode, index, .. }| {
            if (Opcode::InvokeVirtual..=Opcode::InvokeInterfaceRange).contains(&opcode) {
                uses.methods.push(index as u16);
                uses.classes.extend(self.methods.get(index as usize).map(|callee| callee.0));
            } else if (Opcode::Sget..=Opcode::SgetShort).contains(&opcode) {
                uses.classes.extend(file.field(FieldIndex(index)).map(|field| field.class.0 as u16));
            } else if opcode == Opcode::NewInstance {
                uses.instantiated.push(index as u16);
                uses.classes.push(index as u16);
            }
        })?;
        Ok(uses)
    }

    fn for_each_instruction(&self, method: u16, mut visit: impl FnMut(&DexFile<'_>, Instruction)) -> Result<()> {
        let Some(code_offset) = self.code_offset(method) else { return Ok(()) };
        let files = self.parse()?;
        let file = &files[self.position_in_container];
        let encoded = EncodedMethod { method: MethodIndex(method.into()), flags: 0, code_offset };
        let Some(code) = file.code(&encoded).map_err(from_dex)? else { return Ok(()) };
        for instruction in code.instructions() {
            visit(file, instruction.map_err(from_dex)?);
        }
        Ok(())
    }
}
