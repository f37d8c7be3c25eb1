// The time that compiling took, by the method compiled. The runtime gives these events no stacks.
#include "analyzer/profile/part_builder.h"

static bool is_in(const tl_trace *trace) {
    return trace->compilations.count && !trace->is_snapshot;
}

static int compare_compilations(const void *left, const void *right) {
    const tl_compilation *a = left, *b = right;
    return a->start != b->start ? TL_COMPARE(a->start, b->start) : TL_COMPARE(a->code, b->code);
}

static bool add_compilation(tl_part_builder *builder, const tl_compilation *compilation) {
    tl_profile *profile = builder->profile;
    const tl_code_range *code = &builder->trace->code.items[compilation->code];
    uint32_t frame = tl_frame_of_method(&builder->resolver.addresses.methods, code);
    tl_single_sample sample = {.thread = tl_part_thread(builder, compilation->thread_id, NULL),
                               .label = TL_NONE,
                               .time = TL_LAST(&profile->parts).start + TL_MAX(compilation->start, 0),
                               .weight = code->time - compilation->start,
                               .count = 1};
    if (frame == TL_NONE || sample.thread == TL_NONE) return false;
    sample.stack = tl_profile_add_stack(profile, &frame, 1);
    return tl_profile_add_sample(profile, sample);
}

static bool add_samples(tl_part_builder *builder) {
    const tl_trace *trace = builder->trace;
    size_t count = is_in(trace) ? trace->compilations.count : 0;
    tl_compilation *ordered = TL_NEW(builder->scratch, tl_compilation, count);
    if (!ordered || !tl_begin_resolving(builder, TL_STACKS_OF_EVENTS, NULL)) return false;
    for (size_t i = 0; i < count; i++) ordered[i] = trace->compilations.items[i];
    tl_sort(ordered, count, sizeof *ordered, compare_compilations);
    for (size_t i = 0; i < count; i++)
        if (!add_compilation(builder, &ordered[i])) return false;
    return true;
}

const tl_metric_source tl_jit_source = {TL_READ_COMPILATIONS, is_in, add_samples};
