//! Takes entries out of a mapped zip file.

use std::fmt::Display;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use flate2::{Crc, Decompress, FlushDecompress, Status};
use memmap2::{MmapMut, MmapOptions};
use rawzip::{CompressionMethod, ZipArchive, ZipFileHeaderRecord, ZipSliceArchive};

use crate::Error;

/// Far above any DEX file or manifest: 65,536 methods come to about 10 MB.
const MAX_ENTRY_LEN: u64 = 1 << 30;
/// Deflate cannot expand its input by more than this.
const MAX_DEFLATE_RATIO: usize = 1032;

pub(crate) struct Archive<'a> {
    path: PathBuf,
    zip: ZipSliceArchive<&'a [u8]>,
}

/// An entry that has been located but not yet inflated.
pub(crate) struct Entry<'a> {
    /// `archive!name`
    pub location: String,
    /// The entry's bytes as they are in the archive.
    pub packed: &'a [u8],
    method: CompressionMethod,
    len: u64,
    crc: u32,
}

pub(crate) enum Content<'a> {
    Stored(&'a [u8]),
    Inflated(MmapMut),
}

impl<'a> Archive<'a> {
    pub fn open(path: &Path, bytes: &'a [u8]) -> Result<Self, Error> {
        let zip = ZipArchive::from_slice(bytes).map_err(|_| {
            let cause = match bytes {
                [] => "the file is empty",
                [b'P', b'K', ..] => "the archive is truncated or damaged: it has no zip directory",
                [0xCA, 0xFE, 0xBA, 0xBE, ..] => "a class file: name the folder that holds its package instead",
                _ => "not a DEX file or a zip archive (APK, JAR)",
            };
            Error::at(path.display(), cause)
        })?;
        Ok(Self { path: path.to_owned(), zip })
    }

    /// Walks the directory once, and returns the entries for whose name `select` gives a key.
    pub fn select<K>(&self, select: impl Fn(&[u8]) -> Option<K>) -> Result<Vec<(K, Entry<'a>)>, Error> {
        let mut chosen = Vec::new();
        for record in self.zip.entries() {
            let record = record.map_err(|error| Error::at(self.path.display(), damaged(error)))?;
            if let Some(key) = select(record.file_path().as_bytes()) {
                chosen.push((key, self.entry(&record)?));
            }
        }
        Ok(chosen)
    }

    fn entry(&self, record: &ZipFileHeaderRecord<'_>) -> Result<Entry<'a>, Error> {
        let location = format!("{}!{}", self.path.display(), record.file_path().as_bytes().escape_ascii());
        let local = self.zip.get_entry(record.wayfinder()).map_err(|error| Error::at(&location, damaged(error)))?;
        let (start, end) = local.compressed_data_range();
        let whole: &'a [u8] = self.zip.get_ref();
        Ok(Entry {
            location,
            packed: &whole[start as usize..end as usize],
            method: record.compression_method(),
            len: record.uncompressed_size_hint(),
            crc: record.crc32(),
        })
    }
}

impl<'a> Entry<'a> {
    pub fn is_compressed(&self) -> bool {
        self.method != CompressionMethod::STORE
    }

    pub fn content(&self) -> Result<Content<'a>, Error> {
        match self.method {
            CompressionMethod::STORE => Ok(Content::Stored(self.packed)),
            CompressionMethod::DEFLATE => self.inflate().map(Content::Inflated),
            other => Err(format!("compression method {other} is not supported")),
        }
        .map_err(|cause| Error::at(&self.location, cause))
    }

    fn inflate(&self) -> Result<MmapMut, String> {
        if self.len > MAX_ENTRY_LEN {
            return Err(format!("{} bytes is over the limit of 1 GiB", self.len));
        }
        let len = self.len as usize;
        if len / MAX_DEFLATE_RATIO > self.packed.len() {
            return Err(damaged("the entry's sizes disagree"));
        }
        // Populating takes one call where filling fresh memory would take a fault for each page.
        let mut content = MmapOptions::new().len(len).populate().map_anon().map_err(|error| error.to_string())?;
        let mut inflater = Decompress::new(false);
        let status = inflater.decompress(self.packed, &mut content, FlushDecompress::Finish).map_err(damaged)?;
        let mut crc = Crc::new();
        crc.update(&content);
        if status != Status::StreamEnd || inflater.total_out() != self.len || crc.sum() != self.crc {
            return Err(damaged("the entry's length or checksum is wrong"));
        }
        Ok(content)
    }
}

impl Deref for Content<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Stored(bytes) => bytes,
            Self::Inflated(bytes) => bytes,
        }
    }
}

fn damaged(cause: impl Display) -> String {
    format!("the archive is damaged: {cause}")
}
