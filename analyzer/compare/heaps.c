#include "analyzer/compare/heaps.h"

#include "analyzer/compare/fairness.h"
#include "analyzer/compare/inference/verdict.h"
#include "analyzer/leaks/tracer.h"

// Two runs of one program differ by about this in the runtime's own objects, however small their heaps.
static const double LEAST_BYTES = 8 << 10;

// A type, module or root in one snapshot.
typedef struct {
    const char *name, *module, *file;
    uint32_t line;
    int64_t count, bytes;
    uint64_t loose_key;
    uint32_t snapshot, item;
    bool is_unnamed;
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
                         held.bytes, type->loose_key, 0,          0,          type->is_unnamed};
    held.name = by == TL_COMPARE_ROOTS ? path->root : *type->module ? type->module : TL_UNKNOWN_FRAME;
    return held;
}

static bool list_holdings(tl_arena *scratch, const tl_heap_history *snapshots, tl_compared by,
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
static bool differ_by_tracer(tl_diag *diag, const tl_heap_history sides[TL_SIDES]) {
    const tl_heap_summary *first = sides[TL_BASE].items;
    for (int side = 0; side < TL_SIDES; side++) {
        TL_EACH(const tl_heap_summary, other, &sides[side]) {
            if (!tl_is_tracer_step(first, other) && !tl_is_tracer_step(other, first)) continue;
            TL_WARN(diag, tracer_objects_left_out);
            return true;
        }
    }
    return false;
}

static void describe_row(tl_comparison_row *row, const holding *held, int side) {
    row->counts[side] += held->count;
    row->is_unreliable |= held->is_unnamed;
    if (*held->module) row->module = held->module;
    if (!held->file) return;
    row->file = held->file;
    row->line = held->line;
}

static bool observe(tl_arena *scratch, const heap_side *found, int side, const uint32_t *rows,
                    tl_measurements *measurements, tl_comparison *comparison) {
    uint32_t first = (uint32_t)tl_first_recording(&measurements->design, side);
    TL_EACH(const holding, held, &found->holdings) {
        tl_observation seen = {
            .recording = first + held->snapshot, .row = rows[held->item], .amount = (double)held->bytes};
        if (seen.row == TL_NONE) continue;
        describe_row(&comparison->rows.items[seen.row], held, side);
        if (!TL_PUSH(scratch, &measurements->observations, seen)) return false;
    }
    size_t snapshots = comparison->sides[side].recordings = measurements->design.recordings[side];
    TL_EACH(tl_comparison_row, row, &comparison->rows)
        comparison->sides[side].count += row->counts[side] /= (int64_t)snapshots;
    return true;
}

static void check_snapshots(tl_diag *diag, const tl_heap_history sides[TL_SIDES]) {
    const tl_snapshot *first = &sides[TL_BASE].items[0].snapshot;
    for (int side = 0; side < TL_SIDES; side++) {
        TL_EACH(const tl_heap_summary, summary, &sides[side]) {
            const tl_snapshot *snapshot = &summary->snapshot;
            if (strcmp(snapshot->format, first->format) != 0 && !tl_has_warning(diag, "FORMAT_DIFFERS"))
                TL_WARN(diag, heap_formats_differ, first->name, first->format, snapshot->name,
                        snapshot->format);
            if (snapshot->pointer_size != first->pointer_size && !tl_has_warning(diag, "RUNTIME_DIFFERS"))
                TL_WARN(diag, pointer_sizes_differ, first->name, snapshot->name);
        }
    }
}

static bool compare(tl_arena *arena, tl_arena *scratch, const tl_heap_history sides[TL_SIDES], tl_compared by,
                    const tl_criteria *criteria, tl_comparison *comparison) {
    heap_side found[TL_SIDES] = {0};
    tl_named_list lists[TL_SIDES];
    uint32_t *rows[TL_SIDES];
    found[TL_BASE].without_tracer = found[TL_NEW_SIDE].without_tracer = differ_by_tracer(arena->diag, sides);
    for (int side = 0; side < TL_SIDES; side++) {
        if (!list_holdings(scratch, &sides[side], by, &found[side])) return false;
        lists[side] = (tl_named_list){found[side].items.items, found[side].items.count};
    }
    if (!tl_add_matched_rows(arena, scratch, lists, comparison, rows)) return false;
    tl_measurements measurements = {.sampling = TL_EXACT, .rows_decide = true, .least_amount = LEAST_BYTES};
    size_t snapshots[] = {sides[TL_BASE].count, sides[TL_NEW_SIDE].count};
    if (!tl_begin_measurements(scratch, snapshots, criteria, &measurements)) return false;
    for (int side = 0; side < TL_SIDES; side++)
        if (!observe(scratch, &found[side], side, rows[side], &measurements, comparison)) return false;
    tl_warn_of_single_recordings(arena->diag, comparison);
    check_snapshots(arena->diag, sides);
    return tl_judge(arena, scratch, &measurements, criteria, comparison);
}

bool tl_compare_heaps(tl_arena *arena, const tl_heap_history sides[TL_SIDES], tl_compared by,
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
