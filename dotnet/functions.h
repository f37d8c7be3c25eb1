// What the framework's functions do, judging by their names.
#pragma once

#include <stdbool.h>

// Ends with NULL. The entry "A.B*" is any name that starts with "A.B".
typedef const char *const *tl_name_list;

bool tl_is_listed(tl_name_list list, const char *name);

// What a thread is doing while a function is its leaf.
typedef enum {
    TL_ACTIVITY_ORDINARY,   // Managed code.
    TL_ACTIVITY_WAITING,    // Never CPU time, however the runtime marked it.
    TL_ACTIVITY_COMPUTING,  // Native code that only computes: always CPU time.
    TL_ACTIVITY_NATIVE,     // A call out of the runtime that may block.
    TL_ACTIVITY_SUSPENDING, // How the sampler stopped the thread.
    TL_ACTIVITY_UNKNOWN,
} tl_activity;

tl_activity tl_activity_of(const char *function_name);

// The runtime's own code between an event and the function that caused it.
extern const char *const tl_exception_raisers[], *const tl_contention_raisers[];
// Whether the function finds and runs an exception's handlers.
bool tl_dispatches_exceptions(const char *function_name);
// Whether the processor, and not only a `throw`, raises exceptions of this type.
bool tl_is_hardware_exception(const char *type_name);

// Whether it is the part of ASP.NET Core that calls the code for a request.
bool tl_calls_endpoints(const char *function_name);
// Whether the JIT calls the function where the IL has no call, as for a cast or a copy.
bool tl_is_jit_helper(const char *function_name);

// Whether the function carries out a command to an EventSource, as when a tracing session starts or ends.
bool tl_serves_tracing(const char *function_name);
// Whether it gives such a command on behalf of the program's own EventListener.
bool tl_serves_listener(const char *function_name);

// "thread pool" or "finalizer", if the function is the loop of one of the runtime's threads; else NULL.
const char *tl_thread_role_of(const char *function_name);
// Whether the function may be part of how any thread starts, and so says nothing of its role.
bool tl_starts_threads(const char *function_name);

// The runtime writes a signature as "return-type  (parameters)". These take one.
const char *tl_parameters_in(const char *signature);
bool tl_returns_task(const char *signature);
