#include "writers/heap/process_text.h"

#include "base/saturate.h"
#include "base/text.h"
#include "writers/text/table.h"

enum {
    LEAST_FRAGMENTATION = 8 << 20
};

static int64_t throttled_time(const tl_process_memory *process) {
    bool is_known = process->first.throttled_ns >= 0 && process->last.throttled_ns >= 0;
    return is_known ? process->last.throttled_ns - process->first.throttled_ns : -1;
}

static int64_t cpu_time(const tl_process_memory *process) {
    tl_process_sample ends[] = {process->first, process->last};
    tl_process_usage usage;
    return tl_usage_of_process(&(tl_process_samples){ends, 2, 2}, &usage)
               ? tl_add_saturating(usage.user_ns, usage.system_ns)
               : -1;
}

static void add_sentence(tl_arena *arena, tl_text *text, const char *sentence) {
    if (text->count) tl_text_add_string(arena, text, " ");
    if (sentence) tl_text_add_string(arena, text, sentence);
}

const char *tl_show_process(tl_arena *arena, const tl_process_memory *process) {
    const tl_process_sample *first = &process->first, *last = &process->last;
    if (!process->is_known || first->resident_bytes < 0 || last->resident_bytes < 0) return NULL;
    tl_text text = {0};
    const char *threads = last->threads < 0 ? ""
                                            : tl_format(arena, ", and had %s threads in the end",
                                                        tl_show_count(last->threads).text);
    if (!threads) return NULL;
    add_sentence(arena, &text,
                 tl_format(arena, "The process went from %s to %s resident%s.",
                           tl_show_bytes(first->resident_bytes).text,
                           tl_show_bytes(last->resident_bytes).text, threads));
    if (cpu_time(process) > 0)
        add_sentence(arena, &text,
                     tl_format(arena, "It used %s of CPU time.", tl_show_duration(cpu_time(process)).text));
    if (last->memory_limit > 0 && last->memory_used >= 0)
        add_sentence(arena, &text,
                     tl_format(arena, "Its control group uses %s of %s.",
                               tl_show_bytes(last->memory_used).text,
                               tl_show_bytes(last->memory_limit).text));
    if (throttled_time(process) > 0)
        add_sentence(arena, &text,
                     tl_format(arena, "Its CPU limit held it back for %s.",
                               tl_show_duration(throttled_time(process)).text));
    return tl_text_string(&text);
}

const char *tl_show_unmanaged_growth(tl_arena *arena, const tl_process_memory *process) {
    if (!process->is_unmanaged_leak) return NULL;
    return tl_format(
        arena,
        "Unmanaged memory grew by %s in %s. No heap snapshot can show what holds it. Look for "
        "Marshal.AllocHGlobal, NativeMemory, native libraries, threads, and objects that are never disposed.",
        tl_show_bytes(process->unmanaged_growth).text, tl_show_duration(process->growth_span).text);
}

bool tl_is_fragmented(int64_t object_bytes, int64_t free_bytes) {
    return free_bytes >= LEAST_FRAGMENTATION && free_bytes >= object_bytes / 2;
}

const char *tl_show_free_space(tl_arena *arena, int64_t object_bytes, int64_t free_bytes) {
    if (!tl_is_fragmented(object_bytes, free_bytes)) return NULL;
    return tl_format(
        arena,
        "%s of the heap's %s is free space between objects. The usual causes are pinned objects, and "
        "arrays of 85,000 bytes or more, which the collector does not move.",
        tl_show_bytes(free_bytes).text, tl_show_bytes(tl_add_saturating(object_bytes, free_bytes)).text);
}

static void json_if_known(tl_json *json, const char *key, tl_cell_kind kind, int64_t value) {
    tl_json_cell(json, key, kind, &(tl_cell){.missing = value < 0, .integer = value});
}

void tl_json_process(tl_json *json, const tl_process_memory *process) {
    if (!process->is_known) {
        tl_json_null(json, "process");
        return;
    }
    const tl_process_sample *last = &process->last;
    tl_json_begin_object(json, "process");
    json_if_known(json, "first_resident_bytes", TL_CELL_BYTES, process->first.resident_bytes);
    json_if_known(json, "resident_bytes", TL_CELL_BYTES, last->resident_bytes);
    json_if_known(json, "peak_resident_bytes", TL_CELL_BYTES, process->peak_resident_bytes);
    json_if_known(json, "threads", TL_CELL_COUNT, last->threads);
    json_if_known(json, "cpu_ms", TL_CELL_DURATION, cpu_time(process));
    json_if_known(json, "memory_limit_bytes", TL_CELL_BYTES, last->memory_limit);
    json_if_known(json, "throttled_ms", TL_CELL_DURATION, throttled_time(process));
    tl_json_cell(json, "unmanaged_growth_bytes", TL_CELL_BYTES,
                 &(tl_cell){.missing = !process->has_growth, .integer = process->unmanaged_growth});
    tl_json_bool(json, "unmanaged_leak", process->is_unmanaged_leak);
    tl_json_end_object(json);
}
