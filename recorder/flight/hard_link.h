#pragma once

#include <stdbool.h>

// Gives a file a second name. False where the file system cannot.
bool tl_link_file(const char *from, const char *to);
