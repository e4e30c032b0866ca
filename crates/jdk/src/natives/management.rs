//! The parts of `java.lang.management` that programs ask about in passing: the runtime, the heap, and counts.

use std::sync::LazyLock;
use std::time::Instant;

use grimsey_runtime::{Handle, Implementation, KnownClass, KnownMethod, Result, Thread, gc, vm};

use super::{nothing, system, thread, unsupported};
use crate::library::jdk;
use crate::threads;

static POOL: KnownClass = KnownClass::new("java/lang/management/MemoryPoolMXBean");
static MANAGER: KnownClass = KnownClass::new("java/lang/management/MemoryManagerMXBean");
static NEW_USAGE: KnownMethod = KnownMethod::new("java/lang/management/MemoryUsage", "<init>", "(JJJJ)V");

pub static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn implement(name: &str) -> Implementation {
    let stats = &vm().stats;
    match name {
        "getVersion0" => native!(|t| t.new_string("3.0")?),
        // No optional feature is supported, which is what the fields say already.
        "initOptionalSupportFields" => nothing(),
        "isThreadContentionMonitoringEnabled" | "isThreadCpuTimeEnabled" | "isThreadAllocatedMemoryEnabled" => {
            native!(|_| false)
        }
        "getProcessId" => native!(|_| std::process::id() as i32),
        "getVmArguments0" => native!(|t| system::strings(t, &jdk().launch.vm_arguments)?),
        "getStartupTime" => {
            let millis = system::wall_clock().saturating_sub(STARTED.elapsed()).as_millis() as i64;
            native!(|_| millis)
        }
        "getUptime0" => native!(|_| STARTED.elapsed().as_millis() as i64),
        "getAvailableProcessors" => native!(|_| system::processors()),
        "getTotalClassCount" => native!(|_| stats.classes_loaded.get() as i64),
        "getUnloadedClassCount" => native!(|_| stats.classes_unloaded.get() as i64),
        "getVerboseClass" => native!(|_| vm().options.verbose_class),
        "getVerboseGC" => native!(|_| vm().options.verbose_gc),
        "getThreads" => native!(|t| thread::array_of_live(t)?),
        "getLiveThreadCount" => native!(|t| threads::live(t).len() as i32),
        "getDaemonThreadCount" => {
            native!(|t| threads::live(t).into_iter().filter(|&thread| threads::is_daemon(t, thread)).count() as i32)
        }
        "getMemoryPools0" => native!(|t| empty_array(t, &POOL)?),
        "getMemoryManagers0" => native!(|t| empty_array(t, &MANAGER)?),
        "getMemoryUsage0" => native!(|t, _: Handle, of_heap: bool| {
            let (usage, code) = (gc::usage(t), stats.code_bytes.get() as i64);
            let heap = [vm().options.initial_heap, usage.used, usage.capacity, usage.max].map(|size| size as i64);
            NEW_USAGE.construct(t, &(if of_heap { heap } else { [0, code, code, -1] }).map(Into::into))?
        }),
        _ => unsupported(),
    }
}

fn empty_array(t: &mut Thread, element: &KnownClass) -> Result<Handle> {
    let class = element.get(t)?.array_class(t)?;
    t.new_array(class, 0)
}
