//! The class files that a JAR has, and whether reading one takes more than inflating it.

use std::fs::File;
use std::path::Path;

use foldhash::HashMap;
use grimsey_dex::archive::Extent;

use crate::{archive, manifest, mapping};

const META_FOLDER: &[u8] = b"META-INF/";
const VERSIONS_FOLDER: &str = "META-INF/versions/";
const INDEX: &str = "META-INF/INDEX.LIST";
const SIGNATURE_EXTENSIONS: [&str; 4] = ["sf", "rsa", "dsa", "ec"];
/// The names of the attributes that a `Package` takes from a manifest start with these.
const PACKAGE_ATTRIBUTES: [&str; 3] = ["specification-", "implementation-", "sealed"];

/// It refers to no mapping, so a JAR that is overwritten while the program runs gives errors and no signal.
pub struct Jar {
    pub file: File,
    /// The whole manifest, if it says anything of packages.
    pub package_manifest: Option<Vec<u8>>,
    classes: HashMap<Box<[u8]>, Listing>,
}

#[derive(Clone, Copy, Debug)]
pub enum Listing {
    Plain(Extent),
    /// It is signed, has versions for several releases, or is huge.
    Special,
}

impl Jar {
    /// `None` if the JDK might refuse it, or if a `Class-Path` or an index brings other files into the search.
    pub fn open(path: &Path) -> Option<Jar> {
        let (file, bytes) = mapping::open(path).ok()?;
        let archive =
            archive::open(path, &bytes).ok().filter(|it| archive::has_plain_end(&bytes) && it.is_ordinary())?;
        let is_meta =
            |name: &[u8]| name.get(..META_FOLDER.len()).is_some_and(|it| it.eq_ignore_ascii_case(META_FOLDER));
        let entries =
            archive.entries(|name| name.ends_with(b".class") || name.ends_with(b".class/") || is_meta(name)).ok()?;
        let (mut meta, mut classes) = (Vec::new(), HashMap::default());
        classes.reserve(entries.len());
        for mut entry in entries {
            if is_meta(entry.name.as_bytes()) {
                meta.push(entry.clone());
            }
            // The JDK reads a folder's entry where it finds no file's, which obfuscators make use of.
            if entry.name.ends_with(".class/") {
                return None;
            }
            if let Some(length) = entry.name.strip_suffix(".class").map(str::len) {
                entry.name.truncate(length);
                let listing = entry.extent().map_or(Listing::Special, Listing::Plain);
                // As in the JDK, the last of two entries with one name wins.
                classes.insert(entry.name.into_bytes().into(), listing);
            }
        }
        if meta.iter().any(|entry| crate::class_path::has_extension(entry.name.as_ref(), &SIGNATURE_EXTENSIONS)) {
            for listing in classes.values_mut() {
                *listing = Listing::Special;
            }
        }
        let versioned = meta.iter().filter_map(|entry| versioned_class(&entry.name));
        classes.extend(versioned.map(|name| (name.as_bytes().into(), Listing::Special)));

        let named = |name| meta.iter().rfind(|entry| entry.name.trim_end_matches('/').eq_ignore_ascii_case(name));
        let text = named(manifest::ENTRY).map(|entry| archive.read(entry)).transpose().ok()?.unwrap_or_default();
        let attributes = manifest::strict_names(&text)?;
        if attributes.iter().any(|name| name == b"class-path") || named(INDEX).is_some() {
            return None;
        }
        let is_of_packages = |name: &Vec<u8>| PACKAGE_ATTRIBUTES.iter().any(|start| name.starts_with(start.as_bytes()));
        let package_manifest = attributes.iter().any(is_of_packages).then(|| text.into_owned());
        Some(Jar { file, package_manifest, classes })
    }

    /// `name` has slashes, and no `.class`.
    pub fn find(&self, name: &[u8]) -> Option<Listing> {
        self.classes.get(name).copied()
    }
}

/// `a/B` for `META-INF/versions/11/a/B.class`.
fn versioned_class(entry: &str) -> Option<&str> {
    let (folder, rest) = entry.split_at_checked(VERSIONS_FOLDER.len())?;
    if !folder.eq_ignore_ascii_case(VERSIONS_FOLDER) {
        return None;
    }
    rest.split_once('/')?.1.strip_suffix(".class")
}
