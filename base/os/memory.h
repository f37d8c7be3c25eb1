// Mapped files, and hints about pages.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// A read-only view of an open file. NULL if it cannot be mapped.
void *tl_os_map(int descriptor, size_t size);
void tl_os_unmap(void *start, size_t size);

// These change no byte, and may do nothing.
void tl_os_prefer_huge_pages(void *start, size_t size);
// Fetches the pages now rather than at their first use. False if it cannot.
bool tl_os_populate(void *start, size_t size);
