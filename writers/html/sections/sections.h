// The sections of a report. Each returns false when the page's diag holds an error.
#pragma once

#include "model/findings.h"
#include "model/gc.h"
#include "model/heap_results.h"
#include "model/lines.h"
#include "model/process_samples.h"
#include "model/source.h"
#include "model/trace.h"
#include "writers/html/digest.h"
#include "writers/html/page.h"

bool tl_page_add_findings(tl_page *page, const tl_explanation *explanation);

typedef struct {
    const tl_trace_array *traces;
    const char *options; // Those that narrowed the report, as typed.
    tl_metric first_metric;
    bool is_shown[TL_TRACE_METRIC_COUNT];        // The page has a profile of the metric.
    bool is_filtered_out[TL_TRACE_METRIC_COUNT]; // It was recorded, and the options leave none of it.
} tl_recording_section;

bool tl_page_add_recording(tl_page *page, const tl_recording_section *section);

typedef struct {
    const tl_profile *profile;
    int64_t from, to; // The time to show.
    bool is_main;     // It gets most of the room.
    tl_totals functions, labels, categories;
    tl_totals unplaced; // By function, what is under no line.
    tl_line_totals lines;
    tl_digest digest;
} tl_profile_section;

// Sets `digest`. It needs no page, and so can run on any thread.
bool tl_digest_section(tl_arena *arena, tl_profile_section *section);
// A member named after the metric. The section must have its digest.
bool tl_page_add_profile(tl_page *page, const tl_profile_section *section);

// `traces` are those whose logs were joined into `log`, in that order.
bool tl_page_add_gc(tl_page *page, const tl_gc_log *log, const tl_gc_summary *summary,
                    const tl_trace_array *traces);

// There must be a sample. `unix_ns` is when the first was taken; 0 when that is not known.
bool tl_page_add_process(tl_page *page, const tl_process_samples *samples, int64_t unix_ns);

// `shown` is the summary whose types and paths are listed. It needs retained bytes.
bool tl_page_add_heap(tl_page *page, const tl_heap_history *history, const tl_heap_summary *shown,
                      const tl_leak_report *leaks);

// NULL when the diag holds an error.
typedef const tl_source *(*tl_source_finder)(void *context, const char *path);
// The files that the sections so far point into.
bool tl_page_add_sources(tl_page *page, tl_source_finder find, void *context);
