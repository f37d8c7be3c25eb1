#include "analyzer/profile/builder.h"

#include "analyzer/profile/event_samples.h"
#include "analyzer/profile/sampled_time.h"
#include "analyzer/profile/thread_names.h"

static bool is_sampled_time(tl_metric metric) {
    return metric == TL_METRIC_CPU || metric == TL_METRIC_WALL;
}

unsigned tl_details_for(tl_metric metric) {
    if (metric == TL_METRIC_ALLOC) return TL_READ_ALLOCATIONS | TL_READ_GC;
    return metric == TL_METRIC_EXCEPTIONS ? TL_READ_EXCEPTIONS : 0;
}

bool tl_trace_has_metric(const tl_trace *trace, tl_metric metric) {
    return is_sampled_time(metric) ? trace->samples : tl_event_sample_count(trace, metric);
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
    if (part.start > INT64_MAX / 4)
        return tl_fail(profile->arena->diag, TL_ERROR_DAMAGED_INPUT,
                       "%s: the captures' times add up to over 70 years. Record them again.", capture->name);
    return tl_ok(profile->arena->diag) && TL_PUSH(profile->arena, &profile->parts, part);
}

bool tl_profile_add_trace(tl_profile *profile, const tl_trace *trace, const tl_build_options *options,
                          tl_profile_quality *quality) {
    tl_arena scratch = tl_arena_new(profile->arena->diag);
    tl_stack_resolver resolver;
    uint32_t first_thread = (uint32_t)profile->threads.count;
    bool ok = add_part(profile, trace) && tl_stack_resolver_begin(&scratch, trace, profile, &resolver);
    resolver.raw_frames = options->raw_frames;
    resolver.symbolizer.finder = options->symbols;
    ok = ok &&
         (is_sampled_time(profile->metric) ? tl_add_sampled_time : tl_add_event_samples)(profile, &resolver,
                                                                                         quality) &&
         tl_name_threads(&scratch, profile, first_thread);
    tl_arena_free(&scratch);
    return ok;
}
