#include "analyzer/requests/tracks.h"

#include "analyzer/pattern.h"

typedef struct {
    tl_arena *scratch;
    tl_profile *profile;
    const tl_request_log *log;
    tl_timeline *timeline;
    tl_i64_array row_ends;
    uint32_t next_row;
} track_layout;

typedef struct {
    int64_t start;
    uint32_t index;
} timed_index;

typedef TL_ARRAY(timed_index) timed_indices;

static int compare_starts(const void *left, const void *right) {
    const timed_index *a = left, *b = right;
    return a->start != b->start ? TL_COMPARE(a->start, b->start) : TL_COMPARE(a->index, b->index);
}

// The first of the top rows that is free. The rest are tried in turn, so that the search stays short.
static uint32_t take_row(track_layout *layout, const tl_request *request) {
    const uint32_t top_rows = 256;
    uint32_t count = (uint32_t)layout->row_ends.count, row = 0;
    while (row < TL_MIN(count, top_rows) && layout->row_ends.items[row] > request->start) row++;
    if (row == top_rows && count > top_rows) row = top_rows + layout->next_row++ % (count - top_rows);
    if (row == count || layout->row_ends.items[row] > request->start)
        return TL_PUSH(layout->scratch, &layout->row_ends, request->end) ? count : TL_NONE;
    layout->row_ends.items[row] = request->end;
    return row;
}

static bool add_mark(track_layout *layout, tl_request_mark mark) {
    mark.name = tl_profile_string(layout->profile, mark.name);
    if (mark.path) mark.path = tl_profile_string(layout->profile, mark.path);
    return tl_ok(layout->scratch->diag) && TL_PUSH(layout->profile->arena, &layout->timeline->requests, mark);
}

// Slices of one row must nest, so a call that overlaps the one before is left out.
static bool add_request(track_layout *layout, const tl_request *request) {
    const tl_request_log *log = layout->log;
    uint32_t row = take_row(layout, request);
    tl_request_mark mark = {request->start,
                            request->end - request->start,
                            row,
                            request->status,
                            tl_interned_string(&log->endpoints, request->endpoint),
                            log->paths.items + request->path};
    if (row == TL_NONE || !add_mark(layout, mark)) return false;
    tl_index_range calls = tl_calls_of(log, request);
    int64_t free_from = request->start + 1;
    for (uint32_t i = calls.first; i < calls.end; i++) {
        const tl_request_call *call = &log->calls.items[i];
        if (call->start < free_from || call->end >= request->end) continue;
        free_from = call->end + 1;
        mark = (tl_request_mark){call->start, call->end - call->start, row,
                                 .name = tl_interned_string(&log->names, call->name)};
        if (!add_mark(layout, mark)) return false;
    }
    return true;
}

static bool lay_out(track_layout *layout, const tl_filter *filter, tl_pattern *pattern) {
    const tl_request_log *log = layout->log;
    timed_indices kept = {0};
    for (uint32_t i = 0; i < log->requests.count; i++) {
        const tl_request *request = &log->requests.items[i];
        if (request->end >= filter->from && request->start < filter->to &&
            (!pattern ||
             tl_pattern_matches(pattern, tl_interned_string(&log->endpoints, request->endpoint))) &&
            !TL_PUSH(layout->scratch, &kept, (timed_index){request->start, i}))
            return false;
    }
    TL_SORT(&kept, compare_starts);
    TL_EACH(const timed_index, next, &kept) {
        if (!add_request(layout, &log->requests.items[next->index])) return false;
    }
    return true;
}

bool tl_add_request_marks(tl_profile *profile, const tl_trace *trace, const tl_filter *filter,
                          tl_timeline *timeline) {
    tl_arena scratch = tl_arena_new(profile->arena->diag);
    track_layout layout = {&scratch, profile, &trace->requests, .timeline = timeline};
    tl_pattern *pattern = filter->endpoint ? tl_pattern_new(&scratch, "endpoint", filter->endpoint) : NULL;
    bool ok = tl_ok(scratch.diag) && lay_out(&layout, filter, pattern);
    tl_pattern_free(pattern);
    tl_arena_free(&scratch);
    return ok;
}
