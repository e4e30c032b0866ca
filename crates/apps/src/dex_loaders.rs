//! The native methods behind the class loaders of `dalvik.system`, which are support classes.

use std::borrow::Cow;
use std::error::Error;

use grimsey_bytecode::dex::DexClasses;
use grimsey_dex::DexFile;
use grimsey_dex::archive::Archive;
use grimsey_jdk::lang::loading;
use grimsey_runtime::sync::{Mutex, rank};
use grimsey_runtime::{Definition, Handle, Loader, Result, Thread};

use crate::{dex_path, platform};

struct Source {
    name: String,
    files: Vec<DexClasses<'static>>,
}

/// A side table of a loader: the files that it has opened. Java code names one by its index.
#[derive(Default)]
struct Sources(Mutex<Vec<&'static Source>, rank::Client>);

pub fn is_platform_class(t: &mut Thread, name: Handle) -> Result<bool> {
    Ok(platform::is_platform_class(&loading::with_slashes(name.non_null(t)?.obj(t).string_mutf8())))
}

/// Returns the number by which Java code names the source, and its files.
pub fn open(
    t: &mut Thread,
    loader: &'static Loader,
    name: Handle,
    bytes: Handle,
) -> Result<(i32, &'static [DexClasses<'static>])> {
    let name = name.non_null(t)?.obj(t).string_lossy();
    let bytes = bytes.non_null(t)?.obj(t).elements::<u8>().to_vec();
    let files = read(loader, &name, bytes).map_err(|error| t.throw("java/io/IOException", error.to_string()))?;
    let source = loader.keep(Source { name, files });
    let mut sources = loader.side_table::<Sources>().0.lock();
    sources.push(source);
    Ok((sources.len() as i32 - 1, &source.files))
}

fn read(loader: &Loader, name: &str, bytes: Vec<u8>) -> std::result::Result<Vec<DexClasses<'static>>, Box<dyn Error>> {
    let mut images = Vec::new();
    if Archive::has_magic(&bytes) {
        let archive = Archive::parse(name, &bytes)?;
        for entry in archive.dex_entries()? {
            images.push((archive.location(&entry), archive.read(&entry).map(Cow::into_owned)?));
        }
    } else {
        images.push((name.to_owned(), bytes));
    }
    let mut files = Vec::new();
    for (location, image) in images {
        for file in DexFile::parse_all(&location, loader.keep_all(image))? {
            files.push(DexClasses::new(file)?);
        }
    }
    Ok(files)
}

pub fn define(t: &mut Thread, number: i32, loader: Handle, name: Handle) -> Result<Handle> {
    let (loader, name) = (loader.non_null(t)?, name.non_null(t)?.obj(t).string_mutf8());
    let loader = Loader::of(t, loader);
    if name.contains(&b'/') {
        return Ok(Handle::NULL);
    }
    let source = loader.side_table::<Sources>().0.lock().get(number as usize).copied();
    let name = loading::with_slashes(name);
    let found = source.and_then(|source| source.files.iter().find_map(|file| Some((source, file, file.find(&name)?))));
    let Some((source, file, index)) = found else { return Ok(Handle::NULL) };
    let how = Definition::new(loader, &source.name);
    dex_path::define(t, &name, file, index, how)
}
