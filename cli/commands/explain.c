#include "cli/inputs.h"
#include "cli/output/results.h"
#include "library/findings.h"
#include "writers/results/findings.h"

enum {
    NO_GATE = -1,
    GATE_ON_NOTES = 1
};

static const tl_option options[] = {
    {"fail-on", 0, "problem|note", "Exit with 1 if a finding has at least this severity"},
    {"format", 0, TL_TABLE_FORMATS "|quickfix", "How to print the result; quickfix is for an editor"},
    {0},
};

static bool run(tl_cli *cli) {
    tl_printer printer = tl_printer_of(cli);
    int gate = tl_arg_choice(cli, "fail-on", NO_GATE);
    tl_explanation explanation;
    if (!tl_open_inputs(cli, TL_EXPLAIN_NEEDS, TL_EXPLAIN_DETAILS) ||
        !tl_query_findings(cli->inputs, cli->arena, (tl_known_results){0}, &explanation))
        return false;
    if (gate != NO_GATE &&
        !tl_check_findings_gate(cli->inputs, &explanation, gate == GATE_ON_NOTES, &cli->gate_tripped))
        return false;
    tl_write_explanation(&printer, &(tl_findings_view){&explanation, cli->operands});
    return tl_ok(cli->diag);
}

const tl_command tl_command_explain = {
    .name = "explain",
    .topic = TL_TOPIC_TIME,
    .rank = -1,
    .summary = "What went wrong: the few findings that matter, and where to look next",
    .usage = "[OPTIONS] FILE...",
    .details =
        "A problem is worth fixing, and a note is worth knowing. It also lists what the input does not "
        "allow it to check. `tracelift FILE` alone means the same.",
    .examples = "tracelift explain app.trace\n"
                "tracelift explain app.trace --fail-on problem --format markdown",
    .options = {options, tl_symbol_options, tl_process_options, tl_common_options},
    .run = run,
};
