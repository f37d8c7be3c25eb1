#include "analyzer/profile/totals.h"
#include "cli/inputs.h"
#include "cli/output/facts.h"
#include "cli/output/heap_facts.h"
#include "library/symbols.h"

#include <time.h>

// The capture that the others in a recording only support: the one with the most samples, else the first.
static const tl_trace *main_trace(const tl_trace_array *traces) {
    const tl_trace *main = traces->items[0];
    for (size_t i = 1; i < traces->count; i++)
        if (traces->items[i]->samples > main->samples) main = traces->items[i];
    return main;
}

static const char *show_date(tl_arena *arena, int64_t unix_ns) {
    time_t seconds = (time_t)(unix_ns / TL_NS_PER_SECOND);
    struct tm date;
    char text[32];
    if (!unix_ns || !gmtime_r(&seconds, &date) || !strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &date))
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

static void add_recording_facts(tl_facts *facts, const tl_recording_notes *notes) {
    if (notes->exact_frames)
        tl_add_integer_fact(facts, "exact_frames", "Run with --exact-frames", TL_CELL_FLAG, true);
    if (notes->has_exit_code)
        tl_add_integer_fact(facts, "exit_code", "Exit status", TL_CELL_ID, notes->exit_value);
    if (notes->has_exit_signal)
        tl_add_integer_fact(facts, "exit_signal", "Ended by signal", TL_CELL_ID, notes->exit_value);
}

static void add_event_facts(tl_facts *facts, const tl_trace_array *traces) {
    bool sampled = main_trace(traces)->samples, complete = true;
    uint64_t events = 0, lost = 0, damaged = 0;
    double duration = 0;
    for (size_t i = 0; i < traces->count; i++) {
        const tl_capture *capture = &traces->items[i]->capture;
        complete &= tl_capture_is_complete(capture);
        events += capture->events;
        lost += capture->lost_events;
        damaged += capture->damaged_bytes;
        if (!sampled || traces->items[i]->samples) duration += (double)capture->duration_ns;
    }
    tl_add_integer_fact(facts, "duration_ms", "Duration", TL_CELL_DURATION,
                        (int64_t)TL_MIN(duration, 0x1p62));
    tl_add_integer_fact(facts, "complete", "Complete", TL_CELL_FLAG, complete);
    tl_add_integer_fact(facts, "damaged_bytes", damaged ? "Damaged" : NULL, TL_CELL_BYTES, (int64_t)damaged);
    tl_add_integer_fact(facts, "events", "Events", TL_CELL_COUNT, (int64_t)events);
    tl_add_integer_fact(facts, "lost_events", "Lost events", TL_CELL_COUNT, (int64_t)lost);
}

static void add_sample_facts(tl_facts *facts, const tl_trace_array *traces, const tl_profile *profile,
                             const tl_profile_quality *quality) {
    const tl_profile waiting = tl_profile_left_out(profile);
    tl_amount busy = tl_whole_amount(profile), idle = tl_whole_amount(&waiting);
    int64_t samples = busy.samples + idle.samples + quality->tracer_samples, managed = 0;
    for (size_t i = 0; i < traces->count; i++) managed += (int64_t)traces->items[i]->managed_samples;
    tl_add_integer_fact(facts, "samples", "Samples", TL_CELL_COUNT, samples);
    size_t first_detail = facts->list.count;
    tl_add_text_fact(facts, "sampler", "Sampler",
                     profile->parts.count ? profile->parts.items[0].sampler : NULL);
    tl_add_integer_fact(facts, "managed_samples", NULL, TL_CELL_COUNT, managed);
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

static void print_json(tl_cli *cli, const tl_facts *facts, const tl_provider_counts *providers,
                       const tl_table *captures, const tl_table *snapshots, tl_symbol_store *symbols) {
    tl_table modules = tl_module_table(cli->arena, symbols, NULL);
    if (!tl_ok(cli->diag)) return;
    tl_json json = tl_begin_json(cli);
    tl_json_facts(&json, facts);
    tl_json_begin_object(&json, "events_by_provider");
    TL_EACH(const tl_provider_count, provider, providers) {
        tl_json_unsigned(&json, provider->name, provider->events);
    }
    tl_json_end_object(&json);
    tl_json_table(&json, "captures", captures);
    tl_json_table(&json, "snapshots", snapshots);
    tl_json_table(&json, "modules", &modules);
    tl_end_json(cli, &json);
}

static void print_text(tl_cli *cli, const tl_facts *facts, const tl_provider_counts *providers,
                       const tl_table *captures, const tl_table *snapshots, tl_symbol_store *symbols) {
    static const tl_column columns[] = {{NULL, "Events", .kind = TL_CELL_COUNT},
                                        {NULL, "Provider", .kind = TL_CELL_NAME}};
    tl_print_facts(cli, facts);
    if (tl_chosen_format(cli) == TL_FORMAT_CSV) return;
    tl_table table = TL_TABLE(cli->arena, columns);
    TL_EACH(const tl_provider_count, provider, providers) {
        tl_add_integer(&table, (int64_t)provider->events);
        tl_add_text(&table, provider->name);
    }
    tl_print_table(cli, &table);
    if (tl_row_count(captures) > 1) tl_print_table(cli, captures);
    if (tl_row_count(snapshots) > 1) tl_print_table(cli, snapshots);
    size_t framework_modules = 0;
    tl_table modules = tl_module_table(cli->arena, symbols, &framework_modules);
    tl_print_table(cli, &modules);
    if (framework_modules)
        tl_print_note(cli, "Framework modules, which need no symbols: %zu. --json lists them.",
                      framework_modules);
}

static bool print_pprof_info(tl_cli *cli, const tl_profile *profile) {
    if (!profile->parts.count)
        return tl_fail(cli->diag, TL_ERROR_NO_DATA, "none of the pprof files could be read.");
    const tl_metric_info *metric = tl_metric_describe(profile->metric);
    tl_amount whole = tl_whole_amount(profile);
    bool complete = true;
    uint64_t lost = 0;
    TL_EACH(const tl_part, part, &profile->parts) {
        complete &= part->complete;
        lost += part->lost_events;
    }
    const tl_part *last = &TL_LAST(&profile->parts);
    tl_facts facts = {.arena = cli->arena};
    tl_add_text_fact(&facts, "format", "Format", "pprof");
    tl_add_text_fact(&facts, "command_line", "Program", last->command_line);
    tl_add_text_fact(&facts, "runtime", ".NET version", last->runtime);
    tl_add_integer_fact(&facts, "recordings", "Recordings", TL_CELL_COUNT, (int64_t)profile->parts.count);
    tl_add_integer_fact(&facts, "duration_ms", "Duration", TL_CELL_DURATION, last->start + last->duration);
    tl_add_integer_fact(&facts, "complete", "Complete", TL_CELL_FLAG, complete);
    tl_add_integer_fact(&facts, "lost_events", "Lost events", TL_CELL_COUNT, (int64_t)lost);
    tl_add_text_fact(&facts, "metric", "Metric", metric->name);
    tl_add_integer_fact(&facts, "total", metric->title, metric->kind, whole.weight);
    tl_add_integer_fact(&facts, "samples", "Samples", TL_CELL_COUNT, tl_sample_count(profile, whole));
    if (tl_chosen_format(cli) == TL_FORMAT_JSON) {
        tl_json json = tl_begin_json(cli);
        tl_json_facts(&json, &facts);
        tl_end_json(cli, &json);
    } else {
        tl_print_facts(cli, &facts);
    }
    return tl_ok(cli->diag);
}

static bool run(tl_cli *cli) {
    bool json = tl_chosen_format(cli) == TL_FORMAT_JSON;
    tl_catalogue *inputs = tl_open_inputs(cli, TL_NEED_WALK_EVENTS | TL_NEED_SNAPSHOTS, 0);
    const tl_trace_set *set = inputs && tl_list_snapshots(inputs) ? tl_query_traces(inputs, 0) : NULL;
    tl_profile profile;
    tl_profile_quality quality;
    tl_provider_counts providers;
    if (!set ||
        !tl_profile_from_traces(cli->arena, set, &(tl_profile_request){.filter = TL_NO_FILTER}, &profile,
                                &quality) ||
        !tl_count_providers(cli->arena, &set->traces, &providers))
        return false;
    if (!set->traces.count && set->pprofs.count) return print_pprof_info(cli, &profile);
    if (!set->traces.count && !tl_require_snapshots(inputs)) return false;

    tl_facts facts = {.arena = cli->arena};
    if (set->traces.count) {
        add_process_facts(&facts, main_trace(&set->traces));
        if (cli->operands.count == 1) add_recording_facts(&facts, &set->notes);
        add_event_facts(&facts, &set->traces);
        add_sample_facts(&facts, &set->traces, &profile, &quality);
    }
    tl_table captures = capture_table(cli->arena, &set->traces), snapshots;
    if (!tl_add_heap_facts(cli, &facts, &snapshots)) return false;
    (json ? print_json : print_text)(cli, &facts, &providers, &captures, &snapshots, set->symbols);
    return tl_ok(cli->diag);
}

const tl_command tl_command_info = {
    .name = "info",
    .topic = TL_TOPIC_TIME,
    .rank = 0,
    .summary = "What is in a capture, and whether it can be trusted",
    .usage = "[OPTIONS] FILE...",
    .examples = "tracelift info app.nettrace\n"
                "tracelift info app.trace/ --json --strict",
    .options = {tl_process_options, tl_symbol_options, tl_format_options, tl_common_options},
    .run = run,
};
