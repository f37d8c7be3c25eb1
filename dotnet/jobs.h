// What shows which job the runtime is doing. Each of these gives a category for which tl_category_is_job()
// holds, or TL_CATEGORY_NONE if it shows nothing.
#pragma once

#include "model/category.h"

// The frame for instrumented code's counting. Its category is the JIT's.
#define TL_JIT_PROFILING_FRAME "[JIT profiling]"

// Whether a native library is the runtime, its JIT or collector, or the host that starts it.
bool tl_is_runtime_library(const char *file_name);
// Whether it is ICU, which compares and formats text. The runtime only passes those calls on.
bool tl_is_globalization_library(const char *file_name);
// Whether instrumented code calls the native function to count something for the JIT.
bool tl_is_jit_probe(const char *name);

// Any frame of the runtime's in that library or function.
tl_category tl_job_of_library(const char *file_name);
tl_category tl_job_of_native_function(const char *name);
// The native function by which managed code entered the runtime.
tl_category tl_job_of_entry(const char *name);
// The managed function that called the runtime.
tl_category tl_job_of_caller(const char *name);
// The system's name for one of the runtime's threads.
tl_category tl_job_of_thread(const char *name);
