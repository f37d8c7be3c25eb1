// The stack of a thread that is blocked, read from outside. That neither stops nor wakes it, but takes the
// right to debug the process.
#pragma once

#include "recorder/kernel/address_space.h"

bool tl_can_read_blocked_threads(int pid);
// False if the thread is running or cannot be read. It may wake meanwhile, and then the stack is worthless.
bool tl_unwind_blocked_thread(tl_address_space *space, tl_code_guide guide, uint32_t thread_id,
                              tl_unwound_stack *stack);
// How often the thread has blocked so far; -1 if that cannot be read.
int64_t tl_times_blocked(int pid, uint32_t thread_id);
// Also true for a thread that only lacks a processor.
bool tl_thread_is_runnable(int pid, uint32_t thread_id);
// Of all its threads, in nanoseconds. 0 if the process has gone.
int64_t tl_cpu_time_of(int pid);
