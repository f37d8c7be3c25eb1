#include "writers/profile/servers/reduction.h"

static int compare_keys(const void *left, const void *right) {
    const tl_reduced_row *a = left, *b = right;
    if (a->stack != b->stack) return TL_COMPARE(a->stack, b->stack);
    return TL_COMPARE(tl_pair(a->label, a->endpoint), tl_pair(b->label, b->endpoint));
}

static int compare_weights(const void *left, const void *right) {
    const tl_reduced_row *a = left, *b = right;
    return a->weight != b->weight ? TL_COMPARE(b->weight, a->weight) : compare_keys(a, b);
}

static bool merge_rows(tl_reduction *self) {
    tl_reduced_row *rows = self->rows.items;
    size_t kept = 0;
    if (!tl_ok(self->profile.arena->diag)) return false;
    TL_SORT(&self->rows, compare_keys);
    TL_EACH(const tl_reduced_row, row, &self->rows) {
        if (kept && compare_keys(&rows[kept - 1], row) == 0) {
            rows[kept - 1].count += row->count;
            rows[kept - 1].weight += row->weight;
        } else {
            rows[kept++] = *row;
        }
    }
    self->rows.count = kept;
    TL_SORT(&self->rows, compare_weights);
    return true;
}

// `frames` gets the new index of each.
static bool copy_frames(const tl_profile *from, tl_profile *to, tl_u32_array *frames) {
    uint32_t *functions = TL_NEW(to->arena, uint32_t, from->functions.count);
    if (!functions) return false;
    for (size_t i = 0; i < from->functions.count; i++)
        functions[i] = tl_profile_add_function(to, from->functions.items[i]);
    TL_EACH(const tl_frame, original, &from->frames) {
        tl_frame frame = *original;
        frame.function = functions[frame.function];
        if (!tl_ok(to->arena->diag) || !TL_PUSH(to->arena, frames, tl_profile_add_frame(to, frame)))
            return false;
    }
    return tl_ok(to->arena->diag);
}

static uint32_t copy_stack(tl_reduction *self, tl_stack stack, const tl_u32_array *frames) {
    if (!TL_RESERVE(self->profile.arena, &self->buffer, stack.depth)) return TL_NONE;
    for (uint32_t i = 0; i < stack.depth; i++) self->buffer.items[i] = frames->items[stack.frames[i]];
    return tl_profile_add_stack(&self->profile, self->buffer.items, stack.depth);
}

static bool add_rows(tl_reduction *self, const tl_profile *from, bool keeps_labels) {
    tl_map indices = {0};
    TL_EACH_SAMPLE(sample, from) {
        tl_reduced_row row = {sample->stack, keeps_labels ? tl_sample_label(from, sample) : TL_NONE,
                              .endpoint = tl_sample_endpoint(from, sample)};
        uint32_t *index = tl_map_at(self->profile.arena, &indices, tl_pair(sample->stack, sample->context));
        if (!index || (*index == TL_NONE && !TL_PUSH(self->profile.arena, &self->rows, row))) return false;
        if (*index == TL_NONE) *index = (uint32_t)self->rows.count - 1;
        self->rows.items[*index].count += tl_sample_occurrences(from, sample);
        self->rows.items[*index].weight += tl_sample_weight(from, sample);
    }
    tl_map_release(self->profile.arena, &indices);
    return merge_rows(self);
}

bool tl_begin_reduction(tl_arena *arena, const tl_profile *from, bool keeps_labels, tl_reduction *reduction) {
    *reduction = (tl_reduction){.profile = tl_profile_new(arena, from->metric)};
    tl_profile *profile = &reduction->profile;
    profile->states = TL_IN_ANY_STATE;
    profile->counts_objects = from->counts_objects;
    profile->period = from->period;
    profile->labels = from->labels;
    profile->endpoints = from->endpoints;
    tl_u32_array frames = {0};
    if (!copy_frames(from, profile, &frames) || !add_rows(reduction, from, keeps_labels)) return false;
    TL_EACH(tl_reduced_row, row, &reduction->rows)
        row->stack = copy_stack(reduction, tl_profile_stack(from, row->stack), &frames);
    return merge_rows(reduction);
}

static uint32_t without_line(tl_profile *profile, uint32_t frame) {
    return tl_profile_add_frame(profile, (tl_frame){.function = profile->frames.items[frame].function});
}

static bool drop_caller_lines(tl_reduction *self) {
    tl_profile *profile = &self->profile;
    self->lacks_caller_lines = true;
    TL_EACH(tl_reduced_row, row, &self->rows) {
        tl_stack stack = tl_profile_stack(profile, row->stack);
        if (!TL_RESERVE(profile->arena, &self->buffer, stack.depth)) return false;
        tl_frame leaf = profile->frames.items[stack.frames[0]];
        leaf.inlined = false;
        self->buffer.items[0] = tl_profile_add_frame(profile, leaf);
        for (uint32_t i = 1; i < stack.depth; i++)
            self->buffer.items[i] = without_line(profile, stack.frames[i]);
        row->stack = tl_profile_add_stack(profile, self->buffer.items, stack.depth);
    }
    return merge_rows(self);
}

// From the lightest row on, until enough of them have become equal.
static bool drop_rare_callers(tl_reduction *self, size_t most_rows, uint32_t rare) {
    tl_profile *profile = &self->profile;
    tl_intern_table seen = {0};
    size_t whole = self->rows.count;
    while (whole > most_rows / 2 && whole + seen.entries.count > most_rows && tl_ok(profile->arena->diag)) {
        tl_reduced_row *row = &self->rows.items[--whole];
        uint32_t leaf = tl_profile_stack(profile, row->stack).frames[0];
        if (leaf != rare)
            row->stack = tl_profile_add_stack(profile, (uint32_t[]){without_line(profile, leaf), rare}, 2);
        uint32_t key[] = {row->stack, row->label, row->endpoint};
        tl_intern(profile->arena, &seen, key, sizeof key);
    }
    return merge_rows(self);
}

static bool drop_rare_leaves(tl_reduction *self, size_t most_rows, uint32_t rare) {
    uint32_t stack = tl_profile_add_stack(&self->profile, &rare, 1);
    for (tl_reduced_row *row = &self->rows.items[most_rows - 1]; row <= &TL_LAST(&self->rows); row++)
        *row = (tl_reduced_row){stack, TL_NONE, TL_NONE, row->count, row->weight};
    return merge_rows(self);
}

bool tl_reduce(tl_reduction *reduction, size_t most_rows) {
    if (reduction->rows.count > most_rows && !reduction->lacks_caller_lines && !drop_caller_lines(reduction))
        return false;
    if (reduction->rows.count <= most_rows) return true;
    uint32_t rare = tl_profile_add_named_frame(&reduction->profile, TL_RARE_FRAME);
    return rare != TL_NONE && drop_rare_callers(reduction, most_rows, rare) &&
           (reduction->rows.count <= most_rows || drop_rare_leaves(reduction, most_rows, rare));
}

bool tl_reduced_profile(const tl_reduction *reduction, tl_profile *profile) {
    *profile = reduction->profile;
    if (!TL_PUSH(profile->arena, &profile->threads, (tl_thread){.name = ""})) return false;
    TL_EACH(const tl_reduced_row, row, &reduction->rows) {
        tl_single_sample sample = {0, row->stack, row->label, .weight = row->weight, .count = row->count};
        if (!tl_profile_add_sample(profile, sample)) return false;
        tl_sample *added = &TL_LAST(&profile->all_samples);
        uint32_t context = tl_context_in_endpoint(profile, added->context, row->endpoint);
        if (context == TL_NONE) return false;
        *added = tl_sample_of(added->first, added->count, added->stack, context, TL_STATE_RUNNING);
    }
    return true;
}

int64_t tl_rare_weight(const tl_reduction *reduction) {
    int64_t weight = 0;
    TL_EACH(const tl_reduced_row, row, &reduction->rows) {
        tl_stack stack = tl_profile_stack(&reduction->profile, row->stack);
        const char *root = tl_function_of(&reduction->profile, stack.frames[stack.depth - 1])->name;
        if (strcmp(root, TL_RARE_FRAME) == 0) weight += row->weight;
    }
    return weight;
}
