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
            "isThreadContentionMonitoringEnabled()Z" => returns(False);
            "isThreadAllocatedMemoryEnabled()Z" => returns(False);
            "getTotalCompileTime()J" => refused();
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
            static "getMemoryPools0()[Ljava/lang/management/MemoryPoolMXBean;" => native(management::memory_pools);
            static "getMemoryManagers0()[Ljava/lang/management/MemoryManagerMXBean;" => native(management::collectors);
            "getMemoryUsage0(Z)Ljava/lang/management/MemoryUsage;" => native(management::memory_usage);
            "setVerboseGC(Z)V" => refused();
        }
        "sun/management/MemoryManagerImpl" {
            "getMemoryPools0()[Ljava/lang/management/MemoryPoolMXBean;" => native(management::collector_pools);
        }
        "sun/management/MemoryPoolImpl" {
            "getMemoryManagers0()[Ljava/lang/management/MemoryManagerMXBean;" => native(management::pool_collectors);
            "getUsage0()Ljava/lang/management/MemoryUsage;" => refused();
            "getPeakUsage0()Ljava/lang/management/MemoryUsage;" => refused();
            "getCollectionUsage0()Ljava/lang/management/MemoryUsage;" => refused();
            "setUsageThreshold0(JJ)V" => refused();
            "setCollectionThreshold0(JJ)V" => refused();
            "resetPeakUsage0()V" => refused();
            "setPoolUsageSensor(Lsun/management/Sensor;)V" => refused();
            "setPoolCollectionSensor(Lsun/management/Sensor;)V" => refused();
        }
        "sun/management/GarbageCollectorImpl" {
            "getCollectionCount()J" => native(management::collection_count);
            "getCollectionTime()J" => native(management::collection_time);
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
            static "getThreadAllocatedMemory0(J)J" => refused();
            static "getThreadAllocatedMemory1([J[J)V" => refused();
            static "getTotalThreadAllocatedMemory()J" => refused(), in_some_updates();
            static "setThreadAllocatedMemoryEnabled0(Z)V" => refused();
            static "setThreadContentionMonitoringEnabled0(Z)V" => refused();
            static "resetContentionTimes0(J)V" => refused();
        }
        "sun/management/ClassLoadingImpl" {
            static "setVerboseClass(Z)V" => refused();
        }
        "sun/management/HotspotThread" {
            "getInternalThreadCount()I" => refused();
            "getInternalThreadTimes0([Ljava/lang/String;[J)I" => refused();
        }
    } };
}
