//! The class path's archives and their parts, as grimsey's own Java classes read them.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use foldhash::HashMap;
use grimsey_bytecode::descriptor::Kind;
use grimsey_classpath::ClassPath;
use grimsey_dex::archive::{Archive, Entry};
use grimsey_jdk::release::common::loaders::{ADD_URL, LOADER_PATH};
use grimsey_runtime::{Handle, KnownClass, Result, Thread, errors};

use crate::support;

static CLASS_PATH: OnceLock<&ClassPath> = OnceLock::new();
static STRING: KnownClass = KnownClass::new("java/lang/String");

/// An archive, or a folder or an archive inside one.
struct Zip {
    file: PathBuf,
    /// As in [`Element::parts`](grimsey_classpath::Element::parts); `None` if the JDK can open the file.
    part: Option<String>,
    contents: OnceLock<std::result::Result<Contents, String>>,
}

struct Contents {
    archive: Archive<'static>,
    entries: HashMap<String, Entry>,
}

fn all() -> &'static [Zip] {
    static ALL: OnceLock<Vec<Zip>> = OnceLock::new();
    ALL.get_or_init(|| {
        let elements = CLASS_PATH.get().expect("the program starts after `install`").elements();
        let files = elements.iter().filter(|it| it.is_archive_or_folder && it.path.is_file());
        let zips = files.flat_map(|element| {
            let is_app = element.parts.is_empty() && (!element.dex.is_empty() || is_apk(&element.path));
            let parts = element.parts.iter().cloned().map(Some).chain(is_app.then_some(None));
            parts.map(|part| Zip { file: element.path.clone(), part, contents: OnceLock::new() })
        });
        zips.collect()
    })
}

fn is_apk(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("apk"))
}

/// Serves the archives of `class_path`, and adds each part that the JDK cannot open itself to the end of the
/// application loader's path.
pub fn install(t: &mut Thread, class_path: &'static ClassPath) -> Result<()> {
    CLASS_PATH.get_or_init(|| class_path);
    if class_path.elements().iter().all(|element| element.parts.is_empty()) {
        return Ok(());
    }
    for (_, number) in all().iter().zip(0i32..).filter(|(zip, _)| zip.part.is_some()) {
        let url = support::call(t, "grimsey/archives/Part", "urlOf", &[number.into()])?;
        let loader = support::builtin_loader(t)?;
        let path = LOADER_PATH.get(t, loader.handle());
        ADD_URL.call(t, &[path.into(), url])?;
    }
    Ok(())
}

impl Zip {
    fn location(&self) -> String {
        match self.part.as_deref() {
            None | Some("") => self.file.display().to_string(),
            Some(part) => format!("{}!/{part}", self.file.display()),
        }
    }

    fn open(&self) -> std::result::Result<Contents, Box<dyn std::error::Error>> {
        // A copy, which its parts share, since a build may write over the file.
        static FILES: parking_lot::Mutex<Vec<(PathBuf, &[u8])>> = parking_lot::Mutex::new(Vec::new());
        let (mut files, mut folder) = (FILES.lock(), self.part.as_deref().unwrap_or_default());
        let bytes = match files.iter().find(|known| known.0 == self.file) {
            Some(known) => known.1,
            None => {
                let bytes: &[u8] = std::fs::read(&self.file)?.leak();
                files.push((self.file.clone(), bytes));
                bytes
            }
        };
        let mut archive = Archive::parse(&self.file.to_string_lossy(), bytes)?;
        if !folder.is_empty() && !folder.ends_with('/') {
            let entry = archive.entries(|name| name == folder.as_bytes())?.pop().ok_or("the part is gone")?;
            let inner = match archive.read(&entry)? {
                Cow::Borrowed(stored) => stored,
                Cow::Owned(inflated) => inflated.leak(),
            };
            (archive, folder) = (Archive::parse(&self.location(), inner)?, "");
        }
        // Backwards, so that the first of two entries with one name wins.
        let entries = archive.entries(|name| name.starts_with(folder.as_bytes()))?.into_iter().rev();
        Ok(Contents { entries: entries.map(|entry| (entry.name[folder.len()..].to_owned(), entry)).collect(), archive })
    }
}

fn numbered(t: &mut Thread, number: i32) -> Result<&'static Zip> {
    all().get(number as usize).ok_or_else(|| t.throw(errors::ILLEGAL_ARGUMENT, "there is no such archive"))
}

fn contents(t: &mut Thread, number: i32) -> Result<&'static Contents> {
    let zip = numbered(t, number)?;
    let contents = t.stopped(|| zip.contents.get_or_init(|| zip.open().map_err(|error| error.to_string())));
    contents.as_ref().map_err(|error| t.throw("java/io/IOException", error))
}

fn bytes_or_null(t: &mut Thread, bytes: grimsey_dex::Result<Option<Cow<[u8]>>>) -> Result<Handle> {
    let bytes = bytes.map_err(|error| t.throw("java/io/IOException", error.to_string()))?;
    bytes.map_or(Ok(Handle::NULL), |bytes| t.new_primitive_array(Kind::Byte, &bytes))
}

pub fn count() -> i32 {
    all().len() as i32
}

pub fn location(t: &mut Thread, number: i32) -> Result<Handle> {
    let location = numbered(t, number)?.location();
    t.new_string(&location)
}

pub fn names(t: &mut Thread, number: i32) -> Result<Handle> {
    let (class, mut names) = (STRING.get(t)?, contents(t, number)?.entries.keys().collect::<Vec<_>>());
    names.sort();
    t.new_array_from(class, names, |t, name| t.new_string(name))
}

pub fn read(t: &mut Thread, number: i32, name: Handle) -> Result<Handle> {
    let (Contents { archive, entries }, name) = (contents(t, number)?, name.non_null(t)?.obj(t).string_lossy());
    let bytes = t.stopped(|| entries.get(&name).map(|entry| archive.read(entry)).transpose());
    bytes_or_null(t, bytes)
}

pub fn signing_block(t: &mut Thread, number: i32) -> Result<Handle> {
    let block = contents(t, number)?.archive.signing_block();
    bytes_or_null(t, block.map(|block| block.map(Cow::Borrowed)))
}
