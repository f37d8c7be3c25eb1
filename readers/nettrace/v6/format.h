// The numbers of nettrace version 6 and of its Universal providers, for the reader and the recorder alike.
#pragma once

#include "base/cursor.h"

enum {
    TL_NETTRACE_VERSION = 6,
    TL_BLOCK_KIND_SHIFT = 24, // A block opens with 32 bits: its size below, its kind above.
    TL_EVENT_BLOCK_HEADER_SIZE = 20,
    TL_HAS_LABELS = 16,    // In a compressed event header.
    TL_FORGET_THREADS = 1, // In a sequence point.
    TL_FORGET_METADATA = 2,
};

typedef enum {
    TL_END_BLOCK,
    TL_TRACE_BLOCK,
    TL_EVENT_BLOCK,
    TL_METADATA_BLOCK,
    TL_SEQUENCE_POINT_BLOCK,
    TL_STACK_BLOCK,
    TL_THREAD_BLOCK,
    TL_REMOVE_THREAD_BLOCK,
    TL_LABEL_BLOCK,
} tl_block_kind;

typedef enum {
    TL_THREAD_NAME = 1,
    TL_THREAD_PROCESS_ID,
    TL_THREAD_ID,
    TL_THREAD_KEY_VALUE,
} tl_thread_info;

// The events of Universal.System. Those of Universal.Events have names but no fixed ids.
typedef enum {
    TL_EXISTING_PROCESS,
    TL_PROCESS_CREATE,
    TL_PROCESS_EXIT,
    TL_PROCESS_MAPPING,
    TL_PROCESS_SYMBOL,
    TL_PROCESS_MAPPING_METADATA,
} tl_system_event;

// UTF-8 after its length as a varint: the strings of the format itself.
static inline tl_bytes tl_read_counted_utf8(tl_cursor *cursor) {
    tl_cursor text = tl_take_cursor(cursor, tl_read_varint(cursor));
    return (tl_bytes){text.at, tl_left(&text)};
}

// Bytes after their length in 16 bits: rows of a block, and the strings in Universal events.
static inline tl_cursor tl_take_row(tl_cursor *cursor) {
    return tl_take_cursor(cursor, tl_read_u16(cursor));
}
