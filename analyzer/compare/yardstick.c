#include "analyzer/compare/yardstick.h"

#include <math.h>

enum {
    MOST_CANDIDATES = 64,
    REFINEMENTS = 4
};

// Rows that moved within this of each other moved together, however precisely they are measured.
static const double TOLERANCE = 0.03;
static const double ERRORS_TO_STRAY = 2;
// A row's vote grows with its share and levels off here, so that two small rows can outvote a large one.
static const double FULL_VOTE = 0.2;
static const double MOST_LEAD = 1.5;
// The vote for "the machine and the work were the same", when the totals are precise.
static const double STILLNESS_VOTE = 0.3;

// Shifts are logarithms of new share over base share.
typedef struct {
    size_t row;
    double shift, error, vote;
} voter;

typedef TL_ARRAY(voter) voter_array;

static double width_of(const voter *one) {
    return hypot(one->error, TOLERANCE);
}

static double support(const voter *one, double shift) {
    return one->vote * exp(-tl_square((one->shift - shift) / width_of(one)) / 2);
}

static int compare_voters(const void *a, const void *b) {
    const voter *first = a, *second = b;
    int order = TL_COMPARE(second->vote, first->vote);
    return order ? order : TL_COMPARE(first->row, second->row);
}

static voter voter_of_row(const tl_measurements *table, size_t row, double share) {
    tl_series series[TL_SIDES];
    for (int i = 0; i < TL_SIDES; i++) {
        const tl_measured_side *side = &table->sides[i];
        series[i] = (tl_series){tl_row_amounts(side, row), side->totals,       side->units,
                                side->is_one_run,          side->samples[row], INFINITY};
    }
    tl_contrast shares = tl_contrast_of(series, 0);
    double vote = row == table->rows ? share : share / (1 + share / FULL_VOTE); // The pool is many rows.
    return (voter){row, log(shares.ratios[TL_NEW_SIDE] / shares.ratios[TL_BASE]),
                   tl_contrast_log_error(&shares), vote};
}

// A row whose amount stayed the same would shift by this. Totals that are equal say nothing: a program that
// keeps its cores busy for a set time has the same total whatever changed.
static voter voter_for_stillness(const tl_contrast *whole) {
    if (!whole) return (voter){0};
    voter still = {.shift = log(whole->ratios[TL_BASE] / whole->ratios[TL_NEW_SIDE]),
                   .error = tl_contrast_log_error(whole)};
    if (fabs(still.shift) > TOLERANCE * 2 / 3) still.vote = STILLNESS_VOTE * TOLERANCE / width_of(&still);
    return still;
}

static double most_supported_shift(const voter_array *voters, const voter *still) {
    double best = 0, most = -1;
    for (size_t i = 0; i < TL_MIN(voters->count, MOST_CANDIDATES); i++) {
        double shift = voters->items[i].shift, votes = support(still, shift);
        TL_EACH(const voter, one, voters) votes += support(one, shift);
        if (votes <= most) continue;
        most = votes;
        best = shift;
    }
    for (int i = 0; i < REFINEMENTS; i++) {
        double weights = 0, weighted = 0;
        TL_EACH(const voter, one, voters) {
            double weight = support(one, best) / tl_square(width_of(one));
            weights += weight;
            weighted += weight * one->shift;
        }
        if (weights > 0) best = weighted / weights;
    }
    return best;
}

bool tl_choose_yardstick(tl_arena *arena, const tl_measurements *table, const tl_contrast *whole,
                         bool *members) {
    voter_array voters = {0};
    for (size_t row = 0; row <= table->rows; row++) {
        double share =
            fmin(tl_row_share(&table->sides[TL_BASE], row), tl_row_share(&table->sides[TL_NEW_SIDE], row));
        if (members[row] && share > 0 && !TL_PUSH(arena, &voters, voter_of_row(table, row, share)))
            return false;
        members[row] = false;
    }
    if (!voters.count) return true;
    TL_SORT(&voters, compare_voters);
    // Being by far the largest is no evidence of being unchanged.
    if (voters.count > 1 && voters.items[0].row != table->rows)
        voters.items[0].vote = fmin(voters.items[0].vote, MOST_LEAD * voters.items[1].vote);

    voter still = voter_for_stillness(whole);
    double shift = most_supported_shift(&voters, &still);
    TL_EACH(const voter, one, &voters)
        members[one->row] = fabs(one->shift - shift) <= fmax(ERRORS_TO_STRAY * one->error, TOLERANCE);
    TL_RELEASE(arena, &voters);
    return true;
}
