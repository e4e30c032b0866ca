//! What a class path holds, for error messages. This reads it all again, and passes over what it cannot read.

use std::path::Path;

use grimsey_dex::DexFile;
use grimsey_dex::archive::Archive;

use crate::{ClassPath, Element, mapping};

/// How deep a folder is searched: the current folder is the default class path, and may be anything.
const MAX_DEPTH: usize = 8;
const MAX_FILES: usize = 20_000;

impl ClassPath {
    /// Every class, named as in `java.lang.String`.
    pub fn class_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for element in self.elements() {
            for file in element.dex.iter().flat_map(|image| DexFile::parse_all("", image.bytes)).flatten() {
                let descriptors = file.class_defs().filter_map(|def| file.descriptor(def.class).ok());
                let classes = descriptors.filter_map(|descriptor| descriptor.strip_prefix(b"L")?.strip_suffix(b";"));
                names.extend(classes.map(|name| String::from_utf8_lossy(name).replace('/', ".")));
            }
            names
                .extend(element.files().iter().filter_map(|file| Some(file.strip_suffix(".class")?.replace('/', "."))));
        }
        names
    }

    /// The Android ABIs, such as `arm64-v8a`, for which an archive has this native library.
    pub fn abis_of(&self, library_file: &str) -> Vec<String> {
        let abi = |file: String| match file.rsplit('/').collect::<Vec<_>>()[..] {
            [name, abi, "lib" | "jni", ..] if name == library_file => Some(abi.to_owned()),
            _ => None,
        };
        let archives = self.elements().iter().filter(|element| element.path.is_file());
        let mut abis: Vec<String> = archives.flat_map(Element::files).filter_map(abi).collect();
        abis.sort();
        abis.dedup();
        abis
    }
}

impl Element {
    fn files(&self) -> Vec<String> {
        let mut files = Vec::new();
        match mapping::map(&self.path) {
            Ok(bytes) if self.path.is_file() => list_archive(&bytes, &self.parts, &mut files),
            _ => list_folder(&self.path, "", &mut files),
        }
        files
    }
}

fn list_archive(bytes: &[u8], parts: &[String], files: &mut Vec<String>) {
    let Ok(archive) = Archive::parse("", bytes) else { return };
    for entry in archive.entries(|_| true).unwrap_or_default() {
        if parts.contains(&entry.name)
            && let Ok(inner) = archive.read(&entry)
        {
            list_archive(&inner, &[], files);
        }
        files.push(entry.name);
    }
}

fn list_folder(folder: &Path, prefix: &str, files: &mut Vec<String>) {
    for entry in folder.read_dir().into_iter().flatten().flatten().take(MAX_FILES.saturating_sub(files.len())) {
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) && prefix.matches('/').count() < MAX_DEPTH {
            list_folder(&entry.path(), &format!("{name}/"), files);
        }
        files.push(name);
    }
}

/// `; did you mean X?` for the candidate nearest to a mistyped word, or nothing. A name may lack its package.
pub fn suggestion(word: &str, candidates: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let (lower, limit) = (word.to_lowercase(), |word: &str| (word.len() / 3).clamp(1, 3));
    let simple = |name: &str| name.rsplit(['.', '$']).next().unwrap_or(name).to_owned();
    let distance = |candidate: &str| {
        let near = |typed: &str, meant: &str| {
            let is_close = typed.len().abs_diff(meant.len()) <= limit(typed);
            is_close.then(|| strsim::osa_distance(typed, meant)).filter(|&distance| distance <= limit(typed))
        };
        let candidate = candidate.to_lowercase();
        near(&lower, &candidate).or_else(|| near(&simple(&lower), &simple(&candidate)).map(|distance| distance + 2))
    };
    let others = candidates.into_iter().filter(|candidate| candidate.as_ref() != word);
    let best =
        others.filter_map(|candidate| Some((distance(candidate.as_ref())?, candidate.as_ref().to_owned()))).min();
    best.map(|(_, name)| format!("; did you mean {name}?")).unwrap_or_default()
}
