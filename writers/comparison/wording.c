#include "writers/comparison/wording.h"

#include "base/text.h"
#include "writers/comparison/table.h"

#include <math.h>
#include <stdio.h>

enum {
    ADVISED_RECORDINGS = 5,
    MOST_ADVISED_RECORDINGS = 30
};

static const char VOUCH[] =
    "If both sides ran on like machines, say what makes them comparable: --normalize none for the same work, "
    "--normalize time for the same steady load, or --per BASE,NEW for the work done. `tracelift compare` "
    "records them so that they are.";

const char *tl_total_name(const tl_further_total *total) {
    static const char *const names[] = {
        [TL_TOTAL_JIT] = "jit", [TL_TOTAL_LOADER] = "loader", [TL_TOTAL_TRACER] = "tracer"};
    return names[total->kind] ? names[total->kind] : tl_metric_describe(total->metric)->name;
}

static const char *metric_title(tl_metric metric) {
    return metric == TL_METRIC_ALLOC ? "Allocation" : tl_metric_describe(metric)->title;
}

const char *tl_speed_adjustment(tl_arena *arena, const tl_comparison *comparison) {
    if (isnan(comparison->machine_slowdown)) return NULL;
    return tl_format(
        arena,
        "That is at equal machine speed. As recorded, the new side took %s; the machine accounts for %s.",
        tl_show_amount(comparison, comparison->whole.recorded_new).text,
        tl_show_change(comparison->machine_slowdown).text);
}

const char *tl_total_title(const tl_further_total *total) {
    static const char *const titles[] = {
        [TL_TOTAL_JIT] = "JIT", [TL_TOTAL_LOADER] = "Loader", [TL_TOTAL_TRACER] = "Tracer"};
    return titles[total->kind] ? titles[total->kind] : metric_title(total->metric);
}

const char *tl_part_kind_name(tl_part_kind kind) {
    static const char *const names[TL_PART_KINDS] = {"function", "call", "module", "row"};
    return names[kind];
}

// "up 30.0%", "new" or "gone"
static tl_shown show_movement(const tl_change *change) {
    tl_shown shown = {"new"};
    if (isinf(change->change)) return shown;
    if (change->amounts[TL_NEW_SIDE] <= 0) return (tl_shown){"gone"};
    snprintf(shown.text, sizeof shown.text, "%s %.1f%%", change->change > 0 ? "up" : "down",
             fmin(fabs(change->change), 1e15) * 100);
    return shown;
}

static const char *describe_culprit(tl_arena *arena, const tl_comparison *comparison) {
    const tl_culprit *culprit = &comparison->culprit;
    const char *line =
        culprit->file ? tl_format(arena, " Look at %s:%u.", tl_base_name(culprit->file), culprit->line) : "";
    bool is_other_metric = culprit->metric != comparison->merged->metric;
    return tl_format(arena, "%s%s%s%s is %s%s.%s", is_other_metric ? metric_title(culprit->metric) : "",
                     is_other_metric ? " in " : "",
                     culprit->kind != TL_PART_MODULE ? ""
                     : is_other_metric               ? "the module "
                                                     : "The module ",
                     culprit->display, show_movement(&culprit->change).text,
                     culprit->kind == TL_PART_CALL ? ", with all that it calls" : "", line ? line : "");
}

static const char *describe_rows(tl_arena *arena, const tl_comparison *comparison) {
    size_t count = 0;
    TL_EACH(const tl_comparison_row, row, &comparison->rows) count += row->own.verdict == comparison->verdict;
    if (!count) return NULL;
    const tl_comparison_row *first = comparison->rows.items;
    const char *name = tl_display_name_of(comparison, first);
    if (count == 1) return tl_format(arena, "%s is %s.", name, show_movement(&first->own).text);
    return tl_format(arena, "%s is %s, and %zu more %s%s %s.", name, show_movement(&first->own).text,
                     count - 1, comparison->row_noun, tl_plural(count - 1),
                     tl_verdict_name(comparison->verdict));
}

static const char *describe_change(tl_arena *arena, const tl_comparison *comparison) {
    if (comparison->culprit.name) return describe_culprit(arena, comparison);
    if (comparison->reason == TL_REASON_OTHER_TOTAL) {
        const tl_further_total *total = &comparison->totals.items[comparison->deciding_total];
        return tl_format(arena, "%s is %s.", tl_total_title(total), show_movement(&total->change).text);
    }
    bool rows_explain = !comparison->merged || comparison->reason == TL_REASON_PARTS;
    const char *rows = rows_explain ? describe_rows(arena, comparison) : NULL;
    return rows ? rows
                : tl_format(arena, "The total is %s, and no one part of the program accounts for it.",
                            show_movement(&comparison->whole).text);
}

static const char *describe_bound(tl_arena *arena, const tl_comparison *comparison) {
    double percent = comparison->threshold * 100;
    if (comparison->whole.verdict == TL_UNCHANGED && comparison->normalization != TL_PER_TOTAL)
        return tl_format(arena, "The total is within %g%%, and no %s changed by enough to matter.", percent,
                         comparison->row_noun);
    return tl_format(arena, "No part of the program moved against the rest by %g%% of the total.", percent);
}

const char *tl_comparison_summary(tl_arena *arena, const tl_comparison *comparison) {
    const char *noun = comparison->row_noun;
    switch (comparison->reason) {
    case TL_REASON_PARTS:
    case TL_REASON_TOTAL:
    case TL_REASON_OTHER_TOTAL: return describe_change(arena, comparison);
    case TL_REASON_BOUNDED: return describe_bound(arena, comparison);
    case TL_REASON_IDENTICAL: return "The two sides hold the same amounts.";
    case TL_REASON_EMPTY: return "Neither side has anything to compare.";
    case TL_REASON_MOVED:
        return comparison->verdict == TL_UNCHANGED
                   ? tl_format(arena, "Work moved within the program, and the total is within %g%%.",
                               comparison->threshold * 100)
                   : tl_format(arena, "Some %ss rose and others fell, with no clear gain or loss.", noun);
    case TL_REASON_AMBIGUOUS:
        return "The mix of the program changed. Either one part regressed, or another improved.";
    case TL_REASON_UNEXPLAINED:
        return tl_format(
            arena,
            "The total is %s, but no %s accounts for it. Another machine, another amount of work or "
            "another length of recording would do the same.",
            show_movement(&comparison->whole).text, noun);
    case TL_REASON_NO_STACKS:
        return "One side has more without a stack, and that could account for the differences.";
    case TL_REASON_ONE_RECORDING:
        return "One recording a side cannot tell differences of this size from noise.";
    case TL_REASON_NOISE: break;
    }
    return "No change stands out from the noise, but the noise could hide one that matters.";
}

static const char *advise_more_recordings(tl_arena *arena, const tl_comparison *comparison) {
    if (comparison->design == TL_DESIGN_PAIRS)
        return "To settle it, give a larger --budget and commands that do more work, use a quieter machine, "
               "or raise --threshold.";
    double have =
        (double)TL_MIN(comparison->sides[TL_BASE].recordings, comparison->sides[TL_NEW_SIDE].recordings);
    // With few recordings most of the margin is doubt about the noise itself, which a few more remove.
    if (have < ADVISED_RECORDINGS)
        return tl_format(arena, "Give %d %s a side, made in turns%s.", ADVISED_RECORDINGS,
                         comparison->merged ? "recordings" : "snapshots",
                         comparison->merged ? ", or let `tracelift compare` record until it is settled" : "");
    double need = ceil(fmax(comparison->recordings_needed, have * 1.5));
    if (need > MOST_ADVISED_RECORDINGS)
        return tl_format(arena,
                         "Settling it would take over %d such recordings a side. Record for longer or on a "
                         "quieter machine, or raise --threshold.",
                         MOST_ADVISED_RECORDINGS);
    return tl_format(
        arena, "About %.0f such recordings a side should settle it, as would a higher --threshold.", need);
}

const char *tl_comparison_advice(tl_arena *arena, const tl_comparison *comparison) {
    tl_reason reason = comparison->reason;
    if (comparison->verdict != TL_INCONCLUSIVE) return NULL;
    if (reason == TL_REASON_EMPTY)
        return "Check that the metric was recorded, and that the filters keep some of it.";
    if (reason == TL_REASON_NO_STACKS)
        return "Record both sides as root, or let `tracelift compare` record them, which also counts what "
               "has no stack.";
    if (reason == TL_REASON_MOVED && comparison->design != TL_DESIGN_PAIRS)
        return "Code that was renamed, moved or inlined looks like this. A coarser --by, such as module, "
               "shows "
               "the net change.";
    bool needs_total = reason == TL_REASON_UNEXPLAINED || reason == TL_REASON_AMBIGUOUS;
    return needs_total && comparison->design == TL_DESIGN_UNKNOWN ? VOUCH
                                                                  : advise_more_recordings(arena, comparison);
}
