// What the Windows code shares: UTF-16, errors as errno, and handles as descriptors.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

// These three return memory for free(), or NULL with errno set.
wchar_t *tl_to_utf16(const char *text);
// A `length` of -1 reads up to the terminator.
char *tl_to_utf8(const wchar_t *text, int length);
// In the form that may be longer than 260 characters, if it needs that.
wchar_t *tl_wide_path(const char *path);

// Sets errno from GetLastError() unless `succeeded`, which it returns.
bool tl_check_call(bool succeeded);

// A handle is a multiple of 4 that fits in 32 bits, so 0, 1 and 2 are free to mean the standard ones.
HANDLE tl_handle_of(int descriptor);
// -1, with errno set, for the handle that a failed call returns.
int tl_descriptor_of(HANDLE handle);

// In units of 100 ns.
uint64_t tl_ticks_of(FILETIME time);
int64_t tl_unix_ns_of(FILETIME time);
// Whether a file with these attributes and this reparse tag is a link or a junction.
bool tl_is_link(DWORD attributes, DWORD tag);

// The words of a command line, as the C library splits them, with NULL after the last. One block for free().
char **tl_split_command_line(const char *line, int *count);
bool tl_write_to_console(int descriptor, const char *bytes, size_t size);
