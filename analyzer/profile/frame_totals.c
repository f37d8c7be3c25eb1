#include "analyzer/profile/frame_totals.h"

#include "base/parallel.h"

enum {
    LEAST_SAMPLES_PER_THREAD = 4096
};

typedef struct {
    tl_amount amount;
    size_t counted_for; // The latest sample, counting from 1. A recursive function counts once in each.
} running_total;

typedef struct {
    tl_amount *self;
    running_total *total;
} part_sums;

typedef struct {
    const tl_profile *profile;
    uint32_t *row_of_frame; // The group, or for none a spare row, which spares the loop a branch.
    uint32_t spare_row;
    size_t part_count;
    part_sums parts[TL_MOST_THREADS];
} adding;

// Whether a group has been counted for this sample or tick is a coin toss, so this has no branch.
static void add_to_totals(running_total *totals, const uint32_t *row_of_frame, tl_stack stack, size_t number,
                          tl_sample sample, tl_amount amount) {
    const uint32_t end = sample.first + sample.count;
    for (uint32_t i = 0; i < stack.depth; i++) {
        running_total *total = &totals[row_of_frame[stack.frames[i]]];
        int64_t mask = -(int64_t)(total->counted_for != number);
        uint32_t from = TL_MAX(total->amount.ticks_end, sample.first), until = TL_MAX(from, end);
        total->counted_for = number;
        total->amount.weight += amount.weight & mask;
        total->amount.samples += amount.samples & mask;
        total->amount.ticks += until - from;
        total->amount.ticks_end = until;
    }
}

static void add_sample(const adding *self, part_sums sums, size_t number, tl_sample sample) {
    tl_amount amount = {.weight = tl_sample_weight(self->profile, &sample),
                        .samples = tl_sample_occurrences(self->profile, &sample)};
    tl_stack stack = tl_profile_stack(self->profile, sample.stack);
    uint32_t leaf = self->spare_row;
    for (uint32_t i = 0; i < stack.depth && leaf == self->spare_row; i++)
        leaf = self->row_of_frame[stack.frames[i]];
    tl_amount_add(&sums.self[leaf], &sample, amount.weight, amount.samples);
    add_to_totals(sums.total, self->row_of_frame, stack, number, sample, amount);
}

static uint32_t first_moment_of(const adding *self, size_t part) {
    if (part == self->part_count) return TL_NONE;
    size_t first = tl_part_start(self->profile->all_samples.count, self->part_count, part);
    return part ? self->profile->all_samples.items[first].first : 0;
}

// A sample that reaches over several parts gives each its own moments, so no tick is in two of them.
static bool add_up_part(void *context, size_t part, tl_arena *arena) {
    adding *self = context;
    const tl_profile *profile = self->profile;
    part_sums sums = {TL_NEW(arena, tl_amount, self->spare_row + 1),
                      TL_NEW(arena, running_total, self->spare_row + 1)};
    if (!sums.self || !sums.total) return false;
    uint32_t from = first_moment_of(self, part), until = first_moment_of(self, part + 1);
    for (size_t i = 0; i < profile->all_samples.count; i++) {
        tl_sample sample = profile->all_samples.items[i];
        uint32_t end = TL_MIN(sample.first + sample.count, until);
        sample.first = TL_MAX(sample.first, from);
        sample.count = end - sample.first;
        if (sample.first < end && tl_is_in_view(profile, &sample)) add_sample(self, sums, i + 1, sample);
    }
    self->parts[part] = sums;
    return true;
}

// `later` is of moments after those of `sum`.
static void append_amount(tl_amount *sum, tl_amount later) {
    sum->weight += later.weight;
    sum->samples += later.samples;
    sum->ticks += later.ticks;
    sum->ticks_end = TL_MAX(sum->ticks_end, later.ticks_end);
}

bool tl_add_up_frames(tl_diag *diag, const tl_profile *profile, const uint32_t *group_of_frame,
                      tl_totals *totals) {
    if (!totals->whole.ticks) return true;
    tl_arena scratch = tl_arena_new(diag);
    adding self = {profile, TL_NEW(&scratch, uint32_t, profile->frames.count), (uint32_t)totals->rows.count,
                   .part_count = tl_part_count(diag, profile->all_samples.count, LEAST_SAMPLES_PER_THREAD)};
    for (size_t i = 0; self.row_of_frame && i < profile->frames.count; i++)
        self.row_of_frame[i] = TL_MIN(group_of_frame[i], self.spare_row);
    bool ok = self.row_of_frame && tl_run_parts(&scratch, self.part_count, add_up_part, &self);
    for (size_t part = 0; ok && part < self.part_count; part++) {
        for (size_t i = 0; i < totals->rows.count; i++) {
            append_amount(&totals->rows.items[i].self, self.parts[part].self[i]);
            append_amount(&totals->rows.items[i].total, self.parts[part].total[i].amount);
        }
    }
    tl_arena_free(&scratch);
    return ok;
}
