#include "recorder/request_providers.h"

#include "dotnet/request_events.h"

enum {
    TASKS_KEYWORD_WAITS = 0x2,
    TASKS_KEYWORD_ACTIVITY_IDS = 0x80,
    TASKS_KEYWORD_ACTIVITY_CHANGES = 0x40000,
    BRIDGE_KEYWORD_EVENTS = 0x2,
    BRIDGE_KEYWORD_NO_SHORTCUTS = 0x800,
};

// A minus sign leaves out every property that is not named. That keeps query strings, headers, the parameters
// of commands and connection strings from ever leaving the program. The provider System.Net.Http is not used
// because it sends query strings before .NET 9. "Propagate" creates activities without marking them as
// sampled.
// clang-format off
static const char specifications[] =
    "FilterAndPayloadSpecs=\""
    "Microsoft.AspNetCore/" TL_ROUTE_MATCHED ":-Request.RouteValues.*Enumerate\n"
    "Microsoft.AspNetCore/" TL_REQUEST_ENDED ":-httpContext.Response.StatusCode\n"
    "Microsoft.AspNetCore/" TL_REQUEST_FAILED ":-httpContext.Response.StatusCode\n"
    "HttpHandlerDiagnosticListener/" TL_HTTP_CALL_STOPPED ":-Request.Method.Method;Request.RequestUri.Authority;"
        "Request.RequestUri.AbsolutePath;*Activity.Duration.Ticks\n"
    "Microsoft.EntityFrameworkCore/" TL_COMMAND_EXECUTED ":-Command.CommandText;Duration.Ticks\n"
    "Microsoft.EntityFrameworkCore/" TL_COMMAND_FAILED ":-Command.CommandText;Duration.Ticks\n"
    "[AS]*/-Propagate:-\"";
// clang-format on

bool tl_add_request_providers(tl_arena *arena, tl_provider_array *providers) {
    static const tl_provider_config needed[] = {
        {TL_HOSTING_PROVIDER, .level = TL_LEVEL_INFORMATIONAL},
        {TL_TASKS_PROVIDER, TASKS_KEYWORD_WAITS | TASKS_KEYWORD_ACTIVITY_IDS | TASKS_KEYWORD_ACTIVITY_CHANGES,
         .level = TL_LEVEL_VERBOSE},
        {TL_BRIDGE_PROVIDER, BRIDGE_KEYWORD_EVENTS | BRIDGE_KEYWORD_NO_SHORTCUTS, TL_LEVEL_INFORMATIONAL,
         .arguments = specifications},
    };
    for (size_t i = 0; i < TL_COUNT_OF(needed); i++)
        if (!tl_add_provider(arena, providers, needed[i])) return false;
    return true;
}
