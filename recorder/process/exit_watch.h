// How a process ended, although it is not our child.
#pragma once

#include "recorder/os/signals.h"
#include "recorder/process/process.h"

typedef struct {
    int pid;
    uint64_t start_ticks;
    int descriptor; // Readable once the process has ended; -1 before Linux 5.3.
    int status;     // As from waitpid(); -1 while it is not known.
} tl_exit_watch;

tl_exit_watch tl_watch_exit(const tl_process *process);
// Returns the status. Before Linux 6.15 it can be learnt only until the parent collects it, so ask early.
int tl_poll_exit(tl_exit_watch *watch);
void tl_end_exit_watch(tl_exit_watch *watch);
