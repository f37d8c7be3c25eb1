// Nettrace version 6: plain blocks, and tables of threads and labels that events refer to.
#pragma once

#include "readers/nettrace/blocks.h"
#include "readers/nettrace/v6/format.h"

typedef struct {
    uint64_t id;
    uint32_t process_id;
} tl_thread_row;

typedef struct {
    tl_block_reader *blocks;
    tl_map thread_by_index;
    TL_ARRAY(tl_thread_row) threads;
    tl_map version_by_label_list;  // Only lists that override the metadata's version.
    tl_map activity_by_label_list; // Where its id starts in `activities`.
    tl_byte_array activities;
    tl_map name_by_thread; // In the capture's `named_threads`.
    uint32_t default_process_id;
} tl_v6_reader;

// The stream is just after the "Nettrace" magic.
bool tl_read_version_6(tl_block_reader *blocks, tl_stream *stream);

tl_block_result tl_read_v6_events(tl_v6_reader *reader, tl_cursor block, bool cut);
tl_block_result tl_read_v6_metadata(tl_v6_reader *reader, tl_cursor block);
tl_block_result tl_read_v6_threads(tl_v6_reader *reader, tl_cursor block);
tl_block_result tl_read_v6_removed_threads(tl_v6_reader *reader, tl_cursor block);
tl_block_result tl_read_v6_labels(tl_v6_reader *reader, tl_cursor block);
// NULL if that list has none.
const uint8_t *tl_activity_of_labels(const tl_v6_reader *reader, uint32_t list);
tl_block_result tl_read_v6_sequence_point(tl_v6_reader *reader, tl_cursor block);
