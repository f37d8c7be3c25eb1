// What every writer needs to know about a profile, worked out once: what is in use, and each thread's
// samples.
#pragma once

#include "base/output.h"
#include "model/profile.h"

#define TL_WRITING_TASK "Writing"

typedef struct {
    const char *name; // No other function has it.
    const char *module;
    const char *file; // NULL when not known.
    uint32_t line;    // 0 when not known.
    const char
        *unmarked_name; // Where a function is inlined, it is listed again with TL_INLINED_MARK in `name`.
} tl_export_function;

typedef struct {
    const tl_thread *thread;
    uint32_t *samples; // Indices of the profile's, in time order. Never empty.
    uint32_t sample_count;
    int64_t weight;
} tl_export_thread;

typedef struct {
    const tl_profile *profile;
    const char *program; // "shop"; TL_UNKNOWN_PROGRAM when no capture says.
    int64_t total, samples;
    size_t record_count; // Of the profile's tl_single_sample records in view.
    bool has_negative_weights;
    bool has_labels;
    bool has_time;    // Samples have times of their own.
    int64_t earliest; // Where the time line starts: 0, or before it.

    TL_ARRAY(tl_export_function) functions; // Those in use, in order of name.
    uint32_t *function_of_frame;            // An index of `functions`; TL_NONE for a frame not in use.
    bool *stack_is_used;
    TL_ARRAY(tl_export_thread) threads; // Those in use, heaviest first.
    tl_u32_array pauses;                // The ticks that do not reach back to the tick before.

    tl_string_array tags; // The caller's "key=value" for every sample, where the format has labels.
    bool type_frames;     // The caller's: end each folded stack with the sample's label.
    bool is_difference;   // The caller's: each weight is new less base, and each count is the base's weight.
} tl_export;

#define TL_UNKNOWN_PROGRAM ".NET program"

// Fails on a profile without samples: no viewer would say why it is blank.
bool tl_export_prepare(tl_arena *arena, const tl_profile *profile, tl_export *export);
// The program that a command line runs, without its folder, extension, host or arguments.
const char *tl_program_name(tl_arena *arena, const char *command_line);

// An interval of time in one stack.
typedef struct {
    int64_t start, duration;
    uint32_t stack;
} tl_span;

// Steps through a thread's samples, split where the sampler paused. Set `export` and `thread`; zero the rest.
// Where weights are not durations, `duration` is the weight and `start` the sample's time.
typedef struct {
    const tl_export *export;
    const tl_export_thread *thread;
    uint32_t sample, moments_done;
    size_t pause;
} tl_span_reader;

bool tl_next_span(tl_span_reader *reader, tl_span *span);

static inline bool tl_weighs_time(const tl_profile *profile) {
    return tl_metric_describe(profile->metric)->kind == TL_CELL_DURATION;
}

// For loops that are too quick to report every step.
static inline void tl_export_progress(tl_diag *diag, uint64_t done, uint64_t total) {
    if (done % 4096 == 0) tl_progress(diag, TL_WRITING_TASK, done, total);
}
