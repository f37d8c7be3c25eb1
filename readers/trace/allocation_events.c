#include "readers/trace/allocation_events.h"

#include "dotnet/events.h"

#include <math.h>

enum {
    MEAN_SAMPLING_DISTANCE = 100 * 1024,
};

// Larger than any one object.
#define MOST_BYTES (UINT64_C(1) << 40)

tl_allocation_source tl_allocation_source_of(const tl_event_type *type) {
    if (type->provider != TL_PROVIDER_RUNTIME) return TL_ALLOCATION_UNKNOWN;
    if (type->id == TL_EVENT_ALLOCATION_TICK) return TL_ALLOCATION_TICKS;
    return type->id == TL_EVENT_ALLOCATION_SAMPLED ? TL_ALLOCATION_SAMPLES : TL_ALLOCATION_UNKNOWN;
}

// Samples are fairer to each type, unless they plainly cover only a part of the capture.
tl_allocation_source tl_better_allocation_source(int64_t tick_bytes, int64_t sample_bytes) {
    if (!tick_bytes && !sample_bytes) return TL_ALLOCATION_UNKNOWN;
    return sample_bytes > tick_bytes / 2 ? TL_ALLOCATION_SAMPLES : TL_ALLOCATION_TICKS;
}

// A tick gives the bytes allocated since the one before, and the object that crossed the threshold.
static bool read_tick(const tl_event *event, uint32_t pointer_size, tl_allocation *allocation) {
    tl_cursor cursor = tl_payload(event);
    uint64_t bytes = tl_read_u32(&cursor), object_size = 0;
    const size_t kind_and_instance = sizeof(uint32_t) + sizeof(uint16_t);
    const size_t heap_and_address = sizeof(uint32_t) + pointer_size;
    if (tl_left(&cursor) > kind_and_instance) { // From version 2.
        tl_take(&cursor, kind_and_instance);
        bytes = tl_read_u64(&cursor);
        tl_take(&cursor, pointer_size); // The type's id.
        allocation->type_name = tl_read_utf16z(&cursor);
    }
    if (tl_left(&cursor) > heap_and_address) { // From version 4.
        tl_take(&cursor, heap_and_address);
        object_size = tl_read_u64(&cursor);
    }
    if (cursor.failed || bytes > MOST_BYTES) return false;
    allocation->bytes = (int64_t)bytes;
    allocation->objects = object_size ? fmax((double)bytes / (double)object_size, 1) : 0;
    return true;
}

// Each byte is sampled with the same chance, and an object at most once. So a sample stands for as many
// objects as one over the chance that an object of its size is hit.
static bool read_sample(const tl_event *event, uint32_t pointer_size, tl_allocation *allocation) {
    tl_cursor cursor = tl_payload(event);
    tl_take(&cursor, sizeof(uint32_t) + sizeof(uint16_t) + pointer_size); // As in a tick.
    allocation->type_name = tl_read_utf16z(&cursor);
    tl_take(&cursor, pointer_size); // The address.
    uint64_t size = tl_read_u64(&cursor);
    if (cursor.failed || !size || size > MOST_BYTES) return false;
    allocation->objects = -1 / expm1(-(double)size / MEAN_SAMPLING_DISTANCE);
    allocation->bytes = llround(allocation->objects * (double)size);
    return true;
}

bool tl_read_allocation(const tl_event *event, uint32_t pointer_size, tl_allocation *allocation) {
    *allocation = (tl_allocation){0};
    return (event->type->id == TL_EVENT_ALLOCATION_TICK ? read_tick : read_sample)(event, pointer_size,
                                                                                   allocation);
}

bool tl_samples_allocations(const tl_capture *capture) {
    TL_EACH(tl_event_type *const, type, &capture->event_types) {
        if (tl_allocation_source_of(*type) != TL_ALLOCATION_UNKNOWN) return true;
    }
    return false;
}
