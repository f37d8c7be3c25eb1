#include "readers/symbols/program_files.h"

#include "dotnet/ownership.h"
#include "readers/symbols/native_types.h"
#include "readers/symbols/store_state.h"

typedef struct {
    tl_arena *arena;
    tl_symbol_store *store;
    tl_program_file_array *files;
    tl_intern_table paths, names;
} collector;

static bool add_file(collector *all, const char *folder, const char *name, tl_bytes bytes) {
    const char *confined = name ? tl_confined_path(all->arena, name) : NULL;
    const char *path = confined ? tl_format(all->arena, "%s/%s", folder, confined) : NULL;
    size_t known = all->paths.entries.count;
    uint32_t index = path ? tl_intern_string(all->arena, &all->paths, path) : TL_NONE;
    return index != TL_NONE &&
           (index < known || !*confined || TL_PUSH(all->arena, all->files, (tl_program_file){path, bytes}));
}

static bool add_sources(collector *all, const tl_symbols *symbols) {
    TL_EACH(const tl_document, document, &symbols->documents) {
        if (document->embedded.size) continue;
        tl_source source;
        if (!tl_search_source(&all->store->places, document, &source) ||
            (source.status == TL_SOURCE_VERIFIED && !add_file(all, "sources", document->path, source.file)))
            return false;
    }
    return true;
}

static const char *folder_for(collector *all, const tl_module *module) {
    size_t known = all->names.entries.count;
    uint32_t index = tl_intern_string(all->arena, &all->names, module->name);
    if (index == known) return "symbols";
    const char *id = index == TL_NONE ? NULL : tl_pdb_id_text(all->arena, module);
    return id ? tl_format(all->arena, "symbols/%s", id) : NULL;
}

static bool add_module(collector *all, const tl_module *module) {
    if (module->is_native_program) return tl_collect_native_types(all->arena, all->store, all->files);
    if (tl_is_framework_module(module)) return true;
    const tl_symbols *symbols = tl_find_symbols(all->store, module);
    if (!symbols || !symbols->is_own) return symbols != NULL;
    const tl_assembly *assembly = tl_find_assembly(all->store, module);
    const char *folder = folder_for(all, module);
    return folder &&
           (!assembly || add_file(all, folder, tl_image_name(all->arena, module), assembly->file)) &&
           (symbols->is_embedded ||
            add_file(all, folder, tl_format(all->arena, "%s.pdb", module->name), symbols->file)) &&
           add_sources(all, symbols);
}

bool tl_collect_program_files(tl_arena *arena, tl_symbol_store *store, tl_program_file_array *files) {
    collector all = {.arena = arena, .store = store, .files = files};
    for (size_t i = 0; i < store->modules.count; i++)
        if (!add_module(&all, &store->modules.items[i]->module)) return false;
    return tl_ok(arena->diag);
}
