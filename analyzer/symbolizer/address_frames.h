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
    union {
        // In a stack: for an address's outermost frame, its position from the root, counting from 1. Else 0.
        uint32_t height;
        uint32_t outer; // In a span: the list of its other frames.
    };
} tl_stack_frame;

typedef TL_ARRAY(tl_stack_frame) tl_stack_frames;

// Half a cache line, which is all that most addresses need.
typedef struct {
    tl_validity validity;
    tl_stack_frame innermost;
} tl_frame_span;

// The frames of a call site's address when it calls one function.
typedef struct {
    uint32_t callee, list;
} tl_call_answer;

typedef struct {
    uint32_t call_site_plus_one, callee_frame, list;
} tl_recent_answer;

enum {
    TL_RECENT_ANSWER_BITS = 12
};

typedef struct {
    tl_arena *scratch;
    tl_profile *profile;
    const tl_raw_stacks *stacks;
    const tl_map *throw_sites;
    uint64_t tag_bits;
    tl_symbolizer methods;
    tl_native_namer *native; // NULL unless the kernel took the stacks.
    // Two for each address: as the current instruction, and as a return address. Span 0 is never valid.
    uint32_t *span_of;
    TL_ARRAY(tl_frame_span) spans;
    // Each list is a frame whose `frame` is a count, and then so many, innermost first. List 0 is empty.
    tl_stack_frames lists;
    TL_ARRAY(tl_call_answer) first_answers; // By call site. Most never get a second callee.
    tl_map other_answers;                   // By call site and callee.
    tl_recent_answer *recent_answers;       // By a hash of call site and callee's frame.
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

uint32_t tl_answer_call(tl_address_frames *addresses, const tl_stack_frame *caller, uint32_t callee_frame);

// `address` is an index of the stacks' addresses. The span is valid until the next call. NULL on failure.
static inline const tl_frame_span *tl_frames_at(tl_address_frames *addresses, uint32_t address,
                                                bool is_return, int64_t time) {
    const tl_frame_span *span = &addresses->spans.items[addresses->span_of[2 * (size_t)address + is_return]];
    return tl_is_valid(span->validity, time) ? span : tl_look_up_address(addresses, address, is_return, time);
}

// The list of frames for the address of a call site, given the frame that it called: see call_paths.h. It is
// 0 if the callee changes nothing, and TL_NONE on failure.
static inline uint32_t tl_frames_of_call(tl_address_frames *addresses, const tl_stack_frame *caller,
                                         uint32_t callee_frame) {
    uint32_t hash = (caller->call_site * 0x9e3779b1U + callee_frame) * 0x85ebca6bU;
    tl_recent_answer *recent = &addresses->recent_answers[hash >> (32 - TL_RECENT_ANSWER_BITS)];
    if (TL_UNLIKELY(recent->call_site_plus_one != caller->call_site + 1 ||
                    recent->callee_frame != callee_frame))
        *recent = (tl_recent_answer){caller->call_site + 1, callee_frame,
                                     tl_answer_call(addresses, caller, callee_frame)};
    return recent->list;
}

typedef struct {
    const tl_stack_frame *items;
    size_t count;
} tl_frame_list;

static inline tl_frame_list tl_listed_frames(const tl_address_frames *addresses, uint32_t list) {
    return (tl_frame_list){addresses->lists.items + list + 1, addresses->lists.items[list].frame};
}
