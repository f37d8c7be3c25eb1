#include "writers/results/info.h"

#include "base/os/time.h"
#include "base/units.h"
#include "writers/results/ending.h"
#include "writers/results/process_samples.h"
#include "writers/results/snapshots.h"
#include "writers/text/facts.h"

static const char *show_date(tl_arena *arena, int64_t unix_ns) {
    struct tm date;
    char text[32];
    if (!unix_ns || !tl_os_utc_date(unix_ns / TL_NS_PER_SECOND, &date) ||
        !strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &date))
        return NULL;
    return tl_copy_string(arena, text);
}

static void add_process_facts(tl_facts *facts, const tl_trace *trace) {
    const tl_capture *capture = &trace->capture;
    tl_add_text_fact(facts, "format", "Format", "nettrace");
    tl_add_integer_fact(facts, "format_version", "Format version", TL_CELL_ID, capture->format_version);
    tl_add_text_fact(facts, "command_line", "Command line", trace->command_line);
    tl_add_integer_fact(facts, "process_id", "Process id", TL_CELL_ID, capture->process_id);
    tl_add_text_fact(facts, "runtime", ".NET version", trace->runtime);
    tl_add_text_fact(facts, "os", "System", trace->operating_system);
    tl_add_text_fact(facts, "architecture", "Architecture", trace->architecture);
    tl_add_integer_fact(facts, "pointer_size", "Pointer size", TL_CELL_BYTES, capture->pointer_size);
    tl_add_integer_fact(facts, "processors", "Processors", TL_CELL_COUNT, capture->processor_count);
    tl_add_text_fact(facts, "started", "Started", show_date(facts->arena, capture->start_unix_ns));
}

static void add_recording_facts(tl_facts *facts, const tl_overview *overview) {
    if (overview->ending.process.kind &&
        (overview->ending.process.kind != TL_ENDING_EXIT || !overview->has_exit_code))
        tl_add_text_fact(facts, NULL, "The program", tl_show_ending(facts->arena, &overview->ending));
    if (overview->exact_frames)
        tl_add_integer_fact(facts, "exact_frames", "Run with --exact-frames", TL_CELL_FLAG, true);
    if (overview->has_exit_code)
        tl_add_integer_fact(facts, "exit_code", "Exit status", TL_CELL_ID, overview->exit_value);
    if (overview->has_exit_signal)
        tl_add_integer_fact(facts, "exit_signal", "Ended by signal", TL_CELL_ID, overview->exit_value);
}

static void add_event_facts(tl_facts *facts, const tl_overview *overview) {
    tl_add_integer_fact(facts, "duration_ms", "Duration", TL_CELL_DURATION, overview->duration_ns);
    tl_add_integer_fact(facts, "complete", "Complete", TL_CELL_FLAG, overview->complete);
    tl_add_integer_fact(facts, "damaged_bytes", overview->damaged_bytes ? "Damaged" : NULL, TL_CELL_BYTES,
                        (int64_t)overview->damaged_bytes);
    tl_add_integer_fact(facts, "events", "Events", TL_CELL_COUNT, (int64_t)overview->events);
    tl_add_integer_fact(facts, "lost_events", "Lost events", TL_CELL_COUNT, (int64_t)overview->lost_events);
}

static void add_sample_facts(tl_facts *facts, const tl_overview *overview) {
    const tl_profile *profile = &overview->profile;
    const tl_profile_quality *quality = &overview->quality;
    tl_amount busy = overview->busy;
    int64_t samples = busy.samples + overview->waiting.samples + quality->tracer_samples;
    tl_add_integer_fact(facts, "samples", "Samples", TL_CELL_COUNT, samples);
    size_t first_detail = facts->list.count;
    tl_add_text_fact(facts, "sampler", "Sampler",
                     profile->parts.count ? profile->parts.items[0].sampler : NULL);
    tl_add_integer_fact(facts, "managed_samples", NULL, TL_CELL_COUNT, (int64_t)overview->managed_samples);
    tl_add_integer_fact(facts, "busy_samples",
                        quality->busy_is_estimated ? "Busy samples (estimated)" : "Busy samples",
                        TL_CELL_COUNT, busy.samples);
    tl_add_integer_fact(facts, "threads", "Threads", TL_CELL_COUNT, (int64_t)profile->threads.count);
    tl_add_integer_fact(facts, "ticks", profile->has_ticks ? "Ticks" : NULL, TL_CELL_COUNT,
                        profile->has_ticks ? (int64_t)profile->times.count : 0);
    tl_add_integer_fact(facts, "busy_ticks", profile->has_ticks ? "Busy ticks" : NULL, TL_CELL_COUNT,
                        profile->has_ticks ? busy.ticks : 0);
    tl_add_integer_fact(facts, "median_tick_ms", profile->has_ticks ? "Median tick" : "Sampling period",
                        TL_CELL_DURATION, profile->period);
    tl_add_integer_fact(facts, "capped_ms", profile->has_ticks ? "Time dropped by the tick cap" : NULL,
                        TL_CELL_DURATION, quality->capped_ns);
    tl_add_integer_fact(facts, "tracer_ms", quality->tracer_ns ? "Left out as the cost of recording" : NULL,
                        TL_CELL_DURATION, quality->tracer_ns);
    tl_add_share_fact(facts, "unknown_frame_share", "Unknown frames",
                      quality->frames ? (double)quality->unknown_frames / (double)quality->frames : 0);
    tl_add_integer_fact(facts, "cut_stack_samples", "Samples with a cut stack", TL_CELL_COUNT,
                        (int64_t)quality->cut_samples);
    for (size_t i = first_detail; !samples && i < facts->list.count; i++)
        facts->list.items[i].column.title = NULL;
}

static void add_gcdump_facts(tl_facts *facts, const tl_snapshot *snapshot, uint32_t reachable) {
    tl_add_integer_fact(facts, "nodes", "Nodes, with pseudo-nodes", TL_CELL_COUNT,
                        (int64_t)snapshot->stored_nodes);
    tl_add_integer_fact(facts, "reachable_nodes", "Reachable nodes", TL_CELL_COUNT,
                        (int64_t)snapshot->reached_pseudo_nodes + reachable);
    tl_add_integer_fact(facts, "edges", "Edges", TL_CELL_COUNT, (int64_t)snapshot->stored_edges);
    tl_add_integer_fact(facts, "types", "Types", TL_CELL_COUNT, (int64_t)snapshot->stored_types);
}

static void add_heap_facts(tl_facts *facts, const tl_overview *overview) {
    const tl_snapshot *snapshot = &overview->snapshots.items[overview->last_whole_snapshot].snapshot;
    if (!overview->main_trace) {
        tl_add_text_fact(facts, "format", "Format", snapshot->format);
        tl_add_integer_fact(facts, "format_version", "Format version", TL_CELL_ID, snapshot->format_version);
        tl_add_text_fact(facts, "tool", "Written by", snapshot->tool);
        tl_add_integer_fact(facts, "pointer_size", "Pointer size", TL_CELL_BYTES, snapshot->pointer_size);
        tl_add_integer_fact(facts, "complete", "Complete", TL_CELL_FLAG, overview->complete);
    }
    tl_add_integer_fact(facts, "objects", "Heap objects", TL_CELL_COUNT, snapshot->objects);
    tl_add_integer_fact(facts, "bytes", "Heap size", TL_CELL_BYTES, snapshot->bytes);
    tl_add_integer_fact(facts, "estimated", snapshot->estimated ? "Estimated from a sample" : NULL,
                        TL_CELL_FLAG, snapshot->estimated);
    if (snapshot->stored_nodes) add_gcdump_facts(facts, snapshot, overview->reachable_objects);
}

static void add_pprof_facts(tl_facts *facts, const tl_overview *overview) {
    const tl_profile *profile = &overview->profile;
    const tl_metric_info *metric = tl_metric_describe(profile->metric);
    const tl_part *last = &TL_LAST(&profile->parts);
    tl_add_text_fact(facts, "format", "Format", "pprof");
    tl_add_text_fact(facts, "command_line", "Program", last->command_line);
    tl_add_text_fact(facts, "runtime", ".NET version", last->runtime);
    tl_add_integer_fact(facts, "recordings", "Recordings", TL_CELL_COUNT, (int64_t)profile->parts.count);
    tl_add_integer_fact(facts, "duration_ms", "Duration", TL_CELL_DURATION, overview->duration_ns);
    tl_add_integer_fact(facts, "complete", "Complete", TL_CELL_FLAG, overview->complete);
    tl_add_integer_fact(facts, "lost_events", "Lost events", TL_CELL_COUNT, (int64_t)overview->lost_events);
    tl_add_text_fact(facts, "metric", "Metric", metric->name);
    tl_add_integer_fact(facts, "total", metric->title, metric->kind, overview->busy.weight);
    tl_add_integer_fact(facts, "samples", "Samples", TL_CELL_COUNT, tl_sample_count(profile, overview->busy));
}

static tl_facts gather_facts(tl_arena *arena, const tl_overview *overview) {
    tl_facts facts = {.arena = arena};
    if (overview->is_pprof) add_pprof_facts(&facts, overview);
    if (overview->main_trace) {
        add_process_facts(&facts, overview->main_trace);
        add_recording_facts(&facts, overview);
        add_event_facts(&facts, overview);
        add_sample_facts(&facts, overview);
    }
    if (overview->snapshots.count) add_heap_facts(&facts, overview);
    if (overview->main_trace) tl_add_usage_facts(&facts, &overview->usage, &overview->process_samples);
    return facts;
}

static tl_table capture_table(tl_arena *arena, const tl_trace_array *traces) {
    static const tl_column columns[] = {
        {"name", "Capture", .kind = TL_CELL_NAME},
        {"bytes", "Size", .kind = TL_CELL_BYTES, .optional = true},
        {"duration_ms", "Duration", .kind = TL_CELL_DURATION},
        {"events", "Events", .kind = TL_CELL_COUNT},
        {"lost_events", "Lost", .kind = TL_CELL_COUNT},
        {"samples", "Samples", .kind = TL_CELL_COUNT},
        {"heap_walk", "Heap walk", .kind = TL_CELL_FLAG, .optional = true},
        {"complete", "Complete", .kind = TL_CELL_FLAG},
    };
    tl_table table = TL_TABLE(arena, columns);
    for (size_t i = 0; i < traces->count; i++) {
        const tl_trace *trace = traces->items[i];
        tl_add_text(&table, trace->capture.name);
        tl_add_integer(&table, (int64_t)trace->capture.bytes);
        tl_add_integer(&table, trace->capture.duration_ns);
        tl_add_integer(&table, (int64_t)trace->capture.events);
        tl_add_integer(&table, (int64_t)trace->capture.lost_events);
        tl_add_integer(&table, (int64_t)trace->samples_in_capture);
        tl_add_integer(&table, trace->has_heap_walk);
        tl_add_integer(&table, tl_capture_is_complete(&trace->capture));
    }
    return table;
}

static const char *describe_symbols(const tl_symbols *symbols) {
    static const char *const descriptions[] = {
        [TL_SYMBOLS_LOADED] = "loaded, as a library",
        [TL_SYMBOLS_FRAMEWORK] = "framework",
        [TL_SYMBOLS_NO_ID] = "none: no PDB id was recorded",
        [TL_SYMBOLS_MISSING] = "not found",
        [TL_SYMBOLS_OTHER_BUILD] = "refused: another build",
        [TL_SYMBOLS_WINDOWS_PDB] = "refused: a Windows PDB",
        [TL_SYMBOLS_DAMAGED] = "refused: damaged",
    };
    if (symbols->owner == TL_CATEGORY_PACKAGE && symbols->status != TL_SYMBOLS_LOADED) return "package";
    return symbols->is_own ? "loaded" : descriptions[symbols->status];
}

static tl_table module_table(tl_arena *arena, const tl_module_list *modules, bool with_framework) {
    static const tl_column columns[] = {
        {"name", "Module", .kind = TL_CELL_NAME},       {"path", NULL, .kind = TL_CELL_NAME},
        {"symbols", NULL, .kind = TL_CELL_TEXT},        {NULL, "Symbols", .kind = TL_CELL_TEXT},
        {"symbols_file", "File", .kind = TL_CELL_NAME}, {"embedded", NULL, .kind = TL_CELL_FLAG},
        {"own_code", NULL, .kind = TL_CELL_FLAG},       {"category", NULL, .kind = TL_CELL_TEXT},
    };
    tl_table table = TL_TABLE(arena, columns);
    TL_EACH(const tl_module_symbols, entry, modules) {
        if (!with_framework && entry->symbols->status == TL_SYMBOLS_FRAMEWORK) continue;
        tl_add_text(&table, entry->module->name);
        tl_add_text(&table, entry->module->path);
        tl_add_text(&table, tl_symbol_status_name(entry->symbols->status));
        tl_add_text(&table, describe_symbols(entry->symbols));
        tl_add_text(&table, entry->symbols->origin);
        tl_add_integer(&table, entry->symbols->is_embedded);
        tl_add_integer(&table, entry->symbols->is_own);
        tl_add_text(&table, tl_category_name(entry->symbols->owner));
    }
    return table;
}

static void json_contents(tl_arena *arena, tl_json *json, const tl_overview *overview) {
    tl_json_begin_object(json, "events_by_provider");
    TL_EACH(const tl_provider_count, provider, &overview->providers) {
        tl_json_unsigned(json, provider->name, provider->events);
    }
    tl_json_end_object(json);
    tl_table captures = capture_table(arena, &overview->traces);
    tl_table snapshots = tl_snapshot_table(arena, &overview->snapshots);
    tl_table modules = module_table(arena, &overview->modules, true);
    tl_json_table(json, "captures", &captures);
    tl_json_table(json, "snapshots", &snapshots);
    tl_json_table(json, "modules", &modules);
    tl_table process = tl_process_sample_table(arena, &overview->process_samples);
    tl_json_table(json, "process", &process);
    tl_json_ending(arena, json, &overview->ending);
}

static void write_providers(const tl_printer *printer, const tl_provider_counts *providers) {
    static const tl_column columns[] = {{NULL, "Events", .kind = TL_CELL_COUNT},
                                        {NULL, "Provider", .kind = TL_CELL_NAME}};
    tl_table table = TL_TABLE(printer->arena, columns);
    TL_EACH(const tl_provider_count, provider, providers) {
        tl_add_integer(&table, (int64_t)provider->events);
        tl_add_text(&table, provider->name);
    }
    tl_write_table(printer, &table);
}

static void write_contents(const tl_printer *printer, const tl_overview *overview) {
    tl_table captures = capture_table(printer->arena, &overview->traces);
    tl_table snapshots = tl_snapshot_table(printer->arena, &overview->snapshots);
    tl_table modules = module_table(printer->arena, &overview->modules, false);
    tl_write_fatal_stack(printer, &overview->ending);
    write_providers(printer, &overview->providers);
    if (tl_row_count(&captures) > 1) tl_write_table(printer, &captures);
    if (tl_row_count(&snapshots) > 1) tl_write_table(printer, &snapshots);
    tl_write_table(printer, &modules);
    size_t unlisted = overview->modules.count - tl_row_count(&modules);
    if (unlisted)
        tl_write_note(printer, "Framework modules, which need no symbols: %zu. --json lists them.", unlisted);
}

void tl_write_info(const tl_printer *printer, const tl_overview *overview) {
    tl_facts facts = gather_facts(printer->arena, overview);
    if (!tl_ok(printer->arena->diag)) return;
    if (printer->format == TL_FORMAT_JSON) {
        tl_json json = tl_begin_result(printer);
        tl_json_facts(&json, &facts);
        if (!overview->is_pprof) json_contents(printer->arena, &json, overview);
        tl_end_result(printer, &json);
        return;
    }
    tl_write_facts(printer, &facts);
    if (!overview->is_pprof && printer->format != TL_FORMAT_CSV) write_contents(printer, overview);
}
