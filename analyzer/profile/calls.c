#include "analyzer/profile/calls.h"

typedef struct {
    tl_arena *arena, *scratch;
    const tl_profile *profile;
    tl_call_totals *calls;
    tl_map by_functions;
    tl_u32_array last_stacks; // For each call, the last stack that counted it.
} call_counter;

static bool add_call(call_counter *counter, tl_call_total call, uint32_t stack) {
    uint32_t *index = tl_map_at(counter->scratch, &counter->by_functions, tl_pair(call.caller, call.callee));
    if (!index) return false;
    if (*index == TL_NONE) {
        *index = (uint32_t)counter->calls->count;
        return TL_PUSH(counter->arena, counter->calls, call) &&
               TL_PUSH(counter->scratch, &counter->last_stacks, stack);
    }
    if (counter->last_stacks.items[*index] != stack) counter->calls->items[*index].weight += call.weight;
    counter->last_stacks.items[*index] = stack;
    return true;
}

static bool add_stack(call_counter *counter, uint32_t index, int64_t weight) {
    const tl_profile *profile = counter->profile;
    tl_stack stack = tl_profile_stack(profile, index);
    for (uint32_t i = 1; i < stack.depth; i++) {
        const tl_frame *callee = &profile->frames.items[stack.frames[i - 1]];
        const tl_frame *caller = &profile->frames.items[stack.frames[i]];
        if ((tl_frame_is_own(profile, caller) || tl_frame_is_own(profile, callee)) &&
            !add_call(counter, (tl_call_total){caller->function, callee->function, weight}, index))
            return false;
    }
    return true;
}

static int compare_calls(const void *left, const void *right) {
    const tl_call_total *a = left, *b = right;
    if (a->weight != b->weight) return TL_COMPARE(b->weight, a->weight);
    return TL_COMPARE(tl_pair(a->caller, a->callee), tl_pair(b->caller, b->callee));
}

bool tl_total_own_calls(tl_arena *arena, const tl_profile *profile, tl_call_totals *calls) {
    tl_arena scratch = tl_arena_new(arena->diag);
    call_counter counter = {.arena = arena, .scratch = &scratch, .profile = profile, .calls = calls};
    int64_t *weights = TL_NEW(&scratch, int64_t, tl_profile_stack_count(profile));
    bool ok = weights != NULL;
    *calls = (tl_call_totals){0};
    if (ok) TL_EACH_SAMPLE(sample, profile) weights[sample->stack] += tl_sample_weight(profile, sample);
    for (uint32_t stack = 0; ok && stack < tl_profile_stack_count(profile); stack++)
        ok = !weights[stack] || add_stack(&counter, stack, weights[stack]);
    tl_arena_free(&scratch);
    TL_SORT(calls, compare_calls);
    return ok;
}
