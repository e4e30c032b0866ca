//! Opening the class path, and learning the name of the main class.

use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use grimsey_classpath::{ClassPath, InflatedStore, Manifest};
use grimsey_jdk::release::Release;
use grimsey_options::{ClassPathOption, Program};

use crate::launch::{Action, Grant};

pub struct Opened {
    pub class_path: ClassPath,
    /// Empty if there is no program, or if the JDK is to find it in the manifest.
    pub main_class: String,
    pub jar: Option<PathBuf>,
    pub manifest_grants: Vec<Grant>,
    pub command: OsString,
}

pub fn open(
    program: Program,
    option: Option<ClassPathOption>,
    arguments: &mut Vec<OsString>,
    action: &Action,
    release: &Release,
    inflated: Option<&dyn InflatedStore>,
) -> Result<Opened, Box<dyn Error>> {
    let has_default = action.needs_program() && !matches!(program, Program::Module(_));
    let class_path = match (option, &program) {
        (Some(ClassPathOption { text, has_wildcards: true }), _) => ClassPath::open_with(&text, inflated),
        (Some(ClassPathOption { text, has_wildcards: false }), _) => ClassPath::open_literal(&text, inflated),
        (None, Program::Jar(jar)) => ClassPath::open_jar(jar.as_ref(), inflated),
        (None, _) => {
            let text = std::env::var_os("CLASSPATH").unwrap_or(if has_default { "." } else { "" }.into());
            ClassPath::open_with(&text, inflated)
        }
    };
    // With no main class to miss, nothing else would say what is wrong with the code that is asked for.
    let has_no_main = matches!(&program, Program::Class(name) if name.is_empty());
    if let Some(entry) = class_path.passed_over().iter().find(|it| it.is_too_large() || has_no_main && it.is_code()) {
        return Err(entry.error.to_string().into());
    }
    let (mut jar, mut manifest_grants) = (None, Vec::new());
    let (main_class, named) = match program {
        Program::None => (String::new(), OsString::new()),
        Program::Class(name) | Program::Module(name) => (name.to_string_lossy().into_owned(), name),
        Program::Source(file) => {
            arguments.insert(0, file);
            (release.launcher.of_source.into(), format!("jdk.compiler/{}", release.launcher.of_source).into())
        }
        Program::Jar(file) => (main_of_jar(jar.insert(PathBuf::from(&file)), release, &mut manifest_grants)?, file),
    };
    let command = [&[named], &arguments[..]].concat().join(OsStr::new(" "));
    Ok(Opened { class_path, main_class, jar, manifest_grants, command })
}

fn main_of_jar(jar: &Path, release: &Release, grants: &mut Vec<Grant>) -> Result<String, Box<dyn Error>> {
    let Some(manifest) = Manifest::read(jar)? else { return Ok(String::new()) };
    let main_class =
        manifest.main_class().ok_or_else(|| format!("{}: its manifest has no Main-Class", jar.display()))?;
    grants.extend(manifest.add_exports().map(|name| Grant::Export(name.to_owned())));
    grants.extend(manifest.add_opens().map(|name| Grant::Open(name.to_owned())));
    if let Some((value, enable)) = manifest.get("Enable-Native-Access").zip(release.launcher.enable_native_access) {
        if value.trim() != "ALL-UNNAMED" {
            return Err(
                format!("{}: Enable-Native-Access in its manifest can only be ALL-UNNAMED", jar.display()).into()
            );
        }
        grants.push(Grant::NativeAccess(enable));
    }
    let needs_the_jdk =
        ["JavaFX-Application-Class", "Launcher-Agent-Class"].iter().any(|key| manifest.get(key).is_some());
    Ok(if needs_the_jdk { "" } else { main_class }.to_owned())
}
