//! The names of the `-XX:` flags that HotSpot 17 accepts on Linux, by the type of their value.

pub const SWITCHES: &str = "\
    AbortVMOnCompilationFailure AbortVMOnSafepointTimeout AbortVMOnVMOperationTimeout AdjustStackSizeForTLS \
    AggressiveHeap AggressiveUnboxing AlignVector AllowArchivingWithJavaAgent AllowParallelDefineClass \
    AllowRedefinitionToAddDeleteMethods AllowUserSignalHandlers AllowVectorizeOnDemand AlwaysActAsServerClassMachine \
    AlwaysAtomicAccesses AlwaysCompileLoopMethods AlwaysLockClassLoader AlwaysPreTouch AlwaysRestoreFPU \
    AlwaysSafeConstructors AlwaysTenure AssertOnSuspendWaitFailure BackgroundCompilation BlockLayoutByFrequency \
    BlockLayoutRotateLoops BootstrapJVMCI BytecodeVerificationLocal BytecodeVerificationRemote \
    C1OptimizeVirtualCallProfiling C1ProfileBranches C1ProfileCalls C1ProfileCheckcasts C1ProfileInlinedCalls \
    C1ProfileVirtualCalls C1UpdateMethodData CICompilerCountPerCPU CIPrintCompileQueue CITime CheckIntrinsics \
    CheckJNICalls ClassUnloading ClassUnloadingWithConcurrentMark ClipInlining CompactStrings \
    CompilerDirectivesIgnoreCompileCommands CompilerDirectivesPrint CrashOnOutOfMemoryError CreateCoredumpOnCrash \
    CreateMinidumpOnCrash CriticalJNINatives DTraceAllocProbes DTraceMethodProbes DTraceMonitorProbes \
    DebugInlinedCalls DebugNonSafepoints DeferInitialCardMark DeoptimizeNMethodBarriersALot DisableAttachMechanism \
    DisableExplicitGC DisablePrimordialThreadGuardPages DisplayVMOutput DisplayVMOutputToStderr \
    DisplayVMOutputToStdout DoEscapeAnalysis DoReserveCopyInSuperWord DontCompileHugeMethods DontYieldALot \
    DumpPerfMapAtExit DumpPrivateMappingsInCore DumpReplayDataOnError DumpSharedMappingsInCore DumpSharedSpaces \
    DynamicDumpSharedSpaces DynamicallyResizeSystemDictionaries EagerJVMCI EagerXrunInit EliminateAllocations \
    EliminateAutoBox EliminateLocks EliminateNestedLocks EnableContended EnableDynamicAgentLoading EnableJVMCI \
    EnableJVMCIProduct EnableThreadSMRStatistics EnableVectorAggressiveReboxing EnableVectorReboxing \
    EnableVectorSupport EpsilonElasticTLAB EpsilonElasticTLABDecay ErrorFileToStderr ErrorFileToStdout \
    EstimateArgEscape ExecutingUnitTests ExitOnOutOfMemoryError ExpandSubTypeCheckAtParseTime \
    ExplicitGCInvokesConcurrent ExtendedDTraceProbes ExtensiveErrorReports FilterSpuriousWakeups FlightRecorder \
    FoldStableValues ForceTimeHighResolution ForceUnreachable G1EagerReclaimHumongousObjects \
    G1EagerReclaimHumongousObjectsWithStaleRefs G1PeriodicGCInvokesConcurrent G1UseAdaptiveConcRefinement \
    G1UseAdaptiveIHOP G1UsePreventiveGC G1UseReferencePrecleaning G1VerifyHeapRegionCodeRoots \
    G1VerifyRSetsDuringFullGC GCParallelVerificationEnabled HandshakeALot HeapDumpAfterFullGC HeapDumpBeforeFullGC \
    HeapDumpOnOutOfMemoryError IdealizeClearArrayNode IgnoreEmptyClassPaths IgnoreUnrecognizedVMOptions \
    ImplicitNullChecks IncrementalInline IncrementalInlineForceCleanup IncrementalInlineMH IncrementalInlineVirtual \
    InjectGCWorkerCreationFailure Inline InlineArrayCopy InlineClassNatives InlineMathNatives InlineNIOCheckIndex \
    InlineNatives InlineObjectCopy InlineObjectHash InlineReflectionGetCallerClass InlineSynchronizedMethods \
    InlineThreadNatives InlineUnsafeOps IntelJccErratumMitigation JVMCICountersExcludeCompiler JVMCIPrintProperties \
    JavaMonitorsInStackTrace LoadExecStackDllInVMThread LogCompilation LogEvents LogTouchedMethods LogVMOutput \
    LoopUnswitching ManagementServer MaxFDLimit MetaspaceGuardAllocations MetaspaceHandleDeallocations MethodFlushing \
    NUMAStats NeverActAsServerClassMachine NeverTenure OmitStackTraceInFastThrow OptimizeExpensiveOps OptimizeFill \
    OptimizePtrCompare OptimizeStringConcat OptoBundling OptoRegScheduling OptoScheduling PSChunkLargeArrays \
    ParallelRefProcBalancingEnabled ParallelRefProcEnabled PartialPeelAtUnsignedTests PartialPeelLoop PauseAtExit \
    PauseAtStartup PerfAllowAtExitRegistration PerfBypassFileSystemCheck PerfDataSaveToFile PerfDisableSharedMem \
    PostLoopMultiversioning PreferContainerQuotaForCPUCount PreferInterpreterNativeStubs PreserveAllAnnotations \
    PreserveFramePointer PrintAdapterHandlers PrintAssembly PrintBiasedLockingStatistics PrintBootstrap \
    PrintClassHistogram PrintCodeCache PrintCodeCacheOnCompilation PrintCodeHeapAnalytics PrintCommandLineFlags \
    PrintCompilation PrintCompilation2 PrintConcurrentLocks PrintExtendedThreadInfo PrintFlagsFinal PrintFlagsInitial \
    PrintFlagsRanges PrintGC PrintGCDetails PrintHeapAtSIGBREAK PrintInlining PrintInterpreter PrintIntrinsics \
    PrintMetaspaceStatisticsAtExit PrintMethodData PrintMethodFlushingStatistics PrintMethodHandleStubs \
    PrintNMTStatistics PrintNMethods PrintNativeNMethods PrintOptoAssembly PrintPreciseBiasedLockingStatistics \
    PrintPreciseRTMLockingStatistics PrintSharedArchiveAndExit PrintSharedDictionary PrintSignatureHandlers \
    PrintStringTableStatistics PrintStubCode PrintTieredEvents PrintTouchedMethodsAtExit PrintVMOptions PrintWarnings \
    ProfileDynamicTypes ProfileInterpreter RangeCheckElimination ReassociateInvariants RecordDynamicDumpInfo \
    ReduceBulkZeroing ReduceFieldZeroing ReduceInitialCardMarks ReduceNumberOfCompilerThreads ReduceSignalUsage \
    RegisterFinalizersAtInit RelaxAccessControlCheck RequireSharedSpaces ResizePLAB ResizeTLAB RestoreMXCSROnJNICalls \
    RestrictContended RestrictReservedStack RewriteBytecodes RewriteFrequentPairs SafepointALot SafepointTimeout \
    ScavengeBeforeFullGC SegmentedCodeCache SerializeVMOutput ShenandoahAllocFailureALot \
    ShenandoahAlwaysClearSoftRefs ShenandoahCASBarrier ShenandoahCloneBarrier ShenandoahDegeneratedGC \
    ShenandoahElasticTLAB ShenandoahEvacReserveOverflow ShenandoahHumongousMoves ShenandoahIUBarrier \
    ShenandoahImplicitGCInvokesConcurrent ShenandoahLoadRefBarrier ShenandoahLoopOptsAfterExpansion \
    ShenandoahNMethodBarrier ShenandoahOOMDuringEvacALot ShenandoahPacing ShenandoahRegionSampling \
    ShenandoahSATBBarrier ShenandoahSelfFixing ShenandoahStackWatermarkBarrier ShenandoahSuspendibleWorkers \
    ShenandoahUncommit ShenandoahVerify ShowCodeDetailsInExceptionMessages ShowHiddenFrames ShowMessageBoxOnError \
    ShowRegistersOnAssert ShrinkHeapInSteps SpecialArraysEquals SpecialEncodeISOArray SpecialStringCompareTo \
    SpecialStringEquals SpecialStringIndexOf SplitIfBlocks StackTraceInThrowable StartAttachListener StressCCP \
    StressCodeAging StressGCM StressIGVN StressLCM StressLdcRewrite StringDeduplicationResizeALot \
    SuperWordLoopUnrollAnalysis SuperWordReductions SuppressFatalErrorMessage THPStackMitigation TLABStats \
    ThreadPriorityVerbose TieredCompilation TimeLinearScan TraceCompilerThreads TraceSpilling \
    TraceSuspendWaitFailures TraceTypeProfile TrapBasedNullChecks TrapBasedRangeChecks TrustFinalNonStaticFields \
    UnlockDiagnosticVMOptions UnlockExperimentalVMOptions UseAES UseAESCTRIntrinsics UseAESIntrinsics \
    UseAdaptiveGenerationSizePolicyAtMajorCollection UseAdaptiveGenerationSizePolicyAtMinorCollection \
    UseAdaptiveNUMAChunkSizing UseAdaptiveSizeDecayMajorGCCost UseAdaptiveSizePolicy \
    UseAdaptiveSizePolicyFootprintGoal UseAdaptiveSizePolicyWithSystemGC UseAddressNop UseAdler32Intrinsics \
    UseBASE64Intrinsics UseBMI1Instructions UseBMI2Instructions UseBiasedLocking UseBimorphicInlining UseCLMUL \
    UseCMoveUnconditionally UseCRC32CIntrinsics UseCRC32Intrinsics UseCharacterCompareIntrinsics UseCodeAging \
    UseCodeCacheFlushing UseCompiler UseCompressedClassPointers UseCompressedOops UseCondCardMark \
    UseContainerCpuShares UseContainerSupport UseCopySignIntrinsic UseCountLeadingZerosInstruction \
    UseCountTrailingZerosInstruction UseCountedLoopSafepoints UseCounterDecay UseCpuAllocPath \
    UseCriticalCompilerThreadPriority UseCriticalJavaThreadPriority UseDilithiumIntrinsics UseDivMod \
    UseDynamicNumberOfCompilerThreads UseDynamicNumberOfGCThreads UseEmptySlotsInSupers UseEpsilonGC UseFMA \
    UseFPUForSpilling UseFastJNIAccessors UseFastStosb UseFastUnorderedTimeStamps UseG1GC UseGCOverheadLimit \
    UseGHASHIntrinsics UseHeavyMonitors UseHugeTLBFS UseIncDec UseInlineCaches UseInlineDepthForSpeculativeTypes \
    UseInterpreter UseJVMCICompiler UseJVMCINativeLibrary UseJumpTables UseKNLSetting UseKyberIntrinsics \
    UseLargePages UseLargePagesIndividualAllocation UseLibmIntrinsic UseLinuxPosixThreadCPUClocks UseLoopCounter \
    UseLoopInvariantCodeMotion UseLoopPredicate UseMD5Intrinsics UseMathExactIntrinsics \
    UseMaximumCompactionOnSystemGC UseMontgomeryMultiplyIntrinsic UseMontgomerySquareIntrinsic UseMulAddIntrinsic \
    UseMultiplyToLenIntrinsic UseNUMA UseNUMAInterleaving UseNewCode UseNewCode2 UseNewCode3 UseNewLongLShift \
    UseNotificationThread UseOnStackReplacement UseOnlyInlinedBimorphic UseOprofile UseOptoBiasInlining \
    UsePSAdaptiveSurvivorSizePolicy UseParallelGC UsePerfData UsePopCountInstruction UseProfiledLoopPredicate \
    UseRTMDeopt UseRTMForStackLocks UseRTMLocking UseRTMXendForLockBusy UseSHA UseSHA1Intrinsics UseSHA256Intrinsics \
    UseSHA3Intrinsics UseSHA512Intrinsics UseSHM UseSSE42Intrinsics UseSerialGC UseSharedSpaces UseShenandoahGC \
    UseSignalChaining UseSignumIntrinsic UseSquareToLenIntrinsic UseStoreImmI16 UseStringDeduplication \
    UseSubwordForMaxVector UseSuperWord UseSwitchProfiling UseTLAB UseThreadPriorities UseTransparentHugePages \
    UseTypeProfile UseTypeSpeculation UseUnalignedAccesses UseUnalignedLoadStores UseVectorCmov UseVectorMacroLogic \
    UseVectorStubs UseVectorizedMismatchIntrinsic UseVtableBasedCHA UseXMMForArrayCopy UseXMMForObjInit UseXmmI2D \
    UseXmmI2F UseXmmLoadAndClearUpper UseXmmRegToRegMoveAll UseZGC VerifyAdapterCalls VerifyAfterGC VerifyBeforeExit \
    VerifyBeforeGC VerifyBeforeIteration VerifyDuringGC VerifyDuringStartup VerifyMethodHandles \
    VerifyObjectStartArray VerifyReceiverTypes VerifyRememberedSets VerifySharedSpaces VerifyStringTableAtExit \
    WhiteBoxAPI ZProactive ZStressRelocateInPlace ZUncommit ZVerifyForwarding ZVerifyMarking ZVerifyObjects \
    ZVerifyRoots ZVerifyViews ZeroTLAB";

pub const SIGNED: &str = "\
    AVX3Threshold AbortVMOnVMOperationTimeoutDelay ActiveProcessorCount AliasLevel AllocateInstancePrefetchLines \
    AllocatePrefetchDistance AllocatePrefetchInstr AllocatePrefetchLines AllocatePrefetchStepSize \
    AllocatePrefetchStyle ArchiveRelocationMode ArrayCopyLoadStoreMaxElem ArrayOperationPartialInlineSize \
    AsyncDeflationInterval AutoBoxCacheMax BCEATraceLevel BiasedLockingBulkRebiasThreshold \
    BiasedLockingBulkRevokeThreshold BiasedLockingDecayTime BiasedLockingStartupDelay BlockLayoutMinDiamondPercentage \
    C1InlineStackLimit C1MaxInlineLevel C1MaxInlineSize C1MaxRecursiveInlineLevel C1MaxTrivialSize CICompilerCount \
    CompileThreshold CompilerDirectivesLimit CompilerThreadPriority CompilerThreadStackSize ConditionalMoveLimit \
    ContendedPaddingWidth DiagnoseSyncOnValueBasedClasses DominatorSearchLimit EliminateAllocationArraySizeLimit \
    EliminateAllocationFieldsLimit ErrorLogPrintCodeLimit FreqInlineSize G1ExpandByPercentOfAvailable \
    G1RSetRegionEntries G1RSetSparseRegionEntries G1RSetUpdatingPauseTimePercent G1SummarizeRSetStatsPeriod \
    GuaranteedAsyncDeflationInterval GuaranteedSafepointInterval HeapDumpGzipLevel HotMethodDetectionLimit \
    InitArrayShortSize InlineFrequencyCount InlineSmallCode InteriorEntryAlignment InterpreterProfilePercentage \
    JVMCICounterSize JVMCIEventLogLevel JVMCIHostThreads JVMCINMethodSizeLimit JVMCIThreads JVMCITraceLevel \
    JavaPriority10_To_OSPriority JavaPriority1_To_OSPriority JavaPriority2_To_OSPriority JavaPriority3_To_OSPriority \
    JavaPriority4_To_OSPriority JavaPriority5_To_OSPriority JavaPriority6_To_OSPriority JavaPriority7_To_OSPriority \
    JavaPriority8_To_OSPriority JavaPriority9_To_OSPriority LiveNodeCountInliningCutoff LoopMaxUnroll LoopOptsCount \
    LoopPercentProfileLimit LoopUnrollLimit LoopUnrollMin MaxBCEAEstimateLevel MaxBCEAEstimateSize MaxInlineLevel \
    MaxInlineSize MaxJNILocalCapacity MaxJavaStackTraceDepth MaxJumpTableSize MaxJumpTableSparseness \
    MaxLabelRootDepth MaxLoopPad MaxNodeLimit MaxRecursiveInlineLevel MaxTrivialSize MaxVectorSize \
    MinInliningThreshold MinJumpTableSize MinPassesBeforeFlush MonitorDeflationMax MonitorUnlinkBatch \
    MonitorUsedDeflationThreshold MultiArrayExpandLimit NmethodSweepActivity NodeLimitFudgeFactor \
    NumberOfLoopInstrToAlign ObjectAlignmentInBytes OnStackReplacePercentage OptoLoopAlignment ParGCArrayScanChunk \
    PartialPeelNewPhiDelta PerBytecodeRecompilationCutoff PerBytecodeTrapLimit PerMethodRecompilationCutoff \
    PerMethodSpecTrapLimit PerMethodTrapLimit PerfDataMemorySize PerfDataSamplingInterval PerfMaxStringConstLength \
    PrefetchCopyIntervalInBytes PrefetchFieldsAhead PrefetchScanIntervalInBytes ProfileMaturityPercentage \
    RTMAbortRatio RTMAbortThreshold RTMLockingCalculationDelay RTMLockingThreshold RTMRetryCount RTMSpinLoopCount \
    RTMTotalCountIncrRate RefDiscoveryPolicy RepeatCompilation SafepointTimeoutDelay ScavengeRootsInCode \
    SelfDestructTimer ShenandoahHumongousThreshold ShenandoahMarkScanPrefetch ShenandoahRegionSamplingRate \
    ShenandoahVerifyLevel SoftRefLRUPolicyMSPerMB SpecTrapLimitExtraEntries StackRedPages StackReservedPages \
    StackShadowPages StackYellowPages StringDeduplicationCleanupDeadPercent SuspendRetryCount SuspendRetryDelay \
    ThreadPriorityPolicy ThreadStackSize Tier0BackedgeNotifyFreqLog Tier0Delay Tier0InvokeNotifyFreqLog \
    Tier0ProfilingStartPercentage Tier23InlineeNotifyFreqLog Tier2BackEdgeThreshold Tier2BackedgeNotifyFreqLog \
    Tier2CompileThreshold Tier2InvokeNotifyFreqLog Tier3BackEdgeThreshold Tier3BackedgeNotifyFreqLog \
    Tier3CompileThreshold Tier3DelayOff Tier3DelayOn Tier3InvocationThreshold Tier3InvokeNotifyFreqLog \
    Tier3LoadFeedback Tier3MinInvocationThreshold Tier4BackEdgeThreshold Tier4CompileThreshold \
    Tier4InvocationThreshold Tier4LoadFeedback Tier4MinInvocationThreshold TieredCompileTaskTimeout \
    TieredOldPercentage TieredRateUpdateMaxTime TieredRateUpdateMinTime TieredStopAtLevel TimerSlack \
    TrackedInitializationLimit TypeProfileArgsLimit TypeProfileMajorReceiverPercent TypeProfileParmsLimit \
    TypeProfileWidth UnguardOnExecutionViolation UseAVX UseBootstrapCallInfo UseSSE VMThreadPriority \
    VMThreadStackSize ValueMapInitialSize ValueMapMaxLoopSize ValueSearchLimit VerifyArchivedFields VerifyGCLevel \
    hashCode";

pub const UNSIGNED: &str = "\
    AdaptiveSizeDecrementScaleFactor AdaptiveSizeMajorGCDecayTimeScale AdaptiveSizePolicyCollectionCostMargin \
    AdaptiveSizePolicyInitializingSteps AdaptiveSizePolicyOutputInterval AdaptiveSizePolicyWeight \
    AdaptiveSizeThroughPutPolicy AdaptiveTimeWeight ArrayAllocatorMallocLimit AsyncLogBufferSize \
    AvgMonitorsPerThreadEstimate BaseFootPrintEstimate CodeCacheExpansionSize CodeCacheMinBlockLength \
    CodeCacheSegmentSize CompressedClassSpaceSize ConcGCThreads DefaultMaxRAMFraction EpsilonMaxTLABSize \
    EpsilonMinHeapExpand EpsilonPrintHeapSteps EpsilonTLABDecayTime EpsilonUpdateCountersStep ErgoHeapSizeLimit \
    ErrorLogTimeout G1AdaptiveIHOPNumInitialSamples G1ConcRSHotCardLimit G1ConcRSLogCacheSize \
    G1ConcRefinementGreenZone G1ConcRefinementRedZone G1ConcRefinementServiceIntervalMillis G1ConcRefinementThreads \
    G1ConcRefinementThresholdStep G1ConcRefinementYellowZone G1ConfidencePercent G1EagerReclaimRemSetThreshold \
    G1HeapRegionSize G1HeapWastePercent G1MaxNewSizePercent G1MixedGCCountTarget G1MixedGCLiveThresholdPercent \
    G1NewSizePercent G1OldCSetRegionThresholdPercent G1PeriodicGCInterval G1RebuildRemSetChunkSize \
    G1RefProcDrainInterval G1ReservePercent G1SATBBufferEnqueueingThresholdPercent G1SATBBufferSize \
    G1UpdateBufferSize GCDrainStackTargetSize GCHeapFreeLimit GCLockerEdenExpansionPercent \
    GCLockerRetryAllocationCount GCPauseIntervalMillis GCTimeLimit GCTimeRatio HandshakeTimeout HeapBaseMinAddress \
    HeapFirstMaximumCompactionCount HeapMaximumCompactionInterval HeapSearchSteps HeapSizePerGCThread \
    IncreaseFirstTierCompileThresholdAt InitialCodeCacheSize InitialHeapSize InitialRAMFraction InitialSurvivorRatio \
    InitialTenuringThreshold InitiatingHeapOccupancyPercent InlineCacheBufferSize LargePageHeapSizeThreshold \
    LargePageSizeInBytes LogEventsBufferEntries LoopStripMiningIter LoopStripMiningIterShortLoop MallocMaxTestWords \
    MarkStackSize MarkStackSizeMax MarkSweepAlwaysCompactCount MarkSweepDeadRatio MaxDirectMemorySize \
    MaxGCMinorPauseMillis MaxGCPauseMillis MaxHeapFreeRatio MaxHeapSize MaxMetaspaceExpansion MaxMetaspaceFreeRatio \
    MaxMetaspaceSize MaxNewSize MaxRAM MaxRAMFraction MaxTenuringThreshold MetaspaceSize MinHeapDeltaBytes \
    MinHeapFreeRatio MinHeapSize MinMetaspaceExpansion MinMetaspaceFreeRatio MinRAMFraction MinSurvivorRatio \
    MinTLABSize NUMAChunkResizeWeight NUMAInterleaveGranularity NUMAPageScanRate NUMASpaceResizeRate NewRatio NewSize \
    NewSizeThreadIncrease NoAsyncDeflationProgressMax NonNMethodCodeHeapSize NonProfiledCodeHeapSize OldPLABSize \
    OldSize PLABWeight ParallelGCBufferWastePct ParallelGCThreads ParallelOldDeadWoodLimiterMean \
    ParallelOldDeadWoodLimiterStdDev PausePadding PreTouchParallelChunkSize PretenureSizeThreshold \
    ProcessDistributionStride ProfiledCodeHeapSize PromotedPadding QueuedAllocationWarningCount ReferencesPerThread \
    ReservedCodeCacheSize SharedBaseAddress SharedSymbolTableBucketSize ShenandoahAdaptiveSampleFrequencyHz \
    ShenandoahAdaptiveSampleSizeSeconds ShenandoahAllocSpikeFactor ShenandoahAllocationThreshold \
    ShenandoahControlIntervalAdjustPeriod ShenandoahControlIntervalMax ShenandoahControlIntervalMin \
    ShenandoahCriticalFreeThreshold ShenandoahEvacReserve ShenandoahFullGCThreshold ShenandoahGarbageThreshold \
    ShenandoahGuaranteedGCInterval ShenandoahImmediateThreshold ShenandoahInitFreeThreshold ShenandoahLearningSteps \
    ShenandoahMarkLoopStride ShenandoahMaxRegionSize ShenandoahMaxSATBBufferFlushes ShenandoahMinFreeThreshold \
    ShenandoahMinRegionSize ShenandoahPacingCycleSlack ShenandoahPacingIdleSlack ShenandoahPacingMaxDelay \
    ShenandoahParallelRegionStride ShenandoahRegionSize ShenandoahSATBBufferSize ShenandoahTargetNumRegions \
    ShenandoahUncommitDelay ShenandoahUnloadClassesFrequency SoftMaxHeapSize StartAggressiveSweepingAt StressSeed \
    StringDeduplicationAgeThreshold StringDeduplicationCleanupDeadMinimum StringDeduplicationHashSeed \
    StringDeduplicationInitialTableSize StringTableSize SurvivorPadding SurvivorRatio SymbolTableSize \
    TLABAllocationWeight TLABRefillWasteFraction TLABSize TLABWasteIncrement TLABWasteTargetPercent \
    TargetPLABWastePct TargetSurvivorRatio TenuredGenerationSizeIncrement TenuredGenerationSizeSupplement \
    TenuredGenerationSizeSupplementDecay ThresholdTolerance TrimNativeHeapInterval TypeProfileLevel VerifyGCStartAt \
    WorkStealingHardSpins WorkStealingSleepMillis WorkStealingSpinToYieldRatio WorkStealingYieldsBeforeSleep \
    YoungGenerationSizeIncrement YoungGenerationSizeSupplement YoungGenerationSizeSupplementDecay YoungPLABSize \
    ZMarkStackSpaceLimit ZStatisticsInterval ZUncommitDelay";

pub const FRACTIONS: &str = "\
    CompileThresholdScaling EpsilonTLABElasticity EscapeAnalysisTimeout G1ConcMarkStepDurationMillis \
    G1LastPLABAverageOccupancy G1PeriodicGCSystemLoadThreshold InitialRAMPercentage MaxRAMPercentage MinRAMPercentage \
    ObjectCountCutOffPercent ShenandoahAdaptiveDecayFactor ShenandoahAdaptiveInitialConfidence \
    ShenandoahAdaptiveInitialSpikeThreshold ShenandoahEvacWaste ShenandoahPacingSurcharge \
    StringDeduplicationGrowTableLoad StringDeduplicationShrinkTableLoad StringDeduplicationTargetTableLoad \
    SweeperThreshold ZAllocationSpikeTolerance ZCollectionInterval ZFragmentationLimit";

pub const TEXTS: &str = "\
    AbortVMOnException AbortVMOnExceptionMessage AllocateHeapAt ArchiveClassesAtExit CompilationMode CompileCommand \
    CompileCommandFile CompileOnly CompilerDirectivesFile ControlIntrinsic DisableIntrinsic DumpLoadedClassList \
    ErrorFile ExtraSharedClassListFile FlightRecorderOptions HeapDumpPath InlineDataFile JVMCILibDumpJNIConfig \
    JVMCILibPath LogFile MetaspaceReclaimPolicy NativeMemoryTracking OnError OnOutOfMemoryError PauseAtStartupFile \
    PerfDataSaveFile PrintAssemblyOptions ReplayDataFile SharedArchiveConfigFile SharedArchiveFile \
    SharedClassListFile ShenandoahGCHeuristics ShenandoahGCMode StartFlightRecording TraceJVMTI VerifyGCType \
    VerifySubSet";
