// How much memory a process uses, and how much more it could take.
#pragma once

#include "base/arena.h"

typedef struct {
    int64_t used;   // Its private memory, in RAM or swapped out. The managed heap is part of that.
    int64_t free;   // The least that the machine and each of its control groups have left.
    bool by_cgroup; // A control group set `free`.
} tl_memory;

// `proc` is "/proc" and `cgroups` "/sys/fs/cgroup", outside tests. What cannot be read sets no limit.
tl_memory tl_measure_memory(tl_diag *diag, const char *proc, const char *cgroups, int pid);
