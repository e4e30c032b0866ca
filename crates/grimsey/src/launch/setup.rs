//! Putting a VM together. This is the one place where the crates are plugged into each other.

use std::ffi::OsString;

use grimsey_apps::{App, Sources};
use grimsey_classpath::Image;
use grimsey_jdk::bind::{BootStore, ClassStore, Config, Jdk, JdkVersion};
use grimsey_jdk::boot;
use grimsey_jdk::lang::services;
use grimsey_jdk::release::Release;
use grimsey_jdk::release::common::launcher::EXPORT_OR_OPEN;
use grimsey_jni::Jni;
use grimsey_jvmti::Agents;
use grimsey_options::{Assertions, Behavior};
use grimsey_runtime::compiler::Compilers;
use grimsey_runtime::events::{self, Observer};
use grimsey_runtime::known::THROWABLE_MESSAGE;
use grimsey_runtime::tiering::advice::Advisor;
use grimsey_runtime::{Hooks, KnownMethod, Options, Result, Thread, Vm, debug, vm};

use super::process::Process;

/// What the manifest of `-jar` lets the class path do.
pub enum Grant {
    /// `module/package`
    Export(String),
    Open(String),
    /// With the JDK's method that allows it.
    NativeAccess(&'static KnownMethod),
}

/// All that a VM is made from. The fields that [`Config`] or [`Hooks`] have too mean the same as there.
pub struct Setup {
    pub installation: grimsey_classpath::Jdk,
    pub image: &'static Image,
    pub sources: Sources,
    pub options: Options,
    pub behavior: Behavior,
    pub properties: Vec<(OsString, OsString)>,
    pub assertions: Assertions,
    pub manifest_grants: Vec<Grant>,
    pub command: Option<OsString>,
    pub vm_arguments: Vec<OsString>,
    pub is_hosted: bool,

    pub compilers: Compilers,
    pub agents: Agents,
    pub observers: Vec<&'static dyn Observer>,
    pub advisors: Vec<&'static dyn Advisor>,
    pub class_store: Option<&'static dyn ClassStore>,
    pub boot_store: Option<&'static dyn BootStore>,
    /// Runs last, however the program ends. After the boot, its thread does not hold up a safepoint.
    pub at_exit: Box<dyn Fn() + Send + Sync>,
}

impl Setup {
    /// Creates the VM and boots the JDK, with the calling thread as its main thread.
    pub fn start(mut self) -> std::result::Result<Thread, String> {
        let app: &App = Box::leak(Box::new(App::open(self.sources, &self.properties, self.class_store.is_some())?));
        let jni = Jni::start(self.installation.home(), Release::of(JdkVersion::of(&self.installation)?))?;
        let jdk = Jdk::create(Config {
            installation: self.installation,
            image: self.image,
            options: self.options.clone(),
            behavior: self.behavior,
            properties: self.properties,
            assertions: self.assertions,
            command: self.command,
            vm_arguments: self.vm_arguments,
            is_hosted: self.is_hosted,
            host: Box::leak(Box::new(Process { at_exit: self.at_exit })),
            application: app,
            native_interface: jni,
            tools: &grimsey_jvmti::Jvmti,
            class_store: self.class_store,
            boot_store: self.boot_store,
        })?;
        self.agents.load()?;
        if debug::is_on() {
            // What the cache knows of a method is about other bytecode than a debugger's.
            self.advisors.retain(|advisor| !advisor.saves_code());
        }
        let observers = self.observers.into_iter().chain(self.agents.observer()).collect();
        let hooks = Hooks {
            library: jdk,
            release: boot::for_runtime(jdk.version),
            compilers: self.compilers,
            observers,
            advisors: self.advisors,
        };
        let attached = Vm::create(self.options, hooks).and_then(|()| Thread::attach());
        let mut t = attached.map_err(|error| format!("cannot start the VM: {error}"))?;
        t.limit_stack(jdk.config.options.stack_size);

        let failure = |t: &Thread| {
            format!("{}: the JDK failed to start: {}", jdk.config.installation.home().display(), describe_exception(t))
        };
        if !boot::run(&mut t).map_err(|_| failure(&t))? {
            jdk.config.host.exit(1);
        }
        app.finish_boot(&mut t).map_err(|_| failure(&t))?;
        grant(&mut t, &self.manifest_grants).map_err(|_| failure(&t))?;
        vm().tiering.finish_boot();
        services::open();
        events::post(|observer| observer.booted(&mut t));
        if services::jmx_agent::start_if_asked(&mut t).is_err() {
            return Err(format!("the JMX agent failed to start: {}", describe_exception(&t)));
        }
        Ok(t)
    }
}

fn grant(t: &mut Thread, grants: &[Grant]) -> Result<()> {
    for grant in grants {
        match grant {
            Grant::Export(package) | Grant::Open(package) => {
                let package = t.new_string(package)?;
                EXPORT_OR_OPEN.call(t, &[package.into(), matches!(grant, Grant::Open(_)).into()])?
            }
            Grant::NativeAccess(enable) => enable.call(t, &[])?,
        };
    }
    Ok(())
}

/// One line for the pending exception, made without running Java.
pub(super) fn describe_exception(t: &Thread) -> String {
    let exception = t.take_exception().obj(t);
    let message =
        THROWABLE_MESSAGE.of(exception).map(|message| format!(": {}", message.string_lossy().replace('\n', " ")));
    exception.class().java_name() + &message.unwrap_or_default()
}
