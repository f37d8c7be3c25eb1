#include "analyzer/gc/merge.h"

#include "analyzer/gc/snapshots.h"
#include "base/saturate.h"

// Gives each collection's new index, or TL_NONE for one that a snapshot caused. NULL when there is no memory.
static const uint32_t *append_collections(tl_arena *arena, tl_arena *scratch, tl_gc_log *merged,
                                          const tl_trace *trace) {
    const bool *is_snapshots = tl_snapshot_collections(scratch, trace);
    uint32_t *indices = is_snapshots ? tl_new_indices(scratch, trace->gc.collections.count) : NULL;
    for (size_t i = 0; indices && i < trace->gc.collections.count; i++) {
        tl_collection collection = trace->gc.collections.items[i];
        collection.clock_ns = (int64_t)((uint64_t)trace->capture.start_clock_ns + (uint64_t)collection.start);
        collection.start += merged->duration;
        collection.end += merged->duration;
        tl_collection_array *list = is_snapshots[i] ? &merged->snapshot_collections : &merged->collections;
        if (!is_snapshots[i]) indices[i] = (uint32_t)list->count;
        if (!TL_PUSH(arena, list, collection)) return NULL;
    }
    return indices;
}

static bool append_pauses(tl_arena *arena, tl_gc_log *merged, const tl_gc_log *log, const uint32_t *indices) {
    TL_EACH(const tl_gc_pause, original, &log->pauses) {
        tl_gc_pause pause = {original->start + merged->duration, original->duration, TL_NONE};
        if (original->collection != TL_NONE) {
            pause.collection = indices[original->collection];
            if (pause.collection == TL_NONE) continue;
        }
        if (!TL_PUSH(arena, &merged->pauses, pause)) return false;
    }
    return true;
}

static void add_allocation(tl_gc_log *merged, const tl_gc_log *log) {
    merged->has_program_events = true;
    merged->unreported_bytes = tl_add_saturating(merged->unreported_bytes, log->unreported_bytes);
    merged->allocation_source = TL_MAX(merged->allocation_source, log->allocation_source);
    merged->allocated_bytes = tl_add_saturating(merged->allocated_bytes, log->allocated_bytes);
    merged->allocation_span = tl_add_saturating(merged->allocation_span, log->allocation_span);
}

static bool append(tl_arena *arena, tl_gc_log *merged, const tl_trace *trace) {
    if (merged->duration > INT64_MAX / 4)
        return tl_fail(arena->diag, TL_ERROR_DAMAGED_INPUT,
                       "the captures' times add up to over 70 years. Record them again.");
    tl_arena scratch = tl_arena_new(arena->diag);
    const uint32_t *indices = append_collections(arena, &scratch, merged, trace);
    bool ok = indices && append_pauses(arena, merged, &trace->gc, indices);
    tl_arena_free(&scratch);
    merged->recorded = true;
    merged->duration += trace->gc.duration;
    merged->heap_count = TL_MAX(merged->heap_count, trace->gc.heap_count);
    if (!tl_is_bare_snapshot(trace)) add_allocation(merged, &trace->gc);
    return ok;
}

bool tl_merge_gc_logs(tl_arena *arena, const tl_trace_array *traces, tl_gc_log *merged) {
    *merged = (tl_gc_log){0};
    for (size_t i = 0; i < traces->count; i++) {
        const tl_trace *trace = traces->items[i];
        if (trace->gc.recorded && !trace->is_snapshot && !append(arena, merged, trace)) return false;
    }
    return true;
}
