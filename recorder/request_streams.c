#include "recorder/request_streams.h"

#include "base/os/strings.h"
#include "base/os/time.h"
#include "base/units.h"
#include "dotnet/request_events.h"
#include "dotnet/versions.h"
#include "dotnet/waits.h"

enum {
    TASKS_KEYWORD_TRANSFERS = 0x1,
    TASKS_KEYWORD_WAITS = 0x2,
    TASKS_KEYWORD_ACTIVITY_IDS = 0x80,
    TASKS_KEYWORD_ACTIVITY_CHANGES = 0x40000,
    BRIDGE_KEYWORD_EVENTS = 0x2,
    BRIDGE_KEYWORD_NO_SHORTCUTS = 0x800,
    FRAMEWORK_KEYWORD_THREAD_POOL = 0x2,

    BUFFER_MB = 256,
    // A work item takes about 35 bytes and 2.5 µs, so this is 2.5% of a core. With stacks it takes 16 µs.
    QUEUE_BYTES_PER_SECOND = 350 << 10,
    COST_OF_STACKS = 6,
    QUEUE_SECONDS_IN_ADVANCE = 3,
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
    "[AS]*/-Propagate:-Duration.Ticks\"";
// clang-format on

// Scheduled, started, completed, and three about continuations.
static const uint32_t unread_task_events[] = {7, 8, 9, 12, 13, 19, 0};

static const tl_provider_config request_providers[] = {
    {TL_HOSTING_PROVIDER, .level = TL_LEVEL_INFORMATIONAL},
    {TL_TASKS_PROVIDER, TASKS_KEYWORD_WAITS | TASKS_KEYWORD_ACTIVITY_IDS | TASKS_KEYWORD_ACTIVITY_CHANGES,
     TL_LEVEL_VERBOSE, .unwanted = unread_task_events},
    {TL_BRIDGE_PROVIDER, BRIDGE_KEYWORD_EVENTS | BRIDGE_KEYWORD_NO_SHORTCUTS, TL_LEVEL_INFORMATIONAL,
     .arguments = specifications},
    {TL_NPGSQL_PROVIDER, .level = TL_LEVEL_INFORMATIONAL},
};

static const tl_provider_config await_provider = {TL_TASKS_PROVIDER, TASKS_KEYWORD_TRANSFERS,
                                                  TL_LEVEL_INFORMATIONAL, .unwanted = unread_task_events};
static const tl_provider_config queue_provider = {TL_FRAMEWORK_PROVIDER, FRAMEWORK_KEYWORD_THREAD_POOL,
                                                  .level = TL_LEVEL_VERBOSE};

static bool was_asked_for(const tl_record_options *options, const char *name) {
    TL_EACH(const tl_provider_config, provider, &options->providers) {
        if (tl_compare_any_case(provider->name, name) == 0) return true;
    }
    return false;
}

// A flight recorder cuts only the trace into segments.
static bool may_have_side_streams(const tl_record_options *options) {
    return options->requests && !tl_is_flight(&options->flight);
}

// What the user asks of these providers belongs in the trace, and the bridge has one filter for all sessions.
static bool has_request_stream(const tl_record_options *options, unsigned major) {
    for (size_t i = 0; i < TL_COUNT_OF(request_providers); i++)
        if (was_asked_for(options, request_providers[i].name)) return false;
    return may_have_side_streams(options) && tl_can_leave_out_stacks(major);
}

static bool has_queue_stream(const tl_record_options *options) {
    return may_have_side_streams(options) && !was_asked_for(options, queue_provider.name);
}

unsigned tl_count_request_streams(const tl_record_options *options, unsigned major) {
    return (unsigned)has_request_stream(options, major) + has_queue_stream(options);
}

bool tl_add_request_providers(tl_arena *arena, const tl_record_options *options, unsigned major,
                              tl_provider_array *providers) {
    if (has_request_stream(options, major)) return tl_add_provider(arena, providers, await_provider);
    for (size_t i = 0; options->requests && i < TL_COUNT_OF(request_providers); i++)
        if (!tl_add_provider(arena, providers, request_providers[i])) return false;
    return true;
}

static bool start(tl_side_stream *stream, const tl_provider_config *providers, size_t count,
                  const tl_target *target, tl_recording *recording) {
    tl_diag *diag = recording->arena->diag;
    tl_session_config config = {providers, count, BUFFER_MB, TL_RUNDOWN_NONE, .without_stacks = true};
    tl_session_plan plan = {TL_STORE_GROWING,
                            tl_recording_path(recording->arena, recording, stream->entry.file),
                            .work = TL_SESSION_WORK};
    stream->entry.start_clock_ns = tl_os_monotonic_ns();
    return plan.path && (stream->session = tl_start_session(diag, target, &config, plan)) &&
           tl_list_capture(diag, recording, &stream->entry);
}

bool tl_start_request_streams(tl_request_streams *streams, const tl_record_options *options,
                              const tl_target *target, tl_recording *recording) {
    *streams = (tl_request_streams){.requests.entry = {.file = "requests.nettrace", .kind = "requests"},
                                    .queue.entry = {.file = "queue.nettrace", .kind = "queue"},
                                    .queue_bytes_per_second =
                                        QUEUE_BYTES_PER_SECOND /
                                        (tl_can_leave_out_stacks(target->major) ? 1 : COST_OF_STACKS)};
    return (!has_queue_stream(options) || start(&streams->queue, &queue_provider, 1, target, recording)) &&
           (!has_request_stream(options, target->major) ||
            start(&streams->requests, request_providers, TL_COUNT_OF(request_providers), target, recording));
}

// If it cannot be ended, neither can the trace, which says why.
static bool stop(tl_side_stream *stream, tl_recording *recording) {
    if (!stream->session) return true;
    tl_diag *diag = recording->arena->diag, ignored = {0};
    stream->entry.end_clock_ns = tl_os_monotonic_ns();
    stream->entry.complete = tl_stop_session(&ignored, stream->session);
    tl_diag_free(&ignored);
    stream->entry.lost_events = tl_session_peek(stream->session).lost_events;
    bool ok = tl_close_session(diag, stream->session, true);
    stream->session = NULL;
    return ok && tl_list_capture(diag, recording, &stream->entry);
}

static bool poll_stream(tl_side_stream *stream, uint64_t *lost_events) {
    tl_session_progress progress = {.lost_events = stream->entry.lost_events};
    if (stream->session) progress = tl_session_peek(stream->session);
    *lost_events += progress.lost_events;
    return !progress.failed;
}

static bool is_queue_too_dear(const tl_request_streams *streams) {
    if (!streams->queue.session) return false;
    int64_t seconds = (tl_os_monotonic_ns() - streams->queue.entry.start_clock_ns) / TL_NS_PER_SECOND;
    return (int64_t)tl_session_peek(streams->queue.session).bytes >
           (seconds + QUEUE_SECONDS_IN_ADVANCE) * streams->queue_bytes_per_second;
}

bool tl_poll_request_streams(tl_request_streams *streams, tl_recording *recording, uint64_t *lost_events) {
    return (!is_queue_too_dear(streams) || stop(&streams->queue, recording)) &&
           poll_stream(&streams->requests, lost_events) && poll_stream(&streams->queue, lost_events);
}

bool tl_stop_request_streams(tl_request_streams *streams, tl_recording *recording) {
    bool has_requests = stop(&streams->requests, recording);
    return stop(&streams->queue, recording) && has_requests;
}
