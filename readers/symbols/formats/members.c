#include "readers/symbols/formats/members.h"

#include "model/assembly.h"
#include "readers/symbols/formats/columns.h"
#include "readers/symbols/formats/il.h"

enum {
    CODE_KIND_MASK = 3, // 0 is IL.
    GENERIC_INSTANCE = 0x15
};

const char *tl_name_of_method(tl_metadata *metadata, tl_row method) {
    return tl_metadata_string(metadata, method,
                              method.table == TL_TABLE_METHOD_DEF ? METHOD_NAME : MEMBER_NAME);
}

tl_row tl_without_arguments(tl_metadata *metadata, tl_row type) {
    if (type.table != TL_TABLE_TYPE_SPEC || !type.row) return type;
    tl_cursor signature = tl_cursor_from(tl_metadata_blob(metadata, type, 0), 0);
    if (tl_read_u8(&signature) != GENERIC_INSTANCE) return (tl_row){0};
    tl_read_u8(&signature); // Class or value type.
    uint32_t coded = tl_read_compressed(&signature);
    if ((coded & 3) > 1) return (tl_row){0};
    return (tl_row){coded & 3 ? TL_TABLE_TYPE_REF : TL_TABLE_TYPE_DEF, coded >> 2};
}

// The last row whose value in a sorted column is at most `value`.
static tl_row last_row_up_to(tl_metadata *metadata, tl_metadata_table table, unsigned column,
                             uint32_t value) {
    uint32_t low = 0;
    for (uint32_t high = metadata->tables[table].count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (tl_metadata_value(metadata, (tl_row){table, middle + 1}, column) <= value)
            low = middle + 1;
        else
            high = middle;
    }
    return (tl_row){table, low};
}

tl_row tl_declaring_type(tl_metadata *metadata, tl_row member) {
    if (member.table == TL_TABLE_MEMBER_REF)
        return tl_without_arguments(metadata, tl_metadata_link(metadata, member, MEMBER_PARENT));
    return last_row_up_to(metadata, TL_TABLE_TYPE_DEF,
                          member.table == TL_TABLE_FIELD ? TYPE_FIELDS : TYPE_METHODS, member.row);
}

static tl_row enclosing_type(tl_metadata *metadata, tl_row type) {
    tl_row nesting = last_row_up_to(metadata, TL_TABLE_NESTED_CLASS, NESTED_TYPE, type.row);
    bool is_nested = nesting.row && tl_metadata_value(metadata, nesting, NESTED_TYPE) == type.row;
    return (tl_row){TL_TABLE_TYPE_DEF, is_nested ? tl_metadata_value(metadata, nesting, ENCLOSING_TYPE) : 0};
}

tl_row tl_outermost_type(tl_metadata *metadata, tl_row type) {
    for (int depth = 0; depth < TL_DEEPEST_NESTING; depth++) {
        tl_row outer = enclosing_type(metadata, type);
        if (!outer.row) break;
        type = outer;
    }
    return type;
}

tl_cursor tl_code_of(const tl_pe *pe, tl_metadata *metadata, tl_row method) {
    uint32_t address = tl_metadata_value(metadata, method, METHOD_ADDRESS);
    bool has_il = address && !(tl_metadata_value(metadata, method, METHOD_CODE_FLAGS) & CODE_KIND_MASK);
    return has_il ? tl_method_code(tl_pe_at(pe, address)) : tl_cursor_of(NULL, 0);
}

static const char *full_name_of(tl_arena *arena, tl_metadata *metadata, tl_row type) {
    const char *names[TL_DEEPEST_NESTING], *space = "";
    size_t count = 0;
    for (; type.row && count < TL_DEEPEST_NESTING; type = enclosing_type(metadata, type)) {
        names[count++] = tl_metadata_string(metadata, type, TYPE_NAME);
        space = tl_metadata_string(metadata, type, TYPE_NAMESPACE);
    }
    return tl_join_type_name(arena, space, names, count);
}

bool tl_name_method(tl_arena *arena, tl_metadata *metadata, uint32_t method, tl_member_name *name) {
    tl_row row = {TL_TABLE_METHOD_DEF, method + 1};
    metadata->failed = false;
    tl_member_name found = {.type = full_name_of(arena, metadata, tl_declaring_type(metadata, row)),
                            .method = tl_name_of_method(metadata, row)};
    *name = found.type && *found.type && !metadata->failed ? found : (tl_member_name){0};
    return found.type != NULL;
}
