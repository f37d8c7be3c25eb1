// Which waits are for want of work.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TL_KEYWORD_WAIT_HANDLE UINT64_C(0x40000000000) // Of the runtime's provider, from .NET 9.
#define TL_FRAMEWORK_PROVIDER "System.Diagnostics.Eventing.FrameworkEventSource"

// Whether a thread that is blocked under this function has nothing to do.
bool tl_waits_for_work(const char *function_name);
// Whether the function is the one that the compiler wraps around an async Main.
bool tl_awaits_main(const char *function_name);
// Whether a process with this module has a host, which keeps Main waiting until it is shut down.
bool tl_is_hosting_module(const char *path);
bool tl_initialises_statics(const char *function_name);
bool tl_is_worker_loop(const char *function_name);
bool tl_runs_work_items(const char *function_name);

// These take the name that the system has for a thread.
bool tl_is_runtime_thread(const char *thread_name);
bool tl_is_pool_thread(const char *thread_name);
