//! The cache's folder: private, and shared by any number of processes without a lock.
//!
//! A file is written under another name and renamed into place, and is never changed afterwards. All that is read has a
//! checksum, so no file needs to be synced: what a crash has torn is ignored like any other damage.

use std::ffi::CString;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Read, Seek, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use grimsey_classpath::{InflatedStore, release_later};
use grimsey_os::LeasedFile;
use grimsey_profile::files::Draft;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

const SUFFIX: &str = ".warm";
pub const DEX_PREFIX: &str = "dex-";
/// Linux caches a file in folios as large as its writes, and maps a whole folio at the first touch. So small writes save
/// the memory of a run that uses little of a file.
const WRITE_SIZE: usize = 64 << 10;
/// A file that is used has its time renewed this often.
const LONG_AGO: Duration = Duration::from_secs(600);
/// Unless a limit is given, it is this part of the disk's free space, within these bounds.
const DISK_SHARE: u64 = 10;
const DEFAULT_LIMITS: (u64, u64) = (256 << 20, 4 << 30);

#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
    limit: OnceLock<u64>,
    /// Nothing is written or removed then, and no file's time is renewed.
    pub is_read_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReadError {
    Missing,
    Damaged,
    NotPrivate,
}

pub struct Listed {
    pub name: String,
    pub size: u64,
    pub used: SystemTime,
}

/// The *sections* of a file that [`Store::write`] has made, from the first on. Each follows its length and its checksum.
pub struct Sections {
    file: File,
    size: u64,
}

impl Sections {
    /// Brings nothing else of the file into memory.
    pub fn read(&mut self) -> Result<Vec<u8>, ReadError> {
        let (length, sum) = self.head()?;
        let mut section = vec![0; length];
        self.file.read_exact(&mut section).or(Err(ReadError::Damaged))?;
        if xxh3_64(&section) == sum { Ok(section) } else { Err(ReadError::Damaged) }
    }

    /// The section stays mapped until the process ends.
    pub fn map(mut self) -> Result<(&'static [u8], &'static LeasedFile), ReadError> {
        let (length, sum) = self.head()?;
        let start = self.file.stream_position().or(Err(ReadError::Damaged))? as usize;
        let file = LeasedFile::map(self.file).or(Err(ReadError::Damaged))?;
        let section = file.bytes().get(start..start + length).filter(|section| xxh3_64(section) == sum);
        Ok((section.ok_or(ReadError::Damaged)?, file))
    }

    fn head(&mut self) -> Result<(usize, u64), ReadError> {
        let mut head = [[0; 8]; 2];
        self.file.read_exact(head.as_flattened_mut()).or(Err(ReadError::Damaged))?;
        let [length, sum] = head.map(u64::from_le_bytes);
        if length < self.size { Ok((length as usize, sum)) } else { Err(ReadError::Damaged) }
    }
}

/// One that no other process sees before it is published.
pub struct NewFile<'s> {
    store: &'s Store,
    draft: Draft,
    buffer: Vec<u8>,
    size: u32,
}

impl Write for NewFile<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let taken = &bytes[..bytes.len().min(WRITE_SIZE - self.buffer.len())];
        let size = self.size.checked_add(taken.len() as u32).filter(|&size| u64::from(size) <= self.store.limit());
        let too_large =
            || format!("it is larger than the cache's {} KiB, which GRIMSEY_CACHE_SIZE sets", self.store.limit() >> 10);
        self.size = size.ok_or_else(|| io::Error::other(too_large()))?;
        self.buffer.extend_from_slice(taken);
        if self.buffer.len() == WRITE_SIZE {
            self.flush()?;
        }
        Ok(taken.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.draft.file().write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }
}

impl NewFile<'_> {
    pub fn size(&self) -> u32 {
        self.size
    }

    pub fn publish(mut self, name: &str) -> io::Result<()> {
        self.flush()?;
        let path = self.store.path(name);
        // Renaming over a file makes ext4 write the new one out first, which takes milliseconds. Exchanging them does not.
        if path.is_file() && exchange(self.draft.path()?, &path).is_ok() {
            return Ok(());
        }
        self.draft.publish(&path)
    }
}

/// Root can write anywhere, so what belongs to root is no less safe.
fn is_private(metadata: &Metadata) -> bool {
    // SAFETY: the call has no arguments and cannot fail.
    let user = unsafe { libc::geteuid() };
    [user, 0].contains(&metadata.uid()) && metadata.mode() & 0o022 == 0
}

pub fn is_hash(part: &str) -> bool {
    part.len() >= 8 && part.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// The user may have given a folder that has other files, which must never be listed or removed.
fn is_own_name(name: &str) -> bool {
    name.rsplit_once('-').is_some_and(|(_, last)| is_hash(last))
}

fn c_string(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_encoded_bytes())?)
}

fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    let (a, b) = (c_string(a)?, c_string(b)?);
    // SAFETY: both names end in a NUL, and outlive the call.
    let status =
        unsafe { libc::renameat2(libc::AT_FDCWD, a.as_ptr(), libc::AT_FDCWD, b.as_ptr(), libc::RENAME_EXCHANGE) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

fn free_space(folder: &Path) -> Option<u64> {
    let folder = c_string(folder).ok()?;
    // SAFETY: zeros are a valid answer, which the call fills in. The name ends in a NUL.
    unsafe {
        let mut disk: libc::statvfs = std::mem::zeroed();
        (libc::statvfs(folder.as_ptr(), &mut disk) == 0).then(|| disk.f_bavail.saturating_mul(disk.f_frsize))
    }
}

impl Store {
    /// Fails if others could put code into the folder. It need not exist yet.
    pub fn open(folder: &Path, limit: Option<u64>) -> Result<Store, String> {
        let refuse = |cause: &dyn std::fmt::Display| format!("the cache {} is not used: {cause}", folder.display());
        match fs::metadata(folder) {
            Ok(metadata) if metadata.is_dir() && !is_private(&metadata) => Err(refuse(&"another user can write to it")),
            _ => {
                let folder = std::path::absolute(folder).map_err(|error| refuse(&error))?;
                Ok(Store { folder, limit: limit.map(OnceLock::from).unwrap_or_default(), is_read_only: false })
            }
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn limit(&self) -> u64 {
        let free = || self.folder.ancestors().find_map(free_space).unwrap_or(0);
        *self.limit.get_or_init(|| (free() / DISK_SHARE).clamp(DEFAULT_LIMITS.0, DEFAULT_LIMITS.1))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}{SUFFIX}"))
    }

    pub fn has(&self, name: &str) -> bool {
        self.path(name).is_file()
    }

    pub fn sections(&self, name: &str) -> Result<Sections, ReadError> {
        // Opening a named pipe would wait for a writer.
        let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(self.path(name));
        let (metadata, file) = file.and_then(|file| Ok((file.metadata()?, file))).or(Err(ReadError::Missing))?;
        if is_private(&metadata) { Ok(Sections { file, size: metadata.len() }) } else { Err(ReadError::NotPrivate) }
    }

    /// A file whose reader checks each part that it uses.
    pub fn map(&self, name: &str) -> Result<&'static LeasedFile, ReadError> {
        LeasedFile::map(self.sections(name)?.file).or(Err(ReadError::Damaged))
    }

    /// Puts off the file's eviction.
    pub fn touch(&self, name: &str) {
        let path = self.path(name);
        let is_long_ago = |time: SystemTime| time.elapsed().is_ok_and(|age| age > LONG_AGO);
        if !self.is_read_only && fs::metadata(&path).and_then(|metadata| metadata.modified()).is_ok_and(is_long_ago) {
            let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        }
    }

    pub fn create(&self) -> io::Result<NewFile<'_>> {
        if self.is_read_only {
            return Err(io::ErrorKind::ReadOnlyFilesystem.into());
        }
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        if !is_private(&fs::metadata(&self.folder)?) {
            return Err(io::Error::other("another user can write to the folder"));
        }
        Ok(NewFile { store: self, draft: Draft::new(&self.folder, 0o600)?, buffer: Vec::new(), size: 0 })
    }

    pub fn write(&self, name: &str, sections: &[&[u8]]) -> io::Result<()> {
        let mut file = self.create()?;
        for section in sections {
            file.write_all([section.len() as u64, xxh3_64(section)].map(u64::to_le_bytes).as_flattened())?;
            file.write_all(section)?;
        }
        file.publish(name)
    }

    /// Its files whose names are wanted, the most recently used first.
    pub fn list(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Listed> {
        let listed = fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(|entry| {
            let name = entry.file_name().to_str()?.strip_suffix(SUFFIX)?.to_owned();
            if !is_own_name(&name) || !is_wanted(&name) {
                return None;
            }
            let metadata = entry.metadata().ok().filter(|metadata| !metadata.is_dir())?;
            Some(Listed { name, size: metadata.len(), used: metadata.modified().ok()? })
        });
        let mut files: Vec<Listed> = listed.collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.used));
        files
    }

    pub fn remove(&self, name: &str) {
        if !self.is_read_only {
            let _ = fs::remove_file(self.path(name));
        }
    }

    pub fn clear(&self) -> io::Result<()> {
        Draft::sweep(&self.folder);
        for file in self.list(|_| true) {
            // Another process may have evicted it since.
            if let Err(error) = fs::remove_file(self.path(&file.name))
                && error.kind() != io::ErrorKind::NotFound
            {
                return Err(error);
            }
        }
        Ok(())
    }
}

fn dex_name(deflated: &[u8], crc: u32) -> String {
    format!("{DEX_PREFIX}{:032x}-{crc:08x}", xxh3_128(deflated))
}

impl InflatedStore for Store {
    fn load(&self, deflated: &[u8], crc: u32) -> Option<&'static [u8]> {
        let name = dex_name(deflated, crc);
        let (inflated, file) = self.sections(&name).and_then(Sections::map).ok()?;
        self.touch(&name);
        release_later(|| file.release_pages());
        Some(inflated)
    }

    fn save(&self, deflated: &[u8], crc: u32, inflated: &[u8]) {
        if self.write(&dex_name(deflated, crc), &[inflated]).is_ok() {
            super::eviction::evict(self, &[]);
        }
    }
}
