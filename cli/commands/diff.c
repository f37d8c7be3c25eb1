#include "base/text.h"
#include "cli/comparison_options.h"
#include "cli/inputs.h"
#include "cli/output/exports.h"
#include "cli/output/results.h"
#include "writers/comparison/difference.h"
#include "writers/comparison/table.h"
#include "writers/html/comparison_page.h"

#include <math.h>

static const double NOTABLE_COST = 0.001;

enum {
    DEFAULT_ROWS = 10,
    DEFAULT_ROWS_FOR_SCRIPTS = 20
};

static const tl_option options[] = {
    {"fail-on", 0, "regression|inconclusive", "Exit with 1 on a regression; or on that and on doubt too"},
    {"output", 'o', "FILE", "Also write the difference: .html, .pb.gz (pprof) or .folded. May be repeated"},
    {0},
};

static bool trips_gate(tl_cli *cli, tl_verdict verdict) {
    int gate = tl_arg_choice(cli, "fail-on", -1);
    return (gate >= 0 && verdict == TL_REGRESSED) || (gate == 1 && verdict == TL_INCONCLUSIVE);
}

static const char *side_name(tl_cli *cli, size_t first, size_t end) {
    const char *path = cli->operands.items[first], *name = *tl_base_name(path) ? tl_base_name(path) : path;
    return end - first > 1 ? tl_format(cli->arena, "%s and %zu more", name, end - first - 1) : name;
}

static bool write_page(tl_cli *cli, tl_export_target *target, const tl_comparison *comparison) {
    size_t split = tl_flag(cli, "vs") ? tl_given(cli, "vs")->operands_before : 1;
    const char *names[] = {side_name(cli, 0, split), side_name(cli, split, cli->operands.count)};
    tl_output *out = tl_ok(cli->diag) ? tl_open_target(cli, target) : NULL;
    if (!out) return false;
    tl_write_comparison_page(out, comparison, names);
    return tl_output_close(out);
}

static bool write_files(tl_cli *cli, tl_targets *targets, const tl_comparison *comparison) {
    tl_export export = {0};
    TL_EACH(tl_export_target, target, targets) {
        if (!target->is_page && !comparison->merged)
            return tl_fail(
                cli->diag, TL_ERROR_USAGE,
                "heap snapshots have no stacks to write a differential profile of. Leave out -o, or "
                "end it in .html.");
        if (!target->is_page && !export.profile && !tl_export_difference(cli->arena, comparison, &export))
            return false;
        if (!(target->is_page ? write_page(cli, target, comparison)
                              : tl_export_profile(cli, target, &export)))
            return false;
    }
    return true;
}

static void print_total(tl_cli *cli, const tl_comparison *comparison) {
    const tl_change *whole = &comparison->whole;
    const tl_comparison_side *sides = comparison->sides;
    const char *noun = comparison->merged ? "recording" : "snapshot";
    tl_shown interval = tl_show_interval(whole);
    const char *total = comparison->normalization == TL_PER_TOTAL
                            ? "as shares of the total"
                            : tl_format(cli->arena, "from %s to %s %s in all (%s%s%s)",
                                        tl_show_amount(comparison, whole->amounts[TL_BASE]).text,
                                        tl_show_amount(comparison, whole->amounts[TL_NEW_SIDE]).text,
                                        tl_amount_basis(comparison), tl_show_change(whole->change).text,
                                        *interval.text ? "; " : "", interval.text);
    if (total)
        tl_print_note(cli, "%s, %zu base %s%s against %zu new: %s.", comparison->title,
                      sides[TL_BASE].recordings, noun, tl_plural(sides[TL_BASE].recordings),
                      sides[TL_NEW_SIDE].recordings, total);
}

static void print_legend(tl_cli *cli, const tl_comparison *comparison, size_t shown) {
    const char *noun = comparison->row_noun;
    bool is_relative = false;
    for (size_t i = 0; i < shown; i++) is_relative |= comparison->rows.items[i].own.is_relative;
    // There is no drift when the rest is itself what changed.
    if (is_relative)
        tl_print_note(cli, "Change and cost are of each %s's own amount against the rest of the program%s%s.",
                      noun, comparison->drift != 0 ? ", which moved by " : "",
                      comparison->drift != 0 ? tl_show_change(comparison->drift).text : "");
    if (shown < comparison->rows.count)
        tl_print_note(cli, "%zu more; -n 0 shows all.", comparison->rows.count - shown);
    // A pull request's readers do not see standard error.
    for (size_t i = 0; tl_chosen_format(cli) == TL_FORMAT_MARKDOWN && i < cli->diag->warning_count; i++)
        tl_print_note(cli, "Warning: %s", cli->diag->warnings[i].message);
}

// No changed row is left out unless -n says so, and people are spared the small ones that explain nothing.
static size_t rows_to_show(tl_cli *cli, const tl_comparison *comparison) {
    tl_result_format format = tl_chosen_format(cli);
    bool for_scripts = format == TL_FORMAT_JSON || format == TL_FORMAT_CSV;
    size_t rows = 0, most = for_scripts ? DEFAULT_ROWS_FOR_SCRIPTS : DEFAULT_ROWS;
    TL_EACH(const tl_comparison_row, row, &comparison->rows) {
        bool is_dull = row->is_small && !for_scripts &&
                       fabs(row->own.cost) < NOTABLE_COST * comparison->whole.amounts[TL_BASE];
        if (!tl_is_change(row->own.verdict) && (rows >= most || is_dull)) break;
        rows++;
    }
    return tl_row_limit(cli, TL_MAX(rows, 1));
}

static void print(tl_cli *cli, const tl_comparison *comparison) {
    static const char *const verdicts[] = {"Unchanged", "Regressed", "Improved", "Inconclusive"};
    size_t rows = rows_to_show(cli, comparison);
    if (tl_chosen_format(cli) == TL_FORMAT_JSON) {
        tl_json json = tl_begin_json(cli);
        tl_json_comparison(cli->arena, &json, comparison, rows);
        tl_end_json(cli, &json);
        return;
    }
    tl_table table = tl_comparison_table(cli->arena, comparison, rows);
    tl_print_heading(cli, "%s: %s", verdicts[comparison->verdict], comparison->summary);
    if (comparison->advice) tl_print_note(cli, "%s", comparison->advice);
    print_total(cli, comparison);
    tl_print_table(cli, &table);
    print_legend(cli, comparison, tl_row_count(&table));
}

static bool run(tl_cli *cli) {
    tl_targets targets;
    tl_comparison_request request;
    tl_comparison comparison;
    // A mistyped option is reported before the long work.
    trips_gate(cli, TL_UNCHANGED);
    rows_to_show(cli, &(tl_comparison){0});
    if (!tl_choose_difference_targets(cli, &targets) || !tl_read_comparison_options(cli, &request) ||
        !tl_query_comparison(cli->arena, &request, &comparison) || !write_files(cli, &targets, &comparison))
        return false;
    print(cli, &comparison);
    cli->gate_tripped = trips_gate(cli, comparison.verdict);
    return tl_ok(cli->diag);
}

const tl_command tl_command_diff = {
    .name = "diff",
    .topic = TL_TOPIC_TIME,
    .rank = 9,
    .summary = "Whether it got worse, where, and how sure that is",
    .usage = "[OPTIONS] BASE... --vs NEW...",
    .details =
        "The verdict is regressed, improved, unchanged or inconclusive. Five recordings a side, made in "
        "turns, let it measure the noise. A side may be traces, pprof files, heap snapshots or a folder of "
        "them. Two files need no --vs.",
    .examples = "tracelift diff before.nettrace after.nettrace\n"
                "tracelift diff base/*.nettrace --vs new/*.nettrace --fail-on regression --format markdown\n"
                "tracelift diff alloc-baseline.pb.gz new/ --metric alloc --by type --per 1000,1200\n"
                "tracelift diff before.gcdump after.gcdump --by root",
    .options = {tl_comparison_options, options, tl_row_options, tl_profile_options, tl_format_options,
                tl_common_options},
    .run = run,
};
