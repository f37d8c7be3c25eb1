#include "analyzer/heap/groups.h"

#include "analyzer/heap/paths.h"
#include "analyzer/heap/retained_groups.h"
#include "analyzer/heap/summary.h"

#define NO_NAMESPACE "[no namespace]"

typedef struct {
    tl_arena *arena, scratch;
    const tl_heap *heap;
    const bool *included;
    tl_heap_type_array *groups;
    tl_intern_table names;
} heap_grouper;

// Adds to the group of that name. Returns its index, or TL_NONE when there is no memory.
static uint32_t add_to_group(heap_grouper *grouper, const char *name, size_t length, int64_t count,
                             int64_t bytes) {
    uint32_t group = tl_intern(&grouper->scratch, &grouper->names, name, length);
    if (group == grouper->groups->count) {
        tl_heap_type fresh = {.name = tl_copy(grouper->arena, name, length), .module = ""};
        if (!fresh.name || !TL_PUSH(grouper->arena, grouper->groups, fresh)) return TL_NONE;
    }
    if (group == TL_NONE) return TL_NONE;
    grouper->groups->items[group].count += count;
    grouper->groups->items[group].bytes += bytes;
    return group;
}

static bool group_by_type(heap_grouper *grouper) {
    tl_heap_summary summary;
    if (!tl_summarize_heap(grouper->arena, grouper->heap, TL_SUMMARY_RETAINED, &summary)) return false;
    *grouper->groups = summary.types;
    grouper->groups->count = 0;
    for (size_t i = 0; i < summary.types.count; i++)
        if (grouper->included[i]) grouper->groups->items[grouper->groups->count++] = summary.types.items[i];
    return true;
}

static bool group_by_namespace(heap_grouper *grouper) {
    const tl_heap *heap = grouper->heap;
    uint32_t *group_of = tl_new_indices(&grouper->scratch, heap->types.count);
    for (size_t i = 0; group_of && i < heap->types.count; i++) {
        const tl_heap_type *type = &heap->types.items[i];
        size_t length = tl_namespace_length(type->name);
        if (!grouper->included[i]) continue;
        group_of[i] = add_to_group(grouper, length ? type->name : NO_NAMESPACE,
                                   length ? length : strlen(NO_NAMESPACE), type->count, type->bytes);
        if (group_of[i] == TL_NONE) return false;
    }
    tl_dominators dominators;
    if (!tl_ok(grouper->arena->diag) || !tl_find_dominators(&grouper->scratch, heap, &dominators))
        return false;
    const double *retained =
        tl_retained_by_group(&grouper->scratch, &dominators, group_of, grouper->groups->count);
    for (size_t i = 0; retained && i < grouper->groups->count; i++)
        grouper->groups->items[i].retained_bytes = tl_rounded(retained[i]);
    return retained != NULL;
}

static bool group_by_root(heap_grouper *grouper) {
    tl_heap_summary summary;
    if (!tl_summarize_heap(&grouper->scratch, grouper->heap, TL_SUMMARY_PATHS | TL_SUMMARY_HOLDERS, &summary))
        return false;
    TL_EACH(const tl_heap_path, path, &summary.paths.paths) {
        if (path->type != TL_NONE && grouper->included[path->type] &&
            add_to_group(grouper, path->root, strlen(path->root), path->count, path->bytes) == TL_NONE)
            return false;
    }
    TL_EACH(const tl_heap_path, path, &summary.holders.paths) {
        uint32_t group =
            path->depth ? TL_NONE : tl_intern_find(&grouper->names, path->root, strlen(path->root));
        if (group != TL_NONE) grouper->groups->items[group].retained_bytes = path->total_bytes;
    }
    return true;
}

bool tl_group_heap(tl_arena *arena, const tl_heap *heap, tl_heap_grouping grouping, const bool *included,
                   tl_heap_type_array *groups) {
    static bool (*const methods[])(heap_grouper *) = {group_by_type, group_by_namespace, group_by_root};
    *groups = (tl_heap_type_array){0};
    heap_grouper grouper = {.arena = arena,
                            .scratch = tl_arena_new(arena->diag),
                            .heap = heap,
                            .included = included,
                            .groups = groups};
    bool ok = methods[grouping](&grouper);
    tl_arena_free(&grouper.scratch);
    return ok;
}
