// What the statistics see of the two sides, whether they are profiles or heaps.
#pragma once

#include "analyzer/compare/inference/statistics.h"

// An amount in one recording.
typedef struct {
    uint32_t recording;
    uint32_t stack; // Of the merged profile, if there is one.
    uint32_t row;
    bool is_changed; // It is in a part that was found to have changed.
    double amount, samples;
} tl_observation;

// How amounts come about, which sets the least noise that they can have.
typedef enum {
    TL_EXACT,
    TL_TIMED_SAMPLES,  // At a fixed period. Their sum is exact, and only their places are chance.
    TL_RANDOM_SAMPLES, // Their number is chance too.
} tl_sampling;

typedef struct {
    tl_design design;
    TL_ARRAY(tl_observation) observations;
    double *seconds;          // Per recording; zeros when there is no time.
    const tl_profile *merged; // NULL for heaps.
    tl_sampling sampling;
    bool follows_machine; // A slower machine raises every amount.
    bool rows_decide;     // The rows are types or roots, which the stacks do not tell apart.
    bool has_stride; // Samples come at a fixed stride, which can fall on one place in every turn of a loop.
    double least_amount; // A change of less than this never matters.
} tl_measurements;

// Sets the design's size and kind, and allocates what is kept per recording.
bool tl_begin_measurements(tl_arena *arena, const size_t recordings[TL_SIDES], const tl_criteria *criteria,
                           tl_measurements *measurements);
// Once the observations and the seconds are there.
void tl_set_divisors(tl_measurements *measurements, const tl_criteria *criteria);
