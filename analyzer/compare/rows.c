#include "analyzer/compare/rows.h"

#include "analyzer/compare/align.h"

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

// A line on one side.
typedef struct {
    uint32_t function; // In the merged profile.
    uint32_t line, offset;
    const char *file;
    double share;
    uint32_t id, row;
} place;

typedef TL_ARRAY(place) place_array;

static int compare_places(const void *left, const void *right) {
    const place *a = left, *b = right;
    int order = TL_COMPARE(a->function, b->function);
    return order ? order : TL_COMPARE(a->line, b->line);
}

// A sample counts on its innermost line of the user's code, so that a line includes the library code that it
// calls.
static place place_of_stack(const tl_merged_side *side, uint32_t id) {
    const tl_profile *profile = side->profile;
    tl_stack stack = tl_profile_stack(profile, id);
    for (uint32_t level = 0; level < stack.depth; level++) {
        const tl_frame *frame = &profile->frames.items[stack.frames[level]];
        if (tl_frame_is_own(profile, frame))
            return (place){.function = side->copier.functions[frame->function],
                           .line = frame->line,
                           .offset = frame->line - profile->functions.items[frame->function].line,
                           .file = frame->file};
    }
    return (place){.function = TL_NONE};
}

// Leaves each stack's place id in the index.
static bool list_places(const row_maker *self, int side, place_array *places) {
    const tl_merged_side *merged = &self->sides[side];
    tl_map ids = {0};
    for (uint32_t stack = 0; stack < tl_profile_stack_count(merged->profile); stack++) {
        if (merged->stack_weights[stack] <= 0) continue;
        place found = place_of_stack(merged, stack);
        uint32_t *id = tl_map_at(self->scratch, &ids, tl_pair(found.function, found.line));
        if (!id) return false;
        if (*id == TL_NONE) {
            found.id = *id = (uint32_t)places->count;
            if (!TL_PUSH(self->scratch, places, found)) return false;
        }
        places->items[*id].share += merged->stack_weights[stack] / merged->total;
        self->index->rows[side][stack] = *id;
    }
    TL_SORT(places, compare_places);
    if (merged->total == 0 || (places->count && places->items[0].file)) return true;
    return tl_fail(
        self->arena->diag, TL_ERROR_NO_DATA,
        "the %s side has no line numbers. Give its build's PDB files with --symbols DIR, or compare "
        "by function.",
        tl_side_name(side));
}

static double likeness_of_lines(const void *context, size_t base, size_t new) {
    const place *const *lines = context, *a = &lines[TL_BASE][base], *b = &lines[TL_NEW_SIDE][new];
    return 1 + 2 * tl_closeness(a->share, b->share) + (a->offset == b->offset) + 0.5 * (a->line == b->line);
}

static uint32_t add_line_row(const row_maker *self, const place *at, const char *mark) {
    tl_comparison_row row = {.name = "[no line]", .function = TL_NONE, .line = at->line};
    if (at->file) {
        row.name = tl_format(self->arena, "%s:%u%s in %s", tl_base_name(at->file), at->line, mark,
                             self->names[at->function]);
        row.module = known(self->comparison->merged->functions.items[at->function].module);
        row.file = tl_copy_string(self->arena, at->file);
    }
    return add_row(self->arena, self->comparison, row);
}

// The lines of one function.
static bool match_lines(const row_maker *self, place *lines[TL_SIDES], const size_t counts[TL_SIDES]) {
    bool fits = counts[TL_BASE] * counts[TL_NEW_SIDE] <= TL_MOST_ALIGNED_PAIRS;
    uint32_t *partners =
        fits ? tl_align(self->scratch, counts[TL_BASE], counts[TL_NEW_SIDE], likeness_of_lines, lines)
             : tl_new_indices(self->scratch, counts[TL_NEW_SIDE]);
    if (!partners) return false;
    for (size_t i = 0; i < counts[TL_BASE]; i++) lines[TL_BASE][i].row = TL_NONE;
    for (size_t i = 0, base = 0; i < counts[TL_NEW_SIDE]; i++) {
        place *line = &lines[TL_NEW_SIDE][i];
        for (; !fits && base < counts[TL_BASE] && lines[TL_BASE][base].offset <= line->offset; base++)
            if (lines[TL_BASE][base].offset == line->offset) partners[i] = (uint32_t)base;
        line->row = add_line_row(self, line, "");
        if (partners[i] != TL_NONE) lines[TL_BASE][partners[i]].row = line->row;
    }
    for (place *line = lines[TL_BASE]; line != lines[TL_BASE] + counts[TL_BASE]; line++)
        if (line->row == TL_NONE) line->row = add_line_row(self, line, TL_BASE_MARK);
    tl_block_free(self->scratch, partners);
    return tl_ok(self->arena->diag);
}

static bool point_stacks_at_rows(const row_maker *self, int side, const place_array *places) {
    uint32_t *row_of_id = TL_NEW(self->scratch, uint32_t, places->count), *rows = self->index->rows[side];
    if (!row_of_id) return false;
    TL_EACH(const place, at, places) row_of_id[at->id] = at->row;
    for (size_t stack = 0; stack < tl_profile_stack_count(self->sides[side].profile); stack++)
        if (rows[stack] != TL_NONE) rows[stack] = row_of_id[rows[stack]];
    return true;
}

static bool make_line_rows(const row_maker *self) {
    place_array places[TL_SIDES] = {0};
    for (int side = 0; side < TL_SIDES; side++)
        if (!TL_RESERVE(self->scratch, &places[side], 1) || !list_places(self, side, &places[side]))
            return false;
    place *next[TL_SIDES] = {places[TL_BASE].items, places[TL_NEW_SIDE].items};
    for (size_t id = 0, functions = self->comparison->merged->functions.count; id <= functions; id++) {
        size_t counts[TL_SIDES] = {0};
        for (int side = 0; side < TL_SIDES; side++)
            while (next[side] + counts[side] != places[side].items + places[side].count &&
                   TL_MIN(next[side][counts[side]].function, functions) == id)
                counts[side]++;
        if (counts[TL_BASE] + counts[TL_NEW_SIDE] && !match_lines(self, next, counts)) return false;
        for (int side = 0; side < TL_SIDES; side++) next[side] += counts[side];
    }
    return point_stacks_at_rows(self, TL_BASE, &places[TL_BASE]) &&
           point_stacks_at_rows(self, TL_NEW_SIDE, &places[TL_NEW_SIDE]);
}

bool tl_make_rows(tl_arena *arena, tl_arena *scratch, const tl_merged_side sides[TL_SIDES], tl_compared by,
                  tl_comparison *comparison, tl_row_index *index) {
    tl_metric metric = comparison->merged->metric;
    row_maker self = {arena, scratch, sides, comparison, tl_profile_distinct_names(arena, comparison->merged),
                      index};
    index->by_label = by == TL_COMPARE_TYPES && (metric == TL_METRIC_ALLOC || metric == TL_METRIC_EXCEPTIONS);
    if (!self.names) return false;
    if (index->by_label) return make_label_rows(&self);
    for (int side = 0; side < TL_SIDES; side++)
        if (!(index->rows[side] = tl_new_indices(scratch, tl_profile_stack_count(sides[side].profile))))
            return false;
    return by == TL_COMPARE_LINES ? make_line_rows(&self) : make_code_rows(&self, by);
}
