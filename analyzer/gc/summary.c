#include "analyzer/gc/summary.h"

#include "base/units.h"

#include <math.h>

static int64_t percentile(const int64_t *sorted, size_t count, size_t percent) {
    return count ? sorted[(count * percent + 99) / 100 - 1] : 0;
}

static bool summarize_pauses(tl_arena *arena, const tl_gc_log *log, tl_gc_summary *summary) {
    size_t count = log->pauses.count;
    int64_t *pauses = TL_BLOCK(arena, int64_t, count);
    if (!pauses) return false;
    for (size_t i = 0; i < count; i++) summary->total_pause += pauses[i] = log->pauses.items[i].duration;
    tl_sort(pauses, count, sizeof *pauses, tl_compare_i64);
    summary->median_pause = percentile(pauses, count, 50);
    summary->p90_pause = percentile(pauses, count, 90);
    summary->p95_pause = percentile(pauses, count, 95);
    summary->p99_pause = percentile(pauses, count, 99);
    summary->longest_pause = percentile(pauses, count, 100);
    if (log->duration > 0) summary->pause_share = (double)summary->total_pause / (double)log->duration;
    tl_block_free(arena, pauses);
    return true;
}

bool tl_summarize_gc(tl_arena *arena, const tl_gc_log *log, tl_gc_summary *summary) {
    *summary = (tl_gc_summary){.peak_bytes = TL_NOT_MEASURED, .allocation_rate = NAN};
    TL_EACH(const tl_collection, collection, &log->collections) {
        tl_generation_summary *generation = &summary->generations[collection->generation];
        generation->count++;
        generation->pause += TL_MAX(collection->pause, 0);
        generation->longest_pause = TL_MAX(generation->longest_pause, collection->pause);
        int64_t bytes = TL_MAX(collection->bytes_before, collection->bytes_after);
        summary->peak_bytes = TL_MAX(summary->peak_bytes, bytes);
    }
    if (log->allocation_source != TL_ALLOCATION_UNKNOWN && log->allocation_span > 0)
        summary->allocation_rate =
            (double)log->allocated_bytes * TL_NS_PER_SECOND / (double)log->allocation_span;
    return summarize_pauses(arena, log, summary);
}
