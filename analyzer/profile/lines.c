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

// By frame: the weight of the stacks in which it is the innermost own frame, and whether it is in any at all.
// Going by distinct stack keeps this far cheaper than the totals.
static bool weigh_frames(const line_groups *groups, int64_t *self, bool *seen) {
    const tl_profile *profile = groups->profile;
    uint32_t *innermost = TL_NEW(groups->scratch, uint32_t, tl_profile_stack_count(profile));
    bool *visited = TL_NEW(groups->scratch, bool, tl_profile_stack_count(profile));
    if (!innermost || !visited) return false;
    TL_EACH(const tl_run, run, &profile->runs) {
        if (!visited[run->stack]) {
            visited[run->stack] = true;
            tl_stack stack = tl_profile_stack(profile, run->stack);
            uint32_t own = TL_NONE;
            for (uint32_t i = stack.depth; i-- > 0;) {
                seen[stack.frames[i]] = true;
                if (groups->line_of_frame[stack.frames[i]] != TL_NONE) own = stack.frames[i];
            }
            innermost[run->stack] = own;
        }
        if (innermost[run->stack] != TL_NONE) self[innermost[run->stack]] += tl_run_weight(profile, run);
    }
    return true;
}

static bool describe_lines(const line_groups *groups, tl_line_totals *totals) {
    const tl_profile *profile = groups->profile;
    int64_t *self = TL_NEW(groups->scratch, int64_t, profile->frames.count);
    int64_t *heaviest = TL_NEW(groups->scratch, int64_t, groups->line_count);
    bool *seen = TL_NEW(groups->scratch, bool, profile->frames.count);
    if (!self || !heaviest || !seen || !weigh_frames(groups, self, seen)) return false;
    for (size_t i = 0; i < profile->frames.count; i++) {
        uint32_t line = groups->line_of_frame[i];
        if (line == TL_NONE || !seen[i]) continue;
        const tl_frame *frame = &profile->frames.items[i];
        tl_line_total *row = &totals->rows.items[line];
        row->approximate |= frame->approximate;
        totals->placed_weight += self[i];
        if (row->file && self[i] <= heaviest[line]) continue;
        heaviest[line] = self[i];
        row->file = frame->file;
        row->line = frame->line;
        row->function = frame->function;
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
    if (!group_frames(groups) || !tl_totals_by_frame(groups->scratch, profile, &profile->runs,
                                                     groups->line_of_frame, groups->line_count, &sums))
        return false;
    *totals = (tl_line_totals){.whole = sums.whole};
    TL_EACH(const tl_total, sum, &sums.rows) {
        if (!TL_PUSH(arena, &totals->rows, (tl_line_total){.self = sum->self, .total = sum->total}))
            return false;
    }
    if (!describe_lines(groups, totals)) return false;
    size_t kept = 0;
    TL_EACH(const tl_line_total, row, &totals->rows) {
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
