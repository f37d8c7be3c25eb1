#include "library/report_heap.h"

#include "analyzer/heap/summary.h"
#include "analyzer/leaks/leaks.h"
#include "analyzer/profile/totals.h"
#include "library/leaks.h"
#include "library/snapshots.h"
#include "writers/html/sections/sections.h"

static bool add_retained_bytes(tl_page *page, const tl_heap_summary *summary) {
    if (!summary->snapshot.complete) return true; // What holds what is not known.
    tl_profile profile;
    tl_profile_section section = {.profile = &profile};
    return tl_retained_profile(page->arena, summary, &profile) &&
           tl_profile_totals(page->arena, &profile, TL_BY_FUNCTION, &section.functions) &&
           (tl_profile_is_empty(&profile) ||
            (tl_digest_section(page->arena, &section) && tl_page_add_profile(page, &section)));
}

bool tl_add_heap_to_page(tl_catalogue *inputs, tl_page *page, tl_leak_report *report) {
    *report = (tl_leak_report){0};
    if (!tl_snapshot_count(inputs)) return true;
    tl_leak_request request = {TL_DEFAULT_MIN_GROWTH, TL_SUMMARY_RETAINED | TL_SUMMARY_HOLDERS};
    tl_leak_result leaks;
    if (!tl_query_leaks(inputs, page->arena, &request, &leaks)) return false;
    *report = leaks.report;
    // The suspects are as in the last whole snapshot, so that is the one to explain.
    const tl_heap_summary *shown = &leaks.history.items[tl_last_whole_snapshot(inputs)];
    return tl_page_add_heap(page, &leaks.history, shown, &leaks.report) && add_retained_bytes(page, shown);
}
