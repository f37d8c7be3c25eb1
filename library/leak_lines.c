#include "library/leak_lines.h"

#include "analyzer/anchors/adding_line.h"
#include "analyzer/anchors/sites.h"
#include "library/type_symbols.h"
#include "readers/symbols/formats/field_uses.h"

enum {
    MOST_LEAKS_SEARCHED = 50, // Each search reads all of the user's code.
    MOST_FIELDS_SEARCHED = 3,
};

typedef struct {
    tl_arena scratch;
    const tl_own_program *program;
    tl_source_line_array built; // The lines that build the leak's element.
    tl_adding_line choice;
} line_search;

static bool find_building_lines(line_search *self, const tl_heap_type *element) {
    const tl_own_module *module = element ? tl_find_own_module(self->program, element->module) : NULL;
    uint32_t type = module ? tl_token_index(element->token, TL_TOKEN_TYPE) : TL_NONE;
    if (!module || type >= module->assembly->types.count) return true;
    return tl_lines_that_build(&self->scratch, &self->program->sites, module, type, &self->built);
}

static bool weigh_field(line_search *self, const tl_field *field) {
    TL_EACH(const tl_own_module, module, &self->program->modules) {
        tl_field_uses uses = {0};
        tl_pe image;
        if (!tl_open_pe(&image, module->assembly->file)) continue;
        if (!tl_find_field_uses(&self->scratch, &image, field->declared_by, field->member, &uses))
            return false;
        tl_weigh_field_uses(module, &uses, &self->built, &self->choice);
    }
    return true;
}

// The holder's field comes first. Code often reaches it through another, as in `ticker.Tick.Subscribe`.
static bool weigh_fields(line_search *self, const tl_leak *leak) {
    size_t searched = 0;
    for (size_t held = leak->first_held + 1; held-- && searched < MOST_FIELDS_SEARCHED;) {
        const tl_field *field = held ? leak->path.steps[held - 1].field : leak->path.static_field;
        if (!field || !field->is_own || !field->member) continue;
        tl_adding_line before = self->choice;
        if (!weigh_field(self, field)) return false;
        // Other uses of an outer field say nothing about this leak.
        if (searched++ && !tl_adds_element(&self->choice)) self->choice = before;
        if (tl_adds_element(&self->choice)) break;
    }
    return true;
}

static const tl_leaked_type *leaked_type_of(const tl_leak *leak, const tl_heap_type *type) {
    TL_EACH(const tl_leaked_type, leaked, &leak->types) {
        if (leaked->type->key == type->key) return leaked;
    }
    return NULL;
}

static tl_source_line best_line(line_search *self, const tl_allocation_index *allocations,
                                const tl_leak *leak) {
    const tl_heap_type *element = leak->element,
                       *holder = leak->first_held ? leak->path.steps[leak->first_held - 1].type : NULL;
    if (tl_is_adding_line(&self->choice)) return self->choice.best;
    if (self->built.count)
        return tl_line_seen_allocating(allocations,
                                       tl_stacks_allocating(&self->scratch, allocations, element->name, true),
                                       &self->built);
    if (self->choice.best.file) return self->choice.best;
    const tl_heap_type *anchored = element && element->file ? element : holder;
    return anchored ? (tl_source_line){anchored->file, anchored->line, 0} : (tl_source_line){0};
}

static bool find_line(tl_catalogue *catalogue, tl_arena *arena, const tl_allocation_index *allocations,
                      tl_leak *leak, bool searches_code) {
    line_search self = {.scratch = tl_arena_new(tl_catalogue_diag(catalogue)),
                        .program = tl_own_program_of(catalogue)};
    bool ok = self.program && find_building_lines(&self, leak->element) &&
              (!searches_code || weigh_fields(&self, leak));
    tl_source_line line = ok ? best_line(&self, allocations, leak) : (tl_source_line){0};
    leak->file = line.file ? tl_copy_string(arena, line.file) : NULL;
    leak->line = line.line;
    tl_arena_free(&self.scratch);
    return ok && tl_ok(tl_catalogue_diag(catalogue));
}

static tl_site_clues clues_for(const tl_leak *leak, const tl_heap_type *type) {
    const tl_leaked_type *leaked = leak ? leaked_type_of(leak, type) : NULL;
    if (!leaked) return (tl_site_clues){0};
    return (tl_site_clues){leaked->smallest, leaked->largest, {leak->file, leak->line, 0}};
}

static bool find_sites(tl_arena *arena, const tl_allocation_index *allocations, tl_leak *leak) {
    TL_EACH(const tl_leaked_type, leaked, &leak->types) {
        if (!tl_find_allocation_sites(arena, allocations, leaked->type, clues_for(leak, leaked->type),
                                      &leak->allocated_at))
            return false;
        if (leak->allocated_at.count) break;
    }
    return true;
}

// Code that only passes framework objects to a framework's cache shows in nothing but its allocations.
static void take_line_from_site(tl_leak *leak) {
    if (leak->file || !leak->allocated_at.count) return;
    TL_EACH(const tl_allocating_frame, frame, &leak->allocated_at.items[0].frames) {
        if (leak->file) break;
        leak->file = frame->file;
        leak->line = frame->line;
    }
}

bool tl_locate_leaks(tl_catalogue *catalogue, tl_arena *arena, tl_leak_report *report) {
    if (!report->leaks.count && !report->suspects.count) return true;
    const tl_allocation_index *allocations = tl_recorded_allocations(catalogue);
    if (!allocations) return false;
    for (size_t i = 0; i < report->leaks.count; i++) {
        tl_leak *leak = &report->leaks.items[i];
        if (!find_line(catalogue, arena, allocations, leak, i < MOST_LEAKS_SEARCHED) ||
            !find_sites(arena, allocations, leak))
            return false;
        take_line_from_site(leak);
    }
    TL_EACH(tl_suspect, suspect, &report->suspects) {
        const tl_leak *leak = suspect->leak == TL_NONE ? NULL : &report->leaks.items[suspect->leak];
        if (!tl_find_allocation_sites(arena, allocations, &suspect->type, clues_for(leak, &suspect->type),
                                      &suspect->allocated_at))
            return false;
    }
    return true;
}
