#include "library/catalogue_state.h"
#include "library/profile_cache.h"
#include "library/reading.h"
#include "library/traces.h"

#include <stdlib.h>

static bool copy_strings(tl_arena *arena, tl_string_array *strings) {
    tl_string_array given = *strings;
    *strings = (tl_string_array){0};
    TL_EACH(const char *const, string, &given) {
        const char *copy = tl_copy_string(arena, *string);
        if (!copy || !TL_PUSH(arena, strings, copy)) return false;
    }
    return true;
}

static bool add_folders(tl_catalogue *catalogue, const tl_string_array *folders,
                        bool (*add)(tl_symbol_store *, const char *)) {
    TL_EACH(const char *const, folder, folders) {
        if (!tl_os_can_read(*folder)) return tl_fail_errno(catalogue->arena.diag, "read", *folder);
        if (!add(catalogue->symbols, *folder)) return false;
    }
    return true;
}

static bool set_up(tl_catalogue *catalogue) {
    tl_arena *arena = &catalogue->arena;
    tl_open_options *options = &catalogue->options;
    catalogue->type_names.arena = arena;
    catalogue->derived.arena = tl_arena_new(arena->diag);
    catalogue->graphs = (tl_graph_store){.diag = arena->diag,
                                         .keeps_addresses = options->needs & TL_NEED_ADDRESSES,
                                         .keeps_earlier = !(options->needs & TL_NEED_ONE_GRAPH)};
    return copy_strings(arena, &options->paths) && copy_strings(arena, &options->symbol_folders) &&
           copy_strings(arena, &options->source_folders) &&
           (catalogue->symbols = tl_symbol_store_new(arena)) &&
           add_folders(catalogue, &options->symbol_folders, tl_symbol_store_add_symbols) &&
           add_folders(catalogue, &options->source_folders, tl_symbol_store_add_sources);
}

tl_catalogue *tl_open_catalogue(tl_diag *diag, const tl_open_options *options) {
    tl_catalogue *catalogue = malloc(sizeof *catalogue);
    if (!catalogue) {
        tl_out_of_memory(diag);
        return NULL;
    }
    *catalogue = (tl_catalogue){.arena = tl_arena_new(diag), .options = *options};
    if (set_up(catalogue) && tl_read_paths(catalogue, NULL)) return catalogue;
    tl_close_catalogue(catalogue);
    return NULL;
}

bool tl_refresh_catalogue(tl_catalogue *catalogue, bool *changed) {
    return tl_read_paths(catalogue, changed);
}

// A graph that has been named points into other captures, also while it is parked.
static void drop_if_named(tl_catalogue *catalogue, tl_stored_graph *graph) {
    if (graph && graph->is_named && !graph->is_irreplaceable) tl_drop_graph(&catalogue->graphs, graph);
}

void tl_forget_derived(tl_catalogue *catalogue) {
    drop_if_named(catalogue, catalogue->graphs.in_memory);
    if (catalogue->derived.snapshots)
        TL_EACH(tl_listed_snapshot *const, listed, catalogue->derived.snapshots)
            drop_if_named(catalogue, &(*listed)->found->graph);
    tl_forget_profiles(catalogue);
    tl_arena_free(&catalogue->derived.arena);
    catalogue->derived = (tl_derived){.arena = tl_arena_new(catalogue->arena.diag)};
}

bool tl_keep_warnings(tl_arena *arena, size_t first, tl_warning_array *kept) {
    const tl_diag *diag = arena->diag;
    for (size_t i = first; i < diag->warning_count; i++)
        if (!TL_PUSH(arena, kept, diag->warnings[i])) return false;
    return true;
}

bool tl_replay_warnings(tl_catalogue *catalogue, const tl_warning_array *kept) {
    TL_EACH(const tl_warning, warning, kept) tl_repeat_warning(catalogue->arena.diag, warning);
    return tl_ok(catalogue->arena.diag);
}

void tl_release_captures(tl_catalogue *catalogue) {
    tl_forget_derived(catalogue);
    TL_EACH(tl_catalogue_file *const, file, &catalogue->files) tl_empty_file(catalogue, *file);
    catalogue->entries.count = 0;
}

void tl_close_catalogue(tl_catalogue *catalogue) {
    if (!catalogue) return;
    tl_release_captures(catalogue);
    tl_close_graph_store(&catalogue->graphs);
    tl_arena_free(&catalogue->arena);
    free(catalogue);
}

static bool lacks_something(const tl_catalogue_file *file, unsigned needs, unsigned details) {
    if (file->is_pipe) return false;
    TL_EACH(tl_catalogue_entry *const, entry, &file->entries) {
        if ((*entry)->trace && details & ~file->details) return true;
    }
    return file->passed_over & needs;
}

bool tl_require(tl_catalogue *catalogue, unsigned needs, unsigned details) {
    bool ok = !catalogue->is_partial || tl_read_paths(catalogue, NULL), changed = false;
    for (size_t i = 0; ok && i < catalogue->files.count; i++) {
        if (!lacks_something(catalogue->files.items[i], needs, details)) continue;
        if (!changed) tl_forget_derived(catalogue);
        changed = true;
        catalogue->options.needs = (catalogue->options.needs | needs) & ~(unsigned)TL_NEED_HEAP_OR_SAMPLES;
        catalogue->options.details |= details;
        ok = tl_read_file_again(catalogue, catalogue->files.items[i]);
    }
    return (!changed || tl_index_entries(catalogue)) && ok;
}

tl_diag *tl_catalogue_diag(const tl_catalogue *catalogue) {
    return catalogue->arena.diag;
}

const char *tl_catalogue_name(const tl_catalogue *catalogue) {
    const tl_string_array *paths = &catalogue->options.paths;
    return paths->count == 1 ? paths->items[0] : "the input";
}

tl_symbol_store *tl_catalogue_symbols(const tl_catalogue *catalogue) {
    return catalogue->symbols;
}

bool tl_has_snapshots(const tl_catalogue *catalogue) {
    TL_EACH(tl_catalogue_entry *const, entry, &catalogue->entries) {
        if ((*entry)->role == TL_ROLE_WALK || (*entry)->role == TL_ROLE_GCDUMP) return true;
    }
    return false;
}
