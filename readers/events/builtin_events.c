#include "readers/events/builtin_events.h"

// clang-format off
#define CLR " ClrInstanceID:u16 "
#define GC_REASON " Reason=gc-reason "
#define ALLOCATION_KIND " AllocationKind=Small,Large,Pinned "
#define BULK "Index Count" CLR "Values*Count:{ "
#define SAMPLED_OBJECT "Address:ptr TypeID:ptr ObjectCountForTypeSample TotalSizeForTypeSample:u64" CLR
#define OLD_WORKERS "WorkerThreadCount RetiredWorkerThreads"
#define IO_THREADS "IOThreadCount RetiredIOThreads v1" CLR
#define WORKERS "ActiveWorkerThreadCount RetiredWorkerThreadCount" CLR
#define OVERLAPPED "NativeOverlapped:ptr Overlapped:ptr "
#define CONTENTION " ContentionFlags:u8=Managed,Native" CLR
#define THREAD "ManagedThreadID:id AppDomainID:id Flags:hex ManagedThreadIndex OSThreadID" CLR
#define INTEROP_METHOD " ManagedInteropMethodToken:hex ManagedInteropMethodNamespace:str " \
    "ManagedInteropMethodName:str ManagedInteropMethodSignature:str "
#define CODE "MethodID:id ModuleID:id MethodStartAddress:id MethodSize MethodToken:hex MethodFlags:hex "
#define METHOD_NAME " MethodNamespace:str MethodName:str MethodSignature:str "
#define METHOD CODE "v1" CLR "v2 ReJITID:u64"
#define NAMED_METHOD CODE METHOD_NAME "v1" CLR "v2 ReJITID:u64"
#define IL_MAP "MethodID:id ReJITID:u64 MethodExtent:u8 CountOfMapEntries:u16 ILOffsets*CountOfMapEntries:i32 " \
    "NativeOffsets*CountOfMapEntries" CLR "v1 ILVersionID:u64"
#define MODULE_PATHS " ModuleFlags:hex Reserved1 ModuleILPath:str ModuleNativePath:str v1" CLR
#define DOMAIN_MODULE "ModuleID:id AssemblyID:id AppDomainID:id" MODULE_PATHS
#define MODULE "ModuleID:id AssemblyID:id" MODULE_PATHS "v2 ManagedPdbSignature:guid ManagedPdbAge " \
    "ManagedPdbBuildPath:str NativePdbSignature:guid NativePdbAge NativePdbBuildPath:str v3 NativeBuildID:str"
#define ASSEMBLY_V0 "AssemblyID:id AppDomainID:id AssemblyFlags:hex FullyQualifiedAssemblyName:str"
#define ASSEMBLY "AssemblyID:id AppDomainID:id BindingID:id AssemblyFlags:hex FullyQualifiedAssemblyName:str" CLR
#define APP_DOMAIN "AppDomainID:id AppDomainFlags:hex AppDomainName:str v1 AppDomainIndex" CLR
#define MODULE_RANGE CLR "ModuleID:id RangeBegin:hex RangeSize RangeType:u8"
#define VERIFICATION(subject) "VerificationFlags:hex ErrorCode:hex " subject ":str v1" CLR
#define ROLE(role) role "Namespace:str " role "Name:str " role "NameSignature:str "
#define INLINING ROLE("MethodBeingCompiled") ROLE("Inliner") ROLE("Inlinee")
#define TAIL_CALL ROLE("MethodBeingCompiled") ROLE("Caller") ROLE("Callee") "TailPrefix:bool "
#define RUNTIME_INFORMATION CLR "Sku:u16 BclMajorVersion:u16 BclMinorVersion:u16 BclBuildNumber:u16 " \
    "BclQfeNumber:u16 VMMajorVersion:u16 VMMinorVersion:u16 VMBuildNumber:u16 VMQfeNumber:u16 StartupFlags:hex " \
    "StartupMode:u8 CommandLine:str ComObjectGuid:guid RuntimeDllPath:str"
#define HANDLER "EntryEIP:id MethodID:id MethodName:str" CLR
#define ASSEMBLY_REQUEST CLR "AssemblyName:str AssemblyPath:str RequestingAssembly:str AssemblyLoadContext:str " \
    "RequestingAssemblyLoadContext:str "
#define ASSEMBLY_RESULT " ResultAssemblyName:str ResultAssemblyPath:str "
#define CHECKPOINT CLR "Name:str Timestamp:i64"

// Of several rows for one id, the later ones are for later versions.
static const tl_builtin_event runtime_events[] = {
    {1, 0, "GCStart", "Count" GC_REASON},
    {1, 1, "GCStart", "Count Depth" GC_REASON "Type=Blocking,Background,Foreground" CLR "v2 ClientSequenceNumber:u64"},
    {2, 0, "GCEnd", "Count Depth:u16"},
    {2, 1, "GCEnd", "Count Depth" CLR},
    {3, 0, "GCRestartEEEnd", "v1" CLR},
    {4, 0, "GCHeapStats", "GenerationSize0:u64 TotalPromotedSize0:u64 GenerationSize1:u64 TotalPromotedSize1:u64 "
        "GenerationSize2:u64 TotalPromotedSize2:u64 GenerationSize3:u64 TotalPromotedSize3:u64 "
        "FinalizationPromotedSize:u64 FinalizationPromotedCount:u64 PinnedObjectCount SinkBlockCount GCHandleCount "
        "v1" CLR "v2 GenerationSize4:u64 TotalPromotedSize4:u64"},
    {5, 0, "GCCreateSegment", "Address:id Size:u64 Type=Small,Large,ReadOnly,Pinned v1" CLR},
    {6, 0, "GCFreeSegment", "Address:id v1" CLR},
    {7, 0, "GCRestartEEBegin", "v1" CLR},
    {8, 0, "GCSuspendEEEnd", "v1" CLR},
    {9, 0, "GCSuspendEEBegin", "Reason:u16"},
    {9, 1, "GCSuspendEEBegin",
        "Reason=Other,GC,AppDomainShutdown,CodePitching,Shutdown,Debugger,GCPrep,DebuggerSweep Count" CLR},
    {10, 0, "GCAllocationTick", "AllocationAmount" ALLOCATION_KIND "v1" CLR
        "v2 AllocationAmount64:u64 TypeID:ptr TypeName:str HeapIndex v3 Address:ptr v4 ObjectSize:u64"},
    {11, 0, "GCCreateConcurrentThread", "v1" CLR},
    {12, 0, "GCTerminateConcurrentThread", "v1" CLR},
    {13, 0, "GCFinalizersEnd", "Count v1" CLR},
    {14, 0, "GCFinalizersBegin", "v1" CLR},
    {15, 0, "BulkType", "Count" CLR "Values*Count:{ TypeID:id ModuleID:id TypeNameID:hex Flags:hex CorElementType:u8 "
        "Name:str TypeParameterCount TypeParameters*TypeParameterCount:id }"},
    {16, 0, "GCBulkRootEdge", BULK "RootedNodeAddress:ptr GCRootKind:u8 GCRootFlag:hex GCRootID:ptr }"},
    {17, 0, "GCBulkRootConditionalWeakTableElementEdge", BULK "GCKeyNodeID:ptr GCValueNodeID:ptr GCRootID:ptr }"},
    {18, 0, "GCBulkNode", BULK "Address:ptr Size:u64 TypeID:id EdgeCount:u64 }"},
    {19, 0, "GCBulkEdge", BULK "Value:ptr ReferencingFieldID }"},
    {20, 0, "GCSampledObjectAllocationHigh", SAMPLED_OBJECT},
    {21, 0, "GCBulkSurvivingObjectRanges", BULK "RangeBase:ptr RangeLength:u64 }"},
    {22, 0, "GCBulkMovedObjectRanges", BULK "OldRangeBase:ptr NewRangeBase:ptr RangeLength:u64 }"},
    {23, 0, "GCGenerationRange", "Generation:u8 RangeStart:ptr RangeUsedLength:u64 RangeReservedLength:u64" CLR},
    {25, 0, "GCMarkStackRoots", "HeapNum" CLR},
    {26, 0, "GCMarkFinalizeQueueRoots", "HeapNum" CLR},
    {27, 0, "GCMarkHandles", "HeapNum" CLR},
    {28, 0, "GCMarkOlderGenerationRoots", "HeapNum" CLR},
    {29, 0, "FinalizeObject", "TypeID:ptr ObjectID:ptr" CLR},
    {30, 0, "SetGCHandle", "HandleID:ptr ObjectID:ptr Kind Generation AppDomainID:id" CLR},
    {31, 0, "DestroyGCHandle", "HandleID:ptr" CLR},
    {32, 0, "GCSampledObjectAllocationLow", SAMPLED_OBJECT},
    {33, 0, "PinObjectAtGCTime", "HandleID:ptr ObjectID:ptr ObjectSize:u64 TypeName:str" CLR},
    {35, 0, "GCTriggered", GC_REASON CLR},
    {36, 0, "GCBulkRootCCW", "Count" CLR
        "Values*Count:{ GCRootID:id ObjectID:id TypeID:id IUnknown:id RefCount PeggedRefCount Flags:hex }"},
    {37, 0, "GCBulkRCW", "Count" CLR "Values*Count:{ ObjectID:id TypeID:id IUnknown:id VTable:id RefCount Flags:hex }"},
    {38, 0, "GCBulkRootStaticVar", "Count AppDomainID:id" CLR
        "Values*Count:{ GCRootID:id ObjectID:id TypeID:id Flags:hex FieldName:str }"},
    {39, 0, "GCDynamicEvent", "Name:str DataSize Data*DataSize:u8" CLR},
    {40, 0, "WorkerThreadCreate", OLD_WORKERS},
    {41, 0, "WorkerThreadTerminate", OLD_WORKERS},
    {42, 0, "WorkerThreadRetire", OLD_WORKERS},
    {43, 0, "WorkerThreadUnretire", OLD_WORKERS},
    {44, 0, "IOThreadCreate", IO_THREADS},
    {45, 0, "IOThreadTerminate", IO_THREADS},
    {46, 0, "IOThreadRetire", IO_THREADS},
    {47, 0, "IOThreadUnretire", IO_THREADS},
    {48, 0, "ThreadpoolSuspensionSuspendThread", "ClrThreadID CpuUtilization"},
    {49, 0, "ThreadpoolSuspensionResumeThread", "ClrThreadID CpuUtilization"},
    {50, 0, "ThreadPoolWorkerThreadStart", WORKERS},
    {51, 0, "ThreadPoolWorkerThreadStop", WORKERS},
    {52, 0, "ThreadPoolWorkerThreadRetirementStart", WORKERS},
    {53, 0, "ThreadPoolWorkerThreadRetirementStop", WORKERS},
    {54, 0, "ThreadPoolWorkerThreadAdjustmentSample", "Throughput:f64" CLR},
    {55, 0, "ThreadPoolWorkerThreadAdjustmentAdjustment", "AverageThroughput:f64 NewWorkerThreadCount Reason=Warmup,"
        "Initializing,RandomMove,ClimbingMove,ChangePoint,Stabilizing,Starvation,ThreadTimedOut,CooperativeBlocking" CLR},
    {56, 0, "ThreadPoolWorkerThreadAdjustmentStats", "Duration:f64 Throughput:f64 ThreadWave:f64 ThroughputWave:f64 "
        "ThroughputErrorEstimate:f64 AverageThroughputErrorEstimate:f64 ThroughputRatio:f64 Confidence:f64 "
        "NewControlSetting:f64 NewThreadWaveMagnitude:u16" CLR},
    {57, 0, "ThreadPoolWorkerThreadWait", WORKERS},
    {58, 0, "YieldProcessorMeasurement", CLR "NsPerYield:f64 EstablishedNsPerYield:f64"},
    {59, 0, "ThreadPoolMinMaxThreads",
        "MinWorkerThreads:u16 MaxWorkerThreads:u16 MinIOCompletionThreads:u16 MaxIOCompletionThreads:u16" CLR},
    {60, 0, "ThreadPoolWorkingThreadCount", "Count" CLR},
    {61, 0, "ThreadPoolEnqueue", "WorkID:ptr" CLR},
    {62, 0, "ThreadPoolDequeue", "WorkID:ptr" CLR},
    {63, 0, "ThreadPoolIOEnqueue", OVERLAPPED "MultiDequeues:bool" CLR},
    {64, 0, "ThreadPoolIODequeue", OVERLAPPED CLR},
    {65, 0, "ThreadPoolIOPack", OVERLAPPED CLR},
    {70, 0, "ThreadCreating", "ID:ptr" CLR},
    {71, 0, "ThreadRunning", "ID:ptr" CLR},
    {72, 0, "MethodDetails",
        "MethodID:id TypeID:id MethodToken:hex TypeParameterCount LoaderModuleID:id TypeParameters*TypeParameterCount:id"},
    {73, 0, "TypeLoadStart", "TypeLoadStartID" CLR},
    {74, 0, "TypeLoadStop", "TypeLoadStartID" CLR "LoadLevel:u16 TypeID:id TypeName:str"},
    {80, 0, "ExceptionThrown",
        "v1 ExceptionType:str ExceptionMessage:str ExceptionEIP:ptr ExceptionHRESULT:hex ExceptionFlags:u16" CLR},
    {81, 0, "ContentionStart", "v1" CONTENTION "v2 LockID:ptr AssociatedObjectID:ptr LockOwnerThreadID:u64"},
    {83, 0, "AppDomainMemAllocated", "AppDomainID:id Allocated:u64" CLR},
    {84, 0, "AppDomainMemSurvived", "AppDomainID:id Survived:u64 ProcessSurvived:u64" CLR},
    {85, 0, "ThreadCreated", THREAD},
    {86, 0, "ThreadTerminated", "ManagedThreadID:id AppDomainID:id" CLR},
    {87, 0, "ThreadDomainEnter", "ManagedThreadID:id AppDomainID:id" CLR},
    {88, 0, "ILStubGenerated", CLR "ModuleID:id StubMethodID:id StubFlags:hex" INTEROP_METHOD
        "NativeMethodSignature:str StubMethodSignature:str StubMethodILCode:str"},
    {89, 0, "ILStubCacheHit", CLR "ModuleID:id StubMethodID:id" INTEROP_METHOD},
    {90, 0, "ContentionLockCreated", "LockID:ptr AssociatedObjectID:ptr" CLR},
    {91, 0, "ContentionStop", CONTENTION "v1 DurationNs:f64"},
    {141, 0, "MethodLoad", METHOD},
    {142, 0, "MethodUnload", METHOD},
    {143, 0, "MethodLoadVerbose", NAMED_METHOD},
    {144, 0, "MethodUnloadVerbose", NAMED_METHOD},
    {145, 0, "MethodJittingStarted", "MethodID:id ModuleID:id MethodToken:hex MethodILSize" METHOD_NAME "v1" CLR},
    {146, 0, "MethodJitMemoryAllocatedForCode", "MethodID:id ModuleID:id JitHotCodeRequestSize:u64 "
        "JitRODataRequestSize:u64 AllocatedSizeForJitCode:u64 JitAllocFlag:hex" CLR},
    {151, 0, "DomainModuleLoad", DOMAIN_MODULE},
    {152, 0, "ModuleLoad", MODULE},
    {153, 0, "ModuleUnload", MODULE},
    {154, 0, "AssemblyLoad", ASSEMBLY_V0},
    {154, 1, "AssemblyLoad", ASSEMBLY},
    {155, 0, "AssemblyUnload", ASSEMBLY_V0},
    {155, 1, "AssemblyUnload", ASSEMBLY},
    {156, 0, "AppDomainLoad", APP_DOMAIN},
    {157, 0, "AppDomainUnload", APP_DOMAIN},
    {158, 0, "ModuleRangeLoad", MODULE_RANGE},
    {159, 0, "R2RGetEntryPoint", "MethodID:id" METHOD_NAME "EntryPoint:id" CLR},
    {160, 0, "R2RGetEntryPointStart", "MethodID:id" CLR},
    {181, 0, "StrongNameVerificationStart", VERIFICATION("FullyQualifiedAssemblyName")},
    {182, 0, "StrongNameVerificationStop", VERIFICATION("FullyQualifiedAssemblyName")},
    {183, 0, "AuthenticodeVerificationStart", VERIFICATION("ModulePath")},
    {184, 0, "AuthenticodeVerificationStop", VERIFICATION("ModulePath")},
    {185, 0, "MethodJitInliningSucceeded", INLINING CLR},
    {186, 0, "MethodJitInliningFailedAnsi", INLINING "FailAlways:bool FailReason:ansi" CLR},
    {187, 0, "RuntimeInformationStart", RUNTIME_INFORMATION},
    {188, 0, "MethodJitTailCallSucceeded", TAIL_CALL "TailCallType" CLR},
    {189, 0, "MethodJitTailCallFailedAnsi", TAIL_CALL "FailReason:ansi" CLR},
    {190, 0, "MethodILToNativeMap", IL_MAP},
    {191, 0, "MethodJitTailCallFailed", TAIL_CALL "FailReason:str" CLR},
    {192, 0, "MethodJitInliningFailed", INLINING "FailAlways:bool FailReason:str" CLR},
    {200, 0, "IncreaseMemoryPressure", "BytesAllocated:u64" CLR},
    {201, 0, "DecreaseMemoryPressure", "BytesFreed:u64" CLR},
    {202, 0, "GCMarkWithType", "HeapNum" CLR "Type Bytes:u64"},
    {203, 2, "GCJoin", "Heap:i32 JoinTime=Start,End JoinType" CLR "JoinID:i32"},
    {204, 3, "GCPerHeapHistory", CLR "FreeListAllocated:size FreeListRejected:size EndOfSegAllocated:size "
        "CondemnedAllocated:size PinnedAllocated:size PinnedAllocatedAdvance:size RunningFreeListEfficiency "
        "CondemnReasons0:hex CondemnReasons1:hex CompactMechanisms:hex ExpandMechanisms:hex HeapIndex "
        "ExtraGen0Commit:size Count Values*Count:{ SizeBefore:size FreeListBefore:size FreeObjBefore:size "
        "SizeAfter:size FreeListAfter:size FreeObjAfter:size In:size PinnedSurv:size NonePinnedSurv:size "
        "NewAllocation:size }"},
    {205, 2, "GCGlobalHeapHistory", "FinalYoungestDesired:u64 NumHeaps:i32 CondemnedGeneration Gen0ReductionCount"
        GC_REASON "GlobalMechanisms:hex" CLR "PauseMode MemoryPressure v3 CondemnReasons0:hex CondemnReasons1:hex "
        "v4 Count Values*Count"},
    {206, 0, "GenAwareBegin", "Count" CLR},
    {207, 0, "GenAwareEnd", "Count" CLR},
    {208, 0, "GCLOHCompact", CLR "Count:u16 Values*Count:{ TimePlan TimeCompact TimeRelocate ?Padding "
        "TotalRefs:size ZeroRefs:size }"},
    {209, 0, "GCFitBucketInfo",
        CLR "BucketKind:u16 TotalSize:u64 Count:u16 Values*Count:{ Index:u16 Padding:u16 Count Size:size }"},
    {240, 0, "DebugIPCEventStart", ""},
    {241, 0, "DebugIPCEventEnd", ""},
    {242, 0, "DebugExceptionProcessingStart", ""},
    {243, 0, "DebugExceptionProcessingEnd", ""},
    {250, 0, "ExceptionCatchStart", HANDLER},
    {251, 0, "ExceptionCatchStop", ""},
    {252, 0, "ExceptionFinallyStart", HANDLER},
    {253, 0, "ExceptionFinallyStop", ""},
    {254, 0, "ExceptionFilterStart", HANDLER},
    {255, 0, "ExceptionFilterStop", ""},
    {256, 0, "ExceptionThrownStop", ""},
    {260, 0, "CodeSymbols", "ModuleId:id TotalChunks:u16 ChunkNumber:u16 ChunkLength Chunk*ChunkLength:u8" CLR},
    {270, 0, "EventSource", "EventID:i32 EventName:str EventSourceName:str Payload:str"},
    {280, 0, "TieredCompilationSettings", CLR "Flags:hex"},
    {281, 0, "TieredCompilationPause", CLR},
    {282, 0, "TieredCompilationResume", CLR "NewMethodCount"},
    {283, 0, "TieredCompilationBackgroundJitStart", CLR "PendingMethodCount"},
    {284, 0, "TieredCompilationBackgroundJitStop", CLR "PendingMethodCount JittedMethodCount"},
    {290, 0, "AssemblyLoadStart", ASSEMBLY_REQUEST},
    {291, 0, "AssemblyLoadStop", ASSEMBLY_REQUEST "Success:bool" ASSEMBLY_RESULT "Cached:bool"},
    {292, 0, "ResolutionAttempted",
        CLR "AssemblyName:str Stage:u16 AssemblyLoadContext:str Result:u16" ASSEMBLY_RESULT "ErrorMessage:str"},
    {293, 0, "AssemblyLoadContextResolvingHandlerInvoked",
        CLR "AssemblyName:str HandlerName:str AssemblyLoadContext:str" ASSEMBLY_RESULT},
    {294, 0, "AppDomainAssemblyResolveHandlerInvoked", CLR "AssemblyName:str HandlerName:str" ASSEMBLY_RESULT},
    {295, 0, "AssemblyLoadFromResolveHandlerInvoked",
        CLR "AssemblyName:str IsTrackedLoad:bool RequestingAssemblyPath:str ComputedRequestedAssemblyPath:str"},
    {296, 0, "KnownPathProbed", CLR "FilePath:str Source:u16 Result:hex"},
    {297, 0, "JitInstrumentationData", CLR "MethodFlags:hex DataSize MethodID:id Data*DataSize:u8"},
    {298, 0, "JitInstrumentationDataVerbose",
        CLR "MethodFlags:hex DataSize MethodID:id ModuleID:id MethodToken:hex" METHOD_NAME "Data*DataSize:u8"},
    {299, 0, "ProfilerMessage", CLR "Message:str"},
    {300, 0, "ExecutionCheckpoint", CHECKPOINT},
    {301, 0, "WaitHandleWaitStart", "WaitSource:u8=Unknown,MonitorWait AssociatedObjectID:ptr" CLR},
    {302, 0, "WaitHandleWaitStop", CLR},
    {303, 0, "AllocationSampled",
        ALLOCATION_KIND CLR "TypeID:ptr TypeName:str Address:ptr ObjectSize:u64 SampledByteOffset:u64"},
    {0},
};

static const tl_builtin_event rundown_events[] = {
    {10, 0, "GCSettingsRundown",
        "HardLimit:u64 LOHThreshold:u64 PhysicalMemoryConfig:u64 Gen0MinBudgetConfig:u64 Gen0MaxBudgetConfig:u64 "
        "HighMemPercentConfig BitSettings:hex" CLR},
    {141, 0, "MethodDCStart", METHOD},
    {142, 0, "MethodDCEnd", METHOD},
    {143, 0, "MethodDCStartVerbose", NAMED_METHOD},
    {144, 0, "MethodDCEndVerbose", NAMED_METHOD},
    {145, 0, "DCStartComplete", "v1" CLR},
    {146, 0, "DCEndComplete", "v1" CLR},
    {147, 0, "DCStartInit", "v1" CLR},
    {148, 0, "DCEndInit", "v1" CLR},
    {149, 0, "MethodDCStartILToNativeMap", IL_MAP},
    {150, 0, "MethodDCEndILToNativeMap", IL_MAP},
    {151, 0, "DomainModuleDCStart", DOMAIN_MODULE},
    {152, 0, "DomainModuleDCEnd", DOMAIN_MODULE},
    {153, 0, "ModuleDCStart", MODULE},
    {154, 0, "ModuleDCEnd", MODULE},
    {155, 0, "AssemblyDCStart", ASSEMBLY_V0},
    {155, 1, "AssemblyDCStart", ASSEMBLY},
    {156, 0, "AssemblyDCEnd", ASSEMBLY_V0},
    {156, 1, "AssemblyDCEnd", ASSEMBLY},
    {157, 0, "AppDomainDCStart", APP_DOMAIN},
    {158, 0, "AppDomainDCEnd", APP_DOMAIN},
    {159, 0, "ThreadDC", THREAD},
    {160, 0, "ModuleRangeDCStart", MODULE_RANGE},
    {161, 0, "ModuleRangeDCEnd", MODULE_RANGE},
    {187, 0, "RuntimeInformationDCStart", RUNTIME_INFORMATION},
    {280, 0, "TieredCompilationSettingsDCStart", CLR "Flags:hex"},
    {300, 0, "ExecutionCheckpointDCEnd", CHECKPOINT},
    {0},
};

static const tl_builtin_event sampler_events[] = {
    {0, 0, "ThreadSample", "Type=Error,External,Managed"},
    {0},
};
// clang-format on

const tl_builtin_event *tl_find_builtin_event(tl_provider provider, uint32_t id, uint32_t version) {
    const tl_builtin_event *event = provider == TL_PROVIDER_RUNTIME   ? runtime_events
                                    : provider == TL_PROVIDER_RUNDOWN ? rundown_events
                                    : provider == TL_PROVIDER_SAMPLER ? sampler_events
                                                                      : NULL;
    const tl_builtin_event *found = NULL;
    for (; event && event->name; event++)
        if (event->id == id && event->first_version <= version) found = event;
    return found;
}
