//! `grimsey jdk-home`: a folder that build tools take for a JDK, and whose programs and `libjvm.so` are grimsey.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use grimsey::launch::as_java::AS_JAVA;
use grimsey::run::jdk_tool::JdkTool;
use grimsey_classpath::{Jdk, STAND_IN_KEY};
use grimsey_profile::files::Draft;

/// What every kernel reads of a `#!` line.
const MAX_FIRST_LINE: usize = 127;
const LIBJVM: &str = "libjvm.so";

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
    let grimsey = std::env::current_exe()?;
    link_entries(real, &dir, |name| ["bin", "lib", "release"].iter().any(|own| name == *own))?;
    make_lib(&real.join("lib"), &dir.join("lib"), &grimsey)?;
    make_bin(&real.join("bin"), &dir.join("bin"), &grimsey)
}

/// A program that only some vendor has stays a link.
fn make_bin(real: &Path, bin: &Path, grimsey: &Path) -> io::Result<()> {
    // `jlink --strip-native-commands` leaves not even `java`.
    let is_ours = |name: &OsStr| name == "java" || JdkTool::named(name).is_some() && real.join(name).exists();
    link_entries(real, bin, is_ours)?;
    for name in names_in(real)?.into_iter().chain(["java".into()]).filter(|name| is_ours(name)) {
        replace(&bin.join(name), &script(grimsey), 0o777)?;
    }
    Ok(())
}

/// Each VM, such as `server`, has a folder in `lib`.
fn make_lib(real: &Path, lib: &Path, grimsey: &Path) -> io::Result<()> {
    let is_vm = |name: &OsStr| name == "server" || real.join(name).join(LIBJVM).exists();
    link_entries(real, lib, is_vm)?;
    for name in names_in(real)?.into_iter().chain(["server".into()]).filter(|name| is_vm(name)) {
        link_entries(&real.join(&name), &lib.join(&name), |name| name == LIBJVM)?;
        link(grimsey, &lib.join(name).join(LIBJVM))?;
    }
    Ok(())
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

/// Makes `to` a folder with a link to each entry of `from`, but for those that the caller makes. What is right already stays in
/// place, since programs may be running from it.
fn link_entries(from: &Path, to: &Path, is_own: impl Fn(&OsStr) -> bool) -> io::Result<()> {
    // Whatever was written through a link would land in the real JDK.
    if to.is_symlink() {
        fs::remove_file(to)?;
    }
    fs::create_dir_all(to)?;
    let names = names_in(from)?;
    for name in names_in(to)?.iter().filter(|name| !names.contains(name) && !is_own(name)) {
        if to.join(name).is_symlink() || JdkTool::named(name).is_some() {
            fs::remove_file(to.join(name))?;
        }
    }
    for name in names.iter().filter(|name| !is_own(name)) {
        link(&from.join(name), &to.join(name))?;
    }
    Ok(())
}

fn link(target: &Path, path: &Path) -> io::Result<()> {
    match fs::read_link(path) {
        Ok(old) if old == target => return Ok(()),
        Ok(_) => fs::remove_file(path)?,
        Err(_) => {}
    }
    symlink(target, path)
}

/// None if there is no such folder.
fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    if folder.is_dir() { folder.read_dir()?.map(|entry| Ok(entry?.file_name())).collect() } else { Ok(Vec::new()) }
}

/// As one word of the shell.
fn quoted(path: &Path) -> Vec<u8> {
    let parts: Vec<&[u8]> = path.as_os_str().as_bytes().split(|&byte| byte == b'\'').collect();
    [b"'", &parts.join(&b"'\\''"[..])[..], b"'"].concat()
}
