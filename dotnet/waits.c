#include "dotnet/waits.h"

#include "base/text.h"
#include "dotnet/functions.h"

bool tl_waits_for_work(const char *function_name) {
    static const char *const names[] = {
        "System.Threading.LowLevelLifoSemaphore.Wait*",
        "System.Threading.PortableThreadPool+GateThread.GateThreadStart",
        "System.Threading.TimerQueue.TimerThread",
        "System.Net.Sockets.SocketAsyncEngine.EventLoop",
        "System.Net.Sockets.Socket.Accept",
        "System.Net.HttpListener.GetContext",
        "System.Collections.Concurrent.BlockingCollection`1*",
        "System.IO.SyncTextReader.Read*",
        "System.Console.Read*",
        "Microsoft.Extensions.Hosting.HostingAbstractionsHostExtensions.Run",
        "Microsoft.Extensions.Hosting.HostingAbstractionsHostExtensions.WaitForShutdown",
        "Microsoft.AspNetCore.Builder.WebApplication.Run",
        "Microsoft.AspNetCore.Hosting.WebHostExtensions.Run",
        "Microsoft.AspNetCore.Hosting.WebHostExtensions.WaitForShutdown",
        NULL};
    // A producer that finds the collection full does have work.
    return tl_is_listed(names, function_name) && !strstr(function_name, "Add");
}

bool tl_awaits_main(const char *function_name) {
    return tl_ends_with(function_name, ".<Main>");
}

bool tl_is_hosting_module(const char *path) {
    return tl_ends_with(path, "Microsoft.Extensions.Hosting.dll");
}

bool tl_initialises_statics(const char *function_name) {
    static const char *const names[] = {"System.Runtime.CompilerServices.StaticsHelpers.*",
                                        "System.Runtime.CompilerServices.InitHelpers.*", NULL};
    return tl_is_listed(names, function_name);
}

bool tl_runs_work_items(const char *function_name) {
    return tl_starts_with(function_name, "System.Threading.ThreadPoolWorkQueue.Dispatch");
}

bool tl_is_worker_loop(const char *function_name) {
    return tl_runs_work_items(function_name) ||
           strcmp(function_name, "System.Threading.PortableThreadPool+WorkerThread.WorkerThreadStart") == 0;
}

bool tl_is_runtime_thread(const char *thread_name) {
    return tl_starts_with(thread_name, ".NET ") && !tl_starts_with(thread_name, ".NET Long");
}

bool tl_is_pool_thread(const char *thread_name) {
    return strcmp(thread_name, ".NET TP Worker") == 0;
}
