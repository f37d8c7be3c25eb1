#include "analyzer/compare/fairness.h"

#include <string.h>

static const double SIMILAR_DURATIONS = 1.2, SIMILAR_PERIODS = 2;

// The first part to start after `previous`, which may be NULL.
static const tl_part *next_part(const tl_profile profiles[TL_SIDES], const tl_part *previous, int *its_side) {
    const tl_part *next = NULL;
    for (int side = 0; side < TL_SIDES; side++) {
        TL_EACH(const tl_part, part, &profiles[side].parts) {
            if (previous && part->start_unix_ns <= previous->start_unix_ns) continue;
            if (next && part->start_unix_ns >= next->start_unix_ns) continue;
            next = part;
            *its_side = side;
        }
    }
    return next;
}

bool tl_took_turns(const tl_profile profiles[TL_SIDES]) {
    size_t base = profiles[TL_BASE].parts.count, new = profiles[TL_NEW_SIDE].parts.count, seen = 0, turns = 0;
    const tl_part *previous = NULL;
    int side = 0, previous_side = 0;
    for (const tl_part *part; (part = next_part(profiles, previous, &side));
         previous = part, previous_side = side) {
        if (previous &&
            (double)part->start_unix_ns < (double)previous->start_unix_ns + (double)previous->duration)
            return false;
        turns += previous && side != previous_side;
        seen++;
    }
    return seen == base + new &&turns > TL_MAX(TL_MIN(base, new) / 2, 1);
}

static bool are_far_apart(int64_t a, int64_t b, double factor) {
    return a > 0 && b > 0 && (double)TL_MAX(a, b) > factor * (double)TL_MIN(a, b);
}

static bool differ(const char *a, const char *b) {
    return *a && *b && strcmp(a, b) != 0;
}

static void check_part(tl_diag *diag, const tl_part *first, const tl_part *part, int side) {
    if (differ(first->runtime, part->runtime) && !tl_has_warning(diag, "RUNTIME_DIFFERS"))
        TL_WARN(diag, runtimes_differ, first->name, first->runtime, part->name, part->runtime);
    if (differ(first->sampler, part->sampler) && !tl_has_warning(diag, "SAMPLER_DIFFERS"))
        TL_WARN(diag, samplers_differ, first->name, first->sampler, part->name, part->sampler);
    if (part->lost_events)
        TL_WARN(diag, side_lost_events, part->name, tl_side_name(side));
    else if (!part->complete)
        TL_WARN(diag, side_incomplete, part->name, tl_side_name(side));
}

static bool check_parts(tl_arena *scratch, const tl_profile profiles[TL_SIDES]) {
    const tl_part *first = NULL;
    tl_intern_table seen = {0};
    for (int side = 0; side < TL_SIDES; side++) {
        TL_EACH(const tl_part, part, &profiles[side].parts) {
            if (!first) first = part;
            check_part(scratch->diag, first, part, side);
            // A recording that counts twice makes the noise look smaller than it is.
            int64_t key[] = {part->process_id, part->start_unix_ns, part->duration};
            size_t known = seen.entries.count;
            if (tl_intern(scratch, &seen, key, sizeof key) < known && part->start_unix_ns &&
                !tl_has_warning(scratch->diag, "REPEATED_RECORDING"))
                TL_WARN(scratch->diag, recording_repeated, part->name);
        }
    }
    return tl_ok(scratch->diag);
}

void tl_warn_of_single_recordings(tl_diag *diag, const tl_comparison *comparison) {
    const char *noun = comparison->merged ? "recording" : "snapshot";
    bool base = comparison->sides[TL_BASE].recordings == 1,
         new = comparison->sides[TL_NEW_SIDE].recordings == 1;
    if (base && new)
        TL_WARN(diag, one_recording_a_side, noun);
    else if (base || new)
        TL_WARN(diag, side_of_one_recording, tl_side_name(new), noun);
}

static bool has_kernel_time(const tl_profile *profile) {
    TL_EACH(const tl_function, function, &profile->functions) {
        if (function->category == TL_CATEGORY_KERNEL) return true;
    }
    return false;
}

// Sides that took turns had one recorder, so there the difference is the program's.
bool tl_differ_in_kernel_time(tl_diag *diag, const tl_profile profiles[TL_SIDES],
                              const tl_criteria *criteria) {
    bool in_new = has_kernel_time(&profiles[TL_NEW_SIDE]);
    if (criteria->design >= TL_DESIGN_TURNS || has_kernel_time(&profiles[TL_BASE]) == in_new) return false;
    TL_WARN(diag, kernel_time_on_one_side, tl_side_name(in_new));
    return true;
}

bool tl_has_allocation_ticks(const tl_profile profiles[TL_SIDES]) {
    for (int side = 0; side < TL_SIDES; side++) {
        TL_EACH(const tl_part, part, &profiles[side].parts) {
            if (part->from_allocation_ticks) return true;
        }
    }
    return false;
}

bool tl_check_fairness(tl_arena *scratch, const tl_profile profiles[TL_SIDES], const tl_criteria *criteria,
                       const tl_comparison *comparison) {
    tl_diag *diag = scratch->diag;
    for (int side = 0; criteria->normalization == TL_PER_SECOND && side < TL_SIDES; side++) {
        TL_EACH(const tl_part, part, &profiles[side].parts) {
            if (part->duration <= 0) return TL_FAIL(diag, recording_without_duration, part->name);
        }
    }
    tl_warn_of_single_recordings(diag, comparison);
    if (!check_parts(scratch, profiles)) return false;
    int64_t base = comparison->sides[TL_BASE].duration, new = comparison->sides[TL_NEW_SIDE].duration;
    if (are_far_apart(base, new, SIMILAR_DURATIONS) && criteria->design == TL_DESIGN_UNKNOWN)
        TL_WARN(diag, durations_differ, base, new);
    else if (are_far_apart(base, new, SIMILAR_DURATIONS) && criteria->design == TL_DESIGN_VOUCHED)
        TL_WARN(diag, vouched_durations_differ, base, new);
    base = profiles[TL_BASE].period;
    new = profiles[TL_NEW_SIDE].period;
    if (comparison->kind == TL_CELL_DURATION && are_far_apart(base, new, SIMILAR_PERIODS))
        TL_WARN(diag, periods_differ, base, new);
    return true;
}
