#include "analyzer/anchors/sites.h"

enum {
    MOST_SITES = 3,
    MOST_FRAMES = 4
};

typedef struct {
    uint32_t frames[MOST_FRAMES], depth, order;
    int64_t bytes;
} site_total;

typedef TL_ARRAY(site_total) site_totals;

// The allocating function, then the nearest of the user's own lines above it; failing those, its callers.
static site_total site_of(const tl_profile *profile, uint32_t index) {
    tl_stack stack = tl_profile_stack(profile, index);
    site_total site = {0};
    bool has_own = tl_innermost_own_frame(profile, index) != NULL;
    for (uint32_t i = 0; i < stack.depth && site.depth < MOST_FRAMES; i++)
        if (!i || !has_own || tl_frame_is_own(profile, &profile->frames.items[stack.frames[i]]))
            site.frames[site.depth++] = stack.frames[i];
    return site;
}

static bool add_up(tl_arena *scratch, const tl_profile *profile, tl_allocating_stacks stacks,
                   site_totals *sites) {
    tl_intern_table known = {0};
    TL_EACH(const tl_allocating_stack, stack, &stacks) {
        site_total site = site_of(profile, stack->stack);
        uint64_t places[MOST_FRAMES] = {0};
        for (uint32_t i = 0; i < site.depth; i++) {
            const tl_frame *frame = &profile->frames.items[site.frames[i]];
            places[i] = tl_pair(frame->function, tl_frame_is_own(profile, frame) ? frame->line : 0);
        }
        site.order = tl_intern(scratch, &known, places, site.depth * sizeof *places);
        if (site.order == TL_NONE || (site.order == sites->count && !TL_PUSH(scratch, sites, site)))
            return false;
        sites->items[site.order].bytes += stack->bytes;
    }
    return true;
}

static int compare_sites(const void *left, const void *right) {
    const site_total *a = left, *b = right;
    return a->bytes != b->bytes ? TL_COMPARE(b->bytes, a->bytes) : TL_COMPARE(a->order, b->order);
}

static bool describe(tl_arena *arena, const tl_profile *profile, const site_total *total, double all,
                     tl_allocation_site_array *sites) {
    tl_allocation_site site = {total->bytes, (double)total->bytes / all, {0}};
    for (uint32_t i = 0; i < total->depth; i++) {
        const tl_frame *frame = &profile->frames.items[total->frames[i]];
        bool is_own = tl_frame_is_own(profile, frame);
        const tl_function *function = &profile->functions.items[frame->function];
        tl_allocating_frame described = {function->name, function->display, is_own ? frame->file : NULL,
                                         is_own ? frame->line : 0};
        if (!TL_PUSH(arena, &site.frames, described)) return false;
    }
    return TL_PUSH(arena, sites, site);
}

// A sample stands for a whole number of objects, so its size is known only to within one of them.
static bool has_size_within(const tl_allocating_stack *stack, tl_site_clues clues) {
    const double margin = 0.05, alignment = 8;
    if (!stack->objects || !clues.largest) return true;
    double bytes = (double)stack->bytes, objects = (double)stack->objects, samples = (double)stack->samples;
    return objects + samples > bytes / (clues.largest + alignment) * (1 - margin) &&
           objects - samples < bytes / TL_MAX(clues.smallest, 1) * (1 + margin);
}

static bool passes_through(const tl_profile *profile, uint32_t index, tl_source_line line) {
    tl_stack stack = tl_profile_stack(profile, index);
    for (uint32_t i = 0; line.file && i < stack.depth; i++) {
        const tl_frame *frame = &profile->frames.items[stack.frames[i]];
        if (frame->line == line.line && frame->file && strcmp(frame->file, line.file) == 0) return true;
    }
    return false;
}

// Only arrays and strings differ in size. The line counts if any stack has it, since the JIT may have inlined
// it.
static bool keep_fitting(tl_arena *scratch, const tl_profile *profile, const tl_heap_type *type,
                         tl_site_clues clues, tl_allocating_stacks *stacks) {
    bool differs_in_size = type->is_array || strcmp(type->name, "System.String") == 0;
    tl_allocating_stacks sized = {0}, on_line = {0};
    TL_EACH(const tl_allocating_stack, stack, stacks) {
        if (differs_in_size && !has_size_within(stack, clues)) continue;
        if (!TL_PUSH(scratch, &sized, *stack) ||
            (passes_through(profile, stack->stack, clues.line) && !TL_PUSH(scratch, &on_line, *stack)))
            return false;
    }
    *stacks = on_line.count ? on_line : sized;
    return true;
}

bool tl_find_allocation_sites(tl_arena *arena, const tl_allocation_index *index, const tl_heap_type *type,
                              tl_site_clues clues, tl_allocation_site_array *sites) {
    tl_arena scratch = tl_arena_new(arena->diag);
    tl_allocating_stacks stacks = tl_stacks_allocating(&scratch, index, type->name, type->file != NULL);
    site_totals totals = {0};
    double all = 0;
    TL_EACH(const tl_allocating_stack, stack, &stacks) all += (double)stack->bytes;
    bool ok = tl_ok(arena->diag) && keep_fitting(&scratch, index->profile, type, clues, &stacks) &&
              add_up(&scratch, index->profile, stacks, &totals);
    TL_SORT(&totals, compare_sites);
    for (size_t i = 0; ok && i < TL_MIN(totals.count, MOST_SITES) && totals.items[i].bytes; i++)
        ok = describe(arena, index->profile, &totals.items[i], all, sites);
    tl_arena_free(&scratch);
    return ok;
}
