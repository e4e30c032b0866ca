//! `grimsey jdk-home`: a folder that build tools take for a JDK, and whose `bin/java` is grimsey.

use std::fs::{self};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use grimsey::launch::as_java::AS_JAVA;
use grimsey_classpath::{Jdk, STAND_IN_KEY};
use grimsey_profile::files::Draft;

/// What every kernel reads of a `#!` line.
const MAX_FIRST_LINE: usize = 127;

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder, or one that this command has made before
    dir: PathBuf,
    /// The JDK 17, 21 or 25 to run on [default: JAVA_HOME, java on PATH, the usual folders]
    #[arg(long, value_name = "DIR")]
    java_home: Option<PathBuf>,
}

pub fn run(args: Args) -> ExitCode {
    let jdk = Jdk::find(args.java_home.as_deref()).map_err(|error| error.to_string());
    match jdk.and_then(|jdk| make(&jdk, &args.dir).map_err(|error| format!("{}: {error}", args.dir.display()))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("grimsey: {message}");
            ExitCode::FAILURE
        }
    }
}

fn make(jdk: &Jdk, dir: &Path) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    let (dir, real) = (dir.canonicalize()?, jdk.home());
    let is_ours = fs::read_to_string(dir.join("release")).is_ok_and(|release| release.contains(STAND_IN_KEY));
    if !is_ours && dir.read_dir()?.next().is_some() {
        return Err(io::Error::other("the folder is not empty"));
    }
    // This comes first, so that a run that fails half way can be repeated.
    let release = fs::read_to_string(real.join("release")).unwrap_or(format!("JAVA_VERSION=\"{}\"", jdk.version()));
    let release = format!("{}\n{STAND_IN_KEY}=\"{}\"\n", release.trim_end(), env!("CARGO_PKG_VERSION"));
    replace(&dir.join("release"), release.as_bytes(), 0o666)?;
    fs::create_dir_all(dir.join("bin"))?;
    link_entries(real, &dir, &["bin", "release"])?;
    // `jlink --strip-native-commands` leaves none.
    if real.join("bin").is_dir() {
        link_entries(&real.join("bin"), &dir.join("bin"), &["java"])?;
    }
    replace(&dir.join("bin/java"), &script(&std::env::current_exe()?), 0o777)
}

/// A shell takes time to start, and drops variables such as `spring.profiles.active`. So one is used only for a path that
/// a `#!` line cannot hold.
fn script(grimsey: &Path) -> Vec<u8> {
    let path = grimsey.as_os_str().as_bytes();
    let direct = [b"#!", path, b" ", AS_JAVA.as_bytes(), b"\n"].concat();
    let by_shell = [b"exec ", &quoted(grimsey)[..], b" ", AS_JAVA.as_bytes(), b" \"$0\" \"$@\"\n"].concat();
    let fits = direct.len() <= MAX_FIRST_LINE && !path.iter().any(u8::is_ascii_whitespace);
    [if fits { direct } else { b"#!/bin/sh\n".to_vec() }, by_shell].concat()
}

fn replace(path: &Path, content: &[u8], mode: u32) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    Draft::sweep(folder);
    let draft = Draft::new(folder, mode)?;
    draft.file().write_all(content)?;
    draft.publish(path)
}

/// Makes the links in `to` those to the entries of `from`.
fn link_entries(from: &Path, to: &Path, except: &[&str]) -> io::Result<()> {
    for entry in to.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_symlink() {
            fs::remove_file(entry.path())?;
        }
    }
    for entry in from.read_dir()? {
        let name = entry?.file_name();
        if !except.iter().any(|own| name == *own) {
            symlink(from.join(&name), to.join(&name))?;
        }
    }
    Ok(())
}

/// As one word of the shell.
fn quoted(path: &Path) -> Vec<u8> {
    let parts: Vec<&[u8]> = path.as_os_str().as_bytes().split(|&byte| byte == b'\'').collect();
    [b"'", &parts.join(&b"'\\''"[..])[..], b"'"].concat()
}
