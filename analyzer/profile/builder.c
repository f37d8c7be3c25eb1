#include "analyzer/profile/builder.h"

#include "analyzer/profile/computations.h"
#include "analyzer/profile/inlined.h"
#include "analyzer/profile/part_builder.h"
#include "analyzer/profile/thread_names.h"
#include "analyzer/requests/samples.h"
#include "dotnet/native_aot.h"
#include "model/kernel_samples.h"

#define SOURCE_OF(id, name, ...) [TL_METRIC_##id] = &tl_##name##_source,
static const tl_metric_source *const sources[TL_TRACE_METRIC_COUNT] = {TL_TRACE_METRICS(SOURCE_OF)};

unsigned tl_details_for(tl_metric metric) {
    return metric < TL_TRACE_METRIC_COUNT ? sources[metric]->details : 0;
}

static bool has_metric(const tl_trace *trace, tl_metric metric) {
    return metric < TL_TRACE_METRIC_COUNT && sources[metric]->is_in(trace);
}

static bool is_sampled(const tl_trace *trace) {
    return has_metric(trace, TL_METRIC_CPU);
}

static bool is_auxiliary(const tl_trace *trace) {
    return trace->has_heap_walk || trace->is_sample_file;
}

// A process may have several captures that lack the metric, such as a trace and its rundown. Only one of
// them stands for the process: the one with a sampler's samples, or else the longest.
static bool is_part_without_samples(const tl_trace_array *traces, size_t index, tl_metric metric) {
    const tl_trace *trace = traces->items[index];
    if (is_sampled(trace) || is_auxiliary(trace)) return is_sampled(trace);
    for (size_t i = 0; i < traces->count; i++) {
        const tl_trace *other = traces->items[i];
        if (!tl_same_process(&other->capture, &trace->capture)) continue;
        int longer = TL_COMPARE(other->capture.duration_ns, trace->capture.duration_ns);
        if (is_sampled(other) || has_metric(other, metric) ||
            (!is_auxiliary(other) && (longer ? longer > 0 : i < index)))
            return false;
    }
    return true;
}

bool tl_trace_is_part(const tl_trace_array *traces, size_t index, tl_metric metric) {
    return has_metric(traces->items[index], metric) ||
           (tl_metric_describe(metric)->is_occasional && is_part_without_samples(traces, index, metric));
}

static bool uses_kernel_samples(const tl_profile *profile, const tl_trace *trace) {
    return profile->metric == TL_METRIC_WALL ? tl_has_switches(trace)
                                             : profile->metric == TL_METRIC_CPU && trace->kernel;
}

static bool add_part(tl_profile *profile, const tl_trace *trace) {
    const tl_capture *capture = &trace->capture;
    const tl_part *last = profile->parts.count ? &TL_LAST(&profile->parts) : NULL;
    tl_part part = {.name = tl_profile_string(profile, capture->name),
                    .command_line = tl_profile_string(profile, trace->command_line),
                    .runtime = tl_profile_string(profile, trace->runtime),
                    .sampler = tl_metric_describe(profile->metric)->has_sampler ? "runtime" : "",
                    .process_id = capture->process_id,
                    .processors = capture->processor_count,
                    .start_unix_ns = capture->start_unix_ns,
                    .start = last ? last->start + last->duration : 0,
                    .duration = capture->duration_ns,
                    .first_moment = (uint32_t)profile->times.count,
                    .lost_events = capture->lost_events,
                    .is_native_aot = tl_is_native_aot(&trace->modules),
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

bool tl_profile_add_trace(tl_profile *profile, const tl_trace *trace, const tl_build_options *options,
                          tl_profile_quality *quality) {
    tl_arena scratch = tl_arena_new(profile->arena->diag);
    tl_part_builder builder = {
        .scratch = &scratch, .profile = profile, .trace = trace, .options = options, .quality = quality};
    uint32_t first_thread = (uint32_t)profile->threads.count;
    size_t first_sample = profile->all_samples.count;
    bool ok = add_part(profile, trace) && sources[profile->metric]->add_samples(&builder) &&
              (options->raw_frames || tl_charge_async_machinery(&scratch, profile, first_sample)) &&
              tl_name_threads(&scratch, profile, first_thread, first_sample) &&
              tl_link_samples_to_requests(&builder, first_sample);
    if (ok && !options->is_auxiliary) tl_warn_of_inlined_handlers(profile, first_sample);
    tl_arena_free(&scratch);
    return ok;
}
