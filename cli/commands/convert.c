#include "cli/inputs.h"
#include "cli/output/exports.h"
#include "cli/output/heap_export.h"
#include "cli/output/results.h"

static const tl_option options[] = {
    {"heap", 0, NULL, "Convert a heap snapshot, even though the input has samples too"}, {0}};

static size_t count_with_timelines(const tl_targets *targets) {
    size_t count = 0;
    TL_EACH(const tl_export_target, target, targets) count += target->format->shows_timelines;
    return count;
}

static bool convert(tl_cli *cli, tl_targets *targets) {
    const unsigned needs = TL_NEED_TRACES | TL_NEED_ONE_GRAPH | TL_NEED_HEAP_OR_SAMPLES;
    tl_profile profile;
    tl_export export = {.profile = &profile};
    size_t with_timelines = count_with_timelines(targets);
    tl_profile_request request;
    if (!tl_read_profile_options(cli, &request)) return false;
    request.with_timelines = with_timelines;
    request.heap_will_do = true;
    if (!tl_open_inputs(cli, needs, tl_details_for_request(&request)) ||
        !tl_query_profile(cli->inputs, cli->arena, &request, &profile))
        return false;
    if (tl_has_heap_instead(cli->inputs, &request, &profile)) return tl_export_heap(cli, targets);
    // Perfetto has the runtime's activity to show, even without samples.
    bool only_timelines =
        tl_profile_is_empty(&profile) && profile.timelines.count && with_timelines == targets->count;
    if (!only_timelines && !tl_prepare_export(cli, &profile, &export)) return false;
    TL_EACH(tl_export_target, target, targets) {
        if (!tl_export_profile(cli, target, &export)) return false;
    }
    tl_announce_targets(cli, targets, only_timelines ? NULL : &export);
    return true;
}

static bool run(tl_cli *cli) {
    tl_targets targets;
    if (!tl_choose_targets(cli, &targets)) return false;
    if (!tl_wants_heap(cli, &targets)) return convert(cli, &targets);
    return tl_open_inputs(cli, TL_NEED_ONE_GRAPH | (tl_wants_addresses(&targets) ? TL_NEED_ADDRESSES : 0),
                          0) &&
           tl_export_heap(cli, &targets);
}

const tl_command tl_command_convert = {
    .name = "convert",
    .topic = TL_TOPIC_SHARE,
    .rank = 0,
    .summary = "Write a profile or a heap for speedscope, pprof, Perfetto or a flame graph tool",
    .usage = "FILE... [-o OUT]...",
    .details =
        "The extension chooses the format: .speedscope.json, .pb.gz (pprof), .pftrace (Perfetto), .folded, "
        "or .svg (a flame graph). "
        "Add .gz to compress any of them. Without -o, app.nettrace becomes app.speedscope.json in the "
        "current folder. Several inputs merge into one profile.\n"
        "--format pyroscope and --format parca write pprof files with the types and within the limits of "
        "those "
        "servers.\n"
        "A heap snapshot becomes a flame graph of retained bytes, Perfetto's heap graph, or a .gcdump.",
    .examples =
        "tracelift convert app.nettrace\n"
        "tracelift convert app.nettrace -o app.pftrace -o app.pb.gz -o flame.svg\n"
        "tracelift convert app.trace/ --heap -o app.gcdump -o retained.svg\n"
        "tracelift convert run-*.nettrace -o all.pb.gz --label version=1.4\n"
        "tracelift convert app.nettrace --metric wall --format folded -o - | flamegraph.pl > wall.svg",
    .options = {tl_export_options, options, tl_snapshot_options, tl_profile_options, tl_common_options},
    .run = run,
};
