#include "readers/heap/series.h"

#include "base/units.h"
#include "readers/heap/entries.h"
#include "readers/heap/gcdump.h"
#include "readers/heap/walks.h"

#include <stdio.h>
#include <sys/stat.h>

// Ordering compares every pair.
enum {
    MOST_SNAPSHOTS = 10 * 1000
};

struct tl_heap_series {
    tl_arena *arena;
    tl_series_options options;
    tl_series_entries found, ordered;
    tl_type_names_array names;
    tl_intern_table strings;
    size_t additions;
    TL_ARRAY(tl_held_graph *) graphs;
    FILE *parking; // A pipe cannot be read twice, so all but the latest of its graphs wait here.
};

tl_heap_series *tl_heap_series_new(tl_arena *arena, tl_series_options options) {
    tl_heap_series *series = TL_NEW(arena, tl_heap_series, 1);
    if (series) *series = (tl_heap_series){.arena = arena, .options = options};
    return series;
}

void tl_heap_series_free(tl_heap_series *series) {
    if (!series) return;
    for (size_t i = 0; i < series->graphs.count; i++) tl_arena_free(&series->graphs.items[i]->arena);
    if (series->parking) fclose(series->parking);
    series->parking = NULL;
}

void *tl_heap_series_context(const tl_heap_series *series) {
    return series->options.context;
}

size_t tl_heap_series_length(const tl_heap_series *series) {
    return series->ordered.count;
}

const tl_snapshot *tl_heap_series_at(const tl_heap_series *series, size_t index) {
    return &series->ordered.items[index]->snapshot;
}

static tl_held_graph *new_graph(tl_heap_series *series) {
    tl_held_graph *graph = TL_NEW(series->arena, tl_held_graph, 1);
    if (!graph || !TL_PUSH(series->arena, &series->graphs, graph)) return NULL;
    graph->arena = tl_arena_new(series->arena->diag);
    graph->heap.arena = &graph->arena;
    return graph;
}

static void drop_graph(tl_series_entry *entry) {
    if (entry->graph) tl_arena_free(&entry->graph->arena);
    entry->graph = NULL;
}

// Writes the array out and frees it, or the reverse. NULL stays NULL.
static void *move_array(tl_heap_series *series, tl_held_graph *graph, void *array, size_t count,
                        size_t size) {
    bool moved = true;
    if (!graph->is_parked) {
        moved = !array || fwrite(array, size, count, series->parking) == count;
        tl_block_free(&graph->arena, array);
        array = NULL;
    } else if ((array = tl_block_new(&graph->arena, count, size))) {
        moved = fread(array, size, count, series->parking) == count;
    }
    if (!moved) tl_fail_errno(series->arena->diag, "keep a pipe's snapshots in", "a temporary file");
    return array;
}

static bool park_or_fetch(tl_heap_series *series, tl_held_graph *graph) {
    tl_heap *heap = &graph->heap;
    if (!series->parking) series->parking = tmpfile();
    if (!series->parking || (graph->is_parked ? fseeko(series->parking, graph->parked_at, SEEK_SET)
                                              : fseeko(series->parking, 0, SEEK_END)) != 0)
        return tl_fail_errno(series->arena->diag, "keep a pipe's snapshots in", "a temporary file");
    size_t count = heap->object_count;
    if (!graph->is_parked) {
        graph->parked_at = ftello(series->parking);
        graph->edge_count = heap->edge_starts[count];
    }
    heap->object_types = move_array(series, graph, heap->object_types, count, sizeof(uint32_t));
    heap->sizes = move_array(series, graph, heap->sizes, count, sizeof(uint32_t));
    heap->edge_starts = move_array(series, graph, heap->edge_starts, count + 1, sizeof(uint32_t));
    heap->edges = move_array(series, graph, heap->edges, graph->edge_count, sizeof(uint32_t));
    if (series->options.keep_addresses)
        heap->addresses = move_array(series, graph, heap->addresses, count, sizeof(uint64_t));
    graph->is_parked = !graph->is_parked;
    return tl_ok(series->arena->diag);
}

typedef struct {
    tl_heap_series *series;
    const char *path;
    bool is_pipe;
    size_t captures, walks;
    const tl_input *input;
    tl_type_names *names;
    tl_series_entry *entry; // The one being read.
} input_scan;

static bool begin_entry(void *context, tl_heap **heap) {
    input_scan *scan = context;
    tl_heap_series *series = scan->series;
    if (series->found.count == MOST_SNAPSHOTS)
        return tl_fail(series->arena->diag, TL_ERROR_LIMIT_EXCEEDED,
                       "with %s there are over 10,000 heap snapshots. Give fewer.",
                       scan->input->stream->name);
    for (size_t i = 0; i < series->found.count; i++) {
        tl_series_entry *earlier = series->found.items[i];
        if (!earlier->graph || earlier->graph->is_parked) continue;
        if (earlier->path) drop_graph(earlier);
        if (earlier->graph && !park_or_fetch(series, earlier->graph)) return false;
    }
    tl_series_entry *entry = scan->entry = TL_NEW(series->arena, tl_series_entry, 1);
    if (!entry) return false;
    *entry = (tl_series_entry){.path = scan->is_pipe ? NULL : scan->path,
                               .file = tl_copy_string(series->arena, scan->input->stream->name),
                               .addition = series->additions,
                               .capture = scan->captures,
                               .walk = scan->walks++,
                               .order = series->found.count,
                               .names = scan->names};
    entry->snapshot.name = entry->file;
    bool is_likely_alone = series->options.read_ahead && !series->found.count && !scan->input->member;
    if ((scan->is_pipe || is_likely_alone) && (entry->graph = new_graph(series))) *heap = &entry->graph->heap;
    return tl_ok(series->arena->diag);
}

static bool end_scanned_walk(void *context, const tl_walk *walk, tl_heap *heap) {
    (void)heap;
    input_scan *scan = context;
    const tl_capture *capture = scan->names->reading;
    scan->entry->time = walk->time;
    scan->entry->end = walk->end;
    scan->entry->snapshot =
        (tl_snapshot){.name = scan->entry->file,
                      .format = "nettrace",
                      .tool = "",
                      .format_version = capture->format_version,
                      .pointer_size = capture->pointer_size,
                      .process_id = capture->process_id,
                      .unix_ns = (int64_t)((uint64_t)capture->start_unix_ns + (uint64_t)walk->time),
                      .objects = walk->objects,
                      .bytes = walk->bytes,
                      .complete = !walk->loss,
                      .loss = walk->loss};
    return TL_PUSH(scan->series->arena, &scan->series->found, scan->entry);
}

static bool drop_stray_walks(input_scan *scan, const tl_walk_causes *causes) {
    tl_series_entries *found = &scan->series->found;
    size_t count = scan->walks, first = found->count - count;
    tl_series_entry **walks = TL_NEW(scan->series->arena, tl_series_entry *, count);
    if (!walks) return false;
    for (size_t i = 0; i < count; i++) {
        walks[i] = found->items[first + i];
        walks[i]->cause = tl_cause_of_walk(causes, walks[i]->time);
    }
    found->count = first;
    for (size_t i = 0; i < count; i++) {
        if (tl_is_stray_walk(walks, count, i)) {
            drop_graph(walks[i]);
            continue;
        }
        walks[i]->order = found->count;
        scan->entry = found->items[found->count++] = walks[i];
    }
    scan->walks = found->count - first;
    return true;
}

static bool end_nettrace(void *context, const tl_walk_causes *causes) {
    input_scan *scan = context;
    tl_heap_series *series = scan->series;
    tl_type_names *names = scan->names;
    scan->captures++;
    if (scan->walks > 1 && !drop_stray_walks(scan, causes)) return false;
    for (size_t i = 0; i < scan->walks; i++) {
        tl_snapshot *snapshot = &series->found.items[series->found.count - scan->walks + i]->snapshot;
        if (scan->walks > 1)
            snapshot->name = tl_format(series->arena, "%s (walk %zu)", snapshot->name, i + 1);
        if (snapshot->loss && names->capture.lost_events)
            snapshot->loss =
                tl_format(series->arena, "%s (events lost in the whole file: %s)", snapshot->loss,
                          tl_show_count((int64_t)names->capture.lost_events).text);
    }
    if (scan->walks && !tl_capture_is_complete(&names->capture) && scan->entry->snapshot.complete)
        tl_damage(
            series->arena->diag, names->capture.cut_off ? "CUT_OFF" : "DAMAGED_BLOCKS",
            "%s is %s. Its last heap walk is whole, but the names of modules, and so nested names and source "
            "lines, may be missing.",
            names->capture.name, names->capture.cut_off ? "cut off" : "damaged");
    if (series->options.after_capture)
        series->options.after_capture(series->options.context, scan->path, scan->is_pipe, &names->capture,
                                      scan->walks);
    return tl_ok(series->arena->diag) && TL_PUSH(series->arena, &series->names, names);
}

static bool begin_nettrace(input_scan *scan, const tl_input *input, tl_nettrace_readers *readers) {
    tl_heap_series *series = scan->series;
    scan->input = input;
    scan->walks = 0;
    if (!(scan->names = TL_NEW(series->arena, tl_type_names, 1))) return false;
    *scan->names = (tl_type_names){.arena = series->arena, .strings = &series->strings};
    readers->consumers[0] = tl_type_names_consumer(scan->names);
    tl_walk_sink sink = {scan, series->options.keep_addresses, begin_entry, end_scanned_walk, end_nettrace};
    return tl_heap_walk_consumer(series->arena, sink, &readers->consumers[1]);
}

static bool refuse_gcdump(tl_diag *diag, const char *file, const char *problem) {
    return tl_fail(diag, TL_ERROR_DAMAGED_INPUT,
                   "%s %s, and cannot be used. Copy it again, or take a new snapshot.", file, problem);
}

static bool scan_gcdump(input_scan *scan, const tl_input *input) {
    tl_heap_series *series = scan->series;
    tl_heap *heap = NULL;
    const char *problem = NULL;
    scan->names = NULL;
    scan->input = input;
    scan->walks = 0;
    if (!begin_entry(scan, &heap) ||
        !tl_read_gcdump(series->arena, scan->input->stream, series->options.keep_addresses,
                        &scan->entry->snapshot, heap, &problem))
        return false;
    scan->captures++;
    if (!problem) return TL_PUSH(series->arena, &series->found, scan->entry);
    drop_graph(scan->entry);
    if (!scan->input->member) return refuse_gcdump(series->arena->diag, scan->entry->file, problem);
    return tl_damage(series->arena->diag, "FILE_SKIPPED", "%s %s, and is left out.", scan->entry->file,
                     problem);
}

static bool scan_input(void *context, const tl_input *input) {
    input_scan *scan = context;
    const tl_series_options *options = &scan->series->options;
    if (input->kind != TL_INPUT_NETTRACE && input->kind != TL_INPUT_GCDUMP)
        return !options->visit_other || options->visit_other(options->context, input);
    if (input->kind == TL_INPUT_GCDUMP) return scan_gcdump(scan, input);
    tl_arena *arena = scan->series->arena;
    tl_nettrace_readers readers = {0};
    tl_capture capture;
    size_t found = scan->series->found.count, captures = scan->captures;
    if (begin_nettrace(scan, input, &readers) && tl_read_nettrace(arena, input->stream, &readers, &capture))
        return true;
    // One unreadable file does not make the rest of a recording useless.
    scan->captures = captures + 1;
    return input->member && found == scan->series->found.count &&
           tl_demote_damage(arena->diag, "FILE_SKIPPED");
}

bool tl_is_pipe(const char *path) {
    struct stat status;
    return strcmp(path, "-") == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

bool tl_heap_series_add(tl_heap_series *series, const char *path) {
    input_scan scan = {
        .series = series, .path = tl_copy_string(series->arena, path), .is_pipe = tl_is_pipe(path)};
    return scan.path && tl_visit_inputs(series->arena->diag, path, scan_input, &scan) &&
           tl_heap_series_settle(series);
}

static bool join_nettrace(void *context, const tl_input *input, tl_nettrace_readers *others) {
    return begin_nettrace(context, input, others);
}

static bool join_other(void *context, const tl_input *input) {
    return input->kind != TL_INPUT_GCDUMP || scan_gcdump(context, input);
}

bool tl_heap_series_join(tl_heap_series *series, const char *pipe, tl_scan_hooks *hooks) {
    input_scan *scan = TL_NEW(series->arena, input_scan, 1);
    if (!scan) return false;
    *scan = (input_scan){.series = series, .path = pipe, .is_pipe = true};
    *hooks = (tl_scan_hooks){join_other, join_nettrace, scan};
    return true;
}

bool tl_heap_series_settle(tl_heap_series *series) {
    series->additions++;
    return tl_order_snapshots(series->arena, &series->found, &series->ordered);
}

void tl_heap_series_check_order(const tl_heap_series *series) {
    for (size_t i = 1; i < series->ordered.count; i++) {
        const tl_series_entry *before = series->ordered.items[i - 1], *entry = series->ordered.items[i];
        if (tl_may_be_one_process(before, entry)) continue;
        tl_warn(series->arena->diag, "SEVERAL_PROCESSES",
                "%s and %s are of different processes, so a change between them need not be growth.",
                before->snapshot.name, entry->snapshot.name);
        break;
    }
    for (size_t i = 1; i < series->ordered.count; i++) {
        const tl_series_entry *before = series->ordered.items[i - 1], *entry = series->ordered.items[i];
        if (before->addition <= entry->addition || before->rank == entry->rank) continue;
        tl_warn(series->arena->diag, "SNAPSHOTS_REORDERED",
                "the snapshots are compared in the order in which they were taken: %s comes before %s.",
                before->snapshot.name, entry->snapshot.name);
        break;
    }
}

bool tl_report_snapshot(tl_diag *diag, const tl_snapshot *snapshot) {
    if (!snapshot->complete)
        tl_damage(diag, "INCOMPLETE_SNAPSHOT",
                  "%s is incomplete: %s. Its totals are too low, and what holds what is not known. Take it "
                  "again with "
                  "`tracelift snapshot`.",
                  snapshot->name, snapshot->loss);
    if (snapshot->estimated)
        tl_warn(diag, "SAMPLED_SNAPSHOT", "%s is a sample of the heap, so its figures are estimates.",
                snapshot->name);
    return tl_ok(diag);
}

// One pass over a path delivers as many snapshots as it stores in the wanted order.
typedef struct {
    tl_heap_series *series;
    size_t next, end;
    tl_graph_visitor visit;
    void *context;
    size_t addition, captures, walks;
} input_pass;

static bool deliver(input_pass *pass) {
    tl_heap_series *series = pass->series;
    tl_diag *diag = series->arena->diag;
    tl_series_entry *entry = series->ordered.items[pass->next++];
    tl_heap *heap = &entry->graph->heap;
    const tl_snapshot *snapshot = &entry->snapshot;
    heap->snapshot = *snapshot;
    heap->number = pass->next;
    heap->series_length = series->ordered.count;
    bool ok = tl_report_snapshot(diag, snapshot) &&
              (!entry->graph->is_parked || park_or_fetch(series, entry->graph)) &&
              (!entry->names || tl_describe_heap_types(heap, entry->names, &series->names)) &&
              pass->visit(pass->context, heap);
    drop_graph(entry);
    if (!ok) pass->end = 0;
    return ok;
}

// The wanted entry, if it is in the capture at hand and not yet passed.
static tl_series_entry *wanted_here(const input_pass *pass) {
    if (pass->next >= pass->end) return NULL;
    tl_series_entry *entry = pass->series->ordered.items[pass->next];
    return entry->addition == pass->addition && entry->capture == pass->captures && entry->walk >= pass->walks
               ? entry
               : NULL;
}

static bool begin_wanted(void *context, tl_heap **heap) {
    input_pass *pass = context;
    tl_series_entry *entry = wanted_here(pass);
    if (entry && entry->walk == pass->walks && (entry->graph = new_graph(pass->series)))
        *heap = &entry->graph->heap;
    pass->walks++;
    return tl_ok(pass->series->arena->diag);
}

static bool end_wanted_walk(void *context, const tl_walk *walk, tl_heap *heap) {
    input_pass *pass = context;
    if (!heap) return true;
    const tl_snapshot *scanned = &pass->series->ordered.items[pass->next]->snapshot;
    if (walk->objects != scanned->objects || walk->bytes != scanned->bytes)
        return tl_fail(pass->series->arena->diag, TL_ERROR_IO_ERROR,
                       "%s changed while it was read. Try again once it is complete.", scanned->name);
    return deliver(pass) && wanted_here(pass);
}

static bool read_wanted_gcdump(input_pass *pass, tl_series_entry *entry, tl_stream *stream) {
    tl_heap_series *series = pass->series;
    tl_heap *heap = NULL;
    const char *problem = NULL;
    return begin_wanted(pass, &heap) &&
           tl_read_gcdump(series->arena, stream, series->options.keep_addresses, &entry->snapshot, heap,
                          &problem) &&
           (problem ? refuse_gcdump(series->arena->diag, entry->file, problem) : deliver(pass));
}

static bool read_input(void *context, const tl_input *input) {
    input_pass *pass = context;
    tl_diag *diag = pass->series->arena->diag;
    if (input->kind != TL_INPUT_NETTRACE && input->kind != TL_INPUT_GCDUMP) return true;
    pass->walks = 0;
    tl_series_entry *entry = wanted_here(pass);
    if (entry && entry->names && input->kind == TL_INPUT_NETTRACE) {
        tl_arena scratch = tl_arena_new(diag);
        tl_capture capture;
        tl_walk_sink sink = {pass, pass->series->options.keep_addresses, begin_wanted, end_wanted_walk, NULL};
        tl_nettrace_readers readers = {0};
        if (tl_heap_walk_consumer(&scratch, sink, &readers.consumers[0]))
            tl_read_nettrace(&scratch, input->stream, &readers, &capture);
        tl_arena_free(&scratch);
    } else if (entry && !entry->names && input->kind == TL_INPUT_GCDUMP) {
        read_wanted_gcdump(pass, entry, input->stream);
    }
    pass->captures++;
    if (!tl_ok(diag) || pass->next >= pass->end) return false;
    entry = pass->series->ordered.items[pass->next];
    return entry->addition == pass->addition && entry->capture >= pass->captures;
}

bool tl_heap_series_read(tl_heap_series *series, size_t first, size_t count, tl_graph_visitor visit,
                         void *context) {
    tl_diag *diag = series->arena->diag;
    input_pass pass = {
        .series = series, .next = first, .end = first + count, .visit = visit, .context = context};
    while (tl_ok(diag) && pass.next < pass.end) {
        const tl_series_entry *entry = series->ordered.items[pass.next];
        size_t before = pass.next;
        pass.addition = entry->addition;
        pass.captures = 0;
        if (entry->graph)
            deliver(&pass);
        else if (entry->path)
            tl_visit_inputs(diag, entry->path, read_input, &pass);
        if (pass.next == before)
            tl_fail(diag, TL_ERROR_IO_ERROR,
                    "%s cannot be read a second time. Save it to a file that stays as it is.",
                    entry->snapshot.name);
    }
    return tl_ok(diag) && pass.end == first + count;
}
