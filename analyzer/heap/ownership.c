#include "analyzer/heap/ownership.h"

#include "analyzer/heap/folding.h"
#include "dotnet/heap_types.h"

// The order in which the starting points take what they hold.
typedef enum {
    OWN_STATIC,
    OWN_LONE_OBJECT,
    OTHER_STATIC,
    OTHER_LONE_OBJECT, // Also the user's closures and state machines, which come and go.
    PASSING_ROOT,      // Stacks and handles. They get only what is left.
} start_rank;

typedef struct {
    start_rank rank;
    uint32_t object;
    const tl_heap_root *root; // NULL for a lone object.
    uint64_t type_key;
} starting_point;

typedef struct {
    tl_ownership_detail detail;
    uint32_t branch; // The path that stands for a static, or for one field of a lone object.
    uint32_t top;    // The path of depth 1 at or above it.
    uint32_t lead;   // By how many references `detail.sharer` leads all others.
} path_state;

typedef struct {
    uint64_t family;
    tl_heap_role role;
} type_facts;

typedef struct {
    tl_path_folder folder;
    const tl_heap *heap;
    type_facts *types;
    uint32_t *paths; // By object; TL_NONE until it has an owner.
    // Objects wait here for their turn: those of their own in a queue at the front, and containers and their
    // parts on a stack at the back, which is emptied first.
    uint32_t *waiting, next, queued, top;
    tl_u32_array postponed; // Objects that refer to another's part.
    TL_ARRAY(path_state) states;
    TL_ARRAY(starting_point) starts;
} ownership_search;

static bool add_states(ownership_search *self) {
    const tl_heap_path *paths = self->folder.tree->paths.items;
    for (uint32_t i = (uint32_t)self->states.count; i < self->folder.tree->paths.count; i++) {
        bool is_field_of_lone = paths[i].depth == 2 && strcmp(paths[i].root, TL_LONE_OBJECTS) == 0;
        path_state state = {.detail = {.smallest = UINT32_MAX, .sharer = TL_NONE},
                            .branch = paths[i].depth < 2 || is_field_of_lone
                                          ? i
                                          : self->states.items[paths[i].parent].branch};
        state.top = paths[i].depth < 2 ? i : self->states.items[paths[i].parent].top;
        if (!TL_PUSH(&self->folder.scratch, &self->states, state)) return false;
    }
    return true;
}

static inline bool record_owner(ownership_search *self, uint32_t object, uint32_t path) {
    if (TL_UNLIKELY(path >= self->states.count) && (path == TL_NONE || !add_states(self))) return false;
    tl_ownership_detail *detail = &self->states.items[path].detail;
    uint32_t size = (uint32_t)TL_MIN(tl_object_size(self->heap, object), UINT32_MAX);
    detail->smallest = TL_MIN(detail->smallest, size);
    detail->largest = TL_MAX(detail->largest, size);
    self->paths[object] = path;
    return true;
}

// Boyer and Moore's majority vote finds the sharer without a count for every pair of paths.
static inline void note_reference(ownership_search *self, uint32_t from, uint32_t to) {
    if (from == to) return;
    path_state *state = &self->states.items[to];
    if (state->branch == self->states.items[from].branch || to == self->states.items[from].top) return;
    state->detail.outside_references++;
    if (!state->lead) state->detail.sharer = from;
    state->lead += state->detail.sharer == from ? 1 : (uint32_t)-1;
}

// As from a Timer to its node in the runtime's list of timers, which would take the rest of that list along.
static inline bool enters_from_the_side(const type_facts *holder, const type_facts *target) {
    return target->role == TL_HEAP_ROLE_PART && holder->role == TL_HEAP_ROLE_OBJECT &&
           holder->family != target->family;
}

static bool take_targets(ownership_search *self, uint32_t holder, bool takes_any_part) {
    const tl_heap *heap = self->heap;
    uint32_t path = self->paths[holder], type = tl_object_type(heap, holder),
             end = heap->edge_starts[holder + 1];
    bool is_postponed = false;
    for (uint32_t edge = heap->edge_starts[holder]; edge < end; edge++) {
        uint32_t target = heap->edges[edge];
        if (self->paths[target] != TL_NONE) {
            if (!takes_any_part) note_reference(self, path, self->paths[target]);
            continue;
        }
        uint32_t target_type = tl_object_type(heap, target);
        if (!takes_any_part && enters_from_the_side(&self->types[type], &self->types[target_type])) {
            is_postponed = true;
            continue;
        }
        if (!record_owner(self, target,
                          tl_place_object(&self->folder, path, target, tl_field_number(heap, edge))))
            return false;
        if (heap->edge_starts[target] == heap->edge_starts[target + 1]) continue;
        // The user's own linked list is taken whole too.
        if (self->types[target_type].role != TL_HEAP_ROLE_OBJECT || target_type == type)
            self->waiting[--self->top] = target;
        else
            self->waiting[self->queued++] = target;
    }
    return !is_postponed || TL_PUSH(&self->folder.scratch, &self->postponed, holder);
}

static bool empty_stack(ownership_search *self) {
    while (self->top < self->heap->object_count)
        if (!take_targets(self, self->waiting[self->top++], false)) return false;
    return true;
}

static bool empty_queue(ownership_search *self) {
    bool ok = empty_stack(self);
    while (ok && self->next < self->queued)
        ok = take_targets(self, self->waiting[self->next++], false) && empty_stack(self);
    return ok;
}

static bool take_everything(ownership_search *self) {
    bool ok = empty_queue(self);
    for (size_t i = 0; ok && i < self->postponed.count; i++)
        ok = take_targets(self, self->postponed.items[i], true) && empty_queue(self);
    self->postponed.count = 0;
    return ok;
}

static start_rank rank_of_root(const tl_heap *heap, const tl_heap_root *root) {
    if (root->kind != TL_ROOT_STATIC) return PASSING_ROOT;
    bool is_own = root->declaration
                      ? root->declaration->is_own
                      : heap->types.items[tl_object_type(heap, root->object)].owner == TL_CATEGORY_OWN;
    return is_own ? OWN_STATIC : OTHER_STATIC;
}

// The runtime lists roots and objects in no steady order, and a tie must go the same way in every snapshot.
static int compare_starts(const void *a, const void *b) {
    const starting_point *x = a, *y = b;
    int order = TL_COMPARE(x->rank, y->rank);
    if (!order && x->root) order = TL_COMPARE(x->root->kind, y->root->kind);
    if (!order && x->root) order = strcmp(x->root->label, y->root->label);
    if (!order) order = TL_COMPARE(x->type_key, y->type_key);
    return order ? order : TL_COMPARE(x->root, y->root);
}

static bool add_lone_object(ownership_search *self, uint32_t object) {
    const tl_heap_type *type = &self->heap->types.items[tl_object_type(self->heap, object)];
    bool is_lasting = type->owner == TL_CATEGORY_OWN && !tl_is_generated_type(type->name);
    starting_point start = {is_lasting ? OWN_LONE_OBJECT : OTHER_LONE_OBJECT, object, NULL, type->key};
    uint32_t path = tl_place_under(&self->folder, TL_LONE_OBJECTS, object);
    return record_owner(self, object, path) && TL_PUSH(&self->folder.scratch, &self->starts, start);
}

// Lone objects get their paths at once, so that nothing else takes them.
static bool list_starts(ownership_search *self) {
    const tl_heap *heap = self->heap;
    bool *is_lone = TL_NEW(&self->folder.scratch, bool, heap->reported.count);
    for (size_t i = 0; is_lone && i < heap->reported.count; i++) {
        uint32_t type = heap->reported.items[i].type;
        is_lone[i] = type != TL_NONE && heap->types.items[type].count == 1 &&
                     self->types[type].role == TL_HEAP_ROLE_OBJECT;
    }
    for (uint32_t object = 0; is_lone && object < heap->object_count; object++)
        if (is_lone[tl_object_reported(heap, object)] && !add_lone_object(self, object)) return false;
    TL_EACH(const tl_heap_root, root, &heap->roots) {
        starting_point start = {rank_of_root(heap, root), root->object, root,
                                heap->types.items[tl_object_type(heap, root->object)].key};
        if (!TL_PUSH(&self->folder.scratch, &self->starts, start)) return false;
    }
    TL_SORT(&self->starts, compare_starts);
    return is_lone != NULL;
}

static bool take_from(ownership_search *self, const starting_point *start) {
    if (start->root) {
        if (self->paths[start->object] != TL_NONE) return true;
        if (!record_owner(self, start->object, tl_place_root(&self->folder, start->root))) return false;
    }
    return take_targets(self, start->object, false) && empty_stack(self);
}

static bool search(ownership_search *self) {
    bool has_reached_passing = false;
    TL_EACH(const starting_point, start, &self->starts) {
        if (start->rank == PASSING_ROOT && !has_reached_passing && !take_everything(self)) return false;
        has_reached_passing = start->rank == PASSING_ROOT;
        if (!take_from(self, start)) return false;
    }
    return take_everything(self);
}

static bool prepare(ownership_search *self) {
    tl_arena *scratch = &self->folder.scratch;
    const tl_heap *heap = self->heap;
    self->types = TL_NEW(scratch, type_facts, heap->types.count);
    self->paths = tl_new_indices(scratch, heap->object_count);
    self->waiting = TL_BLOCK(scratch, uint32_t, heap->object_count);
    self->top = heap->object_count;
    for (size_t i = 0; self->types && i < heap->types.count; i++)
        self->types[i] =
            (type_facts){tl_family_of_type(&heap->types.items[i]), tl_role_of_type(&heap->types.items[i])};
    return self->types && self->paths && self->waiting && list_starts(self);
}

static bool publish_details(tl_arena *arena, ownership_search *self, tl_path_tree *tree) {
    if (!add_states(self) || !(tree->details = TL_NEW(arena, tl_ownership_detail, tree->paths.count)))
        return false;
    for (size_t i = 0; i < tree->paths.count; i++) {
        tree->details[i] = self->states.items[i].detail;
        if (2 * (double)self->states.items[i].lead <= self->folder.amounts.items[i].count)
            tree->details[i].sharer = TL_NONE;
    }
    return true;
}

bool tl_find_ownership(tl_arena *arena, const tl_heap *heap, tl_path_tree *tree) {
    ownership_search self = {.folder = tl_path_folder_new(arena, heap, tree), .heap = heap};
    bool ok = prepare(&self) && search(&self) && publish_details(arena, &self, tree);
    return tl_path_folder_finish(&self.folder) && ok;
}
