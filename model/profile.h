// The one profile type: weighted stacks on threads, over time. Every filter, table and writer takes it.
//
// Time is a series of moments, each with a weight. A sampler's tick is one moment that all threads share;
// any other sample (an allocation, a throw) is a moment of its own. A run is a thread that stays in one stack
// for consecutive moments, so a sleeping thread costs one run and not a million samples.
#pragma once

#include "base/intern.h"
#include "model/raw_stacks.h"
#include "model/table.h"
#include "model/timeline.h"

typedef enum {
    TL_METRIC_CPU,
    TL_METRIC_WALL,
    TL_METRIC_ALLOC,
    TL_METRIC_EXCEPTIONS,
    TL_METRIC_CONTENTION,
    TL_METRIC_RETAINED, // A heap's dominator tree: frames are types, and there is no time.
} tl_metric;

typedef struct {
    const char *name;  // "cpu"
    const char *title; // "CPU time"
    const char *unit;  // In JSON: "ms", "bytes" or "count".
    tl_cell_kind kind; // What a weight is: TL_CELL_DURATION (nanoseconds), TL_CELL_BYTES or TL_CELL_COUNT.
} tl_metric_info;

const tl_metric_info *tl_metric_describe(tl_metric metric);

// Whether a healthy program may well have no samples at all.
static inline bool tl_metric_is_occasional(tl_metric metric) {
    return metric == TL_METRIC_EXCEPTIONS || metric == TL_METRIC_CONTENTION;
}

// Frames that stand for something other than a method. No method's name starts with a bracket.
#define TL_UNKNOWN_FRAME "[unknown]"
#define TL_CUT_FRAME "[stack cut]"
#define TL_NO_STACK_FRAME "[no stack]"
#define TL_HIDDEN_FRAME "[hidden]"

// The name, module and signature identify a function; its recompilations are one function.
typedef struct {
    const char *name;      // Namespace.Type.Method
    const char *module;    // Empty when not known.
    const char *signature; // Empty when not known.
    uint32_t type_length;  // How much of the name is Namespace.Type.
    const char *file;      // NULL when not known.
    uint32_t line;         // The first; 0 when not known.
    bool in_library;       // It has lines, but they are not the user's.
} tl_function;

// A place in a function.
typedef struct {
    uint32_t function;
    uint32_t line;    // 0 when not known.
    const char *file; // NULL when not known.
    bool approximate; // The line is the first of a function or of several statements, for want of a better
                      // one.
} tl_frame;

typedef struct {
    uint64_t id; // The operating system's.
    uint32_t process_id;
    const char *name; // "Thread 4711 (main)"
} tl_thread;

typedef struct {
    uint32_t first, count; // Moments.
    uint32_t stack, thread;
} tl_run;

typedef TL_ARRAY(tl_run) tl_run_array;

// One capture's share of the profile. Parts follow each other in time.
typedef struct {
    const char *name;                // The capture's.
    const char *command_line;        // Empty when not known.
    const char *runtime;             // "10.0.12"; empty when not known.
    const char *sampler;             // "runtime" or "kernel"; empty when the metric has no sampler.
    uint32_t process_id, processors; // 0 when not known.
    int64_t start_unix_ns;
    int64_t start, duration; // On the profile's time line.
    uint32_t first_moment;
    uint64_t lost_events;
    bool complete;
} tl_part;

typedef struct {
    tl_arena *arena; // Owns everything here, strings included.
    tl_metric metric;
    bool has_ticks;
    bool counts_objects; // `moment_counts` are estimates of allocated objects, and each moment is one sample.
    int64_t period;      // The usual weight of a sample; 0 when there is none.

    TL_ARRAY(tl_part) parts;
    TL_ARRAY(tl_thread) threads;
    TL_ARRAY(tl_function) functions; // Filters leave some of these, and of the frames and stacks, unused.
    TL_ARRAY(tl_frame) frames;
    tl_intern_table stacks; // Read with tl_profile_stack(). None is empty.
    tl_intern_table labels; // Allocated or thrown types.

    // Per moment, in time order. A tick stands for the time before it, so it may reach back before 0.
    tl_i64_array times;
    tl_i64_array weight_sums;   // Up to and including the moment.
    tl_u32_array moment_labels; // Without ticks only: an index of `labels`, or TL_NONE.
    tl_i64_array moment_counts; // Without ticks only: how many samples or objects the moment stands for.

    // Only from pprof files, whose samples have no times of their own: see model/slices.h.
    tl_u32_array slice_starts;

    tl_run_array runs;      // Ordered by `first`. Without ticks, each has one moment.
    tl_run_array idle_runs; // What TL_METRIC_CPU left out as waiting; in the same order.

    tl_timeline_array timelines; // Empty unless they were asked for.

    tl_intern_table function_keys, frame_keys, strings;
} tl_profile;

static inline tl_profile tl_profile_new(tl_arena *arena, tl_metric metric) {
    return (tl_profile){.arena = arena, .metric = metric};
}

// These give the index of the equal item, adding one if need be; TL_NONE when there is no memory.
// Strings are copied.
uint32_t tl_profile_add_function(tl_profile *profile, tl_function function);
uint32_t tl_profile_add_frame(tl_profile *profile, tl_frame frame);
// A frame with nothing but a name, such as TL_UNKNOWN_FRAME.
uint32_t tl_profile_add_named_frame(tl_profile *profile, const char *name);
uint32_t tl_profile_add_stack(tl_profile *profile, const uint32_t *frames_leaf_first, size_t depth);
// The profile's own copy of a string; equal strings get the same pointer.
const char *tl_profile_string(tl_profile *profile, const char *text);

typedef struct {
    uint32_t thread, stack, label;
    int64_t time, weight, count;
} tl_sample;

bool tl_profile_add_moment(tl_profile *profile, int64_t time, int64_t weight);
// For a profile without ticks. Add samples in time order.
bool tl_profile_add_sample(tl_profile *profile, tl_sample sample);

// Whether the frame is at a known line of the user's own code.
static inline bool tl_frame_is_own(const tl_profile *profile, const tl_frame *frame) {
    return frame->file && frame->line && !profile->functions.items[frame->function].in_library;
}

static inline size_t tl_profile_stack_count(const tl_profile *profile) {
    return profile->stacks.entries.count;
}

static inline tl_stack tl_profile_stack(const tl_profile *profile, uint32_t stack) {
    const tl_interned *entry = &profile->stacks.entries.items[stack];
    return (tl_stack){(const uint32_t *)(const void *)entry->bytes, entry->size / (uint32_t)sizeof(uint32_t)};
}

// A large profile's stacks are far from the processor. A loop that jumps among them asks for the one that it
// will need this many steps later.
enum {
    TL_PREFETCH_STEPS = 4
};
static inline void tl_prefetch_stack(const tl_profile *profile, uint32_t stack) {
    const uint32_t frames_per_cache_line = 16;
    tl_stack ahead = tl_profile_stack(profile, stack);
    for (uint32_t left = ahead.depth; left; left -= TL_MIN(left, frames_per_cache_line))
        __builtin_prefetch(&ahead.frames[left - 1]);
    __builtin_prefetch(ahead.frames);
}

static inline int64_t tl_moments_weight(const tl_profile *profile, uint32_t first, uint32_t count) {
    const int64_t *sums = profile->weight_sums.items;
    return sums[first + count - 1] - (first ? sums[first - 1] : 0);
}

static inline int64_t tl_run_weight(const tl_profile *profile, const tl_run *run) {
    return tl_moments_weight(profile, run->first, run->count);
}

static inline int64_t tl_run_samples(const tl_profile *profile, const tl_run *run) {
    return profile->has_ticks ? run->count : profile->moment_counts.items[run->first];
}

static inline uint32_t tl_run_label(const tl_profile *profile, const tl_run *run) {
    return profile->has_ticks ? TL_NONE : profile->moment_labels.items[run->first];
}

// A name for each function that no other has: its own, with the parameters and then the module added only
// where overloads need them. NULL when there is no memory.
const char **tl_profile_distinct_names(tl_arena *arena, const tl_profile *profile);
