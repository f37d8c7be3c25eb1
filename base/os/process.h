// This process and its terminal.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

uint32_t tl_os_process_id(void);
// Makes a write to a closed pipe, or past the file size limit, fail instead of ending the process.
void tl_os_survive_failed_writes(void);

bool tl_os_is_terminal(int descriptor);
// In columns; 0 if it is not known.
size_t tl_os_terminal_width(int descriptor);
