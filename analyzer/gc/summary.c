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

static void add_to_totals(tl_collection_totals *totals, const tl_collection *collection) {
    totals->count++;
    totals->pause += TL_MAX(collection->pause, 0);
    totals->longest_pause = TL_MAX(totals->longest_pause, collection->pause);
}

static void find_last_sizes(const tl_gc_log *log, tl_gc_summary *summary) {
    const tl_collection_array *lists[] = {&log->collections, &log->snapshot_collections};
    int64_t latest = INT64_MIN;
    summary->last_bytes = summary->last_free_bytes = TL_NOT_MEASURED;
    for (size_t i = 0; i < TL_COUNT_OF(lists); i++) {
        TL_EACH(const tl_collection, collection, lists[i]) {
            if (collection->end < latest || collection->bytes_after == TL_NOT_MEASURED ||
                collection->free_bytes == TL_NOT_MEASURED)
                continue;
            latest = collection->end;
            summary->last_bytes = collection->bytes_after;
            summary->last_free_bytes = collection->free_bytes;
        }
    }
}

bool tl_summarize_gc(tl_arena *arena, const tl_gc_log *log, tl_gc_summary *summary) {
    *summary = (tl_gc_summary){.peak_bytes = TL_NOT_MEASURED, .allocation_rate = NAN};
    TL_EACH(const tl_collection, collection, &log->collections) {
        add_to_totals(&summary->generations[collection->generation], collection);
        add_to_totals(&summary->reasons[TL_MIN(collection->reason, TL_GC_REASONS - 1)], collection);
        int64_t bytes = TL_MAX(collection->bytes_before, collection->bytes_after);
        summary->peak_bytes = TL_MAX(summary->peak_bytes, bytes);
    }
    TL_EACH(const tl_collection, collection, &log->snapshot_collections) {
        add_to_totals(&summary->snapshots, collection);
        summary->peak_bytes =
            TL_MAX(summary->peak_bytes, TL_MAX(collection->bytes_before, collection->bytes_after));
    }
    if (log->allocation_source != TL_ALLOCATION_UNKNOWN && log->allocation_span > 0)
        summary->allocation_rate =
            (double)log->allocated_bytes * TL_NS_PER_SECOND / (double)log->allocation_span;
    find_last_sizes(log, summary);
    return summarize_pauses(arena, log, summary);
}

static tl_gc_period *period_at(tl_gc_period *periods, size_t count, int64_t time) {
    size_t index = 0;
    while (index + 1 < count && periods[index].end < time) index++;
    return &periods[index];
}

void tl_divide_gc_log(const tl_gc_log *log, tl_gc_period *periods, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int64_t end = i + 1 < count ? log->duration / (int64_t)count * (int64_t)(i + 1) : log->duration;
        periods[i] = (tl_gc_period){.end = end, .bytes_after = TL_NOT_MEASURED};
    }
    TL_EACH(const tl_gc_pause, pause, &log->pauses) {
        int64_t from = pause->start, end = pause->start + pause->duration;
        for (tl_gc_period *period = period_at(periods, count, from); period < periods + count && from < end;
             period++) {
            period->pause += TL_MIN(end, period->end) - from;
            from = period->end;
        }
    }
    TL_EACH(const tl_collection, collection, &log->collections) {
        tl_gc_period *period = period_at(periods, count, collection->end);
        period->collections++;
        if (collection->bytes_after == TL_NOT_MEASURED || collection->end < period->measured_at) continue;
        period->bytes_after = collection->bytes_after;
        period->measured_at = collection->end;
    }
}

typedef struct {
    int64_t pause;
    size_t index;
} ranked_collection;

static int compare_ranked(const void *left, const void *right) {
    const ranked_collection *a = left, *b = right;
    return a->pause != b->pause ? TL_COMPARE(b->pause, a->pause) : TL_COMPARE(a->index, b->index);
}

bool *tl_longest_paused(tl_arena *arena, const tl_gc_log *log, size_t count) {
    size_t all = log->collections.count;
    bool *chosen = TL_NEW(arena, bool, all);
    ranked_collection *ranking = TL_BLOCK(arena, ranked_collection, all);
    if (!chosen || !ranking) return NULL;
    for (size_t i = 0; i < all; i++) ranking[i] = (ranked_collection){log->collections.items[i].pause, i};
    tl_sort(ranking, all, sizeof *ranking, compare_ranked);
    for (size_t i = 0; i < TL_MIN(count, all); i++) chosen[ranking[i].index] = true;
    tl_block_free(arena, ranking);
    return chosen;
}
