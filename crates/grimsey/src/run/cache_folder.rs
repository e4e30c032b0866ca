//! Where the cache is, and how large it may grow.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use grimsey_warm::Store;

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// `chosen` is the value of `--cache`. `None` if the cache is off, or the user has no home.
pub fn find(chosen: Option<OsString>) -> Option<PathBuf> {
    let absolute = |name| variable(name).map(PathBuf::from).filter(|path| path.is_absolute());
    match chosen.or_else(|| variable("GRIMSEY_CACHE")) {
        Some(word) if word.to_string_lossy().trim() == "off" => None,
        Some(folder) => Some(folder.into()),
        None => {
            absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache"))).map(|it| it.join("grimsey"))
        }
    }
}

pub fn open(chosen: Option<OsString>) -> Result<Option<Store>, String> {
    let Some(folder) = find(chosen) else { return Ok(None) };
    let limit = variable("GRIMSEY_CACHE_SIZE").map(|text| {
        grimsey_options::parse_size(text.to_string_lossy().trim()).ok_or_else(|| {
            format!("the cache is not used: GRIMSEY_CACHE_SIZE={}: a size is a number with k, m or g", text.display())
        })
    });
    Store::open(&folder, limit.transpose()?).map(Some)
}
