#include "base/text.h"
#include "writers/heap/wording.h"
#include "writers/html/sections/sections.h"

enum {
    MOST_SUSPECTS = 200,
    MOST_TYPES = 300, // By bytes, and as many again by retained bytes.
    MOST_PATHS = 3,
};

typedef struct {
    tl_page *page;
    tl_json *json;
    const tl_heap_history *history;
    const tl_heap_summary *shown;
} heap_writer;

typedef struct {
    uint32_t index;
    int64_t size;
} ranked;

typedef TL_ARRAY(ranked) ranking;

static int largest_first(const void *a, const void *b) {
    const ranked *left = a, *right = b;
    return left->size != right->size ? TL_COMPARE(right->size, left->size)
                                     : TL_COMPARE(left->index, right->index);
}

static void write_type(const heap_writer *self, const tl_heap_type *type) {
    tl_page_type_name(self->page, type->name);
    tl_page_place(self->page, type->file, type->line);
}

static void write_snapshots(const heap_writer *self) {
    tl_json *json = self->json;
    tl_json_begin_array(json, "snapshots");
    TL_EACH(const tl_heap_summary, summary, self->history) {
        const tl_snapshot *snapshot = &summary->snapshot;
        tl_json_begin_object(json, NULL);
        tl_json_string(json, "name", tl_base_name(snapshot->name));
        tl_json_milliseconds(json, "unix_ms", snapshot->unix_ns);
        tl_json_integer(json, "objects", snapshot->objects);
        tl_json_integer(json, "bytes", snapshot->bytes);
        tl_json_bool(json, "complete", snapshot->complete);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

static bool is_blamed(const heap_writer *self, const tl_suspect *suspect, uint32_t index) {
    const tl_reference_path *blamed = &suspect->path;
    tl_reference_path path;
    if (strcmp(self->shown->paths.paths.items[index].root, blamed->root) != 0 ||
        !tl_trace_path(self->page->arena, &self->shown->types, &self->shown->paths, index, &path) ||
        path.length != blamed->length)
        return false;
    for (size_t i = 0; i < path.length; i++)
        if (strcmp(tl_step_name(&path.steps[i]), tl_step_name(&blamed->steps[i])) != 0) return false;
    return true;
}

static void write_step(const heap_writer *self, const char *name, const tl_heap_path *step) {
    tl_json_begin_object(self->json, NULL);
    tl_page_type_name(self->page, name);
    if (step) tl_json_integer(self->json, "count", step->count);
    tl_json_bool(self->json, "repeats", step && step->repeats);
    tl_json_end_object(self->json);
}

static bool write_path(const heap_writer *self, uint32_t index, bool grew) {
    const tl_heap_path *paths = self->shown->paths.paths.items;
    tl_u32_array steps = {0};
    for (uint32_t at = index; paths[at].parent != TL_NONE; at = paths[at].parent)
        if (!TL_PUSH(self->page->arena, &steps, at)) return false;
    tl_json *json = self->json;
    tl_json_begin_object(json, NULL);
    tl_json_string(json, "root", paths[index].root);
    tl_json_begin_array(json, "chain");
    for (size_t i = steps.count; i-- > 0;) {
        const tl_heap_path *step = &paths[steps.items[i]];
        if (step->elided) write_step(self, TL_ELIDED_STEPS, NULL);
        write_step(self, self->shown->types.items[step->type].name, step);
    }
    tl_json_end_array(json);
    tl_json_integer(json, "objects", paths[index].count);
    tl_json_integer(json, "bytes", paths[index].bytes);
    tl_json_bool(json, "grew", grew);
    tl_json_end_object(json);
    return true;
}

// The path that grew, then the largest others.
static bool write_retention(const heap_writer *self, const tl_suspect *suspect) {
    const tl_path_tree *tree = &self->shown->paths;
    ranking found = {0};
    bool has_blamed = false;
    for (uint32_t i = 0; i < tree->paths.count; i++) {
        const tl_heap_path *path = &tree->paths.items[i];
        if (path->type == TL_NONE || !path->count ||
            self->shown->types.items[path->type].key != suspect->type.key)
            continue;
        bool blamed = !has_blamed && is_blamed(self, suspect, i);
        has_blamed |= blamed;
        if (!TL_PUSH(self->page->arena, &found, (ranked){i, blamed ? INT64_MAX : path->bytes})) return false;
    }
    TL_SORT(&found, largest_first);
    tl_json *json = self->json;
    tl_json_begin_object(json, "retention");
    tl_json_integer(json, "instances", suspect->type.count);
    tl_json_unsigned(json, "path_count", found.count);
    tl_json_begin_array(json, "paths");
    for (size_t i = 0; i < TL_MIN(found.count, MOST_PATHS); i++)
        if (!write_path(self, found.items[i].index, has_blamed && i == 0)) return false;
    tl_json_end_array(json);
    tl_json_end_object(json);
    TL_RELEASE(self->page->arena, &found);
    return true;
}

// Each stack's innermost line of the user's own.
static void write_allocating_lines(const heap_writer *self, const tl_suspect *suspect) {
    tl_json *json = self->json;
    tl_json_begin_array(json, "allocated_at");
    TL_EACH(const tl_allocation_site, site, &suspect->allocated_at) {
        TL_EACH(const tl_allocating_frame, frame, &site->frames) {
            if (!frame->file) continue;
            tl_json_begin_object(json, NULL);
            tl_page_place(self->page, frame->file, frame->line);
            tl_json_end_object(json);
            break;
        }
    }
    tl_json_end_array(json);
}

static bool write_suspect(const heap_writer *self, const tl_suspect *suspect, size_t index) {
    tl_json *json = self->json;
    tl_json_begin_object(json, NULL);
    tl_json_unsigned(json, "index", index);
    write_type(self, &suspect->type);
    tl_json_string(json, "confidence", tl_confidence_name(suspect->confidence));
    tl_json_string(json, "badge", tl_show_suspect_badge(self->page->arena, suspect));
    tl_json_integer(json, "count_delta", suspect->count_delta);
    tl_json_integer(json, "bytes_delta", suspect->bytes_delta);
    tl_json_string(json, "root", suspect->path.root);
    if (suspect->owner) {
        tl_json_begin_object(json, "owner");
        write_type(self, suspect->owner);
        tl_json_end_object(json);
    }
    tl_json_begin_array(json, "bytes");
    for (size_t i = 0; i < self->history->count; i++)
        if (self->history->items[i].snapshot.complete) tl_json_integer(json, NULL, suspect->sizes[i]);
    tl_json_end_array(json);
    write_allocating_lines(self, suspect);
    if (!write_retention(self, suspect)) return false;
    tl_json_end_object(json);
    return true;
}

static bool write_suspects(const heap_writer *self, const tl_leak_report *leaks) {
    tl_json *json = self->json;
    size_t count = TL_MIN(leaks->suspects.count, MOST_SUSPECTS);
    tl_json_unsigned(json, "suspect_count", leaks->suspects.count);
    tl_json_begin_array(json, "suspects");
    for (size_t i = 0; i < count; i++)
        if (!write_suspect(self, &leaks->suspects.items[i], i)) return false;
    tl_json_end_array(json);
    tl_json_begin_array(json, "groups");
    for (size_t group = 0; group < leaks->groups.count; group++) {
        size_t first = 0;
        while (first < count && leaks->suspects.items[first].group != group) first++;
        if (first == count) continue;
        tl_json_begin_object(json, NULL);
        tl_json_string(json, "sentence", tl_show_group(self->page->arena, &leaks->groups.items[group]));
        tl_json_string(json, "confidence", tl_confidence_name(leaks->groups.items[group].confidence));
        tl_json_unsigned(json, "suspect", first);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
    return true;
}

static void write_accumulations(const heap_writer *self, const tl_leak_report *leaks) {
    tl_json *json = self->json;
    tl_json_begin_array(json, "accumulations");
    TL_EACH(const tl_accumulation, holder, &leaks->accumulations) {
        tl_json_begin_object(json, NULL);
        write_type(self, &holder->type);
        tl_json_string(json, "root", holder->path.root);
        tl_json_integer(json, "retained_bytes", holder->retained_bytes);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

static bool write_types(const heap_writer *self) {
    const tl_heap_type_array *types = &self->shown->types;
    ranked *order = TL_NEW(self->page->arena, ranked, types->count);
    bool *written = TL_NEW(self->page->arena, bool, types->count);
    if (!order || !written) return false;
    tl_json *json = self->json;
    tl_json_unsigned(json, "type_count", types->count);
    tl_json_begin_array(json, "types");
    for (int by_retained = 0; by_retained < 2; by_retained++) {
        for (uint32_t i = 0; i < types->count; i++)
            order[i] = (ranked){i, by_retained ? types->items[i].retained_bytes : types->items[i].bytes};
        tl_sort(order, types->count, sizeof *order, largest_first);
        for (size_t i = 0; i < TL_MIN(types->count, MOST_TYPES); i++) {
            const tl_heap_type *type = &types->items[order[i].index];
            if (written[order[i].index]) continue;
            written[order[i].index] = true;
            tl_json_begin_object(json, NULL);
            write_type(self, type);
            tl_json_integer(json, "count", type->count);
            tl_json_integer(json, "bytes", type->bytes);
            tl_json_integer(json, "retained_bytes", type->retained_bytes);
            tl_json_end_object(json);
        }
    }
    tl_json_end_array(json);
    return true;
}

bool tl_page_add_heap(tl_page *page, const tl_heap_history *history, const tl_heap_summary *shown,
                      const tl_leak_report *leaks) {
    heap_writer self = {page, &page->json, history, shown};
    tl_json_begin_object(self.json, "heap");
    tl_json_string(self.json, "shown", tl_base_name(shown->snapshot.name));
    tl_json_bool(self.json, "complete", shown->snapshot.complete);
    tl_json_bool(self.json, "estimated", shown->snapshot.estimated);
    write_snapshots(&self);
    write_accumulations(&self, leaks);
    if (!write_suspects(&self, leaks) || !write_types(&self)) return false;
    tl_json_end_object(self.json);
    return tl_ok(page->arena->diag);
}
