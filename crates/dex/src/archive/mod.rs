//! APKs, app bundles and other zip archives, held in memory.

mod writer;

use std::borrow::Cow;

use flate2::{Crc, Decompress, FlushDecompress};
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};

pub use self::writer::ArchiveWriter;
use crate::{Cause, FormatError, Result};

/// The most that one entry may inflate to: 1 GiB.
pub const MAX_INFLATED_SIZE: u64 = 1 << 30;
/// An entry, and an archive's code together, may also inflate to only so many times the archive, or else so many bytes.
/// Code shrinks to about a third, so only a zip bomb comes near.
const MAX_GROWTH: u64 = 32;
const ALWAYS_ALLOWED: u64 = 64 << 20;
/// Deflate cannot shrink data by more than this factor, so a larger claim is false.
const MAX_DEFLATE_RATIO: u64 = 1032;

pub struct Archive<'a> {
    name: String,
    bytes: &'a [u8],
    zip: ZipSliceArchive<&'a [u8]>,
}

/// What the central directory says of an entry.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Such as `classes2.dex`.
    pub name: String,
    pub crc32: u32,
    /// The size once inflated.
    pub size: u64,
    offset: u64,
    method: CompressionMethod,
    wayfinder: ZipArchiveEntryWayfinder,
}

/// Where a small entry is, for a reader that has the archive as a file.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// Of its local header.
    pub offset: u64,
    pub is_deflated: bool,
    pub stored_size: u32,
    pub size: u32,
    pub crc32: u32,
}

impl Entry {
    /// `None` unless it is stored or deflated, and under 4 GiB.
    pub fn extent(&self) -> Option<Extent> {
        let is_deflated = self.method == CompressionMethod::DEFLATE;
        let (stored_size, size) = (self.wayfinder.compressed_size_hint().try_into().ok()?, self.size.try_into().ok()?);
        let extent = Extent { offset: self.offset, is_deflated, stored_size, size, crc32: self.crc32 };
        (is_deflated || self.method == CompressionMethod::STORE).then_some(extent)
    }
}

impl<'a> Archive<'a> {
    /// Finds the central directory. `name` is for errors.
    pub fn parse(name: &str, bytes: &'a [u8]) -> Result<Self> {
        let zip = ZipArchive::from_slice(bytes).map_err(|error| zip_error(name, 0, error))?;
        Ok(Self { name: name.to_owned(), bytes, zip })
    }

    /// Whether `bytes` start as a zip archive does.
    pub fn has_magic(bytes: &[u8]) -> bool {
        bytes.starts_with(b"PK")
    }

    /// The entries whose names are `wanted`, in the order of the directory. Fails for a zip bomb.
    pub fn entries(&self, mut wanted: impl FnMut(&[u8]) -> bool) -> Result<Vec<Entry>> {
        let (mut entries, mut code_size) = (Vec::new(), 0u64);
        for record in self.zip.entries() {
            let record = record.map_err(|error| zip_error(&self.name, self.zip.directory_offset(), error))?;
            let path = record.file_path();
            if path.as_ref().ends_with(b".class") || path.as_ref().ends_with(b".dex") {
                code_size = code_size.saturating_add(record.uncompressed_size_hint());
            }
            if wanted(path.as_ref()) {
                entries.push(Entry {
                    name: String::from_utf8_lossy(path.as_ref()).into_owned(),
                    crc32: record.crc32(),
                    size: record.uncompressed_size_hint(),
                    offset: record.local_header_offset(),
                    method: record.compression_method(),
                    wayfinder: record.wayfinder(),
                });
            }
        }
        let (size, limit) = (code_size, self.inflation_limit());
        if size > limit {
            Err(FormatError::new(&self.name, 0, Cause::TooMuchCode { size, limit }))
        } else {
            Ok(entries)
        }
    }

    /// Whether every entry is stored or deflated and not encrypted, with a UTF-8 name and whole extra fields.
    pub fn is_ordinary(&self) -> bool {
        self.zip.entries().all(|record| {
            record.is_ok_and(|record| {
                let mut fields = record.extra_fields();
                while fields.next().is_some() {}
                [CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&record.compression_method())
                    && !record.flags().is_encrypted()
                    && str::from_utf8(record.file_path().as_ref()).is_ok()
                    && fields.remaining_bytes().is_empty()
            })
        })
    }

    /// The pairs of an APK's signing block, which lies just before the directory and has its size at both ends.
    pub fn signing_block(&self) -> Result<Option<&'a [u8]>> {
        let before = self.bytes.get(..self.zip.directory_offset() as usize).unwrap_or_default();
        let Some((rest, size)) = before.strip_suffix(b"APK Sig Block 42").and_then(<[u8]>::split_last_chunk) else {
            return Ok(None);
        };
        let start = (before.len() as u64).checked_sub(u64::from_le_bytes(*size)).and_then(|at| at.checked_sub(8));
        let pairs = start.and_then(|start| rest.get(start as usize..)?.strip_prefix(size));
        let cause = Cause::Malformed("the signing block's two sizes differ");
        pairs.map(Some).ok_or_else(|| FormatError::new(&self.name, rest.len(), cause))
    }

    fn inflation_limit(&self) -> u64 {
        ALWAYS_ALLOWED.max(MAX_GROWTH * self.bytes.len() as u64)
    }

    /// `classes.dex`, `classes2.dex` and so on. As on Android, the first missing number ends the list.
    pub fn dex_entries(&self) -> Result<Vec<Entry>> {
        self.dex_entries_in("")
    }

    /// The same under a `folder` that ends in a slash, such as an app bundle's `base/dex/`.
    pub fn dex_entries_in(&self, folder: &str) -> Result<Vec<Entry>> {
        let number = |name: &[u8]| name.strip_prefix(folder.as_bytes()).and_then(multidex_number);
        let mut entries = self.entries(|name| number(name).is_some())?;
        entries.sort_by_cached_key(|entry| number(entry.name.as_bytes()));
        entries.dedup_by(|later, first| later.name == first.name);
        let unbroken = entries.iter().zip(1..).take_while(|&(entry, at)| number(entry.name.as_bytes()) == Some(at));
        entries.truncate(unbroken.count());
        Ok(entries)
    }

    /// Such as `app.apk!classes2.dex`.
    pub fn location(&self, entry: &Entry) -> String {
        format!("{}!{}", self.name, entry.name)
    }

    /// An entry's bytes as the archive has them, if they are deflated.
    pub fn deflated(&self, entry: &Entry) -> Option<&'a [u8]> {
        if entry.method != CompressionMethod::DEFLATE {
            return None;
        }
        let (start, end) = self.zip.get_entry(entry.wayfinder).ok()?.compressed_data_range();
        self.bytes.get(start as usize..end as usize)
    }

    /// The content of an entry, checked against its CRC. A stored entry is borrowed.
    pub fn read(&self, entry: &Entry) -> Result<Cow<'a, [u8]>> {
        let error = |cause| FormatError::new(&self.location(entry), 0, cause);
        let local = self.zip.get_entry(entry.wayfinder).map_err(|error| zip_error(&self.name, entry.offset, error))?;
        let (start, end) = local.compressed_data_range();
        let data = self.bytes.get(start as usize..end as usize).ok_or_else(|| error(Cause::PastEnd("the entry")))?;
        let content = match entry.method {
            CompressionMethod::STORE => Cow::Borrowed(data),
            CompressionMethod::DEFLATE => Cow::Owned(inflate(data, entry.size, self.inflation_limit()).map_err(error)?),
            other => return Err(error(Cause::Zip(format!("compression method {other} is not supported")))),
        };
        if content.len() as u64 != entry.size {
            return Err(error(Cause::Malformed("the entry does not have the size that the directory records")));
        }
        let mut crc = Crc::new();
        crc.update(&content);
        if crc.sum() != entry.crc32 {
            return Err(error(Cause::Checksum { expected: entry.crc32, actual: crc.sum() }));
        }
        Ok(content)
    }
}

/// 1 for `classes.dex`, 2 for `classes2.dex`, and so on.
fn multidex_number(name: &[u8]) -> Option<u32> {
    match name.strip_prefix(b"classes")?.strip_suffix(b".dex")? {
        [] => Some(1),
        digits @ [b'1'..=b'9', ..] => str::from_utf8(digits).ok()?.parse().ok().filter(|&number| number > 1),
        _ => None,
    }
}

/// The result may have another length than the `size` that is claimed, which the caller has to check.
pub fn inflate(data: &[u8], size: u64, limit: u64) -> std::result::Result<Vec<u8>, Cause> {
    let limit = limit.min(MAX_INFLATED_SIZE);
    if size > limit {
        return Err(Cause::TooLarge { size, limit });
    }
    // One spare byte shows up an entry that is longer than it claims.
    let mut content = vec![0; size.min(data.len() as u64 * MAX_DEFLATE_RATIO) as usize + 1];
    let mut inflater = Decompress::new(false);
    inflater.decompress(data, &mut content, FlushDecompress::Finish).map_err(|error| Cause::Zip(error.to_string()))?;
    content.truncate(inflater.total_out() as usize);
    Ok(content)
}

fn zip_error(file: &str, offset: u64, error: rawzip::Error) -> FormatError {
    FormatError::new(file, offset as usize, Cause::Zip(error.to_string()))
}
