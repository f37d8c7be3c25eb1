// Adds samples of a process (its size, CPU time, threads and limits) to a recording's process.csv.
// They are a help beside the captures, so a sample that cannot be taken or stored is left out silently.
#pragma once

#include "recorder/process/process.h"

typedef struct tl_monitor tl_monitor;

// Takes one sample now, and more on a thread of its own until it is stopped. NULL if it cannot.
tl_monitor *tl_start_monitor(const tl_process *process, const char *folder, bool measures_speed);
// Between these two the file is closed, and may be replaced. `monitor` may be NULL.
void tl_pause_monitor(tl_monitor *monitor);
void tl_resume_monitor(tl_monitor *monitor, const char *folder);
// Takes a last sample, and frees the monitor, which may be NULL.
void tl_stop_monitor(tl_monitor *monitor);
void tl_sample_before_snapshot(const tl_process *process, const char *folder);
