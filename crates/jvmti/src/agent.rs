//! Loading agents, and unloading them.

use std::ffi::{CStr, CString, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::sync::Once;
use std::sync::OnceLock;

use grimsey_jdk::Launch;
use grimsey_jdk::tooling::{self, JAVA_VM, JavaVm, OTHER_INTERFACE, PRELUDE};
use grimsey_runtime::events::Observer;
use parking_lot::Mutex;

use crate::environment::{self, Phase};
use crate::events::Poster;

/// The JDK's own, which need what grimsey lacks.
const UNSUPPORTED: [(&str, &str); 2] = [("jdwp", "debugging"), ("instrument", "-javaagent")];

pub static PROPERTIES: OnceLock<Vec<(String, String)>> = OnceLock::new();
static UNLOADERS: Mutex<Vec<unsafe extern "C" fn(&JavaVm)>> = Mutex::new(Vec::new());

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
        if let Some((_, feature)) = UNSUPPORTED.iter().find(|known| !is_path && known.0 == library) {
            return Err(format!("-agentlib:{library}: {feature} is not implemented"));
        }
        if library.is_empty() {
            return Err(format!("-agent{} needs a library after its colon", if is_path { "path" } else { "lib" }));
        }
        let options = options.map(CString::new).transpose().map_err(|error| format!("{library}: {error}"))?;
        Ok(Agent { library: library.to_owned(), is_path, options })
    }

    fn load(&self, launch: &Launch) -> Result<(), String> {
        let file = if self.is_path { self.library.clone() } else { format!("lib{}.so", self.library) };
        let in_jdk = Some(launch.jdk.home().join("lib").join(&file)).filter(|path| !self.is_path && path.exists());
        let path = in_jdk.unwrap_or(file.into());
        let library = tooling::open_library(path.as_os_str().as_bytes(), libc::RTLD_LOCAL)?;
        tooling::AGENT_LIBRARIES.lock().push(library.addr());
        // SAFETY: the library is open for good.
        let find = |name: &CStr| unsafe { libc::dlsym(library, name.as_ptr()) };
        type OnLoad = unsafe extern "C" fn(&JavaVm, *mut c_char, usize) -> i32;
        // SAFETY: the specification gives these two names these signatures, and null is `None`.
        let (on_load, on_unload) = unsafe {
            (
                std::mem::transmute::<*mut c_void, Option<OnLoad>>(find(c"Agent_OnLoad")),
                std::mem::transmute::<*mut c_void, Option<unsafe extern "C" fn(&JavaVm)>>(find(c"Agent_OnUnload")),
            )
        };
        // Agents keep their options, and write to them.
        let options = self.options.clone().map_or(std::ptr::null_mut(), CString::into_raw);
        // SAFETY: to run the agent is what the user asks for.
        match unsafe { on_load.ok_or("it has no function Agent_OnLoad")?(&JAVA_VM, options, 0) } {
            0 => UNLOADERS.lock().extend(on_unload),
            status => return Err(format!("its Agent_OnLoad has returned {status}")),
        }
        Ok(())
    }
}

/// Has the agents loaded as the VM starts. Returns what posts their events.
pub fn install(agents: Vec<Agent>) -> &'static dyn Observer {
    OTHER_INTERFACE.get_or_init(|| environment::create);
    let load_all = move |launch: &'static Launch| {
        PROPERTIES.get_or_init(|| tooling::properties(launch));
        let describe = |agent: &Agent, cause| format!("cannot load the agent {}: {cause}", agent.library);
        agents.iter().try_for_each(|agent| agent.load(launch).map_err(|cause| describe(agent, cause)))?;
        Phase::Primordial.enter();
        Ok(())
    };
    PRELUDE.get_or_init(|| Box::new(load_all));
    Box::leak(Box::<Poster>::default())
}

/// For a run with no agent, in which a JNI library may still ask for an environment. Until then it costs nothing.
pub fn offer() {
    static STARTED: Once = Once::new();
    OTHER_INTERFACE.get_or_init(|| {
        |version| {
            let environment = environment::create(version)?;
            STARTED.call_once(|| {
                PROPERTIES.get_or_init(|| tooling::properties(tooling::launched()));
                let poster: &'static Poster = Box::leak(Box::default());
                Phase::Live.enter();
                poster.start_thread();
                grimsey_runtime::events::watch_from_now_on(poster);
            });
            Some(environment)
        }
    });
}

pub fn unload_all() {
    // SAFETY: each is an agent's `Agent_OnUnload`.
    std::mem::take(&mut *UNLOADERS.lock()).into_iter().for_each(|on_unload| unsafe { on_unload(&JAVA_VM) });
}
