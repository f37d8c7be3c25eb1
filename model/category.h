// Whose code a function is, or which of the runtime's jobs it does.
#pragma once

#include <stdbool.h>

typedef enum {
    TL_CATEGORY_NONE, // A frame that is no code, such as "[stack cut]".
    TL_CATEGORY_OWN,
    TL_CATEGORY_PACKAGE,
    TL_CATEGORY_FRAMEWORK,
    TL_CATEGORY_GC,
    TL_CATEGORY_ALLOCATION,
    TL_CATEGORY_JIT,
    TL_CATEGORY_LOADER,
    TL_CATEGORY_EXCEPTIONS,
    TL_CATEGORY_RUNTIME, // The rest of it.
    TL_CATEGORY_NATIVE,
    TL_CATEGORY_KERNEL,
    TL_CATEGORY_COUNT
} tl_category;

// As scripts see it: "own", "gc". TL_CATEGORY_NONE is "unknown".
static inline const char *tl_category_name(tl_category category) {
    static const char *const names[TL_CATEGORY_COUNT] = {
        "unknown", "own",    "package",    "framework", "gc",     "allocation",
        "jit",     "loader", "exceptions", "runtime",   "native", "kernel",
    };
    return names[category];
}

static inline bool tl_category_is_managed(tl_category category) {
    return category >= TL_CATEGORY_OWN && category <= TL_CATEGORY_FRAMEWORK;
}

// Whether it is one of the runtime's jobs that have a frame of their own, such as "[GC]".
static inline bool tl_category_is_job(tl_category category) {
    return category >= TL_CATEGORY_GC && category <= TL_CATEGORY_EXCEPTIONS;
}

static inline const char *tl_job_frame_name(tl_category job) {
    static const char *const names[] = {"[GC]", "[allocation]", "[JIT]", "[loader]", "[exceptions]"};
    return names[job - TL_CATEGORY_GC];
}
