#include "cli/output/heap_export.h"

#include "cli/inputs.h"
#include "library/retained_profile.h"

typedef struct {
    tl_cli *cli;
    tl_targets *targets;
    tl_profile_request request;
    tl_profile profile;
    tl_export export; // Its profile is NULL until a target needs it.
} heap_exporter;

bool tl_wants_addresses(const tl_targets *targets) {
    TL_EACH(const tl_export_target, target, targets) {
        if (target->format->needs_addresses) return true;
    }
    return false;
}

bool tl_wants_heap(const tl_cli *cli, const tl_targets *targets) {
    TL_EACH(const tl_export_target, target, targets) {
        if (!target->format->write_profile) return true;
    }
    return tl_flag(cli, "heap") || tl_flag(cli, "snapshot");
}

static bool prepare_flame_graph(heap_exporter *exporter, const tl_heap *heap) {
    tl_cli *cli = exporter->cli;
    if (exporter->export.profile) return true;
    return tl_query_retained_profile(cli->arena, heap, &exporter->request.filter, &exporter->profile) &&
           tl_prepare_export(cli, &exporter->profile, &exporter->export);
}

static bool write_graph(heap_exporter *exporter, tl_export_target *target, const tl_heap *heap) {
    if (tl_filter_is_set(&exporter->request.filter))
        TL_WARN(exporter->cli->diag, filters_unused, target->path);
    tl_output *out = tl_open_target(exporter->cli, target);
    if (!out) return false;
    target->format->write_heap(out, heap);
    return tl_output_close(out);
}

static bool write_target(heap_exporter *exporter, tl_export_target *target, const tl_heap *heap) {
    if (target->format->write_heap) return write_graph(exporter, target, heap);
    return prepare_flame_graph(exporter, heap) && tl_export_profile(exporter->cli, target, &exporter->export);
}

bool tl_export_heap(tl_cli *cli, tl_targets *targets) {
    static const char *const about_samples[] = {"metric", "thread", "pid", "from", "to"};
    for (size_t i = 0; i < TL_COUNT_OF(about_samples); i++)
        if (tl_flag(cli, about_samples[i]))
            return tl_fail(cli->diag, TL_ERROR_USAGE,
                           "--%s is for samples, and this converts a heap snapshot. Leave it out.",
                           about_samples[i]);
    heap_exporter exporter = {.cli = cli, .targets = targets};
    if (!tl_read_profile_options(cli, &exporter.request)) return false;
    const tl_heap *heap = tl_query_chosen_heap(cli->inputs, tl_snapshot_number(cli));
    if (!heap) return false;
    TL_EACH(tl_export_target, target, targets) {
        if (!write_target(&exporter, target, heap)) return false;
    }
    tl_announce_targets(cli, targets, exporter.export.profile ? &exporter.export : NULL);
    return true;
}
