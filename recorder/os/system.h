// Small services of the system that have no other home.
#pragma once

#include "base/array.h"

// What the name of a program's file ends with: ".exe", or nothing.
extern const char tl_program_ending[];

// Whether the kernel's sampler, and all that needs it, exists on this platform.
extern const bool tl_has_kernel_sampler;

// The words that make the system's shell run `command` without input, and with all output in the file `log`.
// There are none when there is no memory.
tl_string_array tl_logged_shell_command(tl_arena *arena, const char *command, const char *log);
// These two return false with errno set.
bool tl_set_variable(const char *name, const char *value);
bool tl_random_bytes(void *bytes, size_t size);
// Gives large blocks back to the system as they are freed, for the sake of the program beside us.
void tl_keep_little_memory(void);
