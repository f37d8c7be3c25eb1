// What a profile can measure. A metric is a row here, and a file analyzer/profile/metrics/NAME.c that finds
// its samples in a trace.
#pragma once

#include "model/table.h"

// What a thread was doing during a sample.
typedef enum {
    TL_STATE_RUNNING,
    TL_STATE_READY, // To run, but without a processor.
    TL_STATE_BLOCKED,
    TL_STATE_AWAITING,
} tl_sample_state;

// Sets of states.
enum {
    TL_WHILE_RUNNING = 1 << TL_STATE_RUNNING,
    TL_IN_ANY_STATE = (1 << (TL_STATE_AWAITING + 1)) - 1,
};

typedef struct {
    const char *name;  // "cpu"
    const char *title; // "CPU time"
    const char *unit;  // In JSON: "ms", "bytes" or "count".
    tl_cell_kind kind; // What a weight is: TL_CELL_DURATION (nanoseconds), TL_CELL_BYTES or TL_CELL_COUNT.
    const char *sample_noun; // What one sample is called.
    // The two sample types in a pprof file: Go's names where it has the metric, so that servers know them.
    const char *pprof_count, *pprof_weight;
    unsigned states;    // The samples in other states are not part of the metric.
    bool has_sampler;   // A timer takes its samples, and each stands for the time before it.
    bool is_occasional; // A healthy program may well have no samples at all.
    bool has_types;     // Its samples' labels are types, or for waits the blocking calls.
    const char *events; // What a capture that lacks the metric has none of.
    uint64_t keywords;  // Those of the runtime's provider that record these events, with lines.
} tl_metric_info;

#define TL_IN_TIME .unit = "ms", .kind = TL_CELL_DURATION
#define TL_IN_BYTES .unit = "bytes", .kind = TL_CELL_BYTES
#define TL_IN_NUMBERS .unit = "count", .kind = TL_CELL_COUNT

// The metrics of traces, in the order in which users are offered them.
// clang-format off
#define TL_TRACE_METRICS(X) \
    X(CPU, cpu, "CPU time", TL_IN_TIME, "sample", "samples", "cpu", TL_WHILE_RUNNING, .has_sampler = true) \
    X(WALL, wall, "Wall time", TL_IN_TIME, "sample", "samples", "wall", TL_IN_ANY_STATE, .has_sampler = true) \
    X(ALLOC, alloc, "Allocated", TL_IN_BYTES, "sample", "alloc_objects", "alloc_space", TL_IN_ANY_STATE, \
      .has_types = true, .events = "allocation samples", .keywords = 0x20019) \
    X(EXCEPTIONS, exceptions, "Exceptions", TL_IN_NUMBERS, "throw", "samples", "exceptions", TL_IN_ANY_STATE, \
      .is_occasional = true, .has_types = true, .events = "exceptions", .keywords = 0x28018) \
    X(CONTENTION, contention, "Lock waits", TL_IN_TIME, "wait", "contentions", "delay", TL_IN_ANY_STATE, \
      .is_occasional = true, .events = "waits for a lock", .keywords = 0x24018) \
    X(JIT, jit, "Compile time", TL_IN_TIME, "compilation", "compilations", "jit", TL_IN_ANY_STATE, \
      .is_occasional = true, .events = "compilations", .keywords = 0x20018) \
    X(WAIT, wait, "Waiting", TL_IN_TIME, "sample", "samples", "wait", TL_IN_ANY_STATE, \
      .has_types = true, .events = "waits", .keywords = 0x40000024018)
// clang-format on

#define TL_METRIC_ENUMERATOR(id, ...) TL_METRIC_##id,
typedef enum {
    TL_TRACE_METRICS(TL_METRIC_ENUMERATOR)
    TL_METRIC_RETAINED, // A heap's dominator tree: frames are types, and there is no time.
    TL_TRACE_METRIC_COUNT = TL_METRIC_RETAINED,
} tl_metric;

// "cpu|wall|…", in the order of tl_metric.
#define TL_METRIC_CHOICE(id, name, ...) "|" #name
#define TL_METRIC_CHOICES (&TL_TRACE_METRICS(TL_METRIC_CHOICE)[1])

const tl_metric_info *tl_metric_describe(tl_metric metric);
