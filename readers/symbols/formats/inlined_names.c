#include "readers/symbols/formats/inlined_names.h"

#include "base/os/strings.h"

#include <stdio.h>
#include <stdlib.h>

#define MODULE_START "module\t"

enum {
    HEXADECIMAL = 16
};

typedef struct {
    uint8_t pdb_guid[TL_GUID_SIZE];
    uint8_t token[sizeof(uint32_t)]; // The high byte first, as it is written.
} name_key;

static name_key key_of(const tl_module *module, uint32_t method) {
    uint32_t token = TL_TOKEN_METHOD + method + 1;
    name_key key = {
        .token = {(uint8_t)(token >> 24), (uint8_t)(token >> 16), (uint8_t)(token >> 8), (uint8_t)token}};
    memcpy(key.pdb_guid, module->pdb_guid, sizeof key.pdb_guid);
    return key;
}

// Reads the field and its tab.
static bool read_hex(tl_cursor *line, uint8_t *bytes, size_t size) {
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < 2 * size; i++) {
        const char *digit = memchr(digits, tl_read_u8(line), HEXADECIMAL);
        if (!digit) return false;
        bytes[i / 2] = (uint8_t)(bytes[i / 2] << 4 | (digit - digits));
    }
    return tl_read_u8(line) == '\t';
}

static bool add_line(tl_arena *arena, tl_inlined_names *list, const name_key *key, tl_bytes line) {
    if (!TL_RESERVE(arena, &list->lines, 1)) return false;
    uint32_t index = tl_intern(arena, &list->keys, key, sizeof *key);
    return index != TL_NONE && (index < list->lines.count || TL_PUSH(arena, &list->lines, line));
}

bool tl_read_inlined_names(tl_arena *arena, tl_bytes file, tl_inlined_names *list) {
    name_key key = {0};
    bool has_module = false;
    tl_cursor rest = tl_cursor_from(file, 0);
    // A last line without its end may have been cut short.
    for (const uint8_t *end; (end = memchr(rest.at, '\n', tl_left(&rest))); tl_read_u8(&rest)) {
        tl_cursor line = tl_take_cursor(&rest, (size_t)(end - rest.at)), after_word = line;
        const uint8_t *word = tl_take(&after_word, strlen(MODULE_START));
        if (word && memcmp(word, MODULE_START, strlen(MODULE_START)) == 0)
            has_module = read_hex(&after_word, key.pdb_guid, sizeof key.pdb_guid);
        else if (has_module && read_hex(&line, key.token, sizeof key.token) &&
                 !add_line(arena, list, &key, tl_rest(&line)))
            return false;
    }
    return true;
}

static bool read_calls(tl_arena *arena, char *rest, tl_method_il *il) {
    while (rest) {
        const char *place = tl_cut_field(&rest, "\t"), *type = tl_cut_field(&rest, "\t"),
                   *name = tl_cut_field(&rest, "\t");
        if (!name) break;
        tl_call call = {.il_offset = (uint32_t)strtoul(place, NULL, HEXADECIMAL),
                        .name = name,
                        .type = type,
                        .method = TL_NONE,
                        .is_virtual = strchr(place, 'v'),
                        .is_last = strchr(place, 'r'),
                        .idle_from = UINT32_MAX};
        if (!TL_PUSH(arena, &il->calls, call)) return false;
    }
    return true;
}

bool tl_find_listed_method(tl_arena *arena, const tl_inlined_names *list, const tl_module *module,
                           uint32_t method, tl_listed_method *found) {
    name_key key = key_of(module, method);
    uint32_t index = tl_intern_find(&list->keys, &key, sizeof key);
    *found = (tl_listed_method){0};
    if (index == TL_NONE) return true;
    char *rest = tl_copy(arena, list->lines.items[index].data, list->lines.items[index].size);
    if (!rest) return false;
    const char *type = tl_cut_field(&rest, "\t"), *name = tl_cut_field(&rest, "\t"),
               *size = tl_cut_field(&rest, "\t");
    if (!size || !*type) return true;
    *found = (tl_listed_method){{type, name}, {.size = (uint32_t)strtoul(size, NULL, HEXADECIMAL)}};
    return read_calls(arena, rest, &found->il);
}

// A name with a separator in it is cut there.
static bool add_field(tl_arena *arena, tl_text *file, const char *text) {
    return tl_text_add_string(arena, file, "\t") && tl_text_add(arena, file, text, strcspn(text, "\t\n"));
}

bool tl_list_module(tl_arena *arena, tl_text *file, const tl_module *module) {
    const char *id = tl_pdb_id_text(arena, module);
    return id && tl_text_add_string(arena, file, MODULE_START) && tl_text_add_string(arena, file, id) &&
           add_field(arena, file, module->name) && tl_text_add_string(arena, file, "\n");
}

bool tl_list_method(tl_arena *arena, tl_text *file, uint32_t method, const tl_listed_method *listed) {
    char number[16];
    snprintf(number, sizeof number, "%08x", TL_TOKEN_METHOD + method + 1);
    if (!tl_text_add_string(arena, file, number)) return false;
    snprintf(number, sizeof number, "%x", listed->il.size);
    bool ok = add_field(arena, file, listed->name.type) && add_field(arena, file, listed->name.method) &&
              add_field(arena, file, number);
    TL_EACH(const tl_call, call, &listed->il.calls) {
        if (!call->name) continue;
        snprintf(number, sizeof number, "%x%s%s", call->il_offset, call->is_virtual ? "v" : "",
                 call->is_last ? "r" : "");
        ok = ok && add_field(arena, file, number) && add_field(arena, file, call->type) &&
             add_field(arena, file, call->name);
    }
    return ok && tl_text_add_string(arena, file, "\n");
}
