#include "readers/heap/walk_graph.h"

#include "base/text.h"
#include "dotnet/heap_types.h"
#include "readers/heap/addresses.h"

enum {
    ROOT_STACK,
    ROOT_FINALIZER_QUEUE,
    ROOT_HANDLE
};
enum {
    ROOT_PINS = 1,
    ROOT_IS_WEAK = 2,
    ROOT_IS_COUNTED = 8,
    STATIC_IS_PER_THREAD = 1
};

static inline uint32_t type_number(tl_walk_graph *graph, uint64_t id) {
    uint32_t number = tl_map_get(&graph->type_numbers, id);
    if (!TL_UNLIKELY(number == TL_NONE)) return number;
    tl_heap *heap = graph->heap;
    number = (uint32_t)heap->reported.count;
    tl_reported_type type = {.id = id, .has_instances = true};
    return TL_PUSH(heap->arena, &heap->reported, type) &&
                   tl_map_put(heap->arena, &graph->type_numbers, id, number)
               ? number
               : TL_NONE;
}

bool tl_walk_add_nodes(tl_walk_graph *graph, const uint8_t *entries, uint32_t count, bool with_edges) {
    tl_arena *arena = graph->heap->arena;
    if (!TL_RESERVE(arena, &graph->addresses, count) || !TL_RESERVE(arena, &graph->headers, count) ||
        !TL_RESERVE(arena, &graph->edge_starts, count))
        return false;
    size_t object = graph->addresses.count;
    uint32_t pointer_size = graph->pointer_size;
    uint64_t claimed = graph->claimed_edges;
    for (uint32_t i = 0; i < count; i++, object++, entries += pointer_size + TL_NODE_ENTRY_REST) {
        const uint8_t *rest = entries + pointer_size;
        uint32_t type = type_number(graph, tl_load_u64(rest + 8));
        if (type == TL_NONE ||
            !tl_make_header(graph->heap, type, tl_load_u64(rest), &graph->headers.items[object]))
            return false;
        graph->addresses.items[object] = tl_load_pointer(entries, pointer_size);
        graph->edge_starts.items[object] = (uint32_t)TL_MIN(claimed, UINT32_MAX);
        if (with_edges) claimed += TL_MIN(tl_load_u64(rest + 16), UINT32_MAX);
    }
    graph->claimed_edges = claimed;
    graph->addresses.count = graph->headers.count = graph->edge_starts.count = object;
    return true;
}

bool tl_walk_add_edges(tl_walk_graph *graph, const uint8_t *entries, uint32_t count) {
    return tl_add_walk_targets(graph->heap->arena, &graph->targets, entries, count, graph->pointer_size,
                               graph->pointer_size + TL_EDGE_ENTRY_REST);
}

static bool add_root(tl_walk_graph *graph, uint64_t address, tl_heap_root root) {
    tl_heap *heap = graph->heap;
    return TL_PUSH(heap->arena, &heap->roots, root) && TL_PUSH(heap->arena, &graph->root_addresses, address);
}

static tl_heap_root describe_root(uint8_t kind, uint32_t flags) {
    if (kind == ROOT_STACK) return (tl_heap_root){.label = "stack", .kind = TL_ROOT_STACK};
    if (kind == ROOT_FINALIZER_QUEUE)
        return (tl_heap_root){.label = "finalizer queue", .kind = TL_ROOT_FINALIZER};
    if (kind != ROOT_HANDLE) return (tl_heap_root){.label = "other root", .kind = TL_ROOT_OTHER};
    if (flags & ROOT_IS_COUNTED) return (tl_heap_root){.label = "ref-counted handle", .kind = TL_ROOT_HANDLE};
    return (tl_heap_root){.label = flags & ROOT_PINS ? "pinning handle" : "strong handle",
                          .kind = TL_ROOT_HANDLE};
}

bool tl_walk_add_roots(tl_walk_graph *graph, const uint8_t *entries, uint32_t count) {
    size_t pointer_size = graph->pointer_size;
    for (uint32_t i = 0; i < count; i++, entries += 2 * pointer_size + TL_ROOT_ENTRY_REST) {
        uint32_t flags = tl_load_u32(entries + pointer_size + 1);
        if (!(flags & ROOT_IS_WEAK) && !add_root(graph, tl_load_pointer(entries, graph->pointer_size),
                                                 describe_root(entries[pointer_size], flags)))
            return false;
    }
    return true;
}

bool tl_walk_add_dependents(tl_walk_graph *graph, const uint8_t *entries, uint32_t count) {
    tl_arena *arena = graph->heap->arena;
    uint32_t pointer_size = graph->pointer_size;
    for (uint32_t i = 0; i < count; i++, entries += 3 * (size_t)pointer_size) {
        uint64_t key = tl_load_pointer(entries, pointer_size),
                 value = tl_load_pointer(entries + pointer_size, pointer_size);
        // Mono knows neither the key nor the handle, and gives the value as its own key.
        bool lacks_key = key == value && !tl_load_pointer(entries + 2 * (size_t)pointer_size, pointer_size);
        bool ok = lacks_key
                      ? add_root(graph, value,
                                 (tl_heap_root){.label = "dependent handle", .kind = TL_ROOT_DEPENDENT})
                      : TL_PUSH(arena, &graph->dependents, key) && TL_PUSH(arena, &graph->dependents, value);
        if (!ok) return false;
    }
    return true;
}

typedef struct {
    uint64_t address;
    uint32_t flags;
    tl_bytes field;
} static_entry;

static static_entry read_static_entry(tl_cursor *entries) {
    static_entry entry;
    tl_read_u64(entries); // The root's id.
    entry.address = tl_read_u64(entries);
    tl_read_u64(entries); // The object's type.
    entry.flags = tl_read_u32(entries);
    entry.field = tl_read_utf16z(entries);
    return entry;
}

bool tl_skip_static_entry(tl_cursor *entries) {
    read_static_entry(entries);
    return !entries->failed;
}

bool tl_walk_add_statics(tl_walk_graph *graph, tl_cursor entries) {
    tl_arena *arena = graph->heap->arena;
    while (tl_left(&entries)) {
        static_entry entry = read_static_entry(&entries);
        // Some compilers widen a 32-bit pointer with its sign.
        if (graph->pointer_size == 4) entry.address &= UINT32_MAX;
        tl_heap_root root = {.kind = TL_ROOT_STATIC, .field = tl_copy_utf16(arena, entry.field)};
        if (root.field) root.label = tl_static_label(arena, root.field, entry.flags & STATIC_IS_PER_THREAD);
        if (!root.label || !add_root(graph, entry.address, root)) return false;
    }
    return true;
}

// Leaves out the references that lead to no object, or that never arrived.
static void drop_unknown_targets(tl_walk_graph *graph) {
    tl_u32_array *edges = &graph->targets.entries;
    uint32_t *starts = graph->edge_starts.items, kept = 0;
    for (size_t object = 0, edge = 0; object < graph->heap->object_count; object++) {
        size_t end = TL_MIN(starts[object + 1], edges->count);
        starts[object] = kept;
        for (; edge < end; edge++) kept += (edges->items[kept] = edges->items[edge]) != TL_NONE;
    }
    edges->count = starts[graph->heap->object_count] = kept;
}

static bool resolve_edges(tl_walk_graph *graph, const tl_address_index *index) {
    bool has_unknown = false;
    if (!tl_resolve_walk_targets(graph->heap->arena, &graph->targets, index, &has_unknown)) return false;
    if (has_unknown || graph->claimed_edges != graph->targets.entries.count) drop_unknown_targets(graph);
    return true;
}

static void resolve_roots(tl_walk_graph *graph, const tl_address_index *index) {
    tl_heap *heap = graph->heap;
    size_t kept = 0;
    for (size_t i = 0; i < heap->roots.count; i++) {
        tl_heap_root root = heap->roots.items[i];
        root.object = tl_object_at(index, graph->root_addresses.items[i]);
        if (root.object != TL_NONE) heap->roots.items[kept++] = root;
    }
    heap->roots.count = kept;
}

// Leaves them as sorted pairs of objects.
static void resolve_dependents(tl_u64_array *dependents, const tl_address_index *index) {
    size_t kept = 0;
    for (size_t i = 0; i < dependents->count; i += 2) {
        uint32_t key = tl_object_at(index, dependents->items[i]);
        uint32_t value = tl_object_at(index, dependents->items[i + 1]);
        if (key != TL_NONE && value != TL_NONE) dependents->items[kept++] = tl_pair(key, value);
    }
    dependents->count = kept;
    TL_SORT(dependents, tl_compare_u64);
}

// From the back, so that each row moves once.
static void insert_dependents(tl_heap *heap, const tl_u64_array *dependents) {
    uint32_t left = (uint32_t)dependents->count;
    for (uint32_t object = heap->object_count; left && object--;) {
        uint32_t start = heap->edge_starts[object], end = heap->edge_starts[object + 1];
        heap->edge_starts[object + 1] = end + left;
        for (; left && dependents->items[left - 1] >> 32 == object; left--)
            heap->edges[end + left - 1] = (uint32_t)dependents->items[left - 1];
        for (uint32_t edge = end; edge-- > start;) heap->edges[edge + left] = heap->edges[edge];
    }
}

bool tl_walk_finish(tl_walk_graph *graph, bool keep_addresses) {
    tl_heap *heap = graph->heap;
    tl_arena *arena = heap->arena, scratch = tl_arena_new(arena->diag);
    heap->object_count = (uint32_t)graph->addresses.count;
    tl_address_index index;
    // Reserving for the dependents checks that all edges together can be numbered.
    bool ok =
        TL_PUSH(arena, &graph->edge_starts, (uint32_t)TL_MIN(graph->claimed_edges, UINT32_MAX)) &&
        TL_RESERVE(arena, &graph->targets.entries, graph->dependents.count) &&
        tl_index_addresses(&scratch, graph->addresses.items, heap->object_count, graph->pointer_size, &index);
    if (!keep_addresses) TL_RELEASE(arena, &graph->addresses);
    ok = ok && resolve_edges(graph, &index);
    if (ok) {
        resolve_roots(graph, &index);
        resolve_dependents(&graph->dependents, &index);
        heap->edges =
            tl_block_resize(arena, graph->targets.entries.items,
                            graph->targets.entries.count + graph->dependents.count, sizeof *heap->edges);
    }
    tl_arena_free(&scratch);
    if (!ok || !heap->edges) return false;
    heap->headers = graph->headers.items;
    heap->edge_starts = graph->edge_starts.items;
    heap->addresses = graph->addresses.items;
    insert_dependents(heap, &graph->dependents);
    heap->dependents = graph->dependents;
    TL_RELEASE(arena, &graph->root_addresses);
    tl_map_release(arena, &graph->type_numbers);
    return true;
}
