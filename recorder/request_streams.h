// What `--requests` records. The runtime walks a stack for every event of a session that has stacks, and a
// request sends dozens. So they go to a session without stacks, and the trace gets only the start of each
// await.
#pragma once

#include "recorder/ipc/session.h"
#include "recorder/record.h"

typedef struct {
    tl_session *session; // NULL unless it runs.
    tl_capture_entry entry;
} tl_side_stream;

typedef struct {
    tl_side_stream requests;
    tl_side_stream queue; // The thread pool's work items. It is ended early if they are too many.
    int64_t queue_bytes_per_second;
} tl_request_streams;

// Adds those that the trace itself must have.
bool tl_add_request_providers(tl_arena *arena, const tl_record_options *options, unsigned major,
                              tl_provider_array *providers);
// How many sessions there will be beside the trace's.
unsigned tl_count_request_streams(const tl_record_options *options, unsigned major);
// Stop them even if this fails.
bool tl_start_request_streams(tl_request_streams *streams, const tl_record_options *options,
                              const tl_target *target, tl_recording *recording);
// Adds to `lost_events`. False when they can no longer be stored.
bool tl_poll_request_streams(tl_request_streams *streams, tl_recording *recording, uint64_t *lost_events);
bool tl_stop_request_streams(tl_request_streams *streams, tl_recording *recording);
