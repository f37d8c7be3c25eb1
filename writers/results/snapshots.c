#include "writers/results/snapshots.h"

#include "base/text.h"
#include "writers/heap/process_text.h"

void tl_write_snapshot_heading(const tl_printer *printer, const tl_heap *heap) {
    const tl_snapshot *snapshot = &heap->snapshot;
    const char *place = heap->series_length > 1 ? tl_format(printer->arena, " (snapshot %zu of %zu)",
                                                            heap->number, heap->series_length)
                                                : "";
    const char *caveat = snapshot->estimated ? "an estimated " : "";
    tl_write_heading(printer, "%s%s: %s%s object%s, %s%s", snapshot->name, place ? place : "",
                     snapshot->complete ? caveat : "at least ", tl_show_count(snapshot->objects).text,
                     tl_plural((uint64_t)snapshot->objects), tl_show_bytes(snapshot->bytes).text,
                     snapshot->complete ? "" : " (incomplete)");
}

void tl_json_snapshot(tl_json *json, const tl_heap *heap) {
    tl_json_string(json, "snapshot", heap->snapshot.name);
    tl_json_unsigned(json, "snapshot_number", heap->number);
    tl_json_unsigned(json, "snapshot_count", heap->series_length);
    tl_json_bool(json, "complete", heap->snapshot.complete);
    tl_json_bool(json, "estimated", heap->snapshot.estimated);
}

static tl_cell if_known(int64_t bytes) {
    return (tl_cell){.missing = bytes < 0, .integer = bytes};
}

static bool has_fragmented(const tl_heap_history *history) {
    TL_EACH(const tl_heap_summary, summary, history) {
        if (tl_is_fragmented(summary->snapshot.bytes, summary->snapshot.space.free_bytes)) return true;
    }
    return false;
}

static tl_table empty_table(tl_arena *arena, const tl_heap_history *history,
                            const tl_process_memory *process) {
    const tl_column columns[] = {
        {NULL, "#", .kind = TL_CELL_ID},
        {"name", NULL, .kind = TL_CELL_NAME},
        {"time_ms", "Time", .kind = TL_CELL_DURATION, .optional = true},
        {"objects", "Objects", .kind = TL_CELL_COUNT},
        {"bytes", "Size", .kind = TL_CELL_BYTES},
        {NULL, "Change", .kind = TL_CELL_BYTES, .show_sign = true},
        {"complete", NULL, .kind = TL_CELL_FLAG},
        {"estimated", NULL, .kind = TL_CELL_FLAG},
        {process ? "free_bytes" : NULL, process && has_fragmented(history) ? "Free" : NULL,
         .kind = TL_CELL_BYTES},
        {process ? "unmanaged_bytes" : NULL, process && process->has_growth ? "Unmanaged" : NULL,
         .kind = TL_CELL_BYTES},
        {process ? "resident_bytes" : NULL, process && process->is_known ? "Resident" : NULL,
         .kind = TL_CELL_BYTES, .optional = true},
        {NULL, "Snapshot", .kind = TL_CELL_NAME},
    };
    return tl_table_copying(arena, columns, TL_COUNT_OF(columns));
}

// `before` is the whole snapshot before it; it may be NULL.
static void add_figures(tl_table *table, const tl_snapshot *first, const tl_snapshot *before,
                        const tl_snapshot *snapshot) {
    bool is_timed = tl_share_a_clock(first, snapshot), is_compared = before && snapshot->complete;
    tl_add_text(table, snapshot->name);
    tl_add_cell(
        table, (tl_cell){.missing = !is_timed, .integer = is_timed ? snapshot->unix_ns - first->unix_ns : 0});
    tl_add_integer(table, snapshot->objects);
    tl_add_integer(table, snapshot->bytes);
    tl_add_cell(table, (tl_cell){.missing = !is_compared,
                                 .integer = is_compared ? snapshot->bytes - before->bytes : 0});
    tl_add_integer(table, snapshot->complete);
    tl_add_integer(table, snapshot->estimated);
    tl_add_cell(table, if_known(snapshot->space.is_known ? snapshot->space.free_bytes : -1));
}

tl_table tl_process_snapshot_table(tl_arena *arena, const tl_heap_history *history,
                                   const tl_process_memory *process) {
    tl_table table = empty_table(arena, history, process);
    const tl_snapshot *before = NULL;
    for (size_t i = 0; i < history->count; i++) {
        const tl_snapshot *snapshot = &history->items[i].snapshot;
        tl_memory_point point = process && process->is_known ? process->points[i] : (tl_memory_point){-1, -1};
        const char *caveat = snapshot->estimated ? " (estimated)" : "";
        tl_add_integer(&table, (int64_t)i + 1);
        add_figures(&table, &history->items[0].snapshot, before, snapshot);
        tl_add_cell(&table, if_known(point.unmanaged_bytes));
        tl_add_cell(&table, if_known(point.resident_bytes));
        tl_add_text(&table, tl_format(arena, "%s%s", tl_base_name(snapshot->name),
                                      snapshot->complete ? caveat : " (incomplete)"));
        if (snapshot->complete) before = snapshot;
    }
    return table;
}

tl_table tl_snapshot_table(tl_arena *arena, const tl_heap_history *history) {
    return tl_process_snapshot_table(arena, history, NULL);
}
