// tests/data/symbols holds the Release build of a small F# program, fs-ledger.
#include "analyzer/anchors/anchors.h"
#include "analyzer/symbolizer/il_maps.h"
#include "dotnet/ownership.h"
#include "readers/symbols/formats/assembly.h"
#include "readers/symbols/formats/bundle.h"
#include "readers/symbols/formats/calls.h"
#include "readers/symbols/formats/checksum.h"
#include "readers/symbols/formats/il.h"
#include "readers/symbols/formats/inflate.h"
#include "readers/symbols/formats/metadata.h"
#include "readers/symbols/formats/pdb.h"
#include "readers/symbols/places.h"
#include "readers/symbols/program_files.h"
#include "tests/unit/unit.h"

#define BYTES(literal) ((tl_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static tl_bytes read_fixture(const char *path) {
    tl_candidate file = {.path = path};
    CU_ASSERT_FATAL(tl_open_candidate(&(tl_places){.arena = test_arena()}, &file));
    return file.bytes;
}

static tl_module ledger_module(void) {
    tl_module module = {.name = "fs-ledger", .path = "", .pdb_path = ""};
    tl_metadata metadata;
    CU_ASSERT_FATAL(tl_open_metadata(&metadata, read_fixture(TEST_SYMBOLS "/fs-ledger.pdb")));
    memcpy(module.pdb_guid, metadata.pdb.data, sizeof module.pdb_guid);
    return module;
}

// The examples of ECMA-335 II.23.2.
static void compressed_integers(void) {
    tl_cursor plain =
        tl_cursor_from(BYTES("\x03\x7f\x80\x80\xae\x57\xbf\xff\xc0\x00\x40\x00\xdf\xff\xff\xff"), 0);
    const uint32_t values[] = {3, 0x7f, 0x80, 0x2e57, 0x3fff, 0x4000, 0x1fffffff};
    for (size_t i = 0; i < TL_COUNT_OF(values); i++) CU_ASSERT_EQUAL(tl_read_compressed(&plain), values[i]);
    tl_cursor rotated = tl_cursor_from(
        BYTES("\x06\x7b\x80\x80\x01\xc0\x00\x40\x00\x80\x01\xdf\xff\xff\xfe\xc0\x00\x00\x01\xff"), 0);
    const int32_t signed_values[] = {3, -3, 64, -64, 8192, -8192, 268435455, -268435456};
    for (size_t i = 0; i < TL_COUNT_OF(signed_values); i++)
        CU_ASSERT_EQUAL(tl_read_compressed_signed(&rotated), signed_values[i]);
    CU_ASSERT(!rotated.failed && tl_read_compressed(&rotated) == 0 && rotated.failed);
}

static void operands_are_not_taken_for_instructions(void) {
    // ldc.i8, switch with one target, ldloc, newobj
    tl_cursor code = tl_method_code(tl_cursor_from(BYTES("\x6e"
                                                         "\x21ssssssss"
                                                         "\x45\1\0\0\0ssss"
                                                         "\xfe\x0css"
                                                         "\x73\x05\0\0\x06"),
                                                   0));
    const uint32_t opcodes[] = {0x21, 0x45, 0xfe0c};
    for (size_t i = 0; i < TL_COUNT_OF(opcodes); i++)
        CU_ASSERT_EQUAL(tl_read_instruction(&code).opcode, opcodes[i]);
    CU_ASSERT_EQUAL(tl_read_instruction(&code).token, 0x06000005);
    CU_ASSERT(!code.failed && !tl_left(&code));
}

// The digests are the SHA-1 of "a\nb\n" and the MD5 of "a\r\nb\r\n".
static void checksums_forgive_only_line_endings(void) {
    tl_bytes of_lf =
                 BYTES("\x05\xde\xc9\x60\xe2\x4d\x91\x8b\x8a\x73\xa1\xc5\x3b\xcb\xba\xac\x2e\xe5\xc2\xe0"),
             of_crlf = BYTES("\x59\xb0\xd7\x77\x2f\x05\x61\xef\xb9\x55\x18\xf3\xcb\x8a\xbc\x60");
    CU_ASSERT(tl_has_checksum(BYTES("a\nb\n"), of_lf) && tl_has_checksum(BYTES("a\r\nb\n"), of_lf));
    CU_ASSERT(tl_has_checksum(BYTES("a\nb\n"), of_crlf) && tl_has_checksum(BYTES("a\r\nb\r\n"), of_crlf));
    CU_ASSERT(!tl_has_checksum(BYTES("a\nb"), of_lf) && !tl_has_checksum(BYTES("a \nb\n"), of_lf));
    CU_ASSERT(!tl_has_checksum(BYTES(""), BYTES("")));
}

static void inflating_checks_the_size(void) {
    tl_bytes stored = BYTES("\x01\x02\x00\xfd\xffhi"), bytes;
    CU_ASSERT(tl_inflate(test_arena(), stored, 2, &bytes) && memcmp(bytes.data, "hi", 2) == 0);
    const uint64_t wrong_sizes[] = {1, 3, 1 << 29, UINT64_MAX};
    for (size_t i = 0; i < TL_COUNT_OF(wrong_sizes); i++)
        CU_ASSERT(!tl_inflate(test_arena(), stored, wrong_sizes[i], &bytes));
    CU_ASSERT(tl_ok(test_arena()->diag));
}

static void a_documents_path_cannot_leave_a_folder(void) {
    CU_ASSERT_STRING_EQUAL(tl_confined_path(test_arena(), "C:\\work\\..\\a b\\X.cs"), "work/a b/X.cs");
    CU_ASSERT_STRING_EQUAL(tl_confined_path(test_arena(), "//../.././src/.hidden/"), "src/.hidden");
    CU_ASSERT_STRING_EQUAL(tl_confined_path(test_arena(), ".."), "");
}

static void source_link_takes_the_longest_key(void) {
    tl_symbols symbols = {.source_link =
                              BYTES("{\"documents\": {\"C:\\\\a\\\\b\\\\*\": \"long/*?raw\", "
                                    "\"C:\\\\a\\\\*\": \"short/*\", \"/x.cs\": \"exact\", \"*\": 1}}")};
    CU_ASSERT_STRING_EQUAL(tl_source_link_url(test_arena(), &symbols, "c:\\a\\b\\c\\X.cs"),
                           "long/c/X.cs?raw");
    CU_ASSERT_STRING_EQUAL(tl_source_link_url(test_arena(), &symbols, "/x.cs"), "exact");
    CU_ASSERT_PTR_NULL(tl_source_link_url(test_arena(), &symbols, "/x.csx"));
    symbols.source_link = BYTES("[");
    CU_ASSERT_PTR_NULL(tl_source_link_url(test_arena(), &symbols, "/x.cs"));
}

static void generated_code_needs_no_symbols(void) {
    const char *generated = "Anonymously Hosted DynamicMethods Assembly";
    CU_ASSERT(tl_is_framework_module(&(tl_module){.name = generated, .path = generated}));
    CU_ASSERT_FALSE(
        tl_is_framework_module(&(tl_module){.name = "Systematic", .path = "/app/Systematic.dll"}));
}

static void hidden_points_fall_to_a_visible_line(void) {
    const tl_sequence_point items[] = {
        {.il_offset = 0}, {.il_offset = 4, .line = 12}, {.il_offset = 9}, {.il_offset = 15, .line = 11}};
    tl_method_points points = {items, TL_COUNT_OF(items)};
    const uint32_t lines[][2] = {{0, 11}, {4, 12}, {14, 12}, {15, 11}, {900, 11}};
    for (size_t i = 0; i < TL_COUNT_OF(lines); i++)
        CU_ASSERT_EQUAL(tl_point_at(points, lines[i][0])->line, lines[i][1]);
    CU_ASSERT_PTR_NULL(tl_point_at((tl_method_points){items, 1}, 0));
}

static tl_native_map map_of(const tl_trace *trace, tl_code_range range) {
    tl_native_map map;
    range.flags |= range.size ? 8 : 0;
    tl_il_map_index index;
    CU_ASSERT(tl_index_il_maps(test_arena(), trace, &(tl_code_list){&(const tl_code_range *){&range}, 1, 1},
                               &index));
    CU_ASSERT(tl_native_map_of(test_arena(), &index, &range, &map));
    return map;
}

static void prologs_epilogs_and_unsorted_entries(void) {
    const int32_t il[] = {-2, 0, 6, 20, 20, 30, -3, -1, -2, 40};
    const uint32_t native[] = {0, 10, 40, 20, 50, 60, 60, 30, 70, 80};
    tl_il_map maps[] = {{.count = TL_COUNT_OF(il), .il_offsets = il, .native_offsets = native}};
    tl_trace trace = {.il_maps = {maps, 1, 1}};
    tl_native_map map = map_of(&trace, (tl_code_range){.size = 90});
    const uint32_t expected[][2] = {{0, 0},  {19, 0},  {20, 20}, {35, 20},
                                    {40, 6}, {65, 30}, {75, 40}, {89, 40}};
    for (size_t i = 0; i < TL_COUNT_OF(expected); i++)
        CU_ASSERT_EQUAL(tl_il_offset_at(&map, expected[i][0]), expected[i][1]);
    map.is_cut = true;
    CU_ASSERT_EQUAL(tl_il_offset_at(&map, 85), TL_NONE);
    CU_ASSERT_EQUAL(map_of(&trace, (tl_code_range){.size = 50}).count, 0); // Too small for this map.
    CU_ASSERT_EQUAL(map_of(&trace, (tl_code_range){.size = 90, .rejit_id = 1}).count, 0);
}

static void a_first_statement_without_an_entry_is_in_the_prolog(void) {
    const int32_t il[] = {-2, 11, 16};
    const uint32_t native[] = {0, 40, 58};
    tl_il_map maps[] = {{.count = TL_COUNT_OF(il), .il_offsets = il, .native_offsets = native}};
    tl_trace trace = {.il_maps = {maps, 1, 1}};
    tl_native_map whole = map_of(&trace, (tl_code_range){.size = 90, .flags = 0x200});
    tl_native_map osr = map_of(&trace, (tl_code_range){.size = 90, .flags = 0x280});
    CU_ASSERT_EQUAL(tl_il_offset_at(&whole, 39), 0);
    CU_ASSERT_EQUAL(tl_il_offset_at(&whole, 40), 11);
    CU_ASSERT_EQUAL(tl_il_offset_at(&osr, 39), 11);
}

static void a_reused_method_id_gets_its_own_map(void) {
    const int32_t il[] = {1, 2, 3};
    const uint32_t native = 0;
    tl_il_map maps[3];
    for (int i = 0; i < 3; i++)
        maps[i] =
            (tl_il_map){.time = 100 * (i + 1), .count = 1, .il_offsets = il + i, .native_offsets = &native};
    tl_trace trace = {.il_maps = {maps, 3, 3}};
    tl_native_map live = map_of(&trace, (tl_code_range){.size = 9, .time = 199, .change = TL_CODE_LOADED});
    tl_native_map listed = map_of(&trace, (tl_code_range){.size = 9, .time = 201, .change = TL_CODE_LISTED});
    CU_ASSERT(tl_il_offset_at(&live, 0) == 2 && tl_il_offset_at(&listed, 0) == 2);
}

static void a_declaration_is_code_and_a_whole_name(void) {
    const char *lines[] = {
        "class Box { }", "public sealed record class @Box<T>(", "  class Boxes // class Box",
        "  * class Box", "  var s = \"class Box\", t = \"",     "  where T : class, Box",
        "Run();"};
    tl_source source = {.status = TL_SOURCE_VERIFIED, .lines = {lines, TL_COUNT_OF(lines), 0}};
    CU_ASSERT_EQUAL(tl_find_declaration(&source, "Box`1", (tl_source_line){.line = 7}), 2);
    CU_ASSERT_EQUAL(tl_find_declaration(&source, "Box", (tl_source_line){.line = 1}), 1);
    CU_ASSERT_EQUAL(tl_find_declaration(&source, "Crate", (tl_source_line){.line = 7}), 7);
    CU_ASSERT_EQUAL(tl_find_declaration(&source, "Box", (tl_source_line){.line = 8}), 8);
    source.status = TL_SOURCE_EDITED;
    CU_ASSERT_EQUAL(tl_find_declaration(&source, "Box", (tl_source_line){.line = 7}), 7);
}

static void a_recording_keeps_only_the_build_that_ran(void) {
    tl_module modules[] = {ledger_module(), ledger_module()};
    modules[0].pdb_guid[0] ^= 1;
    tl_symbol_store *store = tl_symbol_store_new(test_arena());
    tl_program_file_array files = {0};
    CU_ASSERT_FATAL(tl_symbol_store_add_symbols(store, TEST_SYMBOLS) &&
                    tl_symbol_store_add_modules(store, &(tl_module_array){modules, 2, 2}, NULL) &&
                    tl_collect_program_files(test_arena(), store, &files) && files.count == 2);
    CU_ASSERT_STRING_EQUAL(files.items[0].path, "symbols/fs-ledger.dll");
    CU_ASSERT_STRING_EQUAL(files.items[1].path, "symbols/fs-ledger.pdb");
    CU_ASSERT(test_warned("SYMBOLS_MISMATCH"));
}

// A copy in a block of its own, so that AddressSanitizer sees a read past its end.
static tl_bytes damaged(tl_arena *arena, tl_bytes file, uint64_t *seed) {
    if (test_random(seed) % 16 == 0) file.size = 1 + test_random(seed) % file.size;
    uint8_t *copy = TL_BLOCK(arena, uint8_t, file.size);
    memcpy(copy, file.data, file.size);
    for (uint64_t left = test_random(seed) % 6; left; left--) {
        size_t reach = test_random(seed) % 3 ? file.size : TL_MIN(file.size, 700); // The headers.
        copy[test_random(seed) % reach] = test_random(seed) % 4 ? (uint8_t)test_random(seed) : 0xff;
    }
    return (tl_bytes){copy, file.size};
}

static bool use_everything(tl_arena *arena, tl_bytes pdb, tl_bytes dll, const uint8_t *id) {
    tl_metadata metadata;
    tl_symbols symbols;
    tl_assembly assembly;
    tl_pe pe;
    tl_bundle bundle;
    CU_ASSERT(!tl_open_bundle(&bundle, dll));
    if (tl_read_pdb(arena, pdb, id, &symbols) != TL_SYMBOLS_LOADED || !tl_open_pe(&pe, dll) ||
        !tl_pe_has_id(&pe, id) || tl_pe_embedded_pdb(arena, &pe, &pdb))
        return false;
    for (uint32_t method = 0; method < symbols.method_ends.count; method += 16)
        CU_ASSERT(!tl_open_metadata(&metadata, pe.metadata) ||
                  tl_read_method_il(arena, &pe, &metadata, &(tl_call_targets){.arena = arena}, method,
                                    &(tl_method_il){0}));
    if (!tl_read_assembly(arena, &pe, true, &assembly)) return false;
    tl_own_module module = {"fs-ledger", &symbols, &assembly};
    tl_building_sites sites = {0};
    CU_ASSERT(tl_add_building_sites(arena, &module, &sites));
    for (uint32_t type = 0; type < assembly.types.count; type++)
        if (tl_anchor_of(&module, type, &(tl_source_line){0}) == TL_ANCHOR_WHERE_BUILT)
            CU_ASSERT(tl_lines_that_build(arena, &sites, &module, type, &(tl_source_line_array){0}));
    return true;
}

static void damaged_files_are_refused_or_safe_to_use(void) {
    enum {
        ROUNDS = 4000
    };
    tl_bytes pdb = read_fixture(TEST_SYMBOLS "/fs-ledger.pdb"),
             dll = read_fixture(TEST_SYMBOLS "/fs-ledger.dll");
    tl_module module = ledger_module();
    uint64_t seed = 1;
    int used = 0;
    for (int round = 0; round < ROUNDS; round++) {
        tl_arena arena = tl_arena_new(test_arena()->diag);
        used +=
            use_everything(&arena, damaged(&arena, pdb, &seed), damaged(&arena, dll, &seed), module.pdb_guid);
        tl_arena_free(&arena);
    }
    CU_ASSERT(used > ROUNDS / 10 && used < ROUNDS * 9 / 10);
    CU_ASSERT(tl_ok(test_arena()->diag));
}

SUITE(symbols) {
    RUN(compressed_integers);
    RUN(operands_are_not_taken_for_instructions);
    RUN(checksums_forgive_only_line_endings);
    RUN(inflating_checks_the_size);
    RUN(a_documents_path_cannot_leave_a_folder);
    RUN(source_link_takes_the_longest_key);
    RUN(generated_code_needs_no_symbols);
    RUN(hidden_points_fall_to_a_visible_line);
    RUN(prologs_epilogs_and_unsorted_entries);
    RUN(a_first_statement_without_an_entry_is_in_the_prolog);
    RUN(a_reused_method_id_gets_its_own_map);
    RUN(a_declaration_is_code_and_a_whole_name);
    RUN(a_recording_keeps_only_the_build_that_ran);
    RUN(damaged_files_are_refused_or_safe_to_use);
}
