#include "analyzer/profile/part_builder.h"

#include "base/saturate.h"

bool tl_begin_resolving(tl_part_builder *builder, tl_stack_origin origin, tl_name_list raisers) {
    tl_resolver_options options = {.origin = origin,
                                   .symbols = builder->options->symbols,
                                   .raw_frames = builder->options->raw_frames,
                                   .raisers = raisers};
    return tl_stack_resolver_begin(builder->scratch, builder->trace, builder->profile, options,
                                   &builder->resolver);
}

void tl_note_stack_quality(tl_part_builder *builder, uint32_t raw_stack, const tl_resolved_stack *resolved,
                           uint32_t occurrences) {
    uint64_t frames = tl_raw_stack(builder->resolver.addresses.stacks, raw_stack).depth - resolved->marks;
    builder->quality->frames += occurrences * frames;
    builder->quality->unknown_frames += (uint64_t)occurrences * resolved->unknown_frames;
    if (resolved->is_cut) builder->quality->cut_samples += occurrences;
}

void tl_note_tracers_work(tl_part_builder *builder, uint32_t occurrences, int64_t weight) {
    builder->quality->tracer_samples += occurrences;
    builder->quality->tracer_ns = tl_add_saturating(builder->quality->tracer_ns, weight);
    tl_part *part = &TL_LAST(&builder->profile->parts);
    part->tracer_ns = tl_add_saturating(part->tracer_ns, weight);
}

uint32_t tl_part_thread(tl_part_builder *builder, uint64_t id, const char *name) {
    tl_profile *profile = builder->profile;
    uint32_t *thread = tl_map_at(builder->scratch, &builder->thread_by_id, id);
    if (!thread) return TL_NONE;
    tl_thread added = {id, builder->trace->capture.process_id, name ? name : ""};
    if (*thread == TL_NONE && TL_PUSH(profile->arena, &profile->threads, added))
        *thread = (uint32_t)profile->threads.count - 1;
    return *thread;
}
