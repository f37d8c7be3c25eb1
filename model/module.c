#include "model/module.h"

#include "base/text.h"

#include <stdio.h>

const char *tl_module_name(tl_arena *arena, const char *path) {
    const char *name = tl_base_name(path);
    size_t length = strlen(name);
    if (tl_ends_with_any_case(name, ".ni.dll") || tl_ends_with_any_case(name, ".ni.exe"))
        length -= strlen(".ni.dll");
    else if (tl_ends_with_any_case(name, ".dll") || tl_ends_with_any_case(name, ".exe"))
        length -= strlen(".dll");
    return tl_copy(arena, name, length);
}

const char *tl_pdb_id_text(tl_arena *arena, const tl_module *module) {
    char *text = TL_NEW(arena, char, 2 * sizeof module->pdb_guid + 1);
    for (size_t i = 0; text && i < sizeof module->pdb_guid; i++)
        snprintf(text + 2 * i, 3, "%02x", module->pdb_guid[i]);
    return text;
}

const char *tl_program_path(tl_arena *arena, const char *command_line) {
    bool quoted = command_line[0] == '"';
    return tl_copy(arena, command_line + quoted, strcspn(command_line + quoted, quoted ? "\"" : " "));
}
