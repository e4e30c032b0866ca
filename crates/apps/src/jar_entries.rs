//! Reading a class file from a JAR in one step, where the JDK would make streams, an inflater and their cleaners.
//!
//! If the JAR is signed or anything is unusual, the JDK's own code reads it, and so reports every error.

use std::fs::File;
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::os::unix::fs::FileExt;

use grimsey_bytecode::descriptor::Kind;
use grimsey_dex::archive::{Extent, inflate};
use grimsey_jdk::bind::{around, jdk};
use grimsey_jdk::release::release;
use grimsey_runtime::{Handle, Implementation, Obj, Primitive};

const CENTRAL_HEADER: usize = 46;
const LOCAL_HEADER: usize = 30;
const STORED: u32 = 0;
const DEFLATED: u32 = 8;
/// Beyond this, a size is not believed before the bytes have been seen.
const MAX_SIZE: u32 = 1 << 20;

/// What takes the place of `Resource.getByteBuffer`, which would open a stream only to find that it has no buffer.
pub fn buffer_reader() -> Implementation {
    around(|t, original, arguments| match is_in_jar(arguments[0].handle().obj(t)) {
        true => Ok(Handle::NULL.into()),
        false => t.call(original, arguments),
    })
}

/// What takes the place of `Resource.getBytes`.
pub fn bytes_reader() -> Implementation {
    around(|t, original, arguments| {
        match locate(arguments[0].handle().obj(t)).and_then(|place| t.stopped(|| read_borrowed(place))) {
            Some(bytes) => t.new_primitive_array(Kind::Byte, &bytes).map(Into::into),
            None => t.call(original, arguments),
        }
    })
}

fn is_in_jar(resource: Obj) -> bool {
    resource.class().name.starts_with(release().loaders.jar_resource.class) && resource.class().loader.is_boot()
}

/// The offset of a JDK class's private field, which an update of the JDK may have changed.
fn offset_of(object: Obj, name: &str, is_kind: impl Fn(Kind) -> bool) -> Option<usize> {
    let mut fields = object.class().ancestry().filter(|class| class.loader.is_boot()).flat_map(|class| class.fields());
    let field = fields.find(|field| field.name == name.as_bytes() && !field.is_static())?;
    is_kind(field.kind).then_some(field.offset as usize)
}

fn follow<'t>(object: Obj<'t>, path: &[&str]) -> Option<Obj<'t>> {
    path.iter()
        .try_fold(object, |object, name| object.get_ref(offset_of(object, name, |kind| kind == Kind::Reference)?))
}

fn number<T: Primitive>(object: Obj, name: &str) -> Option<T> {
    Some(object.get(offset_of(object, name, |kind| kind != Kind::Reference && kind.size() == size_of::<T>())?))
}

/// A little-endian number.
fn at(header: &[u8], offset: usize, length: usize) -> u32 {
    header[offset..offset + length].iter().rev().fold(0, |sum, &byte| sum << 8 | u32::from(byte))
}

/// The descriptor of a resource's JAR, and its place there.
fn locate(resource: Obj) -> Option<(i32, Extent)> {
    let fields = &release().loaders.jar_resource;
    if !is_in_jar(resource) || follow(resource, fields.open_stream).is_some() {
        return None;
    }
    let jar = follow(resource, fields.jar).filter(|jar| jar.class().loader.is_boot())?;
    // The JDK clears the flag when it first finds that nothing is signed.
    let is_plain = number::<u8>(jar, fields.may_be_signed)? == 0 && follow(jar, fields.verifier).is_none();
    if !is_plain || number::<u8>(jar, fields.is_closed)? != 0 {
        return None;
    }
    let source = follow(jar, fields.source)?;

    // The latest entry that was looked up is nearly always this one.
    let directory = follow(source, fields.directory).filter(|it| it.class().name == b"[B")?.elements::<u8>();
    let position = usize::try_from(number::<i32>(jar, fields.last_position)?).ok()?;
    let (header, rest) = directory.get(position..)?.split_at_checked(CENTRAL_HEADER)?;
    let name = follow(resource, fields.entry_name).filter(|it| it.class().name == b"java/lang/String")?;
    let is_wanted = header.starts_with(b"PK\x01\x02") && rest.get(..at(header, 28, 2) as usize)? == name.string_mutf8();

    let (method, offset) = (at(header, 10, 2), at(header, 42, 4));
    let extent = Extent {
        offset: number::<u64>(source, fields.first_header)?.checked_add(offset.into())?,
        is_deflated: method == DEFLATED,
        stored_size: at(header, 20, 4),
        size: at(header, 24, 4),
        crc32: at(header, 16, 4),
    };
    let descriptor =
        number(follow(source, fields.descriptor.0)?, fields.descriptor.1).filter(|&descriptor| descriptor >= 0)?;
    (is_wanted && [STORED, DEFLATED].contains(&method) && offset != u32::MAX).then_some((descriptor, extent))
}

fn read_borrowed((descriptor, extent): (i32, Extent)) -> Option<Vec<u8>> {
    // SAFETY: it is only read from, at given offsets. If another thread closes the JAR meanwhile, a check fails.
    read(&ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) }), extent)
}

/// An entry's content, unless it is large or anything is wrong with it.
pub fn read(file: &File, extent: Extent) -> Option<Vec<u8>> {
    if extent.stored_size.max(extent.size) > MAX_SIZE {
        return None;
    }
    let (mut header, mut stored) = ([0; LOCAL_HEADER], vec![0; extent.stored_size as usize]);
    file.read_exact_at(&mut header, extent.offset).ok()?;
    if !header.starts_with(b"PK\x03\x04") {
        return None;
    }
    let start = extent.offset.checked_add(LOCAL_HEADER as u64 + u64::from(at(&header, 26, 2) + at(&header, 28, 2)))?;
    file.read_exact_at(&mut stored, start).ok()?;
    let is_right = |bytes: &Vec<u8>| bytes.len() == extent.size as usize && crc32fast::hash(bytes) == extent.crc32;
    if !extent.is_deflated {
        return Some(stored).filter(is_right);
    }
    let store = jdk().config.class_store;
    if let Some(bytes) = store.and_then(|store| store.inflated(&stored)).filter(is_right) {
        return Some(bytes);
    }
    let bytes = inflate(&stored, extent.size.into(), MAX_SIZE.into()).ok().filter(is_right)?;
    if let Some(store) = store {
        store.note_inflated(&stored, &bytes);
    }
    Some(bytes)
}
