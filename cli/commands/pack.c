#include "recorder/recording/pack.h"
#include "base/compress.h"
#include "base/os/file.h"
#include "base/os/process.h"
#include "cli/output/results.h"
#include "cli/recording/options.h"
#include "writers/results/written_files.h"

#include <stdlib.h>

static const tl_option options[] = {
    {"output", 'o', "FILE", "Where to write; - is standard output (default: the folder's name and .tar.zst)"},
    {0},
};

static const char *absolute(tl_arena *arena, const char *path) {
    char *resolved = tl_os_real_path(path);
    const char *copy = tl_format(arena, "%s/", resolved ? resolved : path);
    free(resolved);
    return copy;
}

// Every command would read an archive inside the folder as further captures.
static const char *choose_path(tl_cli *cli, const char *folder) {
    const char *path = tl_arg(cli, "output"), *inside = absolute(cli->arena, folder);
    if (!inside) return NULL;
    if (!path) {
        const char *name =
            tl_base_name(folder)[0] == '.' || !folder[tl_os_folder_length(folder)] ? inside : folder;
        return tl_format(cli->arena, "%.*s.tar.zst", (int)strlen(name) - (name == inside), name);
    }
    if (strcmp(path, "-") == 0) {
        if (!tl_os_is_terminal(TL_STANDARD_OUTPUT) && !tl_flag(cli, "json")) return path;
        tl_fail(cli->diag, TL_ERROR_USAGE, "-o - needs a pipe or a file on standard output, and no --json.");
        return NULL;
    }
    const char *parent = tl_format(cli->arena, "%.*s.", (int)(tl_base_name(path) - path), path);
    if (!parent || !(parent = absolute(cli->arena, parent))) return NULL;
    if (!tl_starts_with(parent, inside)) return path;
    tl_fail(cli->diag, TL_ERROR_USAGE, "%s is inside the recording. Write it somewhere else.", path);
    return NULL;
}

static bool run(tl_cli *cli) {
    if (cli->operands.count != 1)
        return tl_fail(cli->diag, TL_ERROR_USAGE, "pack needs one recording: tracelift pack DIR -o FILE");
    const char *folder = cli->operands.items[0], *path = NULL;
    tl_string_array files = {0};
    if (!tl_list_recording(cli->arena, folder, &files) || !(path = choose_path(cli, folder))) return false;
    tl_output *file = tl_output_to_file(cli->arena, path, 0600),
              *out = tl_output_compressed(file, TL_COMPRESSION_ZSTD);
    if (!out) return false;
    tl_write_pack(out, folder, &files);
    if (!tl_output_close(out) || strcmp(path, "-") == 0) return tl_ok(cli->diag);
    tl_printer printer = tl_status_printer_of(cli);
    tl_write_packed_file(&printer, path, files.count, tl_output_size(file));
    return tl_ok(cli->diag);
}

const tl_command tl_command_pack = {
    .name = "pack",
    .topic = TL_TOPIC_RECORD,
    .rank = 4,
    .summary = "Make a recording one file, to take elsewhere",
    .usage = "[OPTIONS] DIR",
    .details =
        "The file is a .tar.zst. It holds the program's assemblies and sources, if the recording does.",
    .examples = "tracelift pack app.trace -o app.tar.zst\n"
                "tracelift top app.tar.zst",
    .options = {options, tl_common_options},
    .run = run,
};
