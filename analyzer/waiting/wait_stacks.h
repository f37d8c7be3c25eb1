// What the stack of a blocked thread says about its wait.
#pragma once

#include "model/profile.h"
#include "model/trace.h"

typedef struct {
    bool is_judged;
    bool is_parked;          // For want of work.
    bool is_of_pool;         // A worker's of the thread pool.
    bool is_for_runtime;     // It waits for the JIT, the loader, the collector or a static constructor.
    bool has_only_framework; // And is whole, and runs no work item.
    uint32_t to_call;   // The stack without the native code that does the waiting; TL_NONE if that is all.
    uint32_t to_caller; // The stack without the framework's part of the wait as well.
    const char *call;   // The function that the leaf of `to_caller` called; may be NULL.
} tl_wait_stack;

typedef struct {
    tl_arena *scratch;
    tl_profile *profile;
    bool has_host;
    TL_ARRAY(tl_wait_stack) by_stack;
    tl_byte_array signs; // By function.
} tl_wait_judge;

tl_wait_judge tl_new_wait_judge(tl_arena *scratch, tl_profile *profile, const tl_trace *trace);
// `stack` is the profile's. The answer is valid until the next call; NULL on failure.
const tl_wait_stack *tl_judge_wait(tl_wait_judge *judge, uint32_t stack);
