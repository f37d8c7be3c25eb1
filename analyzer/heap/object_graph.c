#include "analyzer/heap/object_graph.h"

#include "base/map.h"

#include <string.h>

enum {
    NEAREST_PARTS = 16
};

typedef struct {
    tl_retention_node node;
    uint32_t object; // TL_NONE for a root label.
    uint32_t first_child, next_sibling, final_index;
} draft_node;

typedef struct {
    tl_arena *arena, scratch;
    const tl_retention_basis *basis;
    tl_retention_budget budget;
    tl_retention *retention;
    TL_ARRAY(draft_node) nodes;
    tl_map by_object, by_root;
    uint64_t *is_drawn; // By object; quicker than the map.
    uint32_t instances_left;
    tl_u32_array chain;
} graph_draft;

typedef struct {
    double retained;
    uint32_t object;
} ranked_instance;
typedef TL_ARRAY(ranked_instance) ranked_instances;

static bool is_instance(const graph_draft *draft, uint32_t object) {
    return draft->basis->chosen[tl_object_type(draft->basis->heap, object)];
}

static int compare_instances(const void *a, const void *b) {
    const ranked_instance *x = a, *y = b;
    return x->retained != y->retained ? TL_COMPARE(y->retained, x->retained)
                                      : TL_COMPARE(x->object, y->object);
}

// Sorts and trims the list whenever it has doubled, so that millions of instances are never sorted.
static bool find_largest(graph_draft *draft, ranked_instances *largest) {
    size_t wanted = draft->instances_left;
    double least = -1;
    for (uint32_t object = 0; object < draft->basis->heap->object_count; object++) {
        if (!is_instance(draft, object)) continue;
        ranked_instance instance = {draft->basis->retained[object], object};
        draft->retention->truncated |= largest->count >= wanted;
        if (instance.retained <= least) continue;
        if (!TL_PUSH(&draft->scratch, largest, instance)) return false;
        if (largest->count <= 2 * wanted) continue;
        TL_SORT(largest, compare_instances);
        largest->count = wanted;
        least = TL_LAST(largest).retained;
    }
    TL_SORT(largest, compare_instances);
    return true;
}

static uint32_t root_path_of(const graph_draft *draft, uint32_t object) {
    const tl_heap_path *paths = draft->basis->tree.paths.items;
    uint32_t path = tl_path_of_object(&draft->basis->each, object);
    while (paths[path].depth) path = paths[path].parent;
    return path;
}

static uint32_t add_node(graph_draft *draft, tl_map *index, uint32_t key, draft_node node) {
    uint32_t number = (uint32_t)draft->nodes.count;
    node.first_child = node.next_sibling = TL_NONE;
    node.node.depth = node.node.parent == TL_NONE ? 0 : draft->nodes.items[node.node.parent].node.depth + 1;
    return TL_PUSH(&draft->scratch, &draft->nodes, node) && tl_map_put(&draft->scratch, index, key, number)
               ? number
               : TL_NONE;
}

// The first of the holder's fields that refers to the object; NULL if that is not known.
static const tl_field *field_between(const tl_heap *heap, uint32_t holder, uint32_t object) {
    if (holder == TL_NONE || !heap->edge_fields) return NULL;
    for (uint32_t edge = heap->edge_starts[holder]; edge < heap->edge_starts[holder + 1]; edge++)
        if (heap->edges[edge] == object)
            return tl_field_of(heap, tl_object_type(heap, holder), tl_field_number(heap, edge));
    return NULL;
}

static uint32_t add_object(graph_draft *draft, uint32_t object, uint32_t parent, uint32_t skipped) {
    const tl_heap *heap = draft->basis->heap;
    const tl_heap_type *type = &draft->basis->types.items[tl_object_type(heap, object)];
    tl_retention_node node = {.name = type->name,
                              .file = type->file,
                              .line = type->line,
                              .parent = parent,
                              .skipped = skipped,
                              .field = field_between(heap, draft->nodes.items[parent].object, object),
                              .is_instance = is_instance(draft, object),
                              .address = heap->addresses ? heap->addresses[object] : 0,
                              .bytes = (int64_t)tl_object_size(heap, object),
                              .retained_bytes = tl_rounded(draft->basis->retained[object])};
    tl_set_bit(draft->is_drawn, object);
    draft->instances_left -= node.is_instance;
    return add_node(draft, &draft->by_object, object, (draft_node){.node = node, .object = object});
}

// Draws the object, `depth` references from an instance, and as much of its shortest path as fits.
static bool draw_path_to(graph_draft *draft, uint32_t object, uint32_t depth) {
    const tl_object_paths *each = &draft->basis->each;
    uint32_t root_path = root_path_of(draft, object), root = tl_map_get(&draft->by_root, root_path);
    size_t used = draft->nodes.count + (root == TL_NONE), instances = 0;
    draft->chain.count = 0;
    for (; object != TL_NONE && !tl_has_bit(draft->is_drawn, object);
         object = tl_last_step_to(each, object).holder, depth++) {
        instances += is_instance(draft, object);
        if (depth > draft->budget.depth || ++used > draft->budget.nodes || instances > draft->instances_left)
            break;
        if (!TL_PUSH(&draft->scratch, &draft->chain, object)) return false;
    }
    bool is_cut = object != TL_NONE && !tl_has_bit(draft->is_drawn, object);
    draft->retention->truncated |= is_cut;
    if (!draft->chain.count) return true;
    if (root == TL_NONE) {
        tl_retention_node label = {.name = draft->basis->tree.paths.items[root_path].root, .parent = TL_NONE};
        root = add_node(draft, &draft->by_root, root_path, (draft_node){.node = label, .object = TL_NONE});
    }
    uint32_t parent = is_cut || object == TL_NONE ? root : tl_map_get(&draft->by_object, object);
    for (uint32_t skipped = is_cut ? tl_last_step_to(each, object).distance + 1 : 0;
         parent != TL_NONE && draft->chain.count; skipped = 0)
        parent = add_object(draft, draft->chain.items[--draft->chain.count], parent, skipped);
    return parent != TL_NONE;
}

// An instance's own parts often refer back to it, and are not why it lives.
static bool is_part_of(const graph_draft *draft, uint32_t object, uint32_t instance) {
    const tl_object_paths *each = &draft->basis->each;
    if (tl_last_step_to(each, object).distance - tl_last_step_to(each, instance).distance > NEAREST_PARTS)
        return false;
    while (object != TL_NONE &&
           tl_last_step_to(each, object).distance > tl_last_step_to(each, instance).distance)
        object = tl_last_step_to(each, object).holder;
    return object == instance;
}

static bool draw_other_holders(graph_draft *draft) {
    const tl_heap *heap = draft->basis->heap;
    for (uint32_t holder = 0; holder < heap->object_count; holder++) {
        if (draft->nodes.count >= draft->budget.nodes && draft->retention->truncated) break;
        for (uint32_t edge = heap->edge_starts[holder]; edge < heap->edge_starts[holder + 1]; edge++) {
            uint32_t held = heap->edges[edge];
            if (!tl_has_bit(draft->is_drawn, held) || !is_instance(draft, held) ||
                is_part_of(draft, holder, held))
                continue;
            // Garbage keeps nothing alive.
            bool is_live =
                strcmp(draft->basis->tree.paths.items[tl_path_of_object(&draft->basis->each, holder)].root,
                       tl_unreached_label(heap)) != 0;
            if (is_live && !draw_path_to(draft, holder, 1)) return false;
            break;
        }
    }
    return true;
}

static bool publish_depth_first(graph_draft *draft) {
    draft_node *nodes = draft->nodes.items;
    uint32_t at = TL_NONE;
    for (uint32_t i = (uint32_t)draft->nodes.count; i--;) {
        uint32_t *first = nodes[i].node.parent == TL_NONE ? &at : &nodes[nodes[i].node.parent].first_child;
        nodes[i].next_sibling = *first;
        *first = i;
    }
    while (at != TL_NONE) {
        tl_retention_node node = nodes[at].node;
        if (node.parent != TL_NONE) node.parent = nodes[node.parent].final_index;
        nodes[at].final_index = (uint32_t)draft->retention->nodes.count;
        if (!TL_PUSH(draft->arena, &draft->retention->nodes, node)) return false;
        uint32_t next = nodes[at].first_child;
        for (; next == TL_NONE && at != TL_NONE; at = nodes[at].node.parent) next = nodes[at].next_sibling;
        at = next;
    }
    return true;
}

static int compare_edges(const void *a, const void *b) {
    const tl_retention_edge *x = a, *y = b;
    if (x->from != y->from) return TL_COMPARE(x->from, y->from);
    return x->to != y->to ? TL_COMPARE(x->to, y->to) : TL_COMPARE(x->skipped, y->skipped);
}

static bool publish_edges(graph_draft *draft) {
    const tl_heap *heap = draft->basis->heap;
    tl_retention *retention = draft->retention;
    uint32_t *last_holder = tl_new_indices(&draft->scratch, draft->nodes.count);
    for (size_t i = 0; last_holder && i < draft->nodes.count; i++) {
        const draft_node *node = &draft->nodes.items[i];
        if (node->object == TL_NONE) continue;
        const draft_node *parent = &draft->nodes.items[node->node.parent];
        tl_retention_edge from_root = {parent->final_index, node->final_index, NULL, node->node.skipped};
        if (parent->object == TL_NONE && !TL_PUSH(draft->arena, &retention->edges, from_root)) return false;
        for (uint32_t edge = heap->edge_starts[node->object]; edge < heap->edge_starts[node->object + 1];
             edge++) {
            uint32_t held = tl_has_bit(draft->is_drawn, heap->edges[edge])
                                ? tl_map_get(&draft->by_object, heap->edges[edge])
                                : TL_NONE;
            if (held == TL_NONE || last_holder[held] == i) continue;
            last_holder[held] = (uint32_t)i;
            tl_retention_edge reference = {
                node->final_index, draft->nodes.items[held].final_index,
                tl_field_of(heap, tl_object_type(heap, node->object), tl_field_number(heap, edge)), 0};
            if (!TL_PUSH(draft->arena, &retention->edges, reference)) return false;
        }
    }
    TL_SORT(&retention->edges, compare_edges);
    return last_holder != NULL;
}

bool tl_build_object_graph(tl_arena *arena, const tl_retention_basis *basis, tl_retention_budget budget,
                           tl_retention *retention) {
    graph_draft draft = {.arena = arena,
                         .scratch = tl_arena_new(arena->diag),
                         .basis = basis,
                         .budget = budget,
                         .retention = retention,
                         .instances_left = TL_MAX(budget.nodes / 4, 1)};
    ranked_instances largest = {0};
    bool ok = (draft.is_drawn = tl_new_bits(&draft.scratch, basis->heap->object_count)) &&
              find_largest(&draft, &largest);
    for (size_t i = 0; ok && i < largest.count; i++) ok = draw_path_to(&draft, largest.items[i].object, 0);
    ok = ok && draw_other_holders(&draft);
    ok = ok && publish_depth_first(&draft) && publish_edges(&draft);
    tl_arena_free(&draft.scratch);
    return ok;
}
