// Answers an analysis's questions about single methods from the store's files.
#include "readers/symbols/formats/calls.h"
#include "readers/symbols/formats/members.h"
#include "readers/symbols/formats/ready_to_run.h"
#include "readers/symbols/store_state.h"

static const tl_symbols *find(void *store, const tl_module *module) {
    return tl_find_symbols(store, module);
}

// NULL when the assembly is not found. Damaged metadata has no rows.
static tl_stored_module *with_metadata(tl_symbol_store *store, const tl_module *module) {
    tl_stored_module *stored = tl_module_with_image(store, module);
    if (!stored || stored->metadata) return stored;
    if (!(stored->metadata = TL_NEW(store->arena, tl_metadata, 1))) return NULL;
    stored->call_targets.arena = store->arena;
    if (!tl_open_metadata(stored->metadata, stored->image.metadata)) *stored->metadata = (tl_metadata){0};
    return stored;
}

static bool read_inlined_names(tl_symbol_store *store) {
    if (store->sought_inlined_names) return true;
    store->sought_inlined_names = true;
    tl_candidate_array files = {0};
    if (!tl_candidates_in_recordings(&store->places, TL_INLINED_NAMES_FILE, &files)) return false;
    TL_EACH(tl_candidate, file, &files) {
        if (tl_open_candidate(&store->places, file) &&
            !tl_read_inlined_names(store->arena, file->bytes, &store->inlined_names))
            return false;
    }
    return true;
}

// A recording's list comes first, so that the answer is the same on every machine.
static bool find_listed(tl_symbol_store *store, tl_arena *arena, const tl_module *module, uint32_t method,
                        tl_listed_method *found) {
    return read_inlined_names(store) &&
           tl_find_listed_method(arena, &store->inlined_names, module, method, found);
}

static bool name_method(void *context, tl_arena *arena, const tl_module *module, uint32_t method,
                        tl_member_name *name) {
    tl_symbol_store *store = context;
    tl_listed_method listed;
    if (!find_listed(store, arena, module, method, &listed)) return false;
    *name = listed.name;
    const tl_stored_module *stored = listed.name.type ? NULL : with_metadata(store, module);
    if (stored) tl_name_method(arena, stored->metadata, method, name);
    return tl_ok(store->arena->diag) && tl_ok(arena->diag);
}

// Every profile of a recording asks for much the same methods, so the answer is kept, in no more room than
// it needs.
static bool keep_il(tl_arena *arena, tl_stored_module *stored, uint32_t method) {
    tl_arena scratch = tl_arena_new(arena->diag);
    tl_method_il il;
    bool ok =
        tl_read_method_il(&scratch, &stored->image, stored->metadata, &stored->call_targets, method, &il);
    tl_call *calls = ok && il.calls.count ? TL_NEW(arena, tl_call, il.calls.count) : NULL;
    if (calls) memcpy(calls, il.calls.items, il.calls.count * sizeof *calls);
    il.calls = (tl_call_array){calls, il.calls.count, il.calls.count};
    tl_arena_free(&scratch);
    return tl_ok(arena->diag) && TL_PUSH(arena, &stored->ils, il) &&
           tl_map_put(arena, &stored->il_by_method, method, (uint32_t)stored->ils.count - 1);
}

static bool read_il(void *context, tl_arena *arena, const tl_module *module, uint32_t method,
                    tl_method_il *il) {
    tl_symbol_store *store = context;
    const tl_symbols *symbols = tl_find_symbols(store, module);
    tl_listed_method listed = {0};
    if (!symbols || (!symbols->is_own && !find_listed(store, arena, module, method, &listed))) return false;
    *il = listed.il;
    tl_stored_module *stored = listed.name.type ? NULL : with_metadata(store, module);
    if (stored &&
        (tl_map_get(&stored->il_by_method, method) != TL_NONE || keep_il(store->arena, stored, method)))
        *il = stored->ils.items[tl_map_get(&stored->il_by_method, method)];
    return tl_ok(store->arena->diag) && tl_ok(arena->diag);
}

static uint32_t outermost_type(void *store, const tl_module *module, uint32_t method) {
    const tl_stored_module *stored = with_metadata(store, module);
    tl_row row = {TL_TABLE_METHOD_DEF, method + 1};
    return stored ? tl_outermost_type(stored->metadata, tl_declaring_type(stored->metadata, row)).row : 0;
}

static bool open_precompiled(tl_symbol_store *store, const tl_module *module, tl_ready_to_run *image) {
    const tl_pe *pe = tl_find_image(store, module);
    return pe && tl_open_ready_to_run(image, pe);
}

static uint32_t precompiled_entry(void *store, const tl_module *module, uint32_t method) {
    tl_ready_to_run image;
    return open_precompiled(store, module, &image) ? tl_precompiled_entry(&image, method) : TL_NONE;
}

static bool read_precompiled_map(void *context, tl_arena *arena, const tl_module *module, uint32_t address,
                                 tl_il_map *map) {
    tl_symbol_store *store = context;
    tl_ready_to_run image;
    if (open_precompiled(store, module, &image)) tl_read_precompiled_map(arena, &image, address, map);
    return tl_ok(store->arena->diag) && tl_ok(arena->diag);
}

tl_symbol_finder tl_symbol_finder_of(tl_symbol_store *store) {
    if (!store) return (tl_symbol_finder){0};
    return (tl_symbol_finder){
        find, read_il, name_method, outermost_type, precompiled_entry, read_precompiled_map, store};
}
