// The name and fields of an event type: as its metadata describes them, or as the runtime is known to write
// them.
#pragma once

#include "model/capture.h"
#include "model/event_record.h"

enum {
    TL_DEEPEST_FIELD = 32,
    TL_MOST_FIELDS = 1024,
};

// The forms that nettrace version 6 added.
typedef enum {
    TL_FORM_PLAIN,
    TL_FORM_VARINT,
    TL_FORM_FIXED_ARRAY,    // Its `size` is the number of elements.
    TL_FORM_RELATIVE_ARRAY, // 16 bits each of a position after the field, and of a size in bytes.
    TL_FORM_ABSOLUTE_ARRAY, // The same, with a position in the payload.
} tl_field_form;

// Fields are listed depth first. An array has one member: its element.
typedef struct {
    const char *name; // NULL for an array's element.
    tl_value_kind kind;
    tl_field_form form;
    uint32_t size;            // In bytes; 0 for a string with a terminator, a struct or an array.
    uint32_t end;             // The index after the field's last descendant.
    uint32_t count_field;     // The field that holds an array's length; TL_NONE: a 16-bit length comes first.
    tl_string_array meanings; // Of the values from 0.
} tl_field;

typedef struct {
    const char *name;
    TL_ARRAY(tl_field) fields; // The first is the payload as a whole. Empty when nothing describes it.
    bool may_have_more; // Fields at the end, which a newer runtime added or collect-linux does not describe.
} tl_event_layout;

// False when there is no memory.
bool tl_find_layout(tl_arena *arena, const tl_event_type *type, uint32_t pointer_size,
                    tl_event_layout *layout);
