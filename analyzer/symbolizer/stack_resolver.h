// Turns raw stacks into a profile's stacks, for both samplers and all events. Each address gives a span of
// frames (address_frames.h), and then passes clean the whole stack up (stack_passes.h). A stack is resolved
// once for as long as the code at its addresses stays the same.
#pragma once

#include "analyzer/symbolizer/address_frames.h"
#include "analyzer/symbolizer/pipelines.h"
#include "analyzer/symbolizer/shared_roots.h"
#include "analyzer/symbolizer/stack_queue.h"
#include "dotnet/functions.h"

typedef enum {
    TL_STACKS_OF_RUNTIME_SAMPLES,
    TL_STACKS_OF_KERNEL_SAMPLES,
    TL_STACKS_OF_EVENTS, // They start at a call, while a sample's starts at any instruction.
} tl_stack_origin;

typedef struct {
    tl_stack_origin origin;
    tl_symbol_finder symbols;
    bool raw_frames;      // Skip the passes that take frames out.
    tl_name_list raisers; // For events: the functions to take off the leaf end. May be NULL.
} tl_resolver_options;

typedef struct {
    tl_validity validity; // Zeroed: never resolved.
    uint32_t stack;
    uint16_t unknown_frames : 12;
    uint16_t thread_job : 4; // The tl_category that it was resolved for.
    uint8_t marks;           // How many of the raw stack's addresses are no code.
    uint8_t activity : 3;    // The tl_activity of its leaf.
    bool is_cut : 1;
    bool has_managed : 1;
    bool has_runtime : 1;
    bool is_tracers : 1; // The program runs it only because it is being traced.
} tl_resolved_stack;

// What the runtime's jobs need to know of a function, and the frames that stand for the jobs.
typedef struct {
    TL_ARRAY(struct tl_job_clues) by_function;
    uint32_t frames_plus_one[TL_CATEGORY_COUNT]; // That of TL_CATEGORY_NONE is for the JIT's probes.
} tl_job_memo;

typedef struct {
    tl_arena *scratch;
    tl_profile *profile;
    const tl_trace *trace;
    tl_resolver_options options;
    tl_address_frames addresses;
    tl_pipelines pipelines;
    tl_job_memo jobs;
    tl_stack_queue *queue; // NULL unless stacks are deferred.
    uint32_t cut_frame_plus_one;
    TL_ARRAY(tl_thread_root) roots;
    tl_resolved_stack *resolved, *faults; // By raw stack, and one more for "no stack".

    // The stack in hand, leaf first.
    tl_stack_frames frames, spare;
    unsigned traits; // Those that any of its frames had before the passes.
    tl_category thread_job;
    tl_u32_array finished;
} tl_stack_resolver;

bool tl_stack_resolver_begin(tl_arena *scratch, const tl_trace *trace, tl_profile *profile,
                             tl_resolver_options options, tl_stack_resolver *resolver);
// `raw_stack` may be TL_NONE, and `time` is on the trace's clock. NULL on failure.
const tl_resolved_stack *tl_resolve_stack(tl_stack_resolver *resolver, uint32_t raw_stack, int64_t time);
// The same for a sample, which is quicker if the thread's samples come in order. `thread` is any number
// that stands for it. `job` is the runtime's job that it is known to be in, or TL_CATEGORY_NONE.
const tl_resolved_stack *tl_resolve_sample(tl_stack_resolver *resolver, uint32_t raw_stack, int64_t time,
                                           uint32_t thread, tl_category job);
// The `activity` that resolving a sample would give, at a fraction of the cost. It is TL_ACTIVITY_UNKNOWN if
// the leaf's address does not tell, and on failure.
tl_activity tl_glance_at_leaf(tl_stack_resolver *resolver, uint32_t raw_stack, int64_t time);
// A hint that this sample is a few calls away.
void tl_expect_sample(const tl_stack_resolver *resolver, uint32_t raw_stack, uint32_t thread);
// The same as tl_resolve_stack() for an exception that the processor may have raised. Then the thrower's
// address is that of the faulting instruction, and the byte before it may belong to the line before.
const tl_resolved_stack *tl_resolve_fault(tl_stack_resolver *resolver, uint32_t raw_stack, int64_t time);

// For resolving many stacks in a row. Between these two, a resolved stack's `stack` is provisional, and the
// profile's stacks are out of reach. Settling, which must also follow a failure, corrects the profile's
// samples from `first_sample` on.
bool tl_defer_stacks(tl_stack_resolver *resolver);
bool tl_settle_stacks(tl_stack_resolver *resolver, size_t first_sample);
