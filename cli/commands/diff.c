#include "base/text.h"
#include "cli/comparison_options.h"
#include "cli/inputs.h"
#include "cli/output/exports.h"
#include "cli/output/results.h"
#include "writers/comparison/difference.h"
#include "writers/html/comparison_page.h"

static const tl_option options[] = {
    {"output", 'o', "FILE", "Also write the difference: .html, .pb.gz (pprof) or .folded. May be repeated"},
    {0},
};

static const char *side_name(tl_cli *cli, const tl_string_array *paths) {
    const char *path = paths->items[0], *name = *tl_base_name(path) ? tl_base_name(path) : path;
    return paths->count > 1 ? tl_format(cli->arena, "%s and %zu more", name, paths->count - 1) : name;
}

static bool write_page(tl_cli *cli, tl_export_target *target, const tl_comparison_request *request,
                       const tl_comparison *comparison) {
    const char *names[] = {side_name(cli, &request->sides[TL_BASE].paths),
                           side_name(cli, &request->sides[TL_NEW_SIDE].paths)};
    tl_output *out = tl_ok(cli->diag) ? tl_open_target(cli, target) : NULL;
    if (!out) return false;
    tl_write_comparison_page(out, comparison, names);
    return tl_output_close(out);
}

static bool write_files(tl_cli *cli, tl_targets *targets, const tl_comparison_request *request,
                        const tl_comparison *comparison) {
    tl_export export = {0};
    TL_EACH(tl_export_target, target, targets) {
        if (!target->is_page && !comparison->merged)
            return tl_fail(
                cli->diag, TL_ERROR_USAGE,
                "heap snapshots have no stacks to write a differential profile of. Leave out -o, or "
                "end it in .html.");
        if (!target->is_page && !export.profile && !tl_export_difference(cli->arena, comparison, &export))
            return false;
        if (!(target->is_page ? write_page(cli, target, request, comparison)
                              : tl_export_profile(cli, target, &export)))
            return false;
    }
    return true;
}

static bool run(tl_cli *cli) {
    tl_targets targets;
    tl_comparison_request request;
    tl_comparison comparison;
    return tl_choose_difference_targets(cli, &targets) && tl_read_comparison_options(cli, &request) &&
           tl_query_comparison(cli->arena, &request, &comparison) &&
           write_files(cli, &targets, &request, &comparison) && tl_report_comparison(cli, &comparison);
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
        "them. Two files need no --vs, and the folder that `compare` wrote stands for both sides.",
    .examples = "tracelift diff before.nettrace after.nettrace\n"
                "tracelift diff base/*.nettrace --vs new/*.nettrace --fail-on regression --format markdown\n"
                "tracelift diff alloc-baseline.pb.gz new/ --metric alloc --by type --per 1000,1200\n"
                "tracelift diff before.gcdump after.gcdump --by root",
    .options = {tl_side_options, tl_criteria_options, options, tl_row_options, tl_profile_options,
                tl_format_options, tl_common_options},
    .run = run,
};
