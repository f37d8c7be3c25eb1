// What grows from snapshot to snapshot, and what holds it.
#pragma once

#include "library/catalogue.h"
#include "model/heap_results.h"

typedef struct {
    int64_t min_growth;
    unsigned last_parts; // Further TL_SUMMARY_ parts for the last whole snapshot.
} tl_leak_request;

typedef struct {
    tl_heap_history history;
    tl_leak_report report;
} tl_leak_result;

// Fails if there is no snapshot. The result is in `arena`, and points into the catalogue.
bool tl_query_leaks(tl_catalogue *catalogue, tl_arena *arena, const tl_leak_request *request,
                    tl_leak_result *result);
// Sets `tripped` if a suspect has at least this confidence. Fails if the snapshots could not have shown one.
bool tl_check_leak_gate(const tl_catalogue *catalogue, const tl_leak_result *result, tl_confidence confidence,
                        bool *tripped);
// Sets the report's `process`, as tl_query_leaks() does.
bool tl_add_process_memory(tl_arena *arena, const tl_process_samples *samples, const tl_heap_history *history,
                           tl_leak_report *report);
