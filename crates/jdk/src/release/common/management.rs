//! `java.lang.management`.

use grimsey_runtime::{Handle, KnownClass, KnownField, KnownMethod};

/// The static fields of [`MANAGEMENT`] that say what the VM can do.
pub const SUPPORTED: [&[u8]; 9] = [
    b"compTimeMonitoringSupport",
    b"currentThreadCpuTimeSupport",
    b"gcNotificationSupport",
    b"objectMonitorUsageSupport",
    b"otherThreadCpuTimeSupport",
    b"remoteDiagnosticCommandsSupport",
    b"synchronizerUsageSupport",
    b"threadAllocatedMemorySupport",
    b"threadContentionMonitoringSupport",
];

pub static MANAGEMENT: KnownClass = KnownClass::new("sun/management/VMManagementImpl");

const MEMORY: &str = "sun/management/MemoryImpl";
const POOL: &str = "sun/management/MemoryPoolImpl";
const MANAGER: &str = "sun/management/MemoryManagerImpl";
const SENSOR: &str = "sun/management/Sensor";
/// The collectors' class where the module `jdk.management` is there.
const FULL_COLLECTOR: &str = "com/sun/management/internal/GarbageCollectorExtImpl";

/// These two ask the VM once, and keep the beans.
pub static ALL_POOLS: KnownMethod =
    KnownMethod::new(MEMORY, "getMemoryPools", "()[Ljava/lang/management/MemoryPoolMXBean;");
pub static ALL_MANAGERS: KnownMethod =
    KnownMethod::new(MEMORY, "getMemoryManagers", "()[Ljava/lang/management/MemoryManagerMXBean;");
pub static POOL_NAME: KnownField<Handle> = KnownField::new(POOL, "name");
pub static MANAGER_NAME: KnownField<Handle> = KnownField::new(MANAGER, "name");
pub static NEW_POOL: KnownMethod = KnownMethod::new(POOL, "<init>", "(Ljava/lang/String;ZJJ)V");
pub static NEW_MANAGER: KnownMethod = KnownMethod::new(MANAGER, "<init>", "(Ljava/lang/String;)V");
pub static NEW_COLLECTOR: KnownMethod =
    KnownMethod::new("sun/management/GarbageCollectorImpl", "<init>", "(Ljava/lang/String;)V");
pub static NEW_FULL_COLLECTOR: KnownMethod = KnownMethod::new(FULL_COLLECTOR, "<init>", "(Ljava/lang/String;)V");
pub static INFO_BUILDER: KnownMethod =
    KnownMethod::new(FULL_COLLECTOR, "getGcInfoBuilder", "()Lcom/sun/management/internal/GcInfoBuilder;");
pub static NOTIFY_OF_COLLECTION: KnownMethod = KnownMethod::new(
    FULL_COLLECTOR,
    "createGCNotification",
    "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V",
);
pub static NEW_COLLECTION_INFO: KnownMethod = KnownMethod::new(
    "com/sun/management/GcInfo",
    "<init>",
    "(Lcom/sun/management/internal/GcInfoBuilder;JJJ[Ljava/lang/management/MemoryUsage;\
     [Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V",
);
pub static TRIGGER_SENSOR: KnownMethod = KnownMethod::new(SENSOR, "trigger", "(ILjava/lang/management/MemoryUsage;)V");
pub static CLEAR_SENSOR: KnownMethod = KnownMethod::new(SENSOR, "clear", "()V");

pub static NEW_FLAG: KnownMethod = KnownMethod::new(
    "com/sun/management/internal/Flag",
    "<init>",
    "(Ljava/lang/String;Ljava/lang/Object;ZZLcom/sun/management/VMOption$Origin;)V",
);
pub static ORIGIN_NAMED: KnownMethod = KnownMethod::new(
    "com/sun/management/VMOption$Origin",
    "valueOf",
    "(Ljava/lang/String;)Lcom/sun/management/VMOption$Origin;",
);

pub static COMMAND_INFO: KnownClass = KnownClass::new("com/sun/management/internal/DiagnosticCommandInfo");
pub static NEW_PARAMETER_INFO: KnownMethod = KnownMethod::new(
    "com/sun/management/internal/DiagnosticCommandArgumentInfo",
    "<init>",
    "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZZZI)V",
);

const SUPPORT: &str = "jdk/internal/vm/VMSupport";

pub static SERIALIZE_PROPERTIES: KnownMethod = KnownMethod::new(SUPPORT, "serializePropertiesToByteArray", "()[B");
pub static SERIALIZE_AGENT_PROPERTIES: KnownMethod =
    KnownMethod::new(SUPPORT, "serializeAgentPropertiesToByteArray", "()[B");

pub const AGENT_MODULE: &str = "jdk.management.agent";
const AGENT: &str = "jdk/internal/agent/Agent";

pub static START_AGENT: KnownMethod = KnownMethod::new(AGENT, "startAgent", "()V");
pub static START_LOCAL_AGENT: KnownMethod = KnownMethod::new(AGENT, "startLocalManagementAgent", "()V");
pub static START_REMOTE_AGENT: KnownMethod =
    KnownMethod::new(AGENT, "startRemoteManagementAgent", "(Ljava/lang/String;)V");
pub static STOP_REMOTE_AGENT: KnownMethod = KnownMethod::new(AGENT, "stopRemoteManagementAgent", "()V");
pub static AGENT_STATUS: KnownMethod = KnownMethod::new(AGENT, "getManagementAgentStatus", "()Ljava/lang/String;");

pub static REGISTER_EVENT: KnownMethod = KnownMethod::new("jdk/jfr/FlightRecorder", "register", "(Ljava/lang/Class;)V");
pub static REGISTERED: KnownClass = KnownClass::new("jdk/jfr/Registered");
pub static IS_REGISTERED: KnownMethod = KnownMethod::new("jdk/jfr/Registered", "value", "()Z");

pub static NEW_THREAD_INFO: KnownMethod = KnownMethod::new(
    "java/lang/management/ThreadInfo",
    "<init>",
    "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;\
     [Ljava/lang/Object;[I[Ljava/lang/Object;)V",
);
