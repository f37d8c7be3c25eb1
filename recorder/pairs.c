#include "recorder/pairs.h"

#include "base/os/file.h"
#include "base/output.h"
#include "recorder/os/system.h"

#include <jansson.h>
#include <signal.h>
#include <stdlib.h>

static bool is_empty(const char *path) {
    tl_os_folder *folder = tl_os_open_folder(path);
    if (!folder) return tl_os_path_info(path).kind == TL_FILE_MISSING;
    const char *name = NULL;
    while ((name = tl_os_next_entry(folder)) && name[0] == '.') continue;
    bool has_none = !name;
    tl_os_close_folder(folder);
    return has_none;
}

bool tl_check_pairs_folder(tl_diag *diag, const tl_pairs *pairs) {
    return is_empty(pairs->folder) || TL_FAIL(diag, pairs_folder_not_empty, pairs->folder);
}

static bool check_ending(tl_diag *diag, const tl_pairs *pairs, int side, const tl_record_status *status,
                         const char *log) {
    if (status->stop == TL_STOP_DURATION)
        return TL_FAIL(diag, command_outlasts_budget, tl_side_name(side), pairs->record.duration);
    if (status->exit_signal >= 0)
        return TL_FAIL(diag, command_failed, tl_side_name(side), "was ended by signal", status->exit_signal,
                       log);
    return status->exit_code <= 0 ||
           TL_FAIL(diag, command_failed, tl_side_name(side), "exited with status", status->exit_code, log);
}

static const char *unfinished_folder(tl_arena *arena, const tl_pairs *pairs, int side) {
    return tl_format(arena, "%s/.unfinished-%s", pairs->folder, tl_side_name(side));
}

static bool record_side(tl_arena *arena, const tl_pairs *pairs, int side, bool *interrupted) {
    tl_diag *diag = arena->diag;
    const char *log = tl_format(arena, "%s/%s.log", pairs->folder, tl_side_name(side));
    if (!log) return false;
    tl_record_options options = pairs->record;
    tl_record_status status;
    options.command = tl_logged_shell_command(arena, pairs->commands[side], log);
    options.recording.folder = unfinished_folder(arena, pairs, side);
    if (!tl_ok(diag)) return false;
    bool ok = tl_record(arena, &options, &status);
    // Ctrl-C reaches the command too, which may be the first to end.
    *interrupted = status.stop == TL_STOP_SIGNAL || status.exit_signal == SIGINT;
    // The recorder's message would be about our shell.
    bool started_nothing = diag->error == TL_ERROR_UNSUPPORTED_RUNTIME && !status.target.process.pid;
    if (*interrupted || started_nothing) diag->error = TL_OK;
    if (*interrupted) return true;
    if (started_nothing) return TL_FAIL(diag, command_is_not_dotnet, tl_side_name(side), log);
    return ok && check_ending(diag, pairs, side, &status, log);
}

static bool keep_pair(tl_arena *arena, tl_pairs *pairs) {
    for (int side = 0; side < TL_SIDES; side++) {
        const char *from = unfinished_folder(arena, pairs, side);
        const char *parent = tl_format(arena, "%s/%s", pairs->folder, tl_side_name(side));
        const char *to = parent ? tl_format(arena, "%s/%03zu", parent, pairs->count + 1) : NULL;
        if (!from || !to) return false;
        tl_os_make_folder(parent, 0777); // A failure shows in the next step.
        if (!tl_os_replace(from, to)) return tl_fail_errno(arena->diag, "write", to);
    }
    pairs->count++;
    return true;
}

bool tl_record_pair(tl_diag *diag, tl_pairs *pairs, bool *interrupted) {
    uint8_t coin = 0;
    if (!tl_random_bytes(&coin, sizeof coin)) return tl_fail_errno(diag, "get", "a random number");
    tl_arena scratch = tl_arena_new(diag);
    bool ok = true;
    *interrupted = false;
    for (int turn = 0; ok && !*interrupted && turn < TL_SIDES; turn++)
        ok = record_side(&scratch, pairs, (coin + turn) % TL_SIDES, interrupted);
    ok = ok && (*interrupted || keep_pair(&scratch, pairs));
    tl_arena_free(&scratch);
    return ok;
}

// A command or a value that is no UTF-8 is stored as null.
static json_t *describe(const tl_pairs *pairs) {
    json_t *options = json_array();
    TL_EACH(const tl_stored_option, option, &pairs->file.options) {
        if (json_array_append_new(options, json_pack("{ss so?}", "name", option->name, "value",
                                                     json_string(option->value))) == 0)
            continue;
        json_decref(options);
        return NULL;
    }
    return json_pack("{ss si so? so? sf so}", "format", TL_PAIRS_FORMAT, "format_version", TL_PAIRS_VERSION,
                     "base", json_string(pairs->commands[TL_BASE]), "new",
                     json_string(pairs->commands[TL_NEW_SIDE]), "error_share", pairs->file.error_share,
                     "options", options);
}

bool tl_write_pairs_file(tl_diag *diag, const tl_pairs *pairs) {
    tl_arena scratch = tl_arena_new(diag);
    json_t *root = describe(pairs);
    char *text = root ? json_dumps(root, JSON_INDENT(2)) : NULL;
    const char *path = tl_format(&scratch, "%s/" TL_PAIRS_FILE, pairs->folder);
    tl_output *out = text && path ? tl_output_to_file(&scratch, path, 0600) : NULL;
    if (out) tl_print(out, "%s\n", text);
    bool ok = out ? tl_output_close(out) : tl_out_of_memory(diag);
    free(text);
    json_decref(root);
    tl_arena_free(&scratch);
    return ok;
}
