// Protocol Buffers' wire format, read in place.
#pragma once

#include "base/array.h"
#include "base/cursor.h"

typedef struct {
    uint64_t number;
    bool has_bytes;
    uint64_t value;  // Of an integer.
    tl_cursor bytes; // Of a message, a string or a packed list.
} tl_wire_field;

// False at the message's end, or when it is damaged, which fails the cursor.
bool tl_next_field(tl_cursor *message, tl_wire_field *field);
// Appends a repeated field's integers, packed or not. Damage fails `message`; false is for lack of memory.
bool tl_add_field_values(tl_arena *arena, tl_cursor *message, tl_wire_field *field, tl_u64_array *values);

// Whether a file that starts with these bytes is a pprof profile, which has no magic number.
bool tl_looks_like_pprof(tl_bytes start);
