//! `--stats`.

use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::json;

/// What writes the statistics at exit. A folder that is missing is refused now, not after the run.
pub fn writer(path: Option<PathBuf>) -> Result<Box<dyn Fn() + Send + Sync>, String> {
    let Some(path) = path else { return Ok(Box::new(|| ())) };
    let describe = |path: &Path, error: io::Error| format!("{}: cannot write the statistics: {error}", path.display());
    folder_of(&path).read_dir().map_err(|error| describe(&path, error))?;
    Ok(Box::new(move || write(&path).unwrap_or_else(|error| eprintln!("grimsey: {}", describe(&path, error)))))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

fn write(path: &Path) -> io::Result<()> {
    let mut groups = json!({});
    for (group, name, value) in grimsey_runtime::vm().stats.entries() {
        groups[group][name] = value.into();
    }
    let text = format!("{groups:#}\n");
    // A pipe, a terminal or a link such as /dev/stderr must be written to, not replaced.
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return std::fs::write(path, text);
    }
    let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder_of(path))?;
    file.write_all(text.as_bytes())?;
    Ok(file.persist(path).map(drop)?)
}
