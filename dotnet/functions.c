#include "dotnet/functions.h"

#include "base/text.h"
#include "model/profile.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

// By how their names start, so that most functions are compared with few names. The first that fits counts.
static const struct {
    tl_activity activity;
    const char *start;
    tl_name_list rest;
} activities[] = {
    {TL_ACTIVITY_SUSPENDING, "System.Threading.", NAMES("Thread.PollGC*", "Thread.<PollGC>*")},

    {TL_ACTIVITY_WAITING, "System.Threading.",
     NAMES("Thread.Sleep*", "Thread.UninterruptibleSleep0", "Thread.Join*", "Thread.<Join>*", "Thread.Yield*",
           "WaitHandle.Wait*", "WaitHandle.<Wait*", "WaitHandle.InternalWait*", "WaitHandle.SignalAndWait*",
           "Monitor.Wait*", "Monitor.<Wait>*", "Monitor.ObjWait", "Monitor.Enter", "Monitor.ReliableEnter*",
           "Monitor.Enter_Slowpath", "Monitor.TryEnter_Slowpath", "ManualResetEventSlim.Wait",
           "SemaphoreSlim.Wait", "SemaphoreSlim.WaitCore", "SemaphoreSlim.WaitUntilCountOrTimeout",
           "LowLevelLifoSemaphore.Wait*", "LowLevelLifoSemaphore.<Wait*", "LowLevelLifoSemaphore.Block",
           "LowLevelThreadBlocker.*", "LowLevelFutex.WaitOnAddress*", "Condition.Wait",
           "LowLevelSpinWaiter.*", "LowLevelMonitor.Wait*", "LowLevelLock.WaitAndAcquire",
           "WaitSubsystem.Wait*", "WaitSubsystem+ThreadWaitInfo.*")},
    {TL_ACTIVITY_WAITING, "System.",
     NAMES("GC.WaitForPendingFinalizers", "GC._WaitForPendingFinalizers", "ConsolePal.Read",
           "IO.StdInReader.ReadKey")},
    {TL_ACTIVITY_WAITING, "Interop+",
     NAMES("Sys.LowLevelFutex_WaitOnAddress*", "Sys.ReadStdin", "Sys.Poll", "Sys.WaitFor*",
           "Sys.LowLevelMonitor_Wait", "Sys.LowLevelMonitor_TimedWait", "Kernel32.GetQueuedCompletionStatus*",
           "Kernel32.WaitFor*", "Kernel32.Sleep*", "Kernel32.ReadConsole*")},
    // These block for all but an instant of the time that they are on top.
    {TL_ACTIVITY_WAITING, "",
     NAMES("Interop+Sys.Read", "Interop+Kernel32.ReadFile", "System.IO.Pipes.PipeStream.ReadCore")},

    {TL_ACTIVITY_COMPUTING, "System.Buffer.",
     NAMES("Memmove*", "_Memmove", "__Memmove", "MemoryCopy", "BlockCopy", "BulkMove*", "_BulkMove*",
           "__BulkMove*", "ZeroMemory*", "_ZeroMemory", "__ZeroMemory")},
    {TL_ACTIVITY_COMPUTING, "System.SpanHelpers.",
     NAMES("Memmove*", "memmove", "memset", "ZeroMemory*", "ClearWithoutReferences")},
    {TL_ACTIVITY_COMPUTING, "System.",
     NAMES("Array.Copy*", "Array.Clear", "IO.Compression.ZLibNative+ZLibStreamHandle.Deflate",
           "IO.Compression.ZLibNative+ZLibStreamHandle.Inflate")},
    {TL_ACTIVITY_COMPUTING, "Interop+",
     NAMES("ZLib.*", "zlib.*", "Brotli.*", "Crypto.Evp*", "Crypto.Hmac*", "Crypto.Rsa*", "Crypto.Pbkdf2",
           "Globalization.*")},

    {TL_ACTIVITY_NATIVE, "",
     NAMES("Interop+*", "Interop.*", "dynamicClass.IL_STUB_PInvoke*", "ILStubClass.IL_STUB_PInvoke*")},
    // The JIT inlines native calls, so their callers are here too.
    {TL_ACTIVITY_NATIVE, "System.",
     NAMES("GC.RunFinalizers", "Net.Sockets.SocketAsyncEngine.EventLoop", "Net.Sockets.SocketPal.*",
           "Net.NameResolutionPal.*", "IO.RandomAccess.*", "IO.StdInReader.*",
           "IO.FileSystemWatcher+RunningInstance.*", "ConsolePal*", "Diagnostics.ProcessWaitState.*")},
    {TL_ACTIVITY_NATIVE, "System.Threading.",
     NAMES("PortableThreadPool+GateThread.GateThreadStart", "PortableThreadPool+IOCompletionPoller.Poll",
           "PortableThreadPool+WaitThread.*", "TimerQueue.TimerThread", "Thread.StartCore",
           "Thread.StartInternal")},
};

static bool matches(const char *pattern, const char *name) {
    for (; *pattern && *pattern != '*'; pattern++, name++)
        if (*pattern != *name) return false;
    return *pattern == '*' || !*name;
}

bool tl_is_listed(tl_name_list list, const char *name) {
    for (; *list; list++)
        if (matches(*list, name)) return true;
    return false;
}

static bool is_listed_after(const char *start, tl_name_list rest, const char *name) {
    for (; *start; start++, name++)
        if (*start != *name) return false;
    return tl_is_listed(rest, name);
}

tl_activity tl_activity_of(const char *function_name) {
    if (strcmp(function_name, TL_UNKNOWN_FRAME) == 0 || strcmp(function_name, TL_NO_STACK_FRAME) == 0 ||
        tl_starts_with(function_name, "[method "))
        return TL_ACTIVITY_UNKNOWN;
    for (size_t i = 0; i < TL_COUNT_OF(activities); i++)
        if (is_listed_after(activities[i].start, activities[i].rest, function_name))
            return activities[i].activity;
    return TL_ACTIVITY_ORDINARY;
}

const char *const tl_exception_raisers[] = {
    "System.Runtime.EH.*",
    "Internal.Runtime.CompilerHelpers.ThrowHelpers.*",
    "System.Runtime.CompilerServices.CastHelpers.*",
    "System.Runtime.ExceptionServices.InternalCalls.*",
    NULL,
};

const char *const tl_contention_raisers[] = {
    "System.Diagnostics.Tracing.NativeRuntimeEventSource.*",
    "System.Threading.Monitor.*",
    "System.Threading.Lock.*",
    "System.Threading.ObjectHeader.*",
    NULL,
};

bool tl_dispatches_exceptions(const char *function_name) {
    return tl_starts_with(function_name, "System.Runtime.EH.");
}

bool tl_is_hardware_exception(const char *type_name) {
    return strcmp(type_name, "System.NullReferenceException") == 0 ||
           strcmp(type_name, "System.DivideByZeroException") == 0;
}

bool tl_calls_endpoints(const char *function_name) {
    return tl_starts_with(function_name, "Microsoft.AspNetCore.");
}

bool tl_is_jit_helper(const char *function_name) {
    static const char *const helpers[] = {"System.Runtime.*",
                                          "System.SpanHelpers.*",
                                          "System.Buffer.*",
                                          "System.Threading.Thread.*",
                                          "System.Threading.Monitor.*",
                                          "Internal.Runtime.*",
                                          "System.RuntimeTypeHandle.*",
                                          "dynamicClass.*",
                                          NULL};
    return tl_is_listed(helpers, function_name) || tl_ends_with(function_name, "..cctor");
}

static bool is_tracing_function(tl_name_list names, const char *function_name) {
    return is_listed_after("System.Diagnostics.Tracing.", names, function_name);
}

bool tl_serves_tracing(const char *function_name) {
    static const char *const names[] = {"EventPipeEventProvider.Callback", "EventProvider.EtwEnableCallBack",
                                        "EventSource.DoCommand", NULL};
    return is_tracing_function(names, function_name);
}

bool tl_serves_listener(const char *function_name) {
    static const char *const names[] = {"EventListener.EnableEvents", "EventListener.DisableEvents",
                                        "EventListener.Dispose", NULL};
    return is_tracing_function(names, function_name);
}

const char *tl_thread_role_of(const char *function_name) {
    static const struct {
        const char *prefix, *role;
    } loops[] = {
        {"System.Threading.PortableThreadPool+WorkerThread.", "thread pool"},
        {"System.Threading._ThreadPoolWaitCallback.", "thread pool"},
        {"System.Threading.ThreadPoolWorkQueue.Dispatch", "thread pool"},
        {"System.Threading.PortableThreadPool+GateThread.", "thread pool gate"},
        {"System.Threading.PortableThreadPool+WaitThread.", "thread pool waits"},
        {"System.Threading.PortableThreadPool+IOCompletionPoller.", "I/O completion"},
        {"System.Threading.TimerQueue.TimerThread", "timers"},
        {"System.Net.Sockets.SocketAsyncEngine", "sockets"},
        {"System.GC.RunFinalizers", "finalizer"},
    };
    for (size_t i = 0; i < TL_COUNT_OF(loops); i++)
        if (tl_starts_with(function_name, loops[i].prefix)) return loops[i].role;
    return NULL;
}

bool tl_starts_threads(const char *function_name) {
    return tl_starts_with(function_name, "System.Threading.");
}

const char *tl_parameters_in(const char *signature) {
    const char *gap = strstr(signature, "  (");
    return gap ? gap + 2 : signature;
}

static const char *after_prefix(const char *text, const char *prefix) {
    return tl_starts_with(text, prefix) ? text + strlen(prefix) : text;
}

bool tl_returns_task(const char *signature) {
    static const char *const tasks[] = {"class System.Threading.Tasks.Task *",
                                        "class System.Threading.Tasks.Task`1<*",
                                        "value class System.Threading.Tasks.ValueTask*", NULL};
    return tl_is_listed(tasks, after_prefix(after_prefix(signature, "instance "), "generic "));
}
