#include "cli/input/page_heap.h"

#include "analyzer/heap/summary.h"
#include "analyzer/leaks/leaks.h"
#include "analyzer/profile/totals.h"
#include "cli/input/type_symbols.h"
#include "writers/html/sections/sections.h"

typedef struct {
    tl_arena *arena;
    tl_heap_summary *summaries;
    size_t first_full; // From this one on, summaries also have the dominators, which cost the most.
} summarizer;

static bool summarize(void *context, const tl_heap *heap) {
    const summarizer *self = context;
    size_t index = heap->number - 1;
    unsigned dominators = index >= self->first_full ? TL_SUMMARY_RETAINED | TL_SUMMARY_HOLDERS : 0;
    return tl_summarize_heap(self->arena, heap, TL_SUMMARY_PATHS | dominators, &self->summaries[index]);
}

// The suspects are as in the last whole snapshot, so that is the one to explain.
static size_t snapshot_to_show(const tl_heap_timeline *timeline) {
    size_t whole = timeline->count;
    while (whole && !timeline->items[whole - 1].snapshot.complete) whole--;
    return (whole ? whole : timeline->count) - 1;
}

static bool load_snapshots(tl_cli *cli, tl_heap_series *series, bool is_piped, tl_heap_timeline *timeline) {
    size_t length = tl_heap_series_length(series);
    summarizer self = {cli->arena, TL_NEW(cli->arena, tl_heap_summary, length), is_piped ? 0 : length - 1};
    *timeline = (tl_heap_timeline){self.summaries, length, length};
    tl_heap_series_check_order(series);
    if (!self.summaries || !tl_visit_heaps(cli, series, 0, length, summarize, &self)) return false;
    // Only now is it known which are whole. A pipe could not be read again, so all of its summaries are full.
    size_t shown = snapshot_to_show(timeline);
    if (shown >= self.first_full) return true;
    self.first_full = shown;
    return tl_visit_heaps(cli, series, shown, 1, summarize, &self);
}

static bool add_retained_bytes(tl_page *page, const tl_heap_summary *summary) {
    if (!summary->snapshot.complete) return true; // What holds what is not known.
    tl_profile profile;
    tl_profile_section section = {.profile = &profile};
    return tl_retained_profile(page->arena, summary, &profile) &&
           tl_profile_totals(page->arena, &profile, TL_BY_FUNCTION, &section.functions) &&
           (tl_profile_is_empty(&profile) || tl_page_add_profile(page, &section));
}

bool tl_add_heap_to_page(tl_cli *cli, tl_heap_series *series, tl_page *page) {
    bool has_pipe = false, is_alone = cli->operands.count == 1;
    TL_EACH(const char *const, path, &cli->operands) has_pipe |= tl_is_pipe(*path);
    if (has_pipe && !is_alone)
        tl_warn(cli->diag, "SNAPSHOTS_SKIPPED",
                "any heap snapshots in a pipe are left out when there are other inputs. Save it to a file "
                "first.");
    if (!tl_gather_heaps(cli, series)) return false;
    if (!tl_heap_series_length(series)) return true;

    tl_heap_timeline timeline;
    tl_leak_report leaks;
    if (!load_snapshots(cli, series, has_pipe && is_alone, &timeline) ||
        !tl_find_leaks(cli->arena, &timeline, TL_DEFAULT_MIN_GROWTH, &leaks) ||
        !tl_add_allocation_sites(tl_symbols_of(series), &leaks))
        return false;
    const tl_heap_summary *shown = &timeline.items[snapshot_to_show(&timeline)];
    return tl_page_add_heap(page, &timeline, shown, &leaks) && add_retained_bytes(page, shown);
}
