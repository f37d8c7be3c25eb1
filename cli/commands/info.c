#include "cli/results.h"
#include "readers/input/inputs.h"
#include "readers/nettrace/nettrace.h"

static bool count_events(void *context, const tl_input *input) {
    tl_cli *cli = context;
    tl_capture capture;
    if (input->kind != TL_INPUT_NETTRACE) return true;
    if (!tl_read_nettrace(cli->arena, input->stream, &(tl_nettrace_readers){0}, &capture)) return false;
    tl_print_note(cli, "%s: %s events in %s", capture.name, tl_show_count((int64_t)capture.events).text,
                  tl_show_duration(capture.duration_ns).text);
    return tl_report_capture_damage(cli->diag, &capture, "later ones are missing.");
}

static bool run(tl_cli *cli) {
    if (!tl_require_inputs(cli)) return false;
    TL_EACH(const char *const, path, &cli->operands) {
        if (!tl_visit_inputs(cli->diag, *path, count_events, cli)) return false;
    }
    return true;
}

const tl_command tl_command_info = {
    .name = "info",
    .topic = TL_TOPIC_TIME,
    .rank = 0,
    .summary = "What is in a capture, and whether it can be trusted",
    .usage = "FILE...",
    .examples = "tracelift info app.nettrace",
    .options = {tl_common_options},
    .run = run,
};
