#include "analyzer/profile/inlined.h"

#include "dotnet/display_names.h"
#include "dotnet/functions.h"

static bool has_inlined_frames(const tl_profile *profile) {
    TL_EACH(const tl_frame, frame, &profile->frames) {
        if (frame->inlined) return true;
    }
    return false;
}

// By function, the weight of its inlined frames less that of its others.
static double *balance_frames(tl_arena *scratch, const tl_profile *profile) {
    double *weights = TL_NEW(scratch, double, tl_profile_stack_count(profile));
    double *balances = TL_NEW(scratch, double, profile->functions.count);
    if (!weights || !balances) return NULL;
    TL_EACH_SAMPLE(sample, profile) weights[sample->stack] += (double)tl_sample_weight(profile, sample);
    for (uint32_t id = 0; id < tl_profile_stack_count(profile); id++) {
        tl_stack stack = weights[id] > 0 ? tl_profile_stack(profile, id) : (tl_stack){0};
        for (uint32_t i = 0; i < stack.depth; i++) {
            const tl_frame *frame = &profile->frames.items[stack.frames[i]];
            balances[frame->function] += frame->inlined ? weights[id] : -weights[id];
        }
    }
    return balances;
}

const bool *tl_mostly_inlined_functions(tl_arena *arena, const tl_profile *profile) {
    bool *inlined = TL_NEW(arena, bool, profile->functions.count);
    if (!inlined || !has_inlined_frames(profile)) return inlined;
    tl_arena scratch = tl_arena_new(arena->diag);
    const double *balances = balance_frames(&scratch, profile);
    for (size_t i = 0; balances && i < profile->functions.count; i++) inlined[i] = balances[i] > 0;
    tl_arena_free(&scratch);
    return tl_ok(arena->diag) ? inlined : NULL;
}

// ASP.NET Core calls a generated method for each endpoint, which should call the user's handler.
static bool lacks_handler(const tl_profile *profile, tl_stack stack) {
    for (uint32_t i = 0; i + 1 < stack.depth; i++) {
        const tl_function *function = tl_function_of(profile, stack.frames[i]);
        if (tl_is_compiled_expression(function->name) &&
            tl_calls_endpoints(tl_function_of(profile, stack.frames[i + 1])->name))
            return true;
        if (function->category == TL_CATEGORY_OWN) return false;
    }
    return false;
}

void tl_warn_of_inlined_handlers(const tl_profile *profile, size_t first_sample) {
    const double least_share = 0.05;
    const tl_part *part = &TL_LAST(&profile->parts);
    double whole = 0, hidden = 0;
    for (size_t i = first_sample; part->hides_inlined_handlers && i < profile->all_samples.count; i++) {
        const tl_sample *sample = &profile->all_samples.items[i];
        if (!tl_is_in_view(profile, sample)) continue;
        double weight = (double)tl_sample_weight(profile, sample);
        whole += weight;
        if (lacks_handler(profile, tl_profile_stack(profile, sample->stack))) hidden += weight;
    }
    if (hidden > whole * least_share)
        TL_WARN(profile->arena->diag, handlers_inlined, hidden / whole, part->name);
}
