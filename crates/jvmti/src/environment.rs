//! An agent's connection to the VM: its callbacks, and the events that it has enabled.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use foldhash::HashMap;
use grimsey_jni::Text;
use grimsey_runtime::sync::{Mutex, rank};
use grimsey_runtime::{Handle, ThreadState};

use crate::capabilities::Capability;
use crate::error::{Error, Status};
use crate::events::{self, Event};
use crate::ffi::{Out, in_vm, items};
use crate::tags::Tags;
use crate::{execution, table, threads, transform};

/// In a version number, the name of JVMTI.
const JVMTI: i32 = 0x3000_0000;
/// In a version number, the bits that name the interface.
const INTERFACE: i32 = 0x7000_0000;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    OnLoad = 1,
    Primordial = 2,
    Live = 4,
    Start = 6,
    Dead = 8,
}

static PHASE: AtomicU32 = AtomicU32::new(Phase::OnLoad as u32);
static ALL: Mutex<Vec<&'static Environment>, rank::Client> = Mutex::new(Vec::new());

impl Phase {
    pub fn enter(self) {
        PHASE.store(self as u32, SeqCst);
    }

    pub fn is_now(self) -> bool {
        PHASE.load(SeqCst) == self as u32
    }
}

#[repr(C)]
pub struct Environment {
    functions: &'static [usize; table::LENGTH],
    state: Mutex<State>,
    pub tags: Mutex<Tags, rank::Client>,
}

#[derive(Default)]
struct State {
    is_disposed: bool,
    capabilities: u64,
    /// In the order in which it applies them.
    native_prefixes: Vec<Vec<u8>>,
    callbacks: Vec<usize>,
    /// Each event with the address of a thread's state, or zero for all threads.
    enabled: Vec<(u32, usize)>,
    /// By the same addresses. Zero is the environment's own.
    storage: HashMap<usize, usize>,
}

fn key(thread: Option<&ThreadState>) -> usize {
    thread.map_or(0, |state| std::ptr::from_ref(state).addr())
}

/// Its major number is the JDK's release.
pub fn own_version() -> i32 {
    JVMTI | i32::from(grimsey_jdk::bind::jdk().config.installation.release()) << 16
}

/// For `GetEnv`.
pub fn create(version: i32) -> Option<usize> {
    let is_known = version & INTERFACE == JVMTI && version >> 16 & 0xfff <= own_version() >> 16 & 0xfff;
    if !is_known {
        return None;
    }
    let environment = Box::leak(Box::new(Environment {
        functions: &table::FUNCTIONS,
        state: Mutex::default(),
        tags: Mutex::default(),
    }));
    ALL.lock().push(environment);
    Some(std::ptr::from_ref(environment).addr())
}

pub fn all() -> Vec<&'static Environment> {
    ALL.lock().clone()
}

/// The environments that want an event, each with its callback.
pub fn listeners(event: Event, thread: Option<&ThreadState>) -> Vec<(&'static Environment, usize)> {
    ALL.lock().iter().filter_map(|&each| Some((each, each.callback(event, thread)?))).collect()
}

pub fn forget_thread(thread: &ThreadState) {
    for mut state in ALL.lock().iter().map(|each| each.state.lock()) {
        state.enabled.retain(|entry| entry.1 != key(Some(thread)));
        state.storage.remove(&key(Some(thread)));
    }
}

impl Environment {
    /// Fails if the environment has been disposed of, or the VM is in none of `phases`. An empty list allows any phase.
    pub fn check(&self, phases: &[Phase]) -> Status {
        if self.state.lock().is_disposed {
            return Err(Error::INVALID_ENVIRONMENT);
        }
        if phases.is_empty() || phases.iter().any(|phase| phase.is_now()) { Ok(()) } else { Err(Error::WRONG_PHASE) }
    }

    pub fn capabilities(&self) -> u64 {
        self.state.lock().capabilities
    }

    pub fn change_capabilities(&self, change: impl FnOnce(u64) -> u64) {
        let state = &mut *self.state.lock();
        state.capabilities = change(state.capabilities);
    }

    pub fn callback(&self, event: Event, thread: Option<&ThreadState>) -> Option<usize> {
        let state = self.state.lock();
        let is_enabled = [0, key(thread)].iter().any(|&key| state.enabled.contains(&(event as u32, key)));
        let callback = state.callbacks.get((event as u32 - events::FIRST) as usize);
        callback.copied().filter(|&callback| is_enabled && callback != 0)
    }
}

pub const SETTING_UP: &[Phase] = &[Phase::OnLoad, Phase::Live];

pub extern "C" fn get_phase(env: &Environment, phase: Out<u32>) -> Status {
    env.check(&[])?;
    phase.set(PHASE.load(SeqCst))
}

pub extern "C" fn dispose(env: &Environment) -> Status {
    env.check(&[])?;
    // Before the VM runs there are no tags.
    let _ = in_vm(env, |t| {
        env.tags.lock().clear(t);
        Ok(())
    });
    *env.state.lock() = State { is_disposed: true, ..State::default() };
    ALL.lock().retain(|&other| !std::ptr::eq(other, env));
    Ok(())
}

pub extern "C" fn set_event_callbacks(env: &Environment, callbacks: *const usize, size: i32) -> Status {
    env.check(SETTING_UP)?;
    let count = usize::try_from(size).map_err(|_| Error::ILLEGAL_ARGUMENT)? / size_of::<usize>();
    // SAFETY: C says how many bytes of pointers there are.
    let callbacks = if callbacks.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(callbacks, count) } };
    env.state.lock().callbacks = callbacks.to_vec();
    Ok(())
}

pub extern "C" fn set_event_notification_mode(env: &Environment, mode: u32, event: u32, thread: Handle) -> Status {
    env.check(SETTING_UP)?;
    let is_enabling = [false, true].get(mode as usize).copied().ok_or(Error::ILLEGAL_ARGUMENT)?;
    events::check_wish(env, event, is_enabling, thread.address() != 0)?;
    if event == Event::ClassFileLoadHook as u32 && is_enabling {
        transform::note_listener();
    }
    let change = |thread: Option<&ThreadState>| {
        let enabled = &mut env.state.lock().enabled;
        enabled.retain(|&entry| entry != (event, key(thread)));
        enabled.extend(is_enabling.then_some((event, key(thread))));
    };
    match thread.address() {
        1.. => in_vm(env, |t| {
            change(Some(threads::living(t, thread)?));
            Ok(())
        })?,
        0 => change(None),
    }
    if execution::TRACING.iter().any(|&tracing| tracing as u32 == event) && Phase::Live.is_now() {
        in_vm(env, |t| {
            execution::update_tracing(t);
            Ok(())
        })?;
    }
    Ok(())
}

/// The last that any environment applies comes first.
pub fn native_prefixes() -> Vec<Vec<u8>> {
    let (plain, retransforming): (Vec<_>, Vec<_>) =
        ALL.lock().iter().copied().partition(|each| each.require(Capability::Retransform).is_err());
    plain.into_iter().chain(retransforming).flat_map(|each| each.state.lock().native_prefixes.clone()).rev().collect()
}

pub extern "C" fn set_native_prefixes(env: &Environment, count: i32, prefixes: *const Text) -> Status {
    env.check(&[]).and(env.require(Capability::NativeMethodPrefix))?;
    let prefixes = if count == 0 { &[] } else { items(prefixes, count)? };
    let prefixes = prefixes.iter().map(|prefix| prefix.get().map(<[u8]>::to_vec).ok_or(Error::NULL_POINTER));
    env.state.lock().native_prefixes = prefixes.collect::<Result<_, _>>()?;
    Ok(())
}

pub extern "C" fn set_native_prefix(env: &Environment, prefix: Text) -> Status {
    set_native_prefixes(env, prefix.get().is_some().into(), &prefix)
}

pub extern "C" fn get_storage(env: &Environment, data: Out<usize>) -> Status {
    env.check(&[])?;
    data.set(env.state.lock().storage.get(&0).copied().unwrap_or(0))
}

pub extern "C" fn set_storage(env: &Environment, data: usize) -> Status {
    env.check(&[])?;
    env.state.lock().storage.insert(0, data);
    Ok(())
}

pub extern "C" fn get_thread_storage(env: &Environment, thread: Handle, data: Out<usize>) -> Status {
    in_vm(env, |t| {
        let key = key(Some(threads::living(t, thread)?));
        data.set(env.state.lock().storage.get(&key).copied().unwrap_or(0))
    })
}

pub extern "C" fn set_thread_storage(env: &Environment, thread: Handle, data: usize) -> Status {
    in_vm(env, |t| {
        let key = key(Some(threads::living(t, thread)?));
        env.state.lock().storage.insert(key, data);
        Ok(())
    })
}
