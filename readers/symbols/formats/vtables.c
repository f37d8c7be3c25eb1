#include "readers/symbols/formats/vtables.h"

#include "base/text.h"
#include "dotnet/native_aot.h"

#define MAGIC "\177ELF\2\1" // With "64 bits" and "little-endian".

// Sizes, and the offsets of fields, in the file's header, a section's header and a symbol.
enum {
    HEADER_SIZE = 64,
    HEADER_SECTIONS = 40,
    HEADER_SECTION_COUNT = 60,
    SECTION_SIZE = 64,
    SECTION_TYPE = 4,
    SECTION_OFFSET = 24,
    SECTION_LENGTH = 32,
    SECTION_LINK = 40,
    SYMBOL_SIZE = 24,
    SYMBOL_SECTION = 6,
    SYMBOL_VALUE = 8
};

enum {
    SYMBOL_TABLE = 2,
    DYNAMIC_SYMBOL_TABLE = 11
};

// Empty unless all of it is in the file.
static tl_bytes part_of(tl_bytes file, uint64_t offset, uint64_t size) {
    return offset <= file.size && size <= file.size - offset ? (tl_bytes){file.data + offset, size}
                                                             : (tl_bytes){0};
}

static tl_bytes content_of(tl_bytes file, tl_bytes sections, uint64_t index) {
    const uint8_t *header = part_of(sections, index * SECTION_SIZE, SECTION_SIZE).data;
    return header ? part_of(file, tl_load_u64(header + SECTION_OFFSET), tl_load_u64(header + SECTION_LENGTH))
                  : (tl_bytes){0};
}

// Empty for any other symbol.
static const char *type_name_in(const char *name) {
    if (tl_starts_with(name, TL_STATICS_TYPE_PREFIX)) return name;
    size_t digits = tl_starts_with(name, "_ZTV") ? strspn(name + strlen("_ZTV"), "0123456789") : 0;
    return digits ? name + strlen("_ZTV") + digits : "";
}

static bool add_vtables(tl_arena *arena, tl_bytes symbols, tl_bytes names, tl_vtable_array *vtables) {
    if (!names.size || names.data[names.size - 1]) return true;
    for (size_t at = 0; at + SYMBOL_SIZE <= symbols.size; at += SYMBOL_SIZE) {
        const uint8_t *symbol = symbols.data + at;
        if (!tl_load_u16(symbol + SYMBOL_SECTION) || tl_load_u32(symbol) >= names.size) continue;
        const char *name = type_name_in((const char *)names.data + tl_load_u32(symbol));
        if (*name && !TL_PUSH(arena, vtables, (tl_vtable){tl_load_u64(symbol + SYMBOL_VALUE), name}))
            return false;
    }
    return true;
}

// Of several names for one address, the last counts. That is the one with the fewest underscores before it.
static int compare_vtables(const void *left, const void *right) {
    const tl_vtable *a = left, *b = right;
    if (a->address != b->address) return TL_COMPARE(a->address, b->address);
    int order = TL_COMPARE(strspn(b->name, "_"), strspn(a->name, "_"));
    return order ? order : strcmp(b->name, a->name);
}

// A file has one table of each kind at most.
static bool add_table(tl_arena *arena, tl_bytes file, uint32_t type, tl_vtable_array *vtables) {
    tl_bytes sections = part_of(file, tl_load_u64(file.data + HEADER_SECTIONS),
                                (uint64_t)tl_load_u16(file.data + HEADER_SECTION_COUNT) * SECTION_SIZE);
    for (size_t i = 0; i < sections.size / SECTION_SIZE; i++) {
        const uint8_t *header = sections.data + i * SECTION_SIZE;
        if (tl_load_u32(header + SECTION_TYPE) == type)
            return add_vtables(arena, content_of(file, sections, i),
                               content_of(file, sections, tl_load_u32(header + SECTION_LINK)), vtables);
    }
    return true;
}

bool tl_read_vtables(tl_arena *arena, tl_bytes file, tl_vtable_array *vtables) {
    if (file.size < HEADER_SIZE || memcmp(file.data, MAGIC, strlen(MAGIC)) != 0) return true;
    if (!add_table(arena, file, SYMBOL_TABLE, vtables) ||
        !add_table(arena, file, DYNAMIC_SYMBOL_TABLE, vtables))
        return false;
    TL_SORT(vtables, compare_vtables);
    return true;
}
