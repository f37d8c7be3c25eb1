// Threads, and the monitor (a lock with a condition) that they meet at.
#pragma once

#include <stddef.h>

typedef struct tl_os_thread tl_os_thread;
typedef struct tl_os_monitor tl_os_monitor;

// How many this process may run on; at least 1.
size_t tl_os_core_count(void);

// The thread has a stack of 1 MB. NULL if it cannot start.
tl_os_thread *tl_os_start_thread(void *(*work)(void *), void *context);
// Waits for the thread, and frees it.
void tl_os_join(tl_os_thread *thread);

// NULL when there is no memory.
tl_os_monitor *tl_os_new_monitor(void);
// `monitor` may be NULL.
void tl_os_free_monitor(tl_os_monitor *monitor);
void tl_os_lock(tl_os_monitor *monitor);
void tl_os_unlock(tl_os_monitor *monitor);
// Gives up the lock while it waits. It may return early, so call it in a loop.
void tl_os_wait(tl_os_monitor *monitor);
void tl_os_wake_all(tl_os_monitor *monitor);
