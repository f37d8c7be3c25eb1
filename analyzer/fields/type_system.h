// The types of a process, put together from its modules' type tables. A term is a type with all its arguments
// filled in, such as List<Order>. Equal terms have equal numbers.
#pragma once

#include "base/intern.h"
#include "model/type_table.h"

// What nothing is known about. It is also the result when there is no memory, and the diag then says so.
#define TL_UNKNOWN_TERM 0

typedef struct {
    const tl_type_table *table;
    bool is_own;
    uint32_t *terms; // Beside the table's types, without arguments; 0 until it is needed.
} tl_module_types;

typedef struct {
    uint32_t module, type; // The definition; TL_NONE for an array, or a type whose module has no table.
    uint32_t name;         // In `names`; TL_NONE for an array.
    uint32_t first_argument, argument_count; // In `arguments`. An array has its element.
    uint32_t depth;                          // Of its arguments' nesting.
    bool is_struct;
    // Made when they are first needed.
    struct tl_supertypes *supertypes;
    struct tl_layout *layout;
} tl_term;

typedef struct {
    uint32_t module, type;
} tl_definition;

typedef struct {
    tl_definition definition;
    bool is_public, is_ambiguous;
} tl_named_definition;

typedef struct {
    tl_definition type;
    const tl_table_member *member;
    uint32_t next; // With the same name.
} tl_static_field;

typedef struct {
    tl_arena *arena;
    TL_ARRAY(tl_module_types) modules;
    bool has_usual_layout; // The runtime puts references in the order that analyzer/fields/layout.h gives.

    tl_map definitions_by_name, statics_by_name; // By the hash of the name.
    TL_ARRAY(tl_named_definition) definitions;
    TL_ARRAY(tl_static_field) statics;
    size_t statics_sifted;         // How many of those were considered for the next list.
    tl_u64_array unlisted_statics; // Those that the runtime does not report, each paired with its type.

    tl_intern_table names, term_keys;
    TL_ARRAY(tl_term) terms;
    tl_u32_array arguments;
    tl_map fits; // Remembers tl_term_fits().
} tl_type_system;

bool tl_begin_type_system(tl_arena *arena, tl_type_system *system);
// Modules may be added at any time: the runtime loads a type's supertypes and structs before the type itself.
bool tl_add_module_types(tl_type_system *system, const tl_type_table *table, bool is_own);
// A copy that lasts as long as the system, and is the same for the same text. Empty when there is no memory.
const char *tl_keep_name(tl_type_system *system, const void *text, size_t size);

// Pointers into the system last until its next new term.
static inline const tl_term *tl_term_at(const tl_type_system *system, uint32_t term) {
    return &system->terms.items[term];
}

static inline uint32_t tl_term_argument(const tl_type_system *system, uint32_t term, uint32_t index) {
    return system->arguments.items[system->terms.items[term].first_argument + index];
}

static inline bool tl_is_array_term(const tl_term *term) {
    return term->name == TL_NONE && term->argument_count;
}

// NULL for an array, and for a type that has no table.
const tl_table_type *tl_definition_of(const tl_type_system *system, uint32_t term);
// Without its arguments; empty for an array and for what is unknown.
const char *tl_name_of_term(const tl_type_system *system, uint32_t term);

uint32_t tl_defined_term(tl_type_system *system, tl_definition definition);
uint32_t tl_generic_term(tl_type_system *system, uint32_t generic, const uint32_t *arguments, uint32_t count);
uint32_t tl_array_term(tl_type_system *system, uint32_t element);

// The members of a term's definition; none if it has no table.
typedef struct {
    const tl_table_member *items;
    size_t count;
} tl_member_list;
tl_member_list tl_members_of(const tl_type_system *system, uint32_t term);
// The type of one of those, with the term's arguments filled in.
uint32_t tl_member_type(tl_type_system *system, uint32_t term, const tl_table_member *member);
// The first of the static fields with this compiled name, in `statics`; TL_NONE if there is none.
uint32_t tl_first_static_named(const tl_type_system *system, const char *name);
