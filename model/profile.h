// The one profile type: weighted stacks on threads, over time. Every filter, table and writer takes it.
//
// Time is a series of moments, each with a weight. A sampler's tick is one moment that all threads share;
// any other sample (an allocation, a throw) has a moment of its own. A sample lasts for as many consecutive
// moments as its thread stays in one stack and state, so a sleeping thread costs one sample and not a
// million.
#pragma once

#include "base/intern.h"
#include "model/category.h"
#include "model/metric.h"
#include "model/raw_stacks.h"
#include "model/timeline.h"
#include "model/waiting.h"

// Frames that stand for something other than a method. No method's name starts with a bracket.
#define TL_UNKNOWN_FRAME "[unknown]"
#define TL_CUT_FRAME "[stack cut]"
#define TL_NO_STACK_FRAME "[no stack]"
#define TL_HIDDEN_FRAME "[hidden]"
#define TL_OUTSIDE_FRAME "[outside your code]"

// The name, module and signature identify a function; its recompilations are one function.
typedef struct {
    const char *name;      // Namespace.Type.Method
    const char *display;   // For people to read. Adding a function without one gives it its name.
    const char *module;    // Empty when not known.
    const char *signature; // Empty when not known.
    uint32_t type_length;  // How much of the name is Namespace.Type.
    const char *file;      // NULL when not known.
    uint32_t line;         // The first; 0 when not known.
    bool in_library;       // It has lines, but they are not the user's.
    tl_category category;
} tl_function;

// A place in a function.
typedef struct {
    uint32_t function;
    uint32_t line;    // 0 when not known.
    const char *file; // NULL when not known.
    bool approximate; // The line is the first of a function or of several statements, for want of a better
                      // one.
    bool inlined;     // It was compiled into the next frame of its stack.
} tl_frame;

typedef struct {
    uint64_t id; // The operating system's.
    uint32_t process_id;
    const char *name; // "Thread 4711 (main)"
} tl_thread;

// What samples have in common apart from their stacks. Each distinct one is kept once.
typedef struct {
    uint32_t thread;
    uint32_t label; // An index of the profile's `labels`, or TL_NONE.
} tl_context;

enum {
    TL_MOST_CONTEXTS = 1 << 30
};

// A thread in one stack and state, for an interval.
typedef struct {
    uint32_t first, count; // Moments.
    uint32_t stack;
    uint32_t context : 30;
    uint32_t state : 2; // A tl_sample_state.
} tl_sample;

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
    int64_t tracer_ns; // The work of being recorded, which is in no sample.
    bool complete;
    bool from_allocation_ticks; // Their fixed stride can lock onto a loop, so its types and stacks may
                                // mislead.
    // Whether code was sampled that the JIT may have inlined into, though the capture does not say what: the
    // user's own, and methods made from expression trees.
    bool hides_inlined_code, hides_inlined_handlers;
    bool is_native_aot;
} tl_part;

typedef struct {
    tl_arena *arena; // Owns everything here, strings included.
    tl_metric metric;
    unsigned states; // The view: only samples in these states count. At first they are the metric's.
    bool has_ticks;
    bool counts_objects; // `moment_counts` are estimates of allocated objects, and each moment is one sample.
    int64_t period;      // The usual weight of a sample; 0 when there is none.

    TL_ARRAY(tl_part) parts;
    TL_ARRAY(tl_thread) threads;
    TL_ARRAY(tl_function) functions; // Filters leave some of these, and of the frames and stacks, unused.
    TL_ARRAY(tl_frame) frames;
    tl_intern_table stacks; // Read with tl_profile_stack(). None is empty.
    tl_intern_table labels; // Allocated or thrown types.
    TL_ARRAY(tl_context) contexts;
    // A context has a copy for each endpoint that its thread worked for.
    tl_intern_table endpoints;
    tl_map endpoint_by_context, context_copies;

    // Per moment, in time order. A tick stands for the time before it, so it may reach back before 0.
    tl_i64_array times;
    tl_i64_array weight_sums;   // Up to and including the moment.
    tl_i64_array moment_counts; // Without ticks only: how many samples or objects the moment stands for.

    // Only from pprof files, whose samples have no times of their own: see model/slices.h.
    tl_u32_array slice_starts;

    // In every state, so read them with TL_EACH_SAMPLE. Ordered by `first`. Without ticks, each has one
    // moment.
    TL_ARRAY(tl_sample) all_samples;

    tl_timeline_array timelines; // Empty unless they were asked for.
    const tl_waiting *waiting; // Of the whole captures. NULL unless it was asked for, and there is no filter.

    tl_hash_index functions_by_hash, frames_by_hash;
    tl_intern_table strings;
    tl_map context_keys;
} tl_profile;

static inline tl_profile tl_profile_new(tl_arena *arena, tl_metric metric) {
    return (tl_profile){.arena = arena, .metric = metric, .states = tl_metric_describe(metric)->states};
}

// A view of the samples that the profile leaves out, such as the waiting in a profile of CPU time. It shares
// the profile's memory, and is only for reading.
static inline tl_profile tl_profile_left_out(const tl_profile *profile) {
    tl_profile view = *profile;
    view.states = TL_IN_ANY_STATE & ~profile->states;
    return view;
}

static inline bool tl_is_in_view(const tl_profile *profile, const tl_sample *sample) {
    return profile->states >> sample->state & 1;
}

// TL_EACH_SAMPLE(sample, profile) { ... sample->stack ... }
#define TL_EACH_SAMPLE(sample, profile)                                                                      \
    TL_EACH(const tl_sample, sample, &(profile)->all_samples)                                                \
        if (tl_is_in_view(profile, sample))

// Whether no sample is in view.
bool tl_profile_is_empty(const tl_profile *profile);
size_t tl_samples_in_view(const tl_profile *profile);

// These give the index of the equal item, adding one if need be; TL_NONE when there is no memory.
// Strings are copied.
uint32_t tl_profile_add_function(tl_profile *profile, tl_function function);
uint32_t tl_profile_add_frame(tl_profile *profile, tl_frame frame);
// A frame with nothing but a name, such as TL_UNKNOWN_FRAME.
uint32_t tl_profile_add_named_frame(tl_profile *profile, const char *name);
uint32_t tl_profile_add_stack(tl_profile *profile, const uint32_t *frames_leaf_first, size_t depth);
uint32_t tl_profile_add_context(tl_profile *profile, tl_context context);
// The profile's own copy of a string; equal strings get the same pointer.
const char *tl_profile_string(tl_profile *profile, const char *text);

// A sample with a moment of its own.
typedef struct {
    uint32_t thread, stack, label;
    int64_t time, weight, count;
    tl_sample_state state;
} tl_single_sample;

bool tl_profile_add_moment(tl_profile *profile, int64_t time, int64_t weight);
// For a profile without ticks. Add samples in time order.
bool tl_profile_add_sample(tl_profile *profile, tl_single_sample sample);
// Before a part's samples are added. Objects are counted only if every part counts them; otherwise each
// sample counts as one.
void tl_profile_count_objects(tl_profile *profile, bool part_counts_objects, bool is_first_part);

// `context` comes from tl_profile_add_context().
static inline tl_sample tl_sample_of(uint32_t first, uint32_t count, uint32_t stack, uint32_t context,
                                     tl_sample_state state) {
    return (tl_sample){first, count, stack, context & (TL_MOST_CONTEXTS - 1), state & 3};
}

static inline const tl_function *tl_function_of(const tl_profile *profile, uint32_t frame) {
    return &profile->functions.items[profile->frames.items[frame].function];
}

// Whether the frame is at a known line of the user's own code.
static inline bool tl_frame_is_own(const tl_profile *profile, const tl_frame *frame) {
    return frame->file && frame->line && !profile->functions.items[frame->function].in_library;
}

static inline size_t tl_profile_stack_count(const tl_profile *profile) {
    return profile->stacks.entries.count;
}

static inline tl_stack tl_interned_stack(const tl_intern_table *stacks, uint32_t stack) {
    const tl_interned *entry = &stacks->entries.items[stack];
    return (tl_stack){(const uint32_t *)(const void *)entry->bytes, entry->size / (uint32_t)sizeof(uint32_t)};
}

static inline tl_stack tl_profile_stack(const tl_profile *profile, uint32_t stack) {
    return tl_interned_stack(&profile->stacks, stack);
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

static inline int64_t tl_sample_weight(const tl_profile *profile, const tl_sample *sample) {
    return tl_moments_weight(profile, sample->first, sample->count);
}

// How many of the sampler's samples, or how many objects, it stands for.
static inline int64_t tl_sample_occurrences(const tl_profile *profile, const tl_sample *sample) {
    return profile->has_ticks ? sample->count : profile->moment_counts.items[sample->first];
}

static inline uint32_t tl_sample_thread(const tl_profile *profile, const tl_sample *sample) {
    return profile->contexts.items[sample->context].thread;
}

static inline uint32_t tl_sample_label(const tl_profile *profile, const tl_sample *sample) {
    return profile->contexts.items[sample->context].label;
}

// An index of the profile's `endpoints`, or TL_NONE.
static inline uint32_t tl_sample_endpoint(const tl_profile *profile, const tl_sample *sample) {
    return tl_map_get(&profile->endpoint_by_context, sample->context);
}

// The context's copy for an endpoint, which may be TL_NONE. TL_NONE when there is no memory.
uint32_t tl_context_in_endpoint(tl_profile *profile, uint32_t context, uint32_t endpoint);

// A name for each function that no other has: its own, with the parameters and then the module added only
// where overloads need them. NULL when there is no memory.
const char **tl_profile_distinct_names(tl_arena *arena, const tl_profile *profile);
// The same, made from `display`.
const char **tl_profile_display_names(tl_arena *arena, const tl_profile *profile);
