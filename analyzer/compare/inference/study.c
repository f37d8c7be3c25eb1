#include "analyzer/compare/inference/study.h"

#include <math.h>
#include <string.h>

// A smaller share of the total is mostly start-up, which does not grow with the work.
static const double THINNEST_REST = 0.02;

enum {
    VALUES_PER_RECORDING = 3
};

static const tl_design *design_of(const tl_study *study) {
    return &study->measurements->design;
}

bool tl_new_sums(const tl_study *study, tl_sums *sums) {
    size_t count = tl_recording_count(design_of(study));
    double *values = TL_NEW(study->arena, double, VALUES_PER_RECORDING *count);
    if (values)
        *sums =
            (tl_sums){.amounts = values, .unexplained = values + count, .in_reference = values + 2 * count};
    return values;
}

static void clear_sums(const tl_study *study, tl_sums *sums) {
    memset(sums->amounts, 0, VALUES_PER_RECORDING * tl_recording_count(design_of(study)) * sizeof(double));
    for (int side = 0; side < TL_SIDES; side++) sums->samples[side] = sums->unexplained_samples[side] = 0;
}

static uint32_t function_at(const tl_study *study, tl_stack stack, uint32_t level) {
    return study->measurements->merged->frames.items[stack.frames[level]].function;
}

static tl_stack stack_of(const tl_study *study, const tl_observation *seen) {
    return tl_profile_stack(study->measurements->merged, seen->stack);
}

uint32_t tl_innermost_function(const tl_study *study, const tl_observation *seen) {
    return function_at(study, stack_of(study, seen), 0);
}

static double weight_of(const tl_study *study, const tl_observation *seen) {
    return study->weights[study->measurements->merged ? tl_innermost_function(study, seen) : seen->row];
}

static void add_weighted(const tl_observation *seen, int side, double weight, tl_sums *sums) {
    sums->amounts[seen->recording] += seen->amount;
    sums->samples[side] += seen->samples;
    if (seen->is_changed) return;
    sums->unexplained[seen->recording] += seen->amount;
    sums->in_reference[seen->recording] += weight * seen->amount;
    sums->unexplained_samples[side] += seen->samples;
}

void tl_add_to_sums(const tl_study *study, const tl_observation *seen, tl_sums *sums) {
    add_weighted(seen, tl_side_of(design_of(study), seen->recording), weight_of(study, seen), sums);
}

static void add_to_parts(tl_study *study, uint32_t index) {
    const tl_observation *seen = &study->measurements->observations.items[index];
    int side = tl_side_of(design_of(study), seen->recording);
    double weight = weight_of(study, seen);
    add_weighted(seen, side, weight, &study->whole);
    add_weighted(seen, side, weight, &study->sums[TL_PART_ROW][seen->row]);
    if (!study->measurements->merged) return;
    tl_stack stack = stack_of(study, seen);
    uint32_t innermost = function_at(study, stack, 0);
    add_weighted(seen, side, weight, &study->sums[TL_PART_FUNCTION][innermost]);
    add_weighted(seen, side, weight, &study->sums[TL_PART_MODULE][study->modules[innermost]]);
    for (uint32_t level = 0; level < stack.depth; level++) {
        uint32_t function = function_at(study, stack, level);
        if (study->last_seen[function] != index) // A recursive call counts once.
            add_weighted(seen, side, weight, &study->sums[TL_PART_CALL][function]);
        study->last_seen[function] = index;
    }
}

void tl_sum_parts(tl_study *study) {
    clear_sums(study, &study->whole);
    for (int kind = 0; kind < TL_PART_KINDS; kind++)
        for (size_t id = 0; id < study->counts[kind]; id++) clear_sums(study, &study->sums[kind][id]);
    for (size_t id = 0; id < study->counts[TL_PART_CALL]; id++) study->last_seen[id] = TL_NONE;
    for (uint32_t i = 0; i < study->measurements->observations.count; i++) add_to_parts(study, i);
}

static bool number_modules(tl_study *study, const tl_profile *merged) {
    tl_intern_table names = {0};
    size_t functions = study->counts[TL_PART_FUNCTION] = study->counts[TL_PART_CALL] =
        merged->functions.count;
    study->modules = TL_NEW(study->arena, uint32_t, functions);
    study->last_seen = TL_NEW(study->arena, uint32_t, functions);
    for (size_t i = 0; i < functions && tl_ok(study->arena->diag); i++)
        study->modules[i] = tl_intern_string(study->arena, &names, merged->functions.items[i].module);
    study->counts[TL_PART_MODULE] = names.entries.count;
    return tl_ok(study->arena->diag);
}

bool tl_begin_study(tl_study *study) {
    const tl_profile *merged = study->measurements->merged;
    study->counts[TL_PART_ROW] = study->rows->count;
    if ((merged && !number_modules(study, merged)) || !tl_new_sums(study, &study->whole)) return false;
    for (int kind = 0; kind < TL_PART_KINDS; kind++) {
        if (!(study->sums[kind] = TL_NEW(study->arena, tl_sums, study->counts[kind]))) return false;
        for (size_t id = 0; id < study->counts[kind]; id++)
            if (!tl_new_sums(study, &study->sums[kind][id])) return false;
    }
    size_t weighed = study->counts[merged ? TL_PART_FUNCTION : TL_PART_ROW];
    study->weights = TL_NEW(study->arena, double, weighed);
    study->spare_values = TL_NEW(study->arena, double, tl_recording_count(design_of(study)));
    if (!tl_ok(study->arena->diag)) return false;
    for (size_t i = 0; i < weighed; i++) study->weights[i] = 1;
    tl_sum_parts(study);
    return true;
}

bool tl_is_frame_of(const tl_study *study, tl_program_part part, uint32_t function, uint32_t level) {
    if (part.kind == TL_PART_CALL) return function == part.id;
    return level == 0 && (part.kind == TL_PART_MODULE ? study->modules[function] : function) == part.id;
}

bool tl_is_in_part(const tl_study *study, tl_program_part part, const tl_observation *seen) {
    if (part.kind == TL_PART_ROW) return seen->row == part.id;
    tl_stack stack = stack_of(study, seen);
    for (uint32_t level = 0; level < (part.kind == TL_PART_CALL ? stack.depth : 1); level++)
        if (tl_is_frame_of(study, part, function_at(study, stack, level), level)) return true;
    return false;
}

static double side_share(const tl_study *study, const double *values, int side) {
    double total = tl_side_sum(design_of(study), study->whole.amounts, side);
    return total > 0 ? tl_side_sum(design_of(study), values, side) / total : 0;
}

double tl_share_of(const tl_study *study, const tl_sums *sums) {
    return (side_share(study, sums->amounts, TL_BASE) + side_share(study, sums->amounts, TL_NEW_SIDE)) / 2;
}

bool tl_is_nearly_all(const tl_study *study, const tl_sums *sums) {
    return tl_share_of(study, sums) >= 1 - THINNEST_REST;
}

static double rest_share(const tl_study *study, const tl_sums *sums, int side) {
    return side_share(study, study->whole.unexplained, side) - side_share(study, sums->unexplained, side);
}

bool tl_has_rest(const tl_study *study, const tl_sums *sums) {
    return fmin(rest_share(study, sums, TL_BASE), rest_share(study, sums, TL_NEW_SIDE)) > THINNEST_REST;
}

tl_sums tl_unexplained(const tl_sums *sums) {
    tl_sums part = *sums;
    part.amounts = sums->unexplained;
    memcpy(part.samples, sums->unexplained_samples, sizeof part.samples);
    return part;
}

// A count of n is uncertain by the root of n + 1, so that no samples is not certainly nothing.
static double counting_variance(const tl_study *study, const tl_sums *sums, int side) {
    int seen = sums->samples[side] > 0 ? side : !side;
    if (study->measurements->sampling == TL_EXACT || sums->samples[seen] <= 0) return 0;
    double per_sample = tl_side_sum(design_of(study), sums->amounts, seen) / sums->samples[seen];
    return (sums->samples[side] + 1) * tl_square(per_sample);
}

tl_estimate tl_estimate_amount(const tl_study *study, const tl_sums *sums) {
    tl_series series = {.amounts = sums->amounts, .references = design_of(study)->divisors};
    for (int side = 0; side < TL_SIDES; side++) {
        series.counting[side] = counting_variance(study, sums, side);
        if (study->measurements->sampling == TL_TIMED_SAMPLES)
            series.counting[side] *= fmax(1 - side_share(study, sums->amounts, side), 0);
    }
    return tl_estimate_of(design_of(study), &series);
}

tl_estimate tl_estimate_against_rest(const tl_study *study, const tl_sums *sums, const tl_sums *other) {
    const tl_design *design = design_of(study);
    double *rest = study->spare_values;
    for (size_t i = 0; i < tl_recording_count(design); i++)
        rest[i] = fmax(
            study->whole.in_reference[i] - sums->in_reference[i] - (other ? other->in_reference[i] : 0), 0);
    tl_series series = {.amounts = sums->amounts, .references = rest};
    for (int side = 0; study->measurements->sampling != TL_EXACT && side < TL_SIDES; side++) {
        double rest_samples = side_share(study, rest, side) * study->whole.samples[side];
        series.counting[side] = counting_variance(study, sums, side) +
                                tl_square(tl_side_sum(design, sums->amounts, side)) / fmax(rest_samples, 1);
    }
    return tl_estimate_of(design, &series);
}

tl_estimate tl_estimate_part(const tl_study *study, const tl_sums *sums) {
    if (!study->is_relative || !tl_has_rest(study, sums)) return tl_estimate_amount(study, sums);
    tl_estimate relative = tl_estimate_against_rest(study, sums, NULL);
    if (!study->amounts_are_fair) return relative;
    tl_estimate amount = tl_estimate_amount(study, sums);
    return tl_relative_variance(&amount) < tl_relative_variance(&relative) ? amount : relative;
}

double tl_base_total(const tl_study *study) {
    double divisor = tl_side_sum(design_of(study), design_of(study)->divisors, TL_BASE);
    return divisor > 0 ? tl_side_sum(design_of(study), study->whole.amounts, TL_BASE) / divisor : 0;
}

double tl_least_cost(const tl_study *study, const tl_estimate *estimate) {
    double smaller = fmin(estimate->amounts[TL_BASE], estimate->amounts[TL_NEW_SIDE]);
    return fmax(study->criteria->threshold * smaller,
                fmax(study->criteria->min_cost * tl_base_total(study), study->measurements->least_amount));
}

bool tl_stands_out(const tl_study *study, const tl_estimate *estimate, double alpha) {
    return fabs(tl_cost_of(estimate)) >= tl_least_cost(study, estimate) && tl_is_significant(estimate, alpha);
}
