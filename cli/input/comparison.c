#include "cli/input/comparison.h"

#include "analyzer/compare/heaps.h"
#include "analyzer/compare/profiles.h"
#include "analyzer/heap/summary.h"
#include "cli/input/heap.h"
#include "cli/input/profile.h"
#include "cli/input/recording_advice.h"
#include "readers/input/runs.h"

#include <stdlib.h>

static const double DEFAULT_THRESHOLD = 0.05, DEFAULT_MIN_COST = 0.01, DEFAULT_HEAP_MIN_COST = 0.001,
                    MOST_WORK = 1e15;

const tl_option tl_comparison_options[] = {
    {"vs", 0, NULL, "Stands between the base side's files and the new side's"},
    {"by", 0, "function|module|type|line|root", "What a row is; root is for heap snapshots"},
    {"heap", 0, NULL, "Compare heap snapshots, in recordings that also have samples"},
    {"normalize", 0, "none|time|share",
     "What is comparable: amounts (the same work), amounts per second (the same load), or only shares"},
    {"per", 0, "BASE,NEW", "The work done in each base and each new recording, such as requests served"},
    {"threshold", 0, "PERCENT", "The smallest change of a row, or of the total, that matters (5%)"},
    {"min-cost", 0, "PERCENT",
     "The smallest part of the total that a row's change must amount to (1%; heaps 0.1%)"},
    {0},
};

typedef struct {
    tl_cli *cli;
    tl_arena *scratch;
    tl_string_array paths[TL_SIDES];
    tl_criteria criteria;
    bool is_guess; // Snapshots are compared only for want of samples.
} request;

static bool read_sides(request *self) {
    tl_cli *cli = self->cli;
    size_t separators = 0, count = cli->operands.count, pipes = 0;
    TL_EACH(const tl_given_option, given, &cli->options) separators += strcmp(given->option->name, "vs") == 0;
    size_t split = separators ? tl_given(cli, "vs")->operands_before : 1;
    if (separators > 1 || !split || split >= count || (!separators && count != TL_SIDES))
        return tl_fail(cli->diag, TL_ERROR_USAGE,
                       "diff needs two sides: `diff BASE NEW`, or `diff BASE... --vs NEW...` for several "
                       "recordings a side.");
    for (size_t i = 0; i < count; i++) {
        if ((pipes += strcmp(cli->operands.items[i], "-") == 0) > 1)
            return tl_fail(cli->diag, TL_ERROR_USAGE, "standard input can be read only once. Name a file.");
        if (!tl_list_runs(cli->arena, cli->operands.items[i], &self->paths[i >= split])) return false;
    }
    return true;
}

static bool read_work(tl_cli *cli, tl_criteria *criteria) {
    const char *text = tl_arg(cli, "per");
    if (tl_flag(cli, "normalize"))
        return tl_fail(cli->diag, TL_ERROR_USAGE,
                       "--per and --normalize both say what to divide by. Keep one.");
    for (int side = 0; side < TL_SIDES; side++) {
        char *end = NULL;
        double work = criteria->work[side] = strtod(text, &end);
        if (*end != (side == TL_BASE ? ',' : '\0') || !(work > 1 / MOST_WORK && work < MOST_WORK))
            return tl_bad_value(cli, "per", "two positive numbers, as in 1000,1200");
        text = end + 1;
    }
    criteria->normalization = TL_PER_WORK;
    return true;
}

static bool read_criteria(tl_cli *cli, tl_criteria *criteria) {
    *criteria =
        (tl_criteria){.normalization = (tl_normalization)tl_arg_choice(cli, "normalize", TL_PER_RECORDING),
                      .is_vouched = tl_flag(cli, "normalize") || tl_flag(cli, "per"),
                      .threshold = tl_arg_percent(cli, "threshold", DEFAULT_THRESHOLD),
                      .min_cost = tl_arg_percent(cli, "min-cost", DEFAULT_MIN_COST)};
    return (!tl_flag(cli, "per") || read_work(cli, criteria)) && tl_ok(cli->diag);
}

typedef struct {
    tl_arena *arena;
    tl_heap_timeline *summaries;
} summary_list;

static int64_t unnamed_bytes(const tl_heap *heap) {
    int64_t bytes = 0;
    TL_EACH(const tl_heap_type, type, &heap->types)
        bytes += tl_starts_with(type->name, "Type(0x") ? type->bytes : 0;
    return bytes;
}

static bool add_summary(void *context, const tl_heap *heap) {
    summary_list *list = context;
    tl_heap_summary summary;
    if (!heap->snapshot.complete)
        return tl_fail(list->arena->diag, TL_ERROR_DAMAGED_INPUT,
                       "%s is incomplete, so comparing it would mislead. Take the snapshot again.",
                       heap->snapshot.name);
    if (unnamed_bytes(heap) > heap->snapshot.bytes / 100)
        return tl_fail(list->arena->diag, TL_ERROR_NO_DATA,
                       "%s does not name its types, so they cannot be matched. Give its process's earlier "
                       "snapshots on the same side too.",
                       heap->snapshot.name);
    return tl_summarize_heap(list->arena, heap, TL_SUMMARY_PATHS, &summary) &&
           TL_PUSH(list->arena, list->summaries, summary);
}

// The length of the folder or archive that a snapshot's name starts with.
static size_t place_length(const char *name) {
    size_t length = strlen(name);
    while (length && !strchr("/:", name[length - 1])) length--;
    return length;
}

// An id alone does not tell processes apart: in containers, every run has the same.
static bool are_of_one_run(const tl_snapshot *a, const tl_snapshot *b) {
    size_t length = place_length(a->name);
    return a->process_id && a->process_id == b->process_id && length == place_length(b->name) &&
           strncmp(a->name, b->name, length) == 0;
}

// A run's snapshots follow from each other, so only its last whole one stands for it.
static bool stands_for_run(const tl_heap_series *series, size_t index) {
    const tl_snapshot *snapshot = tl_heap_series_at(series, index);
    for (size_t i = 0; i < tl_heap_series_length(series); i++) {
        const tl_snapshot *other = tl_heap_series_at(series, i);
        if (are_of_one_run(snapshot, other) &&
            (other->complete == snapshot->complete ? i > index : other->complete))
            return false;
    }
    return true;
}

static bool load_snapshots(request *self, int side, summary_list list) {
    tl_cli *cli = self->cli;
    const tl_string_array *paths = &self->paths[side];
    tl_heap_series *series = tl_open_heaps(cli, paths->items, paths->count, false);
    if (series && self->is_guess && side == TL_BASE && !tl_heap_series_length(series)) {
        const char *elsewhere = tl_where_samples_are(cli->arena, paths->items[0]);
        tl_fail(cli->diag, TL_ERROR_NO_DATA, "%s %s", paths->items[0],
                elsewhere
                    ? elsewhere
                    : "has neither CPU samples nor a heap snapshot. Say what to compare with --metric.");
    }
    bool ok = series && tl_ok(cli->diag) && tl_require_heaps(cli, series, paths->items[0]);
    for (size_t i = 0; ok && i < tl_heap_series_length(series); i++)
        ok = !stands_for_run(series, i) || tl_visit_heaps(cli, series, i, 1, add_summary, &list);
    if (ok && list.summaries->count < tl_heap_series_length(series))
        tl_warn(cli->diag, "SNAPSHOTS_SKIPPED",
                "of the %s side's %zu snapshots, only each process's last is compared. `tracelift leaks` "
                "follows them over time.",
                tl_side_name(side), tl_heap_series_length(series));
    tl_heap_series_free(series);
    return ok;
}

static bool compare_heaps(request *self, tl_comparison *comparison) {
    static const char *const unfit[] = {"metric", "focus", "ignore", "hide", "thread", "pid", "from", "to"};
    tl_cli *cli = self->cli;
    tl_compared by = (tl_compared)tl_arg_choice(cli, "by", TL_COMPARE_TYPES);
    for (size_t i = 0; i < TL_COUNT_OF(unfit); i++)
        if (tl_flag(cli, unfit[i]))
            return tl_fail(cli->diag, TL_ERROR_USAGE, "--%s is for profiles, and these are heap snapshots.",
                           unfit[i]);
    if (by == TL_COMPARE_FUNCTIONS || by == TL_COMPARE_LINES)
        return tl_bad_value(cli, "by", "type, module or root for heap snapshots");
    if (self->criteria.normalization == TL_PER_SECOND)
        return tl_bad_value(cli, "normalize", "none or share for heap snapshots");
    if (!tl_flag(cli, "min-cost")) self->criteria.min_cost = DEFAULT_HEAP_MIN_COST;
    tl_heap_timeline sides[TL_SIDES] = {0};
    for (int side = 0; side < TL_SIDES; side++)
        if (!load_snapshots(self, side, (summary_list){cli->arena, &sides[side]})) return false;
    return tl_compare_heaps(cli->arena, sides, by, &self->criteria, comparison);
}

static bool load_profile(request *self, int side, tl_profile *profile) {
    const tl_string_array *paths = &self->paths[side];
    return tl_load_profile_from(self->cli, self->scratch, paths->items, paths->count, profile);
}

// A side without throws or waits may be the good news, but one without samples was not recorded properly.
static bool check_profiles(const request *self, const tl_profile profiles[TL_SIDES]) {
    tl_diag *diag = self->cli->diag;
    const char *names[] = {tl_metric_describe(profiles[TL_BASE].metric)->name,
                           tl_metric_describe(profiles[TL_NEW_SIDE].metric)->name};
    if (profiles[TL_BASE].metric != profiles[TL_NEW_SIDE].metric)
        return tl_fail(diag, TL_ERROR_USAGE,
                       "the base side measures %s and the new side %s. Choose one with --metric.",
                       names[TL_BASE], names[TL_NEW_SIDE]);
    for (int side = 0; side < TL_SIDES; side++)
        if (!profiles[side].parts.count && !tl_metric_describe(profiles->metric)->is_occasional)
            return tl_fail(
                diag, TL_ERROR_NO_DATA,
                "the %s side (%s) has no %s samples to compare. Record both sides in the same way, "
                "or choose another --metric.",
                tl_side_name(side), self->paths[side].items[0], names[side]);
    return true;
}

static bool compare(request *self, tl_comparison *comparison) {
    tl_cli *cli = self->cli;
    tl_profile_request options;
    tl_compared by = (tl_compared)tl_arg_choice(cli, "by", TL_COMPARE_FUNCTIONS);
    if (!read_criteria(cli, &self->criteria) || !tl_read_profile_options(cli, &options) || !read_sides(self))
        return false;
    if (tl_flag(cli, "heap") || by == TL_COMPARE_ROOTS) return compare_heaps(self, comparison);

    tl_profile profiles[TL_SIDES] = {0};
    size_t warnings = cli->diag->warning_count;
    bool ok = load_profile(self, TL_BASE, &profiles[TL_BASE]);
    bool has_no_samples = !profiles[TL_BASE].parts.count && (ok || cli->diag->error == TL_ERROR_NO_DATA);
    if (has_no_samples && !options.metric_is_given && strcmp(self->paths[TL_BASE].items[0], "-") != 0) {
        self->is_guess = true;
        cli->diag->error = TL_OK;
        cli->diag->warning_count = warnings;
        return compare_heaps(self, comparison);
    }
    return ok && load_profile(self, TL_NEW_SIDE, &profiles[TL_NEW_SIDE]) && check_profiles(self, profiles) &&
           tl_compare_profiles(cli->arena, profiles, by, &self->criteria, comparison);
}

bool tl_load_comparison(tl_cli *cli, tl_comparison *comparison) {
    tl_arena scratch = tl_arena_new(cli->diag);
    bool ok = compare(&(request){.cli = cli, .scratch = &scratch}, comparison);
    tl_arena_free(&scratch);
    return ok;
}
