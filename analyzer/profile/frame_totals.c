#include "analyzer/profile/frame_totals.h"

#include "base/parallel.h"

enum {
    LEAST_SAMPLES_PER_THREAD = 4096
};

typedef struct {
    tl_amount *self, *total;
    // By row, the latest sample that had it, counting from 1. A recursive function counts once in each.
    uint32_t *counted_for;
    uint32_t *rows; // Those of the sample in hand.
} part_sums;

typedef struct {
    const tl_profile *profile;
    uint32_t *row_of_frame; // The group, or for none a spare row, which spares the loop a branch.
    uint32_t spare_row;
    size_t part_count;
    part_sums parts[TL_MOST_THREADS];
} adding;

// Lists each row once, the innermost first. Whether a row has been met is a coin toss, so this has no branch.
static uint32_t list_rows(const adding *self, part_sums sums, tl_stack stack, uint32_t number) {
    const uint32_t *row_of_frame = self->row_of_frame;
    uint32_t count = 0;
    sums.counted_for[self->spare_row] = number;
    for (uint32_t i = 0; i < stack.depth; i++) {
        uint32_t row = sums.rows[count] = row_of_frame[stack.frames[i]];
        count += sums.counted_for[row] != number;
        sums.counted_for[row] = number;
    }
    return count;
}

static void add_sample(const adding *self, part_sums sums, uint32_t number, tl_sample sample) {
    int64_t weight = tl_sample_weight(self->profile, &sample);
    int64_t occurrences = tl_sample_occurrences(self->profile, &sample);
    uint32_t count = list_rows(self, sums, tl_profile_stack(self->profile, sample.stack), number);
    if (count) tl_amount_add(&sums.self[sums.rows[0]], &sample, weight, occurrences);
    for (uint32_t i = 0; i < count; i++)
        tl_amount_add(&sums.total[sums.rows[i]], &sample, weight, occurrences);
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
    size_t rows = (size_t)self->spare_row + 1;
    part_sums sums = {TL_NEW(arena, tl_amount, rows), TL_NEW(arena, tl_amount, rows),
                      TL_NEW(arena, uint32_t, rows), TL_NEW(arena, uint32_t, rows)};
    if (!tl_ok(arena->diag)) return false;
    uint32_t from = first_moment_of(self, part), until = first_moment_of(self, part + 1);
    for (uint32_t i = 0; i < profile->all_samples.count; i++) {
        tl_sample sample = profile->all_samples.items[i];
        if (!tl_is_in_view(profile, &sample)) continue;
        uint32_t end = TL_MIN(sample.first + sample.count, until);
        sample.first = TL_MAX(sample.first, from);
        sample.count = end - sample.first;
        if (sample.first < end) add_sample(self, sums, i + 1, sample);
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
    if (!totals->whole.ticks || !totals->rows.count) return true;
    tl_arena scratch = tl_arena_new(diag);
    adding self = {profile, TL_NEW(&scratch, uint32_t, profile->frames.count), (uint32_t)totals->rows.count,
                   .part_count = tl_part_count(diag, profile->all_samples.count, LEAST_SAMPLES_PER_THREAD)};
    for (size_t i = 0; self.row_of_frame && i < profile->frames.count; i++)
        self.row_of_frame[i] = TL_MIN(group_of_frame[i], self.spare_row);
    bool ok = self.row_of_frame && tl_run_parts(&scratch, self.part_count, add_up_part, &self);
    for (size_t part = 0; ok && part < self.part_count; part++) {
        for (size_t i = 0; i < totals->rows.count; i++) {
            append_amount(&totals->rows.items[i].self, self.parts[part].self[i]);
            append_amount(&totals->rows.items[i].total, self.parts[part].total[i]);
        }
    }
    tl_arena_free(&scratch);
    return ok;
}
