// What each thread did when it was not running, from the best source that a trace has: the kernel's switches,
// the runtime's sampler, or the runtime's wait events.
#pragma once

#include "analyzer/profile/part_builder.h"
#include "analyzer/profile/system_names.h"
#include "analyzer/waiting/wait_stacks.h"

typedef enum {
    TL_SPAN_BLOCKED,
    TL_SPAN_PARKED,
    TL_SPAN_READY,
    TL_SPAN_UNWATCHED,
    TL_SPAN_RUNNING, // Only from the runtime's sampler.
} tl_span_kind;

typedef struct {
    int64_t start, end; // On the trace's clock, and within the trace.
    uint32_t thread_id;
    uint32_t stack; // The profile's, whole; may be TL_NONE.
    tl_span_kind kind;
    bool is_of_pool;
    bool is_for_runtime; // See tl_wait_stack. More workers would only wait for the same.
} tl_thread_span;

typedef struct {
    TL_ARRAY(tl_thread_span) list;
    tl_wait_judge judge;
    tl_system_names names;
    bool sees_parked_threads; // The wait events do not.
} tl_thread_spans;

bool tl_has_thread_spans(const tl_trace *trace);
// They are in the builder's scratch arena, and may lack those of running threads. Each thread's spans are in
// time order, if the trace has switches.
bool tl_find_thread_spans(tl_part_builder *builder, tl_thread_spans *spans);

typedef bool (*tl_span_visitor)(void *context, const tl_thread_span *span);
// Gives all spans to `visit`, and may keep only those of the pool's workers. The runtime's sampler gives
// a span for every sample, which would take more memory than the trace.
bool tl_visit_thread_spans(tl_part_builder *builder, tl_thread_spans *spans, tl_span_visitor visit,
                           void *context);
