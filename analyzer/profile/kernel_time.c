#include "analyzer/profile/kernel_time.h"

#include "analyzer/profile/system_names.h"
#include "analyzer/profile/thread_jobs.h"
#include "dotnet/jobs.h"
#include "model/frame_marks.h"

enum {
    PROGRESS_EVERY = 1 << 14,
};

// A sample without a managed frame.
typedef struct {
    size_t index;
    const char *thread_name;
} native_sample;

typedef struct {
    tl_part_builder *builder;
    const tl_kernel_samples *kernel;
    tl_system_names names;
    TL_ARRAY(native_sample) native_samples;
    tl_map rooted_stacks;
    tl_thread_jobs jobs;
    tl_u32_array frames;
    size_t snapshots_passed;
} time_adder;

// Without a managed frame, only its thread's name tells what a stack is: the JIT's, say, or the collector's.
static uint32_t under_thread_name(time_adder *adder, uint32_t stack, uint32_t thread, const char *name) {
    tl_arena *scratch = adder->builder->scratch;
    tl_profile *profile = adder->builder->profile;
    uint32_t *rooted = tl_map_at(scratch, &adder->rooted_stacks, tl_pair(stack, thread));
    if (!rooted) return TL_NONE;
    if (*rooted != TL_NONE) return *rooted;
    const char *label = tl_format(scratch, "[%s]", name);
    uint32_t root = label ? tl_profile_add_named_frame(profile, label) : TL_NONE;
    tl_stack native = tl_profile_stack(profile, stack);
    if (root == TL_NONE || !TL_RESERVE(scratch, &adder->frames, native.depth + 1)) return TL_NONE;
    memcpy(adder->frames.items, native.frames, native.depth * sizeof *native.frames);
    adder->frames.items[native.depth] = root;
    return *rooted = tl_profile_add_stack(profile, adder->frames.items, native.depth + 1);
}

// Times must not go back from call to call.
static bool is_during_snapshot(time_adder *adder, int64_t time) {
    const tl_time_span *spans = adder->builder->trace->snapshot_spans.items;
    size_t count = adder->builder->trace->snapshot_spans.count;
    while (adder->snapshots_passed < count && spans[adder->snapshots_passed].end < time)
        adder->snapshots_passed++;
    return adder->snapshots_passed < count && spans[adder->snapshots_passed].start <= time;
}

// What the runtime does only because it is recorded: it sets up its EventSources, sends events, lists its
// methods and walks the heap.
static bool is_tracers_work(time_adder *adder, uint32_t thread_id, const char *thread_name,
                            const tl_resolved_stack *stack, int64_t time) {
    const tl_trace *trace = adder->builder->trace;
    return stack->is_tracers || (thread_id == trace->rundown_thread_id && time >= trace->rundown_start) ||
           (thread_name && strcmp(thread_name, TL_TRACER_THREAD) == 0) ||
           (!stack->has_managed && is_during_snapshot(adder, time));
}

static tl_category job_of_thread(time_adder *adder, uint32_t thread_id, const char *name, int64_t time) {
    tl_category job = tl_job_at(&adder->jobs, thread_id, time);
    return job || !name ? job : tl_job_of_thread(name);
}

static bool add_sample(time_adder *adder, const tl_kernel_sample *sampled) {
    tl_part_builder *builder = adder->builder;
    int64_t time = sampled->time + tl_kernel_clock_shift(builder->trace);
    int64_t weight = adder->kernel->period * sampled->periods;
    const char *name = tl_given_name_of(&adder->names, sampled->thread_id);
    tl_category job = job_of_thread(adder, sampled->thread_id, name, time);
    const tl_resolved_stack *stack =
        tl_resolve_sample(&builder->resolver, sampled->stack, time, sampled->thread_id, job);
    if (!stack) return false;
    if (!builder->options->raw_frames && is_tracers_work(adder, sampled->thread_id, name, stack, time)) {
        tl_note_tracers_work(builder, 1, weight);
        return true;
    }
    tl_note_stack_quality(builder, sampled->stack, stack, 1);
    tl_single_sample sample = {.thread = tl_part_thread(builder, sampled->thread_id, name),
                               .stack = stack->stack,
                               .label = TL_NONE,
                               .time = TL_LAST(&builder->profile->parts).start + TL_MAX(time, 0),
                               .weight = weight,
                               .count = 1};
    if (sample.thread == TL_NONE) return false;
    native_sample native = {builder->profile->all_samples.count, name};
    return (!name || stack->has_managed || TL_PUSH(builder->scratch, &adder->native_samples, native)) &&
           tl_profile_add_sample(builder->profile, sample);
}

static bool root_native_samples(time_adder *adder) {
    tl_profile *profile = adder->builder->profile;
    TL_EACH(const native_sample, native, &adder->native_samples) {
        tl_sample *sample = &profile->all_samples.items[native->index];
        sample->stack =
            under_thread_name(adder, sample->stack, tl_sample_thread(profile, sample), native->thread_name);
        if (sample->stack == TL_NONE) return false;
    }
    return true;
}

bool tl_add_kernel_time(tl_part_builder *builder) {
    const tl_kernel_samples *kernel = builder->trace->kernel;
    time_adder adder = {
        .builder = builder, .kernel = kernel, .jobs = {.scratch = builder->scratch, .trace = builder->trace}};
    if (!tl_index_system_names(builder->scratch, kernel, &adder.names) ||
        !tl_begin_resolving(builder, TL_STACKS_OF_KERNEL_SAMPLES, NULL))
        return false;
    if (!builder->profile->period) builder->profile->period = kernel->period;
    size_t first_sample = builder->profile->all_samples.count;
    bool ok = tl_defer_stacks(&builder->resolver);
    for (size_t i = 0; ok && i < kernel->samples.count; i++) {
        if (i % PROGRESS_EVERY == 0)
            tl_progress(builder->scratch->diag, "Naming frames", i, kernel->samples.count);
        ok = add_sample(&adder, &kernel->samples.items[i]);
    }
    return tl_settle_stacks(&builder->resolver, first_sample) && ok && root_native_samples(&adder);
}
