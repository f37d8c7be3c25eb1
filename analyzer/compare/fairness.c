#include "analyzer/compare/fairness.h"

#include "base/units.h"

#include <string.h>

static const double SIMILAR = 1.2;

static bool are_far_apart(int64_t a, int64_t b, double factor) {
    return a > 0 && b > 0 && (double)TL_MAX(a, b) > factor * (double)TL_MIN(a, b);
}

static void warn_of_other_text(tl_diag *diag, const char *code, const char *what, const tl_part *first,
                               const char *expected, const tl_part *part, const char *found) {
    if (*expected && *found && strcmp(expected, found) != 0 && !tl_has_warning(diag, code))
        tl_warn(diag, code, "%s has the %s %s and %s has %s, which may explain a change.", first->name, what,
                expected, part->name, found);
}

static void check_parts(tl_diag *diag, const tl_profile profiles[TL_SIDES]) {
    const tl_part *first = NULL;
    for (int side = 0; side < TL_SIDES; side++) {
        TL_EACH(const tl_part, part, &profiles[side].parts) {
            if (!first) first = part;
            warn_of_other_text(diag, "RUNTIME_DIFFERS", ".NET version", first, first->runtime, part,
                               part->runtime);
            warn_of_other_text(diag, "SAMPLER_DIFFERS", "sampler", first, first->sampler, part,
                               part->sampler);
            if (part->lost_events || !part->complete)
                tl_warn(diag, "UNEQUAL_LOSS", "%s %s, so the %s side may look cheaper than it is.",
                        part->name, part->lost_events ? "lost events" : "is incomplete", tl_side_name(side));
        }
    }
}

// A recording that counts twice makes the noise look smaller than it is.
static bool check_repeats(tl_arena *scratch, const tl_profile profiles[TL_SIDES]) {
    tl_intern_table seen = {0};
    for (int side = 0; side < TL_SIDES; side++) {
        TL_EACH(const tl_part, part, &profiles[side].parts) {
            int64_t key[] = {part->process_id, part->start_unix_ns, part->duration};
            size_t known = seen.entries.count;
            if (tl_intern(scratch, &seen, key, sizeof key) < known && part->start_unix_ns &&
                !tl_has_warning(scratch->diag, "REPEATED_RECORDING"))
                tl_warn(scratch->diag, "REPEATED_RECORDING",
                        "%s holds a recording that is in this comparison more than once, so the intervals "
                        "are not to be trusted.",
                        part->name);
        }
    }
    return tl_ok(scratch->diag);
}

void tl_warn_of_single_runs(tl_diag *diag, const tl_comparison *comparison, const char *recording_noun) {
    bool base = comparison->sides[TL_BASE].recordings == 1,
         new = comparison->sides[TL_NEW_SIDE].recordings == 1;
    if (base && new)
        tl_warn(diag, "SINGLE_RUN",
                "with one %s a side, run-to-run noise is unmeasured. Give several a side, with --vs between "
                "the sides, to measure it.",
                recording_noun);
    else if (base || new)
        tl_warn(
            diag, "SINGLE_RUN",
            "the %s side has one %s, so its run-to-run noise is unmeasured and taken to be the other side's.",
            tl_side_name(new), recording_noun);
}

bool tl_check_fairness(tl_arena *scratch, const tl_profile profiles[TL_SIDES], const tl_criteria *criteria,
                       const tl_comparison *comparison) {
    tl_diag *diag = scratch->diag;
    for (int side = 0; criteria->normalization == TL_PER_SECOND && side < TL_SIDES; side++) {
        TL_EACH(const tl_part, part, &profiles[side].parts) {
            if (part->duration <= 0)
                return tl_fail(diag, TL_ERROR_NO_DATA,
                               "%s has no duration, which --normalize time needs. Use none or share.",
                               part->name);
        }
    }
    tl_warn_of_single_runs(diag, comparison, "recording");
    check_parts(diag, profiles);
    int64_t base = comparison->sides[TL_BASE].duration, new = comparison->sides[TL_NEW_SIDE].duration;
    if (are_far_apart(base, new, SIMILAR))
        tl_warn(diag, "DURATION_DIFFERS", "a base recording lasts %s and a new one %s.%s",
                tl_show_duration(base).text, tl_show_duration(new).text,
                criteria->is_vouched ? ""
                                     : " Unless they did the same work, give --normalize time or --per.");
    base = profiles[TL_BASE].period;
    new = profiles[TL_NEW_SIDE].period;
    if (comparison->kind == TL_CELL_DURATION && are_far_apart(base, new, 2))
        tl_warn(diag, "SAMPLER_DIFFERS",
                "the base side was sampled every %s and the new side every %s: the sampler's settings or the "
                "machine's load differed.",
                tl_show_duration(base).text, tl_show_duration(new).text);
    return check_repeats(scratch, profiles);
}
