#include "analyzer/compare/rows.h"

#include "analyzer/compare/lines.h"

typedef struct {
    tl_arena *arena, *scratch;
    const tl_merged_side *sides;
    tl_comparison *comparison;
    const char **names; // Of the merged functions.
    tl_row_index *index;
} row_maker;

// TL_NONE when there is no memory.
static uint32_t add_row(tl_arena *arena, tl_comparison *comparison, tl_comparison_row row) {
    return row.name && TL_PUSH(arena, &comparison->rows, row) ? (uint32_t)comparison->rows.count - 1
                                                              : TL_NONE;
}

static const char *known(const char *text) {
    return *text ? text : NULL;
}

static tl_comparison_row row_of_function(const row_maker *self, uint32_t id, tl_compared by) {
    const tl_function *function = &self->comparison->merged->functions.items[id];
    tl_comparison_row row = {.name = function->name, .module = known(function->module), .function = TL_NONE};
    if (by == TL_COMPARE_FUNCTIONS)
        return (tl_comparison_row){.name = self->names[id],
                                   .module = row.module,
                                   .file = function->file,
                                   .line = function->line,
                                   .function = id};
    if (by == TL_COMPARE_MODULES)
        return (tl_comparison_row){.name = row.module ? row.module : TL_UNKNOWN_FRAME, .function = TL_NONE};
    if (function->type_length) row.name = tl_copy(self->arena, function->name, function->type_length);
    return row;
}

static bool note_base_names(const row_maker *self, const uint32_t *row_of_function) {
    const tl_merged_side *base = &self->sides[TL_BASE];
    for (size_t i = 0; i < base->profile->functions.count; i++) {
        uint32_t merged = base->copier.functions[i];
        const char *name = base->profile->functions.items[i].name;
        if (merged == TL_NONE || row_of_function[merged] == TL_NONE ||
            strcmp(name, self->comparison->merged->functions.items[merged].name) == 0)
            continue;
        if (!(self->comparison->rows.items[row_of_function[merged]].base_name =
                  tl_copy_string(self->arena, name)))
            return false;
    }
    return true;
}

static bool make_code_rows(const row_maker *self, tl_compared by) {
    const tl_profile *merged = self->comparison->merged;
    uint32_t *rows = tl_new_indices(self->scratch, merged->functions.count);
    tl_intern_table names = {0};
    for (int side = 0; rows && side < TL_SIDES; side++) {
        for (size_t stack = 0; stack < tl_profile_stack_count(self->sides[side].profile); stack++) {
            uint32_t copy = self->sides[side].copier.stacks[stack];
            if (copy == TL_NONE) continue;
            uint32_t leaf = merged->frames.items[tl_profile_stack(merged, copy).frames[0]].function;
            if (rows[leaf] == TL_NONE) {
                tl_comparison_row row = row_of_function(self, leaf, by);
                if (!row.name ||
                    (rows[leaf] = tl_intern_string(self->scratch, &names, row.name)) == TL_NONE ||
                    (rows[leaf] == self->comparison->rows.count &&
                     add_row(self->arena, self->comparison, row) == TL_NONE))
                    return false;
            }
            self->index->rows[side][stack] = rows[leaf];
        }
    }
    return rows && (by != TL_COMPARE_FUNCTIONS || note_base_names(self, rows));
}

bool tl_add_matched_rows(tl_arena *arena, tl_arena *scratch, const tl_named_list lists[TL_SIDES],
                         tl_comparison *comparison, uint32_t *rows[TL_SIDES]) {
    const uint32_t *partners = tl_match_names(scratch, lists);
    tl_intern_table new_names = {0};
    for (int side = TL_SIDES; partners && side-- > 0;) {
        if (!(rows[side] = tl_new_indices(scratch, lists[side].count))) return false;
        for (size_t i = 0; i < lists[side].count && tl_ok(arena->diag); i++) {
            const tl_named *named = &lists[side].items[i];
            if (named->share <= 0) continue;
            if (side == TL_BASE && partners[i] != TL_NONE) {
                tl_comparison_row *row =
                    &comparison->rows.items[rows[side][i] = rows[TL_NEW_SIDE][partners[i]]];
                if (strcmp(row->name, named->name) != 0) row->base_name = tl_copy_string(arena, named->name);
                continue;
            }
            if (side == TL_NEW_SIDE) tl_intern_string(scratch, &new_names, named->name);
            bool is_taken =
                side == TL_BASE && tl_intern_find(&new_names, named->name, strlen(named->name)) != TL_NONE;
            rows[side][i] = add_row(arena, comparison,
                                    (tl_comparison_row){.name = tl_format(arena, "%s%s", named->name,
                                                                          is_taken ? TL_BASE_MARK : ""),
                                                        .function = TL_NONE});
        }
    }
    return tl_ok(arena->diag);
}

static bool make_label_rows(const row_maker *self) {
    tl_named_list lists[TL_SIDES];
    for (int side = 0; side < TL_SIDES; side++) {
        const tl_profile *profile = self->sides[side].profile;
        size_t count = profile->labels.entries.count;
        tl_named *named = TL_NEW(self->scratch, tl_named, count + 1);
        if (!named) return false;
        for (uint32_t i = 0; i <= count; i++)
            named[i] = (tl_named){
                i < count ? tl_interned_string(&profile->labels, i) : TL_UNKNOWN_FRAME, "", "", 0, NULL, 0};
        TL_EACH_SAMPLE(sample, profile) {
            named[TL_MIN(tl_sample_label(profile, sample), count)].share +=
                (double)tl_sample_weight(profile, sample) / TL_MAX(self->sides[side].total, 1);
        }
        lists[side] = (tl_named_list){named, count + 1};
    }
    return tl_add_matched_rows(self->arena, self->scratch, lists, self->comparison, self->index->rows);
}

// A sample counts on its innermost line of the user's code, so that a line includes the library code that it
// calls.
static tl_line line_of_stack(const tl_merged_side *side, uint32_t id, bool *is_approximate) {
    const tl_profile *profile = side->profile;
    tl_stack stack = tl_profile_stack(profile, id);
    for (uint32_t level = 0; level < stack.depth; level++) {
        const tl_frame *frame = &profile->frames.items[stack.frames[level]];
        if (!tl_frame_is_own(profile, frame)) continue;
        *is_approximate = frame->approximate;
        return (tl_line){.function = side->copier.functions[frame->function],
                         .number = frame->line,
                         .offset = frame->line - profile->functions.items[frame->function].line + 1,
                         .file = frame->file};
    }
    return (tl_line){.function = TL_NONE};
}

// Leaves each stack's line in the index. Adds to each function's share whose line is approximate.
static bool list_lines(const row_maker *self, int side, tl_line_list *list, double *approximate_shares) {
    const tl_merged_side *merged = &self->sides[side];
    bool has_lines = false;
    for (uint32_t stack = 0; stack < tl_profile_stack_count(merged->profile); stack++) {
        if (merged->stack_weights[stack] <= 0) continue;
        bool is_approximate = false;
        double share = merged->stack_weights[stack] / merged->total;
        tl_line line = line_of_stack(merged, stack, &is_approximate);
        if ((self->index->rows[side][stack] = tl_add_line(self->scratch, list, line, share)) == TL_NONE)
            return false;
        if (is_approximate) approximate_shares[line.function] += share;
        has_lines |= line.file != NULL;
    }
    return has_lines || merged->total == 0 ||
           TL_FAIL(self->arena->diag, side_has_no_lines, tl_side_name(side));
}

static uint32_t add_line_row(const row_maker *self, const tl_line *line, const char *mark,
                             const double *approximate_shares) {
    tl_comparison_row row = {.name = "[no line]", .function = TL_NONE, .line = line->number};
    if (line->file) {
        row.name = tl_format(self->arena, "%s:%u%s in %s", tl_base_name(line->file), line->number, mark,
                             self->names[line->function]);
        row.module = known(self->comparison->merged->functions.items[line->function].module);
        row.file = tl_copy_string(self->arena, line->file);
        // An approximate sample may belong to any line of its function.
        row.is_unreliable = approximate_shares[line->function] > self->comparison->min_cost;
    }
    return add_row(self->arena, self->comparison, row);
}

static bool make_line_rows(const row_maker *self) {
    tl_line_list lists[TL_SIDES] = {0};
    uint32_t *rows[TL_SIDES];
    double *approximate = TL_NEW(self->scratch, double, self->comparison->merged->functions.count);
    if (!approximate || !list_lines(self, TL_BASE, &lists[TL_BASE], approximate) ||
        !list_lines(self, TL_NEW_SIDE, &lists[TL_NEW_SIDE], approximate) ||
        !tl_match_lines(self->scratch, lists))
        return false;
    for (int side = TL_SIDES; side-- > 0;) {
        if (!(rows[side] = TL_NEW(self->scratch, uint32_t, lists[side].lines.count))) return false;
        for (size_t i = 0; i < lists[side].lines.count; i++) {
            const tl_line *line = &lists[side].lines.items[i];
            rows[side][i] = side == TL_NEW_SIDE        ? add_line_row(self, line, "", approximate)
                            : line->partner == TL_NONE ? add_line_row(self, line, TL_BASE_MARK, approximate)
                                                       : rows[TL_NEW_SIDE][line->partner];
        }
        uint32_t *of_stack = self->index->rows[side];
        for (size_t stack = 0; stack < tl_profile_stack_count(self->sides[side].profile); stack++)
            if (of_stack[stack] != TL_NONE) of_stack[stack] = rows[side][of_stack[stack]];
    }
    return tl_ok(self->arena->diag);
}

bool tl_make_rows(tl_arena *arena, tl_arena *scratch, const tl_merged_side sides[TL_SIDES], tl_compared by,
                  tl_comparison *comparison, tl_row_index *index) {
    tl_metric metric = comparison->merged->metric;
    comparison->names = tl_profile_distinct_names(arena, comparison->merged);
    comparison->display_names = tl_profile_display_names(arena, comparison->merged);
    row_maker self = {arena, scratch, sides, comparison, comparison->names, index};
    index->by_label = by == TL_COMPARE_TYPES && tl_metric_describe(metric)->has_types;
    if (!tl_ok(arena->diag)) return false;
    if (index->by_label) return make_label_rows(&self);
    for (int side = 0; side < TL_SIDES; side++)
        if (!(index->rows[side] = tl_new_indices(scratch, tl_profile_stack_count(sides[side].profile))))
            return false;
    return by == TL_COMPARE_LINES ? make_line_rows(&self) : make_code_rows(&self, by);
}
