#include "recorder/streams.h"

#include "base/units.h"

enum {
    TRACE_BUFFER_MB = 256,
    NEWEST_KNOWN_RUNTIME = 10,
    ALLOCATION_TICK_EVENT = 10,
    FINALIZE_OBJECT_EVENT = 29,
    PIN_OBJECT_EVENT = 33,
    GC_JOIN_EVENT = 203
};

// The runtime may have to wait for a long collection before it can start or end a session.
#define SESSION_WORK (20 * (int64_t)TL_NS_PER_SECOND)

static tl_session_config trace_config(const tl_streams *streams) {
    return (tl_session_config){streams->providers.items, streams->providers.count, TRACE_BUFFER_MB,
                               TL_RUNDOWN_ALL};
}

bool tl_plan_streams(tl_arena *arena, const tl_record_options *options, tl_streams *streams) {
    // Lines need the verbose level, which brings these along.
    static const uint32_t unwanted[] = {ALLOCATION_TICK_EVENT, FINALIZE_OBJECT_EVENT, PIN_OBJECT_EVENT,
                                        GC_JOIN_EVENT, 0};
    *streams = (tl_streams){.options = options};
    if (!options->cpu && !options->alloc && !options->providers.count) return true;
    tl_provider_config sampler = {.name = TL_SAMPLER_PROVIDER, .level = TL_LEVEL_INFORMATIONAL};
    tl_provider_config runtime = {
        .name = TL_RUNTIME_PROVIDER,
        .keywords = TL_KEYWORD_GC | TL_KEYWORD_LOADER | TL_KEYWORD_JIT | TL_KEYWORD_IL_MAP |
                    TL_KEYWORD_EXCEPTION | TL_KEYWORD_CONTENTION,
        .level = TL_LEVEL_VERBOSE,
        // .NET 10 sends no allocation ticks to a session that leaves out the others.
        .unwanted = options->alloc ? NULL : unwanted,
    };
    if (!tl_add_provider(arena, &streams->providers, runtime) ||
        (options->cpu && !tl_add_provider(arena, &streams->providers, sampler)))
        return false;
    TL_EACH(const tl_provider_config, provider, &options->providers) {
        if (!tl_add_provider(arena, &streams->providers, *provider)) return false;
    }
    tl_session_config config = trace_config(streams);
    return tl_encode_session_request(arena, &config, NEWEST_KNOWN_RUNTIME, &(tl_bytes){0});
}

bool tl_start_streams(tl_streams *streams, const tl_target *target, tl_recording *recording) {
    streams->target = target;
    streams->recording = recording;
    if (!streams->providers.count) return true;
    tl_diag *diag = recording->arena->diag;
    tl_session_config config = trace_config(streams);
    tl_session_plan plan = {TL_STORE_GROWING, tl_recording_path(recording->arena, recording, TL_TRACE_FILE),
                            SESSION_WORK};
    streams->entry =
        (tl_capture_entry){.file = TL_TRACE_FILE, .kind = "trace", .start_clock_ns = tl_monotonic_ns()};
    return plan.path && (streams->trace = tl_start_session(diag, target, &config, plan)) &&
           tl_list_capture(diag, recording, &streams->entry);
}

static bool note_modules(tl_recording *recording, tl_session *session, size_t *noted) {
    for (size_t count = tl_session_peek(session).modules; *noted < count; ++*noted)
        if (!tl_note_module(recording, tl_session_module(session, *noted))) return false;
    return true;
}

bool tl_take_names(tl_diag *diag, tl_streams *streams) {
    if (!streams->trace) return true;
    // A session needs a provider. One that does not exist changes nothing in the target.
    tl_provider_config nothing = {.name = "Tracelift-Rundown", .level = TL_LEVEL_INFORMATIONAL};
    tl_session_config config = {&nothing, 1, TRACE_BUFFER_MB, TL_RUNDOWN_ALL};
    tl_recording *recording = streams->recording;
    tl_session_plan plan = {TL_STORE_WHOLE, tl_recording_path(recording->arena, recording, TL_RUNDOWN_FILE),
                            SESSION_WORK};
    tl_capture_entry entry = {
        .file = TL_RUNDOWN_FILE, .kind = "rundown", .start_clock_ns = tl_monotonic_ns(), .complete = true};
    tl_session *session = plan.path ? tl_start_session(diag, streams->target, &config, plan) : NULL;
    if (!session) return false;
    bool ok = tl_stop_session(diag, session) && note_modules(recording, session, &(size_t){0});
    tl_session_progress progress = tl_session_peek(session);
    if (!tl_close_session(diag, session, ok) || !ok) return false;
    streams->names_size = (int64_t)progress.bytes;
    entry.end_clock_ns = tl_monotonic_ns();
    entry.lost_events = progress.lost_events;
    return tl_list_capture(diag, recording, &entry);
}

bool tl_poll_streams(tl_streams *streams, tl_record_status *status) {
    if (!streams->trace) return true;
    tl_session_progress progress = tl_session_peek(streams->trace);
    status->lost_events = progress.lost_events;
    if (progress.heap_bytes) status->heap_bytes = progress.heap_bytes;
    return note_modules(streams->recording, streams->trace, &streams->modules_noted) && !progress.ended &&
           !progress.failed;
}

bool tl_stop_streams(tl_streams *streams, tl_record_status *status) {
    if (!streams->trace) return true;
    tl_diag *diag = streams->recording->arena->diag, stopping = {0};
    streams->entry.end_clock_ns = tl_monotonic_ns();
    streams->entry.complete = tl_stop_session(&stopping, streams->trace);
    if (!streams->entry.complete && stopping.error != TL_ERROR_PROCESS_NOT_FOUND)
        tl_warn(diag, "TRACE_NOT_ENDED", "the trace has no ending: %s", stopping.message);
    tl_poll_streams(streams, status);
    streams->entry.lost_events = status->lost_events;
    bool ok = tl_close_session(diag, streams->trace, true);
    streams->trace = NULL;
    return ok && tl_list_capture(diag, streams->recording, &streams->entry);
}
