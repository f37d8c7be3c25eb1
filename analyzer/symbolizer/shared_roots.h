// A thread's next stack mostly differs from its last only near the leaf. This keeps the root end of each
// thread's last stack as it was finished, so that only the rest is resolved.
//
// The rest ends with an *anchor*: an address of ordinary managed code, across which no pass looks.
#pragma once

#include "analyzer/symbolizer/address_frames.h"

// What lies between one address of a stack and the root.
typedef struct {
    uint32_t finished; // How many of the profile's frames; TL_NONE unless the address can be an anchor.
    uint32_t traits;
    uint16_t unknown_frames, marks;
} tl_root_level;

// One for each thread. A zeroed one is empty.
typedef struct {
    tl_packed_stack raw;
    tl_validity validity;
    bool is_cut_by_runtime;
    TL_ARRAY(tl_root_level) levels; // From the root.
    tl_u32_array frames;            // The finished ones, which fill the end of its capacity.
} tl_thread_root;

// The part of a stack that is taken over.
typedef struct {
    uint32_t addresses; // Those beyond the anchor.
    uint32_t common;    // How many the two stacks have in common, which may be more.
    tl_root_level level;
} tl_shared_root;

tl_shared_root tl_find_shared_root(const tl_thread_root *root, tl_packed_stack raw, int64_t time,
                                   bool is_cut_by_runtime);

static inline const uint32_t *tl_shared_frames(const tl_thread_root *root, tl_shared_root shared) {
    return root->frames.items + root->frames.capacity - shared.level.finished;
}

// These two make `root` that of the stack in hand. The first takes the frames that were gathered for it, and
// the second what the passes made of them. False when there is no memory.
bool tl_note_gathered_root(tl_address_frames *addresses, tl_thread_root *root, tl_shared_root shared,
                           const tl_stack_frames *frames);
bool tl_note_finished_root(tl_address_frames *addresses, tl_thread_root *root, tl_shared_root shared,
                           const tl_stack_frames *frames);
