#include "cli/exports.h"
#include "cli/profile_input.h"
#include "cli/results.h"

static size_t count_perfetto(const tl_targets *targets) {
    size_t count = 0;
    TL_EACH(const tl_target, target, targets) count += target->format == TL_EXPORT_PERFETTO;
    return count;
}

static bool run(tl_cli *cli) {
    tl_targets targets;
    tl_profile profile;
    tl_export export = {.profile = &profile};
    if (!tl_choose_targets(cli, &targets)) return false;
    size_t for_perfetto = count_perfetto(&targets);
    if (!(for_perfetto ? tl_load_profile_and_timelines : tl_load_profile)(cli, &profile)) return false;
    // Perfetto has the runtime's activity to show, even without samples.
    bool only_timelines = !profile.runs.count && profile.timelines.count && for_perfetto == targets.count;
    if (!only_timelines && !tl_prepare_export(cli, &profile, &export)) return false;
    TL_EACH(tl_target, target, &targets) {
        if (!tl_export_profile(cli, target, &export)) return false;
    }
    tl_announce_targets(cli, &targets, only_timelines ? NULL : &export);
    return true;
}

const tl_command tl_command_convert = {
    .name = "convert",
    .topic = TL_TOPIC_SHARE,
    .rank = 0,
    .summary = "Write a profile for speedscope, pprof, Perfetto or a flame graph tool",
    .usage = "FILE... [-o OUT]...",
    .details =
        "The extension chooses the format: .speedscope.json, .pb.gz (pprof), .pftrace (Perfetto), .folded, "
        "or .svg (a flame graph). "
        "Add .gz to compress any of them. Without -o, app.nettrace becomes app.speedscope.json in the "
        "current folder. Several inputs merge into one profile.",
    .examples =
        "tracelift convert app.nettrace\n"
        "tracelift convert app.nettrace -o app.pftrace -o app.pb.gz -o flame.svg\n"
        "tracelift convert run-*.nettrace -o all.pb.gz --label version=1.4\n"
        "tracelift convert app.nettrace --metric wall --format folded -o - | flamegraph.pl > wall.svg",
    .options = {tl_export_options, tl_profile_options, tl_common_options},
    .run = run,
};
