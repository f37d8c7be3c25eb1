#include "analyzer/leaks/leaks.h"

#include "analyzer/leaks/accumulation.h"
#include "analyzer/leaks/entries.h"
#include "analyzer/leaks/suspects.h"

static int64_t largest_step(const tl_growth *growth) {
    int64_t largest = 0;
    for (size_t i = 0; i < growth->last->types.count; i++) {
        const tl_heap_type *type = &growth->last->types.items[i];
        if (!type->is_unnamed && !type->never_suspect) largest = TL_MAX(largest, growth->types[i].bytes);
    }
    return largest;
}

static bool explain_growth(tl_arena *arena, const tl_growth *growth, tl_leak_report *report) {
    report->largest_step = largest_step(growth);
    if (growth->unnamed_bytes >= growth->min_growth) report->unnamed_growth = growth->unnamed_bytes;
    return tl_list_leaks(arena, growth, report) && tl_find_suspects(arena, growth, report);
}

bool tl_find_leaks(tl_arena *arena, const tl_heap_history *history, int64_t min_growth,
                   tl_leak_report *report) {
    tl_arena scratch = tl_arena_new(arena->diag);
    tl_growth growth;
    bool ok = tl_measure_growth(arena, &scratch, history, TL_MAX(min_growth, 1), &growth);
    *report = (tl_leak_report){
        .whole_snapshots = growth.steps.count, .last = growth.last, .min_growth = growth.min_growth};
    if (ok && report->whole_snapshots == 1) ok = tl_find_accumulations(arena, growth.last, report);
    if (ok && report->whole_snapshots > 1) ok = explain_growth(arena, &growth, report);
    tl_arena_free(&scratch);
    return ok;
}
