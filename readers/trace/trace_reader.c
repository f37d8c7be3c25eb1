#include "readers/trace/handlers.h"

static tl_event_handler select_handler(void *context, const tl_event_type *type) {
    (void)context;
    tl_event_handler handler = tl_select_code_handler(type);
    if (!handler) handler = tl_select_process_handler(type);
    if (!handler) handler = tl_select_lock_handler(type);
    return handler;
}

tl_trace *tl_read_trace(tl_arena *arena, tl_stream *stream, const tl_nettrace_readers *others) {
    tl_trace *trace = TL_NEW(arena, tl_trace, 1);
    if (!trace) return NULL;
    *trace = (tl_trace){
        .command_line = "", .operating_system = "", .architecture = "", .runtime = "", .stacks.arena = arena};
    tl_trace_reader reader = {.arena = arena, .scratch = tl_arena_new(arena->diag), .trace = trace};
    tl_nettrace_readers readers = {.consumers = {{&reader, select_handler, NULL, tl_select_sample_handler}},
                                   .stacks = &trace->stacks};
    for (size_t i = 1; others && i < TL_MOST_CONSUMERS; i++) readers.consumers[i] = others->consumers[i - 1];
    bool ok = tl_read_nettrace(arena, stream, &readers, &trace->capture);
    tl_raw_stacks_seal(&trace->stacks);
    if (ok) tl_finish_samples(&reader);
    tl_finish_lock_waits(trace);
    tl_arena_free(&reader.scratch);
    return ok ? trace : NULL;
}
