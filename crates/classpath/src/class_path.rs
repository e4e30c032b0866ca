//! The class path's elements, and the DEX files among them.
//!
//! Here an archive is only checked, and searched for `classes.dex`. Its class files are listed when one is first wanted.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, panic, thread};

use grimsey_dex::archive::{Archive, Entry};
use grimsey_dex::{Cause, DexFile};

use crate::Manifest;
use crate::inflated::Store;
use crate::{Error, archive, bundle, inflated, mapping};

/// Files that `java` has no use for, so that whoever names one wants its code.
const ANDROID_EXTENSIONS: [&str; 7] = ["apk", "dex", "aab", "aar", "apks", "xapk", "apkm"];
const JAR_EXTENSIONS: [&str; 2] = ["jar", "zip"];
const WILDCARD_EXTENSIONS: [&str; 3] = ["apk", "dex", "aar"];
/// Inflating this many bytes takes about a millisecond, many times what starting a thread takes.
const WORTH_A_THREAD: u64 = 256 << 10;
/// A JAR with nothing but a manifest is no larger.
const MAX_BARE_JAR: usize = 128 << 10;

#[derive(Debug)]
pub struct ClassPath {
    /// Every element as it was written, after expanding wildcards.
    spelled: Vec<PathBuf>,
    elements: Vec<Element>,
    passed_over: Vec<PassedOver>,
    contents: Vec<PathBuf>,
}

/// An entry that is missing or damaged. As under `java`, the program starts without it.
#[derive(Debug)]
pub struct PassedOver {
    pub path: PathBuf,
    pub error: Error,
    is_from_wildcard: bool,
}

impl PassedOver {
    /// Whether it is a zip bomb, which must not be left to the JDK either.
    pub fn is_too_large(&self) -> bool {
        matches!(&self.error, Error::Format(error) if matches!(error.cause(), Cause::TooMuchCode { .. }))
    }

    /// Whether it was asked for by a name that promises Android's code.
    pub fn is_android(&self) -> bool {
        !self.is_from_wildcard && has_extension(&self.path, &ANDROID_EXTENSIONS)
    }

    /// Whether it was asked for by a name that promises code of either kind.
    pub fn is_code(&self) -> bool {
        self.is_android() || !self.is_from_wildcard && has_extension(&self.path, &JAR_EXTENSIONS)
    }
}

/// A file or folder of the class path.
#[derive(Debug)]
pub struct Element {
    pub path: PathBuf,
    /// In search order; empty for a folder or a plain JAR.
    pub dex: Vec<DexImage>,
    /// False for a bare DEX file, which has no class files or resources.
    pub is_archive_or_folder: bool,
    /// Whether it is a JAR with class files beside its DEX files. As under `java`, those come first.
    pub prefers_class_files: bool,
    /// The inner archives, and the folders with a slash at the end, in which a bundle has its class files and resources.
    /// An empty name stands for all of an APK that the JDK would refuse.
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
    pub fn open(text: &OsStr) -> ClassPath {
        Self::open_with(text, None)
    }

    /// The same, with a place where large DEX files are kept inflated.
    pub fn open_with(text: &OsStr, store: Store) -> ClassPath {
        Self::of(split(text).flat_map(expand_wildcard), store)
    }

    /// The same with no wildcards, as in `-Djava.class.path`.
    pub fn open_literal(text: &OsStr, store: Store) -> ClassPath {
        Self::of(split(text).map(|path| (path, false)), store)
    }

    /// Opens the one file of `-jar`, whose name may hold `:` or `*`.
    pub fn open_jar(jar: &Path, store: Store) -> ClassPath {
        Self::of([(jar.to_owned(), false)], store)
    }

    /// Each path comes with whether a wildcard has given it.
    fn of(paths: impl IntoIterator<Item = (PathBuf, bool)>, store: Store) -> ClassPath {
        let (mut spelled, mut elements, mut passed_over) = (Vec::new(), Vec::new(), Vec::new());
        let (mut seen, mut contents) = (HashSet::new(), Vec::new());
        for (written, is_from_wildcard) in paths {
            // Like the JDK, this drops the slash of `app.jar/`.
            let path =
                if written.as_os_str().is_empty() { ".".into() } else { written.components().collect::<PathBuf>() };
            spelled.push(written);
            let (element, error) = Element::open(&path, store);
            passed_over.extend(error.map(|error| PassedOver { path, error, is_from_wildcard }));
            let Some(element) = element else { continue };
            let mut referred = element.referred_files();
            if referred.is_empty() || element.has_code() {
                contents.push(element.path.clone());
            }
            contents.extend(referred.iter().rev().cloned());
            elements.push(element);
            // The JDK follows these for class files and resources.
            while let Some(path) = referred.pop() {
                let is_new = path.canonicalize().is_ok_and(|real| seen.insert(real));
                if is_new && let (Some(element), _) = Element::open(&path, store) {
                    referred.extend(element.referred_files());
                    if !element.dex.is_empty() {
                        elements.push(element);
                    }
                }
            }
        }
        ClassPath { spelled, elements, passed_over, contents }
    }

    /// The elements that exist and the files that their manifests name, without a JAR that only names others.
    pub fn contents(&self) -> &[PathBuf] {
        &self.contents
    }

    pub fn passed_over(&self) -> &[PassedOver] {
        &self.passed_over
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

fn split(text: &OsStr) -> impl Iterator<Item = PathBuf> {
    text.as_bytes().split(|&byte| byte == b':').map(|path| OsStr::from_bytes(path).into())
}

/// A class path as the launcher of `javac` hands it on. That knows only JARs.
pub fn expand_wildcards(text: &OsStr) -> OsString {
    let files = split(text).flat_map(expand_wildcard);
    let wanted = files.filter(|(file, is_matched)| !is_matched || has_extension(file, &["jar"]));
    wanted.map(|(file, _)| file.into_os_string()).collect::<Vec<_>>().join(OsStr::new(":"))
}

/// As in the `java` launcher, files come in the folder's own order, and a wildcard that matches nothing stays.
fn expand_wildcard(literal: PathBuf) -> Vec<(PathBuf, bool)> {
    let folder = match literal.as_os_str().as_bytes().strip_suffix(b"*") {
        Some(folder @ ([] | [.., b'/'])) if !literal.exists() => Path::new(OsStr::from_bytes(folder)),
        _ => return vec![(literal, false)],
    };
    let is_wanted = |name: &OsString| is_for_wildcard(name.as_ref()) && !name.as_bytes().contains(&b':');
    let listing = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let names = listing.map(|entry| entry.file_name()).filter(is_wanted);
    let files: Vec<_> = names.map(|name| (folder.join(name), true)).collect();
    if files.is_empty() { vec![(literal, false)] } else { files }
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|actual| extensions.iter().any(|wanted| actual.eq_ignore_ascii_case(wanted)))
}

impl Element {
    /// The files that its manifest's `Class-Path` names, the last first.
    fn referred_files(&self) -> Vec<PathBuf> {
        let manifest = if self.path.is_file() { Manifest::read(&self.path) } else { return Vec::new() };
        let manifest = manifest.unwrap_or_default().unwrap_or_default();
        manifest.class_path().rev().map(|path| self.path.with_file_name("").join(path)).collect()
    }

    /// For an archive. Build tools write one with none, under a random name, in place of a long command line.
    fn has_code(&self) -> bool {
        let has_classes = |file: &[u8]| {
            let classes = archive::open(&self.path, file).ok()?.entries(|name| name.ends_with(b".class")).ok()?;
            Some(!classes.is_empty())
        };
        !self.dex.is_empty()
            || mapping::map(&self.path).is_ok_and(|file| file.len() > MAX_BARE_JAR || has_classes(&file) != Some(false))
    }

    fn plain(path: &Path) -> Element {
        let (dex, parts) = (Vec::new(), Vec::new());
        Element { path: path.into(), dex, is_archive_or_folder: true, prefers_class_files: false, parts }
    }

    /// Gives both an element and an error for an archive in which the JDK may still find class files.
    fn open(path: &Path, store: Store) -> (Option<Element>, Option<Error>) {
        if path.is_dir() {
            return (Some(Element::plain(path)), None);
        }
        // Classes borrow from their files for as long as the program runs.
        match mapping::map_and_watch(path).map(|file| (file, Element::read(path, file, store))) {
            Ok((_, Ok(element))) => (Some(element), None),
            Ok((file, Err(error))) => (archive::has_end(file).then(|| Element::plain(path)), Some(error)),
            Err(error) => (None, Some(error)),
        }
    }

    fn read(path: &Path, file: &'static [u8], store: Store) -> Result<Element, Error> {
        if DexFile::has_magic(file) || has_extension(path, &["dex"]) {
            // A copy, since a build may write over the file while the program runs.
            let dex = vec![DexImage::checked(path.display().to_string(), file.to_vec().leak(), None)?];
            return Ok(Element { dex, is_archive_or_folder: false, ..Element::plain(path) });
        }
        let archive = archive::open(path, file)?;
        if let Some(bundle::Contents { dex, parts }) = bundle::open(path, &archive, store)? {
            return Ok(Element { dex, parts, ..Element::plain(path) });
        }
        let dex = unpack(&archive, &archive.dex_entries()?, store)?;
        let prefers_class_files = !dex.is_empty()
            && !has_extension(path, &ANDROID_EXTENSIONS)
            && !archive.entries(|name| name.ends_with(b".class"))?.is_empty();
        // Android reads what the JDK refuses, and apps use that against analysis tools.
        let is_odd = has_extension(path, &["apk"]) && !archive.is_ordinary();
        let parts = if is_odd { vec![String::new()] } else { Vec::new() };
        Ok(Element { dex, prefers_class_files, parts, ..Element::plain(path) })
    }
}

/// An archive's DEX files, inflated side by side if there are several large ones.
pub(crate) fn unpack(archive: &Archive<'static>, entries: &[Entry], store: Store) -> Result<Vec<DexImage>, Error> {
    let large = entries.iter().filter(|entry| entry.size >= WORTH_A_THREAD).count();
    let threads = if large > 1 { thread::available_parallelism().map_or(1, usize::from).min(large) } else { 1 };
    let unpack_share = |share: &[Entry]| {
        share.iter().map(|entry| DexImage::unpacked(archive, entry, store)).collect::<Result<Vec<_>, _>>()
    };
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
    fn unpacked(archive: &Archive<'static>, entry: &Entry, store: Store) -> Result<DexImage, Error> {
        Self::checked(archive.location(entry), inflated::read(archive, entry, store)?, Some(entry.crc32))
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

/// Whether `folder/*` stands for a file of this name.
pub fn is_for_wildcard(file: &Path) -> bool {
    let name = file.as_os_str().as_bytes();
    name.ends_with(b".jar") || name.ends_with(b".JAR") || has_extension(file, &WILDCARD_EXTENSIONS)
}
