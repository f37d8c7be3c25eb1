// Assemblies, PDBs and bundles. Each is read in full from memory, and then through a command, as the symbols
// of a small capture that has its id.
#include "analyzer/anchors/anchors.h"
#include "readers/symbols/formats/assembly.h"
#include "readers/symbols/formats/bundle.h"
#include "readers/symbols/formats/calls.h"
#include "readers/symbols/formats/field_uses.h"
#include "readers/symbols/formats/fields.h"
#include "readers/symbols/formats/inlined_names.h"
#include "readers/symbols/formats/members.h"
#include "readers/symbols/formats/pdb.h"
#include "readers/symbols/formats/ready_to_run.h"
#include "readers/symbols/formats/types_file.h"
#include "readers/symbols/formats/vtables.h"
#include "tests/fuzz/targets/script.h"
#include "tests/fuzz/targets/targets.h"

enum {
    METHODS = 6,
    MOST_TRIED = 48, // Of a file's types, methods and documents.
    CODE_SIZE = 0x100,
    MODULE_LOAD = 152,
    METHOD_LOAD = 143,
    IL_MAP = 190
};

static void add_module(tl_output *script, const uint8_t *id) {
    script_add(script, (script_event){.provider = TL_PROVIDER_RUNTIME, .id = MODULE_LOAD, .version = 2});
    tl_write(script, (uint64_t[]){1, 1, 0}, 3 * sizeof(uint64_t));
    put_utf16(script, "app.dll");
    put_number(script, 0, 4);
    tl_write(script, id, TL_GUID_SIZE);
    put_number(script, 1, 4);
    put_utf16(script, "app.pdb");
}

static void add_sampled_method(tl_output *script, uint64_t row) {
    uint64_t start = row * CODE_SIZE;
    script_add(script, (script_event){.provider = TL_PROVIDER_RUNTIME, .id = METHOD_LOAD, .version = 1});
    tl_write(script, (uint64_t[]){row, 1, start}, 3 * sizeof(uint64_t));
    tl_write(script, (uint32_t[]){CODE_SIZE, TL_TOKEN_METHOD | (uint32_t)row, 8}, 3 * sizeof(uint32_t));
    put_utf16(script, "App");
    put_utf16(script, (char[]){(char)('A' + row), 0});
    put_utf16(script, "void  ()");
    script_add(script, (script_event){.provider = TL_PROVIDER_RUNTIME, .id = IL_MAP});
    tl_write(script, (uint64_t[]){row, 0}, 2 * sizeof(uint64_t));
    put_number(script, 3 << 8, 3);
    tl_write(script, (uint32_t[]){0, 6, 20, 0, 0x10, 0x20}, 6 * sizeof(uint32_t));
    script_add(script, (script_event){.provider = TL_PROVIDER_SAMPLER,
                                      .thread = 1,
                                      .delay_ns = 1000000,
                                      .depth = 2,
                                      .stack = (uint64_t[]){start + 8 * row, start - CODE_SIZE + 0x18}});
    put_number(script, 2, 4);
}

static bool write_program(tl_arena *arena, const char *name, tl_bytes file, const uint8_t *id) {
    tl_byte_array bytes = {0};
    tl_output *script = gather(arena, &bytes);
    put_number(script, 0, 1);
    add_module(script, id);
    for (uint64_t row = 1; row <= METHODS; row++) add_sampled_method(script, row);
    fuzz_write_file("in", script_to_nettrace(arena, gathered(script, &bytes)));
    fuzz_write_file(name, file);
    return true;
}

// The id, or NULL.
static const uint8_t *read_pdb(tl_arena *arena, tl_bytes file, tl_symbols *symbols) {
    tl_metadata metadata;
    if (!tl_open_metadata(&metadata, file) || metadata.pdb.size < TL_GUID_SIZE ||
        tl_read_pdb(arena, file, metadata.pdb.data, symbols) != TL_SYMBOLS_LOADED)
        return NULL;
    for (size_t i = 0; i < TL_MIN(symbols->documents.count, MOST_TRIED); i++) {
        tl_embedded_source(arena, &symbols->documents.items[i], &(tl_bytes){0});
        tl_source_link_url(arena, symbols, symbols->documents.items[i].path);
    }
    for (uint32_t method = 0; method < MOST_TRIED; method++)
        tl_point_at(tl_points_of(symbols, method), method);
    return metadata.pdb.data;
}

static void find_anchors(tl_arena *arena, const tl_own_module *module) {
    tl_building_sites sites = {0};
    if (!tl_add_building_sites(arena, module, &sites)) return;
    for (uint32_t type = 0; type < TL_MIN(module->assembly->types.count, MOST_TRIED); type++) {
        tl_full_type_name(arena, module->assembly, type);
        tl_anchor_of(module, type, &(tl_source_line){0});
        tl_lines_that_build(arena, &sites, module, type, &(tl_source_line_array){0});
    }
}

static void read_methods(tl_arena *arena, const tl_pe *pe) {
    tl_metadata metadata;
    tl_ready_to_run image;
    tl_call_targets targets = {.arena = arena};
    bool has_metadata = tl_open_metadata(&metadata, pe->metadata),
         is_precompiled = tl_open_ready_to_run(&image, pe);
    for (uint32_t method = 0; method < MOST_TRIED; method++) {
        if (has_metadata) tl_read_method_il(arena, pe, &metadata, &targets, method, &(tl_method_il){0});
        if (has_metadata) tl_name_method(arena, &metadata, method, &(tl_member_name){0});
        if (is_precompiled)
            tl_read_precompiled_map(arena, &image, tl_precompiled_entry(&image, method), &(tl_il_map){0});
    }
}

// The type table also makes the round trip through a recording's file.
static void read_fields(tl_arena *arena, const tl_pe *pe) {
    tl_type_table table;
    tl_bytes file;
    if (!tl_read_type_table(arena, pe, &table)) return;
    if (tl_encode_types_file(arena, &table, (uint8_t[TL_GUID_SIZE]){0}, &file))
        tl_decode_types_file(arena, file, &(tl_type_table){0});
    for (uint32_t i = 0; i < TL_MIN(table.definition_count, MOST_TRIED); i++) {
        const tl_table_type *type = &table.types.items[i];
        if (!type->member_count) continue;
        const tl_table_member *last = &table.members.items[type->first_member + type->member_count - 1];
        tl_find_field_uses(arena, pe, type->name, last->name, &(tl_field_uses){0});
    }
}

// The id of its embedded PDB, or NULL.
static const uint8_t *read_pe(tl_arena *arena, tl_bytes file) {
    tl_pe pe;
    tl_bytes pdb;
    tl_symbols symbols = {0};
    tl_assembly assembly = {0};
    if (!tl_open_pe(&pe, file)) return NULL;
    const uint8_t *id = tl_pe_has_embedded_pdb(&pe) && tl_pe_embedded_pdb(arena, &pe, &pdb)
                            ? read_pdb(arena, pdb, &symbols)
                            : NULL;
    if (!id) symbols = (tl_symbols){0};
    tl_pe_has_id(&pe, id ? id : (uint8_t[TL_GUID_SIZE]){0});
    read_methods(arena, &pe);
    read_fields(arena, &pe);
    if (tl_read_assembly(arena, &pe, true, &assembly))
        find_anchors(arena, &(tl_own_module){"app", &symbols, &assembly});
    return id;
}

bool prepare_inlined_names(tl_arena *arena, tl_bytes input) {
    tl_inlined_names names = {0};
    tl_read_inlined_names(arena, input, &names);
    TL_EACH(const tl_interned, key, &names.keys.entries) {
        tl_module module;
        memcpy(module.pdb_guid, key->bytes, sizeof module.pdb_guid);
        uint32_t token = __builtin_bswap32(tl_load_u32((const uint8_t *)key->bytes + sizeof module.pdb_guid));
        tl_find_listed_method(arena, &names, &module, tl_token_index(token, TL_TOKEN_METHOD),
                              &(tl_listed_method){0});
    }
    return false;
}

bool prepare_pdb(tl_arena *arena, tl_bytes input) {
    const uint8_t *id = read_pdb(arena, input, &(tl_symbols){0});
    return id && write_program(arena, "app.pdb", input, id);
}

bool prepare_pe(tl_arena *arena, tl_bytes input) {
    const uint8_t *id = read_pe(arena, input);
    return id && write_program(arena, "app.dll", input, id);
}

bool prepare_bundle(tl_arena *arena, tl_bytes input) {
    tl_bundle bundle;
    tl_bytes member;
    tl_read_vtables(arena, input, &(tl_vtable_array){0}); // An executable may be NativeAOT's instead.
    if (!tl_open_bundle(&bundle, input) || !tl_bundle_member(arena, &bundle, "app.dll", &member))
        return false;
    const uint8_t *id = read_pe(arena, member);
    return id && write_program(arena, "app", input, id);
}
