// pprof files for Pyroscope and Parca. Each knows a profile by its name, its sample types and its period
// type.
#include "writers/export_formats.h"
#include "writers/profile/formats.h"
#include "writers/profile/servers/reduction.h"

// Pyroscope's default limits. The size is before compression.
enum {
    MOST_SAMPLES = 16000,
    MOST_BYTES = 4 << 20
};

// What a row leaves out is as in any pprof file, and the name is then the metric's.
typedef struct {
    const char *name;
    tl_pprof_type weight, period;
    bool is_cumulative; // Parca knows it only without a duration.
} known_profile;

// clang-format off
#define MEMORY "memory", .period = {"space", "bytes"}
#define MUTEX "mutex", .period = {"contentions", "count"}
// clang-format on

static const known_profile pyroscope_profiles[TL_METRIC_RETAINED + 1] = {
    [TL_METRIC_CPU] = {.name = "process_cpu"},
    [TL_METRIC_ALLOC] = {MEMORY},
    [TL_METRIC_EXCEPTIONS] = {"exception", .weight = {"exception", "count"},
                              .period = {"cpu", "nanoseconds"}},
    [TL_METRIC_CONTENTION] = {MUTEX},
    [TL_METRIC_RETAINED] = {MEMORY},
};

static const known_profile parca_profiles[TL_METRIC_RETAINED + 1] = {
    [TL_METRIC_CPU] = {.name = "process_cpu"},
    [TL_METRIC_WALL] = {"fgprof", .weight = {"time", "nanoseconds"}, .period = {"wallclock", "nanoseconds"}},
    [TL_METRIC_ALLOC] = {MEMORY},
    [TL_METRIC_CONTENTION] = {MUTEX, .is_cumulative = true},
    [TL_METRIC_RETAINED] = {MEMORY, .is_cumulative = true},
};

static tl_pprof_header header_for(const known_profile *known, const tl_export *export) {
    tl_pprof_header header = tl_pprof_header_of(export);
    if (known->weight.name) header.weight = known->weight;
    if (known->period.name) header.period_type = known->period;
    if (known->period.name && strcmp(known->period.unit, "count") == 0) header.period = 1;
    if (known->is_cumulative) header.duration_ns = 0;
    return header;
}

static bool write_reduced(tl_arena *scratch, tl_output *out, const tl_reduction *reduction,
                          const tl_export *whole, const tl_pprof_header *header) {
    tl_profile profile;
    tl_export export;
    if (!tl_reduced_profile(reduction, &profile) || !tl_export_prepare(scratch, &profile, &export))
        return false;
    export.program = whole->program;
    export.tags = whole->tags;
    return tl_write_pprof_with_header(scratch, out, &export, header);
}

// A server makes a series of each set of labels. Threads and allocated types would be too many.
static bool begin(tl_arena *scratch, const tl_export *export, tl_reduction *reduction) {
    return tl_begin_reduction(scratch, export->profile, export->profile->metric == TL_METRIC_EXCEPTIONS,
                              reduction);
}

static void warn_of_reduction(tl_diag *diag, const tl_reduction *reduction, const tl_export *export) {
    int64_t rare = tl_rare_weight(reduction);
    if (rare)
        TL_WARN(diag, rare_stacks_merged, (double)rare / (double)export->total);
    else if (reduction->lacks_caller_lines)
        TL_WARN(diag, caller_lines_dropped);
}

static bool write_for_pyroscope(tl_arena *scratch, tl_output *out, const tl_export *export) {
    tl_pprof_header header = header_for(&pyroscope_profiles[export->profile->metric], export);
    tl_reduction reduction;
    tl_byte_array file = {0};
    if (!begin(scratch, export, &reduction)) return false;
    for (size_t most_rows = MOST_SAMPLES; most_rows && (!file.count || file.count > MOST_BYTES);) {
        file.count = 0;
        tl_output *trial = tl_output_to_memory(scratch, &file);
        if (!trial || !tl_reduce(&reduction, most_rows) ||
            !write_reduced(scratch, trial, &reduction, export, &header) || !tl_output_close(trial))
            return false;
        most_rows = reduction.rows.count * 7 / 8;
    }
    warn_of_reduction(scratch->diag, &reduction, export);
    tl_write(out, file.items, file.count);
    return true;
}

static bool write_for_parca(tl_arena *scratch, tl_output *out, const tl_export *export) {
    tl_pprof_header header = header_for(&parca_profiles[export->profile->metric], export);
    tl_reduction reduction;
    return begin(scratch, export, &reduction) && write_reduced(scratch, out, &reduction, export, &header);
}

static const char *name_in(const known_profile *profiles, tl_metric metric) {
    return profiles[metric].name ? profiles[metric].name : tl_metric_describe(metric)->name;
}

// Without __delta__, Pyroscope takes allocations to be running totals, and subtracts the last upload's.
static const char *upload_to_pyroscope(tl_arena *arena, const tl_export *export) {
    return tl_format(arena,
                     "profilecli upload --extra-labels=__name__=%s --extra-labels=__delta__=false "
                     "--extra-labels=service_name=SERVICE ",
                     name_in(pyroscope_profiles, export->profile->metric));
}

static const char *upload_to_parca(tl_arena *arena, const tl_export *export) {
    return tl_format(arena, "send Parca's WriteRaw, with the label __name__=%s, the file ",
                     name_in(parca_profiles, export->profile->metric));
}

#define LIKE_PPROF                                                                                           \
    .usual_extension = ".pb.gz", .after_path = "", .uncompressed_extension = ".pb", .is_binary = true,       \
    .has_labels = true

const tl_export_format tl_export_pyroscope = {"pyroscope", LIKE_PPROF, .write_profile = write_for_pyroscope,
                                              .word_before_path = upload_to_pyroscope};
const tl_export_format tl_export_parca = {"parca", LIKE_PPROF, .write_profile = write_for_parca,
                                          .word_before_path = upload_to_parca};
