// Prints the sequence points of a portable PDB, or of the one in an assembly, as the program in
// tests/programs/sequence-points does with System.Reflection.Metadata.
#include "readers/symbols/formats/metadata.h"
#include "readers/symbols/formats/pdb.h"
#include "readers/symbols/formats/pe.h"
#include "readers/symbols/places.h"

#include <stdio.h>

static bool print_points(tl_arena *arena, const char *path) {
    tl_candidate file = {.path = path};
    tl_pe pe;
    tl_metadata metadata;
    tl_symbols symbols;
    if (!tl_open_candidate(&(tl_places){.arena = arena}, &file) ||
        (tl_open_pe(&pe, file.bytes) && !tl_pe_embedded_pdb(arena, &pe, &file.bytes)) ||
        !tl_open_metadata(&metadata, file.bytes) ||
        tl_read_pdb(arena, file.bytes, metadata.pdb.data, &symbols) != TL_SYMBOLS_LOADED)
        return false;
    for (uint32_t method = 0; method < symbols.method_ends.count; method++) {
        tl_method_points points = tl_points_of(&symbols, method);
        TL_EACH(const tl_sequence_point, point, &points) {
            printf("%u %u ", method + 1, point->il_offset);
            if (!point->line)
                puts("hidden");
            else
                printf("%u:%u-%u:%u %s\n", point->line, point->column, point->end_line, point->end_column,
                       symbols.documents.items[point->document].path);
        }
    }
    return true;
}

int main(int argc, char **argv) {
    tl_diag diag = {0};
    tl_arena arena = tl_arena_new(&diag);
    bool ok = true;
    for (int i = 1; ok && i < argc; i++) ok = print_points(&arena, argv[i]);
    tl_arena_free(&arena);
    return !ok;
}
