#include "readers/symbols/formats/inlined_names.h"

#include "base/os/strings.h"

#include <stdio.h>

#define MODULE_WORD "module"

typedef struct {
    uint8_t pdb_guid[TL_GUID_SIZE];
    uint8_t token[sizeof(uint32_t)]; // The high byte first, as it is written.
} name_key;

static bool parse_hex(const char *text, uint8_t *bytes, size_t size) {
    static const char digits[] = "0123456789abcdef";
    if (strlen(text) != 2 * size || text[strspn(text, digits)]) return false;
    for (size_t i = 0; i < size; i++, text += 2)
        bytes[i] = (uint8_t)((strchr(digits, text[0]) - digits) * 16 + (strchr(digits, text[1]) - digits));
    return true;
}

static bool add_name(tl_arena *arena, tl_inlined_names *list, const name_key *key, tl_member_name name) {
    if (!TL_RESERVE(arena, &list->names, 1)) return false;
    uint32_t index = tl_intern(arena, &list->keys, key, sizeof *key);
    return index != TL_NONE && (index < list->names.count || TL_PUSH(arena, &list->names, name));
}

bool tl_read_inlined_names(tl_arena *arena, tl_bytes file, tl_inlined_names *list) {
    char *rest = tl_copy(arena, file.data, file.size);
    if (!rest) return false;
    name_key key = {0};
    bool has_module = false;
    // A last line without its end may have been cut short.
    for (char *line; (line = tl_cut_field(&rest, "\n")) && rest;) {
        const char *first = tl_cut_field(&line, "\t"), *second = tl_cut_field(&line, "\t");
        if (strcmp(first, MODULE_WORD) == 0)
            has_module = line && parse_hex(second, key.pdb_guid, sizeof key.pdb_guid);
        else if (has_module && line && *second && parse_hex(first, key.token, sizeof key.token) &&
                 !add_name(arena, list, &key, (tl_member_name){second, line}))
            return false;
    }
    return true;
}

const tl_member_name *tl_listed_name(const tl_inlined_names *list, const tl_module *module, uint32_t token) {
    name_key key = {
        .token = {(uint8_t)(token >> 24), (uint8_t)(token >> 16), (uint8_t)(token >> 8), (uint8_t)token}};
    memcpy(key.pdb_guid, module->pdb_guid, sizeof key.pdb_guid);
    uint32_t index = tl_intern_find(&list->keys, &key, sizeof key);
    return index == TL_NONE ? NULL : &list->names.items[index];
}

static bool add_line(tl_arena *arena, tl_text *file, const char *first, const char *second,
                     const char *third) {
    return tl_text_add_string(arena, file, first) && tl_text_add_string(arena, file, "\t") &&
           tl_text_add_string(arena, file, second) && tl_text_add_string(arena, file, "\t") &&
           tl_text_add(arena, file, third, strcspn(third, "\n")) && tl_text_add_string(arena, file, "\n");
}

bool tl_list_module(tl_arena *arena, tl_text *file, const tl_module *module) {
    const char *id = tl_pdb_id_text(arena, module);
    return id && add_line(arena, file, MODULE_WORD, id, module->name);
}

bool tl_list_name(tl_arena *arena, tl_text *file, uint32_t token, tl_member_name name) {
    char text[2 * sizeof token + 1];
    snprintf(text, sizeof text, "%08x", token);
    return strpbrk(name.type, "\t\n") || add_line(arena, file, text, name.type, name.method);
}
