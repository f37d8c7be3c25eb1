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
                     tl_suspect *suspect) {
    tl_allocation_site site = {total->bytes, (double)total->bytes / all, {0}};
    for (uint32_t i = 0; i < total->depth; i++) {
        const tl_frame *frame = &profile->frames.items[total->frames[i]];
        bool is_own = tl_frame_is_own(profile, frame);
        tl_allocating_frame described = {profile->functions.items[frame->function].name,
                                         is_own ? frame->file : NULL, is_own ? frame->line : 0};
        if (!TL_PUSH(arena, &site.frames, described)) return false;
    }
    return TL_PUSH(arena, &suspect->allocated_at, site);
}

bool tl_find_allocation_sites(tl_arena *arena, const tl_allocation_index *index, tl_suspect *suspect) {
    tl_arena scratch = tl_arena_new(arena->diag);
    site_totals sites = {0};
    tl_allocating_stacks stacks =
        tl_stacks_allocating(&scratch, index, suspect->type.name, suspect->type.file != NULL);
    bool ok = tl_ok(arena->diag) && add_up(&scratch, index->profile, stacks, &sites);
    TL_SORT(&sites, compare_sites);
    double all = 0;
    TL_EACH(const site_total, site, &sites) all += (double)site->bytes;
    for (size_t i = 0; ok && i < TL_MIN(sites.count, MOST_SITES) && sites.items[i].bytes; i++)
        ok = describe(arena, index->profile, &sites.items[i], all, suspect);
    tl_arena_free(&scratch);
    return ok;
}
