//! `grimsey compile`.

use std::error::Error;
use std::ffi::OsString;
use std::path::PathBuf;

use grimsey_apps::app;
use grimsey_jdk::lang::loading;
use grimsey_runtime::Thread;

use super::{Prepared, abort_on_panic, compilers, options, prepare};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  grimsey compile -cp app.apk\n  grimsey compile -cp app.apk --profile app.prof")]
pub struct Args {
    /// The program's class path; -cp is the same
    #[arg(long, value_name = "PATH")]
    class_path: OsString,
    /// A profile, .dm file, APK or rule file, whose classes and methods are to be prepared, and whose hot methods are to be compiled [default: every class is prepared]
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// The cache's folder [default: GRIMSEY_CACHE, or grimsey in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    cache: Option<OsString>,
    /// The JDK that the program is to run on
    #[arg(long, value_name = "DIR")]
    java_home: Option<OsString>,
    /// The --cpu that the program is to run with
    #[arg(long, value_name = "native|portable")]
    cpu: Option<OsString>,
    /// The program is to run with --android
    #[arg(long)]
    android: bool,
}

/// Returns what the cache has now, in a sentence.
pub fn run(Args { class_path, profile, cache, java_home, cpu, android }: Args) -> Result<String, Box<dyn Error>> {
    let valued = [
        ("-cp", Some(class_path)),
        ("--profile", profile.map(Into::into)),
        ("--cache", cache),
        ("--java-home", java_home),
        ("--cpu", cpu),
    ];
    let words = valued.into_iter().filter_map(|(option, value)| Some([option.into(), value?])).flatten();
    // The empty main class stands for any.
    let words = words.chain(android.then(|| "--android".into())).chain([OsString::new()]);
    abort_on_panic();
    let request = options::parse(words.collect())?.ok_or("no class path is given")?;
    let Prepared { setup, advisors, .. } = prepare(request, compilers())?;
    let cache = advisors.cache.ok_or("there is no cache to fill")?;
    let builder = std::thread::Builder::new().stack_size(Thread::os_stack_size(setup.options.stack_size));
    let worker = builder.spawn(move || {
        let mut t = setup.start()?;
        let loader = loading::application_loader(&mut t).map_err(|_| "the JDK has no application loader")?;
        let hot = advisors.guide.map(|guide| guide.apply_to_all(&mut t, loader, app().class_path()));
        let classes = hot.is_none().then(|| grimsey_warm::prepare_all(&mut t, loader, app().class_path()));
        let unwritable = |error| format!("the cache cannot be written: {error}");
        let compiled = hot.as_ref().map_or(Ok(0), |hot| cache.compile_ahead(&mut t, hot)).map_err(unwritable)?;
        t.stopped(|| cache.finish()).map_err(unwritable)?;
        let hot = hot.map_or(0, |hot| hot.len());
        Ok::<_, String>(match classes {
            Some(classes) => format!("The cache has the JDK's start, and {classes} classes of the program with all their methods."),
            None => format!(
                "The cache has the JDK's start, and {hot} hot methods of the program, {compiled} of them as machine code."
            ),
        })
    })?;
    Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
}
