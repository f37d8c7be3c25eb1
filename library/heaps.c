#include "library/heaps.h"

#include "analyzer/heap/summary.h"
#include "analyzer/heap/true_roots.h"
#include "analyzer/heap/types.h"
#include "base/text.h"
#include "library/catalogue_state.h"
#include "library/field_names.h"
#include "library/type_symbols.h"

enum {
    HISTORY_PARTS = TL_SUMMARY_PATHS | TL_SUMMARY_OWNERSHIP
};

typedef struct {
    tl_listed_snapshot *wanted;
    bool is_built;
} second_reading;

static bool is_wanted_member(void *context, const char *name, const char *member) {
    (void)member;
    // An archive within an archive is a member too, and its name begins those of its own members.
    return tl_starts_with(((second_reading *)context)->wanted->entry->name, name);
}

static bool rebuild_if_wanted(void *context, const tl_input *input) {
    second_reading *reading = context;
    const tl_catalogue_entry *entry = reading->wanted->entry;
    tl_input_kind kind = entry->heaps.names ? TL_INPUT_NETTRACE : TL_INPUT_GCDUMP;
    if (input->kind != kind || strcmp(input->stream->name, entry->name) != 0) return true;
    reading->is_built = tl_rebuild_graph(&entry->heaps, reading->wanted->found, input->stream);
    return !reading->is_built && tl_ok(entry->heaps.arena->diag);
}

static bool read_graph_again(tl_catalogue *catalogue, tl_listed_snapshot *listed) {
    tl_diag *diag = tl_catalogue_diag(catalogue);
    const tl_catalogue_file *file = listed->entry->file;
    second_reading reading = {.wanted = listed};
    tl_input_search search = {
        .diag = diag, .visit = rebuild_if_wanted, .wants_member = is_wanted_member, .context = &reading};
    if (!file->is_pipe) tl_search_file(&search, &file->source);
    return tl_ok(diag) &&
           (reading.is_built ||
            tl_fail(diag, TL_ERROR_IO_ERROR, "%s changed while it was read. Try again once it is complete.",
                    listed->found->snapshot.name));
}

static tl_heap *load_graph(tl_catalogue *catalogue, tl_listed_snapshot *listed) {
    tl_stored_graph *graph = &listed->found->graph;
    if (graph->state == TL_GRAPH_PARKED && !tl_fetch_graph(&catalogue->graphs, graph)) return NULL;
    if (graph->state == TL_GRAPH_GONE && !read_graph_again(catalogue, listed)) return NULL;
    graph->heap.snapshot = listed->found->snapshot;
    return &graph->heap;
}

static bool describe_types(const tl_catalogue *catalogue, const tl_type_names *own, tl_heap *heap) {
    tl_type_names_array others = {0};
    if (!tl_names_every_type(own, heap)) {
        TL_EACH(tl_catalogue_entry *const, entry, &catalogue->entries) {
            if ((*entry)->heaps.names && !TL_PUSH(heap->arena, &others, (*entry)->heaps.names)) return false;
        }
    }
    return tl_describe_heap_types(heap, own, &others);
}

// A graph is named once, and each later use repeats the warnings that this gave.
static bool name_graph(tl_catalogue *catalogue, tl_listed_snapshot *listed) {
    tl_stored_graph *graph = &listed->found->graph;
    if (graph->is_named) return tl_replay_warnings(catalogue, &listed->naming_warnings);
    const tl_type_names *names = listed->entry->heaps.names;
    size_t first_warning = tl_catalogue_diag(catalogue)->warning_count;
    listed->naming_warnings.count = 0;
    graph->is_named = (!names || describe_types(catalogue, names, &graph->heap)) &&
                      tl_add_type_symbols(catalogue, &graph->heap) && tl_name_heap_types(&graph->heap) &&
                      tl_drop_unloading_statics(&graph->heap) &&
                      tl_keep_warnings(listed->entry->heaps.arena, first_warning, &listed->naming_warnings);
    if (!graph->is_named) tl_drop_graph(&catalogue->graphs, graph);
    return graph->is_named;
}

const tl_heap *tl_query_bare_heap(tl_catalogue *catalogue, size_t index) {
    tl_heap *heap = load_graph(catalogue, catalogue->derived.snapshots->items[index]);
    if (!heap) return NULL;
    heap->number = index + 1;
    heap->series_length = tl_snapshot_count(catalogue);
    return tl_report_snapshot(tl_catalogue_diag(catalogue), &heap->snapshot) ? heap : NULL;
}

const tl_heap *tl_query_heap(tl_catalogue *catalogue, size_t index) {
    const tl_heap *heap = tl_query_bare_heap(catalogue, index);
    return heap && name_graph(catalogue, catalogue->derived.snapshots->items[index]) ? heap : NULL;
}

const tl_heap *tl_query_chosen_heap(tl_catalogue *catalogue, size_t number) {
    size_t index = 0;
    if (!tl_require_snapshots(catalogue) || !tl_choose_snapshot(catalogue, number, &index)) return NULL;
    return tl_query_heap(catalogue, index);
}

bool tl_name_fields_of(tl_catalogue *catalogue, const tl_heap *heap, bool with_references) {
    tl_listed_snapshot *listed = catalogue->derived.snapshots->items[heap->number - 1];
    return tl_add_field_names(catalogue, &listed->found->graph.heap, with_references);
}

static bool summarize(tl_catalogue *catalogue, tl_listed_snapshot *listed, unsigned parts) {
    tl_heap *heap = load_graph(catalogue, listed);
    if (!heap || !name_graph(catalogue, listed) || !tl_add_field_names(catalogue, heap, true)) return false;
    tl_arena scratch = tl_arena_new(tl_catalogue_diag(catalogue));
    tl_heap_summary full;
    tl_arena_free(&listed->summary_arena);
    listed->summary_arena = tl_arena_new(scratch.diag);
    listed->summary_parts = parts;
    catalogue->summary_pool.arena = &catalogue->arena;
    listed->has_summary =
        tl_summarize_heap(&scratch, heap, parts, &full) &&
        tl_pack_summary(&listed->summary_arena, &catalogue->summary_pool, &full, &listed->summary);
    listed->summary.snapshot = listed->found->snapshot;
    tl_arena_free(&scratch);
    return listed->has_summary;
}

static bool ensure_summary(tl_catalogue *catalogue, tl_listed_snapshot *listed, unsigned parts) {
    if (listed->has_summary && !(parts & ~listed->summary_parts)) return true;
    return summarize(catalogue, listed, parts | listed->summary_parts);
}

static const tl_heap_summary *packed_summary(tl_catalogue *catalogue, size_t index, unsigned parts) {
    tl_listed_snapshot *listed = catalogue->derived.snapshots->items[index];
    if (!ensure_summary(catalogue, listed, parts) ||
        !tl_report_snapshot(tl_catalogue_diag(catalogue), &listed->found->snapshot) ||
        !tl_replay_warnings(catalogue, &listed->naming_warnings))
        return NULL;
    listed->summary.snapshot = listed->found->snapshot;
    return &listed->summary;
}

static void free_graph(tl_catalogue *catalogue, tl_listed_snapshot *listed) {
    if (!listed->found->graph.is_irreplaceable) tl_drop_graph(&catalogue->graphs, &listed->found->graph);
}

bool tl_query_history(tl_catalogue *catalogue, tl_arena *arena, unsigned last_parts,
                      tl_heap_history *history) {
    size_t count = tl_snapshot_count(catalogue);
    *history = (tl_heap_history){0};
    if (!count) return true;
    tl_check_snapshot_order(catalogue);
    size_t last = tl_last_whole_snapshot(catalogue);
    for (size_t i = 0; i < count; i++) {
        const tl_heap_summary *summary =
            packed_summary(catalogue, i, HISTORY_PARTS | (i == last ? last_parts : 0));
        if (!summary || !TL_PUSH(arena, history, *summary)) return false;
        if (i != last) free_graph(catalogue, catalogue->derived.snapshots->items[i]);
    }
    // A .gcdump may have turned out to be cut, which makes an earlier snapshot the last whole one.
    last = tl_last_whole_snapshot(catalogue);
    const tl_heap_summary *summary = packed_summary(catalogue, last, HISTORY_PARTS | last_parts);
    return summary && tl_unpack_summary(arena, summary, TL_UNPACK_ALL, &history->items[last]);
}

// A walk needs the names of its types, and symbols, which in an archive may come after it.
static bool can_be_summarized_now(const tl_listed_snapshot *listed) {
    const tl_catalogue_entry *entry = listed->entry;
    if (entry->file->is_pipe) return false;
    return !entry->heaps.names ||
           (!entry->is_in_archive && tl_names_every_type(entry->heaps.names, &listed->found->graph.heap));
}

bool tl_retire_graph(void *context, tl_stored_graph *graph) {
    tl_catalogue *catalogue = context;
    tl_listed_snapshot *listed = graph->owner; // NULL while its capture is still being read.
    if (!listed || !can_be_summarized_now(listed)) return true;
    if (!ensure_summary(catalogue, listed, HISTORY_PARTS)) return false;
    free_graph(catalogue, listed);
    return true;
}
