#include "cli/output/heap_export.h"

#include "analyzer/heap/summary.h"
#include "cli/inputs.h"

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
    // With references missing, a holder would be billed for what it only shares. Show the types alone.
    tl_heap shown = *heap;
    if (!heap->snapshot.complete) shown.roots.count = 0;
    tl_heap_summary summary;
    return exporter->export.profile || (tl_summarize_heap(cli->arena, &shown, TL_SUMMARY_HOLDERS, &summary) &&
                                        tl_retained_profile(cli->arena, &summary, &exporter->profile) &&
                                        tl_filter_profile(&exporter->profile, &exporter->request.filter) &&
                                        tl_prepare_export(cli, &exporter->profile, &exporter->export));
}

static bool write_graph(heap_exporter *exporter, tl_export_target *target, const tl_heap *heap) {
    if (tl_filter_is_set(&exporter->request.filter))
        tl_warn(exporter->cli->diag, "OPTION_UNUSED",
                "the filters have no effect on %s: it holds every object.", target->path);
    tl_output *out = tl_open_target(exporter->cli, target);
    if (!out) return false;
    target->format->write_heap(out, heap);
    return tl_output_close(out);
}

static bool write_targets(heap_exporter *exporter, const tl_heap *heap) {
    TL_EACH(tl_export_target, target, exporter->targets) {
        bool is_graph = target->format->write_heap;
        if (is_graph ? !write_graph(exporter, target, heap)
                     : !prepare_flame_graph(exporter, heap) ||
                           !tl_export_profile(exporter->cli, target, &exporter->export))
            return false;
    }
    return true;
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
    if (!heap || !write_targets(&exporter, heap)) return false;
    tl_announce_targets(cli, targets, exporter.export.profile ? &exporter.export : NULL);
    return true;
}
