#include "writers/comparison/difference.h"

#include <math.h>

static int64_t weight_of(const tl_comparison *comparison, int side, uint32_t stack) {
    return llround(fmin(comparison->stack_amounts[side][stack] * comparison->recording_scale, 0x1p61));
}

bool tl_export_difference(tl_arena *arena, const tl_comparison *comparison, tl_export *export) {
    tl_profile *profile = TL_NEW(arena, tl_profile, 1);
    if (!profile) return false;
    *profile = *comparison->merged; // It has no runs, and its other tables are only read.
    profile->arena = arena;
    if (!TL_PUSH(arena, &profile->threads, (tl_thread){.name = ""})) return false;
    for (uint32_t stack = 0; stack < tl_profile_stack_count(profile); stack++) {
        int64_t base = weight_of(comparison, TL_BASE, stack), new = weight_of(comparison, TL_NEW_SIDE, stack);
        if ((base || new) &&
            !tl_profile_add_sample(
                profile,
                (tl_single_sample){.stack = stack, .label = TL_NONE, .weight = new - base, .count = base}))
            return false;
    }
    if (!tl_export_prepare(arena, profile, export)) return false;
    export->is_difference = true;
    return true;
}
