// The ids of the runtime's events. Each provider numbers its own.
#pragma once

// Microsoft-Windows-DotNETRuntime
enum {
    TL_EVENT_GC_START = 1,
    TL_EVENT_GC_END = 2,
    TL_EVENT_GC_RESTART_END = 3,
    TL_EVENT_GC_HEAP_STATS = 4,
    TL_EVENT_GC_RESTART_BEGIN = 7,
    TL_EVENT_GC_SUSPEND_BEGIN = 9,
    TL_EVENT_ALLOCATION_TICK = 10,
    TL_EVENT_BULK_TYPE = 15,
    TL_EVENT_BULK_ROOTS = 16,
    TL_EVENT_BULK_DEPENDENTS = 17,
    TL_EVENT_BULK_NODES = 18,
    TL_EVENT_BULK_EDGES = 19,
    TL_EVENT_FINALIZE_OBJECT = 29,
    TL_EVENT_PIN_OBJECT = 33,
    TL_EVENT_GC_TRIGGERED = 35,
    TL_EVENT_BULK_STATICS = 38,
    TL_EVENT_POOL_ADJUSTMENT = 55,
    TL_EVENT_METHOD_DETAILS = 72,
    TL_EVENT_GC_DYNAMIC = 39,
    TL_EVENT_EXCEPTION_THROWN = 80,
    TL_EVENT_CONTENTION_START = 81,
    TL_EVENT_CONTENTION_STOP = 91,
    // The rundown provider uses these four to list methods at a session's start and end.
    TL_EVENT_METHOD_LOAD = 141,
    TL_EVENT_METHOD_UNLOAD = 142,
    TL_EVENT_METHOD_LOAD_VERBOSE = 143,
    TL_EVENT_METHOD_UNLOAD_VERBOSE = 144,
    TL_EVENT_JITTING_STARTED = 145,
    TL_EVENT_MODULE_LOAD = 152,
    TL_EVENT_MODULE_UNLOAD = 153,
    TL_EVENT_PRECOMPILED_ENTRY = 159,
    TL_EVENT_PRECOMPILED_SEARCH = 160,
    TL_EVENT_RUNTIME_INFO = 187, // In the rundown provider too.
    TL_EVENT_IL_MAP = 190,
    TL_EVENT_GC_JOIN = 203,
    TL_EVENT_GC_PER_HEAP_HISTORY = 204,
    TL_EVENT_GC_GLOBAL_HEAP_HISTORY = 205,
    TL_EVENT_CATCH_START = 250,
    TL_EVENT_WAIT_HANDLE_START = 301,
    TL_EVENT_WAIT_HANDLE_STOP = 302,
    TL_EVENT_ALLOCATION_SAMPLED = 303,
};

// Microsoft-Windows-DotNETRuntimeRundown
enum {
    TL_RUNDOWN_EVENT_COMPLETE = 146,
    TL_RUNDOWN_EVENT_END_INIT = 148,
    TL_RUNDOWN_EVENT_IL_MAP_START = 149,
    TL_RUNDOWN_EVENT_IL_MAP_END = 150,
    TL_RUNDOWN_EVENT_MODULE_START = 153,
    TL_RUNDOWN_EVENT_MODULE_END = 154,
};

#define TL_PRIVATE_PROVIDER "Microsoft-Windows-DotNETRuntimePrivate"

enum {
    TL_PRIVATE_EVENT_RICH_DEBUG_INFO = 189, // Microsoft-Windows-DotNETRuntimePrivate
    TL_SAMPLER_EVENT_THREAD_SAMPLE = 0,     // Microsoft-DotNETCore-SampleProfiler
    TL_EVENTPIPE_EVENT_PROCESS_INFO = 1,    // Microsoft-DotNETCore-EventPipe
};

// System.Diagnostics.Eventing.FrameworkEventSource: a work item of the thread pool.
enum {
    TL_FRAMEWORK_EVENT_ENQUEUE = 30,
    TL_FRAMEWORK_EVENT_DEQUEUE = 31,
};

// The reasons in TL_EVENT_POOL_ADJUSTMENT that mean blocked workers.
enum {
    TL_POOL_STARVATION = 6,
    TL_POOL_COOPERATIVE_BLOCKING = 8,
};

// The reasons in TL_EVENT_GC_SUSPEND_BEGIN that are the collector's. The sampler and debuggers have others.
enum {
    TL_SUSPEND_FOR_GC = 1,
    TL_SUSPEND_FOR_GC_PREPARATION = 6,
};
