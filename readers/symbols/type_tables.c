#include "readers/symbols/type_tables.h"

#include "base/text.h"
#include "readers/symbols/formats/fields.h"
#include "readers/symbols/formats/types_file.h"
#include "readers/symbols/store_state.h"

const char *tl_types_file_path(tl_arena *arena, const tl_module *module) {
    const char *id = tl_pdb_id_text(arena, module);
    return id ? tl_format(arena, "types/%.200s.%.8s" TL_TYPES_FILE_ENDING, tl_base_name(module->name), id)
              : NULL;
}

static bool list_copies(tl_places *places, const tl_module *module, tl_candidate_array *files) {
    const char *path = tl_types_file_path(places->arena, module);
    if (!path || !tl_candidates_in_archives(places, tl_base_name(path), files)) return false;
    TL_EACH(const char *const, folder, &places->capture_folders) {
        if (!tl_candidate_at(places, tl_format(places->arena, "%s/%s", *folder, path), false, files))
            return false;
    }
    return tl_candidates_in_tree(places, &places->symbols, tl_base_name(path), files);
}

static bool read_copy(tl_symbol_store *store, const tl_module *module, tl_type_table *table) {
    tl_candidate_array files = {0};
    if (!list_copies(&store->places, module, &files)) return false;
    TL_EACH(tl_candidate, file, &files) {
        if (!tl_open_candidate(&store->places, file) || !tl_is_types_file_for(file->bytes, module->pdb_guid))
            continue;
        if (tl_decode_types_file(store->arena, file->bytes, table)) return true;
        if (!tl_ok(store->arena->diag) || !TL_DAMAGE(store->arena->diag, types_file_damaged, file->path))
            break;
    }
    return false;
}

static bool read_from_assembly(tl_symbol_store *store, const tl_module *module, tl_type_table *table) {
    const tl_pe *image = tl_find_image(store, module);
    return image && tl_read_type_table(store->arena, image, table);
}

const tl_type_table *tl_find_type_table(tl_symbol_store *store, const tl_module *module) {
    tl_stored_module *stored = tl_stored_module_of(store, module);
    if (!stored || stored->sought_types) return stored ? stored->types : NULL;
    stored->sought_types = true;
    tl_type_table *table = TL_NEW(store->arena, tl_type_table, 1);
    if (table && (read_copy(store, module, table) || read_from_assembly(store, module, table)))
        stored->types = table;
    return stored->types;
}
