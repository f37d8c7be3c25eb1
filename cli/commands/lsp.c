#include "cli/inputs.h"
#include "cli/output/results.h"
#include "lsp/server.h"

static const tl_option options[] = {
    {"stdio", 0, NULL, "Changes nothing; some editors add it to every server's command"}, {0}};

static bool run(tl_cli *cli) {
    tl_profile_request request;
    tl_open_options inputs = tl_read_open_options(cli, 0, 0);
    if (!tl_read_profile_options(cli, &request)) return false;
    TL_EACH(const char *const, path, &cli->operands) {
        if (tl_is_pipe(*path))
            return tl_fail(cli->diag, TL_ERROR_USAGE, "lsp needs files or folders, and %s is a pipe.", *path);
    }
    cli->gate_tripped = !tl_serve_editor(TL_STANDARD_INPUT, cli->out, &inputs, &request);
    return true;
}

const tl_command tl_command_lsp = {
    .name = "lsp",
    .topic = TL_TOPIC_SHARE,
    .rank = 5,
    .summary = "Show hot lines and leaks in an editor, as a language server",
    .usage = "[OPTIONS] [FILE...]",
    .details =
        "An editor starts it, and talks to it on standard input and output. It gives a line's share as an "
        "inlay hint, a function's as a code lens, callers and callees on hover, and leaks as diagnostics. It "
        "follows a recording as it grows, and waits for one that is not there yet.",
    .examples = "tracelift lsp app.trace\n"
                "tracelift lsp app.trace --metric alloc",
    .options = {options, tl_profile_options, tl_common_options},
    .run = run,
};
