// How runtimes differ. A version newer than any known here is taken to behave as the newest.
#pragma once

#include "base/arena.h"

enum {
    TL_NEWEST_KNOWN_RUNTIME = 11,
    // The runtime keeps this many frames from a stack's leaf end, and does not say when it dropped the rest.
    TL_RUNTIME_FRAME_LIMIT = 100,
};

// The fields of the event TL_EVENT_RUNTIME_INFO that tell a version.
typedef struct {
    unsigned edition;
    unsigned library_major, library_minor, library_patch;
    unsigned engine_major, engine_minor;
    const char *engine_path;
} tl_runtime_info;

// "10.0.12", or as much of it as is known; empty if nothing is. NULL when there is no memory.
const char *tl_runtime_version(tl_arena *arena, const tl_runtime_info *info);

// Whether its sampler may mark running threads as External.
static inline bool tl_mismarks_samples(uint32_t runtime_major) {
    return runtime_major == 9;
}

// Whether a method that returns a task may also be compiled for callers that await it.
static inline bool tl_has_async_variants(uint32_t runtime_major) {
    return runtime_major >= 11;
}

// Whether a session that set off a collection sets off another when it stops.
static inline bool tl_collects_at_stop(uint32_t runtime_major) {
    return runtime_major < 10;
}

// Whether it answers the request for a session first, and does the collection that it asks for afterwards.
static inline bool tl_collects_after_answer(uint32_t runtime_major) {
    return runtime_major >= 11;
}

// Whether it keeps some memory for ever, of each thread that has sent an event.
static inline bool tl_leaks_ended_threads(uint32_t runtime_major) {
    return runtime_major < 11;
}

// Whether it can sample allocations at random. Its ticks come at a fixed stride, which locks onto a loop.
static inline bool tl_can_sample_allocations(uint32_t runtime_major) {
    return runtime_major >= 10;
}

// Whether a session can do without the walk of a stack for each event.
static inline bool tl_can_leave_out_stacks(uint32_t runtime_major) {
    return runtime_major >= 9;
}

// Whether an inline tree says where in its caller each method was called. .NET 10 leaves that field unset.
static inline bool tl_reports_inline_offsets(uint32_t runtime_major) {
    return runtime_major && runtime_major != 10;
}

// The bits of a stack's addresses that are not part of the address. 32-bit ARM marks Thumb code in the
// lowest.
uint64_t tl_address_tag_bits(const char *architecture);
