//! The program that a profile is about: its DEX files, or for a library its class files.

mod dex;
mod marker;
mod matching;
mod rule_index;

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use grimsey_bytecode::{MethodDef, access, classfile};
use grimsey_dex::DexFile;
use grimsey_dex::archive::{Archive, Entry};

pub use self::dex::{AppDex, Call, ClassDef, Keys};
pub use self::marker::Marker;
pub use self::matching::Match;
pub(crate) use self::matching::Target;
use crate::artifact::read_entry;
use crate::error::from_dex;
use crate::{Container, DexId, Error, Mapping, Result, files};

const CLASS_MAGIC: &[u8] = b"\xca\xfe\xba\xbe";
const BUNDLE_MAPPING: &str = "BUNDLE-METADATA/com.android.tools.build.obfuscation/proguard.map";
/// The most that the code in one archive may inflate to.
const MAX_CODE_SIZE: u64 = 1 << 30;

/// The classes and methods of an APK, app bundle, DEX file, JAR, AAR or class file.
///
/// Rules can be matched against any of these; a profile needs DEX files.
#[derive(Debug, Default)]
pub struct App {
    dex_files: Vec<AppDex>,
    class_files: Vec<ClassFile>,
    mapping: Mapping,
}

/// A class that is known by name alone.
#[derive(Debug)]
pub(crate) struct ClassFile {
    pub descriptor: String,
    /// Each as `name(parameters)result`, and whether it has code.
    pub methods: Vec<(String, bool)>,
}

impl App {
    /// Reads a file, whose kind is told by its content.
    pub fn open(path: &Path) -> Result<Self> {
        Self::from_bytes(&path.display().to_string(), &files::read(path)?)
    }

    /// Decodes a file's content. `name` is for errors. An archive may have no code at all.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let mut app = Self::default();
        if DexFile::has_magic(bytes) {
            app.dex_files = AppDex::read_all(name, bytes.to_vec(), None)?;
        } else if bytes.starts_with(CLASS_MAGIC) {
            app.class_files.push(read_class(name, bytes)?);
        } else if Archive::has_magic(bytes) {
            app.read_archive(name, &Archive::parse(name, bytes).map_err(from_dex)?)?;
        } else {
            return Err(Error::malformed("this is not an APK, app bundle, DEX, JAR, AAR or class file").in_file(name));
        }
        Ok(app)
    }

    pub(crate) fn from_classes(class_files: Vec<ClassFile>) -> Self {
        Self { class_files, ..Self::default() }
    }

    /// Adds a further file of the same app, which a device knows as `split`, such as `split_pay.apk`.
    pub fn append(&mut self, split: &str, mut other: Self) {
        for dex in &mut other.dex_files {
            dex.split.get_or_insert_with(|| split.to_owned());
        }
        self.dex_files.append(&mut other.dex_files);
        self.class_files.append(&mut other.class_files);
        self.number_dex_files();
    }

    fn number_dex_files(&mut self) {
        for (number, dex) in (1..).zip(&mut self.dex_files) {
            dex.number_in_app = number;
        }
    }

    /// Whether R8 made the app, so that it may lack code that its source has.
    pub fn is_minified(&self) -> bool {
        !self.mapping.is_empty() && !self.mapping.is_from_d8 || self.markers().any(|marker| marker.is_minified)
    }

    /// What each DEX file says of its compiler.
    pub fn markers(&self) -> impl Iterator<Item = &Marker> {
        self.dex_files.iter().map(|dex| &dex.marker)
    }

    /// Takes the mapping in a file, or with none keeps a bundle's own. Fails if the app, or one of its splits, was made
    /// with another. `name` is the app's, for errors.
    pub fn adopt_mapping(&mut self, name: &Path, file: Option<&Path>) -> Result<()> {
        let given = file.map(Mapping::open).transpose()?;
        for split in self.dex_files.chunk_by(|one, next| one.split == next.split) {
            let checked = given.as_ref().unwrap_or(&self.mapping).check_build(split.iter().map(|dex| &dex.marker));
            checked.map_err(|error| match file {
                Some(file) => error.in_file(file.display()),
                None => error.in_file(BUNDLE_MAPPING).in_file(name.display()),
            })?;
        }
        if let Some(mapping) = given {
            self.set_mapping(mapping);
        }
        Ok(())
    }

    /// The R8 mapping that made the app: a bundle's own, one that was [set](Self::set_mapping), or an empty one.
    pub fn mapping(&self) -> &Mapping {
        &self.mapping
    }

    /// Makes rules speak of the names from before R8. Signatures that an older R8 changed without saying so in the
    /// mapping are put right from the app.
    pub fn set_mapping(&mut self, mut mapping: Mapping) {
        self.for_each_class(|_, _, class, members| mapping.reconcile(class, members.map(|member| member.text)));
        self.mapping = mapping;
    }

    /// The DEX files, in the order in which classes are looked up.
    pub fn dex_files(&self) -> &[AppDex] {
        &self.dex_files
    }

    /// Whether the app defines no class.
    pub fn is_empty(&self) -> bool {
        self.class_files.is_empty() && self.dex_files.iter().all(|dex| dex.class_defs().is_empty())
    }

    /// The DEX file that a profile's entry is about. Keys can be wrong, so only checksum and sizes count.
    pub fn find(&self, id: &DexId) -> Option<&AppDex> {
        self.dex_files.iter().find(|dex| dex.checksum() == id.checksum && dex.id(String::new()).is_same_file(id))
    }

    /// The position of the first DEX file that defines a class, and the definition.
    pub fn find_class(&self, descriptor: &str) -> Option<(usize, &ClassDef)> {
        let mut files = self.dex_files.iter().enumerate();
        files.find_map(|(position, dex)| Some((position, dex.class_def(dex.find_type(descriptor)?)?)))
    }

    /// A type id for a class: in the file that defines it, or else, as profman chooses, the last that mentions it.
    pub(crate) fn locate(&self, descriptor: &str) -> Option<(usize, u16)> {
        let defined = self.find_class(descriptor).map(|(position, class)| (position, class.type_index()));
        defined.or_else(|| {
            self.dex_files
                .iter()
                .enumerate()
                .rev()
                .find_map(|(position, dex)| Some((position, dex.find_type(descriptor)?)))
        })
    }

    pub(crate) fn locate_type(&self, descriptor: &str) -> Option<(&AppDex, u16)> {
        self.locate(descriptor).map(|(position, index)| (&self.dex_files[position], index))
    }

    fn read_archive(&mut self, name: &str, archive: &Archive<'_>) -> Result<()> {
        let mut budget = Budget { name, left: MAX_CODE_SIZE };
        if Container::of(archive)? == Container::Bundle {
            return self.read_bundle(name, archive, &mut budget);
        }
        self.read_dex_files(archive, "", None, &mut budget)?;
        if self.dex_files.is_empty() {
            self.read_class_files(archive, &mut budget)?;
            let is_library =
                |entry: &[u8]| entry == b"classes.jar" || entry.starts_with(b"libs/") && entry.ends_with(b".jar");
            for entry in budget.admit(archive.entries(is_library))? {
                let jar = archive.read(&entry).map_err(from_dex)?;
                self.read_class_files(
                    &Archive::parse(&archive.location(&entry), &jar).map_err(from_dex)?,
                    &mut budget,
                )?;
            }
        }
        Ok(())
    }

    fn read_bundle(&mut self, name: &str, archive: &Archive<'_>, budget: &mut Budget<'_>) -> Result<()> {
        const FIRST_DEX: &str = "/dex/classes.dex";
        let firsts = archive.entries(|entry| entry.ends_with(FIRST_DEX.as_bytes())).map_err(from_dex)?;
        let modules = firsts.iter().filter_map(|entry| entry.name.strip_suffix(FIRST_DEX));
        let mut modules: Vec<&str> = modules.filter(|module| !module.contains('/')).collect();
        modules.sort_by_key(|&module| (module != "base", module));
        modules.dedup();
        for module in modules {
            let split = (module != "base").then(|| format!("split_{module}.apk"));
            self.read_dex_files(archive, &format!("{module}/dex/"), split.as_deref(), budget)?;
        }
        self.number_dex_files();
        if let Some(bytes) = read_entry(archive, BUNDLE_MAPPING, MAX_CODE_SIZE)? {
            let mapping = Mapping::parse(&files::text(&bytes));
            self.set_mapping(mapping.map_err(|error| error.in_file(BUNDLE_MAPPING).in_file(name))?);
        }
        Ok(())
    }

    fn read_dex_files(
        &mut self,
        archive: &Archive<'_>,
        folder: &str,
        split: Option<&str>,
        budget: &mut Budget<'_>,
    ) -> Result<()> {
        let entries = budget.admit(archive.dex_entries_in(folder))?;
        let read = |entry: &Entry| {
            let bytes = archive.read(entry).map_err(from_dex)?.into_owned();
            AppDex::read_all(&archive.location(entry), bytes, Some(entry.crc32))
        };
        let files = parallel_map(&entries, read).into_iter().collect::<Result<Vec<_>>>()?;
        for (number, mut dex) in (1..).zip(files.into_iter().flatten()) {
            dex.place(split, number);
            self.dex_files.push(dex);
        }
        Ok(())
    }

    fn read_class_files(&mut self, jar: &Archive<'_>, budget: &mut Budget<'_>) -> Result<()> {
        let is_class = |entry: &[u8]| {
            entry.ends_with(b".class") && !entry.starts_with(b"META-INF/") && !entry.ends_with(b"module-info.class")
        };
        for entry in budget.admit(jar.entries(is_class))? {
            self.class_files.push(read_class(&jar.location(&entry), &jar.read(&entry).map_err(from_dex)?)?);
        }
        Ok(())
    }
}

struct Budget<'a> {
    name: &'a str,
    left: u64,
}

impl Budget<'_> {
    fn admit(&mut self, entries: grimsey_dex::Result<Vec<Entry>>) -> Result<Vec<Entry>> {
        let entries = entries.map_err(from_dex)?;
        let left = entries.iter().try_fold(self.left, |left, entry| left.checked_sub(entry.size));
        let too_much =
            || Error::limit(format!("the code inflates to more than {MAX_CODE_SIZE} bytes")).in_file(self.name);
        self.left = left.ok_or_else(too_much)?;
        Ok(entries)
    }
}

fn read_class(name: &str, bytes: &[u8]) -> Result<ClassFile> {
    let class = classfile::outline(bytes).map_err(|error| Error::malformed(error).in_file(name))?;
    let method = |method: &MethodDef<'_>| {
        let has_code = method.flags & (access::ABSTRACT | access::NATIVE) == 0;
        (format!("{}{}", dex::decode(method.name), dex::decode(method.descriptor)), has_code)
    };
    Ok(ClassFile {
        descriptor: format!("L{};", dex::decode(class.name)),
        methods: class.methods.iter().map(method).collect(),
    })
}

/// Maps on every core, keeping the order.
fn parallel_map<T: Sync, U: Send>(items: &[T], map: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let next = AtomicUsize::new(0);
    let work = || {
        let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&at| at < items.len());
        std::iter::from_fn(claim).map(|at| (at, map(&items[at]))).collect::<Vec<_>>()
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(items.len());
    let mut results = std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
        let mut results = work();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}
