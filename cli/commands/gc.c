#include "library/gc.h"
#include "cli/inputs.h"
#include "cli/output/results.h"
#include "writers/results/gc.h"

enum {
    DEFAULT_ROWS = 20
};

static bool run(tl_cli *cli) {
    tl_printer printer = tl_printer_of(cli);
    bool for_people = printer.format == TL_FORMAT_TEXT || printer.format == TL_FORMAT_MARKDOWN;
    size_t rows = tl_row_limit(cli, for_people ? DEFAULT_ROWS : 0);
    tl_gc_result result;
    if (!tl_open_inputs(cli, TL_NEED_WALK_EVENTS, TL_READ_GC) ||
        !tl_query_gc(cli->inputs, cli->arena, rows, &result))
        return false;
    tl_write_gc(&printer, &result);
    return tl_ok(cli->diag);
}

const tl_command tl_command_gc = {
    .name = "gc",
    .topic = TL_TOPIC_MEMORY,
    .rank = 8,
    .summary = "Garbage collections, their pauses, and the allocation rate",
    .usage = "[OPTIONS] FILE...",
    .details = "-n keeps the collections that paused longest. JSON and CSV list all by default.",
    .examples = "tracelift gc app.nettrace\n"
                "tracelift gc app.nettrace --format csv > collections.csv",
    .options = {tl_row_options, tl_process_options, tl_format_options, tl_common_options},
    .run = run,
};
