#include "analyzer/compare/inference/marking.h"

#include <math.h>

// Functions are numbered as in the merged profile. `none` follows them, and stands for having no caller or
// no callee. Functions that only one side has are looked through.
typedef struct {
    const tl_study *study;
    tl_program_part part;
    uint32_t none, caller;
    double *costs_by_caller;
    bool *is_callee; // At any depth.
} neighbours;

static uint32_t function_at(const neighbours *self, tl_stack stack, uint32_t level) {
    return self->study->measurements->merged->frames.items[stack.frames[level]].function;
}

static bool is_on_both_sides(const neighbours *self, uint32_t function) {
    const double *samples = self->study->sums[TL_PART_CALL][function].samples;
    return samples[TL_BASE] > 0 && samples[TL_NEW_SIDE] > 0;
}

static void note_neighbours(neighbours *self, const tl_observation *seen, double signed_amount) {
    tl_stack stack = tl_profile_stack(self->study->measurements->merged, seen->stack);
    uint32_t level = 0, caller = self->none;
    while (level < stack.depth &&
           !tl_is_frame_of(self->study, self->part, function_at(self, stack, level), level))
        level++;
    if (level == stack.depth) return;
    for (uint32_t below = 0; below < level; below++) self->is_callee[function_at(self, stack, below)] = true;
    for (; level < stack.depth && caller == self->none; level++) {
        uint32_t function = function_at(self, stack, level);
        if (function != self->part.id && is_on_both_sides(self, function)) caller = function;
    }
    self->costs_by_caller[caller] += signed_amount;
}

// The caller under which the part changed most.
static void find_neighbours(neighbours *self) {
    const tl_measurements *measurements = self->study->measurements;
    double totals[TL_SIDES];
    for (int side = 0; side < TL_SIDES; side++)
        totals[side] = tl_side_sum(&measurements->design, self->study->whole.amounts, side);
    TL_EACH(const tl_observation, seen, &measurements->observations) {
        int side = tl_side_of(&measurements->design, seen->recording);
        note_neighbours(self, seen, (side == TL_BASE ? -seen->amount : seen->amount) / totals[side]);
    }
    for (uint32_t id = 0; id <= self->none; id++)
        if (fabs(self->costs_by_caller[id]) > fabs(self->costs_by_caller[self->caller])) self->caller = id;
}

static bool could_hold_moved_time(const neighbours *self, const tl_observation *seen) {
    tl_stack stack = tl_profile_stack(self->study->measurements->merged, seen->stack);
    uint32_t callee = self->none;
    for (uint32_t level = 0; level < stack.depth; level++) {
        uint32_t function = function_at(self, stack, level);
        if (!is_on_both_sides(self, function)) continue;
        if (function == self->caller && self->is_callee[callee]) return true;
        callee = function;
    }
    return self->caller == self->none && self->is_callee[callee];
}

void tl_mark_part(tl_study *study, tl_program_part part) {
    TL_EACH(tl_observation, seen, &study->measurements->observations)
        seen->is_changed = seen->is_changed || tl_is_in_part(study, part, seen);
    tl_sum_parts(study);
}

static bool begin_neighbours(const tl_study *study, tl_program_part part, neighbours *self) {
    uint32_t none = (uint32_t)study->counts[TL_PART_CALL];
    *self = (neighbours){study,
                         part,
                         none,
                         none,
                         TL_NEW(study->arena, double, none + 1),
                         TL_NEW(study->arena, bool, none + 1)};
    if (!tl_ok(study->arena->diag)) return false;
    self->is_callee[none] = true;
    find_neighbours(self);
    return true;
}

static bool has_caller(tl_program_part part) {
    return part.kind == TL_PART_FUNCTION || part.kind == TL_PART_CALL;
}

bool tl_mark_with_caller(tl_study *study, tl_program_part part) {
    neighbours self;
    if (has_caller(part)) {
        if (!begin_neighbours(study, part, &self)) return false;
        TL_EACH(tl_observation, seen, &study->measurements->observations)
            seen->is_changed = seen->is_changed || could_hold_moved_time(&self, seen);
    }
    tl_mark_part(study, part);
    return true;
}

bool tl_has_only_moved(const tl_study *study, tl_program_part part) {
    neighbours self;
    tl_sums wider;
    if (!has_caller(part) || !begin_neighbours(study, part, &self) || !tl_new_sums(study, &wider))
        return false;
    TL_EACH(const tl_observation, seen, &study->measurements->observations) {
        if (could_hold_moved_time(&self, seen) || tl_is_in_part(study, part, seen))
            tl_add_to_sums(study, seen, &wider);
    }
    tl_estimate own = tl_estimate_part(study, tl_sums_of(study, part)), net = tl_estimate_part(study, &wider);
    return tl_cost_of(&net) / tl_cost_of(&own) < 0.5;
}
