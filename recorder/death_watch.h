// Learns how the recorded process ended.
#pragma once

#include "model/ending.h"
#include "recorder/process/cgroup.h"
#include "recorder/process/exit_watch.h"

// The kernel counts its out-of-memory kills, for each control group and in all, but does not say of whom.
typedef struct {
    int64_t in_group, in_all; // -1 where it cannot be read.
} tl_oom_kills;

typedef struct {
    tl_cgroup group;
    tl_oom_kills earlier, latest; // A process takes a while to die, so the latest count may include it.
    int64_t memory_limit, next_look;
} tl_death_watch;

tl_death_watch tl_watch_for_death(tl_arena *arena, tl_kernel_folders kernel, int pid);
// Call it often while the process lives.
void tl_keep_death_watch(tl_death_watch *watch, tl_kernel_folders kernel, int64_t now);
// `status` is as from waitpid(), or -1. `was_orderly` says that the runtime ended its trace.
tl_process_end tl_judge_death(const tl_death_watch *watch, tl_kernel_folders kernel, int status,
                              bool was_orderly);
