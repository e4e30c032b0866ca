//! Which program a run is of, as far as can be told before it has loaded a class.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use foldhash::HashSet;
use grimsey_classpath::ClassPath;
use grimsey_wire::wire_structs;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::setup::Setup;
use super::store::is_hash;

#[derive(Clone)]
pub struct Program {
    /// Empty under `grimsey call`, and in the entry that `grimsey compile` makes, which serves any main class.
    pub main: String,
    pub files: Vec<ProgramFile>,
}

#[derive(Clone)]
pub struct ProgramFile {
    /// Absolute.
    pub path: String,
    /// Zero for a folder.
    pub size: u64,
}

wire_structs! {
    Program { main, files }
    ProgramFile { path, size }
}

/// An entry's name has hashes of the main class, the files' names, their paths and the setup.
pub fn is_entry_name(name: &str) -> bool {
    name.split('-').count() == 4 && name.split('-').all(is_hash)
}

impl ProgramFile {
    fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// Hashes of what another file may have in common with it: the path, the name, the name without what a version or
    /// a counter would change, and the size.
    fn signs(&self) -> impl Iterator<Item = u64> {
        let stem: Vec<u8> = self.name().bytes().filter(u8::is_ascii_alphabetic).collect();
        let texts = [self.path.as_bytes(), self.name().as_bytes(), &stem];
        let hashes = [0, 1, 2].map(|sort| xxh3_64_with_seed(texts[sort], sort as u64));
        hashes.into_iter().chain((self.size > 0).then_some(self.size))
    }
}

impl Program {
    pub fn new(main: &str, class_path: &ClassPath) -> Program {
        let here = std::env::current_dir().unwrap_or_default();
        let describe = |path: &Path| ProgramFile {
            size: path.metadata().ok().filter(|metadata| metadata.is_file()).map_or(0, |metadata| metadata.len()),
            path: String::from_utf8_lossy(here.join(path).as_os_str().as_bytes()).into_owned(),
        };
        Program { main: main.to_owned(), files: class_path.contents().iter().map(|path| describe(path)).collect() }
    }

    /// What `grimsey compile` makes an entry for.
    pub fn with_any_main(&self) -> Program {
        Program { main: String::new(), files: self.files.clone() }
    }

    /// How the names of the entries for a main class begin.
    pub fn prefix(main: &str) -> String {
        format!("{:08x}-", xxh3_64(main.as_bytes()) as u32)
    }

    pub fn entry_name(&self, setup: &Setup) -> String {
        let hash = |part: fn(&ProgramFile) -> &str| {
            xxh3_64(self.files.iter().flat_map(|file| [part(file), ":"]).collect::<String>().as_bytes()) as u32
        };
        // What is compiled ahead is often run elsewhere.
        let paths = if self.main.is_empty() { 0 } else { hash(|file| &file.path) };
        format!("{}{:08x}-{paths:08x}-{:016x}", Program::prefix(&self.main), hash(ProgramFile::name), setup.hash())
    }

    pub fn have_same_file_names(entry_name: &str, other: &str) -> bool {
        entry_name.split('-').nth(1) == other.split('-').nth(1)
    }

    /// Zero unless it may have one of the other's files, perhaps moved, renamed or upgraded.
    pub fn likeness(&self, other: &Program) -> usize {
        // Both have nothing but the JDK's modules.
        let is_bare = self.files.is_empty() && other.files.is_empty();
        let signs: HashSet<u64> = other.files.iter().flat_map(ProgramFile::signs).collect();
        self.files.iter().flat_map(ProgramFile::signs).filter(|sign| signs.contains(sign)).count()
            + usize::from(is_bare)
    }

    /// Whether each of its files is like the one in the same place of the other's class path.
    pub fn matches(&self, other: &Program) -> bool {
        let is_like = |(own, it): (&ProgramFile, &ProgramFile)| own.signs().zip(it.signs()).any(|(a, b)| a == b);
        self.files.len() == other.files.len() && self.files.iter().zip(&other.files).all(is_like)
    }

    /// The size of the libraries that both have.
    pub fn shared_size(&self, other: &Program) -> u64 {
        let others: HashSet<_> = other.files.iter().map(|file| (file.name(), file.size)).collect();
        self.files.iter().filter(|file| others.contains(&(file.name(), file.size))).map(|file| file.size).sum()
    }

    /// Whether one of its files that the `later` program does not have has been removed.
    pub fn has_given_way_to(&self, later: &Program) -> bool {
        let kept: HashSet<_> = later.files.iter().map(|file| &file.path).collect();
        self.files.iter().any(|own| !kept.contains(&own.path) && !Path::new(&own.path).exists())
    }

    /// Whether a user may mean it by `words`: a part of its main class, or of a file's path.
    pub fn is_called(&self, words: &str) -> bool {
        self.main.contains(words) || self.files.iter().any(|file| file.path.contains(words))
    }
}

impl std::fmt::Display for Program {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let first = self.files.first().map_or("no class path", ProgramFile::name);
        let main = if self.main.is_empty() { "any program" } else { &self.main };
        match self.files.len() {
            0 | 1 => write!(out, "{main} in {first}"),
            count => write!(out, "{main} in {first} and {} more", count - 1),
        }
    }
}
