#include "base/text.h"
#include "base/units.h"
#include "writers/html/sections/sections.h"

bool tl_page_add_recording(tl_page *page, const tl_trace_array *traces, const char *options,
                           tl_metric metric) {
    tl_json *json = &page->json;
    tl_json_string(json, "options", options);
    tl_json_string(json, "first_metric", tl_metric_describe(metric)->name);
    tl_json_begin_array(json, "captures");
    for (size_t i = 0; i < traces->count; i++) {
        const tl_trace *trace = traces->items[i];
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
    tl_json_end_array(json);
    return tl_ok(page->arena->diag);
}
