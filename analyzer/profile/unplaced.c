#include "analyzer/profile/unplaced.h"

// How much a function says about who is responsible for a sample.
static int relevance_of(const tl_function *function) {
    if (!tl_category_is_managed(function->category)) return 0;
    return function->category == TL_CATEGORY_FRAMEWORK ? 1 : 2;
}

// TL_NONE if the stack has a line of the user's.
static uint32_t responsible_function(const tl_profile *profile, tl_stack stack) {
    const tl_function *functions = profile->functions.items;
    uint32_t best = profile->frames.items[stack.frames[0]].function;
    for (uint32_t i = 0; i < stack.depth; i++) {
        const tl_frame *frame = &profile->frames.items[stack.frames[i]];
        if (tl_frame_is_own(profile, frame)) return TL_NONE;
        if (relevance_of(&functions[frame->function]) > relevance_of(&functions[best]))
            best = frame->function;
    }
    return best;
}

static int heaviest_first(const void *left, const void *right) {
    const tl_total *a = left, *b = right;
    if (a->self.weight != b->self.weight) return TL_COMPARE(b->self.weight, a->self.weight);
    return TL_COMPARE(a->id, b->id);
}

bool tl_total_unplaced(tl_arena *arena, const tl_profile *profile, tl_totals *totals) {
    int64_t *stack_weights = TL_NEW(arena, int64_t, tl_profile_stack_count(profile));
    int64_t *weights = TL_NEW(arena, int64_t, profile->functions.count);
    if (!stack_weights || !weights) return false;
    TL_EACH_SAMPLE(sample, profile) stack_weights[sample->stack] += tl_sample_weight(profile, sample);
    for (uint32_t stack = 0; stack < tl_profile_stack_count(profile); stack++) {
        uint32_t function = responsible_function(profile, tl_profile_stack(profile, stack));
        if (function != TL_NONE) weights[function] += stack_weights[stack];
    }
    *totals = (tl_totals){0};
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        tl_total row = {profile->functions.items[i].name, i, .self.weight = weights[i]};
        if (weights[i] > 0 && !TL_PUSH(arena, &totals->rows, row)) return false;
    }
    TL_SORT(&totals->rows, heaviest_first);
    return true;
}
