// The names that the system has for the threads of the kernel's samples.
#pragma once

#include "model/kernel_samples.h"

typedef struct {
    const tl_capture *capture;
    tl_map by_thread;
} tl_system_names;

bool tl_index_system_names(tl_arena *arena, const tl_kernel_samples *kernel, tl_system_names *names);
// NULL for a thread that nobody has named, which has the name of the program. `names` may be zeroed.
const char *tl_given_name_of(const tl_system_names *names, uint32_t thread_id);
