// The contents of a nettrace stream's blocks, apart from the framing around them.
#pragma once

#include "readers/nettrace/batch.h"

typedef struct {
    tl_event_handler handle;
    tl_series_handler handle_series;
    void *context;
} tl_routed_handler;

typedef struct tl_event_route {
    tl_event_type type;
    tl_routed_handler handlers[TL_MOST_CONSUMERS];
    size_t handler_count;
} tl_event_route;

typedef struct {
    tl_arena *arena;  // For what the capture keeps.
    tl_arena scratch; // For the rest.
    tl_capture *capture;
    const tl_nettrace_readers *readers;

    int64_t start_ticks, ticks_per_second;
    tl_map route_by_metadata_id;
    TL_ARRAY(tl_event_route *) routes;
    uint32_t first_stack_id;
    uint64_t skipped_stack_ids, looks_ahead; // What damage has cost so far, which is bounded.
    tl_u32_array stacks;                     // By stack id, since the last sequence point.
    tl_map last_sequence_numbers;            // By capture thread.
    bool has_forgotten_threads;
    bool is_past_first_segment;
    uint64_t stack_bytes; // The size of the stack blocks since the last sequence point.
    tl_event_batch batch; // One block's events.
} tl_block_reader;

typedef enum {
    TL_BLOCK_READ,
    TL_BLOCK_DAMAGED, // Nothing of it was used.
    TL_BLOCK_STOP,    // An error, or a consumer has had enough.
} tl_block_result;

// `cut` says that the stream ended inside the block: the whole records before that are used.
typedef tl_block_result (*tl_block_parser)(tl_block_reader *reader, tl_cursor block, bool cut);

tl_block_result tl_read_event_block(tl_block_reader *reader, tl_cursor block, bool cut);
tl_block_result tl_read_metadata_block(tl_block_reader *reader, tl_cursor cursor, bool cut);
tl_block_result tl_read_stack_block(tl_block_reader *reader, tl_cursor block, bool cut);
tl_block_result tl_read_sequence_point(tl_block_reader *reader, tl_cursor block, bool cut);

// The same in two steps, of which any thread can do the first. For events, that is tl_decode_events().
typedef struct {
    uint32_t first_id, count;
    size_t first; // In the batch.
    bool is_whole;
} tl_prepared_stack_block;

bool tl_prepare_stack_block(tl_stack_batch *batch, tl_cursor contents, uint32_t pointer_size,
                            tl_prepared_stack_block *block);
tl_block_result tl_add_stack_block(tl_block_reader *reader, tl_stack_batch *batch,
                                   const tl_prepared_stack_block *block);
tl_block_result tl_route_events(tl_block_reader *reader, tl_event_batch *batch, const tl_decoded_block *block,
                                bool cut);

// The steps that version 6 shares with the older ones.
bool tl_add_route(tl_block_reader *reader, uint64_t key, tl_event_type type);
// Hands over a block whose series have their routes.
tl_block_result tl_deliver_events(tl_block_reader *reader, tl_event_batch *batch,
                                  const tl_decoded_block *block);
// Counts the events before `number` that never came.
bool tl_reach_sequence_number(tl_block_reader *reader, uint64_t counter, uint32_t number);
tl_block_result tl_announce_sequence_point(tl_block_reader *reader);

// A span of the capture's clock in nanoseconds, held within ±36 years so that sums cannot overflow.
int64_t tl_ticks_to_ns(const tl_block_reader *reader, int64_t ticks);
