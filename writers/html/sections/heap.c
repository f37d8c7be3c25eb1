#include "base/text.h"
#include "writers/heap/process_text.h"
#include "writers/heap/wording.h"
#include "writers/html/sections/heap_types.h"
#include "writers/html/sections/sections.h"

enum {
    MOST_SUSPECTS = 200
};

typedef struct {
    tl_page *page;
    tl_json *json;
    const tl_heap_history *history;
    const tl_leak_report *leaks;
    size_t suspect_count; // Of those in the page.
    tl_page_types types;
} heap_writer;

static void write_type_index(const heap_writer *self, const char *key, const tl_heap_type *type) {
    tl_json_integer(self->json, key, tl_page_type_index(&self->types, type));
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

// Each stack's innermost line of the user's own.
static void write_allocating_lines(const heap_writer *self, const tl_allocation_site_array *sites) {
    tl_json *json = self->json;
    tl_json_begin_array(json, "allocated_at");
    TL_EACH(const tl_allocation_site, site, sites) {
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

static void write_sizes(const heap_writer *self, const int64_t *sizes) {
    tl_json_begin_array(self->json, "bytes");
    for (size_t i = 0; i < self->history->count; i++)
        if (self->history->items[i].snapshot.complete) tl_json_integer(self->json, NULL, sizes[i]);
    tl_json_end_array(self->json);
}

static void write_owner(const heap_writer *self, const tl_heap_type *owner) {
    tl_json_begin_object(self->json, "owner");
    tl_page_type_name(self->page, owner->name);
    tl_page_place(self->page, owner->file, owner->line);
    tl_json_end_object(self->json);
}

static void write_suspect(const heap_writer *self, const tl_suspect *suspect) {
    tl_json *json = self->json;
    tl_json_begin_object(json, NULL);
    write_type_index(self, "type", &suspect->type);
    tl_json_string(json, "confidence", tl_confidence_name(suspect->confidence));
    tl_json_string(json, "badge", tl_show_suspect_badge(self->page->arena, suspect));
    tl_json_integer(json, "count_delta", suspect->count_delta);
    tl_json_integer(json, "bytes_delta", suspect->bytes_delta);
    tl_json_string(json, "root", tl_show_root(self->page->arena, &suspect->path));
    if (suspect->owner) write_owner(self, suspect->owner);
    write_sizes(self, suspect->sizes);
    write_allocating_lines(self, &suspect->allocated_at);
    tl_json_end_object(json);
}

static void write_suspects(const heap_writer *self) {
    tl_json_unsigned(self->json, "suspect_count", self->leaks->suspects.count);
    tl_json_begin_array(self->json, "suspects");
    for (size_t i = 0; i < self->suspect_count; i++) write_suspect(self, &self->leaks->suspects.items[i]);
    tl_json_end_array(self->json);
}

static void write_leak_path(heap_writer *self, const tl_leak *leak) {
    tl_json *json = self->json;
    tl_json_begin_object(json, "path");
    tl_json_string(json, "root", tl_show_root(self->page->arena, &leak->path));
    if (leak->path.length)
        tl_json_integer(json, "last", tl_page_add_steps(self->page, &self->types.steps, &leak->path));
    else
        tl_json_null(json, "last");
    tl_json_integer(json, "objects", leak->types.items[0].count);
    tl_json_integer(json, "bytes", leak->types.items[0].bytes);
    tl_json_bool(json, "grew", true);
    tl_json_end_object(json);
}

static void write_leak_contents(const heap_writer *self, const tl_leak *leak) {
    tl_json *json = self->json;
    tl_json_begin_array(json, "types");
    TL_EACH(const tl_leaked_type, leaked, &leak->types) write_type_index(self, NULL, leaked->type);
    tl_json_end_array(json);
    tl_json_string(json, "subscribers", tl_show_subscribers(self->page->arena, leak));
    tl_json_begin_array(json, "also_held_by");
    TL_EACH(const tl_holder, other, &leak->also_held_by)
        tl_json_string(json, NULL, tl_show_holder(self->page->arena, other));
    tl_json_end_array(json);
}

static void write_leak(heap_writer *self, const tl_leak *leak) {
    tl_arena *arena = self->page->arena;
    tl_json *json = self->json;
    tl_json_begin_object(json, NULL);
    tl_json_string(json, "title", tl_show_holder(arena, &leak->holder));
    tl_json_string(json, "holder", leak->holder.type);
    tl_json_string(json, "sentence", tl_show_leak(arena, leak));
    tl_json_string(json, "confidence", tl_confidence_name(leak->confidence));
    tl_json_string(json, "badge", tl_show_leak_badge(arena, leak));
    tl_json_integer(json, "bytes_per_snapshot", leak->bytes_per_snapshot);
    tl_page_place(self->page, leak->file, leak->line);
    write_sizes(self, leak->sizes);
    write_allocating_lines(self, &leak->allocated_at);
    write_leak_contents(self, leak);
    write_leak_path(self, leak);
    tl_json_end_object(json);
}

static void write_leaks(heap_writer *self) {
    const tl_leak_report *report = self->leaks;
    tl_json_string(self->json, "verdict", tl_show_verdict(self->page->arena, report));
    tl_json_begin_array(self->json, "leaks");
    for (size_t i = 0; i < TL_MIN(report->leaks.count, MOST_SUSPECTS); i++)
        write_leak(self, &report->leaks.items[i]);
    tl_json_end_array(self->json);
}

// Memory that is in no object.
static void write_other_memory(const heap_writer *self, const tl_snapshot *shown) {
    tl_arena *arena = self->page->arena;
    tl_json_string(self->json, "unmanaged", tl_show_unmanaged_growth(arena, &self->leaks->process));
    tl_json_bool(self->json, "is_unmanaged_leak", self->leaks->process.is_unmanaged_leak);
    tl_json_string(self->json, "free_space",
                   tl_show_free_space(arena, shown->bytes, shown->space.free_bytes));
}

static void write_accumulations(const heap_writer *self) {
    tl_json *json = self->json;
    tl_json_begin_array(json, "accumulations");
    TL_EACH(const tl_accumulation, holder, &self->leaks->accumulations) {
        tl_json_begin_object(json, NULL);
        write_type_index(self, "type", tl_accumulating_type(holder));
        tl_json_string(json, "root", tl_show_root(self->page->arena, &holder->path));
        tl_json_integer(json, "retained_bytes", holder->retained_bytes);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

bool tl_page_add_heap(tl_page *page, const tl_heap_history *history, const tl_heap_summary *shown,
                      const tl_leak_report *leaks) {
    heap_writer self = {page, &page->json, history, leaks,
                        .suspect_count = TL_MIN(leaks->suspects.count, MOST_SUSPECTS)};
    tl_json_begin_object(self.json, "heap");
    tl_json_string(self.json, "shown", tl_base_name(shown->snapshot.name));
    tl_json_bool(self.json, "complete", shown->snapshot.complete);
    tl_json_bool(self.json, "estimated", shown->snapshot.estimated);
    if (!tl_page_add_types(page, shown, leaks, self.suspect_count, &self.types)) return false;
    write_snapshots(&self);
    write_leaks(&self);
    write_suspects(&self);
    write_accumulations(&self);
    write_other_memory(&self, &shown->snapshot);
    tl_page_write_steps(page, &self.types.steps);
    tl_json_end_object(self.json);
    return tl_ok(page->arena->diag);
}
