//! The JDK of this process: its release, its configuration, and what is plugged into it.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::OnceLock;

use grimsey_classpath::Image;
use grimsey_options::{Assertions, Behavior};
use grimsey_runtime::Options;

use super::boot_path::BootPath;
use super::interfaces::{Application, Host, NativeInterface, Tools};
use super::stores::{BootStore, ClassStore};

/// Which JDK to run and how, and all that is plugged into it.
pub struct Config {
    pub installation: grimsey_classpath::Jdk,
    pub image: &'static Image,
    pub options: Options,
    pub behavior: Behavior,
    pub properties: Vec<(OsString, OsString)>,
    pub assertions: Assertions,
    /// The main class or JAR and its arguments, for `sun.java.command`. `None` if no launcher has started the VM.
    pub command: Option<OsString>,
    /// The options as they were typed, for `RuntimeMXBean`.
    pub vm_arguments: Vec<OsString>,
    /// Whether the process is another program's, which Java code must not end.
    pub is_hosted: bool,

    pub host: &'static dyn Host,
    pub application: &'static dyn Application,
    pub native_interface: &'static dyn NativeInterface,
    pub tools: &'static dyn Tools,
    pub class_store: Option<&'static dyn ClassStore>,
    pub boot_store: Option<&'static dyn BootStore>,
}

impl Config {
    /// Empty if no launcher has started the VM.
    pub fn command(&self) -> &OsStr {
        self.command.as_deref().unwrap_or_default()
    }

    pub fn has_property(&self, key: &str) -> bool {
        self.properties.iter().any(|property| property.0 == key)
    }
}

/// The releases of the JDK that grimsey runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JdkVersion {
    Jdk17,
    Jdk21,
    Jdk25,
}

impl JdkVersion {
    pub fn of(installation: &grimsey_classpath::Jdk) -> Result<JdkVersion, String> {
        match installation.release() {
            17 => Ok(JdkVersion::Jdk17),
            21 => Ok(JdkVersion::Jdk21),
            25 => Ok(JdkVersion::Jdk25),
            _ => Err(format!("{}: JDK {} is not supported", installation.home().display(), installation.version())),
        }
    }
}

/// The `Library` that the runtime is given.
pub struct Jdk {
    pub version: JdkVersion,
    pub config: Config,
    pub(crate) boot_path: BootPath,
}

/// Agents and crash reports need it before the VM exists, so it cannot be reached only through the VM.
static JDK: OnceLock<Jdk> = OnceLock::new();

impl Jdk {
    /// Runs no Java. The next steps are `Vm::create` and [`boot::run`](crate::boot::run).
    pub fn create(config: Config) -> Result<&'static Jdk, String> {
        let boot_path = BootPath::new(&config.properties, config.installation.home(), config.native_interface)?;
        let version = JdkVersion::of(&config.installation)?;
        JDK.set(Jdk { version, config, boot_path }).map_err(|_| "a process can have only one VM")?;
        Ok(jdk())
    }

    /// Has the boot loader look in a JAR or a folder too, after all others. One that is not there is passed over.
    pub fn append_to_boot_path(&self, path: &Path) -> Result<(), String> {
        self.boot_path.append(path, self.config.installation.home(), self.config.native_interface)
    }

    /// `None` before [`Jdk::create`].
    pub fn get() -> Option<&'static Jdk> {
        JDK.get()
    }
}

/// # Panics
/// Before [`Jdk::create`].
#[inline]
pub fn jdk() -> &'static Jdk {
    JDK.get().expect("the JDK is found before the VM starts")
}
