//! Which `-XX:` flags each release's HotSpot accepts on Linux, as changes to those of 17.

use crate::flag_names::{FRACTIONS, SIGNED, SWITCHES, TEXTS, UNSIGNED};

/// The type of a flag's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Switch,
    Signed,
    Unsigned,
    Fraction,
    Text,
    /// HotSpot takes it in any form, and warns that it does nothing.
    Obsolete,
}

/// Names, with spaces between.
struct Changes {
    release: u16,
    switches: &'static str,
    signed: &'static str,
    unsigned: &'static str,
    fractions: &'static str,
    texts: &'static str,
    obsolete: &'static str,
    removed: &'static str,
}

impl Changes {
    fn lists(&self) -> [(&'static str, Option<Kind>); 7] {
        [
            (self.switches, Some(Kind::Switch)),
            (self.unsigned, Some(Kind::Unsigned)),
            (self.signed, Some(Kind::Signed)),
            (self.fractions, Some(Kind::Fraction)),
            (self.texts, Some(Kind::Text)),
            (self.obsolete, Some(Kind::Obsolete)),
            (self.removed, None),
        ]
    }
}

/// `None` if that release's HotSpot does not know the flag.
pub fn kind_of(name: &str, release: u16) -> Option<Kind> {
    let history = HISTORY.iter().rev().filter(|changes| changes.release <= release);
    history.flat_map(Changes::lists).find(|list| is_among(list.0, name))?.1
}

/// Every flag that has a meaning in that release's HotSpot.
pub fn flag_names(release: u16) -> impl Iterator<Item = &'static str> {
    let history = move || HISTORY.iter().filter(move |changes| changes.release <= release);
    let is_gone = move |name: &str| history().any(|it| is_among(it.obsolete, name) || is_among(it.removed, name));
    history().flat_map(Changes::lists).flat_map(|list| list.0.split_whitespace()).filter(move |name| !is_gone(name))
}

pub fn is_among(names: &str, name: &str) -> bool {
    let is_edge = |neighbor: Option<char>| neighbor.is_none_or(|neighbor| neighbor == ' ');
    let is_whole =
        |at: usize| is_edge(names[..at].chars().next_back()) && is_edge(names[at + name.len()..].chars().next());
    !name.is_empty() && !name.contains(' ') && names.match_indices(name).any(|(at, _)| is_whole(at))
}

const HISTORY: [Changes; 3] = [
    Changes {
        release: 17,
        switches: SWITCHES,
        signed: SIGNED,
        unsigned: UNSIGNED,
        fractions: FRACTIONS,
        texts: TEXTS,
        obsolete: "",
        removed: "",
    },
    Changes {
        release: 21,
        switches: "\
            AlwaysPreTouchStacks AutoCreateSharedArchive CIPrintCompilerName DelayCompilerStubsGeneration \
            DoJVMTIVirtualThreadTransitions DuplicateBackedge ErrorLogSecondaryErrorDetails G1UseConcRefinement \
            InlineSecondarySupersTest OptimizeUnstableIf ReplayCompiles ReplayIgnoreInitErrors ReplayReduce \
            ShowCarrierFrames StressIncrementalInlining StressSecondarySupers TraceDeoptimization \
            UseChaCha20Intrinsics UseGraalJIT UseMadvPopulateWrite UsePoly1305Intrinsics UseSecondarySupersCache \
            UseSecondarySupersTable UseSystemMemoryBarrier UseThreadsLockThrottleLock UseVectorizedHashCodeIntrinsic \
            VMContinuations VerifySecondarySupers ZBufferStoreBarriers ZCollectionIntervalOnly ZGenerational \
            ZVerifyRemembered",
        signed: "CodeEntryAlignment LockingMode ReplaySuppressInitializers ZTenuringThreshold",
        unsigned: "\
            G1NumCardsCostSampleThreshold G1RemSetArrayOfCardsEntries G1RemSetCoarsenHowlBitmapToHowlFullPercent \
            G1RemSetCoarsenHowlToFullPercent G1RemSetFreeMemoryRescheduleDelayMillis G1RemSetHowlMaxNumBuckets \
            G1RemSetHowlNumBuckets G1RestoreRetainedRegionChunksPerWorker GCCardSizeInBytes JVMCICompilerIdleDelay \
            JVMCIThreadsPerNativeLibraryRuntime ZIndexDistributorStrategy ZOldGCThreads ZYoungGCThreads",
        fractions: "\
            G1RemSetFreeMemoryKeepExcessRatio G1RemSetFreeMemoryStepDurationMillis InlineFrequencyRatio \
            JVMCINativeLibraryThreadFraction MinInlineFrequencyRatio ZAsyncUnmappingLimit ZCollectionIntervalMajor \
            ZCollectionIntervalMinor ZYoungCompactionLimit",
        texts: "JVMCINativeLibraryErrorFile MallocLimit",
        obsolete: "\
            DumpSharedSpaces DynamicDumpSharedSpaces EnableWaitForParallelLoad G1ConcRSHotCardLimit \
            G1ConcRSLogCacheSize G1ConcRefinementGreenZone G1ConcRefinementRedZone \
            G1ConcRefinementServiceIntervalMillis G1ConcRefinementThresholdStep G1ConcRefinementYellowZone \
            G1UseAdaptiveConcRefinement G1UsePreventiveGC MetaspaceReclaimPolicy RefDiscoveryPolicy \
            RequireSharedSpaces UseSharedSpaces",
        removed: "\
            AliasLevel AlwaysLockClassLoader AssertOnSuspendWaitFailure BiasedLockingBulkRebiasThreshold \
            BiasedLockingBulkRevokeThreshold BiasedLockingDecayTime BiasedLockingStartupDelay CriticalJNINatives \
            DynamicallyResizeSystemDictionaries ExtendedDTraceProbes FilterSpuriousWakeups \
            G1EagerReclaimHumongousObjects G1EagerReclaimHumongousObjectsWithStaleRefs G1RSetRegionEntries \
            G1RSetSparseRegionEntries G1VerifyRSetsDuringFullGC GCParallelVerificationEnabled HotMethodDetectionLimit \
            InlineFrequencyCount InlineNIOCheckIndex LogTouchedMethods MallocMaxTestWords MetaspaceGuardAllocations \
            MetaspaceHandleDeallocations MinInliningThreshold PreferContainerQuotaForCPUCount PrefetchFieldsAhead \
            PrintBiasedLockingStatistics PrintPreciseBiasedLockingStatistics PrintSharedDictionary \
            PrintTouchedMethodsAtExit ShenandoahElasticTLAB ShenandoahLoopOptsAfterExpansion ShenandoahNMethodBarrier \
            ShenandoahSelfFixing ShenandoahSuspendibleWorkers ShenandoahUnloadClassesFrequency StressCodeAging \
            SuspendRetryCount SuspendRetryDelay TraceSuspendWaitFailures UseBiasedLocking UseCodeAging \
            UseContainerCpuShares UseHeavyMonitors UseOptoBiasInlining",
    },
    Changes {
        release: 25,
        switches: "\
            AOTAdapterCaching AOTCacheParallelRelocation AOTClassLinking AOTCompileEagerly AOTInvokeDynamicLinking \
            AOTPrintTrainingInfo AOTRecordTraining AOTReplayTraining AOTStubCaching AOTVerifyTrainingData \
            AbortVMOnAOTCodeFailure AlwaysRecordEvolDependencies CaptureBailoutInformation \
            DeoptimizeOnAllocationException EnableX86ECoreOpts LibJVMCICompilerThreadHidden LoopMultiversioning \
            MergeStores PrintCompilerMemoryStatisticsAtExit PrintMemoryMapAtExit PrintVMInfoAtExit \
            ProfileExceptionHandlers ReduceAllocationMerges ShenandoahAllowOldMarkingPreemption ShenandoahCardBarrier \
            ShenandoahGenerationalAdaptiveTenuring ShenandoahGenerationalCensusAtEvac \
            ShenandoahGenerationalCensusIgnoreOlderCohorts SkipTier2IfPossible StressMacroExpansion \
            StressUnstableIfTraps UseAPX UseCompactObjectHeaders UseIntPolyIntrinsics UseObjectMonitorTable \
            UseStoreStoreForCtor ZStressFastMediumPageAllocation ZUseMediumPageSizeRange",
        signed: "\
            LightweightFastLockingSpins ServiceThreadCleanupInterval TypeProfileSubTypeCheckCommonThreshold \
            UserThreadWaitAttemptsAtExit X86ICacheSync",
        unsigned: "\
            AOTCodeMaxSize AbortVMOnSafepointTimeoutDelay AutoVectorizationOverrideProfitability FullGCHeapDumpLimit \
            G1NumCodeRootsCostSampleThreshold G1NumCollectionsKeepPinned G1OldCSetGroupSize \
            G1RetainRegionLiveThresholdPercent ShenandoahAgingCyclePeriod ShenandoahCoalesceChance \
            ShenandoahDoNotIgnoreGrowthAfterYoungCycles ShenandoahExpediteMixedThreshold \
            ShenandoahExpeditePromotionsThreshold ShenandoahGenerationalHumongousReserve \
            ShenandoahGenerationalMaxTenuringAge ShenandoahGenerationalMinTenuringAge \
            ShenandoahGenerationalTenuringCohortPopulationThreshold ShenandoahGuaranteedOldGCInterval \
            ShenandoahGuaranteedYoungGCInterval ShenandoahIgnoreGarbageThreshold \
            ShenandoahIgnoreOldGrowthBelowPercentage ShenandoahMaxYoungPercentage ShenandoahMinYoungPercentage \
            ShenandoahMinimumOldTimeMs ShenandoahNoProgressThreshold ShenandoahOldCompactionReserve \
            ShenandoahOldEvacRatioPercent ShenandoahOldGarbageThreshold SuperWordAutomaticAlignment \
            SuperWordStoreToLoadForwardingFailureDetection VerifyConstraintCasts",
        fractions: "\
            ShenandoahGenerationalTenuringMortalityRateThreshold ShenandoahMinOldGenGrowthPercent \
            ShenandoahOldEvacWaste ShenandoahPromoEvacWaste Tier0ProfileDelayFactor Tier2ProfileDelayFactor",
        texts: "AOTCache AOTCacheOutput AOTConfiguration AOTMode LogClassLoadingCauseFor",
        obsolete: "\
            DumpSharedSpaces DynamicDumpSharedSpaces MetaspaceReclaimPolicy PerfDataSamplingInterval \
            RequireSharedSpaces UseLinuxPosixThreadCPUClocks UseSharedSpaces ZGenerational ZMarkStackSpaceLimit",
        removed: "\
            AdaptiveSizePolicyCollectionCostMargin ArrayAllocatorMallocLimit BaseFootPrintEstimate \
            DefaultMaxRAMFraction DoReserveCopyInSuperWord DontYieldALot EnableWaitForParallelLoad \
            ExpandSubTypeCheckAtParseTime G1ConcRSHotCardLimit G1ConcRSLogCacheSize G1ConcRefinementGreenZone \
            G1ConcRefinementRedZone G1ConcRefinementServiceIntervalMillis G1ConcRefinementThresholdStep \
            G1ConcRefinementYellowZone G1UseAdaptiveConcRefinement G1UsePreventiveGC GCLockerEdenExpansionPercent \
            GCLockerRetryAllocationCount HeapFirstMaximumCompactionCount InitialRAMFraction InlineCacheBufferSize \
            MaxGCMinorPauseMillis MaxRAMFraction MinRAMFraction NUMAPageScanRate OldSize \
            ParallelOldDeadWoodLimiterMean ParallelOldDeadWoodLimiterStdDev PostLoopMultiversioning \
            PreserveAllAnnotations PrintMethodFlushingStatistics PrintPreciseRTMLockingStatistics \
            ProcessDistributionStride RTMAbortRatio RTMAbortThreshold RTMLockingCalculationDelay RTMLockingThreshold \
            RTMRetryCount RTMSpinLoopCount RTMTotalCountIncrRate RefDiscoveryPolicy RegisterFinalizersAtInit \
            ScavengeBeforeFullGC ShenandoahHumongousThreshold ShenandoahIUBarrier TLABStats TimeLinearScan \
            UseCounterDecay UseEmptySlotsInSupers UseHugeTLBFS UseNotificationThread UseRTMDeopt UseRTMForStackLocks \
            UseRTMLocking UseRTMXendForLockBusy UseSHM UseVtableBasedCHA VerifyGCLevel VerifyObjectStartArray \
            VerifyRememberedSets ZAsyncUnmappingLimit ZVerifyViews",
    },
];
