#include "analyzer/gc/merge.h"

#include "base/saturate.h"

static bool append(tl_arena *arena, tl_gc_log *merged, const tl_gc_log *log) {
    int64_t shift = merged->duration;
    if (shift > INT64_MAX / 4)
        return tl_fail(arena->diag, TL_ERROR_DAMAGED_INPUT,
                       "the captures' times add up to over 70 years. Record them again.");
    TL_EACH(const tl_gc_pause, pause, &log->pauses) {
        uint32_t collection =
            pause->collection == TL_NONE ? TL_NONE : pause->collection + (uint32_t)merged->collections.count;
        if (!TL_PUSH(arena, &merged->pauses,
                     (tl_gc_pause){pause->start + shift, pause->duration, collection}))
            return false;
    }
    TL_EACH(const tl_collection, collection, &log->collections) {
        if (!TL_PUSH(arena, &merged->collections, *collection)) return false;
        TL_LAST(&merged->collections).start += shift;
        TL_LAST(&merged->collections).end += shift;
    }
    merged->recorded = true;
    merged->unreported_bytes = tl_add_saturating(merged->unreported_bytes, log->unreported_bytes);
    merged->duration += log->duration;
    merged->heap_count = TL_MAX(merged->heap_count, log->heap_count);
    merged->allocation_source = TL_MAX(merged->allocation_source, log->allocation_source);
    merged->allocated_bytes = tl_add_saturating(merged->allocated_bytes, log->allocated_bytes);
    merged->allocation_span = tl_add_saturating(merged->allocation_span, log->allocation_span);
    return true;
}

bool tl_merge_gc_logs(tl_arena *arena, const tl_trace_array *traces, tl_gc_log *merged) {
    *merged = (tl_gc_log){0};
    for (size_t i = 0; i < traces->count; i++) {
        const tl_trace *trace = traces->items[i];
        if (trace->gc.recorded && !trace->is_snapshot && !append(arena, merged, &trace->gc)) return false;
    }
    return true;
}
