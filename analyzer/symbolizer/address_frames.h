// Turns an address into a span of frames: one, or several where methods were inlined. It asks each source of
// frames in turn, once per change of the code at that address.
#pragma once

#include "analyzer/symbolizer/native_frames.h"
#include "analyzer/symbolizer/symbolizer.h"

// A profile's frame, with what the passes need to know of it.
typedef struct {
    uint32_t frame;
    uint32_t call_site; // With TL_TRAIT_CALL_SITE.
    uint32_t traits : 24;
    uint32_t activity : 8; // A tl_activity.
} tl_stack_frame;

typedef TL_ARRAY(tl_stack_frame) tl_stack_frames;

typedef struct {
    tl_validity validity;  // Zeroed: never looked up.
    uint32_t first, count; // In `frames`, innermost first. There is at least one.
} tl_frame_span;

typedef struct {
    tl_arena *scratch;
    tl_profile *profile;
    const tl_raw_stacks *stacks;
    const tl_map *throw_sites;
    uint64_t tag_bits;
    tl_symbolizer methods;
    tl_native_namer *native; // NULL unless the kernel took the stacks.
    tl_frame_span *spans;    // Two per address: as the current instruction, and as a return address.
    tl_stack_frames frames;
    tl_u32_array found;
    tl_stack_frames by_function; // Only the traits and the activity that its name gives.
} tl_address_frames;

// `kernel` is the trace's, for the addresses of the kernel's samples; NULL for those of the trace's own
// stacks.
bool tl_address_frames_begin(tl_arena *scratch, const tl_trace *trace, const tl_kernel_samples *kernel,
                             tl_profile *profile, tl_symbol_finder finder, tl_address_frames *addresses);
// The byte that stands for the address in a look-up.
uint64_t tl_instruction_at(const tl_address_frames *addresses, uint32_t address, bool is_return);
const tl_frame_span *tl_look_up_address(tl_address_frames *addresses, uint32_t address, bool is_return,
                                        int64_t time);
// Appends a frame with these traits, and those that its function gives it. `frame` may be TL_NONE, which
// gives false.
bool tl_push_stack_frame(tl_address_frames *addresses, tl_stack_frames *to, uint32_t frame, unsigned traits);

// `address` is an index of the stacks' addresses. NULL on failure.
static inline const tl_frame_span *tl_frames_at(tl_address_frames *addresses, uint32_t address,
                                                bool is_return, int64_t time) {
    const tl_frame_span *span = &addresses->spans[2 * (size_t)address + is_return];
    return tl_is_valid(span->validity, time) ? span : tl_look_up_address(addresses, address, is_return, time);
}
