#include "library/report.h"

#include "base/text.h"
#include "cli/inputs.h"
#include "cli/output/page.h"

static const tl_option options[] = {
    {"output", 'o', "FILE", "The page to write (report.html); - is standard output"},
    {0},
};

// The options that change the profiles, as they were typed.
static const char *filters_of(tl_cli *cli) {
    static const char *const names[] = {"focus",  "ignore", "hide", "own-code",
                                        "thread", "from",   "to",   "raw-frames"};
    const char *text = "";
    TL_EACH(const tl_given_option, given, &cli->options) {
        for (size_t i = 0; text && i < TL_COUNT_OF(names); i++)
            if (strcmp(given->option->name, names[i]) == 0)
                text = tl_format(cli->arena, "%s%s--%s%s%s", text, *text ? " " : "", names[i],
                                 given->option->value ? " " : "", given->option->value ? given->value : "");
    }
    return text;
}

static bool write_file(tl_cli *cli, const tl_report_request *request, const char *path) {
    tl_output *out = tl_open_output(cli, path);
    if (!out) return false;
    tl_write_report(cli->inputs, request, out);
    if (!tl_output_close(out)) return false;
    tl_announce_page(cli, path, tl_output_size(out));
    return true;
}

static bool run(tl_cli *cli) {
    const char *path = tl_arg(cli, "output") ? tl_arg(cli, "output") : "report.html";
    if (!tl_require_inputs(cli) || !tl_check_page_path(cli, path)) return false;
    const char *first = cli->operands.items[0];
    tl_report_request request = {.filters = filters_of(cli),
                                 .title = strcmp(first, "-") == 0 ? "" : tl_base_name(first)};
    return request.filters && tl_read_profile_options(cli, &request.profile) &&
           tl_open_inputs(cli, TL_REPORT_NEEDS,
                          TL_REPORT_DETAILS | tl_details_for_request(&request.profile)) &&
           write_file(cli, &request, path);
}

const tl_command tl_command_report = {
    .name = "report",
    .topic = TL_TOPIC_SHARE,
    .rank = 1,
    .summary = "One HTML page with the findings, flame graphs, source and leaks",
    .usage = "[OPTIONS] FILE... [-o PAGE]",
    .details =
        "The page works offline and loads nothing. It holds every metric that was recorded; --metric "
        "chooses the one that is shown first. It also holds the source files that were found, so share it "
        "as you would share them.",
    .examples = "tracelift report app.trace -o report.html\n"
                "tracelift report app.nettrace heap-*.gcdump --symbols bin/Release --source src",
    .options = {options, tl_profile_options, tl_common_options},
    .run = run,
};
