//! The profile saver: `--save-profile`.
//!
//! It follows ART's, with two differences that short runs need: after start-up a method is hot once it is warm, and the call sites of
//! methods that have reached only the baseline tier are saved too.

mod binary;
mod locked_file;
mod rules;
mod selection;
mod snapshot;

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use grimsey_classpath::ClassPath;
use grimsey_runtime::sync::{Mutex, rank};
use grimsey_runtime::tiering::advice::{Advice, Advisor};
use grimsey_runtime::{MemberName, Method, Thread, text};
pub use selection::Selection;
use snapshot::{Snapshot, Startup};

use crate::app::App;
use crate::observer::observe;
use crate::warn;

#[derive(Clone, Debug)]
pub enum StartupEnd {
    /// From the end of the JDK's start.
    After(Duration),
    /// The first call of `pkg.Cls.name` or `Lpkg/Cls;->name(I)V`.
    Method(String),
    Exit,
}

pub struct SaverOptions {
    pub file: PathBuf,
    pub startup_end: StartupEnd,
    /// The time between saves in the background. With none, it saves only at exit.
    pub period: Option<Duration>,
    pub selection: Selection,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Binary,
    Rules,
    StartupRules,
}

pub struct Saver {
    options: SaverOptions,
    format: Format,
    app: App,
    /// The file is named from here, wherever the program goes.
    path: PathBuf,
    has_booted: AtomicBool,
    startup: OnceLock<Startup>,
    /// What has been written last. Whoever saves holds the lock.
    saved: Mutex<Snapshot, rank::Blocking>,
}

impl Saver {
    /// Refuses now what could not be saved after the run.
    pub fn new(options: SaverOptions, class_path: &ClassPath) -> Result<Saver, String> {
        let (file, app) = (&options.file, App::new(class_path));
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let format = match name {
            _ if name.ends_with("startup-prof.txt") => Format::StartupRules,
            _ if name.ends_with(".txt") => Format::Rules,
            _ if app.0.is_empty() => {
                let cause = "an ART profile is about DEX files, and the class path has none";
                return Err(format!("{}: {cause}; a name that ends in .txt gives rules", file.display()));
            }
            _ => Format::Binary,
        };
        let describe = |error| format!("{}: cannot save a profile there: {error}", file.display());
        let path = std::path::absolute(file).map_err(describe)?;
        let earlier = locked_file::probe(&path).map_err(describe)?;
        match format {
            Format::Binary => binary::parse(&earlier).map(drop),
            _ => rules::parse(&earlier).map(drop),
        }
        .map_err(|error| {
            format!("{}; --save-profile adds to this file, so remove it first", error.in_file(file.display()))
        })?;
        let (has_booted, startup, saved) = Default::default();
        Ok(Saver { options, format, app, path, has_booted, startup, saved })
    }

    /// The last save. The caller must not hold up a safepoint.
    pub fn finish(&'static self) {
        if !self.has_booted.load(Relaxed) {
            return;
        }
        let file = self.options.file.display();
        match self.save() {
            Ok(true) => {}
            Ok(false) if !self.options.selection.is_everything() => {
                warn(format_args!("{file}: nothing was recorded: no class that is included was loaded"))
            }
            Ok(false) if self.format == Format::Binary => {
                warn(format_args!("{file}: nothing was recorded: no class was loaded from the class path's DEX files"))
            }
            Ok(false) => warn(format_args!("{file}: nothing was recorded: no class was loaded from the class path")),
            Err(error) => warn(format_args!("{file}: the profile is not saved: {error}")),
        }
        for (method, wanted) in grimsey_apps::take_blocked_methods() {
            if self.options.selection.has_source(&method.class) {
                let caller = format!("{}.{}", method.class.replace('/', "."), method.name);
                warn(format_args!(
                    "{} could not run on, and what it would call is not recorded: grimsey lacks {}",
                    caller.escape_debug(),
                    wanted.escape_debug()
                ));
            }
        }
        if let (StartupEnd::Method(name), None) = (&self.options.startup_end, self.startup.get()) {
            warn(format_args!("{name} was never called, so the whole run counts as start-up"));
        }
        // The process is about to end, and a save that began now would be cut short.
        std::mem::forget(self.saved.lock());
        self.has_booted.store(false, Relaxed);
    }

    /// Returns whether anything has been recorded.
    fn save(&'static self) -> Result<bool, Box<dyn std::error::Error>> {
        let mut saved = self.saved.lock();
        let mut snapshot = observe(|t| Snapshot::take(t, self.startup.get())).ok_or("native code did not stop")?;
        let selection = &self.options.selection;
        if !selection.is_everything() {
            snapshot.retain(|class| selection.has_shipped(&text::dotted(class.name)));
        }
        // Rules are chosen once they have the source's names, since R8 merges classes of different packages.
        match self.format {
            Format::Binary => {
                snapshot.retain(|class| self.app.home_of(class).is_some() && selection.has_source(&class.source_name()))
            }
            _ if grimsey_apps::app().mapping().is_none() => {
                snapshot.retain(|class| selection.has_source(&class.source_name()))
            }
            Format::Rules | Format::StartupRules => {}
        }
        if !snapshot.is_empty() && snapshot != *saved {
            locked_file::update(&self.path, |earlier| match self.format {
                Format::Binary => binary::merged(earlier, &snapshot, &self.app, &self.options.file),
                format => rules::merged(earlier, &snapshot, format == Format::StartupRules, selection),
            })?;
            *saved = snapshot;
        }
        Ok(!saved.is_empty())
    }

    fn save_in_background(&'static self) {
        let started = Instant::now();
        let mut end = if let StartupEnd::After(time) = self.options.startup_end { Some(time) } else { None };
        let mut next_save = self.options.period;
        while let Some(next) = [end, next_save].into_iter().flatten().min() {
            std::thread::sleep(next.saturating_sub(started.elapsed()));
            if end.take_if(|end| *end == next).is_some() {
                observe(|t| _ = self.startup.set(Startup::end_now(t)));
            } else {
                // The last save reports what still fails then.
                let _ = self.save();
                next_save = self.options.period.map(|period| started.elapsed().saturating_add(period));
            }
        }
    }
}

impl Advisor for Saver {
    fn booted(&'static self) {
        self.has_booted.store(true, Relaxed);
        if let Err(error) = std::thread::Builder::new().name("profile saver".into()).spawn(|| self.save_in_background())
        {
            warn(format_args!("the profile is saved only at exit: {error}"));
        }
    }

    fn first_call(&self, t: &Thread, method: &'static Method) {
        if let (StartupEnd::Method(name), None) = (&self.options.startup_end, self.startup.get())
            && is_named(method, name)
        {
            let _ = self.startup.set(Startup::end_now(t));
        }
    }

    /// Receivers are wanted from the first call on.
    fn advise(&self, method: &'static Method) -> Option<Advice> {
        (self.format == Format::Binary && self.app.home_of(method.class).is_some()).then(Advice::default)
    }
}

/// By its name in the source, or as it is shipped.
fn is_named(method: &'static Method, wanted: &str) -> bool {
    let [class, name, descriptor] =
        [method.class.name, method.name, method.descriptor].map(|it| text::display(it).into());
    [method.source_name(), MemberName { class, name, descriptor }].iter().any(
        |MemberName { class, name, descriptor }| match wanted.split_once("->") {
            Some((holder, member)) => {
                holder == format!("L{class};")
                    && member.strip_prefix(name).is_some_and(|it| it.is_empty() || it == descriptor)
            }
            None => wanted == format!("{}.{name}", class.replace('/', ".")),
        },
    )
}
