#include "analyzer/symbolizer/shared_roots.h"

enum {
    // Learning a level has a cost, which stacks without a common root never repay.
    LEVELS_TO_LEARN = 12,
    // A pass may drop such a frame, or look past it.
    NO_ANCHOR = TL_TRAIT_UNKNOWN | TL_TRAIT_MARK | TL_TRAIT_SUSPENSION | TL_TRAIT_RETURNS_TASK |
                TL_TRAIT_FILE_ONLY | TL_TRAIT_DISPATCHER | TL_TRAIT_OSR
};

static uint32_t count_common(tl_packed_stack a, tl_packed_stack b) {
    uint32_t most = TL_MIN(a.depth, b.depth), common = 0;
    if (a.size_log == b.size_log) {
        const uint8_t *a_end = a.frames + ((size_t)a.depth << a.size_log),
                      *b_end = b.frames + ((size_t)b.depth << b.size_log);
        size_t same = 0, size = (size_t)most << a.size_log;
        while (same + 8 <= size && tl_load_u64(a_end - same - 8) == tl_load_u64(b_end - same - 8)) same += 8;
        common = (uint32_t)(same >> a.size_log);
    }
    while (common < most && tl_raw_frame(a, a.depth - 1 - common) == tl_raw_frame(b, b.depth - 1 - common))
        common++;
    return common;
}

void tl_find_shared_root(const tl_thread_root *root, const tl_packed_stack *raw, int64_t time,
                         bool is_cut_by_runtime, tl_shared_root *shared) {
    if (!raw->depth || !root->raw.depth || !tl_is_valid(root->validity, time) ||
        root->is_cut_by_runtime != is_cut_by_runtime)
        return;
    shared->common = count_common(root->raw, *raw);
    // A leaf is no return address, and so has other frames than the same address as a caller.
    uint32_t callers = TL_MIN(raw->depth, root->raw.depth) - 1;
    for (uint32_t anchor = TL_MIN(TL_MIN(shared->common, callers), (uint32_t)root->levels.count);
         anchor-- > 1;) {
        if (root->levels.items[anchor].finished == TL_NONE) continue;
        shared->addresses = anchor;
        shared->level = root->levels.items[anchor];
        return;
    }
}

// Whether a dispatcher is at work, and whether OSR code lies in a chain of frame pointers, depends on frames
// that may be far away.
static unsigned unshared_traits(const tl_address_frames *addresses) {
    return TL_TRAIT_DISPATCHER | (addresses->native ? TL_TRAIT_OSR : 0);
}

bool tl_note_gathered_root(tl_address_frames *addresses, tl_thread_root *root, const tl_shared_root *shared,
                           const tl_stack_frames *frames) {
    size_t count = root->levels.count = shared->addresses,
           most = 2 * (size_t)shared->common + LEVELS_TO_LEARN;
    most = TL_MIN(most, UINT16_MAX / TL_MOST_PLACES);
    if (count >= most || !frames->count) return true;
    if (!TL_RESERVE(addresses->scratch, &root->levels, TL_MIN(most - count, frames->count))) return false;
    tl_root_level *levels = root->levels.items;
    const unsigned unshared = unshared_traits(addresses);
    unsigned traits = shared->level.traits;
    uint16_t unknown_frames = shared->level.unknown_frames, marks = shared->level.marks;
    for (const tl_stack_frame *items = frames->items, *frame = items + frames->count;
         frame > items && count < most && !(traits & unshared);) {
        if ((--frame)->height) levels[count++] = (tl_root_level){TL_NONE, traits, unknown_frames, marks};
        traits |= frame->traits;
        if (frame->traits & TL_TRAIT_UNKNOWN) unknown_frames++;
        if (frame->traits & TL_TRAIT_MARK) marks++;
    }
    root->levels.count = count;
    return true;
}

// The search for a pipeline's stage goes towards the leaf until it meets a function that has lines.
static bool is_anchor(const tl_address_frames *addresses, const tl_stack_frame *frame,
                      unsigned outer_traits) {
    return (frame->traits & (TL_TRAIT_MANAGED | NO_ANCHOR)) == TL_TRAIT_MANAGED &&
           (!(outer_traits & TL_TRAIT_FSHARP) || tl_function_of(addresses->profile, frame->frame)->file);
}

void tl_note_finished_root(const tl_address_frames *addresses, tl_thread_root *root,
                           const tl_shared_root *shared, const tl_stack_frames *frames) {
    tl_root_level *levels = root->levels.items;
    const tl_stack_frame *items = frames->items;
    uint32_t count = shared->level.finished;
    for (size_t i = frames->count, known = root->levels.count; i-- > 0 && items[i].height <= known; count++) {
        tl_root_level *level = items[i].height ? &levels[items[i].height - 1] : NULL;
        if (level && is_anchor(addresses, &items[i], level->traits)) level->finished = count;
    }
}
