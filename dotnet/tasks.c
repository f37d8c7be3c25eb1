#include "dotnet/tasks.h"

#include "dotnet/functions.h"

#include <string.h>

bool tl_is_task_machinery(const char *function_name) {
    static const char *const names[] = {"System.Runtime.CompilerServices.*",
                                        "System.Threading.Tasks.*",
                                        "System.Threading.ExecutionContext.*",
                                        "System.Diagnostics.Tracing.*",
                                        "Microsoft.FSharp.*",
                                        "<StartupCode$FSharp-Core>*",
                                        "Interop+*",
                                        "[*",
                                        NULL};
    return tl_is_listed(names, function_name);
}

bool tl_resumes_method(const char *function_name) {
    static const char *const names[] = {"System.Threading.Tasks.Task.RunContinuations",
                                        "System.Threading.Tasks.AwaitTaskContinuation.*", NULL};
    return tl_is_listed(names, function_name) ||
           (strstr(function_name, "StateMachineBox`") && !strstr(function_name, "GetStateMachineBox") &&
            tl_is_task_machinery(function_name));
}

bool tl_awaits_handler(const char *function_name) {
    static const char *const names[] = {
        "Microsoft.AspNetCore.Http.RequestDelegateFactory*", "Microsoft.AspNetCore.Mvc.Infrastructure.*",
        "Microsoft.AspNetCore.Routing.EndpointMiddleware*",
        "Microsoft.AspNetCore.Server.Kestrel.Core.Internal.Http.HttpProtocol+<ProcessRequests>*", NULL};
    return tl_is_listed(names, function_name);
}
