#include "writers/html/sections/heap_types.h"

#include "dotnet/heap_types.h"
#include "writers/heap/path_text.h"

enum {
    MOST_TYPES = 300, // By bytes, as many again by retained bytes, and as many of the user's.
    MOST_PATHS = 3,
};

typedef struct {
    uint32_t index;
    int64_t size;
} ranked;

typedef struct {
    uint32_t type;
    const tl_reference_path *grown; // For a suspect.
    size_t path_count;
    ranked paths[MOST_PATHS]; // The one that grew has the size INT64_MAX.
} listed_type;

typedef struct {
    tl_page *page;
    const tl_heap_summary *shown;
    uint32_t *positions;
    TL_ARRAY(listed_type) listed;
    tl_page_steps steps;
} type_writer;

static int largest_first(const void *a, const void *b) {
    const ranked *left = a, *right = b;
    if (left->size != right->size) return TL_COMPARE(right->size, left->size);
    return TL_COMPARE(left->index, right->index);
}

static uint32_t find_type(const tl_heap_summary *summary, const tl_heap_type *type) {
    for (uint32_t i = 0; i < summary->types.count; i++)
        if (summary->types.items[i].key == type->key) return i;
    return TL_NONE;
}

uint32_t tl_page_type_index(const tl_page_types *types, const tl_heap_type *type) {
    uint32_t index = find_type(types->shown, type);
    return index == TL_NONE ? TL_NONE : types->positions[index];
}

const tl_heap_type *tl_accumulating_type(const tl_accumulation *accumulation) {
    const tl_reference_path *path = &accumulation->path;
    for (size_t i = path->length; i-- > 0 && path->steps[i].type;) {
        const tl_heap_type *type = path->steps[i].type;
        if (!type->is_array && tl_role_of_type(type) != TL_HEAP_ROLE_PART) return type;
    }
    return &accumulation->type;
}

static bool list_type(type_writer *self, uint32_t type, const tl_reference_path *grown) {
    if (type == TL_NONE) return true;
    if (self->positions[type] == TL_NONE) {
        self->positions[type] = (uint32_t)self->listed.count;
        if (!TL_PUSH(self->page->arena, &self->listed, (listed_type){.type = type})) return false;
    }
    if (grown) self->listed.items[self->positions[type]].grown = grown;
    return true;
}

static int64_t own_bytes(const tl_heap_type *type) {
    return type->file ? type->bytes : -1;
}

static int64_t shallow_bytes(const tl_heap_type *type) {
    return type->bytes;
}

static int64_t retained_bytes(const tl_heap_type *type) {
    return type->retained_bytes;
}

// Types of a negative size are left out.
static bool list_largest(type_writer *self, int64_t (*size_of)(const tl_heap_type *)) {
    const tl_heap_type_array *types = &self->shown->types;
    ranked *order = TL_NEW(self->page->arena, ranked, types->count);
    if (!order) return false;
    for (uint32_t i = 0; i < types->count; i++) order[i] = (ranked){i, size_of(&types->items[i])};
    tl_sort(order, types->count, sizeof *order, largest_first);
    for (size_t i = 0; i < TL_MIN(types->count, MOST_TYPES) && order[i].size >= 0; i++)
        if (!list_type(self, order[i].index, NULL)) return false;
    return true;
}

static bool list_types(type_writer *self, const tl_leak_report *leaks, size_t suspect_count) {
    bool ok = list_largest(self, shallow_bytes) && list_largest(self, retained_bytes) &&
              list_largest(self, own_bytes);
    for (size_t i = 0; ok && i < suspect_count; i++) {
        const tl_suspect *suspect = &leaks->suspects.items[i];
        ok = list_type(self, find_type(self->shown, &suspect->type), &suspect->path);
    }
    TL_EACH(const tl_accumulation, holder, &leaks->accumulations)
        ok = ok && list_type(self, find_type(self->shown, tl_accumulating_type(holder)), NULL);
    TL_EACH(const tl_leak, leak, &leaks->leaks) {
        TL_EACH(const tl_leaked_type, leaked, &leak->types)
            ok = ok && list_type(self, find_type(self->shown, leaked->type), NULL);
    }
    return ok;
}

static bool trace(const type_writer *self, uint32_t index, tl_reference_path *path) {
    return tl_trace_path(self->page->arena, &self->shown->types, &self->shown->paths, index, path);
}

static bool is_same_path(const type_writer *self, uint32_t index, const tl_reference_path *wanted) {
    tl_reference_path path;
    if (strcmp(self->shown->paths.paths.items[index].root, wanted->root) != 0 || !trace(self, index, &path) ||
        path.length != wanted->length)
        return false;
    for (size_t i = 0; i < path.length; i++)
        if (strcmp(tl_step_name(&path.steps[i]), tl_step_name(&wanted->steps[i])) != 0) return false;
    return true;
}

// Keeps the largest few, in order.
static void offer_path(listed_type *type, ranked path) {
    size_t at = TL_MIN(type->path_count, MOST_PATHS);
    type->path_count++;
    for (; at > 0 && type->paths[at - 1].size < path.size; at--)
        if (at < MOST_PATHS) type->paths[at] = type->paths[at - 1];
    if (at < MOST_PATHS) type->paths[at] = path;
}

static void choose_paths(type_writer *self) {
    const tl_path_tree *tree = &self->shown->paths;
    for (uint32_t i = 0; i < tree->paths.count; i++) {
        const tl_heap_path *path = &tree->paths.items[i];
        if (path->type == TL_NONE || !path->count || self->positions[path->type] == TL_NONE) continue;
        listed_type *type = &self->listed.items[self->positions[path->type]];
        bool grew = type->grown && is_same_path(self, i, type->grown);
        if (grew) type->grown = NULL;
        offer_path(type, (ranked){i, grew ? INT64_MAX : path->bytes});
    }
}

static bool write_path(type_writer *self, ranked chosen) {
    const tl_heap_path *totals = &self->shown->paths.paths.items[chosen.index];
    tl_json *json = &self->page->json;
    tl_reference_path path;
    if (!trace(self, chosen.index, &path)) return false;
    tl_json_begin_object(json, NULL);
    tl_json_string(json, "root", tl_show_root(self->page->arena, &path));
    tl_json_integer(json, "last", tl_page_add_steps(self->page, &self->steps, &path));
    tl_json_integer(json, "objects", totals->count);
    tl_json_integer(json, "bytes", totals->bytes);
    tl_json_bool(json, "grew", chosen.size == INT64_MAX);
    tl_json_end_object(json);
    return tl_ok(self->page->arena->diag);
}

static bool write_type(type_writer *self, const listed_type *listed) {
    const tl_heap_type *type = &self->shown->types.items[listed->type];
    tl_json *json = &self->page->json;
    tl_json_begin_object(json, NULL);
    tl_page_type_name(self->page, type->name);
    tl_page_place(self->page, type->file, type->line);
    tl_json_integer(json, "count", type->count);
    tl_json_integer(json, "bytes", type->bytes);
    tl_json_integer(json, "retained_bytes", type->retained_bytes);
    tl_json_unsigned(json, "path_count", listed->path_count);
    tl_json_begin_array(json, "paths");
    for (size_t i = 0; i < TL_MIN(listed->path_count, MOST_PATHS); i++)
        if (!write_path(self, listed->paths[i])) return false;
    tl_json_end_array(json);
    tl_json_end_object(json);
    return true;
}

bool tl_page_add_types(tl_page *page, const tl_heap_summary *shown, const tl_leak_report *leaks,
                       size_t suspect_count, tl_page_types *types) {
    type_writer self = {page, shown, .positions = tl_new_indices(page->arena, shown->types.count)};
    if (!self.positions || !list_types(&self, leaks, suspect_count)) return false;
    choose_paths(&self);
    tl_json_unsigned(&page->json, "type_count", shown->types.count);
    tl_json_begin_array(&page->json, "types");
    TL_EACH(const listed_type, listed, &self.listed) {
        if (!write_type(&self, listed)) return false;
    }
    tl_json_end_array(&page->json);
    *types = (tl_page_types){shown, self.positions, self.steps};
    return tl_ok(page->arena->diag);
}
