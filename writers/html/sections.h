// The sections of a report. Each returns false when the page's diag holds an error.
#pragma once

#include "model/gc.h"
#include "model/totals.h"
#include "model/trace.h"
#include "writers/html/page.h"

// `options` are those that narrowed the report, as typed; `metric` is the one to show first.
bool tl_page_add_recording(tl_page *page, const tl_trace_array *traces, const char *options,
                           tl_metric metric);

typedef struct {
    const tl_profile *profile;
    int64_t from, to;    // The time to show.
    bool is_main;        // It gets most of the room.
    int64_t idle_weight; // Left out as waiting.
    tl_totals functions, labels;
} tl_profile_section;

// A member named after the metric.
bool tl_page_add_profile(tl_page *page, const tl_profile_section *section);

bool tl_page_add_gc(tl_page *page, const tl_capture *capture, const tl_gc_log *log,
                    const tl_gc_summary *summary);
