#include "recorder/streams.h"

#include "base/units.h"
#include "dotnet/events.h"
#include "dotnet/waits.h"
#include "readers/input/segments.h"

enum {
    TRACE_BUFFER_MB = 256,
    PRIVATE_KEYWORD_RICH_DEBUG_INFO = 0x40000,
    NEWEST_WITH_UNNAMED_SENDER = 10
};

#define KEYWORD_PRECOMPILED_ENTRIES UINT64_C(0x2000000000)

static bool is_flight(const tl_streams *streams) {
    return tl_is_flight(&streams->options->flight);
}

// A flight recorder never counts on its trace's ending, and keeps the names apart.
static tl_session_config trace_config(const tl_streams *streams) {
    return (tl_session_config){streams->providers.items, streams->providers.count, TRACE_BUFFER_MB,
                               .rundown = is_flight(streams) ? TL_RUNDOWN_NONE : TL_RUNDOWN_ALL};
}

static bool add_runtime_sampler(tl_arena *arena, tl_streams *streams) {
    return tl_add_provider(
        arena, &streams->providers,
        (tl_provider_config){.name = TL_SAMPLER_PROVIDER, .level = TL_LEVEL_INFORMATIONAL});
}

static tl_provider_config runtime_provider(const tl_record_options *options, unsigned major) {
    // Lines need the verbose level, which brings these along. Runtimes before 10 send them anyway.
    static const uint32_t unwanted[] = {TL_EVENT_ALLOCATION_TICK,    TL_EVENT_FINALIZE_OBJECT,
                                        TL_EVENT_PIN_OBJECT,         TL_EVENT_GC_JOIN,
                                        TL_EVENT_PRECOMPILED_SEARCH, 0};
    uint64_t keywords = TL_KEYWORD_GC | TL_KEYWORD_LOADER | TL_KEYWORD_JIT | TL_KEYWORD_IL_MAP |
                        TL_KEYWORD_EXCEPTION | TL_KEYWORD_CONTENTION | TL_KEYWORD_METHOD_DETAILS;
    if (options->alloc && tl_can_sample_allocations(major)) keywords |= TL_KEYWORD_ALLOCATION_SAMPLES;
    if (tl_is_flight(&options->flight)) keywords |= KEYWORD_PRECOMPILED_ENTRIES;
    return (tl_provider_config){TL_RUNTIME_PROVIDER, keywords, TL_LEVEL_VERBOSE, .unwanted = unwanted};
}

static bool list_providers(tl_arena *arena, tl_streams *streams, unsigned major) {
    const tl_record_options *options = streams->options;
    tl_provider_config inline_trees = {.name = TL_PRIVATE_PROVIDER,
                                       .keywords = PRIVATE_KEYWORD_RICH_DEBUG_INFO,
                                       .level = TL_LEVEL_INFORMATIONAL};
    streams->providers.count = 0;
    if (!tl_add_provider(arena, &streams->providers, runtime_provider(options, major)) ||
        !tl_add_provider(arena, &streams->providers, inline_trees) ||
        !tl_add_request_providers(arena, options, major, &streams->providers) ||
        (options->cpu && options->sampler == TL_SAMPLER_RUNTIME && !add_runtime_sampler(arena, streams)))
        return false;
    TL_EACH(const tl_provider_config, provider, &options->providers) {
        if (!tl_add_provider(arena, &streams->providers, *provider)) return false;
    }
    return true;
}

bool tl_plan_streams(tl_arena *arena, const tl_record_options *options, tl_streams *streams) {
    *streams = (tl_streams){.options = options};
    if (!options->cpu && !options->alloc && !options->requests && !options->providers.count &&
        !options->flight.rules.count)
        return true;
    if (!list_providers(arena, streams, TL_NEWEST_KNOWN_RUNTIME)) return false;
    tl_session_config config = trace_config(streams);
    return tl_encode_session_request(arena, &config, TL_NEWEST_KNOWN_RUNTIME, &(tl_bytes){0});
}

static bool start_kernel_sampler(tl_streams *streams) {
    const tl_record_options *options = streams->options;
    tl_arena *arena = streams->recording->arena;
    tl_diag refusal = {0};
    unsigned major = streams->target->major, sessions = 1 + tl_count_request_streams(options, major);
    const char *file = is_flight(streams) ? TL_SAMPLE_SEGMENTS : TL_SAMPLES_FILE;
    tl_sampler_plan plan = {tl_recording_path(arena, streams->recording, file),
                            options->rate,
                            options->recording.symbol_folders,
                            streams->is_launched,
                            streams->is_launched && major <= NEWEST_WITH_UNNAMED_SENDER ? sessions : 0,
                            options->keeps_rate,
                            is_flight(streams)};
    if (!plan.path) return false;
    streams->samples_entry =
        (tl_capture_entry){.file = file, .kind = "samples", .start_clock_ns = tl_os_monotonic_ns()};
    if ((streams->sampler = tl_start_sampler(&refusal, &streams->target->process, &plan))) return true;
    if (options->sampler == TL_SAMPLER_KERNEL)
        return tl_fail(arena->diag, refusal.error, "the kernel's sampler cannot be used: %s",
                       refusal.message);
    TL_WARN(arena->diag, runtime_sampler_used, refusal.message);
    return add_runtime_sampler(arena, streams);
}

// Samples are of no use without the trace that names them.
static bool stop_kernel_sampler(tl_streams *streams, tl_record_status *status) {
    if (!streams->sampler) return true;
    tl_recording *recording = streams->recording;
    tl_sampler_progress progress;
    tl_capture_entry *entry = &streams->samples_entry;
    entry->end_clock_ns = tl_os_monotonic_ns();
    entry->complete = tl_stop_sampler(recording->arena->diag, streams->sampler, &progress);
    entry->lost_events = status->lost_samples = progress.lost_samples;
    streams->sampler = NULL;
    if (!streams->trace) tl_remove_from_recording(recording, entry->file);
    return streams->trace && entry->complete && tl_list_capture(recording->arena->diag, recording, entry);
}

static tl_session *start_trace(tl_diag *diag, const tl_streams *streams) {
    tl_session_config config = trace_config(streams);
    tl_session_plan plan = {
        .work = TL_SESSION_WORK, .listener = streams->listener, .predecessor = streams->trace};
    if (!is_flight(streams)) {
        plan.storage = TL_STORE_GROWING;
        plan.path = tl_recording_path(streams->recording->arena, streams->recording, TL_TRACE_FILE);
        if (!plan.path) return NULL;
    }
    return tl_start_session(diag, streams->target, &config, plan);
}

bool tl_start_streams(tl_streams *streams, const tl_target *target, tl_recording *recording) {
    streams->target = target;
    streams->recording = recording;
    if (!streams->providers.count) return true;
    const tl_record_options *options = streams->options;
    if (!list_providers(recording->arena, streams, target->major) ||
        (options->cpu && options->sampler != TL_SAMPLER_RUNTIME && !start_kernel_sampler(streams)))
        return false;
    // Their number has no bound, so the runtime's events are the last resort for the stacks of waits.
    if (streams->sampler && !tl_sampler_sees_waits(streams->sampler))
        streams->providers.items[0].keywords |= TL_KEYWORD_WAIT_HANDLE;
    tl_diag *diag = recording->arena->diag;
    streams->entry = (tl_capture_entry){.file = is_flight(streams) ? TL_TRACE_SEGMENTS : TL_TRACE_FILE,
                                        .kind = "trace",
                                        .start_clock_ns = tl_os_monotonic_ns()};
    return (streams->trace = start_trace(diag, streams)) &&
           tl_list_capture(diag, recording, &streams->entry) &&
           (!streams->sampler || tl_list_capture(diag, recording, &streams->samples_entry)) &&
           tl_start_request_streams(&streams->requests, options, target, recording);
}

static bool note_modules(tl_recording *recording, tl_session *session, size_t *noted) {
    for (size_t count = tl_session_peek(session).modules; *noted < count; ++*noted)
        if (!tl_note_module(recording, tl_session_module(session, *noted))) return false;
    return true;
}

bool tl_restart_trace(tl_streams *streams) {
    tl_diag ignored = {0};
    tl_session *next = start_trace(&ignored, streams);
    if (next) {
        note_modules(streams->recording, streams->trace, &streams->modules_noted);
        streams->lost_in_earlier_sessions += tl_session_peek(streams->trace).lost_events;
        tl_close_session(&ignored, streams->trace, true);
        streams->trace = next;
        streams->modules_noted = 0;
    }
    tl_diag_free(&ignored);
    return next;
}

bool tl_take_names(tl_diag *diag, tl_streams *streams) {
    if (!streams->trace) return true;
    // A session needs a provider. One that does not exist changes nothing in the target.
    tl_provider_config nothing = {.name = "Tracelift-Rundown", .level = TL_LEVEL_INFORMATIONAL};
    tl_session_config config = {&nothing, 1, TRACE_BUFFER_MB, .rundown = TL_RUNDOWN_ALL};
    tl_recording *recording = streams->recording;
    const char *file = is_flight(streams) ? TL_RUNDOWN_FILE ".zst" : TL_RUNDOWN_FILE;
    if (!streams->names_path) streams->names_path = tl_recording_path(recording->arena, recording, file);
    tl_session_plan plan = {is_flight(streams) ? TL_STORE_COMPRESSED : TL_STORE_WHOLE, streams->names_path,
                            .work = TL_SESSION_WORK};
    tl_capture_entry entry = {
        .file = file, .kind = "rundown", .start_clock_ns = tl_os_monotonic_ns(), .complete = true};
    tl_session *session = plan.path ? tl_start_session(diag, streams->target, &config, plan) : NULL;
    if (!session) return false;
    bool ok = tl_stop_session(diag, session) && note_modules(recording, session, &(size_t){0});
    tl_session_progress progress = tl_session_peek(session);
    if (!tl_close_session(diag, session, ok) || !ok) return false;
    streams->names_size = (int64_t)progress.bytes;
    entry.end_clock_ns = tl_os_monotonic_ns();
    entry.lost_events = progress.lost_events;
    return tl_list_capture(diag, recording, &entry);
}

bool tl_poll_streams(tl_streams *streams, tl_record_status *status) {
    if (!streams->trace) return true;
    tl_session_progress progress = tl_session_peek(streams->trace);
    status->lost_events = streams->entry.lost_events =
        streams->lost_in_earlier_sessions + progress.lost_events;
    if (!tl_poll_request_streams(&streams->requests, streams->recording, &status->lost_events)) return false;
    if (streams->sampler && tl_sampler_peek(streams->sampler).failed) return false;
    if (progress.heap_bytes) status->heap_bytes = progress.heap_bytes;
    if (!note_modules(streams->recording, streams->trace, &streams->modules_noted)) return false;
    tl_forget_session_modules(streams->trace, streams->modules_noted);
    return !progress.ended && !progress.failed;
}

bool tl_stop_streams(tl_streams *streams, tl_record_status *status) {
    bool has_samples = stop_kernel_sampler(streams, status); // First, or it would sample the rundown.
    if (!streams->trace) return true;
    bool has_requests = tl_stop_request_streams(&streams->requests, streams->recording);
    tl_diag *diag = streams->recording->arena->diag, stopping = {0};
    streams->entry.end_clock_ns = tl_os_monotonic_ns();
    streams->entry.complete = tl_stop_session(&stopping, streams->trace);
    if (!streams->entry.complete && stopping.error != TL_ERROR_PROCESS_NOT_FOUND)
        TL_WARN(diag, trace_not_ended, stopping.message);
    tl_poll_streams(streams, status);
    bool ok = tl_close_session(diag, streams->trace, true);
    streams->trace = NULL;
    return ok && tl_list_capture(diag, streams->recording, &streams->entry) && has_samples && has_requests;
}
