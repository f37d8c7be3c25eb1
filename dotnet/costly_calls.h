// The framework's functions whose callers are worth naming in a finding.
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool tl_allocates_unmanaged_memory(const char *function);
// Whether it writes IL while the program runs.
bool tl_generates_code(const char *function);
bool tl_compiles_regex(const char *function);
// Whether a compiled method is such IL, and no stub of the runtime's own. `flags` are its event's.
bool tl_is_generated_method(uint32_t flags, const char *name);
bool tl_is_compiled_regex(const char *name);
// Whether the module finds the source lines for a stack trace that is being printed.
bool tl_prints_stack_traces(const char *module);
bool tl_is_sleep(const char *function);
