#include "writers/profile/totals.h"

#include "model/stack_order.h"

static bool add_thread_totals(tl_arena *arena, const tl_export *export, const tl_export_thread *thread,
                              bool by_label, tl_stack_totals *totals) {
    const tl_profile *profile = export->profile;
    if (!totals->row_of_stack &&
        !(totals->row_of_stack = tl_new_indices(arena, tl_profile_stack_count(profile))))
        return false;
    for (uint32_t i = 0; i < thread->sample_count; i++) {
        const tl_sample *sample = &profile->all_samples.items[thread->samples[i]];
        uint32_t label = by_label ? tl_sample_label(profile, sample) : TL_NONE;
        uint32_t *row = label == TL_NONE
                            ? &totals->row_of_stack[sample->stack]
                            : tl_map_at(arena, &totals->row_of_labelled, tl_pair(sample->stack, label));
        if (!row) return false;
        if (*row == TL_NONE) {
            *row = (uint32_t)totals->rows.count;
            if (!TL_PUSH(arena, &totals->rows, (tl_stack_total){.stack = sample->stack, .label = label}))
                return false;
        }
        totals->rows.items[*row].weight += tl_sample_weight(profile, sample);
        totals->rows.items[*row].samples += tl_sample_occurrences(profile, sample);
    }
    return true;
}

int tl_compare_stack_names(const tl_export *export, uint32_t left, uint32_t right) {
    tl_stack a = tl_profile_stack(export->profile, left), b = tl_profile_stack(export->profile, right);
    const uint32_t *x = a.frames + a.depth, *y = b.frames + b.depth;
    for (uint32_t shared = TL_MIN(a.depth, b.depth); shared; shared--) {
        if (*--x == *--y) continue;
        int order = TL_COMPARE(export->function_of_frame[*x], export->function_of_frame[*y]);
        if (order) return order;
    }
    return TL_COMPARE(a.depth, b.depth);
}

// qsort passes no context, so each row brings its label's text along.
typedef struct {
    const char *label; // NULL for none.
    uint32_t row;
} labelled_row;

static int compare_labels(const char *a, const char *b) {
    if (a == b) return 0;
    return a && b ? strcmp(a, b) : a ? 1 : -1;
}

static int compare_labelled(const void *left, const void *right) {
    const labelled_row *a = left, *b = right;
    int order = compare_labels(a->label, b->label);
    return order ? order : TL_COMPARE(a->row, b->row);
}

typedef struct {
    tl_arena *scratch;
    const tl_profile *profile;
    tl_stack_totals all;
    tl_stack_order order;
    TL_ARRAY(labelled_row) alike;
} row_merger;

static const tl_stack_total *row_at(const row_merger *self, size_t position) {
    return &self->all.rows.items[self->order.items[position].index];
}

// A stack comes after the shorter ones that it begins with, so what it has in common tells if it is the same.
static bool repeats_stack(const row_merger *self, size_t position) {
    return self->order.common[position] ==
           tl_profile_stack(self->profile, row_at(self, position)->stack).depth;
}

// Adds up rows whose stacks read the same, into one for each label. `totals` has room for them.
static bool merge_alike(row_merger *self, size_t first, size_t end, tl_stack_totals *totals) {
    self->alike.count = 0;
    for (size_t i = first; i < end; i++) {
        uint32_t label = row_at(self, i)->label;
        labelled_row row = {label == TL_NONE ? NULL : tl_interned_string(&self->profile->labels, label),
                            self->order.items[i].index};
        if (!TL_PUSH(self->scratch, &self->alike, row)) return false;
    }
    TL_SORT(&self->alike, compare_labelled);
    TL_EACH(const labelled_row, each, &self->alike) {
        const tl_stack_total *row = &self->all.rows.items[each->row];
        if (each == self->alike.items || compare_labels(each[-1].label, each->label) != 0) {
            totals->rows.items[totals->rows.count++] = *row;
            continue;
        }
        TL_LAST(&totals->rows).weight += row->weight;
        TL_LAST(&totals->rows).samples += row->samples;
    }
    return true;
}

static bool order_rows(row_merger *self, const tl_export *export) {
    size_t count = self->all.rows.count;
    uint32_t *stacks = TL_NEW(self->scratch, uint32_t, count);
    for (size_t i = 0; stacks && i < count; i++) stacks[i] = self->all.rows.items[i].stack;
    tl_stack_list list = {self->profile, export->function_of_frame, export->functions.count, stacks, count};
    return stacks && tl_order_stacks(self->scratch, &list, &self->order);
}

static bool merge_rows(tl_arena *arena, row_merger *self, tl_stack_totals *totals) {
    size_t count = self->all.rows.count;
    if (!TL_RESERVE(arena, &totals->rows, count)) return false;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && repeats_stack(self, end)) end++;
        if (!merge_alike(self, first, end, totals)) return false;
    }
    return true;
}

bool tl_flame_totals(tl_arena *arena, const tl_export *export, bool by_label, tl_stack_totals *totals) {
    tl_arena scratch = tl_arena_new(arena->diag);
    row_merger merger = {&scratch, .profile = export->profile};
    bool ok = true;
    *totals = (tl_stack_totals){0};
    for (size_t i = 0; ok && i < export->threads.count; i++)
        ok = add_thread_totals(&scratch, export, &export->threads.items[i], by_label, &merger.all);
    ok = ok && order_rows(&merger, export) && merge_rows(arena, &merger, totals);
    tl_arena_free(&scratch);
    return ok;
}
