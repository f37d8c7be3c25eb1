#include "library/leaks.h"

#include "analyzer/heap/summary.h"
#include "analyzer/leaks/leaks.h"
#include "analyzer/leaks/unmanaged.h"
#include "library/heaps.h"
#include "library/leak_lines.h"
#include "library/process_samples.h"

enum {
    SNAPSHOTS_FOR_HIGH = 4
};

static size_t count_whole(const tl_catalogue *catalogue) {
    size_t whole = 0;
    for (size_t i = 0; i < tl_snapshot_count(catalogue); i++) whole += tl_snapshot_at(catalogue, i)->complete;
    return whole;
}

// As when two wildcards overlap.
static bool repeats_previous(const tl_heap_history *history, size_t index) {
    return index && strcmp(history->items[index].snapshot.name, history->items[index - 1].snapshot.name) == 0;
}

static void warn_of_repeats(tl_diag *diag, const tl_heap_history *history) {
    for (size_t i = 0; i < history->count; i++) {
        if (!repeats_previous(history, i)) continue;
        TL_WARN(diag, snapshot_given_twice, history->items[i].snapshot.name);
        return;
    }
}

// Snapshots of another recording than the last one's are passed over.
bool tl_add_process_memory(tl_arena *arena, const tl_process_samples *samples, const tl_heap_history *history,
                           tl_leak_report *report) {
    tl_heap_moment *moments = TL_NEW(arena, tl_heap_moment, history->count);
    for (size_t i = 0; moments && i < history->count; i++) {
        const tl_snapshot *snapshot = &history->items[i].snapshot;
        if (snapshot->recording == TL_LAST(history).snapshot.recording)
            moments[i] = (tl_heap_moment){snapshot->clock_ns, snapshot->space, true};
    }
    return moments && tl_measure_process_memory(arena, samples, moments, history->count, &report->process);
}

bool tl_query_leaks(tl_catalogue *catalogue, tl_arena *arena, const tl_leak_request *request,
                    tl_leak_result *result) {
    if (!tl_require_snapshots(catalogue)) return false;
    // With nothing to compare, the largest holders are the best guess.
    unsigned last_parts = request->last_parts | (count_whole(catalogue) == 1 ? TL_SUMMARY_HOLDERS : 0);
    if (!tl_query_history(catalogue, arena, last_parts, &result->history)) return false;
    warn_of_repeats(tl_catalogue_diag(catalogue), &result->history);
    tl_process_samples samples =
        tl_process_samples_of(catalogue, TL_LAST(&result->history).snapshot.recording);
    return tl_find_leaks(arena, &result->history, request->min_growth, &result->report) &&
           tl_locate_leaks(catalogue, arena, &result->report) &&
           tl_add_process_memory(arena, &samples, &result->history, &result->report);
}

// A leak whose types take turns to grow has a longer streak than any of its suspects.
static bool reaches(const tl_leak_report *report, tl_confidence confidence) {
    TL_EACH(const tl_leak, leak, &report->leaks) {
        if (leak->confidence >= confidence) return true;
    }
    return report->suspects.count && report->suspects.items[0].confidence >= confidence;
}

bool tl_check_leak_gate(const tl_catalogue *catalogue, const tl_leak_result *result, tl_confidence confidence,
                        bool *tripped) {
    tl_diag *diag = tl_catalogue_diag(catalogue);
    const tl_leak_report *report = &result->report;
    const char *input = tl_catalogue_name(catalogue);
    *tripped = reaches(report, confidence);
    if (*tripped) return true;
    if (report->whole_snapshots < 2)
        return TL_FAIL(diag, gate_needs_snapshots, input, report->whole_snapshots);
    if (repeats_previous(&result->history, tl_last_whole_snapshot(catalogue)))
        return TL_FAIL(diag, gate_on_repeat, report->last->snapshot.name);
    if (report->unnamed_growth) return TL_FAIL(diag, gate_needs_names, input, report->unnamed_growth);
    if (confidence == TL_CONFIDENCE_HIGH && report->whole_snapshots < SNAPSHOTS_FOR_HIGH)
        TL_WARN(diag, gate_out_of_reach, report->whole_snapshots);
    return true;
}
