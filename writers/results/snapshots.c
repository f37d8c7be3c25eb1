#include "writers/results/snapshots.h"

#include "base/text.h"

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

tl_table tl_snapshot_table(tl_arena *arena, const tl_heap_history *history) {
    static const tl_column columns[] = {
        {NULL, "#", .kind = TL_CELL_ID},
        {"name", NULL, .kind = TL_CELL_NAME},
        {"time_ms", "Time", .kind = TL_CELL_DURATION, .optional = true},
        {"objects", "Objects", .kind = TL_CELL_COUNT},
        {"bytes", "Size", .kind = TL_CELL_BYTES},
        {NULL, "Change", .kind = TL_CELL_BYTES, .show_sign = true},
        {"complete", NULL, .kind = TL_CELL_FLAG},
        {"estimated", NULL, .kind = TL_CELL_FLAG},
        {NULL, "Snapshot", .kind = TL_CELL_NAME},
    };
    tl_table table = TL_TABLE(arena, columns);
    const tl_snapshot *before = NULL;
    for (size_t i = 0; i < history->count; i++) {
        const tl_snapshot *snapshot = &history->items[i].snapshot;
        const tl_snapshot *first = &history->items[0].snapshot;
        bool timed = tl_share_a_clock(first, snapshot), compared = before && snapshot->complete;
        const char *caveat = snapshot->estimated ? " (estimated)" : "";
        tl_add_integer(&table, (int64_t)i + 1);
        tl_add_text(&table, snapshot->name);
        tl_add_cell(&table,
                    (tl_cell){.missing = !timed, .integer = timed ? snapshot->unix_ns - first->unix_ns : 0});
        tl_add_integer(&table, snapshot->objects);
        tl_add_integer(&table, snapshot->bytes);
        tl_add_cell(&table, (tl_cell){.missing = !compared,
                                      .integer = compared ? snapshot->bytes - before->bytes : 0});
        tl_add_integer(&table, snapshot->complete);
        tl_add_integer(&table, snapshot->estimated);
        tl_add_text(&table, tl_format(arena, "%s%s", tl_base_name(snapshot->name),
                                      snapshot->complete ? caveat : " (incomplete)"));
        if (snapshot->complete) before = snapshot;
    }
    return table;
}
