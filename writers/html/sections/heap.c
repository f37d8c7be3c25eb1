#include "base/text.h"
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

static void write_sizes(const heap_writer *self, const tl_suspect *suspect) {
    tl_json_begin_array(self->json, "bytes");
    for (size_t i = 0; i < self->history->count; i++)
        if (self->history->items[i].snapshot.complete) tl_json_integer(self->json, NULL, suspect->sizes[i]);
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
    tl_json_string(json, "root", suspect->path.root);
    if (suspect->owner) write_owner(self, suspect->owner);
    write_sizes(self, suspect);
    write_allocating_lines(self, suspect);
    tl_json_end_object(json);
}

static void write_suspects(const heap_writer *self) {
    tl_json_unsigned(self->json, "suspect_count", self->leaks->suspects.count);
    tl_json_begin_array(self->json, "suspects");
    for (size_t i = 0; i < self->suspect_count; i++) write_suspect(self, &self->leaks->suspects.items[i]);
    tl_json_end_array(self->json);
}

// The member `types`. Returns the group's suspects as one, whose type is the first with a line.
static tl_suspect write_group_types(const heap_writer *self, uint32_t group) {
    tl_suspect whole = {.confidence = self->leaks->groups.items[group].confidence};
    tl_json_begin_array(self->json, "types");
    for (size_t i = 0; i < self->leaks->suspects.count; i++) {
        const tl_suspect *suspect = &self->leaks->suspects.items[i];
        if (suspect->group != group) continue;
        if (i < self->suspect_count) write_type_index(self, NULL, &suspect->type);
        if (!whole.type.file) whole.type = suspect->owner ? *suspect->owner : suspect->type;
        whole.streak = TL_MAX(whole.streak, suspect->streak);
        whole.latest_bytes += suspect->latest_bytes;
        whole.latest_objects += suspect->latest_objects;
    }
    tl_json_end_array(self->json);
    return whole;
}

static void write_leak(const heap_writer *self, uint32_t index) {
    const tl_suspect_group *group = &self->leaks->groups.items[index];
    tl_json *json = self->json;
    tl_json_begin_object(json, NULL);
    tl_suspect whole = write_group_types(self, index);
    tl_json_string(json, "title", group->root);
    tl_json_string(json, "holder", group->singleton ? group->singleton->name : NULL);
    tl_json_string(json, "sentence", tl_show_group(self->page->arena, group));
    tl_json_string(json, "confidence", tl_confidence_name(group->confidence));
    tl_json_string(json, "badge", tl_show_suspect_badge(self->page->arena, &whole));
    tl_json_integer(json, "bytes_per_snapshot", group->bytes_per_snapshot);
    tl_page_place(self->page, whole.type.file, whole.type.line);
    tl_json_end_object(json);
}

static void write_leaks(const heap_writer *self) {
    tl_json_string(self->json, "verdict", tl_show_verdict(self->page->arena, self->leaks));
    tl_json_begin_array(self->json, "leaks");
    for (uint32_t i = 0; i < TL_MIN(self->leaks->groups.count, MOST_SUSPECTS); i++) write_leak(self, i);
    tl_json_end_array(self->json);
}

static void write_accumulations(const heap_writer *self) {
    tl_json *json = self->json;
    tl_json_begin_array(json, "accumulations");
    TL_EACH(const tl_accumulation, holder, &self->leaks->accumulations) {
        tl_json_begin_object(json, NULL);
        write_type_index(self, "type", &holder->type);
        tl_json_string(json, "root", holder->path.root);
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
    tl_json_end_object(self.json);
    return tl_ok(page->arena->diag);
}
