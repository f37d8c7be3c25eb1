#include "analyzer/compare/verdict/conclusion.h"

#include "base/units.h"

#include <math.h>
#include <string.h>

enum {
    ADVISED_RECORDINGS = 5,
    MOST_ADVISED_RECORDINGS = 30
};

// Gains and losses within this of each other cancel out.
static const double BALANCE = 0.2;

static const char VOUCH[] =
    "If both sides ran on like machines, say what makes them comparable: --normalize none for the same work, "
    "--normalize time for the same steady load, or --per BASE,NEW for the work done.";

typedef struct {
    size_t rows[TL_INCONCLUSIVE + 1];
    double costs[TL_INCONCLUSIVE + 1];
    double unproven_gain, unproven_loss; // Of inconclusive rows that halved or doubled.
    double outright_gain; // What the improved rows lost in amount, and not only against the rest.
} tally;

static int compare_rows(const tl_comparison_row *a, const tl_comparison_row *b, tl_verdict first) {
    int a_class = tl_is_change(a->own.verdict) + (a->own.verdict == first);
    int b_class = tl_is_change(b->own.verdict) + (b->own.verdict == first);
    int order = TL_COMPARE(b_class, a_class);
    if (!order && !a_class) order = TL_COMPARE(a->is_small, b->is_small);
    if (!order) order = TL_COMPARE(fabs(b->own.cost), fabs(a->own.cost));
    if (!order) order = TL_COMPARE(b->own.amounts[TL_NEW_SIDE], a->own.amounts[TL_NEW_SIDE]);
    if (!order) order = strcmp(a->name, b->name);
    if (!order) order = strcmp(a->file ? a->file : "", b->file ? b->file : "");
    return order ? order : TL_COMPARE(a->line, b->line);
}

static int compare_regressed_first(const void *a, const void *b) {
    return compare_rows(a, b, TL_REGRESSED);
}

static int compare_improved_first(const void *a, const void *b) {
    return compare_rows(a, b, TL_IMPROVED);
}

static tl_verdict verdict_of_rows(const tally *found) {
    double worse = found->costs[TL_REGRESSED], better = found->costs[TL_IMPROVED];
    if (!found->rows[TL_REGRESSED] && !found->rows[TL_IMPROVED])
        return found->rows[TL_INCONCLUSIVE] ? TL_INCONCLUSIVE : TL_UNCHANGED;
    if (better + found->unproven_gain < (1 - BALANCE) * worse) return TL_REGRESSED;
    return worse + found->unproven_loss < (1 - BALANCE) * better ? TL_IMPROVED : TL_INCONCLUSIVE;
}

static tl_verdict overall_verdict(const tl_doubts *doubts, const tally *found,
                                  const tl_comparison *comparison) {
    tl_verdict rows = verdict_of_rows(found), whole = comparison->whole.verdict;
    if (doubts->whole_counts && tl_is_change(whole)) return whole;
    // Good news is withheld when it could as well be that the rest of the program got slower.
    bool only_stood_still = comparison->whole.change > comparison->threshold &&
                            found->outright_gain < BALANCE * found->costs[TL_IMPROVED];
    if (rows == TL_IMPROVED && (whole == TL_REGRESSED || doubts->contested || only_stood_still))
        return TL_INCONCLUSIVE;
    if (rows != TL_UNCHANGED) return rows;
    return tl_is_change(whole) || (doubts->whole_counts && whole == TL_INCONCLUSIVE) ? TL_INCONCLUSIVE
                                                                                     : TL_UNCHANGED;
}

static const char *describe(tl_arena *arena, const char *subject, const tl_change *change) {
    if (isinf(change->change)) return tl_format(arena, "%s is new", subject);
    if (change->amounts[TL_NEW_SIDE] <= 0) return tl_format(arena, "%s is gone", subject);
    return tl_format(arena, "%s is %s %.1f%%%s", subject, change->change > 0 ? "up" : "down",
                     fabs(change->change) * 100,
                     change->is_relative ? " against the rest of the program" : "");
}

static bool explain_change(tl_arena *arena, const tally *found, tl_comparison *comparison) {
    size_t count = found->rows[comparison->verdict];
    const tl_comparison_row *first = comparison->rows.items;
    const char *lead =
        count ? describe(arena, first->name, &first->own) : describe(arena, "The total", &comparison->whole);
    if (!lead) return false;
    comparison->summary =
        count > 1 ? tl_format(arena, "%s, and %zu more %s%s %s.", lead, count - 1, comparison->row_noun,
                              tl_plural(count - 1), tl_verdict_name(comparison->verdict))
                  : tl_format(arena, "%s.", lead);
    return comparison->summary;
}

static const char *advise_more_data(tl_arena *arena, const tl_doubts *doubts,
                                    const tl_comparison *comparison) {
    double have =
        (double)TL_MIN(comparison->sides[TL_BASE].recordings, comparison->sides[TL_NEW_SIDE].recordings);
    // With few runs most of the margin is doubt about the noise itself, which a few more runs remove.
    double need = have > 1 && have < ADVISED_RECORDINGS
                      ? ADVISED_RECORDINGS
                      : fmax(fmax(ceil(have * doubts->shortfall), ceil(have * 1.5)), ADVISED_RECORDINGS);
    if (need > MOST_ADVISED_RECORDINGS)
        return tl_format(arena,
                         "Settling it would take over %d such recordings a side. Record for longer or on a "
                         "quieter machine, or raise --threshold.",
                         MOST_ADVISED_RECORDINGS);
    return tl_format(
        arena, "About %.0f such recordings a side should settle it, as would a higher --threshold.", need);
}

static bool explain_doubt(tl_arena *arena, const tl_doubts *doubts, const tally *found,
                          tl_comparison *comparison) {
    const char *noun = comparison->row_noun, *whole = describe(arena, "The total", &comparison->whole);
    if (!whole) return false;
    if (found->rows[TL_REGRESSED] || (found->rows[TL_IMPROVED] && found->unproven_loss > 0)) {
        comparison->summary =
            tl_format(arena, "Some %ss regressed and others improved, with no clear gain or loss.", noun);
        comparison->advice =
            "Code that was renamed, moved or inlined looks like this. A coarser --by, such as "
            "module, shows the net change.";
    } else if (found->rows[TL_IMPROVED]) {
        comparison->summary =
            tl_format(arena, "%s. Either some %ss improved, or the others regressed.", whole, noun);
        comparison->advice = VOUCH;
    } else if (doubts->duration) {
        comparison->summary =
            tl_format(arena, "%s, but the recordings differ in length, so that may mislead.", whole);
        comparison->advice = VOUCH;
    } else if (tl_is_change(comparison->whole.verdict)) {
        comparison->summary = tl_format(arena,
                                        "%s, but no %s accounts for it. Another machine, another amount of "
                                        "work or another length of recording would do the same.",
                                        whole, noun);
        comparison->advice = VOUCH;
    } else {
        comparison->summary =
            "No change stands out from the noise, but the noise could hide one that matters.";
        comparison->advice = advise_more_data(arena, doubts, comparison);
    }
    return comparison->summary && comparison->advice;
}

static void warn_of_weak_yardstick(tl_diag *diag, const tl_doubts *doubts, const tl_comparison *comparison) {
    if (!tl_is_change(comparison->verdict)) return;
    if (doubts->no_yardstick)
        tl_warn(diag, "NO_YARDSTICK",
                "too little of the program is unchanged to measure against, so a machine of another speed "
                "would look the same.");
    else if (doubts->contested)
        tl_warn(diag, "UNSURE_YARDSTICK",
                "it is a close call which %ss stayed the same: the others moving the other way would look "
                "alike. Check the total, or add recordings.",
                comparison->row_noun);
    else if (doubts->lone_yardstick)
        tl_warn(diag, "LONE_YARDSTICK",
                "changes are measured against a single %s, which is taken to be unchanged. Its moving the "
                "other way would look the same: check the total, or give --per.",
                comparison->row_noun);
}

bool tl_conclude(tl_arena *arena, const tl_doubts *doubts, tl_comparison *comparison) {
    if (!comparison->rows.count) {
        comparison->verdict = TL_INCONCLUSIVE;
        comparison->summary = "Neither side has anything to compare.";
        comparison->advice = "Check that the metric was recorded, and that the filters keep some of it.";
        return true;
    }
    tally found = {0};
    if (doubts->identical) comparison->whole.verdict = TL_UNCHANGED;
    TL_EACH(tl_comparison_row, row, &comparison->rows) {
        if (doubts->identical) row->own.verdict = TL_UNCHANGED;
        found.rows[row->own.verdict]++;
        found.costs[row->own.verdict] += fabs(row->own.cost);
        if (row->own.verdict == TL_IMPROVED)
            found.outright_gain += row->own.amounts[TL_BASE] - row->own.amounts[TL_NEW_SIDE];
        if (row->own.verdict != TL_INCONCLUSIVE) continue;
        if (row->own.change <= -0.5) found.unproven_gain -= row->own.cost;
        if (row->own.change >= 1) found.unproven_loss += row->own.cost;
    }
    comparison->verdict = overall_verdict(doubts, &found, comparison);
    TL_SORT(&comparison->rows,
            comparison->verdict == TL_IMPROVED ? compare_improved_first : compare_regressed_first);
    warn_of_weak_yardstick(arena->diag, doubts, comparison);

    if (tl_is_change(comparison->verdict)) return explain_change(arena, &found, comparison);
    if (comparison->verdict == TL_INCONCLUSIVE) return explain_doubt(arena, doubts, &found, comparison);
    comparison->summary =
        doubts->identical
            ? "The two sides hold the same amounts."
            : tl_format(
                  arena,
                  "No %s changed by enough to matter, and the noise hides none that moved the total by %g%%.",
                  comparison->row_noun, fmax(comparison->threshold, comparison->min_cost) * 100);
    return comparison->summary;
}
