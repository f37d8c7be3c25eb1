#include "analyzer/profile/copy.h"

bool tl_copier_begin(tl_arena *scratch, const tl_profile *from, tl_profile *to, tl_profile_copier *copier) {
    *copier = (tl_profile_copier){.scratch = scratch,
                                  .from = from,
                                  .to = to,
                                  .functions = tl_new_indices(scratch, from->functions.count),
                                  .frames = tl_new_indices(scratch, from->frames.count),
                                  .stacks = tl_new_indices(scratch, tl_profile_stack_count(from))};
    return tl_ok(scratch->diag);
}

static uint32_t copy_frame(tl_profile_copier *copier, uint32_t index) {
    if (copier->frames[index] != TL_NONE) return copier->frames[index];
    tl_frame frame = copier->from->frames.items[index];
    uint32_t *function = &copier->functions[frame.function];
    if (*function == TL_NONE)
        *function = tl_profile_add_function(copier->to, copier->from->functions.items[frame.function]);
    frame.function = *function;
    return copier->frames[index] = tl_profile_add_frame(copier->to, frame);
}

uint32_t tl_copy_stack(tl_profile_copier *copier, uint32_t index) {
    if (copier->stacks[index] != TL_NONE) return copier->stacks[index];
    tl_stack stack = tl_profile_stack(copier->from, index);
    if (!TL_RESERVE(copier->scratch, &copier->buffer, stack.depth)) return TL_NONE;
    for (uint32_t i = 0; i < stack.depth; i++)
        if ((copier->buffer.items[i] = copy_frame(copier, stack.frames[i])) == TL_NONE) return TL_NONE;
    return copier->stacks[index] = tl_profile_add_stack(copier->to, copier->buffer.items, stack.depth);
}

// Gives each sample in view a moment of its own, and drops the others.
static bool drop_ticks(tl_profile *profile) {
    const tl_profile ticked = *profile;
    profile->has_ticks = false;
    profile->times = profile->weight_sums = (tl_i64_array){0};
    memset(&profile->all_samples, 0, sizeof profile->all_samples);
    for (size_t part = 0, next = 0; part < profile->parts.count; part++) {
        uint32_t end =
            part + 1 < profile->parts.count ? profile->parts.items[part + 1].first_moment : TL_NONE;
        profile->parts.items[part].first_moment = (uint32_t)profile->times.count;
        for (; next < ticked.all_samples.count && ticked.all_samples.items[next].first < end; next++) {
            const tl_sample *sample = &ticked.all_samples.items[next];
            tl_single_sample single = {tl_sample_thread(profile, sample),
                                       sample->stack,
                                       TL_NONE,
                                       profile->parts.items[part].start,
                                       tl_sample_weight(&ticked, sample),
                                       sample->count,
                                       sample->state};
            if (tl_is_in_view(&ticked, sample) && !tl_profile_add_sample(profile, single)) return false;
        }
    }
    return true;
}

static bool append_parts(tl_profile *to, const tl_profile *from, int64_t start) {
    TL_EACH(const tl_part, original, &from->parts) {
        tl_part part = *original;
        part.name = tl_profile_string(to, part.name);
        part.command_line = tl_profile_string(to, part.command_line);
        part.runtime = tl_profile_string(to, part.runtime);
        part.sampler = tl_profile_string(to, part.sampler);
        part.start += start;
        part.first_moment += (uint32_t)to->times.count;
        if (!tl_ok(to->arena->diag) || !TL_PUSH(to->arena, &to->parts, part)) return false;
    }
    TL_EACH(const uint32_t, first, &from->slice_starts) {
        if (!TL_PUSH(to->arena, &to->slice_starts, *first + (uint32_t)to->times.count)) return false;
    }
    return true;
}

static bool append_samples(tl_profile_copier *copier, int64_t start) {
    const tl_profile *from = copier->from;
    tl_profile *to = copier->to;
    uint32_t first_thread = (uint32_t)to->threads.count;
    TL_EACH(const tl_thread, original, &from->threads) {
        tl_thread thread = *original;
        if (!(thread.name = tl_profile_string(to, thread.name)) || !TL_PUSH(to->arena, &to->threads, thread))
            return false;
    }
    TL_EACH_SAMPLE(sample, from) {
        uint32_t label = tl_sample_label(from, sample);
        if (label != TL_NONE)
            label = tl_intern_string(to->arena, &to->labels, tl_interned_string(&from->labels, label));
        tl_single_sample copy = {
            first_thread + tl_sample_thread(from, sample),
            tl_copy_stack(copier, sample->stack),
            label,
            start + from->times.items[sample->first],
            tl_sample_weight(from, sample),
            from->counts_objects && !to->counts_objects ? 1 : tl_sample_occurrences(from, sample),
            sample->state};
        if (!tl_profile_add_sample(to, copy)) return false;
    }
    return tl_ok(to->arena->diag);
}

bool tl_append_profile(tl_profile *to, const tl_profile *from) {
    int64_t start = to->parts.count ? TL_LAST(&to->parts).start + TL_LAST(&to->parts).duration : 0;
    if (start > INT64_MAX / 4)
        return tl_fail(to->arena->diag, TL_ERROR_DAMAGED_INPUT,
                       "the profiles' times add up to over 70 years. Record them again.");
    if (!to->period) to->period = from->period;
    tl_profile_count_objects(to, from->counts_objects, !to->parts.count);
    tl_arena scratch = tl_arena_new(to->arena->diag);
    tl_profile_copier copier;
    bool ok = (!to->has_ticks || drop_ticks(to)) && tl_copier_begin(&scratch, from, to, &copier) &&
              append_parts(to, from, start) && append_samples(&copier, start);
    tl_arena_free(&scratch);
    return ok;
}
