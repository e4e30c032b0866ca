//! Reads classes from the JDK's `lib/modules`.
//!
//! The file is a header, a perfect hash table from resource names to locations, a string table, and
//! the resources. Opening reads the header alone, and a class is a slice of the mapping.
//!
//! `jimage-rs` was not used: it cannot tell which module holds a package, takes names only as UTF-8,
//! and panics on a truncated image.

use std::borrow::Cow;
use std::ffi::CStr;
use std::fs::{File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use memmap2::Mmap;

use crate::{Error, Jdk, mapping, shared_strings};

const MAGIC: usize = 0xCAFE_DADA;
const VERSION: usize = 0x0001_0000;
const HEADER_LEN: usize = 28;
const HASH_PRIME: u32 = 0x0100_0193;
/// A compressed resource starts with a magic number, two sizes, its method's name and two more fields.
const COMPRESSION_HEADER_LEN: usize = 29;
const COMPRESSION_MAGIC: usize = 0xCAFE_FAFA;
const CONTENT_LEN_AT: usize = 12;
const COMPRESSION_METHOD_AT: usize = 20;
/// A file's times are coarse, so it could be changed again within this many seconds and keep them.
const SETTLING_TIME: u64 = 3;

/// The JDK's module image.
#[derive(Debug)]
pub struct Image {
    path: PathBuf,
    file: File,
    stamp: Option<u64>,
    bytes: Mmap,
    buckets: usize,
    locations: Range<usize>,
    strings: Range<usize>,
}

/// Where a resource is, and its name as four offsets into the string table.
struct Location {
    module: usize,
    parent: usize,
    base: usize,
    extension: usize,
    offset: usize,
    compressed_len: usize,
    len: usize,
}

impl Image {
    pub fn open(jdk: &Jdk) -> Result<Image, Error> {
        Self::open_file(&jdk.home().join("lib/modules"))
    }

    /// Of any release.
    pub fn open_file(path: &Path) -> Result<Image, Error> {
        let (file, bytes) = mapping::open(path)?;
        let stamp = file.metadata().ok().and_then(stamp_of);
        let header = [0, 4, 16, 20, 24].map(|at| word(&bytes, at));
        let [Some(MAGIC), Some(VERSION), Some(buckets @ 1..), Some(locations_len), Some(strings_len)] = header else {
            return Err(Error::at(path.display(), "not a little-endian module image of version 1.0"));
        };
        let tables_end = HEADER_LEN + 8 * buckets;
        let locations = tables_end..tables_end + locations_len;
        let strings = locations.end..locations.end + strings_len;
        if strings.end > bytes.len() {
            return Err(Error::at(path.display(), "the module image is truncated"));
        }
        let image = Image { path: path.to_owned(), file, stamp, bytes, buckets, locations, strings };
        // Refuse an image that cannot boot here, where the message can still name it.
        match image.class("java.base", b"java/lang/Object")? {
            Some(_) => Ok(image),
            None => Err(Error::at(path.display(), "the module image has no java.lang.Object")),
        }
    }

    /// If two images have the same stamp, they are one file, which has not been changed. Its path plays no part.
    pub fn stamp(&self) -> Option<u64> {
        self.stamp
    }

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Reads a class that is a slice of the mapping. To touch it would make many pages around it resident too.
    pub fn copy(&self, class: &[u8]) -> Option<Vec<u8>> {
        let (offset, mut copy) = (class.as_ptr().addr().checked_sub(self.bytes.as_ptr().addr())?, vec![0; class.len()]);
        self.file.read_exact_at(&mut copy, offset as u64).ok().map(|()| copy)
    }

    /// The module that holds the classes of `package`, which is spelled like `java/lang`.
    pub fn module_of(&self, package: &[u8]) -> Option<&str> {
        let dotted = package.iter().map(|&byte| if byte == b'/' { b'.' } else { byte });
        let name: Vec<u8> = b"/packages/".iter().copied().chain(dotted).collect();
        // One (is empty, module name) pair for each module that has a folder of this name.
        let mut pairs = self.stored(&self.locate(&name)?)?.chunks_exact(8);
        let holder = pairs.find(|pair| word(pair, 0) == Some(0))?;
        str::from_utf8(self.string(word(holder, 4)?)?).ok()
    }

    /// The class file of `name`, which is spelled like `java/lang/String`.
    pub fn class(&self, module: &str, name: &[u8]) -> Result<Option<Cow<'_, [u8]>>, Error> {
        self.resource(&[b"/", module.as_bytes(), b"/", name, b".class"].concat())
    }

    /// The names of all its classes, in no order.
    pub fn class_names(&self) -> impl Iterator<Item = String> {
        (0..self.buckets).filter_map(|index| {
            let location = self.location(word(&self.bytes, HEADER_LEN + 4 * (self.buckets + index))?)?;
            let [package, base, extension] =
                [location.parent, location.base, location.extension].map(|at| self.string(at));
            let (package, base) = (str::from_utf8(package?).ok()?, str::from_utf8(base?).ok()?);
            (extension? == b"class" && !package.is_empty()).then(|| format!("{package}/{base}"))
        })
    }

    /// What `jlink --add-options` has stored.
    pub fn options(&self) -> Result<Option<Cow<'_, [u8]>>, Error> {
        self.resource(b"/java.base/jdk/internal/vm/options")
    }

    fn resource(&self, resource: &[u8]) -> Result<Option<Cow<'_, [u8]>>, Error> {
        let Some(location) = self.locate(resource) else { return Ok(None) };
        let content = match self.stored(&location) {
            None => Err("the module image is truncated".to_owned()),
            Some(stored) if location.compressed_len == 0 => Ok(Cow::Borrowed(stored)),
            Some(stored) => self.decompress(stored).map(Cow::Owned),
        };
        let place = || format!("{}!{}", self.path.display(), resource.escape_ascii());
        content.map(Some).map_err(|cause| Error::at(place(), cause))
    }

    fn decompress(&self, stored: &[u8]) -> Result<Vec<u8>, String> {
        let method = word(stored, COMPRESSION_METHOD_AT).and_then(|name| self.string(name));
        let (method, payload) = method.zip(stored.get(COMPRESSION_HEADER_LEN..)).ok_or("damaged compression header")?;
        let (len, mut content) = (word(stored, CONTENT_LEN_AT).unwrap_or_default(), Vec::new());
        let is_whole = match method {
            b"zip" => {
                let read = flate2::bufread::ZlibDecoder::new(payload).take(len as u64).read_to_end(&mut content);
                read.is_ok_and(|read| read == len)
            }
            b"compact-cp" => shared_strings::expand(payload, &|at| self.string(at), &mut content).is_some(),
            _ => return Err(format!("{} compression is not supported", method.escape_ascii())),
        };
        match word(&content, 0) {
            _ if !is_whole => Err("damaged compressed data".to_owned()),
            // Both methods may have been applied.
            Some(COMPRESSION_MAGIC) if method == b"zip" && content.len() > stored.len() => self.decompress(&content),
            _ => Ok(content),
        }
    }

    fn locate(&self, name: &[u8]) -> Option<Location> {
        let bucket = |seed| hash(name, seed) % self.buckets;
        let index = match word(&self.bytes, HEADER_LEN + 4 * bucket(HASH_PRIME))? as i32 {
            0 => return None,
            direct @ ..0 => !direct as usize,
            seed => bucket(seed as u32),
        };
        let location = self.location(word(&self.bytes, HEADER_LEN + 4 * (self.buckets + index))?)?;
        // The hash is perfect only for names that are present.
        let parts =
            [(b'/', location.module), (b'/', location.parent), (b'/', location.base), (b'.', location.extension)];
        let mut rest = name;
        for (separator, part) in parts {
            let part = self.string(part)?;
            if !part.is_empty() {
                rest = rest.strip_prefix(&[separator])?.strip_prefix(part)?;
            }
        }
        rest.is_empty().then_some(location)
    }

    /// Decodes a run of attributes: each is a byte of kind and length, then a big-endian value.
    fn location(&self, at: usize) -> Option<Location> {
        let mut rest = self.bytes[self.locations.clone()].get(at..)?;
        let mut values = [0; 8];
        while let [tag @ 8..=255, tail @ ..] = rest {
            let (value, tail) = tail.split_at_checked(usize::from(tag & 7) + 1)?;
            *values.get_mut(usize::from(tag >> 3))? = value.iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
            rest = tail;
        }
        let [_, module, parent, base, extension, offset, compressed_len, len] = values;
        Some(Location { module, parent, base, extension, offset, compressed_len, len })
    }

    fn stored(&self, location: &Location) -> Option<&[u8]> {
        let len = if location.compressed_len == 0 { location.len } else { location.compressed_len };
        self.bytes[self.strings.end..].get(location.offset..)?.get(..len)
    }

    fn string(&self, at: usize) -> Option<&[u8]> {
        CStr::from_bytes_until_nul(self.bytes[self.strings.clone()].get(at..)?).ok().map(CStr::to_bytes)
    }
}

fn stamp_of(file: Metadata) -> Option<u64> {
    let (now, mut hasher) = (SystemTime::now().duration_since(UNIX_EPOCH).ok()?.as_secs() as i64, DefaultHasher::new());
    (file.dev(), file.ino(), file.len(), file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec())
        .hash(&mut hasher);
    (now.abs_diff(file.ctime()) >= SETTLING_TIME).then(|| hasher.finish())
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

fn hash(name: &[u8], seed: u32) -> usize {
    (name.iter().fold(seed, |hash, &byte| hash.wrapping_mul(HASH_PRIME) ^ u32::from(byte)) & 0x7FFF_FFFF) as usize
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    fn jdk() -> Jdk {
        Jdk::find(std::env::var_os("GRIMSEY_TEST_JDK").as_deref().map(Path::new)).unwrap()
    }

    fn installed() -> Image {
        Image::open(&jdk()).unwrap()
    }

    #[test]
    fn packages_map_to_the_module_that_has_their_classes() {
        let image = installed();
        assert_eq!(image.module_of(b"java/lang"), Some("java.base"));
        assert_eq!(image.module_of(b"java/util/logging"), Some("java.logging"));
        assert_eq!(image.module_of(b"sun/misc"), Some("jdk.unsupported"));
        for absent in ["java", "com/sun", "org/h2", ""] {
            assert_eq!(image.module_of(absent.as_bytes()), None, "{absent}");
        }
    }

    #[test]
    fn classes_are_found_by_their_exact_name() {
        let image = installed();
        let entry = image.class("java.base", b"java/util/Map$Entry").unwrap().unwrap();
        assert!(entry.starts_with(b"\xCA\xFE\xBA\xBE"));
        assert!(entry.windows(8).any(|text| text == b"setValue"));
        assert!(image.class("java.sql", b"java/util/Map").unwrap().is_none());
        for n in 0..1000 {
            assert!(image.class("java.base", format!("java/util/Map{n}").as_bytes()).unwrap().is_none());
        }
    }

    #[test]
    fn a_file_that_has_just_been_written_has_no_stamp() {
        let file = tempfile::tempfile().unwrap();
        assert_eq!(stamp_of(file.metadata().unwrap()), None);
        assert!(installed().stamp().is_some() && installed().stamp() == installed().stamp());
    }

    #[test]
    fn a_truncated_image_is_an_error() {
        let (image, folder) = (installed(), tempfile::tempdir().unwrap());
        let path = folder.path().join("modules");
        for len in [0, 27, 1000, image.strings.end] {
            std::fs::write(&path, &image.bytes[..len]).unwrap();
            let message = Image::open_file(&path).unwrap_err().to_string();
            assert!(message.contains("module image"), "{message}");
        }
    }

    #[test]
    fn a_compressed_image_gives_the_same_classes() {
        if !jdk().home().join("jmods").exists() {
            return eprintln!("skipped: this JDK has no jmods to link");
        }
        for level in [1, 2] {
            let folder = tempfile::tempdir().unwrap();
            let home = folder.path().join("jre");
            let mut jlink = Command::new(jdk().home().join("bin/jlink"));
            jlink.arg(format!("--compress={level}:filter=**/java/lang/**")).args(["--add-options", " -Da=b"]);
            jlink.args(["--add-modules=java.base", "--disable-plugin=generate-jli-classes", "--output"]).arg(&home);
            assert!(jlink.status().unwrap().success());
            let (plain, compressed) = (installed(), Image::open(&Jdk::find(Some(&home)).unwrap()).unwrap());
            for name in ["String", "Math", "Class", "invoke/MethodHandles", "reflect/Proxy"] {
                let name = format!("java/lang/{name}");
                let class = compressed.class("java.base", name.as_bytes()).unwrap();
                assert!(matches!(class, Some(Cow::Owned(_))));
                assert_eq!(class, plain.class("java.base", name.as_bytes()).unwrap());
            }
            assert_eq!(compressed.options().unwrap().unwrap().trim_ascii(), b"-Da=b");
        }
    }
}
