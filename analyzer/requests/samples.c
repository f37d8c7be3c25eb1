#include "analyzer/requests/samples.h"

#include "analyzer/requests/lanes.h"
#include "analyzer/requests/sites.h"
#include "dotnet/tasks.h"

typedef struct {
    tl_part_builder *builder;
    tl_profile *profile;
    tl_lanes runs; // In moments. A span's value is its endpoint in the profile, and its kind its awaits.
    tl_await_sites awaits;
    tl_map logical_stacks;
    tl_u32_array frames;
    TL_ARRAY(tl_sample) linked;
} linker;

// The first of the part's moments at or after the time. Requests come nearly in order, so the search starts
// at its last result.
static uint32_t moment_at(const tl_profile *profile, int64_t time, uint32_t *near) {
    const tl_part *part = &TL_LAST(&profile->parts);
    const int64_t *times = profile->times.items;
    size_t low = *near, high = low, count = profile->times.count;
    time += part->start;
    for (size_t step = 1; low > part->first_moment && times[low - 1] >= time; step *= 2)
        low -= TL_MIN(step, low - part->first_moment);
    for (size_t step = 1; high < count && times[high] < time; step *= 2) high += TL_MIN(step, count - high);
    return *near = (uint32_t)(low + tl_count_up_to(times + low, high - low, time - 1));
}

static bool index_runs(linker *self) {
    const tl_request_log *log = &self->builder->trace->requests;
    tl_profile *profile = self->profile;
    uint32_t *endpoints = tl_new_indices(self->builder->scratch, log->endpoints.entries.count);
    uint32_t near = TL_LAST(&profile->parts).first_moment;
    for (uint32_t i = 0; endpoints && i < log->endpoints.entries.count; i++)
        endpoints[i] =
            tl_intern_string(profile->arena, &profile->endpoints, tl_interned_string(&log->endpoints, i));
    if (!endpoints || !tl_ok(profile->arena->diag)) return false;
    TL_EACH(const tl_request, request, &log->requests) {
        tl_index_range runs = tl_runs_of(log, request);
        for (uint32_t i = runs.first; i < runs.end; i++) {
            tl_request_run run = tl_run_of(log, request, i);
            uint32_t first = moment_at(profile, run.start, &near), end = moment_at(profile, run.end, &near);
            tl_lane_span span = {first, end, run.thread_id, endpoints[request->endpoint], run.awaits};
            if (first < end && !TL_PUSH(self->builder->scratch, &self->runs.spans, span)) return false;
        }
    }
    return tl_finish_lanes(self->builder->scratch, &self->runs);
}

// How many frames reach from the leaf to the method that was resumed. 0 if none was.
static uint32_t depth_of_resumed(const tl_profile *profile, tl_stack stack) {
    uint32_t depth = 0;
    for (uint32_t i = 0; i < stack.depth; i++) {
        const tl_function *function = tl_function_of(profile, stack.frames[i]);
        if (tl_resumes_method(function->name)) return depth;
        if (function->category == TL_CATEGORY_OWN || !tl_is_task_machinery(function->name)) depth = i + 1;
    }
    return 0;
}

static bool add_awaiting_callers(linker *self, uint32_t resumed, tl_stack chain, int64_t time) {
    bool is_past_resumed = false;
    for (uint32_t i = 0; i < chain.depth; i++) {
        const tl_resolved_stack *resolved = tl_resolve_stack(&self->awaits.events, chain.frames[i], time);
        if (!resolved) return false;
        uint32_t frame = tl_awaiting_frame(self->profile, resolved->stack);
        if (frame == TL_NONE) continue;
        if (is_past_resumed && !TL_PUSH(self->builder->scratch, &self->frames, frame)) return false;
        is_past_resumed |= self->profile->frames.items[frame].function == resumed;
    }
    return true;
}

// The stack stays as it is unless the chain has the resumed method and a caller of it.
static uint32_t make_logical_stack(linker *self, uint32_t stack, uint32_t chain, int64_t time) {
    tl_stack physical = tl_profile_stack(self->profile, stack);
    uint32_t depth = depth_of_resumed(self->profile, physical);
    if (!depth) return stack;
    self->frames.count = 0;
    if (!TL_RESERVE(self->builder->scratch, &self->frames, depth)) return TL_NONE;
    memcpy(self->frames.items, physical.frames, depth * sizeof *physical.frames);
    self->frames.count = depth;
    uint32_t resumed = self->profile->frames.items[physical.frames[depth - 1]].function;
    if (!add_awaiting_callers(self, resumed, tl_await_chain(self->builder->trace, chain), time))
        return TL_NONE;
    return self->frames.count == depth
               ? stack
               : tl_profile_add_stack(self->profile, self->frames.items, self->frames.count);
}

static uint32_t logical_stack(linker *self, const tl_sample *sample, uint32_t chain) {
    if (chain == TL_NONE || self->builder->options->raw_frames) return sample->stack;
    uint32_t *stack = tl_map_at(self->builder->scratch, &self->logical_stacks, tl_pair(sample->stack, chain));
    int64_t time = self->profile->times.items[sample->first] - TL_LAST(&self->profile->parts).start;
    if (stack && *stack == TL_NONE) *stack = make_logical_stack(self, sample->stack, chain, time);
    return stack ? *stack : TL_NONE;
}

static bool add_linked(linker *self, tl_sample sample, const tl_lane_span *run) {
    uint32_t stack = logical_stack(self, &sample, run->kind);
    uint32_t context = tl_context_in_endpoint(self->profile, sample.context, run->value);
    return stack != TL_NONE && context != TL_NONE &&
           TL_PUSH(self->builder->scratch, &self->linked,
                   tl_sample_of(sample.first, sample.count, stack, context, sample.state));
}

// A sample of several ticks may reach over several runs.
static bool link_sample(linker *self, tl_sample rest) {
    uint32_t thread_id = (uint32_t)self->profile->threads.items[tl_sample_thread(self->profile, &rest)].id;
    while (rest.count) {
        const tl_lane_span *run = tl_span_after(&self->runs, thread_id, rest.first);
        bool is_inside = run && run->start <= rest.first;
        tl_sample front = rest;
        if (run) front.count = (uint32_t)TL_MIN(rest.count, (is_inside ? run->end : run->start) - rest.first);
        if (!(is_inside ? add_linked(self, front, run)
                        : TL_PUSH(self->builder->scratch, &self->linked, front)))
            return false;
        rest.first += front.count;
        rest.count -= front.count;
    }
    return true;
}

static int compare_samples(const void *left, const void *right) {
    const tl_sample *a = left, *b = right;
    return a->first != b->first ? TL_COMPARE(a->first, b->first) : TL_COMPARE(a->context, b->context);
}

bool tl_link_samples_to_requests(tl_part_builder *builder, size_t first_sample) {
    tl_profile *profile = builder->profile;
    size_t count = profile->all_samples.count - first_sample;
    if (!builder->trace->requests.runs.count || !count || builder->options->ignores_requests) return true;
    linker self = {builder, .profile = profile};
    if (!index_runs(&self) || !tl_await_sites_begin(builder->scratch, builder->trace, profile,
                                                    builder->options->symbols, &self.awaits))
        return false;
    for (size_t i = first_sample; i < first_sample + count; i++)
        if (!link_sample(&self, profile->all_samples.items[i])) return false;
    if (self.linked.count > count) TL_SORT(&self.linked, compare_samples);
    profile->all_samples.count = first_sample;
    TL_EACH(const tl_sample, sample, &self.linked) {
        if (!TL_PUSH(profile->arena, &profile->all_samples, *sample)) return false;
    }
    return true;
}
