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

bool tl_trace_has_metric(const tl_trace *trace, tl_metric metric) {
    if (metric == TL_METRIC_WALL) return trace->ticks.count;
    return metric == TL_METRIC_CPU ? trace->samples || trace->kernel : tl_event_sample_count(trace, metric);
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
