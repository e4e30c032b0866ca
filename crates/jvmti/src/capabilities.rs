//! What an environment may do.

use grimsey_jdk::bind::jdk;
use grimsey_runtime::{debug, redefine};

use crate::environment::{self, Environment, Phase, SETTING_UP};
use crate::error::{Error, Status};
use crate::events;
use crate::ffi::{Out, in_vm};

/// The bit of each in `jvmtiCapabilities`.
#[derive(Clone, Copy)]
pub enum Capability {
    Tags = 0,
    WriteEvents = 1,
    ReadEvents = 2,
    Bytecodes = 3,
    SyntheticAttribute = 4,
    OwnedMonitors = 5,
    ContendedMonitor = 6,
    MonitorUsage = 7,
    PopFrame = 8,
    Redefine = 9,
    SignalThread = 10,
    SourceFileName = 11,
    LineNumbers = 12,
    DebugExtension = 13,
    Locals = 14,
    OriginalMethodOrder = 15,
    StepEvents = 16,
    ExceptionEvents = 17,
    FramePopEvents = 18,
    Breakpoints = 19,
    Suspend = 20,
    RedefineAny = 21,
    CurrentThreadCpuTime = 22,
    ThreadCpuTime = 23,
    EntryEvents = 24,
    ExitEvents = 25,
    AllClassHookEvents = 26,
    CompiledMethodEvents = 27,
    MonitorEvents = 28,
    CollectionEvents = 31,
    FreeEvents = 32,
    EarlyReturn = 33,
    MonitorDepths = 34,
    ConstantPool = 35,
    NativeMethodPrefix = 36,
    Retransform = 37,
    RetransformAny = 38,
    VirtualThreads = 44,
}

use Capability::*;

/// With the alignment that C gives it.
type Capabilities = [u32; 4];

/// The other bits have no meaning yet.
const DEFINED: u64 = (1 << 45) - 1;

const ALWAYS: u64 = {
    let queries = bits(&[
        SyntheticAttribute,
        SourceFileName,
        LineNumbers,
        OriginalMethodOrder,
        DebugExtension,
        Bytecodes,
        ConstantPool,
    ]);
    let profiling =
        bits(&[CurrentThreadCpuTime, ThreadCpuTime, CompiledMethodEvents, CollectionEvents, Tags, FreeEvents]);
    let threads =
        bits(&[Suspend, SignalThread, OwnedMonitors, MonitorDepths, ContendedMonitor, MonitorUsage, MonitorEvents]);
    let transforming =
        bits(&[AllClassHookEvents, Redefine, RedefineAny, Retransform, RetransformAny, NativeMethodPrefix]);
    queries | profiling | threads | transforming
};

/// These need a VM that has started for a debugger, which it does if an agent takes one of them as it is loaded.
const DEBUGGING: u64 =
    bits(&[Breakpoints, ReadEvents, WriteEvents, StepEvents, EntryEvents, ExitEvents, FramePopEvents])
        | bits(&[ExceptionEvents, Locals, PopFrame, EarlyReturn]);

/// Only one environment at a time may have each of these.
const EXCLUSIVE: u64 = bits(&[Breakpoints, ReadEvents, WriteEvents, Suspend]);

const fn bits(capabilities: &[Capability]) -> u64 {
    match capabilities {
        [first, rest @ ..] => 1 << *first as u32 | bits(rest),
        [] => 0,
    }
}

fn to_c(bits: u64) -> Capabilities {
    [bits as u32, (bits >> 32) as u32, 0, 0]
}

fn from_c(capabilities: Option<&Capabilities>) -> Result<u64, Error> {
    let &[low, high, ..] = capabilities.ok_or(Error::NULL_POINTER)?;
    Ok((u64::from(high) << 32 | u64::from(low)) & DEFINED)
}

/// `wanted` is what is asked for with them.
fn potential(env: &Environment, wanted: u64) -> u64 {
    let is_debuggable = debug::is_on() || Phase::OnLoad.is_now();
    // Only where virtual threads are bound to platform threads, as under a debugger, can they be told of and suspended.
    let has_virtual_threads =
        jdk().config.installation.release() >= 21 && (debug::is_on() || is_debuggable && wanted & DEBUGGING != 0);
    let taken =
        environment::all().into_iter().fold(0, |taken, other| taken | other.capabilities()) & !env.capabilities();
    let when = |holds: bool, bits: u64| if holds { bits } else { 0 };
    (ALWAYS | when(is_debuggable, DEBUGGING) | when(has_virtual_threads, bits(&[VirtualThreads])))
        & !(taken & EXCLUSIVE)
}

impl Environment {
    pub fn require(&self, capability: Capability) -> Status {
        if self.capabilities() & bits(&[capability]) != 0 { Ok(()) } else { Err(Error::MUST_POSSESS_CAPABILITY) }
    }
}

pub extern "C" fn get_potential(env: &Environment, all: Out<Capabilities>) -> Status {
    env.check(SETTING_UP)?;
    all.set(to_c(potential(env, DEBUGGING)))
}

pub extern "C" fn get(env: &Environment, own: Out<Capabilities>) -> Status {
    env.check(&[])?;
    own.set(to_c(env.capabilities()))
}

pub extern "C" fn add(env: &Environment, wanted: Option<&Capabilities>) -> Status {
    env.check(SETTING_UP)?;
    let wanted = from_c(wanted)?;
    if wanted & !potential(env, wanted) != 0 {
        return Err(Error::NOT_AVAILABLE);
    }
    if wanted & bits(&[CompiledMethodEvents]) != 0 {
        events::watch_code();
    }
    if wanted & DEBUGGING != 0 {
        debug::enable();
    }
    if wanted & bits(&[Redefine, Retransform]) != 0 {
        if Phase::OnLoad.is_now() {
            redefine::allow(None);
        } else {
            in_vm(env, |t| {
                redefine::allow(Some(t));
                Ok(())
            })?;
        }
    }
    env.change_capabilities(|own| own | wanted);
    Ok(())
}

pub extern "C" fn relinquish(env: &Environment, unwanted: Option<&Capabilities>) -> Status {
    env.check(SETTING_UP)?;
    let unwanted = from_c(unwanted)?;
    env.change_capabilities(|own| own & !unwanted);
    Ok(())
}
