#include "dotnet/jobs.h"

#include "dotnet/functions.h"
#include "model/frame_marks.h"

#include <stddef.h>

typedef struct {
    tl_name_list names; // NULL ends a table.
    tl_category job;
} job_rule;

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static const job_rule libraries[] = {
    {NAMES("libclrjit*"), TL_CATEGORY_JIT},
    {NAMES("libhostfxr.so*", "libhostpolicy.so*"), TL_CATEGORY_LOADER},
    {0},
};

// Most of these have names only where the runtime's symbols are at hand.
static const job_rule native_functions[] = {
    {NAMES("WKS::GCHeap::GarbageCollect*", "SVR::GCHeap::GarbageCollect*",
           "WKS::gc_heap::bgc_thread_function", "SVR::gc_heap::bgc_thread_function",
           "SVR::gc_heap::gc_thread_function"),
     TL_CATEGORY_GC},
    {NAMES("UnsafeJitFunction", "CILJit::compileMethod"), TL_CATEGORY_JIT},
    {NAMES("_Unwind_RaiseException", "_Unwind_Resume*", "__cxa_throw", "DispatchManagedException"),
     TL_CATEGORY_EXCEPTIONS},
    {NAMES("coreclr_initialize", "coreclr_execute_assembly", "dlopen", "dlsym"), TL_CATEGORY_LOADER},
    {0},
};

static const char *const probes[] = {TL_JIT_PROBE_SYMBOL,
                                     "JIT_CountProfile*",
                                     "JIT_ClassProfile*",
                                     "JIT_DelegateProfile*",
                                     "JIT_VTableProfile*",
                                     "JIT_ValueProfile*",
                                     NULL};

static const job_rule entries[] = {
    {NAMES(TL_ALLOCATOR_SYMBOL, "JIT_New*", "JIT_Box*", "AllocateString*", "FramedAllocateString", "RhpNew*",
           "RhNew*", "RhpGcAlloc", "RhAllocateNew*"),
     TL_CATEGORY_ALLOCATION},
    {NAMES(TL_METHOD_STUB_SYMBOL, "ThePreStub", "DelayLoad_*", "ExternalMethodFixupStub", "ResolveWorker*",
           "NDirectImportThunk", "PInvokeImportThunk", "JIT_GenericHandle*"),
     TL_CATEGORY_LOADER},
    {probes, TL_CATEGORY_JIT},
    {NAMES("JIT_Patchpoint*"), TL_CATEGORY_JIT},
    {NAMES("IL_Throw*", "IL_Rethrow*", "RhpThrow*", "RhpRethrow"), TL_CATEGORY_EXCEPTIONS},
    {0},
};

static const job_rule callers[] = {
    {NAMES("System.GC.Allocate*", "System.GC.<Allocate*", "System.String.FastAllocateString*",
           "System.RuntimeTypeHandle.InternalAlloc*", "System.RuntimeTypeHandle.<InternalAlloc*",
           "System.Object.MemberwiseClone", "System.Array.CreateInstance*", "System.Array.InternalCreate",
           "System.Runtime.CompilerServices.RuntimeHelpers.AllocateUninitializedClone",
           "System.Runtime.CompilerServices.CastHelpers.Box*"),
     TL_CATEGORY_ALLOCATION},
    {NAMES("System.GC.Collect", "System.GC._Collect"), TL_CATEGORY_GC},
    {NAMES("System.Exception.*", "System.Runtime.EH.*", "System.Runtime.StackFrameIterator.*",
           "System.Runtime.ExceptionServices.*"),
     TL_CATEGORY_EXCEPTIONS},
    {NAMES("System.Runtime.CompilerServices.GenericsHelpers.*",
           "System.Runtime.CompilerServices.InitHelpers.*",
           "System.Runtime.CompilerServices.StaticsHelpers.*",
           "System.Runtime.CompilerServices.VirtualDispatchHelpers.*",
           "System.Runtime.CompilerServices.RuntimeHelpers.RunClassConstructor",
           "System.Runtime.CompilerServices.RuntimeHelpers.RunModuleConstructor",
           "System.Runtime.InteropServices.NativeLibrary.*", "System.Runtime.Loader.*",
           "System.Reflection.RuntimeAssembly.*", "System.Reflection.RuntimeModule.*",
           "System.Reflection.TypeNameResolver.*", "System.Reflection.TypeNameParser.*",
           "System.ModuleHandle.*", "System.RuntimeTypeHandle.Instantiate", "System.RuntimeTypeHandle.Make*",
           "System.RuntimeTypeHandle.GetTypeByName*", "System.RuntimeType.MakeGenericType",
           "System.RuntimeMethodHandle.GetStubIfNeeded*"),
     TL_CATEGORY_LOADER},
    {0},
};

// Linux keeps 15 bytes of a name.
static const job_rule threads[] = {
    {NAMES(".NET BGC", ".NET Server GC", ".NET Background*"), TL_CATEGORY_GC},
    {NAMES(".NET Tiered*"), TL_CATEGORY_JIT},
    {0},
};

static tl_category look_up(const job_rule *rules, const char *name) {
    while (rules->names && !tl_is_listed(rules->names, name)) rules++;
    return rules->job;
}

bool tl_is_runtime_library(const char *file_name) {
    return tl_is_listed(NAMES("libcoreclr*", "libclrgc*", TL_RUNTIME_MODULE), file_name) ||
           tl_job_of_library(file_name);
}

bool tl_is_globalization_library(const char *file_name) {
    return tl_is_listed(NAMES("libicu*"), file_name);
}

bool tl_is_jit_probe(const char *name) {
    return tl_is_listed(probes, name);
}

tl_category tl_job_of_library(const char *file_name) {
    return look_up(libraries, file_name);
}

tl_category tl_job_of_native_function(const char *name) {
    return look_up(native_functions, name);
}

tl_category tl_job_of_entry(const char *name) {
    return look_up(entries, name);
}

tl_category tl_job_of_caller(const char *name) {
    return look_up(callers, name);
}

tl_category tl_job_of_thread(const char *name) {
    return look_up(threads, name);
}
