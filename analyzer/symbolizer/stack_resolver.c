#include "analyzer/symbolizer/stack_resolver.h"

// The runtime keeps this many frames from the leaf end, and does not say when it dropped the rest.
enum {
    RUNTIME_FRAME_LIMIT = 100
};

bool tl_stack_resolver_begin(tl_arena *scratch, const tl_trace *trace, tl_profile *profile,
                             tl_stack_resolver *resolver) {
    *resolver =
        (tl_stack_resolver){.scratch = scratch,
                            .trace = trace,
                            .resolved = TL_NEW(scratch, tl_resolved_stack, trace->stacks.ends.count + 1),
                            .frames = TL_NEW(scratch, uint32_t, trace->stacks.deepest + 1)};
    return resolver->resolved && resolver->frames &&
           tl_symbolizer_begin(scratch, trace, profile, &resolver->symbolizer);
}

static bool judge_new_frames(tl_stack_resolver *resolver) {
    const tl_profile *profile = resolver->symbolizer.profile;
    for (size_t frame = resolver->activities.count; frame < profile->frames.count; frame++) {
        const char *name = profile->functions.items[profile->frames.items[frame].function].name;
        if (!TL_PUSH(resolver->scratch, &resolver->activities, (uint8_t)tl_activity_of(name))) return false;
    }
    return true;
}

// Some runtimes wait in a stub that has no name, so an unknown leaf is judged by its caller.
static tl_activity leaf_activity(const tl_stack_resolver *resolver, uint32_t depth) {
    const uint8_t *activities = resolver->activities.items;
    uint32_t leaf = 0;
    while (leaf < depth && activities[resolver->frames[leaf]] == TL_ACTIVITY_SUSPENDING) leaf++;
    if (leaf == depth) return TL_ACTIVITY_UNKNOWN;
    tl_activity activity = activities[resolver->frames[leaf]];
    bool called_by_wait = leaf + 1 < depth && activities[resolver->frames[leaf + 1]] == TL_ACTIVITY_WAITING;
    return activity == TL_ACTIVITY_UNKNOWN && called_by_wait ? TL_ACTIVITY_WAITING : activity;
}

static bool symbolize_frames(tl_stack_resolver *resolver, tl_stack raw, int64_t time, tl_validity *result) {
    tl_validity validity = {INT64_MIN, INT64_MAX};
    for (uint32_t i = 0; i < raw.depth; i++) {
        const tl_symbol *symbol =
            tl_symbolize(&resolver->symbolizer, raw.frames[i], i > 0 || resolver->leaf_is_return, time);
        if (!symbol) return false;
        resolver->frames[i] = symbol->frame;
        if (TL_UNLIKELY(symbol->il_range != TL_NONE) && i > 0 &&
            (resolver->frames[i] =
                 tl_frame_of_call(&resolver->symbolizer, symbol, resolver->frames[i - 1])) == TL_NONE)
            return false;
        validity.from = TL_MAX(validity.from, symbol->validity.from);
        validity.until = TL_MIN(validity.until, symbol->validity.until);
    }
    *result = validity;
    return judge_new_frames(resolver);
}

static bool resolve(tl_stack_resolver *resolver, tl_stack raw, int64_t time, tl_resolved_stack *resolved) {
    tl_profile *profile = resolver->symbolizer.profile;
    uint32_t *frames = resolver->frames, depth = 0, unknown = 0;
    if (!symbolize_frames(resolver, raw, time, &resolved->validity)) return false;
    resolved->activity = (uint8_t)leaf_activity(resolver, raw.depth);
    for (uint32_t i = 0; i < raw.depth; i++) {
        tl_activity activity = resolver->activities.items[frames[i]];
        unknown += activity == TL_ACTIVITY_UNKNOWN;
        if (activity != TL_ACTIVITY_SUSPENDING || resolver->raw_frames) frames[depth++] = frames[i];
    }
    resolved->unknown_frames = (uint16_t)TL_MIN(unknown, UINT16_MAX);
    resolved->is_cut =
        raw.depth == RUNTIME_FRAME_LIMIT && resolver->trace->stacks.deepest == RUNTIME_FRAME_LIMIT;
    if (resolved->is_cut || !depth) {
        frames[depth] =
            tl_profile_add_named_frame(profile, resolved->is_cut ? TL_CUT_FRAME : TL_NO_STACK_FRAME);
        if (frames[depth++] == TL_NONE) return false;
    }
    resolved->stack = tl_profile_add_stack(profile, frames, depth);
    return resolved->stack != TL_NONE;
}

const tl_resolved_stack *tl_resolve_stack(tl_stack_resolver *resolver, uint32_t raw_stack, int64_t time) {
    const tl_raw_stacks *stacks = &resolver->trace->stacks;
    tl_resolved_stack *resolved = &resolver->resolved[raw_stack == TL_NONE ? stacks->ends.count : raw_stack];
    return tl_is_valid(resolved->validity, time) ||
                   resolve(resolver, tl_raw_stack(stacks, raw_stack), time, resolved)
               ? resolved
               : NULL;
}
