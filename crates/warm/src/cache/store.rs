//! The cache's folder: private, of limited size, and shared by any number of processes without a lock.
//!
//! A file is written under another name and renamed into place, and is never changed afterwards. Each has a checksum, so
//! none needs to be synced: what a crash has torn is ignored like any other damage.

use std::ffi::CString;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use grimsey_classpath::{InflatedStore, keep_mapped};
use grimsey_profile::files::Draft;
use memmap2::{Mmap, MmapOptions};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

const MAGIC: &[u8; 8] = b"grimsey\n";
/// A checksum follows the magic.
const CONTENT_OFFSET: usize = MAGIC.len() + size_of::<u64>();
const SUFFIX: &str = ".warm";
/// What `grimsey cache explain` prints.
pub const REPORT: &str = "last-run";
pub const DEX_PREFIX: &str = "dex-";
/// Linux caches a file in folios as large as its writes, and maps a whole folio at the first touch. A run uses little of a
/// DEX file, so small writes save memory.
const DEX_WRITE_SIZE: usize = 64 << 10;
/// How earlier builds named a file while they wrote it. They held no lock on it, so only its age tells that it is abandoned.
const UNLOCKED_DRAFT_PREFIX: &str = ".unfinished-";
/// A file that is used has its time renewed this often.
const LONG_AGO: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
    limit: u64,
    /// Nothing is written or removed then, and no file's time is renewed.
    pub is_read_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReadError {
    Missing,
    Damaged,
    NotPrivate,
}

/// What becomes of a file at the end of a run. With no `content` it stays as it is, and counts as used.
pub struct Update {
    pub name: String,
    pub content: Option<Vec<u8>>,
}

pub struct Listed {
    pub name: String,
    pub size: u64,
    pub used: SystemTime,
}

/// A file whose reader checks each part that it uses.
pub struct Unchecked {
    file: File,
    length: usize,
}

impl Unchecked {
    /// Of the content.
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn read(&self, offset: usize, length: usize) -> Option<Vec<u8>> {
        if offset.checked_add(length)? > self.length {
            return None;
        }
        let mut bytes = vec![0; length];
        self.file.read_exact_at(&mut bytes, (CONTENT_OFFSET + offset) as u64).ok()?;
        Some(bytes)
    }

    /// The content, until the process ends. No page of it is touched.
    pub fn map(&self) -> Option<&'static [u8]> {
        Box::leak(Box::new(map(&self.file, &MmapOptions::new())?)).get(CONTENT_OFFSET..)
    }
}

/// The file is one that [`Store::open_private`] has given.
fn map(file: &File, options: &MmapOptions) -> Option<Mmap> {
    // SAFETY: only this user can write to the file, and grimsey replaces its files and never changes one.
    unsafe { options.map(file) }.ok()
}

/// Root can write anywhere, so what belongs to root is no less safe.
fn is_private(metadata: &Metadata) -> bool {
    // SAFETY: the call has no arguments and cannot fail.
    let user = unsafe { libc::geteuid() };
    [user, 0].contains(&metadata.uid()) && metadata.mode() & 0o022 == 0
}

/// The user may have given a folder that has other files, which must never be listed or removed.
fn is_own_name(name: &str) -> bool {
    let is_hash = |part: &str| part.len() >= 8 && part.bytes().all(|digit| digit.is_ascii_hexdigit());
    name == REPORT || name.rsplit_once('-').is_some_and(|(_, last)| is_hash(last))
}

fn is_long_ago(time: SystemTime) -> bool {
    time.elapsed().is_ok_and(|age| age > LONG_AGO)
}

fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    let (a, b) = (CString::new(a.as_os_str().as_encoded_bytes())?, CString::new(b.as_os_str().as_encoded_bytes())?);
    // SAFETY: both names end in a NUL, and outlive the call.
    let status =
        unsafe { libc::renameat2(libc::AT_FDCWD, a.as_ptr(), libc::AT_FDCWD, b.as_ptr(), libc::RENAME_EXCHANGE) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

impl Store {
    /// Fails if others could put code into the folder. It need not exist yet.
    pub fn open(folder: &Path, limit: u64) -> Result<Store, String> {
        let refuse = |cause: &dyn std::fmt::Display| format!("the cache {} is not used: {cause}", folder.display());
        match fs::metadata(folder) {
            Ok(metadata) if metadata.is_dir() && !is_private(&metadata) => Err(refuse(&"another user can write to it")),
            _ => {
                let folder = std::path::absolute(folder).map_err(|error| refuse(&error))?;
                Ok(Store { folder, limit, is_read_only: false })
            }
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}{SUFFIX}"))
    }

    /// The content stays in memory until the process ends.
    pub fn read(&self, name: &str) -> Result<&'static [u8], ReadError> {
        self.read_checked(name).map(|mapped| &Box::leak(Box::new(mapped))[CONTENT_OFFSET..])
    }

    pub fn open_unchecked(&self, name: &str) -> Option<Unchecked> {
        let (file, size) = self.open_private(name).ok()?;
        Some(Unchecked { file, length: size.checked_sub(CONTENT_OFFSET)? })
    }

    fn read_checked(&self, name: &str) -> Result<Mmap, ReadError> {
        let mapped = map(&self.open_private(name)?.0, MmapOptions::new().populate()).ok_or(ReadError::Damaged)?;
        let checked = mapped.strip_prefix(MAGIC).and_then(|rest| rest.split_first_chunk());
        let is_whole = checked.is_some_and(|(&sum, content)| u64::from_le_bytes(sum) == xxh3_64(content));
        is_whole.then_some(mapped).ok_or(ReadError::Damaged)
    }

    /// Returns the file's size too.
    fn open_private(&self, name: &str) -> Result<(File, usize), ReadError> {
        // Opening a named pipe would wait for a writer.
        let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(self.path(name));
        let (metadata, file) = file.and_then(|file| Ok((file.metadata()?, file))).map_err(|_| ReadError::Missing)?;
        if is_private(&metadata) { Ok((file, metadata.len() as usize)) } else { Err(ReadError::NotPrivate) }
    }

    /// Puts off the file's eviction.
    pub fn touch(&self, name: &str) {
        let path = self.path(name);
        if !self.is_read_only && fs::metadata(&path).and_then(|metadata| metadata.modified()).is_ok_and(is_long_ago) {
            let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        }
    }

    pub fn write(&self, name: &str, content: &[u8]) -> io::Result<()> {
        if self.is_read_only {
            return Err(io::ErrorKind::ReadOnlyFilesystem.into());
        }
        if content.len() as u64 > self.limit {
            return Err(io::Error::other("it is larger than the cache may be"));
        }
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        if !is_private(&fs::metadata(&self.folder)?) {
            return Err(io::Error::other("another user can write to the folder"));
        }
        let mut draft = Draft::new(&self.folder, 0o600)?;
        let mut file = draft.file();
        file.write_all(&[*MAGIC, xxh3_64(content).to_le_bytes()].concat())?;
        let write_size = if name.starts_with(DEX_PREFIX) { DEX_WRITE_SIZE } else { usize::MAX };
        for chunk in content.chunks(write_size) {
            file.write_all(chunk)?;
        }
        // Renaming over a file makes ext4 write the new one out first, which takes milliseconds. Exchanging them does not.
        if self.path(name).is_file() && exchange(draft.path()?, &self.path(name)).is_ok() {
            return Ok(());
        }
        draft.publish(&self.path(name))
    }

    /// Writes the file if it has new content, and otherwise puts off its eviction.
    pub fn apply(&self, Update { name, content }: Update) -> io::Result<()> {
        match content {
            Some(content) => self.write(&name, &content)?,
            None => self.touch(&name),
        }
        Ok(())
    }

    /// Its files, the most recently used first.
    pub fn list(&self) -> Vec<Listed> {
        let listed = fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(|entry| {
            let name = entry.file_name().to_str()?.strip_suffix(SUFFIX).filter(|name| is_own_name(name))?.to_owned();
            let metadata = entry.metadata().ok().filter(|metadata| !metadata.is_dir())?;
            Some(Listed { name, size: metadata.len(), used: metadata.modified().ok()? })
        });
        let mut files: Vec<Listed> = listed.collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.used));
        files
    }

    /// Removes what killed runs have left, and the files that have been unused for longest, until the rest fit the limit.
    pub fn evict(&self) {
        self.sweep();
        let mut total = 0;
        for file in self.list() {
            total += file.size;
            if total > self.limit {
                self.remove(&file.name);
            }
        }
    }

    /// Removes the files that killed runs were writing.
    fn sweep(&self) {
        Draft::sweep(&self.folder);
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let is_draft = |name: &str| name.starts_with(UNLOCKED_DRAFT_PREFIX) && name.ends_with(SUFFIX);
            if entry.file_name().to_str().is_some_and(is_draft)
                && entry.metadata().and_then(|metadata| metadata.modified()).is_ok_and(is_long_ago)
            {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    pub fn remove(&self, name: &str) {
        if !self.is_read_only {
            let _ = fs::remove_file(self.path(name));
        }
    }

    pub fn clear(&self) -> io::Result<()> {
        self.sweep();
        for file in self.list() {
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
        let mapped = self.read_checked(&name).ok()?;
        self.touch(&name);
        Some(&keep_mapped(mapped)[CONTENT_OFFSET..])
    }

    fn save(&self, deflated: &[u8], crc: u32, inflated: &[u8]) {
        if self.write(&dex_name(deflated, crc), inflated).is_ok() {
            self.evict();
        }
    }
}
