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

static void write_collection(tl_json *json, const tl_collection *collection) {
    tl_json_begin_object(json, NULL);
    tl_json_integer(json, "time", collection->start);
    tl_json_integer(json, "generation", collection->generation);
    tl_json_string(json, "reason", tl_gc_reason_name(collection->reason));
    write_measured(json, "pause", collection->pause);
    write_measured(json, "before", collection->bytes_before);
    write_measured(json, "after", collection->bytes_after);
    tl_json_end_object(json);
}

static void write_collections(tl_json *json, const tl_collection_array *all) {
    size_t stride = (all->count + MOST_COLLECTIONS - 1) / MOST_COLLECTIONS;
    tl_json_begin_array(json, "collections");
    for (size_t i = 0; i < all->count; i += stride)
        write_collection(json, most_notable(&all->items[i], TL_MIN(stride, all->count - i)));
    tl_json_end_array(json);
}

// Only the traces of one process belong on one clock.
static void write_parts(tl_json *json, const tl_trace_array *traces) {
    tl_json_begin_array(json, "parts");
    TL_EACH(tl_trace *const, trace, traces) {
        const tl_capture *capture = &(*trace)->capture, *first = &traces->items[0]->capture;
        bool has_clock = capture == first || tl_same_process(capture, first);
        tl_json_begin_object(json, NULL);
        tl_json_milliseconds(json, "unix_ms", has_clock ? capture->start_unix_ns : 0);
        tl_json_integer(json, "duration", (*trace)->gc.duration);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

bool tl_page_add_gc(tl_page *page, const tl_gc_log *log, const tl_gc_summary *summary,
                    const tl_trace_array *traces) {
    tl_json *json = &page->json;
    tl_json_begin_object(json, "gc");
    tl_json_unsigned(json, "count", log->collections.count);
    tl_json_integer(json, "total_pause", summary->total_pause);
    tl_json_number(json, "pause_share", summary->pause_share);
    tl_json_integer(json, "longest_pause", summary->longest_pause);
    write_parts(json, traces);
    write_collections(json, &log->collections);
    tl_json_end_object(json);
    return tl_ok(page->arena->diag);
}
