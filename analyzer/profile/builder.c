#include "analyzer/profile/builder.h"

#include "analyzer/profile/event_samples.h"
#include "analyzer/profile/kernel_time.h"
#include "analyzer/profile/sampled_time.h"
#include "analyzer/profile/thread_names.h"
#include "model/kernel_samples.h"

static bool is_sampled_time(tl_metric metric) {
    return metric == TL_METRIC_CPU || metric == TL_METRIC_WALL;
}

unsigned tl_details_for(tl_metric metric) {
    if (metric == TL_METRIC_ALLOC) return TL_READ_ALLOCATIONS | TL_READ_GC;
    return metric == TL_METRIC_EXCEPTIONS ? TL_READ_EXCEPTIONS : 0;
}

static bool is_sampled(const tl_trace *trace) {
    return trace->samples || trace->kernel;
}

static bool has_metric(const tl_trace *trace, tl_metric metric) {
    if (metric == TL_METRIC_WALL) return trace->ticks.count;
    return metric == TL_METRIC_CPU ? is_sampled(trace) : tl_event_sample_count(trace, metric);
}

static bool only_supports(const tl_trace *trace) {
    return trace->has_heap_walk || trace->is_sample_file;
}

// Of a process's captures without the metric, such as a trace and its rundown, at most the longest is a run.
static bool is_quiet_run(const tl_trace_array *traces, size_t index, tl_metric metric) {
    const tl_trace *trace = traces->items[index];
    if (is_sampled(trace) || only_supports(trace)) return is_sampled(trace);
    for (size_t i = 0; i < traces->count; i++) {
        const tl_trace *other = traces->items[i];
        if (!tl_same_process(&other->capture, &trace->capture)) continue;
        int longer = TL_COMPARE(other->capture.duration_ns, trace->capture.duration_ns);
        if (is_sampled(other) || has_metric(other, metric) ||
            (!only_supports(other) && (longer ? longer > 0 : i < index)))
            return false;
    }
    return true;
}

bool tl_trace_is_part(const tl_trace_array *traces, size_t index, tl_metric metric) {
    return has_metric(traces->items[index], metric) ||
           (tl_metric_is_occasional(metric) && is_quiet_run(traces, index, metric));
}

static bool uses_kernel_samples(const tl_profile *profile, const tl_trace *trace) {
    return profile->metric == TL_METRIC_CPU && trace->kernel;
}

static bool add_part(tl_profile *profile, const tl_trace *trace) {
    const tl_capture *capture = &trace->capture;
    const tl_part *last = profile->parts.count ? &TL_LAST(&profile->parts) : NULL;
    tl_part part = {.name = tl_profile_string(profile, capture->name),
                    .command_line = tl_profile_string(profile, trace->command_line),
                    .runtime = tl_profile_string(profile, trace->runtime),
                    .sampler = is_sampled_time(profile->metric) ? "runtime" : "",
                    .process_id = capture->process_id,
                    .processors = capture->processor_count,
                    .start_unix_ns = capture->start_unix_ns,
                    .start = last ? last->start + last->duration : 0,
                    .duration = capture->duration_ns,
                    .first_moment = (uint32_t)profile->times.count,
                    .lost_events = capture->lost_events,
                    .complete = tl_capture_is_complete(capture)};
    if (uses_kernel_samples(profile, trace)) {
        const tl_capture *sampled = trace->kernel->capture;
        part.sampler = "kernel";
        part.lost_events += sampled == capture ? 0 : sampled->lost_events;
        part.complete &= tl_capture_is_complete(sampled);
    }
    if (last && strcmp(last->sampler, part.sampler) != 0)
        return tl_fail(
            profile->arena->diag, TL_ERROR_USAGE,
            "%s was recorded with the %s's sampler and %s with the %s's, so their times cannot be added "
            "up. Give them one at a time.",
            last->name, last->sampler, capture->name, part.sampler);
    if (part.start > INT64_MAX / 4)
        return tl_fail(profile->arena->diag, TL_ERROR_DAMAGED_INPUT,
                       "%s: the captures' times add up to over 70 years. Record them again.", capture->name);
    return tl_ok(profile->arena->diag) && TL_PUSH(profile->arena, &profile->parts, part);
}

static bool add_samples(tl_arena *scratch, tl_profile *profile, const tl_trace *trace,
                        const tl_build_options *options, tl_profile_quality *quality) {
    if (uses_kernel_samples(profile, trace))
        return tl_add_kernel_time(scratch, profile, trace, options, quality);
    tl_stack_resolver resolver;
    if (!tl_stack_resolver_begin(scratch, trace, profile, &resolver)) return false;
    resolver.raw_frames = options->raw_frames;
    resolver.symbolizer.finder = options->symbols;
    return (is_sampled_time(profile->metric) ? tl_add_sampled_time : tl_add_event_samples)(profile, &resolver,
                                                                                           quality);
}

bool tl_profile_add_trace(tl_profile *profile, const tl_trace *trace, const tl_build_options *options,
                          tl_profile_quality *quality) {
    tl_arena scratch = tl_arena_new(profile->arena->diag);
    uint32_t first_thread = (uint32_t)profile->threads.count;
    bool ok = add_part(profile, trace) && add_samples(&scratch, profile, trace, options, quality) &&
              tl_name_threads(&scratch, profile, first_thread);
    tl_arena_free(&scratch);
    return ok;
}
