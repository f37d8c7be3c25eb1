#include "readers/heap/walk_targets.h"

#include "base/parallel.h"

#define FAR_TARGET 0x80000000U

enum {
    WINDOW_BITS = 19,
    WINDOW_COUNT = FAR_TARGET >> WINDOW_BITS,
    LEAST_TARGETS_IN_PART = 1 << 14,
    PREFETCH_DISTANCE = 16
};

// What a window holds for an address in units of the alignment. It is never 0, as an unused window is.
static inline uint64_t window_tag(uint64_t units) {
    return units / FAR_TARGET + 1;
}

static bool add_far_target(tl_arena *arena, tl_walk_targets *targets, uint64_t address, uint32_t *entry) {
    *entry = FAR_TARGET + (uint32_t)targets->far.count;
    return targets->far.count < FAR_TARGET ? TL_PUSH(arena, &targets->far, address)
                                           : tl_out_of_memory(arena->diag);
}

bool tl_add_walk_targets(tl_arena *arena, tl_walk_targets *targets, const uint8_t *records, uint32_t count,
                         uint32_t pointer_size, size_t stride) {
    if (!targets->windows) targets->windows = TL_BLOCK(arena, uint64_t, WINDOW_COUNT);
    if (!targets->windows || !TL_RESERVE(arena, &targets->entries, count)) return false;
    uint64_t *windows = targets->windows;
    uint32_t *entries = targets->entries.items;
    unsigned alignment_bits = tl_alignment_bits(pointer_size);
    for (size_t i = targets->entries.count, end = targets->entries.count += count; i < end;
         i++, records += stride) {
        uint64_t address = tl_load_pointer(records, pointer_size), units = address >> alignment_bits;
        uint64_t *window = &windows[(entries[i] = (uint32_t)(units % FAR_TARGET)) >> WINDOW_BITS];
        if (TL_UNLIKELY(!*window)) *window = window_tag(units);
        if (TL_UNLIKELY(*window != window_tag(units) || units << alignment_bits != address) &&
            !add_far_target(arena, targets, address, &entries[i]))
            return false;
    }
    return true;
}

static inline uint64_t address_of(const tl_walk_targets *targets, uint32_t entry, unsigned alignment_bits) {
    if (TL_UNLIKELY(entry >= FAR_TARGET)) return targets->far.items[entry - FAR_TARGET];
    return ((targets->windows[entry >> WINDOW_BITS] - 1) * FAR_TARGET + entry) << alignment_bits;
}

typedef struct {
    const tl_walk_targets *targets;
    const tl_address_index *index;
    size_t parts;
    bool has_unknown[TL_MOST_THREADS];
} target_resolver;

// Each address waits in a ring while its place in the index is fetched.
static bool resolve_part(void *context, size_t part, tl_arena *arena) {
    (void)arena;
    target_resolver *resolver = context;
    const tl_walk_targets targets = *resolver->targets;
    const tl_address_index index = *resolver->index;
    size_t first = tl_part_start(targets.entries.count, resolver->parts, part);
    size_t count = tl_part_start(targets.entries.count, resolver->parts, part + 1) - first;
    uint32_t *entries = targets.entries.items + first;
    uint64_t ring[PREFETCH_DISTANCE] = {0};
    bool has_unknown = false;
    for (size_t i = 0; i < count + PREFETCH_DISTANCE; i++) {
        uint64_t *address = &ring[i % PREFETCH_DISTANCE];
        if (i >= PREFETCH_DISTANCE)
            has_unknown |= (entries[i - PREFETCH_DISTANCE] = tl_object_at(&index, *address)) == TL_NONE;
        if (i >= count) continue;
        *address = address_of(&targets, entries[i], index.alignment_bits);
        __builtin_prefetch(tl_address_home(&index, tl_address_block_number(&index, *address)));
    }
    resolver->has_unknown[part] = has_unknown;
    return true;
}

bool tl_resolve_walk_targets(tl_arena *arena, tl_walk_targets *targets, const tl_address_index *index,
                             bool *has_unknown) {
    size_t count = targets->entries.count;
    target_resolver resolver = {
        targets, index, tl_part_count(arena->diag, count, LEAST_TARGETS_IN_PART), {0}};
    if (count && !tl_run_parts(arena, resolver.parts, resolve_part, &resolver)) return false;
    *has_unknown = false;
    for (size_t part = 0; part < resolver.parts; part++) *has_unknown |= resolver.has_unknown[part];
    TL_RELEASE(arena, &targets->far);
    tl_block_free(arena, targets->windows);
    return true;
}
