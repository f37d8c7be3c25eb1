#include "analyzer/compare/heaps.h"

#include "analyzer/compare/fairness.h"
#include "analyzer/leaks/tracer.h"

#include <math.h>

// Two runs of one program differ by about this in the runtime's own objects, however small their heaps.
static const double LEAST_BYTES = 8 << 10;

// A type, module or root in one snapshot.
typedef struct {
    const char *name, *module, *file;
    uint32_t line;
    int64_t count, bytes;
    uint64_t loose_key;
    uint32_t snapshot, item;
} holding;

typedef struct {
    TL_ARRAY(holding) holdings;
    TL_ARRAY(tl_named) items; // Holdings of one name in several snapshots are one item.
    tl_intern_table keys;
    tl_text key;
    bool without_tracer;
} heap_side;

static bool add_holding(tl_arena *scratch, heap_side *side, holding held, double side_bytes) {
    side->key.count = 0;
    if (!tl_text_add(scratch, &side->key, held.name, strlen(held.name) + 1) ||
        !tl_text_add_string(scratch, &side->key, held.module) ||
        (held.item = tl_intern(scratch, &side->keys, side->key.items, side->key.count)) == TL_NONE ||
        (held.item == side->items.count &&
         !TL_PUSH(scratch, &side->items, (tl_named){held.name, held.module, "", 0, NULL, held.loose_key})))
        return false;
    side->items.items[held.item].share += (double)held.bytes / side_bytes;
    return TL_PUSH(scratch, &side->holdings, held);
}

static holding holding_of(const tl_heap_summary *summary, const tl_heap_path *path, tl_compared by) {
    const tl_heap_type *type = &summary->types.items[path->type];
    holding held = {.module = "", .count = path->count, .bytes = path->bytes};
    if (by == TL_COMPARE_TYPES)
        return (holding){type->name, type->module,    type->file, type->line, held.count,
                         held.bytes, type->loose_key, 0,          0};
    held.name = by == TL_COMPARE_ROOTS ? path->root : *type->module ? type->module : TL_UNKNOWN_FRAME;
    return held;
}

static bool list_holdings(tl_arena *scratch, const tl_heap_timeline *snapshots, tl_compared by,
                          heap_side *side) {
    double bytes = 1;
    TL_EACH(const tl_heap_summary, summary, snapshots) bytes += (double)summary->snapshot.bytes;
    for (uint32_t snapshot = 0; snapshot < snapshots->count; snapshot++) {
        const tl_heap_summary *summary = &snapshots->items[snapshot];
        const bool *is_tracers = tl_tracer_paths(scratch, summary);
        for (size_t i = 0; is_tracers && i < summary->paths.paths.count; i++) {
            const tl_heap_path *path = &summary->paths.paths.items[i];
            if (path->type == TL_NONE || (side->without_tracer && is_tracers[i])) continue;
            holding held = holding_of(summary, path, by);
            held.snapshot = snapshot;
            if (!add_holding(scratch, side, held, bytes)) return false;
        }
    }
    return tl_ok(scratch->diag);
}

// What a first tracing session leaves behind would look like a leak on the side that has it.
static bool differ_by_tracer(tl_diag *diag, const tl_heap_timeline sides[TL_SIDES]) {
    const tl_heap_summary *first = sides[TL_BASE].items;
    for (int side = 0; side < TL_SIDES; side++) {
        TL_EACH(const tl_heap_summary, other, &sides[side]) {
            if (!tl_is_tracer_step(first, other) && !tl_is_tracer_step(other, first)) continue;
            tl_warn(diag, "TRACER_OBJECTS",
                    "only some snapshots hold what a first tracing session leaves behind, so the runtime's "
                    "reflection and tracing objects are left out of all.");
            return true;
        }
    }
    return false;
}

static void measure(const heap_side *found, int side, const uint32_t *rows, tl_measurements *table,
                    tl_comparison *comparison) {
    tl_measured_side *measured = &table->sides[side];
    TL_EACH(const holding, held, &found->holdings) {
        uint32_t index = rows[held->item];
        if (index == TL_NONE) continue;
        tl_comparison_row *row = &comparison->rows.items[index];
        tl_row_amounts(measured, index)[held->snapshot] += (double)held->bytes;
        row->counts[side] += held->count;
        if (*held->module) row->module = held->module;
        if (!held->file) continue;
        row->file = held->file;
        row->line = held->line;
    }
    comparison->sides[side].recordings = measured->units;
    for (size_t row = 0; row < table->rows; row++) {
        measured->samples[row] = INFINITY;
        comparison->sides[side].count += comparison->rows.items[row].counts[side] /= (int64_t)measured->units;
    }
}

static void check_snapshots(tl_diag *diag, const tl_heap_timeline sides[TL_SIDES]) {
    const tl_snapshot *first = &sides[TL_BASE].items[0].snapshot;
    for (int side = 0; side < TL_SIDES; side++) {
        TL_EACH(const tl_heap_summary, summary, &sides[side]) {
            const tl_snapshot *snapshot = &summary->snapshot;
            if (strcmp(snapshot->format, first->format) != 0 && !tl_has_warning(diag, "FORMAT_DIFFERS"))
                tl_warn(diag, "FORMAT_DIFFERS",
                        "%s is a %s and %s a %s. They spell some types differently, and namesakes may "
                        "look removed and added.",
                        first->name, first->format, snapshot->name, snapshot->format);
            if (snapshot->pointer_size != first->pointer_size && !tl_has_warning(diag, "RUNTIME_DIFFERS"))
                tl_warn(diag, "RUNTIME_DIFFERS",
                        "%s and %s have pointers of different sizes, and so do their objects.", first->name,
                        snapshot->name);
        }
    }
}

static bool compare(tl_arena *arena, tl_arena *scratch, const tl_heap_timeline sides[TL_SIDES],
                    tl_compared by, const tl_criteria *criteria, tl_comparison *comparison) {
    heap_side found[TL_SIDES] = {0};
    tl_named_list lists[TL_SIDES];
    uint32_t *rows[TL_SIDES];
    found[TL_BASE].without_tracer = found[TL_NEW_SIDE].without_tracer = differ_by_tracer(arena->diag, sides);
    for (int side = 0; side < TL_SIDES; side++) {
        if (!list_holdings(scratch, &sides[side], by, &found[side])) return false;
        lists[side] = (tl_named_list){found[side].items.items, found[side].items.count};
    }
    if (!tl_add_matched_rows(arena, scratch, lists, comparison, rows)) return false;
    tl_measurements table = {.rows = comparison->rows.count};
    for (int side = 0; side < TL_SIDES; side++) {
        if (!tl_begin_measured_side(scratch, &table, side, sides[side].count, sides[side].count == 1))
            return false;
        measure(&found[side], side, rows[side], &table, comparison);
    }
    tl_warn_of_single_runs(arena->diag, comparison, "snapshot");
    check_snapshots(arena->diag, sides);
    return tl_judge(arena, &table, criteria, (tl_metric_noise){.least_amount = LEAST_BYTES}, comparison);
}

bool tl_compare_heaps(tl_arena *arena, const tl_heap_timeline sides[TL_SIDES], tl_compared by,
                      const tl_criteria *criteria, tl_comparison *comparison) {
    *comparison = (tl_comparison){.metric = "heap",
                                  .title = "Heap",
                                  .unit = "bytes",
                                  .kind = TL_CELL_BYTES,
                                  .row_noun = tl_compared_noun(by)};
    tl_arena scratch = tl_arena_new(arena->diag);
    bool ok = compare(arena, &scratch, sides, by, criteria, comparison);
    tl_arena_free(&scratch);
    return ok;
}
