//! `java.lang.management`.

#[rustfmt::skip]
macro_rules! management_methods {
    () => { rows! {
        "sun/management/VMManagementImpl" {
            static "getVersion0()Ljava/lang/String;" => native(management::version);
            static "initOptionalSupportFields()V" => native(management::declare_support);
            "getProcessId()I" => native(management::process_id);
            "getVmArguments0()[Ljava/lang/String;" => native(management::vm_arguments);
            "getStartupTime()J" => native(management::start_time);
            "getUptime0()J" => native(management::uptime);
            "getAvailableProcessors()I" => native(system::processors);
            "getTotalClassCount()J" => native(management::classes_loaded);
            "getUnloadedClassCount()J" => native(management::classes_unloaded);
            "getVerboseClass()Z" => native(management::logs_classes);
            "getVerboseGC()Z" => native(management::logs_collections);
            "getLiveThreadCount()I" => native(thread_bean::live_count);
            "getDaemonThreadCount()I" => native(thread_bean::daemon_count);
            "getPeakThreadCount()I" => native(thread_bean::peak_count);
            "getTotalThreadCount()J" => native(thread_bean::started_count);
            "isThreadCpuTimeEnabled()Z" => native(thread_bean::is_timing);
            "isThreadContentionMonitoringEnabled()Z" => native(thread_bean::times_stalls);
            "isThreadAllocatedMemoryEnabled()Z" => native(thread_bean::counts_bytes);
            "getTotalCompileTime()J" => native(management::compile_time);
            "getSafepointCount()J" => refused();
            "getTotalSafepointTime()J" => refused();
            "getSafepointSyncTime()J" => refused();
            "getTotalApplicationNonStoppedTime()J" => refused();
            "getLoadedClassSize()J" => refused();
            "getUnloadedClassSize()J" => refused();
            "getClassLoadingTime()J" => refused();
            "getMethodDataSize()J" => refused();
            "getInitializedClassCount()J" => refused();
            "getClassInitializationTime()J" => refused();
            "getClassVerificationTime()J" => refused();
        }
        "sun/management/MemoryImpl" {
            static "getMemoryPools0()[Ljava/lang/management/MemoryPoolMXBean;" => native(memory_beans::new_pools);
            static "getMemoryManagers0()[Ljava/lang/management/MemoryManagerMXBean;" => native(memory_beans::new_managers);
            "getMemoryUsage0(Z)Ljava/lang/management/MemoryUsage;" => native(memory_beans::total_usage);
            "setVerboseGC(Z)V" => native(management::log_collections);
        }
        "sun/management/MemoryManagerImpl" {
            "getMemoryPools0()[Ljava/lang/management/MemoryPoolMXBean;" => native(memory_beans::pools_of);
        }
        "sun/management/MemoryPoolImpl" {
            "getMemoryManagers0()[Ljava/lang/management/MemoryManagerMXBean;" => native(memory_beans::managers_of);
            "getUsage0()Ljava/lang/management/MemoryUsage;" => native(memory_beans::usage);
            "getPeakUsage0()Ljava/lang/management/MemoryUsage;" => native(memory_beans::peak_usage);
            "getCollectionUsage0()Ljava/lang/management/MemoryUsage;" => native(memory_beans::usage_after_collection);
            "setUsageThreshold0(JJ)V" => native(notifications::set_threshold::<false>);
            "setCollectionThreshold0(JJ)V" => native(notifications::set_threshold::<true>);
            "resetPeakUsage0()V" => native(memory_beans::reset_peak);
            "setPoolUsageSensor(Lsun/management/Sensor;)V" => native(notifications::set_sensor::<false>);
            "setPoolCollectionSensor(Lsun/management/Sensor;)V" => native(notifications::set_sensor::<true>);
        }
        "sun/management/GarbageCollectorImpl" {
            "getCollectionCount()J" => native(memory_beans::collection_count);
            "getCollectionTime()J" => native(memory_beans::collection_time);
        }
        "sun/management/ThreadImpl" {
            static "getThreads()[Ljava/lang/Thread;" => native(thread::array_of_live);
            static "resetPeakThreadCount0()V" => native(thread_bean::reset_peak_count);
            static "setThreadCpuTimeEnabled0(Z)V" => native(thread_bean::set_timing);
            static "getThreadTotalCpuTime0(J)J" => native(thread_bean::cpu_time::<false>);
            static "getThreadUserCpuTime0(J)J" => native(thread_bean::cpu_time::<true>);
            static "getThreadTotalCpuTime1([J[J)V" => native(thread_bean::cpu_times::<false>);
            static "getThreadUserCpuTime1([J[J)V" => native(thread_bean::cpu_times::<true>);
            static "getThreadInfo1([JI[Ljava/lang/management/ThreadInfo;)V" => native(thread_bean::describe_into);
            static "dumpThreads0([JZZI)[Ljava/lang/management/ThreadInfo;" => native(thread_bean::describe);
            static "findMonitorDeadlockedThreads0()[Ljava/lang/Thread;" => native(thread_bean::deadlocked::<false>);
            static "findDeadlockedThreads0()[Ljava/lang/Thread;" => native(thread_bean::deadlocked::<true>);
            static "getThreadAllocatedMemory0(J)J" => native(thread_bean::allocated_by);
            static "getThreadAllocatedMemory1([J[J)V" => native(thread_bean::allocated_by_each);
            static "getTotalThreadAllocatedMemory()J" => native(thread_bean::allocated_by_all), in_some_updates();
            static "setThreadAllocatedMemoryEnabled0(Z)V" => native(thread_bean::count_bytes);
            static "setThreadContentionMonitoringEnabled0(Z)V" => native(thread_bean::time_stalls);
            static "resetContentionTimes0(J)V" => native(thread_bean::reset_stall_times);
        }
        "sun/management/ClassLoadingImpl" {
            static "setVerboseClass(Z)V" => native(management::log_classes);
        }
        "sun/management/HotspotThread" {
            "getInternalThreadCount()I" => refused();
            "getInternalThreadTimes0([Ljava/lang/String;[J)I" => refused();
        }
        "com/sun/management/internal/GarbageCollectorExtImpl" {
            "setNotificationEnabled(Lcom/sun/management/GarbageCollectorMXBean;Z)V" => native(notifications::listen);
        }
        "com/sun/management/internal/GcInfoBuilder" {
            "getNumGcExtAttributes(Ljava/lang/management/GarbageCollectorMXBean;)I" => native(memory_beans::extra_count);
            "fillGcAttributeInfo(Ljava/lang/management/GarbageCollectorMXBean;I[Ljava/lang/String;[C\
                    [Ljava/lang/String;)V" => native(memory_beans::describe_extras);
            "getLastGcInfo0(Ljava/lang/management/GarbageCollectorMXBean;I[Ljava/lang/Object;[C\
                    [Ljava/lang/management/MemoryUsage;[Ljava/lang/management/MemoryUsage;\
                    )Lcom/sun/management/GcInfo;" => native(memory_beans::last_collection);
        }
        "com/sun/management/internal/HotSpotDiagnostic" {
            "dumpHeap0(Ljava/lang/String;Z)V" => native(heap_dump::write_for_bean);
        }
        "com/sun/management/internal/Flag" {
            static "initialize()V" => returns(Void);
            static "getInternalFlagCount()I" => native(flag_bean::count);
            static "getAllFlagNames()[Ljava/lang/String;" => native(flag_bean::names);
            static "getFlags([Ljava/lang/String;[Lcom/sun/management/internal/Flag;I)I" => native(flag_bean::describe);
            static "setBooleanValue(Ljava/lang/String;Z)V" => native(flag_bean::set::<bool>);
            static "setLongValue(Ljava/lang/String;J)V" => native(flag_bean::set::<i64>);
            static "setDoubleValue(Ljava/lang/String;D)V" => native(flag_bean::set::<f64>), in_some_updates();
            static "setStringValue(Ljava/lang/String;Ljava/lang/String;)V" => native(flag_bean::set_text);
        }
        "com/sun/management/internal/DiagnosticCommandImpl" {
            // It would be told of new commands.
            "setNotificationEnabled(Z)V" => returns(Void);
            "getDiagnosticCommands()[Ljava/lang/String;" => native(command_bean::names);
            "getDiagnosticCommandInfo([Ljava/lang/String;)[Lcom/sun/management/internal/DiagnosticCommandInfo;" =>
                native(command_bean::describe);
            "executeDiagnosticCommand(Ljava/lang/String;)Ljava/lang/String;" => native(command_bean::execute);
        }
        "jdk/internal/vm/VMSupport" {
            static "initAgentProperties(Ljava/util/Properties;)Ljava/util/Properties;" =>
                native(jmx_agent::fill_properties);
            static "getVMTemporaryDirectory()Ljava/lang/String;" => native(perf_data::temporary_directory);
        }
        "sun/rmi/transport/GC" {
            static "maxObjectInspectionAge()J" => native(memory_beans::millis_since_major_collection);
        }
        "jdk/jfr/internal/JVM" {
            static "registerNatives()V" => returns(Void);
            static "subscribeLogLevel(Ljdk/jfr/internal/LogTag;I)V" => returns(Void);
            static "log(IILjava/lang/String;)V" => returns(Void);
            static "counterTime()J" => native(recorder::ticks);
        }
        "jdk/jfr/internal/PlatformRecorder" {
            "<init>()V" => replaced(recorder::refuse);
        }
        "jdk/jfr/internal/MetadataRepository" {
            "getEventType(Ljava/lang/Class;)Ljdk/jfr/EventType;" => wrapped(recorder::registering_first);
        }
    } };
}
