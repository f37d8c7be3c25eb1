#include "readers/symbols/formats/pe.h"

#include "readers/symbols/formats/inflate.h"

enum {
    DOS_SIGNATURE = 0x5a4d, // "MZ"
    PE_OFFSET_FIELD = 0x3c,
    PE_SIGNATURE = 0x4550,
    PE32_PLUS = 0x20b,
    MOST_SECTIONS = 96,
    SECTION_SIZE = 40,
    DEBUG_DIRECTORY = 6,
    CLI_DIRECTORY = 14,

    DEBUG_ENTRY_SIZE = 28,
    DEBUG_CODEVIEW = 2,
    DEBUG_EMBEDDED_PDB = 17,
    CODEVIEW_SIGNATURE = 0x53445352, // "RSDS"
    EMBEDDED_SIGNATURE = 0x4244504d, // "MPDB"
};

tl_cursor tl_pe_at(const tl_pe *pe, uint32_t address) {
    for (size_t at = 0; at < pe->sections.size; at += SECTION_SIZE) {
        const uint8_t *section = pe->sections.data + at;
        uint32_t start = tl_load_u32(section + 12), size = tl_load_u32(section + 16);
        if (address < start || address - start >= size) continue;
        uint64_t offset = (uint64_t)tl_load_u32(section + 20) + (address - start);
        return tl_cursor_within(pe->file, offset, size - (address - start));
    }
    return tl_cursor_from((tl_bytes){0}, 1);
}

// Follows an address and a size.
static tl_bytes read_directory(const tl_pe *pe, tl_cursor entry) {
    tl_cursor start = tl_pe_at(pe, tl_read_u32(&entry));
    tl_cursor content = tl_take_cursor(&start, tl_read_u32(&entry));
    return tl_rest(&content);
}

bool tl_open_pe(tl_pe *pe, tl_bytes file) {
    *pe = (tl_pe){.file = file};
    if (file.size < PE_OFFSET_FIELD + 4 || tl_load_u16(file.data) != DOS_SIGNATURE) return false;
    tl_cursor cursor = tl_cursor_from(file, tl_load_u32(file.data + PE_OFFSET_FIELD));
    if (tl_read_u32(&cursor) != PE_SIGNATURE) return false;
    pe->machine = tl_read_u16(&cursor);
    size_t section_count = tl_read_u16(&cursor);
    tl_take(&cursor, 12); // The time stamp and the symbol table.
    size_t optional_size = tl_read_u16(&cursor);
    tl_read_u16(&cursor); // Flags.
    tl_cursor optional = tl_take_cursor(&cursor, optional_size);
    tl_cursor sections = tl_take_cursor(&cursor, section_count * SECTION_SIZE);
    if (cursor.failed || section_count > MOST_SECTIONS) return false;
    pe->sections = tl_rest(&sections);

    tl_take(&optional, tl_read_u16(&optional) == PE32_PLUS ? 110 : 94);
    tl_bytes directories = tl_rest(&optional);
    pe->debug_directory = read_directory(pe, tl_cursor_from(directories, DEBUG_DIRECTORY * 8));
    pe->cli_header = read_directory(pe, tl_cursor_from(directories, CLI_DIRECTORY * 8));
    pe->metadata = read_directory(pe, tl_cursor_from(pe->cli_header, 8));
    return pe->metadata.size > 0;
}

// Finds the next entry of the type, from entry number `*next` on.
static bool find_debug_entry(const tl_pe *pe, uint32_t type, size_t *next, tl_cursor *found) {
    while (*next < pe->debug_directory.size / DEBUG_ENTRY_SIZE) {
        const uint8_t *entry = pe->debug_directory.data + (*next)++ * DEBUG_ENTRY_SIZE;
        if (tl_load_u32(entry + 12) != type) continue;
        *found = tl_cursor_within(pe->file, tl_load_u32(entry + 24), tl_load_u32(entry + 16));
        return true;
    }
    return false;
}

// A ReadyToRun image may name two PDBs: its native code's and its IL's.
bool tl_pe_has_id(const tl_pe *pe, const uint8_t *pdb_guid) {
    tl_cursor entry;
    for (size_t next = 0; find_debug_entry(pe, DEBUG_CODEVIEW, &next, &entry);) {
        if (tl_read_u32(&entry) != CODEVIEW_SIGNATURE) continue;
        const uint8_t *guid = tl_take(&entry, TL_GUID_SIZE);
        if (guid && memcmp(guid, pdb_guid, TL_GUID_SIZE) == 0) return true;
    }
    return false;
}

bool tl_pe_has_embedded_pdb(const tl_pe *pe) {
    tl_cursor entry;
    return find_debug_entry(pe, DEBUG_EMBEDDED_PDB, &(size_t){0}, &entry);
}

bool tl_pe_embedded_pdb(tl_arena *arena, const tl_pe *pe, tl_bytes *pdb) {
    tl_cursor entry;
    if (!find_debug_entry(pe, DEBUG_EMBEDDED_PDB, &(size_t){0}, &entry)) return false;
    if (tl_read_u32(&entry) != EMBEDDED_SIGNATURE) return false;
    uint32_t size = tl_read_u32(&entry);
    return tl_inflate(arena, tl_rest(&entry), size, pdb);
}
