#include "recorder/recording/type_tables.h"

#include "base/os/file.h"
#include "readers/symbols/formats/fields.h"
#include "readers/symbols/formats/types_file.h"
#include "readers/symbols/type_tables.h"

static bool store_table(tl_arena *arena, tl_recording *recording, tl_module *module) {
    tl_program_file file = {.path = tl_types_file_path(arena, module)};
    const char *path = tl_recording_path(arena, recording, file.path);
    if (!path || tl_os_path_info(path).kind != TL_FILE_MISSING) return path != NULL;
    tl_symbol_store *store = tl_open_target_files(arena, recording, &(tl_module_array){module, 1, 1});
    const tl_pe *image = store ? tl_find_image(store, module) : NULL;
    tl_type_table table;
    if (!image || !tl_read_type_table(arena, image, &table)) return tl_ok(arena->diag);
    return tl_encode_types_file(arena, &table, module->pdb_guid, &file.bytes) &&
           tl_add_to_recording(arena, recording, &file);
}

void tl_store_type_table(tl_recording *recording, tl_module module) {
    tl_diag diag = {0};
    tl_arena scratch = tl_arena_new(&diag);
    if (!store_table(&scratch, recording, &module) &&
        !tl_has_warning(recording->arena->diag, "TYPES_NOT_STORED"))
        TL_WARN(recording->arena->diag, type_tables_not_stored, diag.message);
    tl_arena_free(&scratch);
    tl_diag_free(&diag);
}
