//! `grimsey doctor`: what grimsey finds on this machine, and what to do about what it lacks.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use grimsey::Vm;
use grimsey::run::cache_folder;
use grimsey_classpath::Jdk;

use crate::call::confine;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  grimsey doctor\n  grimsey doctor --java-home /usr/lib/jvm/java-17-openjdk-amd64")]
pub struct Args {
    /// The JDK to examine, in place of the one that grimsey would find
    #[arg(long, value_name = "DIR")]
    java_home: Option<PathBuf>,
    /// The cache's folder [default: GRIMSEY_CACHE, or grimsey in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    cache: Option<OsString>,
}

type Finding = Result<String, String>;

pub fn run(args: Args) -> ExitCode {
    let jdk = Jdk::find(args.java_home.as_deref());
    let mut findings = vec![
        ("JDK", jdk.as_ref().map(describe).map_err(ToString::to_string)),
        ("Other JDKs", Ok(other_jdks(jdk.as_ref().ok()))),
        ("CPU", processor()),
        ("Cache", cache(args.cache)),
        ("Confinement", confinement()),
    ];
    findings.extend(jdk.ok().map(|jdk| ("VM", trial_run(jdk.home()))));
    for (subject, finding) in &findings {
        let (verdict, text) = finding.as_ref().map_or_else(|fault| ("PROBLEM", fault), |text| ("ok", text));
        let _ = writeln!(std::io::stdout(), "{verdict:8}{subject:13}{text}");
    }
    ExitCode::from(u8::from(findings.iter().any(|(_, finding)| finding.is_err())))
}

fn other_jdks(chosen: Option<&Jdk>) -> String {
    let others = Jdk::installed().filter(|other| chosen.is_none_or(|chosen| chosen.home() != other.home()));
    let others: Vec<_> = others.map(|other| describe(&other)).collect();
    if others.is_empty() { "none that grimsey runs on".to_owned() } else { others.join("; ") }
}

fn describe(jdk: &Jdk) -> String {
    format!("{} in {}", jdk.version(), jdk.home().display())
}

fn processor() -> Finding {
    macro_rules! features {
        ($($name:tt)*) => { [$(($name, is_x86_feature_detected!($name))),*] };
    }
    let features = features!("popcnt" "sse4.2" "avx2" "bmi2" "fma" "aes" "pclmulqdq" "sha");
    let list = |wanted| {
        features.iter().filter(|feature| feature.1 == wanted).map(|feature| feature.0).collect::<Vec<_>>().join(" ")
    };
    Ok(match list(false) {
        lacking if lacking.is_empty() => format!("x86-64 with {}", list(true)),
        lacking => format!("x86-64 with {}; slower code stands in for {lacking}", list(true)),
    })
}

fn cache(chosen: Option<OsString>) -> Finding {
    let Some(store) = cache_folder::open(chosen)? else {
        return Ok("off, so every run starts cold; GRIMSEY_CACHE names a folder for it".to_owned());
    };
    let folder = store.folder();
    // The first run makes the folder, so the nearest one that exists decides.
    let nearest = folder.ancestors().find(|part| part.exists()).unwrap_or(folder);
    tempfile::tempfile_in(nearest).map_err(|error| {
        let (folder, cause) = (folder.display(), error.kind());
        format!("{folder} cannot be written ({cause}), so runs keep nothing: name another folder in GRIMSEY_CACHE")
    })?;
    let files = store.list(|_| true);
    let kibibytes = files.iter().map(|file| file.size).sum::<u64>().div_ceil(1024);
    Ok(format!("{} has {} files, with {kibibytes} KiB", folder.display(), files.len()))
}

/// Both kinds bind only the thread that asks for them.
fn confinement() -> Finding {
    let attempt = || {
        let has_landlock = confine::restrict_paths(&[]).map_err(|error| error.to_string())?;
        confine::apply(&confine::Allowed::default())
            .map_err(|error| format!("grimsey call will refuse to run: {error}"))?;
        Ok(if has_landlock { "seccomp and Landlock" } else { "seccomp; without Landlock, --allow-write takes only /" }
            .to_owned())
    };
    let thread =
        std::thread::Builder::new().spawn(attempt).map_err(|error| format!("cannot start a thread: {error}"))?;
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn trial_run(home: &Path) -> Finding {
    let started = std::time::Instant::now();
    let vm = Vm::start("", &["--cache", "off", "--java-home", &home.to_string_lossy()])
        .map_err(|error| error.to_string())?;
    let heap = vm.method("java.lang.Runtime.maxMemory").call(&[]).map_err(|error| error.to_string())?;
    let mebibytes = if let grimsey::Value::Int(bytes) = heap { bytes >> 20 } else { 0 };
    Ok(format!("starts cold in {} ms, with a heap of up to {mebibytes} MiB", started.elapsed().as_millis()))
}
