#include "analyzer/fields/type_system.h"

#include "base/hash.h"
#include "dotnet/heap_types.h"

// A generic type can name ever larger types as its supertypes and fields. Past these limits, a term is
// unknown.
enum {
    DEEPEST_TERM = 12,
    MOST_ARGUMENTS = 64,
    MOST_TERMS = 1 << 20,
    LONGEST_SIGNATURE = 128,
};

static uint64_t hash_of(const char *name) {
    return XXH3_64bits(name, strlen(name));
}

bool tl_begin_type_system(tl_arena *arena, tl_type_system *system) {
    *system = (tl_type_system){.arena = arena, .has_usual_layout = true};
    tl_term unknown = {.module = TL_NONE, .type = TL_NONE, .name = TL_NONE};
    return tl_intern(arena, &system->term_keys, "", 0) != TL_NONE && TL_PUSH(arena, &system->terms, unknown);
}

const char *tl_keep_name(tl_type_system *system, const void *text, size_t size) {
    uint32_t name = tl_intern(system->arena, &system->names, text, size);
    return name == TL_NONE ? "" : tl_interned_string(&system->names, name);
}

static const tl_table_type *type_at(const tl_type_system *system, tl_definition definition) {
    return &system->modules.items[definition.module].table->types.items[definition.type];
}

// Libraries share internal helpers as source, so a name may have many definitions. Another module means the
// public one.
static bool index_definition(tl_type_system *system, tl_definition definition) {
    const tl_table_type *type = type_at(system, definition);
    uint64_t key = hash_of(type->name);
    bool is_public = type->flags & TL_TYPE_IS_PUBLIC;
    uint32_t *index = tl_map_at(system->arena, &system->definitions_by_name, key);
    if (!index) return false;
    if (*index == TL_NONE) {
        *index = (uint32_t)system->definitions.count;
        return TL_PUSH(system->arena, &system->definitions,
                       (tl_named_definition){definition, is_public, false});
    }
    tl_named_definition *known = &system->definitions.items[*index];
    if (is_public == known->is_public) known->is_ambiguous = true;
    if (is_public && !known->is_public) *known = (tl_named_definition){definition, true, false};
    return true;
}

static bool index_statics(tl_type_system *system, tl_definition definition) {
    const tl_table_type *type = type_at(system, definition);
    for (uint32_t i = type->first_member; i < type->first_member + type->member_count; i++) {
        const tl_table_member *member = &system->modules.items[definition.module].table->members.items[i];
        if (member->storage != TL_STORAGE_STATIC && member->storage != TL_STORAGE_THREAD) continue;
        uint32_t *first = tl_map_at(system->arena, &system->statics_by_name, hash_of(member->name));
        if (!first ||
            !TL_PUSH(system->arena, &system->statics, (tl_static_field){definition, member, *first}))
            return false;
        *first = (uint32_t)system->statics.count - 1;
    }
    return true;
}

bool tl_add_module_types(tl_type_system *system, const tl_type_table *table, bool is_own) {
    tl_module_types module = {table, is_own, TL_NEW(system->arena, uint32_t, table->types.count)};
    if (!module.terms || !TL_PUSH(system->arena, &system->modules, module)) return false;
    for (uint32_t type = 0; type < table->definition_count; type++) {
        tl_definition definition = {(uint32_t)system->modules.count - 1, type};
        if (!index_definition(system, definition) || !index_statics(system, definition)) return false;
    }
    system->has_usual_layout =
        tl_map_get(&system->definitions_by_name, hash_of(TL_TYPE_ONLY_IN_MONO)) == TL_NONE;
    return true;
}

uint32_t tl_first_static_named(const tl_type_system *system, const char *name) {
    return tl_map_get(&system->statics_by_name, hash_of(name));
}

const tl_table_type *tl_definition_of(const tl_type_system *system, uint32_t term) {
    const tl_term *at = tl_term_at(system, term);
    return at->module == TL_NONE ? NULL : type_at(system, (tl_definition){at->module, at->type});
}

const char *tl_name_of_term(const tl_type_system *system, uint32_t term) {
    uint32_t name = tl_term_at(system, term)->name;
    return name == TL_NONE ? "" : tl_interned_string(&system->names, name);
}

static uint32_t intern_term(tl_type_system *system, tl_term term, const uint32_t *arguments) {
    uint32_t key[3 + MOST_ARGUMENTS] = {term.module, term.type, term.name};
    if (term.argument_count > MOST_ARGUMENTS || system->terms.count >= MOST_TERMS) return TL_UNKNOWN_TERM;
    for (uint32_t i = 0; arguments && i < term.argument_count; i++) {
        key[3 + i] = arguments[i];
        term.depth = TL_MAX(term.depth, tl_term_at(system, arguments[i])->depth + 1);
    }
    if (term.depth > DEEPEST_TERM || !TL_RESERVE(system->arena, &system->terms, 1) ||
        !TL_RESERVE(system->arena, &system->arguments, term.argument_count))
        return TL_UNKNOWN_TERM;
    uint32_t number =
        tl_intern(system->arena, &system->term_keys, key, (3 + term.argument_count) * sizeof *key);
    if (number != system->terms.count) return number == TL_NONE ? TL_UNKNOWN_TERM : number;
    term.first_argument = (uint32_t)system->arguments.count;
    for (uint32_t i = 0; i < term.argument_count; i++)
        system->arguments.items[system->arguments.count++] = key[3 + i];
    system->terms.items[system->terms.count++] = term;
    return number;
}

static uint32_t named_term(tl_type_system *system, tl_definition definition, const char *name,
                           bool is_struct) {
    tl_term term = {.module = definition.module,
                    .type = definition.type,
                    .name = tl_intern_string(system->arena, &system->names, name),
                    .is_struct = is_struct};
    return term.name == TL_NONE ? TL_UNKNOWN_TERM : intern_term(system, term, NULL);
}

uint32_t tl_defined_term(tl_type_system *system, tl_definition definition) {
    uint32_t *term = &system->modules.items[definition.module].terms[definition.type];
    const tl_table_type *type = type_at(system, definition);
    if (!*term) *term = named_term(system, definition, type->name, type->flags & TL_TYPE_IS_STRUCT);
    return *term;
}

// The term for a word that names a type, which may be another module's.
static uint32_t term_of_word(tl_type_system *system, uint32_t module, tl_signature_word word) {
    const tl_module_types *types = &system->modules.items[module];
    if (word.value < types->table->definition_count)
        return tl_defined_term(system, (tl_definition){module, word.value});
    uint32_t *term = &types->terms[word.value];
    if (*term) return *term;
    const char *name = types->table->types.items[word.value].name;
    uint32_t index = tl_map_get(&system->definitions_by_name, hash_of(name));
    if (index != TL_NONE && !system->definitions.items[index].is_ambiguous)
        return *term = tl_defined_term(system, system->definitions.items[index].definition);
    return *term = named_term(system, (tl_definition){TL_NONE, TL_NONE}, name, word.kind == TL_WORD_STRUCT);
}

uint32_t tl_generic_term(tl_type_system *system, uint32_t generic, const uint32_t *arguments,
                         uint32_t count) {
    const tl_term *open = tl_term_at(system, generic);
    if (open->name == TL_NONE) return TL_UNKNOWN_TERM;
    tl_term term = {.module = open->module,
                    .type = open->type,
                    .name = open->name,
                    .argument_count = count,
                    .is_struct = open->is_struct};
    return intern_term(system, term, arguments);
}

uint32_t tl_array_term(tl_type_system *system, uint32_t element) {
    return intern_term(system,
                       (tl_term){.module = TL_NONE, .type = TL_NONE, .name = TL_NONE, .argument_count = 1},
                       &element);
}

tl_member_list tl_members_of(const tl_type_system *system, uint32_t term) {
    const tl_table_type *type = tl_definition_of(system, term);
    if (!type || !type->member_count) return (tl_member_list){0};
    const tl_type_table *table = system->modules.items[tl_term_at(system, term)->module].table;
    return (tl_member_list){table->members.items + type->first_member, type->member_count};
}

// `operands` are the terms of the types that follow the word.
static uint32_t apply_word(tl_type_system *system, uint32_t owner, tl_signature_word word,
                           const uint32_t *operands) {
    const tl_term *term = tl_term_at(system, owner);
    switch (word.kind) {
    case TL_WORD_CLASS:
    case TL_WORD_STRUCT: return term_of_word(system, term->module, word);
    case TL_WORD_GENERIC: return tl_generic_term(system, operands[0], operands + 1, word.value);
    case TL_WORD_ARRAY: return tl_array_term(system, operands[0]);
    case TL_WORD_PARAMETER:
        return word.value < term->argument_count ? tl_term_argument(system, owner, word.value)
                                                 : TL_UNKNOWN_TERM;
    default: return TL_UNKNOWN_TERM;
    }
}

// Read from its end, a signature gives each word's operands before the word.
uint32_t tl_member_type(tl_type_system *system, uint32_t term, const tl_table_member *member) {
    const tl_type_table *table = system->modules.items[tl_term_at(system, term)->module].table;
    uint32_t stack[LONGEST_SIGNATURE] = {0}, *top = stack + LONGEST_SIGNATURE;
    if (!member->type.length || member->type.length > LONGEST_SIGNATURE) return TL_UNKNOWN_TERM;
    for (uint32_t i = member->type.length; i--;) {
        tl_signature_word word = table->words.items[member->type.first + i];
        uint32_t result = apply_word(system, term, word, top);
        top += tl_operands_of(word);
        *--top = result;
    }
    return *top;
}
