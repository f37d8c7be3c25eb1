#include "writers/profile/totals.h"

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

static int compare_rows(const tl_export *export, const tl_stack_total *a, const tl_stack_total *b) {
    int order = tl_compare_stack_names(export, a->stack, b->stack);
    if (order || a->label == b->label) return order;
    if (a->label == TL_NONE || b->label == TL_NONE) return a->label == TL_NONE ? -1 : 1;
    const tl_intern_table *labels = &export->profile->labels;
    return strcmp(tl_interned_string(labels, a->label), tl_interned_string(labels, b->label));
}

// qsort passes no context, so each row brings it along.
typedef struct {
    const tl_export *export;
    const tl_stack_total *row;
    uint64_t key; // The next few functions from the root.
} sortable_row;

static int compare_sortable(const void *left, const void *right) {
    const sortable_row *a = left, *b = right;
    int order = compare_rows(a->export, a->row, b->row);
    return order ? order : TL_COMPARE(a->row, b->row);
}

static int compare_keys(const void *left, const void *right) {
    return TL_COMPARE(((const sortable_row *)left)->key, ((const sortable_row *)right)->key);
}

// Rows whose stacks are the same for `depth` functions from the root.
typedef struct {
    sortable_row *rows;
    size_t count, depth;
} row_group;

// Packs `levels` functions, numbered from 1, into each key. Returns false if every stack has ended.
static bool load_keys(const tl_export *export, row_group group, unsigned bits, size_t levels) {
    bool any = false;
    for (size_t i = 0; i < group.count; i++) {
        if (i + TL_PREFETCH_STEPS < group.count)
            tl_prefetch_stack(export->profile, group.rows[i + TL_PREFETCH_STEPS].row->stack);
        tl_stack stack = tl_profile_stack(export->profile, group.rows[i].row->stack);
        uint64_t key = 0;
        for (size_t level = group.depth; level < group.depth + levels; level++)
            key = key << bits |
                  (level < stack.depth ? export->function_of_frame[stack.frames[stack.depth - 1 - level]] + 1
                                       : 0);
        group.rows[i].key = key;
        any |= key != 0;
    }
    return any;
}

// Sorts in rounds, on keys that each pack a few frames. That reads each stack once a round; comparing whole
// stacks would read two for every comparison.
static bool sort_rows(tl_arena *arena, const tl_export *export, sortable_row *rows, size_t count) {
    unsigned bits = 1;
    while (export->functions.count >> bits) bits++;
    size_t levels = 64 / bits;
    TL_ARRAY(row_group) pending = {0};
    if (!TL_PUSH(arena, &pending, (row_group){rows, count, 0})) return false;
    while (pending.count) {
        row_group group = pending.items[--pending.count];
        bool by_key = load_keys(export, group, bits, levels);
        tl_sort(group.rows, group.count, sizeof *rows, by_key ? compare_keys : compare_sortable);
        for (size_t first = 0, end = 1; by_key && first < group.count; first = end++) {
            while (end < group.count && group.rows[end].key == group.rows[first].key) end++;
            if (end - first > 1 &&
                !TL_PUSH(arena, &pending, (row_group){group.rows + first, end - first, group.depth + levels}))
                return false;
        }
    }
    return true;
}

bool tl_flame_totals(tl_arena *arena, const tl_export *export, bool by_label, tl_stack_totals *totals) {
    tl_stack_totals all = {0};
    *totals = all;
    TL_EACH(const tl_export_thread, thread, &export->threads) {
        if (!add_thread_totals(arena, export, thread, by_label, &all)) return false;
    }
    sortable_row *sorted = TL_BLOCK(arena, sortable_row, all.rows.count);
    if (!sorted) return false;
    for (size_t i = 0; i < all.rows.count; i++) sorted[i] = (sortable_row){export, &all.rows.items[i], 0};
    if (!sort_rows(arena, export, sorted, all.rows.count)) return false;
    for (size_t i = 0; i < all.rows.count; i++) {
        const tl_stack_total *row = sorted[i].row;
        if (i + TL_PREFETCH_STEPS < all.rows.count)
            tl_prefetch_stack(export->profile, sorted[i + TL_PREFETCH_STEPS].row->stack);
        if (i && compare_rows(export, row, sorted[i - 1].row) == 0) {
            TL_LAST(&totals->rows).weight += row->weight;
            TL_LAST(&totals->rows).samples += row->samples;
        } else if (!TL_PUSH(arena, &totals->rows, *row)) {
            return false;
        }
    }
    return true;
}
