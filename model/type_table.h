// One module's types with their supertypes, and those of their fields that can hold a reference. It is all of
// the metadata that it takes to name the references in a heap.
#pragma once

#include "base/array.h"

// A signature is a type in prefix notation: Dictionary<T, Order[]> is
// GENERIC 2, CLASS Dictionary, PARAMETER 0, ARRAY, CLASS Order.
typedef enum {
    TL_WORD_CLASS,     // Its value is an index of the table's types.
    TL_WORD_STRUCT,    // Likewise.
    TL_WORD_GENERIC,   // The generic type follows, and then as many arguments as the value says.
    TL_WORD_PARAMETER, // Of the declaring type, counting from 0.
    TL_WORD_ARRAY,     // Its element follows.
    TL_WORD_UNKNOWN,   // Some class.
    TL_WORD_KINDS
} tl_word_kind;

typedef struct {
    tl_word_kind kind;
    uint32_t value;
} tl_signature_word;

typedef struct {
    uint32_t first, length; // In the table's `words`.
} tl_signature;

typedef enum {
    TL_STORAGE_INSTANCE,
    TL_STORAGE_STATIC,
    TL_STORAGE_THREAD,
    TL_STORAGE_BASE,      // No field, but the base type.
    TL_STORAGE_INTERFACE, // No field, but an interface that the type implements.
    TL_STORAGE_KINDS
} tl_storage;

typedef struct {
    const char *name; // As compiled; empty for a supertype.
    tl_storage storage;
    tl_signature type;
} tl_table_member;

// These are bits.
enum {
    TL_TYPE_IS_STRUCT = 1,
    TL_TYPE_IS_INTERFACE = 2,
    TL_TYPE_IS_DELEGATE = 4,
    TL_TYPE_IS_PUBLIC = 8,
    TL_TYPE_HAS_OWN_LAYOUT = 16, // Its fields need not lie in the usual order, or once each.
};

typedef struct {
    const char *name; // In full: "System.Collections.Generic.Dictionary`2+Entry".
    unsigned flags;
    uint32_t first_member, member_count; // Fields are in the order of their declaration.
} tl_table_type;

typedef struct {
    // The module's TypeDefs in order, and then the names of other modules' types.
    TL_ARRAY(tl_table_type) types;
    uint32_t definition_count;
    TL_ARRAY(tl_table_member) members;
    TL_ARRAY(tl_signature_word) words;
} tl_type_table;

// How many complete types must follow the word.
static inline uint64_t tl_operands_of(tl_signature_word word) {
    if (word.kind == TL_WORD_GENERIC) return (uint64_t)word.value + 1;
    return word.kind == TL_WORD_ARRAY ? 1 : 0;
}
