#include "analyzer/gc/merge.h"
#include "analyzer/gc/summary.h"
#include "cli/inputs.h"
#include "cli/output/results.h"

#include <math.h>

enum {
    DEFAULT_ROWS = 20,
    TIMELINE_ROWS = 10,
    BAR_WIDTH = 24,
};

typedef struct {
    tl_gc_log log;
    tl_gc_summary summary;
} gc_result;

static void add_measure(tl_table *table, int64_t amount) {
    tl_add_cell(table, (tl_cell){.missing = amount == TL_NOT_MEASURED, .integer = amount});
}

static tl_table collection_table(tl_cli *cli, const tl_gc_log *log, size_t limit) {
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
    tl_table table = TL_TABLE(cli->arena, columns);
    const bool *shown = tl_longest_paused(cli->arena, log, limit);
    for (size_t i = 0; shown && i < log->collections.count; i++) {
        const tl_collection *collection = &log->collections.items[i];
        if (!shown[i]) continue;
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

static tl_table generation_table(tl_cli *cli, const tl_gc_summary *summary) {
    static const tl_column columns[] = {
        {"generation", "Generation", .kind = TL_CELL_ID},
        {"count", "Collections", .kind = TL_CELL_COUNT},
        {"collection_count", NULL, .kind = TL_CELL_COUNT},
        {"pause_ms", "Paused", .kind = TL_CELL_DURATION},
        {"max_pause_ms", "Longest", .kind = TL_CELL_DURATION},
    };
    tl_table table = TL_TABLE(cli->arena, columns);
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

static const char *size_bar(tl_arena *arena, int64_t bytes, int64_t most) {
    static const char full[] = "████████████████████████";
    size_t cells = bytes > 0 ? (size_t)ceil((double)bytes / (double)most * BAR_WIDTH) : 0;
    return tl_copy(arena, full, cells * strlen("█"));
}

static tl_table timeline_table(tl_cli *cli, const tl_gc_log *log) {
    static const tl_column columns[] = {
        {"end_ms", "Until", .kind = TL_CELL_DURATION},
        {"collections", "Collections", .kind = TL_CELL_COUNT},
        {"pause_ms", "Paused", .kind = TL_CELL_DURATION},
        {"bytes_after", "Heap after", .kind = TL_CELL_BYTES},
        {NULL, "", .kind = TL_CELL_TEXT, .optional = true},
    };
    tl_table table = TL_TABLE(cli->arena, columns);
    tl_gc_period periods[TIMELINE_ROWS];
    tl_divide_gc_log(log, periods, TIMELINE_ROWS);
    int64_t most = 0;
    for (size_t i = 0; i < TIMELINE_ROWS; i++) most = TL_MAX(most, periods[i].bytes_after);
    for (size_t i = 0; i < TIMELINE_ROWS; i++) {
        tl_add_integer(&table, periods[i].end);
        tl_add_integer(&table, periods[i].collections);
        tl_add_integer(&table, periods[i].pause);
        add_measure(&table, periods[i].bytes_after);
        tl_add_text(&table, size_bar(cli->arena, periods[i].bytes_after, most));
    }
    return table;
}

static void print_json(tl_cli *cli, const gc_result *gc, const tl_table *collections) {
    static const char *const sources[] = {NULL, "ticks", "samples", "heap_sizes"};
    const tl_gc_log *log = &gc->log;
    const tl_gc_summary *summary = &gc->summary;
    tl_table generations = generation_table(cli, summary), timeline = timeline_table(cli, log);
    tl_json json = tl_begin_json(cli);
    tl_json_milliseconds(&json, "duration_ms", log->duration);
    tl_json_unsigned(&json, "count", log->collections.count);
    tl_json_cell(&json, "heaps", TL_CELL_COUNT,
                 &(tl_cell){.missing = !log->heap_count, .integer = log->heap_count});
    tl_json_table(&json, "generations", &generations);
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
    tl_json_table(&json, "timeline", &timeline);
    tl_json_table(&json, "collections", collections);
    tl_end_json(cli, &json);
}

static void print_summary(tl_cli *cli, const gc_result *gc) {
    const tl_gc_log *log = &gc->log;
    const tl_gc_summary *summary = &gc->summary;
    tl_print_heading(cli, "GC: %s collection%s in %s, paused for %s (%s)%s",
                     tl_show_count((int64_t)log->collections.count).text, tl_plural(log->collections.count),
                     tl_show_duration(log->duration).text, tl_show_duration(summary->total_pause).text,
                     tl_show_percent(summary->pause_share).text, log->heap_count > 1 ? ", server GC" : "");
    if (log->pauses.count)
        tl_print_note(cli, "Pauses: median %s, p90 %s, p99 %s, longest %s.",
                      tl_show_duration(summary->median_pause).text, tl_show_duration(summary->p90_pause).text,
                      tl_show_duration(summary->p99_pause).text,
                      tl_show_duration(summary->longest_pause).text);
    if (isfinite(summary->allocation_rate))
        tl_print_note(cli, "Allocated: about %s%s, %s a second.", tl_show_bytes(log->allocated_bytes).text,
                      log->allocation_source == TL_ALLOCATION_HEAP_SIZES
                          ? " between the first and the last collection"
                          : "",
                      tl_show_bytes((int64_t)fmin(summary->allocation_rate, 0x1p62)).text);
    if (!log->collections.count) return;
    tl_table generations = generation_table(cli, summary), timeline = timeline_table(cli, log);
    tl_print_table(cli, &generations);
    if (log->collections.count > 1) tl_print_table(cli, &timeline);
}

static void warn_of_snapshots(tl_diag *diag, const tl_trace_array *traces) {
    size_t count = 0;
    int64_t pause = 0;
    TL_EACH(tl_trace *const, trace, traces) {
        const tl_time_span *spans = (*trace)->snapshot_spans.items;
        size_t at = 0, span_count = (*trace)->snapshot_spans.count;
        TL_EACH(const tl_collection, collection, &(*trace)->gc.collections) {
            while (at < span_count && spans[at].end < collection->start) at++;
            if (at == span_count || collection->start < spans[at].start || collection->generation < 2 ||
                strcmp(tl_gc_reason_name(collection->reason), "Induced") != 0)
                continue;
            count++;
            at++; // A snapshot is one collection.
            pause += TL_MAX(collection->pause, 0);
        }
    }
    if (count)
        tl_warn(diag, "SNAPSHOT_PAUSES",
                "heap snapshots, not the program, caused %zu of these collections and %s of the pauses.",
                count, tl_show_duration(pause).text);
}

static bool load(tl_cli *cli, gc_result *gc) {
    if (!tl_open_inputs(cli, TL_NEED_WALK_EVENTS, TL_READ_GC)) return false;
    const tl_trace_set *set = tl_query_traces(cli->inputs, TL_READ_GC);
    if (!set || !tl_merge_gc_logs(cli->arena, &set->traces, &gc->log)) return false;
    const char *name = tl_catalogue_name(cli->inputs);
    if (!set->traces.count && set->pprofs.count)
        return tl_fail(cli->diag, TL_ERROR_NO_DATA,
                       "%s is a pprof profile, which has no collections. Give the trace.", name);
    if (!set->traces.count)
        return tl_fail(cli->diag, TL_ERROR_NO_DATA,
                       "%s is a heap snapshot, not a trace. Read it with `tracelift heap`.", name);
    if (!gc->log.recorded)
        tl_warn(cli->diag, "NO_GC_EVENTS",
                "%s has no GC events: no collection ran, or they were not recorded. To get them, use "
                "`tracelift record`, "
                "or `dotnet-trace collect --providers Microsoft-Windows-DotNETRuntime:0x1:4`.",
                name);
    warn_of_snapshots(cli->diag, &set->traces);
    tl_warn_of_unreported_allocation(cli->diag, &gc->log, name);
    return tl_summarize_gc(cli->arena, &gc->log, &gc->summary);
}

static bool run(tl_cli *cli) {
    tl_result_format format = tl_chosen_format(cli);
    bool for_people = format == TL_FORMAT_TEXT || format == TL_FORMAT_MARKDOWN;
    size_t limit = tl_row_limit(cli, for_people ? DEFAULT_ROWS : SIZE_MAX);
    gc_result gc;
    if (!tl_ok(cli->diag) || !load(cli, &gc)) return false;

    tl_table collections = collection_table(cli, &gc.log, limit);
    if (format == TL_FORMAT_JSON) {
        print_json(cli, &gc, &collections);
        return tl_ok(cli->diag);
    }
    if (for_people && gc.log.recorded) print_summary(cli, &gc);
    tl_print_table(cli, &collections);
    if (limit < gc.log.collections.count)
        tl_print_note(cli, "These %zu paused longest; -n 0 shows all %s.", limit,
                      tl_show_count((int64_t)gc.log.collections.count).text);
    return tl_ok(cli->diag);
}

const tl_command tl_command_gc = {
    .name = "gc",
    .topic = TL_TOPIC_MEMORY,
    .rank = 8,
    .summary = "Garbage collections, their pauses, and the allocation rate",
    .usage = "[OPTIONS] FILE...",
    .details = "-n keeps the collections that paused longest. JSON and CSV list all by default.",
    .examples = "tracelift gc app.nettrace\n"
                "tracelift gc app.nettrace --format csv > collections.csv",
    .options = {tl_row_options, tl_process_options, tl_format_options, tl_common_options},
    .run = run,
};
