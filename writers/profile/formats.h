// A profile in the formats of other viewers. Each takes its working memory from `scratch`, and returns false
// when the diag holds an error.
#pragma once

#include "model/pprof_names.h"
#include "writers/profile/export.h"

// All threads together, then each thread in time order.
bool tl_write_speedscope(tl_arena *scratch, tl_output *out, const tl_export *export);
// Uncompressed. Weights may be negative.
bool tl_write_pprof(tl_arena *scratch, tl_output *out, const tl_export *export);
// One line per stack: "root;...;leaf weight". Weights may be negative.
bool tl_write_folded(tl_arena *scratch, tl_output *out, const tl_export *export);
// To add more to the same file, use writers/profile/perfetto/stacks.h instead.
bool tl_write_perfetto(tl_arena *scratch, tl_output *out, const tl_export *export);

// What a pprof file says about all its samples.
typedef struct {
    tl_pprof_type count, weight, period_type;
    int64_t period, start_unix_ns, duration_ns;
} tl_pprof_header;

tl_pprof_header tl_pprof_header_of(const tl_export *export);
bool tl_write_pprof_with_header(tl_arena *scratch, tl_output *out, const tl_export *export,
                                const tl_pprof_header *header);
