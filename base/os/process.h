// This process and its terminal.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// If not, as on Windows, the shell leaves wildcards to the program, and quotes in another way.
extern const bool tl_os_has_posix_shell;

uint32_t tl_os_process_id(void);
// Makes a write to a closed pipe, or past the file size limit, fail instead of ending the process.
void tl_os_survive_failed_writes(void);

bool tl_os_is_terminal(int descriptor);
// Makes a terminal act on escape sequences. False if it is none, or cannot.
bool tl_os_enable_escapes(int descriptor);
// In columns; 0 if it is not known.
size_t tl_os_terminal_width(int descriptor);
