#include "library/profile_cache.h"

#include "library/catalogue_state.h"

#include <stdlib.h>

typedef struct tl_cached_profile {
    struct tl_cached_profile *next;
    tl_arena arena;
    tl_profile_request request; // Without a filter.
    tl_profile profile;
    tl_warning_array warnings;
} tl_cached_profile;

static bool give_same_profile(const tl_profile_request *a, const tl_profile_request *b) {
    return a->metric == b->metric && a->metric_is_optional == b->metric_is_optional &&
           a->build.raw_frames == b->build.raw_frames;
}

static void free_cached(tl_cached_profile *cached) {
    tl_arena_free(&cached->arena);
    free(cached);
}

static const tl_cached_profile *build(tl_derived *derived, const tl_trace_set *set,
                                      const tl_profile_request *request) {
    tl_cached_profile *cached = malloc(sizeof *cached);
    if (!cached) {
        tl_out_of_memory(derived->arena.diag);
        return NULL;
    }
    *cached = (tl_cached_profile){.next = derived->profiles, .request = *request};
    cached->request.filter = TL_NO_FILTER;
    size_t first_warning = derived->arena.diag->warning_count;
    // A profile that fails must leave nothing behind, as the same query may come again and again.
    cached->arena = tl_arena_new(derived->arena.diag);
    if (tl_profile_from_traces(&cached->arena, set, &cached->request, &cached->profile, NULL) &&
        tl_keep_warnings(&cached->arena, first_warning, &cached->warnings))
        return derived->profiles = cached;
    free_cached(cached);
    return NULL;
}

static const tl_cached_profile *find_or_build(tl_catalogue *catalogue, const tl_trace_set *set,
                                              const tl_profile_request *request) {
    for (const tl_cached_profile *cached = catalogue->derived.profiles; cached; cached = cached->next)
        if (give_same_profile(&cached->request, request))
            return tl_replay_warnings(catalogue, &cached->warnings) ? cached : NULL;
    return build(&catalogue->derived, set, request);
}

// A filter drops samples, and adds the stacks that are left when frames are hidden. The frames of every
// stack and the moments, which are most of a profile, stay shared.
static bool unshare_for_filter(tl_arena *arena, tl_profile *view) {
    return TL_UNSHARE(arena, &view->all_samples) && TL_UNSHARE(arena, &view->functions) &&
           TL_UNSHARE(arena, &view->frames) && tl_intern_unshare(arena, &view->stacks) &&
           tl_hash_index_unshare(arena, &view->functions_by_hash) &&
           tl_hash_index_unshare(arena, &view->frames_by_hash) && tl_intern_unshare(arena, &view->strings);
}

bool tl_view_profile(tl_catalogue *catalogue, tl_arena *arena, const tl_trace_set *set,
                     const tl_profile_request *request, tl_profile *view) {
    // A pprof file is a profile already, and timelines are for one export.
    if (set->pprofs.count || request->with_timelines)
        return tl_profile_from_traces(arena, set, request, view, NULL);
    const tl_cached_profile *cached = find_or_build(catalogue, set, request);
    if (!cached) return false;
    *view = cached->profile;
    view->arena = arena;
    return TL_UNSHARE(arena, &view->parts) &&
           (!tl_filter_is_set(&request->filter) ||
            (unshare_for_filter(arena, view) && tl_filter_profile(view, &request->filter)));
}

void tl_forget_profiles(tl_catalogue *catalogue) {
    for (tl_cached_profile *cached = catalogue->derived.profiles, *next; cached; cached = next) {
        next = cached->next;
        free_cached(cached);
    }
    catalogue->derived.profiles = NULL;
}
