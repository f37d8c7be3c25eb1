// A thread's next stack mostly differs from its last only near the leaf. This remembers what became of
// the root end of each thread's last stack, so that only the rest is resolved.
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
    uint32_t stack;                 // What became of `raw`.
    TL_ARRAY(tl_root_level) levels; // From the root.
} tl_thread_root;

// The part of a stack that is taken over.
typedef struct {
    uint32_t addresses; // Those beyond the anchor.
    uint32_t common;    // How many the two stacks have in common, which may be more.
    tl_root_level level;
} tl_shared_root;

// `shared` is zeroed, and stays so if nothing can be taken over.
void tl_find_shared_root(const tl_thread_root *root, const tl_packed_stack *raw, int64_t time,
                         bool is_cut_by_runtime, tl_shared_root *shared);

// These two make `root` that of the stack in hand. The first takes the frames that were gathered for it, and
// is false when there is no memory. The second takes what the passes made of them.
bool tl_note_gathered_root(tl_address_frames *addresses, tl_thread_root *root, const tl_shared_root *shared,
                           const tl_stack_frames *frames);
void tl_note_finished_root(const tl_address_frames *addresses, tl_thread_root *root,
                           const tl_shared_root *shared, const tl_stack_frames *frames);

// The root of a thread that has been left alone for long is far from the processor.
static inline void tl_prefetch_root(const tl_thread_root *root) {
    if (!root->raw.depth) return;
    __builtin_prefetch(root->raw.frames);
    __builtin_prefetch(root->raw.frames + ((size_t)root->raw.depth << root->raw.size_log));
    if (root->levels.count) __builtin_prefetch(&TL_LAST(&root->levels));
}
