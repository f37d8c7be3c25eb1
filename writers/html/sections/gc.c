#include "writers/html/sections/sections.h"

enum {
    MOST_COLLECTIONS = 2000
};

static void write_measured(tl_json *json, const char *key, int64_t value) {
    if (value == TL_NOT_MEASURED)
        tl_json_null(json, key);
    else
        tl_json_integer(json, key, value);
}

// The one to draw of several neighbours: that of the oldest generation, and then with the longest pause.
static const tl_collection *most_notable(const tl_collection *first, size_t count) {
    const tl_collection *best = first;
    for (const tl_collection *other = first + 1; other < first + count; other++)
        if (other->generation != best->generation ? other->generation > best->generation
                                                  : other->pause > best->pause)
            best = other;
    return best;
}

bool tl_page_add_gc(tl_page *page, const tl_gc_log *log, const tl_gc_summary *summary, int64_t unix_ns) {
    tl_json *json = &page->json;
    size_t count = log->collections.count, stride = (count + MOST_COLLECTIONS - 1) / MOST_COLLECTIONS;
    tl_json_begin_object(json, "gc");
    tl_json_milliseconds(json, "unix_ms", unix_ns);
    tl_json_integer(json, "duration", log->duration);
    tl_json_unsigned(json, "count", count);
    tl_json_integer(json, "total_pause", summary->total_pause);
    tl_json_number(json, "pause_share", summary->pause_share);
    tl_json_integer(json, "longest_pause", summary->longest_pause);
    write_measured(json, "peak_bytes", summary->peak_bytes);
    tl_json_number(json, "allocation_rate", summary->allocation_rate);
    tl_json_begin_array(json, "collections");
    for (size_t i = 0; i < count; i += stride) {
        const tl_collection *collection = most_notable(&log->collections.items[i], TL_MIN(stride, count - i));
        tl_json_begin_object(json, NULL);
        tl_json_integer(json, "time", collection->start);
        tl_json_integer(json, "generation", collection->generation);
        tl_json_string(json, "reason", tl_gc_reason_name(collection->reason));
        write_measured(json, "pause", collection->pause);
        write_measured(json, "before", collection->bytes_before);
        write_measured(json, "after", collection->bytes_after);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
    tl_json_end_object(json);
    return tl_ok(page->arena->diag);
}
