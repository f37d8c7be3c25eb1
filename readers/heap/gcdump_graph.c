#include "readers/heap/gcdump_graph.h"

#include "base/os/strings.h"
#include "base/prefault.h"
#include "base/text.h"
#include "dotnet/heap_types.h"
#include "readers/heap/addresses.h"

typedef struct {
    tl_gcdump_nodes *nodes;
    tl_heap *heap;
    tl_snapshot *snapshot;
    tl_arena scratch;
    uint64_t *is_pseudo;      // A bit for each node that is no object.
    uint32_t *pseudo_before;  // For each word of those bits.
    bool *is_queued;          // For each pseudo-node.
    tl_u32_array held_pseudo; // Pseudo-nodes that objects refer to.
} graph_builder;

typedef struct {
    uint32_t type, size, children;
    tl_cursor rest;
} node_head;

// Signed, with the most significant group first.
static inline int32_t read_compressed(tl_cursor *cursor) {
    uint8_t byte = tl_read_u8(cursor);
    uint32_t value = ((byte & 0x7fU) ^ 0x40U) - 0x40U;
    for (int more = 4; byte & 0x80; more--) {
        if (!more) tl_cursor_fail(cursor);
        byte = tl_read_u8(cursor);
        value = value << 7 | (byte & 0x7fU);
    }
    return (int32_t)value;
}

__attribute__((always_inline)) static inline node_head read_head(const graph_builder *builder,
                                                                 uint32_t node) {
    const tl_gcdump_nodes *nodes = builder->nodes;
    node_head head = {.rest = {nodes->blob.data, nodes->blob.data + nodes->blob.size, false}};
    tl_take(&head.rest, tl_load_u32(nodes->offsets + (size_t)node * sizeof(uint32_t)));
    uint32_t tagged = (uint32_t)read_compressed(&head.rest);
    if (tagged >> 1 < builder->heap->reported.count) {
        head.type = tagged >> 1;
        int32_t size = tagged & 1 ? read_compressed(&head.rest) : nodes->default_sizes[head.type];
        head.size = (uint32_t)TL_MAX(size, 0);
        head.children = (uint32_t)read_compressed(&head.rest);
        if (!head.rest.failed && head.children <= tl_left(&head.rest)) return head;
    }
    builder->nodes->is_damaged = true;
    return (node_head){0};
}

static inline uint32_t read_child(const graph_builder *builder, uint32_t node, node_head *head) {
    uint32_t child = node + (uint32_t)read_compressed(&head->rest);
    if (!TL_UNLIKELY(child >= builder->nodes->node_count || head->rest.failed)) return child;
    builder->nodes->is_damaged = true;
    return node;
}

static inline bool is_pseudo(const graph_builder *builder, uint32_t node) {
    return builder->is_pseudo[node / 64] >> node % 64 & 1;
}

static inline uint32_t pseudo_nodes_before(const graph_builder *builder, uint32_t node) {
    uint64_t earlier = builder->is_pseudo[node / 64] & ((UINT64_C(1) << node % 64) - 1);
    return builder->pseudo_before[node / 64] + (earlier ? tl_count_bits(earlier) : 0);
}

static bool find_pseudo_nodes(graph_builder *builder) {
    tl_gcdump_nodes *nodes = builder->nodes;
    size_t words = (size_t)nodes->node_count / 64 + 1;
    builder->is_pseudo = nodes->addressless;
    if (!(builder->pseudo_before = TL_NEW(&builder->scratch, uint32_t, words))) return false;
    uint32_t count = 0;
    for (uint32_t node = 0; node < nodes->node_count; node++) {
        if (node % 64 == 0) builder->pseudo_before[node / 64] = count;
        bool is_shared = tl_load_u32(nodes->offsets + (size_t)node * sizeof(uint32_t)) == 0;
        if (!is_shared && !is_pseudo(builder, node)) continue;
        uint64_t bit = UINT64_C(1) << node % 64;
        builder->is_pseudo[node / 64] &= ~bit;
        if (read_head(builder, node).size) continue;
        builder->is_pseudo[node / 64] |= bit;
        nodes->undefined_nodes += is_shared;
        count++;
    }
    builder->heap->object_count = nodes->node_count - count;
    return (builder->is_queued = TL_NEW(&builder->scratch, bool, count)) != NULL;
}

static bool is_first_visit(graph_builder *builder, uint32_t pseudo_node) {
    bool *queued = &builder->is_queued[pseudo_nodes_before(builder, pseudo_node)];
    bool first = !*queued;
    *queued = true;
    return first;
}

static bool read_objects(graph_builder *builder) {
    tl_gcdump_nodes *nodes = builder->nodes;
    tl_heap *heap = builder->heap;
    size_t count = heap->object_count;
    // A reference takes at least a byte. The pages that are not needed are never touched.
    uint32_t *edges = tl_block_resize(heap->arena, NULL, nodes->blob.size, sizeof *edges);
    uint32_t *types = TL_BLOCK(heap->arena, uint32_t, count), *sizes = TL_BLOCK(heap->arena, uint32_t, count);
    uint32_t *starts = TL_BLOCK(heap->arena, uint32_t, count + 1), object = 0, kept = 0;
    if (!edges || !types || !sizes || !starts) return false;
    tl_prefault prefault = {.arrays = {types, sizes, starts, nodes->blob.size >= count ? edges : NULL},
                            .size = count * sizeof(uint32_t)};
    tl_prefault_start(&prefault);
    uint64_t stored_edges = 0, bytes = 0;
    for (uint32_t node = 0; node < nodes->node_count && !nodes->is_damaged; node++) {
        node_head head = read_head(builder, node);
        stored_edges += head.children;
        if (stored_edges > nodes->blob.size) nodes->is_damaged = true;
        if (nodes->is_damaged || is_pseudo(builder, node)) continue;
        if (heap->addresses) heap->addresses[object] = heap->addresses[node];
        heap->reported.items[head.type].has_instances = true;
        types[object] = head.type;
        sizes[object] = head.size;
        bytes += head.size;
        for (uint32_t i = 0; i < head.children; i++) {
            uint32_t child = read_child(builder, node, &head);
            if (!TL_UNLIKELY(is_pseudo(builder, child)))
                edges[kept++] = child - pseudo_nodes_before(builder, child);
            else if (!TL_PUSH(&builder->scratch, &builder->held_pseudo, child))
                nodes->is_damaged = true; // Ends the loop; the diag has the true cause.
        }
        starts[++object] = kept;
    }
    tl_prefault_finish(&prefault);
    if (bytes > TL_MOST_HEAP_BYTES) nodes->is_damaged = true;
    builder->snapshot->stored_edges = stored_edges;
    builder->snapshot->objects = (int64_t)count;
    builder->snapshot->bytes = (int64_t)bytes;
    heap->object_types = types;
    heap->sizes = sizes;
    heap->edge_starts = starts;
    return (heap->edges = tl_block_resize(heap->arena, edges, kept, sizeof *edges)) != NULL;
}

// "Type.field]". A field's own name has dots only between angle brackets.
static const char *field_of(tl_arena *arena, const char *qualified) {
    size_t end = strlen(qualified) - (tl_ends_with(qualified, "]") ? 1 : 0), start = end;
    for (int depth = 0; start && (qualified[start - 1] != '.' || depth > 0); start--)
        depth += (qualified[start - 1] == '>') - (qualified[start - 1] == '<');
    return tl_copy(arena, qualified + start, end - start);
}

// Gives the labels of raw walks to the groups that the tools spell in their own ways. A weak one has none.
static bool describe_root(tl_arena *arena, const char *name, bool under_thread_statics, tl_heap_root *root) {
    static const struct {
        const char *word, *label;
        tl_root_kind kind;
    } groups[] = {
        {"weak", NULL, TL_ROOT_HANDLE},
        {"dependent", "dependent handle", TL_ROOT_DEPENDENT},
        {"local var", "stack", TL_ROOT_STACK},
        {"finaliz", "finalizer queue", TL_ROOT_FINALIZER},
        {"pinn", "pinning handle", TL_ROOT_HANDLE},
        {"strong", "strong handle", TL_ROOT_HANDLE},
        {"other handle", "other root", TL_ROOT_OTHER},
    };
    bool per_thread =
        tl_starts_with(name, "[thread static var ") || tl_starts_with(name, "[threadStatic var ");
    if (per_thread || tl_starts_with(name, "[static var ")) {
        *root = (tl_heap_root){.kind = TL_ROOT_STATIC, .field = field_of(arena, strstr(name, "var ") + 4)};
        return root->field &&
               (root->label = tl_static_label(arena, root->field, per_thread || under_thread_statics));
    }
    *root = (tl_heap_root){.label = name, .kind = TL_ROOT_OTHER};
    for (size_t i = 0; i < TL_COUNT_OF(groups); i++) {
        if (!tl_find_any_case(name, groups[i].word)) continue;
        *root = (tl_heap_root){.label = groups[i].label, .kind = groups[i].kind};
        break;
    }
    return true;
}

typedef struct {
    uint32_t node;
    bool under_thread_statics;
} root_group;
typedef TL_ARRAY(root_group) root_group_queue;

static bool read_root_group(graph_builder *builder, root_group group, root_group_queue *queue) {
    tl_heap *heap = builder->heap;
    node_head head = read_head(builder, group.node);
    if (!head.children) return true;
    const char *name = heap->reported.items[head.type].name;
    tl_heap_root root;
    if (!describe_root(heap->arena, name, group.under_thread_statics, &root)) return false;
    for (uint32_t i = 0; i < head.children && !builder->nodes->is_damaged; i++) {
        root_group child = {read_child(builder, group.node, &head),
                            strcmp(name, "[thread static vars]") == 0};
        root.object = child.node - pseudo_nodes_before(builder, child.node);
        if (is_pseudo(builder, child.node)) {
            if (is_first_visit(builder, child.node) && !TL_PUSH(&builder->scratch, queue, child))
                return false;
        } else if (root.label && !TL_PUSH(heap->arena, &heap->roots, root)) {
            return false;
        }
    }
    return true;
}

static bool read_roots(graph_builder *builder) {
    uint32_t top = builder->nodes->root;
    root_group_queue queue = {0};
    if (!is_pseudo(builder, top)) {
        tl_heap_root root = {
            .label = "other root", .kind = TL_ROOT_OTHER, .object = top - pseudo_nodes_before(builder, top)};
        if (!TL_PUSH(builder->heap->arena, &builder->heap->roots, root)) return false;
    } else if (is_first_visit(builder, top) &&
               !TL_PUSH(&builder->scratch, &queue, (root_group){.node = top})) {
        return false;
    }
    TL_EACH(const uint32_t, node, &builder->held_pseudo) {
        if (is_first_visit(builder, *node) &&
            !TL_PUSH(&builder->scratch, &queue, (root_group){.node = *node}))
            return false;
    }
    for (size_t i = 0; i < queue.count; i++)
        if (!read_root_group(builder, queue.items[i], &queue)) return false;
    builder->snapshot->reached_pseudo_nodes = queue.count;
    return true;
}

bool tl_build_gcdump_graph(tl_gcdump_nodes *nodes, tl_heap *heap, tl_snapshot *snapshot) {
    graph_builder builder = {.nodes = nodes, .heap = heap, .snapshot = snapshot};
    builder.scratch = tl_arena_new(heap->arena->diag);
    bool ok =
        find_pseudo_nodes(&builder) && read_objects(&builder) && (nodes->is_damaged || read_roots(&builder));
    tl_arena_free(&builder.scratch);
    return ok;
}
