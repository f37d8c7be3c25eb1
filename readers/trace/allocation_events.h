// The runtime's two ways to sample allocations, each turned into an estimate of the bytes it stands for.
#pragma once

#include "model/gc.h"
#include "readers/nettrace/nettrace.h"

typedef struct {
    tl_bytes type_name; // UTF-16; empty when the runtime is too old to say.
    int64_t bytes;
    double objects; // 0 when the runtime does not give the object's size.
} tl_allocation;

// TL_ALLOCATION_UNKNOWN for any other event.
tl_allocation_source tl_allocation_source_of(const tl_event_type *type);
// Both kinds cover the same bytes, so a trace that has both must use one.
tl_allocation_source tl_better_allocation_source(int64_t tick_bytes, int64_t sample_bytes);
// False when the payload is too short or cannot be right.
bool tl_read_allocation(const tl_event *event, uint32_t pointer_size, tl_allocation *allocation);
// Whether the capture has events of either kind of allocation sample.
bool tl_samples_allocations(const tl_capture *capture);
