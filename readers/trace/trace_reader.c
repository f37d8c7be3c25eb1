#include "readers/requests/requests.h"
#include "readers/trace/gc_events.h"
#include "readers/trace/handlers.h"

static tl_event_handler select_handler(void *context, const tl_event_type *type) {
    const tl_trace_reader *reader = context;
    tl_event_handler handler = tl_select_code_handler(type, reader->details);
    if (!handler) handler = tl_select_process_handler(type);
    if (!handler) handler = tl_select_wait_handler(type);
    if (!handler) handler = tl_select_incident_handler(type, reader->details);
    if (!handler) handler = tl_select_job_handler(type);
    if (!handler) handler = tl_select_universal_handler(type);
    return handler;
}

// A leaf may lie under a few frames that are how the thread was stopped. The first stacks stay whole, since
// only their callers tell the program's work from that of setting up the session.
static void keep_only_leaves(tl_raw_stacks *stacks) {
    stacks->most_frames = 6;
    stacks->whole_stacks = 2048;
}

tl_trace *tl_read_trace(tl_arena *arena, tl_stream *stream, unsigned details,
                        const tl_nettrace_readers *others) {
    tl_trace *trace = TL_NEW(arena, tl_trace, 1);
    if (!trace) return NULL;
    *trace = (tl_trace){
        .command_line = "", .operating_system = "", .architecture = "", .runtime = "", .stacks.arena = arena};
    if (details & TL_READ_LEAVES_ONLY) keep_only_leaves(&trace->stacks);
    tl_trace_reader reader = {
        .arena = arena, .scratch = tl_arena_new(arena->diag), .trace = trace, .details = details};
    tl_nettrace_readers readers = {.consumers = {{.context = &reader,
                                                  .select = select_handler,
                                                  .select_series = tl_select_sample_handler}},
                                   .stacks = &trace->stacks,
                                   .process_id = others ? others->process_id : 0};
    reader.inlining =
        (tl_inlining_reader){.arena = arena, .scratch = &reader.scratch, .inlining = &trace->inlining};
    reader.universal = (tl_universal_reader){.arena = arena, .scratch = &reader.scratch};
    tl_gc_reader *gc = details & TL_READ_GC ? tl_gc_reader_new(&reader.scratch, &trace->capture) : NULL;
    if (gc) readers.consumers[1] = tl_gc_consumer(gc);
    if (!(details & TL_READ_LEAVES_ONLY))
        readers.consumers[2] = tl_request_consumer(arena, &reader.scratch, &trace->requests);
    for (size_t i = 3; others && i < TL_MOST_CONSUMERS; i++) readers.consumers[i] = others->consumers[i - 3];
    readers.may_use_threads = others && others->may_use_threads;
    bool ok = tl_ok(arena->diag) && tl_read_nettrace(arena, stream, &readers, &trace->capture) &&
              (!gc || tl_finish_gc_log(gc, arena, &trace->gc));
    tl_raw_stacks_seal(&trace->stacks);
    if (ok) tl_finish_samples(&reader);
    ok = ok && tl_finish_universal(&reader.universal, trace, readers.process_id);
    ok = ok && tl_join_async_variants(&reader.scratch, trace);
    trace->samples_in_capture = trace->samples;
    tl_finish_waits(trace);
    tl_finish_jobs(trace);
    tl_finish_allocations(&reader);
    TL_RELEASE(arena, &reader.loaded_names.entries);
    tl_hash_index_release(arena, &reader.loaded_names.by_hash);
    tl_arena_free(&reader.scratch);
    return ok ? trace : NULL;
}
