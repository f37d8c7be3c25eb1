// Charges some of a profile's samples to the user's lines.
#pragma once

#include "model/findings.h"
#include "model/profile.h"
#include "model/request_results.h"
#include "model/waiting.h"

// Which samples count. A zeroed one takes all.
typedef struct {
    bool (*takes_sample)(const tl_profile *profile, const tl_sample *sample);
    // The stack must have such a function, called from the place.
    bool (*takes_callee)(const tl_function *function);
    int64_t from; // On the profile's time line.
} tl_sample_choice;

// For `takes_sample`, in a profile of allocations: the object went to the large object heap.
bool tl_is_large_allocation(const tl_profile *profile, const tl_sample *sample);

typedef struct {
    tl_finding_place place; // Borrows from the profile.
    bool is_own;
    int64_t weight, count;
    const char *label; // Of the heaviest stack there; may be NULL.
    const char *leaf;  // That stack's innermost function, unless that is the place's own.
    uint32_t order;
} tl_charged_place;

typedef struct {
    TL_ARRAY(tl_charged_place) rows; // The heaviest first.
    int64_t weight, count;
} tl_charged_places;

// A stack's place is its innermost frame of the user's, or else of a package, or else its innermost.
tl_finding_place tl_place_of_stack(const tl_profile *profile, uint32_t stack);
// `profile` may be NULL after a failure, and the result is then false.
bool tl_charge_places(tl_arena *arena, const tl_profile *profile, tl_sample_choice choice,
                      tl_charged_places *places);
// The heaviest of the user's places, if it has at least `least_share` of the weight. Otherwise it is empty.
tl_charged_place tl_heaviest_own_place(const tl_charged_places *places, double least_share);

static inline tl_finding_place tl_place_of_wait(const tl_wait_site *site) {
    return (tl_finding_place){site->function, site->display, site->file, site->file ? site->line : 0};
}

static inline tl_finding_place tl_place_in_request(const tl_request_site *site) {
    return (tl_finding_place){site->function, site->display, site->file, site->file ? site->line : 0};
}
