// What a thread is doing, judging by the function that it is in.
#pragma once

typedef enum {
    TL_ACTIVITY_ORDINARY,   // Managed code.
    TL_ACTIVITY_WAITING,    // Never CPU time, however the runtime marked it.
    TL_ACTIVITY_COMPUTING,  // Native code that only computes: always CPU time.
    TL_ACTIVITY_NATIVE,     // A call out of the runtime that may block.
    TL_ACTIVITY_SUSPENDING, // How the sampler stopped the thread.
    TL_ACTIVITY_UNKNOWN,
} tl_activity;

tl_activity tl_activity_of(const char *function_name);
