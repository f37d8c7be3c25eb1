// Myers's algorithm: "An O(ND) Difference Algorithm and Its Variations", 1986.
#include "analyzer/line_tracking.h"

#include <string.h>

// Memory is the square of this. Beyond it, only the unchanged start and end of the text are matched.
enum {
    MOST_EDITS = 2000
};

// A diagonal is the old index less the new one. Row d of `furthest` has, for the diagonals -d, -d + 2 … d,
// how far into the old lines one gets with d edits.
typedef struct {
    const char *const *old_lines, *const *new_lines;
    int64_t old_count, new_count;
    tl_i64_array furthest;
} edit_search;

static int64_t furthest_at(const edit_search *search, int64_t edits, int64_t diagonal) {
    return search->furthest.items[edits * (edits + 1) / 2 + (diagonal + edits) / 2];
}

static bool last_edit_inserts(const edit_search *search, int64_t edits, int64_t diagonal) {
    if (diagonal == -edits || diagonal == edits) return diagonal == -edits;
    return furthest_at(search, edits - 1, diagonal - 1) < furthest_at(search, edits - 1, diagonal + 1);
}

// The old index just after the last edit.
static int64_t after_last_edit(const edit_search *search, int64_t edits, int64_t diagonal) {
    if (!edits) return 0;
    return last_edit_inserts(search, edits, diagonal) ? furthest_at(search, edits - 1, diagonal + 1)
                                                      : furthest_at(search, edits - 1, diagonal - 1) + 1;
}

static int64_t skip_equal_lines(const edit_search *search, int64_t old_index, int64_t diagonal) {
    while (old_index < search->old_count && old_index - diagonal < search->new_count &&
           strcmp(search->old_lines[old_index], search->new_lines[old_index - diagonal]) == 0)
        old_index++;
    return old_index;
}

// -1 when there are too many, or there is no memory.
static int64_t count_edits(tl_arena *scratch, edit_search *search) {
    for (int64_t edits = 0; edits <= MOST_EDITS; edits++) {
        for (int64_t diagonal = -edits; diagonal <= edits; diagonal += 2) {
            int64_t reached = skip_equal_lines(search, after_last_edit(search, edits, diagonal), diagonal);
            if (!TL_PUSH(scratch, &search->furthest, reached)) return -1;
            if (reached == search->old_count && reached - diagonal == search->new_count) return edits;
        }
    }
    return -1;
}

static void trace_back(const edit_search *search, int64_t edits, uint32_t offset, uint32_t *matches) {
    for (int64_t diagonal = search->old_count - search->new_count; edits >= 0; edits--) {
        for (int64_t i = after_last_edit(search, edits, diagonal); i < furthest_at(search, edits, diagonal);
             i++)
            matches[offset + i] = offset + (uint32_t)(i - diagonal);
        if (edits) diagonal += last_edit_inserts(search, edits, diagonal) ? 1 : -1;
    }
}

uint32_t *tl_track_lines(tl_arena *arena, const tl_string_array *old_lines,
                         const tl_string_array *new_lines) {
    uint32_t *matches = tl_new_indices(arena, old_lines->count);
    if (!matches) return NULL;
    uint32_t start = 0, old_end = (uint32_t)old_lines->count, new_end = (uint32_t)new_lines->count;
    for (; start < TL_MIN(old_end, new_end) && strcmp(old_lines->items[start], new_lines->items[start]) == 0;
         start++)
        matches[start] = start;
    while (start < TL_MIN(old_end, new_end) &&
           strcmp(old_lines->items[old_end - 1], new_lines->items[new_end - 1]) == 0)
        matches[--old_end] = --new_end;
    if (start == TL_MIN(old_end, new_end)) return matches;

    tl_arena scratch = tl_arena_new(arena->diag);
    edit_search search = {
        old_lines->items + start, new_lines->items + start, old_end - start, new_end - start, {0}};
    trace_back(&search, count_edits(&scratch, &search), start, matches);
    tl_arena_free(&scratch);
    return tl_ok(arena->diag) ? matches : NULL;
}
