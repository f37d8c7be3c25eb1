#include "readers/symbols/formats/field_uses.h"

#include "base/map.h"
#include "base/text.h"
#include "dotnet/heap_types.h"
#include "readers/symbols/formats/columns.h"
#include "readers/symbols/formats/il.h"
#include "readers/symbols/formats/members.h"

enum {
    FIRST_FIELD_OPCODE = 0x7b, // ldfld, ldflda, stfld, ldsfld, ldsflda and stsfld follow each other.
    LDNULL = 0x14,
    STFLD = 0x7d,
    STSFLD = 0x80,
    BODY_BYTES_PER_FILE_BYTE = 16, // Small methods may share a body, but not without end.
};

// What a token has to do with the field.
typedef enum {
    UNRELATED,
    ADDS_TO_SOMETHING,
    IS_FIELD, // Or its getter.
    IS_SETTER,
    IS_SUBSCRIPTION,
} token_meaning;

typedef struct {
    tl_arena *arena, scratch;
    tl_metadata metadata;
    const char *type, *field;
    tl_map meanings;
    tl_field_uses *uses;
} use_finder;

static const char *last_word(const char *name) {
    const char *word = name + strlen(name);
    while (word > name && !strchr(".+$", word[-1])) word--;
    return word;
}

// F# reaches a module's values through properties of the module, which its file may not be named after.
static bool is_of_type(use_finder *self, tl_row member) {
    tl_metadata *metadata = &self->metadata;
    tl_row type = tl_declaring_type(metadata, member);
    if (!type.row || (type.table != TL_TABLE_TYPE_DEF && type.table != TL_TABLE_TYPE_REF)) return false;
    const uint32_t static_class = 0x180; // Abstract and sealed.
    return strcmp(last_word(tl_metadata_string(metadata, type, TYPE_NAME)), last_word(self->type)) == 0 ||
           (member.table == TL_TABLE_METHOD_DEF &&
            (tl_metadata_value(metadata, type, TYPE_FLAGS) & static_class) == static_class);
}

static bool is_field_name(const use_finder *self, const char *compiled) {
    tl_bytes written = tl_field_as_written(compiled);
    return tl_bytes_are(written, self->field);
}

static token_meaning find_meaning(use_finder *self, tl_row member) {
    static const struct {
        const char *prefix;
        token_meaning meaning;
    } accessors[] = {{"get_", IS_FIELD}, {"set_", IS_SETTER}, {"add_", IS_SUBSCRIPTION}};
    if (member.table == TL_TABLE_METHOD_SPEC) member = tl_metadata_link(&self->metadata, member, 0);
    if (member.table != TL_TABLE_FIELD && !tl_is_method_row(member)) return UNRELATED;
    const char *name = member.table == TL_TABLE_FIELD
                           ? tl_metadata_string(&self->metadata, member, FIELD_NAME)
                           : tl_name_of_method(&self->metadata, member);
    if (member.table != TL_TABLE_METHOD_DEF && is_field_name(self, name) && is_of_type(self, member))
        return IS_FIELD;
    for (size_t i = 0; i < TL_COUNT_OF(accessors); i++)
        if (tl_starts_with(name, accessors[i].prefix) &&
            strcmp(name + strlen(accessors[i].prefix), self->field) == 0 && is_of_type(self, member))
            return accessors[i].meaning;
    return tl_is_adding_method(name) ? ADDS_TO_SOMETHING : UNRELATED;
}

static token_meaning meaning_of(use_finder *self, uint32_t token) {
    uint32_t *meaning = tl_map_at(&self->scratch, &self->meanings, token);
    if (meaning && *meaning == TL_NONE) *meaning = find_meaning(self, tl_row_of(token));
    return meaning ? (token_meaning)*meaning : UNRELATED;
}

static bool note_instruction(use_finder *self, tl_instruction instruction, tl_field_use use,
                             size_t *first_open) {
    bool is_call = instruction.opcode == TL_IL_CALL || instruction.opcode == TL_IL_CALLVIRT;
    if (!is_call && (instruction.opcode < FIRST_FIELD_OPCODE || instruction.opcode > STSFLD)) return true;
    token_meaning meaning = meaning_of(self, instruction.token);
    if (meaning == UNRELATED || (meaning == ADDS_TO_SOMETHING && !is_call)) return true;
    if (meaning == ADDS_TO_SOMETHING) {
        for (; *first_open < self->uses->count; ++*first_open) {
            tl_field_use *earlier = &self->uses->items[*first_open];
            if (earlier->adding_offset == TL_NONE) earlier->adding_offset = use.il_offset;
        }
        return true;
    }
    use.stores = meaning == IS_SETTER || instruction.opcode == STFLD || instruction.opcode == STSFLD;
    use.adding_offset = meaning == IS_SUBSCRIPTION ? use.il_offset : TL_NONE;
    return TL_PUSH(self->arena, self->uses, use);
}

static bool search_method(use_finder *self, uint32_t method, tl_cursor code) {
    size_t first_open = self->uses->count; // The first use that no adding call has followed yet.
    bool follows_null = false;
    for (const uint8_t *start = code.at; tl_left(&code);) {
        tl_field_use use = {.method = method, .il_offset = (uint32_t)(code.at - start)};
        tl_instruction instruction = tl_read_instruction(&code);
        // Clearing a field adds nothing to it. An async method clears all its variables as it ends.
        bool clears = follows_null && (instruction.opcode == STFLD || instruction.opcode == STSFLD);
        if (!clears && !note_instruction(self, instruction, use, &first_open)) return false;
        follows_null = instruction.opcode == LDNULL;
    }
    return true;
}

bool tl_find_field_uses(tl_arena *arena, const tl_pe *pe, const char *type, const char *field,
                        tl_field_uses *uses) {
    use_finder self = {
        .arena = arena, .scratch = tl_arena_new(arena->diag), .type = type, .field = field, .uses = uses};
    uint32_t count =
        tl_open_metadata(&self.metadata, pe->metadata) ? self.metadata.tables[TL_TABLE_METHOD_DEF].count : 0;
    uint64_t budget = (uint64_t)pe->file.size * BODY_BYTES_PER_FILE_BYTE;
    for (uint32_t method = 0; method < count; method++) {
        tl_cursor code = tl_code_of(pe, &self.metadata, (tl_row){TL_TABLE_METHOD_DEF, method + 1});
        if (tl_left(&code) > budget || !search_method(&self, method, code)) break;
        budget -= tl_left(&code);
    }
    tl_arena_free(&self.scratch);
    return tl_ok(arena->diag);
}
