#include "readers/symbols/formats/fields.h"

#include "readers/symbols/formats/assembly.h"
#include "readers/symbols/formats/columns.h"
#include "readers/symbols/formats/members.h"
#include "readers/symbols/formats/signature.h"

enum {
    TABLE_FIELD_POINTER = 0x03,
    TABLE_INTERFACE = 0x09,
    // Columns.
    INTERFACE_OWNER = 0,
    INTERFACE_TYPE = 1,
    // A type's flags.
    VISIBILITY_MASK = 7,
    PUBLIC = 1,
    NESTED_PUBLIC = 2,
    EXPLICIT_LAYOUT = 0x10,
    IS_INTERFACE = 0x20,
    // A field's flags.
    IS_STATIC = 0x10,
    IS_CONSTANT = 0x40,
    HAS_DATA_IN_FILE = 0x100,
    // Many fields may share one long signature, but a real table is far smaller than its file.
    WORDS_PER_FILE_BYTE = 1,
    // Likewise, many types may share one long namespace or enclosing type.
    NAME_BYTES_PER_FILE_BYTE = 16,
};

typedef struct {
    tl_arena scratch;
    tl_metadata metadata;
    tl_signature_reader signatures;
    tl_type_table *table;
    bool *is_per_thread; // By field.
    uint32_t next_field, next_interface;
    size_t most_words;
} table_reader;

static const char *name_of_type(tl_metadata *metadata, tl_row type) {
    bool is_named = type.row && (type.table == TL_TABLE_TYPE_REF || type.table == TL_TABLE_TYPE_DEF);
    return is_named ? tl_metadata_string(metadata, type, TYPE_NAME) : "";
}

static bool is_attribute(tl_metadata *metadata, tl_row attribute, const char *name) {
    tl_row constructor = tl_metadata_link(metadata, attribute, ATTRIBUTE_CONSTRUCTOR);
    return tl_is_method_row(constructor) &&
           strcmp(name_of_type(metadata, tl_declaring_type(metadata, constructor)), name) == 0;
}

static void read_attributes(table_reader *self) {
    tl_metadata *metadata = &self->metadata;
    for (tl_row row = {TL_TABLE_CUSTOM_ATTRIBUTE, 1}; row.row <= metadata->tables[row.table].count;
         row.row++) {
        tl_row owner = tl_metadata_link(metadata, row, ATTRIBUTE_OWNER);
        if (owner.row - 1 >= metadata->tables[owner.table].count) continue;
        if (owner.table == TL_TABLE_FIELD && is_attribute(metadata, row, "ThreadStaticAttribute"))
            self->is_per_thread[owner.row - 1] = true;
        if (owner.table == TL_TABLE_TYPE_DEF && is_attribute(metadata, row, "InlineArrayAttribute"))
            self->table->types.items[owner.row - 1].flags |= TL_TYPE_HAS_OWN_LAYOUT;
    }
}

static unsigned flags_of(tl_metadata *metadata, tl_row type) {
    uint32_t declared = tl_metadata_value(metadata, type, TYPE_FLAGS),
             visibility = declared & VISIBILITY_MASK;
    const char *base = name_of_type(metadata, tl_metadata_link(metadata, type, TYPE_BASE));
    bool derives_from_value = strcmp(base, "ValueType") == 0 || strcmp(base, "Enum") == 0;
    unsigned flags = 0;
    if (derives_from_value && strcmp(name_of_type(metadata, type), "Enum") != 0) flags |= TL_TYPE_IS_STRUCT;
    if (strcmp(base, "MulticastDelegate") == 0) flags |= TL_TYPE_IS_DELEGATE;
    if (declared & IS_INTERFACE) flags |= TL_TYPE_IS_INTERFACE;
    if (declared & EXPLICIT_LAYOUT) flags |= TL_TYPE_HAS_OWN_LAYOUT;
    if (visibility == PUBLIC || visibility == NESTED_PUBLIC) flags |= TL_TYPE_IS_PUBLIC;
    return flags;
}

static bool list_definitions(tl_arena *arena, table_reader *self, const tl_pe *pe) {
    tl_assembly assembly;
    if (!tl_read_assembly(&self->scratch, pe, false, &assembly)) return false;
    self->table->definition_count = (uint32_t)assembly.types.count;
    for (uint32_t i = 0; i < assembly.types.count; i++) {
        tl_table_type type = {.name = tl_full_type_name(arena, &assembly, i),
                              .flags = flags_of(&self->metadata, (tl_row){TL_TABLE_TYPE_DEF, i + 1})};
        if (!tl_add_table_type(&self->signatures, type)) return false;
    }
    return true;
}

static bool add_member(table_reader *self, tl_table_member member) {
    return self->table->words.count <= self->most_words &&
           (!member.type.length || TL_PUSH(self->signatures.arena, &self->table->members, member));
}

static bool add_supertype(table_reader *self, tl_row supertype, tl_storage storage) {
    tl_table_member member = {.name = "", .storage = storage};
    return !supertype.row ||
           (tl_read_supertype(&self->signatures, supertype, &member.type) && add_member(self, member));
}

// That table is sorted by the implementing type.
static bool add_interfaces(table_reader *self, tl_row type) {
    tl_metadata *metadata = &self->metadata;
    for (; self->next_interface < metadata->tables[TABLE_INTERFACE].count; self->next_interface++) {
        tl_row row = {TABLE_INTERFACE, self->next_interface + 1};
        uint32_t owner = tl_metadata_value(metadata, row, INTERFACE_OWNER);
        if (owner > type.row) break;
        if (owner < type.row ||
            !add_supertype(self, tl_metadata_link(metadata, row, INTERFACE_TYPE), TL_STORAGE_INTERFACE))
            return false;
    }
    return true;
}

static bool add_field(table_reader *self, tl_row field) {
    tl_metadata *metadata = &self->metadata;
    uint32_t flags = tl_metadata_value(metadata, field, FIELD_FLAGS);
    if (flags & (IS_CONSTANT | HAS_DATA_IN_FILE)) return true;
    tl_table_member member = {.name = tl_metadata_string(metadata, field, FIELD_NAME)};
    if (flags & IS_STATIC)
        member.storage = self->is_per_thread[field.row - 1] ? TL_STORAGE_THREAD : TL_STORAGE_STATIC;
    return tl_read_field_type(&self->signatures, tl_metadata_blob(metadata, field, FIELD_SIGNATURE),
                              &member.type) &&
           add_member(self, member);
}

// A type's fields run up to the next type's first.
static bool add_fields(table_reader *self, tl_row type) {
    uint32_t end = self->metadata.tables[TL_TABLE_FIELD].count;
    if (type.row < self->table->definition_count) {
        uint32_t next = tl_metadata_value(&self->metadata, (tl_row){type.table, type.row + 1}, TYPE_FIELDS);
        end = TL_MIN(end, next - 1);
    }
    while (self->next_field < end)
        if (!add_field(self, (tl_row){TL_TABLE_FIELD, ++self->next_field})) return false;
    return true;
}

static bool read_members(table_reader *self) {
    tl_type_table *table = self->table;
    for (tl_row row = {TL_TABLE_TYPE_DEF, 1}; row.row <= table->definition_count; row.row++) {
        uint32_t first = (uint32_t)table->members.count;
        if (!add_supertype(self, tl_metadata_link(&self->metadata, row, TYPE_BASE), TL_STORAGE_BASE) ||
            !add_interfaces(self, row) || !add_fields(self, row))
            return false;
        table->types.items[row.row - 1].first_member = first;
        table->types.items[row.row - 1].member_count = (uint32_t)table->members.count - first;
    }
    return !self->metadata.failed;
}

static bool read_table(tl_arena *arena, table_reader *self, const tl_pe *pe) {
    tl_metadata *metadata = &self->metadata;
    if (!tl_open_metadata(metadata, pe->metadata) || metadata->tables[TABLE_FIELD_POINTER].count ||
        !(self->is_per_thread = TL_NEW(&self->scratch, bool, metadata->tables[TL_TABLE_FIELD].count)) ||
        !list_definitions(arena, self, pe))
        return false;
    read_attributes(self);
    return read_members(self);
}

bool tl_read_type_table(tl_arena *arena, const tl_pe *pe, tl_type_table *table) {
    *table = (tl_type_table){0};
    table_reader self = {.scratch = tl_arena_new(arena->diag),
                         .table = table,
                         .most_words = pe->file.size * WORDS_PER_FILE_BYTE};
    self.signatures = (tl_signature_reader){.arena = arena,
                                            .scratch = &self.scratch,
                                            .metadata = &self.metadata,
                                            .table = table,
                                            .name_budget = pe->file.size * NAME_BYTES_PER_FILE_BYTE};
    bool ok = read_table(arena, &self, pe);
    tl_arena_free(&self.scratch);
    return ok;
}
