#include "writers/results/info.h"
#include "cli/inputs.h"
#include "cli/output/results.h"
#include "library/overview.h"

static bool run(tl_cli *cli) {
    tl_printer printer = tl_printer_of(cli);
    tl_overview overview;
    if (!tl_open_inputs(cli, TL_NEEDS_OF_OVERVIEW, 0) ||
        !tl_query_overview(cli->inputs, cli->arena, &overview))
        return false;
    tl_write_info(&printer, &overview);
    return tl_ok(cli->diag);
}

const tl_command tl_command_info = {
    .name = "info",
    .topic = TL_TOPIC_TIME,
    .rank = 0,
    .summary = "What is in a capture, and whether it can be trusted",
    .usage = "[OPTIONS] FILE...",
    .examples = "tracelift info app.nettrace\n"
                "tracelift info app.trace/ --json --strict",
    .options = {tl_process_options, tl_symbol_options, tl_format_options, tl_common_options},
    .run = run,
};
