//! Loading agents, and unloading them.

use std::ffi::{CStr, CString, c_char, c_void};
use std::sync::Once;

use grimsey_jdk::bind::jdk;
use grimsey_jni::{JAVA_VM, JavaVm, Jni};
use grimsey_runtime::events::Observer;
use grimsey_runtime::sync::Mutex;

use crate::environment::{self, Phase};
use crate::events::Poster;

/// The JDK's own, which need what grimsey lacks.
const UNSUPPORTED: [(&str, &str); 2] = [("jdwp", "debugging"), ("instrument", "-javaagent")];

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

    fn load(&self, jni: &Jni) -> Result<(), String> {
        let file = if self.is_path { self.library.clone() } else { format!("lib{}.so", self.library) };
        let in_jdk = Some(jdk().config.installation.home().join("lib").join(&file))
            .filter(|path| !self.is_path && path.exists());
        let path = in_jdk.unwrap_or(file.into());
        let library = jni.open_agent(&path)?;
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

/// The agents of a run, which may be none.
#[derive(Default)]
pub struct Agents(pub Vec<Agent>);

impl Agents {
    /// What posts their events.
    pub fn observer(&self) -> Option<&'static dyn Observer> {
        if self.0.is_empty() { None } else { Some(Box::leak(Box::<Poster>::default())) }
    }

    /// What gives JNI's `GetEnv` an environment.
    pub fn interface(&self) -> fn(i32) -> Option<usize> {
        if self.0.is_empty() { late_environment } else { environment::create }
    }

    /// Call once the JDK has been created, and before the VM is.
    pub fn load(&self, jni: &Jni) -> Result<(), String> {
        for agent in &self.0 {
            agent.load(jni).map_err(|cause| format!("cannot load the agent {}: {cause}", agent.library))?;
        }
        if !self.0.is_empty() {
            Phase::Primordial.enter();
        }
        Ok(())
    }
}

/// In a run with no agent, a JNI library may still ask for an environment. Until then JVMTI costs nothing.
fn late_environment(version: i32) -> Option<usize> {
    static STARTED: Once = Once::new();
    let environment = environment::create(version)?;
    STARTED.call_once(|| {
        let poster: &'static Poster = Box::leak(Box::default());
        Phase::Live.enter();
        poster.start_thread();
        grimsey_runtime::events::watch_from_now_on(poster);
    });
    Some(environment)
}

pub fn unload_all() {
    let unloaders = std::mem::take(&mut *UNLOADERS.lock());
    for on_unload in unloaders {
        // SAFETY: it is an agent's `Agent_OnUnload`.
        unsafe { on_unload(&JAVA_VM) };
    }
}
