// What a capture holds for profiles, before any address has a name.
#pragma once

#include "base/intern.h"
#include "model/capture.h"
#include "model/category.h"
#include "model/gc.h"
#include "model/inlining.h"
#include "model/module.h"
#include "model/raw_stacks.h"
#include "model/requests.h"
#include "model/symbols.h"

typedef enum {
    TL_CODE_LOADED,
    TL_CODE_LISTED, // By a rundown: it was there at that time.
    TL_CODE_UNLOADED,
} tl_code_change;

// One event about one compiled body of a method.
typedef struct {
    uint64_t start;
    uint32_t size;
    tl_code_change change;
    int64_t time;
    uint64_t method_id, rejit_id, module_id;
    uint32_t token, flags;
    const char *name; // Namespace.Type.Method; NULL if the event had no names.
    const char *signature;
    uint32_t type_length;
    bool returns_task, is_async_variant; // Only from .NET 11, whose methods may be compiled as both.
} tl_code_range;

typedef enum {
    TL_TIER_UNKNOWN,
    TL_TIER_MINIMAL,
    TL_TIER_OPTIMIZED,
    TL_TIER_0,
    TL_TIER_1,
    TL_TIER_OSR, // Replaces a running loop, so it is entered in the middle of its method.
    TL_TIER_0_INSTRUMENTED,
    TL_TIER_1_INSTRUMENTED,
} tl_tier;

static inline tl_tier tl_tier_of(const tl_code_range *range) {
    return (tl_tier)(range->flags >> 7 & 7);
}

// If not, it is precompiled, and the runtime reports no IL map for it.
static inline bool tl_is_jitted(const tl_code_range *range) {
    return range->flags & 0x8;
}

// Whether the code serves all the classes that are a type argument of the method.
static inline bool tl_is_shared_generic(const tl_code_range *range) {
    return range->flags & 0x4;
}

typedef TL_ARRAY(tl_code_range) tl_code_array;
typedef TL_ARRAY(const tl_code_range *) tl_code_list;
typedef struct tl_code_index tl_code_index;
typedef struct tl_kernel_samples tl_kernel_samples;

// A thread in one stack and state for consecutive ticks.
typedef struct {
    uint32_t first, count;
    uint32_t stack; // In the trace's raw stacks; may be TL_NONE.
    uint32_t thread : 31;
    uint32_t managed : 1; // As the runtime marked it.
} tl_tick_sample;

typedef struct {
    uint64_t thread_id;
    int64_t start, end;
    uint32_t stack;
} tl_lock_wait;

// Ordered by thread, then time.
typedef TL_ARRAY(tl_lock_wait) tl_wait_array;

// NULL if the thread was in none of the waits then.
const tl_lock_wait *tl_wait_at(const tl_wait_array *waits, uint64_t thread_id, int64_t time);

// The thread pool chose a new size.
typedef struct {
    int64_t time;
    uint32_t threads;
    bool is_for_blocking;
} tl_pool_adjustment;

// A work item entered or left the thread pool's queue.
typedef struct {
    int64_t time;
    uint32_t id;
    uint32_t thread_id : 31;
    uint32_t is_dequeued : 1;
} tl_work_item_event;

// An allocation that the runtime sampled, or a throw.
typedef struct {
    int64_t time;
    uint64_t thread_id;
    uint32_t stack;
    uint32_t type; // In the trace's labels; TL_NONE when the event does not say.
    union {
        struct {
            int64_t bytes;  // What the sample stands for, as do `objects`.
            double objects; // 0 when the runtime does not give an object's size.
        } allocation;
        uint32_t message; // An exception's, in the trace's labels; may be TL_NONE.
    };
} tl_incident;

typedef TL_ARRAY(tl_incident) tl_incident_array;

typedef struct {
    uint64_t thread_id;
    int64_t start;
    uint32_t code; // What it produced, in the trace's `code`. That has the time when it ended.
} tl_compilation;

typedef struct {
    int64_t start, end;
} tl_time_span;

// When a thread did one of the runtime's jobs.
typedef struct {
    int64_t start, end;
    uint32_t thread_id;
    tl_category job;
} tl_job_span;

// What is read only on request, so that a CPU profile does not pay for it. These are bits.
enum {
    TL_READ_ALLOCATIONS = 1,
    TL_READ_EXCEPTIONS = 2,
    TL_READ_GC = 4,
    TL_READ_TIMELINE = 8,     // Compilations, and exceptions with their messages.
    TL_READ_LEAVES_ONLY = 16, // Just enough of each stack for self times.
    TL_READ_COMPILATIONS = 256,
    TL_READ_NO_CODE = 32, // Leaves out the methods and their IL maps.
};

typedef struct {
    tl_capture capture;
    const char *command_line, *operating_system, *architecture; // Empty when not known.
    const char *runtime;                                        // "10.0.12"; empty when not known.
    uint32_t runtime_major;                                     // 0 when not known.
    bool has_whole_rundown;
    bool has_heap_walk;
    // A heap walk taken beside another capture of the process. Its few other events are that capture's too.
    bool is_snapshot;

    tl_code_array code;
    TL_ARRAY(tl_il_map) il_maps;
    tl_inlining inlining;
    tl_module_array modules;
    const tl_code_index *code_index; // Of those four. While it is NULL, each resolver builds its own.

    tl_raw_stacks stacks;
    tl_u64_array thread_ids;               // Of the sampled threads.
    tl_i64_array ticks;                    // When each began, in order.
    tl_u32_array paused_ticks;             // Those that a heap snapshot held up, in order.
    TL_ARRAY(tl_tick_sample) tick_samples; // Ordered by `first`.
    uint64_t samples, managed_samples;
    // NULL unless the kernel took the samples. They may have come from another capture, and count in
    // `samples`.
    const tl_kernel_samples *kernel;
    int64_t last_own_event; // Its time, if those came from another capture, which may go on for longer.
    uint64_t samples_in_capture;
    bool is_sample_file; // The capture holds the kernel's samples and none of the runtime's events.
    TL_ARRAY(tl_time_span) snapshot_spans; // When heap snapshots were being taken, in order.

    tl_wait_array lock_waits;
    tl_wait_array handle_waits; // For events, semaphores, tasks and the like.
    TL_ARRAY(tl_pool_adjustment) pool_adjustments;
    TL_ARRAY(tl_work_item_event) work_items; // In no order.

    // For naming the kernel's samples, so they are incomplete in a trace with samples of its own.
    TL_ARRAY(tl_job_span) jobs; // Collections, compilations and the dispatch of exceptions, by start.
    tl_map throw_sites;         // Its keys are the innermost return addresses in the stacks of throws.
    uint64_t rundown_thread_id; // The thread that listed the methods at the end; 0 if none did.
    int64_t rundown_start;

    tl_request_log requests;

    // Empty unless they were asked for.
    tl_intern_table labels;
    tl_incident_array allocations, exceptions; // In no order.
    TL_ARRAY(tl_compilation) compilations;
    tl_gc_log gc;
} tl_trace;

typedef TL_ARRAY(tl_trace *) tl_trace_array;
