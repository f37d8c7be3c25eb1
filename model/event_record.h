// One event of any provider, with its payload decoded.
#pragma once

#include "base/array.h"
#include "base/cursor.h"

typedef enum {
    TL_VALUE_BOOL,     // natural
    TL_VALUE_SIGNED,   // integer
    TL_VALUE_UNSIGNED, // natural
    TL_VALUE_FLAGS,    // natural; people read it in hexadecimal
    TL_VALUE_ADDRESS,  // natural; an address or an id
    TL_VALUE_FLOAT,    // real
    TL_VALUE_DOUBLE,   // real
    TL_VALUE_FILETIME, // natural; 100 ns steps since 1601
    TL_VALUE_GUID,     // bytes
    TL_VALUE_UTF16,    // bytes
    TL_VALUE_UTF8,     // bytes
    TL_VALUE_BYTES,    // bytes that nothing describes
    // The members follow, up to the matching end.
    TL_VALUE_STRUCT,
    TL_VALUE_ARRAY,
    TL_VALUE_STRUCT_END,
    TL_VALUE_ARRAY_END,
} tl_value_kind;

typedef struct {
    tl_value_kind kind;
    const char *name;    // NULL for an array's element.
    const char *meaning; // The name of an enumerated number; may be NULL.
    union {
        int64_t integer;
        uint64_t natural;
        double real;
        tl_bytes bytes;
    };
} tl_value;

typedef TL_ARRAY(tl_value) tl_value_array;

typedef struct {
    const char *function, *display;
    const char *file; // NULL when not known.
    uint32_t line;
} tl_event_frame;

typedef TL_ARRAY(tl_event_frame) tl_event_frame_array;

typedef struct {
    const char *capture, *provider, *name;
    uint32_t id, version;
    int64_t time;
    uint64_t thread_id;
    tl_value_array fields;
    const uint8_t *activity;     // A GUID; NULL when there is none.
    uint32_t raw_stack;          // Among the stacks of its reader; may be TL_NONE.
    tl_event_frame_array frames; // Leaf first. Empty unless they were asked for.
} tl_event_record;
