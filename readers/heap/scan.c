#include "readers/heap/scan.h"

#include "base/units.h"
#include "readers/heap/gcdump.h"

// Every pair of a capture's walks is compared.
enum {
    MOST_WALKS = 10 * 1000
};

static bool begin_snapshot(void *context, tl_heap **heap) {
    tl_heap_scan *scan = context;
    if (scan->snapshots.count == MOST_WALKS)
        return tl_fail(scan->arena->diag, TL_ERROR_LIMIT_EXCEEDED,
                       "%s holds over 10,000 heap walks. Take the snapshot again.", scan->file);
    tl_found_snapshot *found = TL_NEW(scan->arena, tl_found_snapshot, 1);
    if (!found) return false;
    *found = (tl_found_snapshot){.snapshot.name = scan->file,
                                 .file = scan->file,
                                 .walk = scan->snapshots.count,
                                 .graph.is_irreplaceable = scan->is_pipe};
    if (!TL_PUSH(scan->arena, &scan->snapshots, found)) return false;
    if (scan->builds_graphs) *heap = tl_begin_graph(scan->graphs, &found->graph);
    return tl_ok(scan->arena->diag);
}

static bool end_walk(void *context, const tl_walk *walk, tl_heap *heap) {
    (void)heap;
    const tl_heap_scan *scan = context;
    const tl_capture *capture = scan->names->reading;
    tl_found_snapshot *found = TL_LAST(&scan->snapshots);
    found->time = walk->time;
    found->end = walk->end;
    found->snapshot =
        (tl_snapshot){.name = scan->file,
                      .format = "nettrace",
                      .tool = "",
                      .format_version = capture->format_version,
                      .pointer_size = capture->pointer_size,
                      .process_id = capture->process_id,
                      .unix_ns = (int64_t)((uint64_t)capture->start_unix_ns + (uint64_t)walk->time),
                      .clock_ns = (int64_t)((uint64_t)capture->start_clock_ns + (uint64_t)walk->time),
                      .objects = walk->objects,
                      .bytes = walk->bytes,
                      .complete = !walk->loss,
                      .loss = walk->loss};
    return true;
}

// A busy program collects by itself while a snapshot's session is open, and the runtime walks the heap each
// time. Such a walk would count as a step without growth, which hides a leak.
static bool is_by_product(const tl_heap_scan *scan, const tl_found_snapshot *walk) {
    for (size_t i = 0; walk->cause != TL_WALK_ASKED_FOR && i < scan->snapshots.count; i++) {
        const tl_found_snapshot *other = scan->snapshots.items[i];
        if (!other->snapshot.complete || other->cause >= walk->cause) continue;
        double gap = other->walk < walk->walk ? (double)walk->time - (double)other->end
                                              : (double)other->time - (double)walk->end;
        if (walk->cause == TL_WALK_AFTER_PARTIAL_COLLECTION || gap < TL_NS_PER_SECOND) return true;
    }
    return false;
}

static bool drop_by_products(tl_heap_scan *scan, const tl_walk_causes *causes) {
    tl_found_snapshot **walks = scan->snapshots.items;
    size_t count = scan->snapshots.count, kept = 0;
    bool *dropped = TL_NEW(scan->arena, bool, count);
    if (!dropped) return false;
    for (size_t i = 0; i < count; i++) walks[i]->cause = tl_cause_of_walk(causes, walks[i]->time);
    for (size_t i = 0; i < count; i++) dropped[i] = is_by_product(scan, walks[i]);
    for (size_t i = 0; i < count; i++) {
        if (dropped[i])
            tl_drop_graph(scan->graphs, &walks[i]->graph);
        else
            walks[kept++] = walks[i];
    }
    scan->snapshots.count = kept;
    return true;
}

static bool end_capture(void *context, const tl_walk_causes *causes) {
    tl_heap_scan *scan = context;
    uint64_t lost = scan->names->capture.lost_events;
    if (scan->snapshots.count > 1 && !drop_by_products(scan, causes)) return false;
    for (size_t i = 0; i < scan->snapshots.count; i++) {
        tl_snapshot *snapshot = &scan->snapshots.items[i]->snapshot;
        snapshot->space = tl_space_at_walk(causes, scan->snapshots.items[i]->time);
        if (scan->snapshots.count > 1)
            snapshot->name = tl_format(scan->arena, "%s (walk %zu)", snapshot->name, i + 1);
        if (snapshot->loss && lost)
            snapshot->loss = tl_format(scan->arena, "%s (events lost in the whole file: %s)", snapshot->loss,
                                       tl_show_count((int64_t)lost).text);
    }
    return tl_ok(scan->arena->diag);
}

bool tl_prepare_walk_scan(tl_heap_scan *scan, const char *file, tl_shared_names *shared,
                          tl_nettrace_readers *readers) {
    scan->file = tl_copy_string(scan->arena, file);
    scan->names = TL_NEW(scan->arena, tl_type_names, 1);
    if (!scan->file || !scan->names) return false;
    *scan->names = (tl_type_names){.arena = scan->arena, .shared = shared};
    readers->consumers[0] = tl_type_names_consumer(scan->names);
    tl_walk_sink sink = {scan, scan->graphs->keeps_addresses, begin_snapshot, end_walk, end_capture};
    return tl_heap_walk_consumer(scan->arena, sink, &readers->consumers[1]);
}

static bool refuse_gcdump(const tl_heap_scan *scan, const char *problem) {
    return tl_fail(scan->arena->diag, TL_ERROR_DAMAGED_INPUT,
                   "%s %s, and cannot be used. Copy it again, or take a new snapshot.", scan->file, problem);
}

bool tl_scan_gcdump(tl_heap_scan *scan, const tl_input *input) {
    tl_heap *heap = NULL;
    const char *problem = NULL;
    if (!(scan->file = tl_copy_string(scan->arena, input->stream->name)) || !begin_snapshot(scan, &heap) ||
        !tl_read_gcdump(scan->arena, input->stream, scan->graphs->keeps_addresses,
                        &TL_LAST(&scan->snapshots)->snapshot, heap, &problem))
        return false;
    if (!problem) return true;
    tl_discard_scan(scan);
    if (!input->member) return refuse_gcdump(scan, problem);
    return TL_DAMAGE(scan->arena->diag, gcdump_skipped, scan->file, problem);
}

void tl_discard_scan(tl_heap_scan *scan) {
    for (size_t i = 0; i < scan->snapshots.count; i++)
        tl_drop_graph(scan->graphs, &scan->snapshots.items[i]->graph);
    scan->snapshots.count = 0;
}

typedef struct {
    tl_graph_store *graphs;
    tl_found_snapshot *wanted;
    size_t walks;
    bool is_built;
} rebuilder;

static bool begin_wanted_walk(void *context, tl_heap **heap) {
    rebuilder *self = context;
    if (self->walks++ == self->wanted->walk) *heap = tl_begin_graph(self->graphs, &self->wanted->graph);
    return tl_ok(self->graphs->diag);
}

static bool end_wanted_walk(void *context, const tl_walk *walk, tl_heap *heap) {
    rebuilder *self = context;
    const tl_snapshot *scanned = &self->wanted->snapshot;
    self->is_built = heap && walk->objects == scanned->objects && walk->bytes == scanned->bytes;
    return !heap;
}

static bool rebuild_walk(tl_graph_store *graphs, tl_found_snapshot *found, tl_stream *stream) {
    tl_arena scratch = tl_arena_new(graphs->diag);
    rebuilder self = {.graphs = graphs, .wanted = found};
    tl_walk_sink sink = {&self, graphs->keeps_addresses, begin_wanted_walk, end_wanted_walk, NULL};
    tl_nettrace_readers readers = {0};
    tl_capture capture;
    if (tl_heap_walk_consumer(&scratch, sink, &readers.consumers[0]))
        tl_read_nettrace(&scratch, stream, &readers, &capture);
    tl_arena_free(&scratch);
    return self.is_built;
}

static bool rebuild_gcdump(const tl_heap_scan *scan, tl_found_snapshot *found, tl_stream *stream) {
    tl_heap *heap = tl_begin_graph(scan->graphs, &found->graph);
    const char *problem = NULL;
    return heap &&
           tl_read_gcdump(scan->arena, stream, scan->graphs->keeps_addresses, &found->snapshot, heap,
                          &problem) &&
           (!problem || refuse_gcdump(scan, problem));
}

bool tl_rebuild_graph(const tl_heap_scan *scan, tl_found_snapshot *found, tl_stream *stream) {
    bool ok = scan->names ? rebuild_walk(scan->graphs, found, stream) : rebuild_gcdump(scan, found, stream);
    if (!ok) tl_drop_graph(scan->graphs, &found->graph);
    return ok;
}

static bool count_walks(void *context, const tl_input *input) {
    tl_heap_scan *scan = context;
    tl_shared_names shared = {.arena = scan->arena};
    tl_nettrace_readers readers = {0};
    tl_capture capture;
    return input->kind != TL_INPUT_NETTRACE ||
           (tl_prepare_walk_scan(scan, input->stream->name, &shared, &readers) &&
            tl_read_nettrace(scan->arena, input->stream, &readers, &capture));
}

bool tl_count_last_walk(tl_diag *diag, const char *path, tl_snapshot *snapshot) {
    tl_arena scratch = tl_arena_new(diag);
    tl_heap_scan scan = {.arena = &scratch, .graphs = &(tl_graph_store){.diag = diag}};
    bool ok = tl_visit_inputs(diag, path, count_walks, &scan);
    if (ok && scan.snapshots.count) {
        const tl_snapshot *last = &TL_LAST(&scan.snapshots)->snapshot;
        *snapshot = (tl_snapshot){.objects = last->objects, .bytes = last->bytes, .complete = last->complete};
    }
    tl_arena_free(&scratch);
    return ok;
}
