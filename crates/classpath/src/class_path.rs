//! The class path's elements, and the DEX files among them.
//!
//! Here an archive is only checked, and searched for `classes.dex`. Its class files are listed when one is first wanted.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, panic, thread};

use grimsey_dex::DexFile;
use grimsey_dex::archive::{Archive, Entry};

use percent_encoding::percent_decode_str;

use crate::Manifest;
use crate::{Error, archive, bundle, inflated, mapping};

/// Extensions that promise a file, so that its absence is a mistake and not an empty folder.
const FILE_EXTENSIONS: [&str; 9] = ["jar", "apk", "dex", "zip", "aab", "aar", "apks", "xapk", "apkm"];
const WILDCARD_EXTENSIONS: [&str; 4] = ["jar", "apk", "dex", "aar"];
/// Inflating this many bytes takes about a millisecond, many times what starting a thread takes.
const WORTH_A_THREAD: u64 = 256 << 10;

#[derive(Debug)]
pub struct ClassPath {
    /// Every element as it was written, after expanding wildcards.
    spelled: Vec<PathBuf>,
    elements: Vec<Element>,
}

/// A file or folder of the class path.
#[derive(Debug)]
pub struct Element {
    pub path: PathBuf,
    /// In search order; empty for a folder or a plain JAR.
    pub dex: Vec<DexImage>,
    /// False for a bare DEX file, which has no class files or resources.
    pub is_archive_or_folder: bool,
    /// The inner archives, and the folders with a slash at the end, in which a bundle has its class files and resources.
    pub parts: Vec<String>,
}

/// A DEX file's bytes, which stay in memory until the process ends.
pub struct DexImage {
    /// `app.dex` or `app.apk!classes2.dex`
    pub location: String,
    /// For [`DexFile::parse_all`], which has accepted them: a version 041 container holds several files.
    pub bytes: &'static [u8],
    /// The CRC-32 of its zip entry, if it has one.
    pub crc: Option<u32>,
}

impl ClassPath {
    /// Opens a list of files and folders separated by `:`. An empty element is the current folder, and
    /// `lib/*` stands for the JAR, APK, DEX and AAR files in `lib`.
    pub fn open(text: &OsStr) -> Result<ClassPath, Error> {
        let written = text.as_bytes().split(|&byte| byte == b':');
        Self::of(written.flat_map(expand_wildcard).collect())
    }

    /// Opens the one file of `-jar`, whose name may hold `:` or `*`.
    pub fn open_jar(jar: &Path) -> Result<ClassPath, Error> {
        Self::of(vec![jar.to_owned()])
    }

    fn of(spelled: Vec<PathBuf>) -> Result<ClassPath, Error> {
        let (mut elements, mut seen) = (Vec::new(), HashSet::new());
        for path in &spelled {
            let Some(element) = Element::open(path)? else { continue };
            let mut referred = element.referred_files();
            elements.push(element);
            // The JDK follows these for class files and resources, and like it we pass over what cannot be read.
            while let Some(path) = referred.pop() {
                let is_new = path.canonicalize().is_ok_and(|real| seen.insert(real));
                if let Some(Ok(Some(element))) = is_new.then(|| Element::open(&path)) {
                    referred.extend(element.referred_files());
                    elements.extend((!element.dex.is_empty()).then_some(element));
                }
            }
        }
        Ok(ClassPath { spelled, elements })
    }

    /// The elements that exist, and the files with DEX code that their manifests name, in search order.
    pub fn elements(&self) -> &[Element] {
        &self.elements
    }

    /// The elements of `java.class.path`.
    pub fn spelled(&self) -> &[PathBuf] {
        &self.spelled
    }

    /// The value of `java.class.path`.
    pub fn to_property(&self) -> OsString {
        self.spelled.iter().map(|path| path.as_os_str()).collect::<Vec<_>>().join(OsStr::new(":"))
    }
}

/// As in the `java` launcher, files come in the folder's own order, and a wildcard that matches nothing stays.
fn expand_wildcard(written: &[u8]) -> Vec<PathBuf> {
    let literal = PathBuf::from(OsStr::from_bytes(written));
    let folder = match written.strip_suffix(b"*") {
        Some(folder @ ([] | [.., b'/'])) if !literal.exists() => Path::new(OsStr::from_bytes(folder)),
        _ => return vec![literal],
    };
    let listing = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let files = listing.map(|entry| folder.join(entry.file_name()));
    // A dangling link is no file that the user named, so it is no error.
    let files: Vec<_> = files.filter(|file| has_extension(file, &WILDCARD_EXTENSIONS) && file.exists()).collect();
    if files.is_empty() { vec![literal] } else { files }
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|actual| extensions.iter().any(|wanted| actual.eq_ignore_ascii_case(wanted)))
}

impl Element {
    /// The files that its manifest's `Class-Path` names, the last first.
    fn referred_files(&self) -> Vec<PathBuf> {
        let manifest =
            if self.path.is_file() { Manifest::read(&self.path).unwrap_or_default() } else { return Vec::new() };
        let urls = manifest.get("Class-Path").unwrap_or_default().split_whitespace().rev();
        let paths = urls.map(|url| percent_decode_str(url.strip_prefix("file:").unwrap_or(url)).collect::<Vec<u8>>());
        paths.map(|path| self.path.with_file_name("").join(OsStr::from_bytes(&path))).collect()
    }

    fn open(path: &Path) -> Result<Option<Element>, Error> {
        let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
        let element = |dex, is_archive_or_folder| {
            Ok(Some(Element { path: path.into(), dex, is_archive_or_folder, parts: Vec::new() }))
        };
        match path.metadata() {
            Ok(metadata) if metadata.is_dir() => return element(Vec::new(), true),
            // Build tools put these on class paths, and `java` passes over them.
            Ok(_) if has_extension(path, &["pom", "xml"]) => return Ok(None),
            Ok(_) => {}
            Err(error) if has_extension(path, &FILE_EXTENSIONS) => return Err(Error::io(path, &error)),
            Err(_) => return Ok(None),
        }
        // Classes borrow from their files for as long as the program runs.
        let file = mapping::map_and_watch(path)?;
        if DexFile::has_magic(file) || has_extension(path, &["dex"]) {
            return element(vec![DexImage::checked(path.display().to_string(), file, None)?], false);
        }
        let archive = archive::open(path, file)?;
        match bundle::open(path, &archive)? {
            Some(bundle::Contents { dex, parts }) => {
                Ok(Some(Element { path: path.into(), dex, is_archive_or_folder: true, parts }))
            }
            None => element(unpack(&archive, &archive.dex_entries()?)?, true),
        }
    }
}

/// An archive's DEX files, inflated side by side if there are several large ones.
pub(crate) fn unpack(archive: &Archive<'static>, entries: &[Entry]) -> Result<Vec<DexImage>, Error> {
    let large = entries.iter().filter(|entry| entry.size >= WORTH_A_THREAD).count();
    let threads = if large > 1 { thread::available_parallelism().map_or(1, usize::from).min(large) } else { 1 };
    let unpack_share =
        |share: &[Entry]| share.iter().map(|entry| DexImage::unpacked(archive, entry)).collect::<Result<Vec<_>, _>>();
    let mut shares = entries.chunks(entries.len().div_ceil(threads).max(1));
    let own = shares.next().unwrap_or_default();
    thread::scope(|scope| {
        let start = |share| (share, thread::Builder::new().spawn_scoped(scope, move || unpack_share(share)));
        let others: Vec<_> = shares.map(start).collect();
        let mut images = unpack_share(own)?;
        for (share, worker) in others {
            images.extend(match worker {
                Ok(worker) => worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
                Err(_) => unpack_share(share),
            }?);
        }
        Ok(images)
    })
}

impl DexImage {
    fn unpacked(archive: &Archive<'static>, entry: &Entry) -> Result<DexImage, Error> {
        Self::checked(archive.location(entry), inflated::read(archive, entry)?, Some(entry.crc32))
    }

    fn checked(location: String, bytes: &'static [u8], crc: Option<u32>) -> Result<DexImage, Error> {
        DexFile::parse_all(&location, bytes)?;
        Ok(DexImage { location, bytes, crc })
    }
}

impl std::fmt::Debug for DexImage {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} ({} bytes)", self.location, self.bytes.len())
    }
}
