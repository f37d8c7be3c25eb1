#include "analyzer/leaks/holders.h"

#include "base/text.h"

// A lone object has exactly one shortest path.
static uint32_t shortest_path_to(const tl_heap_summary *last, const tl_heap_type *type) {
    for (uint32_t i = 0; i < last->paths.paths.count; i++) {
        const tl_heap_path *path = &last->paths.paths.items[i];
        if (path->depth && &last->types.items[path->type] == type) return i;
    }
    return TL_NONE;
}

// Puts the way from a root to the lone object that begins the path in front of it.
static bool lead_from_root(tl_arena *arena, const tl_heap_summary *last, tl_reference_path *path) {
    uint32_t shortest = shortest_path_to(last, path->steps[0].type);
    tl_reference_path lead;
    if (shortest == TL_NONE) return true;
    if (!tl_trace_path(arena, &last->types, &last->paths, shortest, &lead)) return false;
    size_t before = lead.length - 1;
    tl_path_step *steps = TL_NEW(arena, tl_path_step, before + path->length);
    if (!steps) return false;
    memcpy(steps, lead.steps, before * sizeof *steps);
    memcpy(steps + before, path->steps, path->length * sizeof *steps);
    *path = (tl_reference_path){lead.root, lead.static_field, steps, before + path->length};
    return true;
}

static size_t steps_below(const tl_path_tree *tree, uint32_t upper, uint32_t path) {
    size_t steps = 0;
    for (; path != upper; path = tree->paths.items[path].parent)
        steps += tree->paths.items[path].elided ? 2 : 1;
    return steps;
}

static tl_holder holder_of_root(const tl_reference_path *path) {
    const tl_field *declared = path->static_field;
    if (declared)
        return (tl_holder){declared->declared_by, declared->name, declared->certainty, declared->is_own,
                           NULL};
    const tl_heap_type *type = path->steps[0].type;
    const char *name = strstr(path->root, "static ");
    return (tl_holder){.type = type->name,
                       .field = name ? name + strlen("static ") : NULL,
                       .certainty = name ? TL_FIELD_CERTAIN : TL_FIELD_UNKNOWN,
                       .is_own = tl_is_own_class(type),
                       .root = path->root};
}

// The user's field may lie in a framework's object, as an async method's variable does in its task.
static tl_holder holder_of_step(const tl_path_step *step) {
    const tl_field *field = step->field;
    bool is_own_class = tl_is_own_class(step->type);
    if (field && field->is_own && field->member && !is_own_class)
        return (tl_holder){field->declared_by, field->member, field->certainty, true, NULL};
    return (tl_holder){step->type->name, field ? field->name : NULL,
                       field ? field->certainty : TL_FIELD_UNKNOWN, is_own_class, NULL};
}

// The holder of the step at `held`. Steps that were left out may lie between the two.
static tl_holder holder_above(const tl_reference_path *path, size_t held) {
    while (held && !path->steps[held - 1].type) held--;
    return held ? holder_of_step(&path->steps[held - 1]) : holder_of_root(path);
}

// A library's cache that only one field of the user's refers to is that field's. One that a container of
// services hands out is its own holder.
static bool is_kept_privately(const tl_heap_summary *last, uint32_t holder_path,
                              const tl_traced_holder *traced) {
    const tl_heap_path *holder = &last->ownership.paths.items[holder_path];
    if (traced->holder.is_own || !traced->first_held || !traced->path.steps[traced->first_held - 1].type)
        return false;
    if (!holder_above(&traced->path, traced->first_held - 1).is_own) return false;
    bool is_lone = holder->depth == 1 && strcmp(holder->root, TL_LONE_OBJECTS) == 0;
    return traced->first_held == 1 ||
           last->ownership.details[holder_path].outside_references == (is_lone ? 1 : 0);
}

bool tl_trace_holder(tl_arena *arena, const tl_heap_summary *last, const tl_ledger *ledger, uint32_t path,
                     tl_traced_holder *traced) {
    const tl_path_tree *tree = &last->ownership;
    if (!tl_trace_path(arena, &last->types, tree, path, &traced->path)) return false;
    if (strcmp(traced->path.root, TL_LONE_OBJECTS) == 0 && !lead_from_root(arena, last, &traced->path))
        return false;
    uint32_t opening = ledger->opening_of[path];
    traced->first_held = traced->path.length - 1 - steps_below(tree, opening, path);
    traced->holder = holder_above(&traced->path, traced->first_held);
    if (is_kept_privately(last, tree->paths.items[opening].parent, traced))
        traced->holder = holder_above(&traced->path, --traced->first_held);
    return true;
}
