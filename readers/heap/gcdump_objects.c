#include "readers/heap/gcdump_objects.h"

#include "base/parallel.h"

enum {
    PREFETCH_DISTANCE = 16
};

typedef struct {
    uint32_t object, type, size;
} large_object;

typedef struct {
    uint32_t first_node, end_node;
    uint64_t stored_edges, object_edges, bytes;
    uint32_t first_edge, end_edge;
    bool is_damaged;
    bool *has_instances; // By type.
    TL_ARRAY(large_object) large_objects;
    tl_u32_array held_pseudo;
} node_range;

// Nodes in a row that are all objects. Pseudo-nodes are few, so one such run has nearly all the nodes.
typedef struct {
    uint32_t first_node, length, first_object;
} object_run;

typedef struct {
    const tl_gcdump_nodes *nodes;
    tl_heap *heap;
    node_range *ranges;
    size_t range_count;
    object_run run;
} object_reader;

static object_run longest_run(const tl_gcdump_nodes *nodes) {
    object_run longest = {0};
    for (uint32_t word = 0, first = 0; word < nodes->node_count / 64; word++) {
        if (nodes->pseudo.bits[word]) first = word + 1;
        if ((word + 1 - first) * 64 > longest.length)
            longest = (object_run){first * 64, (word + 1 - first) * 64, 0};
    }
    longest.first_object = tl_object_of_node(nodes, longest.first_node);
    return longest;
}

// The blob is in another order than the nodes.
__attribute__((always_inline)) static inline void prefetch_ahead(const tl_gcdump_nodes *nodes, uint32_t index,
                                                                 uint32_t end) {
    if (end - index <= PREFETCH_DISTANCE) return;
    uint32_t offset = nodes->offsets[index + PREFETCH_DISTANCE];
    __builtin_prefetch(nodes->blob.data + TL_MIN(offset, nodes->blob.size));
}

// Gives each object its header, notes in its start how many references it has, and moves its offset on to
// them.
static bool read_headers(void *context, size_t part, tl_arena *arena) {
    const object_reader *reader = context;
    const tl_gcdump_nodes nodes = *reader->nodes;
    node_range range = reader->ranges[part];
    uint32_t *headers = reader->heap->headers, object = tl_object_of_node(&nodes, range.first_node);
    uint32_t *counts = reader->heap->edge_starts;
    if (!(range.has_instances = TL_NEW(arena, bool, nodes.type_count))) return false;
    for (uint32_t index = range.first_node; index < range.end_node; index++) {
        prefetch_ahead(&nodes, index, range.end_node);
        tl_gcdump_node node = tl_read_gcdump_node(&nodes, index);
        range.is_damaged |= node.rest.failed;
        range.stored_edges += node.children;
        if (TL_UNLIKELY(node.rest.failed || tl_is_pseudo_node(&nodes, index))) continue;
        range.has_instances[node.type] = true;
        range.bytes += node.size;
        range.object_edges += node.children;
        if (!TL_UNLIKELY(!tl_fits_header(node.type, node.size)))
            headers[object] = tl_small_header(node.type, node.size);
        else if (!TL_PUSH(arena, &range.large_objects, (large_object){object, node.type, node.size}))
            return false;
        nodes.offsets[index] = (uint32_t)(node.rest.at - nodes.blob.data);
        counts[object++] = node.children;
    }
    reader->ranges[part] = range;
    return true;
}

static bool read_references(void *context, size_t part, tl_arena *arena) {
    const object_reader *reader = context;
    const tl_gcdump_nodes nodes = *reader->nodes;
    const object_run run = reader->run;
    node_range range = reader->ranges[part];
    uint32_t *edges = reader->heap->edges, edge = range.first_edge;
    uint32_t *start = reader->heap->edge_starts + tl_object_of_node(&nodes, range.first_node);
    for (uint32_t index = range.first_node; index < range.end_node; index++) {
        if (TL_UNLIKELY(tl_is_pseudo_node(&nodes, index))) continue;
        prefetch_ahead(&nodes, index, range.end_node);
        tl_gcdump_node node = {
            .children = *start,
            .rest = {nodes.blob.data + nodes.offsets[index], nodes.blob.data + nodes.blob.size, false}};
        *start++ = edge;
        for (uint32_t i = 0; i < node.children; i++) {
            uint32_t child = tl_read_gcdump_child(&nodes, index, &node);
            if (!TL_UNLIKELY(child - run.first_node >= run.length))
                edges[edge++] = child - run.first_node + run.first_object;
            else if (!tl_is_pseudo_node(&nodes, child))
                edges[edge++] = tl_object_of_node(&nodes, child);
            else if (!TL_PUSH(arena, &range.held_pseudo, child))
                return false;
        }
        range.is_damaged |= node.rest.failed;
    }
    range.end_edge = edge;
    reader->ranges[part] = range;
    return true;
}

static bool take_headers(const object_reader *reader, const node_range *range) {
    tl_heap *heap = reader->heap;
    for (size_t type = 0; type < heap->reported.count; type++)
        heap->reported.items[type].has_instances |= range->has_instances[type];
    TL_EACH(const large_object, large, &range->large_objects) {
        if (!tl_make_header(heap, large->type, large->size, &heap->headers[large->object])) return false;
    }
    return true;
}

// A reference takes at least a byte, so more than that means that nodes overlap.
static bool make_room_for_references(const object_reader *reader, tl_gcdump_nodes *nodes,
                                     tl_snapshot *snapshot) {
    uint64_t edges = 0, room = 0, bytes = 0;
    for (node_range *range = reader->ranges; range < reader->ranges + reader->range_count; range++) {
        if (!take_headers(reader, range)) return false;
        range->first_edge = (uint32_t)room;
        room += range->object_edges;
        edges += range->stored_edges;
        bytes += range->bytes;
        nodes->is_damaged |= range->is_damaged || edges > nodes->blob.size || bytes > TL_MOST_HEAP_BYTES;
    }
    snapshot->stored_edges = edges;
    snapshot->objects = reader->heap->object_count;
    snapshot->bytes = (int64_t)bytes;
    return nodes->is_damaged || (reader->heap->edges = TL_BLOCK(reader->heap->arena, uint32_t, room));
}

// References to pseudo-nodes left some room unused.
static void close_gap(const object_reader *reader, const node_range *range, uint32_t first_edge) {
    tl_heap *heap = reader->heap;
    uint32_t gap = range->first_edge - first_edge, end = tl_object_of_node(reader->nodes, range->end_node);
    if (!gap) return;
    memmove(heap->edges + first_edge, heap->edges + range->first_edge,
            (range->end_edge - range->first_edge) * sizeof *heap->edges);
    for (uint32_t object = tl_object_of_node(reader->nodes, range->first_node); object < end; object++)
        heap->edge_starts[object] -= gap;
}

static bool join_ranges(tl_arena *scratch, const object_reader *reader, tl_gcdump_nodes *nodes,
                        tl_u32_array *held_pseudo) {
    uint32_t edges = 0;
    for (const node_range *range = reader->ranges; range < reader->ranges + reader->range_count; range++) {
        close_gap(reader, range, edges);
        edges += range->end_edge - range->first_edge;
        nodes->is_damaged |= range->is_damaged;
        TL_EACH(const uint32_t, node, &range->held_pseudo) {
            if (!TL_PUSH(scratch, held_pseudo, *node)) return false;
        }
    }
    reader->heap->edge_starts[reader->heap->object_count] = edges;
    return true;
}

bool tl_read_gcdump_objects(tl_arena *scratch, tl_gcdump_nodes *nodes, tl_heap *heap, tl_snapshot *snapshot,
                            tl_u32_array *held_pseudo) {
    size_t parts = tl_part_count(scratch->diag, nodes->node_count, TL_LEAST_OBJECTS_IN_PART);
    object_reader reader = {nodes, heap, TL_NEW(scratch, node_range, parts), parts, longest_run(nodes)};
    heap->headers = TL_BLOCK(heap->arena, uint32_t, heap->object_count);
    heap->edge_starts = TL_BLOCK(heap->arena, uint32_t, (size_t)heap->object_count + 1);
    if (!reader.ranges || !heap->headers || !heap->edge_starts) return false;
    for (size_t part = 0; part < parts; part++) {
        reader.ranges[part].first_node = (uint32_t)tl_part_start(nodes->node_count, parts, part);
        reader.ranges[part].end_node = (uint32_t)tl_part_start(nodes->node_count, parts, part + 1);
    }
    if (!tl_run_parts(scratch, parts, read_headers, &reader) ||
        !make_room_for_references(&reader, nodes, snapshot))
        return false;
    return nodes->is_damaged || (tl_run_parts(scratch, parts, read_references, &reader) &&
                                 join_ranges(scratch, &reader, nodes, held_pseudo));
}
