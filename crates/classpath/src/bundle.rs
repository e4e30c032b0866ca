//! Android's archives of archives: app bundles, sets of split APKs, and AARs.

use std::borrow::Cow;
use std::path::Path;

use grimsey_dex::archive::{Archive, Entry};

use crate::class_path::{has_extension, unpack};
use crate::inflated::Store;
use crate::{DexImage, Error, archive};

/// What such an archive gives the class path.
#[derive(Default)]
pub(crate) struct Contents {
    pub dex: Vec<DexImage>,
    pub parts: Vec<String>,
}

/// `None` for any other kind of archive.
pub(crate) fn open(path: &Path, outer: &Archive<'static>, store: Store) -> Result<Option<Contents>, Error> {
    let (contents, lack) = if has_extension(path, &["aab"]) {
        (modules(outer, store)?, "not an app bundle: it has no MODULE/dex/classes.dex")
    } else if has_extension(path, &["apks", "xapk", "apkm"]) {
        let is_split = |name: &[u8]| name.ends_with(b".apk") && !name.starts_with(b"standalones/");
        (inner_archives(outer, outer.entries(is_split)?, store)?, "not a set of split APKs: it has no .apk entry")
    } else if has_extension(path, &["aar"]) {
        let is_jar = |name: &[u8]| name == b"classes.jar" || name.starts_with(b"libs/") && name.ends_with(b".jar");
        // A library may consist of Android resources alone.
        return inner_archives(outer, outer.entries(is_jar)?, store).map(Some);
    } else {
        return Ok(None);
    };
    if contents.parts.is_empty() { Err(Error::at(path.display(), lack)) } else { Ok(Some(contents)) }
}

fn modules(bundle: &Archive<'static>, store: Store) -> Result<Contents, Error> {
    let entries = bundle.entries(|name| name.ends_with(b"/dex/classes.dex"))?;
    let mut modules: Vec<&str> =
        entries.iter().filter_map(|entry| entry.name.strip_suffix("/dex/classes.dex")).collect();
    modules.retain(|module| !module.contains('/'));
    modules.sort_by_key(|&module| (module != "base", module));
    let mut contents = Contents::default();
    for module in modules {
        contents.dex.extend(unpack(bundle, &bundle.dex_entries_in(&format!("{module}/dex/"))?, store)?);
        contents.parts.push(format!("{module}/root/"));
    }
    Ok(contents)
}

fn inner_archives(outer: &Archive<'static>, mut entries: Vec<Entry>, store: Store) -> Result<Contents, Error> {
    let is_first =
        |name: &str| ["base.apk", "base-master.apk", "classes.jar"].contains(&name.trim_start_matches("splits/"));
    entries.sort_by_cached_key(|entry| (!is_first(&entry.name), entry.name.clone()));
    let mut contents = Contents::default();
    for entry in entries {
        let bytes = match outer.read(&entry)? {
            Cow::Borrowed(stored) => stored,
            Cow::Owned(inflated) => inflated.leak(),
        };
        let inner = archive::open(Path::new(&outer.location(&entry)), bytes)?;
        contents.dex.extend(unpack(&inner, &inner.dex_entries()?, store)?);
        contents.parts.push(entry.name);
    }
    Ok(contents)
}
