//! The options by which a run keeps what it learns, and uses what earlier ones have.

use std::error::Error;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use grimsey_apps::Mapping;
use grimsey_classpath::{ClassPath, Jdk};
use grimsey_runtime::tiering::advice::Advisor;
use grimsey_runtime::{Options, Tier, debug};
use grimsey_warm::{Cache, Guide, Saver, SaverOptions, Selection, StartupEnd, Store};

use super::cache_folder;
use super::options::parse_seconds;
use crate::launch::Action;

pub const VALUED: [&str; 8] = [
    "--cache",
    "--profile",
    "--save-profile",
    "--startup-end",
    "--save-period",
    "--include",
    "--exclude",
    "--include-classes",
];
/// As on Android.
const STARTUP_TIME: Duration = Duration::from_secs(5);
const SAVE_PERIOD: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Learning {
    /// A folder, or `off`.
    cache: Option<OsString>,
    pub only_reads_cache: bool,
    profile: Option<PathBuf>,
    save_profile: Option<PathBuf>,
    startup_end: Option<StartupEnd>,
    save_period: Option<Duration>,
    selection: Selection,
    pub is_deterministic: bool,
}

pub struct Run<'r> {
    pub store: Option<Store>,
    pub jdk: &'r Jdk,
    pub options: &'r Options,
    pub main: &'r str,
    pub class_path: &'r ClassPath,
    pub mapping: Option<&'r Mapping>,
    pub action: &'r Action,
}

impl Learning {
    /// Takes one of [`VALUED`].
    pub fn set(&mut self, option: &str, value: OsString) -> Result<(), String> {
        let text = value.to_string_lossy().trim().to_owned();
        let seconds = || parse_seconds(text.trim_end_matches('s')).map_err(|cause| format!("{option} {text}: {cause}"));
        let is_time = !text.starts_with(|first: char| first.is_alphabetic() || first == '_' || first == '$');
        match option {
            _ if text.is_empty() => return Err(format!("{option} needs a value")),
            "--cache" => self.cache = Some(value),
            "--profile" => self.profile = Some(value.into()),
            "--save-profile" => self.save_profile = Some(value.into()),
            "--save-period" => self.save_period = Some(seconds()?),
            "--include" => self.selection.include(&text),
            "--exclude" => self.selection.exclude(&text),
            "--include-classes" => self.selection.include_classes_of(&ClassPath::open(&value))?,
            _ if is_time => self.startup_end = Some(StartupEnd::After(seconds()?)),
            _ if text == "exit" => self.startup_end = Some(StartupEnd::Exit),
            _ if text.contains('.') || text.contains("->") => self.startup_end = Some(StartupEnd::Method(text)),
            _ => return Err(format!("{option} {text}: seconds, a method such as pkg.Cls.name, or exit is needed")),
        }
        Ok(())
    }

    /// Refuses options that contradict each other, and applies what they mean for the VM.
    pub fn settle(&self, options: &mut Options) -> Result<(), String> {
        let dependents = [
            ("--deterministic-profile", self.is_deterministic),
            ("--startup-end", self.startup_end.is_some()),
            ("--save-period", self.save_period.is_some()),
            ("--include or --exclude", !self.selection.is_everything()),
        ];
        if let Some((option, _)) = dependents.iter().find(|given| given.1 && self.save_profile.is_none()) {
            return Err(format!("{option} needs --save-profile"));
        }
        if self.is_deterministic {
            if self.save_period.is_some() || matches!(self.startup_end, Some(StartupEnd::After(_))) {
                return Err("--deterministic-profile cannot depend on a time: drop --save-period, and give --startup-end a method".into());
            }
            // Optimised code records no receivers, and arrives when the optimiser's thread happens to be done.
            options.tier = options.tier.min(Tier::Baseline);
        }
        Ok(())
    }

    /// Under `--mapping`, a class's file does not say what its symbols mean.
    pub fn open_store(&self, options: &Options, has_mapping: bool) -> Option<Store> {
        // A profile is of what this run does, and the IR is of what it compiles.
        if options.tier != Tier::Optimized || self.save_profile.is_some() || options.print_ir.is_some() || has_mapping {
            return None;
        }
        let mut store = match cache_folder::open(self.cache.clone()) {
            Ok(store) => store?,
            Err(cause) => {
                eprintln!("grimsey: warning: {cause}");
                return None;
            }
        };
        store.is_read_only = self.only_reads_cache;

        Some(store)
    }

    /// Opens the files.
    pub fn start(self, run: Run) -> Result<Advisors, Box<dyn Error>> {
        let Learning { profile, save_profile, startup_end, save_period, selection, is_deterministic, .. } = self;
        let Run { store, jdk, options, main, class_path, mapping, action } = run;
        let cache = store.and_then(|store| Cache::open(store, jdk, options, main, class_path)).map(leak);
        let guide = profile
            .map(|path| {
                Guide::open(&path, class_path, mapping.map(Mapping::names), !cache.is_some_and(Cache::knows_program))
            })
            .transpose()?
            .map(leak);
        let saver = save_profile.map(|file| {
            let usual_end = if is_deterministic { StartupEnd::Exit } else { StartupEnd::After(STARTUP_TIME) };
            let period = (!is_deterministic).then(|| save_period.unwrap_or(SAVE_PERIOD));
            Saver::new(
                SaverOptions { file, startup_end: startup_end.unwrap_or(usual_end), period, selection },
                class_path,
            )
        });
        // A dry run tries the file, and has nothing to record.
        let saver = saver.transpose()?;
        let saver = if *action == Action::Run { saver.map(leak) } else { None };

        Ok(Advisors { cache, guide, saver })
    }
}

#[derive(Clone, Copy)]
pub struct Advisors {
    pub cache: Option<&'static Cache>,
    pub guide: Option<&'static Guide>,
    saver: Option<&'static Saver>,
}

impl Advisors {
    pub fn all(self) -> Vec<&'static dyn Advisor> {
        let all: [Option<&dyn Advisor>; 3] =
            [self.cache.map(|it| it as _), self.guide.map(|it| it as _), self.saver.map(|it| it as _)];
        all.into_iter().flatten().collect()
    }
    pub fn finish(self) {
        if let Some(saver) = self.saver {
            saver.finish();
        }
        // A cache that cannot be written costs only speed, and `grimsey cache explain` says so.
        if let Some(cache) = self.cache.filter(|_| !debug::is_on()) {
            let _ = cache.finish();
        }
    }
}

/// Advisors serve until the process ends.
fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}
