#include "base/text.h"
#include "base/units.h"
#include "writers/html/sections/sections.h"

static void write_metrics(tl_json *json, const char *key, const bool is_listed[TL_TRACE_METRIC_COUNT]) {
    tl_json_begin_array(json, key);
    for (int metric = 0; metric < TL_TRACE_METRIC_COUNT; metric++)
        if (is_listed[metric]) tl_json_string(json, NULL, tl_metric_describe((tl_metric)metric)->name);
    tl_json_end_array(json);
}

static void write_capture(tl_json *json, const tl_trace *trace) {
    tl_json_begin_object(json, NULL);
    tl_json_string(json, "name", tl_base_name(trace->capture.name));
    tl_json_string(json, "runtime", trace->runtime);
    tl_json_string(json, "system", trace->operating_system);
    tl_json_string(json, "architecture", trace->architecture);
    tl_json_integer(json, "process_id", trace->capture.process_id);
    tl_json_milliseconds(json, "unix_ms", trace->capture.start_unix_ns);
    tl_json_integer(json, "duration", trace->capture.duration_ns);
    tl_json_unsigned(json, "events", trace->capture.events);
    tl_json_unsigned(json, "lost_events", trace->capture.lost_events);
    tl_json_unsigned(json, "samples", trace->samples);
    tl_json_bool(json, "heap_walk", trace->has_heap_walk);
    tl_json_bool(json, "complete", tl_capture_is_complete(&trace->capture));
    tl_json_end_object(json);
}

bool tl_page_add_recording(tl_page *page, const tl_recording_section *section) {
    tl_json *json = &page->json;
    tl_json_string(json, "options", section->options);
    tl_json_string(json, "first_metric", tl_metric_describe(section->first_metric)->name);
    write_metrics(json, "metrics", section->is_shown);
    write_metrics(json, "filtered_out", section->is_filtered_out);
    tl_json_begin_array(json, "captures");
    TL_EACH(tl_trace *const, trace, section->traces) write_capture(json, *trace);
    tl_json_end_array(json);
    return tl_ok(page->arena->diag);
}
