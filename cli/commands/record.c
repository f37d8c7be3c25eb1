#include "base/os/strings.h"
#include "base/units.h"
#include "cli/recording/flight_options.h"
#include "cli/recording/options.h"
#include "cli/recording/runs.h"
#include "recorder/kernel/sampler.h"
#include "recorder/os/system.h"

enum {
    SHORTEST_INTERVAL_MS = 100,
    SHORTEST_START_SECONDS = 5
};

static const tl_option options[] = {
    {"duration", 'd', "TIME", "Stop after this long"},
    {"max-size", 0, "SIZE", "Stop when the recording reaches this size"},
    {"heap-every", 0, "TIME", "Take a heap snapshot at this interval"},
    {"no-cpu", 0, NULL, "Take no CPU samples"},
    {"sampler", 0, "auto|kernel|runtime",
     "Who samples: the kernel is exact, and the runtime needs no rights; auto is the kernel where allowed"},
    {"rate", 0, "HZ", "The kernel's samples per second that a thread runs (default 1000)"},
    {"alloc", 0, NULL, "Also record the stacks that allocate"},
    {"requests", 0, NULL,
     "Also record each request with its awaits and calls, which costs CPU time per request"},
    {"providers", 0, "LIST", "Further providers, as Name[:Keywords[:Level[:key=value;...]]],..."},
    {"exact-frames", 0, NULL,
     "Launch without profile-guided inlining and precompiled code, which hide frames and lines"},
    {"children", 0, NULL, "Also record the .NET processes that it starts, such as benchmarks and test hosts"},
    {"wait", 0, NULL,
     "Let a launched program run on after --duration or --max-size; with -n, wait for the program to start"},
    {0},
};

// Samples of two samplers in one recording would make it unreadable.
static bool follow_sampler_provider(tl_cli *cli, tl_record_options *record) {
    TL_EACH(const tl_provider_config, provider, &record->providers) {
        if (tl_compare_any_case(provider->name, TL_SAMPLER_PROVIDER) != 0) continue;
        if (record->sampler == TL_SAMPLER_KERNEL || tl_flag(cli, "rate"))
            return tl_fail(cli->diag, TL_ERROR_USAGE,
                           "%s is the runtime's sampler, and a recording has only one. Leave it out of "
                           "--providers, or leave out --sampler and --rate.",
                           TL_SAMPLER_PROVIDER);
        record->sampler = TL_SAMPLER_RUNTIME;
    }
    return true;
}

// The duration counts from the program's start. It bounds the wait for that too, but a start takes a while.
static int64_t start_timeout(tl_cli *cli, const tl_recorder_request *request) {
    if (tl_flag(cli, "timeout")) return request->timeout;
    int64_t duration = tl_arg_duration(cli, "duration", 0);
    return duration ? TL_MAX(duration, (int64_t)SHORTEST_START_SECONDS * TL_NS_PER_SECOND) : 0;
}

static bool read_options(tl_cli *cli, tl_recorder_request *request, tl_record_options *record) {
    bool launches = cli->operands.count;
    if (!tl_read_recorder_options(cli, launches, request)) return false;
    *record = (tl_record_options){
        .command = cli->operands,
        .exact_frames = tl_flag(cli, "exact-frames"),
        .children = tl_flag(cli, "children"),
        .wait = tl_flag(cli, "wait"),
        .cpu = !tl_flag(cli, "no-cpu"),
        .sampler = tl_chosen_sampler(cli, TL_SAMPLER_AUTO),
        .rate = (unsigned)tl_arg_count(cli, "rate", TL_USUAL_SAMPLE_RATE, TL_HIGHEST_SAMPLE_RATE),
        .keeps_rate = tl_flag(cli, "rate"),
        .alloc = tl_flag(cli, "alloc"),
        .requests = tl_flag(cli, "requests"),
        .heap_every = tl_arg_duration(cli, "heap-every", 0),
        .snapshot = request->snapshot,
        .duration = tl_arg_duration(cli, "duration", 0),
        .max_size = tl_arg_size(cli, "max-size", 0),
        .timeout = request->timeout,
        .start_timeout = start_timeout(cli, request),
        .recording = request->recording,
    };
    if (!tl_read_flight_options(cli, &record->flight)) return false;
    record->requests |= tl_has_trigger(&record->flight.rules, TL_TRIGGER_REQUEST);
    tl_string_array lists = tl_arg_list(cli, "providers");
    TL_EACH(const char *const, list, &lists) {
        if (!tl_parse_providers(cli->arena, *list, &record->providers)) return false;
    }
    if (tl_flag(cli, "duration") && record->duration <= 0)
        return tl_bad_value(cli, "duration", "a time above 0");
    if (tl_flag(cli, "max-size") && record->max_size <= 0)
        return tl_bad_value(cli, "max-size", "a size above 0");
    if (tl_flag(cli, "heap-every") && record->heap_every < (int64_t)SHORTEST_INTERVAL_MS * TL_NS_PER_MS)
        return tl_bad_value(cli, "heap-every", "a time of 100ms or more");
    if (!record->rate) return tl_bad_value(cli, "rate", "a number above 0");
    if (!record->cpu && (tl_flag(cli, "rate") || tl_flag(cli, "sampler")))
        return tl_fail(cli->diag, TL_ERROR_USAGE,
                       "--no-cpu takes no samples, so leave out --sampler and --rate.");
    if (tl_flag(cli, "rate") && record->sampler == TL_SAMPLER_RUNTIME)
        return tl_fail(cli->diag, TL_ERROR_USAGE,
                       "the runtime's sampler has a fixed rate. Leave out --rate, or use --sampler kernel.");
    if (record->children && tl_is_flight(&record->flight))
        return tl_fail(cli->diag, TL_ERROR_USAGE,
                       "--keep and --trigger are for one process, since there may be no end to its children. "
                       "Leave out --children.");
    if (tl_flag(cli, "follow") && !request->name)
        return tl_fail(cli->diag, TL_ERROR_USAGE,
                       "--follow finds the program by its name: give that with -n.");
    if (!launches && (record->exact_frames || (record->wait && !request->name)))
        return tl_fail(cli->diag, TL_ERROR_USAGE,
                       "--%s is for a program that tracelift launches: give its command after --.",
                       record->exact_frames ? "exact-frames" : "wait");
    if (!record->cpu && !record->alloc && !record->requests && !record->heap_every &&
        !record->providers.count && !record->flight.rules.count)
        return tl_fail(cli->diag, TL_ERROR_USAGE,
                       "--no-cpu leaves nothing to record. Add --heap-every, --alloc or --providers.");
    return follow_sampler_provider(cli, record) && tl_ok(cli->diag);
}

static bool record_program(tl_cli *cli) {
    tl_recorder_request request;
    tl_record_options record;
    tl_process process;
    if (!read_options(cli, &request, &record)) return false;
    if (request.name && (record.wait || tl_flag(cli, "follow")))
        return tl_record_named_runs(cli, request.name, tl_flag(cli, "follow"), &record);
    if (!record.command.count) {
        if (!tl_find_requested_process(cli, &request, &process)) return false;
        record.process = &process;
    }
    tl_record_status status;
    return tl_record_one_run(cli, &record, &status);
}

static bool run(tl_cli *cli) {
    tl_keep_little_memory();
    return tl_recorder_outcome(cli->diag, record_program(cli));
}

const tl_command tl_command_record = {
    .name = "record",
    .topic = TL_TOPIC_RECORD,
    .rank = 2,
    .summary = "Record a running .NET program, or launch one",
    .usage = "-o DIR [OPTIONS] (-p PID | -n NAME | -- COMMAND...)",
    .details = "Records CPU samples with their lines, collections, exceptions and lock waits, until Ctrl-C, "
               "a limit or the "
               "program's exit. Every other command can read the folder while it grows.",
    .examples = "tracelift record -o app.trace -- dotnet app.dll\n"
                "tracelift record -o app.trace -p 4711 --duration 30s\n"
                "tracelift record -o app.trace -n storefront --heap-every 10s --no-cpu\n"
                "tracelift record -o app.trace -p 4711 --keep 5m --trigger memory=80% --trigger signal",
    .options = {options, tl_flight_option_list, tl_recorder_options},
    .run = run,
};
