#include "readers/heap/graph_store.h"

#include "base/os/file.h"

// Beyond this, reading an input again is kinder than filling the temporary folder.
static const int64_t MOST_PARKED_BYTES = INT64_C(1) << 30;

typedef struct {
    tl_graph_store *store;
    tl_stored_graph *graph;
    bool failed;
} transfer;

// Writes the array out and frees it, or reads it back.
static void *move_array(transfer *move, void *array, size_t count, size_t size) {
    tl_arena *arena = &move->graph->arena;
    if (move->graph->state == TL_GRAPH_PARKED) {
        array = tl_block_new(arena, count, size);
        move->failed |= !array || fread(array, size, count, move->store->parking) != count;
        return array;
    }
    move->failed |= array && fwrite(array, size, count, move->store->parking) != count;
    move->store->parked_bytes += (int64_t)(count * size);
    tl_block_free(arena, array);
    return NULL;
}

static bool move_arrays(tl_graph_store *store, tl_stored_graph *graph) {
    transfer move = {.store = store, .graph = graph};
    tl_heap *heap = &graph->heap;
    size_t count = heap->object_count;
    heap->headers = move_array(&move, heap->headers, count, sizeof(uint32_t));
    heap->edge_starts = move_array(&move, heap->edge_starts, count + 1, sizeof(uint32_t));
    heap->edges = move_array(&move, heap->edges, graph->edge_count, sizeof(uint32_t));
    if (store->keeps_addresses) heap->addresses = move_array(&move, heap->addresses, count, sizeof(uint64_t));
    heap->reported.items =
        move_array(&move, heap->reported.items, heap->reported.count, sizeof(tl_reported_type));
    heap->reported.capacity = heap->reported.count;
    heap->roots.items = move_array(&move, heap->roots.items, heap->roots.count, sizeof(tl_heap_root));
    heap->roots.capacity = heap->roots.count;
    return !move.failed;
}

static bool park(tl_graph_store *store, tl_stored_graph *graph) {
    if (!store->parking) store->parking = tl_os_temporary_file();
    graph->edge_count = graph->heap.edge_starts[graph->heap.object_count];
    if (!store->parking || fseek(store->parking, 0, SEEK_END) != 0 ||
        fgetpos(store->parking, &graph->parked_at) != 0 || !move_arrays(store, graph) ||
        fflush(store->parking) != 0)
        return false;
    graph->state = TL_GRAPH_PARKED;
    store->in_memory = NULL;
    return true;
}

static bool fail_to_park(const tl_graph_store *store) {
    return tl_fail_errno(store->diag, "keep heap snapshots in", "a temporary file");
}

static bool make_room(tl_graph_store *store) {
    tl_stored_graph *graph = store->in_memory;
    if (!graph) return true;
    if (graph->is_irreplaceable) return park(store, graph) || fail_to_park(store);
    bool is_worth_parking = store->keeps_earlier && store->parked_bytes < MOST_PARKED_BYTES;
    if (!is_worth_parking || !park(store, graph)) tl_drop_graph(store, graph);
    return true;
}

tl_heap *tl_begin_graph(tl_graph_store *store, tl_stored_graph *graph) {
    if (store->in_memory && store->retire && !store->retire(store->context, store->in_memory)) return NULL;
    if (!make_room(store)) return NULL;
    graph->state = TL_GRAPH_IN_MEMORY;
    graph->is_named = false;
    graph->arena = tl_arena_new(store->diag);
    graph->heap = (tl_heap){.arena = &graph->arena};
    store->in_memory = graph;
    return &graph->heap;
}

bool tl_fetch_graph(tl_graph_store *store, tl_stored_graph *graph) {
    if (!make_room(store)) return false;
    if (fsetpos(store->parking, &graph->parked_at) != 0 || !move_arrays(store, graph)) {
        tl_drop_graph(store, graph);
        return fail_to_park(store);
    }
    graph->state = TL_GRAPH_IN_MEMORY;
    store->in_memory = graph;
    return true;
}

void tl_drop_graph(tl_graph_store *store, tl_stored_graph *graph) {
    tl_arena_free(&graph->arena);
    graph->state = TL_GRAPH_GONE;
    if (store->in_memory == graph) store->in_memory = NULL;
}

void tl_close_graph_store(tl_graph_store *store) {
    if (store->parking) fclose(store->parking);
    store->parking = NULL;
}
