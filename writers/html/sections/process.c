#include "writers/html/sections/sections.h"

enum {
    MOST_POINTS = 400
};

// The one to draw of several neighbours: the largest, so that no peak is lost.
static const tl_process_sample *largest_of(const tl_process_sample *first, size_t count) {
    const tl_process_sample *best = first;
    for (const tl_process_sample *other = first + 1; other < first + count; other++)
        if (other->resident_bytes > best->resident_bytes) best = other;
    return best;
}

static void write_points(tl_json *json, const tl_process_samples *samples) {
    size_t stride = (samples->count + MOST_POINTS - 1) / MOST_POINTS;
    tl_json_begin_array(json, "points");
    for (size_t i = 0; i < samples->count; i += stride) {
        const tl_process_sample *sample = largest_of(&samples->items[i], TL_MIN(stride, samples->count - i));
        if (sample->resident_bytes < 0) continue;
        tl_json_begin_object(json, NULL);
        tl_json_integer(json, "time", sample->clock_ns - samples->items[0].clock_ns);
        tl_json_integer(json, "bytes", sample->resident_bytes);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

bool tl_page_add_process(tl_page *page, const tl_process_samples *samples, int64_t unix_ns) {
    const tl_process_sample *first = &samples->items[0], *last = &TL_LAST(samples);
    tl_json *json = &page->json;
    tl_json_begin_object(json, "process");
    tl_json_milliseconds(json, "unix_ms", unix_ns);
    if (last->threads >= 0) tl_json_integer(json, "threads", last->threads);
    if (last->memory_limit >= 0) tl_json_integer(json, "memory_limit", last->memory_limit);
    if (first->throttled_ns >= 0 && last->throttled_ns > first->throttled_ns)
        tl_json_integer(json, "throttled", last->throttled_ns - first->throttled_ns);
    write_points(json, samples);
    tl_json_end_object(json);
    return tl_ok(page->arena->diag);
}
