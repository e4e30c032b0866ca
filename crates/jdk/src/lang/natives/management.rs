//! The parts of `java.lang.management` that programs ask about in passing: the runtime, the heap and its collectors.

use std::sync::LazyLock;
use std::time::Instant;

use grimsey_runtime::{Handle, Implementation, KnownClass, KnownField, KnownMethod, Result, Thread, gc, vm};

use super::thread_bean;
use crate::bind::{clock, jdk, unsupported};

static POOL: KnownClass = KnownClass::new("java/lang/management/MemoryPoolMXBean");
static MANAGER: KnownClass = KnownClass::new("java/lang/management/MemoryManagerMXBean");
static NEW_USAGE: KnownMethod = KnownMethod::new("java/lang/management/MemoryUsage", "<init>", "(JJJJ)V");
static MANAGEMENT: KnownClass = KnownClass::new("sun/management/VMManagementImpl");
static MANAGER_NAME: KnownField<Handle> = KnownField::new("sun/management/MemoryManagerImpl", "name");
static NEW_COLLECTOR: KnownMethod =
    KnownMethod::new("sun/management/GarbageCollectorImpl", "<init>", "(Ljava/lang/String;)V");

const COLLECTORS: [&str; 2] = ["Young Generation", "Full Heap"];
const SUPPORTED: [&[u8]; 4] = [
    b"currentThreadCpuTimeSupport",
    b"otherThreadCpuTimeSupport",
    b"objectMonitorUsageSupport",
    b"synchronizerUsageSupport",
];

pub static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn implement(name: &str) -> Implementation {
    let stats = &vm().stats;
    match name {
        "getVersion0" => native!(|t| t.new_string("3.0")?),
        "initOptionalSupportFields" => native!(|t| declare_support(t)?),
        "isThreadContentionMonitoringEnabled" | "isThreadAllocatedMemoryEnabled" => native!(|_| false),
        "getProcessId" => native!(|_| std::process::id() as i32),
        "getVmArguments0" => native!(|t| crate::bind::platform_text::strings(t, &jdk().config.vm_arguments)?),
        "getStartupTime" => {
            let millis = clock::wall_clock().saturating_sub(STARTED.elapsed()).as_millis() as i64;
            native!(|_| millis)
        }
        "getUptime0" => native!(|_| STARTED.elapsed().as_millis() as i64),
        "getAvailableProcessors" => native!(|_| crate::bind::container::processors()),
        "getTotalClassCount" => native!(|_| stats.classes_loaded.get() as i64),
        "getUnloadedClassCount" => native!(|_| stats.classes_unloaded.get() as i64),
        "getVerboseClass" => native!(|_| vm().options.verbose_class),
        "getVerboseGC" => native!(|_| vm().options.verbose_gc),
        "getMemoryPools0" => native!(|t| empty_array(t, &POOL)?),
        "getMemoryManagers0" => native!(|t| collectors(t)?),
        "getCollectionCount" => native!(|t, this: Handle| {
            [&stats.minor_collections, &stats.major_collections][collector_index(t, this)].get() as i64
        }),
        "getCollectionTime" => {
            native!(|t, this: Handle| (vm().collector.pause_us[collector_index(t, this)].get() / 1000) as i64)
        }
        "getMemoryUsage0" => native!(|t, _: Handle, of_heap: bool| {
            let (usage, code) = (gc::usage(t), stats.code_bytes.get() as i64);
            let heap = [vm().options.initial_heap, usage.used, usage.capacity, usage.max].map(|size| size as i64);
            NEW_USAGE.construct(t, &(if of_heap { heap } else { [0, code, code, -1] }).map(Into::into))?
        }),
        _ => thread_bean::implement(name).unwrap_or_else(unsupported),
    }
}

fn declare_support(t: &mut Thread) -> Result<()> {
    let class = MANAGEMENT.get(t)?;
    let fields = class.fields().iter().filter(|field| SUPPORTED.contains(&field.name));
    fields.for_each(|field| class.object(t).set_bits(field.kind, field.offset as usize, 1));
    Ok(())
}

fn collectors(t: &mut Thread) -> Result<Handle> {
    let class = MANAGER.get(t)?;
    t.new_array_from(class, COLLECTORS, |t, name| {
        let name = t.new_string(name)?;
        NEW_COLLECTOR.construct(t, &[name.into()])
    })
}

fn collector_index(t: &Thread, bean: Handle) -> usize {
    usize::from(MANAGER_NAME.get(t, bean).obj(t).string_lossy() != COLLECTORS[0])
}

fn empty_array(t: &mut Thread, element: &KnownClass) -> Result<Handle> {
    let class = element.get(t)?.array_class(t)?;
    t.new_array(class, 0)
}
