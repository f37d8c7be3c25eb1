#include "cli/exports.h"
#include "cli/profile_input.h"
#include "cli/results.h"

static bool run(tl_cli *cli) {
    tl_targets targets;
    tl_profile profile;
    tl_export export;
    if (!tl_choose_targets(cli, &targets) || !tl_load_profile(cli, &profile) ||
        !tl_prepare_export(cli, &profile, &export))
        return false;
    TL_EACH(tl_target, target, &targets) {
        if (!tl_export_profile(cli, target, &export)) return false;
    }
    tl_announce_targets(cli, &targets, &export);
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
