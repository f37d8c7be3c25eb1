#include "cli/inputs.h"
#include "cli/values.h"

// clang-format off
#define PROCESS_OPTION {"pid", 0, "PID", "Read only this process, where the captures hold several"}
// clang-format on

const tl_option tl_symbol_options[] = {TL_SYMBOL_OPTIONS, {0}};
const tl_option tl_process_options[] = {PROCESS_OPTION, {0}};
const tl_option tl_snapshot_options[] = {
    {"snapshot", 0, "N", "Which of several snapshots, counting from 1; by default the last whole one"}, {0}};

const tl_option tl_profile_options[] = {
    {"metric", 'm', TL_METRIC_CHOICES,
     "What to measure: time running (the default), all time, bytes allocated, throws, waits for a lock, "
     "compiling, or time blocked"},
    {"focus", 0, "PATTERN", "Keep only stacks with a function that matches (PCRE2)"},
    {"ignore", 0, "PATTERN", "Drop stacks with a function that matches"},
    {"hide", 0, "PATTERN", "Take matching functions out of the stacks; their time goes to the caller"},
    {"own-code", 0, NULL, "Charge all other code to the nearest function of yours that calls it"},
    {"thread", 0, "ID|PATTERN", "Keep only these threads; may be repeated"},
    {"endpoint", 0, "PATTERN", "Keep only what threads did for requests to these endpoints; may be repeated"},
    PROCESS_OPTION,
    {"from", 0, "TIME", "Start this far into the recording: 1.5s, 200ms; -60s counts from its end"},
    {"to", 0, "TIME", "End this far into the recording, or with a minus sign before its end"},
    {"raw-frames", 0, NULL, "Show the frames in which the runtime took a sample or raised an event"},
    TL_SYMBOL_OPTIONS,
    {0},
};

const char *tl_joined_patterns(tl_cli *cli, const char *name) {
    tl_string_array patterns = tl_arg_list(cli, name);
    const char *joined = patterns.count ? patterns.items[0] : NULL;
    for (size_t i = 1; joined && i < patterns.count; i++)
        joined = tl_format(cli->arena, "%s\n%s", joined, patterns.items[i]);
    return joined;
}

bool tl_read_profile_options(tl_cli *cli, tl_profile_request *request) {
    *request = (tl_profile_request){.metric = (tl_metric)tl_arg_choice(cli, "metric", TL_METRIC_CPU),
                                    .metric_is_given = tl_flag(cli, "metric")};
    request->build = (tl_build_options){.raw_frames = tl_flag(cli, "raw-frames")};
    tl_filter *filter = &request->filter;
    filter->focus = tl_joined_patterns(cli, "focus");
    filter->ignore = tl_joined_patterns(cli, "ignore");
    filter->hide = tl_joined_patterns(cli, "hide");
    filter->endpoint = tl_joined_patterns(cli, "endpoint");
    filter->own_code = tl_flag(cli, "own-code");
    filter->threads = tl_arg_list(cli, "thread");
    filter->from = tl_arg_offset(cli, "from", 0);
    filter->to = tl_arg_offset(cli, "to", INT64_MAX);
    return tl_ok(cli->diag) && tl_filter_check(cli->diag, filter);
}

size_t tl_snapshot_number(tl_cli *cli) {
    size_t number = (size_t)tl_arg_count(cli, "snapshot", 0, UINT32_MAX);
    // No snapshot has this number either, so the error can say how many there are.
    return !number && tl_flag(cli, "snapshot") ? SIZE_MAX : number;
}

tl_open_options tl_read_open_options(tl_cli *cli, unsigned needs, unsigned details) {
    // The recorder's --pid is the id outside a container, and its recordings hold one process anyway.
    bool chooses_process = cli->command->topic != TL_TOPIC_RECORD;
    return (tl_open_options){.paths = cli->operands,
                             .symbol_folders = tl_arg_list(cli, "symbols"),
                             .source_folders = tl_arg_list(cli, "source"),
                             .process_id =
                                 chooses_process ? (uint32_t)tl_arg_count(cli, "pid", 0, INT32_MAX) : 0,
                             .snapshot_number = tl_snapshot_number(cli),
                             .needs = needs,
                             .details = details};
}

tl_catalogue *tl_open_inputs(tl_cli *cli, unsigned needs, unsigned details) {
    tl_open_options options = tl_read_open_options(cli, needs, details);
    if (!tl_ok(cli->diag) || !tl_require_inputs(cli)) return NULL;
    return cli->inputs = tl_open_catalogue(cli->diag, &options);
}

bool tl_open_for_profile(tl_cli *cli, tl_profile_request *request) {
    return tl_require_inputs(cli) && tl_read_profile_options(cli, request) &&
           tl_open_inputs(cli, TL_NEED_TRACES, tl_details_for_request(request));
}

const tl_heap *tl_load_heap(tl_cli *cli, unsigned needs) {
    if (!tl_open_inputs(cli, TL_NEED_ONE_GRAPH | needs, 0)) return NULL;
    return tl_query_chosen_heap(cli->inputs, tl_snapshot_number(cli));
}
