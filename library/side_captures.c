#include "library/side_captures.h"

#include "analyzer/requests/joining.h"
#include "base/saturate.h"
#include "library/links.h"

static bool holds_only_events(const tl_trace *trace) {
    return !trace->code.count && !trace->modules.count && !trace->samples && !trace->is_sample_file;
}

static bool is_of_requests(const tl_trace *trace) {
    return holds_only_events(trace) && trace->requests.requests.count && !trace->stacks.ends.count;
}

static bool is_of_queue(const tl_trace *trace) {
    return holds_only_events(trace) && trace->work_items.count && !trace->requests.requests.count;
}

// The trace is the first session of its recording. NULL if it is not there.
static tl_trace *find_trace(const tl_entry_array *entries, const tl_trace_array *linked, size_t side) {
    const tl_capture *capture = &linked->items[side]->capture;
    tl_trace *first = NULL;
    int64_t longest = 0;
    for (size_t i = 0; i < linked->count; i++) {
        tl_trace *trace = linked->items[i];
        int64_t lead = 0;
        if (__builtin_sub_overflow(capture->start_clock_ns, trace->capture.start_clock_ns, &lead) ||
            lead <= longest || lead >= TL_LATEST_START_NS || trace->is_sample_file || trace->has_heap_walk ||
            entries->items[i]->recording != entries->items[side]->recording ||
            !tl_same_process(&trace->capture, capture))
            continue;
        first = trace;
        longest = lead;
    }
    return first;
}

// The log is too large to copy, so the times of the one that was read are moved to the trace's clock.
static bool join_requests(tl_arena *arena, tl_request_log *read, tl_trace *side, tl_trace *trace,
                          int64_t shift) {
    tl_shift_request_log(read, shift);
    if (!trace) return true;
    side->requests = (tl_request_log){0};
    return tl_join_request_logs(arena, read, &trace->requests, &trace->requests);
}

static bool join_queue(tl_arena *arena, tl_trace *side, tl_trace *trace, int64_t shift) {
    trace->work_items = side->work_items;
    trace->work_items.items =
        tl_block_copy(arena, side->work_items.items, side->work_items.count, sizeof(tl_work_item_event));
    if (!trace->work_items.items) return false;
    TL_EACH(tl_work_item_event, item, &trace->work_items) item->time = tl_add_saturating(item->time, shift);
    side->work_items.count = 0;
    return true;
}

static bool join(tl_arena *arena, const tl_entry_array *entries, const tl_trace_array *linked, size_t index) {
    tl_trace *side = linked->items[index], *read = entries->items[index]->trace;
    bool has_requests = is_of_requests(read);
    if (!has_requests && !is_of_queue(read)) return true;
    tl_trace *trace = find_trace(entries, linked, index);
    if (trace && (has_requests ? trace->requests.requests.count : trace->work_items.count)) trace = NULL;
    int64_t shift = trace ? side->capture.start_clock_ns - trace->capture.start_clock_ns : 0;
    if (trace)
        trace->capture.duration_ns =
            TL_MAX(trace->capture.duration_ns, tl_add_saturating(side->capture.duration_ns, shift));
    return has_requests ? join_requests(arena, &read->requests, side, trace, shift)
                        : !trace || join_queue(arena, side, trace, shift);
}

bool tl_join_side_captures(tl_arena *arena, const tl_entry_array *entries, const tl_trace_array *linked) {
    for (size_t i = 0; i < linked->count; i++)
        if (!join(arena, entries, linked, i)) return false;
    return true;
}
