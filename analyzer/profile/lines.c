#include "analyzer/profile/lines.h"

#include "analyzer/profile/totals.h"

typedef struct {
    tl_arena *scratch;
    const tl_profile *profile;
    uint32_t *line_of_frame;
    size_t line_count;
} line_groups;

static bool group_frames(line_groups *groups) {
    const tl_profile *profile = groups->profile;
    tl_intern_table lines = {0};
    if (!(groups->line_of_frame = tl_new_indices(groups->scratch, profile->frames.count))) return false;
    for (size_t i = 0; i < profile->frames.count; i++) {
        const tl_frame *frame = &profile->frames.items[i];
        uint64_t key[] = {(uintptr_t)frame->file, frame->line};
        if (tl_frame_is_own(profile, frame) &&
            (groups->line_of_frame[i] = tl_intern(groups->scratch, &lines, key, sizeof key)) == TL_NONE)
            return false;
    }
    groups->line_count = lines.entries.count;
    return true;
}

// Roughly how much is under each frame, and 0 only for a frame that is in no sample. Going by distinct stack
// keeps this far cheaper than the totals.
static double *weigh_frames(const line_groups *groups) {
    const tl_profile *profile = groups->profile;
    double *stacks = TL_NEW(groups->scratch, double, tl_profile_stack_count(profile));
    double *frames = TL_NEW(groups->scratch, double, profile->frames.count);
    if (!stacks || !frames) return NULL;
    TL_EACH_SAMPLE(sample, profile) stacks[sample->stack] += (double)tl_sample_weight(profile, sample) + 1;
    for (uint32_t index = 0; index < tl_profile_stack_count(profile); index++) {
        tl_stack stack = stacks[index] > 0 ? tl_profile_stack(profile, index) : (tl_stack){0};
        for (uint32_t i = 0; i < stack.depth; i++) frames[stack.frames[i]] += stacks[index];
    }
    return frames;
}

static bool describe_lines(const line_groups *groups, tl_line_totals *totals) {
    const tl_profile *profile = groups->profile;
    double *weights = weigh_frames(groups), *heaviest = TL_NEW(groups->scratch, double, groups->line_count);
    if (!weights || !heaviest) return false;
    for (size_t i = 0; i < profile->frames.count; i++) {
        uint32_t line = groups->line_of_frame[i];
        if (line == TL_NONE || weights[i] <= 0) continue;
        const tl_frame *frame = &profile->frames.items[i];
        tl_line_total *row = &totals->rows.items[line];
        row->approximate |= frame->approximate;
        if (weights[i] <= heaviest[line]) continue;
        heaviest[line] = weights[i];
        row->file = frame->file;
        row->line = frame->line;
        row->function = frame->function;
        row->inlined = frame->inlined;
    }
    return true;
}

static int compare_by_total(const void *left, const void *right) {
    const tl_line_total *a = left, *b = right;
    if (a->total.weight != b->total.weight) return TL_COMPARE(b->total.weight, a->total.weight);
    if (a->self.weight != b->self.weight) return TL_COMPARE(b->self.weight, a->self.weight);
    return a->file != b->file ? strcmp(a->file, b->file) : TL_COMPARE(a->line, b->line);
}

static int compare_by_self(const void *left, const void *right) {
    const tl_line_total *a = left, *b = right;
    return a->self.weight != b->self.weight ? TL_COMPARE(b->self.weight, a->self.weight)
                                            : compare_by_total(a, b);
}

static bool add_up(tl_arena *arena, line_groups *groups, tl_line_totals *totals) {
    const tl_profile *profile = groups->profile;
    tl_totals sums;
    if (!group_frames(groups) ||
        !tl_totals_by_frame(groups->scratch, profile, groups->line_of_frame, groups->line_count, &sums))
        return false;
    *totals = (tl_line_totals){.whole = sums.whole};
    TL_EACH(const tl_total, sum, &sums.rows) {
        if (!TL_PUSH(arena, &totals->rows, (tl_line_total){.self = sum->self, .total = sum->total}))
            return false;
    }
    if (!describe_lines(groups, totals)) return false;
    size_t kept = 0;
    TL_EACH(const tl_line_total, row, &totals->rows) {
        totals->placed_weight += row->self.weight;
        if (row->file) totals->rows.items[kept++] = *row;
    }
    totals->rows.count = kept;
    TL_SORT(&totals->rows, compare_by_total);
    return true;
}

bool tl_total_lines(tl_arena *arena, const tl_profile *profile, tl_line_totals *totals) {
    tl_arena scratch = tl_arena_new(arena->diag);
    bool ok = add_up(arena, &(line_groups){.scratch = &scratch, .profile = profile}, totals);
    tl_arena_free(&scratch);
    return ok;
}

void tl_sort_lines_by_self(tl_line_totals *totals) {
    TL_SORT(&totals->rows, compare_by_self);
}
