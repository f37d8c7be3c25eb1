#include "dotnet/functions.h"

#include "base/text.h"
#include "model/profile.h"

static const char *const suspending[] = {"System.Threading.Thread.PollGC*",
                                         "System.Threading.Thread.<PollGC>*", NULL};

static const char *const waiting[] = {
    "System.Threading.Thread.Sleep*", "System.Threading.Thread.UninterruptibleSleep0",
    "System.Threading.Thread.Join*", "System.Threading.Thread.<Join>*", "System.Threading.Thread.Yield*",
    "System.Threading.WaitHandle.Wait*", "System.Threading.WaitHandle.<Wait*",
    "System.Threading.WaitHandle.InternalWait*", "System.Threading.WaitHandle.SignalAndWait*",
    "System.Threading.Monitor.Wait*", "System.Threading.Monitor.<Wait>*", "System.Threading.Monitor.ObjWait",
    "System.Threading.Monitor.Enter", "System.Threading.Monitor.ReliableEnter*",
    "System.Threading.Monitor.Enter_Slowpath", "System.Threading.Monitor.TryEnter_Slowpath",
    "System.Threading.ManualResetEventSlim.Wait", "System.Threading.SemaphoreSlim.Wait",
    "System.Threading.SemaphoreSlim.WaitCore", "System.Threading.SemaphoreSlim.WaitUntilCountOrTimeout",
    "System.Threading.LowLevelLifoSemaphore.Wait*", "System.Threading.LowLevelLifoSemaphore.<Wait*",
    "System.Threading.LowLevelLifoSemaphore.Block", "System.Threading.LowLevelThreadBlocker.*",
    "System.Threading.LowLevelFutex.WaitOnAddress*", "Interop+Sys.LowLevelFutex_WaitOnAddress*",
    "System.Threading.Condition.Wait", "System.Threading.LowLevelSpinWaiter.*",
    "System.Threading.LowLevelMonitor.Wait*", "System.Threading.LowLevelLock.WaitAndAcquire",
    "System.Threading.WaitSubsystem.Wait*", "System.Threading.WaitSubsystem+ThreadWaitInfo.*",
    "System.GC.WaitForPendingFinalizers", "System.GC._WaitForPendingFinalizers", "System.ConsolePal.Read",
    "System.IO.StdInReader.ReadKey", "Interop+Sys.ReadStdin", "Interop+Sys.Poll", "Interop+Sys.WaitFor*",
    "Interop+Sys.LowLevelMonitor_Wait", "Interop+Sys.LowLevelMonitor_TimedWait",
    "Interop+Kernel32.GetQueuedCompletionStatus*", "Interop+Kernel32.WaitFor*", "Interop+Kernel32.Sleep*",
    "Interop+Kernel32.ReadConsole*",
    // These block for all but an instant of the time that they are on top.
    "Interop+Sys.Read", "Interop+Kernel32.ReadFile", "System.IO.Pipes.PipeStream.ReadCore", NULL};

static const char *const computing[] = {"System.Buffer.Memmove*",
                                        "System.Buffer._Memmove",
                                        "System.Buffer.__Memmove",
                                        "System.Buffer.MemoryCopy",
                                        "System.Buffer.BlockCopy",
                                        "System.Buffer.BulkMove*",
                                        "System.Buffer._BulkMove*",
                                        "System.Buffer.__BulkMove*",
                                        "System.Buffer.ZeroMemory*",
                                        "System.Buffer._ZeroMemory",
                                        "System.Buffer.__ZeroMemory",
                                        "System.SpanHelpers.Memmove*",
                                        "System.SpanHelpers.memmove",
                                        "System.SpanHelpers.memset",
                                        "System.SpanHelpers.ZeroMemory*",
                                        "System.SpanHelpers.ClearWithoutReferences",
                                        "System.Array.Copy*",
                                        "System.Array.Clear",
                                        "Interop+ZLib.*",
                                        "Interop+zlib.*",
                                        "Interop+Brotli.*",
                                        "Interop+Crypto.Evp*",
                                        "Interop+Crypto.Hmac*",
                                        "Interop+Crypto.Rsa*",
                                        "Interop+Crypto.Pbkdf2",
                                        "Interop+Globalization.*",
                                        "System.IO.Compression.ZLibNative+ZLibStreamHandle.Deflate",
                                        "System.IO.Compression.ZLibNative+ZLibStreamHandle.Inflate",
                                        NULL};

// The JIT inlines native calls, so their callers are here too.
static const char *const native[] = {"Interop+*",
                                     "Interop.*",
                                     "dynamicClass.IL_STUB_PInvoke*",
                                     "ILStubClass.IL_STUB_PInvoke*",
                                     "System.GC.RunFinalizers",
                                     "System.Net.Sockets.SocketAsyncEngine.EventLoop",
                                     "System.Net.Sockets.SocketPal.*",
                                     "System.Net.NameResolutionPal.*",
                                     "System.IO.RandomAccess.*",
                                     "System.IO.StdInReader.*",
                                     "System.IO.FileSystemWatcher+RunningInstance.*",
                                     "System.ConsolePal*",
                                     "System.Diagnostics.ProcessWaitState.*",
                                     "System.Threading.PortableThreadPool+GateThread.GateThreadStart",
                                     "System.Threading.PortableThreadPool+IOCompletionPoller.Poll",
                                     "System.Threading.PortableThreadPool+WaitThread.*",
                                     "System.Threading.TimerQueue.TimerThread",
                                     "System.Threading.Thread.StartCore",
                                     "System.Threading.Thread.StartInternal",
                                     NULL};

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

tl_activity tl_activity_of(const char *function_name) {
    if (strcmp(function_name, TL_UNKNOWN_FRAME) == 0 || strcmp(function_name, TL_NO_STACK_FRAME) == 0 ||
        tl_starts_with(function_name, "[method "))
        return TL_ACTIVITY_UNKNOWN;
    if (tl_is_listed(suspending, function_name)) return TL_ACTIVITY_SUSPENDING;
    if (tl_is_listed(waiting, function_name)) return TL_ACTIVITY_WAITING;
    if (tl_is_listed(computing, function_name)) return TL_ACTIVITY_COMPUTING;
    return tl_is_listed(native, function_name) ? TL_ACTIVITY_NATIVE : TL_ACTIVITY_ORDINARY;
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
    static const char space[] = "System.Diagnostics.Tracing.";
    return tl_starts_with(function_name, space) && tl_is_listed(names, function_name + strlen(space));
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
