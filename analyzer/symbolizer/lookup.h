// The question that the resolver puts to a source of frames, and the source's answer.
#pragma once

#include "analyzer/symbolizer/code_map.h"

// What the passes need to know of a frame. These are bits.
enum {
    TL_TRAIT_MANAGED = 1 << 0,   // Or unknown, which is most often a method without an event.
    TL_TRAIT_UNKNOWN = 1 << 1,   // It has no name.
    TL_TRAIT_FILE_ONLY = 1 << 2, // Native code that is known only by its file.
    TL_TRAIT_MARK = 1 << 3,      // No code: one of model/frame_marks.h.
    TL_TRAIT_CUT = 1 << 4,
    TL_TRAIT_BY_FRAME_POINTER = 1 << 5,
    TL_TRAIT_FSHARP = 1 << 15, // It, or another frame of its address, has lines in F#.
    TL_TRAIT_OSR = 1 << 6,
    TL_TRAIT_INLINED = 1 << 7,
    TL_TRAIT_SUSPENSION = 1 << 8, // How the runtime stopped the thread.
    TL_TRAIT_CALL_SITE = 1 << 9,  // Its line depends on its callee.
    TL_TRAIT_RETURNS_TASK = 1 << 10,
    TL_TRAIT_ASYNC_VARIANT = 1 << 11, // Of a method that returns a task.
    TL_TRAIT_RUNTIME = 1 << 12,       // The runtime's native code.
    TL_TRAIT_DISPATCHER = 1 << 13,    // The runtime's managed code that dispatches an exception.
    TL_TRAIT_TRACING = 1 << 14,       // See tl_serves_tracing().
    TL_TRAIT_LISTENER = 1 << 16,      // See tl_serves_listener().
    TL_TRAIT_THROW_SITE = 1 << 17,    // An exception was thrown by the call there, or close below it.
    TL_ALL_TRAITS = (1 << 24) - 1
};

typedef struct {
    uint64_t instruction; // For a return address, a byte inside the call.
    int64_t time;
    bool is_return;
    const tl_code_range *code; // The compiled method there; NULL if no event tells of one.

    // A source that does not know the address adds no frames.
    tl_u32_array *frames; // The profile's, innermost first, in the resolver's scratch arena.
    unsigned traits;      // Of all those frames.
    uint32_t call_site;   // TL_NONE, or a number for tl_find_frames_of_call().
    tl_validity validity; // A source narrows it if its answer changes over time.
} tl_lookup;

// `frame` is TL_NONE when making it has failed, which gives false.
static inline bool tl_add_found_frame(tl_arena *scratch, tl_lookup *lookup, uint32_t frame) {
    return frame != TL_NONE && TL_PUSH(scratch, lookup->frames, frame);
}
