// How much memory a process uses, and how much more it could take.
#pragma once

#include "recorder/process/cgroup.h"

typedef enum {
    TL_LIMITED_BY_MACHINE,
    TL_LIMITED_BY_CGROUP,
    TL_LIMITED_BY_CAUTION, // Its control group cannot be read, so `free` is a careful guess.
} tl_memory_limiter;

typedef struct {
    int64_t used; // Its private memory, in RAM or swapped out. The managed heap is part of that.
    int64_t free; // The least that the machine and each of its control groups have left.
    tl_memory_limiter limiter;
} tl_memory;

tl_memory tl_measure_memory(tl_diag *diag, tl_kernel_folders kernel, int pid);
