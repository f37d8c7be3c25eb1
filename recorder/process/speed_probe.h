// Measures how fast the machine is running a program, by timing a few microseconds of fixed work on a core
// that the program is using. On a shared host each core's speed changes by tens of percent within a second.
#pragma once

#include <stdint.h>

// The nanoseconds that the work took; -1 if no thread was found running on a core that the caller may use.
// `threads` is about how many the process has.
int64_t tl_probe_speed(int pid, int threads);
