#include "readers/symbols/native_types.h"

#include "base/os/strings.h"
#include "readers/symbols/formats/vtables.h"
#include "readers/symbols/store_state.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define LIST_FILE "native-types.names"

// A line for each symbol: its address in hexadecimal, a tab, and its name after "_ZTV" and the length.
static bool list_symbols(tl_arena *arena, tl_bytes program, tl_text *list) {
    tl_vtable_array symbols = {0};
    bool ok = tl_read_vtables(arena, program, &symbols);
    TL_EACH(const tl_vtable, symbol, &symbols) {
        char address[24];
        snprintf(address, sizeof address, "%" PRIx64 "\t", symbol->address);
        ok = ok && tl_text_add_string(arena, list, address) &&
             tl_text_add(arena, list, symbol->name, strcspn(symbol->name, "\n")) &&
             tl_text_add_string(arena, list, "\n");
    }
    return ok;
}

static bool list_programs(tl_symbol_store *store, const char *path, tl_candidate_array *files) {
    tl_places *places = &store->places;
    const char *names[] = {tl_format(store->arena, "%s.dbg", tl_base_name(path)), tl_base_name(path)};
    for (size_t i = 0; i < TL_COUNT_OF(names); i++)
        if (!names[i] || !tl_candidates_in_recordings(places, names[i], files) ||
            !tl_candidate_as_recorded(places, path, names[i], files))
            return false;
    return true;
}

typedef struct {
    tl_map by_address;
    tl_string_array names;
    uint64_t lowest, highest;
} symbol_table;

static bool read_list(tl_arena *arena, tl_bytes list, symbol_table *table) {
    const int hexadecimal = 16;
    *table = (symbol_table){.lowest = UINT64_MAX};
    char *rest = tl_copy(arena, list.data ? list.data : (const uint8_t *)"", list.size);
    for (char *line; rest && (line = tl_cut_field(&rest, "\n")) && rest;) {
        uint64_t address = strtoull(tl_cut_field(&line, "\t"), NULL, hexadecimal);
        if (!line || !*line) continue;
        table->lowest = TL_MIN(table->lowest, address);
        table->highest = TL_MAX(table->highest, address);
        if (!tl_map_put(arena, &table->by_address, address, (uint32_t)table->names.count) ||
            !TL_PUSH(arena, &table->names, line))
            return false;
    }
    return tl_ok(arena->diag);
}

static bool fits(const symbol_table *table, const tl_native_type *types, size_t count) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        if (types[i].address < table->lowest || types[i].address > table->highest) continue;
        if (tl_map_get(&table->by_address, types[i].address) == TL_NONE) return false;
        found++;
    }
    return found > count / 2;
}

// Whether the file has named the types.
static bool try_file(tl_arena *arena, const tl_candidate *file, tl_native_type *types, size_t count) {
    tl_text made = {0};
    symbol_table table;
    bool is_list = tl_ends_with(file->path, LIST_FILE);
    if (!is_list && !list_symbols(arena, file->bytes, &made)) return false;
    if (!read_list(arena, is_list ? file->bytes : (tl_bytes){(const uint8_t *)made.items, made.count},
                   &table) ||
        !fits(&table, types, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = tl_map_get(&table.by_address, types[i].address);
        if (index != TL_NONE) types[i].mangled = table.names.items[index];
    }
    return true;
}

bool tl_find_native_types(tl_symbol_store *store, tl_arena *arena, const char *program, tl_native_type *types,
                          size_t count) {
    tl_candidate_array files = {0};
    if (!tl_candidates_in_recordings(&store->places, LIST_FILE, &files) ||
        !list_programs(store, program, &files))
        return false;
    TL_EACH(tl_candidate, file, &files) {
        if (tl_open_candidate(&store->places, file) && try_file(arena, file, types, count)) break;
    }
    return tl_ok(arena->diag) && tl_ok(store->arena->diag);
}

bool tl_collect_native_types(tl_arena *arena, tl_symbol_store *store, tl_program_file_array *files) {
    tl_candidate_array programs = {0};
    tl_text list = {0};
    if (store->programs.count && !list_programs(store, store->programs.items[0], &programs)) return false;
    TL_EACH(tl_candidate, program, &programs) {
        if (!list.count && tl_open_candidate(&store->places, program) &&
            !list_symbols(arena, program->bytes, &list))
            return false;
    }
    tl_program_file file = {"symbols/" LIST_FILE, {(const uint8_t *)list.items, list.count}};
    return !list.count || TL_PUSH(arena, files, file);
}
