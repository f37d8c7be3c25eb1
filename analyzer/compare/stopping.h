// When to look at recordings that are still being made, so that looking often costs no more false alarms.
//
// Each look may spend the part of the error rate that equals the part of the budget used since the look
// before, and the last look gets what is left. The parts add up to the whole (alpha spending, with
// Bonferroni's bound).
#pragma once

#include "base/array.h"

// Times are from the start. Zero all but the budget.
typedef struct {
    int64_t budget;
    size_t pairs_at_look;
    int64_t time_of_look, length_of_look; // Of the last one.
} tl_stopping_rule;

typedef struct {
    bool is_due, is_last;
    double error_share; // For a look now: all that is left, unless it is an early one.
} tl_look;

// After each pair.
tl_look tl_plan_look(const tl_stopping_rule *rule, size_t pairs, int64_t now);
// After a look that settled nothing.
void tl_note_look(tl_stopping_rule *rule, size_t pairs, int64_t began, int64_t ended);
