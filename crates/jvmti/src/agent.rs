//! Loading agents, and unloading them.

use std::ffi::{CStr, CString, c_char, c_void};
use std::sync::Once;

use grimsey_jdk::bind::{ClassFile, Tools, Transformed, jdk};
use grimsey_jdk::lang::agents::load_module;
use grimsey_jni::{JAVA_VM, JavaVm, call_out, open_agent};
use grimsey_runtime::Thread;
use grimsey_runtime::events::Observer;
use grimsey_runtime::sync::Mutex;

use crate::environment::{self, Phase};
use crate::events::{self, Poster};
use crate::transform;

/// The JDK's agents, which never ask about compiled code, and the module that each needs.
const OF_THE_JDK: [(&str, &str); 2] = [("instrument", "java.instrument"), ("jdwp", "jdk.jdwp.agent")];

static UNLOADERS: Mutex<Vec<unsafe extern "C" fn(&JavaVm)>> = Mutex::new(Vec::new());
/// Those that the agents of the command line need, once the JDK has started.
static MODULES: Mutex<Vec<&str>> = Mutex::new(Vec::new());

pub struct Agent {
    /// A path, or for `-agentlib` the name between `lib` and `.so`.
    library: String,
    is_path: bool,
    options: Option<CString>,
}

impl Agent {
    /// Of what follows `-agentpath:` or `-agentlib:`.
    pub fn parse(text: &str, is_path: bool) -> Result<Agent, String> {
        let (library, options) =
            text.split_once('=').map_or((text, None), |(library, options)| (library, Some(options)));
        if library.is_empty() {
            return Err(format!("-agent{} needs a library after its colon", if is_path { "path" } else { "lib" }));
        }
        Agent::new(library, is_path, options)
    }

    fn new(library: &str, is_path: bool, options: Option<&str>) -> Result<Agent, String> {
        let options = options.map(CString::new).transpose().map_err(|error| format!("{library}: {error}"))?;
        Ok(Agent { library: library.to_owned(), is_path, options })
    }

    /// `None` unless it is one of the JDK's.
    fn module(&self) -> Option<&'static str> {
        OF_THE_JDK.iter().find(|known| !self.is_path && known.0 == self.library).map(|known| known.1)
    }

    /// Opens its library, and gives what calls its function `entry`.
    fn open(&self, entry: &CStr) -> Result<impl FnOnce() -> i32 + use<>, String> {
        let file = if self.is_path { self.library.clone() } else { format!("lib{}.so", self.library) };
        let in_jdk = Some(jdk().config.installation.home().join("lib").join(&file))
            .filter(|path| !self.is_path && path.exists());
        let library = open_agent(&in_jdk.unwrap_or(file.into()))?;
        if self.module().is_none() {
            events::watch_code();
        }
        // SAFETY: the library is open for good.
        let find = |name: &CStr| unsafe { libc::dlsym(library, name.as_ptr()) };
        type OnLoad = unsafe extern "C" fn(&JavaVm, *mut c_char, usize) -> i32;
        // SAFETY: the specification gives these names these signatures, and null is `None`.
        let (on_load, on_unload) = unsafe {
            (
                std::mem::transmute::<*mut c_void, Option<OnLoad>>(find(entry)),
                std::mem::transmute::<*mut c_void, Option<unsafe extern "C" fn(&JavaVm)>>(find(c"Agent_OnUnload")),
            )
        };
        let on_load = on_load.ok_or_else(|| format!("it has no function {}", entry.to_string_lossy()))?;
        // Agents keep their options, and write to them.
        let options = self.options.clone().map_or(std::ptr::null_mut(), CString::into_raw);
        Ok(move || {
            // SAFETY: to run the agent is what the user asks for.
            let status = unsafe { on_load(&JAVA_VM, options, 0) };
            UNLOADERS.lock().extend(on_unload.filter(|_| status == 0));
            status
        })
    }

    fn load(&self) -> Result<(), String> {
        MODULES.lock().extend(self.module());
        match self.open(c"Agent_OnLoad")?() {
            0 => Ok(()),
            status => Err(format!("its Agent_OnLoad has returned {status}")),
        }
    }
}

/// The agents of a run, which may be none.
#[derive(Default)]
pub struct Agents(pub Vec<Agent>);

impl Agents {
    /// What posts their events.
    pub fn observer(&self) -> Option<&'static dyn Observer> {
        if self.0.is_empty() { None } else { Some(Box::leak(Box::<Poster>::default())) }
    }

    /// Call once the JDK has been created, and before the VM is.
    pub fn load(&self) -> Result<(), String> {
        if self.0.is_empty() {
            return Ok(());
        }
        // The run has its poster.
        LATE_POSTER.call_once(|| ());
        for agent in &self.0 {
            agent.load().map_err(|cause| format!("cannot load the agent {}: {cause}", agent.library))?;
        }
        Phase::Primordial.enter();
        Ok(())
    }
}

/// A program that has no main module has them all.
pub fn load_modules(t: &mut Thread) {
    let modules = std::mem::take(&mut *MODULES.lock());
    if ["jdk.module.main", "jdk.module.limitmods"].iter().any(|key| jdk().config.has_property(key)) {
        for module in modules {
            // The agent then fails, and says what it lacks.
            let _ = crate::ffi::quietly(t, |t| load_module(t, module));
        }
    }
}

/// In a run with no agent, JVMTI costs nothing until one is attached or a JNI library asks for an environment.
static LATE_POSTER: Once = Once::new();

/// What the JDK's side of the VM sees of this crate.
pub struct Jvmti;

impl Tools for Jvmti {
    fn environment(&self, version: i32) -> Option<usize> {
        let environment = environment::create(version)?;
        LATE_POSTER.call_once(|| {
            let poster: &'static Poster = Box::leak(Box::default());
            Phase::Live.enter();
            poster.start_thread();
            grimsey_runtime::events::watch_from_now_on(poster);
        });
        Some(environment)
    }

    fn load_agent(&self, t: &mut Thread, library: &str, is_path: bool, options: &str) -> Result<i32, String> {
        let agent = Agent::new(library, is_path, Some(options))?;
        if let Some(module) = agent.module() {
            crate::ffi::quietly(t, |t| load_module(t, module))
                .map_err(|_| format!("the JDK lacks the module {module}"))?;
        }
        let (start, mut status) = (t.stopped(|| agent.open(c"Agent_OnAttach"))?, 0);
        call_out(t, |_| status = start());
        Ok(status)
    }

    fn is_transforming(&self) -> bool {
        transform::is_wanted()
    }

    fn transform(&self, t: &mut Thread, file: ClassFile) -> Option<Transformed> {
        transform::at_load(t, file)
    }

    fn native_prefixes(&self) -> Vec<Vec<u8>> {
        environment::native_prefixes()
    }
}

pub fn unload_all() {
    let unloaders = std::mem::take(&mut *UNLOADERS.lock());
    for on_unload in unloaders {
        // SAFETY: it is an agent's `Agent_OnUnload`.
        unsafe { on_unload(&JAVA_VM) };
    }
}
