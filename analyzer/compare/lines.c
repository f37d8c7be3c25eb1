#include "analyzer/compare/lines.h"

#include "analyzer/compare/align.h"

uint32_t tl_add_line(tl_arena *arena, tl_line_list *list, tl_line line, double amount) {
    uint32_t *index = tl_map_at(arena, &list->indices, tl_pair(line.function, line.number));
    if (!index) return TL_NONE;
    if (*index == TL_NONE) {
        line.partner = TL_NONE;
        if (!TL_PUSH(arena, &list->lines, line)) return TL_NONE;
        *index = (uint32_t)list->lines.count - 1;
    }
    list->lines.items[*index].amount += amount;
    return *index;
}

// The lines of one function, in order.
typedef struct {
    const tl_line_list *lists;
    const uint64_t *keys[TL_SIDES];
    size_t counts[TL_SIDES];
} function_lines;

static uint32_t index_at(const function_lines *self, int side, size_t position) {
    return tl_map_get(&self->lists[side].indices, self->keys[side][position]);
}

static tl_line *line_at(const function_lines *self, int side, size_t position) {
    return &self->lists[side].lines.items[index_at(self, side, position)];
}

static double likeness(const void *context, size_t base, size_t new) {
    const tl_line *a = line_at(context, TL_BASE, base), *b = line_at(context, TL_NEW_SIDE, new);
    return 1 + 2 * tl_closeness(a->amount, b->amount) + (a->offset && a->offset == b->offset) +
           0.5 * (a->number == b->number);
}

// For a function with too many lines to align.
static uint32_t *pair_by_offset(tl_arena *arena, const function_lines *self) {
    uint32_t *partners = tl_new_indices(arena, self->counts[TL_NEW_SIDE]);
    for (size_t i = 0, base = 0; partners && i < self->counts[TL_NEW_SIDE]; i++) {
        uint32_t offset = line_at(self, TL_NEW_SIDE, i)->offset;
        for (; base < self->counts[TL_BASE] && line_at(self, TL_BASE, base)->offset <= offset; base++)
            if (line_at(self, TL_BASE, base)->offset == offset) partners[i] = (uint32_t)base;
    }
    return partners;
}

static bool match_function(tl_arena *arena, const function_lines *self) {
    const size_t *counts = self->counts;
    uint32_t *partners = counts[TL_BASE] * counts[TL_NEW_SIDE] <= TL_MOST_ALIGNED_PAIRS
                             ? tl_align(arena, counts[TL_BASE], counts[TL_NEW_SIDE], likeness, self)
                             : pair_by_offset(arena, self);
    for (size_t i = 0; partners && i < counts[TL_NEW_SIDE]; i++) {
        if (partners[i] == TL_NONE) continue;
        line_at(self, TL_NEW_SIDE, i)->partner = index_at(self, TL_BASE, partners[i]);
        line_at(self, TL_BASE, partners[i])->partner = index_at(self, TL_NEW_SIDE, i);
    }
    tl_block_free(arena, partners);
    return tl_ok(arena->diag);
}

static bool sort_keys(tl_arena *arena, const tl_line_list *list, tl_u64_array *keys) {
    TL_EACH(const tl_line, line, &list->lines) {
        if (!TL_PUSH(arena, keys, tl_pair(line->function, line->number))) return false;
    }
    TL_SORT(keys, tl_compare_u64);
    return true;
}

static uint32_t function_at(const tl_u64_array *keys, size_t position) {
    return (uint32_t)(keys->items[position] >> 32);
}

bool tl_match_lines(tl_arena *arena, tl_line_list lists[TL_SIDES]) {
    tl_u64_array keys[TL_SIDES] = {0};
    if (!sort_keys(arena, &lists[TL_BASE], &keys[TL_BASE]) ||
        !sort_keys(arena, &lists[TL_NEW_SIDE], &keys[TL_NEW_SIDE]))
        return false;
    for (size_t next[TL_SIDES] = {0};
         next[TL_BASE] < keys[TL_BASE].count && next[TL_NEW_SIDE] < keys[TL_NEW_SIDE].count;) {
        uint32_t function = TL_MIN(function_at(&keys[TL_BASE], next[TL_BASE]),
                                   function_at(&keys[TL_NEW_SIDE], next[TL_NEW_SIDE]));
        function_lines self = {.lists = lists};
        for (int side = 0; side < TL_SIDES; side++) {
            self.keys[side] = keys[side].items + next[side];
            for (; next[side] < keys[side].count && function_at(&keys[side], next[side]) == function;
                 next[side]++)
                self.counts[side]++;
        }
        if (!match_function(arena, &self)) return false;
    }
    return true;
}
