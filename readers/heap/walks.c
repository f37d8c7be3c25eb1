#include "readers/heap/walks.h"

#include "base/saturate.h"
#include "base/units.h"
#include "dotnet/events.h"
#include "readers/heap/walk_graph.h"
#include "readers/trace/gc_events.h"

enum {
    OLDEST_GENERATION = 2,
    INDUCED = 1,
    CAUSE_BITS = 3,
    NUMBERED_STREAMS = TL_EVENT_BULK_EDGES - TL_EVENT_BULK_ROOTS + 1,
    MOST_MEAN_DISORDER = 30000, // How many later collections a collection's event may follow, on average.
};

typedef struct {
    uint32_t next_index;
    bool has_gap;
} numbered_stream;

typedef struct {
    bool is_open;
    bool is_settled; // Its thread has gone on to other things, so later losses are not the walk's.
    uint64_t thread;
    int64_t first_time, last_time;
    numbered_stream streams[NUMBERED_STREAMS];
    uint64_t objects, bytes, claimed_edges, edges, lost_events, skipped_indices;
    bool is_garbled;
    tl_walk_graph graph; // Its heap is NULL when the walk is only counted.
} open_walk;

typedef struct {
    tl_arena *arena;
    tl_walk_sink sink;
    const tl_capture *capture;
    bool stopped, ends_early;
    // When collections began and ended, in order. With server GC, another thread than the walk's says so.
    tl_i64_array boundaries;
    uint64_t disorder;
    tl_walk_causes causes;
    uint64_t losses_seen, losses_ahead_of_walk;
    tl_byte_array statics; // They have no index, so only what follows them tells which walk they belong to.
    open_walk walk;
} walk_reader;

static bool boundary_between(const walk_reader *reader, int64_t after, int64_t until) {
    const tl_i64_array *times = &reader->boundaries;
    return tl_count_up_to(times->items, times->count, until) >
           tl_count_up_to(times->items, times->count, after);
}

static bool commit_statics(walk_reader *reader) {
    tl_cursor entries = tl_cursor_of(reader->statics.items, reader->statics.count);
    reader->statics.count = 0;
    return !reader->walk.graph.heap || tl_walk_add_statics(&reader->walk.graph, entries);
}

// A file that is cut off after the collection's end has all of the walk.
static const char *describe_loss(walk_reader *reader) {
    const open_walk *walk = &reader->walk;
    uint64_t lost = TL_MAX(walk->lost_events, walk->skipped_indices);
    bool is_cut = reader->ends_early && !boundary_between(reader, walk->last_time, INT64_MAX);
    if (!lost && !is_cut && !walk->is_garbled && walk->objects && walk->edges == walk->claimed_edges)
        return NULL;
    const char *cause = "its end is missing";
    if (walk->is_garbled)
        cause = "some of its events are garbled";
    else if (lost)
        cause =
            tl_format(reader->arena, "it lost %s event%s%s", tl_show_count((int64_t)lost).text,
                      tl_plural(lost), reader->capture->damaged_bytes ? " to damage" : " to a full buffer");
    if (!cause) return NULL;
    return tl_format(
        reader->arena, "%s; the %s objects that arrived have %s references, and %s references arrived", cause,
        tl_show_count((int64_t)walk->objects).text, tl_show_count((int64_t)walk->claimed_edges).text,
        tl_show_count((int64_t)walk->edges).text);
}

static bool close_walk(walk_reader *reader) {
    open_walk *walk = &reader->walk;
    if (!walk->is_open) return true;
    walk->is_open = false;
    tl_walk facts = {walk->first_time, walk->last_time, (int64_t)walk->objects, (int64_t)walk->bytes,
                     describe_loss(reader)};
    reader->stopped = !tl_ok(reader->arena->diag) ||
                      (walk->graph.heap && !tl_walk_finish(&walk->graph, reader->sink.keep_addresses)) ||
                      !reader->sink.end(reader->sink.context, &facts, walk->graph.heap);
    return !reader->stopped;
}

// Opens a walk for the event, unless it continues the open one.
static bool enter_walk(walk_reader *reader, const tl_event *event, bool restarts) {
    open_walk *walk = &reader->walk;
    bool is_later = walk->is_open && boundary_between(reader, walk->last_time, event->time);
    if (is_later && !commit_statics(reader)) return false;
    if ((is_later || restarts) && !close_walk(reader)) return false;
    if (!walk->is_open) {
        *walk = (open_walk){.is_open = true, .first_time = event->time, .last_time = event->time};
        walk->graph.pointer_size = reader->capture->pointer_size;
        if (!reader->sink.begin(reader->sink.context, &walk->graph.heap)) return false;
    }
    walk->thread = event->capture_thread_id;
    walk->last_time = TL_MAX(walk->last_time, event->time);
    walk->is_settled = false;
    walk->lost_events += reader->losses_ahead_of_walk;
    reader->losses_ahead_of_walk = 0;
    return true;
}

// The events lost just before the one being handled, on its thread.
static uint64_t new_losses(walk_reader *reader) {
    uint64_t lost = reader->capture->lost_events - reader->losses_seen;
    reader->losses_seen = reader->capture->lost_events;
    return lost;
}

static bool on_statics(void *context, const tl_event *event) {
    walk_reader *reader = context;
    reader->losses_ahead_of_walk += new_losses(reader);
    if (!enter_walk(reader, event, false)) return false;
    tl_cursor cursor = tl_payload(event);
    uint32_t count = tl_read_u32(&cursor);
    tl_take(&cursor, sizeof(uint64_t) + sizeof(uint16_t)); // The domain and the runtime instance.
    const uint8_t *entries = cursor.at;
    while (count && tl_skip_static_entry(&cursor)) count--;
    reader->walk.is_garbled |= cursor.failed;
    size_t size = cursor.failed ? 0 : (size_t)(cursor.at - entries);
    if (!TL_RESERVE(reader->arena, &reader->statics, size + 1)) return false;
    memcpy(reader->statics.items + reader->statics.count, entries, size);
    reader->statics.count += size;
    return true;
}

static size_t entry_size(uint32_t id, size_t pointer_size) {
    if (id == TL_EVENT_BULK_NODES) return pointer_size + TL_NODE_ENTRY_REST;
    if (id == TL_EVENT_BULK_EDGES) return pointer_size + TL_EDGE_ENTRY_REST;
    return id == TL_EVENT_BULK_ROOTS ? 2 * pointer_size + TL_ROOT_ENTRY_REST : 3 * pointer_size;
}

// False if the figures are impossible.
static bool count_nodes(open_walk *walk, const uint8_t *entries, uint32_t count) {
    size_t pointer_size = walk->graph.pointer_size;
    uint64_t bytes = walk->bytes, edges = walk->claimed_edges;
    for (uint32_t i = 0; i < count; i++, entries += pointer_size + TL_NODE_ENTRY_REST) {
        uint64_t size = tl_load_u64(entries + pointer_size),
                 claimed = tl_load_u64(entries + pointer_size + 16);
        if (size > TL_MOST_HEAP_BYTES - bytes || claimed > TL_MOST_HEAP_BYTES - edges) return false;
        bytes += size;
        edges += claimed;
    }
    walk->objects += count;
    walk->bytes = bytes;
    walk->claimed_edges = edges;
    return true;
}

static bool on_numbered(void *context, const tl_event *event) {
    walk_reader *reader = context;
    open_walk *walk = &reader->walk;
    uint32_t id = event->type->id;
    numbered_stream *stream = &walk->streams[id - TL_EVENT_BULK_ROOTS];
    tl_cursor cursor = tl_payload(event);
    uint32_t index = tl_read_u32(&cursor), count = tl_read_u32(&cursor);
    tl_read_u16(&cursor); // The runtime instance.
    const uint8_t *entries =
        tl_take(&cursor, (uint64_t)count * entry_size(id, reader->capture->pointer_size));
    reader->losses_ahead_of_walk += new_losses(reader);
    if (!enter_walk(reader, event, !cursor.failed && index == 0 && stream->next_index) ||
        !commit_statics(reader))
        return false;

    if (cursor.failed || index < stream->next_index ||
        (id == TL_EVENT_BULK_NODES && !count_nodes(walk, entries, count))) {
        stream->has_gap = walk->is_garbled = true;
        return true;
    }
    walk->skipped_indices += index - stream->next_index;
    stream->has_gap |= index != stream->next_index;
    stream->next_index = index + 1;
    if (id == TL_EVENT_BULK_EDGES) walk->edges += count;
    if (!walk->graph.heap) return true;
    if (id == TL_EVENT_BULK_NODES) return tl_walk_add_nodes(&walk->graph, entries, count, !stream->has_gap);
    if (id == TL_EVENT_BULK_EDGES) return stream->has_gap || tl_walk_add_edges(&walk->graph, entries, count);
    return id == TL_EVENT_BULK_ROOTS ? tl_walk_add_roots(&walk->graph, entries, count)
                                     : tl_walk_add_dependents(&walk->graph, entries, count);
}

// The next event of the walk's thread shows whether the walk's last events were lost.
static bool on_other(void *context, const tl_event *event) {
    walk_reader *reader = context;
    open_walk *walk = &reader->walk;
    uint64_t lost = new_losses(reader);
    if (walk->is_open && !walk->is_settled && event->capture_thread_id == walk->thread) {
        walk->lost_events += lost;
        walk->is_settled = boundary_between(reader, walk->last_time, event->time);
    } else if (event->type->provider == TL_PROVIDER_RUNTIME && event->type->id == TL_EVENT_BULK_TYPE) {
        reader->losses_ahead_of_walk += lost;
    }
    return true;
}

static bool on_boundary(void *context, const tl_event *event) {
    walk_reader *reader = context;
    tl_i64_array *times = &reader->boundaries;
    size_t place = tl_count_up_to(times->items, times->count, event->time);
    if ((reader->disorder += times->count - place) / MOST_MEAN_DISORDER > times->count)
        return tl_fail(reader->arena->diag, TL_ERROR_LIMIT_EXCEEDED,
                       "%s has its collections in an order that no runtime writes. Take the snapshot again.",
                       reader->capture->name);
    if (!TL_RESERVE(reader->arena, times, 1)) return false;
    memmove(times->items + place + 1, times->items + place, (times->count++ - place) * sizeof *times->items);
    times->items[place] = event->time;
    reader->losses_ahead_of_walk = 0;
    return on_other(context, event);
}

static bool on_collection_start(void *context, const tl_event *event) {
    walk_reader *reader = context;
    tl_cursor cursor = tl_payload(event);
    tl_read_u32(&cursor); // Its number.
    uint32_t generation = tl_read_u32(&cursor), reason = tl_read_u32(&cursor);
    tl_walk_cause cause = cursor.failed                    ? TL_WALK_ASKED_FOR
                          : generation < OLDEST_GENERATION ? TL_WALK_AFTER_PARTIAL_COLLECTION
                          : reason == INDUCED              ? TL_WALK_ASKED_FOR
                                                           : TL_WALK_AFTER_FULL_COLLECTION;
    return TL_PUSH(reader->arena, &reader->causes.starts, (event->time & ~(int64_t)CAUSE_BITS) | cause) &&
           on_boundary(context, event);
}

tl_walk_cause tl_cause_of_walk(const tl_walk_causes *causes, int64_t time) {
    size_t count = tl_count_up_to(causes->starts.items, causes->starts.count, time | CAUSE_BITS);
    return count ? (tl_walk_cause)(causes->starts.items[count - 1] & CAUSE_BITS) : TL_WALK_ASKED_FOR;
}

static bool on_space_report(void *context, const tl_event *event) {
    walk_reader *reader = context;
    tl_space_report report = {.time = event->time};
    tl_gc_history history;
    if (event->type->id == TL_EVENT_GC_DYNAMIC) {
        if (!tl_read_committed_bytes(event, &report.space.committed_before)) return on_other(context, event);
    } else if (tl_read_heap_history(event, reader->capture->pointer_size, &history)) {
        report.space = (tl_heap_space){true, history.free_after, history.bytes_before, 0};
    }
    return TL_PUSH(reader->arena, &reader->causes.reports, report) && on_other(context, event);
}

static size_t first_report_from(const tl_walk_causes *causes, int64_t time) {
    size_t low = 0;
    for (size_t high = causes->reports.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (causes->reports.items[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// With server GC each heap has a report of its own.
tl_heap_space tl_space_at_walk(const tl_walk_causes *causes, int64_t time) {
    const tl_i64_array *starts = &causes->starts;
    size_t count = tl_count_up_to(starts->items, starts->count, time | CAUSE_BITS);
    tl_heap_space space = {0};
    if (!count) return space;
    size_t end =
        count < starts->count ? first_report_from(causes, starts->items[count]) : causes->reports.count;
    for (size_t i = first_report_from(causes, starts->items[count - 1] & ~(int64_t)CAUSE_BITS); i < end;
         i++) {
        const tl_heap_space *part = &causes->reports.items[i].space;
        space.is_known |= part->is_known;
        space.free_bytes = tl_add_saturating(space.free_bytes, part->free_bytes);
        space.bytes_before = tl_add_saturating(space.bytes_before, part->bytes_before);
        if (!space.committed_before) space.committed_before = part->committed_before;
    }
    return space;
}

static bool on_sequence_point(void *context) {
    walk_reader *reader = context;
    open_walk *walk = &reader->walk;
    uint64_t lost = new_losses(reader);
    if (!walk->is_open || walk->is_settled) return true;
    walk->lost_events += lost;
    walk->is_settled = boundary_between(reader, walk->last_time, INT64_MAX);
    return true;
}

static tl_event_handler select_handler(void *context, const tl_event_type *type) {
    (void)context;
    if (type->provider != TL_PROVIDER_RUNTIME) return on_other;
    if (type->id == TL_EVENT_GC_START) return on_collection_start;
    if (type->id == TL_EVENT_GC_END) return on_boundary;
    if (type->id == TL_EVENT_GC_PER_HEAP_HISTORY || type->id == TL_EVENT_GC_DYNAMIC) return on_space_report;
    if (type->id >= TL_EVENT_BULK_ROOTS && type->id <= TL_EVENT_BULK_EDGES) return on_numbered;
    return type->id == TL_EVENT_BULK_STATICS ? on_statics : on_other;
}

static void on_start(void *context, const tl_capture *capture) {
    ((walk_reader *)context)->capture = capture;
}

static bool on_end(void *context) {
    walk_reader *reader = context;
    reader->ends_early = !tl_capture_is_complete(reader->capture);
    bool ok = !reader->stopped && (!reader->walk.is_open || (commit_statics(reader) && close_walk(reader)));
    TL_RELEASE(reader->arena, &reader->boundaries);
    TL_RELEASE(reader->arena, &reader->statics);
    TL_SORT(&reader->causes.starts, tl_compare_i64);
    TL_SORT(&reader->causes.reports, tl_compare_i64); // By their first member.
    ok = ok && (!reader->sink.finish || reader->sink.finish(reader->sink.context, &reader->causes));
    TL_RELEASE(reader->arena, &reader->causes.starts);
    TL_RELEASE(reader->arena, &reader->causes.reports);
    return ok;
}

bool tl_heap_walk_consumer(tl_arena *arena, tl_walk_sink sink, tl_event_consumer *consumer) {
    walk_reader *reader = TL_NEW(arena, walk_reader, 1);
    if (!reader) return false;
    *reader = (walk_reader){.arena = arena, .sink = sink};
    *consumer = (tl_event_consumer){.context = reader,
                                    .select = select_handler,
                                    .on_sequence_point = on_sequence_point,
                                    .on_start = on_start,
                                    .on_end = on_end};
    return true;
}
