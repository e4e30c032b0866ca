//! The files that options such as `--stats` ask for. The worker writes them, and the call fails if it could not.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use grimsey::ErrorKind;

use super::{Options, Problem};

const OPTIONS: [&str; 5] = ["--stats", "--save-profile", "--cpu-profile", "--jit-report", "--trace"];
const STREAMS: [&str; 4] = ["-", "/dev/stdout", "/dev/stderr", "/dev/null"];

/// Each with its option, and with what was there before the call.
pub struct Reports<'a>(Vec<(&'static str, &'a Path, Option<Metadata>)>);

impl<'a> Reports<'a> {
    pub fn named(options: &'a Options) -> impl Iterator<Item = (&'static str, &'a Path)> {
        let files = OPTIONS.into_iter().filter_map(|option| Some((option, options.value_of(option)?)));
        files.filter(|(_, file)| !STREAMS.contains(file)).map(|(option, file)| (option, Path::new(file)))
    }

    pub fn folder_of(file: &Path) -> &Path {
        file.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
    }

    /// Refuses now what the worker would be denied at the end.
    pub fn new(options: &'a Options) -> Result<Reports<'a>, Problem> {
        for (option, file) in Self::named(options) {
            if !options.allowed.everything && options.allowed.folder_that_holds(file).is_none() {
                let (folder, file) = (Self::folder_of(file).display(), file.display());
                let text = format!("{option} {file}: the call is confined, so this needs --allow-write {folder}");
                return Err(Problem::new(ErrorKind::Start, text));
            }
        }
        if let Some(folder) = options.value_of("--save-dex")
            && !options.allowed.everything
            && options.allowed.folder_that_holds(&Path::new(folder).join("any.dex")).is_none()
        {
            let text = format!(
                "--save-dex {folder}: the call is confined, so this needs that folder, and --allow-write {folder}"
            );
            return Err(Problem::new(ErrorKind::Start, text));
        }
        Ok(Reports(Self::named(options).map(|(option, file)| (option, file, file.metadata().ok())).collect()))
    }

    /// For a batch that has lost a VM. Only a profile is meant to cover them all.
    pub fn incomplete(&self) -> Option<Problem> {
        let (option, file, _) = self.0.iter().find(|report| report.0 == "--save-profile")?;
        let text = format!("{option} {}: a VM ended early, so what its lines ran may be missing", file.display());
        Some(Problem::new(ErrorKind::Start, text))
    }

    pub fn unwritten(&self) -> impl Iterator<Item = Problem> {
        self.0.iter().filter(|(option, file, before)| !is_written(option, file, before.as_ref())).map(
            |(option, file, _)| {
                Problem::new(ErrorKind::Start, format!("{option} {}: the file was not written", file.display()))
            },
        )
    }
}

fn is_written(option: &str, file: &Path, before: Option<&Metadata>) -> bool {
    let Ok(now) = file.metadata() else { return false };
    let stamp = |metadata: &Metadata| (metadata.ino(), metadata.ctime(), metadata.ctime_nsec());
    // The saver makes an empty file to lock before it has anything to write.
    let is_only_locked = option == "--save-profile" && now.len() == 0;
    !now.is_file() || !is_only_locked && Some(stamp(&now)) != before.map(stamp)
}
