//! The files that the code may read. All paths here are real ones, so a link gives nothing that its target lacks.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use grimsey_classpath::{Manifest, is_for_wildcard};

use super::reports::Reports;
use super::{Options, Setup};

/// What the VM, the JDK's libraries and the C library read.
#[rustfmt::skip]
const SYSTEM_FILES: &[&str] = &[
    "/etc/ld.so.cache", "/etc/localtime", "/etc/timezone", "/etc/locale.alias", "/usr/share/zoneinfo", "/usr/share/locale",
    "/usr/lib/locale", "/dev/null", "/dev/zero", "/dev/random", "/dev/urandom", "/proc/meminfo", "/proc/cpuinfo", "/proc/stat",
    "/proc/loadavg", "/proc/cgroups", "/proc/filesystems", "/proc/sys/vm", "/sys/devices/system/cpu", "/sys/fs/cgroup",
    "/sys/kernel/mm", "/usr/lib/debug", "/usr/lib/x86_64-linux-gnu/gconv", "/usr/lib64/gconv", "/usr/lib/gconv",
];
const LIBRARY_FOLDERS: &[&str] =
    &["/usr/lib", "/usr/lib64", "/lib", "/lib64", "/usr/local/lib", "/usr/java/packages/lib", "/nix/store"];
/// With `LIBRARY_FOLDERS`, where packages keep their JARs.
const SHARED_FOLDERS: &[&str] = &["/usr/share", "/usr/local/share"];
/// For `--allow-net`: names, routes and certificates.
#[rustfmt::skip]
pub const NETWORK_FILES: &[&str] = &[
    "/etc/hosts", "/etc/host.conf", "/etc/resolv.conf", "/etc/nsswitch.conf", "/etc/gai.conf", "/etc/services", "/etc/protocols",
    "/etc/ssl/certs", "/etc/ssl/openssl.cnf", "/usr/share/ca-certificates",
];
/// For `--allow-exec`.
const PROGRAM_FOLDERS: &[&str] = &["/usr", "/bin", "/sbin", "/lib", "/lib64", "/nix/store"];
const VALUED_INPUTS: &[&str] =
    &["--mapping", "--profile", "-p", "--module-path", "--upgrade-module-path", "--patch-module"];
const ATTACHED_INPUTS: &[&str] =
    &["-Xbootclasspath/a:", "-agentpath:", "-javaagent:", "-XX:Flags=", "-XX:VMOptionsFile="];

enum Grant {
    /// A file, or a folder with all below it.
    Tree(PathBuf),
    /// A file, or the names in a folder.
    Only(PathBuf),
    Classes(PathBuf),
    Libraries(PathBuf),
}

impl Grant {
    fn covers(&self, real: &Path) -> bool {
        let name = || real.file_name().unwrap_or_default().to_string_lossy();
        match self {
            Grant::Tree(top) => real.starts_with(top),
            Grant::Only(path) => real == path,
            Grant::Classes(top) => real.starts_with(top) && name().ends_with(".class"),
            Grant::Libraries(top) => real.starts_with(top) && (name().ends_with(".so") || name().contains(".so.")),
        }
    }
}

fn real(paths: impl IntoIterator<Item: AsRef<Path>>) -> impl Iterator<Item = PathBuf> {
    paths.into_iter().filter_map(|path| path.as_ref().canonicalize().ok())
}

fn children(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

pub struct Grants {
    direct: Vec<Grant>,
    /// As the command line spells them, which may be `/dev/fd/63`.
    pub inputs: Vec<PathBuf>,
    java_home: PathBuf,
    class_path: Vec<PathBuf>,
    /// These take time to find, and most calls read none of them.
    indirect: OnceCell<Vec<Grant>>,
}

impl Grants {
    pub fn new(options: &Options, setup: &Setup) -> Grants {
        let (allowed, inputs) = (&options.allowed, inputs(options));
        let mut direct = vec![Grant::Tree(setup.java_home.clone())];
        let mut class_path = Vec::new();
        for element in std::env::split_paths(&setup.class_path) {
            if element.as_os_str().is_empty() || options.class_path.is_none() && element.is_dir() {
                // Nobody has chosen to show this folder to this code, and it may be the user's home.
                direct.extend(real([Path::new(".").join(element)]).map(Grant::Classes));
            } else if element.ends_with("*") && !element.exists() {
                let folder = Path::new(".").join(element.with_file_name(""));
                class_path.extend(children(&folder).map(|entry| entry.path()).filter(|file| is_for_wildcard(file)));
                direct.extend(real([folder]).map(Grant::Only));
            } else {
                class_path.push(element);
            }
        }
        direct.extend(real(class_path.iter().chain(&inputs).chain(&allowed.readable)).map(Grant::Tree));
        direct.extend(real(&allowed.folders).filter(|folder| folder.parent().is_some()).map(Grant::Tree));
        for (_, file) in Reports::named(options) {
            let Some(folder) = real([Reports::folder_of(file)]).next() else { continue };
            direct.extend([folder.join(file.file_name().unwrap_or_default()), folder].map(Grant::Only));
        }
        direct.extend(std::env::current_exe().map(Grant::Only));
        direct.extend(SYSTEM_FILES.iter().map(|path| Grant::Tree(path.into())));
        direct.extend(LIBRARY_FOLDERS.iter().map(|path| Grant::Libraries(path.into())));
        direct.extend(real(library_folders(options, &setup.java_home)).map(Grant::Libraries));
        if allowed.network {
            direct.extend(real(NETWORK_FILES).map(Grant::Tree));
        }
        if allowed.processes {
            direct.extend(real(PROGRAM_FOLDERS).map(Grant::Tree));
        }
        Grants { direct, inputs, java_home: setup.java_home.clone(), class_path, indirect: OnceCell::new() }
    }

    pub fn cover_directly(&self, real: &Path) -> bool {
        self.direct.iter().any(|grant| grant.covers(real))
    }

    /// Build tools fill the folders of a class path or a module path with links to code. Other links are not trusted.
    pub fn cover_link(&self, link: &Path, target: &Path) -> bool {
        let is_code = is_for_wildcard(target) || target.extension().is_some_and(|extension| extension == "class");
        let is_direct = link.components().all(|part| part != Component::ParentDir);
        is_code && is_direct && real(self.class_path.iter().chain(&self.inputs)).any(|top| link.starts_with(top))
    }

    /// Through a link in the JDK or among the system's files, or through a manifest.
    pub fn cover_indirectly(&self, path: &Path) -> bool {
        let find = || {
            let mut links: Vec<PathBuf> = SYSTEM_FILES.iter().map(PathBuf::from).collect();
            for folder in ["conf", "lib"] {
                find_links(&self.java_home.join(folder), &mut links);
            }
            links.extend(["conf", "lib"].map(|folder| self.java_home.join(folder)));
            real(links).map(Grant::Tree).chain(referred_by_manifests(&self.class_path)).collect()
        };
        self.indirect.get_or_init(find).iter().any(|grant| grant.covers(path))
    }
}

/// The files that the VM's options name for it to read.
pub fn inputs(options: &Options) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for (option, value) in options.valued.iter().filter(|(option, _)| VALUED_INPUTS.contains(&option.as_str())) {
        match option.as_str() {
            "--mapping" | "--profile" => paths.push(value.into()),
            "--patch-module" => paths.extend(std::env::split_paths(value.split_once('=').unwrap_or_default().1)),
            _ => paths.extend(std::env::split_paths(value)),
        }
    }
    for word in &options.vm {
        if let Some(value) = ATTACHED_INPUTS.iter().find_map(|prefix| word.strip_prefix(prefix)) {
            paths.extend(std::env::split_paths(value.split('=').next().unwrap_or_default()));
        }
    }
    paths
}

fn library_folders(options: &Options, java_home: &Path) -> Vec<PathBuf> {
    let property = options.vm.iter().filter_map(|word| word.strip_prefix("-Djava.library.path=")).map(Into::into);
    let variable = options.environment.iter().filter(|(name, _)| name == "LD_LIBRARY_PATH");
    let variable = variable.filter_map(|(name, value)| value.clone().or_else(|| std::env::var(name).ok()));
    let lists: Vec<String> = property.chain(variable).collect();
    // Conda keeps what the JDK links against in the folder above it.
    let conda = java_home.ends_with("lib/jvm").then(|| java_home.with_file_name(""));
    lists.iter().flat_map(std::env::split_paths).chain(conda).collect()
}

fn find_links(folder: &Path, links: &mut Vec<PathBuf>) {
    for entry in children(folder) {
        match entry.file_type() {
            Ok(kind) if kind.is_dir() => find_links(&entry.path(), links),
            Ok(kind) if kind.is_symlink() && entry.file_name() != "jmxremote.password" => links.push(entry.path()),
            _ => {}
        }
    }
}

fn is_library(file: &Path) -> bool {
    let is_named = |wanted| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
    let starts_with = |wanted: &[u8]| {
        let mut magic = [0; 4];
        File::open(file).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic.starts_with(wanted)
    };
    file.is_file() && (is_named("jar") && starts_with(b"PK") || is_named("dex") && starts_with(b"dex\n"))
}

/// Where packaging puts a JAR's libraries. A link named `lib` is not followed, since it may have come with the JAR.
fn homes_of_libraries(jar: &Path) -> Vec<PathBuf> {
    let own = real([Reports::folder_of(jar)]).filter(|folder| folder.parent().is_some());
    let near = own.flat_map(|folder| [folder.with_file_name("lib"), folder.with_file_name("libs"), folder]);
    near.chain(SHARED_FOLDERS.iter().chain(LIBRARY_FOLDERS).map(PathBuf::from)).collect()
}

/// The code's author writes `Class-Path`, so it opens only libraries and class files, and only in their usual places.
fn referred_by_manifests(class_path: &[PathBuf]) -> Vec<Grant> {
    // The JDK follows a link to a JAR before it reads the manifest, and grimsey's search for DEX files does not.
    let jars: HashSet<PathBuf> = real(class_path).chain(class_path.iter().cloned()).collect();
    jars.into_iter().filter(|jar| jar.is_file()).flat_map(referred_by).collect()
}

fn referred_by(named: PathBuf) -> Vec<Grant> {
    let (mut grants, mut seen, homes) = (Vec::new(), HashSet::new(), homes_of_libraries(&named));
    let mut jars = vec![named];
    while let Some(jar) = jars.pop() {
        let manifest = Manifest::read(&jar).unwrap_or_default().unwrap_or_default();
        for name in manifest.class_path() {
            let spelled = Reports::folder_of(&jar).join(name);
            let Some(path) = real([&spelled]).find(|path| homes.iter().any(|home| path.starts_with(home))) else {
                continue;
            };
            if path.is_dir() {
                grants.push(Grant::Classes(path));
            } else if is_library(&path) && seen.insert(path.clone()) {
                grants.push(Grant::Only(path));
                jars.push(spelled);
            }
        }
    }
    grants
}
