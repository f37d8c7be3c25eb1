// Reads a process's size, CPU time, threads and limits from the system.
#pragma once

#include "model/process_samples.h"
#include "recorder/process/cgroup.h"
#include "recorder/process/process.h"

typedef struct {
    tl_process process;
    tl_cgroup memory_group, cpu_group; // Only Linux has them.
    bool measures_speed;               // Only on Linux: see speed_probe.h.
} tl_probe;

tl_probe tl_new_probe(tl_arena *arena, const tl_process *process);
// False once the process has ended, or has given up its memory to do so.
bool tl_probe_process(const tl_probe *probe, tl_arena *scratch, tl_process_sample *sample);
