#include "library/gc.h"

#include "analyzer/gc/merge.h"
#include "analyzer/gc/summary.h"
#include "analyzer/leaks/unmanaged.h"
#include "library/process_samples.h"
#include "library/traces.h"

enum {
    MOST_MOMENTS = 6 // Further apart, steps rise above the noise of the youngest generation.
};

static void warn_of_gaps(tl_diag *diag, const char *name, const tl_gc_result *gc) {
    const tl_collection_totals *snapshots = &gc->summary.snapshots;
    if (!gc->log.recorded)
        TL_WARN(diag, no_gc_events, name);
    else if (!gc->log.has_program_events)
        TL_WARN(diag, only_snapshots, name);
    if (snapshots->count && gc->log.has_program_events)
        TL_WARN(diag, snapshot_pauses, snapshots->count, snapshots->pause);
    tl_warn_of_unreported_allocation(diag, &gc->log, name);
}

static bool list_longest(tl_arena *arena, size_t count, tl_gc_result *gc) {
    const bool *chosen = tl_longest_paused(arena, &gc->log, count);
    for (size_t i = 0; chosen && i < gc->log.collections.count; i++)
        if (chosen[i] && !TL_PUSH(arena, &gc->longest, gc->log.collections.items[i])) return false;
    return chosen != NULL;
}

// Snapshots are the better moments, because the process is sampled just before each.
static size_t moments_of_collections(const tl_gc_log *log, tl_heap_moment *moments) {
    bool by_snapshots = log->snapshot_collections.count > 1;
    const tl_collection_array *collections = by_snapshots ? &log->snapshot_collections : &log->collections;
    size_t count = TL_MIN(collections->count, MOST_MOMENTS);
    for (size_t i = 0; i < count; i++) {
        const tl_collection *collection =
            &collections->items[i * (collections->count - 1) / TL_MAX(count - 1, 1)];
        tl_heap_space space = {collection->bytes_before != TL_NOT_MEASURED, 0, collection->bytes_before,
                               collection->committed_before};
        moments[i] = (tl_heap_moment){collection->clock_ns, space, by_snapshots};
    }
    return count;
}

// Until a collection runs, the heap grows by what is allocated. The first sample may be from before the
// runtime.
static size_t moments_of_samples(const tl_gc_log *log, const tl_process_samples *samples,
                                 tl_heap_moment *moments) {
    size_t count = samples->count ? TL_MIN(samples->count - 1, MOST_MOMENTS) : 0;
    for (size_t i = 1; i <= count; i++) {
        tl_heap_space space = {.is_known = true,
                               .bytes_before = log->allocated_bytes / (int64_t)count * (int64_t)i};
        moments[i - 1] =
            (tl_heap_moment){samples->items[i * (samples->count - 1) / count].clock_ns, space, false};
    }
    return count;
}

static bool add_process(const tl_catalogue *catalogue, tl_arena *arena, tl_gc_result *gc) {
    tl_process_samples samples = tl_only_process_samples(catalogue);
    tl_heap_moment moments[MOST_MOMENTS];
    size_t count = moments_of_collections(&gc->log, moments);
    if (count < 2 && gc->log.allocation_source != TL_ALLOCATION_UNKNOWN)
        count = moments_of_samples(&gc->log, &samples, moments);
    return tl_measure_process_memory(arena, &samples, moments, count, &gc->process);
}

bool tl_query_gc(tl_catalogue *catalogue, tl_arena *arena, size_t longest, tl_gc_result *result) {
    *result = (tl_gc_result){0};
    const tl_trace_set *set = tl_query_traces(catalogue, TL_READ_GC);
    if (!set) return false;
    const char *name = tl_catalogue_name(catalogue);
    if (!set->traces.count)
        return set->pprofs.count ? TL_FAIL(arena->diag, gc_of_pprof, name)
                                 : TL_FAIL(arena->diag, gc_of_gcdump, name);
    if (!tl_merge_gc_logs(arena, &set->traces, &result->log) ||
        !tl_summarize_gc(arena, &result->log, &result->summary))
        return false;
    tl_divide_gc_log(&result->log, result->periods, TL_GC_PERIODS);
    warn_of_gaps(arena->diag, name, result);
    return list_longest(arena, longest, result) && add_process(catalogue, arena, result);
}
