// The records of an event or metadata block. All inline: decoding them is most of the time spent on a trace.
#pragma once

#include "base/array.h"
#include "base/cursor.h"

#define TL_HOT __attribute__((always_inline)) static inline

typedef struct {
    uint32_t metadata_id, sequence_number, stack_id, size;
    uint64_t thread_id, capture_thread_id, timestamp;
    const uint8_t *payload, *activity;
    bool continues; // It is of the same series as the record before: see batch.h.
} tl_record;

typedef struct {
    tl_cursor cursor;
    const uint8_t *start;
    bool compressed;
    uint64_t earliest, latest;
} tl_record_block;

// Which fields a compressed header holds; the others repeat those of the record before.
enum {
    TL_HAS_METADATA_ID = 1,
    TL_HAS_CAPTURE_THREAD = 2,
    TL_HAS_THREAD = 4,
    TL_HAS_STACK = 8,
    TL_HAS_ACTIVITY = 16,
    TL_HAS_RELATED_ACTIVITY = 32,
    TL_IS_SORTED = 64,
    TL_HAS_SIZE = 128,
};

TL_HOT tl_record_block tl_open_records(tl_cursor cursor) {
    const unsigned known_header_size = 20, compressed_flag = 1;
    tl_record_block block = {.start = cursor.at};
    unsigned header_size = tl_read_u16(&cursor);
    block.compressed = tl_read_u16(&cursor) & compressed_flag;
    block.earliest = tl_read_u64(&cursor);
    block.latest = tl_read_u64(&cursor);
    if (header_size < known_header_size)
        tl_cursor_fail(&cursor);
    else
        tl_take(&cursor, header_size - known_header_size);
    block.cursor = cursor;
    return block;
}

// Most numbers in a header take up to three bytes.
TL_HOT uint64_t tl_read_short_varint(tl_cursor *cursor) {
    const uint8_t *at = cursor->at;
    if (TL_UNLIKELY(tl_left(cursor) < 3)) return tl_read_varint(cursor);
    if (at[0] < 0x80) return cursor->at += 1, at[0];
    if (at[1] < 0x80) return cursor->at += 2, (at[0] & 0x7fU) | (uint32_t)at[1] << 7;
    if (at[2] < 0x80) return cursor->at += 3, (at[0] & 0x7fU) | (at[1] & 0x7fU) << 7 | (uint32_t)at[2] << 14;
    return tl_read_varint(cursor);
}

// A range of zeros, as a crash leaves in a file, would parse as endless repeats of the previous event.
TL_HOT bool tl_is_zeroed(const tl_cursor *cursor) {
    return tl_left(cursor) >= 2 * sizeof(uint64_t) && !tl_load_u64(cursor->at) &&
           !tl_load_u64(cursor->at + sizeof(uint64_t));
}

// The fields up to the timestamp are the same in every version of the format.
TL_HOT void tl_read_compressed_start(tl_cursor *cursor, uint8_t flags, tl_record *record) {
    if (TL_UNLIKELY(!flags) && tl_is_zeroed(cursor)) tl_cursor_fail(cursor);
    if (TL_UNLIKELY(flags & TL_HAS_METADATA_ID)) record->metadata_id = (uint32_t)tl_read_varint(cursor);
    if (TL_UNLIKELY(flags & TL_HAS_CAPTURE_THREAD)) {
        record->sequence_number += (uint32_t)tl_read_varint(cursor);
        record->capture_thread_id = tl_read_varint(cursor);
        tl_read_varint(cursor); // The processor.
    }
    record->sequence_number++;
    if (flags & TL_HAS_THREAD) record->thread_id = tl_read_short_varint(cursor);
    if (flags & TL_HAS_STACK) record->stack_id = (uint32_t)tl_read_short_varint(cursor);
    record->timestamp += tl_read_short_varint(cursor);
}

TL_HOT void tl_read_compressed_record(tl_cursor *cursor, tl_record *record) {
    uint8_t flags = *cursor->at++;
    record->continues =
        !(flags & (TL_HAS_METADATA_ID | TL_HAS_CAPTURE_THREAD | TL_HAS_ACTIVITY | TL_HAS_SIZE));
    tl_read_compressed_start(cursor, flags, record);
    if (TL_UNLIKELY(flags & (TL_HAS_ACTIVITY | TL_HAS_RELATED_ACTIVITY | TL_HAS_SIZE))) {
        if (flags & TL_HAS_ACTIVITY) record->activity = tl_take(cursor, TL_GUID_SIZE);
        if (flags & TL_HAS_RELATED_ACTIVITY) tl_take(cursor, TL_GUID_SIZE);
        if (flags & TL_HAS_SIZE) record->size = (uint32_t)tl_read_varint(cursor);
    }
    record->payload = tl_take(cursor, record->size);
}

TL_HOT void tl_read_plain_start(tl_cursor *cursor, tl_record *record) {
    tl_read_u32(cursor); // The record's size, which follows from the payload's.
    record->metadata_id = tl_read_u32(cursor) & INT32_MAX;
    record->sequence_number = tl_read_u32(cursor);
    record->thread_id = tl_read_u64(cursor);
    record->capture_thread_id = tl_read_u64(cursor);
    tl_read_u32(cursor); // The processor.
    record->stack_id = tl_read_u32(cursor);
    record->timestamp = tl_read_u64(cursor);
}

TL_HOT void tl_read_plain_record(tl_cursor *cursor, const uint8_t *block_start, tl_record *record) {
    tl_read_plain_start(cursor, record);
    record->activity = tl_take(cursor, 2 * (uint64_t)TL_GUID_SIZE); // The related activity follows it.
    record->size = tl_read_u32(cursor);
    record->payload = tl_take(cursor, record->size);
    record->continues = false;
    size_t padding = (size_t)(block_start - cursor->at) & 3;
    tl_take(cursor, TL_MIN(padding, tl_left(cursor)));
}

// Start with a zeroed record. False at the end, or at a record that is not whole: the cursor tells which.
TL_HOT bool tl_next_record(tl_record_block *block, tl_record *record) {
    if (!tl_left(&block->cursor)) return false;
    if (TL_UNLIKELY(!block->compressed))
        tl_read_plain_record(&block->cursor, block->start, record);
    else
        tl_read_compressed_record(&block->cursor, record);
    return !block->cursor.failed;
}
