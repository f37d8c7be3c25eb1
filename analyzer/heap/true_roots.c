#include "analyzer/heap/true_roots.h"

#include "base/map.h"
#include "dotnet/heap_types.h"

// A context's statics are in an array of Object. Its loader allocator holds that, directly or through
// another.
enum {
    ARRAYS_DEEP = 2
};

// What is known of an object.
enum {
    IS_STRONGLY_HELD = 1, // By a handle, or by an array that one holds.
    IS_PLUGINS = 2,
};

typedef struct {
    tl_arena scratch;
    tl_heap *heap;
    uint32_t loader_allocator, object_array; // Types.
    uint8_t *marks;                          // By object.
    tl_u32_array level, next_level;
} root_checker;

static void mark_targets(root_checker *self, uint32_t object, uint8_t mark) {
    for (uint32_t edge = self->heap->edge_starts[object]; edge < self->heap->edge_starts[object + 1]; edge++)
        self->marks[self->heap->edges[edge]] |= mark;
}

// Until a context is told to unload, a handle holds its loader allocator. Other statics lie in arrays that
// handles hold.
static void mark_strongly_held(root_checker *self) {
    TL_EACH(const tl_heap_root, root, &self->heap->roots) {
        if (root->kind != TL_ROOT_HANDLE || self->marks[root->object] & IS_STRONGLY_HELD) continue;
        self->marks[root->object] |= IS_STRONGLY_HELD;
        if (tl_object_type(self->heap, root->object) == self->object_array)
            mark_targets(self, root->object, IS_STRONGLY_HELD);
    }
}

static bool descend(root_checker *self) {
    const tl_heap *heap = self->heap;
    self->next_level.count = 0;
    TL_EACH(const uint32_t, object, &self->level) {
        for (uint32_t edge = heap->edge_starts[*object]; edge < heap->edge_starts[*object + 1]; edge++) {
            uint32_t target = heap->edges[edge];
            bool is_new_array = !self->marks[target] && tl_object_type(heap, target) == self->object_array;
            if (is_new_array && !TL_PUSH(&self->scratch, &self->next_level, target)) return false;
            self->marks[target] |= IS_PLUGINS;
        }
    }
    tl_u32_array done = self->level;
    self->level = self->next_level;
    self->next_level = done;
    return true;
}

static bool mark_plugins_statics(root_checker *self) {
    for (uint32_t object = 0; object < self->heap->object_count; object++) {
        bool is_unloading =
            tl_object_type(self->heap, object) == self->loader_allocator && !self->marks[object];
        if (is_unloading && !TL_PUSH(&self->scratch, &self->level, object)) return false;
    }
    for (int depth = 0; depth <= ARRAYS_DEEP; depth++)
        if (!descend(self)) return false;
    return true;
}

static void drop_marked_roots(root_checker *self) {
    size_t kept = 0;
    TL_EACH(const tl_heap_root, root, &self->heap->roots) {
        if (root->kind != TL_ROOT_STATIC || self->marks[root->object] != IS_PLUGINS)
            self->heap->roots.items[kept++] = *root;
    }
    self->heap->roots.count = kept;
}

bool tl_drop_unloading_statics(tl_heap *heap) {
    root_checker self = {.scratch = tl_arena_new(heap->arena->diag),
                         .heap = heap,
                         .loader_allocator = tl_find_heap_type(heap, TL_LOADER_ALLOCATOR),
                         .object_array = tl_find_heap_type(heap, "System.Object[]")};
    if (self.loader_allocator == TL_NONE || !heap->snapshot.complete) return true;
    self.marks = TL_BLOCK(&self.scratch, uint8_t, heap->object_count);
    if (self.marks) mark_strongly_held(&self);
    bool ok = self.marks && mark_plugins_statics(&self);
    if (ok) drop_marked_roots(&self);
    tl_arena_free(&self.scratch);
    return ok;
}
