#include "cli/output/exports.h"

#include "base/compress.h"
#include "base/os/file.h"
#include "base/os/process.h"
#include "cli/console.h"
#include "cli/output/results.h"
#include "writers/results/written_files.h"

bool tl_prepare_export(tl_cli *cli, const tl_profile *profile, tl_export *export) {
    // The loader's last warning says why a profile is empty.
    const tl_warning *reason = tl_last_warning(cli->diag);
    if (tl_profile_is_empty(profile) && reason && profile->metric != TL_METRIC_RETAINED)
        return tl_fail(cli->diag, TL_ERROR_NO_DATA, "%s", reason->message);
    if (!tl_export_prepare(cli->arena, profile, export)) return false;
    export->tags = tl_arg_list(cli, "label");
    export->type_frames = tl_flag(cli, "type-frames");
    return tl_ok(cli->diag);
}

tl_output *tl_open_target(tl_cli *cli, tl_export_target *target) {
    if (tl_is_standard_output(target->path) && tl_os_is_terminal(TL_STANDARD_OUTPUT)) {
        tl_clear_progress(cli->diag);
        cli->diag->on_progress = NULL; // It would be drawn over the text.
    }
    tl_output *file = tl_open_output(cli, target->path);
    target->file = file;
    return tl_is_gzipped_export(target->path, target->format)
               ? tl_output_compressed(file, TL_COMPRESSION_GZIP)
               : file;
}

bool tl_export_profile(tl_cli *cli, tl_export_target *target, const tl_export *export) {
    tl_output *out = tl_open_target(cli, target);
    if (!out) return false;
    tl_arena scratch = tl_arena_new(cli->diag);
    target->format->write_profile(&scratch, out, export);
    tl_arena_free(&scratch);
    if (!tl_output_close(out)) return false;
    uint64_t size = tl_output_size(out), large = target->format->large_size;
    if (large && size > large) TL_WARN(cli->diag, large_output, target->path, size);
    return tl_ok(cli->diag);
}

void tl_announce_targets(tl_cli *cli, const tl_targets *targets, const tl_export *export) {
    tl_written_file *files = TL_NEW(cli->arena, tl_written_file, targets->count);
    if (!files) return;
    for (size_t i = 0; i < targets->count; i++) {
        const tl_export_target *target = &targets->items[i];
        if (tl_is_standard_output(target->path)) return;
        files[i] = (tl_written_file){target->path, target->format, tl_output_size(target->file)};
    }
    tl_printer printer = tl_status_printer_of(cli);
    tl_write_written_files(&printer, files, targets->count, export);
}
