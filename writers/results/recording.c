#include "writers/results/recording.h"

#include "base/text.h"
#include "writers/heap/wording.h"
#include "writers/results/ending.h"
#include "writers/results/findings.h"
#include "writers/results/profile.h"
#include "writers/results/waiting.h"
#include "writers/text/shell.h"

static tl_table function_table(tl_arena *arena, const tl_recording_summary *summary) {
    static const tl_column columns[] = {
        {"self", "Self", .kind = TL_CELL_DURATION},
        {"self_share", "Share", .kind = TL_CELL_HEAT},
        {"name", NULL, .kind = TL_CELL_NAME},
        {"display", "Function", .kind = TL_CELL_NAME},
    };
    tl_table table = TL_TABLE(arena, columns);
    TL_EACH(const tl_hot_function, function, &summary->functions) {
        tl_add_integer(&table, function->self);
        tl_add_number(&table, function->share);
        tl_add_text(&table, function->name);
        tl_add_text(&table, function->display);
    }
    return table;
}

static tl_table category_table(tl_arena *arena, const tl_category_split *split) {
    static const tl_column columns[] = {
        {"name", NULL, .kind = TL_CELL_TEXT},
        {"self", NULL, .kind = TL_CELL_DURATION},
        {"self_share", NULL, .kind = TL_CELL_SHARE},
    };
    tl_table table = TL_TABLE(arena, columns);
    for (size_t i = 0; i < split->count; i++) {
        tl_add_text(&table, tl_category_name(split->items[i].category));
        tl_add_integer(&table, split->items[i].weight);
        tl_add_number(&table, split->items[i].share);
    }
    return table;
}

static tl_table leak_table(tl_arena *arena, const tl_leak_report *leaks) {
    static const tl_column columns[] = {
        {"confidence", "Leak", .kind = TL_CELL_TEXT},
        {"root", "Root", .kind = TL_CELL_NAME},
        {"bytes_per_snapshot", "Per snapshot", .kind = TL_CELL_BYTES, .show_sign = true},
        {"holder", "Holder", .kind = TL_CELL_NAME},
        {"field", "Field", .kind = TL_CELL_NAME},
    };
    tl_table table = TL_TABLE(arena, columns);
    for (size_t i = 0; i < TL_MIN(leaks->leaks.count, TL_MOST_SUMMARY_ROWS); i++) {
        const tl_leak *leak = &leaks->leaks.items[i];
        tl_add_text(&table, tl_confidence_name(leak->confidence));
        tl_add_text(&table, leak->path.root);
        tl_add_integer(&table, leak->bytes_per_snapshot);
        tl_add_text(&table, leak->holder.type);
        tl_add_text(&table, leak->holder.field);
    }
    return table;
}

static void json_if_known(tl_json *json, const char *key, int value) {
    if (value < 0)
        tl_json_null(json, key);
    else
        tl_json_integer(json, key, value);
}

static tl_findings_view problems_of(const tl_recording_summary *summary) {
    return (tl_findings_view){&summary->problems, {(const char **)&summary->folder, 1, 1}};
}

static void write_json(const tl_printer *printer, const tl_recording_summary *summary) {
    tl_table functions = function_table(printer->arena, summary),
             leaks = leak_table(printer->arena, summary->leaks);
    tl_table categories = category_table(printer->arena, &summary->categories);
    if (!tl_ok(printer->arena->diag)) return;
    const char *sampler = summary->used_kernel_sampler ? "kernel" : "runtime";
    tl_json json = tl_begin_result(printer);
    tl_json_string(&json, "recording", summary->folder);
    tl_json_integer(&json, "pid", summary->pid);
    tl_json_string(&json, "runtime_version", summary->runtime_version);
    tl_json_string(&json, "stop_reason", summary->stop_reason);
    tl_json_milliseconds(&json, "duration_ms", summary->duration);
    tl_json_milliseconds(&json, "kept_ms", summary->is_flight ? summary->kept : summary->duration);
    tl_json_unsigned(&json, "saves", summary->saves);
    tl_json_integer(&json, "bytes", summary->bytes);
    tl_json_unsigned(&json, "lost_events", summary->lost_events);
    tl_json_unsigned(&json, "lost_samples", summary->lost_samples);
    tl_json_string(&json, "sampler", summary->has_cpu ? sampler : NULL);
    tl_json_unsigned(&json, "snapshots", summary->snapshots);
    json_if_known(&json, "exit_code", summary->exit_code);
    json_if_known(&json, "exit_signal", summary->exit_signal);
    tl_json_table(&json, "functions", &functions);
    tl_json_table(&json, "categories", &categories);
    tl_json_waiting(&json, summary->waiting);
    tl_json_table(&json, "leaks", &leaks);
    tl_findings_view problems = problems_of(summary);
    tl_json_findings(printer->arena, &json, &problems);
    tl_end_result(printer, &json);
}

static const char *limit_reached(const char *stop_reason) {
    if (strcmp(stop_reason, "duration") == 0) return " It reached --duration.";
    return strcmp(stop_reason, "max_size") == 0 ? " It reached --max-size." : "";
}

const char *tl_show_recording_end(tl_arena *arena, const tl_recording_summary *summary) {
    const char *limit = limit_reached(summary->stop_reason), *text = limit;
    tl_ending_kind kind = summary->ending.process.kind;
    bool is_attached = summary->exit_code < 0 && summary->exit_signal < 0;
    if (kind == TL_ENDING_OUT_OF_MEMORY ||
        (is_attached && kind && (kind != TL_ENDING_EXIT || summary->ending.process.exit_code > 0)))
        text = tl_format(arena, " The program %s.", tl_show_ending(arena, &summary->ending));
    else if (summary->exit_code >= 0)
        text = tl_format(arena, "%s The program exited with status %d.", limit, summary->exit_code);
    else if (summary->exit_signal >= 0)
        text = tl_format(arena, "%s The program was ended by signal %d (%s).", limit, summary->exit_signal,
                         summary->exit_signal_name);
    else if (strcmp(summary->stop_reason, "exit") == 0)
        text = " The program has exited.";
    return text ? text : "";
}

static void write_heading(const tl_printer *printer, const tl_recording_summary *summary) {
    size_t count = summary->snapshots;
    const char *snapshots =
        count ? tl_format(printer->arena, " and %zu heap snapshot%s", count, tl_plural(count)) : "";
    if (!snapshots) return;
    tl_write_heading(printer, "Recorded %s%s to %s (%s).%s", tl_show_duration(summary->duration).text,
                     snapshots, summary->folder, tl_show_bytes(summary->bytes).text,
                     tl_show_recording_end(printer->arena, summary));
    if (summary->is_flight && summary->kept < summary->duration)
        tl_write_note(printer, "It keeps the latest %s, which is what the figures below are of.",
                      tl_show_duration(summary->kept).text);
    if (summary->saves)
        tl_write_note(printer, "Triggers saved %zu span%s.", summary->saves, tl_plural(summary->saves));
    if (summary->has_exact_frames)
        tl_write_note(printer, "With --exact-frames the program ran without some optimisations, so its times "
                               "differ from production's.");
}

static void write_functions(const tl_printer *printer, const tl_recording_summary *summary) {
    tl_table functions = function_table(printer->arena, summary);
    tl_write_waiting_lead(printer, summary->waiting);
    if (summary->waiting && summary->functions.count)
        tl_write_note(printer, "CPU time: %s%s.", tl_show_duration(summary->waiting->running).text,
                      tl_show_cores_used(printer->arena, summary->waiting));
    tl_write_table(printer, &functions);
    const char *split = tl_show_categories(printer->arena, &summary->categories);
    if (split && *split) tl_write_note(printer, "By category: %s.", split);
    if (summary->has_profile && !summary->functions.count)
        tl_write_note(printer, "No thread was busy. `tracelift top --metric wall` shows where they waited.");
}

static void write_leaks(const tl_printer *printer, const tl_leak_report *leaks) {
    for (size_t i = 0; i < TL_MIN(leaks->leaks.count, TL_MOST_SUMMARY_ROWS); i++)
        tl_write_note(printer, "Leak suspect (%s): %s", tl_confidence_name(leaks->leaks.items[i].confidence),
                      tl_show_leak(printer->arena, &leaks->leaks.items[i]));
    if (leaks->whole_snapshots > 1 && !leaks->leaks.count)
        tl_write_note(printer, "%s.", tl_show_verdict(printer->arena, leaks));
    else if (leaks->process.is_unmanaged_leak)
        tl_write_note(printer, "Unmanaged memory grows too, by %s per snapshot.",
                      tl_show_bytes(leaks->process.unmanaged_per_step).text);
}

static const char *next_command(const tl_recording_summary *summary) {
    const tl_leak *leak = tl_chief_leak(summary->leaks);
    if (summary->leaks->process.is_unmanaged_leak || summary->leaks->has_unexplained_growth ||
        (leak && (!summary->has_cpu || leak->confidence > TL_CONFIDENCE_LOW)))
        return "leaks";
    if (tl_leads_with_waiting(summary->waiting)) return "lines --metric wait";
    if (summary->functions.count) return "lines";
    if (summary->has_cpu) return "top --metric wall";
    if (summary->has_allocations) return "top --metric alloc";
    return summary->snapshots ? "heap" : "events";
}

void tl_write_recording_summary(const tl_printer *printer, const tl_recording_summary *summary) {
    if (printer->format == TL_FORMAT_JSON) {
        write_json(printer, summary);
        return;
    }
    write_heading(printer, summary);
    write_functions(printer, summary);
    write_leaks(printer, summary->leaks);
    tl_findings_view problems = problems_of(summary);
    tl_write_problems(printer, &problems);
    tl_write_note(printer, "Next: tracelift %s %s", next_command(summary),
                  tl_shell_word(printer->arena, summary->folder));
}

static void write_snapshot_json(const tl_printer *printer, const tl_snapshot_receipt *snapshot) {
    tl_json json = tl_begin_result(printer);
    tl_json_string(&json, "recording", snapshot->folder);
    tl_json_string(&json, "file", snapshot->path);
    tl_json_string(&json, "gcdump", snapshot->gcdump);
    tl_json_integer(&json, "pid", snapshot->pid);
    tl_json_unsigned(&json, "objects", snapshot->objects);
    tl_json_unsigned(&json, "bytes", snapshot->bytes);
    tl_json_milliseconds(&json, "pause_ms", snapshot->pause);
    tl_end_result(printer, &json);
}

void tl_write_snapshot_receipt(const tl_printer *printer, const tl_snapshot_receipt *snapshot) {
    if (printer->format == TL_FORMAT_JSON) {
        write_snapshot_json(printer, snapshot);
        return;
    }
    tl_write_note(printer, "Wrote %s: %s objects, %s. %s stood still for %s.", snapshot->path,
                  tl_show_count((int64_t)snapshot->objects).text,
                  tl_show_bytes((int64_t)snapshot->bytes).text, snapshot->program,
                  tl_show_duration(snapshot->pause).text);
    bool is_first = strstr(tl_base_name(snapshot->path), "-001.");
    tl_write_note(printer, "Next: tracelift %s %s%s", is_first ? "heap" : "leaks",
                  tl_shell_word(printer->arena, snapshot->folder),
                  is_first ? ", or take another snapshot later to see what grows" : "");
}
