#include "model/symbols.h"

tl_method_points tl_points_of(const tl_symbols *symbols, uint32_t method) {
    if (method >= symbols->method_ends.count || !symbols->points.count) return (tl_method_points){0};
    uint32_t start = method ? symbols->method_ends.items[method - 1] : 0;
    return (tl_method_points){symbols->points.items + start, symbols->method_ends.items[method] - start};
}

const tl_sequence_point *tl_first_point(tl_method_points points) {
    const tl_sequence_point *first = NULL;
    TL_EACH(const tl_sequence_point, point, &points) {
        if (point->line && (!first || (point->document == first->document && point->line < first->line)))
            first = point;
    }
    return first;
}

static size_t points_up_to(tl_method_points points, uint32_t il_offset) {
    size_t low = 0, high = points.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (points.items[middle].il_offset <= il_offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const tl_sequence_point *tl_point_at(tl_method_points points, uint32_t il_offset) {
    for (size_t i = points_up_to(points, il_offset); i-- > 0;)
        if (points.items[i].line) return &points.items[i];
    return tl_first_point(points);
}

uint32_t tl_end_of_statement(tl_method_points points, uint32_t il_offset) {
    for (size_t i = points_up_to(points, il_offset); i < points.count; i++)
        if (points.items[i].line) return points.items[i].il_offset;
    return TL_NONE;
}

const char *tl_symbol_status_name(tl_symbol_status status) {
    static const char *const names[] = {"loaded",      "framework",   "no_id",  "missing",
                                        "other_build", "windows_pdb", "damaged"};
    return names[status];
}
