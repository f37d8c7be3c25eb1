#include "analyzer/profile/totals.h"

#include "analyzer/profile/categories.h"
#include "analyzer/profile/frame_totals.h"

tl_amount tl_whole_amount(const tl_profile *profile) {
    tl_amount whole = {0};
    TL_EACH_SAMPLE(sample, profile) {
        tl_amount_add(&whole, sample, tl_sample_weight(profile, sample),
                      tl_sample_occurrences(profile, sample));
    }
    return whole;
}

static bool begin_totals(tl_arena *arena, const tl_profile *profile, size_t count, tl_totals *totals) {
    *totals = (tl_totals){.whole = tl_whole_amount(profile)};
    if (!TL_RESERVE(arena, &totals->rows, count)) return false;
    for (uint32_t id = 0; id < count; id++)
        totals->rows.items[totals->rows.count++] = (tl_total){.name = "", .id = id};
    return true;
}

bool tl_totals_by_frame(tl_arena *arena, const tl_profile *profile, const uint32_t *group_of_frame,
                        size_t group_count, tl_totals *totals) {
    return begin_totals(arena, profile, group_count, totals) &&
           tl_add_up_frames(arena->diag, profile, group_of_frame, totals);
}

// A sample belongs to one thread and one label, so self and total are the same.
static bool totals_by_context(tl_arena *arena, const tl_profile *profile, tl_grouping grouping,
                              tl_totals *totals) {
    size_t labels = profile->labels.entries.count;
    if (!begin_totals(arena, profile, grouping == TL_BY_THREAD ? profile->threads.count : labels + 1, totals))
        return false;
    TL_EACH_SAMPLE(sample, profile) {
        size_t group = grouping == TL_BY_THREAD ? tl_sample_thread(profile, sample)
                                                : TL_MIN(tl_sample_label(profile, sample), labels);
        tl_amount_add(&totals->rows.items[group].self, sample, tl_sample_weight(profile, sample),
                      tl_sample_occurrences(profile, sample));
    }
    TL_EACH(tl_total, row, &totals->rows) {
        row->total = row->self;
        if (grouping == TL_BY_THREAD)
            row->name = profile->threads.items[row->id].name;
        else
            row->name = row->id < labels ? tl_interned_string(&profile->labels, row->id) : TL_UNKNOWN_FRAME;
    }
    return true;
}

// What comes before the outermost type's name. An F# module is a type.
static size_t namespace_length(const tl_function *function) {
    size_t length = TL_MIN(strcspn(function->name, "+[`"), function->type_length);
    while (length && function->name[length - 1] != '.') length--;
    return length ? length - 1 : 0;
}

static uint32_t group_of(tl_arena *arena, tl_intern_table *names, const tl_function *function,
                         tl_grouping grouping) {
    if (grouping == TL_BY_MODULE && *function->module)
        return tl_intern_string(arena, names, function->module);
    if (function->name[0] == '[') return tl_intern_string(arena, names, function->name);
    if (grouping == TL_BY_MODULE) return tl_intern_string(arena, names, TL_UNKNOWN_FRAME);
    size_t length = namespace_length(function);
    return length ? tl_intern(arena, names, function->name, length)
                  : tl_intern_string(arena, names, "[global]");
}

static bool totals_by_code(tl_arena *arena, const tl_profile *profile, tl_grouping grouping,
                           tl_totals *totals) {
    bool by_function = grouping == TL_BY_FUNCTION;
    tl_intern_table names = {0};
    uint32_t *groups = TL_NEW(arena, uint32_t, profile->frames.count);
    if (!groups) return false;
    for (size_t i = 0; i < profile->frames.count; i++) {
        uint32_t function = profile->frames.items[i].function;
        groups[i] =
            by_function ? function : group_of(arena, &names, &profile->functions.items[function], grouping);
        if (groups[i] == TL_NONE) return false;
    }
    if (!tl_totals_by_frame(arena, profile, groups,
                            by_function ? profile->functions.count : names.entries.count, totals))
        return false;
    TL_EACH(tl_total, row, &totals->rows) {
        row->name =
            by_function ? profile->functions.items[row->id].name : tl_interned_string(&names, row->id);
    }
    return true;
}

// A sample has one category, so self and total are the same.
static bool totals_by_category(tl_arena *arena, const tl_profile *profile, tl_totals *totals) {
    uint32_t *categories = tl_new_indices(arena, tl_profile_stack_count(profile));
    if (!categories || !begin_totals(arena, profile, TL_CATEGORY_COUNT, totals)) return false;
    TL_EACH_SAMPLE(sample, profile) {
        uint32_t *category = &categories[sample->stack];
        if (*category == TL_NONE)
            *category = tl_stack_category(profile, tl_profile_stack(profile, sample->stack));
        tl_amount_add(&totals->rows.items[*category].self, sample, tl_sample_weight(profile, sample),
                      tl_sample_occurrences(profile, sample));
    }
    TL_EACH(tl_total, row, &totals->rows) {
        row->total = row->self;
        row->name = tl_category_name((tl_category)row->id);
    }
    tl_block_free(arena, categories);
    return true;
}

static bool add_up(tl_arena *arena, const tl_profile *profile, tl_grouping grouping, tl_totals *totals) {
    if (grouping == TL_BY_CATEGORY) return totals_by_category(arena, profile, totals);
    if (grouping == TL_BY_THREAD || grouping == TL_BY_LABEL)
        return totals_by_context(arena, profile, grouping, totals);
    return totals_by_code(arena, profile, grouping, totals);
}

static int compare_names(const tl_total *a, const tl_total *b) {
    int order = strcmp(a->name, b->name);
    return order ? order : TL_COMPARE(a->id, b->id);
}

static int compare_by_total(const void *left, const void *right) {
    const tl_total *a = left, *b = right;
    if (a->total.weight != b->total.weight) return TL_COMPARE(b->total.weight, a->total.weight);
    return a->self.weight != b->self.weight ? TL_COMPARE(b->self.weight, a->self.weight)
                                            : compare_names(a, b);
}

static int compare_by_self(const void *left, const void *right) {
    const tl_total *a = left, *b = right;
    return a->self.weight != b->self.weight ? TL_COMPARE(b->self.weight, a->self.weight)
                                            : compare_by_total(a, b);
}

bool tl_profile_totals(tl_arena *arena, const tl_profile *profile, tl_grouping grouping, tl_totals *totals) {
    if (!add_up(arena, profile, grouping, totals)) return false;
    size_t kept = 0;
    TL_EACH(const tl_total, row, &totals->rows) {
        if (row->total.ticks) totals->rows.items[kept++] = *row;
    }
    totals->rows.count = kept;
    TL_SORT(&totals->rows, compare_by_self);
    return true;
}

bool tl_split_by_category(tl_diag *diag, const tl_profile *profile, tl_category_split *split) {
    tl_arena scratch = tl_arena_new(diag);
    tl_totals totals;
    bool ok = tl_profile_totals(&scratch, profile, TL_BY_CATEGORY, &totals);
    split->count = ok ? totals.rows.count : 0;
    for (size_t i = 0; i < split->count; i++) {
        const tl_total *row = &totals.rows.items[i];
        split->items[i] = (tl_category_share){(tl_category)row->id, row->self.weight,
                                              tl_share(profile, row->self, totals.whole)};
    }
    tl_arena_free(&scratch);
    return ok;
}

void tl_sort_by_total(tl_totals *totals) {
    TL_SORT(&totals->rows, compare_by_total);
}
