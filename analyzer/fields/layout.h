// Where an object can hold references. The runtime puts a base type's first, then the type's own as they were
// declared, and then those inside its struct fields.
#pragma once

#include "analyzer/fields/type_system.h"
#include "model/heap.h"

enum {
    TL_MOST_SLOTS = 200
};

typedef struct {
    tl_field field;
    uint32_t type; // A term.
} tl_slot;

typedef struct tl_layout {
    TL_ARRAY(tl_slot) slots;
    bool is_known;   // Otherwise there may be further slots.
    bool is_ordered; // Each slot is there once, and they lie in this order.
} tl_layout;

// For an array, that of one element if it is a struct. It lasts as long as the system.
const tl_layout *tl_layout_of(tl_type_system *system, uint32_t term);
// Describes a field of the term's definition. The strings are the system's.
tl_field tl_describe_field(tl_type_system *system, uint32_t term, const tl_table_member *member);
