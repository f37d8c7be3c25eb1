// The events that describe requests. The recorder asks for them, and readers/requests reads them.
#pragma once

#define TL_HOSTING_PROVIDER "Microsoft.AspNetCore.Hosting"
#define TL_TASKS_PROVIDER "System.Threading.Tasks.TplEventSource"
#define TL_HTTP_PROVIDER "System.Net.Http"
#define TL_NPGSQL_PROVIDER "Npgsql.Sql"
// Passes on what libraries write to a DiagnosticListener, and the starts and stops of each Activity.
#define TL_BRIDGE_PROVIDER "Microsoft-Diagnostics-DiagnosticSource"

enum {
    TL_HOSTING_EVENT_REQUEST_START = 3,
    TL_HOSTING_EVENT_REQUEST_STOP = 4,
    TL_HTTP_EVENT_REQUEST_START = 1,
    TL_HTTP_EVENT_REQUEST_STOP = 2,
    TL_TASKS_EVENT_WAIT_BEGIN = 10,
    TL_TASKS_EVENT_WAIT_END = 11,
    TL_TASKS_EVENT_SET_ACTIVITY = 25,
    TL_TASK_WAIT_BLOCKS = 1, // The behaviour of a wait that is no `await`.
};

// The listeners' events.
#define TL_ROUTE_MATCHED "Microsoft.AspNetCore.Routing.EndpointMatched"
#define TL_REQUEST_ENDED "Microsoft.AspNetCore.Hosting.EndRequest"
#define TL_REQUEST_FAILED "Microsoft.AspNetCore.Hosting.UnhandledException"
#define TL_REQUEST_ACTIVITY_STOPPED "Microsoft.AspNetCore.Hosting.HttpRequestIn.Stop"
#define TL_HTTP_CALL_STOPPED "System.Net.Http.HttpRequestOut.Stop"
#define TL_COMMAND_EXECUTED "Microsoft.EntityFrameworkCore.Database.Command.CommandExecuted"
#define TL_COMMAND_FAILED "Microsoft.EntityFrameworkCore.Database.Command.CommandError"
