#include "cli/input/profile.h"

#include "analyzer/anchors/allocations.h"
#include "analyzer/profile/timeline.h"
#include "base/units.h"
#include "cli/input/pprof.h"
#include "cli/input/recording_advice.h"
#include "cli/input/symbols.h"

static const double NOTABLE_UNKNOWN_SHARE = 0.1, NOTABLE_CAPPED_SHARE = 0.1;

const tl_option tl_profile_options[] = {
    {"metric", 'm', TL_METRIC_CHOICES,
     "What to measure: time running (the default), all time, bytes allocated, throws, or waits for a lock"},
    {"focus", 0, "PATTERN", "Keep only stacks with a function that matches (PCRE2)"},
    {"ignore", 0, "PATTERN", "Drop stacks with a function that matches"},
    {"hide", 0, "PATTERN", "Take matching functions out of the stacks; their time goes to the caller"},
    {"thread", 0, "ID|PATTERN", "Keep only these threads; may be repeated"},
    TL_PROCESS_OPTION,
    {"from", 0, "TIME", "Start this far into the recording: 1.5s, 200ms"},
    {"to", 0, "TIME", "End this far into the recording"},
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
    filter->threads = tl_arg_list(cli, "thread");
    filter->from = tl_arg_duration(cli, "from", 0);
    filter->to = tl_arg_duration(cli, "to", INT64_MAX);
    return tl_ok(cli->diag) && tl_filter_check(cli->diag, filter);
}

static void warn_of_quality(tl_diag *diag, const tl_profile *profile, const tl_profile_quality *quality) {
    if (!profile->parts.count) return;
    const char *name = profile->parts.count == 1 ? profile->parts.items[0].name : "the captures";
    double unknown = quality->frames ? (double)quality->unknown_frames / (double)quality->frames : 0;
    if (unknown >= NOTABLE_UNKNOWN_SHARE)
        tl_warn(
            diag, "UNKNOWN_FRAMES",
            "%s of the frames in %s have no name. Most names come from the rundown that ends a recording: "
            "stop the recording before the program is killed, or add a capture of the same process that has "
            "one.",
            tl_show_percent(unknown).text, name);
    int64_t sampled = profile->weight_sums.count ? TL_LAST(&profile->weight_sums) : 0;
    if ((double)quality->capped_ns > NOTABLE_CAPPED_SHARE * ((double)sampled + (double)quality->capped_ns))
        tl_warn(diag, "SAMPLER_GAPS",
                "the sampler did not run for %s of %s (long pauses, or a busy machine), and that time is in "
                "no total.",
                tl_show_duration(quality->capped_ns).text, name);
}

static bool name_allocated_types(tl_profile *profile, tl_symbol_store *symbols) {
    if (profile->metric != TL_METRIC_ALLOC || tl_profile_is_empty(profile) || !symbols) return true;
    tl_arena scratch = tl_arena_new(profile->arena->diag);
    tl_own_program program;
    bool ok = tl_load_own_program(&scratch, symbols, &program) && tl_name_allocated_types(profile, &program);
    tl_arena_free(&scratch);
    return ok;
}

bool tl_profile_from_traces(tl_arena *arena, const tl_trace_set *set, const tl_profile_request *request,
                            tl_profile *profile, tl_profile_quality *quality) {
    tl_profile_quality found = {0};
    tl_build_options build = request->build;
    build.symbols = tl_symbol_finder_of(set->symbols);
    *profile = tl_profile_new(arena, tl_metric_of_inputs(set, request));
    for (size_t i = 0; i < set->traces.count; i++) {
        const tl_trace *trace = set->traces.items[i];
        if (profile->metric == TL_METRIC_WALL && trace->kernel && !trace->ticks.count &&
            !request->metric_is_optional)
            return tl_fail(
                arena->diag, TL_ERROR_NO_DATA,
                "%s was recorded with the kernel's sampler, which sees a thread only while it runs. "
                "--metric wall needs `tracelift record --sampler runtime`.",
                trace->capture.name);
        if (tl_trace_is_part(&set->traces, i, profile->metric) &&
            !tl_profile_add_trace(profile, trace, &build, &found))
            return false;
    }
    warn_of_quality(arena->diag, profile, &found);
    if (quality) *quality = found;
    return name_allocated_types(profile, set->symbols) && tl_append_pprofs(set, request, profile) &&
           tl_filter_profile(profile, &request->filter) && tl_ok(arena->diag);
}

bool tl_explain_emptiness(const tl_trace_set *set, const char *name, const tl_profile_request *request,
                          const tl_profile *profile) {
    tl_diag *diag = set->arena->diag;
    if (!set->traces.count && !set->pprofs.count)
        return tl_fail(diag, TL_ERROR_NO_DATA,
                       "%s is a heap snapshot, not a trace. Read it with `tracelift heap`.", name);
    const char *elsewhere = profile->parts.count ? NULL : tl_where_samples_are(set->arena, name);
    if (!profile->times.count && request->metric > TL_METRIC_WALL)
        tl_warn(diag, "NO_SAMPLES", "%s %s", name, tl_how_to_record(request->metric));
    else if (elsewhere)
        tl_warn(diag, "NO_SAMPLES", "%s %s", name, elsewhere);
    else if (!profile->parts.count)
        tl_warn(diag, "NO_SAMPLES",
                "%s has no samples; it holds %s. To get samples, use `tracelift record`, or "
                "`dotnet-trace collect --providers Microsoft-DotNETCore-SampleProfiler`.",
                name, tl_describe_contents(set->arena, set));
    else if (!profile->times.count)
        tl_warn(diag, "ALL_IDLE",
                "no thread ran, so there is no CPU time. To see where they wait, record with --sampler "
                "runtime and "
                "use --metric wall.");
    else if (profile->all_samples.count)
        tl_warn(diag, "ALL_IDLE",
                "every thread was waiting or in native code%s, so there is no CPU time. --metric wall shows "
                "where.",
                tl_filter_is_set(&request->filter) ? " in the samples that the filters keep" : "");
    else
        tl_warn(diag, "ALL_FILTERED", "the filters leave no samples of the %s that %s covers.",
                tl_show_duration(profile->parts.items[0].duration).text, profile->parts.items[0].name);
    return tl_ok(diag);
}

// With `only_heaps`, an input that has heap snapshots and no samples sets that instead of being explained.
static bool load_profile(tl_cli *cli, tl_arena *arena, tl_trace_set set, const char *const *paths,
                         size_t count, bool with_timelines, tl_profile *profile, bool *only_heaps) {
    tl_profile_request request;
    tl_arena traces = tl_arena_new(cli->diag);
    set.arena = &traces;
    set.process_id = tl_chosen_process(cli);
    bool ok = tl_read_profile_options(cli, &request);
    set.details |= tl_details_for(request.metric) | (with_timelines ? TL_READ_TIMELINE | TL_READ_GC : 0);
    ok = ok && tl_load_traces(paths, count, &set) &&
         tl_profile_from_traces(arena, &set, &request, profile, NULL) &&
         (!with_timelines || tl_add_timelines(profile, &set.traces, &request.filter));
    if (ok && only_heaps)
        *only_heaps = !profile->parts.count && !request.metric_is_given && tl_has_heap_snapshots(&set);
    if (ok && tl_profile_is_empty(profile) && !(only_heaps && *only_heaps))
        ok = tl_explain_emptiness(&set, count == 1 ? paths[0] : "the input", &request, profile);
    if (ok) tl_keep_filtered_durations(profile, &request.filter);
    tl_arena_free(&traces);
    return ok;
}

bool tl_load_profile_with(tl_cli *cli, tl_arena *arena, tl_symbol_store *symbols, const char *const *paths,
                          size_t count, tl_profile *profile) {
    return load_profile(cli, arena, (tl_trace_set){.symbols = symbols}, paths, count, false, profile, NULL);
}

bool tl_load_profile_to_export(tl_cli *cli, tl_trace_set set, bool with_timelines, tl_profile *profile,
                               bool *only_heaps) {
    tl_arena scratch = tl_arena_new(cli->diag);
    if (!set.symbols) set.symbols = tl_open_symbol_store(cli, &scratch);
    bool ok = set.symbols && load_profile(cli, cli->arena, set, cli->operands.items, cli->operands.count,
                                          with_timelines, profile, only_heaps);
    tl_arena_free(&scratch);
    return ok;
}

bool tl_load_profile_from(tl_cli *cli, tl_arena *arena, const char *const *paths, size_t count,
                          tl_profile *profile) {
    tl_arena scratch = tl_arena_new(cli->diag);
    tl_symbol_store *symbols = tl_open_symbol_store(cli, &scratch);
    bool ok = symbols && tl_load_profile_with(cli, arena, symbols, paths, count, profile);
    tl_arena_free(&scratch);
    return ok;
}

bool tl_load_self_times(tl_cli *cli, const char *path, tl_profile *profile) {
    return load_profile(cli, cli->arena, (tl_trace_set){.details = TL_READ_LEAVES_ONLY}, &path, 1, false,
                        profile, NULL);
}

bool tl_load_profile(tl_cli *cli, tl_profile *profile) {
    return tl_require_inputs(cli) &&
           tl_load_profile_from(cli, cli->arena, cli->operands.items, cli->operands.count, profile);
}
