#include "cli/recording/runs.h"

#include "cli/console.h"
#include "cli/recording/summary.h"
#include "recorder/flight/follow.h"

typedef struct {
    tl_cli *cli;
    const char *name;
    bool follows;
} named_runs;

bool tl_record_one_run(tl_cli *cli, tl_record_options *options, tl_record_status *status) {
    tl_live_view view = tl_live_view_new(cli, options);
    options->observer = tl_live_observer(&view);
    bool ok = tl_record(cli->arena, options, status);
    ok = tl_print_record_summary(&view, status) && ok;
    tl_live_view_free(&view);
    return ok;
}

static void on_wait(void *context) {
    tl_say(NULL, NULL, "Waiting for %s. Ctrl-C stops.", ((const named_runs *)context)->name);
}

// The next run may do better.
static bool is_of_this_run(tl_error_code error) {
    return error == TL_ERROR_PROCESS_NOT_FOUND || error == TL_ERROR_ATTACH_FAILED;
}

// Each run has its own memory and its own warnings, since there may be no end to them.
static tl_stop_reason record_run(void *context, tl_record_options *options) {
    const named_runs *self = context;
    tl_record_status status;
    if (!self->follows) {
        tl_record_one_run(self->cli, options, &status);
        return status.stop;
    }
    tl_diag *whole = self->cli->diag;
    tl_diag diag = {.on_progress = whole->on_progress, .progress_context = whole->progress_context};
    tl_arena arena = tl_arena_new(&diag);
    tl_cli cli = *self->cli;
    cli.diag = &diag;
    cli.arena = &arena;
    tl_record_one_run(&cli, options, &status);
    for (size_t i = 0; i < diag.warning_count; i++)
        tl_say("warning", TL_YELLOW, "%s", diag.warnings[i].message);
    if (is_of_this_run(diag.error))
        tl_say("warning", TL_YELLOW, "%s", diag.message);
    else if (!tl_ok(&diag))
        tl_fail(whole, diag.error, "%s", diag.message);
    tl_arena_free(&arena);
    tl_diag_free(&diag);
    return status.was_told_to_stop ? TL_STOP_SIGNAL : status.stop;
}

bool tl_record_named_runs(tl_cli *cli, const char *name, bool follows, const tl_record_options *options) {
    named_runs self = {cli, name, follows};
    return tl_follow_program(cli->arena, &(tl_follow_plan){name, follows, &self, on_wait, record_run},
                             options);
}
