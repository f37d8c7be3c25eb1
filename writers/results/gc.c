#include "writers/results/gc.h"

#include "base/map.h"
#include "writers/heap/process_text.h"

#include <math.h>

enum {
    BAR_WIDTH = 24
};

static void add_measure(tl_table *table, int64_t amount) {
    tl_add_cell(table, (tl_cell){.missing = amount == TL_NOT_MEASURED, .integer = amount});
}

static tl_table collection_table(const tl_printer *printer, const tl_collection_array *collections) {
    static const tl_column columns[] = {
        {"number", "GC", .kind = TL_CELL_ID},
        {"start_ms", "Start", .kind = TL_CELL_DURATION},
        {"generation", "Gen", .kind = TL_CELL_ID},
        {"kind", "Kind", .kind = TL_CELL_TEXT, .optional = true},
        {"reason", "Reason", .kind = TL_CELL_TEXT},
        {"pause_ms", "Pause", .kind = TL_CELL_DURATION},
        {"duration_ms", NULL, .kind = TL_CELL_DURATION},
        {"bytes_before", "Before", .kind = TL_CELL_BYTES},
        {"bytes_after", "After", .kind = TL_CELL_BYTES},
        {"promoted_bytes", "Promoted", .kind = TL_CELL_BYTES, .optional = true},
        {"gen0_bytes", NULL, .kind = TL_CELL_BYTES},
        {"gen1_bytes", NULL, .kind = TL_CELL_BYTES},
        {"gen2_bytes", NULL, .kind = TL_CELL_BYTES},
        {"loh_bytes", NULL, .kind = TL_CELL_BYTES},
        {"poh_bytes", NULL, .kind = TL_CELL_BYTES},
    };
    tl_table table = TL_TABLE(printer->arena, columns);
    TL_EACH(const tl_collection, collection, collections) {
        tl_add_integer(&table, collection->number);
        tl_add_integer(&table, collection->start);
        tl_add_integer(&table, collection->generation);
        tl_add_text(&table, tl_gc_kind_name(collection->kind));
        tl_add_text(&table, tl_gc_reason_name(collection->reason));
        add_measure(&table, collection->pause);
        add_measure(&table, collection->finished ? collection->end - collection->start : TL_NOT_MEASURED);
        add_measure(&table, collection->bytes_before);
        add_measure(&table, collection->bytes_after);
        add_measure(&table, collection->bytes_promoted);
        for (size_t area = 0; area < TL_HEAP_AREAS; area++) add_measure(&table, collection->area_bytes[area]);
    }
    return table;
}

static tl_table generation_table(const tl_printer *printer, const tl_gc_summary *summary) {
    static const tl_column columns[] = {
        {"generation", "Generation", .kind = TL_CELL_ID},
        {"count", "Collections", .kind = TL_CELL_COUNT},
        {"collection_count", NULL, .kind = TL_CELL_COUNT},
        {"pause_ms", "Paused", .kind = TL_CELL_DURATION},
        {"max_pause_ms", "Longest", .kind = TL_CELL_DURATION},
    };
    tl_table table = TL_TABLE(printer->arena, columns);
    for (size_t i = 0; i < TL_GENERATIONS; i++) {
        int64_t with_older = 0; // As GC.CollectionCount() counts.
        for (size_t older = i; older < TL_GENERATIONS; older++)
            with_older += summary->generations[older].count;
        tl_add_integer(&table, (int64_t)i);
        tl_add_integer(&table, summary->generations[i].count);
        tl_add_integer(&table, with_older);
        tl_add_integer(&table, summary->generations[i].pause);
        tl_add_integer(&table, summary->generations[i].longest_pause);
    }
    return table;
}

// The most frequent first.
static tl_table reason_table(const tl_printer *printer, const tl_gc_summary *summary) {
    static const tl_column columns[] = {
        {"reason", "Reason", .kind = TL_CELL_TEXT},
        {"count", "Collections", .kind = TL_CELL_COUNT},
        {"pause_ms", "Paused", .kind = TL_CELL_DURATION},
        {"max_pause_ms", "Longest", .kind = TL_CELL_DURATION},
    };
    tl_table table = TL_TABLE(printer->arena, columns);
    uint64_t order[TL_GC_REASONS];
    for (uint32_t i = 0; i < TL_GC_REASONS; i++)
        order[i] = tl_pair(UINT32_MAX - summary->reasons[i].count, i);
    tl_sort(order, TL_GC_REASONS, sizeof *order, tl_compare_u64);
    for (size_t i = 0; i < TL_GC_REASONS; i++) {
        const tl_collection_totals *totals = &summary->reasons[(uint32_t)order[i]];
        if (!totals->count) break;
        tl_add_text(&table, tl_gc_reason_name((uint32_t)order[i]));
        tl_add_integer(&table, totals->count);
        tl_add_integer(&table, totals->pause);
        tl_add_integer(&table, totals->longest_pause);
    }
    return table;
}

static const char *size_bar(tl_arena *arena, int64_t bytes, int64_t most) {
    static const char full[] = "████████████████████████";
    size_t cells = bytes > 0 ? (size_t)ceil((double)bytes / (double)most * BAR_WIDTH) : 0;
    return tl_copy(arena, full, cells * strlen("█"));
}

static tl_table timeline_table(const tl_printer *printer, const tl_gc_period *periods) {
    static const tl_column columns[] = {
        {"end_ms", "Until", .kind = TL_CELL_DURATION},
        {"collections", "Collections", .kind = TL_CELL_COUNT},
        {"pause_ms", "Paused", .kind = TL_CELL_DURATION},
        {"bytes_after", "Heap after", .kind = TL_CELL_BYTES},
        {NULL, "", .kind = TL_CELL_TEXT, .optional = true},
    };
    tl_table table = TL_TABLE(printer->arena, columns);
    int64_t most = 0;
    for (size_t i = 0; i < TL_GC_PERIODS; i++) most = TL_MAX(most, periods[i].bytes_after);
    for (size_t i = 0; i < TL_GC_PERIODS; i++) {
        tl_add_integer(&table, periods[i].end);
        tl_add_integer(&table, periods[i].collections);
        tl_add_integer(&table, periods[i].pause);
        add_measure(&table, periods[i].bytes_after);
        tl_add_text(&table, size_bar(printer->arena, periods[i].bytes_after, most));
    }
    return table;
}

static void print_json(const tl_printer *printer, const tl_gc_result *gc, const tl_table *collections) {
    static const char *const sources[] = {NULL, "ticks", "samples", "heap_sizes"};
    const tl_gc_log *log = &gc->log;
    const tl_gc_summary *summary = &gc->summary;
    tl_table generations = generation_table(printer, summary),
             timeline = timeline_table(printer, gc->periods);
    tl_table by_snapshots = collection_table(printer, &log->snapshot_collections);
    tl_table reasons = reason_table(printer, summary);
    tl_json json = tl_begin_result(printer);
    tl_json_milliseconds(&json, "duration_ms", log->duration);
    tl_json_unsigned(&json, "count", log->collections.count);
    tl_json_cell(&json, "heaps", TL_CELL_COUNT,
                 &(tl_cell){.missing = !log->heap_count, .integer = log->heap_count});
    tl_json_table(&json, "generations", &generations);
    tl_json_table(&json, "reasons", &reasons);
    tl_json_unsigned(&json, "pauses", log->pauses.count);
    tl_json_milliseconds(&json, "total_pause_ms", summary->total_pause);
    tl_json_number(&json, "pause_share", summary->pause_share);
    tl_json_milliseconds(&json, "p50_pause_ms", summary->median_pause);
    tl_json_milliseconds(&json, "p90_pause_ms", summary->p90_pause);
    tl_json_milliseconds(&json, "p95_pause_ms", summary->p95_pause);
    tl_json_milliseconds(&json, "p99_pause_ms", summary->p99_pause);
    tl_json_milliseconds(&json, "max_pause_ms", summary->longest_pause);
    tl_json_cell(
        &json, "peak_bytes", TL_CELL_BYTES,
        &(tl_cell){.missing = summary->peak_bytes == TL_NOT_MEASURED, .integer = summary->peak_bytes});
    tl_json_cell(&json, "allocated_bytes", TL_CELL_BYTES,
                 &(tl_cell){.missing = log->allocation_source == TL_ALLOCATION_UNKNOWN,
                            .integer = log->allocated_bytes});
    tl_json_number(&json, "allocated_bytes_per_second", round(summary->allocation_rate));
    tl_json_string(&json, "allocation_source", sources[log->allocation_source]);
    tl_json_bool(&json, "allocated_is_lower_bound", log->allocation_source == TL_ALLOCATION_HEAP_SIZES);
    tl_json_cell(&json, "free_bytes", TL_CELL_BYTES,
                 &(tl_cell){.missing = summary->last_free_bytes == TL_NOT_MEASURED,
                            .integer = summary->last_free_bytes});
    tl_json_process(&json, &gc->process);
    tl_json_table(&json, "timeline", &timeline);
    tl_json_table(&json, "collections", collections);
    tl_json_milliseconds(&json, "snapshot_pause_ms", summary->snapshots.pause);
    tl_json_table(&json, "snapshot_collections", &by_snapshots);
    tl_end_result(printer, &json);
}

// The heap's sizes show nothing of what was allocated before the first collection and after the last.
static void print_allocation(const tl_printer *printer, const tl_gc_result *gc) {
    if (!isfinite(gc->summary.allocation_rate)) return;
    tl_shown bytes = tl_show_bytes(gc->log.allocated_bytes);
    tl_shown rate = tl_show_bytes((int64_t)fmin(gc->summary.allocation_rate, 0x1p62));
    if (gc->log.allocation_source == TL_ALLOCATION_HEAP_SIZES)
        tl_write_note(printer,
                      "Allocated: at least %s in the %s from the first to the last collection, %s a second.",
                      bytes.text, tl_show_duration(gc->log.allocation_span).text, rate.text);
    else
        tl_write_note(printer, "Allocated: about %s, %s a second.", bytes.text, rate.text);
}

static void print_process(const tl_printer *printer, const tl_gc_result *gc) {
    const tl_gc_summary *summary = &gc->summary;
    const char *notes[] = {
        tl_show_process(printer->arena, &gc->process), tl_show_unmanaged_growth(printer->arena, &gc->process),
        tl_show_free_space(printer->arena, TL_MAX(summary->last_bytes - summary->last_free_bytes, 0),
                           summary->last_free_bytes)};
    for (size_t i = 0; i < TL_COUNT_OF(notes); i++)
        if (notes[i]) tl_write_note(printer, "%s", notes[i]);
}

static void print_summary(const tl_printer *printer, const tl_gc_result *gc) {
    const tl_gc_log *log = &gc->log;
    const tl_gc_summary *summary = &gc->summary;
    tl_write_heading(printer, "GC: %s collection%s in %s, paused for %s (%s)%s",
                     tl_show_count((int64_t)log->collections.count).text, tl_plural(log->collections.count),
                     tl_show_duration(log->duration).text, tl_show_duration(summary->total_pause).text,
                     tl_show_percent(summary->pause_share).text, log->heap_count > 1 ? ", server GC" : "");
    if (log->pauses.count)
        tl_write_note(printer, "Pauses: median %s, p90 %s, p99 %s, longest %s.",
                      tl_show_duration(summary->median_pause).text, tl_show_duration(summary->p90_pause).text,
                      tl_show_duration(summary->p99_pause).text,
                      tl_show_duration(summary->longest_pause).text);
    print_allocation(printer, gc);
    print_process(printer, gc);
    if (!log->collections.count) return;
    tl_table generations = generation_table(printer, summary),
             timeline = timeline_table(printer, gc->periods);
    tl_table reasons = reason_table(printer, summary);
    tl_write_table(printer, &generations);
    tl_write_table(printer, &reasons);
    if (log->collections.count > 1) tl_write_table(printer, &timeline);
}

static void print_snapshot_collections(const tl_printer *printer, const tl_gc_result *gc) {
    const tl_collection_totals *totals = &gc->summary.snapshots;
    if (!totals->count) return;
    tl_write_note(
        printer,
        "Not counted above: heap snapshots caused %s collection%s, which paused for %s (longest %s).",
        tl_show_count(totals->count).text, tl_plural(totals->count), tl_show_duration(totals->pause).text,
        tl_show_duration(totals->longest_pause).text);
}

void tl_write_gc(const tl_printer *printer, const tl_gc_result *gc) {
    tl_table collections = collection_table(printer, &gc->longest);
    if (printer->format == TL_FORMAT_JSON) {
        print_json(printer, gc, &collections);
        return;
    }
    if (printer->format != TL_FORMAT_CSV && gc->log.recorded)
        print_summary(printer, gc);
    else if (printer->format != TL_FORMAT_CSV)
        print_process(printer, gc);
    tl_write_table(printer, &collections);
    if (gc->longest.count < gc->log.collections.count)
        tl_write_note(printer, "These %zu paused longest; -n 0 shows all %s.", gc->longest.count,
                      tl_show_count((int64_t)gc->log.collections.count).text);
    print_snapshot_collections(printer, gc);
}
