#include "analyzer/compare/verdict/yardstick.h"

#include <math.h>
#include <string.h>

enum {
    MOST_CANDIDATES = 64,
    REFINEMENTS = 4,
    REWEIGHINGS = 3
};

// Rows that moved within this of each other moved together, however precisely they are measured.
static const double TOLERANCE = 0.03;
static const double ERRORS_TO_STRAY = 3, ERRORS_TO_SUSPECT = 1.5, MOST_OF_IT = 0.75;
// A row with hardly a sample on one side has a vast error, yet it cannot be said to agree with everything.
static const double LARGEST_ERROR = 0.33;
// A few runs often vary this many times more than sampling predicts, by chance alone.
static const double CHANCE_EXCESS = 1.5;
// A row that varies this many times more has less of a vote.
static const double ERRATIC = 2, LEAST_STEADINESS = 0.25;
static const double LIGHTEST = 0.01, SEED_SHARE = 0.05;
// A row's vote grows with its share and levels off here, so that two small rows can outvote a large one.
static const double FULL_VOTE = 0.1;
static const double MOST_LEAD = 1.15, CLOSE_SECOND = 0.9;
// The vote for "the machine and the work were the same", when the totals are precise.
static const double STILLNESS_VOTE = 0.15;

// Shifts are logarithms of new over base, less that of the weighted sum of all rows.
typedef struct {
    size_t row;
    double shift, error, vote, weight, steadiness;
} voter;

typedef TL_ARRAY(voter) voter_array;

static double width_of(const voter *one) {
    return hypot(one->error, TOLERANCE);
}

// From 1 for a row that moved by just this, to 0 for one that strays.
static double agreement(const voter *one, double shift) {
    return fmax(1 - tl_square((one->shift - shift) / width_of(one) / ERRORS_TO_STRAY), 0);
}

// Each further row counts for less: the many callees of one caller move together, and are no majority for it.
static double support(const voter_array *voters, const voter *still, double shift) {
    double votes = 0, agreeing = 0;
    TL_EACH(const voter, one, voters) {
        votes += one->vote * agreement(one, shift) / sqrt(1 + agreeing / 2);
        agreeing += agreement(one, shift);
    }
    return votes + still->vote * exp(-tl_square((still->shift - shift) / width_of(still)) / 2);
}

static int compare_voters(const void *a, const void *b) {
    const voter *first = a, *second = b;
    int order = TL_COMPARE(second->vote, first->vote);
    return order ? order : TL_COMPARE(first->row, second->row);
}

// `sign` is 1 to add the row and -1 to take it out.
static void blend_row(const tl_yardstick *self, size_t row, double sign, tl_blend *blend) {
    double weight = self->weights[row];
    for (int i = 0; weight > 0 && i < TL_SIDES; i++) {
        const tl_measured_side *side = &self->table->sides[i];
        tl_add_row(side, row, sign * weight, blend->sum.units[i]);
        blend->shares[i] += sign * tl_row_share(side, row);
        if (isinf(side->total_samples)) continue;
        double samples = blend->weighted_samples[i] += sign * weight * side->samples[row];
        double squares = blend->square_weighted_samples[i] += sign * tl_square(weight) * side->samples[row];
        blend->sum.samples[i] = squares > tl_square(LIGHTEST) / 2 ? tl_square(samples) / squares : 0;
    }
}

static void blend_all(tl_yardstick *self) {
    self->all = (tl_blend){.sum = self->all.sum};
    for (int i = 0; i < TL_SIDES; i++) {
        memset(self->all.sum.units[i], 0, self->table->sides[i].units * sizeof(double));
        self->all.sum.samples[i] = isinf(self->table->sides[i].total_samples) ? INFINITY : 0;
    }
    for (size_t row = 0; row <= self->table->rows; row++) blend_row(self, row, 1, &self->all);
}

void tl_leave_out(tl_yardstick *self, size_t row) {
    tl_quantity buffers = self->rest.sum;
    self->rest = self->all;
    for (int i = 0; i < TL_SIDES; i++)
        self->rest.sum.units[i] =
            memcpy(buffers.units[i], self->all.sum.units[i], self->table->sides[i].units * sizeof(double));
    blend_row(self, row, -1, &self->rest);
}

static tl_contrast against_the_others(tl_yardstick *self, size_t row) {
    tl_quantity amount = tl_row_quantity(self->table, row);
    tl_leave_out(self, row);
    return tl_compare_quantities(self->table, &amount, &self->rest.sum, 0);
}

// Within one run, a steady row looks erratic whenever the others come and go.
static bool has_runs(const tl_yardstick *self) {
    return !self->table->sides[TL_BASE].is_one_run || !self->table->sides[TL_NEW_SIDE].is_one_run;
}

// A row that varies more than sampling explains, as memory-bound code does on a shared machine, would pass
// its noise on to every row that is measured against it. `fixed` keeps its full weight, and may be NULL.
static void reweigh(tl_yardstick *self, const voter_array *voters, const voter *fixed) {
    TL_EACH(voter, one, voters) {
        tl_contrast contrast = against_the_others(self, one->row);
        double observed = 0, counting = 0;
        for (int side = 0; side < TL_SIDES; side++) {
            observed += contrast.observed[side] / tl_square(contrast.ratios[side]);
            counting += contrast.counting[side] / tl_square(contrast.ratios[side]);
        }
        double own = 1 / self->table->sides[TL_BASE].samples[one->row] +
                     1 / self->table->sides[TL_NEW_SIDE].samples[one->row];
        bool is_erratic = has_runs(self) && own > 0 && observed > ERRATIC * counting;
        one->steadiness = is_erratic ? fmax(ERRATIC * counting / observed, LEAST_STEADINESS) : 1;
        // Where the others are the less precise, most of the excess is theirs.
        double excess = fmax(observed - CHANCE_EXCESS * counting, 0) * fmin(2 * own / counting, 1);
        if (one == fixed) one->steadiness = 1;
        one->weight = own > 0 && one != fixed ? fmax(own / (own + excess), LIGHTEST) : 1;
    }
    TL_EACH(const voter, one, voters) self->weights[one->row] = one->weight;
    blend_all(self);
}

static double shift_of(const tl_yardstick *self, const tl_quantity *amount) {
    tl_contrast contrast = tl_compare_quantities(self->table, amount, &self->all.sum, 0);
    return log(contrast.ratios[TL_NEW_SIDE] / contrast.ratios[TL_BASE]);
}

// A row whose amount stayed the same would shift by this. Totals that are equal say nothing: a program that
// keeps its cores busy for a set time has the same total whatever changed.
static voter voter_for_stillness(const tl_yardstick *self, const tl_contrast *whole) {
    if (!whole) return (voter){0};
    const tl_measured_side *sides = self->table->sides;
    tl_quantity totals = {{sides[TL_BASE].totals, sides[TL_NEW_SIDE].totals}, {INFINITY, INFINITY}};
    double growth = log(whole->ratios[TL_NEW_SIDE] / whole->ratios[TL_BASE]);
    voter still = {.shift = shift_of(self, &totals) - growth, .error = tl_contrast_log_error(whole)};
    if (fabs(growth) > TOLERANCE * 2 / 3)
        still.vote = STILLNESS_VOTE * tl_square(TOLERANCE / width_of(&still));
    return still;
}

// Moves a shift to the middle of the rows that agree with it.
static double centred(const voter_array *voters, double shift) {
    for (int i = 0; i < REFINEMENTS; i++) {
        double weights = 0, weighted = 0;
        TL_EACH(const voter, one, voters) {
            double weight = one->vote * agreement(one, shift) / tl_square(width_of(one));
            weights += weight;
            weighted += weight * one->shift;
        }
        if (weights > 0) shift = weighted / weights;
    }
    return shift;
}

static double most_supported_shift(const voter_array *voters, const voter *still, bool *is_contested) {
    double shifts[MOST_CANDIDATES] = {0}, votes[MOST_CANDIDATES] = {0};
    size_t count = TL_MIN(voters->count, MOST_CANDIDATES), best = 0;
    for (size_t i = 0; i < count; i++) {
        shifts[i] = centred(voters, voters->items[i].shift);
        votes[i] = support(voters, still, shifts[i]);
        if (votes[i] > votes[best]) best = i;
    }
    for (size_t i = 0; i < count; i++)
        *is_contested |=
            votes[i] > CLOSE_SECOND * votes[best] && fabs(shifts[i] - shifts[best]) > 2 * TOLERANCE;
    return shifts[best];
}

static bool list_voters(tl_arena *arena, tl_yardstick *self, const bool *pooled, voter_array *voters) {
    const tl_measurements *table = self->table;
    for (size_t row = 0; row <= table->rows; row++) {
        double share =
            fmin(tl_row_share(&table->sides[TL_BASE], row), tl_row_share(&table->sides[TL_NEW_SIDE], row));
        if (pooled[row] || share <= 0) continue;
        double vote = row == table->rows ? share : share / (1 + share / FULL_VOTE); // The pool is many rows.
        if (!TL_PUSH(arena, voters, (voter){.row = row, .vote = vote})) return false;
    }
    return true;
}

// Weighs the rows against `seed`, or if that is NULL against each other. More than one round would drift away
// from the seed.
static void weigh_from(tl_yardstick *self, const voter_array *voters, const voter *seed) {
    TL_EACH(const voter, one, voters) self->weights[one->row] = !seed || one == seed ? 1 : LIGHTEST;
    blend_all(self);
    for (int i = 0; voters->count > 1 && i < (seed ? 1 : REWEIGHINGS); i++) reweigh(self, voters, seed);
}

static double unsteadiness(const tl_yardstick *self) {
    tl_contrast drift = tl_compare_quantities(self->table, &self->all.sum, self->divisor, 0);
    return tl_contrast_log_error(&drift);
}

// Erratic rows often move together, and then it is the steady ones that look erratic against the whole.
// So they are also weighed against each large row, and the outcome that varies least between runs is kept.
static void weigh(tl_yardstick *self, const voter_array *voters) {
    weigh_from(self, voters, NULL);
    if (!has_runs(self) || voters->count <= 2) return;
    const voter *best = NULL;
    double least = unsteadiness(self);
    TL_EACH(const voter, seed, voters) {
        if (tl_row_share(&self->table->sides[TL_BASE], seed->row) < SEED_SHARE) continue;
        weigh_from(self, voters, seed);
        double found = unsteadiness(self);
        if (found >= least) continue;
        least = found;
        best = seed;
    }
    weigh_from(self, voters, best);
}

// Two rows that are most of the yardstick, and moved apart, would each look changed against the other.
// The one further out goes.
static const voter *suspect_among_large(tl_yardstick *self, const voter_array *voters, double shift) {
    const voter *furthest = NULL;
    size_t large = 0;
    double shares = 0;
    TL_EACH(const voter, one, voters) {
        if (self->weights[one->row] <= 0) continue;
        tl_contrast contrast = against_the_others(self, one->row);
        double change = fabs(log(contrast.ratios[TL_NEW_SIDE] / contrast.ratios[TL_BASE]));
        if (!(change > fmax(ERRORS_TO_SUSPECT * tl_contrast_log_error(&contrast), TOLERANCE))) break;
        shares += tl_row_share(&self->table->sides[TL_BASE], one->row);
        if (!furthest || fabs(one->shift - shift) > fabs(furthest->shift - shift)) furthest = one;
        if (++large == 2) return shares > MOST_OF_IT * self->all.shares[TL_BASE] ? furthest : NULL;
    }
    return NULL;
}

static void drop_strays(tl_yardstick *self, voter_array *voters, const tl_contrast *whole) {
    TL_EACH(voter, one, voters) {
        tl_quantity amount = tl_row_quantity(self->table, one->row);
        tl_contrast contrast = against_the_others(self, one->row);
        one->shift = shift_of(self, &amount);
        one->error = fmin(tl_contrast_log_error(&contrast), LARGEST_ERROR);
        one->vote *= one->steadiness;
    }
    TL_SORT(voters, compare_voters);
    // Being by far the largest is no evidence of being unchanged.
    if (voters->items[0].row != self->table->rows)
        voters->items[0].vote = fmin(voters->items[0].vote, MOST_LEAD * voters->items[1].vote);
    voter still = voter_for_stillness(self, whole);
    double shift = most_supported_shift(voters, &still, &self->is_contested);
    TL_EACH(const voter, one, voters) {
        if (fabs(one->shift - shift) > fmax(ERRORS_TO_STRAY * one->error, TOLERANCE))
            self->weights[one->row] = 0;
    }
    blend_all(self);
    const voter *suspect = suspect_among_large(self, voters, shift);
    size_t kept = 0;
    if (suspect) self->weights[suspect->row] = 0;
    TL_EACH(const voter, one, voters) {
        if (self->weights[one->row] > 0) voters->items[kept++] = *one;
    }
    voters->count = kept;
}

bool tl_find_yardstick(tl_arena *arena, const tl_measurements *table, const bool *pooled,
                       const tl_quantity *divisor, const tl_contrast *whole, tl_yardstick *self) {
    *self =
        (tl_yardstick){.table = table, .divisor = divisor, .weights = TL_NEW(arena, double, table->rows + 1)};
    for (int side = 0; side < TL_SIDES; side++) {
        self->all.sum.units[side] = TL_NEW(arena, double, table->sides[side].units);
        self->rest.sum.units[side] = TL_NEW(arena, double, table->sides[side].units);
    }
    voter_array voters = {0};
    if (!tl_ok(arena->diag) || !list_voters(arena, self, pooled, &voters)) return false;
    weigh(self, &voters);
    if (voters.count > 1) drop_strays(self, &voters, whole);
    weigh(self, &voters);
    for (size_t row = 0; row < table->rows; row++)
        if (pooled[row]) self->weights[row] = self->weights[table->rows];
    return true;
}
