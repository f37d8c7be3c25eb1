// A snapshot's collections are all requested by one thread of the runtime, which never runs the program's
// code. Time alone would not do: the program may call GC.Collect() meanwhile, and before .NET 10 a second
// collection follows when the session stops.
#include "analyzer/gc/snapshots.h"

#include "base/map.h"

typedef struct {
    uint64_t thread_id;
    size_t last_span;      // Counting from 1.
    size_t spans, outside; // The snapshots during which it asked for a collection, and its other requests.
} requester;

typedef struct {
    tl_arena scratch;
    const tl_time_span *spans;
    size_t span_count;
    TL_ARRAY(requester) requesters;
    tl_map by_thread;
} requester_search;

static bool is_full_on_request(const tl_collection *collection) {
    return collection->generation == TL_GENERATIONS - 1 && collection->reason == TL_GC_REASON_INDUCED;
}

// The span that holds the time, counting from 1; 0 if none does. Times must not go back between calls.
static size_t span_at(const requester_search *self, size_t *next, int64_t time) {
    while (*next < self->span_count && self->spans[*next].end < time) ++*next;
    return *next < self->span_count && self->spans[*next].start <= time ? *next + 1 : 0;
}

static bool count_request(requester_search *self, uint64_t thread_id, size_t span) {
    uint32_t *index = tl_map_at(&self->scratch, &self->by_thread, thread_id);
    if (!index) return false;
    if (*index == TL_NONE) {
        *index = (uint32_t)self->requesters.count;
        if (!TL_PUSH(&self->scratch, &self->requesters, (requester){.thread_id = thread_id})) return false;
    }
    requester *thread = &self->requesters.items[*index];
    thread->outside += !span;
    thread->spans += span && span != thread->last_span;
    if (span) thread->last_span = span;
    return true;
}

// The thread that asked during most snapshots, and least often between them. NULL if none asked during any.
static const requester *likeliest_requester(const requester_search *self) {
    const requester *best = NULL;
    TL_EACH(const requester, thread, &self->requesters) {
        if (!thread->spans) continue;
        if (!best || thread->spans > best->spans ||
            (thread->spans == best->spans && thread->outside < best->outside))
            best = thread;
    }
    return best;
}

static bool mark_collections(requester_search *self, const tl_gc_log *log, bool *flags) {
    size_t next = 0;
    for (size_t i = 0; i < log->collections.count; i++) {
        const tl_collection *collection = &log->collections.items[i];
        if (!is_full_on_request(collection)) continue;
        size_t span = span_at(self, &next, collection->start);
        flags[i] = span != 0; // This stands if the capture does not say who asked.
        if (collection->requester && !count_request(self, collection->requester, span)) return false;
    }
    const requester *tracer = likeliest_requester(self);
    for (size_t i = 0; tracer && i < log->collections.count; i++) {
        const tl_collection *collection = &log->collections.items[i];
        if (collection->requester)
            flags[i] = is_full_on_request(collection) && collection->requester == tracer->thread_id;
    }
    return true;
}

bool *tl_snapshot_collections(tl_arena *arena, const tl_trace *trace) {
    const tl_time_span whole = {0, INT64_MAX};
    requester_search self = {.scratch = tl_arena_new(arena->diag),
                             .spans = trace->has_heap_walk ? &whole : trace->snapshot_spans.items,
                             .span_count = trace->has_heap_walk ? 1 : trace->snapshot_spans.count};
    bool *flags = TL_NEW(arena, bool, trace->gc.collections.count);
    bool ok = flags && mark_collections(&self, &trace->gc, flags);
    tl_arena_free(&self.scratch);
    return ok ? flags : NULL;
}
