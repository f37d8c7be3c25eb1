#include "readers/symbols/formats/assembly.h"

#include "base/map.h"
#include "base/text.h"
#include "readers/symbols/formats/columns.h"
#include "readers/symbols/formats/il.h"
#include "readers/symbols/formats/members.h"

enum {
    // FSharp.Core's SourceConstructFlags.
    CONSTRUCT_MASK = 31,
    CONSTRUCT_UNION = 1,
    CONSTRUCT_RECORD = 2,
    CONSTRUCT_EXCEPTION = 5,
};

// A real assembly's constructed types have names of about its metadata's size in all. A crafted one can
// repeat a long name in every row.
enum {
    FREE_NAME_BYTES = 1 << 20,
    NAME_BYTES_PER_BYTE = 32
};

typedef struct {
    tl_arena *arena, *scratch;
    tl_metadata metadata;
    tl_assembly *assembly;
    uint32_t *method_owners;
    tl_map first_uses; // From a method's token to the first construction that calls it.
    uint64_t name_bytes, most_name_bytes;
} assembly_reader;

static uint32_t row_count(const assembly_reader *reader, tl_metadata_table table) {
    return reader->metadata.tables[table].count;
}

static bool is_reference_to(tl_metadata *metadata, tl_row type, const char *name) {
    return type.table == TL_TABLE_TYPE_REF && type.row &&
           strcmp(tl_metadata_string(metadata, type, TYPE_NAME), name) == 0;
}

// A type's members run up to the next type's first. Gives how many there are.
static uint32_t read_members(tl_metadata *metadata, tl_row type, unsigned column, tl_metadata_table table,
                             uint32_t *first) {
    uint32_t limit = metadata->tables[table].count;
    uint32_t end = type.row < metadata->tables[type.table].count
                       ? tl_metadata_value(metadata, (tl_row){type.table, type.row + 1}, column) - 1
                       : limit;
    *first = tl_metadata_value(metadata, type, column) - 1;
    if (*first <= end && end <= limit) return end - *first;
    metadata->failed = true;
    return 0;
}

static bool read_types(assembly_reader *reader) {
    tl_metadata *metadata = &reader->metadata;
    tl_assembly *assembly = reader->assembly;
    for (tl_row row = {TL_TABLE_TYPE_DEF, 1}; row.row <= row_count(reader, TL_TABLE_TYPE_DEF); row.row++) {
        tl_type_definition type = {.name = tl_metadata_string(metadata, row, TYPE_NAME),
                                   .space = tl_metadata_string(metadata, row, TYPE_NAMESPACE),
                                   .enclosing = TL_NONE};
        type.method_count =
            read_members(metadata, row, TYPE_METHODS, TL_TABLE_METHOD_DEF, &type.first_method);
        type.has_fields = read_members(metadata, row, TYPE_FIELDS, TL_TABLE_FIELD, &(uint32_t){0}) > 0;
        type.is_struct = is_reference_to(metadata, tl_metadata_link(metadata, row, TYPE_BASE), "ValueType");
        if (!TL_PUSH(reader->arena, &assembly->types, type)) return false;
    }
    for (tl_row row = {TL_TABLE_NESTED_CLASS, 1}; row.row <= metadata->tables[row.table].count; row.row++) {
        uint32_t nested = tl_metadata_value(metadata, row, NESTED_TYPE) - 1;
        uint32_t enclosing = tl_metadata_value(metadata, row, ENCLOSING_TYPE) - 1;
        if (nested >= assembly->types.count || enclosing >= assembly->types.count) return false;
        assembly->types.items[nested].enclosing = enclosing;
    }
    return !metadata->failed;
}

static bool is_attribute(tl_metadata *metadata, tl_row attribute, const char *name) {
    tl_row constructor = tl_metadata_link(metadata, attribute, ATTRIBUTE_CONSTRUCTOR);
    return constructor.table == TL_TABLE_MEMBER_REF &&
           is_reference_to(metadata, tl_metadata_link(metadata, constructor, MEMBER_PARENT), name);
}

// F# says what it compiled a type or a method from in an attribute.
static void read_fsharp_shapes(assembly_reader *reader) {
    tl_metadata *metadata = &reader->metadata;
    tl_type_definition *types = reader->assembly->types.items;
    for (tl_row row = {TL_TABLE_CUSTOM_ATTRIBUTE, 1}; row.row <= metadata->tables[row.table].count;
         row.row++) {
        tl_row owner = tl_metadata_link(metadata, row, ATTRIBUTE_OWNER);
        if (owner.table == TL_TABLE_METHOD_DEF && owner.row - 1 < row_count(reader, TL_TABLE_METHOD_DEF))
            reader->assembly->is_generated[owner.row - 1] |=
                is_attribute(metadata, row, "CompilerGeneratedAttribute");
        if (owner.table != TL_TABLE_TYPE_DEF || owner.row - 1 >= reader->assembly->types.count ||
            !is_attribute(metadata, row, "CompilationMappingAttribute"))
            continue;
        tl_cursor value = tl_cursor_from(tl_metadata_blob(metadata, row, ATTRIBUTE_VALUE), sizeof(uint16_t));
        uint32_t construct = tl_read_u32(&value) & CONSTRUCT_MASK;
        if (construct == CONSTRUCT_UNION) types[owner.row - 1].shape = TL_SHAPE_FSHARP_UNION;
        if (construct == CONSTRUCT_RECORD || construct == CONSTRUCT_EXCEPTION)
            types[owner.row - 1].shape = TL_SHAPE_FSHARP_RECORD;
    }
    for (uint32_t i = 0; i < reader->assembly->types.count; i++) {
        if (types[i].enclosing == TL_NONE || types[types[i].enclosing].shape != TL_SHAPE_FSHARP_UNION)
            continue;
        tl_row base = tl_metadata_link(metadata, (tl_row){TL_TABLE_TYPE_DEF, i + 1}, TYPE_BASE);
        base = tl_without_arguments(metadata, base);
        if (base.table == TL_TABLE_TYPE_DEF && base.row - 1 == types[i].enclosing)
            types[i].shape = TL_SHAPE_FSHARP_CASE;
    }
}

static bool name_referenced_type(assembly_reader *reader, tl_row type, tl_construction *construction) {
    tl_metadata *metadata = &reader->metadata;
    const char *names[TL_DEEPEST_NESTING], *space = "";
    size_t count = 0;
    for (; type.table == TL_TABLE_TYPE_REF && count < TL_DEEPEST_NESTING;
         type = tl_metadata_link(metadata, type, REFERENCE_SCOPE)) {
        names[count++] = tl_metadata_string(metadata, type, TYPE_NAME);
        space = tl_metadata_string(metadata, type, TYPE_NAMESPACE);
    }
    if (type.table == TL_TABLE_ASSEMBLY_REF)
        construction->assembly = tl_metadata_string(metadata, type, ASSEMBLY_REF_NAME);
    return (construction->type = tl_join_type_name(reader->arena, space, names, count)) != NULL;
}

// Leaves the construction's type NULL if the method builds nothing.
static bool describe_target(assembly_reader *reader, tl_row method, tl_construction *construction) {
    tl_metadata *metadata = &reader->metadata;
    bool is_defined_here = method.table == TL_TABLE_METHOD_DEF;
    const char *name = tl_name_of_method(metadata, method);
    if (metadata->failed) return false;
    if (tl_starts_with(name, "New"))
        construction->new_case = name + strlen("New");
    else if (strcmp(name, ".ctor") != 0)
        return true;
    tl_row type = is_defined_here
                      ? (tl_row){TL_TABLE_TYPE_DEF, reader->method_owners[method.row - 1] + 1}
                      : tl_without_arguments(metadata, tl_metadata_link(metadata, method, MEMBER_PARENT));
    if (type.table == TL_TABLE_TYPE_REF) return name_referenced_type(reader, type, construction);
    if (type.table != TL_TABLE_TYPE_DEF || type.row - 1 >= reader->assembly->types.count) return true;
    return (construction->type = tl_full_type_name(reader->arena, reader->assembly, type.row - 1)) != NULL;
}

static bool count_name(assembly_reader *reader, const char *name) {
    reader->name_bytes += name ? strlen(name) : 0;
    return reader->name_bytes <= reader->most_name_bytes;
}

static bool add_construction(assembly_reader *reader, tl_instruction instruction, uint32_t method,
                             uint32_t il_offset) {
    tl_row target = tl_row_of(instruction.token);
    if (!tl_is_method_row(target)) return true;
    tl_assembly *assembly = reader->assembly;
    uint32_t first_use = tl_map_get(&reader->first_uses, instruction.token);
    tl_construction construction = {0};
    if (first_use != TL_NONE)
        construction = assembly->constructions.items[first_use];
    else if (!describe_target(reader, target, &construction) || !count_name(reader, construction.type))
        return false;
    // A constructor that is merely called is a base class's.
    if (!construction.type || (instruction.opcode == TL_IL_CALL && !construction.new_case)) return true;
    construction.method = method;
    construction.il_offset = il_offset;
    return (first_use != TL_NONE || tl_map_put(reader->scratch, &reader->first_uses, instruction.token,
                                               (uint32_t)assembly->constructions.count)) &&
           TL_PUSH(reader->arena, &assembly->constructions, construction);
}

static bool read_body(assembly_reader *reader, uint32_t method, tl_cursor code) {
    for (const uint8_t *start = code.at; tl_left(&code);) {
        uint32_t il_offset = (uint32_t)(code.at - start);
        tl_instruction instruction = tl_read_instruction(&code);
        if ((instruction.opcode == TL_IL_NEWOBJ || instruction.opcode == TL_IL_CALL) &&
            !add_construction(reader, instruction, method, il_offset))
            return false;
    }
    return !code.failed;
}

static bool read_code(assembly_reader *reader, const tl_pe *pe) {
    tl_metadata *metadata = &reader->metadata;
    tl_assembly *assembly = reader->assembly;
    uint32_t method_count = row_count(reader, TL_TABLE_METHOD_DEF);
    reader->most_name_bytes = FREE_NAME_BYTES + NAME_BYTES_PER_BYTE * (uint64_t)pe->metadata.size;
    if (!(reader->method_owners = tl_new_indices(reader->scratch, method_count)) ||
        !(assembly->is_generated = TL_NEW(reader->arena, bool, method_count)))
        return false;
    for (uint32_t type = 0; type < assembly->types.count; type++)
        for (uint32_t i = 0; i < assembly->types.items[type].method_count; i++)
            reader->method_owners[assembly->types.items[type].first_method + i] = type;

    // Small methods may share a body, but not so often that reading takes far longer than the file is big.
    uint64_t budget = (uint64_t)pe->file.size * 16;
    for (tl_row row = {TL_TABLE_METHOD_DEF, 1}; row.row <= method_count; row.row++) {
        if (!TL_PUSH(reader->arena, &assembly->method_names, tl_metadata_string(metadata, row, METHOD_NAME)))
            return false;
        tl_cursor code = tl_code_of(pe, metadata, row);
        if (tl_left(&code) > budget || !read_body(reader, row.row - 1, code)) return false;
        budget -= tl_left(&code);
    }
    read_fsharp_shapes(reader);
    return !metadata->failed;
}

bool tl_read_assembly(tl_arena *arena, const tl_pe *pe, bool with_code, tl_assembly *assembly) {
    tl_arena scratch = tl_arena_new(arena->diag);
    assembly_reader reader = {.arena = arena, .scratch = &scratch, .assembly = assembly};
    *assembly = (tl_assembly){.file = pe->file};
    // Only edit-and-continue reorders methods through a table of pointers; no compiler writes that to disk.
    bool ok = tl_open_metadata(&reader.metadata, pe->metadata) &&
              !row_count(&reader, TL_TABLE_METHOD_POINTER) && read_types(&reader) &&
              (!with_code || read_code(&reader, pe));
    tl_arena_free(&scratch);
    return ok;
}
