// Events between their decoding and their delivery. Decoding needs nothing but a block's bytes, so any thread
// can do it.
#pragma once

#include "readers/nettrace/nettrace.h"

// Consecutive events that differ only in what a row holds.
typedef struct {
    uint32_t first;               // Its first row. It ends where the next series begins.
    uint32_t metadata_id;         // Until `route` is known.
    struct tl_event_route *route; // NULL when the metadata was lost.
    uint64_t counter;             // Whose sequence numbers these are.
    uint64_t capture_thread_id;
    const uint8_t *activity;
    uint32_t sequence_number; // Of the first.
    uint32_t size, process_id;
    bool is_unwanted; // It is another process's.
} tl_decoded_series;

typedef struct {
    tl_arena *arena;
    TL_ARRAY(tl_event_row) rows;
    TL_ARRAY(tl_decoded_series) series;
} tl_event_batch;

// One block's share of a batch. Its times are ticks since the capture's start.
typedef struct {
    tl_cursor contents;
    size_t first_series, series_end, row_end;
    int64_t earliest, latest;
    bool is_whole; // Every record parsed.
} tl_decoded_block;

// Appends a block of version 4 or 5. False when there is no memory.
bool tl_decode_events(tl_event_batch *batch, tl_cursor contents, int64_t start_ticks,
                      tl_decoded_block *block);
