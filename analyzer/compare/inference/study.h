// Sums the observations by part of the program, and tests a part against the rest.
//
// The machine's speed and the work done multiply every amount in a recording by one factor. So a part is
// measured against the reference: all the rest, less whatever was found to have changed.
#pragma once

#include "analyzer/compare/inference/measurements.h"

// A function, a call, a module or a row.
typedef struct {
    tl_part_kind kind;
    uint32_t id;
} tl_program_part;

typedef struct {
    double *amounts;      // Per recording, as are the next two.
    double *unexplained;  // Without the observations that are marked as changed.
    double *in_reference; // The same, each times its weight.
    double samples[TL_SIDES], unexplained_samples[TL_SIDES];
} tl_sums;

typedef struct {
    tl_arena *arena;
    tl_measurements *measurements;
    const tl_criteria *criteria;
    const tl_comparison_rows *rows;
    bool is_relative; // Parts are tested against the reference, and not by their amounts alone.

    bool amounts_are_fair; // A part's plain amount may stand in for its test against the reference.
    size_t counts[TL_PART_KINDS];
    tl_sums *sums[TL_PART_KINDS], whole;
    const tl_sums *stackless; // What has no stack, if the sides differ in that: see missing_stacks.h.
    uint32_t *modules;        // Of each function.
    double *weights;      // In the reference, of each function's own amount; or without stacks of each row.
    uint32_t *last_seen;  // Per function: the observation that was last added to its call.
    double *spare_values; // Per recording.
} tl_study;

// Set the fields down to `is_relative` first.
bool tl_begin_study(tl_study *study);
// Brings the sums up to date with the weights, and with the observations that are marked as changed.
void tl_sum_parts(tl_study *study);

bool tl_new_sums(const tl_study *study, tl_sums *sums);
void tl_add_to_sums(const tl_study *study, const tl_observation *seen, tl_sums *sums);

static inline const tl_sums *tl_sums_of(const tl_study *study, tl_program_part part) {
    return &study->sums[part.kind][part.id];
}

uint32_t tl_innermost_function(const tl_study *study, const tl_observation *seen);
// Whether a frame of that function, that many levels above the innermost, puts its stack in the part.
bool tl_is_frame_of(const tl_study *study, tl_program_part part, uint32_t function, uint32_t level);
bool tl_is_in_part(const tl_study *study, tl_program_part part, const tl_observation *seen);

// The mean over the two sides of its share of the total.
double tl_share_of(const tl_study *study, const tl_sums *sums);
bool tl_is_nearly_all(const tl_study *study, const tl_sums *sums);
// Whether enough of the reference lies outside it to measure against.
bool tl_has_rest(const tl_study *study, const tl_sums *sums);
// The sums of what is not marked as changed, as sums of their own.
tl_sums tl_unexplained(const tl_sums *sums);

tl_estimate tl_estimate_amount(const tl_study *study, const tl_sums *sums);
// Against the reference less itself and `other`, which may be NULL.
tl_estimate tl_estimate_against_rest(const tl_study *study, const tl_sums *sums, const tl_sums *other);
// Against the rest if the study is relative and there is a rest; or its plain amount, if that is fair and
// steadier. The rest has noise of its own, as when the JIT optimises the parts in another order.
tl_estimate tl_estimate_part(const tl_study *study, const tl_sums *sums);

// The base side's total, per divisor.
double tl_base_total(const tl_study *study);
// The smallest cost that matters, for something of these amounts.
double tl_least_cost(const tl_study *study, const tl_estimate *estimate);
// Whether the change is both significant and large enough to matter.
bool tl_stands_out(const tl_study *study, const tl_estimate *estimate, double alpha);
