#include "cli/page_heap.h"

#include "analyzer/heap/leaks.h"
#include "analyzer/heap/summary.h"
#include "analyzer/profile/totals.h"
#include "cli/heap_input.h"
#include "cli/type_symbols.h"
#include "writers/html/sections.h"

#include <sys/stat.h>

typedef struct {
    tl_arena *arena;
    tl_heap_summary summary;
} close_look;

static bool summarize_fully(void *context, const tl_heap *heap) {
    close_look *look = context;
    return tl_summarize_heap(look->arena, heap, TL_SUMMARY_RETAINED | TL_SUMMARY_PATHS | TL_SUMMARY_HOLDERS,
                             &look->summary);
}

static bool add_retained_bytes(tl_page *page, const tl_heap_summary *summary) {
    if (!summary->snapshot.complete) return true; // What holds what is not known.
    tl_profile profile;
    tl_profile_section section = {.profile = &profile};
    return tl_retained_profile(page->arena, summary, &profile) &&
           tl_profile_totals(page->arena, &profile, &profile.runs, TL_BY_FUNCTION, &section.functions) &&
           (!profile.runs.count || tl_page_add_profile(page, &section));
}

static bool add_series(tl_cli *cli, tl_page *page, tl_heap_series *series) {
    tl_heap_timeline timeline;
    tl_leak_report leaks;
    if (!tl_load_timeline(cli, series, &timeline) ||
        !tl_find_leaks(cli->arena, &timeline, TL_DEFAULT_MIN_GROWTH, &leaks) ||
        !tl_add_allocation_sites(tl_symbols_of(series), &leaks))
        return false;
    // The suspects are as in the last whole snapshot, so that is the one to explain.
    size_t whole = timeline.count;
    while (whole && !timeline.items[whole - 1].snapshot.complete) whole--;
    close_look look = {.arena = cli->arena};
    return tl_visit_heaps(cli, series, (whole ? whole : timeline.count) - 1, 1, summarize_fully, &look) &&
           tl_page_add_heap(page, &timeline, &look.summary, &leaks) &&
           add_retained_bytes(page, &look.summary);
}

static bool is_pipe(const char *path) {
    struct stat status;
    return strcmp(path, "-") == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

tl_symbol_store *tl_add_heap_to_page(tl_cli *cli, tl_page *page) {
    tl_string_array files = {0};
    TL_EACH(const char *const, path, &cli->operands) {
        if (is_pipe(*path))
            tl_warn(cli->diag, "SNAPSHOTS_SKIPPED",
                    "a pipe can be read only once, so any heap snapshots in %s are left out. Save it to a "
                    "file first.",
                    strcmp(*path, "-") == 0 ? "standard input" : *path);
        else if (!TL_PUSH(cli->arena, &files, *path))
            return NULL;
    }
    tl_heap_series *series = tl_open_heaps(cli, files.items, files.count, false);
    bool ok = series && (!tl_heap_series_length(series) || add_series(cli, page, series));
    tl_symbol_store *store = ok ? tl_symbols_of(series)->store : NULL;
    tl_heap_series_free(series);
    return store;
}
