#include "readers/heap/gcdump_graph.h"

#include "base/os/strings.h"
#include "base/text.h"
#include "dotnet/heap_types.h"
#include "readers/heap/gcdump_objects.h"

typedef struct {
    tl_gcdump_nodes *nodes;
    tl_heap *heap;
    tl_snapshot *snapshot;
    tl_arena scratch;
    bool *is_queued;          // For each pseudo-node.
    tl_u32_array held_pseudo; // Pseudo-nodes that objects refer to.
} graph_builder;

// A pseudo-node has no size, and either no address or no description of its own.
static void sort_out_nodes(tl_gcdump_nodes *nodes, uint32_t first, uint32_t end) {
    for (uint32_t index = first; index < end; index++) {
        bool is_undefined = nodes->offsets[index] == 0;
        if (!is_undefined && !tl_is_pseudo_node(nodes, index)) continue;
        bool is_object = tl_read_gcdump_node(nodes, index).size != 0;
        (is_object ? tl_clear_bit : tl_set_bit)(nodes->pseudo.bits, index);
        nodes->undefined_nodes += is_undefined && !is_object;
    }
}

// It has no branch, so that the compiler checks several nodes at once.
static bool is_word_of_objects(const tl_gcdump_nodes *nodes, uint32_t first) {
    const uint32_t *offsets = nodes->offsets + first;
    uint32_t undefined = 0;
    for (size_t i = 0; i < 64; i++) undefined += offsets[i] == 0;
    return !undefined && !nodes->pseudo.bits[first / 64];
}

static bool find_pseudo_nodes(graph_builder *builder) {
    tl_gcdump_nodes *nodes = builder->nodes;
    uint32_t first = 0;
    for (; nodes->node_count - first >= 64; first += 64)
        if (!is_word_of_objects(nodes, first)) sort_out_nodes(nodes, first, first + 64);
    sort_out_nodes(nodes, first, nodes->node_count);
    if (!tl_rank_bits(&builder->scratch, &nodes->pseudo, nodes->node_count)) return false;
    builder->heap->object_count = tl_object_of_node(nodes, nodes->node_count);
    return (builder->is_queued = TL_NEW(&builder->scratch, bool, nodes->pseudo.count)) != NULL;
}

static bool is_first_visit(graph_builder *builder, uint32_t pseudo_node) {
    bool *queued = &builder->is_queued[tl_rank(&builder->nodes->pseudo, pseudo_node)];
    bool first = !*queued;
    *queued = true;
    return first;
}

static void drop_pseudo_addresses(const tl_gcdump_nodes *nodes, uint64_t *addresses) {
    for (uint32_t node = 0, object = 0; node < nodes->node_count; node++)
        if (!tl_is_pseudo_node(nodes, node)) addresses[object++] = addresses[node];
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
    tl_gcdump_node head = tl_read_gcdump_node(builder->nodes, group.node);
    if (!head.children) return true;
    const char *name = heap->reported.items[head.type].name;
    tl_heap_root root;
    if (!describe_root(heap->arena, name, group.under_thread_statics, &root)) return false;
    for (uint32_t i = 0; i < head.children && !builder->nodes->is_damaged; i++) {
        root_group child = {tl_read_gcdump_child(builder->nodes, group.node, &head),
                            strcmp(name, "[thread static vars]") == 0};
        builder->nodes->is_damaged = head.rest.failed;
        root.object = tl_object_of_node(builder->nodes, child.node);
        if (tl_is_pseudo_node(builder->nodes, child.node)) {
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
    if (!tl_is_pseudo_node(builder->nodes, top)) {
        tl_heap_root root = {
            .label = "other root", .kind = TL_ROOT_OTHER, .object = tl_object_of_node(builder->nodes, top)};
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
    bool ok = find_pseudo_nodes(&builder) &&
              tl_read_gcdump_objects(&builder.scratch, nodes, heap, snapshot, &builder.held_pseudo) &&
              (nodes->is_damaged || read_roots(&builder));
    if (ok && heap->addresses) drop_pseudo_addresses(nodes, heap->addresses);
    tl_arena_free(&builder.scratch);
    return ok;
}
