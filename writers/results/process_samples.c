#include "writers/results/process_samples.h"

static void add_fact(tl_facts *facts, const char *key, const char *title, tl_cell_kind kind, tl_cell value) {
    (void)TL_PUSH(facts->arena, &facts->list, (tl_fact){{key, title, .kind = kind}, value});
}

static tl_cell if_known(int64_t value) {
    return (tl_cell){.missing = value < 0, .integer = value};
}

static void add_limit_facts(tl_facts *facts, const tl_process_samples *samples) {
    int64_t peak = -1;
    TL_EACH(const tl_process_sample, sample, samples) peak = TL_MAX(peak, sample->resident_bytes);
    int64_t millicores = samples->count ? TL_LAST(samples).cpu_limit_millicores : -1;
    add_fact(facts, "cpu_limit_cores", "CPU limit (cores)", TL_CELL_NUMBER,
             (tl_cell){.missing = millicores < 0, .number = (double)millicores / 1000});
    add_fact(facts, "peak_resident_bytes", "Largest resident size", TL_CELL_BYTES, if_known(peak));
    add_fact(facts, "memory_limit_bytes", "Memory limit", TL_CELL_BYTES,
             if_known(samples->count ? TL_LAST(samples).memory_limit : -1));
}

void tl_add_usage_facts(tl_facts *facts, const tl_process_usage *usage, const tl_process_samples *samples) {
    bool is_known = usage->duration_ns > 0;
    double cpu = (double)usage->user_ns + (double)usage->system_ns;
    add_fact(facts, "cores_used", "Cores used", TL_CELL_NUMBER,
             (tl_cell){.missing = !is_known, .number = is_known ? cpu / (double)usage->duration_ns : 0});
    add_fact(facts, "user_ms", "User time", TL_CELL_DURATION, if_known(is_known ? usage->user_ns : -1));
    add_fact(facts, "system_ms", "System time", TL_CELL_DURATION, if_known(is_known ? usage->system_ns : -1));
    add_fact(facts, "throttled_ms", "Held back by the CPU limit", TL_CELL_DURATION,
             if_known(is_known ? usage->throttled_ns : -1));
    add_limit_facts(facts, samples);
}

static int64_t cpu_time(const tl_process_sample *sample) {
    return sample->user_ns < 0 || sample->system_ns < 0 ? -1 : sample->user_ns + sample->system_ns;
}

tl_table tl_process_sample_table(tl_arena *arena, const tl_process_samples *samples) {
    static const tl_column columns[] = {
        {"time_ms", "Time", .kind = TL_CELL_DURATION},
        {"resident_bytes", "Resident", .kind = TL_CELL_BYTES},
        {"cpu_ms", "CPU time", .kind = TL_CELL_DURATION},
        {"threads", "Threads", .kind = TL_CELL_COUNT},
    };
    tl_table table = TL_TABLE(arena, columns);
    TL_EACH(const tl_process_sample, sample, samples) {
        int64_t before = cpu_time(&samples->items[0]);
        tl_add_integer(&table, sample->clock_ns - samples->items[0].clock_ns);
        tl_add_cell(&table, if_known(sample->resident_bytes));
        tl_add_cell(&table, if_known(before < 0 ? -1 : cpu_time(sample) - before));
        tl_add_cell(&table, if_known(sample->threads));
    }
    return table;
}
